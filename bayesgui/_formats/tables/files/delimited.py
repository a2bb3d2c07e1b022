"""CSV and other delimited text as a grid."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, repeat
from math import inf

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables.grid import RUN_CELLS, Grid, Run, check_extent, grid_of_runs, runs_of
from bayesgui._jobs import tell_stage
from bayesgui._numerals import is_number

GUESSED_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = "\t;|, "
_READING = "Reading the table"
_QUOTED = re.compile(r'"[^"]*"')
_FORMULA_GUARDS = ("'=", "'+", "'-", "'@", "''")


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """Return the text and the name of its encoding."""
    if encoding is not None:
        try:
            return data.decode(encoding), encoding
        except LookupError:
            raise InputError(
                Advice(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.", Remedy.ENCODING)
            ) from None
        except ValueError as error:
            raise InputError(
                Advice(f"The text is not in {encoding} ({error}). Name another.", Remedy.ENCODING)
            ) from None

    from charset_normalizer import from_bytes

    # The library scores text as prose, and so takes UTF-8 digits beside a − or ° for cp1252. With a sample of one
    # character and no threshold it goes by which encoding decodes the whole.
    match = from_bytes(data, cp_isolation=GUESSED_ENCODINGS, steps=1, chunk_size=1, threshold=inf).best()
    if match is None:
        raise InputError(
            Advice(
                "This is neither a workbook nor text in a usual encoding. If it is text, name its encoding.",
                Remedy.ENCODING,
            )
        )
    return str(match), match.encoding


def split_lines(text: str) -> list[str]:
    # Not splitlines(), which also breaks at characters that can stand inside a cell.
    return text.removeprefix("\ufeff").replace("\0", " ").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def results_section(lines: list[str]) -> list[str]:
    """Keep only the [Results] of a qPCR export. Earlier lines are emptied, so that rows keep their numbers."""
    titles = {at: line.strip('\t,; "') for at, line in enumerate(lines) if line.startswith(("[", '"['))}
    starts = [at for at, title in titles.items() if re.fullmatch(r"\[[A-Za-z ]+\]", title)]
    results = [at for at in starts if titles[at] == "[Results]"]
    if len(results) != 1 or len(starts) == 1:
        return lines
    end = next((at for at in starts if at > results[0]), len(lines))
    return [""] * results[0] + lines[results[0] : end]


def guess_separator(lines: list[str], decimal: str | None) -> str:
    if declared := re.fullmatch(r'"?sep=([^"])"?', lines[0]):
        return declared[1]
    head = [_unquoted(line) for line in lines[:300] if line.strip(_SEPARATORS)]
    sample = head[-30:]  # past any title lines
    if all(map(_is_one_cell, head)):
        return _single_column_separator(head, decimal)

    support = {each: _lines_split_alike(sample, each, need_number=True) for each in _SEPARATORS}
    if not any(support.values()):
        support = {each: _lines_split_alike(sample, each, need_number=False) for each in _SEPARATORS}
    candidates = [each for each in _SEPARATORS if support[each] >= 0.75 * max(support.values())]
    for other in candidates if "," in candidates else ():
        if other != "," and _commas_are_in_numbers(head, other):
            return other
    # Blanks also stand inside names and after separators, so they are the last resort.
    in_every_line = [each for each in "\t;|," if {line.count(each) for line in head} == {head[0].count(each) or -1}]
    is_headed = not any(map(is_number, head[0].split()))
    candidates = [each for each in candidates if each != " "] or (in_every_line if is_headed else []) or [" "]
    return next((separator for separator in candidates if separator in in_every_line), candidates[0])


def _unquoted(line: str) -> str:
    """Return the start of a line, with a stand-in for each quoted field."""
    line = _QUOTED.sub(lambda field: "0" if is_number(field[0][1:-1]) else "a", line[:2000])
    return line if len(line) <= 400 else re.sub(r"[^\t;| ]{1,20}$", "", line[:400])


def _split(line: str, separator: str) -> list[str]:
    return [field for field in line.split(separator) if field or separator != " "]


def _is_one_cell(line: str) -> bool:
    return is_number(line) or not (re.search(r"[\t;|,]", line) or any(map(is_number, line.split())))


def _single_column_separator(lines: list[str], decimal: str | None) -> str:
    if not lines or not all("," in line for line in lines) or decimal == ",":
        return "\t"
    if decimal == ".":
        return ","
    raise InputError(
        Advice(
            f"{lines[0]!r} could be one number or two. Give the separator or the decimal mark.",
            Remedy.SEPARATOR,
            Remedy.DECIMAL,
        )
    )


def _commas_are_in_numbers(lines: list[str], separator: str) -> bool:
    """Whether every comma is inside a number, on lines as wide as the last (so not titles) and on unsplit lines."""
    rows = [_split(line, separator) for line in lines]
    fields = (field for row in rows if len(row) in (1, len(rows[-1])) for field in row)
    return len(rows[-1]) > 1 and all(is_number(field) for field in fields if "," in field)


def _lines_split_alike(lines: list[str], separator: str, need_number: bool) -> int:
    """Count the lines that `separator` splits into the commonest number of fields."""
    split = (_split(line, separator) for line in lines)
    useful = [fields for fields in split if len(fields) > 1 and (not need_number or any(map(is_number, fields)))]
    if separator != " ":
        return len(useful)  # lines may be cut short, by their author or by `_unquoted`
    return max(Counter(min(len(fields), 20) for fields in useful).values(), default=0)


def read_grid(lines: list[str], separator: str, is_long: bool = False) -> Grid:
    """Split the lines into cells, leaving out the rows that are empty."""
    padding = separator + ' "'
    is_used = np.fromiter(map(bool, map(str.strip, lines, repeat(padding))), bool, len(lines))
    if not (used := list(compress(lines, is_used.tolist()))):
        raise InputError("There is nothing in it.")
    width = len(_split(_QUOTED.sub("a", used[len(used) // 2]).rstrip(padding), separator))
    check_extent(len(used), width, is_long=is_long)
    step = max(RUN_CELLS[is_long] // max(width, 1), 1)
    numbers, lengths = array("i"), array("i")  # a ninth of the memory of lists
    starts = range(0, len(used), step)

    def plain_runs() -> Iterator[Run]:
        numbers.frombytes((np.flatnonzero(is_used) + 1).astype(np.intc).tobytes())
        for start in starts:
            tell_stage(start / len(used), _READING)
            joined = separator.join(run := used[start : start + step])
            lengths.extend(widths := _widths(run, separator))
            if '"' in joined or separator * 2 in joined + separator or " " in joined:
                run = [line.replace('"', "").rstrip(separator + " ") for line in run]
                joined, widths = separator.join(run), _widths(run, separator)
            texts = joined.split(separator)
            yield (list(map(_cleaned, texts)) if _needs_cleaning(joined.replace(separator, "0")) else texts, widths)

    def filled_rows() -> Iterator[list[str]]:
        for number, fields in enumerate(_records(lines, separator), start=1):
            if not number % step:
                tell_stage(number / (len(lines) + 1), _READING)
            length = len(fields)
            while fields and not fields[-1]:
                fields.pop()
            if fields:
                numbers.append(number)
                lengths.append(length)
                yield fields

    is_plain = separator != " " and all(_is_plain("\n".join(used[at : at + step]), separator) for at in starts)
    grid = grid_of_runs(plain_runs() if is_plain else runs_of(filled_rows(), is_long), is_long)
    tell_stage(1, _READING)
    grid = replace(grid, row_numbers=np.array(numbers, dtype=np.intp), lengths=np.array(lengths, dtype=np.intp))
    return grid if (is_filled := grid.kinds.any(axis=1)).all() else grid.rows(np.flatnonzero(is_filled))


def _is_plain(text: str, separator: str) -> bool:
    """Whether any quotation marks only enclose whole cells that would split just as well without them."""
    if '"' not in text:
        return True
    inside, flat = text.split('"')[1::2], separator + text.replace("\n", separator) + separator
    is_whole = text.count('"') == 2 * flat.count(separator + '"') == 2 * flat.count('"' + separator)
    return is_whole and separator not in (joined := "".join(inside)) and "\n" not in joined


def _widths(lines: list[str], separator: str) -> list[int]:
    return (np.fromiter(map(str.count, lines, repeat(separator)), int, len(lines)) + 1).tolist()


def _needs_cleaning(row: str) -> bool:
    return " " in row or "'" in row or not row.isprintable()


def _cleaned(field: str) -> str:
    field = field.strip()
    return field[1:] if field.startswith(_FORMULA_GUARDS) else field


def _records(lines: list[str], separator: str) -> Iterator[list[str]]:
    if separator != " " and not any('"' in line for line in lines):  # csv refuses the very long cells of proteomics
        yield from ([_cleaned(field) for field in line.split(separator)] for line in lines)
        return
    ended = (f"{line.expandtabs(1).strip() if separator == ' ' else line}\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for fields in reader:
            # A cell may hold a line break, but not what looks like the table's next lines.
            if reader.line_num > start and _QUOTED.sub("", "".join(lines[start - 1 : reader.line_num])).count('"'):
                raise InputError(f"Line {start} opens a quotation mark that is never closed.")
            if reader.line_num > start and any(_holds_rows(field, separator, len(fields)) for field in fields):
                raise InputError(f"Line {start} has a stray quotation mark, which joins it to the next lines.")
            yield [_cleaned(field) for field in fields] if _needs_cleaning("".join(fields)) else fields
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {start} cannot be split ({error}). Look for a stray quotation mark.") from None


def _holds_rows(field: str, separator: str, width: int) -> bool:
    pieces = field.replace("\n", separator).split(separator)
    return separator != " " and "\n" in field and len(pieces) > width and any(map(is_number, pieces))
