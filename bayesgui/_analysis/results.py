"""What an analysis finds, in stages whose types say what is known. These are plain values, to be sent from a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bayesgui._assessing.assess import Assessment, Method
from bayesgui._assessing.calibration import Risks
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.covariates import Covariates
from bayesgui._assessing.diagnostics import Counts, IntervalEstimate
from bayesgui._assessing.discrimination import ClassPair
from bayesgui._assessing.gaps import Gaps
from bayesgui._assessing.grey_zone import GreyZone
from bayesgui._assessing.panels import Panels
from bayesgui._assessing.prior_influence import PilotUse, TugOfWar
from bayesgui._assessing.prognosis import Prognosis
from bayesgui._assessing.replicates_and_batches import ReplicatesAndBatches
from bayesgui._assessing.subgroups import Subgroups
from bayesgui._assessing.validation import Validation
from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.belief import Belief
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.half_space import LinearRule
from bayesgui._core.tempering import Tempering
from bayesgui._fitting.equations import PlainRule
from bayesgui._preparing.left_out import Skipped
from bayesgui._reviewing.matter import Matter
from bayesgui._stopping.forecast import ForecastStart
from bayesgui._stopping.goals import ErrorRates
from bayesgui._stopping.offered_cut_off import OfferedCutOff
from bayesgui._stopping.validation_verdict import ValidationVerdict
from bayesgui._stopping.verdict import Verdict
from bayesgui._study.class_names import name_of_the_rest
from bayesgui._study.cut_off import CutOff
from bayesgui._study.predictor import Predictions
from bayesgui._study.settings import ClassifierName, EstimatorName, Settings


@dataclass(frozen=True)
class EstimatorResult:
    error: float | None  # None if it could not be done
    rms: float | None
    note: str  # what was done, or why nothing was


@dataclass(frozen=True, eq=False)
class ClassifierResult:
    assessment: Assessment  # of its error rate
    trusts_model: bool
    precise: bool  # the Monte Carlo has reached the default precision
    confusion: Indices  # on the sample itself, by true and predicted class
    linear: LinearRule | None
    converged: bool
    cost_assessment: Assessment | None = None
    true_error: float | None = None  # in a practice study
    estimators: dict[EstimatorName, EstimatorResult] = field(default_factory=dict)

    @property
    def error(self) -> LossEstimate:
        return self._quoted(self.assessment)

    @property
    def cost(self) -> LossEstimate | None:
        return self._quoted(self.cost_assessment) if self.cost_assessment else None

    def _quoted(self, assessment: Assessment) -> LossEstimate:
        """The estimate to show. Where the model is trusted, only the headline allows for a selection of features."""
        return assessment.model_only if self.trusts_model else assessment.estimate


class OtherClass(NamedTuple):
    """What the classifier makes of a class that is not in use."""

    name: str
    size: int
    called_positive: IntervalEstimate


@dataclass(frozen=True, eq=False, kw_only=True)
class Described:
    """The first stage: what is to be analysed."""

    settings: Settings
    trusts_model: bool
    features: list[str]
    class_names: list[str]
    counts: list[int]
    unit: str  # what they count: "specimen" or "subject"
    means: Matrix  # (classes, features), in the user's units
    skipped: tuple[Skipped, ...]
    has_gaps: bool  # some of the specimens that take part lack a value
    unmeasured: list[str]  # markers that were left out, as a class has no value of them
    selected_from: int | None  # the number of features that were ranked
    is_wide: bool  # the features are summed into a signature
    feature_scores: Vector  # of every feature of the study
    finished: bool = False  # nothing more will come

    @property
    def is_selected(self) -> bool:
        return self.is_wide or self.selected_from is not None

    @property
    def sample_size(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Refused(Described):
    """The last stage of an analysis that could not be done."""

    problem: str
    questions: Sequence[Matter] = ()  # if it is only waiting for their answers


@dataclass(frozen=True, eq=False, kw_only=True)
class Estimated(Described):
    """The second stage: there is a headline estimate, but no verdict yet."""

    prior: Belief
    posterior: Belief
    logged_features: list[str]
    leading_features: list[str]  # all of them, or those that weigh most in a signature
    terms: list[str]  # the features, with a column of categories as the indicators of its levels
    positive_class: str
    positive_is_guess: bool  # neither chosen by the user nor settled by the names
    lead: ClassifierName  # which gives the headline
    cut_off: CutOff | None
    classifiers: dict[ClassifierName, ClassifierResult]
    pilot: PilotUse | None
    tug: TugOfWar | None

    @property
    def headline(self) -> Assessment:
        return self.classifiers[self.lead].assessment

    @property
    def is_doubtful(self) -> bool:
        return False

    @property
    def sides(self) -> tuple[str, str]:
        """The names of the positive class and of the rest."""
        return self.positive_class, name_of_the_rest(self.class_names, self.positive_class)

    @property
    def prevalence(self) -> float | None:
        return self.settings.prevalence_among(self.counts, self.class_names.index(self.positive_class))

    @property
    def learnt_nothing(self) -> bool:
        """Whether the call owes nothing to these specimens: both its marker and its cut-off were given."""
        return bool(self.cut_off and self.cut_off.marker and self.cut_off.rule.is_given and not self.selected_from)

    @property
    def two_by_two(self) -> Counts:
        """The 2 x 2 table of the headline classifier, on its training specimens."""
        return Counts.of(self.classifiers[self.lead].confusion, self.class_names.index(self.positive_class))

    @property
    def is_optimistic(self) -> bool:
        """Whether each classifier's own figures ignore that the features were chosen on these specimens."""
        corrected = self.headline.method is Method.RESAMPLED and not self.trusts_model
        return self.is_selected and not corrected

    @property
    def baseline(self) -> tuple[str, float]:
        """The commonest class, and the error of always guessing it."""
        shares = self.posterior.class_probability.mean
        return self.class_names[int(shares.argmax())], float(1 - shares.max())


