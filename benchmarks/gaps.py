"""A default analysis with a fifth of the cells missing at random, against the same table with none missing."""

import sys
import warnings

import numpy as np
from measuring import processor_seconds, report

from bayesgui import analyze


def seconds(points: np.ndarray, labels: np.ndarray) -> float:
    return min(processor_seconds(lambda: analyze(points, labels)) for _ in range(3))


def main() -> int:
    warnings.simplefilter("ignore")
    rng, holds = np.random.default_rng(0), True
    for count, size, target in ((60, 10, 2), (200, 50, 4)):
        whole = patchy = 0.0
        for _ in range(3):
            labels = np.arange(count) % 2
            points = rng.standard_normal((count, size)) + 0.6 * rng.standard_normal((count, 1))
            points += np.outer(labels, np.arange(size) < 4)
            whole += seconds(points, labels)
            patchy += seconds(np.where(rng.random(points.shape) < 0.2, np.nan, points), labels)
        holds &= report(f"{count} × {size}: with gaps / without", patchy / whole, target, extra=f"{patchy / 3:.2f} s")
    return not holds


if __name__ == "__main__":
    sys.exit(main())
