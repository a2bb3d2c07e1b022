"""Each table here must give what its clean twin does, or else a question."""

import csv

import numpy as np
import pandas as pd
import pytest

from bayesgui import InputError, Study
from bayesgui._export.anonymity import anonymous

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ff]inding")
QUICK = {"classifiers": ["obc"], "estimators": []}


def serum(seed=0, count=40, markers="ABC"):
    rng, is_case = np.random.default_rng(seed), np.arange(count) % 2
    values = {name: np.exp(rng.normal(2 + 0.5 * is_case, 0.5)).round(3) for name in markers}
    return {"id": [f"s{seed}-{row}" for row in range(count)], "group": np.array(["control", "case"])[is_case], **values}


def counts(genes, seed=0, depth=2.0):
    """Noise, with the cases sequenced more deeply."""
    rng, table = np.random.default_rng(seed), serum(seed, markers="")
    depths = rng.lognormal(0, 0.2, 40) * np.where(table["group"] == "case", depth, 1)
    means = np.exp(np.random.default_rng(0).normal(4, 1.3, genes))
    return table | {
        f"g{at}": rng.poisson(mean * depths * rng.gamma(20, 0.05, 40)) * 1.0 for at, mean in enumerate(means)
    }


def result_of(table, **options):
    return Study.open(table, **QUICK, **options).analyze().to_dict()


def error_of(table, **options):
    return result_of(table, **options)["headline"]["error"]


@pytest.mark.parametrize(("low", "other"), [("<7 pg/ml", "{}"), ("ND (<7)", "{}"), ("<7", "{} H*"), ("<7", "{} mg/L")])
def test_a_cell_with_a_remark_or_a_unit_is_its_number(low, other):
    table = serum()
    clean, written = (
        table | {"A": [limit if value < 7 else form.format(value) for value in table["A"]]}
        for limit, form in (("<7", "{}"), (low, other))
    )
    assert error_of(written) == error_of(clean)


def test_a_first_row_with_only_a_limit_and_its_unit_is_no_row_of_units(tmp_path):
    table = serum(markers="A")
    rows = [f"{name},{group},{value}" for name, group, value in zip(*table.values(), strict=True)]
    (tmp_path / "serum.csv").write_text("\n".join(["id,group,A", "first,Control,<7 pg/ml", *rows]))
    assert result_of(tmp_path / "serum.csv")["classes"]["control"]["n"] == 21


def test_cells_in_two_units_are_a_question():
    table = serum()
    table["A"] = [f"{value} {'mg/L' if row % 3 else 'ng/ml'}" for row, value in enumerate(table["A"])]
    with pytest.raises(InputError, match="A is given in mg/L and ng/ml"):
        error_of(table)


def test_doses_that_name_the_classes_keep_their_unit():
    table = serum()
    table["group"] = np.where(table["group"] == "case", "10 mg/L", "2 mg/L")
    assert set(result_of(table)["classes"]) == {"10 mg/L", "2 mg/L"}


@pytest.mark.parametrize("levels", [("Young (<50)", "Old (>=50)"), ("<4 ng/mL", ">4 ng/mL")])
def test_ranges_that_name_groups_stay_categories(levels):
    table = serum() | {"Band": np.repeat(levels, 20)}
    (band,) = (column for column in Study.open(table)._snapshot.features if column.name == "Band")
    assert set(band.levels) == set(levels)


def test_a_later_table_whose_cells_have_another_unit_is_refused():
    def written(table, unit, count=40):
        return {name: cells[:count] for name, cells in (table | {"A": [f"{a} {unit}" for a in table["A"]]}).items()}

    study = Study.open(written(serum(), "mg/L"), **QUICK)
    assert study.predict(written(serum(1), "mg/l", 4))["class"] == study.predict(serum(1))["class"][:4]
    with pytest.raises(InputError, match="'A' is in nmol/L"):
        study.predict(written(serum(1), "nmol/L"))


def test_ids_keep_what_looks_like_a_unit_or_a_telephone_number():
    table = serum()
    for heading, ids in (
        ("id", [f"{row} OD" for row in range(40)]),
        ("Unit ID", [f"W{123423000000 + row}" for row in range(40)]),
    ):
        named = {heading: ids} | {name: cells for name, cells in table.items() if name != "id"}
        assert Study.open(named, id=heading)._snapshot.specimens.names.tolist() == ids


def test_new_specimens_at_the_assays_floor_are_not_taken_for_old_ones():
    def floored(table):
        return table | {name: np.where(np.arange(40) < 6, 0.5, table[name]) for name in "ABC"}

    study = Study.open(floored(serum()), **QUICK)
    assert len(study.add(floored(serum(1)))._snapshot.specimens) == 80
    renamed = floored(serum()) | {"id": [f"x{row}" for row in range(40)]}
    assert len(study.add(renamed)._snapshot.specimens) == 40


def test_amounts_to_three_digits_are_no_counts():
    table = counts(30)
    rng = np.random.default_rng(0)
    table |= {name: [float(f"{2 * (value + rng.random()):.3g}") for value in table[name]] for name in list(table)[2:]}
    assert error_of(table) < 0.2


def test_one_stray_fraction_does_not_hide_counts():
    table = counts(120)
    table["g0"][0] += 0.5
    assert [decision["code"] for decision in result_of(table)["decisions"]] == ["raw_counts", "rarefied"]


