"""The Compare page: classifiers, error estimators, priors and panels of markers, side by side."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from bayesgui._analysis.results import Results
from bayesgui._assessing.estimators import ESTIMATORS
from bayesgui._editing.cut_offs_and_panels import remove_panel, set_panel
from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order, suits
from bayesgui._gui.dialogs.prompts import ask_ticks
from bayesgui._gui.dialogs.settings import TuningDialog
from bayesgui._gui.live_views import Context, LiveChart, LiveTable, LiveText, LiveWidget
from bayesgui._gui.pages.contrasts import contrast_section
from bayesgui._gui.pages.page import ChartSplitter, Page
from bayesgui._gui.widgets.layouts import button, checkbox, clear, column, row, run_dialog
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.marker_tables import comparison_sentence
from bayesgui._presenting.terms import meaning_of
from bayesgui._presenting.warning_words import message_of
from bayesgui._study import edits
from bayesgui._study.settings import Panel
from bayesgui._study.study import Study
from bayesgui._wording import listed, shortened

_WHY = (
    "Does a marker add anything? Name a set without it, such as age and BMI alone, and it is compared with the "
    "markers in use. Name two or more, and they are compared with each other."
)


def ask_panel(parent: QWidget, study: Study, panel: Panel, commit: Callable[[str, Sequence[int]], object]) -> None:
    name = QLineEdit(panel.name, placeholderText="such as: Age and BMI alone")
    name.setAccessibleName("Name of the panel")
    usable = (at for at, each in enumerate(study.features) if each.role != "ignore")
    features = {study.features[each].name: each for each in (*panel.features, *usable)}

    def finish(ticked: list[str]) -> None:
        commit(name.text().strip() or listed(ticked, 3) or "Panel", [features[each] for each in ticked])

    ticked = {study.features[each].name for each in panel.features}
    ask_ticks(parent, "Panel of markers", list(features), ticked, finish, row(plain_label("Name"), (name, 1)))


class PanelControls(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._lines, self.why = column(), Text(_WHY)  # the second stands in for the chart
        self.why.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._panels: tuple[Panel, ...] | None = None
        self.setLayout(column(self._lines, row(button("Add a panel…", self._add), None)))

    def refresh(self) -> None:
        if (panels := self.document.study.settings.panels) == self._panels:
            return
        self._panels = panels
        self.why.setVisible(not panels)
        clear(self._lines)
        for place, panel in enumerate(panels):
            remove = partial(self.document.apply, "remove a panel", remove_panel, place)
            edit = partial(self._edit, panel, place)
            self._lines.addLayout(
                row((Text(shortened(panel.name, 40)), 1), button("Edit…", edit), button("Remove", remove))
            )

    def _add(self) -> None:
        self._edit(Panel("", ()), None)

    def _edit(self, panel: Panel, place: int | None) -> None:
        commit = partial(self.document.apply, "name a panel", set_panel, place=place)
        ask_panel(self.window(), self.document.study, panel, commit)


class ComparePage(Page):
    purpose = "Once there is an estimate, this page sets classifiers, priors and panels of markers side by side."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        self.classifiers = {name: self._choice("classifiers", name, each.label) for name, each in CLASSIFIERS.items()}
        # The test file's estimator comes and goes with the file.
        self.estimators = {
            name: self._choice("estimators", name, each.title) for name, each in ESTIMATORS.items() if name != "test"
        }
        groups = {"Classifiers": self.classifiers.values(), "Estimators": self.estimators.values()}
        for place, (heading, boxes) in enumerate(groups.items()):
            for line, widget in enumerate([Text(heading, bold=True), *boxes]):
                grid.addWidget(widget, line, place)
        settings = button("Settings…", lambda: run_dialog(TuningDialog(self, self.document)))
        self.chart, self.table = LiveChart(context, "classifiers"), LiveTable(context, "estimators")
        self.robustness = LiveChart(context, "priors")
        sections = {
            "Classifiers and priors": ChartSplitter(
                [self.chart, self.robustness], [grid, row(settings, None), self.table]
            ),
            "Panels of markers": self._panels(),
            "How many markers": self._sizes(),
            "Contrasts": contrast_section(context),
        }
        self.arrange_in_sections([], sections)

    def refresh_controls(self) -> None:
        settings = self.document.study.settings
        self.offer_section("Contrasts", settings.contrasts or len(self.document.study.classes) > 2)
        study = self.document.study
        self.take_panel.setText("Use all the markers" if study.selection.skips_alike else "Take the small panel")
        self.stability.setVisible(study.is_wide or study.selection.is_learnt)
        for name, box in self.classifiers.items():
            box.setVisible(suits(name, settings.prior.family))
            box.setEnabled(not settings.prior.is_discrete)
            box.setChecked(name in classifier_order(settings))
        for estimator, box in self.estimators.items():
            box.setChecked(estimator in settings.estimators)
        for roles in (self.importance_chart, self.importance_table):
            roles.setVisible(len(self.live.features) > 1 and not self.live.problem and not study.is_wide)

    def _panels(self) -> ChartSplitter:
        context = self.context
        self.panels, self.comparisons = PanelControls(context), LiveTable(context, "panel-comparisons")
        self.curves = LiveChart(context, "panels")
        findings = LiveText(context, _findings, bold=True)
        self.panel_doubts = LiveText(context, _doubts, tone="bad")
        return ChartSplitter(
            [self.panels.why, self.curves],
            [self.panels, findings, self.panel_doubts, LiveTable(context, "panels-narrow"), self.comparisons],
            charts_share=47,
        )

    def _sizes(self) -> ChartSplitter:
        context = self.context
        self.sizes, kept = LiveChart(context, "sizes"), LiveTable(context, "sizes", explains=False)
        self.importance_chart = LiveChart(context, "importance", captioned=False)
        self.importance_table = LiveTable(context, "importance", explains=False)
        self.stability = LiveChart(context, "stability", explains=False)
        tip = "The choice is made again in every fold, so the headline is not flattered by it."
        self.take_panel = button("", self._take_panel, tip)
        return ChartSplitter(
            [self.sizes, self.stability, self.importance_chart],
            [row(self.take_panel, None), kept, self.importance_table],
        )

    def _take_panel(self) -> None:
        has_panel = self.document.study.selection.skips_alike
        self.document.attempt("choose how many markers", edits.select_top, None if has_panel else "panel")

    def _choice(self, field: str, name: str, title: str) -> QCheckBox:
        return checkbox(title, partial(self._toggle, field, name), meaning_of(title))

    def _toggle(self, field: str, name: str, on: bool) -> None:
        current = getattr(self.document.study.settings, field)
        chosen = [*current, name] if on else [each for each in current if each != name]
        if chosen or field == "estimators":
            self.document.attempt(f"choose {field}", edits.configure, **{field: chosen})
        self.refresh()


def _doubts(results: Results) -> str:
    return "\n".join(f"⚠ {message_of(each)}" for each in results.warnings if each.serious and each.is_about_a_panel)


def _findings(results: Results) -> str:
    comparisons = results.panels.comparisons[:3] if results.panels else ()
    return " ".join(comparison_sentence(each, results.unit) for each in comparisons)
