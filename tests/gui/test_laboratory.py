"""Replicates, sample sheets and recipes, by the window's own controls."""

import re

import numpy as np
import pytest
from driver import LEFT, PLAIN, click_button
from making import first_study, gaussian_sample, study_of
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QComboBox, QLabel, QLineEdit

from bayesgui._editing.examples import load_example
from bayesgui._formats import importing
from bayesgui._formats.tables.reader import read_text
from bayesgui._preparing.matrix import matrix_of
from bayesgui._study import edits, recipe_edits
from bayesgui._study.recipe_edits import derive

RNG = np.random.default_rng(0)
CYCLES = (np.repeat(RNG.normal([27, 18], 1, (12, 2)), 2, axis=0) + RNG.normal(0, 0.1, (24, 2))).round(2)
WELLS = "Mouse,Group,Ct_IL6,Ct_ACTB\n" + "".join(
    f"M{at // 2},{('sham', 'LPS')[at // 12]},{a},{b}\n" for at, (a, b) in enumerate(CYCLES)
)
MEANS = CYCLES.reshape(12, 2, 2).mean(axis=1)


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def field(dialog, name):
    return next(
        each for kind in (QComboBox, QLineEdit) for each in dialog.findChildren(kind) if each.accessibleName() == name
    )


def shown_choices(dialog):
    widgets = {
        **dialog.choices,
        **dialog.reading.fields,
        "normalise": dialog.recipes.normalise,
        "limits": dialog.recipes.limits,
    }
    return {key for key, widget in widgets.items() if widget.isVisible()} - {
        "label",
        "id_column",
        "specimens_in",
        "header_row",
        "sheet",
        "separator",
        "decimal",
        "encoding",
    }


def test_a_simple_table_shows_none_of_the_new_choices_until_asked(user, saved):
    def look(dialog):
        assert not shown_choices(dialog)
        click_button(dialog, "More choices")
        assert shown_choices(dialog) == {"sample_sheet", "subject", "batch", "missing", "normalise", "limits"}
        dialog.reject()

    user.expect(look)
    user.window.files.open(saved("plain.csv", "x,y,group\n1.5,2,a\n2.5,3,a\n3.5,1,b\n4.5,7,b\n"))


@pytest.mark.slow
def test_the_preview_proposes_the_subject_and_takes_delta_ct_and_the_next_batch_follows(user, saved):
    def accept(dialog):
        assert shown_choices(dialog) == {"subject", "normalise"} and "same Mouse were averaged" in dialog.notes.text()
        assert dialog.summary.text() == "12 subjects (LPS: 6; sham: 6), from 24 rows"
        user.choose(dialog.recipes.normalise, "Ct_ACTB")
        click_button(dialog, "Import")

    user.expect(accept, "Import")
    user.window.files.open(saved("wells.csv", WELLS))
    results = user.results()
    assert results.counts == [6, 6] and results.means[1, 0] == pytest.approx((MEANS[:6] @ [1, -1]).mean())
    user.settle()
    assert user.canvas.placement.labels[0] == "Ct_IL6 − Ct_ACTB"
    model = user.show("specimens").model
    user.wait(lambda: model.columnCount() > 7)
    assert [model.cell(1, column) for column in (2, 3, 4)] == pytest.approx([*CYCLES[1], MEANS[0] @ [1, -1]])

    user.window.imports.append(saved("more.csv", re.sub(r"\nM(.*)", r"\nN\g<1>7", WELLS)))
    assert user.results().counts == [12, 12]


@pytest.mark.slow
def test_the_proposed_subject_can_be_declined(user, saved):
    def decline(dialog):
        user.choose(dialog.choices["subject"], "none")
        user.wait(dialog.import_button.isEnabled)
        click_button(dialog, "Import")

    user.expect(decline)
    user.window.files.open(saved("wells.csv", WELLS))
    assert user.results().counts == [12, 12] and not user.results().is_doubtful


@pytest.mark.slow
@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_long_table_asks_for_its_sample_sheet(user, saved, is_dropped):
    def add_sheet(dialog):
        assert "Add a sample sheet" in dialog.problem.text() and not dialog.import_button.isEnabled()
        sheet = saved("sheet.csv", "Sample,Group\n" + "".join(f"s{at},{'ab'[at % 2]}\n" for at in range(12)))
        if is_dropped:
            (data := QMimeData()).setUrls([QUrl.fromLocalFile(str(sheet))])
            dialog.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        else:
            user.pick_file(sheet)
            user.choose(dialog.choices["sample_sheet"], "Choose a file")
        user.wait(dialog.import_button.isEnabled)
        click_button(dialog, "Import")

    rows = (
        f"S{at},{name},{value}\n"
        for at, row in enumerate(MEANS)
        for name, value in zip(("IL6", "CRP"), row, strict=True)
    )
    user.expect(add_sheet)
    user.window.files.open(saved("npx.csv", "SampleID,Assay,NPX\n" + "".join(rows)))
    assert user.results().means[0] == pytest.approx(MEANS[::2].mean(axis=0))


