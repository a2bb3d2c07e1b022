"""The prior editor: each class's belief, in lab terms and in the expert's parameters."""

from dataclasses import replace
from functools import partial
from itertools import compress
from typing import get_args

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QPushButton, QWidget

from bayesgui._analysis.results import Described, Estimated, Results
from bayesgui._assessing.prior_influence import TugOfWar
from bayesgui._core.gaussian import NormalInverseWishart, Structure
from bayesgui._core.gaussian_priors import LabTerms
from bayesgui._editing import priors
from bayesgui._editing.priors import editable_beliefs, logged_in_prior, state_belief
from bayesgui._fitting.priors import PRIOR_TITLES
from bayesgui._gui.live import LiveResults
from bayesgui._gui.live_views import Context, LiveWidget, ResultsView
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.lab_form import LabForm
from bayesgui._gui.widgets.layouts import Disclosure, checkbox, column, holder, row, scrolling
from bayesgui._gui.widgets.table import TableView
from bayesgui._gui.widgets.text import Text, plain_label, tooltip
from bayesgui._limits import LIMITS
from bayesgui._presenting.charts.estimates import tug_of_war_chart
from bayesgui._presenting.pilot_words import pilot_sentence
from bayesgui._presenting.prior_words import PRIORS, STRUCTURES
from bayesgui._presenting.sentences import describe_prior
from bayesgui._presenting.terms import TERMS
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.conditions import condition_words
from bayesgui._study.prior import (
    FlatPrior,
    Information,
    PaperPrior,
    PriorName,
    StatedPrior,
    UniformBins,
    shares_one_covariance,
    structure_of,
)
from bayesgui._wording import shortened

_LARGEST_TYPED_SCATTER = 6  # features
_PAPERS = get_args(Information)
_SCALES = {"linear": "As is", "log": "Log scale"}


class BeliefEditor(QWidget):
    def __init__(self, live: LiveResults) -> None:
        super().__init__()
        self._live, self._document = live, live.document
        self._centres: dict[str, tuple[float, ...]] = {}
        self.class_choice = Choice("Class whose prior is shown", lambda _: self.refresh())
        self._document.replaced.connect(self._start_afresh)
        self.lab = LabForm(lambda terms: self._state(terms.to_belief(), self.lab.gesture), with_sliders=True)
        self._too_vague = Text(
            "This prior is too vague for typical values and spreads; see the expert parameters.", "muted"
        )
        self.weights, self.arrays = NumberGrid(self._set_weight), NumberGrid(self._set_entry)
        self._too_large = Text("For the rest of S, save the prior as a file and edit that.", "muted")
        self.expert = Disclosure("Expert parameters", self.weights, self.arrays, self._too_large)
        self.setLayout(
            column(row(plain_label("Class"), (self.class_choice, 1)), self.lab, self._too_vague, self.expert)
        )

    def refresh(self) -> None:
        study, chosen = self._document.study, self._class_just_moved() or self.class_choice.key
        classes, names = study.used_class_names, [study.features[each].name for each in self._live.prior_features]
        self.class_choice.show_options({name: name for name in classes}, chosen if chosen in classes else classes[0])
        belief, structure = self._belief, structure_of(study.settings.prior)
        terms = LabTerms.of(belief)
        self.lab.setVisible(terms is not None)
        self._too_vague.setVisible(terms is None)
        if terms:
            self.lab.show_terms(terms, names, logged_in_prior(study, self._live.prior_features), structure)
        self.expert.setVisible(structure == "general" or terms is None)
        self.weights.show_rows(
            {
                "mean_weight": Row("ν, weight of m", [belief.mean_weight], "The mean m is worth this many specimens."),
                "degrees_of_freedom": Row(
                    "κ, degrees of freedom",
                    [belief.degrees_of_freedom],
                    "The firmness of the covariance. A proper prior needs more than D − 1.",
                ),
            }
        )
        whole = len(names) <= _LARGEST_TYPED_SCATTER
        self._too_large.setVisible(not whole)
        scatter = belief.scatter if whole else belief.scatter.diagonal()[:, None]
        tip = "The mean m, and the scatter matrix S. The expected covariance is S / (κ − D − 1). Logs are natural."
        rows = {at: Row(name, [belief.mean[at], *scatter[at]], tip) for at, name in enumerate(names)}
        self.arrays.show_rows(
            rows, ["m", *(f"S {at + 1}" for at in range(len(names)))] if whole else ["m", "S diagonal"]
        )

    def _start_afresh(self) -> None:
        self._centres = {}
        self.class_choice.setCurrentIndex(-1)

    def _class_just_moved(self) -> str | None:
        """The one class whose centre has moved since the last call, as by a drag on the plot."""
        prior, before = self._document.study.settings.prior, self._centres
        self._centres = (
            {name: each.mean for name, each in prior.classes.items()} if isinstance(prior, StatedPrior) else {}
        )
        moved = [name for name, centre in self._centres.items() if centre != before.get(name, centre)]
        return moved[0] if len(moved) == 1 else None

    @property
    def _belief(self) -> NormalInverseWishart:
        return editable_beliefs(self._document.study, self._live.prior_features)[self.class_choice.key]

    def _state(self, belief: NormalInverseWishart, gesture: object = None) -> None:
        features, name = self._live.prior_features, self.class_choice.key
        self._document.apply("edit the prior", state_belief, features, name, belief, gesture=gesture)

    def _set_weight(self, key: str, place: int, value: float) -> None:
        self._state(replace(self._belief, **{key: value}))  # type: ignore[arg-type]

    def _set_entry(self, line: int, place: int, value: float) -> None:
        belief = self._belief
        mean, scatter = np.array(belief.mean), np.array(belief.scatter)
        if place == 0:
            mean[line] = value
        else:
            other = place - 1 if len(mean) <= _LARGEST_TYPED_SCATTER else line
            scatter[line, other] = scatter[other, line] = value
        self._state(replace(belief, mean=mean, scatter=scatter))


