"""gzip, GEO, MaxQuant, Prism, SPSS and Stata."""

import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgui._errors import InputError
from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import preview, read_table

quick = settings(derandomize=True, deadline=None, max_examples=20, database=None)
IDS, GROUPS, PROBES = ["GSM1", "GSM2", "GSM10", "GSM11"], ["well", "well", "ill", "ill"], ["7892501", "id", "Class"]
matrices = st.lists(st.floats(0.01, 1e6), min_size=12, max_size=12).map(lambda each: np.reshape(each, (4, 3)))
VALUES = np.arange(12).reshape(4, 3) + 0.5


def lines(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


def by_probe(values):
    return ([probe, *row] for probe, row in zip(PROBES, values.T.tolist(), strict=True))


def series_matrix(values):
    # One line of characteristics may hold different ones for different samples.
    first = [f'"disease: {group}"' for group in GROUPS[:3]] + ['"age: 61"']
    second = ['"age: 34"', '"age: 45"', '""', '"disease: ill"']
    head = [["!Series_title", '"A, b"'], [], ["!Sample_geo_accession", *IDS]]
    head += [["!Sample_characteristics_ch1", *each] for each in (first, second)]
    table = [["!series_matrix_table_begin"], ['"ID_REF"', *IDS], *by_probe(values), ["!series_matrix_table_end"]]
    return lines(*head, *table)


def soft_data_set(values):
    subsets = "".join(
        f"^SUBSET = {name}\n!subset_description = {name}\n!subset_sample_id = {ids}\n!subset_type = disease state\n"
        for name, ids in (("ill", "GSM11,GSM10"), ("well", "GSM1,GSM2"))
    )
    table = [["ID_REF", "IDENTIFIER", *IDS, "Gene ID"], *([probe, "A", *rest, 5] for probe, *rest in by_probe(values))]
    return f"^DATASET = GDS1\n{subsets}^DATASET = GDS1\n".encode() + lines(
        ["!dataset_table_begin"], *table, ["!dataset_table_end"]
    )


def soft_family(values):
    parts = [lines(["^PLATFORM = GPL1"], ["!platform_table_begin"], ["ID", "VALUE"], ["x", 1], ["!platform_table_end"])]
    for at, (name, group) in enumerate(zip(IDS, GROUPS, strict=True)):
        rows = [[probe, "P", value] for probe, value in zip(PROBES, values[at].tolist(), strict=True)][
            :: -1 if at else 1
        ]
        head = [f"^SAMPLE = {name}"], [f"!Sample_characteristics_ch1 = disease: {group}"], ["!sample_table_begin"]
        parts.append(lines(*head, ["ID_REF", "ABS_CALL", "VALUE"], *rows, ["!sample_table_end"]))
    return b"".join(parts)


def protein_groups(values):
    headings = [f"{measure} {name}" for measure in ("Peptides", "Intensity", "LFQ intensity") for name in IDS]
    rows = [[f"P{at};Q{at}", probe, *[3] * 8, *rest, "", ""] for at, (probe, *rest) in enumerate(by_probe(values))]
    unwanted = [["REV__P9", "", *[5] * 12, "+", ""], ["P8", "KRT1", *[5] * 12, "", "+"]]
    return lines(["Protein IDs", "Gene names", *headings, "Reverse", "Potential contaminant"], *rows, *unwanted)


def prism(columns, attributes='TableType="OneWay"', titles=()):
    def subcolumn(cells):
        return (
            "<Subcolumn>" + "".join(each if "<" in str(each) else f"<d>{each}</d>" for each in cells) + "</Subcolumn>"
        )

    sets = "".join(
        f"<YColumn><Title><B>{title}</B></Title>{''.join(map(subcolumn, each))}</YColumn>"
        for title, each in columns.items()
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?><GraphPadPrismFile xmlns="http://graphpad.com/prism/Prism.htm">'
        f"<Table {attributes}><Title>IL6</Title><RowTitlesColumn>{subcolumn(titles)}</RowTitlesColumn>{sets}</Table>"
        "</GraphPadPrismFile>"
    ).encode()


def grouped_prism(values):
    return prism(
        {"well": values[:2].tolist(), "ill": values[2:].tolist()}, 'TableType="TwoWay" YFormat="replicates"', PROBES
    )


WRITERS = [series_matrix, soft_data_set, soft_family, protein_groups, grouped_prism]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instruments")
    (folder / "design.txt").write_bytes(lines(["label", "condition"], *zip(IDS, GROUPS, strict=True)))
    return folder


def read(folder, content, reader=read_table, **options):
    (path := folder / "file").write_bytes(content)
    return reader(path, ReadOptions(**options))


def sheet_for(write):
    return "design.txt" if write is protein_groups else None


@quick
@given(matrices, st.booleans())
@pytest.mark.parametrize("write", WRITERS)
def test_what_was_written_comes_back(folder, write, values, is_packed):
    table = read(folder, gzip.compress(write(values)) if is_packed else write(values), sample_sheet=sheet_for(write))
    assert list(table.labels) == GROUPS and np.array_equal(table.values[:, -3:], values)
    assert table.options.features[:2] == tuple(PROBES[:2]) and table.options.features == table.feature_names[-3:]


@pytest.mark.slow
@settings(quick, max_examples=60)
@given(st.floats(0, 1), st.binary(max_size=6), st.booleans(), st.booleans())
@pytest.mark.parametrize("write", WRITERS)
def test_a_damaged_file_gives_a_table_or_a_message(folder, write, place, noise, cut_short, is_packed):
    whole = gzip.compress(write(VALUES), mtime=0) if is_packed else write(VALUES)
    at = int(place * len(whole))
    damaged = whole[:at] + noise + (b"" if cut_short else whole[at + len(noise) :])
    shown = read(folder, damaged, preview, sample_sheet=sheet_for(write))
    assert (shown.table is None) == bool(shown.problem)


@pytest.mark.parametrize("write", [series_matrix, soft_family])
def test_blanks_after_geos_lines_change_nothing(folder, write):
    assert list(read(folder, write(VALUES).replace(b"\n", b"  \r\n")).labels) == GROUPS


def test_geo_says_when_it_is_cut_short_or_empty_and_knows_logarithms(folder):
    assert "cut short" in read(folder, series_matrix(VALUES)[:-30], preview).problem
    empty = lines(
        ["!Sample_title", "a"], ["!series_matrix_table_begin"], ["ID_REF", "GSM1"], ["!series_matrix_table_end"]
    )
    assert "holds no measurements" in read(folder, empty, preview).problem
    kinds = [
        [marker.kind for marker in read(folder, series_matrix(each)).features if marker.role == "marker"]
        for each in (VALUES, VALUES * 100)
    ]
    assert kinds == [["log2"] * 3, ["amount"] * 3]


def test_maxquant_has_no_zeros_decoys_or_classes(folder):
    content = protein_groups(np.where(VALUES == 4.5, 0, VALUES))
    table = read(folder, content, sample_sheet="design.txt")
    assert table.odd_cells == {(1, 1): "not detected"} and np.isnan(table.values[1, 1]) and table.ids == tuple(IDS)
    assert [reason for *_, reason in table.skipped] == ["it is a decoy", "it is a contaminant"]
    by_accession = read(folder, content, sample_sheet="design.txt", features=("P2;Q2",))
    assert by_accession.feature_names == ("P0;Q0", "P1;Q1", "P2;Q2")
    assert "Add a sample sheet" in read(folder, content, preview).problem
    assert read(folder, content, label="").values.shape == (4, 3)


def test_a_prism_column_table_leaves_out_what_prism_excludes(folder):
    table = read(folder, prism({"A": [["1,500", '<d Excluded="1">90</d>', "<d/>", 2]], "B": [[3]], "": [[]]}))
    assert (table.labels, table.feature_names, table.values[:, 0].tolist()) == (tuple("AAB"), ("IL6",), [1.5, 2, 3])
    assert table.skipped == ((2, "row 2 of A", "it is excluded in Prism"),)


def test_an_older_prism_file_is_wrapped_in_a_style_sheet(folder):
    inner = (
        prism({"A": [[1, 2]], "B": [[3]]})
        .partition(b"?>")[2]
        .replace(b"<Table ", b"<Table1024 ")
        .replace(b"/Table>", b"/Table1024>")
    )
    content = (
        b'<!DOCTYPE s [<!ATTLIST s id ID #REQUIRED>]><s id="a">' + b"<Table><d>9</d></Table>" * 500 + inner + b"</s>"
    )
    assert read(folder, content).values[:, 0].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("attributes", "titles", "subjects"),
    [
        ('TableType="TwoWay" ExtTableType="Nested"', (), ("A 1", "A 1", "A 2", "A 2", "B 1", "B 1")),
        ('TableType="TwoWay"', ("Mouse 1", "Mouse 2"), ("Mouse 1", "Mouse 2") * 3),
    ],
)
def test_prism_replicates_are_of_their_subject(folder, attributes, titles, subjects):
    table = read(folder, prism({"A": [[1, 2], [3, 4]], "B": [[5, 6]]}, attributes, titles))
    assert table.texts[table.subject[0]] == subjects


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        ('TableType="XY"', "an XY table"),
        ('TableType="TwoWay" YFormat="SDN"', "means"),
        ('TableType="TwoWay"', "untitled"),
    ],
)
def test_a_prism_table_that_is_not_understood_is_refused(folder, attributes, reason):
    assert reason in read(folder, prism({"A": [[1, 2], [3, 4]], "B": [[5, 6]]}, attributes), preview).problem


