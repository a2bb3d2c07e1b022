"""Columns of categories beside measurements, in any classifier."""

import numpy as np
import pandas as pd
import pytest
from reports import pages
from scipy import stats
from sklearn.linear_model import LogisticRegression

from bayesgui import InputError, analyze
from bayesgui._analysis.extras import EXTRAS
from bayesgui._study.settings import ChoosableName


def patients(size=120, seed=0, among_controls=(0.45, 0.1, 0.45)):
    """The middle genotype is the risky one, which no order of the codes could show."""
    rng, y = np.random.default_rng(seed), np.arange(size) % 2
    genotype = np.where(
        y, *(rng.choice(["aa", "ab", "bb"], size, p=each) for each in ([0.1, 0.8, 0.1], among_controls))
    )
    columns = {"genotype": genotype, "marker": rng.normal(y) - 5, "smokes": rng.choice(["no", "yes"], size)}
    return pd.DataFrame(columns), y


X, Y = patients()


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(ChoosableName.__args__) - {"histogram"}))
def test_every_classifier_learns_the_risky_level(name):
    analysis, (new, truth) = analyze(X, Y, classifiers=[name], estimators=["bolstered"]), patients(600, 1)
    result = analysis.to_dict()
    marker_alone = stats.norm.cdf(-0.5)  # its least possible error
    assert (
        np.mean(analysis.predict(new) != truth) < marker_alone - (0 if name == "tree" else 0.08)
        and not result["unavailable"]
    )
    assert not {"ties", "outliers", "skewed", "heavy_tails"} & {each["code"] for each in result["warnings"]}


def test_odds_ratios_are_scikit_learns_against_the_named_reference():
    result = analyze(X, Y, classifiers=["logistic"], estimators=[], tuning={"logistic_c": 1e8}, prior="flat").to_dict()
    equation = result["classifiers"]["logistic"]["equation"]
    assert equation["reference_levels"] == {"genotype": "ab", "smokes": "no"}
    terms = np.column_stack([X.genotype == "aa", X.genotype == "bb", X.marker, X.smokes == "yes"])
    ratios = equation["for"]["1"]["odds_ratios"]
    assert list(ratios) == ["(genotype is aa)", "(genotype is bb)", "marker", "(smokes is yes)"]
    expected = np.exp(LogisticRegression(C=1e8, tol=1e-10).fit(terms, Y).coef_[0])
    assert [each["value"] for each in ratios.values()] == pytest.approx(expected, rel=1e-3)
    assert ratios["(genotype is bb)"]["per"] == "bb against ab"


def test_a_level_that_one_class_lacks_does_not_drown_the_marker():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"marker": rng.normal(3 * Y), "site": np.where(Y & (rng.random(120) < 0.4), "B", "A")})
    called = analyze(frame, Y, classifiers=["obc"], estimators=[]).predict(
        pd.DataFrame({"marker": [0, 2.5], "site": "A"})
    )
    assert called.tolist() == [0, 1]


def test_a_level_that_was_never_seen_is_flagged():
    new = X[:8].assign(genotype=["cc", *X.genotype[1:8]])
    analysis = analyze(X, Y, classifiers=["obc"], estimators=[], test=(new, Y[:8]))
    assert "validation_level" in analysis.to_dict()["validation"]["warnings"]
    with pytest.warns(UserWarning, match="Row 0 of X is of a category that no training specimen had.*: '.+' in "):
        chances = analysis.predict_proba(new)
    assert chances[1:] == pytest.approx(analysis.predict_proba(X[1:8])) and np.isfinite(chances).all()


def test_a_stated_prior_refuses_categories():
    with pytest.raises(InputError, match="'genotype' holds categories"):
        analyze(X, Y, prior="low")


@pytest.mark.slow
@pytest.mark.parametrize("columns", [["genotype"], ["genotype", "marker"], list(X)])
def test_every_extra_and_the_report_take_them(columns, tmp_path):
    analysis = analyze(X[columns][:50], Y[:50], classifiers=["obc", "logistic"], estimators=[])
    assert analysis.to_dict(list(EXTRAS))["roc"]["expected"]["auc"] > 0.7
    analysis.save_report(tmp_path / "report.pdf")
    assert "The reference level" in " ".join(" ".join(pages(tmp_path / "report.pdf")).split())
