"""Confounding, the table of who was studied, subgroups and pairs, through Python."""

import json

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from bayesgui import InputError, analyze

QUICK = {"classifiers": ["obc"], "estimators": []}
SIZE = 120
Y = np.arange(SIZE) % 2
_RNG = np.random.default_rng(1)
AGE, NOISE, SEX = _RNG.normal(55 + 11 * Y, 8).round(), _RNG.standard_normal(SIZE), _RNG.choice(["F", "M"], SIZE)
OF_AGE, GOOD = (0.2 * AGE + NOISE)[:, None], (1.5 * Y + NOISE)[:, None]


def result_of(X, y=Y, extras=(), **options):
    return json.loads(json.dumps(analyze(X, y, **QUICK | options).to_dict(extras), allow_nan=False))


def warned(result):
    codes = ("confounded", "no_overlap", "classes_differ")
    return {each["code"]: each for each in result["warnings"] if each["code"] in codes}


def test_a_marker_of_age_gets_no_verdict_until_age_is_said_to_follow_from_the_disease():
    result = result_of(OF_AGE, covariates={"age": AGE, "sex": SEX}, extras=["sensitivity"])
    assert (
        warned(result)["confounded"]["serious"] and "come from age, and not" in warned(result)["confounded"]["message"]
    )
    assert {each["verdict"] for each in result["sensitivity"]["priors"]} == {"unreliable"}
    found = result["covariates"]
    assert found["adjusted_auc"]["interval"][0] < 0.5 < found["unadjusted_auc"]["interval"][0]
    assert found["added_auc"]["interval"][0] < 0 and found["covariates_auc"]["value"] > 0.75
    answered = result_of(OF_AGE, covariates={"age": AGE, "sex": SEX}, consequences=["age"])
    assert not warned(answered) and "age (stated to follow from the disease)" in " ".join(answered["notes"])


def test_age_in_the_classifier_is_found_out_too():
    result = result_of(np.column_stack([OF_AGE, AGE]), roles={1: "covariate"})
    assert "confounded" in warned(result) and result["covariates"]["added_auc"]["value"] < 0.02


def test_a_good_marker_is_not_doubted_because_the_classes_differ_in_age():
    result = result_of(GOOD, covariates={"age": AGE})
    assert not warned(result)
    assert f"{result['covariates']['adjusted_auc']['value']:.2f}" in result["notes"][0]
    assert result["covariates"]["added_auc"]["interval"][0] > 0
    assert result["headline"] == result_of(GOOD)["headline"] and result_of(GOOD)["covariates"] is None


def test_classes_from_separate_hospitals_get_no_adjusted_number():
    result = result_of(GOOD, covariates={"v9": np.where(Y, "north", "south"), "age": AGE}, extras=["markers"])
    assert warned(result)["no_overlap"]["serious"] and "v9" in warned(result)["no_overlap"]["message"]
    assert result["covariates"]["adjusted_auc"] is result["covariates"]["added_auc"] is None
    assert "adjusted_auc" not in result["markers"][0]


def test_the_balance_is_scipys():
    age, sex = result_of(GOOD, covariates={"age": AGE, "sex": SEX})["covariates"]["balance"]
    ill, well = AGE[Y == 1], AGE[Y == 0]
    assert age["p"] == pytest.approx(stats.mannwhitneyu(ill, well).pvalue) and age["classes"]["1"][
        "median"
    ] == np.median(ill)
    assert age["standardised_difference"] == pytest.approx(
        (ill.mean() - well.mean()) / np.sqrt((ill.var(ddof=1) + well.var(ddof=1)) / 2)
    )
    assert sex["p"] == pytest.approx(stats.fisher_exact(stats.contingency.crosstab(Y, SEX).count).pvalue)
    assert sex["classes"]["0"]["F"] == np.sum((SEX == "F") & (Y == 0))


def test_gaps_leave_the_headline_whole_and_useless_covariates_are_passed_over():
    covariates = {
        "age": np.where(np.arange(SIZE) < 12, np.nan, AGE),
        "lab": ["one"] * SIZE,
        "stage": np.where(Y, "II", None),
        "street": [f"s{at // 2}" for at in range(SIZE)],
    }
    result = result_of(GOOD, covariates=covariates)
    found = result["covariates"]
    assert [each["status"] for each in found["balance"]] == [
        "adjusted",
        "constant",
        "blank in a class",
        "too many levels",
    ]
    assert (found["n"], found["added_auc"]["n"], result["headline"]) == (108, 108, result_of(GOOD)["headline"])
    assert found["unadjusted_auc"]["value"] == pytest.approx(roc_auc_score(Y[12:], GOOD[12:]))


