"""Choosing the cut-off: by rule, along the ROC curve, or from the table of all cut-offs."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout

from bayesgui._analysis.curves import AllThresholds, Roc
from bayesgui._analysis.results import Estimated, Results
from bayesgui._core.arrays import Vector
from bayesgui._editing.cut_offs_and_panels import set_cut_off, set_written_cut_off
from bayesgui._errors import InputError
from bayesgui._gui.live_views import Context, LiveChart, LiveWidget, ResultsView
from bayesgui._gui.widgets.fields import Choice, NumberField
from bayesgui._gui.widgets.layouts import button, column, row
from bayesgui._gui.widgets.table import LongTable
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.accuracy_tables import threshold_table
from bayesgui._presenting.charts.accuracy import candidate_marks
from bayesgui._presenting.rule import own_threshold_words
from bayesgui._presenting.sentences import cut_off_sentence
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.terms import TERMS
from bayesgui._study import edits
from bayesgui._study.class_names import positive_position
from bayesgui._study.settings import CutOffRule, Way

_WAYS: dict[Way | None, str] = {
    None: "The classifier's own",
    "youden": "Youden's index",
    "sensitivity": "Sensitivity at least (%)",
    "specificity": "Specificity at least (%)",
    "costs": "Least cost, at the classes' shares",
    "prevalence": "Least cost, at the stated prevalence",
    "goal": "Best chance of the goal",
    "value": "This value",
}
_HOW_TO_SET = "For a cut-off, choose how to set it, type one, or drag on the curve."
_RATES, _USUAL_RATE = ("sensitivity", "specificity"), 0.9
_CANDIDATE = 1  # its depth in the plot
_REACH = 0.08  # of the axes, within which a press is on the curve or its point


class CutOffControls(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.positive = Choice("Positive class", self._choose_positive, TERMS["positive class"])
        self.way = Choice("Cut-off", self._choose_way, TERMS["cut-off"])
        self.level = NumberField("Cut-off value", self._set_level)
        self.first_positive = Choice("First positive level", self._choose_level)
        self.sentence, self.problem = Text(bold=True), Text(tone="bad")
        self.level.problem_changed.connect(self.problem.say)
        self.level.setMaximumWidth(90)
        grid, mix = QGridLayout(), button("Prevalence and costs", context.show_class_mix)
        grid.setColumnStretch(1, 1)
        lines = (
            (plain_label("Positive class"), self.positive),
            (plain_label("Cut-off", TERMS["cut-off"]), self.way, plain_label("Value"), self.level),
        )
        for line, widgets in enumerate(lines):
            for place, widget in enumerate(widgets):
                grid.addWidget(widget, line, place)
        grid.addWidget(mix, 0, 2, 1, 2)
        grid.addWidget(self.first_positive, 1, 3)
        self.setLayout(column(grid, self.problem, self.sentence))

    def refresh(self) -> None:
        study, results = self.document.study, self.live.results
        settings, names, rule = study.settings, study.used_class_names, study.settings.cut_off
        guess = names[positive_position(names, settings.positive_class)] if names else None
        self.positive.show_options(
            {name: name for name in names}, results.positive_class if isinstance(results, Estimated) else guess
        )
        self.way.show_options(_WAYS, rule.way if rule else None)
        if rule and rule.way in (*_RATES, "value"):
            self.level.show_value(rule.level if rule.way == "value" else 100 * rule.level)
        elif isinstance(results, Estimated):
            self.level.show_value(results.cut_off.value if results.cut_off else None)
        elif rule is None or self.live.problem:
            self.level.show_value(None)
        self._show_levels()
        self.sentence.setEnabled(isinstance(results, Estimated))
        if isinstance(results, Estimated) and results.cut_off:
            self.sentence.say(cut_off_sentence(results.cut_off, results.positive_class))
        elif isinstance(results, Results) and (own := own_threshold_words(results)):
            self.sentence.say(f"{own}, by the classifier's own rule. {_HOW_TO_SET}")
        elif results:
            self.sentence.say("" if self.live.problem else _HOW_TO_SET)

    def _show_levels(self) -> None:
        """Offer an ordered marker's levels in place of the number field, since its cut-off is a level."""
        features, results, rule = self.live.features, self.live.results, self.document.study.settings.cut_off
        marker = self.document.study.features[features[0]] if len(features) == 1 else None
        levels = marker.levels if marker and marker.kind == "ordered" and not (rule and rule.way in _RATES) else ()
        self.level.setVisible(not levels)
        self.first_positive.setVisible(bool(levels))
        cut_off = results.cut_off if isinstance(results, Estimated) else None
        positive = [level for at, level in enumerate(levels) if cut_off and cut_off.sign * (at - cut_off.value) > 0]
        first = positive[0 if cut_off and cut_off.sign > 0 else -1] if positive else None
        self.first_positive.show_options({level: level for level in levels}, first)

    def _choose_level(self, level: str) -> None:
        self.document.apply("set the cut-off", set_written_cut_off, level)

    def set_rule(self, rule: CutOffRule | None) -> None:
        self.document.apply("set the cut-off", set_cut_off, rule, self.live.features)

    def _choose_positive(self, name: str) -> None:
        self.document.attempt("choose the positive class", edits.configure, positive_class=name)
        self.refresh()

    def _choose_way(self, way: Way | None) -> None:
        results = self.live.results
        present = results.cut_off if isinstance(results, Estimated) else None
        if way == "value" and not present:  # it is set once there is a number
            (self.level if self.level.isVisible() else self.first_positive).setFocus()
            return
        try:
            if way == "value" and present:  # and so keeps whatever luck went into it
                self.set_rule(CutOffRule(way, present.value, by_eye=not present.rule.is_given))
            else:
                self.set_rule(way and CutOffRule(way, _USUAL_RATE if way in _RATES else 0))
        finally:
            self.refresh()

    def _set_level(self, level: float) -> None:
        if self.way.key not in _RATES:
            self.set_rule(CutOffRule("value", level))
        elif 0 <= level <= 100:
            self.set_rule(CutOffRule(self.way.key, level / 100))
        else:
            raise InputError(f"A {self.way.key} lies between 0 and 100%.")


