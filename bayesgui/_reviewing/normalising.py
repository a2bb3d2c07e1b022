"""Do the markers need normalising, and is it done with the right columns and in the right way?"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from bayesgui._core.arrays import Indices, Mask, Matrix
from bayesgui._core.marker_statistics import marker_statistics, ranked
from bayesgui._errors import Advice, Remedy
from bayesgui._preparing.matrix import FAILED_LIBRARY, controls_of, eligible_rows, raw_matrix_of, recipes_of
from bayesgui._preparing.measurements import Measurements
from bayesgui._preparing.rarefying import totals_by_class
from bayesgui._preparing.recipe_steps import divisor_name
from bayesgui._preparing.recipes import overall_level, typical_specimen
from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._study import column_edits, edits, recipe_edits
from bayesgui._study.preparation import FEWEST_COUNTED, Normalisation, NormalisationMethod
from bayesgui._study.records import Settled
from bayesgui._study.study import Study
from bayesgui._wording import counted, percent

RAW_COUNTS = "raw_counts"
_LARGEST_USUAL_COUNT = 1e5  # whole numbers that are typically larger are an instrument's intensities
_UNEQUAL_DEPTHS = 1.05  # the ratio of the deepest tenth of the specimens to the shallowest
_UNEQUAL_ABUNDANCES = 4  # the same, of the features. Ratings and genotypes are all alike
_UNEQUAL_CLASSES = 1.25  # the ratio of two classes' median depths
_NEARLY_ALL, _SOME = 0.99, 0.25  # of the values are whole. Estimated counts are, where no read is shared
_FEWEST_SCALED, _SOME_ZEROS = 1000, 0.002  # markers; and the share of their values
_SMALL_COUNT = 50  # the lowest counts are below this, and an instrument's intensities seldom are
_UNIT_OF_AN_AMOUNT = re.compile(r"/|^(MFI|RFU|RLU|AU|RU|OD|[pnµμum]M)$")
_FAILED_SHARE, _FEWEST_READS = 0.02, 10  # of the usual total; and for each marker
_FEWEST_TAXA = 20  # features, if many of their counts are 0
_CT_RANGE, _CT_MOST_CV = (8, 45), 0.15  # Ct values lie in this range, and vary by less than this share of their mean
_SEPARATING_AUC, _LEVEL = 0.7, 0.01  # of a divisor that tells the classes apart
_MOST_BLAMED = 3


def _count_like(study: Study, least_whole: float) -> Matrix | None:
    """The markers' values, if they could be a sequencer's counts at unequal depths."""
    markers = [feature for feature in study.markers if study.features[feature].kind == "amount"]
    if study.preparation.normalisation or len(markers) < _FEWEST_TAXA or not len(rows := eligible_rows(study)):
        return None
    if 2 * sum(_UNIT_OF_AN_AMOUNT.search(study.features[feature].unit) is not None for feature in markers) > len(
        markers
    ):
        return None
    counts = raw_matrix_of(study, rows, markers)
    if (counts < 0).any() or not len(found := counts[counts > 0]):
        return None
    # Amounts that are given to three digits are whole too, but only the large ones.
    is_whole = found == np.floor(found)
    if least_whole == _SOME and len(markers) >= _FEWEST_SCALED and np.mean(counts == 0) > _SOME_ZEROS:
        least_whole = 0  # counts that were scaled by the genes' lengths keep only their zeros
    if any(part.mean() < least_whole for part in (is_whole, is_whole[found < 100]) if len(part)):
        return None
    (shallow, deep), (rare, common) = (np.quantile(np.nansum(counts, axis=axis), [0.1, 0.9]) for axis in (1, 0))
    is_counted = common > _UNEQUAL_ABUNDANCES * rare and np.median(found) < _LARGEST_USUAL_COUNT
    return counts if is_counted and deep > max(_UNEQUAL_DEPTHS * shallow, 10 * len(markers)) else None


def _is_sparse(counts: Matrix) -> bool:
    return bool(np.mean(np.mean(counts == 0, axis=0) >= 0.5) > 1 / 3)


def _counts_matter(counts: Matrix, evidence: str, is_clear: bool) -> Matter:
    # A median of ratios needs features that most specimens have.
    by: NormalisationMethod = "sum" if _is_sparse(counts) else "quotient"

    def normalised(study: Study) -> Study:
        study = recipe_edits.normalise(study, by)
        if is_clear:  # `unequal_depths` has its turn once any failed libraries are out
            return study
        return edits.settle(recipe_edits.rarefy(study, "auto"), Settled("rarefied", is_decision=True))

    return Matter(
        RAW_COUNTS,
        f"The {counts.shape[1]:,} markers {evidence}.",
        "Are they counts, which rise and fall with the depth that a specimen happened to get?",
        Fix("Normalise them", normalised),
        Fix("They are amounts"),
        is_clear=is_clear,
    )


def raw_counts(study: Study) -> Iterator[Matter]:
    """Markers that are surely a sequencer's counts: many whole numbers, of which some are small."""
    if (counts := _count_like(study, _NEARLY_ALL)) is None:
        return
    is_many = counts.shape[1] >= FEWEST_COUNTED or _is_sparse(counts)
    if is_many and np.quantile(counts[counts > 0], 0.01) <= _SMALL_COUNT:
        yield _counts_matter(counts, "are whole numbers, and their totals differ between specimens", True)


