from dataclasses import replace

import numpy as np
import pytest

from bayesgui._analysis.pipeline import analyse
from bayesgui._engine.simulation import simulate
from bayesgui._jobs import finished
from bayesgui._presenting.json_output import results_to_dict
from bayesgui._stopping.plans import figure_one_plan
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.columns import Column
from bayesgui._study.recipe_edits import set_limits, set_recipes
from bayesgui._study.records import Source
from bayesgui._study.settings import StoppingRule
from bayesgui._study.specimens import NO_CLASS, Origin, Specimens
from bayesgui._study.study import Study


def build_study(features=("IL6", "CRP"), classes=("control", "disease"), count=32, gap=2.0):
    labels = np.arange(count) % len(classes)
    values = np.random.default_rng(3).normal(10, 1, (count, len(features))) + gap * labels[:, None]
    study = replace(
        Study.empty(len(features), tuple(classes)),
        columns=tuple(map(Column, features)),
        specimens=Specimens.create(values, labels, Origin.IMPORTED, [f"S{row + 1:02}" for row in range(count)]),
        sources=(Source("plate.csv", "c0ffee12" * 8),),
    )
    # Limits that these specimens meet, so that no forecast is needed.
    rule = StoppingRule(rms=0.08, class_rms=0.12, batch=8)
    return edits.configure(study, classifiers=("obc", "lda"), estimators=("cv",), stopping=rule, prevalence="sample")


@pytest.fixture(scope="session")
def make_study():
    return build_study


@pytest.fixture(scope="session")
def study():
    """With one specimen of each kind that needs a word: excluded, unlabelled, incomplete and mislabelled."""
    study = edits.exclude(build_study(count=36), [4], "haemolysed")
    specimens = study.specimens.with_column("labels", [10, 35], [1, NO_CLASS]).with_column("values", (7, 1), np.nan)
    specimens = specimens.with_column("values", 10, 9.5)
    study = set_recipes(study, complete_only=True)
    return set_limits(replace(study, specimens=replace(specimens, odd_cells={(7, 1): "<LOD"})), are_treated=False)


@pytest.fixture(scope="session")
def symbols():
    """Names that would be markup, mathematics or a formula somewhere."""
    study = build_study(("IL6 (µg/L) <LOD>", "cost $5_^ $x$"), ("_ctrl", "=A1+1", "#let x", "对照", "<b>&amp;"), 20)
    return edits.configure(study, classifiers=("lda",), estimators=())


@pytest.fixture(scope="session")
def results(study):
    return finished(analyse(study))


@pytest.fixture(scope="session")
def printed(study, results):
    """What --json prints."""
    return results_to_dict(results)


@pytest.fixture(scope="session")
def run():
    return finished(simulate(changed(figure_one_plan(), trials=3)))
