"""The forms that an option takes on the command line, and how its words become the value that Python would give."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from bayesgui._errors import InputError
from bayesgui._numerals import parse_number

NONE = "none"  # takes back what a study has


class Flag(NamedTuple):
    declaration: Mapping[str, Any]  # for `ArgumentParser.add_argument`
    parse: Callable[[Any], Any] = lambda words: words  # from what argparse gives


def word(metavar: str, parse: Callable[[str], Any] = str, **declaration: Any) -> Flag:
    return Flag({"metavar": metavar, **declaration}, parse)


def word_or_none(metavar: str, parse: Callable[[str], Any] = str) -> Flag:
    return word(metavar, lambda text: None if text == NONE else parse(text))


def words(metavar: str | tuple[str, ...], parse: Callable[[list[str]], Any] = list, **declaration: Any) -> Flag:
    return Flag({"metavar": metavar, "nargs": "+", **declaration}, parse)


def words_or_none(metavar: str | tuple[str, ...], parse: Callable[[list[str]], Any] = list) -> Flag:
    return words(metavar, lambda given: None if given in ([NONE], [""]) else parse(given))


def repeated(*metavar: str, parse: Callable[[list[list[str]]], Any] = list) -> Flag:
    """A flag that can be given again and again, each time with exactly these words."""
    return Flag({"metavar": metavar, "nargs": len(metavar), "action": "append"}, parse)


def repeated_lists(first: str, others: str, parse: Callable[[list[list[str]]], Any] | None = None) -> Flag:
    """A flag that can be given again and again, each time with a word and then any number of others."""

    def parsed(given: list[list[str]]) -> Any:
        if given == [[NONE]]:
            return None
        return parse(given) if parse else [(head, rest) for head, *rest in given]

    return Flag({"metavar": (first, others), "nargs": "+", "action": "append"}, parsed)


def assignments(texts: Sequence[str]) -> dict[str, Any]:
    """KEY=VALUE texts as a dictionary of parsed values."""
    changes: dict[str, Any] = {}
    for assignment in texts:
        key, equals, text = assignment.rpartition("=")
        if not equals:
            raise InputError(f"Write '{assignment}' as KEY=VALUE.")
        try:
            changes[key] = int(value) if (value := share(text)).is_integer() else value
        except InputError:
            changes[key] = {NONE: None, "true": True, "false": False}.get(text, text)
    return changes


def share(text: str) -> float:
    return parse_number(text[:-1]) / 100 if text.endswith("%") else parse_number(text)


def prevalence(text: str) -> float | str:
    return text if text == "sample" else share(text)


def count_or_auto(text: str) -> int | str | None:
    return text if text in ("auto", "panel") else int(text)


def costs(given: list[list[str]]) -> dict[str, dict[str, float]]:
    by_true_class: dict[str, dict[str, float]] = {}
    for true, predicted, cost in given:
        by_true_class.setdefault(true, {})[predicted] = parse_number(cost)
    return by_true_class


def grey_zone(rates: list[str]) -> list[float]:
    if len(rates) != 2:
        raise InputError("--grey-zone takes a sensitivity and a specificity, such as 0.95 0.95.")
    return list(map(share, rates))


def contrasts(given: list[list[str]]) -> list[tuple[Any, ...]]:
    """Each is two sides, and then any column with the values to keep."""
    return [(*sides[:2], {sides[2]: sides[3:]}) if sides[2:] else tuple(sides) for sides in given]
