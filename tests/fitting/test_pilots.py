import numpy as np
import pytest
import scipy
from making import gaussian_sample

from bayesgui import InputError, Prior, Study, analyze
from bayesgui._stopping.sizing import _with_probit_noise

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ff]inding")
QUICK = {"classifiers": ["obc"], "estimators": []}


def draw(count, seed, shift=(1.2, 0.8, 0.0)):
    rng, labels = np.random.default_rng(seed), np.arange(count) % 2
    return np.exp(rng.standard_normal((count, 3)) + np.outer(labels, shift)), labels


def table(count, seed, prefix, markers="ABC", **more):
    values, labels = draw(count, seed)
    columns = {name: values[:, "ABC".index(name)].round(4) for name in markers}
    ids = [f"{prefix}{row}" for row in range(count)]
    return {"id": ids, "class": np.array(["control", "disease"])[labels], **columns, **more}


def found(X, y, **options):
    return analyze(X, y, **QUICK, **options).to_dict()


def test_a_pilot_that_agrees_counts_and_one_with_swapped_classes_does_not():
    (X, y), (old, old_y) = draw(40, 1), draw(100, 2)
    agreeing, swapped = (found(X, y, pilot=(old, labels))["pilot"] for labels in (old_y, 1 - old_y))
    assert agreeing["n"] == 100
    assert 40 < agreeing["worth"] <= 100
    assert swapped["worth"] < 2


@pytest.mark.slow
def test_a_pilot_lowers_the_true_error_of_small_studies():
    everyone, truth = draw(4000, 0)
    gains = []
    for seed in range(1, 9):
        errors = [
            np.mean(analyze(*draw(12, seed), pilot=pilot, **QUICK).predict(everyone) != truth)
            for pilot in (None, draw(100, 100 + seed))
        ]
        gains.append(errors[0] - errors[1])
    assert np.mean(gains) > 0.015


def test_a_site_that_reads_higher_throughout_is_as_good_a_pilot():
    (X, y), (old, old_y) = draw(30, 3), draw(80, 4)
    same, higher = (analyze(X, y, pilot=(old * factor, old_y), **QUICK) for factor in (1, [1000, 0.01, 3]))
    assert higher.predict_proba(X) == pytest.approx(same.predict_proba(X), abs=1e-6)


def test_a_marker_that_the_pilot_lacks_keeps_its_say():
    (X, y), (old, old_y) = draw(40, 5, (0.8, 0, 2.5)), draw(200, 6, (0.8, 0, 0))
    old[:, 2] = np.nan
    analysis, (everyone, truth) = analyze(X, y, pilot=(old, old_y), **QUICK), draw(4000, 7, (0.8, 0, 2.5))
    assert analysis.to_dict()["pilot"]["lacks"] == ["3"]
    assert np.mean(analysis.predict(everyone) != truth) < scipy.stats.norm.cdf(-np.hypot(0.8, 2.5) / 2) + 0.03


@pytest.mark.slow
@pytest.mark.parametrize("way", ["table", "study", "saved", "rows"])
def test_every_kind_of_pilot_gives_the_same_answer_and_is_kept(way, tmp_path):
    own, old = table(30, 1, "s"), table(60, 2, "p")
    expected = Study.open(own, pilot=old, **QUICK).analyze().to_dict()
    Study.open(old).save(tmp_path / "old.bayes")
    both = {name: [*own[name], *old[name]] for name in own} | {"centre": ["here"] * 30 + ["there"] * 60}
    study = {
        "table": lambda: Study.open(own, pilot=old, **QUICK),
        "study": lambda: Study.open(own, pilot=Study.open(old), **QUICK),
        "saved": lambda: Study.open(own, pilot=tmp_path / "old.bayes", **QUICK),
        "rows": lambda: Study.open(both, label="class", pilot_on={"centre": ["there"]}, **QUICK),
    }[way]()
    study.lock().save(tmp_path / "new.bayes")
    analysis = Study.open(tmp_path / "new.bayes").analyze()
    assert analysis.to_dict()["pilot"] == expected["pilot"] | {"worth": pytest.approx(expected["pilot"]["worth"])}
    assert analysis.to_dict()["classes"]["disease"]["n"] == 15
    assert analysis.to_dict()["skipped"] == []
    assert "The pilot's 60 specimens count for about" in " ".join(str(analysis).split())


