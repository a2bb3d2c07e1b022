"""The means over simulated trials, each with its standard error."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np

from bayesgui._core.arrays import Matrix, Vector
from bayesgui._study.records import Plan, StoredRun, Trials

# Each figure's key, as in the JSON, and its title.
FIGURES = {
    "bayes_error": "Bayes error",
    "true_error": "True error",
    "claimed_rms": "Claimed RMS",
    "realised_rms": "Realised RMS",
    "sample_size": "Sample size",
    "criteria_met": "Criteria met",
}


class Mean(NamedTuple):
    value: float
    standard_error: float | None  # unknown after one trial


@dataclass(frozen=True, eq=False)
class Run:
    """A simulation, finished or not."""

    plan: Plan
    outcomes: Matrix  # (trials, designs, fields of `Trials`)

    @classmethod
    def from_stored(cls, stored: StoredRun) -> Self:
        columns = [msgspec.structs.astuple(trials) for trials in stored.trials]
        return cls(stored.plan, np.array(columns, float).transpose(2, 0, 1))

    def to_stored(self) -> StoredRun:
        kinds = {"sample_size": int, "criteria_met": bool}
        trials = (
            Trials(
                *(
                    tuple(self.column(design, name).astype(kinds.get(name, float)).tolist())
                    for name in Trials.__struct_fields__
                )
            )
            for design in range(len(self.plan.designs))
        )
        return StoredRun(self.plan, tuple(trials))

    def __len__(self) -> int:
        return len(self.outcomes)

    def column(self, design: int, name: str) -> Vector:
        return self.outcomes[:, design, Trials.__struct_fields__.index(name)]

    def means(self, design: int) -> dict[str, Mean]:
        """By the keys of `FIGURES`. Needs at least one trial."""
        roots = {
            "claimed_rms": self.column(design, "rms"),
            "realised_rms": self.column(design, "estimate") - self.column(design, "true_error"),
        }
        return {
            key: _root_mean_square(roots[key]) if key in roots else _mean(self.column(design, key)) for key in FIGURES
        }

    def texts(self, design: int) -> list[str]:
        """Each figure with its standard error, to as many digits as that supports."""
        return [_text(key, mean) for key, mean in self.means(design).items()]

    def to_dict(self, design: int) -> dict[str, Any]:
        means = self.means(design) if len(self) else {}
        return {
            **msgspec.to_builtins(self.plan.designs[design]),
            "trials": len(self),
            "trials_planned": self.plan.trials,
            "seed": self.plan.seed,
            **{key: mean.value for key, mean in means.items()},
            "standard_errors": {key: mean.standard_error for key, mean in means.items()},
        }


def _mean(values: Vector) -> Mean:
    return Mean(float(values.mean()), float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else None)


def _root_mean_square(values: Vector) -> Mean:
    square, error = _mean(values**2)
    return Mean(math.sqrt(square), error and error / (2 * math.sqrt(square)))


def _text(key: str, mean: Mean) -> str:
    factor, unit = (1, "") if key == "sample_size" else (100, "%")
    if not mean.standard_error:
        return f"{mean.value * factor:.3g}{unit}"
    error = mean.standard_error * factor
    decimals = min(max(-math.floor(math.log10(error)), 0), 3)
    return f"{mean.value * factor:.{decimals}f} ± {error:.{decimals}f}{unit}"
