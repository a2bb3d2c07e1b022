"""Regenerate the manual's screenshots from the real window. It needs a screen; `xvfb-run` will do."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication, QWidget

from bayesgui._analysis.study_size import EXAMPLE_GOAL
from bayesgui._core.gaussian_priors import LabTerms
from bayesgui._editing.examples import load_example
from bayesgui._editing.priors import state_belief
from bayesgui._export.numbers import export_numbers
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import preview
from bayesgui._gui import theme
from bayesgui._gui.application import set_up
from bayesgui._gui.dialogs.import_table import ImportDialog
from bayesgui._gui.window import MainWindow
from bayesgui._jobs import finished
from bayesgui._study import edits
from bayesgui._study.contrasts import add_contrast
from bayesgui._study.settings import USUAL_NEAR_MISS, Contrast, CutOffRule, Panel
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def take(widget: QWidget, name: str, busy: Callable[[], bool]) -> None:
    """Once nothing has been busy for half a second."""
    quiet_since = time.monotonic()
    while time.monotonic() < quiet_since + 0.5:
        QApplication.processEvents()
        time.sleep(0.01)
        quiet_since = time.monotonic() if busy() else quiet_since
    widget.grab().save(str(IMAGES / f"{name}.png"))


def with_contrasts(study: Study) -> Study:
    first, *others = study.class_names
    study = edits.configure(study, panels=[Panel("One marker", (0,))])
    for other in others:
        study = add_contrast(study, Contrast((other,), (first,)))
    return study


def with_specimens_to_predict(study: Study) -> Study:
    values = [[11.2, 17.5], [19.4, 23.1], [14.6, 19.8], [np.nan, 24.3], [13.1, np.nan], [16.0, 14.2], [31.5, 38.0]]
    study = edits.add_points(study, [0, 1], values, NO_CLASS, Origin.TYPED)
    rows = np.arange(len(study.specimens))[-len(values) :]
    return edits.name_specimens(study, rows, [f"New {number + 1}" for number in range(len(values))])


def with_a_stated_prior(study: Study) -> Study:
    for name, typical, spread in (("control", (3.5, 4), (1, 1.2)), ("disease", (6.5, 6), (1.5, 1.2))):
        terms = LabTerms(np.array(typical), np.array(spread), np.eye(2), worth=10, spread_worth=10)
        study = state_belief(study, [0, 1], name, terms.to_belief())
    return study


def main(folder: Path) -> None:
    os.environ["BAYESGUI_HOME"] = str(folder)
    _collector = set_up(QApplication([]))
    theme.apply("light")
    window = MainWindow()
    window.showNormal()
    window.resize(1366, 748)

    def busy() -> bool:
        lanes = (window.canvas, window.pages["markers"], window.pages.stopping.sizing)
        return window.live.is_working or any(each.channel.busy for each in lanes)

    finished(export_numbers(load_example("two-markers"), table := folder / "tumours.csv", "specimens"))
    asked = ReadOptions()
    dialog = ImportDialog(window, window.modal_jobs.channel, table, asked, preview(table, asked), lambda *_: None, None)
    dialog.show()
    take(dialog, "import", busy)
    dialog.reject()

    window.files.open_example("two-markers")
    take(window, "window", busy)
    window.pages.reveal("markers")
    take(window, "markers", busy)

    window.document.apply("set the cut-off", edits.configure, cut_off=CutOffRule("youden"))
    window.pages.reveal("accuracy")
    take(window, "accuracy", busy)

    window.document.history.setClean()
    window.files.open_example("age")
    window.pages.reveal("accuracy")
    window.pages.accuracy.show_section("Covariates")
    take(window, "covariates", busy)

    window.document.open(with_contrasts(load_example("three-classes")), "Wines")
    window.pages.reveal("compare")
    window.pages.compare.show_section("Panels and contrasts")
    take(window, "contrasts", busy)

    window.files.open_example("prognosis")
    window.pages.reveal("accuracy")
    take(window, "prognosis", busy)

    window.files.open_example("wide-table")
    window.pages.reveal("compare")
    take(window, "panel", busy)

    window.document.open(with_specimens_to_predict(load_example("two-markers")), "Tumours")
    window.pages.reveal("predictions")
    take(window, "predictions", busy)

    window.document.open(with_a_stated_prior(Study.empty()), "Untitled")
    window.canvas.viewpoint.show_prior()
    take(window, "prior", busy)

    goal = {**EXAMPLE_GOAL, "near_miss": USUAL_NEAR_MISS}
    window.document.open(edits.configure(Study.empty(2), stopping=goal), "Untitled")
    window.pages.reveal("stopping")
    take(window, "planning", busy)
    window.shut_down()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
