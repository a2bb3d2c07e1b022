"""What a prognostic paper prints: Kaplan-Meier curves by the classifier's call, their tests, and hazard ratios."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy

from bayesgui._assessing.diagnostics import IntervalEstimate, Ratio, Share
from bayesgui._core.arrays import Indices, Mask, Matrix, Vector, varies
from bayesgui._core.intervals import Z_LIMITS, wilson
from bayesgui._core.scale import LogScale, ScaleChoice
from bayesgui._core.survival import RiskSets, concordance, cox_fits
from bayesgui._fitting.equations import step_for
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.covariates import covariates_of
from bayesgui._study.follow_up import Followed
from bayesgui._study.study import Study

# Folds share their training specimens, so a statistic of held-out calls varies more than one of independent calls.
HELD_OUT_VARIANCE = 1.7
_BLOCK_CELLS = 500_000


class SurvivalCurve(NamedTuple):
    """Kaplan and Meier's estimate of being free of the event, with Greenwood's interval on the log-log scale."""

    followed: Vector  # each person's time, rising
    censored: Vector  # the times of those without the event
    times: Vector  # of its steps, from 0
    free: Matrix  # (3, steps): the estimate and its limits

    @classmethod
    def of(cls, times: Vector, had_event: Mask) -> Self:
        curve = scipy.stats.ecdf(scipy.stats.CensoredData.right_censored(times, ~had_event)).sf
        with warnings.catch_warnings(action="ignore"):  # that it has no interval before the first event, or after all
            low, high = (limit.probabilities for limit in curve.confidence_interval(method="log-log"))
        free = np.array([curve.probabilities, low, high])
        free = np.column_stack([np.ones(3), np.where(np.isnan(free), curve.probabilities, free)])
        return cls(np.sort(times), times[~had_event], np.append(0, curve.quantiles), free)

    def free_at(self, times: Vector | float) -> Matrix:
        return self.free[:, self.times.searchsorted(times, "right") - 1]

    def at_risk(self, times: Vector) -> Indices:
        return len(self.followed) - self.followed.searchsorted(times)

    def risk_by(self, horizon: float) -> Share:
        risk, high, low = 1 - self.free_at(horizon)
        if low == high:  # no one had the event, or everyone did
            low, high = wilson(risk, max(int(self.at_risk(np.array(horizon))), 1) if risk == 0 else len(self.followed))
        return Share.of(risk, (low, high))


@dataclass(frozen=True, eq=False)
class Prognosis:
    horizon: float
    column: str
    events: int  # by the horizon
    censored: int  # before it
    all_events: int
    median_follow_up: float  # by the reverse Kaplan-Meier method; NaN if it is not reached
    everyone: SurvivalCurve
    groups: dict[bool, SurvivalCurve]  # by whether they are called positive
    log_rank_p: float | None
    concordance: IntervalEstimate
    is_held_out: bool  # the calls and scores are from cross-validation
    event_as: tuple[str, ...]  # the statuses that count as the event
    censored_as: tuple[str, ...]  # the statuses that count as censoring, if there are several

    @property
    def size(self) -> int:
        return len(self.everyone.followed)

    @classmethod
    def of(cls, sample: Sample, is_called_positive: Mask, scores: Vector, is_held_out: bool) -> Self | None:
        study = sample.study
        if not (study.settings.follow_up and (followed := study.once(Followed.of))):
            return None
        times, had_event, is_called = followed.times[sample.rows], followed.had_event[sample.rows], ~np.isnan(scores)
        sides = {side: is_called & (is_called_positive == side) for side in (True, False)}
        sides = {side: members for side, members in sides.items() if members.any()}
        inflation = np.sqrt(HELD_OUT_VARIANCE if is_held_out else 1)
        p = None
        if len(sides) == 2 and had_event[is_called].any():
            groups = (scipy.stats.CensoredData.right_censored(times[side], ~had_event[side]) for side in sides.values())
            z = float(np.nan_to_num(scipy.stats.logrank(*groups).statistic)) / inflation
            # Without a signal, held-out calls lean the wrong way, which is evidence of nothing.
            p = float(2 * scipy.special.ndtr(-(max(z, 0) if is_held_out else abs(z))))
        value, error = concordance(scores[is_called], times[is_called], had_event[is_called])
        event = study.classes[followed.event_class]
        reverse, statuses = SurvivalCurve.of(times, ~had_event), study.classes[followed.other_class].aliases
        return cls(
            followed.horizon,
            study.settings.follow_up.column,
            events=int(followed.is_case[sample.rows].sum()),
            censored=int(followed.is_lost[sample.rows].sum()),
            all_events=int(had_event.sum()),
            median_follow_up=float(next(iter(reverse.times[reverse.free[0] <= 0.5]), np.nan)),
            everyone=SurvivalCurve.of(times, had_event),
            groups={side: SurvivalCurve.of(times[members], had_event[members]) for side, members in sides.items()},
            log_rank_p=p,
            concordance=IntervalEstimate.of(value, np.clip(value + Z_LIMITS * error * inflation, 0, 1)),
            is_held_out=is_held_out,
            event_as=event.aliases or (event.name,),
            censored_as=statuses if len(statuses) > 1 else (),
        )


class HazardRatios(NamedTuple):
    """Each marker's, over all the follow-up. The arrays have rows of the ratio and its two limits."""

    alone: Matrix
    adjusted: Matrix | None
    steps: list[float | None]  # the rise that each is for; None for a doubling

    @classmethod
    def of(
        cls, study: Study, rows: Indices, features: Indices, values: Matrix, adjusted_for: Sequence[str]
    ) -> Self | None:
        if (followed := study.once(Followed.of)) is None:
            return None
        columns = [study.features[feature] for feature in features]
        # "Per doubling" says nothing of a marker that is often 0, or that never doubles.
        low, high = np.nanquantile(np.where(np.isnan(values).all(axis=0), 0, values), [0.1, 0.9], axis=0)
        choices: list[ScaleChoice] = [
            column.scale if column.is_numeric and (doubles or column.scale != "automatic") else "linear"
            for column, doubles in zip(columns, (low > 0) & (high >= 2 * low), strict=True)
        ]
        scale = LogScale.choose(values, np.zeros(len(rows), int), choices)
        terms, spreads = _standardised(scale.forward(values))
        steps = [
            None if is_logged else step_for(spread) for is_logged, spread in zip(scale.logged, spreads, strict=True)
        ]
        rises = np.array([step or np.log(2) for step in steps]) / spreads
        sets = RiskSets.of(followed.times[rows], followed.had_event[rows])
        alone = _ratios(sets, terms, np.empty((len(rows), 0)), rises)
        if not adjusted_for:
            return cls(alone, None, steps)
        is_covariate = np.isin([column.name for column in columns], adjusted_for)
        adjusted = _ratios(sets, np.where(is_covariate, 0, terms), _covariate_terms(study, rows, adjusted_for), rises)
        return cls(alone, adjusted, steps)

    def ratio(self, place: int, is_adjusted: bool = False) -> Ratio | None:
        ratios = self.adjusted if is_adjusted else self.alone
        return None if ratios is None or np.isnan(ratios[0, place]) else Ratio.of(ratios[0, place], ratios[1:, place])


