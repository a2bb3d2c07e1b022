"""The Compare page's section on contrasts: which there are, their table and figure, and their warnings."""

from functools import partial

from PySide6.QtWidgets import QWidget

from bayesgui._analysis.contrasts import Contrasts
from bayesgui._analysis.results import Results
from bayesgui._assessing.panels import IN_USE
from bayesgui._editing.cut_offs_and_panels import set_panel
from bayesgui._gui.live_views import Context, ForestPlot, LiveTable, LiveWidget, ResultsView
from bayesgui._gui.widgets.layouts import Disclosure, button, clear, column, row, scrolling
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.contrast_words import contrast_warnings
from bayesgui._study.contrasts import can_lead, contrast_title, lead_with, leads, set_contrasts
from bayesgui._study.settings import Contrast
from bayesgui._study.study import Study
from bayesgui._wording import counted, shortened

_WHY = (
    "A contrast sets one class against another. Add those that the paper needs, and each panel of markers is assessed "
    "in each, at the kind of cut-off chosen on the Accuracy page."
)


class ContrastControls(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._lines, self._why = column(), Text(_WHY)
        self._listed: object = None
        tip = "Once there are named panels, the table lists only those."
        self.name_those_in_use = button("Add the markers in use as a panel", self._name_those_in_use, tip)
        buttons = row(button("Add a contrast…", context.add_contrast), self.name_those_in_use, None)
        self.setLayout(column(self._why, self._lines, buttons))

    def _name_those_in_use(self) -> None:
        self.document.apply("name a panel", set_panel, IN_USE, self.live.features)

    def refresh(self) -> None:
        study = self.document.study
        panels = [set(each.features) for each in study.settings.panels]
        self.name_those_in_use.setVisible(bool(panels) and set(self.live.features) not in panels)
        listed = [(each, contrast_title(study, each), leads(study, each)) for each in study.settings.contrasts]
        if listed == self._listed:
            return
        self._listed = listed
        self._why.setVisible(not listed)
        clear(self._lines)
        for contrast, title, is_leading in listed:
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


def contrast_section(context: Context) -> QWidget:
    """One column, as the tables are too wide to stand beside the figure."""
    tables = [LiveTable(context, key, explains=False) for key in ("validation-contrasts", "contrast-comparisons")]
    charts = [ForestPlot(context, key, explains=False) for key in ("contrasts", "validation-contrasts")]
    first = ContrastControls(context), LiveTable(context, "contrasts")
    return scrolling(*first, *tables, ContrastWarnings(context), *charts, None, margin=8)
