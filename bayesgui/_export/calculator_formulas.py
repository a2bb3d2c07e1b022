"""A classifier as one row of spreadsheet formulas, and the numbers that they refer to.

Only functions that Excel 2007 has are used, and none needs to be entered as an array. No name of the user's is ever
part of a formula: it is a cell of text, to which the formula refers.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

from bayesgui._core.bins import Binning
from bayesgui._core.scale import CodedScale, LogScale
from bayesgui._fitting.closed_form import BinTable, ClosedForm, Mixtures, Scores, StudentT
from bayesgui._fitting.equations import term_names
from bayesgui._fitting.polynomials import Polynomial
from bayesgui._fitting.sample import Sample
from bayesgui._presenting.prognosis_words import horizon_words
from bayesgui._study.predictor import FAR_OUTSIDE, INDETERMINATE
from bayesgui._wording import given

PARAMETER_SHEET = "Parameters"
ROW = "{row}"  # stands for the row's number
NO_CALL = "no call: a value is missing, is not a number or is out of reach"
_NO_CALL_WITH_CATEGORIES = "no call: a value is missing, or is neither a number nor one of the categories"


class Column(NamedTuple):
    heading: str
    formula: str


class Parameter(NamedTuple):
    title: str
    top: int  # its first row, from 0. The title is in the first column
    cells: NDArray[Any]


@dataclass(frozen=True)
class _Cells:
    """A run of adjacent cells in a specimen's row."""

    first: int
    count: int

    def __getitem__(self, position: int) -> str:
        return f"${xl_col_to_name(self.first + position)}{ROW}"

    def __str__(self) -> str:
        return f"{self[0]}:{self[self.count - 1]}"


