import errno
import json
import os
import pickle
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import gaussian_sample, results_of, study_of

from bayesgui._cli.printing import with_flags
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._formats import appending, importing
from bayesgui._formats.growing_sheet import LaterTable
from bayesgui._formats.prior_file import parse_prior, prior_to_dict
from bayesgui._formats.tables.reader import read_text
from bayesgui._formats.typed_cells import ID, LABEL, type_block
from bayesgui._preparing.matrix import matrix_of
from bayesgui._preparing.recipe_steps import steps_of
from bayesgui._presenting.decisions import decisions_of
from bayesgui._presenting.preparation_words import step_sentence
from bayesgui._storing.lock_file import encode_lock
from bayesgui._storing.migrations import VERSION
from bayesgui._storing.study_file import decode_study, encode_study, load_study, save_study
from bayesgui._study import class_edits, edits
from bayesgui._study.detection_limits import odd_texts, substitute
from bayesgui._study.preparation import Selection
from bayesgui._study.prior import PRESETS, ClassShares, FlatPrior
from bayesgui._study.recipe_edits import set_recipes
from bayesgui._study.specimens import Origin
from bayesgui._study.study import Study

SAMPLES = Path(__file__).parent / "samples"
TABLE = "id,IL6,smoker,group\na,1.5,no,Control\nb,<LOD,yes,Control\nc,4,no,sick\nd,5,yes,sick\ne,3,no,\n"


def assert_same(one, other):
    for field in fields(one):
        if field.name not in ("specimens", "lock"):
            assert getattr(one, field.name) == getattr(other, field.name)
    assert (one.lock and encode_lock(one.lock)) == (other.lock and encode_lock(other.lock))
    for field in fields(one.specimens):
        np.testing.assert_equal(getattr(one.specimens, field.name), getattr(other.specimens, field.name))


def assert_holds_all_of(stored, study):
    """`stored` is of version 1 or 2, which kept the test file apart, and had no roles."""
    test, is_test = stored.pop("held_out"), study.specimens.is_test
    columns = [study.feature_names.index(name) for name in test["features"]]
    np.testing.assert_equal(study.specimens.values[is_test][:, columns], np.array(test["values"], float))
    assert [study.class_names[label] for label in study.specimens.labels[is_test]] == test["labels"]
    assert study.specimens.names[is_test].tolist() == test.get("names", [""] * 3)
    assert all(study.specimens.texts[name][is_test].tolist() == each for name, each in test.get("texts", {}).items())
    assert len(study.specimens.subset(is_test).odd_cells) == len(test.get("odd_cells", ()))
    assert study.test_file.source.checksum == test["source"]["checksum"]
    for feature in stored["features"]:
        feature["levels"] = feature.pop("categories")
        feature.pop("quantity", None)
    del stored["version"], stored["written_by"]
    stored.get("selection", {}).pop("ranking", None)
    assert holds(stored, as_version_3(edits.remove_test_file(study)))


def as_version_3(study):
    """The study's file, with its columns as earlier versions listed them."""
    fields, features, texts = json.loads(encode_study(study)), [], {}
    for column in fields.pop("columns"):
        if column["kind"] == "text":
            texts[column["name"]] = {**column, "place": len(features)}
        else:
            features.append(column)
    return fields | {"features": features, "text_columns": texts}


def assert_gives(study, probabilities, confusion):
    """What the release that wrote the file gave for its first specimens, and in validation."""
    results = results_of(study)
    assert results.predictions.probabilities[:3, 0] == pytest.approx(probabilities, rel=1e-9)
    assert results.validation.confusion.tolist() == confusion


def holds(old, new):
    """A later release may add fields, and nothing else."""
    if isinstance(old, list):
        return len(old) == len(new) and all(map(holds, old, new))
    return all(holds(value, new[key]) for key, value in old.items()) if isinstance(old, dict) else old == new


def imported(text=TABLE):
    return importing.new_study(read_text(text), "first.csv")


values = st.floats(allow_infinity=False)
origins = st.sampled_from([each for each in Origin if each is not Origin.PILOT])  # which only a pilot's file gives
specimens = st.lists(st.tuples(values, values, st.integers(-1, 1), st.text(), origins), max_size=8)


