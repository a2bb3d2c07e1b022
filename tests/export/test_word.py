import io
import zipfile
from xml.etree import ElementTree

import docx
import pytest
from PIL import Image

from bayesgui._export.word import word_file
from bayesgui._presenting.charts.scene import main_chart
from bayesgui._presenting.report.content import Paragraph, Picture, Report, Section, TableBlock
from bayesgui._presenting.table import Table

SHORT = Table("Counts", ("Class", "n"), [("control", "4"), ("    left out", "1")], "A note.")


def written(*blocks, title="Sepsis", paper="A4"):
    report = Report(title, "The lab", "byline", [Paragraph("Yes.", "answer")], [Section("1", "Data", blocks)], paper)
    return io.BytesIO(word_file(report).content)


def part(file, name):
    return ElementTree.fromstring(zipfile.ZipFile(file).read(f"word/{name}.xml"))


@pytest.mark.slow
def test_word_can_outline_renumber_and_restyle_it(study):
    file = written(TableBlock.of(SHORT), Picture.of([main_chart(study)], 100, "Plot"), TableBlock.of(SHORT))
    document = docx.Document(file)
    styled = [(each.style.name, each.text) for each in document.paragraphs]
    assert styled[0] == ("Title", "Sepsis") and ("Heading 1", "1\u2002Data") in styled
    captions = [text[:14] for style, text in styled if style == "Caption"]
    assert captions == ["Table 1. Count", "Figure 1. Plot", "Table 2. Count"]
    fields = [each.text.split()[:2] for each in part(file, "document").iterfind(".//{*}instrText")]
    assert fields == [["SEQ", "Table"], ["SEQ", "Figure"], ["SEQ", "Table"]]
    assert [each.text for each in part(file, "footer1").iterfind(".//{*}instrText")] == ["PAGE", "NUMPAGES"]
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["Class", "n"],
        ["control", "4"],
        ["left out", "1"],
    ]
    repeated = [row.find(".//{*}tblHeader") is not None for row in part(file, "document").iterfind(".//{*}tr")]
    assert repeated == [True, False, False] * 2
    (picture,) = document.inline_shapes
    pixels = Image.open(io.BytesIO(zipfile.ZipFile(file).read("word/media/image1.png"))).width
    assert picture.width.mm == pytest.approx(100) and pixels / picture.width.inches == pytest.approx(300, abs=1)


@pytest.mark.parametrize(("paper", "inches"), [("A4", (8.27, 11.69)), ("Letter", (8.5, 11))])
@pytest.mark.parametrize("columns", [2, 7, 14])
def test_a_table_stays_between_the_margins_of_the_chosen_paper(paper, inches, columns):
    table = Table("Wide", ("a long heading " * 3,) * columns, [("x" * 200, *["0.12 (0.01–0.99)"] * (columns - 1))])
    document = docx.Document(written(TableBlock.of(table), paper=paper))
    page = document.sections[0]
    assert (page.page_width.inches, page.page_height.inches) == pytest.approx(inches, abs=0.01)
    room = page.page_width - page.left_margin - page.right_margin
    assert 0.7 < sum(column.width for column in document.tables[0].columns) / room < 1.001


def test_names_stay_text_whatever_they_hold():
    name = "</w:t><b>&amp; {PAGE} \x00\x0b 对照" + "x" * 300
    table = TableBlock.of(Table(name, (name, "n"), [(name, "1")], name))
    document = docx.Document(written(Paragraph(name, lead=name), table, title=name))
    shown = name.replace("\x00\x0b", "  ")
    assert document.tables[0].cell(1, 0).text == shown == document.paragraphs[0].text
    assert document.core_properties.title.startswith(shown[:200]) and document.core_properties.author == "The lab"
