"""A pilot's specimens, summed up as evidence for a study at a site that may read higher or lower throughout."""

from typing import NamedTuple, Self

import numpy as np

from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, has_gaps, varies
from bayesgui._core.automatic_prior import PilotEvidence, fit_automatic, scatters_of
from bayesgui._core.belief import ClassProbability, split_by_class
from bayesgui._core.completion import Completion
from bayesgui._core.gaussian import ClassSummaries
from bayesgui._core.scale import winsorised

FEWEST_IN_A_PILOT = 3  # of a class
_SPREAD_BETWEEN_SITES = 0.3  # of the logarithm of a marker's SD
_OTHER_UNITS = 3.0  # SDs that differ by this factor, or more, say nothing of each other


class PilotSummary(NamedTuple):
    """The classes and terms that a pilot has enough of, on its own scale."""

    classes: Indices
    has_term: Mask
    summaries: ClassSummaries
    means: Matrix  # as the automatic prior shrinks them

    @classmethod
    def of(cls, points: Matrix, labels: Indices) -> Self | None:
        """None if the pilot has no marker in two classes."""
        is_known = ~np.isnan(points)
        measured = np.array([is_known[labels == label].sum(axis=0) for label in range(labels.max(initial=0) + 1)])
        classes = np.flatnonzero(measured.max(axis=1) >= FEWEST_IN_A_PILOT)
        if len(classes) < 2:
            return None
        has_term = (measured[classes] >= FEWEST_IN_A_PILOT).all(axis=0)
        has_term &= np.any([varies(points[labels == label]) for label in classes], axis=0)
        if not has_term.any():
            return None
        rows = np.isin(labels, classes) & is_known[:, has_term].any(axis=1)
        labels = np.searchsorted(classes, labels[rows])
        points = winsorised(points[rows][:, has_term], labels)
        if has_gaps(points):
            summaries = Completion.of(points, labels, len(classes)).summaries
        else:
            summaries = ClassSummaries.of(split_by_class(points, labels, len(classes)))
        return cls(classes, has_term, summaries, _shrunk_means(summaries))

    def evidence_for(self, own: ClassSummaries) -> PilotEvidence:
        """The pilot in the units of the study that `own` sums up."""
        shared, (class_count, size) = self.has_term, own.means.shape
        _, pooled, variances = scatters_of(own)
        factors = _unit_factors(variances[shared], scatters_of(self.summaries)[2], float(pooled.degrees))
        counts, offsets = np.zeros(class_count), np.zeros((class_count, size))
        counts[self.classes] = self.summaries.counts
        offsets[np.ix_(self.classes, shared)] = factors * (self.means - self.means.mean(axis=0))
        degrees = np.maximum(counts - 1, 0)[:, None, None]
        covariances = np.zeros((class_count, size, size))
        covariances[np.ix_(self.classes, shared, shared)] = self.summaries.scatters * np.outer(factors, factors)
        covariances /= np.maximum(degrees, 1)
        if not shared.all():
            # The study itself says how a marker that the pilot lacks follows from the others.
            within = (pooled.matrix + size * np.diag(variances)) / (pooled.degrees + size)
            slopes = np.zeros((size, size))
            slopes[shared] = np.linalg.solve(within[np.ix_(shared, shared)], within[shared])
            own_offsets = (own_means := _shrunk_means(own)) - own_means.mean(axis=0)
            offsets = offsets @ slopes + own_offsets - own_offsets @ slopes
            covariances = slopes.T @ covariances @ slopes + within - slopes.T @ within @ slopes
        return PilotEvidence(offsets, counts, degrees * covariances, shared)


def _shrunk_means(classes: ClassSummaries) -> Matrix:
    posterior = fit_automatic(classes, ClassProbability(np.ones(len(classes.counts)))).posterior
    means = [[belief.mean for belief in model.classes] for model in posterior.gaussians]
    return np.average(means, axis=0, weights=posterior.weights)


def _unit_factors(own_variances: Vector, pilot_variances: Vector, own_degrees: float) -> Vector:
    """What to multiply the pilot's values by. A small difference in spread is partly put down to chance."""
    log_ratios, noise = np.log(own_variances / pilot_variances) / 2, 1 / (2 * own_degrees)
    believed = _SPREAD_BETWEEN_SITES**2 / (_SPREAD_BETWEEN_SITES**2 + noise)
    return np.exp(log_ratios * np.where(np.abs(log_ratios) > np.log(_OTHER_UNITS), 1, believed))