class PriorDock(LiveWidget):
    stated = Signal()  # the user has begun to state a prior, which is worth drawing

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.model = Choice("Prior", self._choose_model, TERMS["prior"])
        self.pilot, self.meaning = QPushButton("Borrow from a pilot"), Text(tone="muted")
        self.pilot.setToolTip(tooltip(TERMS["pilot"]))
        self.preset = Choice("Dalton's priors", self._choose_model)
        self.preset.setPlaceholderText("Choose one")
        self.trust = checkbox("Trust the model", self._set_trust, TERMS["trust the model"])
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
        self.structure = Choice("What is known of the spreads", self._set_structure, TERMS["structure"])
        self.bins = NumberGrid(self._set_bins)
        self.tug, self.parameters = TugOfWarView(context), Parameters(context)
        self.comparison = Disclosure("Parameters before and after", self.parameters)
        self._column = column(
            self.model,
            self.pilot,
            self.beliefs,  # above any sentence that could grow, and move a slider from under the pointer
            self.tug,
            self.meaning,
            self.trust,
            self.structure,
            self.shared,
            self._scale_box,
            self.bins,
            Disclosure(self.preset.accessibleName(), self.preset),
            self.comparison,
        )
        self.setLayout(column(scrolling(self._column, None)))

    def add_footer(self, widget: QWidget) -> None:
        self._column.addWidget(widget)

    def refresh(self) -> None:
        spec, results = self.document.study.settings.prior, self.live.results
        usual = {key: title for key, title in PRIOR_TITLES.items() if key not in (*_PAPERS, "discrete")}
        self.model.show_options(usual | {spec.name: PRIOR_TITLES[spec.name]}, spec.name)
        self.preset.show_options({key: PRIOR_TITLES[key] for key in _PAPERS}, spec.name)
        # While the worker is busy, the last sentence stays, so that the fields beneath do not jump.
        if results or not self.meaning.text().startswith(PRIORS[spec.name].meaning):
            self.meaning.say(describe_prior(results) if isinstance(results, Estimated) else PRIORS[spec.name].meaning)
        self.meaning.setEnabled(results is not None or not self.live.is_working)
        editable = (
            isinstance(spec, StatedPrior | FlatPrior | PaperPrior)
            and 0 < len(self.live.features) <= LIMITS["features in one model"]
        )
        self.beliefs.setVisible(editable and bool(self.document.study.used_class_names))
        if self.beliefs.isVisibleTo(self):
            self.beliefs.refresh()
        self.structure.setVisible(isinstance(spec, StatedPrior))
        self.structure.show_options({key: each.choice for key, each in STRUCTURES.items()}, structure_of(spec))
        self.trust.setChecked(self.document.study.trusts_model)
        self.shared.setVisible(isinstance(spec, StatedPrior | FlatPrior))
        self.shared.setChecked(shares_one_covariance(spec))
        self.bins.setVisible(isinstance(spec, UniformBins))
        if isinstance(spec, UniformBins):
            tip = "A categorical feature keeps its categories."
            self.bins.show_rows({"bins": Row("Bins per feature", [spec.bins], tip)})
        self._show_scales(results)

    def _show_scales(self, results: Described | None) -> None:
        study, prior = self.document.study, self.document.study.settings.prior
        is_signature = len(self.live.features) > LIMITS["features in one model"]
        features = [] if is_signature else [each for each in self.live.features if not study.features[each].levels]
        self._scale_box.setVisible(bool(features) and (bool(prior.scales) or isinstance(prior, StatedPrior)))
        if (names := [(each, study.features[each].name) for each in features]) != self._scale_names:
            self._scale_names = names
            while self._scale_form.rowCount():
                self._scale_form.removeRow(0)
            tip = "A log scale suits a marker whose spread grows with its level."
            self._scales = {
                each: Choice(f"Scale of {name}", partial(self._set_scale, each), tip) for each, name in names
            }
            for each, name in names:
                self._scale_form.addRow(plain_label(shortened(name, 16), name), self._scales[each])
        for each, choice in self._scales.items():
            feature, chosen = study.features[each], ""
            if isinstance(prior, StatedPrior):
                choice.show_options(_SCALES, "log" if feature.name in prior.logged else "linear")
                continue
            if isinstance(results, Estimated) and feature.scale == "automatic":
                chosen = ": log" if feature.name in results.logged_features else ": as is"
            choice.show_options({"automatic": f"Automatic{chosen}", **_SCALES}, feature.scale)

    def _choose_model(self, model: PriorName) -> None:
        study, features = self.document.study, self.live.features
        if model == study.settings.prior.name:
            return
        if model != "gaussian":
            self.document.attempt("change the prior", edits.use_preset, model)
        else:
            self.document.attempt("state a prior", priors.begin_stating, features)
        if isinstance(self.document.study.settings.prior, StatedPrior | PaperPrior):
            self.stated.emit()
        self.refresh()

    def _set_scale(self, feature: int, scale: str) -> None:
        self.document.attempt("change a scale", priors.set_scale, self.live.prior_features, feature, scale)
        self.refresh()

    def _set_structure(self, structure: Structure) -> None:
        self.document.attempt("change the prior", priors.set_structure, self.live.prior_features, structure)
        self.refresh()

    def _set_trust(self, trusted: bool) -> None:
        self.document.attempt("change the estimate", edits.configure, trust_model=trusted)

    def _set_bins(self, key: str, place: int, bins: int) -> None:
        self.document.apply("change the bins", edits.set_prior, changed(self.document.study.settings.prior, bins=bins))

    def _share(self, shared: bool) -> None:
        self.document.attempt("change the prior", priors.share_covariance, self.live.prior_features, shared)


