"""The choices that turn specimens into results. A study file records every one."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, Any, Literal, Self, TypeAlias

from msgspec import Meta, Struct, structs

from bayesgui._errors import InputError
from bayesgui._study.changing import changed
from bayesgui._study.prior import AutomaticPrior, ClassShares, PriorSpec
from bayesgui._study.references import ESSENTIAL, ColumnName, FeaturePosition

# "prevalence" is the least cost at the stated prevalence: the one way in which that moves a threshold.
Way: TypeAlias = Literal["youden", "sensitivity", "specificity", "costs", "prevalence", "goal", "value"]
CUT_OFF_SYNTAX = "youden, sensitivity=0.9, specificity=0.9, costs, prevalence, goal or a number"
ChoosableName: TypeAlias = Literal["obc", "lda", "qda", "logistic", "ols", "svm", "knn", "tree", "histogram"]
ClassifierName: TypeAlias = ChoosableName | Literal["cut_off"]  # which joins them when a cut-off is set
EstimatorName: TypeAlias = Literal["training", "validation", "cv", "loo", "bootstrap", "bolstered", "test"]

LARGEST_AMOUNT = 1e12
MOST_PANELS, MOST_CONTRASTS = 8, 12
MOST_CUTS = 9  # of a number that is split into subgroups
USUAL_NEAR_MISS = 0.05
GOAL_KEYS = ("sensitivity", "specificity", "auc", "error_below", "within")
_Limit = Annotated[float, Meta(gt=0, le=1)]
Fraction = Annotated[float, Meta(gt=0, lt=1)]
_Positive = Annotated[float, Meta(gt=0, le=LARGEST_AMOUNT)]
_NotNegative = Annotated[float, Meta(ge=0, le=LARGEST_AMOUNT)]
_Count = Annotated[int, Meta(ge=1, le=200_000)]
# Of the positive class where the test will be used. "sample" says that the specimens came as they do there.
Prevalence: TypeAlias = Fraction | Literal["sample"] | None
Costs: TypeAlias = dict[str, dict[str, _NotNegative]]  # by true class, then predicted class


class CutOffRule(Struct, frozen=True, forbid_unknown_fields=True):
    way: Way
    level: float = 0.0  # the required rate, or the value itself
    # The feature whose units a value is in; None for a probability.
    marker: Annotated[FeaturePosition | None, ESSENTIAL] = None
    by_eye: bool = False  # a value that was picked by looking at these specimens

    def __post_init__(self) -> None:
        if not math.isfinite(self.level):
            raise InputError("A cut-off must be a finite number.")
        if self.way in ("sensitivity", "specificity") and not 0 <= self.level <= 1:
            raise InputError(f"A required {self.way} is a share such as 0.9 or 90%, not {self.level:g}.")

    @property
    def is_given(self) -> bool:
        """Whether the cut-off was fixed without looking at the specimens."""
        return self.way == "value" and not self.by_eye

    @classmethod
    def from_text(cls, given: object) -> Self:
        word, _, rate = (part.strip() for part in str(given).lower().partition("="))
        if word in ("youden", "costs", "prevalence", "goal") and not rate:
            return cls(word)  # type: ignore[arg-type]
        way, number = (word, rate) if word in ("sensitivity", "specificity") else ("value", str(given))
        try:
            level = float(number[:-1]) / 100 if rate.endswith("%") else float(number)
        except ValueError:
            raise InputError(f"{given!r} is no cut-off. Give {CUT_OFF_SYNTAX}.") from None
        return cls(way, level)  # type: ignore[arg-type]


class AdoptedPlan(Struct, frozen=True, forbid_unknown_fields=True):
    """A protocol as it was adopted. Later changes to the stopping rule are departures from it."""

    day: date
    design: dict[str, int | float]  # the rule's, on that day
    needed: dict[str, float] = {}  # by claim, the probability that holds its risk over the looks
    expected_size: float = 0.0
    assurance: float = 0.0
    expectation: str = ""  # of the test, in words


class StoppingRule(Struct, frozen=True, forbid_unknown_fields=True):
    """When to stop sampling: at a goal, if any is given; else at four limits, by default Dalton's (section 5)."""

    rms: _Limit = 0.0295
    class_rms: _Limit = 0.059
    error: _Limit = 0.3
    class_error: _Limit = 0.35
    batch: _Count = 4
    smallest: _Count = 4
    largest: _Count | None = None
    price: _NotNegative | None = None  # of one specimen
    sensitivity: Fraction | None = None  # at least
    specificity: Fraction | None = None
    auc: Fraction | None = None
    error_below: Fraction | None = None
    within: Annotated[float, Meta(gt=0, lt=0.5)] | None = None  # sensitivity and specificity are known to so much
    certainty: Annotated[float, Meta(gt=0.5, lt=1)] = 0.95
    prices: dict[str, _NotNegative] = {}  # by class, in place of `price`
    can_choose: bool = True  # the class of the next specimens
    # How often a test on a limit of the goal may pass, over all the looks. It takes the place of `certainty`.
    near_miss: Annotated[float, Meta(ge=1e-4, lt=0.5)] | None = None
    plan: AdoptedPlan | None = None

    def __post_init__(self) -> None:
        if self.largest is not None and self.largest < self.smallest:
            raise InputError("The largest sample cannot be below the smallest.")

    @property
    def goal(self) -> dict[str, float]:
        return {key: target for key in GOAL_KEYS if (target := getattr(self, key)) is not None}

    @property
    def design(self) -> dict[str, float]:
        """What a protocol fixes: the goal, its risk or certainty, and the looks."""
        keys = ("near_miss" if self.near_miss else "certainty", "batch", "smallest", "largest")
        return self.goal | {key: value for key in keys if (value := getattr(self, key)) is not None}

    @property
    def has_one_look(self) -> bool:
        return self.largest is not None and max(self.smallest, self.batch) >= self.largest

    @property
    def as_planned(self) -> "StoppingRule":
        """The rule of the adopted plan, if there is one."""
        return changed(StoppingRule(plan=self.plan), **self.plan.design) if self.plan else self

    def without_goal(self) -> Self:
        return structs.replace(self, **dict.fromkeys(GOAL_KEYS))

    def stride(self, specimens: int, most_steps: int) -> int:
        """The smallest multiple of `batch` that covers `specimens` in at most `most_steps` steps."""
        return self.batch * math.ceil(specimens / (self.batch * most_steps))

    def prices_of(self, class_names: Sequence[str]) -> list[float] | None:
        """The price of a specimen of each class; None unless every class has one."""
        prices = [self.prices.get(name, self.price) for name in class_names]
        return None if None in prices else [each or 0 for each in prices]


