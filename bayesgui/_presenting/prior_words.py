"""Each prior in words: what it means, and how the methods name it."""

from typing import NamedTuple, get_args

from bayesgui._core.gaussian import Structure
from bayesgui._study.prior import Information, PriorName, PriorSpec, structure_of

PAPER_PRIOR_NOTE = (
    "This prior is Dalton's, for values near 0 with a spread of 0.17. It is meant for simulation and practice."
)


class PriorWords(NamedTuple):
    meaning: str
    in_methods: str


PRIORS: dict[PriorName, PriorWords] = {
    "automatic": PriorWords(
        "The automatic prior takes its scale from the specimens, and doubts that the classes differ until they show "
        "it.",
        "a weighted mixture of normal-inverse-Wishart priors, scaled and weighted on the data "
        "(BayesGUI's automatic prior)",
    ),
    "gaussian": PriorWords(
        "The prior is used exactly as stated.",
        "a stated {family} prior",
    ),
    "flat": PriorWords(
        "A flat prior expects the classes to differ enormously, so it is optimistic in small samples.",
        "a flat (improper) prior",
    ),
    **{
        name: PriorWords(
            PAPER_PRIOR_NOTE,
            f"the {name}-information normal-inverse-Wishart prior of Dalton",
        )
        for name in get_args(Information)
    },
    "binned": PriorWords(
        "The features are cut into bins, and each class is thought equally likely to fall in any of them.",
        "a uniform Dirichlet prior",
    ),
    "discrete": PriorWords("The prior's bin weights are used exactly as stated.", "a stated Dirichlet prior"),
}


class StructureWords(NamedTuple):
    choice: str
    covariance: str  # follows "a shared" or "its own"
    prior: str


STRUCTURES: dict[Structure, StructureWords] = {
    "general": StructureWords("Spreads and correlations are learnt", "covariance", "normal-inverse-Wishart"),
    "diagonal": StructureWords("The markers are independent", "diagonal covariance", "normal-inverse-χ²"),
    "spherical": StructureWords("Independent, and all of one spread", "spherical covariance", "normal-inverse-χ²"),
    "known": StructureWords("I know the assay's SD", "known covariance", "normal"),
}


def prior_in_methods(prior: PriorSpec) -> str:
    return PRIORS[prior.name].in_methods.format(family=STRUCTURES[structure_of(prior)].prior)
