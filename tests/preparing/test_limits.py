"""Values beyond a detection limit never pass for missing ones, nor for measurements."""

import numpy as np
import pytest
from making import results_of
from scipy import stats

from bayesgui._analysis.single_markers import markers
from bayesgui._editing.deciding import decided
from bayesgui._fitting.sample import Sample
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_text
from bayesgui._jobs import finished
from bayesgui._preparing.matrix import matrix_of
from bayesgui._presenting.json_extras import to_json
from bayesgui._presenting.marker_tables import marker_table, markers_warning
from bayesgui._presenting.summaries import summary
from bayesgui._reviewing.values import failed_replicates
from bayesgui._study import edits
from bayesgui._study.recipe_edits import RecipeChanges, prepare

CYCLES = (np.linspace(22, 30, 12)[:, None] + np.random.default_rng(0).normal(0, 0.1, (12, 3))).round(2)


def study_of(columns, options=ReadOptions(), **changes):  # noqa: B008
    text = "\n".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])
    study = prepare(new_study(read_text(text, options), "table"), RecipeChanges(**changes))
    return edits.configure(study, classifiers=("obc",), estimators=())


def on_and_off(**changes):
    """A is seldom detected in the controls, though high when it is; B never is."""
    columns = {
        "Group": ["control"] * 5 + ["disease"] * 5,
        "A": ["<LOD"] * 4 + [9.5, 2.5, 3.5, 4.5, 5.5, 6.5],
        "B": ["ND"] * 5 + [1.5, 2.5, 3.5, 4.5, 5.5],
        "C": [1.5, 4.5, "", 2.5, 7.5, 3.5, 5.5, 6.5, 8.5, 0.5],
    }
    return finished(markers(study_of(columns, ReadOptions(features=("C",)), **changes)))


def test_markers_that_are_not_in_use_say_what_they_lost():
    found = on_and_off(derive=[("A / C", "A / C")])
    shares = {row["name"]: (row["beyond_limit_positive"], row["beyond_limit_negative"]) for row in to_json(found)}
    assert shares == {"A": (0, 0.8), "B": (0, 1), "C": (0, 0), "A / C": (0, 0.8)}
    assert "left out of A, A / C and B," in markers_warning(found) and summary(found).startswith(
        "Without its values beyond"
    )
    table = marker_table(found)
    assert table.rows[0][-1] == "0%, 80%" and "over 3 markers" in table.note and table.note.endswith("left out.")


def test_once_treated_they_rank_below_all_that_were_measured():
    found = on_and_off(limits=True)
    test, at = stats.mannwhitneyu([2.5, 3.5, 4.5, 5.5, 6.5], [0, 0, 0, 0, 9.5]), found.names.index("A")
    assert (found.statistics.auc[at], found.statistics.p[at]) == pytest.approx((test.statistic / 25, test.pvalue))
    assert found.names[0] == "B" and not markers_warning(found) and "not measured ones" in marker_table(found).note


def wells_without(*places):
    wells = CYCLES.ravel().astype(object)
    wells[list(places)] = "Undetermined"
    columns = {"Mouse": np.repeat(range(12), 3), "Group": np.repeat(["sham", "LPS"] * 6, 3), "Ct_IL6": wells}
    return study_of(columns, ReadOptions(subject=("Mouse",)), limits=True)


def failures(study):
    return list(failed_replicates(study))


def test_a_failed_well_is_left_out_and_is_no_part_of_the_scatter():
    study = wells_without(3)
    squares = np.delete(CYCLES, 1, axis=0).var(axis=1).sum() * 3 + CYCLES[1, 1:].var() * 2
    (matter,) = failures(study)
    for is_yes in (True, False):
        scatter = results_of(matter.answered(study, is_yes)).replicates_and_batches.scatter
        assert scatter[0].sd == pytest.approx(np.sqrt(squares / 23))
    mended = decided(study)
    assert np.flatnonzero(mended.specimens.exclusions).tolist() == [3]
    assert matrix_of(mended, [4], mended.used_features)[0, 0] == pytest.approx(CYCLES[1, 1:].mean())
    assert len(Sample.of(mended)) == 12 and not failures(mended)


@pytest.mark.parametrize("places", [[35], [3, 4, 5]], ids=["near the limit", "all of a subject"])
def test_a_well_that_is_truly_undetected_has_not_failed(places):
    assert not failures(wells_without(*places))


def test_the_direction_of_a_ct_is_named():
    study = wells_without()
    assert marker_table(finished(markers(study))).rows[0][2] in ("higher Ct", "lower Ct")
