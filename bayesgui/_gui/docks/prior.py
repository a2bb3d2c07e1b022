"""The prior editor."""

from functools import partial

from msgspec import structs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from bayesgui._assessing.results import Results
from bayesgui._core.presets import PAPER_PRIORS
from bayesgui._fitting import prior_editing
from bayesgui._fitting.priors import PRIOR_MEANINGS, PRIOR_TITLES
from bayesgui._gui.docks.belief_editor import BeliefEditor
from bayesgui._gui.docks.live_widget import Context, Findings, LiveWidget
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import Fold, checkbox, column, holder, scrolling
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text, plain_label, shortened, tooltip
from bayesgui._limits import LIMITS
from bayesgui._presenting.tables import parameter_table
from bayesgui._study import edits
from bayesgui._study.prior import PriorModel
from bayesgui._study.settings import changed
from bayesgui._wording import TERMS

_SAMPLING = {
    "sample": "No, they came as they are",
    "known": "Yes; I expect this prevalence",
    "dirichlet": "No, and I have a prior on them",
}


class PriorDock(LiveWidget):
    stated = Signal()  # the user has begun to state a prior, which is worth drawing

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.model = Choice("Prior", self._choose_model, TERMS["prior"])
        self.meaning = Text(tone="muted")
        self._scales: dict[int, Choice] = {}
        self._scale_form = QFormLayout()
        self._scale_form.setContentsMargins(0, 0, 0, 0)
        self._scale_names: object = None
        self._scale_box = holder(column(Text("Scale of each feature"), self._scale_form))
        self.beliefs = BeliefEditor(self.live)
        self.shared = checkbox(
            "The classes share one spread",
            self._share,
            "One covariance for all classes, which gives nearly straight boundaries.",
        )
        self.bins = NumberGrid(self._set_bins)
        why = "If you chose how many of each class to collect, their numbers say nothing of how common each is."
        self.sampling = Choice("Did you choose the group sizes?", self._choose_sampling, why)
        self.shares = NumberGrid(self._set_share)
        self.parameters = Parameters(context)
        self.comparison = Fold("Prior and posterior", self.parameters)
        self._column = column(
            self.model,
            self.meaning,
            self._scale_box,
            self.bins,
            self.beliefs,
            self.shared,
            Text("Did you choose the group sizes?", tip=why),
            self.sampling,
            self.shares,
            self.comparison,
        )
        self.setLayout(column(scrolling(self._column, None)))

    def add_footer(self, widget: QWidget) -> None:
        self._column.addWidget(widget)

    def refresh(self) -> None:
        spec, results = self.document.study.settings.prior, self.live.results
        self.model.show_options(
            {key: title for key, title in PRIOR_TITLES.items() if key != "discrete" or key == spec.model}, spec.model
        )
        # While the worker is busy, the last sentence stays, so that the fields beneath do not jump.
        if results or not self.meaning.text().startswith(PRIOR_MEANINGS[spec.model]):
            self.meaning.say((results and results.prior_words) or PRIOR_MEANINGS[spec.model])
        self.meaning.setEnabled(results is not None)
        editable = (
            spec.model not in ("automatic", "binned", "discrete")
            and 0 < len(self.live.features) <= LIMITS["features in one model"]
        )
        self.beliefs.setVisible(editable and bool(self.document.study.used_class_names))
        if self.beliefs.isVisibleTo(self):
            self.beliefs.refresh()
        self.shared.setVisible(spec.model in ("flat", "gaussian"))
        self.shared.setChecked(spec.covariance == "shared")
        self.bins.setVisible(spec.model == "binned")
        self.bins.show_rows(
            {"bins": Row("Bins per feature", [spec.bins], "A categorical feature keeps its categories.")}
        )
        self._show_scales(results)
        self._show_shares()

    def _show_scales(self, results: Results | None) -> None:
        study, model = self.document.study, self.document.study.settings.prior.model
        features = [
            each
            for each in self.live.features[: LIMITS["features in one model"]]
            if not study.features[each].categories
        ]
        self._scale_box.setVisible(model in ("automatic", "flat"))
        if (names := [(each, study.features[each].name) for each in features]) != self._scale_names:
            self._scale_names = names
            while self._scale_form.rowCount():
                self._scale_form.removeRow(0)
            tip = "A log scale suits a marker whose spread grows with its level. The plot stays in your own units."
            self._scales = {
                each: Choice(f"Scale of {name}", partial(self._set_scale, each), tip) for each, name in names
            }
            for each, name in names:
                self._scale_form.addRow(plain_label(shortened(name, 16), name), self._scales[each])
        for each, choice in self._scales.items():
            feature, chosen = study.features[each], ""
            if results and results.headline and feature.scale == "automatic":
                chosen = ": log" if feature.name in results.logged_features else ": as is"
            choice.show_options(
                {"automatic": f"Automatic{chosen}", "linear": "As is", "log": "Log scale"}, feature.scale
            )

    def _show_shares(self) -> None:
        study, stated = self.document.study, self.document.study.settings.prior.class_probability
        if stated:
            kind = "known" if stated.known else "dirichlet"
        else:
            kind = "known" if study.settings.prior.model in PAPER_PRIORS else "sample"
        self.sampling.show_options(_SAMPLING, kind)
        self.shares.setVisible(kind != "sample")
        weights = prior_editing.share_weights(study)
        values = 100 * weights / max(weights.sum(), 1e-300) if kind == "known" else weights
        tip = (
            "Its share of the specimens that you will classify."
            if kind == "known"
            else "Beta or Dirichlet weight: as if this many had been seen."
        )
        rows = {at: Row(name, [float(values[at])], tip) for at, name in enumerate(study.used_class_names)}
        self.shares.show_rows(rows, ["Percent" if kind == "known" else "Weight α"])

    def _choose_model(self, model: PriorModel) -> None:
        study, features = self.document.study, self.live.features
        if model == study.settings.prior.model:
            return
        if model != "gaussian":
            self.document.attempt("change the prior", edits.use_preset, model)
        elif self.document.attempt("state a prior", prior_editing.begin_stating, features):
            self.stated.emit()
        self.refresh()

    def _set_scale(self, feature: int, scale: str) -> None:
        self.document.apply("change a scale", edits.set_scale, feature, scale)

    def _set_bins(self, key: str, place: int, bins: int) -> None:
        self.document.apply("change the bins", edits.set_prior, changed(self.document.study.settings.prior, bins=bins))

    def _share(self, shared: bool) -> None:
        study, features = self.document.study, self.live.prior_features
        if study.settings.prior.model == "flat":
            spec = structs.replace(study.settings.prior, covariance="shared" if shared else "per-class")
            self.document.apply("change the prior", edits.set_prior, spec)
        else:
            beliefs = prior_editing.editable_beliefs(study, features)
            self.document.attempt("change the prior", prior_editing.state_beliefs, features, beliefs, shared)

    def _choose_sampling(self, kind: str) -> None:
        study = self.document.study
        # Left unsaid, the paper's priors would mean equal and known shares.
        unsaid = kind == "sample" and study.settings.prior.model not in PAPER_PRIORS
        weights = prior_editing.share_weights(study)
        if kind != "known" and len(weights):
            weights = weights * 0 + 1 if kind == "sample" else weights / weights.mean()
        shares = None if unsaid else prior_editing.shares_for(study, kind == "known", weights)
        self.document.attempt("change the class probabilities", prior_editing.set_shares, shares)

    def _set_share(self, position: int, place: int, value: float) -> None:
        text, study = "change a class probability", self.document.study
        if self.sampling.key == "known":
            self.document.apply(text, prior_editing.set_prevalence, position, value / 100)
        else:
            weights = prior_editing.share_weights(study)
            weights[position] = value
            self.document.apply(text, prior_editing.set_shares, prior_editing.shares_for(study, False, weights))


class Parameters(Findings):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table = TableView()
        self.setToolTip(tooltip(TERMS["posterior"]))
        self.arrange(self.table)

    def display(self, results: Results, extra: None) -> None:
        self.table.show_table(parameter_table(results))
