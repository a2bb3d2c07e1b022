import numpy as np
import pytest
from driver import CONTROLS, click_button
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from making import gaussian_sample, study_of
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from bayesgui._assessing.assess import Method
from bayesgui._editing.examples import load_example
from bayesgui._gui.document import Document
from bayesgui._storing.study_file import encode_study
from bayesgui._study import class_edits, edits
from bayesgui._study.specimens import Origin

SHIFT = Qt.KeyboardModifier.ShiftModifier
NAMES = ["IL6 (µg/L) <LOD>", "cost $5_^", "_ctrl", "=A1+1", "#let x", "对照", "R&D <b>"]


def naming(user, text):
    return lambda dialog: user.enter(dialog.findChild(QLineEdit), text)


def test_select_drag_relabel_and_delete(user):
    user.click_two_classes()
    user.press("V")
    user.drag((0.5, 1), (2.5, 5.5))
    assert user.document.selection.tolist() == [0, 2, 5]
    user.click(CONTROLS[5], SHIFT)
    steps = user.document.history.count()
    user.drag(CONTROLS[0], (3, 1))
    assert user.study.specimens.values[[0, 2]] == pytest.approx(np.array([(3, 1), (3, 4)]), abs=0.08)
    assert user.document.history.count() == steps + 1
    user.press("2", "R")
    assert user.study.class_counts == [4, 8]
    user.press("Del")
    assert user.study.class_counts == [4, 6]
    user.press(*["Ctrl+Z"] * 3)
    assert user.study.specimens.values[:6] == pytest.approx(np.array(CONTROLS), abs=0.04)


def test_a_spray_and_an_erasure_are_one_step_each(user):
    user.press("S")
    user.drag((2, 5), (8, 5), steps=20)
    sprayed = len(user.study.specimens)
    user.press("E")
    user.drag((2, 5), (8, 5), steps=40)
    assert len(user.study.specimens) < sprayed > 15 and user.document.history.count() == 2


@pytest.mark.slow
def test_a_stray_click_adds_nothing_and_imported_specimens_are_locked(user):
    user.open(study := study_of([[1, 1], [2, 3], [8, 8], [9, 6]], [0, 0, 1, 1]))
    user.click((5, 5))
    user.drag((2, 3), (4, 4))
    assert user.study is study and "locked" in user.window.status.currentMessage()
    user.trigger("unlock")
    user.drag((2, 3), (4, 4))
    assert user.study.specimens.origins.tolist() == [Origin.IMPORTED, Origin.EDITED, Origin.IMPORTED, Origin.IMPORTED]


def test_table_canvas_and_counts_agree_after_a_pan_a_clear_and_an_undo(user):
    user.click_two_classes()
    model = user.show("specimens").model
    user.focus(user.canvas)

    def agree(count):
        user.wait(
            lambda: model.rowCount() == count + 1 and user.window.status.counts.text().startswith(f"{count} specimens")
        )
        return sum(len(mark.x) for mark in user.canvas.marks if mark.label in user.study.class_names) == count

    user.drag((9, 5), (4, 5), Qt.MouseButton.MiddleButton)
    assert user.canvas.view.x_range[0] == pytest.approx(5, abs=0.1) and agree(12)
    user.press("Ctrl+A", "Del")
    assert agree(0)
    user.press("Ctrl+Z", "F")
    assert agree(12) and user.canvas.view.x_range[0] < 1


@pytest.mark.slow
def test_marks_sit_on_their_ticks_far_from_zero(user):
    X, y = gaussian_sample()
    user.open(study_of(X + 1e8, y))
    user.press("A")
    user.click((1e8 + 1, 1e8 + 2))
    assert user.study.specimens.values[-1] - 1e8 == pytest.approx([1, 2], abs=0.03)
    ticks = user.ticks("bottom")
    assert len(ticks) > 2 and all(float(label) == place for place, label in ticks.items())


