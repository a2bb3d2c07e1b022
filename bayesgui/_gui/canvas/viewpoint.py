"""What the canvas looks at. It follows the study until the user takes over, and never moves under the pointer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from bayesgui._gui.live import LiveResults
from bayesgui._presenting.charts.axes import LINEAR, Range
from bayesgui._presenting.charts.scene import Scene
from bayesgui._presenting.charts.specimens import outside
from bayesgui._presenting.charts.view import RIVALS, Framing, Kind, View
from bayesgui._study.specimens import Origin
from bayesgui._study.study import Study


def was_imported(study: Study) -> bool:
    """Whether the study is a table of measurements, and not a canvas to play on."""
    return bool(study.sources) and study.population is None


class Viewpoint(QObject):
    """The canvas's current `View`. Choices that need the model wait in `framing` for the worker's next scene."""

    changed = Signal()

    def __init__(self, live: LiveResults) -> None:
        super().__init__(live)
        self._live, self._document = live, live.document
        self.reset_state()

    def reset_state(self) -> None:
        self.features = self._live.features
        self.view = View.of(self._document.study, self.features or [0])
        if was_imported(self._document.study):
            self.view = replace(self.view, hidden=self.view.hidden | {RIVALS})
        self._chosen_logs: dict[int, bool] = {}
        self._has_user_ranges = False  # the user has zoomed, panned or typed limits
        self._is_pair_chosen, self._awaits_pair = False, True
        self._extent, self._scales = self._measured_extent(), self._what_sets_scales()
        self.framing: Framing | None = Framing()

    def follow_study(self, by_pointer: bool) -> None:
        study, before = self._document.study, (self._extent, self._scales)
        self._update_features()
        self.view = self.view.holding(study)
        self._extent, self._scales = self._measured_extent(), self._what_sets_scales()
        if self.view.kind != "features":  # every edit moves every point
            if not self._has_user_ranges:
                self._reframe()
        elif by_pointer:
            self.framing, self._awaits_pair = None, False
        elif not self._has_user_ranges:
            if self._extent != before[0] or outside(self.view.positions(study), *self.view.ranges).any():
                self._reframe()
            elif self._scales != before[1] and not self.framing:
                self.framing = Framing(False, False, dict(self._chosen_logs))
        self.changed.emit()

    def follow_features(self) -> None:
        """Follow the features in use, since "the best few" are known only once the worker has ranked them."""
        if self._update_features():
            self.changed.emit()

    def adopt(self, scene: Scene) -> None:
        """Take the view that the worker chose in answer to `framing`."""
        self.view, self.framing = scene.view, None
        self._awaits_pair = self._awaits_pair and not scene.class_names
        self._extent, self._scales = self._measured_extent(), self._what_sets_scales()

    def hold(self, x_range: Range, y_range: Range) -> None:
        """Keep the ranges that the user has panned or zoomed to."""
        self.view = replace(self.view, x_range=x_range, y_range=y_range)
        self._has_user_ranges, self.framing = True, None

    def set_limits(self, x_range: Range, y_range: Range) -> None:
        self.view = self.view.limited(x_range, y_range)
        self.hold(*self.view.ranges)
        self.changed.emit()

    def fit(self) -> None:
        self._has_user_ranges = False
        if self.view.kind == "features" and not self.framing and len(self._document.study.specimens):
            self.view = self.view.fitted(self._document.study)
        else:
            self._reframe()
        self.changed.emit()

    def show_features(self, features: Sequence[int]) -> None:
        self._is_pair_chosen, self._awaits_pair = True, False
        self._turn_to(features)
        self.changed.emit()

    def show_best_pair(self) -> None:
        self._is_pair_chosen, self._awaits_pair = False, True
        self._turn_to(self.features[:2])
        self.changed.emit()

    def show_kind(self, kind: Kind) -> None:
        self._turn_to(self.view.features, kind)
        self.changed.emit()

    def set_log(self, side: int, logged: bool) -> None:
        self._chosen_logs[self.view.features[side]] = logged
        self._awaits_pair = False
        self._turn_to(self.view.features)
        self.changed.emit()

    def show_prior(self) -> None:
        """Draw the prior, and on a blank canvas fit the view to it."""
        self.show_layer("prior", True)
        if not len(self._document.study.specimens):
            self.fit()

    def show_layer(self, layer: str, shown: bool) -> None:
        self.view = replace(self.view, hidden=self.view.hidden - {layer} if shown else self.view.hidden | {layer})
        self.changed.emit()

    def _update_features(self) -> bool:
        """Adapt the view to the model's features, and return whether they have changed."""
        before, self.features = self.features, self._live.features
        if set(before) == set(self.features):
            return before != self.features
        is_in_use = set(self.view.features) <= set(self.features)
        if not (is_in_use and self._is_pair_chosen):
            self._is_pair_chosen, self._awaits_pair = False, True
        is_whole = is_in_use and (self._is_pair_chosen or len(self.view.features) == 2)
        kind = self.view.kind if len(self.features) > 2 else "features"
        if not is_whole or kind != self.view.kind:
            self._turn_to(self.view.features if is_whole else self.features[:2] or [0], kind)
        elif not self._has_user_ranges:
            self._reframe()
        return True

    def _turn_to(self, features: Sequence[int], kind: Kind = "features") -> None:
        known = dict(zip(self.view.features, self.view.logged, strict=True)) | self._chosen_logs
        view = self.view.showing(self._document.study, features, [known.get(each, False) for each in features])
        self.view = view if kind == "features" else replace(view, kind=kind, axes=(LINEAR, LINEAR))
        self._has_user_ranges = False
        self._reframe()

    def _reframe(self) -> None:
        if self.view.kind == "features":
            self.view = self.view.fitted(self._document.study)
        self.framing = Framing(self._awaits_pair, True, dict(self._chosen_logs))

    def _measured_extent(self) -> list[float]:
        """Of the specimens that were not clicked into place, which imports and typing change."""
        study = self._document.study
        values = self.view.values(study)[study.specimens.origins != Origin.CLICKED]
        return [*np.fmin.reduce(values, initial=np.inf), *np.fmax.reduce(values, initial=-np.inf)]

    def _what_sets_scales(self) -> object:
        study = self._document.study
        return study.settings.prior, [study.features[each].scale for each in self.view.features]
