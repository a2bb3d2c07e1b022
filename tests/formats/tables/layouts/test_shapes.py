"""Tables whose shape says how they must be read, whatever their columns are called; and clinics' and makers' cells."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from bayesgui import InputError, Study
from bayesgui._fitting.sample import Sample
from bayesgui._formats.tables.grid import grid_of
from bayesgui._formats.tables.kind_names import kind_named
from bayesgui._formats.tables.layouts.summary_rows import summary_rows
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import read_table
from bayesgui._numerals import read_number
from bayesgui._preparing.matrix import matrix_of, recipes_of
from bayesgui._study.class_names import positive_position

IDS = [f"S{number}" for number in range(12)]
GROUPS = ["control", "disease"] * 6
SHEET = [("Sample", "Group"), *zip(IDS, GROUPS, strict=True)]
RNG = np.random.default_rng(0)
AMOUNTS = (np.exp(RNG.normal(8, 2, (60, 1))) * RNG.lognormal(0, 0.2, (60, 12))).round(2)  # features by specimens
QUICK = {"classifiers": ["obc"], "estimators": []}


@pytest.fixture(params=["comma", "semicolon", "workbook"])
def save(request, tmp_path):
    """Writes rows as a user might have saved them."""

    def write(rows, name="table"):
        if request.param == "workbook":
            with xlsxwriter.Workbook(path := tmp_path / f"{name}.xlsx") as book:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
            return path
        width, is_european = max(map(len, rows)), request.param == "semicolon"
        with (path := tmp_path / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            for row in rows:
                cells = [
                    str(cell).replace(".", ",") if is_european and isinstance(cell, float) else cell for cell in row
                ]
                csv.writer(file, delimiter=",;"[is_european]).writerow([*cells, *[""] * (width - len(row))])
        return path

    return write


def read(save, rows, sheet=None, **options):
    return read_table(save(rows), ReadOptions(sample_sheet=sheet and str(save(sheet, "sheet")), **options))


def values_of(table, name):
    return table.values[:, table.feature_names.index(name)]


def markers_of(table):
    return [column.name for column in table.features if column.role == "marker"]


def test_headings_that_are_one_short_are_moved_over_their_values(save):
    rows = [("Name", "Accession", *IDS), *((at + 1, f"G{at}", f"NM_{at}", *row) for at, row in enumerate(AMOUNTS))]
    assert values_of(read(save, rows, SHEET, names_column="Name"), "G3") == pytest.approx(AMOUNTS[3])
    rows = [("IL6", "CRP", "Group"), *zip(IDS, *AMOUNTS[:2], GROUPS, strict=True)]
    assert values_of(read(save, rows), "IL6") == pytest.approx(AMOUNTS[0])


def test_a_last_column_with_no_heading_moves_nothing_or_is_asked_about(save):
    rows = [("Sample", "IL6", "Group"), *zip(IDS, AMOUNTS[0], GROUPS, AMOUNTS[1], strict=True)]
    assert values_of(read(save, rows), "IL6") == pytest.approx(AMOUNTS[0])
    with pytest.raises(InputError, match="may not line up"):
        read(save, [("A", "B"), *zip(range(1, 13), AMOUNTS[0], GROUPS, strict=True)])


def long_rows(values, names):
    return [
        (name, assay, value, group)
        for assay, row in zip(names, values, strict=True)
        for name, value, group in zip(IDS, row, GROUPS, strict=True)
    ]


def test_ids_that_recur_crosswise_with_assays_are_one_specimen_each(save):
    table = read(save, [("Lauf", "Stoff", "Wert", "Group"), *long_rows(AMOUNTS[:4], "abcd")])
    assert table.ids == tuple(IDS)
    assert values_of(table, "c") == pytest.approx(AMOUNTS[2])


def test_the_ids_of_a_long_table_may_be_numbers_and_are_not_passed_over_for_a_date(save):
    rows = [
        (5000 + IDS.index(name), f"2024-03-{1 + IDS.index(name) // 4:02}", *rest)
        for name, *rest in long_rows(AMOUNTS[:4], "abcd")
    ]
    for options in ({}, {"long": ("Stoff", "Wert")}):
        table = read(save, [("Fall", "Entnahme", "Stoff", "Wert", "Group"), *rows], **options)
        assert values_of(table, "c") == pytest.approx(AMOUNTS[2])


def test_two_measures_of_each_assay_do_not_pass_for_two_markers(save):
    rng = np.random.default_rng(1)
    rows = [(*row, 3 * row[2]) for row in long_rows(rng.normal(9, 1, (3, 12)).round(2), ["xa", "xb", "xc"])]
    with pytest.raises(InputError, match="Each 'Lauf' has a row for each 'Gate'"):
        read(save, [("Lauf", "Gate", "Anteil", "Group", "Zahl"), *rows])


NUMBERED_SHEET = [("Sample", "Group"), *enumerate(GROUPS, start=1)]


def test_numbered_specimens_are_not_matched_to_a_column_that_counts_the_features(save):
    header = ("row ID", *(f"{number}.mzML Peak area" for number in range(1, 13)))
    rows = [header, *((number, *row) for number, row in enumerate(AMOUNTS, start=1))]
    assert values_of(read(save, rows, NUMBERED_SHEET), "4") == pytest.approx(AMOUNTS[3])
    assert len(read(save, [row[:-1] for row in rows], NUMBERED_SHEET).ids) == 11
    with pytest.raises(InputError, match="match both the headings and the column 'row ID'"):
        read(save, rows[:30], NUMBERED_SHEET)
    assert len(read(save, rows[:30], NUMBERED_SHEET, specimens_in="columns").features) == 29


def test_a_sheet_is_joined_to_the_column_of_its_own_heading_and_not_to_a_running_number(save):
    tubes = [5, 2, 8, 1, 4, 3, 12, 9, 6, 7, 11, 10]
    rows = [("No", "Tube", "IL6"), *zip(range(1, 13), tubes, AMOUNTS[0], strict=True)]
    expected = tuple(GROUPS[tube - 1] for tube in tubes)
    assert read(save, rows, [("Tube", "Group"), *NUMBERED_SHEET[1:]]).labels == expected
    with pytest.raises(InputError, match="Both 'No' and 'Tube' match"):
        read(save, rows, NUMBERED_SHEET)
    assert read(save, rows, NUMBERED_SHEET, id_column="Tube").labels == expected


def test_numbered_mice_are_not_matched_to_numbered_days(save):
    rows = [("Mouse", *(f"Day {day}" for day in range(1, 13))), *((at + 1, *AMOUNTS[at]) for at in range(10))]
    assert values_of(read(save, rows, NUMBERED_SHEET), "Day 2") == pytest.approx(AMOUNTS[:10, 1])


def test_analytes_above_a_repeated_heading_name_their_columns(save):
    rows = [("", "", "", "IL-6", "IL-8"), ("Type", "Well", "Description", "Obs Conc", "Obs Conc")]
    rows += [(f"X{at}", f"A{at}", name, *AMOUNTS[:2, at]) for at, name in enumerate(IDS)]
    table = read(save, rows, SHEET)
    assert values_of(table, "IL-8") == pytest.approx(AMOUNTS[1])
    assert table.ids == tuple(IDS)


def test_lists_that_adjoin_are_not_run_together(save):
    specimens = list(zip(IDS, GROUPS, AMOUNTS[0], strict=True))
    rows = [("ID", "Group", "IL6") * 2, *((*specimens[at], *specimens[at + 6]) for at in range(6))]
    with pytest.raises(InputError, match="2 tables"):
        read(save, rows)
    assert read(save, rows, block="2").ids == tuple(IDS[6:])


def test_a_second_well_belongs_to_the_specimen_named_beside_the_first(save):
    rows = [("Sample", "IL6", "CV%")]
    for name, first, second in zip(IDS, *AMOUNTS[:2], strict=True):
        rows += [(name, first, 3.5), ("", second, "")]
    table = read(save, rows, SHEET)
    assert table.labels == tuple(np.repeat(GROUPS, 2))
    assert markers_of(table) == ["IL6"]


def test_cell_lines_that_each_have_every_dose_are_subjects(save):
    values = np.random.default_rng(4).normal(50, 9, (20, 3)).round(1)
    rows = [
        (f"L{line}", dose, GROUPS[line % 2], values[line, at])
        for line in range(20)
        for at, dose in enumerate((0.1, 1, 10))
    ]
    assert read(save, [("Line", "Dose", "Group", "Viability"), *rows]).suspected == ("Line",)


def test_a_specimen_filled_in_with_its_class_mean_is_no_summary(save):
    rows = by_class({"S99": np.mean})
    assert read(save, rows).ids.count("S99") == 2


def test_unnamed_compounds_are_known_by_mass_and_time_and_their_maximum_is_no_specimen(save):
    header = ("Name", "MW", "RT", "Area (Max.)", *(f"Area: {name}" for name in IDS))
    rows = [(f"c{at}" * (at > 0), 100.5 + at, 2.5, max(row), *row) for at, row in enumerate(AMOUNTS)]
    table = read(save, [header, *rows], names_column="Name", headings="Area", label="", decimal=None)
    assert table.ids == tuple(IDS)
    assert table.feature_names[0].replace(",", ".") == "100.5 2.5"


def test_row_numbers_without_a_heading_are_not_specimen_one(save):
    header = ("", *(f"X{number}" for number in range(1, 13)))
    rows = [header, *((number, *row) for number, row in enumerate(AMOUNTS, start=1))]
    assert values_of(read(save, rows, NUMBERED_SHEET), "4") == pytest.approx(AMOUNTS[3])


def test_a_class_in_each_heading_does_not_multiply_the_measures(save):
    headings = [f"{measure}: {name}: {group}" for measure in ("Normalized", "Raw") for name, group in SHEET[1:]]
    rows = [("Accession", *headings), *((f"P{at}", *row, *(2 * row)) for at, row in enumerate(AMOUNTS))]
    assert values_of(read(save, rows, SHEET), "P3") == pytest.approx(AMOUNTS[3])


def by_class(summaries):
    """Three markers, with each class's rows together and followed by the `summaries` of them."""
    rows = [("Probe", "Gruppe", "a", "b", "c")]
    for first, group in enumerate(GROUPS[:2]):
        values = AMOUNTS[:3, first::2].T
        rows += [(name, group, *row) for name, row in zip(IDS[first::2], values, strict=True)]
        rows += [(title, group, *summary(values, axis=0).round(2)) for title, summary in summaries.items()]
    return rows


