"""Tables with a row for each protein or gene, such as MaxQuant's, turned to one row for each specimen."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from bayesgui._errors import Advice, InputError, Remedy
from bayesgui._formats.tables import vocabulary
from bayesgui._formats.tables.grid import FLAG, NUMBER, TEXT, grid_of
from bayesgui._formats.tables.kind_names import kind_named
from bayesgui._formats.tables.layouts import shape
from bayesgui._formats.tables.layouts.id_matching import around
from bayesgui._formats.tables.layouts.layout import Layout, MissingColumnError, with_markers
from bayesgui._formats.tables.model import Notes, ReadOptions
from bayesgui._formats.tables.vocabulary import folded, quoted_list, tidy, words
from bayesgui._limits import LIMITS
from bayesgui._study.detection_limits import UNDETECTED
from bayesgui._wording import counted

_GAPS = " _.:-,"
_FEWEST_ROWS, _FEWEST_SPECIMENS = 8, 4
_FEW_GROUPS = 3
_LONGEST_NAME = 30
_INTENSITY = re.compile(r"\b(lfq|i ?baq|intensity|abundances?|peak area)\b")
# Where each specimen has several columns, the first of these to match is its measurement.
_PREFERRED = tuple(
    map(re.compile, (r"lfq", r"normali[sz]ed", r"^(abundances?|intensity|(pg )?quantity|area|tpm|fpkm)$"))
)
_NO_MEASUREMENT = re.compile(r"count|cv|ratio|peptides|coverage")
_PROBE_KIND = re.compile(r"(code |probe )?(class|type)( name)?|analyte type")
_CONTROL_KINDS = ("positive", "negative", "ligation", "spikein", "spike in", "binding", "purification")
_MEASURES = ("LFQ intensity", "Reporter intensity corrected", "Intensity")
_OWN_COLUMNS = {"majority protein ids", "leading razor protein", "protein ids"}
# By reason: the columns that mark such a row with "+", and how its accession begins.
_UNWANTED = {
    "decoy": (("reverse", "decoy"), "REV__"),
    "contaminant": (("potential contaminant", "contaminant"), "CON__"),
}


def column_of_features(layout: Layout) -> str | None:
    """The column that names a protein or the like in each row, if no column names specimens."""
    column = _likely_names(layout) if len(layout.body.cells) >= _FEWEST_ROWS else None
    if not column or layout.named(vocabulary.SPECIMEN_NAME):
        return None
    if vocabulary.FEATURE_NAME.fullmatch(words(column)):
        return column
    # Lipids have a "class", and peaks are put in many groups, but only specimens fall into a few.
    groupings = [
        at for at in layout.named(vocabulary.CLASS_NAME) if not layout.words[at].startswith(("class", "label"))
    ]
    return None if any(1 < shape.distinct(layout.codes[at]) <= _FEW_GROUPS for at in groupings) else column


def _likely_names(layout: Layout) -> str | None:
    height = len(layout.body.cells)
    for column in layout.named(vocabulary.FEATURE_NAME):
        if layout.words[column] == "probe" and layout.named(vocabulary.CLASS_NAME):  # German for a sample
            continue
        cells = layout.body.cells[:, column]
        is_names = not layout.is_numeric[column] or layout.words[column].endswith(("id", "ref"))
        if is_names and len(set(cells.tolist())) > 0.7 * height:
            return layout.names[column]
    intensities = sum(bool(_INTENSITY.search(name)) for name in layout.words)
    is_of_intensities = intensities >= max(_FEWEST_SPECIMENS, layout.is_numeric.sum() / 2)
    is_named_so = is_of_intensities and not any(map(vocabulary.names_classes, layout.words))
    return layout.names[0] if is_named_so or shape.rows_are_features(layout) else None


def no_classes_error(column: str) -> MissingColumnError:
    message = (
        f"Each row seems to be a protein, a gene or the like (see {column!r}), with the specimens in the columns, and "
        "nothing gives their classes. Add a sample sheet; or, if each row really is a specimen, say so."
    )
    return MissingColumnError(Advice(message, Remedy.SAMPLE_SHEET, Remedy.SPECIMENS_IN))


def measured_headings(layout: Layout) -> list[str]:
    kinds = layout.body.kinds
    is_measured = layout.is_numeric | ~(kinds == TEXT).any(axis=0)
    if layout.has_header and layout.headings[:1] == ("",):  # R's row numbers, and not specimen 1
        is_measured[0] = False
    return [layout.names[column] for column in np.flatnonzero(is_measured)]


def headings_with_affix(layout: Layout, affix: str) -> dict[str, str]:
    """The headings that start or end with `affix`, each with the rest of it, which names its specimen."""
    text = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", affix))) or re.escape(affix)
    pattern = re.compile(rf"\W*{text}[\W_]+(.+)|(.+?)[\W_]+{text}\W*", re.IGNORECASE)
    matches = filter(None, map(pattern.fullmatch, measured_headings(layout)))
    found = {match[0]: match[1] or match[2] for match in matches}
    if affix.lower().startswith("reporter intensity"):  # beside the channel "1 ExpA", "1" is the sum of all experiments
        sums = {rest.split()[0] for rest in found.values() if re.fullmatch(r"\d+ .+", rest)}
        found = {heading: rest for heading, rest in found.items() if rest not in sums}
    # Beside "H1 Intensity", "H1 Unique Intensity" is another measure, not another specimen.
    rests = set(found.values())

    def is_longer(rest: str) -> bool:
        first, last = rest.partition(" "), rest.rpartition(" ")
        return (first[0].isalpha() and first[2] in rests) or (
            len(last[2]) > 2 and last[2].isalpha() and last[0] in rests
        )

    summaries = {rest for rest in rests if vocabulary.SUMMARY.fullmatch(rest.strip("().")) and len(rest) > 3}
    return {heading: rest for heading, rest in found.items() if not is_longer(rest) and rest not in summaries}


def shared_affix(matched: Mapping[str, str], notes: Notes) -> str:
    """The prefix or suffix that stands beside the ids in the measurements' headings; empty if they share none."""
    sides = {heading: tuple(side.strip(_GAPS) for side in around(heading, key)) for heading, key in matched.items()}
    # What follows an id may describe its specimen, if what comes before it is enough to tell the measures apart.
    by_start = {(_lettered(before), matched[heading]) for heading, (before, _) in sides.items() if before}
    is_start_enough = len(by_start) == len(matched)
    families = defaultdict(list)
    for before, after in sides.values():
        families[_lettered(before if is_start_enough else f"{before} {after}")].append((before, after))
    if len(families) > 1 and len(matched) < 1.5 * len(set(matched.values())):
        return ""
    name = next(iter(families)) if len(families) == 1 else _preferred(list(families))
    starts, ends = zip(*families[name], strict=True)
    affix = max(_shared_start(starts), _shared_start([each[::-1] for each in ends])[::-1], key=len)
    if len(families) > 1:
        if not affix:
            raise _several_measures(list(families))
        others = quoted_list([each for each in families if each != name], 4)
        notes.append(Advice(f"Of each specimen's columns, {affix!r} was read, not {others}.", Remedy.HEADINGS))
    return affix


