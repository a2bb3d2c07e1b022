"""The Accuracy page's section on covariates: what is adjusted for, and the subgroups."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from bayesgui._gui.live_views import Context, ForestPlot, LiveChart, LiveTable, LiveText, LiveWidget
from bayesgui._gui.pages.page import ChartSplitter, with_folds
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import Disclosure, checkbox, clear, column, scrolling
from bayesgui._gui.widgets.text import plain_label, run_or_explain
from bayesgui._preparing.covariates import MOST_COVARIATES
from bayesgui._presenting.covariate_words import covariates_answer
from bayesgui._presenting.subgroup_words import subgroups_answer
from bayesgui._study.column_list import columns_named
from bayesgui._study.columns import CATEGORICAL_KINDS
from bayesgui._study.covariate_edits import covariate_names, cuts_in, set_subgroups, set_use, use_of
from bayesgui._study.settings import Settings
from bayesgui._study.study import Study
from bayesgui._wording import shortened

_USES = {"adjust": "Adjust for it", "consequence": "Follows from the disease", "ignore": "Do not adjust"}
_USE_TIP = "A symptom or a stage follows from the disease, and adjusting for it would hide a real marker."
_NO_SUBGROUPS = "Tick a covariate to see the sensitivity, specificity and AUC at each of its levels."


class _ByCovariate(LiveWidget):
    """A row of controls for each covariate, built again when the covariates change."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._grid, self._kinds = QGridLayout(), list[tuple[str, bool]]()
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(1, 1)
        self._refreshers: list[Callable[[Settings], object]] = []
        self.setLayout(self._grid)

    def controls(self, name: str, is_numeric: bool) -> tuple[list[QWidget], Callable[[Settings], object]]:
        """One covariate's widgets, and the function that shows the settings in them."""
        raise NotImplementedError

    def refresh(self) -> None:
        study = self.document.study
        columns = columns_named(study, covariate_names(study)[:MOST_COVARIATES])
        kinds = [(each.name, each.role != "batch" and each.kind not in CATEGORICAL_KINDS) for each in columns]
        if kinds != self._kinds:
            clear(self._grid)
            self._kinds, self._refreshers = kinds, []
            for line, kind in enumerate(kinds):
                widgets, refresher = self.controls(*kind)
                self._refreshers.append(refresher)
                for place, widget in enumerate(widgets):
                    self._grid.addWidget(widget, line, place)
        for refresher in self._refreshers:
            refresher(study.settings)


class AdjustmentControls(_ByCovariate):
    def controls(self, name: str, is_numeric: bool) -> tuple[list[QWidget], Callable[[Settings], object]]:
        choice = Choice(f"Use of {name}", partial(self._choose, name), _USE_TIP)
        widgets: list[QWidget] = [plain_label(shortened(name), name), choice]
        return widgets, lambda settings: choice.show_options(_USES, use_of(settings, name))

    def _choose(self, name: str, use: str) -> None:
        self.document.apply("choose what to adjust for", set_use, name, use)


class SubgroupControls(_ByCovariate):
    def controls(self, name: str, is_numeric: bool) -> tuple[list[QWidget], Callable[[Settings], object]]:
        cuts = QLineEdit(placeholderText="at its median; or type, as in 50, 65")
        cuts.setAccessibleName(f"Where to cut {name}")
        tick = checkbox(shortened(name), lambda on: self._split(name, on, cuts))
        cuts.editingFinished.connect(lambda: self._split(name, True, cuts) if cuts.isModified() else None)

        def show(settings: Settings) -> None:
            chosen = {each.column: each.cuts for each in settings.subgroups}
            tick.setChecked(name in chosen)
            if not cuts.isModified():
                cuts.setText(", ".join(f"{each:.12g}" for each in chosen.get(name, ())))

        return [tick, cuts] if is_numeric else [tick], show

    def _split(self, name: str, is_wanted: bool, field: QLineEdit) -> None:
        field.setModified(False)

        def edit(study: Study) -> Study:
            known = covariate_names(study)
            chosen = {each.column: list(each.cuts) for each in study.settings.subgroups if each.column in known}
            chosen[name] = cuts_in(field.text())
            return set_subgroups(study, {key: cuts for key, cuts in chosen.items() if is_wanted or key != name})

        run_or_explain(self, lambda: self.document.apply("choose the subgroups", edit))
        self.refresh()


class CovariateSection(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        charts = [LiveChart(context, "covariate"), LiveChart(context, "adjustment", captioned=False)]
        self.answer, self.adjusting = LiveText(context, covariates_answer, bold=True), AdjustmentControls(context)
        self.splitting, self.table = SubgroupControls(context), LiveTable(context, "subgroups")
        self._validation_chart = ForestPlot(context, "validation-subgroups")
        finding = LiveText(context, lambda results: subgroups_answer(results.subgroups) or _NO_SUBGROUPS, bold=True)
        adjustment = ChartSplitter(charts, [self.answer, LiveTable(context, "adjustment"), self.adjusting])
        subgroups = ChartSplitter(
            [ForestPlot(context, "subgroups"), self._validation_chart],
            [self.splitting, finding, self.table, LiveTable(context, "validation-subgroups")],
            charts_share=44,
        )
        balance = scrolling(LiveTable(context, "balance"), LiveTable(context, "validation-balance"), None, margin=8)
        folds = Disclosure("Subgroups", subgroups), Disclosure("Who was studied", balance)
        self.setLayout(column(with_folds(adjustment, *folds)))

    def refresh(self) -> None:
        self._validation_chart.setVisible(bool(self.document.study.is_set_aside.any()))
