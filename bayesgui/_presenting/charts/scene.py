"""What is drawn over the specimens: boundaries, shading and densities, for the part of the plane in view."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from bayesgui._assessing.prior_influence import TugOfWar
from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order
from bayesgui._fitting.headline import fit_headline
from bayesgui._fitting.sample import PriorAlone, Sample
from bayesgui._jobs import finished
from bayesgui._presenting.charts import plane
from bayesgui._presenting.charts.axes import LINEAR
from bayesgui._presenting.charts.marks import DOTTED, INK, MUTED, SOLID, Chart, Guide, Line, Mark, limited, padded
from bayesgui._presenting.charts.painter import Painter
from bayesgui._presenting.charts.plane import Plane
from bayesgui._presenting.charts.specimens import (
    batch_marks,
    called_columns,
    column_range,
    hidden_points_note,
    margin_marks,
    misclassified_mark,
    outside_note,
    pilot_marks,
    specimen_marks,
)
from bayesgui._presenting.charts.strip import Strip
from bayesgui._presenting.charts.view import RIVALS, Framing, Placement, View, around_the_prior, framed
from bayesgui._presenting.sentences import provenance
from bayesgui._study.figures import FigurePanel
from bayesgui._study.fitted import Fitted
from bayesgui._study.follow_up import unknown_fates
from bayesgui._study.prior import PaperPrior, StatedPrior
from bayesgui._study.specimens import NO_CLASS
from bayesgui._study.study import Study
from bayesgui._wording import shortened

_FINE_GRID = 480  # columns, in an exported figure
_SLICE_NOTE = "The boundary is a slice through more features than are shown. Rings mark mistakes made with them all."
_OPTIMISM_NOTE = "Fitted to these specimens, so new ones will separate less well."


@dataclass(eq=False)
class Scene:
    """The marks and notes that the model adds to one view."""

    view: View
    marks: list[Mark] = field(default_factory=list)
    misclassified: Indices = field(default_factory=lambda: np.empty(0, int))  # keys, by the full model
    notes: list[str] = field(default_factory=list)
    class_names: list[str] = field(default_factory=list)  # empty if there is no model
    probabilities: Matrix | None = None  # (classes, rows, columns) over the view, for reading out
    projected: Placement | None = None  # of the specimens, if the view is not of features
    cut_off: float | None = None  # on the one marker in view
    tug: TugOfWar | None = None  # under a stated prior, as a slider moves faster than results come

    def placement(self, study: Study) -> Placement:
        """Where the specimens of `study` stand. It may have been edited since the scene was drawn."""
        if self.view.kind == "features":
            return self.view.placement(study)
        return (self.projected or Placement(np.empty(0, int), np.empty((0, 2)))).of_keys(study.specimens.keys)

    def probabilities_at(self, x: float, y: float) -> Vector | None:
        """The class probabilities at a point, interpolated in the grid."""
        if self.probabilities is None:
            return None
        grid = self.probabilities
        for side, value in ((1, y), (0, x)):
            place, (low, high) = float(self.view.axes[side].place(value)), self.view.grid_span(side)
            if not low <= place <= high:
                return None
            last = grid.shape[1] - 1
            before, share = divmod((place - low) / (high - low) * last, 1)
            grid = grid[:, int(before)] * (1 - share) + grid[:, min(int(before) + 1, last)] * share
        return grid


def draw_scene(study: Study, view: View, framing: Framing | None = None) -> Iterator[Scene | None]:
    """A job that draws the scene, leaving out what cannot be drawn. A `framing` first suits `view` to the study."""
    for scene in _model_scene(study, view, framing):
        if scene:
            beside = *pilot_marks(study, scene.view), *margin_marks(study, scene.view, scene.misclassified)
            scene = replace(scene, marks=[*scene.marks, *beside])
        yield scene


def _model_scene(study: Study, view: View, framing: Framing | None) -> Iterator[Scene | None]:
    sample = Sample.of(study)
    try:
        if len(sample.classes) < 2 and shows_prior_alone(study, view):
            yield _prior_scene(PriorAlone.of(study), view, framing)
            return
        sample.model  # noqa: B018 (raises if there is too little to model)
        if view.kind == "score":
            yield _score_scene(sample, view, framing)
        elif sample.is_wide and (view.kind == "directions" or (framing and framing.pair)):
            yield _score_scene(sample, replace(view, kind="score"), Framing())
        elif sample.is_wide:
            yield Scene(
                view, notes=[f"The classifier uses {len(sample.features):,} markers. Its score shows them all."]
            )
        elif view.kind == "directions":
            yield from _discriminant_scene(sample, view, framing)
        else:
            yield from _feature_scene(sample, framed(sample, view, framing) if framing else view)
    except InputError as error:
        yield Scene(view, notes=[] if view.kind == "features" else [str(error)])


def scene_chart(study: Study, scene: Scene) -> Chart:
    """The scene with its specimens, as a whole figure. Classes that are not in use are shown only in columns."""
    view, placement = scene.view, scene.placement(study)
    in_use = [NO_CLASS, *(label for label, group in enumerate(study.classes) if group.used)]
    takes_part = np.isin(study.specimens.labels, called_columns(study) if view.kind == "score" else in_use)
    takes_part &= study.is_kept
    positions = np.where(takes_part[:, None], placement.positions, np.nan)
    counted = positions[study.is_first_replicate & takes_part & ~study.is_pilot]
    batches = [] if "batches" in view.hidden else batch_marks(study, positions)
    rings = misclassified_mark(study, positions, scene.misclassified)
    marks = (*scene.marks, *specimen_marks(study, positions), *batches, rings)
    caption = " ".join(
        filter(
            None,
            [hidden_points_note(counted, *view.ranges, view.has_margins), *scene.notes, provenance(study)],
        )
    )
    return Chart(
        "Specimens and boundaries",
        *placement.labels,
        marks,
        *view.ranges,
        *placement.ticks,
        caption=caption,
        axes=view.axes,
        warning=outside_note(counted, *view.ranges),
    )


def shows_prior_alone(study: Study, view: View) -> bool:
    """Whether the view has something to draw before the study has specimens of two classes."""
    return isinstance(study.settings.prior, StatedPrior | PaperPrior) and view.kind == "features"


def _prior_scene(sample: PriorAlone, view: View, framing: Framing | None) -> Scene:
    if not set(view.features) <= set(sample.features.tolist()):
        return Scene(view)
    if framing and framing.ranges and not len(sample.study.specimens):
        view = around_the_prior(view, sample)
    painter = Strip(sample, view) if view.is_strip else Plane(sample, view)
    marks = painter.densities() if painter.shows("prior") else []
    if len(sample.features) > len(view.features):  # only specimens could say where to slice it
        return Scene(view, marks)
    with suppress(InputError, np.linalg.LinAlgError):  # the prior is improper
        marks += painter.classifier("obc", sample.fit("obc")) if painter.shows("obc") else []
    return Scene(view, marks, notes=["The boundary is from the prior alone, until two classes have specimens."])


def _feature_scene(sample: Sample, view: View) -> Iterator[Scene | None]:
    if not set(view.features) <= set(sample.features.tolist()):
        yield Scene(view, notes=["Boundaries are drawn only for features that are in use."])
        return
    scene = Scene(view, notes=[_SLICE_NOTE] if len(sample.features) > len(view.features) else [])
    yield from _painted(scene, Strip(sample, view) if view.is_strip else Plane(sample, view))


def _discriminant_scene(sample: Sample, view: View, framing: Framing | None) -> Iterator[Scene | None]:
    discriminants = plane.Discriminants(sample)
    if framing:
        x, y = discriminants.placement.positions.T
        view = replace(view, x_range=padded(x), y_range=padded(y), axes=(LINEAR, LINEAR))
    notes = [f"{_OPTIMISM_NOTE} The boundaries are a slice; rings use all the features."]
    scene = Scene(view, notes=notes, projected=discriminants.placement)
    yield from _painted(scene, plane.DiscriminantPlane(sample, view, discriminants))


def _score_scene(sample: Sample, view: View, framing: Framing | None) -> Scene:
    name, fitted = fit_headline(sample)
    scores = plane.score_margins(sample, fitted)
    axis = plane.score_axis(scores) if framing else view.axes[1]
    placement = plane.score_placement(sample, name, scores, axis)
    if framing:
        x_range, y_range = column_range(placement.ticks[0] or ()), padded(np.append(scores, 0), axis=axis)
        view = replace(view, x_range=x_range, y_range=y_range, axes=(LINEAR, axis))
    two = len(sample.classes) == 2
    rule = (
        f"Above the line is called '{shortened(sample.class_names[sample.positive])}'."
        if two
        else "Below the line is wrong."
    )
    marks: list[Mark] = [Guide("y", 0, INK, SOLID, CLASSIFIERS[name].boundary)]
    wrong = _misclassified(sample, fitted, view)
    return Scene(
        view,
        marks,
        wrong,
        [f"{rule} {_OPTIMISM_NOTE}"],
        sample.class_names,
        projected=placement,
        tug=_stated_tug(sample),
    )


def _stated_tug(sample: Sample) -> TugOfWar | None:
    return TugOfWar.of(sample) if isinstance(sample.study.settings.prior, StatedPrior) else None


def _painted(scene: Scene, painter: Painter) -> Iterator[Scene | None]:
    sample, view = painter.sample, scene.view
    scene.class_names, scene.tug = sample.class_names, _stated_tug(sample)
    with suppress(InputError):
        scene.probabilities = painter.probabilities().astype(np.float32)
        scene.marks += painter.shading(scene.probabilities)
    scene.marks += painter.densities()
    with suppress(InputError):
        scene.marks += _grey_zone_marks(painter)
    headline_drawn = False
    for name in classifier_order(sample.study.settings):
        if headline_drawn and view.hidden & {name, RIVALS}:
            continue
        try:
            fitted = sample.fit(name)
        except InputError as error:
            scene.notes.append(CLASSIFIERS[name].unavailable(error))
            continue
        if not headline_drawn:
            scene.misclassified = _misclassified(sample, fitted, view)
        headline_drawn = True
        if name not in view.hidden:
            scene.marks += painter.classifier(name, fitted)
            if fitted.cut_off and fitted.cut_off.marker is not None:
                scene.cut_off = fitted.cut_off.value
        yield None
    yield scene


def _grey_zone_marks(painter: Painter) -> Iterator[Mark]:
    for fitted, label in zip(painter.sample.grey_zone or (), ("Ends of the grey zone", ""), strict=False):
        for line in painter.classifier("cut_off", fitted):
            assert isinstance(line, Line)
            yield replace(line, colour=MUTED, width=2.4, dash=DOTTED, label=label)


def _misclassified(sample: Sample, fitted: Fitted, view: View) -> Indices:
    if "misclassified" in view.hidden:
        return np.empty(0, int)
    return sample.keys[(fitted.calls(sample.model.points) != sample.labels) & ~unknown_fates(sample.study)[sample.rows]]


def main_chart(
    study: Study, view: View | None = None, panel: FigurePanel | None = None, hidden: frozenset[str] = frozenset()
) -> Chart:
    """The specimens with their boundaries, worked out afresh on a fine grid; by default, in the view that suits."""
    framing = None if view else Framing()
    if view is None:
        if not len(features := Sample.of(study).features):
            raise InputError("No feature is in use, so there is nothing to draw. Choose at least one.")
        view = View.of(study, features.tolist())
    scene = finished(draw_scene(study, replace(view, columns=_FINE_GRID, hidden=view.hidden | hidden), framing))
    if panel and (ranges := limited(scene.view.ranges, scene.view.axes, panel)) != scene.view.ranges:
        # The boundaries must reach the new limits.
        scene = finished(draw_scene(study, replace(scene.view, x_range=ranges[0], y_range=ranges[1])))
    return scene_chart(study, scene)