@given(specimens, st.text(min_size=1).filter(str.strip), st.integers(0, 2**63 - 1))
def test_a_study_round_trips(rows, name, seed):
    study = edits.configure(edits.rename_feature(Study.empty(), 0, f"x {name}"), seed=seed)
    for x, y, label, text, origin in rows:
        study = edits.add_points(study, [0, 1], [[x, y]], label, origin)
        study = edits.exclude(edits.name_specimens(study, [-1], [text]), [1], text)
    assert_same(decode_study(encode_study(study := edits.delete(study, [0]))).study, study)


def test_there_is_a_sample_of_every_format_version():
    assert sorted(path.name for path in SAMPLES.glob("*.bayes")) == [f"version-{at + 1}.bayes" for at in range(VERSION)]


def test_version_1_opens_whole():
    study = load_study(SAMPLES / "version-1.bayes")
    stored = json.loads((SAMPLES / "version-1.bayes").read_bytes())

    moved = {"used_features": stored.pop("used_features"), "prior": stored["settings"].pop("prior")}
    assert (stored["settings"].pop("select_top"), stored["settings"].pop("picked_from_ranking")) == (None, False)
    assert study.selection == Selection(tuple(moved["used_features"]))
    assert study.settings.prior == parse_prior(moved["prior"])
    for old, new in zip(stored["runs"], study.runs, strict=True):
        assert new.plan.priors == tuple(map(parse_prior, old["plan"].pop("priors")))
    assert_holds_all_of(stored, study)
    assert [decision.code for decision in decisions_of(study)] == ["limits"]
    as_it_was = set_recipes(decisions_of(study)[0].undo.edit(study), complete_only=True)
    assert_gives(as_it_was, [0.993364088519323, 0.09447668448368796, 0.902010126657513], [[1, 0], [0, 1]])
    assert all([study.runs, study.population, study.test_file, study.specimens.odd_cells, study.settings.costs])
    results = results_of(study)
    assert results.counts == [int(np.sum(Sample.of(study).labels == label)) for label in (0, 1)] and results.verdict


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda content: content[: len(content) // 2], "cut short"),
        (lambda content: b"", "empty"),
        (lambda content: b"x,y\n1,2\n", "not a BayesGUI study"),
        (lambda content: b'{"cells": []}', "not a BayesGUI study"),
        (lambda content: content.replace(b'"version":%d' % VERSION, b'"version":99'), "newer BayesGUI"),
        (lambda content: content.replace(b'"seed":', b'"later":1,"seed":'), "newer release.*`later`"),
        (lambda content: content.replace(b'"runs":', b'"audits":[],"runs":'), "newer release.*`audits`"),
        (lambda content: content.replace(b'"qda"', b'"forest"'), "newer release.*'forest'"),
        (lambda content: content.replace(b'"source":"automatic"', b'"source":"wise"'), "newer release.*'wise'"),
        (lambda content: content.replace(b'"labels":[0', b'"labels":[7'), "class that is not listed"),
        (lambda content: content.replace(b"[1.5,0.0]", b"[1.5]"), "wrong number of values"),
    ],
)
def test_a_bad_file_is_refused_with_its_reason(damage, reason, tmp_path):
    (path := tmp_path / "bad.bayes").write_bytes(damage(encode_study(imported())))
    with pytest.raises(InputError, match=f"bad.bayes.*{reason}"):
        load_study(path)


@pytest.mark.slow
@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_damaged_files_never_give_a_traceback(version):
    content, rng, refused = (SAMPLES / f"version-{version}.bayes").read_bytes(), np.random.default_rng(0), 0
    for _ in range(1500):
        damaged = bytearray(content)
        damaged[rng.integers(len(content))] = rng.choice(list(b'0189-.e,[]{}":\xff'))
        try:
            opened = decode_study(bytes(damaged))
            Sample.of(opened.study).skipped()
            refused += bool(opened.damage)
        except InputError:
            refused += 1
    assert 500 < refused < 1500


def test_a_save_that_fails_half_way_keeps_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = save_study(imported(), tmp_path / "study.bayes")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        save_study(Study.empty(), path)
    assert_same(load_study(path), imported())
    assert list(tmp_path.iterdir()) == [path]


