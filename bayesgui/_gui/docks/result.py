"""The answer: how well the markers separate the groups, how sure that is, and what speaks against it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from bayesgui._assessing.checks import Caution
from bayesgui._assessing.results import Estimated, Results
from bayesgui._gui.docks.live_widget import Context, Findings
from bayesgui._gui.widgets.layouts import Fold, button, clear, column, row, scrolling
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text, shortened
from bayesgui._presenting.charts.estimates import error_posterior_chart
from bayesgui._presenting.notes import notes_of, precision_note
from bayesgui._presenting.sentences import TERMS, answer_of, source_of
from bayesgui._presenting.tables import error_table, prediction_table
from bayesgui._wording import listed, rms_text


class ResultDock(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.headline, self.details = HeadlineView(context), Details(context)
        self.setLayout(column(scrolling(self.headline, self.details, None)))


class HeadlineView(Findings):
    stage, tells_problems = Estimated, True

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sentence = Text(bold=True, scale=1.15, tip=f"{TERMS['error']} {TERMS['interval']}")
        self.uncertainty = Text(tone="muted", tip=TERMS["rms"])
        self.message.say("", "ink")
        self.arrange(self.sentence, self.uncertainty)

    def display(self, results: Estimated, extra: None) -> None:
        self.sentence.say(answer_of(results), "bad" if results.is_doubtful else "ink")
        rough = "" if isinstance(results, Results) or results.classifiers[results.lead].precise else " Refining…"
        rms = rms_text(results.headline.estimate.overall.rms)
        self.uncertainty.say(f"Uncertainty {rms} (RMS). {source_of(results)}.{rough}")


class Details(Findings):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._rates = {name: Text(tip=TERMS[name]) for name in ("sensitivity", "specificity")}
        self._warnings = column()
        self._cautions: tuple[Caution, ...] = ()
        self.overall, self.by_class, self.predictions = TableView(), TableView(), TableView()
        self._posterior, self._notes = self.chart_view(), Text(tone="muted")
        self._posterior.setMinimumHeight(170)
        rates = column(*self._rates.values())
        rates.setSpacing(0)
        self.folds = Fold("Error in each class", self.by_class), Fold("Where the true error may lie", self._posterior)
        self.arrange(rates, self._warnings, self.overall, self.predictions, *self.folds, self._notes)

    def display(self, results: Results, extra: None) -> None:
        for name, label in self._rates.items():
            whose = f" for {results.positive_class}" if name == "sensitivity" else ""
            label.say(f"{name.capitalize()} {results.diagnostics[name].text}{whose}")
        self.overall.show_table(error_table(results, by_class=False))
        self.by_class.show_table(error_table(results))
        self._posterior.show_chart(error_posterior_chart(results))
        skipped = [f"{each.title} ({each.reason})" for each in results.skipped if not each.to_predict]
        self.predictions.show_table(prediction_table(self.document.study, results, most=12))
        left_out = [f"Left out: {listed(skipped, 4)}."] if skipped else []
        self._notes.say("\n".join([*left_out, *notes_of(results), precision_note(results)]))
        if [each.message for each in results.warnings] != [each.message for each in self._cautions] or any(
            each.specimens for each in results.warnings
        ):
            self._list_warnings(results.warnings)

    def _list_warnings(self, cautions: tuple[Caution, ...]) -> None:
        self._cautions = cautions
        clear(self._warnings)
        for caution in cautions:
            self._warnings.addWidget(Text(f"⚠ {caution.message}", "bad" if caution.serious else "caution"))
            actions = []
            if remedy := caution.remedy:
                actions.append(
                    button(
                        shortened(remedy.label, 34), partial(self.document.attempt, remedy.label.lower(), remedy.edit)
                    )
                )
            if caution.specimens:
                actions.append(button("Select them", partial(self.document.select, caution.specimens)))
            if actions:
                self._warnings.addLayout(row(*actions, None))
