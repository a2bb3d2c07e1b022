"""What can be said of the fitted classifiers in words and equations."""

from dataclasses import dataclass, replace
from typing import Self

from bayesgui._fitting.closed_form import base_of, has_closed_form
from bayesgui._fitting.equation import Equation, equation_of
from bayesgui._fitting.fitted import Fitted
from bayesgui._fitting.polynomial import is_linear
from bayesgui._fitting.sample import Sample
from bayesgui._fitting.stretches import Stretch, stretches_of
from bayesgui._study.settings import ClassifierName


@dataclass(frozen=True, eq=False)
class PlainRule:
    stretches: tuple[Stretch, ...]  # of the headline classifier, if it has one marker and no cut-off on that
    equations: dict[ClassifierName, Equation]  # of each linear classifier so far
    has_calculator: bool

    @classmethod
    def of(cls, sample: Sample, lead: ClassifierName, fitted: Fitted) -> Self:
        name, base = base_of(sample, lead, fitted)
        on_marker = fitted.cut_off and fitted.cut_off.marker is not None
        return cls(
            stretches=() if on_marker else stretches_of(sample, fitted),
            equations={},
            has_calculator=has_closed_form(sample, name, base, fitted.cut_off),
        ).including(sample, name, base)

    def including(self, sample: Sample, name: ClassifierName, fitted: Fitted) -> Self:
        """With this classifier's equation, if it has one."""
        if name in self.equations or not is_linear(name, fitted):
            return self
        return replace(self, equations={**self.equations, name: equation_of(sample, name, fitted)})