@pytest.mark.slow
@pytest.mark.parametrize(("genes", "fraction"), [(30, 0), (120, 0.3)])
def test_what_may_be_counts_is_asked_about_only_if_a_class_has_more(genes, fraction):
    def table(depth, seed=0):
        drawn = counts(genes, seed, depth)
        return drawn | {f"g{at}": drawn[f"g{at}"] + fraction * (np.arange(at, at + 40) % 3 > 0) for at in range(genes)}

    assert result_of(table(1))["decisions"] == []
    with pytest.raises(InputError, match="look like counts"):
        error_of(table(2))
    assert np.mean([error_of(table(1.6, seed), answers={"raw_counts": "yes"}) for seed in range(4)]) > 0.38


def test_whole_intensities_with_a_unit_are_no_counts():
    table = {f"{name} (MFI)" if name[1].isdigit() else name: cells for name, cells in counts(120).items()}
    assert error_of(table) < 0.1


def test_a_failed_library_trains_nothing_and_gets_no_call():
    table, new = counts(120), counts(120, 1)
    for cells in (table, new):
        for at in range(120):
            cells[f"g{at}"][0] //= 300
    study = Study.open(table, **QUICK)
    assert study.analyze().to_dict()["classes"]["control"]["n"] == 19
    calls = study.lock().predict(new)["class"]
    assert [row for row, call in enumerate(calls) if call is None] == [0]


def test_lab_numbers_from_a_block_for_each_class_are_a_question():
    table, rng = serum(), np.random.default_rng(0)
    table["Ref"] = rng.choice(1000, 40, replace=False) + np.where(table["group"] == "case", 5000, 1000)
    with pytest.raises(InputError, match="Ref looks like a serial number"):
        error_of(table)


def test_measurements_crossed_with_samples_are_not_specimens_for_want_of_a_sheet():
    rng = np.random.default_rng(0)
    rows = [(f"lipid {at}", "PE" if at % 2 else "PG", f"S{run}", at) for at in range(20) for run in range(16)]
    table = dict(zip(("Moiety", "Family", "Replicate"), zip(*rows, strict=True), strict=False))
    table["Area"] = [round(rng.lognormal(row[3] / 3), 2) for row in rows]
    with pytest.raises(InputError, match="Add a sample sheet"):
        error_of(table)


def test_a_sheet_whose_gaps_were_filled_and_ids_changed_is_not_counted_twice():
    whole = serum(markers="ABCD")
    gaps = {name: np.where(np.arange(40) % 4 == at, np.nan, whole[name]) for at, name in enumerate("ABC")}
    renamed = whole | {"id": [f"x{row}" for row in range(40)]}
    grown = Study.open(whole | gaps, **QUICK).add(renamed, known_rows="update")
    assert grown.analyze().to_dict()["headline"]["error"] == error_of(whole)


def test_a_pilots_specimens_never_validate():
    study = Study.open(serum(), pilot=serum(1), **QUICK).lock()
    assert study.add(serum(1)).analyze().to_dict().get("validation") is None
    assert study.add(serum(2)).analyze().to_dict()["validation"]["n"] == 40


@pytest.mark.slow
def test_a_pilots_replicates_count_once_and_its_codes_are_missing():
    pilot = serum(1)
    tripled = {name: np.tile(cells, 3) for name, cells in pilot.items()}
    tripled["patient"] = tripled.pop("id")
    assert result_of(serum(), pilot=tripled)["pilot"]["worth"] == pytest.approx(
        result_of(serum(), pilot=pilot)["pilot"]["worth"]
    )
    coded, blank = (pilot | {"A": np.r_[[cell] * 5, pilot["A"][5:]]} for cell in (999, np.nan))
    assert error_of(serum(), pilot=coded) == error_of(serum(), pilot=blank)


def test_an_export_does_not_replace_the_table(tmp_path):
    path, table = tmp_path / "serum.csv", serum()
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([table, *zip(*table.values(), strict=True)])
    before = path.read_bytes()
    with pytest.raises(InputError, match="the study was read from"):
        Study.open(path, **QUICK).export(numbers=path)
    assert path.read_bytes() == before


@pytest.mark.slow
def test_no_doctor_is_named_and_no_remark_keeps_a_contact(tmp_path):
    table = serum() | {"Seen by": ["Dr Aaa", "Dr Aaa", "Dr Bbb", "Dr Bbb"] * 10}
    table["Notes"] = ["ring 020 7946 0001 or a@example.org by 2024-01-31 10:30", *[""] * 39]
    Study.open(table, **QUICK).export(report=tmp_path / "report.html").save(tmp_path / "study.bayes")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "person 2" in report
    assert "Dr Bbb" not in report
    assert "ring … or … by 2024-01-31 10:30" in (tmp_path / "study.bayes").read_text("utf-8")


def test_numbering_the_operators_changes_no_result():
    rng = np.random.default_rng(0)
    table = serum() | {"Operator": rng.choice(["Zoe", "Bob", "Al", "Mo"], 40), "sex": rng.choice(["F", "M"], 40)}
    study = Study.open(table, batches="Operator", **QUICK)
    hidden = Study(anonymous(study._snapshot)).analyze()
    assert "Zoe" not in str(hidden)
    assert hidden.table("adjustment") == study.analyze().table("adjustment")


def test_an_analysis_of_a_table_takes_a_frame_by_its_names():
    table = serum() | {"age": np.arange(40) % 17 + 40}
    study, frame = Study.open(table, **QUICK), pd.DataFrame(table)
    analysis = study.analyze()
    assert analysis.predict(frame[["C", "A", "B"]]).tolist() == study.predict(table)["class"]
    assert analysis.predict(frame).tolist() == study.predict(table)["class"]
    with pytest.raises(InputError, match="no column 'B'"):
        analysis.predict(frame[["C", "A"]])
