"""What the answer depends on: each feature, and the prior."""

from PySide6.QtWidgets import QWidget

from bayesgui._assessing.extras.robustness import Robustness
from bayesgui._assessing.extras.roles import FeatureRoles
from bayesgui._assessing.results import Results
from bayesgui._gui.docks.live_widget import Context, Findings
from bayesgui._gui.widgets.layouts import row, scrolling
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.charts.estimates import robustness_chart, roles_chart
from bayesgui._presenting.tables import roles_table


class InfluenceDock(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.roles, self.robustness = RolesView(context), RobustnessView(context)
        self.setLayout(row((self.roles, 2), (self.robustness, 1), margin=4))


class RolesView(Findings):
    extra_name = "roles"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.chart, self.table = self.chart_view(legend=False), TableView()
        self.arrange(row((scrolling(self.table, None, margin=0), 1), (scrolling((self.chart, 1), margin=0), 1)))

    def display(self, results: Results, extra: FeatureRoles) -> None:
        self.chart.setMinimumHeight(60 + 18 * len(extra.roles))
        self.chart.show_chart(roles_chart(extra))
        self.table.show_table(roles_table(extra, results))


class RobustnessView(Findings):
    extra_name = "sensitivity"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.chart, self.sentence = self.chart_view(legend=False), Text()
        self.arrange((self.chart, 1), self.sentence)

    def is_ready(self) -> bool:
        return self.live.is_complete(self.extra_name)

    def display(self, results: Results, extra: Robustness) -> None:
        self.chart.show_chart(robustness_chart(extra))
        self.sentence.say(extra.sentence)
