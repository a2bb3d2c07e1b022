import numpy as np
import pytest

from bayesgui._presenting.charts.axes import LINEAR, LogAxis


def labels(axis, values, length=500):
    return [label for _, label in axis.ticks(axis.span(values), length, lambda label: 8 * len(label) + 10)]


@pytest.mark.parametrize("values", [[0.02, 7, 3e4], [0, 0.3, 0.31, 900], [-40, -0.2, 0, 0.2, 5], [1e-200, 1e200]])
def test_every_value_has_its_own_place_and_comes_back_from_it(values):
    axis = LogAxis.suiting(np.array(values))
    places = axis.place(values)
    assert (np.diff(places) > 0).all() and axis.value(places) == pytest.approx(values, rel=1e-9, abs=1e-15)


def test_a_tenfold_step_is_always_as_long_and_zero_stands_just_beneath_the_rest():
    zero, *others = LogAxis.suiting(np.array([0, 0.1, 1000])).place([0, 0.1, 1, 10, 1000])
    assert np.diff(others) == pytest.approx([1, 1, 2]) and 0.3 < others[0] - zero < 1


@pytest.mark.parametrize(
    ("axis", "values", "expected"),
    [
        (LogAxis(), (0.8, 120), ["1", "2", "5", "10", "20", "50", "100"]),
        (LogAxis(0.1), (-0.05, 20_000), ["0", "0.1", "1", "10", "100", "1000", "10000"]),
        (LogAxis(), (98, 103), ["98", "99", "100", "101", "102", "103"]),
        (LogAxis(), (5e-10, 2e-4), ["10⁻⁹", "10⁻⁸", "10⁻⁷", "10⁻⁶", "10⁻⁵", "10⁻⁴"]),
        (LINEAR, (-0.25, 0.25), ["−0.2", "−0.1", "0.0", "0.1", "0.2"]),
        (LINEAR, (0, 6.5e-9), ["0", "10⁻⁹", *(f"{digit}×10⁻⁹" for digit in range(2, 7))]),
    ],
)
def test_ticks_are_in_real_units(axis, values, expected):
    assert labels(axis, values, 400) == expected


def test_long_labels_are_fewer_and_still_differ():
    shown = labels(LINEAR, (1e6 - 0.003, 1e6 + 0.003), 400)
    assert shown == ["999999.998", "1000000.000", "1000000.002"]


def test_the_pointer_never_picks_a_negative_concentration():
    axis = LogAxis(0.1)
    assert axis.picked(axis.place([-0.04, 0.01, 123.456789]), 0.005).tolist() == [0, 0, 123]
