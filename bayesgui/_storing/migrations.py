"""Older study files, as plain dictionaries, brought forward one version at a time.

These use no live type and no live guess, since they must go on describing the files as they were.
"""

import re
from typing import Any, NamedTuple, TypeAlias

import msgspec

VERSION = 4
_Fields: TypeAlias = dict[str, Any]


# How version 2 read a column's name, each time that it was used.
_WORD = re.compile(r"[^\W_]+|#")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OF_THE_RUN = re.compile(
    r"(well|plate|batch|run|injection|lane|site|cent(re|er)|cage|rack|slide|chip|visit"
    r"|(assay|study|analytical|analysis|extraction|hybridi[sz]ation|ms|pcr) (plate|batch|run|site|cent(re|er))"
    r"|(tech(nical)? ?)?(rep|repl|replicate|repeat|duplicate)s?|(bio|biol|biological) ?(rep|repl|replicate)s?)"
    r"( ?(position|pos|number|num|no|nr|#|order|id|name|code|bar ?code))?"
    r"|(sample|injection) volume|((sample|acquisition|analysis|measurement) )?order|dilution( factor)?|(.* )?qc( .*)?"
    r"|.+ complete|redcap .*|(.* )?(efficiency|warning)|omit|flags?|((plate|max) )?[lu]?lo[dq]|missing freq"
)
_OUTCOME = re.compile(
    r"\b(surv|survival|survtime|futime|fustat|death|died|dead|deceased|mortality|relapsed?|recurrence|outcome"
    r"|follow ?up|(time|days|months|years) (to|until)|length of stay|vital status|censor(ed|ing)?)\b"
    r"|^(os|pfs|dfs|rfs|efs|dss|dmfs)( (time|days|months|years|status|event))?$"
)
_LOGARITHM = re.compile(r"\b(log ?(?:2|10)(?!\d)|(?:npx|ln|log)\b)")


class Editions(NamedTuple):
    """Which methods a study of version 3 or earlier was fitted with. Later versions store what a lock needs."""

    is_first_prior: bool
    is_first_preparation: bool
    ranks_by_anova: bool


def migrated(study: _Fields, version: int) -> Editions | None:
    """Bring `study` to today's version, in place. Any lock of version 3 or earlier still lacks its classifier."""
    if version < 2:
        _from_version_1(study)
    if version < 3:
        _from_version_2(study)
    return _from_version_3(study) if version < 4 else None


def _from_version_1(study: _Fields) -> None:
    """Version 2 tags each prior by its source, and keeps the selection as one value."""
    settings = study["settings"]
    settings["prior"] = _tagged_prior(settings.get("prior", {"model": "automatic"}))
    for run in study["runs"]:
        run["plan"]["priors"] = list(map(_tagged_prior, run["plan"]["priors"]))
    numeric = [index for index, feature in enumerate(study["features"]) if not feature.get("categories")]
    study["selection"] = {
        "features": study.pop("used_features"),
        "select_top": settings.pop("select_top", None),
        "looked_at": numeric if settings.pop("picked_from_ranking", False) else [],
        "ranking": "anova",
    }


def _tagged_prior(prior: _Fields) -> _Fields:
    model, classes, bins = prior.pop("model", "gaussian"), prior.pop("classes", {}), prior.pop("bins", 3)
    shared = prior.pop("covariance", "per-class") == "shared"
    bin_weights = {name: each.pop("bin_weights", None) for name, each in classes.items()}
    own_fields: dict[str, _Fields] = {
        "flat": {"shared": shared},
        "gaussian": {"shared": shared, "classes": classes},
        "binned": {"bins": bins},
        "discrete": {"classes": bin_weights},
        **{name: {"source": "paper", "information": name} for name in ("low", "medium", "high")},
    }
    return {**prior, "source": model, **own_fields.get(model, {})}


def _from_version_2(study: _Fields) -> None:
    """Version 3 gives each feature a role and a kind, and keeps the test file's specimens among the others."""
    study["settings"].setdefault("prior", {"source": "automatic"})["edition"] = 1
    preparation, reading = study.setdefault("preparation", {}), study.get("reading", {})
    preparation["edition"] = 1
    heading = reading["long"][1] if reading.get("long") else reading.get("headings", "")
    chosen = set(study["selection"]["features"]).union(
        *(each["features"] for each in study["settings"].get("panels", ()))
    )
    for index, feature in enumerate(study["features"]):
        _give_role_and_kind(feature, heading, index in chosen)
    specimens = study["specimens"]
    specimens["is_test"], study["test_file"] = [False] * len(specimens["keys"]), None
    if held_out := study.pop("held_out"):
        _add_test_specimens(study, held_out)


