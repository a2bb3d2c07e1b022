"""The prior in a sentence."""

import numpy as np

from bayesgui._fitting.model import Model
from bayesgui._fitting.priors import PRIORS
from bayesgui._study.prior import AutomaticPrior
from bayesgui._wording import by_class, listed, percent


def describe_prior(model: Model) -> str:
    """What the prior is and, where it had a choice, what it chose for these specimens."""
    sentences = [PRIORS[model.spec.name].meaning]
    if isinstance(model.spec, AutomaticPrior):
        posterior = model.posterior
        shared = float(posterior.weights @ np.array([each.shared for each in posterior.gaussians]))
        spreads = "the same spread" if shared >= 0.5 else "different spreads"
        sentences.append(
            f"Here it gives the classes {spreads} ({percent(min(max(shared, 1 - shared), 0.99), 0)} of its weight)."
        )
    if logged := model.logged_features:
        sentences.append(f"It uses a log scale for {listed(logged)}.")
    return " ".join(sentences)


def describe_class_probability(model: Model) -> str:
    shares = model.posterior.class_probability
    each = by_class(model.class_names, [percent(share, 0) for share in shares.mean])
    return f"The classes' shares are {'taken as known' if shares.known else 'learnt from the sample'} ({each})."
