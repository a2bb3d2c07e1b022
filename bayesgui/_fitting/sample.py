"""The specimens, classes and features of a study that are analysed, and fitting to them."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import ClassVar, Self

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, Vector, has_gaps, order_by_values, varies
from bayesgui._core.belief import Belief
from bayesgui._core.pilot import PilotSummary
from bayesgui._core.scale import LogScale
from bayesgui._core.tempering import Tempering
from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._fitting.classifiers import fit_classifier
from bayesgui._fitting.cut_off_classifier import FittedCutOff, fit_cut_off, grey_zone_rules
from bayesgui._fitting.model import LockedModel, Model, Pilot, cost_matrix, varies_within_a_class
from bayesgui._fitting.polynomials import needs_bend
from bayesgui._fitting.priors import stated_belief
from bayesgui._limits import LARGEST_VALUE, LIMITS
from bayesgui._preparing.covariates import covariates_of
from bayesgui._preparing.fates import at_horizon, information_in, with_fates
from bayesgui._preparing.feature_ranks import Ranking, Ranks, chosen_features
from bayesgui._preparing.formula_choice import rederived
from bayesgui._preparing.left_out import Skipped, skipped_rows, why_no_feature, why_no_specimen
from bayesgui._preparing.matrix import (
    complete_rows,
    eligible_rows,
    recipes_of,
    subjects_of,
    usable_rows,
    validation_rows,
)
from bayesgui._preparing.pilots import pilot_rows
from bayesgui._preparing.recipes import Recipes
from bayesgui._study import edits
from bayesgui._study.class_names import positive_position
from bayesgui._study.fitted import Fitted, GreyZoneEnds
from bayesgui._study.follow_up import check_follow_up
from bayesgui._study.lock import LockedClassifier
from bayesgui._study.predictor import DecisionRule, Scaling
from bayesgui._study.prior import AutomaticPrior
from bayesgui._study.scorers import BeliefScorer
from bayesgui._study.settings import ClassifierName, CutOffRule
from bayesgui._study.study import Study
from bayesgui._wording import number

_MOST_INPUTS = 12
_CALIBRATION_FOLDS = 4
_DEALT_BY = 20  # markers
# A value is far outside if it is beyond the observed range by this share of its width.
_FAR = 0.5


@dataclass(frozen=True, eq=False)
class Sample:
    study: Study
    rows: Indices  # specimens of the study, in the order of collection
    classes: Indices  # classes of the study; `labels` are positions in this
    features: Indices
    recipes: Recipes  # fitted to these rows and any that lack a value, but never to a row that tests them
    ranks: Ranks | None = None  # if the features were chosen on these specimens
    posterior: Belief | None = None  # for a simulation that tracks it itself
    stand_in: CutOffRule | None = None  # in a `part`, replaces a cut-off that cannot be applied to it as it is
    is_validation: bool = False  # its rows only test a classifier
    constants: tuple[int, ...] = ()  # features that were left out, as they are the same in every specimen
    unmeasured: tuple[int, ...] = ()  # features that were left out, as a class has no value of them
    # Stands in for all fitting of the headline's classifier. A variant made by `replace` is another classifier's
    # sample, and so does not inherit it.
    locked: LockedClassifier | None = field(default=None, init=False)
    is_part: bool = False  # of another sample, as a training fold is
    model_type: ClassVar[type[Model]] = Model
    calibrates: ClassVar[bool] = True

    @classmethod
    def of(cls, study: Study) -> Self:
        """The study's sample. This always succeeds; `model` raises `InputError` if there is too little to analyse."""
        study = at_horizon(study)
        sample = cls.prepared_by(study, recipes_of(study))
        if locked := study.locked:
            rows = np.flatnonzero(study.specimens.having(locked.trained_on))
            features = np.array(study.positions_of(locked.predictor.inputs.feature_names))
            sample = replace(sample, rows=rows, classes=np.unique(study.specimens.labels[rows]), features=features)
            sample = replace(sample, unmeasured=tuple(np.setdiff1d(sample.unmeasured, features).tolist()))
            object.__setattr__(sample, "locked", locked)
        return sample

    @classmethod
    def prepared_by(cls, study: Study, recipes: Recipes, ranking_type: type[Ranking] = Ranking) -> Self:
        features, ranks = chosen_features(study, recipes, ranking_type)
        rows = usable_rows(recipes, eligible_rows(study), features)
        sample = cls(study, rows, np.unique(study.specimens.labels[rows]), features, recipes, ranks)
        return sample.without_unmeasured().without_constants()

    @classmethod
    def whole(cls, study: Study, posterior: Belief | None = None) -> Self:
        """Every row, class and feature of a generated study, which has nothing to leave out."""
        rows, features = np.arange(len(study.specimens)), np.arange(len(study.features))
        return cls(study, rows, np.arange(len(study.classes)), features, Recipes.fit(study, rows), posterior=posterior)

    def without_constants(self) -> Self:
        """A panel may have a marker that was never detected. The automatic prior could give it no scale."""
        if len(self.features) < 3 or not len(self) or not isinstance(self.study.settings.prior, AutomaticPrior):
            return self
        if not 1 < (varying := varies(self.points)).sum() < len(varying):
            return self
        return replace(self.with_features(self.features[varying]), constants=tuple(self.features[~varying].tolist()))

    def without_unmeasured(self) -> Self:
        """A marker that one class lacks altogether cannot compare the classes."""
        is_known = ~np.isnan(self.points)
        is_measured = np.all([is_known[self.labels == label].any(axis=0) for label in range(len(self.classes))], axis=0)
        if is_measured.all():
            return self
        unmeasured = tuple(self.features[~is_measured].tolist())
        return replace(self.with_features(self.features[is_measured]), unmeasured=unmeasured)

    def with_features(self, features: Indices) -> Self:
        """The sample with other features, and without any specimen that has none of them."""
        return replace(self, features=features, rows=usable_rows(self.recipes, self.rows, features))

    def validation(self) -> Self:
        """The specimens that were set aside, as far as they are of these classes and can be called."""
        sample = replace(self, is_validation=True)
        needs_all = self.locked and not self.locked.predictor.rule.fitted.gaps
        callable_rows = complete_rows if needs_all else usable_rows
        return replace(sample, rows=callable_rows(self.recipes, sample.offered_rows, self.features))

    @property
    def offered_rows(self) -> Indices:
        """The sample's rows, together with those left out only because they lack a value."""
        if not self.is_validation:
            return eligible_rows(self.study)
        rows = validation_rows(self.study)
        return rows[np.isin(self.study.specimens.labels[rows], self.classes)]

    def part(self, positions: Indices) -> Self:
        """The subsample at `positions`, such as a training fold, with its recipes and features learnt afresh."""
        rows, is_learnt = self.rows[positions], self.study.preparation.is_learnt
        recipes = self.recipes.refitted(rows)
        study = with_fates(self.study, rows, recipes)
        part = replace(self, study=study, rows=rows, recipes=recipes, stand_in=self.repeatable_cut_off, is_part=True)
        if ranks := self.ranks:
            study, prior = rederived(study, rows, recipes), self.study.settings.prior
            if study is not self.study:
                recipes, ranks = Recipes.fit(study, rows), replace(ranks, ranking=Ranking(study, ranks.candidates))
            features = ranks.choose(rows, recipes)
            if prior.features and not {study.features[index].name for index in features} <= set(prior.features):
                study = edits.use_preset(study, "automatic")  # the stated prior says nothing of these features
            part = replace(part, study=study, features=features, recipes=recipes)
        if self.ranks or (is_learnt and not self.is_wide):
            part = part.with_features(part.features)
        if isinstance(part.study.settings.prior, AutomaticPrior) and len(part) and not self.is_wide:
            # A marker that is seldom detected may never be in these few.
            varying = varies_within_a_class(part.points, part.labels)
            if varying.any() and not varying.all():
                return part.with_features(part.features[varying])
        return part

    @property
    def is_wide(self) -> bool:
        return self.study.is_wide and len(self.features) > 1

    @property
    def is_selected(self) -> bool:
        """Whether the features were chosen or weighted on these specimens, which only resampling can allow for."""
        return self.ranks is not None or self.is_wide

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def points(self) -> Matrix:
        return self.values_of(self.rows)

    @cached_property
    def labels(self) -> Indices:
        return np.searchsorted(self.classes, self.study.specimens.labels[self.rows])

    @cached_property
    def information(self) -> float:
        """What a specimen is worth on average: less than 1 if some were not followed to the horizon."""
        return information_in(self.study, self.rows)

    @cached_property
    def subjects(self) -> Indices:
        return subjects_of(self.study, self.rows)

    @cached_property
    def dealing_order(self) -> Indices:
        """The subjects in an order that their values decide, so that sorting a table does not change its folds.

        It does not depend on units, nor on which markers are in use, so that panels are compared on the same folds.
        """
        study = self.study
        markers = list(islice((at for at, each in enumerate(study.features) if each.role == "marker"), _DEALT_BY))
        covariates = [each.values[self.rows] for each in covariates_of(study).values()]
        leading = self.recipes.transform(self.rows, np.array(markers, int))
        return order_by_values(
            self.subjects, self.labels, leading, self.points[:, : LIMITS["features in one model"]], *covariates
        )

    @property
    def unit(self) -> str:
        """What the sample size counts: "specimen" or "subject"."""
        if self.is_validation:
            names = {self.study.subject_names[row] for row in self.rows.tolist()} - {()}
            return "subject" if len(names) == len(self) else "specimen"
        return self.study.unit

    @property
    def keys(self) -> Indices:
        return self.study.specimens.keys[self.rows]

    @property
    def class_names(self) -> list[str]:
        return [self.study.classes[index].name for index in self.classes]

    @property
    def feature_names(self) -> list[str]:
        return [self.study.features[index].name for index in self.features]

    @property
    def measured_inputs(self) -> list[int]:
        """The numeric columns that the features are computed from; if there are many, only those that are features."""
        study = self.study
        inputs = [each for each in study.inputs_of(self.features) if study.features[each].is_numeric]
        return inputs if len(inputs) <= _MOST_INPUTS else [each for each in self.features.tolist() if each in inputs]

    @property
    def costs(self) -> Matrix | None:
        return cost_matrix(self.study.settings.costs, self.class_names)

    @cached_property
    def positive(self) -> int:
        return positive_position(self.class_names, self.study.settings.positive_class)

    @property
    def prevalence(self) -> float | None:
        return self.study.settings.prevalence_among(self.model.counts.tolist(), self.positive)

    @cached_property
    def model(self) -> Model:
        if not (self.is_part or self.locked):
            check_follow_up(self.study)
        if not len(self.features):
            raise InputError(why_no_feature(self.study, self.unmeasured))
        if not len(self):
            raise InputError(why_no_specimen(self.study, self.recipes, self.features))
        if len(self.classes) < 2:
            raise InputError(f"All specimens are '{self.class_names[0]}'. Add a second class.")
        features = [self.study.features[index] for index in self.features]
        prior = self.study.settings.prior_for(self.class_names)
        if not self.locked:
            return self.model_type.fit(
                prior,
                self.class_names,
                features,
                self.points,
                self.labels,
                self.posterior,
                self.pilot,
                self.subjects if self.is_wide else None,
            )
        rule, scale = self.locked.predictor.rule, self.locked.predictor.rule.scaling.scale
        return LockedModel(
            *(prior, self.class_names, features, scale, scale.forward(self.points), self.labels),
            pilot=self.pilot,
            stored_prior=self.locked.prior.belief,
            stored_posterior=rule.posterior.belief,
            stored_pilot_worth=self.locked.pilot_worth,
        )

    @cached_property
    def pilot(self) -> Pilot | None:
        if not (study := self.study).has_pilot:
            return None
        rows = study.once(pilot_rows)
        rows = rows[np.isin(study.specimens.labels[rows], self.classes)]
        labels = np.searchsorted(self.classes, study.specimens.labels[rows])
        return Pilot(self.values_of(rows), labels, study.once(_pilot_summaries))

    def fit(self, name: ClassifierName) -> Fitted:
        if self.locked and (stored := self.locked.predictor.classifiers.get(name)):
            return stored
        if name == "cut_off":
            return self.fit_cut_off(self.cut_off_rule())
        fitted = fit_classifier(name, self.model, self.study.settings.tuning, self.costs)
        is_wanted = self.needs_calibration and (not self.is_part or self.calibration_moves_calls)
        if is_wanted and fitted.scorer.gives_log_probabilities:
            fitted = replace(fitted, scorer=fitted.scorer.tempered(self._tempering(name, fitted)))
        return fitted if self.study.preparation.complete_only else replace(fitted, gaps=self.model.gap_model)

    @property
    def needs_calibration(self) -> bool:
        """A stated prior keeps its probabilities, and those of a signature already rest on held-out scores."""
        is_automatic = isinstance(self.study.settings.prior, AutomaticPrior) and self.posterior is None
        return self.calibrates and is_automatic and not self.is_wide

    @property
    def calibration_moves_calls(self) -> bool:
        """Only then is a fold calibrated as it is fitted, since that takes folds of its own."""
        rule = self.study.settings.cut_off
        return self.costs is not None or bool(rule and rule.is_given and rule.marker is None)

    def _tempering(self, name: ClassifierName, fitted: Fitted) -> Tempering:
        if name not in self._temperings:
            scores, labels = list[Matrix]([np.empty((len(self.classes), 0))]), [np.empty(0, int)]
            for model, points, truth in self._calibration_folds:
                with suppress(InputError):
                    scorer = fit_classifier(name, model, self.study.settings.tuning).scorer
                    scores.append(Fitted(scorer, gaps=model.gap_model if has_gaps(points) else None).scores(points))
                    labels.append(truth)
            bends = needs_bend(fitted.scorer)
            self._temperings[name] = Tempering.fit(np.hstack(scores), np.concatenate(labels), bends)
        return self._temperings[name]

    @cached_property
    def _temperings(self) -> dict[ClassifierName, Tempering]:
        return {}

    @cached_property
    def _calibration_folds(self) -> list[tuple[Model, Matrix, Indices]]:
        """Each fold's model, with the points and classes of the specimens that it did not see."""
        folds, found = self.dealing_order.argsort()[self.subjects] % _CALIBRATION_FOLDS, []
        bare = replace(self, study=edits.configure(self.study, cut_off=None)) if self.study.settings.cut_off else self
        for fold in np.unique(folds):
            with suppress(InputError):
                part, unseen = bare.part(np.flatnonzero(folds != fold)), np.flatnonzero(folds == fold)
                points = part.values_of(self.rows[unseen])
                if (is_usable := part.recipes.are_usable(points)).any():
                    found.append(
                        (part.model, part.model.scale.forward(points[is_usable]), self.labels[unseen[is_usable]])
                    )
        return found

    def posterior_scorer(self, fitted: Fitted) -> BeliefScorer:
        """What gives the probabilities of a classifier that has none of its own."""
        if self.locked:
            return self.locked.predictor.rule.posterior
        scorer = None if fitted.probabilities else self.fit("obc").scorer
        return scorer if isinstance(scorer, BeliefScorer) else BeliefScorer.of(self.model.posterior)

    def fit_cut_off(self, rule: CutOffRule) -> FittedCutOff:
        marker = None if self.marker is None else self.points[:, 0]
        return fit_cut_off(rule, self.model, self.study.settings, self.positive, marker, self.fit)

    def decision_rule(self, fitted: Fitted) -> DecisionRule:
        """`fitted` as a rule for values in the user's units."""
        largest = np.fmax.reduce(np.abs(self.points), axis=0, initial=0)
        return DecisionRule(
            class_names=tuple(self.class_names),
            feature_names=tuple(self.feature_names),
            scaling=Scaling.of(self.model.scale),
            reach=None if self.model.spec.is_discrete else 1e15 * np.where(largest, largest, 1).clip(max=LARGEST_VALUE),
            usual_range=self.usual_range,
            fitted=fitted.plain,
            posterior=self.posterior_scorer(fitted),
            grey_zone=self.grey_zone and GreyZoneEnds(*(end.plain for end in self.grey_zone)),
        )

    @cached_property
    def usual_range(self) -> tuple[Vector, Vector]:
        """Each feature's two limits, beyond which a prediction is flagged; as logarithms where it is logged."""
        if self.locked:
            return self.locked.predictor.rule.usual_range
        seen = self.model.points if isinstance(self.model.scale, LogScale) else self.points
        low, high = np.fmin.reduce(seen), np.fmax.reduce(seen)
        return low - _FAR * (high - low), high + _FAR * (high - low)

    def with_cut_off(self, rule: CutOffRule) -> Self:
        return replace(self, study=edits.configure(self.study, cut_off=rule))

    @cached_property
    def grey_zone(self) -> GreyZoneEnds | None:
        """The classifiers that rule out and rule in, if they were asked for and do not cross."""
        if self.locked:
            return self.locked.predictor.rule.grey_zone
        if (rates := self.study.settings.grey_zone) is None:
            return None
        ends = GreyZoneEnds(*(self.with_cut_off(rule).fit("cut_off") for rule in grey_zone_rules(rates)))
        rule_out, rule_in = ends.cut_offs
        return ends if rule_in.sign * (rule_in.value - rule_out.value) > 0 else None

    @property
    def marker(self) -> int | None:
        """The feature that a cut-off is on, if the study uses only one and that has an order."""
        is_alone = self.study.selection.size == len(self.features) == 1
        return int(self.features[0]) if is_alone and self.study.features[self.features[0]].has_order else None

    @cached_property
    def repeatable_cut_off(self) -> CutOffRule | None:
        """A fold's replacement for a cut-off picked by eye, or on a marker it may not select: the same sensitivity."""
        rule = self.study.settings.cut_off
        if (
            not self.stand_in
            and rule
            and rule.way == "value"
            and (rule.by_eye or (self.ranks and rule.marker is not None))
        ):
            with suppress(InputError):
                if cut_off := self.fit("cut_off").cut_off:
                    return CutOffRule("sensitivity", cut_off.sensitivity)
        return self.stand_in

    def cut_off_rule(self) -> CutOffRule:
        """The cut-off rule for this sample. Raises `InputError` if none applies."""
        if self.marker is not None and self.study.settings.prior.is_discrete:
            raise InputError("A cut-off on a marker needs its measured values, not bins. Use the automatic prior.")
        if (rule := self.stand_in or self.study.settings.cut_off) is None:
            raise InputError("No cut-off is set.")
        if rule.way == "prevalence" and self.study.settings.prevalence is None:
            raise InputError(Advice("The cut-off for a prevalence needs that prevalence.", Remedy.PREVALENCE))
        if rule.way == "goal" and not self.study.settings.stopping.goal:
            raise InputError(Advice("The cut-off for a goal needs that goal.", Remedy.GOAL))
        if rule.way == "value" and rule.marker != self.marker:
            meant = "a panel's probability" if rule.marker is None else f"{self.study.features[rule.marker].name} alone"
            raise InputError(f"The cut-off of {number(rule.level)} was set for {meant}.")
        return rule

    def skipped(self) -> tuple[Skipped, ...]:
        return skipped_rows(self.study, self.rows, np.array([*self.features, *self.unmeasured], int))

    def values_of(self, rows: Indices) -> Matrix:
        return self.recipes.transform(rows, self.features)


def _pilot_summaries(study: Study) -> dict[bytes, PilotSummary | None]:
    return {}


class PriorAlone(Sample):
    """A sample of no specimens, whose model is just the stated prior. It is for drawing, and not for estimates."""

    @classmethod
    def of(cls, study: Study) -> Self:
        classes = np.flatnonzero([each.used for each in study.classes])
        return cls(study, np.empty(0, int), classes, np.array(study.used_features, int), recipes_of(study))

    @cached_property
    def model(self) -> Model:
        if len(self.classes) < 2 or not len(self.features):
            raise InputError("A prior needs two classes and a feature in use.")
        features, prior = (
            [self.study.features[each] for each in self.features],
            self.study.settings.prior_for(self.class_names),
        )
        belief = stated_belief(prior, self.class_names, [each.name for each in features])
        return Model.fit(prior, self.class_names, features, self.points, self.labels, belief)
