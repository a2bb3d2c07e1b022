"""In words: what a pilot counted for, and what unlimited specimens would bring."""

from bayesgui._analysis.results import Estimated, PilotUse, Results
from bayesgui._wording import counted, is_journal_style, listed


def pilot_worth(pilot: PilotUse) -> int:
    return min(round(pilot.worth) if pilot.worth < 20 else 5 * round(pilot.worth / 5), pilot.size)


def pilot_sentence(results: Estimated) -> str:
    if (pilot := results.pilot) is None:
        return ""
    whose = f"The pilot's {counted(pilot.size, results.unit)}"
    if results.is_wide:
        return f"{whose} are not used, as a signature does not borrow. A small panel would."
    if not pilot.is_used:
        return f"{whose} are not used, as only the automatic prior borrows from them."
    if pilot.lacks == results.features or not pilot.size:
        return "The pilot has nothing on these markers and classes, so it is not used."
    own = "the study's own" if is_journal_style() else "yours"
    if worth := pilot_worth(pilot):
        sentences = [f"{whose} count for about {worth:,} of {own}."]
    else:
        sentences = [f"{whose} count for none of {own}, as they disagree with them."]
    if pilot.lacks:
        sentences.append(f"It lacks {listed(pilot.lacks)}.")
    if (results.cut_off.base if results.cut_off else results.lead) != "obc":
        sentences.append("Only the optimal Bayesian classifier borrows from it, and that does not lead.")
    return " ".join(sentences)


def ceiling_sentence(results: Results) -> str:
    """Whether to collect more specimens or to look for better markers, in the headline's own numbers."""
    error, ceiling = results.headline.estimate.overall.mean, results.ceiling.value
    if results.is_doubtful or results.is_locked or error < 0.02:
        return ""
    now, best = round(100 * error), round(100 * ceiling)
    advice = "Doing better than that takes another marker."
    if results.settings.stopping.goal:  # which more specimens may well meet
        advice = ""
    if now == best:
        return f"More specimens would leave the overall error near {now} in 100. {advice}".strip()
    return f"More specimens would bring {now} in 100 down to about {best}. {advice}".strip()
