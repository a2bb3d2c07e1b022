"""The experiment behind the paper's Figure 1, and the values that the paper reports."""

from bayesgui._planning.plans import PAPER_DIMENSIONS, PAPER_FIXED_SAMPLE, plan_from_prior
from bayesgui._study.changing import changed
from bayesgui._study.prior import PaperPrior
from bayesgui._study.records import Design, Plan

TITLE = "The paper's Figure 1"
_BAYES_ERROR = 0.158
_KEYS = ("true_error", "claimed_rms", "sample_size")
_PUBLISHED = {
    Design("lda", PAPER_FIXED_SAMPLE): (0.170, 0.0295, 60),
    Design("lda"): (0.169, 0.029, 62.1),
    Design("obc", PAPER_FIXED_SAMPLE): (0.162, 0.0288, 60),
    Design("obc"): (0.165, 0.0258, 35.8),
}


def figure_one_plan() -> Plan:
    return changed(plan_from_prior(PaperPrior("medium"), PAPER_DIMENSIONS, list(_PUBLISHED)), title=TITLE)


def is_figure_one(plan: Plan) -> bool:
    return plan.title == TITLE and plan.designs == tuple(_PUBLISHED)


def published(design: Design) -> dict[str, float]:
    return {"bayes_error": _BAYES_ERROR, **dict(zip(_KEYS, _PUBLISHED[design], strict=True))}
