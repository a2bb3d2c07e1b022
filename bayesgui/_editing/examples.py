"""Studies to try the program on: public data that scikit-learn ships, and simulated data marked as such."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bayesgui._core.arrays import Indices, Matrix, random_stream
from bayesgui._editing.practice import draw_batch, unknown_population
from bayesgui._stopping.plans import PAPER_FIXED_SAMPLE
from bayesgui._study import edits
from bayesgui._study.columns import Column
from bayesgui._study.covariate_edits import set_subgroups
from bayesgui._study.follow_up import set_follow_up
from bayesgui._study.preparation import Selection
from bayesgui._study.records import Source
from bayesgui._study.specimens import Origin, Specimens
from bayesgui._study.study import Study

_TUMOURS = (
    "Breast Cancer Wisconsin (Diagnostic), by W. H. Wolberg, W. N. Street and O. L. Mangasarian; a random part of the "
    "copy in scikit-learn."
)
_WINES = "Wine recognition data, by M. Forina and others; a random part of the copy in scikit-learn."


@dataclass(frozen=True)
class Example:
    title: str
    build: Callable[[], Study]


def load_example(name: str) -> Study:
    return EXAMPLES[name].build()


def paper_setting(seed: int = 0) -> Study:
    """One population from the paper's medium prior, and a sample of the paper's fixed size."""
    study = edits.configure(Study.empty(2, ("class 0", "class 1")), seed=seed)
    study = unknown_population(study, "medium", random_stream(seed, "example"))
    while len(study.specimens) < PAPER_FIXED_SAMPLE:
        study = draw_batch(study)
    return study


def _study(
    features: Sequence[str], classes: Sequence[str], values: Matrix, labels: Indices, origin: Origin, credit: str
) -> Study:
    names = [f"S{number + 1:02}" for number in range(len(values))]
    return replace(
        Study.empty(len(features), tuple(classes)),
        columns=tuple(map(Column, features)),
        specimens=Specimens.create(values, labels, origin, names),
        sources=(Source("Built-in example", notes=(credit,)),),
    )


def _tumours(features: Sequence[str], count: int) -> Study:
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer()
    rows = random_stream(0, "example").permutation(len(data.target))[:count]
    values = data.data[rows][:, [list(data.feature_names).index(name) for name in features]]
    return _study(features, ("benign", "malignant"), values, 1 - data.target[rows], Origin.IMPORTED, _TUMOURS)


def _wines() -> Study:
    from sklearn.datasets import load_wine

    data, features = load_wine(), ("alcohol", "flavanoids")
    rows = random_stream(0, "example").permutation(len(data.target))[:75]
    values = data.data[np.ix_(rows, [data.feature_names.index(name) for name in features])]
    return _study(
        features, [f"cultivar {letter}" for letter in "ABC"], values, data.target[rows], Origin.IMPORTED, _WINES
    )


def _wide_table() -> Study:
    rng, informative = random_stream(0, "example"), [41, 187, 302]
    labels, values = rng.permutation(np.arange(48) % 2), 8 + rng.standard_normal((48, 500))
    values[:, informative] += 1.6 * labels[:, None]
    genes = [f"gene {number + 1}" for number in range(500)]
    credit = "Simulated: only genes 42, 188 and 303 differ between the classes."
    study = _study(genes, ("control", "disease"), values.round(3), labels, Origin.SIMULATED, credit)
    return study


def _replicates_on_plates() -> Study:
    """A simulated study with each patient's serum in three wells of one plate, and each plate a little high or low."""
    rng, patients, wells = random_stream(0, "example"), 36, 3
    labels, plates = np.arange(patients) % 2, np.arange(patients) // 12
    logs = np.log([6, 3]) + labels[:, None] * [0.9, 0.6] + 0.5 * rng.standard_normal((patients, 2))
    logs = np.repeat(logs + np.array([-0.15, 0, 0.2])[plates, None], wells, axis=0)
    values = np.exp(logs + 0.08 * rng.standard_normal(logs.shape)).round(2)
    credit = "Simulated: 36 patients, each in three wells, on three plates."
    study = _study(("IL6", "CRP"), ("control", "sepsis"), values, labels.repeat(wells), Origin.SIMULATED, credit)
    rows = np.arange(len(values))
    study = edits.name_specimens(study, rows, [f"P{row // wells + 1:02}_{row % wells + 1}" for row in rows])
    study = edits.set_text_column(study, "Patient", [f"P{row // wells + 1:02}" for row in rows])
    study = edits.set_text_column(study, "Plate", [str(plate + 1) for plate in plates.repeat(wells)])
    return edits.configure(study, subject_columns=("Patient",), batch_column="Plate")


def _age_is_the_cause() -> Study:
    """A simulated study whose cases are older, and whose marker rises with age but owes nothing to the disease."""
    rng, labels = random_stream(0, "example"), np.arange(100) % 2
    ages, sexes = rng.normal(54 + 12 * labels, 8).round(), rng.integers(0, 2, len(labels))
    marker = np.exp(1.5 + 0.06 * (ages - 60) + 0.25 * rng.standard_normal(len(labels))).round(2)
    credit = "Simulated: the cases are older, and the marker depends on age alone."
    values = np.column_stack([marker, ages, sexes])
    study = _study(("Marker", "Age", "Sex"), ("control", "disease"), values, labels, Origin.SIMULATED, credit)
    covariates = (
        Column("Age", role="covariate"),
        Column("Sex", levels=("F", "M"), role="covariate", kind="categories"),
    )
    study = replace(study, columns=(study.features[0], *covariates), selection=Selection((0,)))
    return set_subgroups(study, {"Age": (), "Sex": ()})


def _prognosis() -> Study:
    """A simulated cohort in which a third are last seen before five years."""
    rng, count = random_stream(0, "example"), 160
    scores = rng.standard_normal((count, 2))
    relapse, last_seen = rng.exponential(110 * np.exp(-scores @ [1.1, -0.6])), rng.uniform(12, 130, count)
    values = np.column_stack([np.exp([2.5, 3.6] + scores * [0.7, 0.15]), np.minimum(relapse, last_seen)]).round(1)
    credit = "Simulated: the hazard of relapse rises with one marker, and falls with the other."
    names, labels = ("Marker A", "Marker B", "Months"), (relapse <= last_seen) * 1
    return set_follow_up(
        _study(names, ("well", "relapse"), values, labels, Origin.SIMULATED, credit), "Months", "relapse", 60
    )


EXAMPLES = {
    "two-markers": Example("Two markers (breast tumours)", lambda: _tumours(("mean radius", "mean texture"), 48)),
    "three-classes": Example("Three classes (wines)", _wines),
    "one-feature": Example(
        "One feature (breast tumours)",
        lambda: edits.configure(_tumours(("mean radius",), 80), classifiers=("obc", "logistic", "ols")),
    ),
    "wide-table": Example("A wide table (simulated)", _wide_table),
    "replicates": Example("Replicates and plates (simulated)", _replicates_on_plates),
    "age": Example("Age is the real cause (simulated)", _age_is_the_cause),
    "prognosis": Example("Relapse by five years (simulated)", _prognosis),
    "paper": Example("Dalton's setting (simulated)", paper_setting),
}
