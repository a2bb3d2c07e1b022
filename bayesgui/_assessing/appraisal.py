"""A classifier's assessment, with what sensitivity, specificity and the AUC need beside it."""

from dataclasses import dataclass, replace
from functools import cached_property

from bayesgui._assessing.assess import Assessment, assess_precisely, cross_validated
from bayesgui._assessing.diagnostics import positive_or_not_loss
from bayesgui._assessing.discrimination import Discrimination
from bayesgui._assessing.resampling import Trained
from bayesgui._assessing.standing import Standing
from bayesgui._core.estimation.refinement import Effort
from bayesgui._fitting.sample import Sample
from bayesgui._jobs import Pausing, awaited


@dataclass(frozen=True, eq=False)
class Appraisal:
    sample: Sample
    errors: Assessment
    wrong_side: Assessment  # of the mistakes between the positive class and the rest
    discrimination: Discrimination | None

    @cached_property
    def standing(self) -> Standing:
        """A goal rests on the checked estimate, even where the headline trusts the model."""
        sample, assessments = self.sample, (self.errors, self.wrong_side)
        has_goal = bool(sample.study.settings.stopping.goal)
        errors, wrong_side = (each.checked if has_goal and each.checked else each.estimate for each in assessments)
        standing = Standing.of(errors, wrong_side, sample.model.posterior.class_probability.mean, sample.positive)
        if has_goal and self.errors.checked is None:  # too few specimens to check anything
            return replace(standing, worth=0 * standing.worth)
        found = self.discrimination
        return replace(standing, auc=found.curve.auc, auc_sizes=found.sizes) if found else standing


def appraise(trained: Trained, errors: Assessment, effort: Effort) -> Pausing[Appraisal]:
    sample, wrong_side = trained.sample, errors
    if len(sample.classes) > 2:
        one_against_rest = positive_or_not_loss(len(sample.classes), sample.positive)
        wrong_side = yield from awaited(assess_precisely(trained, one_against_rest, effort))
    return Appraisal(sample, errors, wrong_side, Discrimination.of(trained, (yield from cross_validated(trained))))
