from dataclasses import replace

import numpy as np
import pytest
from making import gaussian_sample, results_of, study_of

from bayesgui._errors import InputError
from bayesgui._fitting import prior_editing
from bayesgui._fitting.shares import set_sampling, set_shares, shares_for
from bayesgui._study import edits
from bayesgui._study.prior import PaperPrior


def edit_weight(study):
    features = prior_editing.prior_features(study, study.used_features)
    belief = prior_editing.editable_beliefs(study, features)["control"]
    return prior_editing.state_belief(study, features, "control", replace(belief, mean_weight=7))


@pytest.mark.parametrize("known", [None, True, False])
def test_an_edit_keeps_what_is_stated_of_classes_and_features_not_in_use(known):
    study = prior_editing.begin_stating(study_of(*gaussian_sample(features=3, classes=3)), [0, 1, 2])
    if known is not None:
        study = set_shares(study, shares_for(study, known, np.array([1.0, 2, 5])))
    before = study.settings.prior
    after = edit_weight(edits.change_class(edits.use_features(study, [2]), 2, used=False)).settings.prior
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
    study = prior_editing.begin_stating(study_of(*gaussian_sample(classes=3)), [0, 1])
    with pytest.raises(InputError, match="still has specimens"):
        edits.remove_class(study, 1)
    study = edits.relabel(study, study.specimens.keys[study.specimens.labels == 1], 0)
    study = edits.remove_class(study, 1)
    assert dict(zip(study.class_names, study.class_counts, strict=True)) == {"control": 40, "class 2": 20}
    assert list(study.settings.prior.classes) == study.class_names


def test_without_two_classes_in_use_a_prior_says_so():
    study = edits.change_class(study_of(*gaussian_sample()), 0, used=False)
    with pytest.raises(InputError, match="two classes"):
        set_sampling(study, "known")
    with pytest.raises(InputError, match="two classes"):
        prior_editing.prior_from_pilot(study, [0, 1], study)
