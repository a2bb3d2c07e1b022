import numpy as np
import pytest
from making import gaussian_sample, study_of

from bayesgui._errors import InputError
from bayesgui._storing.study_file import encode_study
from bayesgui._study import edits
from bayesgui._study.feature_deletion import delete_derived
from bayesgui._study.preparation import MissingCode
from bayesgui._study.recipe_edits import declare_missing, derive, normalise
from bayesgui._study.settings import CutOffRule, Panel


@pytest.fixture
def study():
    X, y = gaussian_sample(10, 3)
    return study_of(np.exp(X), y)


def with_later_work(study):
    """Every kind of reference, to features that stand after any derived one."""
    study = edits.add_feature(study, "CRP")
    crp = len(study.features) - 1
    study = edits.set_values(study, range(20), [crp] * 20, np.arange(1.0, 21))
    study = derive(normalise(declare_missing(study, [MissingCode(9, (crp,))]), crp), "twice", "2 * CRP + [Marker 3]")
    study = edits.pick_features(study, [crp + 1], seeing_ranks=False)
    return edits.configure(study, panels=[Panel("both", (0, crp + 1))], cut_off=CutOffRule("value", 3, crp + 1))


def test_deleting_leaves_the_study_as_if_the_feature_had_never_been_derived(study):
    with_it = with_later_work(derive(study, "ratio", "[Marker 1] / [Marker 2]"))
    assert encode_study(delete_derived(with_it, 3)) == encode_study(with_later_work(study))


def test_its_inputs_take_its_place_and_what_was_only_about_it_goes(study):
    derived = declare_missing(derive(study, "ratio", "[Marker 1] / [Marker 2]"), [MissingCode(9, (3,))])
    derived = edits.configure(derived, panels=[Panel("alone", (3,))], cut_off=CutOffRule("value", 3, 3))
    after = delete_derived(derived, 3)
    assert sorted(after.used_features) == [0, 1, 2]
    assert (after.settings, after.preparation) == (study.settings, study.preparation)


@pytest.mark.parametrize(("feature", "reason"), [(3, "half is worked out from ratio"), (0, "not a derived feature")])
def test_a_measured_or_needed_feature_is_kept(study, feature, reason):
    study = derive(derive(study, "ratio", "[Marker 1] / [Marker 2]"), "half", "ratio / 2")
    with pytest.raises(InputError, match=reason):
        delete_derived(study, feature)
