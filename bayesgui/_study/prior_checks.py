"""Whether a prior makes sense by itself, whatever the data."""

import math
from collections.abc import Sequence

import numpy as np

from bayesgui._errors import InputError
from bayesgui._study.prior import ClassShares, PriorSpec, StatedBins, StatedPrior, logged_by


def checked_prior(prior: PriorSpec) -> PriorSpec:
    """Return `prior` if it makes sense by itself, whatever the data."""
    if isinstance(prior, StatedPrior | StatedBins):
        if len(prior.classes) < 2:
            raise InputError("A prior must state at least two classes under 'classes'.")
        for name in prior.classes:
            fault = _gaussian_fault(prior, name) if isinstance(prior, StatedPrior) else _discrete_fault(prior, name)
            if fault:
                raise InputError(f"In the prior of '{name}', {fault}.")
    if strays := set(logged_by(prior)) - set(prior.features or ()):
        raise InputError(f"The prior puts '{min(strays)}' on a log scale, so it must name it under 'features'.")
    if prior.class_probability is not None:
        _check_shares(prior.class_probability, prior.stated_classes)
    return prior


def _discrete_fault(prior: StatedBins, name: str) -> str:
    weights, first = prior.classes[name], next(iter(prior.classes.values()))
    if not weights or len(weights) != len(first):
        return "give bin_weights, as many for every class"
    return "" if all(0 <= weight < math.inf for weight in weights) else "bin weights cannot be negative"


def _gaussian_fault(prior: StatedPrior, name: str) -> str:
    stated, first = prior.classes[name], next(iter(prior.classes.values()))
    size = max(len(prior.features or first.mean), 1)
    if {len(stated.mean), len(stated.scatter), *map(len, stated.scatter)} != {size}:
        return f"the mean needs {size} values and the scatter {size} by {size}, one for each feature"
    scatter = np.array(stated.scatter)
    if not np.isfinite([*stated.mean, stated.mean_weight, stated.degrees_of_freedom, *scatter.flat]).all():
        return "every number must be finite"
    if stated.mean_weight < 0:
        return "the weight of the mean cannot be negative"
    if (scatter.diagonal() < 0).any():
        return "the diagonal of the scatter cannot be negative"
    spreads = np.sqrt(scatter.diagonal())
    correlations = scatter / np.maximum(np.outer(spreads, spreads), 1e-200)
    if not np.allclose(correlations, correlations.T):
        return "the scatter must be symmetric"
    if np.linalg.eigvalsh(correlations)[0] < -1e-9:
        return "the scatter implies impossible correlations; make its off-diagonal entries smaller"
    if prior.shared and (stated.scatter != first.scatter or stated.degrees_of_freedom != first.degrees_of_freedom):
        return "the scatter and degrees of freedom must equal those of the other classes, as the covariance is shared"
    return ""


def _check_shares(shares: ClassShares, class_names: Sequence[str]) -> None:
    if bool(shares.known) == bool(shares.dirichlet):
        raise InputError("Give the class probability either as 'known' or as 'dirichlet'.")
    if not all(0 < weight < math.inf for weight in shares.weights.values()):
        raise InputError("Every class probability or Dirichlet weight must be above 0.")
    if shares.known and abs((total := sum(shares.known.values())) - 1) > 0.002:
        raise InputError(f"The known class probabilities add up to {total:g}; they must add up to 1.")
    if missing := set(class_names) - set(shares.weights):
        raise InputError(f"The class probability leaves out '{min(missing)}'.")
