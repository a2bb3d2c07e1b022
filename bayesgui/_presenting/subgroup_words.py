"""Subgroups in a sentence and as a table."""

from collections.abc import Iterator

from bayesgui._assessing.covariates import LEVEL, MOST_LEVELS
from bayesgui._assessing.subgroups import SUBGROUP_MEASURES, Subgroups
from bayesgui._presenting.records import subgroup_records
from bayesgui._presenting.table import NONE, Table
from bayesgui._wording import listed, p_is, p_text


def subgroups_answer(found: Subgroups | None) -> str:
    if found is None:
        return ""
    if not found.tests:
        return "There are no two subgroups to compare."
    allowing = f", allowing for the {len(found.tests)} comparisons" if len(found.tests) > 1 else ""
    claims = [
        f"{each.measure.replace('auc', 'the AUC')} differs by {each.column} ({p_is(p_text(each.adjusted_p))})"
        for each in found.tests
        if each.adjusted_p < LEVEL
    ]
    if claims:
        sentence = f"{listed(claims, 12)}{allowing}."
        return sentence[0].upper() + sentence[1:]
    return (
        f"No difference between subgroups is shown{allowing}. That does not show them to be alike: see the intervals."
    )


def subgroup_table(found: Subgroups | None, in_validation: bool = False) -> Table | None:
    if found is None:
        return None
    rows: list[tuple[str, ...]] = []
    for column in dict.fromkeys(each.column for each in found.rows):
        tests = {each.measure: p_is(p_text(each.adjusted_p)) for each in found.tests if each.column == column}
        rows.append((column, "", *(tests.get(measure, "") for measure in SUBGROUP_MEASURES)))
        for each in (each for each in found.rows if each.column == column):
            cells = (each.measures[name].text if name in each.measures else NONE for name in SUBGROUP_MEASURES)
            sizes = "{:,} + {:,}".format(*each.counts.sizes) + ("*" if each.borrows_controls else "")
            rows.append((f"    {each.level}", sizes, *cells))
    title = "Subgroups in validation" if in_validation else "Subgroups"
    p_values: dict[str, dict[str, float]] = {test.column: {} for test in found.tests}
    for test in found.tests:
        p_values[test.column][test.measure] = test.adjusted_p
    records = [{**record, "adjusted_p": p_values.get(record["column"])} for record in subgroup_records(found)]
    headings = ("Subgroup", "n", "Sensitivity", "Specificity", "AUC")
    return Table(title, headings, rows, " ".join(_subgroup_notes(found)), records)


def _subgroup_notes(found: Subgroups) -> Iterator[str]:
    how = ", on specimens held out in cross-validation" if found.is_held_out else ""
    yield f"The one classifier's calls{how}, with 95% intervals. n is positive + negative."
    if found.tests:
        yield "p tests for any difference between a column's subgroups, allowing for all the tests by Holm's method."
    if any(each.borrows_controls for each in found.rows):
        yield "* Has no negative specimens of its own, and is set against all of them."
    if found.at_median:
        yield f"Cut at the median of the training specimens: {listed(found.at_median)}."
    if unknown := [f"{column} for {count:,}" for column, count in found.unknown.items() if count]:
        yield f"Not known: {listed(unknown)}."
    if found.passed_over:
        yield f"Passed over, as giving fewer than 2 subgroups or more than {MOST_LEVELS}: {listed(found.passed_over)}."
