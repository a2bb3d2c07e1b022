import html

import numpy as np
import pytest
import scipy

from bayesgui import InputError, Study, analyze
from bayesgui._preparing.fates import known_classes
from bayesgui._presenting.charts.specimens import dot_chart
from bayesgui._study import edits

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ff]inding")
QUICK = {"classifiers": ["obc"], "estimators": []}


def cohort(seed, count=120, effect=1.0):
    rng = np.random.default_rng(seed)
    scores = rng.standard_normal((count, 2))
    events, lost = rng.exponential(60 * np.exp(-effect * scores[:, 0])), rng.uniform(1, 110, count)
    return {
        "id": [f"p{row}" for row in range(seed * count, (seed + 1) * count)],
        "status": np.where(events <= lost, "dead", rng.choice(["alive", "moved"], count)),
        "follow up": np.minimum(events, lost).round(2),
        "A": np.exp(scores[:, 0]).round(3),
        "B": (10 + scores[:, 1]).round(3),
    }


def opened(table, **options):
    given = {"time": "follow up", "horizon": 36, "positive_class": "dead", **QUICK}
    return Study.open(table, label="status", **given | options)


def test_the_groups_of_a_given_cut_off_are_scipys():
    table = cohort(0)
    found = opened(table, features=["A"], cut_off=1).analyze().to_dict()["prognosis"]
    times, is_dead, is_high = table["follow up"], table["status"] == "dead", table["A"] > 1
    high, low = (scipy.stats.CensoredData.right_censored(times[side], ~is_dead[side]) for side in (is_high, ~is_high))
    assert found["log_rank_p"] == pytest.approx(scipy.stats.logrank(high, low).pvalue)
    assert found["groups"][0]["risk"]["value"] == pytest.approx(scipy.stats.ecdf(high).cdf.evaluate(36))
    assert found["censored"] == np.sum(~is_dead & (times < 36))


def test_those_who_were_lost_are_not_counted_as_survivors():
    analysis = opened(cohort(1, 1500)).analyze()
    scores = scipy.stats.norm.ppf(np.linspace(0.001, 0.999, 999))
    risks = analysis.predict_proba(np.column_stack([np.full(999, np.nan), np.exp(scores), np.full(999, 10)]))
    at = list(analysis.to_dict()["classes"]).index("event")
    assert np.abs(risks[:, at] - (1 - np.exp(-36 / 60 * np.exp(scores)))).mean() < 0.03


@pytest.mark.slow
def test_a_best_cut_off_does_not_buy_its_p_value():
    p = [opened(cohort(seed, 60, 0), features=["A"], cut_off="youden").analyze().to_dict() for seed in range(30)]
    assert np.mean([(result["prognosis"]["log_rank_p"] or 1) < 0.05 for result in p]) <= 0.07


def test_a_negative_or_missing_time_is_listed_by_row():
    table = cohort(2)
    table["follow up"][[3, 7]] = -2, np.nan
    assert opened(table).analyze().to_dict()["skipped"] == [
        {"row": 4, "reason": "excluded: its follow-up time is -2"},
        {"row": 8, "reason": "excluded: its follow-up time is missing"},
    ]


@pytest.mark.parametrize(("horizon", "fault"), [(0.01, "had the event by"), (500, "were followed to")])
def test_a_horizon_is_refused_with_the_range_that_would_do(horizon, fault):
    with pytest.raises(InputError, match=f"{fault} {horizon}. Choose a horizon from") as refusal:
        opened(cohort(3), horizon=horizon)
    for end in str(refusal.value).partition("horizon from ")[2].split(". ")[0].rstrip(".").split(" to "):
        assert opened(cohort(3), horizon=float(end)).analyze().to_dict()["prognosis"]["n"] == 120


def test_a_follow_up_time_is_a_question():
    with pytest.raises(InputError, match="which class is the event, and by when"):
        Study.open(cohort(4, 300), label="status").analyze()


def test_a_lock_keeps_its_estimate_and_later_people_validate_it(tmp_path):
    study = opened(cohort(5))
    study.lock().add(cohort(6)).save(tmp_path / "study.bayes")
    before, after = study.analyze().to_dict(), Study.open(tmp_path / "study.bayes").analyze().to_dict()
    assert after["headline"]["error"] == before["headline"]["error"]
    assert after["prognosis"] == before["prognosis"]
    assert after["validation"]["prognosis"]["n"] == 120


