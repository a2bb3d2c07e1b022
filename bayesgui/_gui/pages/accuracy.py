"""The Accuracy page: the cut-off, the 2 x 2 table and its rates, the ROC curve, calibration and validation."""

from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from bayesgui._analysis.curves import AllThresholds
from bayesgui._analysis.locking import new_lock, with_lock
from bayesgui._analysis.results import Results
from bayesgui._editing.lock import unlock
from bayesgui._editing.subsets import validate_on
from bayesgui._gui.live_views import Context, LiveChart, LiveSummary, LiveTable, LiveText, LiveWidget
from bayesgui._gui.pages.covariates import CovariateSection
from bayesgui._gui.pages.cut_off import CutOffControls, DraggableRoc, ThresholdsView
from bayesgui._gui.pages.page import ChartSplitter, Page, with_folds
from bayesgui._gui.widgets.layouts import Disclosure, button, column, row, scrolling
from bayesgui._gui.widgets.text import Text, ask
from bayesgui._preparing.matrix import rows_after_lock
from bayesgui._presenting.accuracy_tables import candidate_sentence, two_by_two_table
from bayesgui._presenting.contrast_words import held_out_sentence
from bayesgui._presenting.grey_zone_words import grey_zone_answer
from bayesgui._presenting.prognosis_words import competing_events_sentence, follow_up_sentence
from bayesgui._presenting.rule import rule_paragraph
from bayesgui._presenting.sentences import lock_sentence
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.terms import TERMS
from bayesgui._presenting.warning_words import NO_GREY_ZONE
from bayesgui._study import edits
from bayesgui._study.column_list import columns_of
from bayesgui._study.covariate_edits import covariate_names

_HOW = (
    "The best test is on specimens that played no part in the classifier. Choose a file of them, or lock the "
    "classifier now, and those that you add later will test it."
)


