"""Does a single marker give one class both its low and its high values?"""

from collections.abc import Iterator

from bayesgui._assessing.checks.caution import USE_YOUDEN, Caution, Fix
from bayesgui._assessing.checks.evidence import Headline
from bayesgui._fitting.stretches import stretches_of, where_called

_USE_ONE_CUT_OFF = Fix("Use a single cut-off", USE_YOUDEN.edit)


def check_boundaries(headline: Headline) -> Iterator[Caution]:
    sample, fitted = headline.trained.sample, headline.trained.fitted
    stretches = () if fitted.cut_off else stretches_of(sample, fitted)
    labels = [each.label for each in stretches]
    if not (split := [label for label in dict.fromkeys(labels) if labels.count(label) > 1]):
        return
    label = sample.positive if sample.positive in split else split[0]
    count = "two" if len(stretches) == 3 else len(stretches) - 1
    message = (
        f"The classifier has {count} boundaries on {sample.feature_names[0]}: it calls a specimen "
        f"'{sample.class_names[label]}' {where_called(stretches, label)}."
    )
    # Among many classes, a cut-off sets only the positive class apart from the rest.
    if len(sample.classes) == 2 or label == sample.positive:
        advice = "If only one direction makes sense for this marker, use a single cut-off."
        yield Caution("two_boundaries", f"{message} {advice}", remedy=_USE_ONE_CUT_OFF)
    else:
        yield Caution("two_boundaries", f"{message} Check that this makes sense for the marker.")