def possible_counts(study: Study) -> Iterator[Matter]:
    """A small panel of counts, or estimated ones. It matters, and so is asked, only if one class has more in all."""
    if (counts := _count_like(study, _SOME)) is None:
        return
    labels = study.specimens.labels[eligible_rows(study)]
    levels = np.log1p(np.nan_to_num(counts)).mean(axis=1)
    groups = sorted((levels[labels == label] for label in np.unique(labels)), key=np.median)
    is_higher = np.median(groups[-1]) - np.median(groups[0]) > np.log(_UNEQUAL_CLASSES)
    if is_higher and scipy.stats.mannwhitneyu(groups[0], groups[-1]).pvalue < _LEVEL:
        yield _counts_matter(counts, "look like counts, and one class has more of them throughout", False)


def failed_libraries(study: Study) -> Iterator[Matter]:
    """Specimens with a sliver of the usual counts. Normalising would blow their noise up to look like the others."""
    normalisation = study.preparation.normalisation
    if not normalisation or not any(record.code == RAW_COUNTS and record.is_decision for record in study.settled):
        return
    totals = np.nansum(raw_matrix_of(study, features=normalisation.markers), axis=1)
    if not len(usual := totals[eligible_rows(study)]):
        return
    is_failed = (
        (totals < min(_FAILED_SHARE * np.median(usual), _FEWEST_READS * len(normalisation.markers)))
        & study.takes_part
        & (controls_of(study) == "")
    )
    if keys := study.specimens.keys[is_failed].tolist():
        yield Matter(
            "failed_libraries",
            f"{counted(len(keys), 'specimen')} had under {percent(_FAILED_SHARE, 0)} of the usual counts.",
            "Did those libraries fail?",
            Fix("Exclude them", partial(edits.exclude, keys=keys, reason=FAILED_LIBRARY)),
            Fix("Use them"),
            texts=tuple(map(str, keys)),
            is_clear=True,
        )


def unequal_depths(study: Study) -> Iterator[Matter]:
    """Counts of which one class has more. Dividing is then not enough: a shallow specimen has more zeros and noise."""
    normalisation, rows = study.preparation.normalisation, eligible_rows(study)
    if not normalisation or normalisation.depth or not any(record.code == RAW_COUNTS for record in study.settled):
        return
    totals, labels = np.nansum(raw_matrix_of(study, rows, normalisation.markers), axis=1), study.specimens.labels[rows]
    groups = totals_by_class(totals, labels)
    if groups and np.median(groups[-1]) > _UNEQUAL_CLASSES * np.median(groups[0]) > 0:
        yield Matter(
            "rarefied",
            "One class was sequenced more deeply than another.",
            "Should the deeper specimens be thinned?",
            Fix("Thin them", partial(recipe_edits.rarefy, depth="auto")),
            Fix("Use every read"),
            is_clear=True,
        )


