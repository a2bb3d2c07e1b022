"""A report as a Word document, made of what Word's own tools can edit: styles, tables, captions and fields."""

import io
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import numpy as np
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.shared import Mm, Pt

from bayesgui._core.arrays import Vector
from bayesgui._export.drawing.fonts import Fonts, printable
from bayesgui._export.figures import Rendered
from bayesgui._export.reporting.content import Block, Medium, Paragraph, Picture, Report, TableBlock
from bayesgui._export.reporting.word_styles import (
    PAPER_MM,
    PARAGRAPH_STYLES,
    SIDE_MARGIN_MM,
    TABLE_STYLE,
    blank_document,
    element,
)
from bayesgui._wording import shortened

_LONGEST_PROPERTY = 255  # characters, in Word
_LONGEST_UNBROKEN = 16  # rows of a table that stays on one page
_TABLE_SIZES = (10, 9, 8, 7)  # points; the largest at which no word breaks
_CHARACTER_WIDTH, _CELL_PADDING = 0.53, 9  # in font sizes, and in points
_LONGEST_WORD = 24  # characters; a longer one may break


def word_file(report: Report) -> Rendered:
    writer = _Writer(report)
    writer.add_blocks(report.summary)
    for position, section in enumerate(report.sections):
        heading = writer.add_text(f"{section.number}\u2002{section.title}", "Heading 1")
        heading.paragraph_format.page_break_before = position == 0
        writer.add_blocks(section.blocks)
    file = io.BytesIO()
    writer.document.save(file)
    # Word finds its own fonts, but the figures were drawn with those of this computer.
    return Rendered(file.getvalue(), Fonts.covering("".join(writer.document.element.itertext())).warnings)


class _Writer:
    def __init__(self, report: Report) -> None:
        self.document = blank_document(report.paper)
        self._width = Mm(PAPER_MM[report.paper][0] - 2 * SIDE_MARGIN_MM)
        self._counts = Counter[str]()
        # python-docx searches all the styles each time that it is given a name, which a long table cannot afford.
        self._style_ids = {style.name: style.style_id for style in self.document.styles}
        self._describe(report)
        self._add_footer(report.title)
        self.add_text(report.title, "Title")
        self.add_text(report.byline, "Subtitle")

    def add_text(self, text: str, style: str) -> Any:
        return self.document.add_paragraph(printable(text), style)

    def add_blocks(self, blocks: list[Block]) -> None:
        for block in blocks:
            if isinstance(block, Paragraph):
                self._add_paragraph(block)
            elif isinstance(block, TableBlock):
                self._add_table(block)
            else:
                self._add_picture(block)

    def _describe(self, report: Report) -> None:
        properties = self.document.core_properties
        properties.title = shortened(printable(report.title), _LONGEST_PROPERTY)
        properties.author = shortened(printable(report.author), _LONGEST_PROPERTY)
        properties.comments = properties.last_modified_by = ""
        properties.created = properties.modified = datetime.now(UTC)

    def _add_footer(self, title: str) -> None:
        footer = self.document.sections[0].footer.paragraphs[0]
        footer.paragraph_format.tab_stops.add_tab_stop(self._width, WD_TAB_ALIGNMENT.RIGHT)
        footer.add_run(f"{shortened(printable(title), 100)}\t")
        _add_field(footer, "PAGE", "1")
        footer.add_run(" of ")
        _add_field(footer, "NUMPAGES", "1")

    def _add_paragraph(self, block: Paragraph) -> None:
        paragraph = self.add_text("", PARAGRAPH_STYLES[block.style])
        if block.style == "reference":
            paragraph.add_run(f"{block.lead}\t")
        elif block.lead:
            paragraph.add_run(f"{printable(block.lead)} ", "Strong")
        paragraph.add_run(printable(block.text))
        if block.text.endswith(":"):
            paragraph.paragraph_format.keep_with_next = True

    def _add_caption(self, kind: str, text: str) -> Any:
        """Numbered by a field, so that Word can refer to it, list it and number it again."""
        self._counts[kind] += 1
        caption = self.add_text("", "Caption")
        caption.add_run(f"{kind} ")
        _add_field(caption, f"SEQ {kind} \\* ARABIC", str(self._counts[kind]))
        caption.add_run(". ")
        for run in caption.runs:
            run.style = "Strong"
        caption.add_run(printable(text))
        return caption

    def _add_picture(self, block: Picture) -> None:
        run = self.add_text("", "Figure").add_run()
        picture = run.add_picture(io.BytesIO(block.draw(Medium("png", 300))), width=Mm(block.width_mm))
        picture._inline.attrib.update(dict.fromkeys(("distL", "distR", "distT", "distB"), "0"))
        picture._inline.docPr.set("descr", printable(block.title))
        self._add_caption("Figure", f"{block.title}. {block.caption}".strip()).paragraph_format.keep_together = True

    def _add_table(self, block: TableBlock) -> None:
        self._add_caption("Table", block.title).paragraph_format.keep_with_next = True
        size, widths = _fitted(block, self._width.pt)
        table = self.document.add_table(0, len(block.headings), TABLE_STYLE)
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        is_clear_of_numbers = _follows_numbers(block)
        rows, indents = [block.headings, *block.rows], [False, *block.indented, False]
        for position, texts in enumerate(rows):
            row, is_heading = table.add_row(), position == 0
            row._tr.get_or_add_trPr().extend(map(element, ["cantSplit", "tblHeader"] if is_heading else ["cantSplit"]))
            heads_others = is_heading or (indents[position + 1] and not indents[position])
            holds_on = heads_others or len(block.rows) <= _LONGEST_UNBROKEN or position >= len(rows) - 2
            for column, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = self._style_ids["Table Heading" if is_heading else "Table Text"]
                run, layout = paragraph.add_run(printable(text)), paragraph.paragraph_format
                if size != _TABLE_SIZES[0]:
                    run.font.size = Pt(size)
                if is_heading:
                    cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
                if holds_on:
                    layout.keep_with_next = True
                if block.numeric[column]:
                    layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                elif is_clear_of_numbers[column] or (column == 0 and indents[position]):
                    layout.left_indent = Pt(size)
        self.add_text(block.note, "Table Note")