@dataclass(frozen=True, eq=False, kw_only=True)
class Results(Estimated):
    """The last stage: there is a verdict. Until it is finished, other classifiers and estimators join."""

    predictions: Predictions  # for every specimen of the study
    diagnostics: dict[str, IntervalEstimate]  # to be expected of new specimens
    counted: dict[str, IntervalEstimate]  # on these
    validation: Validation | None
    warnings: tuple[StudyWarning, ...]
    is_locked: bool
    error_rates: ErrorRates
    ceiling: IntervalEstimate  # the error with unlimited specimens
    verdict: Verdict  # on the training specimens
    validation_verdict: ValidationVerdict | None
    rule: PlainRule
    tempering: Tempering | None  # which calibrates the probabilities
    gaps: Gaps | None
    replicates_and_batches: ReplicatesAndBatches
    covariates: Covariates | None  # None if the study has none
    subgroups: Subgroups | None
    prognosis: Prognosis | None
    risks: Risks | None  # of held-out specimens
    grey_zone: GreyZone | None
    class_pairs: tuple[ClassPair, ...]
    other_classes: tuple[OtherClass, ...]
    unavailable: dict[ClassifierName, str] = field(default_factory=dict)
    bayes_error: float | None = None  # in a practice study
    panels: Panels | None = None
    offered_cut_off: OfferedCutOff | None = None

    @property
    def is_doubtful(self) -> bool:
        return any(warning.doubts_headline for warning in self.warnings)

    @property
    def shows_separation(self) -> bool:
        """Whether the markers are shown to tell the classes apart at all: by the validation, if there is one."""
        auc = (self.validation.measures if self.validation else self.diagnostics).get("auc")
        is_denied = any(warning.code == "no_signal" for warning in self.warnings)
        return auc is not None and auc.interval[0] > 0.5 and not is_denied

    @property
    def leading_verdict(self) -> Verdict:
        """Validation has the last word, and a locked classifier awaits it. One that is in doubt needs none."""
        judged = self.validation_verdict
        leads = not self.is_doubtful or (self.validation and (self.is_locked or self.settings.stopping.goal))
        return judged.verdict if judged and leads else self.verdict

    @property
    def present(self) -> ForecastStart:
        """What a forecast starts from."""
        return ForecastStart(
            self.lead,
            self.verdict.code,
            self.headline.estimate,
            self.error_rates,
            self.classifiers[self.lead].confusion,
            cut_off_way=self.cut_off.rule.way if self.cut_off else "",
            can_learn=not self.learnt_nothing,
            validation=self.validation_verdict if self.leading_verdict.of_validation else None,
        )
