"""`bayesgui self-test`: exercise each part that packaging could have broken."""

import gzip
import math
import os
import queue
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bayesgui._analysis.pipeline import whole_results
from bayesgui._assets import resource
from bayesgui._editing.examples import EXAMPLES, load_example
from bayesgui._engine.lane import Lane
from bayesgui._engine.simulation import simulate
from bayesgui._engine.worker import Reply
from bayesgui._export import calculator, figures, numbers, report
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_table
from bayesgui._jobs import finished
from bayesgui._presenting.charts.scene import main_chart
from bayesgui._stopping.plans import figure_one_plan
from bayesgui._storing.study_file import load_study, save_study
from bayesgui._study import edits
from bayesgui._study.changing import changed

_TIMEOUT = 120  # seconds


def self_test() -> int:
    checks: dict[str, Callable[[Path], None]] = {
        "a job in a worker process": _worker,
        "a known value": _known_value,
        "every example, classifier and estimator": _methods,
        "a study file, a workbook and a CSV file": _files,
        "gzip, and each instrument's and program's format": _readers,
        "every figure and report format, and the calculator": _exports,
        "the window, offscreen": _window,
    }
    failed = 0
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for title, check in checks.items():
            try:
                check(Path(folder))
            except Exception:
                failed += 1
                print(f"FAIL {title}\n{traceback.format_exc()}", flush=True)
            else:
                print(f"ok   {title}", flush=True)
    print(f"{len(checks) - failed} passed, {failed} failed")
    return int(failed > 0)


def _expect(holds: object, what: str) -> None:
    if not holds:
        raise AssertionError(f"Expected {what}.")


def _worker(folder: Path) -> None:
    plan, replies = changed(figure_one_plan(), trials=3), queue.Queue[Reply]()
    lane, run = Lane(replies.put, interrupts=True), None
    try:
        lane.submit(simulate, plan, 2)  # the worker starts processes of its own
        while True:
            reply = replies.get(timeout=_TIMEOUT)
            run = reply.value or run
            if reply.kind != "value":
                break
    finally:
        lane.close()
    _expect(reply.kind == "done", f"the job to finish, not {reply}")
    _expect(run and np.allclose(run.outcomes, finished(simulate(plan)).outcomes), "the same trials as inline")


def _known_value(folder: Path) -> None:
    """Under a flat prior, two points at ±1 give a t with two degrees of freedom, whose tail has a closed form."""
    from bayesgui._api.classifier import OptimalBayesianClassifier
    from bayesgui._api.estimation import estimate_error

    X, y = [[-3.0], [-1.0], [1.0], [3.0]], [0, 0, 1, 1]
    result = estimate_error(OptimalBayesianClassifier("flat").fit(X, y), X, y, "flat")
    exact = 0.5 - 1 / math.sqrt(7)
    _expect(abs(result.error - exact) < 0.002, f"an error of {exact}, not {result.error}")


def _methods(folder: Path) -> None:
    for name in EXAMPLES:
        study = edits.configure(load_example(name), estimators=())
        _expect(finished(whole_results(study)).verdict, f"a verdict for {name}")
    classifiers = ("obc", "lda", "qda", "logistic", "ols", "svm", "knn", "tree")
    study = edits.configure(
        load_example("paper"), classifiers=classifiers, estimators=("validation", "cv", "bolstered")
    )
    results = finished(whole_results(study)).classifiers
    _expect(tuple(results) == classifiers, "every classifier")
    _expect(
        all(one.error is not None for each in results.values() for one in each.estimators.values()), "every estimate"
    )


def _files(folder: Path) -> None:
    study = load_example("paper")
    copies = [load_study(save_study(study, folder / "study.bayes"))]
    for kind in numbers.FORMATS:
        finished(numbers.export_numbers(study, path := folder / f"numbers.{kind}", "specimens"))
        copies.append(new_study(read_table(path), path.name))
    _expect(
        all(np.array_equal(each.specimens.values, study.specimens.values) for each in copies), "the same values back"
    )


def _readers(folder: Path) -> None:
    """Read one table of four specimens, in each format."""
    ids, classes, values = ["GSM1", "GSM2", "GSM3", "GSM4"], ["a", "a", "b", "b"], ["1.5", "2.5", "3.5", "4.5"]

    def lines(*rows: list[str]) -> bytes:
        return "".join("\t".join(row) + "\n" for row in rows).encode()

    facts = ["!Sample_characteristics_ch1", *(f"group: {each}" for each in classes)]
    matrix = [["ID_REF", *ids], ["x", *values]]
    column = "<YColumn><Title>{}</Title><Subcolumn><d>{}</d><d>{}</d></Subcolumn></YColumn>"
    prism = column.format("a", *values[:2]) + column.format("b", *values[2:])
    (sheet := folder / "sheet.tsv").write_bytes(lines(["id", "group"], *map(list, zip(ids, classes, strict=True))))
    files = {
        "series.txt.gz": gzip.compress(
            lines(facts, ["!series_matrix_table_begin"], *matrix, ["!series_matrix_table_end"])
        ),
        "set.soft": lines(["^DATASET = 1"], ["!dataset_table_begin"], *matrix, ["!dataset_table_end"]),
        "groups.txt": lines(["Protein IDs", *(f"LFQ intensity {each}" for each in ids)], ["x", *values]),
        "table.pzfx": f'<GraphPadPrismFile><Table TableType="OneWay">{prism}</Table></GraphPadPrismFile>'.encode(),
        **{each.name: each.read_bytes() for each in resource("self-test").iterdir()},
    }
    without_classes = ("set.soft", "groups.txt", "luminex.csv", "olink.csv", "olink.parquet")
    for name, content in files.items():
        (folder / name).write_bytes(content)
        table = read_table(folder / name, ReadOptions(sample_sheet=str(sheet) if name in without_classes else None))
        _expect(
            (list(table.labels), table.values[:, -1].tolist()) == (classes, list(map(float, values))),
            f"{name} as written",
        )


def _exports(folder: Path) -> None:
    study = load_example("paper")
    for kind in figures.FORMATS:
        figures.export_figure([main_chart(study)], figures.FigureOptions(), folder / f"export figure.{kind}")
    for kind in report.FORMATS:
        finished(report.export_report(study, folder / f"export report.{kind}"))
    finished(report.export_report(study, None, supplement=folder / "export supplement.html"))
    finished(calculator.export_calculator(study, folder / "export calculator.xlsx"))
    sizes = [path.stat().st_size for path in folder.glob("export *")]
    _expect(len(sizes) == len(figures.FORMATS) + len(report.FORMATS) + 2 and min(sizes) > 5_000, "whole files")


def _window(folder: Path) -> None:
    os.environ["BAYESGUI_HOME"] = str(folder)
    from bayesgui._gui.smoke_test import click_through

    click_through(time.monotonic() + _TIMEOUT)