class TugOfWarView(ResultsView):
    stage = Estimated

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.pilot, self.view = Text(bold=True, tip=TERMS["pilot"]), self.chart_view()
        self.marker = Choice("Marker in the tug of war", lambda _: self._draw())
        self._results: Estimated | None = None
        self.arrange(self.pilot, self.view, self.marker)

    def follow(self, tug: TugOfWar | None) -> None:
        """Show the plot's tug of war until the results catch up with it."""
        last = self._results
        is_alike = tug and last and last.tug and tug.prior.shape == last.tug.prior.shape
        if last and is_alike and self.live.results is None and self._follows_plot:
            self._results = replace(last, tug=tug)
            self._draw()

    @property
    def _follows_plot(self) -> bool:
        """Whether the last results differ from the study in no more than a stated prior's numbers."""
        study, results = self.document.study, self._results
        if results is None or not isinstance(prior := study.settings.prior, StatedPrior):
            return False
        same_terms = (results.features, results.class_names) == (study.used_feature_names, study.used_class_names)
        return same_terms and set(results.logged_features) == set(prior.logged)

    def _dim(self, dimmed: bool) -> None:
        super()._dim(dimmed and not self._follows_plot)

    def display(self, results: Estimated, extra: None) -> None:
        self._results = results
        names = list(compress(results.features, results.tug.is_numeric if results.tug else ()))
        chosen = self.marker.key if self.marker.key in names else next(iter(names), None)
        self.marker.show_options({name: name for name in names}, chosen)
        self.marker.setVisible(len(names) > 1)
        rows = self.document.study.settings.pilot_on
        which = f"Pilot: {condition_words(rows, 4)}. " if rows else ""
        self.pilot.say(which + pilot_sentence(results))
        self._draw()

    def _draw(self) -> None:
        assert self._results
        self.view.show_chart(tug_of_war_chart(self.document.study, self._results, self.marker.key or ""))


class Parameters(ResultsView):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.table = TableView()
        self.setToolTip(tooltip(TERMS["posterior"]))
        self.arrange(self.table)

    def display(self, results: Results, extra: None) -> None:
        self.table.show_table(self.analysed(results).table("parameters"))
