"""What the columns of a table are taken for."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from making import decided_of

from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_table, read_text

X = [0.5 + at for at in range(12)]
TWO = ["well", "ill"] * 6


def read(columns, **options):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read_text("\n".join("\t".join(map(str, row)) for row in rows), ReadOptions(**options))


def guess_of(table, name):
    feature = table.features[table.feature_names.index(name)]
    return feature.role, feature.kind, name in table.options.features


@pytest.mark.parametrize(
    "name",
    [
        "LN",
        "LN (ng/mL)",
        "CT-proAVP (pmol/L)",
        "AGE (ng/mL)",
        "Death receptor 5 (pg/mL)",
        "AGE_ug_mL",
        "Date palm IgE (kU/L)",
        "Group IIA PLA2 (nM)",
        "QC protein (AU)",
    ],
)
def test_a_unit_outranks_the_other_words_of_a_name(name):
    table = read({name: [each + 10 for each in X], "IL6": X, "Group": TWO})
    assert guess_of(table, name) == ("marker", "amount", True) and not table.features[0].doubt


def test_a_logarithm_with_a_unit_is_a_guess_to_confirm():
    feature = read({"log10 VL (copies/mL)": [each / 2 for each in X], "Group": TWO}).features[0]
    assert (feature.kind, feature.doubt) == ("log10", "scale")


def test_one_undetermined_concentration_makes_no_ct_values():
    table = read({"A": ["Undetermined", *(each + 6 for each in X[1:])], "B": [each + 7 for each in X], "Group": TWO})
    assert [each.kind for each in table.features] == ["amount", "amount"]


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("2+|neg|trace|1+|Negative|neg", "neg|trace|1+|2+"),
        ("-|+|+++|±|-|+", "-|±|+|2+|+++"),
        ("0|1+|0|3+|0|0", "0|1+|2+|3+"),
        ("1:160|<1:40|1:40|1:640|1:40|neg", "neg|<1:40|1:40|1:80|1:160|1:320|1:640"),
    ],
)
def test_grades_and_titres_are_ordered_markers(cells, levels):
    table = read({"Test": cells.split("|") * 2, "IL6": X, "Group": TWO})
    assert guess_of(table, "Test") == ("marker", "ordered", True)
    assert table.features[0].levels == tuple(levels.split("|")) and not np.isnan(table.values).any()


def test_times_of_day_are_no_titres():
    assert read({"Taken": ["1:10", "1:25", "1:40"] * 4, "IL6": X, "Group": TWO}).feature_names == ("IL6",)


def test_a_stage_or_a_score_is_a_covariate_unless_nothing_else_could_be_a_marker():
    stages, scores = ["IIA", "I", "IV", "III"] * 3, [3, 8, 0, 12] * 3
    table = read({"Stage": stages, "SOFA": scores, "IL6": X, "Group": TWO})
    assert guess_of(table, "Stage") == ("covariate", "ordered", False) and table.features[0].levels == (
        "I",
        "IIA",
        "III",
        "IV",
    )
    assert guess_of(table, "SOFA") == ("covariate", "amount", False)
    assert guess_of(read({"SOFA": scores, "Age": X, "Group": TWO}), "SOFA") == ("marker", "amount", True)


def test_a_redcap_export_has_no_telephone_number_or_race_in_use():
    columns = {
        "record_id": range(1, 13),
        "telephone": [6155550100 + 37 * at % 11 for at in range(12)],
        "race": [1, 2, 4] * 4,
    }
    table = read(columns | {"meds___1": [0, 0, 1] * 4, "il6": X, "group": TWO})
    assert table.options.features == ("il6",) and guess_of(table, "race") == ("covariate", "categories", False)
    assert {
        "Not kept, as they are contact details: 'telephone'.",
        "Covariates, not in the classifier: 'race', 'meds___1'.",
    } <= set(table.notes)


def test_columns_of_words_are_listed_and_share_one_note_on_na():
    words = {f"Question {at}": ["yes", "no", "NA", "no"] * 3 for at in range(23)}
    table = read(words | {"IL6": X, "Group": TWO})
    assert sum("'NA'" in each for each in table.notes) == 1
    assert any(each.startswith("Covariates, not in the classifier: 'Question 0'") for each in table.notes)


def test_a_clinics_sheet_opens_despite_stray_cells_and_says_that_its_class_is_a_guess():
    columns = {"PCOS (Y/N)": [0, 1] * 6, "Blood Group": [11, 13, 15] * 4, "Pregnant": [0, 0, 1] * 4, "AMH": X}
    table = read(columns | {"": [7, *[""] * 10, 9]})
    assert table.options.label == "PCOS (Y/N)" and table.columns[table.column_names.index("PCOS (Y/N)")].doubt
    assert table.options.features == ("AMH",)
    assert "PCOS (Y/N)" in decided_of(table)["class_column"]


@pytest.mark.parametrize("gap", ["", "#NAME?"])
def test_a_column_that_few_specimens_have_starts_out_of_use(gap):
    table = read({"IL6": X * 2, "CRP": [*X, *[gap] * 12], "REG1A": [*X[:4], *[gap] * 20], "Group": TWO * 2})
    assert table.options.features == ("IL6", "CRP") and "REG1A" in decided_of(table)["sparse_markers"]


def test_a_variables_label_counts_as_its_name_and_a_labelled_rating_is_ordered(tmp_path):
    frame = pd.DataFrame({"T": X, "V2": X[::-1], "R": [3.0, 1, 2] * 4, "V4": TWO, "V5": ["a", "a", "b"] * 4})
    pyreadstat.write_sav(
        frame,
        str(path := tmp_path / "a.sav"),
        column_labels={"T": "survival time in days", "V2": "log2 IL6", "V4": "Diagnosis"},
        variable_value_labels={"R": {1: "poor", 2: "fair", 3: "good"}},
        variable_measure={"R": "ordinal"},
    )
    table = read_table(path)
    time, logged, rating = table.features[:3]
    assert (table.options.label, time.doubt, logged.kind) == ("V4", "outcome", "log2")
    assert (rating.role, rating.levels, table.values[:3, 2].tolist()) == ("marker", ("poor", "fair", "good"), [2, 0, 1])


@pytest.mark.parametrize("times", [2, 15, 120])
def test_ids_whose_stems_recur_are_replicates_however_many_times(times):
    ids = [f"{300 + mouse}_{well + 1}" for mouse in range(6) for well in range(times)]
    columns = {"MouseID": ids, "x": np.arange(len(ids)) + 0.5, "Group": np.repeat(TWO[:6], times)}
    assert read(columns).suspected == ("MouseID stem",)


def test_specimens_that_are_numbered_within_each_hospital_are_no_replicates():
    ids = [f"{site}_{number + 1}" for site in ("Leeds", "York", "Hull", "Bath") for number in range(30)]
    assert not read({"Sample": ids, "x": np.random.default_rng(0).normal(size=120), "Group": TWO * 10}).suspected


@pytest.mark.parametrize("written", ["{}.{}", "{}_{}_plasma", "M{} ({})", "{1}_M{0}"])
def test_a_replicates_number_may_stand_anywhere_in_its_id(written):
    ids = [written.format(11 + mouse, well + 1) for mouse in range(8) for well in range(3)]
    table = read(
        {
            "Sample": ids,
            "x": np.repeat([3, 9, 4, 1, 7, 2, 8, 5], 3) + np.arange(24) % 3 / 10,
            "Group": np.repeat(TWO[:8], 3),
        }
    )
    assert table.feature_names == ("x",) and len(set(table.texts["Sample stem"])) == 8


def test_accession_numbers_are_no_replicates():
    ids = [f"{2019 + at % 5}-{at // 5 + 1:03}" for at in range(40)]
    assert not read({"Sample": ids, "x": np.random.default_rng(0).normal(size=40), "Group": TWO[:10] * 4}).suspected


def test_rows_with_a_grade_in_place_of_a_zero_are_no_remarks():
    table = read({"HER2": ["0"] * 5 + ["1+"] * 3 + ["2+", ">3+"] * 4, "Group": ["benign"] * 8 + ["cancer"] * 8})
    assert table.values[:, 0].tolist() == [0] * 5 + [1] * 3 + [2, 3] * 4 and not table.skipped


@pytest.mark.parametrize(
    "levels",
    ["G1|G2|G3", "Neg|Trace|30|100|300", "1 in 40|1 in 80|1 in 160", "1 - normal|2 - benign|5 - malignant", "neg|pos"],
)
def test_other_scales_are_known_in_a_file_of_two_columns(levels):
    cells = levels.split("|")[::-1] * 6
    table = read_text("Test,Group\n" + "".join(f"{cell},{TWO[at % 4 > 1]}\n" for at, cell in enumerate(cells)))
    assert table.features[0].levels == tuple(levels.split("|")) and table.options.features == ("Test",)


def test_copeptin_with_no_unit_is_no_ct():
    feature = read({"CT-proAVP": ["<LOD", *(7 + 1.4 * each for each in X[1:])], "Group": TWO}).features[0]
    assert (feature.kind, feature.doubt) == ("amount", "scale")
