"""Findings about the columns in use: one that may be no marker, and a divisor that tells the classes apart."""

from collections.abc import Iterator
from functools import partial

from bayesgui._assessing.checks.warning import StudyWarning
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.recipe_steps import divisor_name
from bayesgui._reviewing import open_matters
from bayesgui._reviewing.columns import LEAK_WORDS, title_of
from bayesgui._reviewing.matter import Fix
from bayesgui._reviewing.normalising import separating_divisor
from bayesgui._study import column_edits
from bayesgui._study.columns import LEAKS
from bayesgui._study.study import Study


def check_open_matters(study: Study) -> Iterator[StudyWarning]:
    """What would have been decided or asked, had the study no lock, or had it come from a table."""
    in_use = {study.features[feature].name for feature in study.inputs_of(study.used_features)}
    for matter in open_matters(study):
        is_serious = matter.is_about_rows or not matter.columns or not in_use.isdisjoint(matter.columns)
        facts = {"evidence": matter.evidence, "question": matter.question, "columns": matter.columns}
        yes, no = matter.answers
        yield StudyWarning(f"{matter.code}/open", facts, is_serious, yes, denial=no)


def check_doubted_markers(sample: Sample) -> Iterator[StudyWarning]:
    """A column that the user has put in the classifier, though it was or would have been left out."""
    study = sample.study
    settled = {name for record in study.settled for name in record.columns}
    for column in (study.features[feature] for feature in study.inputs_of(sample.features)):
        for leak in (leak for leak in LEAKS if column.doubt == leak and column.name in settled):
            fix = Fix(f"Leave out {column.name}", partial(column_edits.set_role, names=[column.name], role="ignore"))
            denial = Fix("It is a true marker", partial(column_edits.confirm, names=[column.name]))
            facts = {"name": title_of(column), "seems": LEAK_WORDS[leak][0]}
            yield StudyWarning("outcome_as_marker", facts, True, fix, denial=denial)


def check_divisor(sample: Sample) -> Iterator[StudyWarning]:
    study, normalisation = sample.study, sample.study.preparation.normalisation
    if not normalisation or set(normalisation.markers).isdisjoint(study.inputs_of(sample.features)):
        return
    if separating := separating_divisor(study, sample.rows):
        divisor = f"{'' if isinstance(normalisation.by, int) else 'their '}{divisor_name(study, normalisation)}"
        blamed = [study.features[feature].name for feature in separating.blamed]
        yield StudyWarning("divisor_separates", {"divisor": divisor, "auc": round(separating.auc, 2), "blamed": blamed})
