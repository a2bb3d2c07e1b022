"""The page and the named styles of a Word report, so that an author can restyle it all at once."""

from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

from bayesgui._study.study import Paper

SIDE_MARGIN_MM = 22
PAPER_MM: dict[Paper, tuple[float, float]] = {"A4": (210, 297), "Letter": (215.9, 279.4)}
# By the style of a `Paragraph`.
PARAGRAPH_STYLES = {
    "plain": "Normal",
    "answer": "Answer",
    "warning": "Warning",
    "serious": "Serious Warning",
    "code": "Command",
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
    """Of Word's own namespace, for what python-docx has no call for."""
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

    style("Normal", 11, 0, 6)
    style("Title", 20, 0, 2, bold=True)
    style("Subtitle", 11, 0, 10, colour=_MUTED)
    style("Heading 1", 13, 16, 6, bold=True)
    style("Heading 2", 11, 10, 4, bold=True)
    style("Caption", 10, 8, 4)
    style("Footer", 8.5, 0, 0, colour=_MUTED)
    style("Table Text", 10, 1, 1)
    style("Table Heading", 10, 2, 2, bold=True)
    style("Table Note", 9, 4, 8, colour=_MUTED)
    figure = style("Figure", 11, 8, 0).paragraph_format
    figure.alignment, figure.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    reference = style("Bibliography", 9.5, 0, 3).paragraph_format
    reference.left_indent, reference.first_line_indent = Mm(8), Mm(-8)
    _shade(style("Answer", 13, 4, 10, bold=True), "E8F1F8")
    command = style("Command", 8.5, 2, 8)
    command.font.name = _CODE_FONT
    _shade(command, "F5F5F5")
    for name, colour in (("Warning", "E69F00"), ("Serious Warning", "C1121F")):
        warning = style(name, 11, 0, 6)
        warning.paragraph_format.left_indent = Pt(9)
        _border(warning, ["left"], colour, "20")


def _shade(style: Any, colour: str) -> None:
    _border(style, ["top", "left", "bottom", "right"], colour, "4")  # which pads it
    style.element.pPr.insert_element_before(element("shd", val="clear", color="auto", fill=colour), *_AFTER_SHADING)


def _border(style: Any, sides: list[str], colour: str, eighths_of_a_point: str) -> None:
    borders = element("pBdr")
    borders.extend(element(side, val="single", sz=eighths_of_a_point, space="5", color=colour) for side in sides)
    style.element.pPr.insert_element_before(borders, *_AFTER_SHADING)
