"""Each marker by itself, and what it adds to the others."""

from bayesgui._assessing.results import Estimated
from bayesgui._gui.live_views import LiveChart, LiveTable
from bayesgui._gui.live_widget import Context
from bayesgui._gui.pages.page import Page
from bayesgui._gui.widgets.dot_plot import DotPlot
from bayesgui._gui.widgets.fields import Choice
from bayesgui._gui.widgets.layouts import checkbox, row
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import plain_label
from bayesgui._presenting.charts.estimates import roles_chart
from bayesgui._presenting.charts.framing import suits_a_log
from bayesgui._presenting.quartiles import quartile_table
from bayesgui._presenting.tables import roles_table


class MarkersPage(Page):
    title = "Markers"
    purpose = "Once there are specimens, this page shows each marker by class, and what it adds to the others."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.marker = Choice("Marker", self.show_marker, "Any marker can be shown here, whether or not it is in use.")
        self.log = checkbox("Log axis", self._choose_log)
        self.dots, self.quartiles = DotPlot(context.export_chart, context.copy_chart), TableView()
        self.roles_chart = LiveChart(context, lambda results, roles: roles_chart(roles), "roles", captioned=False)
        self.roles_table = LiveTable(context, lambda results, roles: roles_table(roles, results), "roles")
        self.roles_table.explains = False
        chooser = row(plain_label("Marker"), (self.marker, 1), self.log)
        self.arrange([self.dots, self.roles_chart], [chooser, self.quartiles, self.roles_table])
        self._chosen: int | None = None
        self._strongest: int | None = None
        self._chosen_logs: dict[int, bool] = {}
        self.document.replaced.connect(self._start_afresh)

    def show_marker(self, feature: int) -> None:
        self._chosen = feature
        self.refresh()

    def has_charts(self) -> bool:
        return self.dots.chart is not None

    def refresh_controls(self) -> None:
        study, feature = self.document.study, self._marker_to_show()
        self.marker.show_options({each: study.features[each].name for each in study.numeric_features}, feature)
        self.log.setEnabled(feature is not None)
        self.log.setChecked(feature is not None and self._is_logged(feature))
        self.dots.show_marker(study, feature if len(study.specimens) else None, self.log.isChecked())
        self.quartiles.show_table(None if feature is None else quartile_table(study, feature))
        for roles in (self.roles_chart, self.roles_table):
            roles.setVisible(len(self.live.features) > 1 and not self.live.problem)

    def _marker_to_show(self) -> int | None:
        """The user's choice, or else the strongest in use."""
        numeric, results = self.document.study.numeric_features, self.live.results
        candidates = sorted(set(self.live.features) & set(numeric)) or numeric
        if results and candidates:
            self._strongest = max(candidates, key=lambda each: results.feature_scores[each])
        return next((each for each in (self._chosen, self._strongest, *candidates[:1]) if each in numeric), None)

    def _is_logged(self, feature: int) -> bool:
        study, results = self.document.study, self.live.results
        if feature in self._chosen_logs:
            return self._chosen_logs[feature]
        if isinstance(results, Estimated) and (name := study.features[feature].name) in results.features:
            return name in results.logged_features
        return suits_a_log(study, feature)

    def _choose_log(self, logged: bool) -> None:
        self._chosen_logs[self.marker.key] = logged
        self.refresh()

    def _start_afresh(self) -> None:
        self._chosen, self._strongest, self._chosen_logs = None, None, {}
