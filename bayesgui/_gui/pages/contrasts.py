"""The Compare page's section on panels of markers and contrasts of classes: the two sides of one table."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from bayesgui._analysis.contrasts import Contrasts
from bayesgui._analysis.results import Results
from bayesgui._assessing.panels import IN_USE
from bayesgui._editing.cut_offs_and_panels import remove_panel, set_panel
from bayesgui._gui.dialogs.prompts import ask_ticks
from bayesgui._gui.live_views import Context, ForestPlot, LiveChart, LiveTable, LiveText, LiveWidget, ResultsView
from bayesgui._gui.widgets.layouts import Disclosure, button, clear, column, holder, row, scrolling
from bayesgui._gui.widgets.text import Text, plain_label
from bayesgui._presenting.contrast_words import contrast_warnings
from bayesgui._presenting.marker_tables import comparison_sentence
from bayesgui._presenting.warning_words import message_of
from bayesgui._study.contrasts import can_lead, contrast_title, lead_with, leads, set_contrasts
from bayesgui._study.settings import Contrast, Panel
from bayesgui._study.study import Study
from bayesgui._wording import counted, listed, shortened

_WHY_CONTRASTS = (
    "A contrast sets one class against another. Add those that your paper needs, and each panel of markers is assessed "
    "in each, at the kind of cut-off chosen on the Accuracy page."
)
_WHY_PANELS = (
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
        self._lines, self._why = column(), Text(_WHY_PANELS)
        self._panels: tuple[Panel, ...] | None = None
        self.keep_main = button("Add the markers in use", self._name_those_in_use)
        self.setLayout(
            column(row(button("Add a panel…", self._add), self.keep_main, None), self._why, self._lines, None)
        )

    def refresh(self) -> None:
        named = [set(panel.features) for panel in self.document.study.settings.panels]
        self.keep_main.setVisible(len(named) > 1 and set(self.live.features) not in named)
        if (panels := self.document.study.settings.panels) == self._panels:
            return
        self._panels = panels
        self._why.setVisible(not panels)
        clear(self._lines)
        for place, panel in enumerate(panels):
            remove = partial(self.document.apply, "remove a panel", remove_panel, place)
            edit = partial(self._edit, panel, place)
            self._lines.addLayout(
                row((Text(shortened(panel.name, 40)), 1), button("Edit…", edit), button("Remove", remove))
            )

    def _name_those_in_use(self) -> None:
        self.document.apply("name a panel", set_panel, IN_USE, self.live.features)

    def _add(self) -> None:
        self._edit(Panel("", ()), None)

    def _edit(self, panel: Panel, place: int | None) -> None:
        commit = partial(self.document.apply, "name a panel", set_panel, place=place)
        ask_panel(self.window(), self.document.study, panel, commit)


class ContrastControls(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._lines, self._why = column(), Text(_WHY_CONTRASTS)
        self._listed: object = None
        self.setLayout(column(row(button("Add a contrast…", context.add_contrast), None), self._why, self._lines, None))

    def refresh(self) -> None:
        study = self.document.study
        entries = [(each, contrast_title(study, each), leads(study, each)) for each in study.settings.contrasts]
        if entries == self._listed:
            return
        self._listed = entries
        self._why.setVisible(not entries)
        clear(self._lines)
        for contrast, title, is_leading in entries:
            actions = [button("Remove", partial(self.document.apply, "remove a contrast", _without, contrast))]
            if can_lead(contrast) and not is_leading:
                lead = partial(self.document.apply, "lead with a contrast", lead_with, contrast)
                actions.insert(0, button("Lead with it", lead, "It then gives the headline and the verdict."))
            name = Text(f"{title}: gives the headline" if is_leading else title, bold=is_leading)
            self._lines.addLayout(row((name, 1), *actions))


def _without(study: Study, contrast: Contrast) -> Study:
    return set_contrasts(study, [each for each in study.settings.contrasts if each != contrast])


class ContrastWarnings(ResultsView):
    extra_name, when_complete, explains = "contrasts", True, False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._lines = column()
        self.arrange(self._lines)

    def display(self, results: Results, extra: Contrasts) -> None:
        clear(self._lines)
        for each in extra.results:
            warnings = contrast_warnings(each)
            for text in (text for text, is_serious in warnings if is_serious):
                self._lines.addWidget(Text(f"⚠ {each.title}: {text}", "bad"))
            if minor := [Text(text, "caution") for text, is_serious in warnings if not is_serious]:
                self._lines.addWidget(
                    Disclosure(f"{counted(len(minor), 'caution')}: {shortened(each.title, 50)}", *minor)
                )


class PanelsAndContrasts(LiveWidget):
    """One column, as the tables are too wide to stand beside a figure."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.contrasts, self.panel_doubts = ContrastControls(context), LiveText(context, _doubts, tone="bad")
        self.table, self.comparisons = LiveTable(context, "contrasts"), LiveTable(context, "panel-comparisons")
        tables = [LiveTable(context, key, explains=False) for key in ("validation-contrasts", "contrast-comparisons")]
        charts = [ForestPlot(context, key, explains=False) for key in ("contrasts", "validation-contrasts")]
        self._by_contrast = holder(column(self.table, *tables, ContrastWarnings(context), *charts))
        answer, self.curves = LiveText(context, _findings, bold=True), LiveChart(context, "panels")
        self._by_panel = holder(column(answer, LiveTable(context, "panels-narrow"), self.comparisons))
        controls = row((PanelControls(context), 1), (self.contrasts, 1))
        controls.setSpacing(18)
        parts = controls, self.panel_doubts, self._by_contrast, self._by_panel, self.curves
        self.setLayout(column(scrolling(*parts, None, margin=8)))

    def refresh(self) -> None:
        study = self.document.study
        self.contrasts.setVisible(bool(study.settings.contrasts) or len(study.classes) > 2)
        self._by_contrast.setVisible(bool(study.settings.contrasts))
        self._by_panel.setVisible(not any(leads(study, contrast) for contrast in study.settings.contrasts))


def _doubts(results: Results) -> str:
    return "\n".join(f"⚠ {message_of(each)}" for each in results.warnings if each.serious and each.is_about_a_panel)


def _findings(results: Results) -> str:
    comparisons = results.panels.comparisons[:3] if results.panels else ()
    return " ".join(comparison_sentence(each, results.unit) for each in comparisons)