def _follows_numbers(block: TableBlock) -> list[bool]:
    """By column: whether it holds words that would run into the numbers to their left."""
    return [False, *(before and not this for before, this in pairwise(block.numeric))]


def _fitted(block: TableBlock, room: float) -> tuple[float, Vector]:
    """A font size and the columns' widths, in points. Text wraps only where the page is too narrow for it."""
    columns = list(zip(block.headings, *block.rows, strict=True))
    lines = np.array([max(map(_length, cells)) + 1 for cells in columns])
    lines[0] += 2 * any(block.indented)
    words = np.array([max(map(_length, " ".join(cells).split()), default=0) + 1 for cells in columns])
    lines, words = (each + 2 * np.array(_follows_numbers(block)) for each in (lines, words))
    for size in _TABLE_SIZES:
        least, most = (
            each * _CHARACTER_WIDTH * size + _CELL_PADDING for each in (words.clip(max=_LONGEST_WORD), lines)
        )
        if most.sum() <= room:
            return size, most
        if least.sum() <= room:
            # The square root spares short entries, such as a value with its interval, at the expense of long text.
            shares = np.sqrt(most - least)
            return size, least + np.minimum((room - least.sum()) * shares / shares.sum(), most - least)
    return size, least * room / least.sum()


def _length(text: str) -> float:
    return len(text) + 0.4 * sum(map(str.isupper, text))


def _add_field(paragraph: Any, instruction: str, shown: str) -> None:
    code = element("instrText")
    code.text = instruction
    for part in (element("fldChar", fldCharType="begin"), code, element("fldChar", fldCharType="separate")):
        paragraph.add_run()._r.append(part)
    paragraph.add_run(shown)
    paragraph.add_run()._r.append(element("fldChar", fldCharType="end"))
