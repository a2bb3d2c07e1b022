"""The public face of a prior."""

from collections.abc import Mapping
from typing import Any, Self

from bayesgui._errors import InputError
from bayesgui._formats.prior_file import parse_prior, prior_to_dict
from bayesgui._study.prior import PRESETS, AutomaticPrior, PriorSpec


class Prior:
    """What is believed about the classes before seeing the specimens.

    >>> from bayesgui import Prior
    >>> belief = {"mean_weight": 5, "scatter": [[8.0]], "degrees_of_freedom": 10}
    >>> prior = Prior.from_dict({"classes": {"control": {"mean": [5.0], **belief}, "case": {"mean": [7.0], **belief}}})
    >>> prior.to_dict()["classes"]["case"]["mean"]
    [7.0]
    >>> Prior.from_dict({"model": "flat"})
    Prior.from_dict({'model': 'flat', 'covariance': 'per-class'})
    """

    _spec: PriorSpec

    def __init__(self) -> None:
        """The automatic prior. For any other, use `from_dict`."""
        self._spec = AutomaticPrior()

    @classmethod
    def from_dict(cls, spec: Mapping[str, Any]) -> Self:
        """Build a prior from the layout of its JSON file. Raises `InputError` if it is not valid."""
        prior = cls()
        prior._spec = parse_prior(spec)
        return prior

    def to_dict(self) -> dict[str, Any]:
        """The layout that `from_dict` takes, ready for `json.dump`."""
        return prior_to_dict(self._spec)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Prior) and self._spec == other._spec

    def __repr__(self) -> str:
        return f"Prior.from_dict({self.to_dict()!r})"


def spec_of(prior: Prior | str | None) -> PriorSpec:
    if isinstance(prior, Prior):
        return prior._spec
    if prior is None or (isinstance(prior, str) and prior in PRESETS):
        return PRESETS[prior or "automatic"]
    raise InputError(f"prior must be Prior.from_dict(...), None, or one of {', '.join(PRESETS)}; not {prior!r}.")
