"""Instruments' exports and files of several tables, generated here, and saved again as users do."""

import csv
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from arro3.core import Array, DataType
from arro3.core import Table as ArrowTable
from arro3.io import write_parquet

from bayesgui._errors import InputError
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import preview, read_table, read_text
from bayesgui._study.detection_limits import beyond

IDS, GROUPS = [f"P{at}" for at in range(1, 9)], ["control", "case"] * 4
VALUES = np.random.default_rng(0).uniform(100, 900, (8, 2)).round(2)
ROWS = list(zip(IDS, GROUPS, *VALUES.T.tolist(), strict=True))


def luminex():
    def block(title, factor):
        wells = [[f"{at}(1,A{at})", name, a * factor, b * factor, 99] for at, (name, _, a, b) in enumerate(ROWS, 1)]
        return [["DataType:", title], ["Location", "Sample", "IL6", "TNF", "Total Events"], *wells, []]

    averages = [["DataType:", "Avg Net MFI"], ["Sample", "IL6", "TNF"], *([name, 1, 2] for name in IDS), []]
    top = [["Program", "xPONENT", "", "MAGPIX"], ["Samples", 8, "Min Events", 50], [], ["Results"], []]
    return [*top, *block("Count", 2), *block("Median", 1), *averages, ["-- CRC --"], ["CRC32: 0"]]


def olink_wide():
    return [
        ["project", "version 1"],
        ["NPX data"],
        ["Panel", "Inflammation", "Inflammation", "Inflammation", "Inflammation", "Inflammation"],
        ["Assay", "IL6", "TNF", "Inc Ctrl 1", "Plate ID", "QC Warning"],
        ["Uniprot ID", "P05231", "P01375", "-"],
        ["OlinkID", "OID00001", "OID00002", "OID00003"],
        [],
        *([name, a, b, 0.5, "plate 1", "Pass"] for name, _, a, b in ROWS),
        [],
        ["LOD", 1.5, 2.5],
        ["Missing Data freq.", 0.0, 0.0],
    ]


def somascan():
    about = {
        "SeqId": ["10000-28", "10001-7", "10002-1"],
        "Target": ["IL6", "TNF", "Fc"],
        "Type": ["Protein"] * 2 + ["Spuriomer"],
    }
    facts = ["PlateId", "SlideId", "SampleId", "SampleType", "RowCheck"]
    return [
        ["^HEADER"],
        ["!Notes", 'a "quote'],
        ["^COL_DATA"],
        ["!Name", *about],
        ["^ROW_DATA"],
        ["!Name", *facts],
        ["^TABLE_BEGIN"],
        *([""] * 5 + [key, *each] for key, each in about.items()),
        facts,
        *(["one", 2584 + at, name, "Sample", "PASS", "", a, b, 7.5] for at, (name, _, a, b) in enumerate(ROWS)),
    ]


def mwtab():
    return [
        ["#METABOLOMICS WORKBENCH STUDY_ID:ST000000"],
        ["VERSION    ", 1],
        *(
            ["SUBJECT_SAMPLE_FACTORS   ", "-", name, f"Group:{group} | Sex:F", "RAW_FILE_NAME=a"]
            for name, group, *_ in ROWS[::-1]
        ),
        ["MS_METABOLITE_DATA:UNITS", "Peak area"],
        ["MS_METABOLITE_DATA_START"],
        ["Samples", *IDS],
        ["Factors", *(f"Group:{each}" for each in GROUPS)],
        ["IL6", *VALUES[:, 0].tolist()],
        ["TNF", *VALUES[:, 1].tolist()],
        ["MS_METABOLITE_DATA_END"],
        ["METABOLITES_START"],
        ["metabolite_name", "moverz"],
        ["IL6", 191],
        ["METABOLITES_END"],
    ]


def as_text(rows, separator="\t", ending="\n", decimal=".", is_padded=False):
    text, width = io.StringIO(), max(map(len, rows)) * is_padded
    cells = [[str(each).replace(".", decimal) if isinstance(each, float) else each for each in row] for row in rows]
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(
        [*row, *[""] * (width - len(row))] for row in cells
    )
    return text.getvalue().encode()


