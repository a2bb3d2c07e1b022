"""The one way in which a report says that there is an effect: with the evidence, and only if that is enough.

The first question is whether the markers separate the classes at all. Until they are shown to, any other claim needs
ten times the evidence, so that a study of noise with many analyses seldom claims anything.
"""

from dataclasses import dataclass, field

from bayesgui._assessing.covariates import LEVEL
from bayesgui._assessing.diagnostics import IntervalEstimate
from bayesgui._wording import p_is, p_text


@dataclass(frozen=True)
class Claims:
    has_separation: bool
    made: list[str] = field(default_factory=list)

    @property
    def level(self) -> float:
        return LEVEL if self.has_separation else LEVEL / 10

    def by_test(self, p: float, claim: str, otherwise: str = "") -> str:
        """The claim, or else its denial, with the p-value. Without a denial, nothing is said."""
        words = self._either(p < self.level, claim, otherwise)
        return words and f"{words} ({p_is(p_text(p))})"

    def by_interval(self, estimate: IntervalEstimate, above: float, claim: str, otherwise: str) -> str:
        """The claim if the whole interval is `above` a value, or else its denial. Each has {} for the estimate."""
        is_shown = self.has_separation and estimate.interval[0] > above
        return self._either(is_shown, claim, otherwise).replace("{}", estimate.text)

    def over_range(self, ends: tuple[float, float] | None, claim: str, otherwise: str) -> str:
        """The claim for the range over which an interval bears it out, which takes the place of {}."""
        span = f"{ends[0]:.0%} to {ends[1]:.0%}" if ends else ""
        return self._either(self.has_separation and ends is not None, claim, otherwise).replace("{}", span)

    def _either(self, is_shown: bool, claim: str, otherwise: str) -> str:
        if is_shown:
            self.made.append(claim)
        return claim if is_shown else otherwise