@pytest.mark.parametrize("summaries", [{"MW": np.mean, "Stabw": np.std, "Max": np.max}, {"Zusammen": np.sum}])
def test_rows_that_sum_up_a_class_are_known_by_their_values(save, summaries):
    rows = by_class(summaries)
    assert read(save, rows).ids == (*IDS[::2], *IDS[1::2])
    rows[1] = (*rows[1][:-1], "")  # struck out after the summaries were pasted in
    assert len(read(save, rows).ids) == 12


def test_no_specimen_of_coarse_or_skewed_values_is_taken_for_a_summary():
    rng = np.random.default_rng(2)
    for columns, decimals, spread in product((1, 2, 3, 8, 20), (0, 1, 3), (0.3, 2.5)):
        values = rng.lognormal(0, spread, (1500, columns)).round(decimals)
        grid = grid_of([[GROUPS[at % 2], *map(str, row)] for at, row in enumerate(values.tolist())])
        assert not summary_rows(grid, grid.numeric_columns()).any()


def test_a_pivot_tables_classes_head_their_blocks_and_its_total_is_no_marker(save):
    header, *rows = by_class({})
    rows = [(name, "" if at % 6 else group, *row, sum(row)) for at, (name, group, *row) in enumerate(rows)]
    table = read(save, [(*header, "Grand Total"), *rows])
    assert table.labels == tuple(sorted(GROUPS))
    assert markers_of(table) == ["a", "b", "c"]
    assert "Lipids" in markers_of(read(save, [(*header, "Lipids"), *rows]))


