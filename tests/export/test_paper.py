import io
from dataclasses import replace

import pytest
from making import gaussian_sample, study_of
from pypdf import PdfReader

from bayesgui.__main__ import main
from bayesgui._export.report import SECTIONS
from bayesgui._export.report_writers import pdf_file
from bayesgui._presenting.report.content import Paragraph, Report
from bayesgui._storing.study_file import load_study, save_study
from bayesgui._study.study import ReportChoices


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "inches"), [([], (8.27, 11.69)), (["--paper", "Letter"], (8.5, 11))])
def test_a_report_is_on_the_paper_that_is_chosen_and_the_study_remembers_it(tmp_path, flags, inches):
    study = replace(study_of(*gaussian_sample()), report=ReportChoices(omitted_sections=tuple(SECTIONS)))
    path, report, figure = save_study(study, tmp_path / "a.bayes"), tmp_path / "report.pdf", tmp_path / "figure.svg"
    files = ["--report", str(report), "--save", str(path), "--figure", str(figure), "--font", "DejaVu Serif"]
    assert main(["analyze", str(path), *files, *flags]) == 0
    page = PdfReader(report).pages[0]
    assert [float(side) / 72 for side in page.mediabox[2:]] == pytest.approx(inches, abs=0.01)
    assert load_study(path).report.paper == (flags or ["A4"])[-1] and "DejaVu Serif" in figure.read_text("utf-8")


@pytest.mark.parametrize(("warnings", "pages"), [(32, 1), (50, 2)])
def test_page_one_shrinks_a_little_for_many_warnings_and_else_runs_on(warnings, pages):
    summary = [Paragraph(f"Number {number}.", "warning") for number in range(warnings)]
    found = PdfReader(io.BytesIO(pdf_file(Report("Title", "", "", summary, [])).content)).pages
    assert len(found) == pages and f"Number {warnings - 1}." in found[-1].extract_text()