def test_a_covariate_that_is_often_missing_is_checked_by_itself():
    result = result_of(OF_AGE, subgroups={"age": np.where(np.arange(SIZE) < 46, np.nan, AGE), "sex": SEX})
    assert result["covariates"]["n"] == SIZE and result["covariates"]["one_by_one"][0]["n"] == 74
    assert "confounded" in warned(result)


def test_each_marker_is_adjusted_in_its_own_direction():
    result = result_of(np.hstack([-GOOD, OF_AGE]), covariates={"age": AGE}, extras=["markers"])
    aucs = {each["name"]: each["adjusted_auc"]["value"] for each in result["markers"]}
    assert aucs["1"] == pytest.approx(result_of(-GOOD, covariates={"age": AGE})["covariates"]["adjusted_auc"]["value"])
    assert aucs["1"] > 0.75 and abs(aucs["2"] - 0.5) < 0.1


def test_markers_that_were_chosen_from_noise_add_nothing():
    found = result_of(np.random.default_rng(0).standard_normal((SIZE, 400)), select_top=5, covariates={"sex": SEX})
    assert found["covariates"]["added_auc"]["interval"][0] < 0
    assert found["covariates"]["adjusted_auc"]["value"] == pytest.approx(found["diagnostics"]["auc"]["value"], abs=0.05)


def counts(rows, X=GOOD):
    called, ill = X[rows, 0] > 0.7, Y[rows] == 1
    cells = {"tp": ill & called, "fn": ill & ~called, "fp": ~ill & called, "tn": ~ill & ~called}
    return {name: int(each.sum()) for name, each in cells.items()}


def test_subgroups_count_the_one_classifiers_calls_in_training_and_validation():
    stage, later = np.where(Y, np.where(NOISE > 0, "late", "early"), None), GOOD[::-1] + 0.001
    result = result_of(
        GOOD,
        cut_off=0.7,
        subgroups={"age": AGE, "years": AGE, "stage": stage},
        split_at={"years": [50, 65]},
        test=(later, Y),
        test_subgroups={"age": AGE + 5},
    )
    rows, median = {(each["column"], each["level"]): each for each in result["subgroups"]}, np.median(AGE)
    assert rows["age", f"≤ {median:g}"]["counts"] == counts(median >= AGE)
    middle = (AGE > 50) & (AGE <= 65)
    assert rows["years", "> 50, ≤ 65"]["auc"]["value"] == pytest.approx(roc_auc_score(Y[middle], GOOD[middle]))
    assert rows["stage", "late"]["counts"] == counts((stage == "late") | (Y == 0))
    assert result["validation"]["subgroups"][1]["counts"] == counts(median < AGE + 5, later)
    tests = {(each["column"], each["measure"]): each for each in result["subgroup_tests"]}
    assert tests["stage", "sensitivity"]["adjusted_p"] < 0.001 and ("stage", "specificity") not in tests
    assert tests["stage", "auc"]["adjusted_p"] == pytest.approx(len(tests) * tests["stage", "auc"]["p"])


def test_the_validation_specimens_are_described_by_themselves():
    older = AGE[:40] + 9 * Y[:40]
    columns = {"subgroups": {"age": AGE, "sex": SEX}, "test_subgroups": {"age": older}}
    (age,) = result_of(GOOD, test=(GOOD[:40] + 0.1, Y[:40]), **columns)["validation"]["balance"]
    assert (age["column"], age["n"], age["classes"]["1"]["median"]) == ("age", 40, np.median(older[1::2]))
    assert age["p"] == pytest.approx(stats.mannwhitneyu(older[::2], older[1::2]).pvalue)
    (age,) = result_of(GOOD, test=(GOOD[:40] + 0.1, np.zeros(40, int)), **columns)["validation"]["balance"]
    assert age["p"] is None and age["classes"]["1"]["median"] is None


