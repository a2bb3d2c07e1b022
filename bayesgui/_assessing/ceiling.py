"""The ceiling: the error that a classifier would reach with the same markers and unlimited specimens."""

import numpy as np

from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._assessing.resampling import Refittable, error_of
from bayesgui._core.estimation.estimate import LossPosterior

# The error on new specimens and that on the training specimens close in on the ceiling from either side.
SHARE_TO_LEARN = 0.4  # of the gap between them
SURE_SIGNAL = 0.2  # of the error of guessing. An estimate closer to guessing than that promises less, as noise would


def ceiling_of(refittable: Refittable, error: LossPosterior) -> IntervalEstimate:
    shares, cut_off = refittable.sample.model.class_shares, refittable.fitted.cut_off
    gap = max(error.mean - error_of(refittable.confusion, shares), 0)
    if cut_off and cut_off.marker and cut_off.rule.is_given and not refittable.sample.is_selected:
        gap = 0  # nothing is learnt
    signal = float(np.clip((1 - error.mean / (1 - shares.max())) / SURE_SIGNAL, 0, 1))
    (low, high), room = error.interval, SHARE_TO_LEARN * gap
    value = error.mean - signal * room
    return IntervalEstimate(value, (low * (1 - room / error.mean) if room else low, high - (error.mean - value) / 2))
