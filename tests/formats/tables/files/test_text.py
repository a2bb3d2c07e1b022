"""Delimited text as people really save it."""

import hashlib
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bayesgui._errors import InputError, Remedy, remedies_of
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import preview, read_table, read_text
from bayesgui._numerals import parse_number

CLEAN = "id,IL6,CRP,group\nS1,1.5,20,control\nS2,2.25,-3.5,control\nS3,3.5,1234.5,case\nS4,4,31,case\n"
VALUES = [[1.5, 20], [2.25, -3.5], [3.5, 1234.5], [4, 31]]
LABELS = ("control", "control", "case", "case")
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
TURNED = "id,S1,S2,S3,S4\ngroup,control,control,case,case\nIL6,1.5,2.25,3.5,4\nCRP,20,-3.5,1234.5,31\n"

MESSES = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with blanks": CLEAN.replace(",", "   "),
    "blank after each comma": CLEAN.replace(",", ", "),
    "markdown": "".join(f"|{line.replace(',', '|')}|\n" for line in [HEADER[:-1], "---,---,---,---", *BODY.split()]),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "Excel's separator line": "sep=;\n" + GERMAN,
    "decimal commas": GERMAN,
    "decimal commas and blanks": GERMAN.replace(";", " "),
    "a comma in a title above blanks": "Panel, second\n" + GERMAN.replace(";", " "),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": GERMAN.replace("1234,5", "1.234,5"),
    "thousands blanks": GERMAN.replace("1234,5", "1\u202f234,5"),
    "typographic minus": CLEAN.replace("-", "−"),
    "three lines above": "Cytokine panel, second run\nPlate,12\nExported by the reader\n" + CLEAN,
    "commas in a title above semicolons": "Panel A, B, 12, C\n\n" + GERMAN,
    "group names above": ",Markers,Markers,\n" + CLEAN,
    "units below": HEADER + ",pg/mL,mg/L,\n" + BODY,
    "dashes for units": HEADER + ",-,-,\n" + BODY,
    "empty rows and columns": ",,\n" + CLEAN.replace(",", ",,").replace("\n", ",\n\n"),
    "header printed again": HEADER + "".join(ROWS[:2]) + "\n" + HEADER + "".join(ROWS[2:]),
    "section heading": HEADER + "".join(ROWS[:2]) + "Second plate\n" + "".join(ROWS[2:]),
    "totals and a footnote": CLEAN + "Total,11.25,1282,\nSD,1.1,600,\n\n* measured twice\n",
    "a mean for each class": HEADER + "".join(ROWS[:2]) + "Mean,1.9,8.2,control\n" + "".join(ROWS[2:]),
    "a second table below": CLEAN + "\nSummary,Mean IL6,Mean CRP,\nall,2.8,320.5,\n",
    "R's row names": '"IL6" "CRP" "group"\n' + BODY.replace(",", " "),
    "specimens in columns": TURNED,
    "specimens in columns, under a title": "Cytokine panel\n\n" + TURNED,
    "specimens in columns, from R": TURNED.removeprefix("id,"),
    "classes along a row with any name": TURNED.replace("group", "Weight loss"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "panel.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options))

    return read


@pytest.mark.parametrize("mess", MESSES)
def test_a_messy_file_reads_like_the_clean_one_and_again_with_its_own_options(read, mess):
    guessed = read(MESSES[mess])
    again = read(MESSES[mess], **vars(guessed.options))
    assert again.options == guessed.options
    for table in guessed, again:
        assert table.feature_names == ("IL6", "CRP")
        assert_array_equal(table.values, VALUES)
        assert table.labels == LABELS
        assert table.ids == ("S1", "S2", "S3", "S4")


def test_a_clean_file_needs_no_notes_and_can_cross_processes(read):
    table = pickle.loads(pickle.dumps(read(CLEAN)))
    assert table.notes == ()
    assert table.options == ReadOptions(None, "utf_8", ",", ".", 1, "rows", "group", "id", ("IL6", "CRP"), batch="")
    assert table.checksum == hashlib.sha256(CLEAN.encode()).hexdigest()


def test_places_are_those_of_the_file_and_skipped_rows_are_noted(read):
    table = read("Title\n\n" + HEADER + ",pg/mL,mg/L,\n" + BODY)
    assert (table.options.header_row, table.rows) == (3, (5, 6, 7, 8))
    assert "header is row 3" in table.notes[0]
    assert "skipped: 4." in table.notes[1]
    assert read(TURNED).rows == (2, 3, 4, 5)


def test_the_header_can_be_chosen_by_hand(read):
    assert read("a,b,c,d\n" + CLEAN, header_row=1).column_names == ("a", "b", "c", "d")
    assert read("a,b,c,d\n" + CLEAN, header_row=2).column_names == ("id", "IL6", "CRP", "group")


def test_columns_without_a_header_are_numbered_and_the_first_specimen_is_kept(read):
    table = read(BODY.replace("1.5", "ND"))
    assert (table.options.header_row, table.column_names, table.labels) == (0, ("1", "2", "3", "4"), LABELS)


def test_wavelengths_can_be_names(read):
    table = read("id,class,400,402,404\na,A,1,2,3\nb,B,3,4,5\n")
    assert (table.feature_names, table.labels) == (("400", "402", "404"), ("A", "B"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Größe", "µg/L", "°C", "±", "m²"])
def test_usual_encodings_are_recognised(read, encoding, name):
    assert read(f"{name};g\n1;A\n2;B\n".encode(encoding)).column_names == (name, "g")


def test_another_encoding_can_be_named(read):
    assert read("x,g\n1,对照\n2,病例\n".encode("gbk"), encoding="gbk").labels == ("对照", "病例")


def test_names_with_symbols_are_unchanged(read):
    names = ("IL6 (µg/L) <LOD>", "cost $5_^", "_ctrl", "=A1+1", "#let x", "对照")
    table = read(",".join(names) + ",group\n" + "".join(f"1,2,3,4,5,6.5,{name}\n" for name in names))
    assert table.feature_names == table.labels == names


def test_one_guarding_apostrophe_is_removed(read):
    table = read("'=x,group\n'-1,'+ve\n2,''=q\n3,'tis\n4,'''\n")
    assert (table.feature_names, table.values[0, 0]) == (("=x",), -1)
    assert table.labels == ("+ve", "'=q", "'tis", "''")


@pytest.mark.parametrize("text", ["x;y;g\n1,5;2,7;A", "1,5\t2,7\tA", "1.5 2.7 A", "1.5,2.7,A\n"])
def test_one_pasted_specimen(text):
    table = read_text(text)
    assert (table.values.tolist(), table.labels) == ([[1.5, 2.7]], ("A",))


@pytest.mark.parametrize("text", ["1.5\n2.7", "IL6 level\n1,5\n2,7"])
def test_one_pasted_column_to_predict(text):
    table = read_text(text, ReadOptions(label=""))
    assert (table.values.tolist(), table.labels) == ([[1.5], [2.7]], (None, None))


@pytest.mark.parametrize("odd", ["<0.5", "ND", "#N/A", "< LOD", "inf", "about 3", "1_0", "10²", "12%", "(3.5)"])
def test_an_odd_cell_is_listed_and_its_column_stays_numeric(read, odd):
    table = read(CLEAN.replace("2.25", odd))
    assert table.odd_cells == {(1, 0): odd} and all(each.is_numeric for each in table.features)
    assert_array_equal(table.values[:, 0], [1.5, np.nan, 3.5, 4])


@pytest.mark.parametrize("missing", ["", "NA", "n/a", "NaN", "?", "-", "."])
def test_a_missing_value_is_not_odd(read, missing):
    table = read(CLEAN.replace("2.25", missing))
    assert np.isnan(table.values[1, 0])
    assert table.odd_cells == {}


def test_a_specimen_with_no_measurement_is_not_taken_for_units(read):
    table = read(CLEAN.replace("1.5,20", "failed,failed"))
    assert (table.labels, table.odd_cells) == (LABELS, {(0, 0): "failed", (0, 1): "failed"})


def test_limits_under_the_header_are_not_specimens(read):
    table = read("id,group,time,a,b\n,,LOD,0.1,0.2\n" + "S1,A,9:00,1,2\nS2,B,9:05,3,4\n")
    assert table.rows == (3, 4)


@pytest.mark.parametrize(("cell", "by_point", "by_comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)])
def test_an_ambiguous_number_asks_for_the_decimal_mark(read, cell, by_point, by_comma):
    text = f"x;group\n980;A\n{cell};B\n"
    with pytest.raises(InputError, match=rf"panel\.csv: In row 3, 'x' is '{cell}'.*decimal mark"):
        read(text)
    assert read(text, decimal=".").values[1, 0] == by_point
    assert read(text, decimal=",").values[1, 0] == by_comma


def test_another_column_settles_an_ambiguous_number(read):
    assert read("x;y;group\n1.234;0,5;A\n980;2;B\n").values[0, 0] == 1234


def test_a_column_may_have_its_own_decimal_mark_but_a_single_cell_may_not(read):
    table = read("x;y;group\n1,5;0.5;A\n2,5;1.234;A\n3,5;2;B\n4.5;3;B\n1.234;4;B\n")
    assert_array_equal(table.values.T, [[1.5, 2.5, 3.5, np.nan, np.nan], [0.5, 1.234, 2, 3, 4]])
    assert table.odd_cells == {(3, 0): "4.5", (4, 0): "1.234"}


def test_a_column_of_percentages_is_read_as_written(read):
    table = read("x,group\n12%,A\n7.5%,B\n")
    assert table.values.tolist() == [[12], [7.5]]
    assert "percent" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "nothing in it"),
        (HEADER, {}, "no specimens"),
        ("x,y\n1.5,2\n2.5,9\n", {}, "no class column"),
        (CLEAN.replace("1234.5", "1,234.5"), {}, "Row 4 has 5 cells where 4"),
        ("x,g\n3,5,A\n2,6,B\n4,4,A\n", {}, "Row 2 has 3 cells where 2"),
        ("x y g\n1 2 A\n3 B\n4 5 B\n", {}, "Row 3 has 2 cells where 3"),
        (CLEAN.replace("S2", '"S2'), {}, "Line 3 opens a quotation mark"),
        (CLEAN.replace("S2", '"S2').replace("S3", '"S3'), {}, "Line 3 has a stray quotation mark"),
        ("1,5\n2,7\n", {"label": ""}, "one number or two.*separator"),
        (CLEAN, {"label": "grup"}, "no column 'grup'.*Did you mean 'group'"),
        (CLEAN, {"label": "group", "features": ("group",)}, "both the class"),
        (CLEAN, {"header_row": 9}, "Row 9 is empty"),
        (CLEAN, {"separator": "comma"}, "separator must be"),
        (CLEAN, {"encoding": "morse"}, "not an encoding"),
        ("é" + CLEAN, {"encoding": "ascii"}, "not in ascii"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(read, text, options, cause):
    with pytest.raises(InputError, match=rf"panel\.csv: .*{cause}"):
        read(text, **options)


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: It cannot be opened"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (lambda: "x,g\n" + "1,A\n" * 250_000, "250,000 specimens"),
        (lambda: ("1," * 100_000 + "A\n") * 2, "100,001 columns"),
        (lambda: ("1," * 4_999 + "A\n") * 4_501, "22,500,000 cells"),
    ],
)
def test_limits(text, limit):
    with pytest.raises(InputError, match=f"{limit} are more than the limit"):
        read_text(text())


def test_a_preview_shows_an_ambiguous_file_with_the_guesses_so_far():
    shown = preview("Title\nx;group\n" + "1,234;A\n2,345;B\n" * 40, ReadOptions())
    assert shown.table is None
    assert remedies_of(shown.problem) == (Remedy.DECIMAL,)
    assert (shown.options.separator, shown.options.header_row, shown.options.label) == (";", 2, "group")
    assert (shown.columns, shown.cells[0], len(shown.cells)) == (("x", "group"), ("1,234", "A"), 50)


def test_a_preview_without_a_header_shows_the_raw_rows():
    shown = preview(CLEAN, ReadOptions(header_row=9))
    assert (shown.columns, shown.cells[0]) == ((), ("id", "IL6", "CRP", "group"))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,5", 1.5),
        (" 1.5 ", 1.5),
        ("−2", -2),
        ("1e-3", 0.001),
        ("1.234", 1.234),
        ("0,123", 0.123),
        ("1.234,5", 1234.5),
    ],
)
def test_a_typed_number(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["", "1,234", "nan", "inf", "1e999", "1_0", "<5", "1,2,3", "5%"])
def test_a_typed_number_is_never_guessed(text):
    with pytest.raises(InputError):
        parse_number(text)


def test_importing_the_package_loads_no_file_library():
    code = "import sys, bayesgui._formats.tables.reader; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"python_calamine", "charset_normalizer"} & set(loaded)
