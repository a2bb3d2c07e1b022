"""How common each class is, and what a mistake costs: every control that bears on it, with what it moves."""

from bayesgui._editing.class_probabilities import Sampling, sampling_of, set_sampling, set_share, share_weights
from bayesgui._errors import InputError
from bayesgui._gui.live_views import Context, LiveWidget
from bayesgui._gui.widgets.fields import Choice, NumberGrid, Row
from bayesgui._gui.widgets.layouts import checkbox, column
from bayesgui._gui.widgets.text import Text
from bayesgui._presenting.terms import TERMS
from bayesgui._study import edits

_SAMPLING = {
    "sample": "No, they came as they are",
    "known": "Yes; set the threshold for these shares",
    "dirichlet": "No, and I have a prior on them",
}
_PREVALENCE_MOVES = "Predictive values and net benefit need it. No call changes, unless the cut-off is set by it."
_SHARES_MOVE = "Shares move the classifier's own threshold, and weigh each class in the error."
_EQUAL_SHARES = "Under the goal the classes count equally, however many you collect of each, unless you give shares."
_COSTS_MOVE = "Raise a mistake's cost, and the classifier's own threshold, or that of least cost, moves to avoid it."


class ClassMix(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.prevalence = NumberGrid(self._set_prevalence)
        tip = "Tick this if the specimens were consecutive patients, and not chosen for their class."
        self.as_sampled = checkbox("As common as among these specimens", self._take_from_sample, tip)
        why = "If you chose how many of each class to collect, their numbers say nothing of how common each is."
        self.sampling = Choice("Did you choose the group sizes?", self._choose_sampling, why)
        self.shares, self._shares_move = NumberGrid(self._set_share), Text(tone="muted")
        self.costs = NumberGrid(self._set_cost, longest_title=14)
        self.setLayout(
            column(
                Text("How common is the positive class in use?", bold=True),
                self.prevalence,
                self.as_sampled,
                Text(_PREVALENCE_MOVES, "muted"),
                Text("Did you choose the group sizes?", bold=True, tip=why),
                self.sampling,
                self.shares,
                self._shares_move,
                Text("What does each call cost, by true class?", bold=True),
                self.costs,
                Text(_COSTS_MOVE, "muted"),
            )
        )

    def refresh(self) -> None:
        settings, names = self.document.study.settings, self.document.study.used_class_names
        percentage = 100 * settings.prevalence if isinstance(settings.prevalence, float) else None
        self.as_sampled.setChecked(settings.prevalence == "sample")
        blank = "as here" if settings.prevalence == "sample" else "not stated"
        self.prevalence.show_rows({"prevalence": Row("Prevalence (%)", [percentage], TERMS["prevalence"], blank)})
        self._show_shares()
        is_equal = bool(settings.stopping.goal) and settings.prior.class_probability is None
        self._shares_move.say(f"{_SHARES_MOVE} {_EQUAL_SHARES * is_equal}".strip())
        rows = {
            true: Row(true, [settings.costs.get(true, {}).get(called, int(called != true)) for called in names])
            for true in names
        }
        self.costs.show_rows(rows, [f"call {name}" for name in names])

    def _show_shares(self) -> None:
        study, kind = self.document.study, sampling_of(self.document.study)
        self.sampling.show_options(_SAMPLING, kind)
        self.shares.setVisible(kind != "sample")
        weights = share_weights(study)
        values = 100 * weights / max(weights.sum(), 1e-300) if kind == "known" else weights
        tip = (
            "Its share of the specimens that you will classify."
            if kind == "known"
            else "Beta or Dirichlet weight: as if this many had been seen."
        )
        rows = {at: Row(name, [float(values[at])], tip) for at, name in enumerate(study.used_class_names)}
        self.shares.show_rows(rows, ["Share (%)" if kind == "known" else "Weight α"])

    def _set_prevalence(self, key: str, place: int, percentage: float | None) -> None:
        if percentage is not None and not 0 < percentage < 100:
            raise InputError("A prevalence lies between 0 and 100%.")
        self.document.apply("set the prevalence", edits.configure, prevalence=percentage and percentage / 100)

    def _take_from_sample(self, is_ticked: bool) -> None:
        if not self.document.attempt("set the prevalence", edits.configure, prevalence="sample" if is_ticked else None):
            self.refresh()

    def _choose_sampling(self, sampling: Sampling) -> None:
        self.document.attempt("change the class probabilities", set_sampling, sampling)
        self.refresh()

    def _set_share(self, position: int, place: int, value: float) -> None:
        share = value / 100 if self.sampling.key == "known" else value
        self.document.apply("change a class probability", set_share, position, share)

    def _set_cost(self, true: str, place: int, cost: float) -> None:
        self.document.apply("change a cost", edits.set_cost, true, self.document.study.used_class_names[place], cost)
