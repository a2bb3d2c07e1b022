"""Samples and studies for tests."""

import time
import zipfile
from datetime import date

import numpy as np
from scipy import stats

from bayesgui._analysis.locking import new_lock, with_lock
from bayesgui._analysis.pipeline import analyse
from bayesgui._core.automatic_prior import fit_automatic
from bayesgui._core.belief import Belief, ClassProbability, split_by_class
from bayesgui._core.gaussian import ClassSummaries, GaussianModel, NormalInverseWishart
from bayesgui._editing.deciding import with_first_decisions
from bayesgui._export.jobs import Progress
from bayesgui._formats.importing import new_study
from bayesgui._jobs import finished
from bayesgui._presenting.decisions import decisions_of
from bayesgui._storing.old_locks import _FirstSample
from bayesgui._study import edits
from bayesgui._study.specimens import Origin
from bayesgui._study.study import Study


def gaussian_sample(per_class=20, features=2, distance=2.0, classes=2, seed=0):
    """Unit spreads, in a random order of collection."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(classes), per_class))
    return rng.standard_normal((len(labels), features)) + labels[:, None] * distance / features**0.5, labels


def study_of(points, labels, origin=Origin.IMPORTED, select_top=None, **settings):
    points = np.asarray(points, float)
    names = ("control", "disease", *(f"class {at}" for at in range(2, 12)))[: max(max(labels, default=0) + 1, 2)]
    study = edits.add_points(Study.empty(points.shape[1], names), range(points.shape[1]), points, labels, origin)
    return edits.configure(
        edits.select_top(study, select_top), **{"classifiers": ("obc",), "estimators": (), **settings}
    )


def results_of(study):
    return finished(analyse(study))


def lock(study, day=date(2026, 1, 1)):
    return with_lock(study, *finished(new_lock(study, day)))


def posterior_of(points, labels, worth=0.0, shared=False, known=True):
    size, classes = points.shape[1], labels.max() + 1
    prior = NormalInverseWishart(np.zeros(size), worth, worth * np.eye(size), worth and worth + size)
    belief = Belief.single(GaussianModel((prior,) * classes, shared), ClassProbability(np.ones(classes), known))
    return belief.updated(points, labels)


def scipy_populations(model, count, rng):
    """Each class's means, shape (count, features), and covariances, drawn by scipy rather than by our own code."""
    drawn = []
    for index, each in enumerate(model.classes):
        if index == 0 or not model.shared:
            covariances = stats.invwishart(each.degrees_of_freedom, each.scatter).rvs(count, rng)
            covariances = covariances.reshape(count, each.dimensions, each.dimensions)
        normals = rng.standard_normal((count, each.dimensions, 1))
        drawn.append(
            (each.mean + (np.linalg.cholesky(covariances) @ normals)[..., 0] / each.mean_weight**0.5, covariances)
        )
    return drawn


def brute_force_loss(belief, rule, loss, populations=6000, points=250):
    """Mean and RMS of the true loss. Two independent halves of the points keep their noise out of the variance."""
    rng, halves = np.random.default_rng(0), []
    for model, weight in zip(belief.models, belief.weights, strict=True):
        count = round(populations * weight)
        shares, part = belief.class_probability.draw(count, rng), 0
        for label, (means, covariances) in enumerate(scipy_populations(model, count, rng)):
            normals = rng.standard_normal((count, points, means.shape[1]))
            drawn = means[:, None] + normals @ np.linalg.cholesky(covariances).swapaxes(1, 2)
            losses = loss[label][rule(drawn.reshape(count * points, -1))].reshape(count, 2, -1)
            part = part + shares[:, [label]] * losses.mean(axis=2)
        halves.append(part)
    halves = np.vstack(halves)
    return halves.mean(), np.cov(halves.T)[0, 1] ** 0.5


def endless_progress():
    """A job, here so that a worker can import it."""
    while True:
        yield Progress(0.5, "<b>half</b>")
        time.sleep(0.05)


def automatic_posterior(points, labels):
    count = labels.max() + 1
    classes = ClassSummaries.of(split_by_class(points, labels, count))
    return fit_automatic(classes, ClassProbability(np.ones(count))).posterior


def many_models(points, labels):
    """A posterior with more members than the automatic prior keeps, as an old lock has."""
    return _FirstSample.of(study_of(points, labels)).model.posterior


def write_ods(path, rows):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text", "calcext")
    )
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )


def first_study(table):
    """A table's study, with all that is decided for the user."""
    return with_first_decisions(new_study(table, "table.csv"), are_features_chosen=False)


def decided_of(table):
    """What is decided for the user about a table, by code."""
    return {decision.code: decision.message for decision in decisions_of(first_study(table))}
