"""The grid of cells, which is read a run of rows at a time."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from bayesgui._formats.tables.grid import NUMBER, grid_of_runs
from bayesgui._numerals import read_number

CELLS = st.sampled_from(
    ["", "1", "2.5", "2,5", "1.234", "<LOD", "NA", "IL6", "il6", "a word too long to be held inline"]
)
ROWS = st.lists(st.lists(CELLS, min_size=1, max_size=4), min_size=1, max_size=12)


@given(ROWS)
def test_a_long_table_reads_as_any_other_and_gives_each_word_one_number(rows):
    runs = [(row, [len(row)]) for row in rows]
    long, usual = grid_of_runs(runs, is_long=True), grid_of_runs(runs, is_long=False)
    for layer in ("cells", "kinds", "by_point", "by_comma"):
        assert_array_equal(getattr(long, layer), getattr(usual, layer))
    is_word = long.kinds != NUMBER
    words, numbers = long.cells[is_word], long.word_numbers[is_word]
    assert_array_equal(long.word_numbers >= 0, is_word)
    assert_array_equal(np.equal.outer(numbers, numbers), words[:, None] == words)


FIGURES = st.floats().map(repr) | st.from_regex(r"[+-]?\d{0,20}[.,]?\d{0,20}(e-?\d{1,3})?", fullmatch=True)


@given(st.lists(FIGURES | st.text("0123456789+-.,_/ e%−５", max_size=7) | CELLS, min_size=1, max_size=30))
def test_cells_read_together_have_the_very_values_that_they_have_alone(texts):
    grid = grid_of_runs([(texts, [len(texts)])], is_long=False)
    assert_array_equal(grid.by_point[0], [read_number(text, ".") for text in texts])
    assert_array_equal(grid.by_comma[0], [read_number(text, ",") for text in texts])
