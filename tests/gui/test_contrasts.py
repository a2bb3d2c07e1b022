import html

import numpy as np
import pytest
from driver import click_button
from making import gaussian_sample, study_of
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from bayesgui._assessing.panels import IN_USE
from bayesgui._gui.dialogs.subsets import ConditionPicker
from bayesgui._gui.widgets.table import TickList
from bayesgui._study import edits
from bayesgui._study.contrasts import add_contrast
from bayesgui._study.settings import Condition, Contrast, Panel


def with_sites(features=2, classes=3):
    X, y = gaussian_sample(20, features, classes=classes)
    return edits.set_text_column(study_of(X, y), "site", ["north", "north", "south", "west"] * (len(y) // 4))


def ticking(*by_list):
    def answer(dialog):
        for listing, names in zip(dialog.findChildren(TickList), by_list, strict=False):
            for item in listing.entries:
                item.setCheckState(Qt.CheckState.Checked if item.text() in names else Qt.CheckState.Unchecked)
        dialog.accept()

    return answer


def tabs(page):
    return [page.sections.tabText(at) for at in range(page.sections.count()) if page.sections.isTabVisible(at)]


def test_a_simple_study_sees_none_of_it(user):
    user.open(study_of(*gaussian_sample()))
    user.settle()
    (compare := user.show("compare")).show_section("Panels and contrasts")
    user.wait(compare.panels.contrasts.isHidden)
    accuracy = user.show("accuracy")
    assert accuracy.grey_fold.isHidden()
    assert tabs(accuracy) == ["ROC", "Rule and calibration", "Validation"]
    markers = user.show("markers")
    user.wait(lambda: markers.views.tabBar().isHidden())
    assert user.window.filter_bar.isHidden()


@pytest.mark.slow
def test_a_filter_is_in_view_and_can_be_removed_and_undone(user):
    user.open(with_sites())
    user.expect(ticking({"north", "west"}))
    user.window.menus.actions["only"].trigger()
    bar = user.window.filter_bar
    assert user.results().sample_size == 45 and "site is north or west" in bar.text.text() and bar.isVisible()
    bar.remove.click()
    assert user.results().sample_size == 60 and bar.isHidden()
    user.document.history.undo()
    user.expect(ticking({"west"}))
    user.window.menus.actions["validate_on"].trigger()
    assert (user.results().sample_size, user.results().validation.size) == (30, 15)


def test_a_picker_shows_the_present_choice_and_the_classes_of_each_value(user):
    picker = ConditionPicker(with_sites())
    picker.show_condition(chosen := Condition("site", ("west",)))
    assert picker.conditions == (chosen,)
    assert "of 'disease'" in html.unescape(picker.values.entries[0].toolTip())


def test_many_numbers_are_chosen_by_a_range(user):
    picker = ConditionPicker(study := with_sites())
    user.choose(picker.column, study.feature_names[0])
    picker.low.setText("0.5")
    assert [(each.low, each.high) for each in picker.conditions] == [(0.5, None)]


@pytest.mark.slow
def test_contrasts_fill_their_table_and_another_can_lead(user):
    user.open(with_sites())
    for sides in (({"class 2"}, {"control"}), ({"disease"}, {"control"})):
        user.expect(ticking(*sides))
        user.window.menus.actions["contrast"].trigger()
    section = user.window.pages.compare.sections.currentWidget()
    table = section.table.view
    user.wait(lambda: table.table and len(table.table.rows) == 4)
    assert user.results().class_names == ["control", "class 2"]
    user.wait(lambda: "Lead with it" in [each.text() for each in section.findChildren(QPushButton)])
    click_button(section, "Lead with it")
    assert (user.results().class_names, user.results().positive_class) == (["control", "disease"], "disease")


@pytest.mark.slow
def test_a_grey_zone_reaches_its_table_and_the_specimens(user):
    user.open(study_of(*gaussian_sample(40, distance=1)))
    user.expect(lambda dialog: dialog.accept())
    user.window.menus.actions["grey_zone"].trigger()
    user.wait(lambda: user.window.pages.accuracy.grey_zone.view.table)
    assert "indeterminate" in set(map(user.results().predictions.call, range(80)))


@pytest.mark.slow
def test_the_components_of_a_wide_table_are_coloured_by_any_column(user):
    user.open(with_sites(12, 2))
    page = user.show("markers")
    user.wait(lambda: page.volcano.chart)
    page.views.setCurrentIndex(1)
    user.wait(lambda: page.components.view.chart)
    user.choose(page.components.colour, "site")
    user.wait(lambda: [len(each.x) for each in page.components.view.chart.marks] == [20, 10, 10])
    points = np.concatenate([each.x for each in page.volcano.chart.marks[1:-1]])
    assert len(points) == 12


@pytest.mark.slow
def test_a_panels_serious_warning_stands_with_the_panels_and_the_markers_in_use_keep_the_headlines_error(user):
    study = with_sites(3, 2)
    controls = np.flatnonzero(study.specimens.labels == 0)[:12]
    study = edits.use_features(edits.set_values(study, controls, [2] * 12, [np.nan] * 12), [0, 1])
    user.open(edits.configure(study, panels=[Panel("gappy", (2,))]))
    results, page = user.results(), user.show("compare")
    page.show_section("Panels and contrasts")
    user.wait(lambda: "leave out 12 of 20 'control'" in page.panels.panel_doubts.text.text())
    assert not any(each.doubts_headline for each in results.warnings if each.serious)
    assert results.panels.results[0].error.mean == results.headline.estimate.overall.mean


@pytest.mark.slow
def test_the_main_panel_stays_in_the_contrasts_beside_a_named_one(user):
    study = add_contrast(with_sites(), Contrast(("disease",), ("control",)))
    user.open(edits.configure(study, panels=[Panel("first", (0,))]))
    (page := user.show("compare")).show_section("Panels and contrasts")
    user.wait(lambda: user.window.live.is_complete("contrasts"))
    user.show("compare")
    titles = [row[0].strip(" ⚠") for row in page.panels.table.view.table.rows]
    assert titles[1:] == [IN_USE, "first"]


def test_the_markers_in_use_can_join_two_named_panels(user):
    user.open(edits.configure(with_sites(), panels=[Panel("first", (0,)), Panel("second", (1,))]))
    (page := user.show("compare")).show_section("Panels and contrasts")
    user.show("compare")
    click_button(page, "Add the markers in use")
    assert [panel.features for panel in user.study.settings.panels] == [(0,), (1,), (0, 1)]
