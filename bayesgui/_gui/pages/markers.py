"""Each marker by itself, and what it adds to the others."""

from bayesgui._gui.live_views import LiveChart, LiveTable
from bayesgui._gui.live_widget import Context
from bayesgui._gui.pages.page import Page
from bayesgui._presenting.charts.estimates import roles_chart
from bayesgui._presenting.tables import roles_table


class MarkersPage(Page):
    title = "Markers"
    purpose = "Once there are specimens, this page shows each marker by class, and what it adds to the others."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.roles_chart = LiveChart(context, lambda results, roles: roles_chart(roles), "roles", captioned=False)
        self.roles_table = LiveTable(context, lambda results, roles: roles_table(roles, results), "roles")
        self.arrange([self.roles_chart], [self.roles_table])