def _give_role_and_kind(feature: _Fields, heading: str, is_in_use: bool) -> None:
    """Store a feature's role and kind. Version 2 inferred logarithm bases and non-markers from the name at each use."""
    quantity, levels, name = feature.pop("quantity", "amount"), feature.pop("categories", []), _words(feature["name"])
    role, kind = "marker", quantity
    if levels or quantity == "other":
        role, kind = (
            "ignore" if _OF_THE_RUN.fullmatch(name) and not is_in_use else "covariate",
            "categories" if levels else "amount",
        )
    elif quantity == "logarithm":
        kind = _logarithm_named(heading) or _logarithm_named(feature["name"]) or "log2"
    doubt = "outcome" if _OUTCOME.search(name) else ""
    feature.update(levels=levels, role=role, kind=kind, role_is_guessed=True, kind_is_guessed=True, doubt=doubt)


def _words(name: str) -> str:
    return " ".join(_WORD.findall(_CAMEL_HUMP.sub(" ", name).lower()))


def _logarithm_named(heading: str) -> str | None:
    found = _LOGARITHM.search(_words(heading))
    return found[1].replace(" ", "").replace("npx", "log2") if found else None


def _add_test_specimens(study: _Fields, held_out: _Fields) -> None:
    specimens, count = study["specimens"], len(held_out["labels"])
    known, first_key = len(specimens["keys"]), max(specimens["keys"], default=-1) + 1
    places = {feature["name"]: index for index, feature in enumerate(study["features"])}
    columns, class_names = [places[name] for name in held_out["features"]], [each["name"] for each in study["classes"]]
    for name in sorted(set(held_out["labels"]) - set(class_names)):
        class_names.append(name)
        study["classes"].append({"name": name, "colour": "#7f7f7f", "used": False})
    for values in held_out["values"]:
        row = dict(zip(columns, values, strict=True))
        specimens["values"].append(
            msgspec.Raw(msgspec.json.encode([row.get(at) for at in range(len(study["features"]))]))
        )
    specimens["keys"] += range(first_key, first_key + count)
    specimens["labels"] += map(class_names.index, held_out["labels"])
    specimens["names"] += held_out.get("names") or [""] * count
    for name, value in (("origins", "imported"), ("rows", 0), ("exclusions", ""), ("is_test", True)):
        specimens[name] += [value] * count
    specimens["odd_cells"] += [
        [first_key + row, columns[place], text] for row, place, text in held_out.get("odd_cells", ())
    ]
    ours, theirs = specimens.get("texts", {}), held_out.get("texts", {})
    specimens["texts"] = {name: ours.get(name, [""] * known) + theirs.get(name, [""] * count) for name in ours | theirs}
    is_alike = list(theirs) == study["settings"].get("subject_columns", [])
    study["test_file"] = {"source": held_out["source"], "subject_columns": [] if is_alike else list(theirs)}


def _from_version_3(study: _Fields) -> Editions:
    """Version 4 has one table of columns, and no editions."""
    columns = study["columns"] = study.pop("features")
    names = {column["name"] for column in columns}
    texts = sorted(study.pop("text_columns", {}).items(), key=lambda item: item[1].get("place", 0))
    for name, text in reversed(texts):
        place = text.pop("place", 0)
        if name not in names:
            columns.insert(place, {**text, "name": name, "role": "ignore", "kind": "text"})
    study["settings"]["trust_model"] = study["settings"].get("trust_model") or None
    for prior in (prior for run in study["runs"] for prior in run["plan"]["priors"]):
        prior.pop("edition", None)
    return Editions(
        is_first_prior=study["settings"].get("prior", {}).pop("edition", 2) == 1,
        is_first_preparation=study.get("preparation", {}).pop("edition", 2) == 1,
        ranks_by_anova=study["selection"].pop("ranking", "kruskal") == "anova",
    )