def test_the_reads_at_each_step_of_a_pipeline_are_no_taxa(save):
    counts = np.random.default_rng(3).poisson(np.geomspace(2, 900, 120), (12, 120))
    rows = [(*facts, 2 * sum(row), sum(row), *row) for facts, row in zip(SHEET[1:], counts.tolist(), strict=True)]
    taxa = [f"{number:x}asv" for number in range(120)]
    assert markers_of(read(save, [(*SHEET[0], "input", "nonchim", *taxa), *rows])) == taxa


def test_rows_that_could_be_assays_or_visits_are_a_question_whose_answers_work(save):
    rows = [("Lauf", "Art", "Wert", "Group"), *long_rows(RNG.normal(9, 1, (3, 12)).round(2), ["xa", "xb", "xc"])]
    with pytest.raises(InputError, match="Each 'Lauf' has a row for each 'Art'"):
        read(save, rows)
    assert markers_of(read(save, rows, long=("Art", "Wert"))) == ["xa", "xb", "xc"]
    assert len(read(save, rows, specimens_in="rows").ids) == 36


def test_replicates_under_any_heading_stay_rows(save):
    wells = (AMOUNTS[0] * RNG.normal(1, 0.01, (3, 12))).round(2)
    assert markers_of(read(save, [("Lauf", "Art", "IL6", "Group"), *long_rows(wells, ["xa", "xb", "xc"])])) == ["IL6"]


