"""The calibration of the headline classifier, from the probabilities that it gave held-out specimens."""

from collections.abc import Iterator

import numpy as np

from bayesgui._assessing.assess import cross_validated
from bayesgui._assessing.calibration import Calibration
from bayesgui._assessing.resampling import Trained
from bayesgui._assessing.results import Results
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.sample import Sample


def calibration(sample: Sample, results: Results) -> Iterator[Calibration | None]:
    trained = Trained.of(sample, results.lead)
    if trained.fitted.probabilities is None:
        raise InputError(f"{CLASSIFIERS[results.lead].label} gives no probabilities to calibrate.")
    if (held_out := (yield from cross_validated(trained))) is None:
        raise InputError("There are too few specimens to hold any out, so there is no calibration.")
    chances = np.full(len(sample), np.nan)
    # Each specimen's last turn: the mean of several would be better than any one classifier.
    for fold in held_out.folds:
        assert fold.fitted.probabilities
        chances[fold.tested] = fold.fitted.probabilities(fold.points)[sample.positive]
    tested = ~np.isnan(chances)
    yield Calibration.of(sample, chances[tested], sample.labels[tested] == sample.positive)