def divided_logarithms(study: Study) -> Iterator[Matter]:
    normalisation = study.preparation.normalisation
    if not normalisation or normalisation.subtracts:
        return
    values = Measurements.of(study).values[np.ix_(eligible_rows(study), np.array(normalisation.markers))]
    values = values[:, np.isfinite(values).any(axis=0)]
    if not values.size or not study.features[normalisation.markers[0]].kind_is_guessed:
        return
    is_steady = np.median(np.nanstd(values, axis=0) - _CT_MOST_CV * np.nanmean(values, axis=0)) < 0
    kind: recipe_edits.MarkerValueKind
    if np.mean(values < 0) > 0.05:
        kind, sign = "logarithm", "many are negative"
    elif is_steady and _CT_RANGE[0] < np.nanmin(values) and np.nanmax(values) <= _CT_RANGE[1]:
        kind, sign = "ct", "they look like Ct values"
    else:
        return
    yield Matter(
        "divided_logarithms",
        Advice(f"The markers are normalised by dividing, but {sign}.", Remedy.KIND),
        "Are they logarithms, which are normalised by subtracting?",
        Fix("Subtract instead", partial(recipe_edits.set_values_kind, values=kind)),
        Fix("They are amounts", partial(recipe_edits.set_values_kind, values="amount")),
    )


def scores_in_the_divisor(study: Study) -> Iterator[Matter]:
    """A column that is in the markers' sum only by a guess, and looks like a score or makes the sum differ by class."""
    normalisation = study.preparation.normalisation
    if not normalisation or isinstance(normalisation.by, int):
        return
    separating = separating_divisor(study, eligible_rows(study))
    for feature in normalisation.markers:
        column = study.features[feature]
        is_blamed = separating and feature in separating.blamed and feature not in study.used_features
        if column.doubt == "score" or (is_blamed and column.role_is_guessed):
            why = "looks like a score" if column.doubt == "score" else "makes that differ between the classes"
            yield Matter(
                "score_in_divisor",
                Advice(
                    f"The markers are normalised by their {divisor_name(study, normalisation)}, which takes in "
                    f"{column.name}. That {why}.",
                    Remedy.ROLE,
                ),
                "Is it something other than a marker?",
                Fix("Make it a covariate", partial(column_edits.set_role, names=[column.name], role="covariate")),
                Fix("It is a marker", partial(column_edits.set_role, names=[column.name], role="marker")),
                (column.name,),
            )


class SeparatingDivisor(NamedTuple):
    auc: float
    blamed: list[int]  # the few markers that make it so, if a few do


def separating_divisor(study: Study, rows: Indices) -> SeparatingDivisor | None:
    """Whether the normalising divisor differs between classes. All that it divides then does too, even noise."""
    normalisation, divisors = study.preparation.normalisation, recipes_of(study).divisors
    labels = study.specimens.labels[rows]
    if not normalisation or divisors is None or normalisation.depth or len(classes := np.unique(labels)) < 2:
        return None
    sides = [labels == label for label in (classes if len(classes) > 2 else classes[1:])]
    tests = [marker_statistics(divisors[rows, None], is_inside) for is_inside in sides]
    best = int(np.argmax([np.nan_to_num(test.auc[0]) for test in tests]))
    if not ((auc := float(tests[best].auc[0])) >= _SEPARATING_AUC and tests[best].p[0] * len(sides) < _LEVEL):
        return None
    is_overall = not isinstance(normalisation.by, int)
    return SeparatingDivisor(auc, _blamed(study, rows, normalisation, sides[best], auc) if is_overall else [])


def _blamed(study: Study, rows: Indices, normalisation: Normalisation, is_inside: Mask, auc: float) -> list[int]:
    """The few markers without which the divisor would lose most of its separation; none if it takes more."""
    markers = np.array(normalisation.markers)
    values = recipes_of(study).single_values(markers)
    values = Measurements.of(study).averaged(values, markers)[rows]
    found = marker_statistics(values, is_inside)
    # A sum feels the largest differences, and a median the most consistent.
    weights = np.abs(found.positive_median - found.negative_median) if normalisation.by == "sum" else found.auc
    suspects = ranked(np.where(found.p < _LEVEL, weights, 0))[: min(_MOST_BLAMED, len(markers) - 1)]
    for count in range(1, len(suspects) + 1):
        others = np.delete(values, suspects[:count], axis=1)
        rest = overall_level(others, normalisation, typical_specimen(others, np.arange(len(values))))
        without = marker_statistics(rest[:, None], is_inside)
        if without.auc[0] - 0.5 < (auc - 0.5) / 2 or (without.p[0] >= _LEVEL and found.auc[suspects[0]] > auc - 0.05):
            return markers[suspects[:count]].tolist()
    return []
