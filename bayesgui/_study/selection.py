"""Which features go into the model, and which others they were chosen from."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct, structs

from bayesgui._study.changing import Whole


class Selection(Struct, frozen=True, forbid_unknown_fields=True):
    """Features are positions in the study. Choosing on the specimens flatters the error, so it is remembered."""

    features: tuple[Whole, ...]  # in use
    select_top: Annotated[int, Meta(ge=1, le=200_000)] | None = None  # only so many of them, the best, are modelled
    looked_at: tuple[Whole, ...] = ()  # whose ranking guided the choice of `features`
    ranking: Literal["kruskal", "anova"] = "kruskal"  # studies of format 1 keep the second

    @property
    def size(self) -> int:
        """The number of features in the model."""
        return min(self.select_top or len(self.features), len(self.features))

    @property
    def candidates(self) -> tuple[int, ...]:
        return tuple(sorted({*self.looked_at, *self.features})) if self.looked_at else self.features

    @property
    def is_learnt(self) -> bool:
        """Whether the specimens had a say in it."""
        return 0 < self.size < len(self.candidates)

    def using(self, features: Sequence[int]) -> Self:
        """Other features, with all that were candidates so far remembered."""
        looked_at = self.candidates if self.is_learnt else self.looked_at
        return structs.replace(self, features=tuple(map(int, features)), looked_at=looked_at)