@quick
@given(matrices)
@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_spss_and_stata_come_back_with_their_labels(folder, write, values):
    frame = pd.DataFrame(values, columns=["a", "b", "c"]).assign(group=[2, 2, 1, 1], pain=[1, 3, 99, 5])
    labels = {"group": {1: "ill", 2: "well"}, "pain": {1: "least", 5: "worst", 99: "Unknown"}}
    write(frame, path := folder / "labelled", variable_value_labels=labels)
    table = read_table(path)
    assert list(table.labels) == GROUPS
    np.testing.assert_array_equal(table.values, np.column_stack([values, [1, 3, np.nan, 5]]))
    assert "damaged" in read(folder, path.read_bytes()[:150], preview).problem


@pytest.mark.parametrize(
    ("content", "name"),
    [(b"%PDF-1.7\n", "PDF"), (gzip.compress(b"RDX3\nX\n"), "R data"), (b"\x89HDF\r\n", "HDF5"), (b"PCFFGRA4", ".pzfx")],
    ids=["pdf", "rdata", "hdf5", "pzf"],
)
def test_other_binary_formats_are_named(folder, content, name):
    assert name in read(folder, content, preview).problem


def swelling(start, repeated, megabytes):
    """A gzip file may be several, end to end."""
    return gzip.compress(start) + gzip.compress(repeated * (2**20 // len(repeated))) * megabytes


PRISM = b'<GraphPadPrismFile><Table TableType="OneWay"><YColumn><Subcolumn>'
ENTITIES = (
    b'<!DOCTYPE a [<!ENTITY a "aaaaaaaaaa"><!ENTITY b "&a;&a;&a;&a;&a;">]><GraphPadPrismFile>&b;</GraphPadPrismFile>'
)
TOO_LARGE = {
    "zeros": lambda: swelling(b"", b"\0", 2000),
    "empty lines": lambda: swelling(b"a,b\n", b"\n", 2000),
    "rows": lambda: swelling(b"a,b\n", b"1,2\n", 2000),
    "one row": lambda: swelling(b"", b"1,", 2000),
    "cells": lambda: swelling(b"", b"1," * 999 + b"1\n", 2000),
    "a long table": lambda: swelling(b"Sample,Assay,NPX\n", b"a,b,1\n", 2000),
    "Prism's cells": lambda: swelling(PRISM, b"<d>1</d>", 2000),
    "Prism's rows": lambda: PRISM + b"<d/>" * 300_000,
    "Prism's depth": lambda: PRISM + b"<a>" * 1_000_000,
    "entities": lambda: ENTITIES,
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", TOO_LARGE)
def test_what_swells_past_the_limits_is_refused_with_little_memory(folder, kind):
    content = TOO_LARGE[kind]()
    tracemalloc.start()
    with pytest.raises(InputError, match=r"limit|entities"):
        read(folder, content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_just_too_many_cells_are_refused_before_they_are_split(folder):
    content = b"1," * 999 + b"1\n"
    tracemalloc.start()
    with pytest.raises(InputError, match="cells are more than the limit of 20,000,000"):
        read(folder, content * 20_101)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * 20_101 * len(content)
