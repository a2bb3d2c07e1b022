"""Averaging, limits, normalising, filling in and formulas, against pandas and by hand."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from making import gaussian_sample, lock, results_of, study_of
from sklearn.impute import SimpleImputer

from bayesgui._assessing.resampling import Bootstrap, Folds, HoldOut, LeaveOneOut, splits_of
from bayesgui._core.arrays import row_medians
from bayesgui._editing.cut_offs_and_panels import set_cut_off
from bayesgui._editing.lock import apply
from bayesgui._errors import InputError
from bayesgui._fitting.sample import Sample
from bayesgui._formats import appending, importing
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_text
from bayesgui._preparing.feature_ranks import Ranking
from bayesgui._preparing.matrix import matrix_of
from bayesgui._preparing.recipes import Recipes
from bayesgui._presenting.warning_words import message_of
from bayesgui._storing.study_file import decode_study, encode_study
from bayesgui._study import edits, formula, recipe_edits
from bayesgui._study.detection_limits import substitute
from bayesgui._study.recipe_edits import RecipeChanges, prepare, set_values_kind
from bayesgui._study.settings import CutOffRule

quick = settings(derandomize=True, deadline=None, max_examples=25, database=None)
seeds = st.integers(0, 10**6)
MARKERS = [f"m{at}" for at in range(5)]


def frame_of(seed, subjects=12):
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(subjects), rng.integers(1, 4, subjects)))
    frame = pd.DataFrame(rng.lognormal(size=(len(who), 5)).round(4) + 0.01, columns=MARKERS)
    return frame.assign(Cage=[f"c{each}" for each in who], Age=40 + who, group=np.array(["a", "b"])[who % 2])


def table_of(frame, options=ReadOptions(subject=("Cage",), features=tuple(MARKERS))):  # noqa: B008
    return read_text(frame.to_csv(index=False), options)


def imported(frame, values=None, **changes):
    study = importing.new_study(table_of(frame), "first.csv")
    study = set_values_kind(study, values) if values else study
    return prepare(study, RecipeChanges(**changes))


def means_of(frame):
    return frame.groupby("Cage", sort=False)[MARKERS].mean()


def quotients(means, reference):
    return means.div((means / reference.median()).median(axis=1), axis=0)


NORMALISED = {
    ("amount", "sum"): lambda means: means.div(means.sum(axis=1), axis=0),
    ("amount", "median"): lambda means: means.div(means.median(axis=1), axis=0),
    ("amount", "quotient"): lambda means: quotients(means, means),
    ("amount", "m4"): lambda means: means.div(means["m4"], axis=0).drop(columns="m4"),
    ("ct", "m4"): lambda means: means.sub(means["m4"], axis=0).drop(columns="m4"),
    ("logarithm", "sum"): lambda means: means.sub(means.mean(axis=1), axis=0),
    ("logarithm", "quotient"): lambda means: means.sub((means - means.median()).median(axis=1), axis=0),
}


@pytest.mark.slow
@quick
@given(seeds, st.sampled_from(list(NORMALISED)))
def test_replicates_are_averaged_and_then_normalised_without_the_age(seed, way):
    study = imported(frame := frame_of(seed), values=way[0], normalise=way[1])
    for each in (study, decode_study(encode_study(study)).study):
        assert Sample.of(each).points == pytest.approx(NORMALISED[way](means_of(frame)).to_numpy())
    assert np.array_equal(study.specimens.values[:, :5], frame[MARKERS])


@pytest.mark.parametrize("width", [7, 2001])
def test_medians_of_short_and_long_rows_pass_over_their_gaps(width):
    rows = np.random.default_rng(0).normal(size=(6, width))
    for row, gaps in zip(rows, [0, 1, 2, width - 2, width - 1, width], strict=True):
        row[:gaps] = np.nan
    np.testing.assert_array_equal(row_medians(rows.copy()), pd.DataFrame(rows).median(axis=1))


def test_a_fold_learns_its_own_quotient_androw_medians():
    frame, training = frame_of(1, 20), np.arange(12)
    sample, means = Sample.of(imported(frame, normalise="quotient")), means_of(frame)
    assert sample.part(training).values_of(sample.rows) == pytest.approx(
        quotients(means, means.iloc[training]).to_numpy()
    )

    frame.loc[frame.Cage.isin(means.index[[3, 15]]), "m1"] = np.nan
    sample, means = Sample.of(imported(frame, fill_in=True)), means_of(frame).to_numpy()
    expected = SimpleImputer(strategy="median").fit(means[training]).transform(means)
    assert sample.part(training).values_of(sample.rows) == pytest.approx(expected) != sample.points


def test_a_feature_that_many_lack_is_not_filled_in():
    frame = frame_of(1, 20)
    frame.loc[frame.Age < 46, "m1"] = np.nan
    assert np.isnan(Sample.of(imported(frame, fill_in=True)).points).sum() == 6


@quick
@given(seeds, st.sampled_from([Folds(4), HoldOut(0.3), LeaveOneOut(), Bootstrap(5)]))
def test_a_pair_stays_apart_and_shares_its_fold(seed, scheme):
    frame = frame_of(seed)
    frame = pd.concat([frame, frame[frame.Age < 46].assign(group=lambda each: each.group.map({"a": "b", "b": "a"}))])
    sample = Sample.of(imported(frame))
    cages = sample.study.specimens.texts["Cage"][sample.rows]
    assert len(sample) == 18 and sample.unit == "specimen"
    assert all(not set(cages[training]) & set(cages[testing]) for training, testing in splits_of(sample, scheme))


def test_new_specimens_are_prepared_by_what_the_study_learnt():
    frame, later = frame_of(1), frame_of(2).assign(Cage=lambda each: "new " + each.Cage)
    study = imported(frame, normalise="quotient", derive=[("r", "m0 - m1")])
    expected = quotients(means_of(later), means_of(frame)).assign(r=lambda each: each.m0 - each.m1)[
        ["m2", "m3", "m4", "r"]
    ]
    table = table_of(later, appending.options_like(study))

    sample = Sample.of(appending.with_test_table(study, table, "test.csv"))
    assert sample.validation().points == pytest.approx(expected.to_numpy())
    locked = lock(study, date(2026, 1, 1))
    sample = Sample.of(apply(locked, appending.append_table, table, "later.csv"))
    assert sample.validation().points == pytest.approx(expected.to_numpy())
    assert np.array_equal(sample.points, Sample.of(study).points)
    for changes in (
        RecipeChanges(normalise="sum"),
        RecipeChanges(subject=()),
        RecipeChanges(derive=[("r", "m0 + m1")]),
    ):
        with pytest.raises(InputError, match="locked"):
            apply(locked, prepare, changes)
    with pytest.raises(InputError, match="'m4', which is in use"):
        appending.append_table(study, table_of(later.drop(columns="m4"), appending.options_like(study)), "short.csv")


def test_a_returning_subject_is_no_test():
    study = imported(frame_of(1))
    study = appending.with_test_table(study, table_of(frame_of(2), appending.options_like(study)), "test.csv")
    results = results_of(study)
    assert results.validation is None
    assert any("or of their subjects" in message_of(each) for each in results.warnings)


def limited(header, *cells):
    rows = "".join(f"{cell},{'ab'[at % 2]}\n" for at, cell in enumerate(cells))
    return importing.new_study(read_text(f"{header},group\n{rows}"), "limits.csv")


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("IL6", ["*1.45", "<0.5", ">1000", "<LOD", "OOR >", 4, 8], [1.45, 0.25, 1100, 0.125, 1210, 4, 8]),
        ("Ct", ["Undetermined", "<LOD", 22, 31.5], [32.5, 32.5, 22, 31.5]),
        ("NPX", ["< LOD", -0.5, 3], [-1.5, -0.5, 3]),
        ("log10 copies", ["<1", "-Inf", 1, 3], [0.698970004336, 0.397940008672, 1, 3]),
        ("Titre", ["<40", 40, "≤40", 640, ">640", "Inf"], [20, 40, 40, 640, 704, 774.4]),
    ],
)
def test_a_value_beyond_a_limit_stays_at_its_own_end(header, cells, expected):
    study = limited(header, *cells, "haemolysed")
    assert Sample.of(prepare(study, RecipeChanges(limits=True))).points[:, 0].tolist() == expected


def test_no_default_substitute_reverses_a_marker():
    for study, text in (
        (limited("x", "Undetermined", 27.4, 31), "Undetermined"),
        (limited("x", ">900", 5, 80), ">900"),
    ):
        with pytest.raises(InputError, match="would mislead"):
            substitute(study, text, None)
    assert matrix_of(substitute(limited("x", 999, 2, 999, 4), "999", 8))[:, 0].tolist() == [8, 2, 8, 4]


NAMES = ["IL-6b", "IL", "6", "CRP (mg/L)", "1,6-Anhydro", "min", "x0"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IL-6b / CRP (mg/L)", 2 / 7),
        ("[IL] - [6] - 6", -8),
        ("2^-(il-6b − IL)", 2),
        ("log2(1,6-Anhydro + [6]) * min", 52),
        ("mean(IL-6b, min, x0) + min(IL, 0.5e1)", 32 / 3 + 3),
    ],
)
def test_a_formula_means_what_it_says_whatever_the_names(text, expected):
    stored = formula.parse(text, NAMES)
    assert formula.evaluate(stored, dict(enumerate(np.array([[2.0, 3, 5, 7, 11, 13, 17]]).T)))[0] == pytest.approx(
        expected
    )
    assert formula.parse(formula.written(stored, NAMES), NAMES) == stored


@pytest.mark.parametrize(
    "text", ["open('x')", "IL.real", "IL if IL else 1", "IL +", "3 + 4", "IL(2)", "IL - 6", "(" * 400 + "IL"]
)
def test_a_formula_is_arithmetic_and_nothing_else(text):
    with pytest.raises(InputError):
        formula.parse(text, NAMES)


def test_a_name_that_is_itself_a_formula_needs_its_brackets():
    names = ["A", "B", "C", "A - B"]
    assert formula.parse("C - [A - B]", names) == "x2 - x3"
    with pytest.raises(InputError, match="one feature or several"):
        formula.parse("C - A - B", names)


@settings(quick, max_examples=200)
@given(st.lists(st.sampled_from([*NAMES, *"+-*/^(),[]'. ", "9e999", "99", "ln", "mean"]), max_size=9).map("".join))
def test_any_formula_gives_numbers_or_a_message(text):
    try:
        stored = formula.parse(text, NAMES)
    except InputError:
        return
    assert not np.isinf(formula.evaluate(stored, dict(enumerate(np.arange(14.0).reshape(7, 2))))).any()


def test_a_derived_feature_follows_its_inputs_and_says_why_it_has_no_value():
    study = prepare(
        study_of([[1, 2], [3, 0], [5, 4], [7, 8]], [0, 0, 1, 1]), RecipeChanges(derive=[("r", "Marker 1 / Marker 2")])
    )
    study = edits.set_values(edits.rename_feature(decode_study(encode_study(study)).study, 0, "IL6"), [0], [0], [6])
    np.testing.assert_array_equal(matrix_of(study, features=study.used_features)[:, 0], [3, np.nan, 1.25, 0.875])
    assert [each.reason for each in Sample.of(study).skipped()] == ["the formula for r gives no number"]
    with pytest.raises(InputError, match="worked out by a formula"):
        edits.set_values(study, [0], [2], [1])


def test_a_cut_off_in_the_old_units_does_not_survive_normalising():
    points, labels = gaussian_sample(features=3)
    study = set_cut_off(edits.use_features(study_of(np.exp(points), labels), [0]), CutOffRule("value", 2.5))
    assert prepare(study, RecipeChanges(limits=True)).settings.cut_off
    assert prepare(study, RecipeChanges(normalise="sum")).settings.cut_off is None


def test_a_damaged_formula_in_a_file_is_refused():
    study = imported(frame_of(1), derive=[("r", "m0 / m1")])
    broken = replace(study, preparation=type(study.preparation)(formulas={6: "print(x0)"}))
    with pytest.raises(InputError, match="formula cannot be understood"):
        decode_study(encode_study(broken))


@pytest.mark.parametrize(("per_class", "by"), [(15, "quotient"), (15, None), (3, None)])
def test_a_shortlist_gives_the_order_of_ranking_every_marker(per_class, by):
    X, y = gaussian_sample(per_class, 3000, 8)
    study = recipe_edits.prepare(study_of(np.exp(X), y), recipe_edits.RecipeChanges(normalise=by))
    for seed in range(5):
        rows = np.sort(np.random.default_rng(seed).permutation(len(y))[: len(y) * 5 // 6])
        few, whole = (
            Ranking(study, np.arange(3000)).best_first(rows, Recipes.fit(study, rows), depth) for depth in (50, None)
        )
        assert few[:50].tolist() == whole[:50].tolist() and (len(few) == 50) == (per_class > 3)
