"""The rule, as a reader would follow it with a pocket calculator."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import gaussian_sample, results_of, study_of
from python_calamine import CalamineWorkbook
from scipy import optimize, special
from scipy.special import softmax

from bayesgui._editing.cut_offs_and_panels import set_cut_off
from bayesgui._export.numbers import export_numbers
from bayesgui._fitting.decision_intervals import decision_intervals_of
from bayesgui._fitting.equations import PlainRule
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished
from bayesgui._presenting.json_output import results_to_dict
from bayesgui._presenting.rule import rates_sentence, rule_sentence, rule_table
from bayesgui._presenting.warning_words import message_of
from bayesgui._study import edits, recipe_edits
from bayesgui._study.columns import Column
from bayesgui._study.prior import ClassShares, FlatPrior
from bayesgui._study.settings import CutOffRule, Tuning


def glucose_study(classes=2, size=60, offset=0.0, **settings):
    """Glucose is logged, and higher in the positive class, which comes first."""
    rng, labels = np.random.default_rng(1), np.arange(size) % classes
    glucose, age = np.exp(rng.normal(5 - 0.3 * labels, 0.25)), rng.normal(offset + 50 + 4 * labels, 9)
    study = study_of(np.column_stack([glucose, age]), labels, classifiers=("logistic",), positive_class="control")
    study = replace(study, columns=(Column("Glucose", "log"), Column("Age", "linear")))
    return edits.configure(study, **settings)


def worked_out(text, glucose, age):
    """The printed sum, term by term."""
    terms = {"ln(Glucose)": math.log(glucose), "Age": age}
    constant, *others = re.split(r" (?=[+-] )", text.replace("−", "-"))
    products = (each.split(" × ") for each in others)
    return float(constant) + sum(float(value.replace(" ", "")) * terms[term] for value, term in products)


@pytest.mark.parametrize("classifier", ["logistic", "lda"])
@pytest.mark.parametrize("offset", [0, 1e6])
@pytest.mark.parametrize("cost", [1, 4])
def test_the_printed_equation_gives_the_probability_and_the_call(classifier, offset, cost):
    study = glucose_study(offset=offset, classifiers=(classifier,), costs={"control": {"disease": cost}})
    results = results_of(study)
    pattern = r"Call a specimen 'control' if its probability is above (\S+), and 'disease' otherwise.* score = (.*)\."
    threshold, text = re.fullmatch(pattern, rule_sentence(results)).groups()
    chances = special.expit([worked_out(text, *point) for point in study.specimens.values])
    assert chances == pytest.approx(results.predictions.probabilities[:, 0], abs=0.005)
    assert float(threshold) == 1 / (1 + cost)
    assert np.array_equal(chances > float(threshold), results.predictions.labels == 0)


def test_the_equations_of_three_classes_give_all_their_probabilities():
    study = glucose_study(classes=3, positive_class="disease")
    results = results_of(study)
    equation = results_to_dict(results)["classifiers"]["logistic"]["equation"]
    assert list(equation["for"]) == ["disease", "class 2"] and equation["against"] == "control"
    scores = [
        [0, *(worked_out(each["text"], *point) for each in equation["for"].values())]
        for point in study.specimens.values
    ]
    assert special.softmax(scores, axis=1) == pytest.approx(results.predictions.probabilities, abs=0.005)
    assert [row[0] for row in rule_table(results).rows[:3]] == ["disease", "    Constant", "    ln(Glucose)"]


def test_exported_logistic_coefficients_are_named_for_their_scale_and_the_positive_class(tmp_path):
    finished(export_numbers(glucose_study(), tmp_path / "numbers.xlsx"))
    rows = CalamineWorkbook.from_path(tmp_path / "numbers.xlsx").get_sheet_by_name("Results").to_python()
    found = {key.removeprefix("classifiers / logistic / "): value for key, value in rows}
    slope = found["equation / for / control / coefficients / ln(Glucose)"]
    assert slope > 0 and found["coefficients / Glucose"] == pytest.approx(-slope)
    assert found["equation / for / control / odds_ratios / Glucose / value"] == pytest.approx(2**slope)
    assert found["equation / for / control / odds_ratios / Glucose / per"] == "doubling"


def logistic_equation(study):
    sample = Sample.of(study)
    return PlainRule.of(sample, "logistic", sample.fit("logistic")).equations["logistic"]


def test_with_next_to_no_penalty_the_odds_ratio_of_a_two_by_two_table_has_woolfs_interval():
    cells = np.array([30, 10, 12, 28])
    exposed, labels = np.repeat([0, 1, 0, 1], cells), np.repeat([0, 0, 1, 1], cells)
    shares = ClassShares(known={"control": 0.99, "disease": 0.01})  # which move the intercept alone
    study = study_of(exposed[:, None], labels, prior=FlatPrior(class_probability=shares), tuning=Tuning(logistic_c=1e8))
    (ratio,) = logistic_equation(study).scores["disease"].odds_ratios
    assert (ratio.value, ratio.step) == (pytest.approx(7), 1)
    assert ratio.interval == pytest.approx(7 * np.exp(np.array([-1.96, 1.96]) * np.sqrt((1 / cells).sum())), rel=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_an_odds_ratios_interval_has_the_curvature_of_the_penalised_likelihood(classes):
    study = glucose_study(classes, 24, prior=FlatPrior(), tuning=Tuning(logistic_c=0.5))
    points, labels = Sample.of(study).model.points, study.specimens.labels
    design = np.column_stack([(points - points.mean(axis=0)) / points.std(axis=0), np.ones(len(points))])

    def gradient(flat):
        """Two classes have one set of weights, and more have one each. A trace of a penalty pins the intercepts."""
        weights = flat.reshape(-1, 3)
        scores = design @ (weights if classes > 2 else np.vstack([weights, np.zeros(3)])).T
        residuals = special.softmax(scores, axis=1) - np.eye(classes)[labels]
        return (residuals.T[: len(weights)] @ design + weights * [2, 2, 1e-4]).ravel()

    peak = optimize.root(gradient, np.zeros(9 if classes > 2 else 3)).x
    contrast = np.eye(len(peak))[1] - (np.eye(9)[4] if classes > 2 else 0)  # of Age, control against disease
    deviation = np.sqrt(contrast @ np.linalg.solve(optimize.approx_fprime(peak, gradient), contrast))
    expected = (contrast @ peak + np.array([-1.96, 1.96]) * deviation) / points[:, 1].std()
    assert np.log(logistic_equation(study).scores["control"].odds_ratios[1].interval) == pytest.approx(
        expected, abs=2e-4
    )


def test_odds_ratios_have_no_intervals_after_a_choice_of_features():
    table = rule_table(results_of(edits.select_top(glucose_study(), 1)))
    assert table.headings[2] == "Odds ratio" and "–" not in table.rows[1][2] and "no intervals" in table.note


def test_odds_ratios_have_no_intervals_where_a_subject_is_in_both_classes():
    study = glucose_study()
    labels = study.specimens.labels
    subjects = [f"P{np.count_nonzero(labels[:row] == label)}" for row, label in enumerate(labels)]
    paired = recipe_edits.set_subjects(edits.set_text_column(study, "Patient", subjects), ["Patient"])
    for each, has_intervals in ((study, True), (paired, False)):
        (score,) = logistic_equation(each).scores.values()
        assert {ratio.interval is not None for ratio in score.odds_ratios} == {has_intervals}


def test_the_equation_of_another_classifier_does_not_pass_for_the_headlines():
    results = results_of(glucose_study(classifiers=("obc", "logistic")))
    assert "by the optimal Bayesian classifier" in rule_sentence(results)
    assert "The headline is not about this classifier" in rule_table(results).note


@pytest.mark.parametrize("classes", [2, 3])
def test_an_obc_that_is_all_but_linear_has_an_equation_that_gives_its_probabilities(classes):
    X, y = gaussian_sample(100, 5, classes=classes)
    results, new = results_of(study := study_of(X, y)), gaussian_sample(300, 5, classes=classes, seed=1)[0]
    equation, exact = results.rule.equations["obc"], softmax(Sample.of(study).fit("obc").scores(new), axis=0).T
    scores = {name: new @ each.coefficients + each.intercept for name, each in equation.scores.items()}
    by_hand = softmax([scores.get(name, np.zeros(len(new))) for name in study.class_names], axis=0).T
    assert np.mean(by_hand.argmax(axis=1) == exact.argmax(axis=1)) > 0.98 and np.abs(by_hand - exact).mean() < 0.01
    assert "all but linear" in rule_table(results).note


def test_an_obc_that_bends_has_no_equation():
    X, y = gaussian_sample(40)
    assert rule_table(results_of(study_of(X * (1 + y[:, None]), y, classifiers=("obc", "lda")))) is None


def test_the_rates_of_three_classes_are_said_to_be_for_one_against_the_rest():
    assert "against the rest" in rates_sentence(results_of(study_of(*gaussian_sample(classes=3))))


def one_marker(spread):
    rng, labels = np.random.default_rng(2), np.arange(120) % 2
    return study_of(rng.normal(90 + 18 * labels, np.where(labels, spread, 8))[:, None], labels)


def test_two_boundaries_are_said_in_words_with_a_single_cut_off_on_offer():
    study = one_marker(spread=24)
    results, values = results_of(study), study.specimens.values[:, 0]
    (warning,) = (each for each in results.warnings if each.code == "two_boundaries")
    where, low, high = re.search(
        r"calls a specimen 'disease' (below (\S+) or above (\S+))\. ", message_of(warning)
    ).groups()
    assert np.array_equal((values < float(low)) | (values > float(high)), results.predictions.labels == 1)
    assert values.min() < float(low) and where in rule_sentence(results)

    fixed = results_of(warning.remedy.edit(study))
    cut = float(re.search(r"'disease' if Marker 1 is above (\S+), and 'control'", rule_sentence(fixed))[1])
    assert np.array_equal(values > cut, fixed.predictions.labels == 1) and fixed.cut_off.rule.way == "youden"
    for other in (fixed, results_of(one_marker(spread=8))):
        assert "two_boundaries" not in [each.code for each in other.warnings]


def test_a_cut_off_on_a_probability_is_said_with_its_equation():
    results = results_of(set_cut_off(glucose_study(), CutOffRule("value", 0.3)))
    assert re.match(
        r"Call a specimen 'control' if its probability is above 0.3, .* score = .*Age", rule_sentence(results)
    )


@given(st.integers(0, 10**6), st.sampled_from(["obc", "qda", "tree"]), st.integers(2, 4), st.sampled_from([0, -3, 1e7]))
def test_the_printed_ranges_of_one_marker_give_every_specimen_its_call(seed, classifier, classes, offset):
    rng, labels = np.random.default_rng(seed), np.arange(12 * classes) % classes
    values = offset + np.exp(rng.normal(0.4 * labels, rng.uniform(0.1, 0.8, classes)[labels]))
    sample = Sample.of(study_of(values[:, None], labels))
    fitted, calls = sample.fit(classifier), np.full(len(values), -1)
    for each in decision_intervals_of(sample, fitted):
        ends = [float(text.replace(",", "")) for text in re.findall(r"-?\d\S*", each.words)]
        low, high = (-np.inf if each.low is None else ends[0]), (np.inf if each.high is None else ends[-1])
        calls[(low < values) & (values < high)] = each.label
    assert np.array_equal(calls, fitted.rule(sample.model.points))


def test_classes_that_do_not_overlap_give_an_open_interval_without_a_penalty():
    study = study_of([[1], [2], [3], [7], [8], [9]], [0, 0, 0, 1, 1, 1], classifiers=("logistic",))
    (_, row) = rule_table(results_of(edits.configure(study, tuning=Tuning(logistic_c=1e9)))).rows
    assert row[2].endswith("(under 0.001–over 10,000)")