def test_a_later_batch_is_matched_by_name():
    batch = read_text(
        "Group,Smoker,il6,id,extra\ncontrol,ex,2.5,f,1.1\nnew,yes,6,d,2.1\nsick,ex,7,g,3.3\nsick,yes,8,h,3.2\n"
    )
    study = imported()
    later = LaterTable.of(study, batch, "second.csv")
    assert study.specimens.names[later.known].tolist() == ["d"] and appending.unmatched_columns(study, batch) == [
        "extra"
    ]
    study = later.added("keep")
    assert study.specimens.names[5:].tolist() == ["f", "g", "h"] and study.specimens.labels[5:].tolist() == [0, 1, 1]
    assert [study.cell(5, feature, value) for feature, value in enumerate(study.specimens.values[5])] == [2.5, "ex"]


def test_a_batch_without_a_feature_in_use_is_refused():
    with pytest.raises(InputError, match="IL6"):
        appending.append_table(imported(), read_text("CRP,group\n1.5,sick\n2.5,Control\n"), "second.csv")


def test_an_odd_cell_is_listed_until_a_substitute_is_stated():
    study = imported()
    assert [each.reason for each in Sample.of(study).skipped()] == [
        "IL6 is '<LOD'",
        "it has no class, so it is predicted",
    ]
    study = substitute(study, "< lod", None)
    assert matrix_of(study)[1, 0] == 0.75 and study.cell(1, 0, study.specimens.values[1, 0]) == "<LOD"
    assert "replaced by half" in step_sentence(next(steps_of(study, [0]))) and not odd_texts(study)


def test_a_typed_block_is_all_or_nothing():
    study = imported()
    typed = type_block(study, np.array([4]), [ID, LABEL, 0], [["e", "SICK", "3"], ["f", "", "1,5"]])
    assert typed.specimens.labels[4:].tolist() == [1, -1] and typed.specimens.values[5, 0] == 1.5
    assert typed.specimens.origins[4:].tolist() == [Origin.IMPORTED, Origin.TYPED]
    with pytest.raises(InputError, match="IL6"):
        type_block(study, np.array([0, 1]), [0], [["2"], ["<3"]])


def test_renaming_a_class_carries_its_prior_and_costs():
    prior = FlatPrior(class_probability=ClassShares(known={"control": 0.8, "disease": 0.2}))
    study = edits.set_cost(study_of(*gaussian_sample(), prior=prior, positive_class="control"), "control", "disease", 2)
    before, after = results_of(study), results_of(class_edits.rename_class(study, 0, "healthy"))
    assert (
        after.positive_class == "healthy"
        and after.classifiers["obc"].cost.overall.mean == before.classifiers["obc"].cost.overall.mean
    )


def test_a_note_names_no_flag_until_the_command_line_words_it():
    table = read_text("a,b,side,colour\n" + "1.5,2.5,f,x\n2.5,1.5,m,y\n3.5,1.5,f,y\n0.5,3.5,m,x\n" * 2 + "\n")
    note = pickle.loads(pickle.dumps(table.notes[0]))
    assert with_flags(note) == f"{note} See --label." and "--" not in note
    assert decode_study(encode_study(importing.new_study(table, "a.csv"))).study.sources[0].notes[0] == note


def test_limits_are_refused_at_once():
    study = Study.empty(class_names=tuple("abcdefghijkl"))
    with pytest.raises(InputError, match="limit of 12"):
        class_edits.add_class(study, "m")
    with pytest.raises(InputError, match="limit of 200,000"):
        edits.add_points(study, [0], np.zeros((200_001, 1)), 0, Origin.TYPED)


def test_a_second_substitute_does_not_halve_the_first():
    study = substitute(substitute(imported(TABLE.replace("c,4", "c,ND")), "<LOD", None), "ND", None)
    assert matrix_of(study)[1:3, 0].tolist() == [0.75, 0.75]


def test_pasted_values_without_a_class_are_never_trained_on():
    assert type_block(imported(), np.empty(0, int), [0], [["2"], ["3"]]).specimens.labels[5:].tolist() == [-1, -1]


