"""What the features contribute: the error without each one, and the error against the number kept."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from bayesgui._analysis.results import Estimated, Results
from bayesgui._assessing.assess import assess, assess_precisely
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.estimation.estimate import LossPosterior
from bayesgui._core.estimation.refinement import MEANS_ONLY_EFFORT, Effort
from bayesgui._errors import InputError
from bayesgui._fitting.headline import fit_headline
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, awaited, returned
from bayesgui._preparing.feature_ranks import small_panel
from bayesgui._preparing.matrix import eligible_rows, usable_rows
from bayesgui._reviewing import questions_of
from bayesgui._study import edits
from bayesgui._study.preparation import PANEL_SIZES, Selection
from bayesgui._study.prior import StatedPrior
from bayesgui._study.settings import ClassifierName
from bayesgui._study.study import Study

# The model's own estimate is not shown.
_ONE_ROUND = Effort(first_round=2**9, most_points=2**9, means_only=True)
_AFFORDABLE_ERROR = 0.02  # by which a smaller panel may do worse, however sure that is


class Importance(NamedTuple):
    feature: str
    without: LossPosterior | None
    weights: dict[ClassifierName, float]  # per standard deviation on the model's scale, towards the second class


@dataclass(frozen=True, eq=False)
class FeatureImportance:
    roles: tuple[Importance, ...]
    with_all: LossPosterior
    optimistic: bool


def feature_importance(sample: Sample, results: Results) -> Iterator[FeatureImportance | None]:
    """The error without each feature in turn, and each feature's weight in the linear classifiers."""
    if sample.is_wide:
        raise InputError("No one marker of a signature is needed. Take a small panel to see what each adds.")
    name, study, spreads = results.lead, sample.study, np.nanstd(sample.model.points, axis=0)
    if isinstance(prior := study.settings.prior, StatedPrior):  # by name, so that a feature can be dropped from it
        study = edits.set_prior(study, structs.replace(prior, features=prior.features or tuple(sample.feature_names)))
    with_all = results.classifiers[name].error.overall
    if sample.ranks and not study.trusts_model:  # on a par with the others, which take the features as given
        with_all = yield from _error_of(replace(sample, ranks=None), name)
    found = FeatureImportance((), with_all, optimistic=sample.ranks is not None)
    for column, feature in enumerate(sample.feature_names):
        try:
            fewer = replace(sample, study=study, ranks=None).with_features(np.delete(sample.features, column))
            without = yield from _error_of(fewer, name)
        except InputError:
            without = None
        weights = {
            other: float(result.linear.coefficients[column] * spreads[column])
            for other, result in results.classifiers.items()
            if result.linear and sample.model.features[column].has_order
        }
        yield (found := replace(found, roles=(*found.roles, Importance(feature, without, weights))))


def _error_of(sample: Sample, name: ClassifierName) -> Pausing[LossPosterior]:
    refittable = Refittable.of(sample, name)
    if sample.study.trusts_model:
        refittable = refittable.without_refitting()
    return (yield from awaited(assess_precisely(refittable, effort=MEANS_ONLY_EFFORT))).estimate.overall


@dataclass(frozen=True, eq=False)
class PanelSizes:
    errors: dict[int, LossPosterior]  # by the number kept; the last is of all the candidates
    candidates: int
    best_first: list[str]  # on all the specimens
    panel: int = 0  # the size of the smallest panel that is about as good as any; 0 until all sizes are known


def panel_sizes(sample: Sample, results: Estimated) -> Iterator[PanelSizes | None]:
    """The cross-validated error of a panel of 1, 2, 3... markers that do not repeat each other, and of all of them."""
    return _panel_sizes(sample, results.cut_off.base if results.cut_off else results.lead)


def with_panel_size_settled(study: Study) -> Study:
    """If a small panel is asked for, take the one that its chart marks."""
    is_asked = study.selection.skips_alike and study.selection.chooses_size
    return returned(with_small_panel(study)) if is_asked and not (study.lock or questions_of(study)) else study


def with_small_panel(study: Study) -> Pausing[Study]:
    """The study with the panel that its chart marks; as it is, if there is no chart."""
    with suppress(InputError):
        sample = Sample.of(study)
        name, fitted = fit_headline(sample)
        sizes = yield from awaited(
            _panel_sizes(sample, fitted.cut_off.base if fitted.cut_off else name, with_all=False)
        )
        return edits.take_small_panel(study, sizes.panel)
    return study


def _panel_sizes(sample: Sample, name: ClassifierName, with_all: bool = True) -> Iterator[PanelSizes | None]:
    study = edits.configure(sample.study, cut_off=None)
    if not study.settings.prior.is_discrete:  # a stated prior is about certain features
        study = edits.use_preset(study, "automatic")
    if len(candidates := study.selection.candidates) < 2:
        raise InputError("Only one marker is in use. Tick more, to see how many are worth keeping.")
    panel, rows, recipes = small_panel(study), eligible_rows(study), sample.recipes
    best_first = [study.features[each].name for each in panel.ranking.unlike_first(rows, recipes)[: PANEL_SIZES[-1]]]
    found = PanelSizes({}, len(candidates), best_first)
    for size in sorted({min(each, len(candidates)) for each in (*PANEL_SIZES, *[len(candidates)] * with_all)}):
        if size > PANEL_SIZES[-1]:
            kept = Sample.of(
                replace(
                    study,
                    selection=Selection(candidates),
                    lock=study.lock and structs.replace(study.lock, classifier=None),
                )
            )
        else:
            ranks = panel.first(size)
            features, narrow = ranks.choose(rows, recipes), edits.select_top(study, size)
            kept = Sample(narrow, usable_rows(recipes, rows, features), sample.classes, features, recipes, ranks)
        try:
            refittable = Refittable.of(replace(kept, is_part=True), name)
            assessment = yield from awaited(assess(refittable, effort=_ONE_ROUND))
        except InputError:
            break
        if assessment.checked is None:
            break
        yield (found := replace(found, errors={**found.errors, size: assessment.checked.overall}))
    if not found.errors:
        raise InputError("There are too few specimens to repeat the choice of markers.")
    yield replace(found, panel=_smallest_about_as_good(found.errors))


def _smallest_about_as_good(errors: dict[int, LossPosterior]) -> int:
    panels = {size: error for size, error in errors.items() if size <= PANEL_SIZES[-1]}
    best = min(panels.values(), key=lambda error: error.mean)
    allowed = best.mean + max(_AFFORDABLE_ERROR, best.rms / 2)
    return min(size for size, error in panels.items() if error.mean <= allowed)
