"""Generated tables come back as written, and damaged files give nothing but a message."""

import csv
import io

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgui._formats.tables.model import ReadOptions
from bayesgui._formats.tables.reader import preview, read_text

quick = settings(derandomize=True, deadline=None, max_examples=120, database=None)

numbers = st.floats(-1e9, 1e9) | st.integers(-5000, 5000).map(float)
labels = st.sampled_from(["control", "stage 2", "a, b", 'the "ill"', "x;y", "对照"])
specimens = st.lists(st.tuples(numbers, numbers, labels), min_size=1, max_size=15)
fragments = st.sampled_from([*",;\t \"\n\n\r\0'-%", "1", "2.5", "1,234", "A", "B", "group", "id", "NA", "<LOD", "Mean"])
options = st.builds(
    ReadOptions,
    separator=st.sampled_from([None, None, ",", " ", "tab"]),
    header_row=st.sampled_from([None, None, 0, 1, 2]),
    specimens_in=st.sampled_from([None, "rows", "columns"]),
    label=st.sampled_from([None, "", "group", "1"]),
)


@pytest.mark.slow
@quick
@given(specimens, st.sampled_from(",;\t|"), st.sampled_from(".,"), st.sampled_from(["", "Run 7, plate 2\n\n"]))
def test_a_written_table_comes_back(specimens, separator, decimal, title):
    specimens = [(0.5, 0.25, "control"), *specimens]  # settles the decimal mark
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["IL6, serum", "CRP", "group"])
    writer.writerows([repr(x).replace(".", decimal), repr(y).replace(".", decimal), name] for x, y, name in specimens)
    table = read_text(title + text.getvalue())
    assert table.feature_names == ("IL6, serum", "CRP")
    assert [(*row, label) for row, label in zip(table.values.tolist(), table.labels, strict=True)] == specimens


@pytest.mark.slow
@settings(quick, max_examples=400)
@given(st.lists(fragments, max_size=40).map("".join), options)
def test_any_text_gives_a_message_or_a_table_that_its_options_reproduce(text, options):
    shown = preview(text, options)
    assert (shown.table is None) == bool(shown.problem)
    if shown.table is not None:
        again = read_text(text, shown.table.options)
        assert (again.feature_names, again.labels) == (shown.table.feature_names, shown.table.labels)
        assert again.values.tobytes() == shown.table.values.tobytes()


def small_workbook():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1.5, 2.5])
        sheet.write_column("B1", ["group", "A", "B"])
    return data.getvalue()


@pytest.mark.slow
@quick
@given(st.booleans(), st.floats(0, 1), st.binary(max_size=8), st.booleans())
def test_a_damaged_file_gives_a_table_or_a_message(tmp_path_factory, as_workbook, place, noise, cut_short):
    whole = small_workbook() if as_workbook else "x;group\n1,5;é\n2,5;B\n".encode("utf-16")
    at = int(place * len(whole))
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(whole[:at] + noise + (b"" if cut_short else whole[at + len(noise) :]))
    shown = preview(path, ReadOptions())
    assert shown.table is not None or shown.problem.startswith("damaged")
