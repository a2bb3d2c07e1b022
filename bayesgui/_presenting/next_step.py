"""What to do about a verdict."""

from bayesgui._assessing.results import Results
from bayesgui._assessing.stopping import VerdictCode

_STEPS: dict[VerdictCode, str] = {
    "stop": "Next, export the report.",
    "futile": "More specimens will not help. Try other markers, or accept a higher error.",
    "limit": "Report the answer with its range, or allow a larger sample.",
    "unreliable": "First deal with the warning in red.",
    "continue": "Add the next batch, and look again.",
}


def next_step(results: Results) -> str:
    return _STEPS[results.verdict.code]
