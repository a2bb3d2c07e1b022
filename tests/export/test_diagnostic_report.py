"""The report of a diagnostic study: its order, its first page, its methods and its checklist."""

import re
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
from making import lock, results_of, study_of
from reports import beside, only, pages, report_text, supplement_text
from scipy import stats

from bayesgui import analyze
from bayesgui._editing.cut_offs_and_panels import set_cut_off, set_panel
from bayesgui._export.report import SECTIONS, export_report
from bayesgui._jobs import finished
from bayesgui._presenting.report.references import REFERENCES
from bayesgui._presenting.report.specimens import flows_of
from bayesgui._presenting.stopping_words import VERDICT_TITLES, verdict_reason
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.columns import Column
from bayesgui._study.preparation import Selection
from bayesgui._study.settings import CutOffRule, StoppingRule
from bayesgui._study.specimens import NO_CLASS, Origin

RNG = np.random.default_rng(5)
LABELS, LATER_LABELS = np.arange(48) % 2, np.arange(30) % 2
POINTS = np.exp(RNG.standard_normal((48, 2)) + [1.5, 0.7] * LABELS[:, None])
LATER = 6 * np.exp(RNG.standard_normal((30, 2)) + [1.5, 0.7] * LATER_LABELS[:, None])  # in other units
FITTED = np.arange(4, 48)


@pytest.fixture(scope="module")
def locked():
    """Two of its first specimens are excluded, one has no class and one lacks a value; so does a later one."""
    points, labels, later = POINTS.copy(), LABELS.copy(), LATER.copy()
    points[2, 0], labels[3], later[0, 0] = np.nan, NO_CLASS, np.nan
    met = StoppingRule(rms=0.2, class_rms=0.2, error=0.5, class_error=0.6, batch=20)
    study = study_of(points, labels, classifiers=("obc", "logistic"), stopping=met, prevalence=0.1)
    study = replace(edits.exclude(study, [0, 1], "clotted"), columns=(Column("IL6"), Column("CRP")))
    study = set_cut_off(replace(study, selection=Selection((0,))), CutOffRule("youden"))
    study = lock(set_panel(study, "both", [0, 1]), date(2025, 3, 4))
    return edits.add_points(study, [0, 1], later, LATER_LABELS, Origin.IMPORTED)


@pytest.fixture(scope="module")
def cut():
    """Youden's, by trying every gap."""
    values, sick = POINTS[FITTED, 0], LABELS[FITTED] == 1
    cuts = (np.sort(values)[1:] + np.sort(values)[:-1]) / 2
    merits = np.array([np.mean(values[sick] > each) + np.mean(values[~sick] < each) for each in cuts]).round(9)
    (best,) = cuts[merits == merits.max()]
    return best


@pytest.fixture(scope="module")
def whole(locked, tmp_path_factory):
    path = tmp_path_factory.mktemp("diagnostic") / "report.pdf"
    study = replace(locked, report=changed(locked.report, paper="Letter"))
    finished(export_report(study, path, supplement=beside(path)))
    return pages(path) + pages(beside(path))


def between(text, start, end):
    return text[text.index(start) : text.index(end, text.index(start))]


@pytest.mark.slow
def test_page_one_has_the_rule_and_the_validation_with_its_warning(whole, cut):
    first, values, sick = whole[0], LATER[1:, 0], LATER_LABELS[1:] == 1
    printed = float(re.search(r"Call a specimen 'disease' if IL6 is above (\S+), and 'control' otherwise", first)[1])
    assert printed == pytest.approx(cut, rel=0.01) and "chosen by Youden's index" in first
    assert f"In validation, {np.sum((values > cut) != sick)} of 29 were." in first
    area = stats.mannwhitneyu(values[sick], values[~sick]).statistic / sick.sum() / (~sick).sum()
    assert f"specificity {np.mean(values[~sick] < cut):.0%} (" in first and "the markers have shifted" in first
    expected = [f"Specificity {np.mean(values[~sick] < cut):.0%} (", f"AUC {area:.2f} (", "prevalence of 10%"]
    expected += ["ROC curves, training and validation", "Calibration in validation"]
    section = between(" ".join(whole), "3 Validation", "4 Accuracy")
    assert [each for each in expected if each not in section] == []


