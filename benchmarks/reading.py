"""Time the table reader against pandas, and check that it scales linearly.

python benchmarks/reading.py [CSV]

Without a file it generates one shaped like the Golub leukaemia data: 72 specimens, 7,129 genes and a class.
"""

from measuring import report  # isort: skip

import argparse
import sys
import tempfile
import timeit
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas  # type: ignore[import-untyped]

from bayesgui._formats.tables.reader import read_table

SCALE = 10


def generated(specimens: int = 72, genes: int = 7129) -> bytes:
    random = np.random.default_rng(0)
    frame = pandas.DataFrame(random.normal(600, 2000, (specimens, genes)).astype(int)).add_prefix("gene_")
    return frame.assign(CLASS=random.integers(1, 3, specimens)).to_csv(index=False).encode()


def seconds(read: Callable[[Path], object], path: Path) -> float:
    return timeit.timeit(lambda: read(path), number=1)


def peak_megabytes(path: Path) -> float:
    tracemalloc.start()
    read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", nargs="?", type=Path, help="a comma-separated table with its header on the first line")
    source = parser.parse_args().csv
    header, *rows = (source.read_bytes() if source else generated()).splitlines()

    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        small.write_bytes(b"\n".join([header, *rows]))
        large.write_bytes(b"\n".join([header, *rows * SCALE]))
        # In turns, so that a busy spell on the machine slows all three alike.
        runs = [(read_table, small), (pandas.read_csv, small), (read_table, large)]
        ours, theirs, ours_large = np.median([[seconds(*run) for run in runs] for _ in range(7)], axis=0)
        memory, memory_large = peak_megabytes(small), peak_megabytes(large)

    held = [
        report("read_table / pandas.read_csv", ours / theirs, 2, extra=f"{ours:.2f} s and {theirs:.2f} s"),
        report(f"time at {SCALE} times the rows", ours_large / ours, SCALE, extra=f"{ours_large:.2f} s"),
        report(f"peak memory at {SCALE} times the rows", memory_large / memory, SCALE, extra=f"{memory_large:.0f} MB"),
    ]
    return not all(held)


if __name__ == "__main__":
    sys.exit(main())