@pytest.mark.parametrize("name", NAMES)
def test_names_with_symbols_stay_as_typed(user, name):
    def paste(dialog):
        dialog.findChild(QLineEdit).setText(name)
        click_button(dialog, "OK")

    user.click_two_classes()
    user.expect(paste, paste)
    user.trigger("rename_class")
    user.trigger("rename_x")
    assert (
        user.canvas.item.getAxis("bottom").label.toPlainText().strip()
        == name
        == user.window.pane.bar.axes[0].currentText()
    )
    assert name in [label for label, _ in user.window.pane.legend.entries]
    assert name.replace("&", "&&")[:10] in user.window.class_bar.bar.actions()[1].text()


def test_a_class_is_added_and_a_repeated_name_is_refused(user):
    def twice(dialog):
        naming(user, "Control")(dialog)
        assert "already" in dialog.problem.text()
        naming(user, "relapse")(dialog)

    user.expect(twice)
    user.trigger("plus")
    user.click((5, 5))
    assert user.study.class_names[2] == "relapse" and user.study.class_counts == [0, 0, 1]


@pytest.mark.slow
def test_rows_are_typed_from_the_keyboard_and_one_without_a_class_is_predicted(user):
    user.click_two_classes()
    dock = user.show("specimens")
    user.focus(dock.table)
    dock.table.setCurrentIndex(dock.model.index(12, 0))
    user.type("new 1\nDisease\n7,25\n6\nnew 2\n")
    user.type("\n\n70\n<5\n")
    assert "Marker 2" in dock.problem.text() and np.isnan(user.study.specimens.values[13, 1])
    user.type("60\n")
    specimens = user.study.specimens
    assert specimens.values[12:].tolist() == [[7.25, 6], [70, 60]] and specimens.labels[12:].tolist() == [1, -1]
    assert specimens.names[12:].tolist() == ["new 1", "new 2"] and specimens.origins[13] == Origin.TYPED
    user.results()
    assert dock.model.index(13, 4).data() and "far outside" in dock.model.index(13, 6).data()
    assert user.show("predictions").view.model.table.rows[0][0] == "new 2"


@pytest.mark.slow
def test_the_table_sorts_shares_its_selection_and_copies_and_pastes_blocks(user):
    user.open(study_of([[3, 1], [1, 3], [8, 8], [2, 6]], [0, 0, 1, 1]))
    dock = user.show("specimens")
    dock.table.sortByColumn(2, Qt.SortOrder.AscendingOrder)
    user.click((3, 1))
    assert dock.table.selected_rows().tolist() == [2]

    def click_cell(row, column, modifier=Qt.KeyboardModifier.NoModifier):
        place = dock.table.visualRect(dock.model.index(row, column)).center()
        QTest.mouseClick(dock.table.viewport(), Qt.MouseButton.LeftButton, modifier, place)

    click_cell(0, 2)
    click_cell(1, 3, SHIFT)
    assert user.document.selection.tolist() == [1, 3]
    user.focus(dock.table)
    user.press("Ctrl+C")
    assert QGuiApplication.clipboard().text() == "1.0\t3.0\n2.0\t6.0\n"
    click_cell(3, 2)
    user.press("Ctrl+V")
    assert user.study.specimens.values.tolist() == [[3, 1], [1, 3], [1, 3], [2, 6], [2, 6]]
    assert user.document.history.count() == 1
    dock.table.sortByColumn(-1, Qt.SortOrder.AscendingOrder)


def test_delete_empties_cells_and_removes_only_whole_rows(user):
    user.open(study_of([[3, 1], [1, 3], [8, 8], [2, 6]], [0, 0, 1, 1]))
    dock = user.show("specimens")
    user.focus(dock.table)
    dock.table.selectionModel().setCurrentIndex(
        dock.model.index(1, 2), QItemSelectionModel.SelectionFlag.ClearAndSelect
    )
    user.press("Del")
    assert np.isnan(user.study.specimens.values[1, 0]) and len(user.study.specimens) == 4
    user.press("2", "Return")
    assert user.study.specimens.values[1, 0] == 2 and user.document.active_class == 0
    user.click((8, 8))
    user.focus(dock.table)
    user.press("Del")
    assert user.study.specimens.keys.tolist() == [0, 1, 3]


