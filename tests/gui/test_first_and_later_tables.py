"""What the import preview shows, and what a study that was only planned keeps of its plan."""

import pytest
from driver import click_button

from bayesgui._formats import importing
from bayesgui._formats.tables.reader import read_text
from bayesgui._study import edits
from bayesgui._study.recipe_edits import set_limits
from bayesgui._study.records import Expectation
from bayesgui._study.settings import StoppingRule
from bayesgui._study.study import Study

SEPSIS = "Id,Diagnosis,Replicate,PCT\n" + "".join(
    f"p{at},{('Sepsis', 'Survived')[at % 2]},{at % 3},{at + 0.5 if at else '<0.5'}\n" for at in range(12)
)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "pct.csv").write_text(SEPSIS)
    return tmp_path / "pct.csv"


def shown(user, command, path):
    """The preview's notes, and whether it offers a sample sheet."""
    seen = []

    def look(dialog):
        seen.extend([dialog.notes.text(), dialog.choices["sample_sheet"].isVisible()])
        dialog.reject()

    user.expect(look)
    command(path)
    return seen


@pytest.mark.parametrize("way", ["add", "open"])
def test_a_planned_study_takes_its_first_table_and_keeps_the_plan(user, path, way):
    def accept(dialog):
        assert dialog.columns.isVisible()
        click_button(dialog, "Import")

    rule, expected = StoppingRule(sensitivity=0.8, prices={"control": 10, "disease": 70}), Expectation(auc=0.9)
    user.open(edits.record(edits.configure(Study.empty(), stopping=rule), expectation=expected))
    user.expect(accept)
    (user.window.imports.append if way == "add" else user.window.files.open)(path)
    kept = user.study.settings.stopping
    assert user.study.used_feature_names == ["PCT"] and user.study.expectation == expected
    assert kept.goal == {"sensitivity": 0.8} and kept.prices == {"Survived": 10, "Sepsis": 70}


@pytest.mark.parametrize("priced", [True, False])
def test_a_plans_prices_or_costs_wait_until_the_positive_class_is_known(user, path, priced):
    def choose(dialog):
        click_button(dialog, "Import")
        assert dialog.isVisible() and "“Positive class”" in dialog.problem.text()
        user.choose(dialog.positive, "Arm A")
        click_button(dialog, "Import")

    path.write_text(SEPSIS.replace("Sepsis", "Arm A").replace("Survived", "Arm B"))
    prices, costs = ({"disease": 70}, {}) if priced else ({}, {"disease": {"control": 5}})
    user.open(edits.configure(Study.empty(), stopping=StoppingRule(prices=prices), costs=costs))
    user.expect(choose)
    user.window.files.open(path)
    kept = user.study.settings
    assert (kept.stopping.prices, kept.costs) == (({"Arm A": 70}, {}) if priced else ({}, {"Arm A": {"Arm B": 5}}))


def test_a_plan_that_treats_the_classes_alike_needs_no_positive_class():
    first = importing.new_study(read_text(SEPSIS.replace("Sepsis", "Arm A").replace("Survived", "Arm B")), "first")
    planned = edits.configure(Study.empty(), stopping=StoppingRule(price=30))
    assert importing.with_plan_of(first, planned).settings.stopping.price == 30


@pytest.mark.parametrize("heading", ["Plate", "Sex"])
def test_a_sample_sheet_is_offered_without_a_sure_class(user, path, heading):
    path.write_text(SEPSIS.replace("Diagnosis", heading))
    assert shown(user, user.window.files.open, path)[1]


def test_the_gravest_note_comes_first_and_the_checksum_last(user, path):
    def add_sheet(dialog):
        dialog.reading.choose_sample_sheet(sheet)
        user.wait(dialog.import_button.isEnabled)
        notes = dialog.notes.text().splitlines()
        assert "'p11'" in notes[0]
        assert "SHA-256" in " ".join(notes[-2:])
        dialog.reject()

    path.write_text(SEPSIS.replace("Diagnosis", "Plate"))
    (sheet := path.with_name("s.csv")).write_text("Id,Group\n" + "".join(f"p{n},{'ab'[n // 6]}\n" for n in range(11)))
    user.expect(add_sheet)
    user.window.files.open(path)


def test_a_later_table_points_to_no_control_that_its_preview_lacks(user, path):
    user.open(set_limits(importing.new_study(read_text(SEPSIS), "first"), are_treated=False))
    notes = shown(user, user.window.imports.append, path)[0]
    assert "Features to use" not in notes and "Treat values" not in notes and "Data > Prepare the values" in notes
    user.open(importing.new_study(read_text(SEPSIS), "first"))
    assert "left out" not in shown(user, user.window.imports.append, path)[0]
