"""The table of columns, in the import preview and in its panel."""

import numpy as np
import pytest
from driver import click_button
from making import gaussian_sample, study_of
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget

from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.reader import read_text
from bayesgui._gui.dialogs.column_editor import KIND, NAME, ROLE
from bayesgui._gui.pages.cut_off import CutOffControls
from bayesgui._study import class_edits, edits

PAINS = ("dull", "sharp", "burning")
CLASSES = ("Negative", "Positive", "Negative", "pos")
TABLE = "Sample,Drawn,Murray,IL6,CRP,Pain,Group\n" + "".join(
    f"S{at},2025-01-{28 - at:02},{at % 9},{at % 2 + at % 7 / 5 + 1},{at % 5 + 0.5},{PAINS[(at % 2 + at % 5) // 2]},"
    f"{CLASSES[at % 4]}\n"
    for at in range(24)
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "clinic.csv").write_text(TABLE)
    return tmp_path / "clinic.csv"


def select(editor, name):
    editor.table.selectRow([each.name for each in editor.model.shown].index(name))


def shown(editor, section):
    return {
        editor.model.index(row, NAME).data(): editor.model.index(row, section).data()
        for row in range(editor.model.rowCount())
    }


@pytest.mark.slow
def test_the_preview_states_roles_and_merges_classes_and_keeps_them_when_it_reads_again(user, path):
    def rename(dialog):
        for item in dialog.findChild(QListWidget).findItems("Positive", Qt.MatchFlag.MatchStartsWith):
            item.setCheckState(Qt.CheckState.Checked)
        dialog.findChild(QLineEdit).setText("Sepsis")
        click_button(dialog, "OK")

    def answer(dialog):
        assert "'pos' was taken as another spelling of 'Positive'" in dialog.notes.text()
        click_button(dialog, "Merge…")
        select(dialog.columns, "Murray")
        user.pick(dialog.columns.menus[ROLE], "covariate")
        select(dialog.columns, "Sample")
        user.pick(dialog.columns.menus[ROLE], "ignore")
        user.wait(dialog.import_button.isEnabled)
        assert dialog.summary.text() == "24 specimens (Negative: 12; Sepsis: 12)"
        assert dialog.choices["id_column"].key == "" and shown(dialog.columns, ROLE)["Sample"] == "ignore"
        click_button(dialog, "Import")

    user.expect(answer, rename)
    user.window.files.open(path)
    assert (user.results().features, user.results().counts) == (["IL6", "CRP"], [12, 12])


@pytest.mark.slow
def test_a_column_that_the_user_orders_gets_a_dot_plot_and_a_cut_off_in_its_own_words(user):
    def order(dialog):
        click_button(dialog, "Move down")
        click_button(dialog, "Move down")
        click_button(dialog, "OK")

    user.open(class_edits.merge_classes(new_study(read_text(TABLE), "clinic"), "Positive", ["pos"]))
    dock = user.show("columns")
    select(dock.columns, "Pain")
    user.expect(order)
    user.pick(dock.columns.menus[KIND], "ordered")
    user.wait(lambda: shown(dock.columns, KIND)["Pain"] == "dull < sharp < burning")
    user.document.apply("choose", edits.use_features, [user.study.feature_names.index("Pain")])
    user.results()
    user.settle()
    assert user.window.pane.dots.chart.y_ticks == ((0, "dull"), (1, "sharp"), (2, "burning"))
    controls = user.show("accuracy").findChild(CutOffControls)
    user.choose(controls.first_positive, "sharp")
    user.wait(lambda: user.docks.result.rates.cut_off.text() == "Positive if Pain is sharp or higher")
    assert not controls.level.isVisible()


@pytest.mark.slow
def test_thousands_of_columns_are_set_at_once_and_undone_at_once(user):
    user.open(study_of(*gaussian_sample(5, 20_000), select_top=2))
    editor = user.show("columns").columns
    user.focus(editor.table)
    user.press("Ctrl+A", "Del")
    editor.show_study(user.study, (), np.arange(20_000.0))  # as when the ranking arrives
    user.pick(editor.menus[KIND], "ln")
    assert set(user.study.kinds) == {"ln"} and len(user.study.specimens) == 10
    user.trigger("undo")
    editor.search.setText("Marker 1")
    editor.table.selectAll()
    user.pick(editor.menus[KIND], "log2")
    assert [each.kind == "log2" for each in user.study.features] == [
        name.startswith("Marker 1") for name in user.study.feature_names
    ]
    user.trigger("undo")
    assert set(user.study.kinds) == {"amount"}


def test_the_specimens_can_be_shown_with_any_column_and_sorted_by_it(user):
    def tick(dialog):
        for item in dialog.findChild(QListWidget).entries:
            item.setCheckState(Qt.CheckState.Checked)
        click_button(dialog, "OK")

    user.open(new_study(read_text(TABLE), "clinic"))
    dock = user.show("specimens")
    user.expect(tick)
    click_button(dock, "Show more columns…")
    headings = dock.model.contents.headings
    dock.table.sortByColumn(headings.index("Drawn"), Qt.SortOrder.AscendingOrder)
    assert "Pain" in headings and np.array_equal(dock.model.order, np.arange(24)[::-1])
