"""What to do about a verdict."""

from bayesgui._assessing.results import Results
from bayesgui._assessing.stopping import VerdictCode
from bayesgui._presenting.stopping_words import goal_advice
from bayesgui._wording import chance_text

_STEPS: dict[VerdictCode, str] = {
    "stop": "Next, export the report.",
    "futile": "More specimens will not help. Try other markers, or ask less of them.",
    "limit": "Report the answer with its range, or allow a larger sample.",
    "unreliable": "First deal with the warning in red.",
    "continue": "That is by limits on error and uncertainty. Add a batch, or set a goal under When to stop.",
}


def next_step(results: Results) -> str:
    verdict = results.verdict
    if verdict.code == "continue" and results.is_locked:
        return "While the classifier is locked, further specimens test it, and do not change this verdict."
    if verdict.probability is None or verdict.code != "continue":
        return _STEPS[verdict.code]
    chance = chance_text(verdict.probability, results.settings.stopping.certainty)
    return f"The goal holds with a probability of {chance}. {goal_advice(results)}".strip()
