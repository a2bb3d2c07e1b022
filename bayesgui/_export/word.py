"""A report as a Word document, made of what Word's own tools can edit: named styles, tables and pictures."""

import io
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any

import numpy as np
from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from bayesgui._core.arrays import Vector
from bayesgui._export.drawing.fonts import Fonts, printable
from bayesgui._export.figures import PictureFormat, Rendered, draw_picture
from bayesgui._presenting.report.content import Block, Paragraph, Picture, Report, TableBlock, isolated
from bayesgui._study.study import Paper
from bayesgui._wording import shortened

SIDE_MARGIN_MM = 22
PAPER_MM: dict[Paper, tuple[float, float]] = {"A4": (210, 297), "Letter": (215.9, 279.4)}
# By the style of a `Paragraph`.
PARAGRAPH_STYLES = {
    "plain": "Normal",
    "answer": "Answer",
    "code": "Command",
    "note": "Table Note",
    "subheading": "Heading 2",
    "reference": "Bibliography",
}
TABLE_STYLE = "Report Table"
_FONT, _CODE_FONT = "Times New Roman", "Courier New"
_MUTED = "5A5A5A"
# Word insists on the schema's order of a paragraph's properties, in which these follow its borders and shading.
_AFTER_SHADING = ("w:tabs", "w:spacing", "w:ind", "w:contextualSpacing", "w:jc", "w:outlineLvl")
_RULED_TABLE = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="ReportTable">
  <w:name w:val="{TABLE_STYLE}"/>
  <w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders>
    <w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""
_LONGEST_PROPERTY = 255  # characters, in Word
_LONGEST_UNBROKEN = 16  # rows of a table that stays on one page
_TABLE_SIZES = (9, 8, 7)  # points; the largest at which no word breaks
_CHARACTER_WIDTH, _CELL_PADDING = 0.53, 9  # in font sizes, and in points
_LONGEST_WORD = 24  # characters; a longer one may break


def blank_document(paper: Paper) -> Any:
    document = Document()
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, PAPER_MM[paper])
    page.left_margin = page.right_margin = Mm(SIDE_MARGIN_MM)
    page.top_margin, page.bottom_margin, page.footer_distance = Mm(18), Mm(22), Mm(11)
    # The template is from an old Word, whose documents open in "compatibility mode".
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")
    _define_styles(document.styles)
    document.styles.element.append(parse_xml(_RULED_TABLE))
    return document