def _lettered(text: str) -> str:
    """Numbers and single letters tell replicates and runs apart, not measures."""
    return " ".join(re.findall(r"[^\W\d_]{2,}", text.lower()))


def _shared_start(texts: Sequence[str]) -> str:
    """The common prefix of the texts, in whole words."""
    pieces = zip(*(re.split(r"([\W_])", text) for text in texts), strict=False)
    return "".join(each[0] for each in takewhile(lambda each: len(set(each)) == 1, pieces)).strip(_GAPS)


def _preferred(families: list[str]) -> str:
    for pattern in _PREFERRED:
        if len(found := [each for each in families if pattern.search(each) and not _NO_MEASUREMENT.search(each)]) == 1:
            return found[0]
    raise _several_measures(families)


def _several_measures(families: list[str]) -> InputError:
    message = f"Each specimen has several columns: {quoted_list(families)}. Say how those to read begin or end."
    return InputError(Advice(message, Remedy.HEADINGS))


def names_column(layout: Layout, options: ReadOptions, specimens: Mapping[str, str], usual: str = "") -> str:
    """The column that names the features: that with those asked for, else `usual`, else the first distinct one."""
    if options.names_column:
        return layout.names[layout.find(options.names_column, Remedy.NAMES)]
    columns = [at for at, name in enumerate(layout.names) if name not in specimens]
    if not columns:
        raise InputError("No column names the features.")
    wanted = set(map(folded, options.features or ()))

    def merit(column: int) -> tuple[int, bool, bool, bool, bool]:
        cells = set(layout.body.cells[:, column].tolist())
        is_words = not layout.is_numeric[column]
        is_distinct = len(cells) > 0.7 * len(layout.body.cells)
        has_wanted = len(wanted.intersection(map(folded, cells))) if wanted and (is_words or column == 0) else 0
        is_named = bool(vocabulary.FEATURE_NAME.fullmatch(layout.words[column]))
        return (
            has_wanted,
            layout.names[column] == usual,
            is_distinct and is_named,
            is_named and is_words and len(cells) > LIMITS["classes"],
            is_distinct and is_words,
        )

    return layout.names[max(columns, key=merit)]


