"""The table of extras: the costly parts of an analysis, which are worked out only when asked for."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from bayesgui._analysis.contrasts import contrasts
from bayesgui._analysis.curves import calibration, decision_curves, roc, thresholds
from bayesgui._analysis.feature_importance import feature_importance, panel_sizes
from bayesgui._analysis.overview import overview
from bayesgui._analysis.results import Results
from bayesgui._analysis.robustness import robustness
from bayesgui._analysis.single_markers import markers
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._stopping.forecast import forecast
from bayesgui._stopping.history import history
from bayesgui._study.study import Study

Extra: TypeAlias = Any  # what one of the jobs below yields, or `Unavailable`


@dataclass(frozen=True)
class Unavailable:
    """Stands in for an extra that this study cannot have."""

    reason: str


# The window works them out in this order. The names are public.
EXTRAS: dict[str, Callable[[Sample, Results], Iterator[Extra | None]]] = {
    "forecast": lambda sample, results: forecast(sample, results.present),
    "history": lambda sample, results: history(sample, results.lead, results.headline.estimate, results.verdict),
    "thresholds": thresholds,
    "roc": roc,
    "sensitivity": robustness,  # to the prior
    "roles": feature_importance,
    "sizes": panel_sizes,
    "markers": lambda sample, results: markers(sample.study),
    "calibration": calibration,
    "decision-curve": decision_curves,
    "overview": lambda sample, results: overview(sample.study),
    "contrasts": lambda sample, results: contrasts(sample.study),
}


def with_implied(extra_names: Iterable[str], study: Study) -> list[str]:
    """These extras, and the main table of a study that has contrasts."""
    return list(dict.fromkeys([*extra_names, *(["contrasts"] if study.settings.contrasts else [])]))


def compute_extra(extra_name: str, study: Study, results: Results) -> Iterator[Extra | None]:
    """Ever fuller versions of one extra, given the study's results as far as their verdict."""
    if extra_name not in EXTRAS:
        raise InputError(f"There is no extra called {extra_name!r}. Choose from {', '.join(EXTRAS)}.")
    try:
        yield from EXTRAS[extra_name](Sample.of(study), results)
    except InputError as error:
        yield Unavailable(str(error))
