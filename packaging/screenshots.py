"""Regenerate the manual's screenshots from the real window. It needs a screen; `xvfb-run` will do."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from bayesgui._export.numbers import export_numbers
from bayesgui._fitting.prior_editing import begin_stating
from bayesgui._formats.tables import ReadOptions, preview
from bayesgui._gui import theme
from bayesgui._gui.application import prepare
from bayesgui._gui.dialogs.import_table import ImportDialog
from bayesgui._gui.window import MainWindow
from bayesgui._jobs import finished
from bayesgui._planning.examples import load_example

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def take(widget: QWidget, name: str, busy: Callable[[], bool]) -> None:
    """Once nothing has been busy for half a second."""
    quiet_since = time.monotonic()
    while time.monotonic() < quiet_since + 0.5:
        QApplication.processEvents()
        time.sleep(0.01)
        quiet_since = time.monotonic() if busy() else quiet_since
    widget.grab().save(str(IMAGES / f"{name}.png"))


def main(folder: Path) -> None:
    os.environ["BAYESGUI_HOME"] = str(folder)
    _collector = prepare(QApplication([]))
    theme.apply("light")
    window = MainWindow()
    window.showNormal()
    window.resize(1366, 748)

    def busy() -> bool:
        lanes = (window.canvas, window.pages.markers, window.pages.plan)
        return window.live.is_working or any(each.channel.busy for each in lanes)

    finished(export_numbers(load_example("two-markers"), table := folder / "tumours.csv", "specimens"))
    asked = ReadOptions()
    dialog = ImportDialog(window, window.modal_jobs.channel, table, asked, preview(table, asked), lambda *_: None, True)
    dialog.show()
    take(dialog, "import", busy)
    dialog.reject()

    window.files.open_example("two-markers")
    take(window, "window", busy)
    window.pages.reveal("markers")
    take(window, "markers", busy)

    window.files.open_example("paper")
    window.document.apply("state a prior", begin_stating, window.live.features)
    window.canvas.viewpoint.show_layer("prior", True)
    window.pages.reveal("plan")
    window.pages.plan.source.setCurrentText("This study's prior")
    window.pages.plan.refresh()
    trials = window.pages.plan.numbers.fields["trials", 0]
    trials.selectAll()
    QTest.keyClicks(trials, "400\r")
    window.pages.plan.run_button.click()
    take(window, "planning", busy)
    window.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