def _standardised(values: Matrix) -> tuple[Matrix, Vector]:
    known = np.ma.masked_invalid(values)
    spreads = np.where(varies(values), known.std(axis=0).filled(1), 1)
    return (values - known.mean(axis=0).filled(0)) / spreads, spreads


def _covariate_terms(study: Study, rows: Indices, names: Sequence[str]) -> Matrix:
    terms: list[Vector] = []
    for covariate in map(covariates_of(study).__getitem__, names):
        values = covariate.values[rows]
        levels = np.unique(values[~np.isnan(values)])[1:]
        terms += (
            [np.where(np.isnan(values), np.nan, values == level) for level in levels] if covariate.levels else [values]
        )
    return _standardised(np.reshape(terms, (-1, len(rows))).T)[0]


def _ratios(sets: RiskSets, markers: Matrix, covariates: Matrix, rises: Vector) -> Matrix:
    found = []
    for block in np.array_split(
        markers.T, min(markers.size * (1 + covariates.shape[1]) // _BLOCK_CELLS + 1, len(rises))
    ):
        terms = np.dstack([block, np.broadcast_to(covariates, (len(block), *covariates.shape))])
        slopes, errors = (each[:, 0] for each in cox_fits(sets, terms))
        found.append([slopes, *(slopes + Z_LIMITS[:, None] * errors)])
    return np.exp(np.clip(np.hstack(found) * rises, -700, 700))