def test_a_molecules_transitions_are_no_replicates(save):
    transitions = [("PE 32:0", 551.5), ("PG 34:1", 281.3), ("PG 34:1", 255.2), ("PC 30:0", 184.1)]
    rows = [
        (molecule, name, mass, round(4 + RNG.random(), 2), AMOUNTS[row, at], 700 + at)
        for row, (molecule, mass) in enumerate(transitions)
        for at, name in enumerate(IDS)
    ]
    table = read(save, [("Peptide", "Replicate", "Product Mz", "Retention Time", "Area", "Background"), *rows], SHEET)
    assert table.labels == tuple(GROUPS)
    assert table.values[:, -4:] == pytest.approx(AMOUNTS[:4].T)


def test_the_workbenchs_fitted_concentration_is_read_without_its_calibrators(save):
    rows = [(name, "IL6", f"A{at}", "", 900 + at, AMOUNTS[0, at]) for at, name in enumerate(IDS)]
    rows[2] = ("S2", "IL6", "A2", "", 12, "NaN")
    header = ("Sample", "Assay", "Well", "Concentration", "Signal", "Calc. Concentration", "Calc. Conc. Mean")
    rows = [(*row, row[-1]) for row in [("STD1", "IL6", "B1", 100.5, 5000, 99.5), *rows]]
    table = read(save, [("Plate_1",), header, *rows], SHEET)
    assert not {"Signal", "Calc. Conc. Mean"} & set(table.feature_names)
    assert table.ids == tuple(IDS)
    assert np.delete(values_of(table, "IL6"), 2) == pytest.approx(np.delete(AMOUNTS[0], 2))
    assert list(table.odd_cells.values()) == ["below range"]


def alignment_table():
    about = {"Class": GROUPS, "File type": ["Sample"] * 12, "Injection order": range(1, 13), "Batch ID": [1] * 12}
    summaries = {"Batch ID": ["Average", "Average", "Stdev", "Stdev"]}
    above = [("",) * 5 + (title, *cells, *summaries.get(title, ["NA"] * 4)) for title, cells in about.items()]
    header = ("Alignment ID", "Average Rt(min)", "Average Mz", "Metabolite name", "Adduct type", "MS/MS spectrum")
    rows = [
        (at, round(1 + at / 7, 2), 100.5 + at, f"M{at}" if at % 2 else "Unknown", ["[M+H]+", "[M+Na]+"][at % 3 > 0],
         f"{at}.1:100 " * 5, *row, *row[:4])
        for at, row in enumerate(AMOUNTS)
    ]  # fmt: skip
    return [*above, (*header, *IDS, *GROUPS[:4]), *rows]


@pytest.mark.parametrize("sheet", [None, SHEET])
def test_rows_above_the_header_describe_the_specimens_and_their_averages_are_none(save, sheet):
    table = read(save, alignment_table(), sheet)
    assert (table.ids, table.labels) == (tuple(IDS), tuple(GROUPS))
    assert markers_of(table)[:2] == ["Unknown 0", "M1"]
    assert values_of(table, "M3") == pytest.approx(AMOUNTS[3])


def test_features_in_rows_are_never_taken_for_specimens(save):
    with pytest.raises(InputError, match="the specimens in the columns"):
        read(save, alignment_table()[4:])
    assert len(read(save, [row[:-4] for row in alignment_table()[4:]], specimens_in="rows").ids) == 60