class ValidationControls(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.state, self.how = Text(), Text(_HOW)  # the second stands in for the charts
        self.how.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.lock = button("Lock the classifier", self._switch_lock, TERMS["lock"])
        self.file = button("Choose a test file…", self._switch_file)
        self.by_column = button("Use a column's value…", self._switch_column, "Such as the second cohort")
        self.setLayout(column(self.state, *(row(each, None) for each in (self.lock, self.file, self.by_column))))

    def refresh(self) -> None:
        study, parts = self.document.study, []
        if study.lock:
            parts.append(lock_sentence(study.lock.day, len(rows_after_lock(study))))
        if study.test_file:
            parts.append(f"The test file is {study.test_file.source.name}.")
        if study.settings.validate_on:
            parts.append(held_out_sentence(study.settings))
        self.by_column.setText("Learn from those too" if study.settings.validate_on else "Use a column's value…")
        self.by_column.setVisible(any(each.role not in ("marker", "class", "id") for each in columns_of(study)))
        self.state.say(" ".join(parts))
        self.how.setVisible(not parts)
        self.lock.setText("Unlock…" if study.lock else "Lock the classifier")
        self.file.setText("Remove the test file" if study.test_file else "Choose a test file…")

    def _switch_lock(self) -> None:
        study = self.document.study
        warning = "The later specimens will join the others, and can no longer validate the classifier."
        if not study.lock:
            if made := self.context.modal_jobs.run("Locking the classifier", new_lock, study, date.today()):
                self.document.apply("lock the classifier", with_lock, *made)
        elif not len(rows_after_lock(study)) or ask(self.window(), warning, "Unlock"):
            self.document.apply("unlock the classifier", unlock)

    def _switch_column(self) -> None:
        if self.document.study.settings.validate_on:
            self.document.apply("choose the validation specimens", validate_on, None)
        else:
            self.context.choose_validation_column()

    def _switch_file(self) -> None:
        if self.document.study.test_file:
            self.document.apply("remove the test file", edits.remove_test_file)
        else:
            self.context.choose_test_file()


class AccuracyPage(Page):
    purpose = "Once there is an estimate, this page shows the ROC curve, sensitivity and specificity."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.controls = CutOffControls(context)
        self.roc, self.thresholds = DraggableRoc(context), ThresholdsView(context)
        self.roc.dragged.connect(self._show_candidate)
        self.measures, self.counts = LiveTable(context, "accuracy"), LiveTable(context, "calls")
        self.confusion = LiveTable(context, "confusion")
        self.covariates = CovariateSection(context)
        sections = {
            "Prognosis": ChartSplitter(
                [
                    LiveChart(context, key, explains=False)
                    for key in ("survival", "validation-survival", "hazard-ratios")
                ],
                [
                    LiveText(context, _follow_up_words),
                    row(button("Change the horizon…", context.choose_follow_up), None),
                    *(LiveTable(context, key, explains=False) for key in ("risks", "hazard-ratios")),
                ],
            ),
            "ROC": self._roc(),
            "Rule and calibration": self._rule(),
            "Validation": self._validation(),
            "Covariates": self.covariates,
        }
        self.arrange_in_sections([self.controls], sections)

    def refresh_controls(self) -> None:
        study = self.document.study
        self.offer_section("Prognosis", study.settings.follow_up)
        self.offer_section("Covariates", covariate_names(study))
        self.grey_fold.setVisible(bool(study.settings.grey_zone))
        self.grey_fold.heading.setChecked(self.grey_fold.heading.isChecked() and bool(study.settings.grey_zone))

    def _roc(self) -> QWidget:
        context = self.context
        self.grey_zone, change = LiveTable(context, "grey-zone"), button("Change…", context.choose_grey_zone)
        answer = LiveText(context, lambda results: grey_zone_answer(results) or NO_GREY_ZONE, bold=True)
        self.grey_fold = Disclosure("Grey zone", scrolling(answer, self.grey_zone, row(change, None), None, margin=8))
        curve = ChartSplitter(
            [self.roc], [self.counts, self.measures, self.confusion, LiveTable(context, "class-pairs")]
        )
        return with_folds(curve, Disclosure("Every cut-off", self.thresholds), self.grey_fold)

    def _validation(self) -> ChartSplitter:
        context = self.context
        self.validation, self.validated = ValidationControls(context), LiveTable(context, "validation")
        keys = "roc", "calibration", "decision-curve"
        charts = [LiveChart(context, f"validation-{key}", captioned=False, explains=False) for key in keys]
        return ChartSplitter(
            [self.validation.how, *charts],
            [
                self.validation,
                LiveTable(context, "validation-calls"),
                self.validated,
                LiveText(context, _calibration_words),
            ],
        )

    def _rule(self) -> ChartSplitter:
        context = self.context
        export = button("Export a calculator…", context.export_calculator, "A spreadsheet that applies it by itself")
        self.calibration = LiveChart(context, "calibration")
        self.net_benefit, benefit = (
            LiveChart(context, "decision-curve", explains=False),
            LiveSummary(context, "decision-curve"),
        )
        benefit.explains = True  # that net benefit needs a prevalence
        rule = row(export, None), LiveText(context, rule_paragraph), LiveTable(context, "rule")
        beside = *rule, LiveTable(context, "calibration", explains=False), benefit
        return ChartSplitter([self.calibration, self.net_benefit], beside)

    def _show_candidate(self, found: AllThresholds | None, place: int) -> None:
        results = self.live.results
        self.measures.setEnabled(found is None)
        if isinstance(results, Results):
            self.counts.view.show_table(two_by_two_table(results, found.counts(place) if found else None))
        if found:
            self.controls.sentence.say(candidate_sentence(found, place))
        else:
            self.controls.refresh()


def _calibration_words(results: Results) -> str:
    calibration = results.validation.calibration if results.validation else None
    return summary(calibration) if calibration else ""


def _follow_up_words(results: Results) -> str:
    found = results.prognosis
    return f"{follow_up_sentence(found, results.unit)} {competing_events_sentence(found)}".strip() if found else ""