@pytest.mark.slow
def test_a_regional_paste_is_one_step(user):
    QGuiApplication.clipboard().setText("1,5\t2,7\tA")
    user.press("Ctrl+V")
    assert user.study.specimens.values.tolist() == [[1.5, 2.7]] and user.study.class_counts == [0, 0, 1]
    user.press("Ctrl+Z")
    assert not len(user.study.specimens) and len(user.study.classes) == 2


@pytest.mark.slow
def test_an_exclusion_needs_a_reason_and_is_listed(user):
    user.open(study_of(*gaussian_sample()))
    user.click(user.study.specimens.values[3])
    user.expect(naming(user, "haemolysed"))
    user.trigger("exclude")
    assert [(each.row, each.reason) for each in user.results().skipped] == [(4, "excluded: haemolysed")]


def test_with_three_features_a_click_opens_a_row_for_the_rest(user):
    user.open(study_of(*gaussian_sample(features=3)))
    user.press("A")
    user.click((0.5, 0.5))
    user.wait(lambda: isinstance(user.window.focusWidget(), QLineEdit))
    user.type("4.5\n")
    assert user.study.specimens.values[-1] == pytest.approx([0.5, 0.5, 4.5], abs=0.03)


@pytest.mark.slow
def test_a_wide_table_is_ranked_searched_and_picked_from(user):
    user.open(edits.select_top(load_example("wide-table"), 3))
    dock, results = user.show("columns").columns, user.results()
    assert [dock.model.index(row, 0).data() for row in range(3)] == results.features
    assert [choice.currentText() for choice in user.window.pane.bar.axes] == results.features[:2]
    dock.search.setText(results.features[2])
    user.wait(lambda: dock.model.rowCount() < 20)
    user.focus(dock.table)
    dock.table.setCurrentIndex(dock.model.index(0, 0))
    user.press("Space")
    assert user.results().features == results.features[:2] and user.results().headline.method is Method.RESAMPLED


EDITS = st.one_of(
    st.tuples(
        st.just(edits.add_points), st.just([0, 1]), st.just([[1.0, 2.0]]), st.integers(-1, 1), st.sampled_from(Origin)
    ),
    st.tuples(st.just(edits.delete), keys := st.lists(st.integers(0, 9), max_size=3)),
    st.tuples(st.just(edits.relabel), keys, st.integers(-1, 1)),
    st.tuples(st.just(edits.move), keys, st.just([1]), st.floats(-9, 9)),
    st.tuples(st.just(edits.exclude), keys, st.text(max_size=2)),
    st.tuples(st.sampled_from([class_edits.add_class, edits.add_feature]), st.text(max_size=2)),
    st.tuples(
        st.sampled_from([class_edits.rename_class, edits.rename_feature]), st.integers(0, 1), st.text(max_size=2)
    ),
    st.tuples(st.just(edits.use_preset), st.sampled_from(["flat", "medium", "binned"])),
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(EDITS, max_size=12))
def test_undo_and_redo_retrace_any_edits(qapp, steps):
    document = Document()
    document.open(study_of(*gaussian_sample(4)), "Test")
    seen = {0: encode_study(document.study)}
    for edit, *arguments in steps:
        document.attempt("edit", edit, *arguments)
        assert seen.setdefault(document.history.index(), encode_study(document.study)) == encode_study(document.study)
    for index in [*reversed(seen), *seen]:
        document.history.setIndex(index)
        assert encode_study(document.study) == seen[index]


def test_undo_while_a_cell_is_open_writes_into_no_other_specimen(user):
    user.open(study := study_of([[3, 1], [1, 3], [8, 8], [2, 6]], [0, 0, 1, 1]))
    user.document.apply("delete", edits.delete, [0])
    dock = user.show("specimens")
    user.focus(dock.table)
    dock.table.setCurrentIndex(dock.model.index(1, 2))
    user.type("9")
    user.trigger("undo")
    user.type("\n")
    user.press("Esc")
    assert user.study is study and dock.model.rowCount() == 5