class Formulas:
    """The formulas of one row, whose columns are the specimen's name, its values, `answers`, a gap, and `working`."""

    def __init__(self, sample: Sample, form: ClosedForm) -> None:
        self._sample, self._form, self._names = sample, form, sample.class_names
        self.parameters: list[Parameter] = []
        self.working: list[Column] = []
        others = [label for label in range(len(self._names)) if label != sample.positive]
        self.shown_classes = [] if form.chances is None else [sample.positive, *others]
        is_own_mix = sample.study.settings.prevalence == "sample" and not sample.model.class_probability.known
        prevalence = sample.prevalence if self.shown_classes and not is_own_mix else None
        self.has_prevalence = prevalence is not None
        self.first_working = len(sample.features) + len(self.shown_classes) + (prevalence is not None) + 4
        self._classes = self._parameter("Classes", self._names)
        self._parameter("Markers, as the model sees them", term_names(sample))

        self._values = self._add(self._terms([self._value(column) for column in range(len(sample.features))]))
        self._complete = self._add([Column("Complete?", f"COUNT({self._values})={self._values.count}")])[0]
        chances, call = self._binned(form.chances) if isinstance(form.chances, BinTable) else self._scored(form.chances)
        mix = "" if prevalence is None else " in the study's mix"
        follow_up = sample.study.settings.follow_up
        by_then = f" {horizon_words(follow_up.column, follow_up.horizon)}" if follow_up else ""
        self.answers = [
            Column("Call", self._if_complete(call)),
            *([] if prevalence is None else [self._at_prevalence(chances[sample.positive], prevalence)]),
            *(
                Column(f"P({self._names[at]}){by_then}{mix}", self._if_complete(chances[at]))
                for at in self.shown_classes
            ),
            Column("Note", self._note()),
        ]

    def _at_prevalence(self, chance: str, prevalence: float) -> Column:
        model, positive = self._sample.model, self._sample.positive
        is_classical = isinstance(self._form.chances, Polynomial)
        share = (model.class_shares if is_classical else model.posterior.class_probability.mean)[positive]
        factor = self._parameter(
            "Odds at the prevalence, over the study's", prevalence / (1 - prevalence) * (1 / share - 1)
        )
        heading = f"P({self._names[positive]}) at a prevalence of {given(prevalence)}"
        return Column(heading, self._if_complete(f"{factor}*{chance}/({factor}*{chance}+1-{chance})"))

    def categories(self, column: int) -> tuple[str, ...]:
        """What may be typed for a feature, if it is not any number."""
        model = self._sample.model
        if isinstance(self._form.chances, BinTable) and isinstance(model.scale, LogScale):  # it holds the bin's number
            return model.features[column].levels or tuple(map(str, range(len(self._form.chances.calls))))
        return tuple(model.features[column].levels[code] for code in self._codes(column))

    def _codes(self, column: int) -> Sequence[int]:
        """The codes of what may be typed for a feature. A category that no training specimen had gets no call."""
        model = self._sample.model
        if isinstance(model.scale, CodedScale) and (seen := model.scale.indicators.get(column)):
            return sorted([seen.reference, *seen.levels])
        holds_bin = isinstance(self._form.chances, BinTable) and isinstance(model.scale, LogScale)
        return range(len(self.categories(column) if holds_bin else model.features[column].levels))

    def _terms(self, values: list[Column]) -> list[Column]:
        """The model's terms, from the features' values: a category's code becomes its indicators."""
        if not isinstance(scale := self._sample.model.scale, CodedScale):
            return values
        codes = {feature: self._add([values[feature]])[0] for feature in scale.indicators}
        return [
            values[at] if level is None else Column(name, f'IF({codes[at]}="","",IF({codes[at]}={level},1,0))')
            for (at, level), name in zip(scale.terms, term_names(self._sample), strict=True)
        ]

    def _parameter(self, title: str, values: Any) -> str:
        """Puts a number, a row or a matrix on the sheet of parameters, and returns the reference to it."""
        cells, last = np.atleast_2d(np.array(values, object)), self.parameters[-1] if self.parameters else None
        top = last.top + len(last.cells) if last else 0
        self.parameters.append(Parameter(title, top, cells))
        return f"{PARAMETER_SHEET}!{xl_range_abs(top, 1, top + len(cells) - 1, cells.shape[1])}"

    def _add(self, columns: list[Column]) -> _Cells:
        cells = _Cells(self.first_working + len(self.working), len(columns))
        self.working += columns
        return cells

    def _if_complete(self, formula: str) -> str:
        """Make a formula show nothing if the specimen is incomplete, or if an absurd value overflows."""
        return f'IF({self._complete},IFERROR({formula},""),"")'

    def _by_class(self, title: str, formulas: dict[int, str]) -> _Cells:
        """Add a column for each class. Errors are kept, as MAX would pass over a blank and give a wrong call."""
        return self._add(
            [
                Column(f"{title} of {self._names[label]}", f'IF({self._complete},{formula},"")')
                for label, formula in formulas.items()
            ]
        )

    def _value(self, column: int) -> Column:
        name, typed, scale = self._sample.feature_names[column], _input_cell(column), self._sample.model.scale
        if categories := self.categories(column):
            # In a cell of its own, since within SUMPRODUCT Excel takes ROW() for an array.
            typed = self._add([Column(f"{name}, as text", f'{typed}&""')])[0]
            matches = f"EXACT({self._parameter(f'Categories of {name}', [[each] for each in categories])},{typed})"
            codes = self._parameter("Their codes", np.array(self._codes(column))[:, None])
            return Column(
                f"Code of {name}", f'IFERROR(IF(SUMPRODUCT(--{matches})=1,SUMPRODUCT({matches}*{codes}),""),"")'
            )
        value = typed
        if isinstance(scale, LogScale) and scale.logged[column]:
            floor = self._parameter(f"Floor of {name}, below which its logarithm is a line", scale.floors[column])
            value = f"IF({typed}>={floor},LN({typed}),LN({floor})+{typed}/{floor}-1)"
        return Column(term_names(self._sample)[column], f'IF(ISNUMBER({typed}),{value},"")')

    def _binned(self, table: BinTable) -> tuple[list[str], str]:
        """The formulas of the probabilities and of the call."""
        scale, place = self._sample.model.scale, self._values[0]
        if isinstance(scale, Binning):
            place = "0"
            for column, (name, edges) in enumerate(zip(self._sample.feature_names, scale.edges, strict=True)):
                if len(edges):
                    below = f"{self._parameter(f'Edges of the bins of {name}', edges[:, None])}<{self._values[column]}"
                    place = f"({place})*{len(edges) + 1}+SUMPRODUCT(--({below}))"
        row = self._add([Column("Bin", self._if_complete(f"{place}+1"))])[0]
        rows = self._parameter("By bin: each class's probability, and the number of the class called", _bin_rows(table))
        chances = [f"INDEX({rows},{row},{label + 1})" for label in range(len(self._names))]
        if self._form.rule_out:
            binned = self._by_class("Probability", dict(enumerate(chances)))
            return chances, self._call(binned, binned)
        return chances, f"INDEX({self._classes},INDEX({rows},{row},{len(self._names) + 1}))"

    def _scored(self, form: Scores | None) -> tuple[list[str], str]:
        """The formulas of the probabilities and of the call."""
        if form is None:
            return [], self._call(None, None)
        scores, labels = self._scores(form, "Log score"), range(len(self._names))
        if tempering := self._form.tempering:
            slope = self._parameter("Slope of the calibration", tempering.slope)
            form_of = "2*ASINH(({})/2)" if tempering.bends else "({})"
            calibrated = {label: f"{slope}*" + form_of.format(f"{scores[label]}-MAX({scores})") for label in labels}
            scores = self._by_class("Calibrated log score", calibrated)
        shares = {
            label: f"EXP({scores[label]}-MAX({scores}))/SUMPRODUCT(EXP({scores}-MAX({scores})))" for label in labels
        }
        chances = self._by_class("Probability", shares)
        merits = self._scores(self._form.deciding, "Deciding score") if self._form.deciding else scores
        if self._form.costs is not None:
            costs = {
                label: self._parameter(
                    f"Cost of calling {self._names[label]}, by true class", self._form.costs[:, label]
                )
                for label in labels
            }
            merits = self._by_class(
                "Minus the cost", {at: f"-SUMPRODUCT({chances},{row})" for at, row in costs.items()}
            )
        return [chances[label] for label in labels], self._call(merits, chances)

    def _call(self, merits: _Cells | None, chances: _Cells | None) -> str:
        cut_off, positive = self._form.cut_off, self._sample.positive
        if cut_off is None:
            return f"INDEX({self._classes},MATCH(MAX({merits}),{merits},0))"
        others = [label for label in range(len(self._names)) if label != positive]
        place = str(others[0] + 1)
        if merits and len(others) > 1:
            rest = self._by_class("If negative, merit", {label: merits[label] for label in others})
            place = f"CHOOSE(MATCH(MAX({rest}),{rest},0),{','.join(str(label + 1) for label in others)})"
        if chances and cut_off.marker is None:
            tested = chances[positive]
        else:
            tested = self._values[0] if cut_off.levels else _input_cell(0)
        beyond, negative = f"{tested}{'>' if cut_off.sign > 0 else '<'}", f"INDEX({self._classes},{place})"
        if rule_out := self._form.rule_out:
            negative = (
                f'IF({beyond}{self._parameter("Cut-off to rule out", rule_out.value)},"{INDETERMINATE}",{negative})'
            )
        is_positive = f"{beyond}{self._parameter('Cut-off', cut_off.value)}"
        return f"IF({is_positive},INDEX({self._classes},{positive + 1}),{negative})"

    def _scores(self, form: Scores, title: str) -> _Cells:
        formulas = self._mixture_scores(form) if isinstance(form, Mixtures) else self._polynomial(form)
        return self._by_class(title, dict(enumerate(formulas)))

    def _polynomial(self, form: Polynomial) -> list[str]:
        offsets, formulas = f"{self._values}-{self._parameter('Centre', form.centre)}", []
        for label, name in enumerate(self._names):
            formula = self._parameter(f"{name}: score at the centre", form.constants[label])
            formula += f"+SUMPRODUCT({offsets},{self._parameter(f'{name}: slopes', form.slopes[label])})"
            if form.curvatures is not None:
                curvatures = self._parameter(f"{name}: curvatures", form.curvatures[label])
                formula += f"+SUMPRODUCT(MMULT({offsets},{curvatures}),{offsets})"
            formulas.append(formula)
        return formulas

    def _mixture_scores(self, form: Mixtures) -> list[str]:
        formulas = []
        for name, terms in zip(self._names, form.by_class, strict=True):
            cells = self._add([self._student_t_column(f"{name}, prior {at}", each) for at, each in enumerate(terms, 1)])
            formulas.append(f"MAX({cells})+LN(SUMPRODUCT(EXP({cells}-MAX({cells}))))")
        return formulas

    def _student_t_column(self, title: str, term: StudentT) -> Column:
        peak, power, centre, whitener = (self._parameter(f"{title}: {key}", each) for key, each in vars(term).items())
        distance = f"SUMPRODUCT(MMULT({self._values}-{centre},{whitener})^2)"
        return Column(f"Log density of {title}", f'IF({self._complete},{peak}-{power}*LN(1+{distance}),"")')

    def _note(self) -> str:
        low, high = self._sample.usual_range
        size = len(self._sample.features)
        below = f"{self._values}<{self._parameter('Flagged below', low)}"
        above = f"{self._values}>{self._parameter('Flagged above', high)}"
        typed, call = f"INDEX($B:${xl_col_to_name(size)},ROW(),0)", _Cells(size + 1, 1)[0]
        refusal = _NO_CALL_WITH_CATEGORIES if any(map(self.categories, range(size))) else NO_CALL
        flag = f'IF(SUMPRODUCT(({below})+({above}))>0,"{FAR_OUTSIDE}","")'
        return f'IF(COUNTA({typed})=0,"",IF({call}="","{refusal}",{flag}))'


def _input_cell(column: int) -> str:
    """A reference to an input cell, by INDEX.

    A plain reference would follow a cell that is cut and pasted, and give one specimen another's call.
    """
    letter = xl_col_to_name(column + 1)
    return f"INDEX(${letter}:${letter},ROW())"


def _bin_rows(table: BinTable) -> NDArray[Any]:
    return np.column_stack([table.probabilities, table.calls + 1])
