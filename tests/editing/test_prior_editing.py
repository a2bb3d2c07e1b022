from dataclasses import replace

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of

from bayesgui._editing import priors
from bayesgui._editing.class_probabilities import set_sampling, set_shares, shares_for
from bayesgui._errors import InputError
from bayesgui._study import class_edits, edits
from bayesgui._study.prior import PaperPrior


def edit_weight(study):
    features = priors.prior_features(study, study.used_features)
    belief = priors.editable_beliefs(study, features)["control"]
    return priors.state_belief(study, features, "control", replace(belief, mean_weight=7))


@pytest.mark.parametrize("known", [None, True, False])
def test_an_edit_keeps_what_is_stated_of_classes_and_features_not_in_use(known):
    study = priors.begin_stating(study_of(*gaussian_sample(features=3, classes=3)), [0, 1, 2])
    if known is not None:
        study = set_shares(study, shares_for(study, known, np.array([1.0, 2, 5])))
    before = study.settings.prior
    after = edit_weight(class_edits.change_class(edits.use_features(study, [2]), 2, used=False)).settings.prior
    assert after.classes["control"].mean_weight == 7 and after.classes["class 2"] == before.classes["class 2"]
    assert (after.features, after.class_probability) == (before.features, before.class_probability)


def test_a_further_feature_leaves_the_belief_about_the_others_as_it_was():
    study = edits.use_features(study_of(*gaussian_sample(features=3), prior=PaperPrior("medium")), [0, 1])
    study = edit_weight(study)
    widened = edit_weight(edits.use_features(study, [0, 1, 2]))
    assert len(widened.settings.prior.features) == 3 and results_of(widened).headline
    narrowed = results_of(edits.use_features(widened, [0, 1])).headline.estimate.overall.mean
    assert narrowed == pytest.approx(results_of(study).headline.estimate.overall.mean)


def test_a_mistyped_class_can_be_removed_once_it_is_empty():
    study = priors.begin_stating(study_of(*gaussian_sample(classes=3)), [0, 1])
    with pytest.raises(InputError, match="still has specimens"):
        class_edits.remove_class(study, 1)
    study = edits.relabel(study, study.specimens.keys[study.specimens.labels == 1], 0)
    study = class_edits.remove_class(study, 1)
    assert dict(zip(study.class_names, study.class_counts, strict=True)) == {"control": 40, "class 2": 20}
    assert list(study.settings.prior.classes) == study.class_names


def test_without_two_classes_in_use_a_prior_says_so():
    study = class_edits.change_class(study_of(*gaussian_sample()), 0, used=False)
    with pytest.raises(InputError, match="two classes"):
        set_sampling(study, "known")


def skewed(seed=0):
    X, y = gaussian_sample(30, seed=seed)
    return study_of(np.c_[np.exp(1.2 * X[:, 0] + 2), X[:, 1]], y)


def test_stating_a_prior_keeps_the_log_scale_and_about_the_same_answer():
    before, after = results_of(skewed()), results_of(priors.begin_stating(skewed(), [0, 1]))
    assert after.logged_features == before.logged_features == ["Marker 1"]
    assert after.headline.estimate.overall.mean == pytest.approx(before.headline.estimate.overall.mean, abs=0.04)


def test_a_logged_centre_is_in_the_users_units_through_a_move_a_rename_and_a_change_of_scale():
    study = priors.move_centre(priors.begin_stating(skewed(), [0, 1]), [0, 1], "control", [0], np.array([7.0]))
    study = edits.rename_feature(study, 0, "IL6")
    assert study.settings.prior.logged == ("IL6",) and study.settings.prior.classes["control"].mean[0] == np.log(7)
    linear = priors.set_scale(study, [0, 1], 0, "linear")
    again = priors.set_scale(linear, [0, 1], 0, "log")
    assert not linear.settings.prior.logged
    assert [priors.centres(each, [0, 1])["control"][0] for each in (study, linear, again)] == pytest.approx([7] * 3)
    assert np.allclose(again.settings.prior.classes["control"].scatter, study.settings.prior.classes["control"].scatter)
