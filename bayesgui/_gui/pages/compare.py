"""The Compare page: classifiers, error estimators, priors and panels of markers, side by side."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout

from bayesgui._analysis.feature_importance import PanelSizes
from bayesgui._analysis.results import Results
from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order, suits
from bayesgui._gui.dialogs.settings import TuningDialog
from bayesgui._gui.live_views import Context, LiveChart, LiveTable, ResultsView
from bayesgui._gui.pages.contrasts import PanelsAndContrasts
from bayesgui._gui.pages.page import ChartSplitter, Page, with_folds
from bayesgui._gui.widgets.layouts import Disclosure, button, checkbox, row, run_dialog, scrolling
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.terms import meaning_of
from bayesgui._study import edits

_BOXES_ACROSS = 2


class ComparePage(Page):
    purpose = "Once there is an estimate, this page sets classifiers, priors and panels of markers side by side."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.classifiers = {name: self._choice("classifiers", name, each.label) for name, each in CLASSIFIERS.items()}
        # The test file's estimator comes and goes with the file.
        self.estimators = {
            name: self._choice("estimators", name, each.title) for name, each in ESTIMATORS.items() if name != "test"
        }
        settings = button("Settings…", lambda: run_dialog(TuningDialog(self, self.document)))
        self.chart, self.robustness = LiveChart(context, "classifiers"), LiveChart(context, "priors")
        self.errors, self.table = LiveTable(context, "errors"), LiveTable(context, "estimators")
        self.panels = PanelsAndContrasts(context)
        beside = Text("Classifiers", bold=True), _grid(self.classifiers.values()), row(settings, None), self.errors
        estimators = scrolling(_grid(self.estimators.values()), self.table, None, margin=8)
        sections = {
            "Classifiers and priors": with_folds(
                ChartSplitter([self.chart, self.robustness], beside),
                Disclosure("Other estimators of the error", estimators),
            ),
            "Panels and contrasts": self.panels,
            "How many markers": self._sizes(),
        }
        self.arrange_in_sections([], sections)

    def first_section(self) -> int:
        return self.sections.count() - 1 if self.document.study.is_wide else 0

    def refresh_controls(self) -> None:
        study, settings = self.document.study, self.document.study.settings
        self.use_all.setVisible(study.selection.skips_alike)
        self.stability.setVisible(study.is_wide or study.selection.is_learnt)
        for name, box in self.classifiers.items():
            box.setVisible(suits(name, settings.prior.family))
            box.setEnabled(not settings.prior.is_discrete)
            box.setChecked(name in classifier_order(settings))
        for estimator, box in self.estimators.items():
            box.setChecked(estimator in settings.estimators)
        for roles in (self.importance_chart, self.importance_table):
            roles.setVisible(len(self.live.features) > 1 and not self.live.problem and not study.is_wide)

    def _sizes(self) -> ChartSplitter:
        context = self.context
        self.sizes, kept = LiveChart(context, "sizes"), LiveTable(context, "sizes", explains=False)
        self.importance_chart = LiveChart(context, "importance", captioned=False)
        self.importance_table = LiveTable(context, "importance", explains=False)
        self.stability = LiveChart(context, "stability", explains=False)
        self.take_panel = _TakePanel(context)
        self.use_all = button(
            "Use all the markers", lambda: self.document.attempt("use all the markers", edits.select_top, None)
        )
        return ChartSplitter(
            [self.sizes, self.stability, self.importance_chart],
            [row(self.take_panel, self.use_all, None), kept, self.importance_table],
        )

    def _choice(self, field: str, name: str, title: str) -> QCheckBox:
        return checkbox(title, partial(self._toggle, field, name), meaning_of(title))

    def _toggle(self, field: str, name: str, on: bool) -> None:
        current = getattr(self.document.study.settings, field)
        chosen = [*current, name] if on else [each for each in current if each != name]
        if chosen or field == "estimators":
            self.document.attempt(f"choose {field}", edits.configure, **{field: chosen})
        self.refresh()


class _TakePanel(ResultsView):
    """The button that takes the panel which the chart marks. It waits for the chart."""

    extra_name, when_complete, explains = "sizes", True, False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._size = 0
        tip = "The choice is made again in every fold, so the headline is not flattered by it."
        self.button = button("Take the small panel", self._take, tip)
        self.arrange(self.button)

    def display(self, results: Results, extra: PanelSizes) -> None:
        self._size, study = extra.panel, self.document.study
        self.button.setEnabled(edits.take_small_panel(study, extra.panel) is not study)

    def _take(self) -> None:
        self.document.attempt("take the small panel", edits.take_small_panel, self._size)


def _grid(boxes: Iterable[QCheckBox]) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(0)
    for place, box in enumerate(boxes):
        grid.addWidget(box, *divmod(place, _BOXES_ACROSS))
    return grid