def test_a_table_of_otus_asks_for_a_sheet_and_then_has_no_other_marker(save):
    counts = RNG.poisson(np.geomspace(900, 0.2, 40), (12, 40)).tolist()
    names = [f"Otu{number:03}" for number in range(40)]
    rows = [
        ("label", "Group", "numOtus", *names),
        *((0.03, name, 40, *row) for name, row in zip(IDS, counts, strict=True)),
    ]
    with pytest.raises(InputError, match="Add a sample sheet"):
        read(save, rows)
    table = read(save, rows, SHEET)
    assert (table.ids, table.labels, markers_of(table)) == (tuple(IDS), tuple(GROUPS), names)


def test_control_probes_and_totals_are_no_markers(save):
    names = [("Positive", "A"), ("Negative", "B"), ("Endogenous", "POS_A(128)"), ("Endogenous", "__no_feature")]
    names += [("Endogenous", f"Gene{at}") for at in range(10)] + [("Housekeeping", "ACTB")]
    rows = [(*name, *row) for name, row in zip(names, AMOUNTS.astype(int).tolist(), strict=False)]
    assert markers_of(read(save, [("Code Class", "Name", *IDS), *rows], SHEET)) == [name for _, name in names[4:]]


def test_a_sheet_that_is_mostly_numbers_keeps_its_header_and_its_best_ids(save):
    sheet = [("name", "Group", "Donor", "Replicate")]
    sheet += [(f"{62 + at // 2}_{1 + at % 2}", GROUPS[at // 2], 1 + at // 4, 62 + at // 2) for at in range(12)]
    headings = [f"D:/runs/{62 + at // 2}_Slot1-3_1_{2600 + at}.d" for at in range(12)]
    table = read(save, [("Protein", *headings), *((f"P{at}", *row) for at, row in enumerate(AMOUNTS))], sheet)
    assert table.labels == tuple(GROUPS[at // 2] for at in range(12))


def sequenced(seed, means, depths):
    rng, labels = np.random.default_rng(seed), np.arange(40) % 2
    counts = rng.poisson(
        np.outer(depths**labels * rng.lognormal(0, 0.1, 40), means) * rng.gamma(20, 0.05, (40, len(means)))
    )
    return {f"G{at}": column.tolist() for at, column in enumerate(counts.T)} | {
        "Group": np.array(GROUPS)[labels].tolist()
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("means", "depths"),
    [(np.geomspace(5, 3000, 150), 2), (np.geomspace(5, 3000, 150), 1.2), (np.geomspace(0.01, 400, 150), 6)],
)
def test_depth_alone_does_not_separate_the_classes(means, depths):
    study, new = (
        Study.open(sequenced(0, means, depths), **QUICK),
        [sequenced(seed, means, depths) for seed in range(1, 6)],
    )
    right = [np.equal(study.predict(table)["class"], table["Group"]).mean() for table in new]
    assert np.mean(right) < 0.6
    raw = study.with_options(normalise=None)
    assert np.mean([np.equal(raw.predict(table)["class"], table["Group"]).mean() for table in new]) > 0.65


@pytest.mark.slow
def test_a_fold_learns_its_own_depth_and_a_lock_keeps_the_one_that_it_had():
    table = sequenced(0, np.geomspace(5, 3000, 150), 3)
    totals = np.sum([counts for name, counts in table.items() if name != "Group"], axis=0)
    least, second = np.sort(totals)[:2]
    study = Study.open(table, select_top=2, **QUICK)
    sample = Sample.of(study._snapshot)
    fold = sample.part(np.flatnonzero(totals > least))
    assert (sample.recipes.depth, fold.recipes.depth) == (least, second)
    thinned = fold.recipes.single_values(np.arange(150)).sum(axis=1)
    assert thinned[totals > second].mean() == pytest.approx(second, rel=0.002)
    assert thinned[totals == least] == least
    assert f"over {least:,} counts" in str(study.analyze().to_dict()["decisions"])
    assert study.lock()._snapshot.locked.predictor.inputs.preparation.normalisation.depth == least


def test_sorting_the_genes_changes_no_thinned_count():
    table = sequenced(0, np.geomspace(0.5, 3000, 150), 3)
    thinned = []
    for columns in (table, dict(reversed(table.items()))):
        study = Study.open(columns, **QUICK)._snapshot
        thinned.append(matrix_of(study, features=study.positions_of(f"G{at}" for at in range(150))))
    assert thinned[0] == pytest.approx(thinned[1])


def test_counts_scaled_by_length_are_asked_about_and_then_thinned():
    table, rng = sequenced(0, np.geomspace(0.5, 3000, 1000), 3), np.random.default_rng(0)
    table |= {name: np.multiply(table[name], rng.uniform(0.8, 1.2, 40)).tolist() for name in list(table)[:-1]}
    with pytest.raises(InputError, match="look like counts"):
        Study.open(table, **QUICK).analyze()
    recipes = recipes_of(Study.open(table, answers={"raw_counts": "yes"}, **QUICK)._snapshot)
    assert recipes.single_values(np.arange(1000)).sum(axis=1) == pytest.approx(recipes.depth, rel=0.01)


@pytest.mark.slow
def test_rarefied_counts_keep_a_true_difference_and_their_calls_under_a_lock(tmp_path):
    table, new = (sequenced(seed, np.geomspace(5, 3000, 150), 3) for seed in (0, 1))
    for columns in (table, new):
        columns["G70"] = (np.array(columns["G70"]) * (1 + 2 * (np.arange(40) % 2))).tolist()
    study = Study.open(table, **QUICK)
    assert {"raw_counts", "rarefied"} <= {decision["code"] for decision in study.analyze().to_dict()["decisions"]}
    study.lock().save(tmp_path / "s.bayes")
    assert Study.open(tmp_path / "s.bayes").predict(new) == study.predict(new)
    assert np.equal(study.predict(new)["class"], new["Group"]).mean() > 0.85


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("13.2 H", 13.2),
        ("4 L", 4),
        ("13.2H", 13.2),
        ("7 (H)", 7),
        ("2.5↑", 2.5),
        ("１２．５", 12.5),
        ("12 %", 12),
        ("3H", None),
    ],
)
def test_a_clinics_flag_leaves_the_number(text, value):
    assert read_number(text, ".") == pytest.approx(np.nan if value is None else value, nan_ok=True)


def test_full_width_limits_and_flagged_whole_numbers_are_read_in_their_column(save):
    study = Study.open(save([("Level", "Group"), *zip(["＜8", "31H", *range(10, 20)], GROUPS, strict=True)]), **QUICK)
    means = [group["mean"][0] for group in study.analyze().to_dict()["classes"].values()]
    assert means == pytest.approx([np.mean([4, *range(10, 20, 2)]), np.mean([31, *range(11, 20, 2)])])


def percent_book(path, odd):
    with xlsxwriter.Workbook(path) as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0.0%"})
        sheet.write_row(0, 0, ("Ki-67", "Group"))
        for row, group in enumerate(GROUPS, 1):
            sheet.write_row(row, 0, (row / 20, group), percent)
        sheet.write(3, 0, odd)
    return path


def test_percentages_are_on_one_scale_or_a_question(tmp_path):
    assert read_table(percent_book(tmp_path / "t.xlsx", "15%")).values[:4, 0] == pytest.approx([0.05, 0.1, 0.15, 0.2])
    with pytest.raises(InputError, match="in percent too"):
        Study.open(percent_book(tmp_path / "t.xlsx", 15)).analyze()
    answered = Study.open(tmp_path / "t.xlsx", answers={"Ki-67": "yes"}, **QUICK).analyze().to_dict()
    assert answered["classes"]["control"]["mean"] == pytest.approx([30])


@pytest.mark.parametrize(("cells", "is_level"), [(("null", "present"), True), (("null", "M", "F"), False)])
def test_null_is_a_genotype_beside_its_opposite(save, cells, is_level):
    table = read(save, [("IL6", "Kind", "Group"), *zip(AMOUNTS[0], cells * 6, GROUPS, strict=False)])
    assert ("null" in table.features[1].levels) == is_level


def test_names_that_only_resemble_a_control_or_a_scale():
    assert positive_position(["Case", "DiarrhealControl", "NonDiarrhealControl"], None) == 0
    assert kind_named("NPX-binding protein (U/L)") == "amount"


@pytest.mark.parametrize(("scale", "kind"), [("NPX data", "log2"), ("Ct data", "ct"), ("Quantified data", "amount")])
def test_olinks_scale_is_in_one_cell_and_any_plate_may_warn(save, scale, kind):
    rows = [("QuantiFERON study", "NPX Signature"), (scale,), ("Assay", "IL6", "TNF", "Plate ID")]
    rows += [
        ("OlinkID", "OID00482", "OID05548"),
        *zip(IDS, *RNG.normal(12, 1, (2, 12)).round(2), "AB" * 6, strict=True),
    ]
    rows += [("Assay warning", "Warning", "Pass", "A"), ("Assay warning", "Pass", "Pass", "B")]
    table = read(save, rows, SHEET)
    assert [(column.name, column.kind) for column in table.features if column.role == "marker"] == [("TNF", kind)]


def test_xponents_controls_thin_counts_and_warnings_are_left_out_and_listed(save):
    names, header = ["Background0", "Mix-Standard01", *IDS], ("Location", "Sample", "IL6", "Total Events")
    medians = [(f"{at + 1}(1,A{at + 1})", name, 100.5 + at, 99) for at, name in enumerate(names)]
    counts = [(well, name, 20 if name == "S1" else 60, 99) for well, name, *_ in medians]
    rows = [("DataType:", "Median"), header, *medians, ("DataType:", "Count"), header, *counts]
    rows += [
        ("DataType:", "Warnings/Errors"),
        ("Location", "Status", "Message"),
        ("1,A3", "Warning", "A clog."),
        ("-- CRC --",),
    ]
    table = read(save, rows, SHEET)
    assert [bool(reason) for reason in table.exclusions] == [True, True, *[False] * 11]
    assert "S0" not in table.ids
    assert np.isnan(values_of(table, "IL6")).tolist() == [name == "S1" for name in table.ids]
    assert {"IL6 of S1", "S0"} <= {title for _, title, _ in table.skipped}


def test_a_data_frames_index_is_no_marker(tmp_path):
    columns = {
        "IL6": Array(AMOUNTS[0]),
        "Group": Array(GROUPS, DataType.string()),
        "__index_level_0__": Array(RNG.permutation(99)[:12]),
    }
    metadata = {"pandas": json.dumps({"index_columns": ["__index_level_0__"]})}
    write_parquet(Table.from_pydict(columns, metadata=metadata), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").feature_names == ("IL6",)


def test_small_files_that_swell_are_refused(tmp_path):
    texts = Array(["x" * 2**20] * 80, DataType.string())
    write_parquet(
        Table.from_pydict({"Note": texts}),
        tmp_path / "t.parquet",
        compression="zstd(3)",
        dictionary_page_size_limit=2**22,
    )
    with pytest.raises(InputError, match="too much"):
        read_table(tmp_path / "t.parquet")
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("document.json", json.dumps({"sheets": {"data": ["a"]}}))
        package.writestr("data/sheets/a/sheet.json", "[" + "[]," * 10**7 + "[]]")
    (tmp_path / "t.prism").write_bytes(file.getvalue())
    with pytest.raises(InputError, match="too much"):
        read_table(tmp_path / "t.prism")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_a_message(tmp_path):
    (path := tmp_path / "t.csv").write_text("IL6,Group\n" + "".join(map("{},{}\n".format, AMOUNTS[0], GROUPS)))
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "bayesgui", "analyze", path], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.stderr.endswith("The output could not be written: No space left on device.\n")


def test_a_record_that_gives_its_class_once_gets_one_call():
    rng = np.random.default_rng(5)

    def records(numbers):
        groups = [cell for number in numbers for cell in (GROUPS[number % 2], None)]
        values = rng.normal(9, 1, len(groups)).round(2).tolist()
        return {"record_id": np.repeat(numbers, 2).tolist(), "Group": groups, "IL6": values}

    assert len(Study.open(records(range(1, 13)), **QUICK).predict(records([30, 31]))["class"]) == 2


def test_a_table_to_predict_is_not_turned_for_want_of_its_classes(save):
    rows = [("ID", "IL6", "", "TNF", ""), ("ID", "Pre", "Post", "Pre", "Post"), *zip(IDS, *AMOUNTS[:4], strict=True)]
    table = read(save, rows, label="", features=("IL6 Pre", "TNF Post"))
    assert values_of(table, "TNF Post") == pytest.approx(AMOUNTS[3])


def test_people_whose_markers_rise_together_are_no_features_but_genes_in_two_groups_are(save):
    rows = [(f"P{at}", GROUPS[at % 2], *row) for at, row in enumerate(AMOUNTS)]
    assert len(read(save, [("ID", "Group", *"abcdefghijkl"), *rows]).ids) == 60
    with pytest.raises(InputError, match="the specimens in the columns"):
        read(save, [("Gene", "Group", *IDS), *rows])
