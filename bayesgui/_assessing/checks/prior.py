"""Does the prior suit these specimens, and are there enough of them for it?"""

from collections.abc import Iterator
from functools import partial

from bayesgui._assessing.checks.warning import USE_AUTOMATIC, StudyWarning
from bayesgui._core.belief import split_by_class
from bayesgui._core.bins import Binning
from bayesgui._fitting.sample import Sample
from bayesgui._reviewing.matter import Fix
from bayesgui._study import edits
from bayesgui._study.prior import AutomaticPrior, PaperPrior
from bayesgui._study.specimens import Origin
from bayesgui._wording import counted, listed, number

RESTS_ON_PRIOR = "rests_on_prior"
SPECIMENS_PER_BIN = 2
FEWEST_OF_A_CLASS = 5
_CONFLICT_LEVEL = 0.002
_SPECIMENS_PER_FEATURE = 3  # that the remedy leaves
_MOST_FEATURES_PER_SPECIMEN = 1.25
_FLAT_SPECIMENS_PER_FEATURE = 10  # in each class


def check_size(sample: Sample) -> Iterator[StudyWarning]:
    model, size = sample.model, len(sample.model.terms)
    smallest, name = int(model.counts.min()), sample.class_names[model.counts.argmin()]
    whole, rarest = {"n": len(sample), "unit": sample.unit}, {"name": name, "have": counted(smallest, sample.unit)}
    features = {"features": counted(size, "feature")}
    if isinstance(model.scale, Binning):
        if len(sample) < SPECIMENS_PER_BIN * (bins := model.scale.bin_count):
            yield StudyWarning("few_specimens/bins", {**whole, "bins": bins}, serious=True)
    elif isinstance(model.spec, AutomaticPrior):
        affordable = (len(sample) - len(sample.classes)) // _SPECIMENS_PER_FEATURE
        if size > _MOST_FEATURES_PER_SPECIMEN * len(sample):
            keep = Fix(f"Keep the best {affordable}", partial(edits.select_top, count=affordable))
            yield StudyWarning("few_specimens/features", whole | features, True, keep if affordable >= 2 else None)
        elif smallest < FEWEST_OF_A_CLASS:
            yield StudyWarning("few_specimens/class", {**rarest, "fewest": FEWEST_OF_A_CLASS}, serious=True)
    elif any(each.is_vague for each in model.prior.models) and smallest < _FLAT_SPECIMENS_PER_FEATURE * size:
        if sample.study.trusts_model or smallest < FEWEST_OF_A_CLASS:
            yield StudyWarning("few_specimens/vague", rarest | features, True, USE_AUTOMATIC)
    elif smallest < FEWEST_OF_A_CLASS and not sample.study.trusts_model:
        yield StudyWarning("few_specimens/class", {**rarest, "fewest": FEWEST_OF_A_CLASS}, serious=True)


def check_constants(sample: Sample) -> Iterator[StudyWarning]:
    if sample.constants:
        yield StudyWarning(
            "constant_feature", {"names": listed([sample.study.features[at].name for at in sample.constants])}
        )


def check_paper_prior(sample: Sample) -> Iterator[StudyWarning]:
    simulated = sample.study.specimens.origins[sample.rows] == Origin.SIMULATED
    if isinstance(sample.model.spec, PaperPrior) and not simulated.all():
        yield StudyWarning("paper_prior", remedy=USE_AUTOMATIC)


def check_prior_weight(sample: Sample) -> Iterator[StudyWarning]:
    if not sample.study.trusts_model:
        return
    if not sample.model.spec.needs_specimens and (worth := sample.model.prior.models[0].worth) > len(sample):
        yield StudyWarning(RESTS_ON_PRIOR, {"worth": number(worth, 3), "n": len(sample)})


def check_conflict(sample: Sample) -> Iterator[StudyWarning]:
    model = sample.model
    groups = split_by_class(model.points, model.labels, len(model.class_names))
    tests = [] if model.spec.needs_specimens else list(model.prior.models[0].predictive_tests(groups))
    if not tests:
        return
    worst = min(tests, key=lambda test: (test.p, test.spread_of is None))
    if worst.p * len(tests) < _CONFLICT_LEVEL:
        key, facts = "prior_conflict/means", {"name": sample.class_names[worst.label]}
        if worst.spread_of is not None:
            key, facts["feature"] = "prior_conflict/spread", sample.feature_names[worst.spread_of]
        yield StudyWarning(key, facts, sample.study.trusts_model, USE_AUTOMATIC)
