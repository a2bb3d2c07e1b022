"""What is drawn over the specimens: boundaries, shading and densities, for the part of the plane in view."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._errors import InputError
from bayesgui._fitting.classifiers import CLASSIFIERS, classifier_order
from bayesgui._fitting.sample import Sample
from bayesgui._presenting.charts.marks import Chart, Mark
from bayesgui._presenting.charts.plane import Plane
from bayesgui._presenting.charts.strip import Strip
from bayesgui._presenting.charts.view import View, misclassified_mark, provenance, specimen_marks
from bayesgui._study.study import Study


@dataclass(eq=False)
class Scene:
    view: View
    marks: list[Mark] = field(default_factory=list)
    misclassified: Indices = field(default_factory=lambda: np.empty(0, int))  # keys, by the full model
    notes: list[str] = field(default_factory=list)
    class_names: list[str] = field(default_factory=list)
    probabilities: Matrix | None = None  # (classes, rows, columns) over the view, for reading out

    def probabilities_at(self, x: float, y: float) -> Vector | None:
        """Interpolated in the grid."""
        if self.probabilities is None:
            return None
        grid = self.probabilities
        for value, (low, high) in ((y, self.view.y_range), (x, self.view.x_range)):
            if not low <= value <= high:
                return None
            last = grid.shape[1] - 1
            before, share = divmod((value - low) / (high - low) * last, 1)
            grid = grid[:, int(before)] * (1 - share) + grid[:, min(int(before) + 1, last)] * share
        return grid


def draw_scene(study: Study, view: View) -> Iterator[Scene | None]:
    """Whatever cannot be drawn is left out; the rest still is."""
    sample, scene = Sample.of(study), Scene(view)
    try:
        sample.model  # noqa: B018 (raises if there is too little to model)
    except InputError:
        yield scene
        return
    if not set(view.features) <= set(sample.features.tolist()):
        scene.notes.append("Boundaries are drawn only for features that are in use.")
        yield scene
        return

    painter = Strip(sample, view) if view.is_strip else Plane(sample, view)
    scene.class_names = sample.class_names
    with suppress(InputError):
        scene.probabilities = painter.probabilities().astype(np.float32)
        scene.marks += painter.shading(scene.probabilities)
    scene.marks += painter.densities()
    headline_drawn = False
    for name in classifier_order(study.settings):
        if name in view.hidden and headline_drawn:
            continue
        try:
            fitted = sample.fit(name)
        except InputError as error:
            scene.notes.append(f"{CLASSIFIERS[name].label} is unavailable. {error}")
            continue
        if not headline_drawn and "misclassified" not in view.hidden:
            scene.misclassified = sample.keys[fitted.rule(sample.model.points) != sample.labels]
        headline_drawn = True
        if name not in view.hidden:
            scene.marks += painter.classifier(name, fitted)
        yield None
    if len(sample.features) > len(view.features):
        scene.notes.insert(
            0, "The boundaries are a slice, with the other features at their medians; errors use them all."
        )
    yield scene


def scene_chart(study: Study, scene: Scene) -> Chart:
    """The scene with its specimens, as a whole figure."""
    view = scene.view
    positions = view.positions(study)
    marks = (*scene.marks, *specimen_marks(study, positions), misclassified_mark(study, positions, scene.misclassified))
    caption = " ".join(filter(None, [*scene.notes, provenance(study)]))
    x_ticks, y_ticks = view.ticks(study)
    x_label, y_label = view.axis_labels(study)
    return Chart(
        "Specimens and boundaries", x_label, y_label, marks, view.x_range, view.y_range, x_ticks, y_ticks, caption
    )
