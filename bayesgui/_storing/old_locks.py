"""Giving its classifier to a lock from a file of version 2 or 3, which held only the specimens to fit it to.

It is fitted once more, as its release fitted it. What those releases did differently from today is here, and the rest
is today's code. So a change to fitting must move the old way here; the released files among the tests will say so.
"""

from dataclasses import replace
from datetime import date
from functools import cached_property

import numpy as np
from msgspec import Struct, structs

from bayesgui._analysis.locking import locked_classifier
from bayesgui._core import automatic_prior
from bayesgui._core.arrays import Indices, Vector
from bayesgui._core.belief import normalised_exp
from bayesgui._fitting.model import Model
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import returned
from bayesgui._preparing.feature_ranks import Ranking
from bayesgui._preparing.matrix import eligible_rows
from bayesgui._preparing.recipes import Recipes
from bayesgui._storing.migrations import Editions
from bayesgui._study.changing import Whole
from bayesgui._study.columns import Kind
from bayesgui._study.detection_limits import HIGH
from bayesgui._study.lock import Lock
from bayesgui._study.preparation import CellRules
from bayesgui._study.prior import AutomaticPrior
from bayesgui._study.study import Study
from bayesgui._wording import listed

_FIRST_CELL_RULES = CellRules(multiples=(1, 1), passed_over=("**", "inf", "∞"), no_ct_is_high=True, is_rounded=False)
_FIRST_MEAN_WEIGHTS, _FIRST_BORROWED, _FIRST_LEAST_WEIGHT = np.array([0.2, 0.7, 2.5, 10.0, 400.0]), (1, 3), 0.01


class OldLock(Struct, forbid_unknown_fields=True):
    keys: tuple[Whole, ...]
    day: date


def with_old_lock(study: Study, old: OldLock, editions: Editions) -> Study:
    if not isinstance(study.settings.prior, AutomaticPrior):  # its estimate stands as it was locked
        study = replace(study, settings=structs.replace(study.settings, trust_model=True))
    study = fitted_to = replace(study, lock=Lock(old.keys, old.day, None))
    if editions.is_first_preparation:
        study = replace(study, preparation=structs.replace(study.preparation, cell_rules=_FIRST_CELL_RULES))
        # Ignored columns counted too, in deciding whether a specimen had enough values to be filled in.
        fitted_to = study.with_features(
            structs.replace(column, role="covariate")
            if column.role == "ignore" and study.preparation.fills_in
            else column
            for column in study.features
        )
    fitted_to = replace(fitted_to, preparation=structs.replace(fitted_to.preparation, complete_only=True))
    recipes = (_FirstRecipes if editions.is_first_preparation else Recipes).fit(fitted_to, eligible_rows(fitted_to))
    sample = (_FirstSample if editions.is_first_prior else _UncalibratedSample).prepared_by(
        fitted_to, recipes, _AnovaRanking if editions.ranks_by_anova else Ranking
    )
    return replace(study, lock=Lock(old.keys, old.day, returned(locked_classifier(sample)), _methods(study, editions)))


def _methods(study: Study, editions: Editions) -> str:
    differences = []
    if editions.is_first_prior and isinstance(study.settings.prior, AutomaticPrior):
        differences.append("the automatic prior of BayesGUI 0.2.0")
    if editions.ranks_by_anova and study.selection.is_learnt:
        differences.append("a ranking by the one-way ANOVA F statistic, in place of that one")
    return f"The classifier was locked in an earlier release, and keeps {listed(differences)}." if differences else ""


class _FirstModel(Model):
    @cached_property
    def fitting_order(self) -> Indices:
        return np.arange(len(self.labels))

    def _fit_automatic(self) -> automatic_prior.AutomaticFit:
        classes, size = self.summaries, self.summaries.means.shape[1]
        scatters, pooled, variances = automatic_prior.scatters_of(classes)
        spreads = list(automatic_prior.covariance_priors(scatters, pooled, variances, _FIRST_BORROWED))
        centres, centre_scores = automatic_prior.common_centres(
            classes.means, classes.counts, pooled.padded(variances, size + 2), _FIRST_MEAN_WEIGHTS[:, None]
        )
        weights = normalised_exp(np.add.outer(automatic_prior.evidence_for(spreads, scatters), centre_scores).ravel())
        return automatic_prior.updated_mixture(
            classes,
            self.class_probability,
            spreads,
            centres[:, None],
            _FIRST_MEAN_WEIGHTS[:, None],
            weights,
            _FIRST_LEAST_WEIGHT,
        )


class _UncalibratedSample(Sample):
    calibrates = False


class _FirstSample(_UncalibratedSample):
    model_type = _FirstModel


class _FirstRecipes(Recipes):
    def _past(self, limits: Vector, side: int, kind: Kind) -> Vector:
        is_too_little = (side == HIGH) == (kind == "ct")
        if not is_too_little:
            return limits
        return np.minimum(limits / 2, limits) if kind == "amount" else limits + side


class _AnovaRanking(Ranking):
    def scores(self, rows: Indices, recipes: Recipes) -> Vector:
        return self._anova_scores(rows, recipes, self.candidates)

    def _from_a_shortlist(self, rows: Indices, recipes: Recipes, depth: int) -> None:
        return None
