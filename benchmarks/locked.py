"""Opening a locked study and predicting 100 specimens, against fitting it again, as an unlocked one must."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import processor_seconds, report

from bayesgui import Study


def columns(count: int, features: int, rng: np.random.Generator) -> dict[str, list[object]]:
    labels = np.arange(count) % 2
    values = np.exp(rng.normal(2, 0.5, (features, count)) + 0.4 * labels * (np.arange(features) < 5)[:, None])
    markers: dict[str, list[object]] = {f"M{number}": row.tolist() for number, row in enumerate(values)}
    return markers | {"Group": np.where(labels, "disease", "control").tolist()}


def seconds_to_predict(path: Path, specimens: dict[str, list[object]]) -> float:
    return min(processor_seconds(lambda: Study.open(path).predict(specimens)) for _ in range(5))


def main() -> int:
    rng, holds = np.random.default_rng(0), True
    with tempfile.TemporaryDirectory() as folder:
        locked, unlocked = Path(folder, "locked.bayes"), Path(folder, "unlocked.bayes")
        for classifier, features in (("obc", 5), ("svm", 5), ("obc", 500)):
            study = Study.open(columns(60, features, rng), classifiers=[classifier]).save(unlocked)
            study.lock().save(locked)
            new = columns(100, features, rng)
            stored, fitted = seconds_to_predict(locked, new), seconds_to_predict(unlocked, new)
            holds &= report(f"{classifier}, {features} markers: stored / fitted again", stored / fitted, 1)
    return not holds


if __name__ == "__main__":
    sys.exit(main())
