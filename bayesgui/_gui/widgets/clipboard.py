"""Blocks of cells on the clipboard."""

from collections.abc import Iterable, Sequence

from PySide6.QtGui import QGuiApplication

from bayesgui._export.blocks import block_cells, block_text
from bayesgui._export.spreadsheets import Cell


def copy_rows(rows: Iterable[Sequence[Cell]]) -> None:
    QGuiApplication.clipboard().setText(block_text(rows))


def pasted_rows() -> list[list[str]]:
    return block_cells(QGuiApplication.clipboard().text())
