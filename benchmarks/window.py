"""How the window responds: while idle and while simulating, after an edit, with many points, and over many edits.

It needs a screen; `xvfb-run` will do.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable

from measuring import gaussian_study, report

from bayesgui._gui.dialogs.column_editor import KIND
from bayesgui._gui.widgets.table import TickList

# isort: split
import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bayesgui._gui.application import set_up
from bayesgui._gui.window import MainWindow
from bayesgui._study import edits


def wait(until: Callable[[], object]) -> float:
    """Milliseconds, in a real event loop."""
    start, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: until() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    return 1e3 * (time.perf_counter() - start)


def pause(seconds: float) -> None:
    end = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > end)


def fluency(window: MainWindow) -> tuple[float, float]:
    """Median milliseconds for a pan with its repaint, and the mean period of a 5 ms timer."""
    repaints = []
    for step in range(40):
        start = time.perf_counter()
        window.canvas.box.translateBy(x=0.02 * (-1) ** step)
        window.canvas.viewport().repaint()
        repaints.append(1e3 * (time.perf_counter() - start))
        pause(0.05)
    ticks, timer = [], QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    pause(2)
    timer.stop()
    return float(np.median(repaints)), 1e3 * float(np.diff(ticks).mean())


def after_an_edit(window: MainWindow, count: int = 15) -> tuple[float, float]:
    """Median milliseconds to the new boundary, and to the new estimate."""
    times = []
    for step in range(count):
        pause(0.4)
        start, before = time.perf_counter(), window.canvas.overlay
        window.document.apply("move", edits.move, [step], [0], 0.1)
        wait(lambda before=before: window.canvas.overlay is not before)
        window.canvas.viewport().repaint()
        boundary = time.perf_counter()
        wait(lambda: not window.docks.result.headline.is_dimmed)
        times.append((boundary - start, time.perf_counter() - start))
    boundary, estimate = 1e3 * np.median(times, axis=0)
    return boundary, estimate


def settle(window: MainWindow) -> None:
    pause(0.1)
    wait(lambda: not window.live.is_working and not window.canvas.channel.busy)


def responsiveness(window: MainWindow) -> list[bool]:
    window.document.open(gaussian_study(200, 2), "Benchmark")
    plan = window.pages.stopping.simulations
    window.pages.put("stopping", "below")
    window.pages.stopping.show_section("Simulate censored sampling")
    settle(window)
    idle = fluency(window)
    boundary, estimate = after_an_edit(window)
    settle(window)
    plan.start_figure_one()
    wait(lambda: plan.run)
    busy = fluency(window)
    workers = psutil.Process().children(recursive=True)

    def working() -> bool:
        return any(each.status() == psutil.STATUS_RUNNING for each in workers if each.is_running())

    start = time.perf_counter()
    window.status.cancel.click()
    wait(lambda: not plan.channel.busy and not working())
    cancel = 1e3 * (time.perf_counter() - start)
    return [
        report("pan and repaint, simulating / idle", busy[0] / idle[0], 2, extra=f"{busy[0]:.1f} and {idle[0]:.1f} ms"),
        report(
            "period of a 5 ms timer, simulating / idle",
            busy[1] / idle[1],
            2,
            extra=f"{busy[1]:.1f} and {idle[1]:.1f} ms",
        ),
        report(
            "from an edit to the new boundary, painted",
            boundary,
            50,
            unit=" ms",
            extra=f"{boundary / idle[0]:.1f} repaints",
        ),
        report(
            "from an edit to the new estimate", estimate, 250, unit=" ms", extra=f"{estimate / idle[0]:.1f} repaints"
        ),
        report("from Cancel until no worker runs", cancel, 200, unit=" ms"),
        *many_points(window, idle[0]),
    ]


def dragging(window: MainWindow) -> list[bool]:
    """From a move of the pointer on the ROC curve to its marks and counts, painted; beside panning the plot."""
    window.document.open(gaussian_study(200, 2), "Benchmark")
    settle(window)
    idle, page = fluency(window)[0], window.pages["accuracy"]
    window.pages.reveal("accuracy")
    wait(lambda: window.live.extra("roc") and window.live.extra("thresholds") and not page.roc.is_dimmed)
    settle(window)
    plot, times = page.roc.view.plot, []

    def pixel(x: float, y: float) -> QPoint:
        return plot.viewportTransform().map(plot.box.mapViewToScene(QPointF(100 * x, 100 * y))).toPoint()

    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=pixel(*window.live.extra("roc").operating_point))
    for step in range(40):
        pause(0.05)
        start = time.perf_counter()
        QTest.mouseMove(plot.viewport(), pixel(0.1 + step % 2 * 0.3, 0.6 + step % 2 * 0.3))
        QApplication.processEvents()
        times.append(1e3 * (time.perf_counter() - start))
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton)
    window.pages.reveal("plot")
    dragged = float(np.median(times))
    return [report("a dragged cut-off / pan and repaint", dragged / idle, 2, extra=f"{dragged:.1f} ms")]


def many_points(window: MainWindow, usual: float) -> list[bool]:
    window.document.open(gaussian_study(10_000, 2), "Benchmark")
    window.docks.reveal("specimens")
    settle(window)
    repaint, (boundary, _) = fluency(window)[0], after_an_edit(window, 5)
    extra = f"{repaint:.1f} ms; a new boundary in {boundary:.0f} ms"
    settle(window)
    start = time.perf_counter()
    window.docks.specimens.table.selectAll()
    window.repaint()
    selecting = 1e3 * (time.perf_counter() - start)
    return [
        report("pan and repaint, 10,000 points / 200", repaint / usual, 10, extra=extra),
        report("selecting all 10,000 / one repaint", selecting / repaint, 20, extra=f"{selecting:.0f} ms"),
    ]


def long_table(window: MainWindow) -> list[bool]:
    """The longest that the window is held, against drawing the same specimens once."""
    study, table = gaussian_study(100_000, 2), window.docks.specimens.table
    drawing = longest_hold(lambda: window.document.open(study, "Benchmark"))
    settle(window)
    actions = {
        "sorting": lambda: table.sortByColumn(2, Qt.SortOrder.AscendingOrder),
        "selecting every second one of": lambda: window.document.select(study.specimens.keys[::2]),
        "selecting": table.selectAll,
        "copying": table.copy,
    }
    holds = {name: longest_hold(action) for name, action in actions.items()}
    return [
        report(f"held by {name} 100,000 / by drawing them", held / drawing, 0.5, extra=f"{held:.0f} ms")
        for name, held in holds.items()
    ]


def wide_table(window: MainWindow) -> list[bool]:
    """The Columns panel with 20,000 columns, against listing their names in a plain Qt list."""
    window.document.open(edits.select_top(gaussian_study(60, 20_000), 3), "Wide")
    window.docks.reveal("columns")
    settle(window)
    editor, names = window.docks.columns.columns, window.document.study.feature_names

    def set_all() -> None:
        editor.table.selectAll()
        editor.menus[KIND].actions()[1].trigger()

    yardstick = longest_hold(lambda: TickList("Names").show_names(names))
    found = {
        "setting the kind of": longest_hold(set_all),
        "a search among": longest_hold(lambda: editor.search.setText("7")),
    }
    return [
        report(f"{title} 20,000 columns / listing their names", took / yardstick, 2, extra=f"{took:.0f} ms")
        for title, took in found.items()
    ]


def longest_hold(action: Callable[[], object]) -> float:
    """The most milliseconds between two turns of the event loop, during `action` and just after it."""
    ticks, timer = [time.perf_counter()], QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    action()
    pause(0.5)
    timer.stop()
    return 1e3 * float(np.diff(ticks).max())


def memory(window: MainWindow) -> list[bool]:
    def megabytes_after(count: int) -> float:
        for step in range(count):
            window.document.apply("move", edits.move, [step % 40], [0], 0.01 * (-1) ** step)
            pause(0.15 if step % 20 == 0 else 0.004)  # now and then, long enough for results to arrive
        pause(1.5)
        return psutil.Process().memory_info().rss / 1e6

    window.files.open_example("two-markers")
    pause(4)
    opened = megabytes_after(0)
    before, after = megabytes_after(600), megabytes_after(2_000)  # the first edits fill the undo history
    return [
        report("memory of the window with an example open", opened, 300, unit=" MB"),
        report(
            "memory after 2,000 more edits / before", after / before, 1.03, extra=f"{after:.0f} and {before:.0f} MB"
        ),
    ]


def main() -> int:
    with tempfile.TemporaryDirectory() as home:
        os.environ["BAYESGUI_HOME"] = home
        _collector = set_up(QApplication([]))
        window = MainWindow()
        window.show()
        held = memory(window) + dragging(window) + responsiveness(window) + long_table(window) + wide_table(window)
        window.shut_down()
    return not all(held)


if __name__ == "__main__":
    sys.exit(main())
