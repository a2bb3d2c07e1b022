import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from driver import click_button
from making import endless_progress, gaussian_sample, study_of
from PIL import Image
from pypdf import PdfReader
from PySide6.QtCore import QEventLoop, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QLineEdit

from bayesgui._errors import Remedy
from bayesgui._formats.tables.reader import read_table
from bayesgui._gui import theme
from bayesgui._gui.commands.files import recent_files
from bayesgui._gui.dialogs.help import HelpWindow
from bayesgui._gui.document import Document
from bayesgui._gui.modal_jobs import WaitDialog
from bayesgui._gui.recovery import Autosave, abandoned_copies
from bayesgui._gui.remedies import CONTROLS, with_controls
from bayesgui._presenting.import_words import notes_by_consequence
from bayesgui._presenting.sentences import answer_sentence
from bayesgui._storing.study_file import load_study, save_study
from bayesgui._study import class_edits, edits
from bayesgui._study.study import Study

TABLE = "Study 7\n\nid;IL6;CRP;sex;group\n" + "".join(
    f"P{at};{x:.2f};{y:.2f};{'fm'[at % 2]};{'AB'[label]}\n".replace(".", ",")
    for at, ((x, y), label) in enumerate(zip(*gaussian_sample(12), strict=True))
)


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "lab.csv").write_text(TABLE)
    return path