@pytest.mark.slow
def test_the_sections_come_in_a_papers_order_with_the_prior_in_the_supplement(whole):
    headings = ["1 Methods", "2 Specimens", "3 Validation", "4 Accuracy", "5 The model", "6 Figures", "7 Panels"]
    headings += ["8 Single markers", "9 Net benefit", "10 Limitations", "S1 Sources", "Prior and posterior"]
    places = [" ".join(whole).index(each) for each in headings]
    assert places == sorted(places) and whole[1].startswith(headings[0])


def test_the_flow_accounts_for_every_specimen(locked, cut):
    made, tested = flows_of(locked, results_of(locked))
    assert made.start == ["78 specimens in the study"] and made.kept == ["44 analysed", "control: 22", "disease: 22"]
    reasons = ["Excluded: 2", "With no class: 1", "Lacking a value: 1", "Kept for validation: 30"]
    assert made.left_out == ["34 left out or set aside", *reasons] and tested.left_out[0] == "1 left out"
    for flow, values, labels in ((made, POINTS[FITTED, 0], LABELS[FITTED]), (tested, LATER[1:, 0], LATER_LABELS[1:])):
        for box, called, call in zip(flow.ends, (values > cut, values < cut), ("positive", "negative"), strict=True):
            sick = labels[called].sum()
            assert box == [f"{called.sum()} called {call}", f"disease: {sick}", f"control: {called.sum() - sick}"]


@pytest.mark.slow
def test_medians_and_quartiles_are_of_each_set_of_specimens_by_class(whole):
    sets = {
        "specimens analysed, by": (POINTS[FITTED], LABELS[FITTED]),
        "validation specimens, by": (LATER[1:], LATER_LABELS[1:]),
    }
    for title, (points, labels) in sets.items():
        row = between(between(" ".join(whole), title, "Median (lower"), "IL6", "CRP")
        expected = [np.percentile(points[labels == label, 0], [50, 25, 75]) for label in (0, 1)]
        assert list(map(float, re.findall(r"[\d.]+", row.removeprefix("IL6")))) == pytest.approx(
            np.ravel(expected), rel=0.005
        )


@pytest.mark.slow
def test_the_methods_cover_all_that_was_done_and_each_number_leads_to_its_reference(whole):
    text = " ".join(whole)
    methods, listed = between(text, "1 Methods", "2 Specimens"), between(text, "References", "report: supplement")
    expected = ["corrected, class by class", "made again in every fold", "prevalence of 10%, which moved no threshold"]
    expected += ["left out 3 further specimens", "left out 1 specimen that lacked a value", "'both' (IL6 and CRP)"]
    expected += ["locked on 2025-03-04", "unchanged to 29 specimens", "That found a shift.", "Laplace"]
    assert [each for each in expected if each not in methods] == []
    authors = {int(number): author for number, author in re.findall(r"\[(\d+)\] (\w+)", listed)}
    cited = [int(number) for numbers in re.findall(r"\[([\d, ]+)\]", methods) for number in numbers.split(",")]
    assert list(dict.fromkeys(cited)) == list(authors) == list(range(1, len(authors) + 1))
    sources = {"Youden's index": "Youden", "DeLong's interval": "DeLong", "Hochberg's": "Benjamini"}
    sources |= {"Whitney test": "Mann", "Wilson's intervals": "Wilson", "optimal Bayesian classifier": "Dalton"}
    assert {words: authors[int(re.search(rf"{words} \[(\d+)\]", methods)[1])] for words in sources} == sources


