import base64
import os
import pickle
import re
import shlex
import sys
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

import pytest
from making import gaussian_sample, study_of
from pypdf import PdfReader
from reports import beside, only, pages, report_text, supplement_text

from bayesgui._analysis.extras import EXTRAS, compute_extra
from bayesgui._errors import InputError
from bayesgui._export.drawing.fonts import Fonts
from bayesgui._export.report import SECTIONS, export_report
from bayesgui._jobs import finished
from bayesgui._presenting.protocol import run_table
from bayesgui._presenting.report.checked_estimate import COVERAGE
from bayesgui._presenting.report.supplement import quoted
from bayesgui._presenting.sentences import CITATION
from bayesgui._study import edits
from bayesgui._study.prior import UniformBins

ROOT = Path(__file__).parents[2]
COMMAND = ("bayesgui", "analyze", "my $plate; 'one'.csv")


@pytest.fixture(scope="module", params=["pdf", "docx", "html"])
def whole(request, study, run, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / f"report.{request.param}"
    job = export_report(replace(study, runs=(run.to_stored(),)), path, COMMAND, supplement=beside(path))
    steps = [step for step in job if step]
    shares = [step.share for step in pickle.loads(pickle.dumps(steps))]
    assert shares == sorted(shares) and shares[-1] == 1
    return path


@pytest.mark.slow
def test_page_one_gives_the_answer_and_the_verdict_of_json(whole, printed):
    first = pages(whole)[0]
    found = re.search(r"About (\d+) in 100 new specimens would be misclassified, plausibly (\d+) to (\d+)", first)
    headline = printed["headline"]
    assert list(map(int, found.groups())) == [round(100 * each) for each in (headline["error"], *headline["interval"])]
    assert printed["stopping"]["reason"] in first
    assert all(warning["message"] in first for warning in printed["warnings"])


@pytest.mark.slow
def test_the_tables_give_the_numbers_of_json(whole, printed):
    text = " ".join(pages(beside(whole)))
    for name, each in printed["classifiers"].items():
        assert f"{name.upper()} {each['error']:.0%} {each['rms']:.1%}" in text
        assert "{error:.1%} ± {rms:.1%}".format(**each["estimators"]["cv"]) in text
    for true, row in printed["classifiers"]["obc"]["confusion"].items():
        assert f"{true} {row['disease']} {row['control']}" in text  # called positive, then negative


@pytest.mark.slow
def test_every_section_is_there_with_what_a_reviewer_asks_for(whole, study, results, run):
    text = " ".join(pages(whole) + pages(beside(whole)))
    crossing = finished(compute_extra("history", study, results)).first_crossing
    lacking = (
        "equations",
        "panels",
        "sizes",
        "validation",
        "covariates",
        "contrasts",
        "contrast-cautions",
        "overview",
        "grey-zone",
        "subgroups",
        "prognosis",
        "remark",
        "stopping",
    )
    expected = [
        *(title for key, title in SECTIONS.items() if key not in lacking),
        study.sources[0].checksum,
        "excluded: haemolysed 1 #5",
        "CRP is '<LOD' 1 #8",
        "#11 disease control",
        "#36 – disease",
        f"first held at {crossing} specimens",
        run_table(run).rows[0][2],
        "validation (5 folds)",  # the PDF may break "cross-validation"
        "seed 0",
        CITATION,
        "bayesgui analyze 'my $plate; ''one''.csv'" if sys.platform == "win32" else shlex.join(COMMAND),
        f"NumPy {version('numpy')}, SciPy {version('scipy')} and scikit-learn {version('scikit-learn')}",
    ]
    assert [each for each in expected if each not in text] == []


@pytest.mark.slow
def test_the_report_is_short_and_in_a_journals_voice_and_the_supplement_has_the_rest(whole, study):
    text, rest = " ".join(pages(whole)), " ".join(pages(beside(whole)))
    assert len(pages(whole)) <= 6 and re.findall(r"(?i)\byour?s?\b|flatter|\bluck|\de-\d", text + rest) == []
    assert "< 0.001" in text
    for each in (
        study.sources[0].checksum,
        "Monte Carlo precision",
        "Prior and posterior",
        "1 #5",
        "TRIPOD+AI",
        "Table S1.",
    ):
        assert each in rest and each not in text
    titles = dict(re.findall(r"Table (\d+)\. (\w+)", text))
    assert titles[re.search(r"and the specificity [^T]*\(Table (\d+)\)", text)[1]] == "Accuracy"


@pytest.mark.slow
def test_the_checked_estimate_is_written_up_as_ours_with_the_manuals_coverage(whole):
    rest, manual = " ".join(pages(beside(whole))), (ROOT / "docs/checked-estimate.md").read_text("utf-8")
    assert "devised for BayesGUI, and is not theirs" in rest and "BayesGUI's own" in " ".join(pages(whole))
    for (title, *figures), name in zip(
        COVERAGE.rows, ("825 studies", "160 specimens with 3", "60 specimens with 40"), strict=True
    ):
        cells = next(line for line in manual.splitlines() if line.startswith("|") and name in line).split("|")
        assert figures == [cells[at].strip(" *") for at in (2, 4, 5)] and " ".join([title.strip(), *figures]) in rest


@pytest.mark.parametrize(("lead", "is_described"), [("obc", True), ("logistic", False)])
def test_the_methods_describe_a_prior_only_for_a_classifier_that_has_one(study, tmp_path, lead, is_described):
    text = report_text(only(edits.configure(study, classifiers=(lead,)), "methods"), tmp_path / "methods.html")
    assert ("Gaussian" in text) == ("Wishart" in text) == is_described


@pytest.mark.parametrize(("count", "decimals"), [(30, 0), (3000, 1)])
def test_each_quantity_has_one_precision(tmp_path, count, decimals):
    points, labels = gaussian_sample(count)
    points[:, 1] += 4 * labels  # a narrow interval, beside the first marker's wide one
    study = edits.use_features(study_of(points, labels, classifiers=("lda",), estimators=()), [0])
    text = report_text(only(study, "diagnostics", "markers"), tmp_path / "r.html")
    assert {len(each) for each in re.findall(r"% \(\d+\.?(\d*)–", text)} == {decimals}
    assert {len(each) for each in re.findall(r" [01]\.(\d+) \(0\.[5-9]\d*–[01]\.\d+\) higher", text)} == {2 + decimals}


@pytest.mark.slow
@pytest.mark.skipif(
    not os.environ.get("CI") and bool(Fonts.covering("对照").missing), reason="needs a font with Chinese characters"
)
def test_names_with_symbols_stay_text_in_the_pdf(symbols, tmp_path):
    title = '#panic("x") *bold* $x$ <a> @b \\ ]'
    text = report_text(only(symbols, "data", title=title, author="_lab_ // 3"), tmp_path / "names.pdf")
    assert PdfReader(tmp_path / "names.pdf").metadata.title == title
    names = [title, "_lab_ // 3", *symbols.class_names, *symbols.feature_names]
    assert [name for name in names if name not in text] == []


@pytest.mark.slow
def test_html_is_one_file_in_which_names_stay_text(symbols, tmp_path):
    title = '<script>alert("x")</script> {{ 1 + 1 }}'
    text = report_text(only(symbols, "data", "figures", title=title), tmp_path / "names.html")
    assert [name for name in (title, *symbols.class_names, *symbols.feature_names) if name not in text] == []
    source = (tmp_path / "names.html").read_text(encoding="utf-8")
    assert "<script" not in source and "<b>" not in source
    flow, plot = (
        ElementTree.fromstring(base64.b64decode(link.removeprefix("data:image/svg+xml;base64,")))
        for link in re.findall(r'(?:src|href)="([^"]*)"', source)
    )
    assert set(symbols.class_names) <= set(plot.itertext())
    assert {f"{name}: 4" for name in symbols.class_names} <= set(flow.itertext())


def test_omitted_sections_are_neither_shown_nor_worked_out(study, tmp_path, monkeypatch):
    for extra_name in EXTRAS:
        monkeypatch.setitem(EXTRAS, extra_name, lambda *_: pytest.fail("an omitted section was worked out"))
    text = report_text(only(study, "methods"), tmp_path / "short.html")
    assert re.findall("<h2>(.*)</h2>", (tmp_path / "short.html").read_text("utf-8")) == [
        "1&ensp;Methods",
        "2&ensp;Limitations",
        "3&ensp;References",
    ]
    text += supplement_text(only(study, "methods"), tmp_path / "rest.html")
    assert "Save the study" in text and "bayesgui analyze" in text and "forecast" not in text


@pytest.mark.slow
def test_the_methods_say_what_was_really_done(make_study, tmp_path):
    study = make_study([f"gene {number}" for number in range(30)], count=20)
    study = edits.move(edits.delete(study, range(7, 20, 2)), [0], [0], [0.1])
    study = edits.configure(
        edits.select_top(study, 2), classifiers=("obc", "knn"), costs={"disease": {"control": 4}}, seed=7
    )
    text = report_text(only(study, "methods"), tmp_path / "methods.html")
    text += supplement_text(only(study, "comparison"), tmp_path / "rest.html")
    expected = [
        "disease (n = 3)",
        "chosen from 30 candidates",
        "10 runs of stratified 3-fold",
        "3 folds, not 5",
        "k = 5",
        "4 for calling disease control",
        "1 edited",
        "seed 7",
    ]
    assert [each for each in expected if each not in text] == []


def test_a_discrete_model_is_reported_as_one(make_study, tmp_path):
    study = edits.configure(make_study(["IL6"]), prior=UniformBins())
    study = only(study, "prior", "roles", "methods")
    text = report_text(study, tmp_path / "bins.html") + supplement_text(study, tmp_path / "rest.html")
    assert "at most 3 bins" in text and "bin weights" in text
    assert "Wishart" not in text and SECTIONS["roles"] not in text


def test_a_long_table_repeats_its_headings_and_loses_no_row(make_study, tmp_path):
    study = edits.relabel(make_study(count=150), range(30, 150), -1)
    supplement_text(only(study, "specimens"), tmp_path / "long.pdf")
    later = pages(tmp_path / "long.pdf")
    assert len(later) > 2 and all("Specimen Class Called" in page for page in later)
    assert re.findall(r"#(\d+) –", " ".join(later)) == [str(number) for number in range(31, 151)]


def test_a_refused_or_cancelled_report_leaves_no_file(study, make_study, tmp_path):
    for name in ("report.odt", "gone/report.pdf"):
        with pytest.raises(InputError, match="cannot be written"):
            export_report(study, tmp_path / name)
    with pytest.raises(InputError, match="different names"):
        export_report(study, tmp_path / "one.pdf", supplement=tmp_path / "one.pdf")
    with pytest.raises(InputError, match="Add a second class"):
        finished(export_report(make_study(classes=("control",)), tmp_path / "report.pdf"))
    job = export_report(study, tmp_path / "report.pdf")
    assert next(job).share == 0 and next(job) is None
    job.close()
    assert not list(tmp_path.iterdir())


def test_commands_are_quoted_for_powershell():
    command = ["bayesgui", "--seed", "3", r"C:\lab\a.csv", "$x & it's", "1kb"]
    assert quoted(command, windows=True) == r"bayesgui --seed 3 C:\lab\a.csv '$x & it''s' '1kb'"


def test_the_papers_prior_cites_the_paper_and_the_figure_spells_out_its_boundaries(study, tmp_path):
    text = report_text(only(edits.use_preset(study, "medium"), "figures", "methods"), tmp_path / "report.html")
    (number,) = re.findall(r"prior of Dalton \[(\d+)\]", text)
    assert f"[{number}] {CITATION}" in text
    assert "OBC, optimal Bayesian classifier" in text.partition("2 Methods")[0]
