import re
import shlex

import numpy as np
import pytest

from bayesgui import Study
from bayesgui._analysis.pipeline import whole_results
from bayesgui._jobs import finished, returned
from bayesgui._presenting.report.content import Paragraph, ReportInputs, isolated
from bayesgui._presenting.report.sections import REPORT
from bayesgui._presenting.report.supplement import _in_lines

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ff]inding")
# Read from the text itself, so that a claim which goes round `Claims` counts too.
CLAIM = re.compile(r"(?<!be )better than chance|(?<!to )exceeded|differed|separation holds|separates better")
DENIAL = re.compile(r"no evidence that the markers|not shown to be better than chance")


def study_of(seed, shift=0.0, **options):
    rng, count = np.random.default_rng(seed), 72
    labels = np.arange(count) % 2
    table = {
        "class": np.array(["control", "disease"])[labels],
        **{name: (10 + rng.standard_normal(count) + shift * labels).round(3) for name in "ABC"},
        "age": rng.integers(40, 80, count),
        "sex": rng.choice(["F", "M"], count),
        "cohort": np.repeat(["first", "second"], [48, 24]),
    }
    possible = {
        "prevalence": 0.3,
        "subgroups": ["sex"],
        "panels": {"one": ["A"], "two": ["B", "C"]},
        "validate_on": {"cohort": ["second"]},
        "cut_off": "youden",
        "select_top": 2,
    }
    chosen = {key: value for key, value in possible.items() if rng.random() < 0.5} | options
    return Study.open(table, label="class", classifiers=["obc"], estimators=[], **chosen)._snapshot


def sections_of(study):
    inputs, texts = ReportInputs(study, finished(whole_results(study)), None, None), {}
    for key in (key for key in REPORT if key not in ("figures", "sizes") and REPORT[key].applies(inputs)):
        returned(inputs.work_out(name for name in REPORT[key].extras(inputs) if name != "sizes"))
        texts[key] = " ".join(block.text for block in REPORT[key].write(inputs) if isinstance(block, Paragraph))
    return texts


@pytest.mark.slow
def test_reports_of_noise_seldom_claim_an_effect_and_never_contradict_themselves():
    claiming = 0
    for seed in range(60):
        texts = sections_of(study_of(seed))
        results = " ".join(text for key, text in texts.items() if key not in ("methods", "limitations", "references"))
        claiming += bool(CLAIM.search(results))
        assert not (DENIAL.search(results) and re.search(r"(?<!be )better than chance|(?<!to )exceeded", results))
    assert claiming <= 4


def test_a_real_effect_is_claimed_with_its_interval_and_the_validation_leads():
    texts = sections_of(study_of(0, 2, prevalence=0.3, validate_on={"cohort": ["second"]}))
    assert re.search(r"was better than chance: AUC [01]\.\d+ \(0\.\d+–", texts["validation"])
    assert "in validation exceeded" in texts["decision-curve"]
    assert list(texts).index("validation") < list(texts).index("diagnostics")


def test_no_protocol_is_claimed_where_there_was_none():
    methods = sections_of(study_of(1, 3))["methods"]
    assert "No sample size or stopping rule was recorded in advance." in methods
    assert "limits" not in methods


@pytest.mark.slow
def test_labels_and_units_reach_the_report_of_a_locked_study(tmp_path):
    values = 10 + np.random.default_rng(0).standard_normal((2, 30)) + np.arange(30) % 2
    table = {"class": ["control", "disease"] * 15, "il6_raw": values[0], "crp": values[1]}
    study = Study.open(table).lock().with_options(labels={"il6_raw": "Interleukin 6"}, units={"il6_raw": "pg/ml"})
    study.export(report=tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "Interleukin 6 (pg/ml)" in report
    assert "il6_raw" not in report


@pytest.mark.slow
def test_a_sentence_on_gaps_points_to_the_table_of_gaps(tmp_path):
    values = 10 + np.random.default_rng(0).standard_normal((2, 40)) + np.arange(40) % 2
    values[0, :6] = np.nan
    Study.open({"class": ["control", "disease"] * 20, "A": values[0], "B": values[1]}).export(
        report=tmp_path / "report.html"
    )
    text = re.sub(r"<[^>]+>", "", (tmp_path / "report.html").read_text("utf-8"))
    (number,) = re.findall(r"Table (\d)\.\s*Missing values", text)
    assert f"the values that they had (Table {number})" in text


def test_a_long_command_breaks_only_between_its_words():
    command = ["bayesgui", "analyze", "my study.csv", *["--validate-on", "sample-origin"] * 9]
    text = _in_lines(command, windows=False)
    assert max(map(len, text.splitlines())) <= 83
    assert shlex.split(text.replace("\\\n", "")) == command


def test_a_right_to_left_name_cannot_reorder_the_numbers_after_it():
    assert isolated("2 × חלבון דם + 3") == "2 × חלבון דם\u200e + 3"