def transposed_by_headings(
    layout: Layout, specimens: Mapping[str, str], names: str, affix: str, notes: Notes
) -> Layout:
    """Transpose to a row for each specimen. `specimens` maps headings to ids; column `names` names the features."""
    specimens = {heading: name for heading, name in specimens.items() if heading != names}
    is_specimen = np.array([name in specimens for name in layout.names])
    if not np.isin(layout.body.kinds[:, is_specimen], (NUMBER, FLAG)).any():
        message = f"No column of numbers has a heading that begins or ends with {affix!r}."
        raise MissingColumnError(Advice(message if affix else "No column holds measurements.", Remedy.HEADINGS))
    body = layout.body.columns(is_specimen)
    values = body.changed(np.transpose, row_numbers=body.column_numbers, column_numbers=body.row_numbers, lengths=None)
    ids = grid_of([specimens[name]] for name in layout.names if name in specimens)
    notes.append(Advice(f"Each column was read as one specimen, and {names!r} names the features.", Remedy.NAMES))
    turned = with_markers(
        Layout((shape.SAMPLE,), ids, "column", has_header=True),
        _feature_names(layout, names, is_specimen),
        values,
        notes,
    )
    return replace(turned, id_column=shape.SAMPLE, kind=kind_named(affix))


def _feature_names(layout: Layout, names: str, is_specimen: np.ndarray) -> list[str]:
    """Each row's feature name. A blank or shared one gives way to the accession, which another file would also have."""
    cells = layout.body.cells
    given = list(map(tidy, cells[:, layout.names.index(names)].tolist()))
    counts = Counter(given)
    if "" not in counts and len(counts) == len(given):
        return given
    worded = (cells[:, column].tolist() for column in np.flatnonzero(~is_specimen & ~layout.is_numeric))
    # A spectrum or a structure is distinct too, but no name.
    accessions = (
        texts
        for texts in worded
        if len(set(texts) - {""}) == len(texts) and np.median([*map(len, texts)]) < _LONGEST_NAME
    )
    # Failing that, an alignment's number, or a mass and a retention time.
    described = cells[:, np.flatnonzero(~is_specimen & layout.is_numeric)[:2]].tolist()
    is_counted = all(row and row[0].isdigit() for row in described)
    numbers = [" ".join(row[:1] if is_counted else row) for row in described]
    are_distinct = len(set(numbers)) == len(numbers)
    numbered = [f"{name} {number}" for name, number in zip(given, numbers, strict=True)] if are_distinct else given
    rows = zip(given, next(accessions, numbered), layout.body.row_numbers.tolist(), strict=True)
    return [name if name and counts[name] == 1 else tidy(other) or f"row {row}" for name, other, row in rows]


def is_maxquant(names: list[str]) -> bool:
    if "intensity" not in " ".join(names).lower():  # much the quicker test, for a wide table
        return False
    plain = [words(name.replace("IDs", "ids")) for name in names[:5000]]
    return bool(_OWN_COLUMNS.intersection(plain)) and any("intensity " in name for name in plain)


def maxquant_names_column(layout: Layout) -> str:
    preferred = ("sequence", "gene names")
    return next((layout.names[layout.words.index(each)] for each in preferred if each in layout.words), "")


def maxquant_measure(layout: Layout, notes: Notes) -> str:
    measure = next((each for each in _MEASURES if headings_with_affix(layout, each)), _MEASURES[0])
    if measure != _MEASURES[0]:
        notes.append(
            Advice(f"There are no LFQ columns, so {measure!r} was read. Consider normalising.", Remedy.HEADINGS)
        )
    return measure


def without_decoys(layout: Layout, notes: Notes) -> Layout:
    cells, kept = layout.body.cells, np.ones(len(layout.body.cells), bool)
    for kind, (columns, start) in _UNWANTED.items():
        is_marked = (cells[:, [at for at, name in enumerate(layout.words) if name in columns]] == "+").any(axis=1)
        rows = kept & (is_marked | np.strings.startswith(cells[:, 0], start))
        if rows.any():
            notes.leave_out_rows(layout.body.row_numbers[rows].tolist(), "row", f"it is a {kind}")
            notes.append(f"Left out, as MaxQuant marks them: {counted(int(rows.sum()), kind)}.")
        kept &= ~rows
    return replace(layout, body=layout.body.rows(kept))


def without_control_probes(layout: Layout, notes: Notes) -> Layout:
    """Leave out the rows that a column of kinds marks as controls, as NanoString's code class does."""
    for column in layout.named(_PROBE_KIND):
        kinds = np.strings.lower(layout.body.cells[:, column])
        is_control = np.isin(kinds, _CONTROL_KINDS)
        if is_control.any() and np.strings.startswith(kinds, "endogenous").any():
            notes.leave_out_rows(layout.body.row_numbers[is_control].tolist(), "row", "it is a control probe")
            notes.append(
                f"Left out, going by {layout.names[column]!r}: {counted(int(is_control.sum()), 'control probe')}."
            )
            return replace(layout, body=layout.body.rows(~is_control))
    return layout


def with_zeros_undetected(layout: Layout) -> Layout:
    body = layout.body.changed(np.copy)
    zeros = (body.by_point == 0) & np.array([name in layout.markers for name in layout.names])
    body.cells[zeros], body.kinds[zeros] = UNDETECTED, FLAG
    body.by_point[zeros] = body.by_comma[zeros] = np.nan
    return replace(layout, body=body)
