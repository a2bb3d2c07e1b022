"""Errors that a user can act on, and what would answer them."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import Self


class Remedy(Enum):
    """Something for the user to set. The command line words it as a flag, and the window as a control."""

    SHEET = auto()
    BLOCK = auto()
    ENCODING = auto()
    SEPARATOR = auto()
    DECIMAL = auto()
    HEADER_ROW = auto()
    SPECIMENS_IN = auto()
    LABEL = auto()
    ID_COLUMN = auto()
    FEATURES = auto()
    CLASSES = auto()
    KEEP_BEST = auto()
    SUBSTITUTE = auto()
    BINNED_MODEL = auto()
    POSITIVE_CLASS = auto()
    PREVALENCE = auto()
    UNLOCK = auto()
    GOAL = auto()
    SUBJECT = auto()
    BATCH = auto()
    MISSING = auto()
    LONG = auto()
    SAMPLE_SHEET = auto()
    LIMITS = auto()
    FILL_IN = auto()
    COMPLETE_ONLY = auto()
    ROLE = auto()
    KIND = auto()
    LEVELS = auto()
    MERGE = auto()
    HEADINGS = auto()
    NAMES = auto()
    HIDDEN = auto()
    COVARIATES = auto()
    KNOWN_ROWS = auto()
    ONLY = auto()
    FOLLOW_UP = auto()


class Advice(str):
    """A message that is complete by itself, and also carries the remedies that would answer it."""

    remedies: tuple[Remedy, ...]

    def __new__(cls, text: str, *remedies: Remedy) -> Self:
        advice = super().__new__(cls, text)
        advice.remedies = remedies
        return advice

    @classmethod
    def of(cls, lead: str, message: str) -> Self:
        """`message` after some leading words, with any remedies that it has."""
        return cls(lead + message, *remedies_of(message))


def remedies_of(message: str) -> tuple[Remedy, ...]:
    return message.remedies if isinstance(message, Advice) else ()


def with_remedies(message: str, names: Mapping[Remedy, str]) -> str:
    """The message followed by its remedies, under the `names` that one interface gives them."""
    named = list(dict.fromkeys(names[remedy] for remedy in remedies_of(message)))
    return f"{message} See {'; '.join(named) if len(named) > 2 else ' and '.join(named)}." if named else message


class InputError(ValueError):
    """Something the user gave cannot be used; the message says what to change."""


class WorkersLost(InputError):
    """A simulation cannot go on, though the trials that it has finished are sound."""


def advice_of(error: InputError) -> str:
    """The message, with its remedies if it was raised with `Advice`."""
    return error.args[0] if error.args and isinstance(error.args[0], Advice) else str(error)


def located(place: object, error: InputError) -> InputError:
    """The same error, saying where it arose."""
    return InputError(Advice.of(f"{place}: ", advice_of(error)))
