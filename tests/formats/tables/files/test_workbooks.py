import datetime
import json
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from making import write_ods

from bayesgui.__main__ import main
from bayesgui._errors import InputError
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import preview, read_table

TABLE = [["IL6", "CRP", "group"], [1.234, 20, "well"], [2.345, 980, "well"], [3.456, 1.125, "ill"], [4, 31, "ill"]]
VALUES = [row[:2] for row in TABLE[1:]]
# Written with xlwt: TABLE on sheet 2 from row 4, then a row with <LOD and a row with the error #N/A.
XLS = Path(__file__).parent / "samples" / "panel.xls"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "panel.xlsx"


def add_sheet(book, name, rows, top=0, left=0):
    sheet = book.add_worksheet(name)
    for index, row in enumerate(rows):
        sheet.write_row(top + index, left, row)
    return sheet


def ods_row(values, times=1, each=1):
    def cell(value):
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        attributes = f'table:number-columns-repeated="{each}" office:value-type={kind}'
        return f"<table:table-cell {attributes}><text:p>{value}</text:p></table:table-cell>"

    padding = '<table:table-cell table:number-columns-repeated="1000"/>'
    return (
        f'<table:table-row table:number-rows-repeated="{times}">{"".join(map(cell, values))}{padding}</table:table-row>'
    )


def test_data_on_the_second_sheet_from_row_four(path):
    with xlsxwriter.Workbook(path) as book:
        add_sheet(book, "About", [["Cytokine panel"], ["Specimens", 4]])
        add_sheet(book, "Data", TABLE, top=3, left=1).merge_range("B1:D1", "Second run")
        add_sheet(book, "Empty", [])
    table = read_table(path)
    assert (table.sheets, table.options.sheet, table.options.header_row) == (("About", "Data", "Empty"), "Data", 4)
    assert (table.values.tolist(), table.rows) == (VALUES, (5, 6, 7, 8))
    assert read_table(path, table.options).values.tolist() == VALUES


def test_the_sheet_with_classes_is_preferred_and_another_can_be_chosen(path):
    with xlsxwriter.Workbook(path) as book:
        add_sheet(book, "Raw", [["a", "b"]] + [[index / 3, index / 7] for index in range(20)])
        add_sheet(book, "Data", TABLE)
    assert read_table(path).options.sheet == "Data"
    assert read_table(path, ReadOptions(sheet="raw", label="")).feature_names == ("a", "b")
    with pytest.raises(InputError, match=r"panel\.xlsx, sheet 'Raw': There is no class column"):
        read_table(path, ReadOptions(sheet="Raw"))
    shown = preview(path, ReadOptions(sheet="Results"))
    assert (shown.sheets, "no sheet 'Results'" in shown.problem) == (("Raw", "Data"), True)


def test_stored_numbers_are_untouched_by_the_decimal_mark_of_typed_ones(path):
    with xlsxwriter.Workbook(path) as book:
        add_sheet(book, "Data", TABLE).write("A5", "4,5")
    assert read_table(path).values[:, 0].tolist() == [1.234, 2.345, 3.456, 4.5]


def test_errors_and_dates_among_numbers_are_odd_cells(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = add_sheet(book, "Data", TABLE, top=1, left=1)
        sheet.write_formula("B3", "=NA()", None, "#N/A")
        sheet.write_datetime("C4", datetime.date(2024, 5, 1), book.add_format({"num_format": "d mmm"}))
    assert read_table(path).odd_cells == {(0, 0): "#N/A", (1, 1): "2024-05-01"}


def test_a_class_merged_over_its_specimens_belongs_to_each(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = add_sheet(book, "Data", TABLE)
        sheet.merge_range("C2:C3", "well")
        sheet.merge_range("C4:C5", "ill")
    assert read_table(path).labels == ("well", "well", "ill", "ill")


def test_text_under_a_workbooks_name_is_read_as_text(path):
    path.write_text("x\tgroup\n1.5\tA\n2.5\tB\n")
    assert read_table(path).labels == ("A", "B")


def test_ods_with_its_usual_padding(tmp_path):
    write_ods(path := tmp_path / "panel.ods", "".join(map(ods_row, TABLE)) + ods_row([], times=1_000_000))
    assert read_table(path).values.tolist() == VALUES


def test_a_small_ods_that_would_expand_past_the_limit(tmp_path):
    write_ods(path := tmp_path / "panel.ods", ods_row([1], times=100_000, each=10_000))
    with pytest.raises(InputError, match="cells are more than the limit"):
        read_table(path)


@pytest.mark.parametrize(("stray", "limit"), [("XFD1048576", "specimens"), ("XFD150000", "cells")])
def test_a_small_xlsx_that_would_expand_past_the_limit(path, stray, limit):
    with xlsxwriter.Workbook(path) as book:
        add_sheet(book, "Data", TABLE).write(stray, 1)
    with pytest.raises(InputError, match=f"{limit} are more than the limit.*sheet 'Data'"):
        read_table(path)


@pytest.mark.slow
def test_formatting_far_from_the_table_does_not_count(path):
    with xlsxwriter.Workbook(path) as book:
        add_sheet(book, "Data", TABLE).write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert read_table(path).values.tolist() == VALUES


def test_xls_with_a_title_an_odd_cell_and_an_error():
    table = read_table(XLS)
    assert (table.options.sheet, table.options.header_row, table.values[:4].tolist()) == ("Data", 4, VALUES)
    assert table.odd_cells[4, 0] == "<LOD" and np.isnan(table.values[4:, 0]).tolist() == [True, True]


@pytest.mark.slow
def test_the_command_line_reads_xls_and_survives_a_damaged_one(tmp_path, capsys):
    assert main(["analyze", str(XLS), "--no-limits", "--complete-only", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [each["row"] for each in printed["skipped"]] == [9, 10]
    assert printed["classes"]["ill"]["mean"] == pytest.approx([3.728, 16.0625])
    (path := tmp_path / "cut.xls").write_bytes(XLS.read_bytes()[:3000])
    assert main(["analyze", str(path)]) == 2 and "cut.xls" in capsys.readouterr().err
