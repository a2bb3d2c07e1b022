import pytest
from making import gaussian_sample, results_of, study_of

from bayesgui._jobs import finished
from bayesgui._presenting.extras import work_out
from bayesgui._study import edits
from bayesgui._study.prior import FlatPrior


def extra(name, study):
    return finished(work_out(name, study, results_of(study)))


def test_the_forecast_follows_the_square_root_law_and_prices_it():
    study = study_of(*gaussian_sample(40, distance=2.5), prior=FlatPrior(), classifiers=["lda"])
    rms = results_of(study).headline.estimate.overall.rms
    found = extra("forecast", edits.configure(study, stopping={"rms": rms / 2**0.5, "class_rms": 1, "price": 50}))
    low, middle, high = found.quantiles
    assert low < 80 < high and middle == pytest.approx(80, abs=16) and found.chance > 0.95
    assert found.to_dict()["cost"] == 50 * middle


def test_the_forecast_says_when_the_criteria_are_out_of_reach():
    study = study_of(*gaussian_sample(40, distance=1), prior=FlatPrior(), classifiers=["lda"], stopping={"error": 0.05})
    assert "under 5%" in extra("forecast", study).sentence
