"""Is each row one specimen, of a subject of its own?"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Matrix
from bayesgui._core.coincidence import MOST_COMPARED, copies_beyond_chance
from bayesgui._errors import Advice, Remedy
from bayesgui._preparing.matrix import eligible_rows, matrix_of, raw_matrix_of, validation_rows
from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._study import column_edits, edits, recipe_edits
from bayesgui._study.column_list import id_column_of
from bayesgui._study.study import Study
from bayesgui._study.subjects import ALIKE, subject_names
from bayesgui._wording import listed

_SEPARATE = Fix("They are separate subjects", recipe_edits.reject_suspected_subjects)
_MOST_REPLICATES, _FEWEST_GROUPS = 16, 6
_MOST_ROWS, _MOST_MARKERS = 1000, 200  # that are compared, in each class
_APART = 2.0  # how much further than its replicates a row's next neighbour lies
_GROUPED_SHARE, _GROUPED_SHARE_OF_TWO = 0.6, 0.8  # of the rows; with only two markers, chance makes more groups


def count_column(study: Study) -> Iterator[Matter]:
    for name in (column.name for column in study.features if column.doubt == "count"):
        yield Matter(
            "count_column",
            Advice(f"The table has one row for each combination of values, and then {name}.", Remedy.ROLE),
            "Does that count the specimens that the row stands for?",
            Fix("It counts specimens", partial(column_edits.set_role, names=[name], role="count")),
            Fix("It is a marker", partial(column_edits.set_role, names=[name], role="marker")),
            (name,),
            is_clear=True,
        )


def recurring_subjects(study: Study) -> Iterator[Matter]:
    """A patient or an id that recurs. To count it once is safe even if those rows are of different people."""
    specimens, reading = study.specimens, study.reading
    if reading.is_of_separate_rows or reading.count_column:
        return
    candidates = {study.settings.suspected_subjects: subject_names(specimens, study.settings.suspected_subjects)}
    if not study.subject_columns:
        candidates.setdefault((id_column_of(study),), [(name,) if name else () for name in specimens.names.tolist()])
    rows = np.flatnonzero(study.takes_part).tolist()

    def count(names: list[tuple[str, ...]]) -> int:
        """Two files may each number their rows from 1."""
        return len({(names[row] or row, specimens.is_test[row]) for row in rows})

    for columns, names in candidates.items():
        if columns and count(names) < count(study.subject_names):
            yield Matter(
                "repeated_subjects",
                Advice(
                    f"Going by {listed(columns)}, these {len(rows):,} rows are of only {count(names):,} subjects.",
                    Remedy.SUBJECT,
                ),
                "Are they replicates or repeated samples?",
                Fix("Count each subject once", partial(recipe_edits.set_subjects, columns=columns)),
                _SEPARATE,
                columns,
                is_clear=True,
            )
            return


def copies(study: Study) -> Iterator[Matter]:
    if study.reading.count_column:  # the table says that they are so many specimens
        return
    # Rows that differ in any other column are no copies.
    columns = np.union1d(study.used_features[:MOST_COMPARED], np.arange(min(len(study.features), MOST_COMPARED)))
    for rows, which in ((eligible_rows(study), "rows"), (validation_rows(study), "validation rows")):
        values = matrix_of(study, rows, columns.astype(int))
        rows, values = rows[has_values := ~np.isnan(values).all(axis=1)], values[has_values]
        if len(rows) and len(repeats := copies_beyond_chance(values)) >= len(rows) / 2:
            keys = study.with_replicates(study.specimens.keys[rows[repeats]]).tolist()
            yield Matter(
                "copies",
                f"{len(repeats):,} of the {len(rows):,} {which} are exact copies of earlier ones, too many for chance.",
                "Do they repeat the same specimens?",
                Fix("Exclude the copies", partial(edits.exclude, keys=keys, reason="a copy of an earlier row")),
                Fix("They are separate specimens"),
                texts=(which,),
                is_of_new_specimens=which != "rows",
            )


def alike_rows(study: Study) -> Iterator[Matter]:
    """Replicates that share no id."""
    if study.subject_columns or study.reading.is_of_separate_rows or study.reading.count_column:
        return
    rows, markers = eligible_rows(study), _varied_markers(study)
    if len(markers) < 2 or len(rows) < 2 * _FEWEST_GROUPS:
        return
    labels = study.specimens.labels[rows]
    compared = [rows[labels == label][:_MOST_ROWS] for label in np.unique(labels)]
    groups = [group for own in compared for group in _groups_among(study, own, markers)]
    grouped, share = sum(map(len, groups)), _GROUPED_SHARE if len(markers) > 2 else _GROUPED_SHARE_OF_TWO
    if len(groups) >= _FEWEST_GROUPS and grouped >= share * sum(map(len, compared)):
        yield Matter(
            "replicates",
            Advice(
                f"{grouped:,} rows fall into {len(groups):,} groups that are far more alike than any other rows.",
                Remedy.SUBJECT,
            ),
            "Is each group the replicates of one subject?",
            Fix("Average each group", with_alike_rows_averaged),
            _SEPARATE,
        )


def new_replicates(study: Study) -> Iterator[Matter]:
    """Once the user has said that alike rows are replicates, that holds for later tables too."""
    is_new = (study.specimens.text(ALIKE) == "") & (study.specimens.rows > 0)
    if study.subject_columns == (ALIKE,) and is_new.any():
        yield Matter(
            "new_replicates",
            "Some rows have not yet been put with their replicates.",
            "Is that to be done, as for the others?",
            Fix("Average each group", with_alike_rows_averaged),
            Fix("They are separate subjects"),
            texts=(str(study.specimens.next_key),),
            is_clear=True,
        )


def with_alike_rows_averaged(study: Study) -> Study:
    """Name the subjects in a new column. Rows that it names already keep their subject."""
    specimens, names = study.specimens, study.specimens.text(ALIKE).copy()
    is_new, markers = names == "", _varied_markers(study)
    names[is_new] = [f"#{key + 1}" for key in specimens.keys[is_new].tolist()]
    for label in np.unique(specimens.labels) if len(markers) else ():
        own = np.flatnonzero(specimens.labels == label)
        for part in np.array_split(own, len(own) // _MOST_ROWS + 1):
            for group in _with_strays(study, part, markers):
                names[group[is_new[group]]] = names[group[0]]
    return recipe_edits.set_subjects(edits.set_text_column(study, ALIKE, names.tolist()), [ALIKE])


def _with_strays(study: Study, rows: Indices, markers: Indices) -> list[Indices]:
    """The groups, and also any other row with its nearest neighbour, if they are as close as replicates are."""
    if not (groups := [rows.searchsorted(group) for group in _groups_among(study, rows, markers)]):
        return []
    distances = _distances(raw_matrix_of(study, rows, markers))
    widest = np.quantile([distances[np.ix_(group, group)].max() for group in groups], 0.9)
    partner = np.argsort(distances, axis=1, kind="stable")[:, 1]
    partner = np.where(distances[np.arange(len(rows)), partner] <= widest, partner, np.arange(len(rows)))
    for group in groups:
        partner[group] = group[0]
    links = scipy.sparse.coo_array((np.ones(len(rows)), (np.arange(len(rows)), partner)), shape=distances.shape)
    count, numbers = scipy.sparse.csgraph.connected_components(links, directed=False)
    return [rows[numbers == number] for number in range(count)]


def _varied_markers(study: Study) -> Indices:
    """The markers with so many distinct values that rows seldom agree in them by chance."""
    markers = np.array(study.markers[:_MOST_MARKERS], int)
    ordered = np.sort(raw_matrix_of(study, features=markers), axis=0)
    distinct = (np.diff(ordered, axis=0) > 0).sum(axis=0)
    return markers[(distinct >= min(len(ordered) / 5, 100)) & (np.isnan(ordered).mean(axis=0) < 0.2)]


def _groups_among(study: Study, rows: Indices, markers: Indices) -> list[Indices]:
    """The sets of rows that are each other's nearest neighbours, with a jump in distance to any other."""
    if (most := min(_MOST_REPLICATES, len(rows) // 2)) < 2:
        return []
    distances = _distances(raw_matrix_of(study, rows, markers))
    nearest = np.argsort(distances, axis=1, kind="stable")[:, : most + 1]
    reach = np.take_along_axis(distances, nearest, axis=1)[:, 1:]
    jumps = np.divide(reach[:, 1:], reach[:, :-1], out=np.zeros((len(rows), most - 1)), where=reach[:, :-1] > 0)
    claimed = defaultdict(list)
    for row, size in np.argwhere(jumps >= _APART).tolist():
        claimed[frozenset(nearest[row, : size + 2].tolist())].append(row)
    closed = [group for group, members in claimed.items() if len(members) == len(group)]
    return [rows[sorted(group)] for group in closed if not any(group < other for other in closed)]


def _distances(values: Matrix) -> Matrix:
    is_positive = ~(values <= 0).any(axis=0)
    values = np.where(is_positive, np.log(np.where(is_positive, values, 1)), values)
    is_known = np.isfinite(values)
    centred = np.where(is_known, values - np.where(is_known, values, 0).sum(axis=0) / is_known.sum(axis=0).clip(1), 0)
    scores = centred / np.where(centred.any(axis=0), centred.std(axis=0), 1)
    squares = (scores**2).sum(axis=1)
    distances = np.sqrt((squares[:, None] + squares - 2 * scores @ scores.T).round(9).clip(0))
    np.fill_diagonal(distances, -1)  # a row is its own nearest, even beside a copy
    return distances
