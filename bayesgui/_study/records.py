"""What a study keeps besides its specimens and settings."""

from datetime import date
from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

from bayesgui._study.prior import StatedPrior
from bayesgui._study.references import ESSENTIAL, ColumnName
from bayesgui._study.settings import LARGEST_AMOUNT, ChoosableName, Costs, Fraction, StoppingRule, Tuning

_Measurement = Annotated[float, Meta(ge=-LARGEST_AMOUNT, le=LARGEST_AMOUNT)]
_Spread = Annotated[float, Meta(gt=0, le=LARGEST_AMOUNT)]
SkippedPart: TypeAlias = tuple[int, str, str]  # a row or column of a file, what to call it, and why it was left out


class Source(Struct, frozen=True, forbid_unknown_fields=True):
    """Where a batch of specimens came from."""

    name: str
    checksum: str = ""  # SHA-256 of the file
    notes: tuple[str, ...] = ()
    skipped: tuple[SkippedPart, ...] = ()
    keys: tuple[int, int] = (0, 0)  # its specimens have the keys from the first up to, but not including, the second


class Settled(Struct, frozen=True, forbid_unknown_fields=True):
    """Something that was decided for the user, or that they answered. It is not raised again, even if it is undone."""

    code: str
    columns: Annotated[tuple[ColumnName, ...], ESSENTIAL] = ()
    texts: tuple[str, ...] = ()  # what else it is about, such as two spellings of a class
    is_decision: bool = False


class Reading(Struct, frozen=True, forbid_unknown_fields=True):
    """How the first table was read. Later ones are read alike, as far as they have the same columns."""

    label: ColumnName = ""
    id_column: ColumnName = ""
    count_column: ColumnName = ""  # each row was written out so many times
    long: tuple[str, str] | None = None
    class_columns: str = ""  # the name of the one feature, if each class had a column
    names_column: str = ""  # if each feature had a row
    headings: str = ""
    sample_sheet: str = ""  # another sheet, or the name of a file beside the table
    is_of_separate_rows: bool = False  # the user has said that no two rows are of one subject
    missing: tuple[str, ...] = ()  # words; codes that are numbers are recipes
    decimal: Literal[".", ","] = "."
    encoding: str = ""  # if it had to be named
    skip_hidden: bool = False
    block: str = ""  # its title, if the file held several tables


class HeldOutFile(Struct, frozen=True, forbid_unknown_fields=True):
    """A separate test file. Its specimens stand among the study's own, and no classifier is fitted to them."""

    source: Source
    subject_columns: tuple[ColumnName, ...] = ()  # only if it names its subjects by other columns than the study does


class RecordedLook(Struct, frozen=True, forbid_unknown_fields=True):
    """An interim look: the verdict as it stood on one day, which no later edit changes."""

    day: date
    counts: dict[str, int]  # by class
    verdict: str
    aim: str  # the goal or the limits, in words
    error: float
    probability: float | None  # of the goal
    of_validation: bool = False


class Expectation(Struct, frozen=True, forbid_unknown_fields=True):
    """What a test is expected to be like, for planning. `source` says which of the figures count."""

    source: Literal["rates", "auc", "means", "skewed", "pilot"] = "rates"
    sensitivity: Fraction = 0.95
    specificity: Fraction = 0.9
    auc: Annotated[float, Meta(gt=0.5, lt=1)] = 0.97
    negative_mean: _Measurement = 10.0
    negative_sd: _Spread = 2.0
    positive_mean: _Measurement = 17.0
    positive_sd: _Spread = 3.0
    assurance: Annotated[float, Meta(ge=0.5, le=0.99)] = 0.8  # the chance that the study reaches the goal
    positive_share: Fraction = 0.5  # of the specimens that come, if the study cannot choose
    same_site: bool = False  # a pilot is from where the study will be


class KnownPopulation(Struct, frozen=True, forbid_unknown_fields=True):
    """The truth behind a practice study, by class in the study's order."""

    shares: tuple[float, ...]
    means: tuple[tuple[float, ...], ...]
    covariances: tuple[tuple[tuple[float, ...], ...], ...]


class Design(Struct, frozen=True, forbid_unknown_fields=True):
    """One way to run a study: a classifier with a fixed sample size, or with the stopping rule."""

    classifier: ChoosableName = "obc"
    fixed: Annotated[int, Meta(ge=2, le=200_000)] | None = None


class Pilot(Struct, frozen=True, forbid_unknown_fields=True):
    """Specimens already in hand, on the model's scale."""

    points: tuple[tuple[float, ...], ...] = ()
    labels: tuple[int, ...] = ()


class Plan(Struct, frozen=True, forbid_unknown_fields=True):
    """The inputs of a simulation. Its belief about the population is a weighted list of Gaussian priors."""

    title: str
    priors: Annotated[tuple[StatedPrior, ...], Meta(min_length=1)]
    weights: tuple[float, ...]
    designs: Annotated[tuple[Design, ...], Meta(min_length=1)]
    stopping: StoppingRule = StoppingRule()
    tuning: Tuning = Tuning()
    trials: Annotated[int, Meta(ge=1, le=10**6)] = 1000
    paper_pairs: Annotated[int, Meta(ge=8, le=10**9)] | None = None
    seed: Annotated[int, Meta(ge=0)] = 0
    pilot: Annotated[int, Meta(ge=0)] = 0  # specimens that the belief already rests on
    pilot_specimens: Pilot = Pilot()  # empty in a run from version 1, which fitted only the OBC to them
    costs: Costs = {}
    checked: bool = False  # estimates are checked against the specimens, in the form that needs no refitting


class Trials(Struct, frozen=True, forbid_unknown_fields=True):
    """The outcome of one design, trial by trial."""

    bayes_error: tuple[float, ...]
    true_error: tuple[float, ...]
    estimate: tuple[float, ...]
    rms: tuple[float, ...]
    sample_size: tuple[int, ...]
    criteria_met: tuple[bool, ...]


class StoredRun(Struct, frozen=True, forbid_unknown_fields=True):
    plan: Plan
    trials: tuple[Trials, ...]  # by design