@pytest.mark.slow
def test_a_decision_is_reversed_at_a_click_and_undo_takes_that_back(user):
    user.open(first_study(read_text(WELLS)))
    assert user.results().counts == [6, 6]
    done = user.show("result").done
    user.wait(lambda: done.fold.isVisible() and not done.is_dimmed)
    done.fold.heading.setChecked(True)
    click_button(done, "They are separate subjects")
    assert user.results().counts == [12, 12]
    done.fold.heading.setChecked(False)
    user.trigger("undo")
    assert user.results().counts == [6, 6]


@pytest.mark.slow
def test_recipes_are_made_and_undone_from_the_data_menu(user):
    def derive(dialog):
        user.enter(field(dialog, "Formula"), "IL6 / CPR")
        assert "Did you mean 'CRP'?" in dialog.problem.text()
        user.enter(field(dialog, "Formula"), "IL6 / CRP")

    def forget_plates(dialog):
        user.choose(field(dialog, "Batch"), "none")
        click_button(dialog, "OK")

    user.open(study := load_example("replicates"))
    assert "Plate 2" in [mark.label for mark in user.canvas.marks]
    user.expect(derive, forget_plates)
    user.trigger("derive")
    assert user.results().features == ["IL6 / CRP"] and user.results().replicates_and_batches.batches.count == 3
    user.trigger("prepare")
    assert user.results().replicates_and_batches.batches is None and user.results().counts == [18, 18]
    user.trigger("undo")
    user.trigger("undo")
    assert user.study is study


def test_clicking_a_subject_selects_all_its_rows(user):
    user.open(study := load_example("replicates"))
    user.trigger("select")
    top = int(study.specimens.values[:, 0].argmax()) // 3 * 3
    user.click(study.specimens.values[top : top + 3].mean(axis=0))
    assert user.document.selection.tolist() == [top, top + 1, top + 2]


def test_a_substitute_says_where_it_falls_and_has_no_default_for_a_ct(user):
    def substitute(dialog):
        click_button(dialog, "OK")
        assert "would mislead" in dialog.problem.text()
        field(dialog, "Replacement").setText("40")
        assert any("40 lies above the measured values" in each.text() for each in dialog.findChildren(QLabel))
        click_button(dialog, "OK")

    user.open(importing.new_study(read_text(WELLS + "M99,LPS,Undetermined,18\n"), "wells.csv"))
    user.expect(substitute)
    user.trigger("substitute")
    assert matrix_of(user.study)[-1, 0] == 40


@pytest.mark.slow
def test_the_markers_page_follows_a_change_of_recipe(user):
    def median_drawn():
        return next(mark for mark in page.dots.chart.marks if mark.label == "Median").y[0]

    def median_listed():
        found = page.list.markers
        return None if page.channel.busy else found.statistics.positive_median[found.names.index("Ct_IL6")]

    user.open(edits.use_features(importing.new_study(read_text(WELLS), "wells"), [0]))
    page = user.show("markers")
    user.wait(lambda: page.list.markers and median_listed())
    assert median_drawn() == median_listed() == np.median(CYCLES[12:, 0])
    user.document.apply("normalise", recipe_edits.normalise, 1)
    page.refresh()
    user.wait(median_listed)
    expected = np.median(CYCLES[12:, 0] - CYCLES[12:, 1])
    assert (median_drawn(), median_listed()) == pytest.approx((expected, expected))


@pytest.mark.slow
def test_the_markers_page_offers_to_treat_limits_of_a_marker_that_is_not_in_use(user):
    text = WELLS.replace(f",{CYCLES[0, 1]}\n", ",Undetermined\n")
    user.open(edits.use_features(importing.new_study(read_text(text), "wells"), [0]))
    page = user.show("markers")
    user.wait(lambda: "left out of Ct_ACTB" in page.warning.text())
    page.table.sortByColumn(page.list.columnCount() - 1, Qt.SortOrder.DescendingOrder)
    assert page.list.feature_at(0) == 1
    click_button(page, "Treat values beyond a limit")
    user.wait(lambda: not page.warning.text())
    assert user.study.preparation.treats_limits and not page.treat.isVisible()
    user.open(importing.new_study(read_text(WELLS), "wells"))  # which lacks the column that it is sorted by
    user.show("markers")
    user.wait(lambda: page.list.rowCount() == 2)


def test_the_best_few_are_never_chosen_from_the_order_of_the_run(user):
    rows = "".join(f"{at + 1},{'ab'[at // 12]},{a},{b}\n" for at, (a, b) in enumerate(CYCLES))
    user.open(
        importing.new_study(
            read_text("Run order,Group,IL6,CRP\n" + rows.replace("24,b", "30,b").replace("1,a", "5,a", 1)), "run"
        )
    )
    assert "Run order" in user.study.feature_names
    user.enter(user.show("columns").top.fields["top", 0], "2")
    assert user.study.selection.select_top == 2 and sorted(user.results().features) == ["CRP", "IL6"]


@pytest.mark.slow
def test_a_derived_feature_is_deleted_from_the_data_menu(user):
    user.open(derive(study_of(*gaussian_sample()), "sum", "[Marker 1] + [Marker 2]"))
    user.expect("OK")
    user.trigger("delete_derived")
    assert user.study.feature_names == user.results().features == ["Marker 1", "Marker 2"]
    assert not user.window.menus.actions["delete_derived"].isEnabled()
