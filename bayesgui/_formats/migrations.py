"""Older study files, as plain dictionaries, brought forward one version at a time.

These use no live type, since they must go on describing the files as they were.
"""

from typing import Any, TypeAlias

_Fields: TypeAlias = dict[str, Any]


def migrated(study: _Fields, version: int) -> _Fields:
    for step in _STEPS[version - 1 :]:
        step(study)
    return study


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


_STEPS = (_from_version_1,)
VERSION = len(_STEPS) + 1
