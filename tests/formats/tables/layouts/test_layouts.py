"""Long tables, sample sheets, features as rows and a column for each class all read like the plain table."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from making import decided_of

from bayesgui._errors import InputError, Remedy, advice_of, remedies_of
from bayesgui._fitting.sample import Sample
from bayesgui._formats import appending, importing
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import preview, read_table, read_text

quick = settings(derandomize=True, deadline=None, max_examples=40, database=None)
IDS, GROUPS = [f"S{at}" for at in (1, 2, 3, 10, 11, 12)], ["control", "control", "case"] * 2
VALUES = np.arange(18).reshape(6, 3) + 0.5
MARKERS = ["IL6", "CRP", "TNF"]
LONG = [
    [name, group, marker, value]
    for name, group, row in zip(IDS, GROUPS, VALUES.tolist(), strict=True)
    for marker, value in zip(MARKERS, row, strict=True)
]
LONG_HEADER = ["Sample", "Group", "Analyte", "Concentration"]
WIDE = [["Sample", *MARKERS], *([name, *row] for name, row in zip(IDS, VALUES.tolist(), strict=True))]
SHEET = [["Sample", "Group"], *map(list, zip(IDS, GROUPS, strict=True))]


def text_of(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def is_the_plain_table(table):
    columns = [table.feature_names.index(name) for name in MARKERS]
    assert table.options.features == tuple(MARKERS)
    return list(table.labels) == GROUPS and np.array_equal(table.values[:, columns], VALUES)


@pytest.fixture
def with_sheet(tmp_path):
    def read(rows, sheet=SHEET, **options):
        (tmp_path / "data.csv").write_text(text_of(rows), "utf-8", newline="")
        (tmp_path / "sheet.csv").write_text(sheet if isinstance(sheet, str) else text_of(sheet), "utf-8", newline="")
        return read_table(tmp_path / "data.csv", ReadOptions(sample_sheet="sheet.csv", **options))

    return read


def refusal(read, *arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return advice_of(caught.value)


@pytest.mark.slow
@quick
@given(st.integers(0, 10**6), st.sampled_from(",;\t"), st.integers(1, 3), st.booleans())
def test_a_long_table_gives_the_means_of_a_pivot(seed, separator, wells, is_named):
    rng = np.random.default_rng(seed)
    rows = [[*row[:3], round(rng.lognormal(), 2) + 0.0625] for row in LONG for _ in range(wells)]
    rows = [rows[at] for at in rng.permutation(len(rows))[2 if wells == 3 else 0 :]]
    options = ReadOptions(long=("Analyte", "Concentration") if is_named else None)
    table = read_text(text_of([LONG_HEADER, *rows], separator), options)
    sample = Sample.of(importing.new_study(table, "long.csv"))
    expected = pd.DataFrame(rows, columns=LONG_HEADER).pivot_table("Concentration", "Sample", "Analyte")
    names = sample.study.specimens.names[sample.rows]
    assert len(sample) == 6 and sample.points == pytest.approx(expected.loc[names, sample.feature_names].to_numpy())
    assert [sample.class_names[each] for each in sample.labels] == [GROUPS[IDS.index(name)] for name in names]
    assert read_text(text_of([LONG_HEADER, *rows], separator), table.options).values.tobytes() == table.values.tobytes()


@pytest.mark.parametrize(
    "typed",
    [
        lambda at, row: [row[0], "" if at % 3 else row[1], *row[2:]],
        lambda at, row: ["", "", *row[2:]] if at % 3 else row,
        lambda at, row: [f" {row[0].lower()}", row[1].upper(), row[2].lower(), row[3]] if at == 4 else row,
        lambda at, row: [*row[:3], str(row[3]).replace(".", ",")],
    ],
)
def test_a_long_table_as_people_type_it(typed):
    rows = [["Cytokines, run 4"], [], LONG_HEADER, *(typed(*each) for each in enumerate(LONG))]
    assert is_the_plain_table(read_text(text_of(rows, ";")))


def test_a_long_table_with_the_marker_typed_once_above_its_block():
    rows = sorted(LONG, key=lambda row: MARKERS.index(row[2]))
    rows = [[*row[:2], "" if at % 6 else row[2], row[3]] for at, row in enumerate(rows)]
    assert is_the_plain_table(read_text(text_of([LONG_HEADER, *rows])))


def test_a_long_table_is_known_by_its_shape_and_na_is_sodium():
    rows = [[name, group, marker.replace("TNF", "Na"), value] for name, group, marker, value in LONG]
    table = read_text(text_of([["Patient", "Group", "key", "value"], *rows]))
    assert table.feature_names == ("IL6", "CRP", "Na") and np.array_equal(table.values, VALUES)


def test_unused_wells_are_not_given_to_the_sample_above():
    rows = [each for row in LONG for each in (row, ["", "", "", "Undetermined"])]
    table = read_text(text_of([LONG_HEADER, *rows]), ReadOptions(long=("Analyte", "Concentration")))
    assert is_the_plain_table(table) and len(table.skipped) == 18


def test_a_specimen_with_two_classes_is_refused_by_row():
    rows = [LONG_HEADER, *LONG[:1], ["S1", "case", "CRP", 1.5], *LONG[2:]]
    assert "'Group' of 'S1' is 'control' in row 2, but 'case' in row 3" in refusal(read_text, text_of(rows))


def test_an_id_that_is_measured_anew_in_another_class_stays_apart():
    rows = [[str(IDS.index(name) // 3 * 3 + (IDS.index(name) % 3 == 1)), *rest] for name, *rest in LONG]
    table = read_text(text_of([["Mouse", *LONG_HEADER[1:]], *rows]))
    assert is_the_plain_table(table) and table.ids == ("0", "1", "0", "3", "4", "3")


def test_wells_are_averaged_within_a_visit_and_the_patient_is_only_suspected():
    rows = [[*row[:3], row[3] + day + well, f"d{day}"] for row in LONG for day in (0, 50) for well in (0, 1)]
    table = read_text(text_of([["Patient", *LONG_HEADER[1:], "When"], *rows]), ReadOptions(label="Group"))
    sample = Sample.of(importing.new_study(table, "long.csv"))
    assert sample.points[:2, 0].tolist() == [1, 51] and table.suspected == ("Patient",)


def test_a_long_table_with_no_ids_is_refused_unless_it_numbers_its_animals():
    assert Remedy.ID_COLUMN in remedies_of(refusal(read_text, text_of([row[1:] for row in (LONG_HEADER, *LONG)])))
    numbers = dict(zip(IDS, (1, 2, 1, 3, 4, 2), strict=True))
    table = read_text(text_of([["BioReplicate", *LONG_HEADER[1:]], *([numbers[row[0]], *row[1:]] for row in LONG)]))
    assert is_the_plain_table(table) and (table.subject, table.suspected) == (("BioReplicate", "Group"), ())


def test_one_protein_on_two_panels_is_not_averaged():
    rows = [
        [name, group, "IL6" if marker == "TNF" else marker, value, marker == "TNF"]
        for name, group, marker, value in LONG
    ]
    table = read_text(text_of([[*LONG_HEADER, "Panel"], *rows]))
    assert table.options.features == ("IL6 (False)", "CRP", "IL6 (True)") and not table.subject


def test_a_misspelt_marker_is_named_and_not_used():
    table = read_text(text_of([LONG_HEADER, ["S1", "control", "ILL6", 0.5], *LONG[1:]]))
    assert set(table.options.features) == set(MARKERS)
    assert "ILL6" in decided_of(table)["sparse_markers"]


def test_a_marker_in_two_units_is_refused():
    rows = [[*row, "ng/mL" if at == 3 else "pg/mL"] for at, row in enumerate(LONG)]
    assert "'pg/mL' in row 2, but 'ng/mL' in row 5" in refusal(read_text, text_of([[*LONG_HEADER, "Unit"], *rows]))


def test_an_unclear_value_column_is_asked_for():
    rows = [["Sample", "Group", "Analyte", "first", "second"], *([*row, 2 * row[3]] for row in LONG)]
    assert remedies_of(refusal(read_text, text_of(rows))) == (Remedy.LONG, Remedy.SPECIMENS_IN)
    assert is_the_plain_table(read_text(text_of(rows), ReadOptions(long=("analyte", "first"))))


def test_a_qpcr_export_gives_its_results_without_omitted_wells_or_controls(with_sheet):
    header = ["Well", "Omit", "Sample Name", "Target Name", "Task", "CT", "Ct Mean"]
    wells = [[at + 1, "false", name, gene, "UNKNOWN", ct + 15, 1 + at] for at, (name, _, gene, ct) in enumerate(LONG)]
    wells += [[19, "true", "S1", "IL6", "UNKNOWN", 39, 2], [20, "false", "water", "IL6", "NTC", "Undetermined", ""]]
    setup = [
        ["[Sample Setup]"],
        ["Well", "Sample Name", "Colour", "a", "b", "c", "d", "e"],
        [1, "S1", 2, 3, 4, 5, 6, 7],
    ]
    table = with_sheet([["* Chemistry = TAQMAN"], *setup, [], ["[Results]"], header, *wells])
    assert np.array_equal(table.values[:6, -3:], VALUES + 15) and {each.kind for each in table.features[-3:]} == {"ct"}
    assert table.exclusions == ("",) * 6 + ("its Task is NTC",) and not table.subject
    assert table.skipped == ((26, "row 26", "it is marked under Omit"),)


@pytest.mark.slow
def test_a_long_table_may_have_more_rows_than_there_can_be_specimens():
    rows = (f"s{sample},{'ab'[sample % 2]},m{marker},{marker}.5\n" for sample in range(300) for marker in range(690))
    assert read_text("Sample,Group,Assay,NPX\n" + "".join(rows)).values.shape == (300, 690)


@pytest.mark.parametrize(
    "sheet",
    [
        [SHEET[0], *SHEET[:0:-1]],
        [["Study 4", "2026"], [], *([*row, "x"] for row in SHEET), [], ["typed by the lab"]],
        [["", "Group"], *SHEET[1:]],
        SHEET[1:],
        list(zip(*SHEET, strict=True)),
        [
            ["No.", "Group", "Tube"],
            *([at + 1, group, f" s-{int(name[1:]):03} "] for at, (name, group) in enumerate(SHEET[1:])),
        ],
        [*SHEET, SHEET[1], ["S99", "case"]],
        [["Sample", "Well", "Group"], *([name, well, group] for name, group in SHEET[1:] for well in "AB")],
        "\ufeffsep=;\r\n" + text_of(SHEET, ";") + ";\r\n;\r\n",
        text_of([["Group", "Raw file"], *([group, f"{name}.raw"] for name, group in SHEET[1:])], "\t"),
        text_of([["Group", "Sample"], *([group, name.replace("S", "S ")] for name, group in SHEET[1:])]),
    ],
)
@pytest.mark.parametrize("rows", [WIDE, [["Protein", *IDS], *list(zip(*WIDE, strict=True))[1:]]])
def test_a_sample_sheet_as_people_save_it(with_sheet, sheet, rows):
    assert is_the_plain_table(with_sheet(rows, sheet))


def test_what_does_not_match_is_named(with_sheet):
    table = with_sheet(WIDE, [*SHEET[:-1], ["S21", "case"]])
    assert table.labels == (*GROUPS[:-1], None)
    assert {"Not in the sample sheet: 'S12'.", "In the sample sheet, but not measured: 'S21'."} <= set(table.notes)
    assert "No column of the sample sheet matches" in refusal(with_sheet, WIDE, [SHEET[0], ["A", "x"], ["B", "y"]])
    assert "'control' in row 2, but 'case' in row 8" in refusal(with_sheet, WIDE, [*SHEET, ["S1", "case"]])


def test_row_numbers_do_not_outbid_the_ids(with_sheet):
    rows = [["n", *WIDE[0]], *([at + 1, *row] for at, row in enumerate(WIDE[1:]))]
    sheet = [["n", *SHEET[0]], *([at + 1, *row] for at, row in enumerate([["S77", "case"], *SHEET[:1:-1]]))]
    assert with_sheet(rows, sheet).labels == (None, *GROUPS[1:])


def test_numbers_in_the_sheet_are_offered_but_are_no_markers(with_sheet):
    table = with_sheet(WIDE, [[*SHEET[0], "Lactate"], *([*row, 1.5 + at] for at, row in enumerate(SHEET[1:]))])
    assert is_the_plain_table(table) and table.features[table.feature_names.index("Lactate")].role == "covariate"


def test_ids_are_found_in_the_headings_of_the_right_measure(with_sheet):
    headings = [f"{name} {measure}" for measure in ("Spectral Count", "Intensity", "Unique Intensity") for name in IDS]
    rows = [
        ["Protein", "Length", *headings],
        *([name, 300, *[7] * 6, *own, *[9] * 6] for name, own in zip(MARKERS, VALUES.T, strict=True)),
    ]
    assert is_the_plain_table(table := with_sheet(rows)) and table.options.headings == "Intensity"
    assert (with_sheet(rows, headings="spectral count").values == 7).all()
    rows[0] = [each.replace("Intensity", "Height") for each in rows[0]]
    assert remedies_of(refusal(with_sheet, rows)) == (Remedy.HEADINGS,)


def test_headings_that_share_an_id_are_suspected_of_being_replicates(with_sheet):
    headings = [f"Abundance: F{at}: {name}, run {run}" for at, name in enumerate(IDS) for run in (7, 8)]
    table = with_sheet(
        [["Protein", *headings], *([name, *own.repeat(2)] for name, own in zip(MARKERS, VALUES.T, strict=True))]
    )
    assert list(table.labels[::2]) == GROUPS and list(table.texts[table.suspected[0]][::2]) == IDS


def test_the_sheet_overrules_the_table_and_says_so(with_sheet):
    table = with_sheet([[*WIDE[0], "group"], *([*row, "case"] for row in WIDE[1:])])
    assert is_the_plain_table(table) and any(
        "differ in 'Group' for 'S1', 'S2', 'S10', 'S11'" in each for each in table.notes
    )


def test_olinks_wide_export_has_logarithms_and_no_specimen_called_lod(with_sheet):
    head = [["Study 4"], ["NPX data"], ["Panel", *["Inflammation"] * 3], ["Assay", *MARKERS], []]
    table = with_sheet([*head, *WIDE[1:], [], ["LOD", 0.1, 0.2, 0.3], ["Missing Data freq.", "0%", "2%", "0%"]])
    assert is_the_plain_table(table) and {each.kind for each in table.features if each.is_numeric} == {"log2"}


def test_rows_are_kept_though_their_first_two_cells_are_blank():
    rows = [["Note", "Flag", *WIDE[0]], *(["", "", *row] for row in WIDE[1:-1]), ["redo", "x", *WIDE[-1]]]
    assert len(read_text(text_of(rows), ReadOptions(label="")).ids) == 6


def test_ids_that_are_numbers_can_be_headings(with_sheet):
    rows = [["gene", *range(101, 107)], *list(zip(*WIDE, strict=True))[1:]]
    assert is_the_plain_table(with_sheet(rows, [SHEET[0], *zip(range(101, 107), GROUPS, strict=True)]))


@pytest.mark.parametrize("asked", ["Design", None])
def test_the_sample_sheet_may_be_another_sheet(tmp_path, asked):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for title, rows in (("Design", SHEET), ("Values", WIDE)):
            sheet = book.add_worksheet(title)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    assert is_the_plain_table(table := read_table(path, ReadOptions(sample_sheet=asked)))
    assert (table.options.sheet, table.options.sample_sheet) == ("Values", "Design")


@pytest.mark.parametrize("name", ["Protein IDs", "Peptide Sequence", "Gene symbol"])
def test_proteins_as_rows_are_never_specimens(name):
    rows = [[name, "Class", "A1", "B1"], *([f"P{at}", "xy"[at % 2], at + 0.5, at] for at in range(12))]
    assert Remedy.SAMPLE_SHEET in remedies_of(refusal(read_text, text_of(rows)))
    assert len(read_text(text_of(rows), ReadOptions(specimens_in="rows")).ids) == 12


@pytest.mark.slow
@quick
@given(
    st.lists(
        st.lists(st.integers(0, 900).map(lambda each: each / 8 + 1 / 16), min_size=2, max_size=9),
        min_size=2,
        max_size=4,
    )
)
def test_a_column_for_each_class_comes_back(columns):
    names = [f"dose {at}" for at in range(len(columns))]
    text = pd.DataFrame(dict(zip(names, map(pd.Series, columns), strict=True))).to_csv(index=False)
    table = read_text(text, ReadOptions(specimens_in="class-columns"))
    assert list(zip(table.labels, table.values[:, 0], strict=True)) == [
        (name, value) for name, column in zip(names, columns, strict=True) for value in column
    ]


def test_class_columns_beside_a_subject_are_pairs_and_are_never_guessed():
    text = "Patient,before,after\nA,1.5,2.5\nB,2.5,<LOD\nC,3.5,4.5\n"
    assert Remedy.SPECIMENS_IN in remedies_of(preview(text).problem)
    table = read_text(text, ReadOptions(specimens_in="class-columns"))
    assert (
        table.texts["Patient"] == tuple("ABCABC")
        and table.subject == ("Patient",)
        and table.odd_cells == {(4, 0): "<LOD"}
    )


def test_two_markers_side_by_side_are_not_stacked():
    text = "IL6,,CRP,\nsham,LPS,sham,LPS\n1.5,2.5,30,40\n1.25,3.5,35,45\n"
    assert "different markers" in refusal(read_text, text, ReadOptions(specimens_in="class-columns"))


def test_a_later_table_is_read_as_the_first_was(tmp_path, with_sheet):
    header = ["Tube", "What", "first", "second"]
    rows = [[name, marker, "n.m." if value == 0.5 else value, 0] for name, _, marker, value in LONG]
    table = with_sheet([header, *rows[:9]], long=("What", "first"), id_column="Tube", missing=("n.m.", "9.5"))
    study = importing.new_study(table, "first.csv")
    (later := tmp_path / "later.csv").write_text(text_of([header, *rows[9:]]), newline="")
    sample = Sample.of(appending.append_table(study, read_table(later, appending.options_like(study)), later.name))
    assert np.array_equal(sample.points, np.where(np.isin(VALUES, (0.5, 9.5)), np.nan, VALUES), equal_nan=True)
    assert not sample.study.specimens.odd_cells
