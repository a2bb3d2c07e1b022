"""Specimens are typed into each calculator, and LibreOffice works out what the program itself should have given."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from xml.sax.saxutils import escape

import numpy as np
import pytest
from making import gaussian_sample, study_of
from python_calamine import CalamineWorkbook

from bayesgui import analyze
from bayesgui.__main__ import main
from bayesgui._editing.cut_offs_and_panels import set_cut_off, set_written_cut_off
from bayesgui._errors import InputError
from bayesgui._export import calculator
from bayesgui._export.calculator import export_calculator
from bayesgui._fitting.headline import fit_headline
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import finished
from bayesgui._storing.study_file import save_study
from bayesgui._study import edits
from bayesgui._study.columns import Column
from bayesgui._study.predictor import FAR_OUTSIDE
from bayesgui._study.prior import AutomaticPrior, FlatPrior, UniformBins
from bayesgui._study.settings import CutOffRule
from bayesgui._study.study import SpecimenClass

# CI installs it on Linux alone, and there these tests may not be left out.
needs_libreoffice = pytest.mark.skipif(
    not (shutil.which("soffice") or (os.environ.get("CI") and sys.platform == "linux")), reason="needs LibreOffice"
)
FIRST_ROW, NEW = calculator.HEADING_ROW + 2, 40
ODD_VALUES = [None, "<LOD", "7.5 ng", " "]
COSTS = {"disease": {"control": 5}}


def made(features=3, classes=2, cut_off=None, scale=lambda points: points, **settings):
    """The first feature is log-normal, the last falls with the class, and the spreads differ."""
    rng, labels = np.random.default_rng(features + classes), np.arange(20 * classes) % classes
    points = rng.standard_normal((len(labels), features)) * (1 + 0.4 * labels[:, None]) + 1.1 * labels[:, None]
    points[:, -1] *= -1
    points[:, 0] = np.exp(points[:, 0])
    study = study_of(scale(points), labels, **{"positive_class": "disease", **settings})
    return set_cut_off(study, CutOffRule.from_text(cut_off)) if cut_off else study


def with_symbols(study):
    names = ['=HYPERLINK("x")', "{row} *?", "+1"]
    classes = tuple(SpecimenClass.numbered(name, at) for at, name in enumerate(names))
    features = tuple(map(Column, ["=1+1", "ln(=1+1)", "@a 对照"]))
    return edits.configure(replace(study, classes=classes, columns=features), positive_class=names[1])


def with_categories(prior=UniformBins(), **settings):  # noqa: B008
    study = made(2, scale=lambda points: np.column_stack([points[:, 0], np.digitize(points[:, 1], [-1, 0])]))
    features = (study.features[0], Column("site", kind="categories", levels=("a*", "A", "a")))
    return edits.configure(replace(study, columns=features), prior=prior, **settings)


def with_levels(cut_off):
    study = made(1, scale=lambda points: np.digitize(points, [0.6, 1.5, 3]))
    features = (Column("Dipstick", kind="ordered", levels=("neg", "trace", "1+", "2+")),)
    study = replace(study, columns=features)
    return set_written_cut_off(study, cut_off) if cut_off else study


STUDIES = {
    "obc on an ordered marker": lambda: with_levels(None),
    "cut-off at a level": lambda: with_levels("1+"),
    "obc": made,
    "obc with a prevalence": lambda: made(prevalence=0.02),
    "a grey zone on a marker": lambda: made(1, grey_zone=(0.95, 0.95)),
    "a grey zone among three classes": lambda: made(classes=3, grey_zone=(0.9, 0.95)),
    "obc on one marker": lambda: made(1),
    "obc with a flat prior and costs": lambda: made(prior=FlatPrior(), costs=COSTS),
    "obc with three classes and costs": lambda: made(classes=3, costs=COSTS),
    "obc in awkward units": lambda: made(scale=lambda points: points * [1e-9, 1e-3, 1e12] + [0, 1e4, 0]),
    "obc with bins and categories": with_categories,
    "obc with categories": lambda: with_categories(AutomaticPrior()),
    "logistic with categories": lambda: with_categories(AutomaticPrior(), classifiers=("logistic",)),
    "names that look like formulas": lambda: with_symbols(made(classes=3)),
    "lda with costs": lambda: made(classifiers=("lda",), costs=COSTS),
    "qda with three classes": lambda: made(classes=3, classifiers=("qda",)),
    "qda on one marker with costs": lambda: made(1, classifiers=("qda",), costs={"control": {"disease": 2}}),
    "logistic for the first class": lambda: made(classifiers=("logistic",), positive_class="control"),
    "least squares": lambda: made(classes=3, classifiers=("ols",), costs=COSTS),
    "cut-off below": lambda: made(1, cut_off="0.5"),
    "cut-off above, among three classes": lambda: made(1, 3, "youden", positive_class="control"),
    "cut-off on a probability": lambda: made(classes=3, cut_off="sensitivity=0.9", costs=COSTS),
    "cut-off beside neighbours": lambda: made(1, cut_off="youden", classifiers=("knn",)),
}


def new_points(study):
    """Near the specimens, and then at a cut-off, at 0, below any floor and far away."""
    sample, rng = Sample.of(study), np.random.default_rng(0)
    points = rng.permuted(sample.points, axis=0)[:NEW]
    if study.features[0].levels:
        return points
    points[:5, 0] = [0.5, 0, -1e-3, 1e-4, 1e7]
    points[:5, 0] *= 1e-9 if sample.points[:, 0].max() < 1e-3 else 1
    return points


def typed_in(path, rows):
    with zipfile.ZipFile(path) as file:
        parts = {name: file.read(name) for name in file.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].decode()
    assert "<f>" in sheet and not re.search(r"</f><v>[^<]", sheet), "no result is stored, so each must be worked out"
    for number, row in enumerate(rows, FIRST_ROW):
        for letter, value in zip("BCD", row, strict=False):
            text = f' t="inlineStr"><is><t xml:space="preserve">{escape(str(value))}</t></is>'
            content = ">" if value is None else text if isinstance(value, str) else f"><v>{value!r}</v>"
            cell = f'<c r="{letter}{number}"'
            sheet, count = re.subn(f"{cell}[^>]*?(/>|>.*?</c>)", f"{cell}{content}</c>", sheet, count=1)
            assert count == 1
    with zipfile.ZipFile(path, "w") as file:
        for name, content in (parts | {"xl/worksheets/sheet1.xml": sheet}).items():
            file.writestr(name, content)


@pytest.fixture(scope="module")
def calculated(tmp_path_factory):
    """By case: the study, and the rows of the first sheet by heading."""
    folder, studies = tmp_path_factory.mktemp("calculators"), {name: make() for name, make in STUDIES.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(calculator, "ROWS", NEW + len(ODD_VALUES) + 1)
        for at, study in enumerate(studies.values()):
            finished(export_calculator(study, path := folder / f"{at}.xlsx"))
            rows = [[study.cell(0, *each) for each in enumerate(point)] for point in new_points(study).tolist()]
            typed_in(path, rows + [[*rows[-1][:-1], odd] for odd in ODD_VALUES])
    command = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--convert-to", "ods"]
    subprocess.run([*command, "--outdir", folder, *folder.glob("*.xlsx")], check=True, capture_output=True, timeout=300)
    found = {}
    for at, (name, study) in enumerate(studies.items()):
        sheet = CalamineWorkbook.from_path(folder / f"{at}.ods").get_sheet_by_index(0)
        headings, *rows = sheet.to_python(skip_empty_area=False)[calculator.HEADING_ROW :]
        found[name] = study, dict(zip(headings, zip(*rows, strict=True), strict=True))
    return found


@pytest.mark.slow
@needs_libreoffice
@pytest.mark.parametrize("case", STUDIES)
def test_libreoffice_gives_the_programs_probabilities_calls_and_flags(calculated, case):
    study, columns = calculated[case]
    sample = Sample.of(study)
    expected = sample.decision_rule(fit_headline(sample)[1]).predict(new_points(study))
    calls = list(map(expected.call, range(NEW)))
    assert ("indeterminate" in calls) == ("grey zone" in case)
    assert list(columns["Call"][:NEW]) == calls and len(set(calls)) > 1
    assert list(columns["Note"][:NEW]) == [FAR_OUTSIDE if far else "" for far in expected.far_outside]
    assert (expected.far_outside.any() or study.features[0].levels) and set(sample.feature_names) <= set(columns)
    for name, chances in zip(sample.class_names, expected.probabilities.T, strict=True):
        if "neighbours" in case:
            assert f"P({name})" not in columns
        else:
            mix = " in the study's mix" if "prevalence" in case else ""
            assert columns[f"P({name}){mix}"][:NEW] == pytest.approx(chances, abs=1e-8)
    if "prevalence" in case:  # the study's classes are equally common
        weighed = expected.probabilities * [0.98, 0.02]
        assert columns["P(disease) at a prevalence of 2%"][:NEW] == pytest.approx(weighed[:, 1] / weighed.sum(axis=1))


@pytest.mark.slow
@needs_libreoffice
@pytest.mark.parametrize("case", STUDIES)
def test_a_blank_or_text_gives_no_call_and_says_why(calculated, case):
    study, columns = calculated[case]
    answers = [cells[NEW:] for heading, cells in columns.items() if heading == "Call" or heading.startswith("P(")]
    assert {cell for cells in answers for cell in cells} == {""}
    # With one marker, the first of these rows is as empty as the last.
    told = [note.startswith("no call") for note in columns["Note"][NEW:]]
    assert told == [len(study.features) > 1, True, True, True, False]


def test_the_cases_cover_a_weighted_list_and_a_log_scale():
    model = Sample.of(STUDIES["obc"]()).model
    assert len(model.posterior.models) > 2 and model.logged_features == ["Marker 1"]


@pytest.mark.parametrize("classifier", ["knn", "tree", "svm"])
def test_a_rule_with_no_formula_is_refused_with_a_way_on(classifier, tmp_path):
    with pytest.raises(InputError, match=r"cannot be written as a calculator's formulas\. Use the OBC"):
        finished(export_calculator(made(classifiers=(classifier,)), tmp_path / "rule.xlsx"))
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_command_line_and_python_write_it_with_its_rule_and_accuracy(tmp_path, monkeypatch):
    monkeypatch.setattr(calculator, "ROWS", 3)
    study = made(1, cut_off="0.5")
    assert (
        main(["analyze", str(save_study(study, tmp_path / "a.bayes")), "--calculator", str(tmp_path / "a.xlsx")]) == 0
    )
    labels = np.array(study.class_names)[study.specimens.labels]
    analysis = analyze(study.specimens.values, labels, classifiers=["obc"], estimators=[], cut_off=0.5)
    analysis.save_calculator(str(tmp_path / "b.xlsx"))
    for name in ("a.xlsx", "b.xlsx"):
        about = dict(CalamineWorkbook.from_path(tmp_path / name).get_sheet_by_name("About").to_python())
        assert re.fullmatch(r"Call a specimen 'disease' if .+ is below 0.5, and 'control' otherwise\.", about["Rule"])
        assert f"About {100 * analysis.to_dict()['headline']['error']:.0f} in 100" in about["Accuracy"]
    with pytest.raises(InputError, match=r"must end in one of \.xlsx"):
        analysis.save_calculator(tmp_path / "c.csv")


@pytest.mark.slow
def test_no_calculator_is_promised_where_none_can_be_written():
    X, y = gaussian_sample(features=12)
    assert [
        analyze(np.exp(X), y, normalise=way, estimators=[]).to_dict()["rule"]["calculator"]
        for way in ("sum", "quotient")
    ] == [True, False]
