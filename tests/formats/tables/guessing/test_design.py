"""Subjects, batches, controls and the columns that are no markers; and what a workbook hides."""

import numpy as np
import pytest
import xlsxwriter
from making import decided_of, write_ods

from bayesgui._fitting.sample import Sample
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_table, read_text

X = [0.5 + at for at in range(12)]
HALVES = ["well"] * 6 + ["ill"] * 6


def read(columns, **options):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read_text("\n".join(",".join(map(str, row)) for row in rows), ReadOptions(**options))


def sample_of(table, classes=None):
    return Sample.of(new_study(table, "table", classes))


@pytest.mark.parametrize(
    ("columns", "suspected"),
    [
        ({"Sample": range(100, 112), "Donor ID": [at // 2 for at in range(12)]}, ("Donor ID",)),
        ({"id": [f"M{at // 3:02}_{at % 3 + 1}" for at in range(12)]}, ("id stem",)),
        ({"id": [f"M{at // 2}{'ab'[at % 2]}" for at in range(12)]}, ("id stem",)),
        ({"biolRep": [1, 1, 2, 2, 3, 3] * 2, "techRep": [1, 2] * 6}, ("biolRep", "group")),
        ({"id": [f"{group}_{at % 6 + 1}" for at, group in enumerate(HALVES)]}, ()),
        ({"id": [f"site{at // 3}-{at + 1}" for at in range(12)]}, ()),
        ({"id": [f"sample_{at + 1}" for at in range(12)]}, ()),
        ({"replicate": [1, 2, 3, 4, 5, 6] * 2}, ()),
        ({"diet": ["fat", "lean"] * 6, "replicate": [1, 1, 2, 2, 3, 3] * 2}, ()),
    ],
)
def test_subjects_are_suspected_and_never_assumed(columns, suspected):
    table = read(columns | {"x": X, "group": HALVES})
    assert (table.suspected, table.subject, table.options.features) == (suspected, (), ("x",))


def test_ids_with_endings_name_their_subject():
    table = read({"id": [f"M{at // 3:02}_{at % 3 + 1}" for at in range(12)], "x": X, "group": HALVES}, subject=("id",))
    assert sample_of(table).points[:, 0].tolist() == [1.5, 4.5, 7.5, 10.5]


def test_columns_of_the_run_are_neither_markers_nor_the_class():
    columns = {"techRep": [1, 2] * 6, "QC Deviation from median": X, "labs_complete": [0, 2, 2] * 4, "x": X}
    table = read(columns | {"sepsis": [0] * 6 + [1] * 6, "visit_complete": [1, 2] * 6})
    assert (table.options.label, table.options.features) == ("sepsis", ("x",))
    assert "techRep, QC Deviation from median, labs_complete" in decided_of(table)["ignored"]


def test_what_the_numbers_are_is_told_by_their_names_and_cells():
    cycles = [20 + each for each in X]
    columns = {
        "Age": cycles,
        "ACTB": [1.9] * 12,
        "Ct_ACTB": cycles,
        "CT volume": [9 * each for each in cycles],
        "log2 IL6": X,
    }
    table = read(columns | {"group": HALVES})
    found = [each.kind if each.role == "marker" else each.role for each in table.features]
    assert found == ["covariate", "ignore", "ct", "amount", "log2"] and "ACTB" not in table.options.features
    for failed, kinds in ((1, ["amount", "ct"]), (2, ["ct", "ct"])):  # one cell decides nothing for other columns
        table = read({"A": cycles, "B": ["Undetermined"] * failed + cycles[failed:], "group": HALVES})
        assert [each.kind for each in table.features] == kinds and table.features[1].doubt == "scale"


@pytest.mark.parametrize("ids", [[1, 2, 3, 4], ["a", "b", "c", "d"]])
def test_a_record_over_several_rows_is_joined(ids):
    rows = (f"{each},baseline,{HALVES[3 * at]},,2\n{each},labs,,{at}.5,\n" for at, each in enumerate(ids))
    sample = sample_of(read_text("record_id,redcap_event_name,diagnosis,IL6,intake_complete\n" + "".join(rows)))
    assert sample.points[:, 0].tolist() == [0.5, 1.5, 2.5, 3.5] and sample.labels.tolist() == [1, 1, 0, 0]


def test_of_two_batches_the_one_that_follows_the_class_is_watched():
    columns = {"Plate": [1, 2, 3] * 4, "Site": ["north"] * 6 + ["south"] * 6, "x": X, "group": HALVES}
    assert [read(columns, batch=each).options.batch for each in (None, "plate", "")] == ["Site", "Plate", ""]


def test_qc_rows_are_left_out_unless_asked_for_or_needed():
    table = read({"x": X, "group": ["well", "ill", "Pooled QC", "Blank"] * 3})
    sample = sample_of(table)
    assert sample.class_names == ["ill", "well"] and len(sample.skipped()) == 6
    assert "'Blank' and 'Pooled QC'" in sample.study.sources[0].notes[-1]
    assert sample_of(table, ["ill", "Pooled QC"]).class_names == ["ill", "Pooled QC"]
    assert sample_of(read({"x": X, "group": ["Standard", "Intensive"] * 6})).class_names == ["Intensive", "Standard"]
    typed = sample_of(read({"Sample Type": ["QC", *["Sample"] * 5] * 2, "x": X, "arm": HALVES}))
    assert [(each.row, each.reason) for each in typed.skipped()] == [
        (row, "excluded: its Sample Type is QC") for row in (2, 8)
    ]


def test_a_first_row_that_rises_and_spells_its_class_oddly_is_no_header():
    table = read({"Plate": [1, 2] * 6, "group": ["WELL", *HALVES[1:]], "x": [2.5, *X[1:]], "y": [70.5] * 12})
    assert (table.options.header_row, table.options.batch, len(table.ids)) == (1, "Plate", 12)


def test_a_code_is_missing_in_the_class_too_but_zero_is_a_class():
    table = read({"x": ["n.m.", 0, *X[2:]], "group": [0, 1, -99] * 4}, missing=("−99", "N.M.", "0"))
    assert table.labels[:3] == ("0", "1", None) and not table.odd_cells and len(sample_of(table)) == 6


def test_every_row_that_is_passed_over_is_listed():
    table = read_text("id,x,group\n,mg/L,\na,1.5,well\nb,2.5,ill\nc,3.5,ill\nMean,2.5,\n")
    assert [each.row for each in sample_of(table).skipped()] == [2, 6]


@pytest.fixture
def sheet(tmp_path):
    """Call its `read` to close it."""
    book = xlsxwriter.Workbook(tmp_path / "book.xlsx")
    page = book.add_worksheet()

    def close_and_read(**options):
        if not book.fileclosed:
            book.close()
        return read_table(tmp_path / "book.xlsx", ReadOptions(**options))

    page.read = close_and_read
    return page


@pytest.mark.parametrize("ids", [["a", "b", "c", "d"], [101, 102, 103, 104]])
def test_rows_under_a_merged_id_are_one_subject_and_a_merged_number_counts_once(sheet, ids):
    sheet.write_row(0, 0, ["Sample", "Group", "OD", "Mean OD", "Other"])
    for at, name in enumerate(ids):
        sheet.write_column(1 + 3 * at, 2, X[3 * at : 3 * at + 3])
        for column, value in ((0, name), (1, at // 2 + 1), (3, X[3 * at + 1])):
            sheet.merge_range(1 + 3 * at, column, 3 + 3 * at, column + (column == 3), value)
    table = sheet.read(features=("OD", "Mean OD"))
    assert sample_of(table).points.tolist() == [[each, each] for each in X[1::3]]
    assert np.isfinite(table.values).sum(axis=0).tolist() == [12, 4, 0]


@pytest.mark.parametrize("stored", [0, ""])
def test_a_formula_that_was_never_calculated_is_no_measurement(sheet, stored):
    sheet.write_row(0, 0, ["group", "x", "double"])
    for row in range(1, 5):
        sheet.write_row(row, 0, [HALVES[3 * row - 1], 0 if row == 1 else X[row]])
        sheet.write_formula(row, 2, f"=2*B{row + 1}", None, stored)
    table = sheet.read()
    assert table.values[0, 0] == 0 and sorted(table.odd_cells) == [(row, 1) for row in range(4)]
    assert any("Open it in a spreadsheet" in note for note in table.notes)


def test_hidden_rows_and_columns_are_pointed_out(sheet):
    for row, cells in enumerate([("x", "old x", "group"), *zip(X, X, HALVES, strict=True)]):
        sheet.write_row(row, 0, cells)
        sheet.set_row(row, options={"hidden": row in (2, 3)})
    sheet.set_column(1, 1, options={"hidden": True})
    table = sheet.read()
    assert len(table.ids) == 12 and table.options.features == ("x",)
    assert [note.rpartition(": ")[2] for note in table.notes if "hidden in" in note] == ["'old x'.", "3, 4."]
    assert [row for row, *_ in sheet.read(skip_hidden=True).skipped] == [3, 4]


def test_an_ods_file_has_errors_merged_cells_and_hidden_rows_too(tmp_path):
    def cell(value, more=""):
        kind = f'"float" office:value="{value}"' if isinstance(value, float) else '"string"'
        return f"<table:table-cell {more} office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    spanning, covered = 'table:number-rows-spanned="2"', "<table:covered-table-cell/>"
    rows = [
        cell("id") + cell("group") + cell("x"),
        cell("a", spanning) + cell("well", spanning) + cell(1.5),
        covered + covered + cell(2.5),
        cell("b") + cell("ill") + cell(0.0, 'calcext:value-type="error"'),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    body += f'<table:table-row table:visibility="collapse">{cell("c")}{cell("ill")}{cell(4.5)}</table:table-row>'
    write_ods(path := tmp_path / "book.ods", body)
    table = read_table(path)
    assert sample_of(table).points[:, 0].tolist() == [2.0, 4.5] and list(table.odd_cells) == [(2, 0)]
    assert any(note.endswith("hidden in the workbook, and were read like the others: 5.") for note in table.notes)