class DraggableRoc(LiveChart):
    """An ROC chart on which to drag the cut-off. Only the counts follow a drag, as they need no fitting."""

    dragged = Signal(object, int)  # `AllThresholds` and a place in them; or None, once it ends

    def __init__(self, context: Context) -> None:
        super().__init__(context, "roc")
        self._held: tuple[AllThresholds, int] | None = None

    def display(self, results: Results, extra: Roc) -> None:
        super().display(results, extra)
        self.view.plot.viewport().installEventFilter(self)
        self.view.plot.viewport().setCursor(Qt.CursorShape.OpenHandCursor)

    def showEvent(self, event: QShowEvent) -> None:
        self.live.want(self.view, "thresholds")
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.live.want(self.view, "")
        super().hideEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or Qt.MouseButton.LeftButton not in event.buttons() | event.button():
            return False
        at = self.view.plot.place_at(event.position()) / 100
        if event.type() == QEvent.Type.MouseButtonRelease:
            self._release()
        elif self._held:
            self._hold(self._held[0], at)
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._press(at)
        return True

    def _press(self, at: Vector) -> None:
        found, roc = self.live.extra("thresholds"), self.live.extra("roc")
        if isinstance(found, AllThresholds) and found.places and isinstance(roc, Roc):
            across = np.append(roc.expected.false_positive_rate, roc.operating_point[0]) - at[0]
            up = np.append(roc.expected.sensitivity, roc.operating_point[1]) - at[1]
            if np.hypot(across, up).min() < _REACH:
                self._hold(found, at)

    def _hold(self, found: AllThresholds, at: Vector) -> None:
        if (held := (found, found.nearest(*at))) != self._held:
            self._held = held
            self.view.plot.show_marks(candidate_marks(*held), _CANDIDATE)
            self.dragged.emit(*held)

    def _release(self) -> None:
        held, self._held = self._held, None
        if held:
            self.view.plot.show_marks([], _CANDIDATE)
            if held[0] is self.live.extra("thresholds"):  # and not those of before an undo
                self.document.attempt("drag the cut-off", edits.configure, cut_off=held[0].rule(held[1]))
            self.dragged.emit(None, 0)


class ThresholdsView(ResultsView):
    extra_name = "thresholds"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table, self._note = LongTable("Every cut-off"), Text(tone="muted")
        self.table.activated.connect(self._use)
        self.arrange((self.table, 1), row((self._note, 1), button("Use this cut-off", self._use)))

    def display(self, results: Results, extra: AllThresholds) -> None:
        self._found = extra
        self.table.rows.show_table(self.analysed(results, extra).with_findings(threshold_table(extra)))
        self.table.fit_columns()
        self._note.say(summary(extra))
        if extra.places:
            present = results.counted["specificity"].value, results.counted["sensitivity"].value
            self.table.selectRow(extra.places.index(extra.nearest(1 - present[0], present[1])))

    def _use(self) -> None:
        if (row := self.table.currentIndex().row()) >= 0:
            self.document.attempt("set the cut-off", edits.configure, cut_off=self._found.rule(self._found.places[row]))