def as_workbook(rows=None, **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, each in (sheets or {"Sheet": rows}).items():
            sheet = book.add_worksheet(name.replace("Raw_", "Raw "))
            for at, row in enumerate(each):
                sheet.write_row(at, 0, row)
    return content.getvalue()


SAVED = {
    "tabs": as_text,
    "commas": lambda rows: as_text(rows, ",", "\r\n", is_padded=True),
    "semicolons": lambda rows: as_text(rows, ";", "\r", ",", is_padded=True),
    "workbook": as_workbook,
}


@pytest.fixture
def read(tmp_path):
    (sheet := tmp_path / "samples.csv").write_bytes(as_text([("Sample", "Group"), *zip(IDS, GROUPS, strict=True)], ","))

    def read_content(content, with_sheet=True, **options):
        (tmp_path / "file").write_bytes(content)
        return read_table(
            tmp_path / "file", ReadOptions(**{"sample_sheet": str(sheet) if with_sheet else None} | options)
        )

    return read_content


def in_use(table):
    return table.values[:, [table.feature_names.index(name) for name in table.options.features]].tolist()


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("made", [luminex, olink_wide, somascan, mwtab])
def test_an_export_is_read_however_it_was_saved(read, made, saved):
    table = read(SAVED[saved](made()), with_sheet=made is not mwtab)
    assert (list(table.ids), list(table.labels), in_use(table)) == (IDS, GROUPS, VALUES.tolist())
    assert {each.kind for each in table.features if each.role == "marker"} == {
        "log2" if made is olink_wide else "amount"
    }


@pytest.mark.parametrize("made", [luminex, olink_wide, somascan, mwtab])
def test_an_export_that_is_cut_off_is_refused(read, made):
    content = as_text(made())
    end = content.rindex(str(VALUES[5, 0]).encode()) + 2
    with pytest.raises(InputError, match="cut short"):
        read(content[:end])


def test_another_block_of_a_luminex_file_can_be_chosen(read):
    assert in_use(read(as_text(luminex()), block="count")) == (2 * VALUES).tolist()
    with pytest.raises(InputError, match="1, Count; 2, Median; 3, Avg Net MFI"):
        read(as_text(luminex()), block="Mean")
    with pytest.raises(InputError, match="cannot be read as one"):
        read(as_text(luminex() * 2))


def test_a_somascan_reagent_has_its_target_and_a_flagged_sample_is_excluded(read):
    rows = somascan()
    rows[-1][4] = "FLAG"
    table = read(as_text(rows))
    assert {each.name: each.description for each in table.features if each.role == "marker"} == {
        "10000-28": "IL6",
        "10001-7": "TNF",
    }
    assert [bool(each) for each in table.exclusions] == [False] * 7 + [True]


@pytest.mark.parametrize("as_parquet", [False, True])
def test_olinks_controls_and_failures_are_left_out_and_its_assays_kept_apart(read, as_parquet):
    assays = [
        ("OID00001", "IL6", "assay"),
        ("OID00002", "IL6", "assay"),
        ("OID00003", "Extension control 1", "ext_ctrl"),
    ]
    rows = [
        (name, "SAMPLE" if name in IDS else "NEGATIVE_CONTROL", *assay, "HT", value, "FAIL" if name == "P3" else "PASS")
        for name, _, a, b in [*ROWS, ("N1", "", 1.0, 2.0)]
        for assay, value in zip(assays, (a, b, 0.5), strict=True)
    ]
    header = ("SampleID", "SampleType", "OlinkID", "Assay", "AssayType", "Panel", "NPX", "SampleQC")
    columns = zip(header, zip(*rows, strict=True), strict=True)
    arrays = {
        name: Array(list(cells), DataType.float64() if name == "NPX" else DataType.string()) for name, cells in columns
    }
    write_parquet(ArrowTable.from_pydict(arrays), content := io.BytesIO())
    table = read(content.getvalue() if as_parquet else as_text([header, *rows]))
    assert table.options.features == ("IL6 (OID00001)", "IL6 (OID00002)") and table.features[-1].kind == "log2"
    assert in_use(table) == np.delete(VALUES, 2, axis=0).tolist()
    assert {title for _, title, _ in table.skipped} == {"N1", "P3", "Extension control 1"}
    with pytest.raises(InputError, match="cut short"):
        read(content.getvalue()[:-20])


def test_a_prism_package_is_read_without_its_excluded_values(read):
    excluded = [{"cellAttributes": [{"rows": "1~1", "attributes": ["EXCLUDED"]}]}]
    table = {"uid": "T", "format": "column", "dataFormat": "y_single", "dataSets": ["A", "B"]}
    parts = {
        "document.json": {"sheets": {"data": ["S"]}},
        "data/sheets/S/sheet.json": {"title": "IL6", "table": table},
        "data/sets/A.json": {"title": {"string": "control"}, "replicates": excluded},
        "data/sets/B.json": {"title": "case", "replicates": [{}]},
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as package:
        for name, part in parts.items():
            package.writestr(name, json.dumps(part))
        package.writestr("data/tables/T/data.csv", '1.5,4\r\n99,"5,5"\r\n2.5,\r\n')
    found = read(content.getvalue(), with_sheet=False)
    assert (found.labels, in_use(found)) == (("control",) * 2 + ("case",) * 2, [[1.5], [2.5], [4], [5.5]])
    with pytest.raises(InputError, match="cut short"):
        read(content.getvalue()[:-30], with_sheet=False)


HEADER = ("Sample", "Group", "IL6", "TNF")
DOUBLED = [(name, group, 2 * a, 2 * b) for name, group, a, b in ROWS]
OTHERS = [(f"Q{name}", *rest) for name, *rest in DOUBLED]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    "rows",
    [
        [["Raw"], HEADER, *ROWS, [], ["Corrected"], HEADER, *DOUBLED],
        [HEADER, *ROWS, HEADER, *DOUBLED],
        [HEADER, *ROWS, ("Sample", "Group", "TNF", "IL6"), *OTHERS],
        [(*one, "", *other) for one, other in zip([HEADER, *ROWS], [HEADER, *DOUBLED], strict=True)],
    ],
)
def test_several_tables_are_never_run_together(read, tmp_path, rows, saved):
    with pytest.raises(InputError, match="It holds 2 tables"):
        read(SAVED[saved](rows), with_sheet=False)
    first, second = preview(tmp_path / "file").blocks
    assert in_use(read(SAVED[saved](rows), with_sheet=False, block=first)) == VALUES.tolist()
    assert in_use(read(SAVED[saved](rows), with_sheet=False, block="2")) == (2 * VALUES).tolist() and second != first


def test_a_header_that_is_printed_again_above_other_specimens_continues_the_table(read):
    assert len(read(as_text([HEADER, *ROWS, [], HEADER, *OTHERS]), with_sheet=False).ids) == 16


@pytest.mark.parametrize("row", [("P9", "case", 5.5), ("P9", 1.5, "case", 5.5), ("P9", "", "case", 5.5)])
def test_a_row_that_does_not_line_up_is_refused(read, row):
    with pytest.raises(InputError, match="Row 6 "):
        read(as_text([HEADER, *ROWS[:4], row, *ROWS[4:]]), with_sheet=False)


@pytest.mark.parametrize("upper", [("", "", "IL-6", "", "CRP", ""), ("Sample", "Group", "IL-6", "IL-6", "CRP", "CRP")])
def test_two_header_rows_are_joined(read, upper):
    lower = (*(("", "") if upper[0] else ("Sample", "Group")), "Day 1", "Day 3", "Day 1", "Day 3")
    table = read(as_text([upper, lower, *((*row, *row[2:]) for row in ROWS)]), with_sheet=False)
    assert (
        table.feature_names == ("IL-6 Day 1", "IL-6 Day 3", "CRP Day 1", "CRP Day 3") and table.options.label == "Group"
    )


@pytest.mark.parametrize(
    "sheet",
    [
        [("Name", "Condition", "Sex"), *((name, group, "FM"[at // 4]) for at, (name, group, *_) in enumerate(ROWS))],
        [
            ("Name", "Condition", "Age", "Weight", "Cage"),
            *((name, 1 + at % 2, 30 + at, 60 + at, at // 3) for at, name in enumerate(IDS)),
        ],
        [("Name", "Condition"), *((name, 1 + at % 2) for at, name in enumerate(IDS))],
    ],
)
@pytest.mark.parametrize("saved", SAVED)
def test_a_sample_sheet_of_words_or_of_whole_numbers_keeps_its_header(read, tmp_path, sheet, saved):
    (tmp_path / "sheet").write_bytes(SAVED[saved](sheet))
    table = read(
        as_text([("Sample", "IL6", "TNF"), *((name, a, b) for name, _, a, b in ROWS)]),
        sample_sheet=str(tmp_path / "sheet"),
    )
    assert table.options.label == "Condition" and list(table.labels) == [str(row[1]) for row in sheet[1:]]


def wells(targets, reference=None):
    rows = [("Well", "Omit", "Sample Name", "Target Name", "CT", "Ct SD", "Baseline End")]
    for name, _, a, _ in ROWS:
        for target in targets:
            for each in filter(None, (target, reference)):
                rows.append(
                    (len(rows), "false", name, each, round(20 + a / 100, 4), round(a / 1e4, 3), int(a) % 9 + 10)
                )
    return rows


def test_targets_that_are_each_duplexed_with_a_reference_are_all_in_use(read):
    assert sorted(read(as_text(wells("ABCDEF", "GAPDH"))).options.features) == [*"ABCDEF", "GAPDH"]


def test_one_target_is_read_as_several_are_and_from_the_sheet_of_results(read):
    rows = [*wells(["IL6"]), (99, "true", "P1", "IL6", 39.5, 0.1, 12)]
    cycles = [("Well", "Cycle", "x1"), *((well, cycle, cycle * 1.5) for well in range(9) for cycle in range(40))]
    for content in (as_text(rows), as_workbook(Raw_Data=cycles, Primary_result=rows)):
        table = read(content)
        assert table.options.features == ("IL6",) and np.ravel(in_use(table)) == pytest.approx(20 + VALUES[:, 0] / 100)


def test_maxquants_newer_decoys_and_its_sums_of_channels_are_left_out(read):
    sums = [f"Reporter intensity corrected {at}" for at in range(1, 5)]
    names = [f"{at} {experiment}" for experiment in ("ExpA", "ExpB") for at in range(1, 5)]
    header = ["Protein IDs", *sums, *(f"Reporter intensity corrected {each}" for each in names), "Decoy"]
    rows = [
        [name, 1, 2, 3, 4, *values, decoy]
        for name, values, decoy in zip("AB", VALUES.T.tolist(), ("", "+"), strict=True)
    ]
    table = read(as_text([header, *rows]), with_sheet=False, label="")
    assert (list(table.ids), table.feature_names, np.ravel(in_use(table)).tolist()) == (
        names,
        ("A",),
        VALUES[:, 0].tolist(),
    )


def series(processing, values=VALUES[:, 0] / 40):
    facts = [
        ["!Sample_characteristics_ch1", *(f"group: {each}" for each in GROUPS)],
        ["!Sample_data_processing", *[processing] * 8],
    ]
    return as_text(
        [
            *facts,
            ["!series_matrix_table_begin"],
            ["ID_REF", *IDS],
            ["x", *values.tolist()],
            ["!series_matrix_table_end"],
        ]
    )


@pytest.mark.parametrize(
    ("processing", "kind", "doubt"),
    [
        ("Raw Ct values", "ct", ""),
        ("log10 of the ratio", "log10", ""),
        ("RMA", "log2", ""),
        ("As usual", "log2", "scale"),
    ],
)
def test_geos_header_says_the_kind_or_else_it_is_a_guess(read, processing, kind, doubt):
    feature = read(series(processing), with_sheet=False).features[-1]
    assert (feature.kind, feature.doubt) == (kind, doubt)


def family(characteristics=lambda at: [f"group: {GROUPS[at]}"]):
    lines = ["^SERIES = GSE1", *(f"!Series_sample_id = {each}" for each in IDS)]
    for at, name in enumerate(IDS):
        lines += [f"^SAMPLE = {name}", *(f"!Sample_characteristics_ch1 = {each}" for each in characteristics(at))]
        lines += ["!sample_table_begin", "ID_REF\tVALUE", f"x\t{VALUES[at, 0]}", "!sample_table_end"]
    return "\n".join(lines).encode()


def test_a_geo_family_that_is_cut_off_or_endlessly_described_is_refused(read):
    assert len(read(family(), with_sheet=False).ids) == 8
    with pytest.raises(InputError, match="2 of its 8 samples are missing"):
        read(family()[: family().index(b"^SAMPLE = P6") + 25], with_sheet=False)
    with pytest.raises(InputError, match="12,000 different characteristics"):
        read(family(lambda at: [f"c{at}x{each}: 1" for each in range(1500)]), with_sheet=False)


@pytest.mark.parametrize(
    "shown_as", ["%tdnn/dd/CCYY", "%tm", "%tq", "%tw", "%ty", "%tc", "MOYR8", "QYR8", "WKYR10", "JDATE7"]
)
def test_every_date_format_is_a_date(read, tmp_path, shown_as):
    start, step = {"%tm": (720, 1), "%tq": (240, 1), "%tw": (3120, 5), "%ty": (2020, 1), "%tc": (1.8935e12, 3e9)}.get(
        shown_as, (21_915, 40) if "%" in shown_as else (1.37973e10, 3e6)
    )
    frame = pd.DataFrame({"group": GROUPS, "drawn": start + step * np.arange(8.0), "IL6": VALUES[:, 0]})
    write = pyreadstat.write_dta if "%" in shown_as else pyreadstat.write_sav
    write(frame, str(tmp_path / "made"), variable_format={"drawn": shown_as})
    table = read((tmp_path / "made").read_bytes(), with_sheet=False)
    assert table.feature_names == ("IL6",) and table.texts["drawn"][0].startswith("2020-01")


def test_a_labelled_code_among_measurements_is_an_odd_cell_but_the_ends_of_a_scale_are_numbers(read, tmp_path):
    frame = pd.DataFrame({"group": GROUPS, "IL6": [-1, 998, *VALUES[2:, 0]], "pain": [1, 2, 3, 4, 5, 9, 3, 2]})
    labels = {"IL6": {-1: "<LOD", 998: "Insufficient volume"}, "pain": {1: "slight", 5: "worst", 9: "Not asked"}}
    pyreadstat.write_sav(frame, str(tmp_path / "made"), variable_value_labels=labels, missing_ranges={"IL6": [-1]})
    table = read((tmp_path / "made").read_bytes(), with_sheet=False)
    assert table.odd_cells == {(0, 0): "<LOD", (1, 0): "Insufficient volume", (5, 1): "Not asked"}
    assert table.values[:5, 1].tolist() == [1, 2, 3, 4, 5]


def test_two_stars_mark_a_value_as_one_does_but_for_a_study_that_was_locked_before():
    assert read_text("Group,x\na,**250.5\na,1\nb,2\nb,3").odd_cells == {(0, 0): "**250.5"}
    assert beyond("**250.5") == beyond("*250.5")


def test_a_long_table_past_the_limit_is_refused_before_its_cells_are_read(monkeypatch):
    monkeypatch.setattr("bayesgui._formats.tables.files.delimited.read_grid", None)
    with pytest.raises(InputError, match="more than the limit"):
        read_text("Sample,Assay,NPX\n" + "".join(f"S{at},m{at % 3},1\n" for at in range(210_000)))
