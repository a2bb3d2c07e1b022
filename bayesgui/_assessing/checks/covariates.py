"""Checks for confounding: do the classes differ in a covariate, and does that explain the markers' separation?"""

from collections.abc import Iterator, Sequence
from functools import partial

from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._assessing.covariates import CROWDED_OUT, Adjustment, Balance, Covariates
from bayesgui._fitting.sample import Sample
from bayesgui._reviewing.matter import Fix
from bayesgui._study.class_names import name_of_the_rest
from bayesgui._study.covariate_edits import add_consequences
from bayesgui._wording import shortened


def check_covariates(sample: Sample, found: Covariates | None) -> Iterator[StudyWarning]:
    if found is None:
        return
    # The checks of the batches already speak of their balance.
    differing = [
        each
        for each in found.differing
        if each.status in ("adjusted", *CROWDED_OUT) and each.name != sample.study.settings.batch_column
    ]
    adjustments = [each for each in (found.adjustment, *found.one_by_one) if each]
    sides = (
        sample.class_names[sample.positive],
        name_of_the_rest(sample.class_names, sample.class_names[sample.positive]),
    )

    def warning(key: str, blamed: Sequence[Balance], adjustment: Adjustment | None) -> StudyWarning:
        names = [each.name for each in blamed]
        label = "They follow from the disease" if names[1:] else f"{shortened(names[0], 12)} follows from the disease"
        facts = {"covariates": blamed, "sides": sides, "adjustment": adjustment}
        return StudyWarning(
            key, facts, key != "classes_differ", denial=Fix(label, partial(add_consequences, names=names))
        )

    apart = [each for each in differing if each.hardly_overlaps]
    serious = [warning("no_overlap", [each], None) for each in apart]
    for adjustment in adjustments:
        unbalanced = [each for each in differing if each.name in adjustment.names]
        if adjustment.takes_evidence_away:
            serious.append(warning("confounded", found.named(adjustment.explaining), adjustment))
        elif unbalanced and not adjustment.adjusted and not any(each.hardly_overlaps for each in unbalanced):
            serious.append(warning("no_overlap/together", unbalanced, None))
    yield from serious
    if differing and not serious:
        yield warning("classes_differ", differing, found.adjustment)