@pytest.mark.slow
def test_a_rule_that_memorises_is_not_flattered_in_its_subgroups():
    X = np.random.default_rng(0).standard_normal((SIZE, 2))
    result = result_of(X, classifiers=["knn"], tuning={"neighbours": 1}, subgroups={"sex": SEX})
    assert result["counted"]["sensitivity"]["value"] == 1
    assert all(each["sensitivity"]["value"] < 0.75 and each["auc"]["value"] < 0.7 for each in result["subgroups"])


def test_pairs_get_paired_tests_and_narrower_intervals():
    subjects = np.arange(SIZE) // 2
    X = (3 * NOISE[subjects] + 0.6 * Y + NOISE[::-1] / 2)[:, None]
    paired, apart = (
        result_of(X, subjects=each, covariates={"age": AGE[subjects]}, extras=["markers"]) for each in (subjects, None)
    )
    assert paired["markers"][0]["p"] == pytest.approx(stats.wilcoxon(X[1::2, 0], X[::2, 0]).pvalue)
    assert paired["markers"][0]["p"] < 0.001 < 0.05 < apart["markers"][0]["p"]
    for interval in (
        lambda each: each["diagnostics"]["auc"],
        lambda each: each["covariates"]["adjusted_auc"],
        lambda each: each["markers"][0],
    ):
        assert np.ptp(interval(paired)["interval"]) < 0.8 * np.ptp(interval(apart)["interval"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": {"age": AGE[1:]}}, "one entry for each"),
        ({"covariates": AGE}, "by name"),
        ({"covariates": {"age": AGE}, "subgroups": {"age": AGE + 1}}, "other values"),
        ({"subgroups": {"age": AGE}, "split_at": {"Age ": 3}}, "not among the subgroups"),
        ({"subgroups": {"sex": SEX}, "split_at": {"sex": 3}}, "cannot be cut"),
        ({"consequences": ["jaundice"]}, "no column 'jaundice'"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        analyze(GOOD, Y, **QUICK, **options)


@pytest.mark.parametrize("shape", [lambda age: np.abs(age - 55) / 3, lambda age: 4.0 * (age > 55)], ids=["U", "step"])
def test_a_marker_that_bends_with_age_is_found_out(shape):
    assert "confounded" in warned(result_of((shape(AGE) + NOISE)[:, None], covariates={"age": AGE}))


def test_a_stray_word_among_ages_counts_as_not_known_and_is_named():
    result = result_of(OF_AGE, covariates={"age": [">89", *AGE[1:]]})
    assert "confounded" in warned(result) and "'>89' in age" in " ".join(result["notes"])
    assert result["covariates"]["n"] == SIZE - 1


def test_hospitals_with_numbers_for_names_are_adjusted_for_as_with_words():
    codes = np.where(NOISE[::-1] + 1.5 * Y > 0.8, 2, np.where(SEX == "F", 1, 3))
    X = (3.0 * (codes == 2) + NOISE)[:, None]
    coded, worded = (result_of(X, covariates={"site": each}) for each in (codes, [f"site {each}" for each in codes]))
    assert coded["covariates"]["adjusted_auc"] == worded["covariates"]["adjusted_auc"] and "confounded" in warned(coded)
    cut = result_of(X, subgroups={"site": codes}, split_at={"site": 2})["subgroups"]
    assert sum(cut[1]["counts"].values()) == np.sum(codes == 3)


def test_specimens_from_a_hospital_with_no_controls_are_counted():
    site = np.where((Y == 1) & (np.arange(SIZE) < 50), "north", "south")
    assert "25 have no match" in result_of(GOOD, covariates={"site": site})["notes"][0]


def test_a_difference_within_pairs_is_a_signal():
    subjects = np.arange(SIZE) // 2
    X = (5 * NOISE[subjects] + 0.5 * Y + NOISE[::-1] / 4)[:, None]
    codes = [{each["code"] for each in result_of(X, subjects=each)["warnings"]} for each in (subjects, None)]
    assert "no_signal" in codes[1] - codes[0]


def test_a_code_for_a_missing_age_is_pointed_out():
    X = np.column_stack([GOOD, np.where(np.arange(SIZE) < 4, 999, AGE)])
    analysis = analyze(X, Y, **QUICK, roles={1: "covariate"}, select_top=1)
    assert [each["serious"] for each in analysis.to_dict()["warnings"] if each["code"] == "missing_code"] == [False]
