"""The tables that list displays and warnings have no gaps."""

import ast
import re
from pathlib import Path

import pytest
from making import gaussian_sample, results_of, study_of

import bayesgui
from bayesgui._analysis.extras import EXTRAS, Unavailable, compute_extra
from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._editing.cut_offs_and_panels import set_panel
from bayesgui._jobs import finished
from bayesgui._presenting.displays import CHARTS, TABLES, Analysed
from bayesgui._presenting.warning_words import WARNINGS
from bayesgui._study import edits
from bayesgui._study.covariate_edits import set_subgroups
from bayesgui._study.settings import Contrast

PACKAGE = Path(bayesgui.__file__).parent
DISPLAYS = [*CHARTS.items(), *TABLES.items()]


@pytest.mark.slow
def test_each_display_needs_only_the_extra_that_it_names():
    study = study_of(
        *gaussian_sample(12, 3),
        grey_zone=(0.99, 0.99),
        prevalence=0.2,
        contrasts=[Contrast(("disease",), ("control",))],
    )
    study = edits.set_text_column(set_panel(study, "second", [1]), "sex", ["F", "F", "M", "M"] * 6)
    study = set_subgroups(set_panel(study, "first", [0]), {"sex": ()})
    results = results_of(study)
    extras = {name: finished(compute_extra(name, study, results)) for name in EXTRAS}
    lacking = {
        key
        for key, display in DISPLAYS
        if not display.of(Analysed(study, results, extras={display.extra: extras.get(display.extra)}))
    }
    assert {key for key in lacking if "validation" not in key} == {
        "class-pairs",
        "class-tests",
        "confusion",
        "gaps",
        "hazard-ratios",
        "looks",
        "risks",
        "stability",
        "survival",
        "unknowns",
    }
    for key in TABLES.keys() - lacking:
        columns = TABLES[key].of(Analysed(study, results, extras=extras)).columns()
        cells = [cell for column in columns.values() for cell in column]
        assert {type(cell) for cell in cells} <= {str, int, float, bool, type(None)}, key
        assert any(type(cell) in (int, float) for cell in cells), key
    refused = Analysed(study, results, extras=dict.fromkeys(EXTRAS, Unavailable("Too few.")))
    assert {(each.of(refused), each.why_not(refused)) for _, each in DISPLAYS if each.extra} == {(None, "Too few.")}


@pytest.mark.slow
def test_every_warning_has_its_wording_and_its_place_in_the_manual():
    keys = {
        text.value
        for path in PACKAGE.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "StudyWarning"
        for text in ([call.args[0].body, call.args[0].orelse] if isinstance(call.args[0], ast.IfExp) else call.args[:1])
        if isinstance(text, ast.Constant)
    }
    assert keys >= {"batch_effect", "poor_calibration"} and keys <= WARNINGS.keys()
    manual = set(re.findall(r"`(\w+)`", (PACKAGE.parent / "docs" / "warnings.md").read_text("utf-8")))
    assert {key.partition("/")[0] for key in WARNINGS if StudyWarning(key).is_finding} <= manual
