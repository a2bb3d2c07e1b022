"""A default analysis that borrows from a pilot of 100 specimens, against the same analysis without it."""

import sys
import warnings

import numpy as np
from measuring import processor_seconds, report

from bayesgui import analyze


def draw(count: int, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    labels = np.arange(count) % 2
    points = rng.standard_normal((count, size)) + 0.6 * rng.standard_normal((count, 1))
    return np.exp(points + np.outer(labels, np.arange(size) < 4)), labels


def seconds(study: tuple[np.ndarray, np.ndarray], pilot: tuple[np.ndarray, np.ndarray] | None) -> float:
    return min(processor_seconds(lambda: analyze(*study, pilot=pilot)) for _ in range(3))


def main() -> int:
    warnings.simplefilter("ignore")
    rng, holds = np.random.default_rng(0), True
    for count, size in ((24, 2), (60, 10)):
        pairs = [(draw(count, size, rng), draw(100, size, rng)) for _ in range(3)]
        alone, helped = sum(seconds(study, None) for study, _ in pairs), sum(seconds(*pair) for pair in pairs)
        holds &= report(f"{count} × {size}: with a pilot / without", helped / alone, 2, extra=f"{helped / 3:.2f} s")
    return not holds


if __name__ == "__main__":
    sys.exit(main())
