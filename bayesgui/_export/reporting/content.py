"""What a report is made of. The templates read it as JSON, and all its text is plain text."""

from collections.abc import Sequence
from typing import Literal, Self, TypeAlias

from msgspec import Struct

from bayesgui._export.figures import FigureOptions, caption_of, render_figure
from bayesgui._presenting.charts.marks import Chart
from bayesgui._presenting.tables import Table
from bayesgui._study.study import Paper

TEXT_WIDTH_MM = 166.0
_MOST_ROWS = 1000


class Paragraph(Struct, frozen=True, tag="paragraph"):
    text: str
    style: Literal["plain", "answer", "warning", "serious", "code"] = "plain"
    lead: str = ""  # in bold, before the text


class TableBlock(Struct, frozen=True, tag="table"):
    title: str
    headings: Sequence[str]
    rows: list[tuple[str, ...]]
    indented: list[bool]  # by row
    numeric: list[bool]  # by column
    note: str

    @classmethod
    def of(cls, table: Table, worded: Sequence[int] = ()) -> Self:
        """`worded` are the columns, besides the first, that hold words rather than numbers."""
        rows, note = table.rows[:_MOST_ROWS], table.note
        if len(table.rows) > _MOST_ROWS:
            note += f" These are the first {_MOST_ROWS:,} of {len(table.rows):,} rows; the exported numbers have all."
        return cls(
            table.title,
            table.headings,
            [(first.lstrip(), *others) for first, *others in rows],
            [row[0].startswith(" ") for row in rows],
            [column not in (0, *worded) for column in range(len(table.headings))],
            note.strip(),
        )


class Picture(Struct, frozen=True, tag="figure"):
    title: str
    caption: str
    svg: str

    @classmethod
    def of(cls, charts: Sequence[Chart], width_mm: float = TEXT_WIDTH_MM, title: str = "") -> Self:
        svg = render_figure(charts, FigureOptions(width_mm, dpi=200, caption=False), "svg").content.decode()
        return cls(title or charts[0].title, caption_of(charts), svg)


Block: TypeAlias = Paragraph | TableBlock | Picture


class Section(Struct, frozen=True):
    title: str
    blocks: list[Block]


class Report(Struct, frozen=True):
    title: str
    author: str
    byline: str
    summary: list[Block]  # page one
    sections: list[Section]
    paper: Paper = "A4"
