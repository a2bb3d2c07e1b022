"""Do studies really stop where the forecast says? Default settings, through the public interface.

python benchmarks/forecast.py [--repeats N]

Each study is forecast from its first specimens, and then collected, batch by batch, until its verdict is not to go on.
"""

from measuring import report  # isort: skip

import argparse
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from bayesgui import analyze
from bayesgui._core.arrays import Indices, Matrix

Draw = Callable[[Indices, np.random.Generator], Matrix]
FIRST, BATCH, LARGEST = 40, 8, 400
AIMS = {
    "goal": {"sensitivity": 0.72, "specificity": 0.72},
    "goal, as they come": {"sensitivity": 0.7, "specificity": 0.75, "can_choose": False},
    "AUC": {"auc": 0.85},
    "the paper's limits": {},
}


def gaussian(labels: Indices, rng: np.random.Generator) -> Matrix:
    return rng.standard_normal((len(labels), 2)) + np.outer(labels, [1.6, 1.2])


def skewed(labels: Indices, rng: np.random.Generator) -> Matrix:
    """Gamma-distributed with a detection limit; one case in ten does not respond."""
    responds = labels * (rng.random(len(labels)) < 0.9)
    values = rng.gamma(1.5, 1, (len(labels), 2)) * (1 + np.outer(responds, [5, 3]))
    return np.where(values < 0.4, 0, values)


def study(draw: Draw, aim: dict[str, Any], rng: np.random.Generator) -> tuple[list[int] | None, float, int | None]:
    """The forecast's range and its chance of success, and the further specimens that it took, if it succeeded."""
    stopping, y = aim | {"batch": BATCH, "largest": LARGEST}, np.arange(FIRST) % 2
    X, forecast = draw(y, rng), {}
    while True:
        found = analyze(X, y, classifiers=["obc"], estimators=[], stopping=stopping).to_dict(
            [] if forecast else ["forecast"]
        )
        forecast, verdict = forecast or found["forecast"], found["stopping"]
        if verdict["verdict"] not in ("continue", "unreliable") or len(y) >= LARGEST:
            return (
                forecast.get("range"),
                forecast.get("chance", np.nan),
                len(y) - FIRST if verdict["verdict"] == "stop" else None,
            )
        is_advised = aim and aim.get("can_choose", True)
        batch = np.full(BATCH, int(verdict["next_class"])) if is_advised else rng.integers(2, size=BATCH)
        X, y = np.vstack([X, draw(batch, rng)]), np.append(y, batch)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    arguments, holds = parser.parse_args(), []
    for draw in (gaussian, skewed):
        everything = []
        for name, aim in AIMS.items():
            outcomes = [
                study(draw, aim, np.random.default_rng([arguments.seed, each])) for each in range(arguments.repeats)
            ]
            forecast = [each for each in outcomes if not np.isnan(each[1])]
            # A study that stops where no range was given counts against the forecast.
            inside = [ends is not None and ends[0] <= took <= ends[1] for ends, _, took in forecast if took is not None]
            chance = np.mean([each[1] for each in forecast])
            stopped = f"{len(inside) / len(forecast):.2f} stopped, {chance:.2f} forecast to"
            print(
                f"{draw.__name__:9}{name:20} {sum(inside):3} of {len(inside):3} inside; {stopped}",
                flush=True,
            )
            everything += inside
        holds.append(
            report(f"{draw.__name__}: stops inside the 80% range", np.mean(everything), 0.7, at_most=False, unit="")
        )
    return not all(holds)


if __name__ == "__main__":
    sys.exit(main())
