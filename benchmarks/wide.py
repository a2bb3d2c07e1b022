"""The default analysis of a wide table: its time against keeping the best five, and its memory."""

import resource
import sys
import warnings
from functools import partial

import numpy as np
from measuring import processor_seconds, report

from bayesgui import analyze


def draw(count: int, size: int) -> tuple[np.ndarray, np.ndarray]:
    labels = np.arange(count) % 2
    return np.exp(
        np.random.default_rng(0).standard_normal((count, size)) + np.outer(labels, np.arange(size) < 20)
    ), labels


def main() -> int:
    warnings.simplefilter("ignore")
    table = draw(60, 2000)
    whole, five = (
        min(processor_seconds(partial(analyze, *table, select_top=top)) for _ in range(3)) for top in (None, 5)
    )
    holds = report("60 × 2,000: the default / the best five", whole / five, 2, extra=f"{whole:.2f} s")
    seconds = processor_seconds(partial(analyze, *draw(100, 20_000)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    holds &= report("100 × 20,000: peak memory / 1 GB", peak, 1, extra=f"{seconds:.1f} s")
    return not holds


if __name__ == "__main__":
    sys.exit(main())
