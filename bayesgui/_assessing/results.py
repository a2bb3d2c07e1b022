"""What an analysis finds. These are plain values, light enough to send from a worker."""

from dataclasses import dataclass, field

from bayesgui._assessing.checks import Caution
from bayesgui._assessing.diagnostics import Proportion
from bayesgui._assessing.stopping import Verdict
from bayesgui._core.arrays import Indices, Matrix, Vector
from bayesgui._core.belief import Belief
from bayesgui._core.estimation.estimate import LossEstimate
from bayesgui._core.rules import LinearRule
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.prediction import Predictions
from bayesgui._fitting.sample import Skipped
from bayesgui._study.settings import ClassifierName, EstimatorName
from bayesgui._wording import headline_sentence


@dataclass(frozen=True)
class EstimatorResult:
    error: float | None  # None if it could not be done
    rms: float | None
    note: str  # what was done, or why nothing was


@dataclass(frozen=True, eq=False)
class ClassifierResult:
    error: LossEstimate
    precise: bool  # the Monte Carlo has reached the default precision
    confusion: Indices  # on the sample itself, by true and predicted class
    linear: LinearRule | None
    cost: LossEstimate | None = None
    true_error: float | None = None  # in a practice study
    estimators: dict[EstimatorName, EstimatorResult] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Headline:
    classifier: ClassifierName
    resampled: bool  # the features were chosen on these specimens, so it is not the Bayesian estimate
    error: LossEstimate

    @property
    def sentence(self) -> str:
        return headline_sentence(self.error.overall)

    @property
    def source(self) -> str:
        method = "cross-validation that repeats the choice of features" if self.resampled else "Bayesian estimate"
        return f"{CLASSIFIERS[self.classifier].label}, {method}"


@dataclass(frozen=True, eq=False)
class Results:
    """Fills in from the top as the analysis goes on. With a `problem`, there is nothing below it."""

    features: list[str]
    class_names: list[str]
    counts: list[int]
    means: Matrix  # (classes, features), in the user's units
    skipped: tuple[Skipped, ...]
    selected_from: int | None  # the number of features that were ranked
    feature_scores: Vector  # of every feature of the study
    problem: str = ""

    prior_words: str = ""
    shares_words: str = ""
    logged_features: list[str] = field(default_factory=list)
    prior: Belief | None = None
    posterior: Belief | None = None
    classifiers: dict[ClassifierName, ClassifierResult] = field(default_factory=dict)
    unavailable: dict[ClassifierName, str] = field(default_factory=dict)
    headline: Headline | None = None
    predictions: Predictions | None = None  # for every specimen of the study
    positive_class: str = ""
    diagnostics: dict[str, Proportion] = field(default_factory=dict)
    warnings: tuple[Caution, ...] = ()
    verdict: Verdict | None = None
    bayes_error: float | None = None  # in a practice study
    finished: bool = False

    @property
    def is_doubtful(self) -> bool:
        return any(warning.serious for warning in self.warnings)

    @property
    def answer(self) -> str:
        """The headline in plain words. It never stands alone if a serious warning speaks against it."""
        assert self.headline
        sentence = self.headline.sentence
        return f"Not to be relied on (see the warnings). {sentence}" if self.is_doubtful else sentence

    @property
    def sample_size(self) -> int:
        return sum(self.counts)

    @property
    def baseline(self) -> tuple[str, float]:
        """The commonest class, and the error of always guessing it."""
        assert self.posterior
        shares = self.posterior.class_probability.mean
        return self.class_names[int(shares.argmax())], float(1 - shares.max())
