"""A belief's models are alike, so the points drawn for one tell of the others too."""

from collections.abc import Sequence

import numpy as np

from bayesgui._core.belief import normalised_exp
from bayesgui._core.densities import EffectiveDensities
from bayesgui._core.estimation.all_pairs import AllPairs
from bayesgui._core.estimation.moments import REPLICATES, Moments, Sampler, leave_one_out


def pool_means(samplers: Sequence[Sampler], found: Sequence[Moments]) -> None:
    """Improves the means in `found`, the samplers' latest, by multiple importance sampling.

    The models share their controls, and so their misfits. Each point is shared out among the models by how likely each
    was to draw it, which is unbiased. The models' differences, which are part of the RMS, lose most of their noise.
    """
    members = [(each, moments) for each, moments in zip(samplers, found, strict=True) if isinstance(each, AllPairs)]
    if len(members) < 2:
        return
    runs = np.array([each.misfits[0].run for each, _ in members])
    densities = EffectiveDensities.of([each.model for each, _ in members], runs / runs.sum())
    for label in np.flatnonzero([control.height for control in members[0][0].controls]).tolist():
        misfits = [each.misfits[label] for each, _ in members]
        points = np.vstack([each.model.classes[label].unwhiten(each.misfits[label].points.T) for each, _ in members])
        replicates = np.concatenate([each.places // each.run for each in misfits])
        values = np.concatenate([each.values for each in misfits])[:, None] * np.eye(REPLICATES)[replicates]
        means = normalised_exp(densities.terms(points)[:, label]) @ values / runs[:, None]
        for (sampler, moments), mean in zip(members, means, strict=True):
            moments.means[:, label] = sampler.controls[label].mean + leave_one_out(mean)
