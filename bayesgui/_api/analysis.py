"""The results of a study, for a program or a notebook."""

import html
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesgui._analysis.extras import with_implied
from bayesgui._analysis.pipeline import whole_results
from bayesgui._api.inputs import new_specimens
from bayesgui._core.arrays import Matrix
from bayesgui._errors import InputError
from bayesgui._export.calculator import export_calculator
from bayesgui._export.drawing import DEFAULT_FONT
from bayesgui._export.figures import (
    Composition,
    FigureOptions,
    FigureSource,
    export_source,
    figure_of_charts,
    live_figure,
)
from bayesgui._export.report import export_report
from bayesgui._fitting.headline import predictor_of, unseen_levels
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished, returned
from bayesgui._preparing.inputs import prepared_values
from bayesgui._presenting.displays import TABLES, Analysed
from bayesgui._presenting.json_output import analysis_to_dict
from bayesgui._presenting.printed_summary import Part, as_text, finding_lines, summary_parts
from bayesgui._presenting.table import Table, with_nan
from bayesgui._study import edits
from bayesgui._study.predictor import INDETERMINATE, UNSEEN_LEVEL, Predictions, Predictor
from bayesgui._study.records import HeldOutFile, Source
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Analysis:
    """What `analyze` and `Study.analyze` return; it is not meant to be built directly."""

    def __init__(self, _study: Study, _classes: NDArray[Any] | None = None) -> None:
        self._study, self._analysed = _study, Analysed(_study, finished(whole_results(_study)))
        self._classes = np.array(self._analysed.results.class_names, object) if _classes is None else _classes

    def to_dict(self, extras: Sequence[str] = ()) -> dict[str, Any]:
        """What `bayesgui analyze --json` prints.

        `extras` adds costly parts: any of "history", "forecast", "sensitivity", "roc", "roles", "markers",
        "thresholds", "calibration", "decision-curve", "overview" and "sizes".
        """
        analysed = self._with_extras([extras] if isinstance(extras, str) else extras)
        return analysis_to_dict(self._study, analysed.results, analysed.extras)

    def table(self, key: str) -> dict[str, list[Any]]:
        """One table of results as {column: values}, with the JSON's keys. `pandas.DataFrame` takes it as it is."""
        if key not in TABLES:
            raise InputError(f"There is no table '{key}'. Choose from {', '.join(TABLES)}.")
        analysed = self._with_extras([TABLES[key].extra])
        if (table := analysed.table(key)) is None:
            raise InputError(f"This study has no table '{key}'. {TABLES[key].why_not(analysed)}".strip())
        return with_nan(table.columns())

    def figure(self, *charts: str, columns: int = 0) -> "Figure":
        """A matplotlib figure with a panel for each chart, such as "roc" or "dots:IL6"; by default, the plot."""
        source = self._source(charts, columns)
        return live_figure(source.contents()[0], source.suited(FigureOptions()))

    def save_figure(self, path: str | PathLike[str], *charts: str, columns: int = 0, font: str = DEFAULT_FONT) -> None:
        """Write `figure` for a journal, as .pdf, .svg, .png or .tiff."""
        source = self._source(charts, columns)
        for message in export_source(source, source.suited(FigureOptions(font=font)), Path(path)):
            warnings.warn(message, stacklevel=2)

    def predict(self, X: ArrayLike, subjects: ArrayLike | None = None) -> NDArray[Any]:
        """The headline classifier's class for each row of `X`, which has all the columns that `analyze` was given.

        Rows with the same `subjects` are averaged, and so get the same answer. In a grey zone it is "indeterminate".
        A row is called from the values that it has, and gets None if that cannot be done.
        """
        has_zone = self._study.settings.grey_zone is not None
        answers = np.array([*self._classes.tolist(), INDETERMINATE], object) if has_zone else self._classes
        calls = self._predictions(X, subjects).calls
        return answers[calls] if (calls != NO_CLASS).all() else np.array([*answers.tolist(), None], object)[calls]

    def predict_proba(self, X: ArrayLike, subjects: ArrayLike | None = None) -> Matrix:
        """P(class | x), shape (specimens, classes), with the classes in sorted order."""
        return self._predictions(X, subjects).probabilities

    def save_calculator(self, path: str | PathLike[str]) -> None:
        """Write a workbook (.xlsx) whose formulas give what `predict` and `predict_proba` do."""
        finished(export_calculator(self._study, Path(path)))

    def save_report(self, path: str | PathLike[str]) -> None:
        """Write the report, as .pdf, .docx or .html."""
        finished(export_report(self._study, Path(path), command=None))

    def save_supplement(self, path: str | PathLike[str]) -> None:
        """Write what the report leaves out, as .pdf, .docx or .html."""
        finished(export_report(self._study, None, command=None, supplement=Path(path)))

    def __str__(self) -> str:
        """What `bayesgui analyze` prints."""
        return "".join(map(as_text, self._parts)).rstrip()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return "\n".join(
            part.to_html() if isinstance(part, Table) else f"<p>{html.escape(part)}</p>" for part in self._parts
        )

    @cached_property
    def _parts(self) -> list[Part]:
        analysed = self._with_extras(())
        return [*finding_lines(analysed), *summary_parts(analysed)]

    def _with_extras(self, names: Sequence[str]) -> Analysed:
        """The results with just these extras, and any that the study implies. Each is worked out only once."""
        wanted = with_implied(filter(None, names), self._study)
        returned(self._analysed.work_out(wanted))
        return replace(self._analysed, extras={name: self._analysed.extras[name] for name in wanted})

    def _source(self, charts: Sequence[str], columns: int) -> FigureSource:
        return FigureSource(Composition(self._analysed, figure_of_charts(charts or ["plot"], columns)))

    @cached_property
    def _predictor(self) -> Predictor:
        return predictor_of(Sample.of(self._study))

    def _predictions(self, X: ArrayLike, subjects: ArrayLike | None) -> Predictions:
        study, more = new_specimens(self._study, X, subjects)
        # By themselves, and as a test file's specimens, they join no subject of the study's.
        alone = replace(
            edits.delete(study, study.specimens.keys), test_file=HeldOutFile(Source("X"), tuple(more.texts))
        )
        points = prepared_values(self._predictor.inputs, edits.append(alone, more))
        predictions = self._predictor.rule.predict(points)
        if len(uncalled := np.flatnonzero(predictions.labels == NO_CLASS)):
            names = listed(np.array(self._predictor.inputs.feature_names)[predictions.is_lacking[uncalled[0]]].tolist())
            warnings.warn(f"Row {uncalled[0]} of X gives no number for {names}, and gets no call.", stacklevel=3)
        if len(unseen := np.flatnonzero(predictions.has_unseen_level)):
            levels = listed(unseen_levels(Sample.of(self._study), study, points[unseen[:1]]))
            warnings.warn(f"Row {unseen[0]} of X is {UNSEEN_LEVEL}: {levels}.", stacklevel=3)
        return predictions
