"""The whole analysis of arrays, as scikit-learn would take them."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from bayesgui._analysis.feature_importance import with_panel_size_settled
from bayesgui._api.analysis import Analysis
from bayesgui._api.facts import check_same_order, named_columns, with_facts, with_test_facts, with_words
from bayesgui._api.inputs import (
    GivenCosts,
    LabelledData,
    Seed,
    checked_costs,
    checked_seed,
    checked_texts,
    with_test_arrays,
    without_words,
)
from bayesgui._api.options import with_options
from bayesgui._api.prior import Prior
from bayesgui._api.request import Request
from bayesgui._api.sources import Reader
from bayesgui._errors import InputError
from bayesgui._formats.tables.guessing.features import guessed_from_name
from bayesgui._presenting.decisions import PYTHON_ANSWER, question_words
from bayesgui._presenting.printed_summary import finding_lines
from bayesgui._reviewing import questions_of
from bayesgui._study.changing import class_name
from bayesgui._study.columns import FeatureRole, Kind
from bayesgui._study.recipe_edits import MarkerValueKind
from bayesgui._study.settings import Settings


def analyze(
    X: ArrayLike,
    y: ArrayLike,
    prior: Prior | str | None = None,
    classifiers: Sequence[str] | None = None,
    estimators: Sequence[str] | None = None,
    select_top: int | Literal["auto", "panel"] | None = None,
    random_state: Seed = 0,
    *,
    costs: GivenCosts | None = None,
    positive_class: Any = None,
    stopping: Mapping[str, float | None] | None = None,
    tuning: Mapping[str, float | str] | None = None,
    trust_model: bool = False,
    cut_off: str | float | None = None,
    prevalence: float | Literal["sample"] | None = None,
    panels: Mapping[str, Sequence[str | int]] | None = None,
    test: tuple[ArrayLike, ArrayLike] | tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
    subjects: ArrayLike | None = None,
    batches: ArrayLike | None = None,
    values: MarkerValueKind | None = None,
    normalise: str | int | None = None,
    derive: Mapping[str, str] | None = None,
    roles: Mapping[str | int, FeatureRole] | None = None,
    kinds: Mapping[str | int, Kind] | None = None,
    covariates: Mapping[str, ArrayLike] | None = None,
    consequences: Sequence[str] = (),
    subgroups: Mapping[str, ArrayLike] | None = None,
    split_at: Mapping[str, float | Sequence[float]] | None = None,
    test_subgroups: Mapping[str, ArrayLike] | None = None,
    grey_zone: tuple[float, float] | None = None,
    answers: Mapping[str, Literal["yes", "no"]] | None = None,
    complete_only: bool = False,
    pilot: tuple[ArrayLike, ArrayLike] | None = None,
    time: ArrayLike | None = None,
    horizon: float | None = None,
) -> Analysis:
    """Estimate each classifier's error, check the model, and say whether to stop collecting.

    `X` has shape (specimens, features), in the order of collection, and `y` holds their classes. `select_top` keeps
    that many features, or with "auto" as many as pay their way, or with "panel" the smallest panel that is about as
    good; the headline allows for the choice. Otherwise more than 50 features are summed into a signature. `stopping`
    and `tuning` change entries of the stopping rule and of the classifiers' settings. `trust_model` makes Dalton's
    estimate the headline, in place of the one that is checked against the specimens.

    NaN in `X` is a gap. A specimen takes part with the values that it has, unless `complete_only`.
    `pilot` is the X and y of earlier specimens, from which the automatic prior borrows as far as they agree.
    With each row's follow-up `time`, `positive_class` is an event, the other classes are censored, and the question is
    who has it by the `horizon`.

    `cut_off` is "youden", "sensitivity=0.9", "specificity=0.9", "costs", "prevalence" or a number: on the marker if
    there is one, and else on P(positive | x). Predictive values need a `prevalence`, which is "sample" if the specimens
    came as they do in practice. `panels` names sets of columns to compare, and `test` is the X, y and any subjects of
    specimens to validate on. `grey_zone` is the sensitivity at which to rule out, and the specificity to rule in.

    `subjects` and `batches` have an entry for each row. Rows of one subject and class are averaged, and a subject never
    straddles a split. `normalise` is "sum", "median", "quotient" or a column, and subtracts if `values` is "logarithm"
    or "ct". `derive` gives formulas by name, each of which takes the place of the columns that it uses.

    Every column is a marker, unless `roles` makes it a "covariate" or says to "ignore" it. `kinds` says which are
    "log2", "log10", "ln", "ct", "ordered" or "categories". Both go by name or by position. A column of words is
    categories.

    `covariates` and `subgroups` give, by name, a number or a word for each row, or None where it is not known. The AUC
    is adjusted for the `covariates`, unless they are among the `consequences` of the disease. Accuracy is given for
    each of the `subgroups`; a number is cut at its median, or at its values in `split_at`. `test_subgroups` are those
    of `test`. Input that cannot be used raises `InputError`, as does a question that `answers` does not settle. Each
    finding is given as a warning.

    >>> from sklearn.datasets import load_iris
    >>> from bayesgui import analyze
    >>> X, y = load_iris(return_X_y=True)
    >>> analysis = analyze(X, y, classifiers=["obc"], estimators=["cv"])
    >>> analysis.to_dict()["headline"]["error"] < 0.05
    True
    >>> analysis.predict([[5.0, 3.4, 1.5, 0.2]]).tolist()
    [0]
    """
    check_same_order(X, [each for given in (covariates, subgroups) for each in named_columns(given).items()])
    X, words = without_words(X)
    data = LabelledData.check(X, y, words.columns)
    spec, positive = data.checked_spec(prior), None if positive_class is None else class_name(positive_class)
    if positive is not None and positive not in data.class_names:
        raise InputError(f"positive_class is '{positive}', but the data has {data.class_names}.")
    study = data.study(Settings(spec))  # with its prior, which may name the features
    study = study.with_features(guessed_from_name(each.name, values) for each in study.features)
    facts = [each for given in (covariates, subgroups) for each in named_columns(given).items()]
    study = with_facts(with_words(study, words), facts)

    def positions(columns: Any) -> list[Any]:
        return list(map(data.by_position, [columns] if isinstance(columns, str | Integral) else columns))

    given = {
        "classifiers": classifiers,
        "estimators": estimators,
        "select_top": select_top,
        "random_state": checked_seed(random_state),
        "costs": checked_costs(costs, data.class_names),
        "positive_class": positive,
        "stopping": stopping,
        "tuning": tuning,
        "trust_model": trust_model or None,
        "cut_off": cut_off,
        "prevalence": prevalence,
        "grey_zone": grey_zone,
        "panels": panels and {name: positions(columns) for name, columns in panels.items()},
        # As arrays, so that they cannot pass for the names of columns.
        "subjects": None if subjects is None else np.array(checked_texts(subjects, len(data.labels), "subjects")),
        "batches": None if batches is None else np.array(checked_texts(batches, len(data.labels), "batches")),
        "time": None if time is None else np.asarray(time, object),
        "horizon": horizon,
        "values": values,
        "normalise": data.by_position(normalise),
        "derive": derive,
        "complete_only": complete_only,
        "roles": roles and {data.by_position(column): role for column, role in roles.items()},
        "kinds": kinds and {data.by_position(column): kind for column, kind in kinds.items()},
        "covariates": None if covariates is None else list(named_columns(covariates)),
        "consequences": consequences,
        "subgroups": list(named_columns(subgroups)),
        "split_at": split_at,
    }
    study = with_options(study, Request({key: value for key, value in given.items() if value is not None}, Reader()))
    if pilot is not None:
        study = with_options(study, Request({"pilot": tuple(pilot), "prior": prior}, Reader()))
    if test is not None:
        study = with_test_facts(with_test_arrays(study, *test), named_columns(test_subgroups))
    study = with_options(study, Request({"answers": answers}, Reader()))
    if questions := questions_of(study):
        raise InputError(question_words(questions, {}, PYTHON_ANSWER.format))
    if time is not None and (test is not None or pilot is not None):
        raise InputError("With a follow-up time, a test set or a pilot needs its own times. Give tables to `Study`.")
    # Follow-up merges the censored classes, and the first stands for them.
    firsts = np.unique([study.position_of_class(name) or 0 for name in data.class_names], return_index=True)[1]
    analysis = Analysis(with_panel_size_settled(study), data.classes[firsts])
    for line in finding_lines(analysis._analysed):
        warnings.warn(line, stacklevel=2)
    return analysis
