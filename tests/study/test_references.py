from dataclasses import replace

from making import gaussian_sample, study_of

from bayesgui._study import edits, recipe_edits
from bayesgui._study.feature_deletion import delete_derived
from bayesgui._study.references import references_in
from bayesgui._study.settings import Condition, Contrast, Panel, Subgrouping


def study_naming(name):
    condition = Condition(name, low=-9)
    return study_of(
        *gaussian_sample(features=3),
        only=[condition],
        validate_on=condition,
        contrasts=[Contrast(("disease",), ("control",), (condition,))],
        adjust_for=[name],
        consequences=[name],
        subgroups=[Subgrouping(name)],
    )


def test_every_setting_follows_a_renamed_column():
    assert edits.rename_feature(study_naming("Marker 3"), 2, "Age").settings == study_naming("Age").settings


def test_a_renamed_batch_column_still_names_the_batches():
    study = edits.rename_feature(recipe_edits.set_batches(study_of(*gaussian_sample()), "Marker 2"), 1, "Plate")
    assert study.settings.batch_column == "Plate"
    assert list(study.specimens.texts) == ["Plate"]


def test_what_rests_on_a_deleted_column_goes_with_it():
    study = recipe_edits.derive(
        recipe_edits.derive(study_of(*gaussian_sample()), "a", "Marker 1 * 2"), "b", "Marker 2 * 3"
    )
    study = edits.configure(study, panels=[Panel("a", (2,)), Panel("both", (2, 3))], subgroups=[Subgrouping("a")])
    study = delete_derived(replace(study, report=type(study.report)(colour_by="a")), 2)
    assert study.settings.panels == (Panel("both", (2,)),)
    assert references_in(study.settings, study.report) == (set(), {2})
    assert study.preparation.formulas == {2: "x1 * 3"}
