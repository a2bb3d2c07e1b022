"""Roles, kinds and levels, changed after the import."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._formats.appending import append_table, options_like, with_test_table
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.reader import read_text
from bayesgui._preparing.matrix import matrix_of
from bayesgui._presenting.import_words import ROLE_MEANINGS, kind_text
from bayesgui._storing.study_file import decode_study, encode_study
from bayesgui._study import class_edits, edits
from bayesgui._study.column_edits import set_kind, set_levels, set_role
from bayesgui._study.column_list import columns_of
from bayesgui._study.columns import KINDS
from bayesgui._study.recipe_edits import RecipeChanges, prepare
from bayesgui._study.specimens import Origin
from bayesgui._study.study import Study

TABLE = "Sample,Drawn,Cage,IL6,CRP,TNF,Pain,Sex,Eggs,Group\n" + "".join(
    f"S{at},2025-01-{at + 1:02},c{at // 2},{1.5 + at},{'<LOD' if at == 3 else 9.5 - at % 5},{2.25 * (at % 7 + 1)},"
    f"{('dull', 'sharp', 'burning')[at % 3]},{'FM'[at % 4 > 1]},{at % 3},{('well', 'ill', 'sick')[at // 2 % 3]}\n"
    for at in range(24)
)


def imported():
    return new_study(read_text(TABLE), "table.csv")


def roles_of(study):
    return {each.name: each.role for each in columns_of(study)}


def test_every_column_is_listed_in_the_order_of_the_file():
    assert list(roles_of(imported()).items()) == [
        *{"Sample": "id", "Drawn": "ignore", "Cage": "ignore", "IL6": "marker", "CRP": "marker"}.items(),
        *{"TNF": "marker", "Pain": "covariate", "Sex": "covariate", "Eggs": "marker", "Group": "class"}.items(),
    ]


def test_a_sum_follows_the_roles_whichever_is_stated_first():
    first = prepare(set_role(imported(), ["Eggs"], "covariate"), RecipeChanges(normalise="sum"))
    second = set_role(prepare(imported(), RecipeChanges(normalise="sum")), ["Eggs"], "covariate")
    assert first.preparation == second.preparation and second.used_feature_names == ["IL6", "CRP", "TNF"]
    assert Sample.of(second).points.sum(axis=1) == pytest.approx(1)


def test_numbers_come_back_whole_from_being_categories():
    study = imported()
    again = set_kind(set_kind(study, ["CRP"], "categories"), ["CRP"], "amount")
    assert_array_equal(again.specimens.values, study.specimens.values)
    assert again.specimens.odd_cells == study.specimens.odd_cells


def test_an_empty_column_of_categories_takes_no_numbers_which_would_spoil_its_file():
    study = edits.add_points(set_kind(Study.empty(), ["Marker 1"], "categories"), [1], [[2.0]], 0, Origin.CLICKED)
    with pytest.raises(InputError, match="Marker 1 has no categories yet"):
        edits.add_points(study, [0, 1], [[1.5, 2.0]], 0, Origin.CLICKED)
    with pytest.raises(InputError, match="Marker 1 has no categories yet"):
        edits.set_values(study, [0], [0], [1.5])
    assert len(decode_study(encode_study(edits.set_values(study, [0], [0], [np.nan]))).study.specimens) == 1


def test_levels_must_leave_out_no_word():
    study = set_levels(imported(), ["pain"], ["dull", "Sharp", "burning", "unbearable"])
    assert matrix_of(study, range(4), [study.feature_names.index("Pain")])[:, 0].tolist() == [0, 1, 2, 0]
    with pytest.raises(InputError, match="also holds 'burning'"):
        set_levels(study, ["Pain"], ["dull", "sharp"])


def test_counts_are_written_out_and_can_be_taken_back():
    study = set_role(imported(), ["Eggs"], "count")
    assert Sample.of(edits.drop_feature(study, study.feature_names.index("CRP"))).points[:3, 0].tolist() == [
        2.5,
        3.5,
        3.5,
    ]
    again = set_role(study, ["Eggs"], "marker")
    assert_array_equal(Sample.of(again).points, Sample.of(imported()).points)
    with pytest.raises(InputError, match=r"counts specimens, but is '1\.5' for S0"):
        set_role(imported(), ["IL6"], "count")


def test_another_column_can_become_the_class():
    study = set_role(edits.set_cost(imported(), "ill", "well", 3), ["Sex"], "class")
    assert (study.class_names, study.class_counts, study.settings.costs) == (["F", "M"], [12, 12], {})
    assert roles_of(study)["Group"] == "covariate" and set_role(study, ["Group"], "class").class_counts == [8, 8, 8]


def test_a_column_that_a_formula_needs_cannot_be_ignored():
    with pytest.raises(InputError, match="IL6 is needed"):
        set_role(prepare(imported(), RecipeChanges(derive=[("ratio", "IL6 / CRP")])), ["IL6"], "ignore")


def test_later_tables_follow_a_merge_by_either_name():
    study = class_edits.merge_classes(imported(), "disease", ["ill", "sick"])
    later = read_text(
        TABLE.replace("S", "T").replace("Tample", "Sample").replace("Tex", "Sex").replace(",ill", ",Disease"),
        options_like(study),
    )
    study = append_table(study, later, "later.csv")
    assert dict(zip(study.class_names, study.class_counts, strict=True)) == {"disease": 32, "well": 16}


def test_classes_keep_their_specimens_when_they_are_ordered():
    study = set_levels(imported(), ["Group"], ["well", "ill", "sick"])
    assert study.class_names == ["well", "ill", "sick"] and study.specimens.labels[:6].tolist() == [0, 0, 1, 1, 2, 2]
    assert kind_text(columns_of(study)[-1]) == "well < ill < sick"


names = st.lists(st.sampled_from(TABLE.split()[0].split(",")), min_size=1, max_size=2, unique=True)
some_edit = st.one_of(
    st.tuples(st.just(set_role), names, st.sampled_from(list(ROLE_MEANINGS))),
    st.tuples(st.just(set_kind), names, st.sampled_from(KINDS)),
    st.tuples(
        st.just(prepare),
        st.sampled_from(
            [
                RecipeChanges(normalise="sum"),
                RecipeChanges(limits=True, fill_in=True),
                RecipeChanges(derive=[("r", "IL6 / TNF")]),
            ]
        ),
    ),
)


@pytest.mark.slow
@settings(max_examples=150)
@given(st.lists(some_edit, max_size=6))
def test_no_run_of_edits_loses_a_column_or_spoils_the_file(steps):
    study = with_test_table(imported(), read_text(TABLE), "test.csv")
    for edit, *arguments in steps:
        with suppress(InputError):
            study = edit(study, *arguments)
    again = decode_study(encode_study(study)).study
    assert columns_of(again) == columns_of(study) and len(roles_of(study)) == len(columns_of(study))
    assert set(roles_of(study)) - {"r"} == set(roles_of(imported()))
    assert all(study.features[each].role != "ignore" for each in study.used_features)
    assert_array_equal(Sample.of(again).points, Sample.of(study).points)
    assert not np.intersect1d(Sample.of(study).rows, np.flatnonzero(study.specimens.is_test)).size
