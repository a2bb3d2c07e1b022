"""Known, spherical and diagonal covariances, against draws of the parameters from their textbook posteriors."""

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of
from scipy import stats
from sklearn.linear_model import LogisticRegression

from bayesgui import InputError, OptimalBayesianClassifier, Prior, analyze, estimate_error
from bayesgui._core.population import Population
from bayesgui._editing import priors
from bayesgui._fitting.priors import stated_belief
from bayesgui._formats.prior_file import parse_prior
from bayesgui._storing.study_file import decode_study, encode_study

X, Y = gaussian_sample(6, distance=1.5)
DEGREES, WEIGHT, DRAWS = 5, 2, 3000
SPREADS = {
    "known": {"known_covariance": [[1, 0], [0, 2]]},
    "spherical": {"variance": 1.5, "degrees_of_freedom": DEGREES},
    "diagonal": {"variance": [1, 2], "degrees_of_freedom": DEGREES},
}
CASES = [(structure, shared) for structure in SPREADS for shared in (False, True)]


def stated(structure, shared=False, **changes):
    classes = {str(at): {"mean": [at, at], "mean_weight": WEIGHT, **SPREADS[structure], **changes} for at in (0, 1)}
    covariance, shares = "shared" if shared else "per-class", {"known": {"0": 0.5, "1": 0.5}}
    return {
        "model": "gaussian",
        "covariance": covariance,
        "structure": structure,
        "classes": classes,
        "class_probability": shares,
    }


def drawn(structure, shared, rng):
    """Each class's means and standard deviations, of shape (DRAWS, 1, features)."""
    groups = [X[at == Y] for at in (0, 1)]
    squares = [
        6 * each.var(axis=0) + 6 * WEIGHT / (6 + WEIGHT) * (each.mean(axis=0) - at) ** 2
        for at, each in enumerate(groups)
    ]
    for at, group in enumerate(groups):
        own, count = (sum(squares), 12) if shared else (squares[at], 6)
        if at == 0 or not shared:
            variances = {
                "known": np.tile([1, 2], (DRAWS, 1, 1)),
                "spherical": (DEGREES * 1.5 + own.sum()) / rng.chisquare(DEGREES + 2 * count, (DRAWS, 1, 1)),
                "diagonal": (DEGREES * np.array([1, 2]) + own) / rng.chisquare(DEGREES + count, (DRAWS, 1, 2)),
            }[structure]
        centre = (WEIGHT * at + group.sum(axis=0)) / (WEIGHT + 6)
        yield centre + np.sqrt(variances / (WEIGHT + 6)) * rng.standard_normal((DRAWS, 1, 2)), np.sqrt(variances)


@pytest.mark.parametrize(("structure", "shared"), CASES)
def test_the_obc_averages_the_densities(structure, shared):
    new = np.array([[0, 0], [1, 2], [3, -2]])
    densities = np.array(
        [
            stats.norm.pdf(new, *each).prod(axis=2).mean(axis=0)
            for each in drawn(structure, shared, np.random.default_rng(0))
        ]
    )
    fitted = OptimalBayesianClassifier(Prior.from_dict(stated(structure, shared))).fit(X, Y)
    assert fitted.predict_proba(new) == pytest.approx((densities / densities.sum(axis=0)).T, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("is_linear", [False, True])
@pytest.mark.parametrize(("structure", "shared"), CASES)
def test_the_error_and_its_rms_are_those_of_drawn_populations(structure, shared, is_linear):
    prior, rng = Prior.from_dict(stated(structure, shared)), np.random.default_rng(0)
    rule = (LogisticRegression() if is_linear else OptimalBayesianClassifier(prior)).fit(X, Y)
    halves = 0  # two independent ones keep the points' noise out of the variance
    for at, (means, spreads) in enumerate(drawn(structure, shared, rng)):
        points = means + spreads * rng.standard_normal((DRAWS, 200, 2))
        halves += (rule.predict(points.reshape(-1, 2)) != at).reshape(DRAWS, 2, -1).mean(axis=2) / 2
    found = estimate_error(rule, X, Y, prior)
    assert found.error == pytest.approx(halves.mean(), abs=0.005)
    assert found.rms == pytest.approx(np.cov(halves.T)[0, 1] ** 0.5, rel=0.07)


@pytest.mark.parametrize(
    ("structure", "expected"), [("known", [1, 2]), ("spherical", [2.5, 2.5]), ("diagonal", [5 / 3, 10 / 3])]
)
def test_simulated_populations_have_the_structure(structure, expected):
    belief, rng = stated_belief(parse_prior(stated(structure)), ["0", "1"], ["a", "b"]), np.random.default_rng(0)
    covariances = np.array([Population.draw_from(belief, rng).covariances for _ in range(1000)]).reshape(-1, 2, 2)
    assert covariances.mean(axis=0) == pytest.approx(np.diag(expected), rel=0.15)
    assert np.allclose(covariances[:, 0, 0], covariances[:, 1, 1]) == (structure == "spherical")


@pytest.mark.slow
@pytest.mark.parametrize("structure", SPREADS)
def test_the_file_round_trips_and_the_whole_analysis_runs(structure):
    prior = Prior.from_dict(stated(structure))
    assert prior.to_dict() == stated(structure)
    analysis = analyze(X, Y, prior, classifiers=["obc"], estimators=[], trust_model=True)
    found = analysis.to_dict(["sensitivity", "forecast", "roc"])
    errors = [each["error"] for each in found["sensitivity"]["priors"]]
    assert found["headline"]["error"] in errors and len(set(errors)) == 6


@pytest.mark.parametrize("structure", SPREADS)
def test_the_editor_changes_the_structure_and_back(structure):
    general = priors.begin_stating(study_of(X, Y), [0, 1])
    study = decode_study(encode_study(priors.set_structure(general, [0, 1], structure))).study
    assert results_of(study).posterior.gaussians[0].structure == structure
    if structure != "spherical":  # which averages the variances
        assert priors.set_structure(study, [0, 1], "general").settings.prior == general.settings.prior


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (stated("spherical", variance=[1, 2]), "give one variance"),
        (stated("diagonal", variance=[1, 2, 3]), "one for each feature"),
        (stated("diagonal", variance=-1), "cannot be negative"),
        (stated("diagonal", degrees_of_freedom=None), "give all of"),
        (stated("known", degrees_of_freedom=4), "degrees_of_freedom is not for"),
        (stated("known", known_covariance=[[1, 1], [1, 1]]), "a spread of its own"),
        ({"model": "flat", "structure": "known"}, "takes a 'structure'"),
    ],
)
def test_a_bad_file_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        Prior.from_dict(fields)
