"""How far the prior moved the result: what a pilot counted for, and each class's mean before and after."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bayesgui._core.arrays import Matrix
from bayesgui._core.belief import Belief, split_by_class
from bayesgui._core.gaps import observed_means
from bayesgui._core.scale import LogScale
from bayesgui._fitting.sample import Sample
from bayesgui._study.conditions import condition_words

_Z = 1.96


@dataclass(frozen=True)
class PilotUse:
    origin: str  # in words that follow "specimens"
    counts: list[int]  # by class
    worth: float
    lacks: list[str]  # features in use
    is_used: bool  # the prior is the one that borrows

    @property
    def size(self) -> int:
        return sum(self.counts)

    @classmethod
    def of(cls, sample: Sample) -> Self | None:
        if (pilot := sample.pilot) is None:
            return None
        study, is_known = sample.study, ~np.isnan(pilot.points)
        condition, file = study.settings.pilot_on, study.pilot_file
        origin = f"whose {condition_words(condition)}" if condition else f"from {file and file.name}"
        counts = np.bincount(pilot.labels[is_known.any(axis=1)], minlength=len(sample.classes)).tolist()
        lacks = [name for name, column in zip(sample.feature_names, is_known.T, strict=True) if not column.any()]
        worth = min(sample.model.pilot_worth, sum(counts))
        return cls(origin, counts, worth, lacks, study.settings.prior.name == "automatic" and not sample.is_wide)


@dataclass(frozen=True, eq=False)
class TugOfWar:
    """Each class's typical values, in the user's units, by the prior, the specimens and the posterior.

    Each array has the shape (3, classes, features): the value, and the two ends of its 95% interval.
    """

    prior: Matrix  # NaN where it expects nothing
    specimens: Matrix
    posterior: Matrix
    is_numeric: list[bool]  # by feature

    @classmethod
    def of(cls, sample: Sample) -> Self | None:
        model, scale = sample.model, sample.model.scale
        if model.signature or not (model.posterior.gaussians and isinstance(scale, LogScale) and model.counts.all()):
            return None
        groups = split_by_class(model.points, model.labels, len(model.counts))
        spreads = np.sqrt(_averaged(model.posterior, "scatter").diagonal(axis1=1, axis2=2))
        spreads /= np.sqrt(_averaged(model.posterior, "degrees_of_freedom"))[:, None]

        def with_interval(means: Matrix, worths: Matrix) -> Matrix:
            reach = _Z * spreads / np.sqrt(np.where(worths > 0, worths, np.nan))
            return np.array([scale.inverse(means + side * reach) for side in (0, -1, 1)])

        before, after = (
            (_averaged(belief, "mean"), _averaged(belief, "mean_weight")[:, None])
            for belief in (model.prior, model.posterior)
        )
        seen = np.array(list(map(observed_means, groups))), np.array([np.sum(~np.isnan(g), axis=0) for g in groups])
        if pilot := model.pilot_evidence:  # what it expected, however little it was then believed
            expected = pilot.offsets + (seen[0] - pilot.offsets).mean(axis=0)
            before = expected, pilot.counts[:, None] * pilot.has_term
        is_numeric = [feature.is_numeric for feature in model.features]
        return cls(with_interval(*before), with_interval(*seen), with_interval(*after), is_numeric)


def _averaged(belief: Belief, parameter: str) -> Matrix:
    """A parameter of each class, averaged over the members of a mixture."""
    values = [[getattr(each, parameter) for each in model.classes] for model in belief.gaussians]
    return np.average(values, axis=0, weights=belief.weights)
