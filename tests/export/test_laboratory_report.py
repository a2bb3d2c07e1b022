"""What a report says of replicates, plates, limits and rows that were never specimens."""

from dataclasses import replace

import numpy as np
import pytest
from making import results_of
from reports import only, report_text, supplement_text

from bayesgui._analysis.single_markers import markers
from bayesgui._fitting.sample import Sample
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_text
from bayesgui._preparing.recipe_steps import steps_of
from bayesgui._presenting.import_words import subject_note
from bayesgui._presenting.preparation_words import step_sentence
from bayesgui._presenting.report.content import ReportInputs, TableBlock
from bayesgui._presenting.report.specimens import described_features, flows_of, sources
from bayesgui._presenting.warning_words import message_of
from bayesgui._study import edits
from bayesgui._study.recipe_edits import normalise, set_recipes
from bayesgui._study.records import Source

VALUES = np.random.default_rng(0).lognormal(size=48).round(2)
WELLS = "Patient,Group,Plate,Replicate,Age,IL6\n" + "".join(
    f"S{at // 3},{'ab'[at // 3 % 2]},P{at // 24},{at % 3 + 1},{40 + at // 3},{value}\n"
    for at, value in enumerate(VALUES)
)


@pytest.fixture(scope="module")
def study():
    found = new_study(read_text(WELLS, ReadOptions(subject=("Patient",), features=("IL6",))), "wells")
    return edits.configure(found, classifiers=("obc",), estimators=())


def test_averaged_replicates_are_not_left_out(study):
    (flow,) = flows_of(study, results_of(study))
    assert flow.start == ["48 rows in the study", "16 after replicates were averaged"] and not flow.left_out


def test_a_column_of_the_run_is_no_marker_unless_in_use(study):
    def described(each):
        return {each.feature_names[at] for at in described_features(Sample.of(each))}

    assert set(next(markers(study)).names) == {"IL6"} and described(study) == {"Age", "IL6", "Plate"}
    used = edits.use_features(study, [study.feature_names.index(name) for name in ("Replicate", "IL6")])
    assert "Replicate" in next(markers(used)).names


def test_unread_rows_are_listed_apart_and_the_batches_are_on_page_one(study, tmp_path):
    study = replace(study, sources=(Source("proteins", skipped=((7, "row 7", "it is a decoy"),)),))
    assert "With whole batches held out" in report_text(only(study), tmp_path / "one.html").split("Methods")[0]
    text = supplement_text(only(study, "data"), tmp_path / "data.html")
    assert "it is a decoy" in text and "Specimens left out" not in text


@pytest.mark.parametrize(
    ("cells", "words", "is_learnt"),
    [
        (["<0.5", "<0.5"], "2 values of '<0.5' were taken as 0.25.", False),
        (["ND"], "1 value of 'ND' was taken as half the marker's lowest value.", True),
        ([">ULOQ"], "1 value of '>ULOQ' was taken as a tenth more than the marker's highest amount.", True),
        (["*1.1", "*1.2", "*1.3", "*1.4"], "4 values such as '*1.1' were taken as the number in the cell.", False),
        ([], "No value of the features in use lay beyond a detection limit.", False),
    ],
)
def test_only_the_limits_that_applied_are_told(cells, words, is_learnt):
    rows = "".join(f"{'ab'[at % 2]},{cell},<9\n" for at, cell in enumerate([*VALUES, *cells]))
    found = set_recipes(new_study(read_text("Group,IL6,Unused\n" + rows), "limits"), treats_limits=True)
    first, *others = map(step_sentence, steps_of(found, found.used_features))
    assert first.endswith(words) and bool(others) == is_learnt


def test_the_note_about_subjects_and_the_warning_of_a_small_class_are_whole(study):
    assert "48 rows are of 16 subjects." in subject_note(read_text(WELLS))
    few = results_of(edits.delete(study, study.specimens.keys[24:]))
    assert any("Each class needs at least 5." in message_of(each) for each in few.warnings)


@pytest.mark.parametrize(
    ("treats_limits", "expected"),
    [
        (False, ["In TNF, values beyond a detection limit count as missing", "are left out of TNF, which can hide"]),
        (True, ["In TNF, values beyond a detection limit were given", "12 values of 'ND' were taken as half"]),
    ],
)
def test_limits_are_told_for_markers_outside_the_classifier_too(tmp_path, treats_limits, expected):
    rows = "".join(f"{'ab'[at % 2]},{value},{value + 1 if at % 4 else 'ND'}\n" for at, value in enumerate(VALUES))
    found = new_study(read_text("Group,IL6,TNF\n" + rows, ReadOptions(features=("IL6",))), "limits")
    found = edits.configure(set_recipes(found, treats_limits=treats_limits), classifiers=("obc",), estimators=())
    text = report_text(only(found, "data", "markers", "methods"), tmp_path / "limits.html")
    assert [each for each in expected if each not in text] == []


def test_normalised_values_are_described_as_such_and_replicates_are_named_once(tmp_path):
    rows = "".join(
        f"S{at // 3},{'ab'[at // 3 % 2]},{25 + value},{18 + at % 5 / 4 if at > 2 else ''}\n"
        for at, value in enumerate(VALUES)
    )
    table = read_text("Patient,Group,Ct_IL6,Ct_ACTB\n" + rows, ReadOptions(subject=("Patient",)))
    found = edits.configure(normalise(new_study(table, "wells"), 1), classifiers=("obc",), estimators=())
    assert described_features(Sample.of(found)) == [0]
    blocks = sources(ReportInputs(found, results_of(found), None, None))
    left_out, described = (each for each in blocks if isinstance(each, TableBlock))
    assert (left_out.headings[1], *left_out.rows[0][1:]) == ("Rows", "3", "S0")
    assert described.rows[1][0] == "Ct_IL6 − Ct_ACTB"


@pytest.mark.parametrize(("prevalence", "is_said"), [(0.02, True), (0.5, False), (None, False)])
def test_the_error_is_not_passed_off_as_that_at_the_prevalence(study, tmp_path, prevalence, is_said):
    text = report_text(only(edits.configure(study, prevalence=prevalence)), tmp_path / "one.html")
    assert ("That error holds where 50% are 'b', and not at the stated prevalence" in text) == is_said
