"""Nothing that a fold learns comes from the specimens that it holds out."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bayesgui._assessing.resampling import Split
from bayesgui._fitting.sample import Sample
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_text
from bayesgui._study import edits
from bayesgui._study.recipe_edits import RecipeChanges, prepare

SIZE, MARKERS = 20, 6
TRAINING, HELD_OUT = np.arange(12), np.arange(12, SIZE)
RECIPES = {
    "limits": RecipeChanges(limits=True),
    "filling in": RecipeChanges(limits=True, fill_in=True),
    "quotient": RecipeChanges(limits=True, normalise="quotient"),
}


def study_with(seed, recipe, factors):
    """Markers with values below a limit, and gaps if they are filled in. `factors` scale the last four rows."""
    rng = np.random.default_rng(seed)
    values = np.exp(rng.normal(2, 1, (SIZE, MARKERS)) + 0.7 * (np.arange(SIZE) % 2)[:, None])
    values[-4:] *= factors
    cells = values.round(9).astype(str)
    for column in range(MARKERS):
        odd = [*rng.choice(TRAINING, 4, replace=False), 12 + column % 4]
        cells[odd, column] = "" if recipe == "filling in" and column % 2 else "<LOD"
    rows = [f"{('control', 'disease')[at % 2]},{','.join(row)}" for at, row in enumerate(cells)]
    table = read_text("\n".join(["Group,A,B,C,D,E,F", *rows]), ReadOptions())
    study = edits.use_features(new_study(table, "table"), range(MARKERS))
    return edits.select_top(prepare(study, RECIPES[recipe]), 2)


@pytest.mark.parametrize("recipe", RECIPES)
@settings(max_examples=8)
@given(seed=st.integers(0, 1000))
def test_a_held_out_row_changes_neither_its_folds_fit_nor_another_held_out_score(recipe, seed):
    factors = 10.0 ** np.random.default_rng(seed).uniform(-4, 4, MARKERS)
    samples = [Sample.of(study_with(seed, recipe, each)) for each in (1, factors)]
    assume([len(each) for each in samples] == [SIZE, SIZE])  # no specimen lacks every value
    assert list(samples[0].part(TRAINING).features) == list(samples[1].part(TRAINING).features)
    before, after = (Split(sample, TRAINING, HELD_OUT).fold_of("obc") for sample in samples)
    assert after.fitted.scores(before.points) == pytest.approx(before.fitted.scores(before.points))
    is_scaled = before.tested >= SIZE - 4  # a row that lacks both chosen markers is not tested
    assert after.points[~is_scaled] == pytest.approx(before.points[~is_scaled], nan_ok=True)
    assert after.points[is_scaled] != pytest.approx(before.points[is_scaled], nan_ok=True)