def element(tag: str, **attributes: str) -> Any:
    """An XML element in Word's namespace, for what python-docx has no call for."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _define_styles(styles: Any) -> None:
    def style(name: str, size: float, before: float, after: float, bold: bool = False, colour: str = "000000") -> Any:
        found = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        for inherited in found.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs | w:pPr/w:contextualSpacing"):
            inherited.getparent().remove(inherited)
        if name == "Normal":
            found.font.name = _FONT
        else:
            found.base_style = styles["Normal"]
        found.font.size, found.font.bold, found.font.color.rgb = Pt(size), bold, RGBColor.from_string(colour)
        layout = found.paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1
        return found

    style("Normal", 10, 0, 6)
    style("Title", 20, 0, 2, bold=True)
    style("Subtitle", 11, 0, 10, colour=_MUTED)
    style("Heading 1", 12, 12, 4, bold=True)
    style("Heading 2", 11, 10, 4, bold=True)
    style("Caption", 9, 8, 4)
    style("Footer", 8.5, 0, 0, colour=_MUTED)
    style("Table Text", 9, 0.5, 0.5)
    style("Table Heading", 9, 2, 2, bold=True)
    style("Table Note", 8, 4, 8, colour=_MUTED)
    figure = style("Figure", 11, 8, 0).paragraph_format
    figure.alignment, figure.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    reference = style("Bibliography", 8.5, 0, 2).paragraph_format
    reference.left_indent, reference.first_line_indent = Mm(8), Mm(-8)
    _shade(style("Answer", 13, 4, 10, bold=True), "E8F1F8")
    command = style("Command", 8.5, 2, 8)
    command.font.name = _CODE_FONT
    _shade(command, "F5F5F5")


def _shade(style: Any, colour: str) -> None:
    _border(style, ["top", "left", "bottom", "right"], colour, "4")  # which pads it
    style.element.pPr.insert_element_before(element("shd", val="clear", color="auto", fill=colour), *_AFTER_SHADING)


def _border(style: Any, sides: list[str], colour: str, eighths_of_a_point: str) -> None:
    borders = element("pBdr")
    borders.extend(element(side, val="single", sz=eighths_of_a_point, space="5", color=colour) for side in sides)
    style.element.pPr.insert_element_before(borders, *_AFTER_SHADING)


def word_file(report: Report) -> Rendered:
    writer = _Writer(report)
    writer.add_blocks(report.summary)
    for position, section in enumerate(report.sections):
        heading = writer.add_text(f"{section.number}\u2002{section.title}", "Heading 1")
        heading.paragraph_format.page_break_before = position == 0 and bool(report.summary)
        writer.add_blocks(section.blocks)
    file = io.BytesIO()
    writer.document.save(file)
    # Word finds its own fonts, but the figures were drawn with those of this computer.
    return Rendered(file.getvalue(), Fonts.covering("".join(writer.document.element.itertext())).warnings)


class _Writer:
    def __init__(self, report: Report) -> None:
        self.document = blank_document(report.paper)
        self._width = Mm(PAPER_MM[report.paper][0] - 2 * SIDE_MARGIN_MM)
        self._counts, self._prefix = Counter[str](), report.prefix
        # python-docx searches all the styles each time that it is given a name, which a long table cannot afford.
        self._style_ids = {style.name: style.style_id for style in self.document.styles}
        self._set_properties(report)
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

    def _set_properties(self, report: Report) -> None:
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
        lines = block.text.split("\n") if block.style == "code" else [isolated(block.text)]
        paragraph.add_run("\n".join(map(printable, lines)))
        if block.text.endswith(":"):
            paragraph.paragraph_format.keep_with_next = True

    def _add_caption(self, kind: str, text: str) -> Any:
        """Add a caption numbered by a field, so that Word can refer to it, list it and number it again."""
        self._counts[kind] += 1
        caption = self.add_text("", "Caption")
        caption.add_run(f"{kind} {self._prefix}")
        _add_field(caption, f"SEQ {kind} \\* ARABIC", str(self._counts[kind]))
        caption.add_run(". ")
        for run in caption.runs:
            run.style = "Strong"
        caption.add_run(isolated(printable(text)))
        return caption

    def _add_picture(self, block: Picture) -> None:
        run = self.add_text("", "Figure").add_run()
        picture = run.add_picture(io.BytesIO(draw_picture(block, PictureFormat("png", 300))), width=Mm(block.width_mm))
        picture._inline.attrib.update(dict.fromkeys(("distL", "distR", "distT", "distB"), "0"))
        picture._inline.docPr.set("descr", printable(block.title))
        self._add_caption("Figure", f"{block.title}. {block.caption}".strip()).paragraph_format.keep_together = True

    def _add_table(self, block: TableBlock) -> None:
        self._add_caption("Table", block.title).paragraph_format.keep_with_next = True
        size, widths = _table_layout(block, self._width.pt)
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
            keeps_with_next = heads_others or len(block.rows) <= _LONGEST_UNBROKEN or position >= len(rows) - 2
            for column, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = self._style_ids["Table Heading" if is_heading else "Table Text"]
                run, layout = paragraph.add_run(isolated(printable(text))), paragraph.paragraph_format
                if size != _TABLE_SIZES[0]:
                    run.font.size = Pt(size)
                if is_heading:
                    cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
                if keeps_with_next:
                    layout.keep_with_next = True
                if block.numeric[column]:
                    layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                elif is_clear_of_numbers[column] or (column == 0 and indents[position]):
                    layout.left_indent = Pt(size)
        self.add_text(block.note, "Table Note")


def _follows_numbers(block: TableBlock) -> list[bool]:
    """For each column, whether it holds words that would run into the numbers to their left."""
    return [False, *(before and not this for before, this in pairwise(block.numeric))]


def _table_layout(block: TableBlock, room: float) -> tuple[float, Vector]:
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
