import numpy as np
import pytest
from making import gaussian_sample, study_of
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QGuiApplication

from bayesgui._presenting.specimen_table import SpecimenTable
from bayesgui._study import class_edits


@pytest.fixture
def dock(user):
    study = study_of([[3, 1], [1, 3], [8, 8], [2, 6]], [0, 0, 1, 1])
    user.open(class_edits.rename_class(study, 1, "+"))
    user.focus((dock := user.show("specimens")).table)
    return dock


def go_to(dock, row, column):
    flag = QItemSelectionModel.SelectionFlag.ClearAndSelect
    dock.table.selectionModel().setCurrentIndex(dock.model.index(row, column), flag)


def paste(user, dock, text, row, column):
    QGuiApplication.clipboard().setText(text)
    go_to(dock, row, column)
    user.press("Ctrl+V")
    return user.study.specimens


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("987,5\n1.234\n850,25", [987.5, 1234, 850.25]),
        ("987.5\n1,234\n850.25", [987.5, 1234, 850.25]),
        ("1.234\t0,5\n2.345\t7\n3\t8", [1234, 2345, 3]),
        ("1.234\t0,5\n2.5\t7,5\n3\t8", [1.234, 2.5, 3]),
        ("1.234\n2.345\n3", [1.234, 2.345, 3]),
    ],
)
def test_the_decimal_mark_is_settled_over_the_whole_block(user, dock, text, values):
    assert paste(user, dock, text, 0, 2).values[:3, 0].tolist() == values


def test_a_class_or_a_whole_row_is_pasted_as_it_was_copied(user, dock):
    go_to(dock, 2, 1)
    user.press("Ctrl+C")
    go_to(dock, 0, 1)
    user.press("Ctrl+V")
    assert user.study.class_names == ["control", "+"] and user.study.class_counts == [1, 3]
    user.document.select([3])
    user.press("Ctrl+C")
    go_to(dock, 4, 0)
    user.press("Ctrl+V")
    assert user.study.specimens.values[4].tolist() == [2, 6] and user.study.class_counts == [1, 4]


def test_blanks_at_the_end_are_pasted_too_and_a_stray_quote_is_only_text(user, dock):
    assert np.isnan(paste(user, dock, "5\n\n\n", 0, 2).values[:, 0]).tolist() == [False, True, True, False]
    assert np.isnan(paste(user, dock, "5\t6\n7\n", 0, 2).values[:2, 1]).tolist() == [False, True]
    assert paste(user, dock, '"P1\nP2\nP3\n', 0, 0).names.tolist() == ['"P1', "P2", "P3", ""]


def test_sorting_puts_numbers_before_texts_before_blanks(user, dock):
    paste(user, dock, "b\n\nA\na\n", 0, 0)
    paste(user, dock, "\n", 2, 2)
    for column, order, rows in (
        (0, "Ascending", [2, 3, 0, 1]),
        (2, "Ascending", [1, 3, 0, 2]),
        (1, "Descending", [0, 1, 2, 3]),
    ):
        dock.table.sortByColumn(column, getattr(Qt.SortOrder, f"{order}Order"))
        assert dock.model.order.tolist() == rows
    dock.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
    assert dock.model.index(2, 6).data() == "Marker 1 is missing"


@pytest.mark.slow
def test_a_long_table_is_sorted_selected_and_copied_without_the_window_visiting_each_row(user, monkeypatch):
    X, y = gaussian_sample(15_000)
    user.open(study_of(X, y))
    dock, asked, cells = user.show("specimens"), [], SpecimenTable.cells
    monkeypatch.setattr(SpecimenTable, "cells", lambda *given: asked.append(len(given[2])) or cells(*given))
    dock.table.sortByColumn(2, Qt.SortOrder.AscendingOrder)
    user.document.select(np.arange(0, len(X), 2))
    user.focus(dock.table)
    user.press("Ctrl+C")
    assert sum(asked) < 5000 and dock.table.selectionModel().selection().count() < 500
    assert len(user.canvas.marks[-1].x) < 5000
    copied = [float(line.split("\t")[2]) for line in QGuiApplication.clipboard().text().splitlines()]
    assert copied == sorted(X[::2, 0])
    backgrounds = [dock.model.index(row, 0).data(Qt.ItemDataRole.BackgroundRole) for row in range(40)]
    assert [each is not None for each in backgrounds] == (dock.model.order[:40] % 2 == 0).tolist()
    user.press("Del")
    assert len(user.study.specimens) == len(X) / 2
    dock.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