def version_1(**settings):
    fields = json.loads((SAMPLES / "version-1.bayes").read_bytes())
    fields["settings"] |= settings
    return decode_study(json.dumps(fields).encode()).study


@pytest.mark.parametrize(
    "prior",
    [
        *({"model": name} for name in PRESETS),
        {"model": "flat", "covariance": "shared", "class_probability": {"dirichlet": {"class 0": 2, "class 1": 3}}},
        {"model": "binned", "bins": 7},
        {"model": "discrete", "classes": {"class 0": {"bin_weights": [1, 2]}, "class 1": {"bin_weights": [3, 1]}}},
    ],
)
def test_a_prior_of_version_1_means_what_it_does_in_a_priors_file(prior):
    unused = {"covariance": "per-class", "classes": {}, "class_probability": None, "features": None, "bins": 3}
    migrated = version_1(prior=unused | prior).settings.prior
    assert migrated == parse_prior(prior) and prior_to_dict(migrated).items() >= prior.items()


def test_a_selection_of_version_1_keeps_its_candidates():
    assert version_1(select_top=1).selection == Selection((0, 1), 1)
    assert version_1(picked_from_ranking=True).selection == Selection((0, 1), None, (0, 1))


def test_a_later_field_in_a_file_of_version_1_survives_the_migration_to_be_refused():
    with pytest.raises(InputError, match=r"newer release.*`blinding`"):
        version_1(blinding=1)


@pytest.mark.slow
def test_version_2_opens_whole():
    content = (SAMPLES / "version-2.bayes").read_bytes()
    study, stored = decode_study(content).study, json.loads(content)
    assert_holds_all_of(stored, study)
    assert_gives(study, [0.6396001452604022, 0.38920585174234135, 0.48724416802475057], [[2, 0], [2, 0]])
    assert [(each.role, each.kind) for each in study.features[1:3]] == [("marker", "log2"), ("covariate", "categories")]
    assert all([study.specimens.texts, study.selection.looked_at, study.settings.subject_columns, study.runs])
    assert all([study.lock, study.looks, study.settings.stopping.goal, study.settings.panels])
    assert all([*stored["preparation"].values(), *stored["reading"].values(), study.sources[0].skipped])
    assert results_of(study).replicates_and_batches.batches.count == 3  # two plates, and subjects that are on both


@pytest.mark.parametrize(
    ("names", "positive"), [(("cancer", "healthy"), None), (("HC", "SLE"), None), (("a", "b"), "a")]
)
def test_the_positive_class_always_starts_with_one_colour(names, positive):
    study = importing.new_study(read_text("x,group\n" + "1.5,{}\n2.5,{}\n".format(*names) * 3), "a.csv", None, positive)
    colours = [each.colour for each in study.classes]
    assert (colours.pop(Sample.of(study).positive), *colours) == ("#d55e00", "#0072b2")


def test_version_3_opens_whole():
    content = (SAMPLES / "version-3.bayes").read_bytes()
    study, stored = decode_study(content).study, json.loads(content)
    del stored["version"], stored["written_by"], stored["selection"]["ranking"], stored["preparation"]["edition"]
    assert stored["settings"].pop("trust_model") is False and study.settings.trust_model is not False
    assert holds(stored, as_version_3(study))
    assert {each.kind for each in study.features} >= {"amount", "log10", "ordered", "categories"}
    assert all(
        [study.preparation.substitutes, study.classes[1].aliases, set(study.columns) - set(study.features), study.lock]
    )
    assert results_of(study).validation.size == 6


@pytest.mark.parametrize("is_treated", [True, False])
def test_an_unlocked_older_study_gets_todays_value_for_a_limit(is_treated, value=20):
    stored = json.loads((SAMPLES / "version-2.bayes").read_bytes()) | {"lock": None}
    stored["preparation"] = {"treats_limits": is_treated}
    stored["settings"] |= {"subject_columns": [], "suspected_subjects": []}
    stored["features"][0]["quantity"], stored["specimens"]["values"][0][0] = "amount", None
    stored["specimens"]["odd_cells"] = [[stored["specimens"]["keys"][0], 0, "<40"]]
    study = set_recipes(decode_study(json.dumps(stored).encode()).study, treats_limits=True)
    assert matrix_of(study)[0, 0] == value
