"""How well do my markers separate the groups, how sure is that, and can I stop collecting?

The names in `__all__` are the whole public interface. Modules that start with an underscore may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bayesgui._api.analysis import Analysis
    from bayesgui._api.arrays import analyze
    from bayesgui._api.classifier import OptimalBayesianClassifier
    from bayesgui._api.estimation import ErrorEstimate, estimate_error
    from bayesgui._api.planning import plan
    from bayesgui._api.prior import Prior
    from bayesgui._api.study import Study
    from bayesgui._errors import InputError

__version__ = "0.4.0"
__all__ = [
    "Analysis",
    "ErrorEstimate",
    "InputError",
    "OptimalBayesianClassifier",
    "Prior",
    "Study",
    "analyze",
    "estimate_error",
    "plan",
]

# Loaded on first use, so that the window does not wait for scikit-learn.
_HOMES = {
    "Analysis": "_api.analysis",
    "analyze": "_api.arrays",
    "Study": "_api.study",
    "OptimalBayesianClassifier": "_api.classifier",
    "ErrorEstimate": "_api.estimation",
    "estimate_error": "_api.estimation",
    "plan": "_api.planning",
    "Prior": "_api.prior",
    "InputError": "_errors",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'bayesgui' has no attribute {name!r}")
    return getattr(import_module(f"bayesgui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
