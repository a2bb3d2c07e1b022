"""One class's prior, in lab terms and in the expert's parameters, kept in step."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QWidget

from bayesgui._core.gaussian import NormalInverseWishart
from bayesgui._core.lab_terms import LabTerms
from bayesgui._fitting.prior_editing import editable_beliefs, logged_in_prior, state_belief
from bayesgui._gui.live import LiveResults
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.lab_form import LabForm
from bayesgui._gui.widgets.layouts import Disclosure, column, row
from bayesgui._gui.widgets.text import Text, plain_label

_LARGEST_TYPED_SCATTER = 6  # features


class BeliefEditor(QWidget):
    def __init__(self, live: LiveResults) -> None:
        super().__init__()
        self._live, self._document = live, live.document
        self.class_choice = Choice("Class whose prior is shown", lambda _: self.refresh())
        self.lab = LabForm(lambda terms: self._state(terms.to_belief()))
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
        study, chosen = self._document.study, self.class_choice.key
        classes, names = study.used_class_names, [study.features[each].name for each in self._live.prior_features]
        self.class_choice.show_options({name: name for name in classes}, chosen if chosen in classes else classes[0])
        belief = self._belief
        terms = LabTerms.of(belief)
        self.lab.setVisible(terms is not None)
        self._too_vague.setVisible(terms is None)
        if terms:
            self.lab.show_terms(terms, names, logged_in_prior(study, self._live.prior_features))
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

    @property
    def _belief(self) -> NormalInverseWishart:
        return editable_beliefs(self._document.study, self._live.prior_features)[self.class_choice.key]

    def _state(self, belief: NormalInverseWishart) -> None:
        self._document.apply("edit the prior", state_belief, self._live.prior_features, self.class_choice.key, belief)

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
