from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import gaussian_sample, results_of, study_of
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from bayesgui import analyze
from bayesgui._assessing.resampling import (
    Bootstrap,
    Folds,
    HoldOut,
    LeaveOneOut,
    Refittable,
    resample_together,
    splits_of,
)
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import returned
from bayesgui._study import edits
from bayesgui._study.prior import FlatPrior

SCHEMES = [Folds(5, 2), HoldOut(0.3), LeaveOneOut(), Bootstrap(5)]


def with_subjects(study, subjects):
    return edits.configure(edits.set_text_column(study, "id", list(map(str, subjects))), subject_columns=["id"])


@given(st.sampled_from(SCHEMES), st.integers(0, 99), st.booleans())
def test_a_subjects_rows_never_straddle_a_split(scheme, seed, paired):
    X, y = gaussian_sample(30, seed=seed)
    subjects = np.random.default_rng(seed).integers(8, size=60) + (0 if paired else 8 * y)
    if isinstance(scheme, HoldOut) and paired:
        subjects = np.array([np.sum(y[:at] == y[at]) % 8 for at in range(60)])
    sample = Sample.of(with_subjects(study_of(X, y, seed=seed), subjects))
    assert len(sample) == len(set(zip(subjects, y, strict=True)))  # replicates are one row, and pairs two
    splits, subjects = list(splits_of(sample, scheme)), subjects[sample.rows]
    assert splits and all(not set(subjects[train]) & set(subjects[test]) for train, test in splits)
    assert all({*train, *test} == set(range(len(sample))) for train, test in splits)


@pytest.mark.slow
def test_replicates_kept_together_cannot_flatter_a_rule_that_memorises():
    X, y = gaussian_sample(20, 5, distance=0)
    copies = np.repeat(X, 4, axis=0) + np.random.default_rng(0).normal(0, 0.01, (160, 5))
    study = study_of(copies, np.repeat(y, 4), classifiers=["knn"], tuning={"neighbours": 1}, estimators=["cv"])
    apart, together = (
        results_of(each).classifiers["knn"].estimators["cv"].error
        for each in (study, with_subjects(study, np.arange(160) // 4))
    )
    assert apart < 0.05 and together > 0.35


def test_out_of_fold_scores_are_scikit_learns_and_are_worked_out_once():
    X, y = gaussian_sample()
    plain, parts = Refittable.of(Sample.of(study_of(X, y, prior=FlatPrior(), seed=3)), "lda"), []
    refittable = replace(plain, refit=lambda *split: parts.append(split) or plain.refit(*split))
    found = returned(refittable.out_of_fold(Folds(5)))
    order = plain.sample.dealing_order
    folds = [
        (order[old], order[new]) for old, new in StratifiedKFold(5, shuffle=True, random_state=3).split(X, y[order])
    ]
    expected = cross_val_predict(LinearDiscriminantAnalysis(), X, y, cv=folds, method="decision_function")
    assert found.scores[:, 1] - found.scores[:, 0] == pytest.approx(expected)
    assert returned(refittable.out_of_fold(Folds(5))) is found and len(parts) == 5


@pytest.mark.parametrize(("per_class", "is_kept"), [(15, True), (900, False)])
def test_a_rival_takes_over_a_small_samples_folds_and_gets_what_it_would_alone(per_class, is_kept):
    sample = Sample.of(study_of(*gaussian_sample(per_class, 20), select_top=3))
    lead, folds = Refittable.of(sample, "obc"), Folds(5, 2)
    returned(lead.out_of_fold(folds))
    rival, alone = lead.rival("lda"), Refittable.of(sample, "lda")
    assert (list(rival.splits(folds)) == list(lead.splits(folds))) == is_kept
    assert np.array_equal(returned(rival.out_of_fold(folds)).scores, returned(alone.out_of_fold(folds)).scores)


def test_classifiers_that_share_their_splits_get_what_they_would_alone_and_fail_alone():
    sample = Sample.of(study_of(*gaussian_sample(4, 3)))  # enough for QDA only while none is held out
    together = [Refittable.of(sample, name) for name in ("qda", "obc", "lda")]
    returned(resample_together(together, LeaveOneOut()))
    with pytest.raises(InputError, match="Too few specimens remain"):
        returned(together[0].out_of_fold(LeaveOneOut()))
    for name, refittable in zip(("obc", "lda"), together[1:], strict=True):
        shared, alone = (
            returned(each.out_of_fold(LeaveOneOut())) for each in (refittable, Refittable.of(sample, name))
        )
        assert np.array_equal(shared.scores, alone.scores)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"cut_off": "youden"}, {"select_top": 2}, {"select_top": "auto"}])
@pytest.mark.parametrize("is_paired", [False, True])
def test_the_order_of_the_rows_changes_nothing(options, is_paired):
    """With tied values, which neighbours and subgroups could otherwise break by position."""
    y, rng = np.arange(30) % 2, np.random.default_rng(0)
    X, sex = (rng.standard_normal((30, 3)) + y[:, None]).round(), rng.choice(["F", "M"], 30)

    def figures(rows):
        subjects = rows // 2 if is_paired else None
        found = analyze(
            X[rows],
            y[rows],
            classifiers=["obc", "knn"],
            estimators=["cv", "bootstrap"],
            subjects=subjects,
            subgroups={"sex": sex[rows]},
            tuning={"bootstrap_samples": 5},
            **options,
        ).to_dict()
        estimates = [
            each["error"] for one in found["classifiers"].values() for each in (one, *one["estimators"].values())
        ]
        return [*estimates, *(each["auc"]["value"] for each in (found["diagnostics"], *found["subgroups"]))]

    assert figures(rng.permutation(30)) == pytest.approx(figures(np.arange(30)), abs=1e-3)


@pytest.mark.slow
def test_the_noise_of_the_folds_is_the_monte_carlo_error_after_a_selection():
    X, y = gaussian_sample(15, 100, 0)
    found = [results_of(study_of(X, y, select_top=2, seed=seed)).headline.estimate.overall for seed in range(8)]
    reported = np.mean([each.mean_standard_error for each in found])
    assert 0.5 < np.std([each.mean for each in found], ddof=1) / reported < 2 and reported < found[0].rms / 3


def test_the_number_of_markers_is_chosen_and_chosen_again_in_each_fold():
    X, y = gaussian_sample(40, 60, 0)
    for real, shift, least, most in ((1, 4, 1, 2), (12, 0.9, 5, 20)):
        study = study_of(X + shift * np.outer(y, np.arange(60) < real), y, select_top="auto")
        assert least <= len(Sample.of(study).features) <= most
    noise = Refittable.of(Sample.of(study_of(X, y, select_top="auto")), "obc")
    assert len({len(split.part.features) for split in noise.splits(Folds(10))}) > 1


@pytest.mark.parametrize("labels", [[], [0], [0] * 6, [0, 1], [0, 0, 1]])
def test_too_few_specimens_to_choose_the_number_of_markers_keep_one(labels):
    X = np.random.default_rng(0).standard_normal((len(labels), 3))
    assert len(Sample.of(study_of(X, labels, select_top="auto")).features) == 1
