"""What users wait for, with the default settings.

Most are in yardsticks: scikit-learn's leave-one-out of one LDA on the same specimens. Each is processor time on one
core, and the median of three samples.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from measuring import gaussian_study, processor_seconds, report

# isort: split
from functools import partial

import numpy as np
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut, cross_val_score

from bayesgui import analyze
from bayesgui._analysis.single_markers import markers
from bayesgui._core.arrays import Indices, Matrix
from bayesgui._presenting.protocol import plan_size
from bayesgui._study.study import Study

Work = Callable[[Matrix, Indices], object]
OBC_ALONE: dict[str, Any] = {"classifiers": ["obc"], "estimators": []}


def write_report(X: Matrix, y: Indices) -> None:
    with tempfile.TemporaryDirectory() as folder:
        analyze(X, y).save_report(Path(folder, "report.pdf"))


def yardstick(X: Matrix, y: Indices) -> None:
    cross_val_score(LinearDiscriminantAnalysis(), X[:, :50], y, cv=LeaveOneOut())


def in_yardsticks(title: str, specimens: int, features: int, work: Work, most: float) -> bool:
    y, times = np.arange(specimens) % 2, []
    for seed in range(10, 13):
        X = np.random.default_rng(seed).standard_normal((specimens, features)) + np.outer(y, np.arange(features) < 2)
        times.append([processor_seconds(partial(each, X, y)) for each in (work, yardstick)])
    ours, theirs = np.median(times, axis=0)
    return report(f"{title}, {specimens} × {features:,}", ours / theirs, most, extra=f"{ours:.2f} s")


def marker_table() -> bool:
    study = gaussian_study(60, 20_000)
    groups = (study.specimens.values[study.specimens.labels == label] for label in (0, 1))
    # The table comes first, and how stable a small panel is follows.
    works = lambda: next(filter(None, markers(study))), partial(stats.mannwhitneyu, *groups)
    ours, scipys = (np.median([processor_seconds(work) for _ in range(3)]) for work in works)
    return report("the table of 20,000 markers / scipy's mannwhitneyu", ours / scipys, 3, extra=f"{ours:.2f} s")


def main() -> int:
    write_report(np.arange(20.0)[:, None] % 7, np.arange(20) % 2)  # imports
    first_curve = processor_seconds(lambda: next(filter(None, plan_size(Study.empty(2)))))
    held = [
        in_yardsticks("the headline", 60, 2, partial(analyze, **OBC_ALONE), 0.5),
        in_yardsticks("with its history", 60, 2, lambda X, y: analyze(X, y, **OBC_ALONE).to_dict(["history"]), 2),
        in_yardsticks("with its forecast", 60, 2, lambda X, y: analyze(X, y, **OBC_ALONE).to_dict(["forecast"]), 15),
        in_yardsticks("the whole analysis", 60, 2, analyze, 2),
        in_yardsticks("the whole analysis", 40, 10, analyze, 3),
        in_yardsticks("the whole analysis", 200, 50, analyze, 5),
        in_yardsticks("the best 5 features", 60, 2000, partial(analyze, select_top=5, estimators=[]), 2),
        in_yardsticks("a whole report", 60, 2, write_report, 12),
        marker_table(),
        report("a plan's first curve", first_curve, 1, unit=" s"),
    ]
    return not all(held)


if __name__ == "__main__":
    sys.exit(main())
