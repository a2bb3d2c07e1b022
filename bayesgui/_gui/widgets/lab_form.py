"""A form for a class in a scientist's terms: typical values, spreads, a correlation, and how sure those are."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from bayesgui._core.arrays import is_positive_definite
from bayesgui._core.gaussian import Structure
from bayesgui._core.gaussian_priors import LabTerms
from bayesgui._errors import InputError
from bayesgui._gui.widgets.fields import NumberGrid, Row
from bayesgui._gui.widgets.layouts import column
from bayesgui._gui.widgets.slider import Span
from bayesgui._gui.widgets.text import Text
from bayesgui._limits import LARGEST_VALUE
from bayesgui._wording import shortened

_REACH = 4  # of a slider: so many spreads either way, or such a factor in a spread
_MOST_CORRELATION, _WORTHS = 0.95, (0.5, 500.0)
_TIP = "The class's expected mean and standard deviation, in the feature's own units."
_LOG_NOTE = "For a log feature, give the median, and the spread as a fold: 2 means from half to twice."
_LOG_TIP = (
    "On a log scale: the class's expected median, and its spread as a fold. With a fold of 2, two thirds of the "
    "specimens lie between half the median and twice it."
)


def _spans(typical: float, spread: float, is_logged: bool) -> tuple[Span, Span]:
    """How far the sliders of a feature's typical value and spread reach, in the units that its fields show."""
    ends = np.array([typical - _REACH * spread, typical + _REACH * spread, spread / _REACH, spread * _REACH])
    low, high, least, most = (np.exp(ends.clip(-700, 700)) if is_logged else ends).tolist()
    if not low < high:  # the spread is lost in the rounding of the typical value
        low, high = sorted((low / 2, 2 * high))
    return Span(low, high, is_logged), Span(least, max(most, least * 1.01), is_log=True)


def _readable(value: float, spread: float) -> float:
    """A value to the third digit of its spread, unless it is so short that it was probably typed."""
    if math.isclose(value, float(f"{value:.5g}"), rel_tol=1e-9) or not 0 < spread < math.inf:
        return value
    return round(float(value), 2 - math.floor(math.log10(spread)))


class LabForm(QWidget):
    def __init__(
        self, commit: Callable[[LabTerms], object], with_worth: bool = True, with_sliders: bool = False
    ) -> None:
        super().__init__()
        self._commit, self._with_worth, self._with_sliders = commit, with_worth, with_sliders
        self.features, self.overall = NumberGrid(self._set_feature), NumberGrid(self._set_overall)
        self.log_note = Text(_LOG_NOTE, "muted", tip=_LOG_TIP)
        self.setLayout(column(self.features, self.log_note, self.overall))

    @property
    def gesture(self) -> object:
        """That of the slider which is making the present change, if one is."""
        return self.features.gesture or self.overall.gesture

    def show_terms(
        self, terms: LabTerms, names: Sequence[str], logged: Sequence[bool] = (), structure: Structure = "general"
    ) -> None:
        self._structure = structure
        self.terms, self._logged = terms, {at for at, is_logged in enumerate(logged) if is_logged}
        rows = {}
        for at, name in enumerate(names):
            values = np.array([terms.typical[at], terms.spread[at]])
            shown = (np.exp(values.clip(max=700)) if at in self._logged else values).tolist()
            brief = [_readable(value, value if at in self._logged else shown[1]) for value in shown]
            rows[at] = (
                Row(f"{shortened(name, 14)} (log)", brief, _LOG_TIP) if at in self._logged else Row(name, brief, _TIP)
            )
            if self._with_sliders:
                spans = _spans(terms.typical[at], terms.spread[at], at in self._logged)
                rows[at] = rows[at]._replace(sliders=list(zip(shown, spans, strict=True)))
        self.features.show_rows(rows, ["Typical", "Spread"])
        self.log_note.setVisible(bool(self._logged))
        overall = {}
        if structure in ("general", "known") and len(pairs := terms.correlation[np.triu_indices(len(names), 1)]):
            alike = float(np.ptp(pairs)) < 1e-9
            tip = "Between the features within this class; one value stands for every pair."
            blank = "" if alike else f"{pairs.min():.2f} to {pairs.max():.2f}"
            overall["correlation"] = Row("Correlation", [_readable(pairs[0], 1) if alike else None], tip, blank)
        if self._with_worth:
            # A pilot spends one specimen on its mean.
            alike = structure == "known" or -1e-9 < terms.worth - terms.spread_worth < 1 + 1e-9
            tip = "You are as sure of these values as if this many specimens had shown them."
            blank = "" if alike else f"{terms.worth:.3g} and {terms.spread_worth:.3g}"
            overall["worth"] = Row(
                "Worth (specimens)", [_readable(terms.worth, terms.worth) if alike else None], tip, blank
            )
        if self._with_sliders:
            least = -_MOST_CORRELATION / max(len(names) - 1, 1)
            worths = Span(min(_WORTHS[0], terms.worth), max(_WORTHS[1], terms.worth), is_log=True)
            typical = float(terms.correlation[0, -1])
            sliders = {"correlation": (typical, Span(least, _MOST_CORRELATION)), "worth": (terms.worth, worths)}
            overall = {key: each._replace(sliders=[sliders[key]]) for key, each in overall.items()}
        self.overall.show_rows(overall)

    def _set_feature(self, feature: int, place: int, value: float) -> None:
        if feature in self._logged:
            what, least = (("median", 0), ("fold", 1))[place]
            if value <= least:
                raise InputError(f"On a log scale, a {what} must be above {least}.")
            value = math.log(value)
        if place == 1 and not 1 / LARGEST_VALUE < value < LARGEST_VALUE:
            raise InputError("A spread must be above 0.")
        values = [self.terms.typical[feature], self.terms.spread[feature]]
        values[place] = value
        terms = self.terms.with_feature(feature, *values)
        is_common = self._structure == "spherical"
        self._change(replace(terms, spread=np.full_like(terms.spread, values[1])) if is_common else terms)

    def _set_overall(self, key: str, place: int, value: float | None) -> None:
        if value is None:
            return
        if key == "worth":
            if value <= 0:
                raise InputError("A prior must be worth more than 0 specimens. For none, choose the flat prior.")
            self._change(replace(self.terms, worth=value, spread_worth=value))
            return
        size = len(self.terms.typical)
        correlation = value + (1 - value) * np.eye(size)
        if not is_positive_definite(correlation):
            raise InputError(f"The correlation must lie between {-1 / (size - 1):.2g} and 1.")
        self._change(replace(self.terms, correlation=correlation))

    def _change(self, terms: LabTerms) -> None:
        self._commit(terms)
        self.terms = terms