class Tuning(Struct, frozen=True, forbid_unknown_fields=True):
    """The few settings of the classifiers and error estimators."""

    logistic_c: _Positive = 1.0
    svm_kernel: Literal["linear", "rbf"] = "rbf"
    svm_c: _Positive = 1.0
    neighbours: _Count = 5
    tree_depth: Annotated[int, Meta(ge=1, le=50)] = 3
    folds: Annotated[int, Meta(ge=2, le=100)] = 5
    validation_share: Fraction = 0.3
    bootstrap_samples: Annotated[int, Meta(ge=1, le=10_000)] = 100


class Panel(Struct, frozen=True, forbid_unknown_fields=True):
    """A named set of markers, to be compared with others."""

    name: str
    features: Annotated[tuple[FeaturePosition, ...], Meta(min_length=1), ESSENTIAL]


class Subgrouping(Struct, frozen=True, forbid_unknown_fields=True):
    """A column to split the results by."""

    column: Annotated[ColumnName, ESSENTIAL]
    cuts: Annotated[tuple[float, ...], Meta(max_length=MOST_CUTS)] = ()  # of a number; by default, its median


class Condition(Struct, frozen=True, forbid_unknown_fields=True):
    """The specimens that have one of these `values` in a column; or, without any, a number from `low` to `high`."""

    column: Annotated[ColumnName, ESSENTIAL]
    values: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None


class Contrast(Struct, frozen=True, forbid_unknown_fields=True):
    """Classes to tell apart. Several on one side are pooled."""

    positive: Annotated[tuple[str, ...], Meta(min_length=1)]
    negative: Annotated[tuple[str, ...], Meta(min_length=1)]
    only: tuple[Condition, ...] = ()  # besides the study's own filter