def test_the_methods_name_the_ranking_and_nothing_that_was_not_done(tmp_path):
    study = replace(study_of(POINTS, LABELS), selection=Selection((0, 1), 1))
    text = report_text(only(study, "methods"), tmp_path / "methods.html")
    assert "Kruskal" in text and REFERENCES["ambroise"] in text and "There was no validation" in text
    assert "own rule was used: “Call a specimen 'disease' if Marker 1 is" in text
    assert [
        each for each in ("ANOVA", "Youden", "Benjamini", "Brier", "panels", "locked", "Odds") if each in text
    ] == []


@pytest.mark.slow
def test_when_to_stop_is_left_out_of_page_one_and_everywhere_else(tmp_path):
    study = study_of(POINTS, LABELS)
    results = results_of(study)
    verdict, reason = results.verdict, verdict_reason(results)
    path = tmp_path / "report.html"
    finished(export_report(only(study, *set(SECTIONS) - {"stopping"}), path, supplement=beside(path)))
    text = " ".join(pages(path) + pages(beside(path)))
    assert verdict.code == "continue" and "Sensitivity to the prior" in text
    assert [each for each in (*VERDICT_TITLES.values(), reason, "erdict", "stopping") if each in text] == []


def numbers_in(cell):
    return {
        int(each)
        for low, high in re.findall(r"(\d+)[a-g]?(?:–(\d+))?", cell)
        for each in range(int(low), int(high or low) + 1)
    }


def checklist_of(study, path):
    """The rows of the items that are covered, and of those that are left."""
    supplement_text(study, path)
    tables = re.findall(r"<tbody>(.*?)</tbody>", path.read_text("utf-8"), re.DOTALL)[-2:]
    return ([re.findall(r"<td>(.*)</td>", row) for row in table.split("</tr>")[:-1]] for table in tables)


@pytest.mark.slow
def test_the_checklist_has_every_item_and_claims_only_what_this_report_holds(locked, tmp_path):
    covered, left = checklist_of(only(locked, "data", "validation", "checklist"), tmp_path / "some.html")
    for column, count in ((1, 30), (2, 27)):
        assert set().union(*(numbers_in(row[column]) for row in covered + left)) == set(range(1, count + 1))
    places = {(stard, tripod): where for _, stard, tripod, where, _ in covered}
    assert places["19", "20a"] == "Section 1" and places["–", "20c"] == "Section S2"
    assert places["–", "22"] == "Page one" and {"14", "18"} <= {row[1] for row in left}

    # No sentence or table can hold the OBC on two markers.
    covered, left = checklist_of(only(study_of(POINTS, LABELS), "checklist"), path := tmp_path / "none.html")
    assert {row[3] for row in covered} == {"Page one"} and {"20a", "22"} <= {row[2] for row in left}
    assert "supply the calculator" in pages(path)[0] and "20c" not in {row[2] for row in left}


@pytest.mark.slow
def test_python_writes_the_report_of_three_classes_with_a_test_set(tmp_path):
    classes, later_classes = np.array(["a", "b", "c"])[np.arange(48) % 3], np.array(["a", "b", "c"])[np.arange(30) % 3]
    points, later = (np.log(each) + 4 * (np.arange(len(each)) % 3)[:, None] for each in (POINTS, LATER / 6))
    met = {"rms": 0.2, "class_rms": 0.2, "batch": 20}
    analysis = analyze(points, classes, classifiers=["lda"], estimators=[], stopping=met, test=(later, later_classes))
    analysis.save_report(tmp_path / "report.docx")
    analysis.save_supplement(tmp_path / "rest.docx")
    text = " ".join(pages(tmp_path / "report.docx") + pages(tmp_path / "rest.docx"))
    called = analysis.predict(later)
    rows = [
        f"{true} " + " ".join(str(np.sum(called[later_classes == true] == each)) for each in "abc") for true in "abc"
    ]
    assert f"Calls in validation True class called a called b called c {' '.join(rows)}" in text
    assert "Equation of linear discriminant analysis" in text and "in Python, gives the same numbers" in text
