"""A default analysis with follow-up: against one with plain classes, and against one of ten times the people."""

import sys
import warnings
from functools import partial

import numpy as np
from measuring import processor_seconds, report

from bayesgui import analyze


def seconds(count: int, has_follow_up: bool, **options: object) -> float:
    rng = np.random.default_rng(0)
    markers = rng.standard_normal((count, 5))
    events, lost = rng.exponential(8 * np.exp(-markers[:, :2].sum(axis=1))), rng.uniform(0, 12, count)
    if has_follow_up:
        options |= {"time": np.minimum(events, lost), "horizon": 5, "positive_class": 1}
    return min(processor_seconds(partial(analyze, markers, (events <= lost) * 1, **options)) for _ in range(3))


def main() -> int:
    warnings.simplefilter("ignore")
    # Leave-one-out is skipped with follow-up, so it is left out of the yardstick too.
    plain, followed = seconds(300, False, estimators=["training", "cv"]), seconds(300, True)
    holds = report("300 × 5: with follow-up / plain classes", followed / plain, 2, extra=f"{followed:.2f} s")
    holds &= report("3,000 people / 300", seconds(3000, True) / followed, 12)
    return not holds


if __name__ == "__main__":
    sys.exit(main())
