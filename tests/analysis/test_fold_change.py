"""The same specimens have the same fold change, however their amounts are written."""

import numpy as np
import pytest

from bayesgui._analysis.single_markers import markers
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_text
from bayesgui._jobs import finished
from bayesgui._presenting.json_extras import extra_to_json
from bayesgui._presenting.marker_tables import marker_table
from bayesgui._study.recipe_edits import RecipeChanges, prepare, set_values_kind

CLASSES = ["control"] * 5 + ["disease"] * 5
AMOUNTS = np.array([0.3, 0.4, 0.5, 0.9, 1.1, 2.5, 3.5, 4, 7, 9])  # the medians are eight-fold apart


def wide(columns, values=None, **changes):
    rows = zip(CLASSES, *columns.values(), strict=True)
    text = "\n".join(",".join(map(str, row)) for row in [("Group", *columns), *rows])
    study = new_study(read_text(text), "table")
    study = set_values_kind(study, values) if values else study
    return finished(markers(prepare(study, RecipeChanges(**changes))))


def fold_change(found, name):
    return next(row["fold_change"] for row in extra_to_json(found) if row["name"] == name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("IL6", AMOUNTS),
        ("IL6 NPX", np.log2(AMOUNTS) + 5),
        ("log2_IL6", np.log2(AMOUNTS)),
        ("Log10 IL6", np.log10(AMOUNTS)),
        ("lnIL6", np.log(AMOUNTS)),
        ("Ct IL6", 28 - np.log2(AMOUNTS)),
        ("log2IL6", np.log2(AMOUNTS)),
        ("Log10CRP", np.log10(AMOUNTS)),
        ("ln ratio", np.log(AMOUNTS)),
        ("LN_CRP", np.log(AMOUNTS)),
        ("log10 LN count", np.log10(AMOUNTS)),
        *((name, 28 - np.log2(AMOUNTS)) for name in ("CD40-Ct", "IL-35-Ct", "IL6 CT", "IL6 (FAM)-Ct")),
        *((name, -np.log2(AMOUNTS)) for name in ("dCt IL6", "IL6-dCt", "IL6 - ΔΔCt", "IL-2-dCt", "IL 2 dCt")),
        *((name, np.log2(AMOUNTS)) for name in ("-dCt", "IL6 (−ΔΔCt)", "neg_dCt", "IL6_-ddCt", "log2(2^-ddCt)")),
        *((name, 12 + np.log2(AMOUNTS)) for name in ("40-Ct", "IL6 (40 − Ct)", "IL6_35-dCt")),
    ],
)
def test_it_is_of_the_amounts(name, values):
    found = wide({name: values})
    assert fold_change(found, name) == pytest.approx(8)
    assert ("base" in marker_table(found).note) == (name != "IL6")


@pytest.mark.parametrize(
    "name",
    [
        *("2^-ddCt", "IL6 2^-ddCt", "RQ (2^-ΔΔCt)", "TNF_2^(-dCt)", "IL6 2-ΔΔCt", "X2..ddCt", "Fold change (ddCt)"),
        *("LN count", "LN size (mm)", "Positive LN", "CT score"),
    ],
)
def test_amounts_with_ct_or_ln_in_their_names_stay_amounts(name):
    assert fold_change(wide({name: AMOUNTS + 5}), name) == pytest.approx(9 / 5.5)


def test_whole_numbers_are_no_natural_logarithms():
    assert fold_change(wide({"Axillary LN": [0, 1, 2, 2, 3, 4, 6, 8, 9, 12]}), "Axillary LN") == pytest.approx(4)


@pytest.mark.parametrize(
    ("gene", "other", "values"),
    [
        ("Ct_IL6", "CRP", AMOUNTS + 5),
        ("IL6", "CRP (mg/L)", AMOUNTS + 5),
        ("IL6", "Size (mm)", AMOUNTS + 5),
        ("IL6", "Size", [9, 10, 11, 12, 13, 16, 17, 18, 19, 20]),
    ],
)
def test_an_undetermined_well_makes_no_ct_values_of_clinical_columns(gene, other, values):
    found = wide({gene: ["Undetermined", *(28 - np.log2(AMOUNTS[1:]))], other: values}, limits=True)
    assert [fold_change(found, name) for name in (gene, other)] == pytest.approx([8, 18 / 11])


@pytest.mark.parametrize(("heading", "log"), [("NPX", np.log2), ("log10 conc", np.log10)])
def test_a_long_table_names_the_base_above_its_values(heading, log):
    rows = [
        f"s{at},{group},{assay},{log(amount) + 3}"
        for at, (group, amount) in enumerate(zip(CLASSES, AMOUNTS, strict=True))
        for assay in ("IL6", "LN 5")
    ]
    table = read_text("\n".join([f"Sample,Group,Assay,{heading}", *rows]), ReadOptions(long=("Assay", heading)))
    assert finished(markers(new_study(table, "table"))).fold_changes == pytest.approx([8, 8])


def test_stated_logarithms_are_of_base_two_and_a_bare_log_has_no_known_base():
    assert fold_change(wide({"IL6": np.log2(AMOUNTS)}, values="logarithm"), "IL6") == pytest.approx(8)
    assert fold_change(wide({"log IL6": np.log(AMOUNTS) + 5}), "log IL6") is None


def test_normalised_ct_values_give_two_to_the_minus_delta_delta_ct():
    loading = np.linspace(0, 3, 10)
    found = wide({"Ct IL6": 28 - np.log2(AMOUNTS) + loading, "Ct ACTB": 18 + loading}, normalise="Ct ACTB")
    assert fold_change(found, "Ct IL6") == pytest.approx(8)
    assert found.names == ["Ct IL6"] and found.q == pytest.approx(found.statistics.p)  # the reference is no test


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("A / 2", 8), ("2^-(Ct_B - 20)", 8), ("exp(ln(A))", 8), ("Ct_B - 20", None), ("log2(A) + 5", None)],
)
def test_a_derived_feature_has_one_only_if_it_is_an_amount(formula, expected):
    found = wide({"A": AMOUNTS, "Ct_B": 28 - np.log2(AMOUNTS)}, derive=[("new", formula)])
    assert fold_change(found, "new") == pytest.approx(expected)
