"""Which column is the class, the id or a feature, and what the classes are called."""

import numpy as np
import pytest
from making import decided_of
from numpy.testing import assert_array_equal

from bayesgui._errors import InputError
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_text

X = [0.5 + index for index in range(12)]
TWO = ["well", "ill"] * 6


def read(columns, **options):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read_text("\n".join(",".join(map(str, row)) for row in rows), ReadOptions(**options))


@pytest.mark.parametrize(
    ("written", "expected", "note"),
    [
        ("NA|KO|NA|KO", "NA|KO|NA|KO", "'NA' was read as a name"),
        ("well|ill|NA|ill", "well|ill||ill", "'NA' was read as missing"),
        ("Control|control |Control|ill", "Control|Control|Control|ill", "merged as 'Control'"),
        ("1|1.0|2|2", "1|1|2|2", "merged as '1'"),
        ("AA|Aa|aa|AA", "AA|Aa|aa|AA", None),
        ("+|-|+|-", "+|-|+|-", None),
        ("None|Low|?|", "None|Low||", None),
        ("PD|PD|PR|SD|SD", "PD|PD|PR|SD|SD", None),
        ("Good|Average|Poor|Average", "Good|Average|Poor|Average", None),
        ("é|e\u0301|b|b", "é|é|b|b", None),
    ],
)
def test_class_names(written, expected, note):
    cells = written.split("|")
    table = read({"group": cells, "x": X[: len(cells)]})
    assert table.labels == tuple(name or None for name in expected.split("|"))
    assert len(table.notes) == bool(note)
    assert all(note in each for each in table.notes)


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"sex": ["F", "F", "M"] * 4, "weight loss": TWO}, "weight loss"),
        ({"tissue": TWO, "Diagnosis": [1, 1, 2] * 4}, "Diagnosis"),
        ({"sex": ["F", "F", "M"] * 4, "relapsed": [0, 1] * 6}, "relapsed"),
        ({"date": ["2024-01-02", "2024-01-03"] * 6, "g": TWO, "notes": ["ok", "redo"] * 6}, "g"),
        ({"Sample": TWO}, "Sample"),
    ],
)
def test_the_class_column_is_guessed(columns, label):
    assert read(columns | {"x": X}).options.label == label


def test_a_guess_among_equals_is_noted():
    table = read({"smoker": ["y", "y", "n"] * 4, "x": X, "ill": TWO})
    assert table.options.label == "ill"
    assert "could also be 'smoker'" in table.notes[0]


def test_a_named_class_column_may_have_any_number_of_classes():
    assert len(set(read({"x": X * 2, "strain": range(24)}, label="Strain").labels)) == 24


def test_an_export_with_one_row_for_each_measurement_has_no_class():
    wells = {"Sample Name": ["s1"] * 6 + ["s2"] * 6, "Target Name": ["ACTB", "IL6", "TNF"] * 4, "Ct": X}
    with pytest.raises(InputError, match="no class column: each row holds one measurement"):
        read(wells | {"Flag": ["Y", "N"] * 6})


@pytest.mark.parametrize(
    ("name", "cells"),
    [("", range(5, 29, 2)), ("X", range(1, 13)), ("PatientID", [907, 15, 33, *range(40, 49)]), ("No.", range(3, 15))],
)
def test_ids_and_row_numbers_are_not_features(name, cells):
    table = read({name: cells, "x": X, "group": TWO})
    assert (table.feature_names, table.ids) == (("x",), tuple(map(str, cells)))


@pytest.mark.parametrize("name", ["NO", "ID50", "Sample volume", "Cell number"])
def test_measurements_named_a_little_like_ids_are_features(name):
    assert read({name: [9, 3, 5, *range(40, 49)], "x": X, "group": TWO}).feature_names == (name, "x")


def test_features_keep_file_order_and_the_choice_keeps_the_order_asked():
    columns = {"row": range(1, 13), "x": X, "sex": ["M", "f", "F", ""] * 3, "y": X, "group": TWO}
    assert read(columns).options.features == ("x", "y")
    table = read(columns, features=("Y", "sex", "row"))
    assert (table.feature_names, table.options.features) == (("row", "x", "sex", "y"), ("y", "sex", "row"))
    assert [each.levels for each in table.features] == [(), (), ("M", "f"), ()]
    assert_array_equal(table.values[:4, 2], [0, 1, 1, np.nan])


def test_a_column_that_is_all_below_the_limit_is_offered_but_not_used():
    table = read({"x": X, "y": ["<LOD"] * 12, "group": TWO})
    assert (table.feature_names, table.options.features, len(table.odd_cells)) == (("x", "y"), ("x",), 12)
    assert decided_of(table)["sparse_markers"].endswith(": y.")


def test_a_column_of_numbers_with_units_is_not_dropped_in_silence():
    table = read({"x": X, "dose": [f"{x} mg" for x in X], "group": TWO})
    assert table.feature_names == ("x",)
    assert "'dose'" in table.notes[0]


def test_columns_with_the_same_name_are_told_apart():
    assert read_text("x,x,x (2),group\n1,2,3,A\n4,5,6,B").column_names == ("x", "x (3)", "x (2)", "group")


def test_columns_that_describe_the_run_are_offered_but_not_used():
    columns = {"RunOrder": [3, 1, 2, *range(20, 29)], "Batch": [1, 2, 3] * 4, "run time": X, "group": TWO}
    table = read(columns)
    assert table.feature_names == ("RunOrder", "Batch", "run time") and table.options.features == ("run time",)
    assert "RunOrder" in decided_of(table)["ignored"] and table.options.batch == "Batch"
    assert read(columns, features=("Batch",)).options.features == ("Batch",)


@pytest.mark.parametrize("name", ["Plate", "Batch ID", "Site", "Replicate", "Operator", "ELISA plate"])
def test_a_column_that_describes_the_run_is_never_guessed_as_the_class(name):
    with pytest.raises(InputError, match="no class column"):
        read({name: TWO, "x": X})
    assert read({name: TWO, "x": X}, label=name).labels == tuple(TWO)