@pytest.mark.slow
def test_the_report_has_the_follow_up_and_no_estimated_fate_is_exported(tmp_path):
    study = opened(table := cohort(7))
    study.export(report=tmp_path / "report.html", supplement=tmp_path / "more.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "The median follow-up was" in report
    assert "risks are overstated" in report
    assert "recorded as 'dead', by follow up = 36" in html.unescape(report)
    assert "Those counts are estimates" in report
    assert "REMARK" in (tmp_path / "more.html").read_text("utf-8")
    exported, is_dead = study.analyze().table("predictions")["class"], table["status"] == "dead"
    assert exported.count("event") == np.sum(is_dead & (table["follow up"] <= 36))
    assert exported.count(None) == np.sum(~is_dead & (table["follow up"] < 36))


def test_arrays_are_called_by_their_own_labels():
    table = cohort(8)
    X, y = np.column_stack([table["A"], table["B"]]), (table["status"] == "dead") * 2 + (table["status"] == "moved")
    analysis = analyze(X, y, time=table["follow up"], horizon=36, positive_class=2, **QUICK)
    assert analysis.predict([[20, 10], [0.05, 10]]).tolist() == [2, 0]


@pytest.mark.parametrize("name", ["days", "Months", "time", "Time (years)"])
def test_a_time_that_is_named_by_its_unit_is_no_marker(name):
    table = cohort(0, 200, 2)
    table[name], table["status"] = table.pop("follow up"), np.where(table["status"] == "dead", "dead", "alive")
    with pytest.raises(InputError, match="follow-up time"):
        Study.open(table, label="status", **QUICK).analyze()


def test_figures_and_tables_show_the_fate_by_the_horizon_and_not_the_last_status():
    table = cohort(2)
    is_case = (table["status"] == "dead") & (table["follow up"] <= 36)
    is_control = ~is_case & (table["follow up"] >= 36)
    analysis = opened(table).analyze()
    ticks = [label.get_text().replace("\n", " ") for label in analysis.figure("dots").axes[0].get_xticklabels()]
    assert set(ticks) == {f"event (n = {is_case.sum()})", f"no event (n = {is_control.sum()})"}
    study = opened(table)._snapshot
    names = np.array([*study.class_names, ""])[known_classes(study)]
    assert names.tolist() == np.where(is_case, "event", np.where(is_control, "no event", "")).tolist()


def test_a_hazard_ratio_is_per_doubling_only_of_what_doubles():
    table, rng = cohort(3), np.random.default_rng(0)
    table |= {"grade": rng.choice([0, 0.5, 1], 120, p=[0.8, 0.15, 0.05]), "narrow": 10 + table["A"] / 3}
    rows = opened(table, features=["A", "grade", "narrow"]).analyze().to_dict(["markers"])["markers"]
    assert [row["name"] for row in rows if row["hazard_ratio"]["per"] == "doubling"] == ["A"]


def test_a_forecast_gives_no_number():
    forecast = opened(cohort(4, effect=2)).analyze().to_dict(["forecast"])["forecast"]
    assert forecast["unavailable"]
    assert "lost to follow-up" in forecast["summary"]


def risk_of(study):
    return study.analyze().to_dict()["prognosis"]["risk"]["value"]


@pytest.mark.parametrize(("written", "cap"), [("{}+", 0), (">{}", 60)])
def test_a_time_that_is_written_as_a_lower_bound_is_censored_there(written, cap):
    table = cohort(5, effect=1.5)
    times, is_dead = table["follow up"], table["status"] == "dead"
    is_open = times > cap if cap else ~is_dead & (np.arange(120) % 2 == 0)
    cells = [written.format(cap or time) if is_so else str(time) for time, is_so in zip(times, is_open, strict=True)]
    assert risk_of(opened(table | {"follow up": cells})) == pytest.approx(risk_of(opened(table)))


def test_a_code_among_the_times_is_no_time():
    table = cohort(5)
    coded, blank = (table | {"follow up": np.r_[[cell] * 12, table["follow up"][12:]]} for cell in (999, np.nan))
    assert risk_of(opened(coded)) == pytest.approx(risk_of(opened(blank)))


def test_a_batch_in_days_is_asked_about():
    batch = cohort(6)
    with pytest.raises(InputError, match=r"follow up is about \d\d times"):
        opened(cohort(5)).add(batch | {"follow up": 30 * batch["follow up"]})


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new", "answer"), [("moved", "lost", "yes"), ("dead", "Deceased", "no")])
def test_a_new_status_is_asked_about_and_then_counts_as_the_old_one(old, new, answer):
    study, batch = opened(cohort(5)), cohort(6)
    renamed = batch | {"status": np.where(batch["status"] == old, new, batch["status"])}
    with pytest.raises(InputError, match=f"'{new}' is new to the study"):
        study.add(renamed)
    assert risk_of(study.add(renamed, answers={new: answer})) == pytest.approx(risk_of(study.add(batch)))


def test_a_row_for_each_visit_is_refused():
    last = cohort(5)
    first = last | {"status": np.full(120, "alive"), "follow up": last["follow up"] / 2, "B": last["B"] + 0.5}
    with pytest.raises(InputError, match="Give each person one row"):
        risk_of(opened({name: np.concatenate([first[name], last[name]]) for name in last}))


def test_an_event_that_is_plain_from_its_name_need_not_be_named():
    table = cohort(5)
    table["status"] = np.where(table["status"] == "dead", "dead", "alive")
    assert risk_of(opened(table, positive_class=None)) == pytest.approx(risk_of(opened(table)))


def test_a_dot_plot_has_a_column_for_late_events_though_nobody_is_censored():
    study = opened(cohort(2))._snapshot
    event = study.position_of_class("event")
    study = edits.delete(study, study.specimens.keys[study.specimens.labels != event])
    assert {name for _, name in dot_chart(study, 1, False).x_ticks} == {"event", "no event"}
