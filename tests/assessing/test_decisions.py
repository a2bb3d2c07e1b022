"""The grey zone, net benefit and calibration, against closed forms and scikit-learn."""

import numpy as np
import pytest
from making import gaussian_sample, study_of
from scipy import optimize, special, stats

from bayesgui import analyze
from bayesgui._assessing.calibration import Calibration, Risks
from bayesgui._presenting.charts.scene import main_chart
from bayesgui._presenting.summaries import summary

QUICK = {"classifiers": ["obc"], "estimators": []}


@pytest.mark.parametrize("sign", [1, -1])
def test_a_grey_zone_lies_between_two_cut_offs_and_gives_no_call(sign):
    (X, y), (new, truth) = gaussian_sample(400, 1), gaussian_sample(50, 1, seed=1)
    analysis = analyze(sign * X, y, **QUICK, grey_zone=(0.95, 0.975), prevalence=0.1, test=(sign * new, truth))
    found, (out, within) = analysis.to_dict(), (2 - 1.645, 1.96)
    zone = found["grey_zone"]
    assert [zone["low"], zone["high"]] == pytest.approx(sorted([sign * out, sign * within]), abs=0.2)
    ends = np.sort(sign * np.array([zone["low"], zone["high"]]))
    shares = np.diff(stats.norm.cdf([ends, ends - 2])).ravel()
    assert zone["share"]["value"] == pytest.approx(shares @ [0.9, 0.1], abs=0.05)
    is_grey = (sign * new[:, 0] > zone["low"]) & (sign * new[:, 0] < zone["high"])
    assert analysis.predict(sign * new).tolist() == [
        "indeterminate" if grey else int(x > 1) for grey, x in zip(is_grey, new[:, 0], strict=True)
    ]
    at_prevalence = 0.9 * is_grey[truth == 0].mean() + 0.1 * is_grey[truth == 1].mean()
    assert found["validation"]["grey_zone"]["share"]["value"] == pytest.approx(at_prevalence)


def test_a_grey_zones_rates_allow_for_choosing_its_ends():
    X, y = gaussian_sample(20, 3, 1)
    zone = analyze(X, y, **QUICK, grey_zone=(0.95, 0.95)).to_dict()["grey_zone"]
    alone = analyze(X, y, **QUICK, cut_off="specificity=0.95").to_dict()
    assert zone["specificity"]["value"] == pytest.approx(alone["diagnostics"]["specificity"]["value"], abs=0.003)
    assert zone["specificity"]["value"] < alone["counted"]["specificity"]["value"] - 0.03
    assert "Ends of the grey zone" in {each.label for each in main_chart(study_of(X, y, grey_zone=(0.95, 0.95))).marks}


def test_cut_offs_that_cross_leave_no_grey_zone():
    X, y = gaussian_sample(30, 1, 4)
    analysis = analyze(X, y, **QUICK, grey_zone=(0.7, 0.7))
    found = analysis.to_dict()
    assert found["grey_zone"] is None and "There is no grey zone" in found["notes"][0]
    assert set(analysis.predict(X)) == {0, 1}


@pytest.mark.slow
def test_net_benefit_is_that_of_two_normals_for_each_panel_and_in_validation():
    X, y = gaussian_sample(2000, 2, 2)
    options = {"prevalence": 0.2, "panels": {"first": [0]}, "test": gaussian_sample(2000, 2, 2, seed=1)}
    found = analyze(X, y, **QUICK, **options).to_dict("decision-curve")["decision_curve"]
    odds = np.array(found["threshold"]) / (1 - np.array(found["threshold"]))
    for curves in (found, found["validation"]):
        for curve, gap in ((curves, 2), (curves["panels"]["first"], 2**0.5)):
            cut = gap / 2 + np.log(4 * odds) / gap
            expected = 0.2 * stats.norm.sf(cut - gap) - 0.8 * odds * stats.norm.sf(cut)
            assert curve["net_benefit"][:60] == pytest.approx(expected[:60], abs=0.012)
    assert found["treat_all"] == pytest.approx(0.2 - 0.8 * odds)


@pytest.mark.parametrize(("slope", "shift", "faults"), [(1, 0, []), (0.4, 0, ["too extreme"]), (1, -1, ["too high"])])
def test_calibration_has_the_likeliest_intercept_and_names_its_faults(slope, shift, faults):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(0, 2, 500)
    is_positive = rng.random(500) < special.expit(slope * log_odds + shift)
    found = Calibration.of(Risks(log_odds, is_positive, 0.5, False))
    likeliest = optimize.minimize_scalar(
        lambda by: -stats.bernoulli.logpmf(is_positive, special.expit(log_odds + by)).sum(), (-1, 1)
    )
    assert found.intercept.value == pytest.approx(likeliest.x, abs=1e-5)
    assert [each.removesuffix(" for this mix of classes") for each in found.faults] == faults


@pytest.mark.parametrize(("shift", "verdict"), [(0, "not shown to be wrong"), (-0.25, "too high"), (0.25, "too low")])
def test_the_verdict_on_calibration_goes_by_the_intercept_too(shift, verdict):
    rng = np.random.default_rng(1)
    log_odds = rng.normal(0, 2, 3000)
    found = Calibration.of(Risks(log_odds, rng.random(3000) < special.expit(log_odds + shift), 0.5, False))
    assert summary(found).startswith(f"The probabilities are {verdict}:")


def test_a_validation_with_shifted_probabilities_is_warned_of():
    new, truth = gaussian_sample(100, seed=1)
    codes = [
        analyze(*gaussian_sample(100), **QUICK, test=(new + by, truth)).to_dict()["validation"]["warnings"]
        for by in (0, 0.6)
    ]
    assert ["poor_calibration" in each for each in codes] == [False, True]
