"""The default classifier's true error beside four of scikit-learn's, on data that played no part in any tuning.

python benchmarks/rivals.py [--repeats N] [TABLE.csv ...]

Each study has equal classes and randomly chosen features, and is tested on the table's other rows.
"""

from measuring import report  # isort: skip

import sys
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
from populations import asked_tables
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.svm import SVC

from bayesgui import InputError, OptimalBayesianClassifier
from bayesgui._core.arrays import Indices, Matrix

DESIGNS = ((30, 2), (40, 5), (60, 10), (150, 10), (60, 20), (60, 40))  # specimens and features
COLUMNS = ("OBC", "Claimed", "Logistic", "Shrunk LDA", "RBF SVM", "Extra trees")


def rivals(count: int) -> list[Any]:
    """The first three see ranks, which spares them skew and outliers."""
    on_ranks = LogisticRegression(C=0.3), LinearDiscriminantAnalysis("lsqr", "auto"), SVC()
    return [
        *(make_pipeline(QuantileTransformer(n_quantiles=count), StandardScaler(), each) for each in on_ranks),
        ExtraTreesClassifier(min_samples_leaf=2, random_state=0),
    ]


def errors(X: Matrix, y: Indices, count: int, features: int, rng: np.random.Generator) -> list[float]:
    """One for each of `COLUMNS`. The claimed error is what the OBC's own probabilities expect of the same rows."""
    X, members = X[:, rng.permutation(X.shape[1])[:features]], [np.flatnonzero(y == each) for each in np.unique(y)]
    each_class, shuffled = count // len(members), [rng.permutation(rows) for rows in members]
    seen = np.concatenate([rows[:each_class] for rows in shuffled])
    unseen = [rows[each_class:][:500] for rows in shuffled]
    fitted = [each.fit(X[seen], y[seen]) for each in (OptimalBayesianClassifier(), *rivals(len(seen)))]
    tested = np.concatenate(unseen)
    ours, *others = (1 - balanced_accuracy_score(y[tested], each.predict(X[tested])) for each in fitted)
    return [ours, np.mean([1 - fitted[0].predict_proba(X[rows]).max(axis=1).mean() for rows in unseen]), *others]


def main() -> int:
    (tables, repeats), rng, found = asked_tables(__doc__, 20), np.random.default_rng(1), defaultdict(list)
    for _, X, y in tables:
        sizes = np.unique_counts(y).counts
        for count, features in DESIGNS * repeats:
            if X.shape[1] >= 0.8 * features and count / len(sizes) < 0.7 * sizes.min():
                with suppress(InputError):  # a feature that does not vary
                    found[count, features].append(errors(X, y, count, features, rng))
    means = {design: np.mean(found[design], axis=0) for design in DESIGNS if found[design]}
    print(f"{'Design':10}Studies", *(f"{each:>12}" for each in COLUMNS))
    for design, row in means.items():
        print(f"{'{} × {}'.format(*design):10}{len(found[design]):7}", *(f"{each:12.3f}" for each in row))
    ours, _, *theirs = np.mean(list(means.values()), axis=0)
    return not report("mean error / the best rival's", ours / min(theirs), 1.02)


if __name__ == "__main__":
    sys.exit(main())