@pytest.mark.parametrize(
    ("pilot", "message"),
    [
        (table(20, 2, "s"), "ids that the study has too"),
        (table(20, 1, "p"), "same values as the study's own"),
        (table(20, 2, "p", markers="C"), "none of the markers in use"),
        (table(20, 2, "p") | {"class": ["mild", "severe"] * 10}, "none of the study's classes"),
        (table(20, 2, "p") | {"class": ["control", "severe"] * 10}, "two of the study's classes"),
    ],
)
def test_a_pilot_that_cannot_serve_is_refused_in_words(pilot, message):
    with pytest.raises(InputError, match=message):
        Study.open(table(30, 1, "s"), features=["A", "B"], pilot=pilot)


def test_a_lock_keeps_its_pilot():
    locked = Study.open(table(30, 1, "s"), pilot=table(60, 2, "p"), **QUICK).lock()
    with pytest.raises(InputError, match="locked"):
        locked.with_options(pilot=None)


@pytest.mark.slow
def test_the_report_describes_the_pilot(tmp_path):
    numbered = {"id": list(range(1, 61))}
    study = Study.open(table(60, 1, "s") | numbered, pilot=table(60, 2, "p") | numbered, **QUICK)
    study.export(report=tmp_path / "report.html")
    assert "A pilot of 60 specimens" in (tmp_path / "report.html").read_text("utf-8")


def test_a_wrong_prior_cannot_flatter_measured_specimens():
    X, y = np.random.default_rng(0).standard_normal((60, 1)), np.arange(60) % 2
    classes = {
        name: {"mean": [mean], "mean_weight": 500, "scatter": [[500]], "degrees_of_freedom": 502}
        for name, mean in (("0", -2), ("1", 2))
    }
    prior = Prior.from_dict({"classes": classes})
    checked, trusted = (found(X, y, prior=prior, trust_model=trust)["headline"] for trust in (False, True))
    assert checked["interval"][0] < 0.5 < checked["interval"][1]
    assert trusted["error"] < 0.1
    assert checked["model_only"]["error"] == pytest.approx(trusted["error"], abs=0.003)


@pytest.mark.slow
def test_the_ceiling_is_nearer_the_bayes_error_than_the_headline_is():
    rng, y, gaps = np.random.default_rng(1), np.arange(40) % 2, []
    for _ in range(12):
        result = found(rng.standard_normal((40, 10)) + np.outer(y, np.full(10, 0.55)), y)
        gaps.append([result["headline"]["error"], result["ceiling"]["value"]])
    headline, ceiling = np.mean(gaps, axis=0) - scipy.stats.norm.cdf(-0.55 * 10**0.5 / 2)
    assert abs(ceiling) < 0.03 < headline


@pytest.mark.slow
def test_noise_is_promised_no_gain():
    rng, y = np.random.default_rng(2), np.arange(40) % 2
    assert np.mean([found(rng.standard_normal((40, 10)), y)["ceiling"]["value"] for _ in range(8)]) > 0.42


def test_the_spread_of_a_rate_between_sites_is_that_of_a_simulation():
    rates = scipy.stats.norm.cdf(scipy.stats.norm.ppf(0.1) + 0.3 * np.random.default_rng(0).standard_normal(200_000))
    mean, variance = _with_probit_noise(np.array([0.1]), 0.09)
    assert [mean[0], variance[0]] == pytest.approx([rates.mean(), rates.var()], rel=0.02)


@pytest.mark.slow
def test_a_plan_from_a_pilot_elsewhere_has_less_assurance_for_its_size():
    from bayesgui import plan

    pilot, goal = analyze(*draw(400, 1, (2.2, 1, 0)), **QUICK), {"sensitivity": 0.78, "specificity": 0.78}
    here, elsewhere = (plan(goal, {"same_site": same}, pilot=pilot)["fixed"]["specimens"] for same in (True, False))
    assert elsewhere > here


def test_coarse_scores_that_agree_by_chance_are_a_fair_pilot_but_not_for_themselves():
    own, other = ((X.round(), y) for X, y in (gaussian_sample(seed=seed) for seed in (0, 1)))
    assert analyze(*own, pilot=other, estimators=[]).to_dict()["pilot"]
    with pytest.raises(InputError, match="same values"):
        analyze(*own, pilot=own)
