"""The Columns panel: each column's role and kind, the features and classes in use, and the markers' ranking."""

from bayesgui._core.arrays import Vector
from bayesgui._editing.lock import Edit
from bayesgui._gui.dialogs.column_editor import ClassEditor, ColumnEditor
from bayesgui._gui.live_views import Context, LiveWidget
from bayesgui._gui.widgets.fields import NumberGrid, Row
from bayesgui._gui.widgets.layouts import checkbox, column
from bayesgui._study import edits


class ColumnDock(LiveWidget):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        caveat = "Picking from the ranking flatters the error, so the headline then allows for it."
        self.ranking = checkbox(
            "Rank", lambda _: self.refresh(), f"List first the markers that best separate the classes. {caveat}"
        )
        self.columns, self.classes = ColumnEditor(self._attempt, self.use, self.ranking), ClassEditor(self._attempt)
        self.top = NumberGrid(self._keep_best)
        caveat = "Untick only if these features were chosen before seeing these specimens."
        self.picked = checkbox("I chose these after seeing results", self._admit_picking, caveat)
        self._scores: Vector | None = None
        self.setLayout(column((self.columns, 1), self.top, self.picked, self.classes, margin=4))
        self.document.replaced.connect(self._reset_state)

    def refresh(self) -> None:
        study, results, is_ranked = self.document.study, self.live.results, self.ranking.isChecked()
        if results:
            self._scores = results.feature_scores
        has_scores = is_ranked and self._scores is not None and len(self._scores) == len(study.features)
        self.columns.show_study(study, set(self.live.features), self._scores if has_scores else None)
        tip = "Keep this many of the ticked features or, if no more are ticked, of all. The headline allows for it."
        count, blank = study.selection.select_top, "all that are ticked"
        if study.selection.chooses_size or study.selection.skips_alike:
            count, blank = None, f"{len(self.live.features)}, chosen for you"
        self.top.show_rows({"top": Row("Keep the best", [count], tip, blank)})
        self.picked.setVisible(study.selection.select_top is None and (bool(study.selection.looked_at) or is_ranked))
        self.picked.setChecked(bool(study.selection.looked_at))
        self.classes.show_study(study)

    def use(self, features: list[int], is_used: bool) -> None:
        chosen = set(self.live.features).union(features) if is_used else set(self.live.features).difference(features)
        is_guided = self.ranking.isChecked() or self.live.shows_markers
        self.document.attempt("choose features", edits.pick_features, sorted(chosen), is_guided)

    def _attempt(self, text: str, edit: Edit, *arguments: object) -> None:
        self.document.attempt(text, edit, *arguments)
        self.schedule()

    def _keep_best(self, key: str, place: int, count: int | None) -> None:
        if count is not None:
            self.document.apply("keep the best features", edits.keep_best, count)
        elif self.document.study.selection.select_top:
            self.document.apply("choose features", edits.pick_features, self.live.features, self.ranking.isChecked())

    def _admit_picking(self, picked: bool) -> None:
        self.document.attempt("say how features were chosen", edits.set_ranking_guided, picked)

    def _reset_state(self) -> None:
        self._scores = None
        self.columns.search.clear()
        self.ranking.setChecked(self.document.study.selection.select_top is not None)
