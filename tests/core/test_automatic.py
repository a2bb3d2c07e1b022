"""What the automatic prior makes of samples whose population is known."""

import numpy as np
import pytest
from making import automatic_posterior, gaussian_sample
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from bayesgui._core.gaussian import ClassSummaries
from bayesgui._core.marker_statistics import SortedColumns, anova_scores, rank_scores
from bayesgui._core.rules import OptimalRule
from bayesgui._core.scale import LogScale, winsorised
from bayesgui._core.shrinkage import expected_errors

SEEDS = range(20)


@pytest.mark.parametrize(("distance", "least", "most"), [(0, 0, 0.5), (4, 0.9, 1)])
def test_a_difference_is_believed_only_as_far_as_it_stands_out(distance, least, most):
    def share_believed(points, labels):
        belief = automatic_posterior(points, labels)
        first, second = np.tensordot(belief.weights, [[each.mean for each in m.classes] for m in belief.gaussians], 1)
        seen = points[labels == 1].mean(axis=0) - points[labels == 0].mean(axis=0)
        return np.linalg.norm(second - first) / np.linalg.norm(seen)

    assert least < np.mean([share_believed(*gaussian_sample(15, 4, distance, seed=seed)) for seed in SEEDS]) < most


@pytest.mark.parametrize(("count", "ratio", "least", "most"), [(20, 1, 0.6, 1), (20, 3, 0, 0.1), (6, 3, 0, 0.3)])
def test_classes_share_a_spread_unless_they_show_otherwise(count, ratio, least, most):
    """Beside 20 controls. Six are too few for a covariance of their own in five features, and must borrow one."""

    def weight_of_sharing(points, labels):
        kept = (labels == 0) | (labels.cumsum() <= count)
        belief = automatic_posterior((points * np.where(labels, ratio, 1)[:, None])[kept], labels[kept])
        return belief.weights @ [each.shared for each in belief.gaussians]

    assert least <= np.mean([weight_of_sharing(*gaussian_sample(20, 5, seed=seed)) for seed in SEEDS]) <= most


def test_a_small_sample_leaves_several_members_in_play():
    assert min(len(automatic_posterior(*gaussian_sample(6, seed=seed)).weights) for seed in SEEDS) >= 2


def test_with_many_markers_it_is_level_with_a_shrunk_lda_and_its_probabilities_hold():
    (new, truth), errors, claimed = gaussian_sample(500, 40, 2.5, seed=99), [], []
    for seed in SEEDS:
        X, y = gaussian_sample(30, 40, 2.5, seed=seed)
        chances, rival = (
            automatic_posterior(X, y).probabilities(new),
            LinearDiscriminantAnalysis("lsqr", "auto").fit(X, y),
        )
        errors.append([np.mean(chances.argmax(axis=1) != truth), 1 - rival.score(new, truth)])
        claimed.append(1 - chances.max(axis=1).mean())
    ours, theirs = np.mean(errors, axis=0)
    assert ours < theirs + 0.015 and np.mean(claimed) == pytest.approx(ours, abs=0.06)


def test_the_expected_error_of_a_ridge_is_its_true_error():
    root = np.linalg.cholesky(0.8 ** np.abs(np.subtract.outer(range(60), range(60))))
    gap, ridges, found = 0.5 * (np.arange(60) % 6 == 0), np.array([3.0, 300.0]), []
    for seed in range(100):
        normals, y = gaussian_sample(60, 60, 0, seed=seed)
        X = normals @ root.T + np.outer(y, gap)
        classes = ClassSummaries.of([X[y == 0], X[y == 1]])
        pooled, seen = classes.scatters.sum(axis=0), classes.means[1] - classes.means[0]
        slopes = np.array([np.linalg.solve(pooled + each * np.diag(pooled.diagonal()) / 118, seen) for each in ridges])
        true = stats.norm.sf(slopes @ gap / 2 / np.linalg.norm(slopes @ root, axis=1))
        found.append([expected_errors(classes, ridges), true])
    expected, true = np.mean(found, axis=0)
    assert expected == pytest.approx(true, abs=0.015) and np.ptp(true) > 0.05


def test_a_difference_between_two_correlated_markers_is_found():
    def drawn(per_class, seed):
        points, labels = gaussian_sample(per_class, distance=0, seed=seed)
        return points[:, [0, 0]] + np.outer(0.2 * points[:, 1] + 0.8 * labels, [0, 1]), labels

    new, labels = drawn(1000, seed=99)
    assert np.mean([OptimalRule(automatic_posterior(*drawn(15, seed)))(new) != labels for seed in SEEDS]) < 0.05


def test_the_rounding_of_a_derived_feature_decides_nothing():
    points, labels = gaussian_sample(20)
    points = np.column_stack([points, points.sum(axis=1)])
    belief = automatic_posterior(points, labels)
    assert belief.probabilities(points.round(2)) == pytest.approx(belief.probabilities(points), abs=0.02)


@pytest.mark.parametrize(("is_skewed", "least", "most"), [(False, 0, 0.15), (True, 0.85, 1)])
def test_a_logarithm_is_taken_where_it_helps_and_seldom_elsewhere(is_skewed, least, most):
    points, labels = gaussian_sample(20, 100)
    points = np.exp(0.7 * points) if is_skewed else points + 10
    assert least <= LogScale.choose(points, labels, ["automatic"] * 100).logged.mean() <= most


def test_fences_move_a_wild_value_and_hardly_any_other():
    points, labels = gaussian_sample(20, 100)
    points[0, 0] = 100
    fenced = winsorised(points, labels)
    assert fenced[0, 0] < 5 and np.mean(fenced != points) < 0.005


def test_a_feature_that_many_specimens_lack_can_be_made_to_rank_last():
    points, labels = gaussian_sample(20, distance=6)
    points[:16, 0] = points[:4, 1] = np.nan
    for scores in (
        anova_scores(points, labels, 0.8),
        rank_scores(SortedColumns(points), labels, np.ones(40, int), 0.8),
    ):
        assert (scores > 0).tolist() == [False, True]
