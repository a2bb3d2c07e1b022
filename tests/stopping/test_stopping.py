from dataclasses import replace

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from msgspec import structs
from scipy import stats
from sklearn.metrics import roc_auc_score

from bayesgui._analysis.extras import compute_extra
from bayesgui._assessing.assess import assess
from bayesgui._assessing.resampling import Refittable
from bayesgui._core.estimation.refinement import Effort
from bayesgui._editing.examples import paper_setting
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished, returned
from bayesgui._presenting.summaries import summary
from bayesgui._stopping.decision import criteria_of
from bayesgui._stopping.verdict import settle
from bayesgui._study import edits
from bayesgui._study.prior import FlatPrior, PaperPrior
from bayesgui._study.settings import StoppingRule
from bayesgui._study.study import Study


def extra(extra_name, study):
    return finished(compute_extra(extra_name, study, results_of(study)))


@pytest.mark.parametrize(
    ("per_class", "distance", "rule", "verdict"),
    [
        (100, 2.5, {}, "stop"),
        (100, 2.5, {"smallest": 300}, "continue"),
        (300, 0.5, {}, "futile"),
        (300, 0.0, {}, "futile"),
        (15, 2.0, {"largest": 30}, "limit"),
        (15, 2.0, {}, "continue"),
        (3, 2.0, {"largest": 6}, "unreliable"),
    ],
)
def test_the_verdict_is_the_first_that_applies(per_class, distance, rule, verdict):
    assert results_of(study_of(*gaussian_sample(per_class, distance=distance), stopping=rule)).verdict.code == verdict


def test_work_is_spent_only_near_a_limit():
    sample = Sample.of(paper_setting())
    rms = results_of(sample.study).headline.estimate.overall.rms

    def points_spent(limit):
        rounds = assess(Refittable.of(sample, "obc"), effort=Effort(first_round=1024))
        return returned(settle(rounds, StoppingRule(rms=limit, class_rms=1, error=1, class_error=1))).estimate.points

    assert points_spent(0.7 * rms) == 1024 and points_spent(rms * 1.001) > 10_000


def test_a_value_within_its_own_noise_of_the_limit_is_not_met():
    estimate = results_of(paper_setting()).headline.estimate
    estimate = replace(estimate, overall=replace(estimate.overall, rms=0.0294, rms_standard_error=0.0002))
    assert [criteria_of(estimate, StoppingRule(rms=limit))[0].is_met for limit in (0.0295, 0.03)] == [False, True]


def test_the_history_is_the_analysis_of_each_first_part():
    study = paper_setting()
    step = extra("history", study).steps[4]
    earlier = results_of(edits.delete(study, study.specimens.keys[step.n :])).headline.estimate.overall
    assert step.n == 20 and (step.error, step.rms) == pytest.approx((earlier.mean, earlier.rms), rel=0.03)


def test_the_history_follows_the_prior_and_marks_its_first_crossing():
    study = edits.configure(paper_setting(), stopping={"rms": 0.04, "class_rms": 0.08})
    medium, high = extra("history", study), extra("history", edits.set_prior(study, PaperPrior("high")))
    assert high.first_crossing == 4 < medium.first_crossing
    assert medium.first_crossing == next(step.n for step in medium.steps if step.rms <= 0.04)
    assert all(one.rms < other.rms for one, other in zip(high.steps, medium.steps, strict=True))


def test_the_history_says_when_rows_are_sorted_by_class():
    X, y = gaussian_sample(10)
    order = np.argsort(y)
    assert "sorted by class" in summary(extra("history", study_of(X[order], y[order])))
    assert "sorted by class" not in summary(extra("history", study_of(X, y)))


def test_the_roc_curve_matches_scikit_learn_and_the_binormal_auc():
    X, y = gaussian_sample(1500, 1, distance=1.5)
    study = study_of(X, y, prior=FlatPrior(), classifiers=["lda"])
    roc, wary = extra("roc", study), extra("roc", edits.set_cost(study, "disease", "control", 4))
    assert roc.observed.auc == pytest.approx(roc_auc_score(y, X[:, 0]))
    assert roc.bayesian.auc == pytest.approx(stats.norm.cdf(1.5 / 2**0.5), abs=0.015)
    for point in (roc.operating_point, wary.operating_point):
        on_curve = np.interp(point[0], roc.bayesian.false_positive_rate, roc.bayesian.sensitivity)
        assert on_curve == pytest.approx(point[1], abs=0.015)
    assert wary.operating_point[1] > roc.operating_point[1] + 0.1


def test_a_features_role_is_the_error_without_it():
    X, y = gaussian_sample(40, distance=0)
    study = study_of(X + y[:, None] * [0, 2.5], y, classifiers=["obc", "lda"])
    noise, signal = extra("roles", study).roles
    assert signal.without.mean == pytest.approx(
        results_of(edits.use_features(study, [0])).headline.estimate.overall.mean, abs=0.003
    )
    assert signal.without.mean > 0.4 > 0.2 > noise.without.mean
    assert signal.weights["lda"] > 4 * abs(noise.weights["lda"])


def test_a_stronger_prior_is_surer_and_the_stated_one_stands_in_the_middle():
    variants = extra("sensitivity", paper_setting()).variants
    assert [each.title for each in variants if each.is_yours] == ["as stated"] and variants[-1].title == "automatic"
    assert np.all(np.diff([each.error.rms for each in variants[:5]]) < 0)


def test_a_stopping_rule_is_checked_when_changed():
    with pytest.raises(ValueError, match="largest"):
        edits.configure(Study.empty(), stopping=structs.asdict(StoppingRule()) | {"largest": 2})


def test_the_checked_history_ends_at_the_headline_and_is_near_each_earlier_one():
    X, y = gaussian_sample(30)
    study = study_of(np.maximum(X, 0.5), y)
    *_, step, last = extra("history", study).steps
    now, earlier = (results_of(each).headline for each in (study, edits.delete(study, range(step.n, 60))))
    assert (last.error, last.rms) == (now.estimate.overall.mean, now.estimate.overall.rms)
    assert (step.error, step.rms) == pytest.approx(
        (earlier.estimate.overall.mean, earlier.estimate.overall.rms), rel=0.12
    )
    assert step.rms > 1.12 * earlier.model_only.overall.rms


@pytest.mark.slow
def test_priors_that_give_no_verdict_give_no_comfort():
    few = extra("sensitivity", study_of(*gaussian_sample(4)))
    wide = extra("sensitivity", study_of(*gaussian_sample(20, 6)))
    yours, *others = wide.variants
    alone = replace(wide, variants=(yours, *(each._replace(verdict="unreliable") for each in others)))
    assert "no verdict" in summary(few) and "none can confirm" in summary(alone)
    clear = study_of(*gaussian_sample(100, distance=3))
    assert summary(extra("sensitivity", clear)).endswith("the verdict holds.")
    assert summary(extra("sensitivity", edits.configure(clear, trust_model=True))).endswith("the verdict holds.")
