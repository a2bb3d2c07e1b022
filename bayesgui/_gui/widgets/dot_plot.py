"""One marker by class. It needs no results, so it follows an edit at once."""

from bayesgui._gui.widgets.plot import ChartView
from bayesgui._presenting.charts.dots import dot_chart
from bayesgui._study.study import Study


class DotPlot(ChartView):
    _drawn: object = None

    def show_marker(self, study: Study, feature: int | None, logged: bool) -> None:
        if (wanted := (study.basis_of_values, feature, logged)) != self._drawn:
            self._drawn = wanted
            self.show_chart(None if feature is None else dot_chart(study, feature, logged))