class FollowUp(Struct, frozen=True, forbid_unknown_fields=True):
    """The positive class is then an event, and the question is who has it by the horizon."""

    column: Annotated[ColumnName, ESSENTIAL]  # the time to the event, or to when the person was last seen
    horizon: _Positive


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    prior: PriorSpec = AutomaticPrior()
    classifiers: Annotated[tuple[ChoosableName, ...], Meta(min_length=1)] = ("obc", "lda", "qda")
    leading: ChoosableName = "obc"  # gives the headline, if it is among them
    estimators: tuple[EstimatorName, ...] = ("training", "cv", "loo")
    tuning: Tuning = Tuning()
    costs: Costs = {}
    positive_class: str | None = None  # None is guessed from the names
    classes_are_ordered: bool = False  # the study lists them from the lowest up
    stopping: StoppingRule = StoppingRule()
    # Rows that agree in these text columns share every split, and are averaged if they are of one class.
    subject_columns: tuple[ColumnName, ...] = ()
    suspected_subjects: tuple[
        ColumnName, ...
    ] = ()  # columns that seem to be such, until the user says whether they are
    batch_column: ColumnName | None = None
    paper_pairs: Annotated[int, Meta(ge=8, le=10**9)] | None = None  # use the paper's sampler with this many pairs
    seed: Annotated[int, Meta(ge=0)] = 0
    trust_model: bool | None = None  # None leaves it to `Study.trusts_model`
    cut_off: CutOffRule | None = None
    prevalence: Prevalence = None
    panels: Annotated[tuple[Panel, ...], Meta(max_length=MOST_PANELS)] = ()
    adjust_for: tuple[ColumnName, ...] | None = None  # columns; None is every covariate and every column of categories
    consequences: tuple[ColumnName, ...] = ()  # they follow from the class, as a symptom does, and so are no cause
    subgroups: tuple[Subgrouping, ...] = ()
    only: tuple[Condition, ...] = ()  # the filter: specimens take part if they meet all of these
    validate_on: Condition | None = None  # those that meet it only test the classifier
    pilot_on: Condition | None = None  # those that meet it are a pilot, from which the prior borrows
    contrasts: Annotated[tuple[Contrast, ...], Meta(max_length=MOST_CONTRASTS)] = ()
    grey_zone: tuple[Fraction, Fraction] | None = None  # the sensitivity to rule out at, and the specificity to rule in
    follow_up: FollowUp | None = None

    def prevalence_among(self, counts: Sequence[int], positive: int) -> float | None:
        """The prevalence as a number, given the specimens' `counts` by class."""
        return counts[positive] / sum(counts) if self.prevalence == "sample" else self.prevalence

    def prior_for(self, class_names: Sequence[str]) -> PriorSpec:
        """The prior to use. A goal fixes the class shares, so that collecting more of one class moves no threshold."""
        stated = self.prior.class_probability
        if not self.stopping.goal or self.follow_up or (stated and stated.known):
            return self.prior
        weights = stated.weights if stated else dict.fromkeys(class_names, 1.0)
        return structs.replace(self.prior, class_probability=ClassShares(known=weights).with_weights(weights))


STOPPING_KEYS = tuple(key for key in StoppingRule.__struct_fields__ if key != "plan")


def with_usual_risk(rule: StoppingRule) -> StoppingRule:
    """The rule that a new goal starts from: it holds the risk, unless a certainty has been given."""
    is_new = not (rule.goal or rule.near_miss) and rule.certainty == StoppingRule().certainty
    return changed(rule, near_miss=USUAL_NEAR_MISS) if is_new else rule


def with_stopping(rule: StoppingRule, changes: Mapping[str, Any], class_names: Sequence[str]) -> StoppingRule:
    """The stopping rule with `changes`. A key such as "price.sepsis" sets one class's price."""
    plain_changes, prices = dict(changes), dict(rule.prices)
    if "certainty" in changes:  # whichever was asked for last decides
        plain_changes.setdefault("near_miss", None)
    elif any(changes.get(key) for key in GOAL_KEYS if key != "within"):  # a goal of precision has no near miss
        plain_changes.setdefault("near_miss", with_usual_risk(rule).near_miss)
    for key in changes:
        if str(key).startswith("price."):
            if (name := key.removeprefix("price.")) not in class_names:
                raise InputError(f"{key} names no class. There are: {', '.join(class_names)}.")
            prices[name] = plain_changes.pop(key)
    return changed(
        rule, **{"prices": {name: each for name, each in prices.items() if each is not None}, **plain_changes}
    )
