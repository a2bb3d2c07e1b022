"""The base of the records that hold what a classifier has learnt."""

from msgspec import Struct


class Stored(Struct, frozen=True, eq=False, dict=True, forbid_unknown_fields=True):
    """A record that holds arrays, and so equals only itself."""