def run_window(script, tmp_path, **environment):
    """A second copy of the program, with `window` open and clicked on at (4, 6)."""
    code = f"""
import os, sys
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from bayesgui._gui.application import set_up
from bayesgui._gui.window import MainWindow
application = QApplication([])
collector, window = set_up(application), MainWindow()
window.showNormal()
window.resize(1366, 768)
QTest.qWait(100)
QTest.mouseClick(window.canvas.viewport(), Qt.LeftButton, pos=window.canvas.to_pixel(4, 6).toPoint())
{script}
sys.exit(application.exec())
"""
    environment = {**os.environ, "BAYESGUI_HOME": str(tmp_path / "home"), **environment}
    return subprocess.Popen(
        [sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def drop_on(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    )


def test_of_two_dropped_files_the_first_does_not_pass_for_both(user, table):
    user.expect("OK")
    drop_on(user.window, table, table.with_name("second plate.csv"))
    user.wait(lambda: user.messages and not QApplication.activeModalWidget())
    assert "one file at a time" in user.messages[0] and not len(user.study.specimens)


@pytest.mark.slow
def test_a_dropped_file_takes_one_confirmation(user, table):
    user.expect("Import")
    drop_on(user.window, table)
    user.wait(lambda: len(user.study.specimens))
    assert user.results().counts == [12, 12] and user.results().features == ["IL6", "CRP"] and "OBC" in user.overlay()
    assert recent_files() == [table]


def test_each_guess_can_be_changed_in_the_preview(user, table):
    def correct(dialog):
        assert dialog.choices["header_row"].key == 3
        user.choose(dialog.choices["label"], "sex")
        user.wait(dialog.import_button.isEnabled)
        model = dialog.columns.model
        model.setData(model.index([each.feature for each in model.shown].index(0), 0), Qt.CheckState.Unchecked)
        click_button(dialog, "Import")

    user.expect(correct)
    user.window.files.open(table)
    assert user.study.class_names == ["f", "m"] and user.study.used_feature_names == ["CRP"]
    assert "OBC: P(m | x)" in user.overlay()


@pytest.mark.slow
def test_nothing_pops_up_over_a_preview_that_is_read_at_leisure(user, table, qtbot):
    def read_at_leisure(dialog):
        qtbot.wait(4500)  # Qt's own progress dialog would show itself after four seconds
        assert QApplication.activeModalWidget() is dialog
        click_button(dialog, "Import")

    user.expect("Cancel", read_at_leisure)
    user.window.files.open(table)  # starts the worker, so that the next reading is instant
    loop = QEventLoop()  # inside one, as in the program, a deletion waits until the preview has closed
    QTimer.singleShot(0, lambda: (user.window.files.open(table), loop.quit()))
    loop.exec()
    assert len(user.study.specimens) == 24


@pytest.mark.slow
def test_a_slow_job_shows_progress_and_can_be_cancelled(user):
    def cancel():
        if isinstance(dialog := QApplication.activeModalWidget(), WaitDialog) and dialog.bar.value() > 0:
            seen.append(dialog.label.text())
            click_button(dialog, "Cancel")

    seen, watch = [], QTimer(interval=10)
    watch.timeout.connect(cancel)
    watch.start()
    assert user.window.modal_jobs.run("Writing", endless_progress) is None
    watch.stop()
    assert seen == ["Writing: <b>half</b>…"] and not user.window.modal_jobs.channel.busy


def test_the_preview_shows_every_note(user, tmp_path):
    rows = [f"{at % 3};2024-05-0{at + 1};{at},5;{name}" for at, name in enumerate(["Ill", "ill", "Ill", *["süß"] * 3])]
    text = "\n".join(["Study 7", "Batch;date;IL6;group", *rows, "Mean;;3,0;"])
    (path := tmp_path / "untidy.csv").write_text(text, encoding="cp1252")
    notes, in_order = read_table(path).notes, notes_by_consequence(read_table(path), False)
    assert sorted(in_order) == sorted(notes)

    def read_notes(dialog):
        said = [each for each in in_order if each != "Ignored: 'date'."]  # the table of columns says that
        assert len(notes) > 4 and dialog.notes.text().splitlines() == list(map(with_controls, said))
        assert [each.name for each in dialog.columns.model.shown if each.role == "ignore"] == ["date"]
        click_button(dialog, "Cancel")

    user.expect(read_notes)
    user.window.files.open(path)


@pytest.mark.slow
def test_a_later_batch_updates_ids_already_present(user, table, tmp_path):
    user.expect("Import", "Import", "Update them")
    user.window.files.open(table)
    (tmp_path / "more.csv").write_text("id,group,CRP,IL6\nP3,A,1.5,2.5\nP40,B,3.5,4.5\nP41,A,1.5,0.5\n")
    user.pick_file(tmp_path / "more.csv")
    user.trigger("append")
    assert user.study.specimens.values[user.study.specimens.names == "P3", :2].tolist() == [[2.5, 1.5]]
    assert user.study.specimens.values[24:, :2].tolist() == [[4.5, 3.5], [0.5, 1.5]]


def test_unsaved_work_is_not_dropped_unasked(user, tmp_path):
    user.click((4, 4))
    user.expect("Cancel")
    assert not user.window.close() and len(user.study.specimens) == 1
    user.pick_file(tmp_path / "missing" / "study.bayes")
    user.expect("Save", "OK")
    user.trigger("new")
    assert "could not be written" in user.messages[-1] and user.window.isWindowModified()
    user.expect("Don't save")
    user.trigger("new")
    assert not len(user.study.specimens)


def test_saving_over_a_file_that_changed_on_disk_asks_first(user, tmp_path):
    path = save_study(Study.empty(), tmp_path / "study.bayes")
    user.window.files.open(path)
    save_study(study_of(*gaussian_sample()), path)
    user.expect("Cancel")
    user.trigger("save")
    assert len(load_study(path).specimens) == 40
    user.expect("Overwrite", "OK")
    user.trigger("save")
    assert len(load_study(path).specimens) == 0
    (kept,) = tmp_path.glob("study (replaced*")
    assert len(load_study(kept).specimens) == 40
    assert kept.name in user.messages[-1]


def test_a_damaged_study_is_refused_and_the_open_one_stays(user, tmp_path):
    user.open(study := study_of(*gaussian_sample()))
    path = save_study(study, tmp_path / "study.bayes")
    path.write_bytes(path.read_bytes()[:500])
    user.expect("OK")
    user.window.files.open(path)
    assert "cut short" in user.messages[0] and user.study is study


@pytest.mark.slow
def test_a_killed_program_leaves_no_worker_and_its_work_is_recovered(user, tmp_path):
    with run_window("", tmp_path) as program:
        try:
            user.wait(lambda: list((tmp_path / "home" / "recovery").glob("*.bayes")))
            assert not abandoned_copies()  # its window is still open
            workers = psutil.Process(program.pid).children(recursive=True)
        finally:
            program.kill()
        program.communicate(timeout=60)  # the workers share these pipes, so they end only when the workers have
    assert workers
    user.expect("Recover")
    user.window.files.start(None, None)
    assert user.study.specimens.values[0] == pytest.approx([4, 6], abs=0.04) and user.window.isWindowModified()


@pytest.mark.slow
def test_two_windows_keep_separate_recovery_copies_and_tidy_up(user, tmp_path):
    documents, folder = [Document(), Document()], tmp_path / "home" / "recovery"
    autosaves = [Autosave(document) for document in documents]
    for document, name in zip(documents, "ab", strict=True):
        document.apply("add", class_edits.add_class, name)
    user.wait(lambda: len(list(folder.glob("*.bayes"))) == 2)
    assert sorted(load_study(path).class_names[-1] for path in folder.glob("*.bayes")) == ["a", "b"]
    for autosave in autosaves:
        autosave.close()
    assert not list(folder.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("scale", ["1", "1.5", "2"])
def test_a_click_lands_on_its_coordinate_at_any_scale_and_closing_during_a_run_is_clean(tmp_path, scale):
    script = """
print(*window.document.study.specimens.values[0])
window.document.history.setClean()
plan = window.pages.stopping.simulations
plan.progressed.connect(lambda done, planned: done and not application.activeModalWidget() and window.close())
answering = QTimer(interval=10)
answering.timeout.connect(lambda: (box := application.activeModalWidget()) and box.defaultButton().click())
answering.start()
window.reproduce_figure_one()
"""
    with run_window(script, tmp_path, QT_SCALE_FACTOR=scale) as program:
        out, err = program.communicate(timeout=120)
    assert program.returncode == 0 and "Traceback" not in err and "Warning" not in err
    assert [float(value) for value in out.split()] == pytest.approx([4, 6], abs=0.04)


@pytest.mark.slow
def test_a_figure_follows_neither_the_window_nor_its_theme(user, tmp_path):
    def confirm(dialog):
        user.wait(lambda: not dialog.picture.pixmap().isNull())
        click_button(dialog, "Export…")

    user.open(study_of(*gaussian_sample()))
    for name, size in (("dark", (1100, 700)), ("light", (1366, 768))):
        theme.apply(name)
        user.window.resize(*size)
        user.pick_file(tmp_path / f"{name}.png")
        user.expect(confirm)
        user.trigger("figure")
    assert (tmp_path / "dark.png").read_bytes() == (tmp_path / "light.png").read_bytes()
    picture = Image.open(tmp_path / "dark.png").convert("L")
    assert picture.width == 1004 and picture.getpixel((0, 0)) == 255


@pytest.mark.slow
def test_any_plot_goes_to_the_clipboard(user):
    user.open(study_of(*gaussian_sample()))
    user.results()
    QGuiApplication.clipboard().clear()
    chart = user.show("compare").chart
    user.wait(lambda: not chart.is_dimmed)
    chart.view.actions()[1].trigger()
    assert QGuiApplication.clipboard().image().width() == 1004


@pytest.mark.slow
def test_a_report_is_of_the_study_as_it_stands(user, tmp_path):
    def entitle(dialog):
        dialog.findChild(QLineEdit).setText("Serum markers")
        click_button(dialog, "Export…")

    user.open(study_of(*gaussian_sample(), stopping={"largest": 36}))
    stale = answer_sentence(user.results())
    user.document.apply("delete", edits.delete, range(4))
    user.pick_file(tmp_path / "report.pdf")
    user.expect(entitle)
    user.trigger("report")
    page = " ".join(PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split())
    assert "Serum markers" in page and answer_sentence(user.results()) in page and stale not in page


def test_f1_opens_every_page_of_the_manual(user):
    user.press("F1")
    manual = user.window.findChild(HelpWindow)
    pages = set()
    for row in range(manual.contents.count()):
        manual.contents.setCurrentRow(row)
        pages.add(manual.browser.toPlainText())
    files = {each.stem for each in (Path(__file__).parents[2] / "docs").glob("*.md")} - {"index", "architecture"}
    assert len(pages) == len(files) and min(map(len, pages)) > 500
    manual.close()


@pytest.mark.slow
def test_a_batch_of_one_class_keeps_its_class_column(user, table, tmp_path):
    user.expect("Import", "Import")
    user.window.files.open(table)
    (tmp_path / "more.csv").write_text(
        "IL6,CRP,g,site\n" + "".join(f"{at}.5,2.5,B,{'XY'[at % 2]}\n" for at in range(6))
    )
    user.pick_file(tmp_path / "more.csv")
    user.trigger("append")
    assert user.study.class_names == ["A", "B"] and user.study.class_counts == [12, 18]


def test_leaving_a_study_asks_before_ending_its_simulation(user):
    user.trigger("figure_one")
    user.expect("Cancel", "Leave")
    user.trigger("new")
    assert user.pages.stopping.simulations.channel.busy
    user.trigger("new")
    assert not user.pages.stopping.simulations.channel.busy


def test_every_remedy_has_its_control():
    assert set(CONTROLS) == set(Remedy)
