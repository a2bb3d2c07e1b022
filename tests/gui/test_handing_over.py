import docx
import pytest
from driver import click_button
from making import gaussian_sample, study_of
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit
from python_calamine import CalamineWorkbook

from bayesgui._presenting.rule import rule_sentence
from bayesgui._study.figures import FigurePanel, SavedFigure


@pytest.mark.slow
def test_the_calculator_is_exported_with_the_rule_of_the_study_in_view(user, tmp_path):
    user.open(study_of(*gaussian_sample(features=1)))
    user.pick_file(tmp_path / "rule.xlsx")
    user.trigger("calculator")
    rows = CalamineWorkbook.from_path(tmp_path / "rule.xlsx").get_sheet_by_name("Calculator").to_python()
    assert rows[0][0] == rule_sentence(user.results())


@pytest.mark.slow
def test_a_word_report_has_only_the_sections_that_were_ticked(user, tmp_path):
    def tick_two(dialog):
        for box in dialog.findChildren(QCheckBox):
            box.setChecked(box.text() in ("Prior", "Accuracy"))
        click_button(dialog, "Export…")

    user.open(study_of(*gaussian_sample()))
    user.pick_file(tmp_path / "report.docx")
    user.expect(tick_two)
    user.trigger("report")
    headings = [
        [each.text for each in docx.Document(tmp_path / name).paragraphs if "Heading" in each.style.name]
        for name in ("report.docx", "report supplement.docx")
    ]
    assert headings == [["1\u2002Accuracy", "2\u2002Limitations"], ["S1\u2002Calls and calibration", "S2\u2002Prior"]]


@pytest.mark.slow
def test_a_figure_is_composed_saved_in_one_undo_and_kept_by_the_reports_dialog(user, tmp_path):
    def compose(dialog):
        next(each for each in dialog.charts.actions() if each.text() == "Calibration").trigger()
        click_button(dialog, "Earlier")
        dialog.editor.legend.setCurrentText("Upper left")
        dialog.editor.legend.activated.emit(0)
        dialog.panels.setCurrentRow(0)
        dialog.editor.markers.item(1).setCheckState(Qt.CheckState.Checked)
        user.wait(lambda: dialog.picture.isEnabled() and not dialog.picture.pixmap().isNull())
        click_button(dialog, "Export…")

    user.open(study_of(*gaussian_sample(), classifiers=("lda",)))
    user.pick_file(tmp_path / "figure.svg")
    user.expect(compose)
    user.trigger("compose")
    panels = FigurePanel("dots", ("Marker 2",)), FigurePanel("calibration", legend="upper left"), FigurePanel("roc")
    assert user.study.report.figures == (SavedFigure("Figure 1", panels),)
    assert "Marker 2 by class" in (tmp_path / "figure.svg").read_text("utf-8")

    def set_a_title(dialog):
        dialog.findChild(QLineEdit).setText("Ours")
        click_button(dialog, "Export…")

    user.pick_file("")
    user.expect(set_a_title)
    user.trigger("report")
    assert user.study.report.title == "Ours" and user.study.report.figures
    user.trigger("undo")
    user.trigger("undo")
    assert not user.study.report.figures
