"""What a report is about, and what it is made of, whichever writer sets it. All its text is plain text."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self, TypeAlias

from msgspec import Struct

from bayesgui._presenting.charts.marks import Chart, caption_of, lettered_caption
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.displays import Analysed
from bayesgui._presenting.report.claims import Claims
from bayesgui._presenting.report.references import Citations
from bayesgui._presenting.table import Table
from bayesgui._study.figures import FIGURE_FONT_SIZE
from bayesgui._study.study import Paper

TEXT_WIDTH_MM = 166.0
_ONE_CHART_MM = 85.0
_MOST_ROWS = 1000


class Flow(NamedTuple):
    """A flow diagram of specimens. Each box is a list of lines, of which the first is its title."""

    start: Sequence[str]
    left_out: Sequence[str]  # may be empty
    kept: Sequence[str]
    ends: tuple[Sequence[str], Sequence[str]]


@dataclass(frozen=True, eq=False)
class ReportInputs(Analysed):
    """Everything that the sections of a report are written from."""

    view: View | None  # of the main figure
    command: Sequence[str] | None  # reproduces the numbers; empty for an unsaved study, and None from Python
    places: dict[str, str] = field(default_factory=dict)  # of the sections written so far, by key: such as "Section 2"
    numbered: Counter[type] = field(default_factory=Counter)  # the tables and figures so far, by their class
    cite: Citations = field(default_factory=Citations)

    @cached_property
    def claims(self) -> Claims:
        return Claims(self.results.shows_separation)

    def shows(self, key: str) -> bool:
        return key not in self.study.report.omitted_sections

    def tables(self, *keys: str, text_columns: Sequence[int] = ()) -> list["Block"]:
        """The tables with these keys, leaving out any that the study lacks."""
        return [TableBlock.of(table, text_columns) for table in map(self.table, keys) if table]

    def retitled(self, key: str, title: str, text_columns: Sequence[int] = ()) -> list["Block"]:
        """The table with this key, if the study has it, under a title that can stand alone in a paper."""
        return [TableBlock.of(replace(table, title=title), text_columns)] if (table := self.table(key)) else []

    def see(self, *blocks: "Block", after: Sequence["Block"] = ()) -> str:
        """A reference, such as " (Tables 2 and 3; Figure 4)", to blocks that come next, or next `after` those."""
        references = []
        for kind, word in ((TableBlock, "Table"), (Picture, "Figure")):
            skipped, count = (sum(isinstance(block, kind) for block in group) for group in (after, blocks))
            first = self.numbered[kind] + skipped + 1
            several = f"{word}s {first}{' and ' if count == 2 else '–'}{first + count - 1}"
            references += [several if count > 1 else f"{word} {first}"] if count else []
        return f" ({'; '.join(references)})" if references else ""

    def references(self, cite: Citations) -> list["Block"]:
        return [Paragraph(text, "reference", f"[{number}]") for number, text in enumerate(cite.works, 1)]

    def charts(self, *keys: str) -> list[Chart]:
        """The charts with these keys, leaving out any that the study lacks."""
        return list(filter(None, map(self.chart, keys)))


class Paragraph(Struct, frozen=True, tag="paragraph"):
    text: str
    style: Literal["plain", "answer", "code", "note", "subheading", "reference"] = "plain"
    lead: str = ""  # in bold, before the text


class TableBlock(Struct, frozen=True, tag="table"):
    title: str
    headings: Sequence[str]
    rows: list[tuple[str, ...]]
    indented: list[bool]  # by row
    numeric: list[bool]  # by column
    note: str

    @classmethod
    def of(cls, table: Table, text_columns: Sequence[int] = ()) -> Self:
        """A table as a block. `text_columns` are those, besides the first, that hold words rather than numbers."""
        rows, note = table.rows[:_MOST_ROWS], table.note
        if len(table.rows) > _MOST_ROWS:
            note += f" These are the first {_MOST_ROWS:,} of {len(table.rows):,} rows; the exported numbers have all."
        return cls(
            table.title,
            table.headings,
            [(first.lstrip(), *others) for first, *others in rows],
            [row[0].startswith(" ") for row in rows],
            [column not in (0, *text_columns) for column in range(len(table.headings))],
            note.strip(),
        )


class Picture(Struct, frozen=True, tag="figure"):
    title: str
    caption: str
    content: Sequence[Chart] | Sequence[Flow]
    width_mm: float
    height_mm: float | None = None
    columns: int = 0
    lettered: bool = False
    font_size: float = FIGURE_FONT_SIZE

    @classmethod
    def of_panels(cls, charts: Sequence[Chart], title: str) -> Self:
        """One chart by itself, or several with their letters."""
        if len(charts) == 1:
            return cls(charts[0].title, charts[0].caption, charts, _ONE_CHART_MM, lettered=True)
        return cls(title, lettered_caption(charts), charts, TEXT_WIDTH_MM, lettered=True)

    @classmethod
    def of(
        cls, charts: Sequence[Chart], width_mm: float = TEXT_WIDTH_MM, title: str = "", height_mm: float | None = None
    ) -> Self:
        return cls(title or charts[0].title, caption_of(charts), charts, width_mm, height_mm)


Block: TypeAlias = Paragraph | TableBlock | Picture


class Section(Struct, frozen=True):
    number: str  # such as "2" or "S2"
    title: str
    blocks: list[Block]


class Report(Struct, frozen=True):
    title: str
    author: str
    byline: str
    summary: list[Block]  # page one
    sections: list[Section]
    paper: Paper = "A4"
    prefix: str = ""  # of the numbers of its tables and figures. A supplement has one, and no page one of its own


def isolated(text: str) -> str:
    """With a left-to-right mark after right-to-left words, or the numbers beside them would turn round."""
    return re.sub(r"[\u0590-\u08ff](?![\u0590-\u08ff]| [\u0590-\u08ff])", "\\g<0>\u200e", text)
