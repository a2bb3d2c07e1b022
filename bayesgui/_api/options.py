"""Every option of a study, declared once. Python's keywords, the command line's flags and their help come from here."""

from argparse import BooleanOptionalAction
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from pathlib import Path
from typing import Any, get_args

from bayesgui._api import flags
from bayesgui._api import option_edits as edit
from bayesgui._api.flags import Flag, repeated, repeated_lists, word, word_or_none, words, words_or_none
from bayesgui._api.request import Request
from bayesgui._errors import InputError, Remedy
from bayesgui._formats.tables.model import CLASS_COLUMNS
from bayesgui._presenting.report.sections import LENGTHS
from bayesgui._study.columns import KINDS
from bayesgui._study.prior import PRESETS
from bayesgui._study.recipe_edits import MarkerValueKind
from bayesgui._study.settings import CUT_OFF_SYNTAX, STOPPING_KEYS, ChoosableName, EstimatorName, Tuning
from bayesgui._study.study import Paper, Study


class Group(Enum):
    """The options take effect in this order. Each value is a heading of --help."""

    READING = "how to read a table (each is guessed if left out)"
    COLUMNS = "what the columns and classes are (repeat each as needed)"
    PREPARING = "how to prepare the values"
    SPECIMENS = "which specimens, classes and markers to use"
    METHOD = "how to analyse them"


@dataclass(frozen=True)
class Option:
    keyword: str
    form: Flag | None  # None if it has no flag of its own
    help: str
    edit: Callable[[Study, Any, Request], Study] | None = None  # None if it only tells how to read a table
    reads: str = ""  # the field of `ReadOptions` that it sets
    flag_name: str = ""  # if that is not the keyword's
    remedy: Remedy | None = None  # that it carries out
    clears: bool = False  # None takes back what the study has, and does not just mean "not given"

    @property
    def flag(self) -> str:
        return f"--{self.flag_name or self.keyword.replace('_', '-')}"


def _reading(keyword: str, form: Flag, help: str, remedy: Remedy, reads: str = "") -> Option:
    return Option(keyword, form, help, reads=reads or keyword, remedy=remedy)


_SWITCH = Flag({"action": BooleanOptionalAction})
_STOPPING_KEYS = ", ".join(STOPPING_KEYS).replace("prices", "price.CLASS")

# Within a group too, they take effect in this order.
GROUPS: dict[Group, tuple[Option, ...]] = {
    Group.READING: (
        _reading("label", word("COLUMN"), "the column that holds the classes", Remedy.LABEL),
        _reading("id", word("COLUMN"), "the column that names the specimens", Remedy.ID_COLUMN, "id_column"),
        _reading("sheet", word("NAME"), "of a workbook", Remedy.SHEET),
        _reading("block", word("TITLE_OR_NUMBER"), "which table to read, if the file or sheet holds several",
                 Remedy.BLOCK),
        _reading("encoding", word("NAME"), "of a text file", Remedy.ENCODING),
        _reading("separator", word("CHARACTER"), "between cells; or tab", Remedy.SEPARATOR),
        _reading("decimal", word("MARK", choices=[".", ","]), "a point or a comma", Remedy.DECIMAL),
        _reading("header_row", Flag({"metavar": "N", "type": int}), "0 if there is none", Remedy.HEADER_ROW),
        _reading("specimens_in", Flag({"choices": ["rows", "columns", CLASS_COLUMNS]}), "how the table is laid out",
                 Remedy.SPECIMENS_IN),
        _reading("long", words(("NAME_COLUMN", "VALUE_COLUMN"), nargs=2), "each row is one measurement", Remedy.LONG),
        _reading("sample_sheet", word("FILE_OR_SHEET"), "where the classes and other facts about the specimens are",
                 Remedy.SAMPLE_SHEET),
        _reading("names", word("COLUMN"), "the column that names the features, if each has a row", Remedy.NAMES,
                 "names_column"),
        _reading("headings", word("TEXT"), "how the specimens' headings then begin or end, such as 'LFQ intensity'",
                 Remedy.HEADINGS),
        _reading("skip_hidden", Flag({"action": "store_true"}), "leave out a workbook's hidden rows", Remedy.HIDDEN),
    ),
    Group.COLUMNS: (
        Option("merge", repeated_lists("NAME", "CLASS"), "make one class of several, or rename one", edit.merge,
               remedy=Remedy.MERGE),
        Option("time", word_or_none("COLUMN"), "the follow-up time; or none. The class column then holds the event, "
               "--positive names it, and every other class is censored", edit.follow_up, remedy=Remedy.FOLLOW_UP,
               clears=True),
        Option("horizon", Flag({"metavar": "T", "type": float}), "with --time: who has the event by then?",
               edit.horizon, remedy=Remedy.FOLLOW_UP),
        Option("kinds", repeated("COLUMN", "KIND"), f"one of: {', '.join(KINDS)}. It overrides --values", edit.kinds,
               flag_name="kind", remedy=Remedy.KIND),
        Option("levels", repeated_lists("COLUMN", "LEVEL"),
               "the order of a column's words, or of the classes, lowest first", edit.levels, remedy=Remedy.LEVELS),
        Option("roles", repeated("COLUMN", "ROLE"), f"one of: {', '.join(edit.ROLES)}", edit.roles, flag_name="role",
               remedy=Remedy.ROLE),
        Option("values", Flag({"choices": get_args(MarkerValueKind)}),
               "what the markers' numbers are (default: guessed)", edit.values),
    ),
    Group.PREPARING: (
        Option("subjects", words_or_none("COLUMN"),
               "what identifies one patient, animal or culture, whose rows are averaged; or none", edit.subjects,
               "subject", "subject", Remedy.SUBJECT, clears=True),
        Option("batches", word_or_none("COLUMN"), "the plate, run or site; or none", edit.batches, "batch", "batch",
               Remedy.BATCH, clears=True),
        Option("missing", words_or_none("TEXT"), "codes that mean 'not measured', such as 999", edit.missing,
               "missing", remedy=Remedy.MISSING, clears=True),
        Option("limits", _SWITCH, "give values such as <0.5, >1000 or Undetermined a safe number (the default)",
               edit.limits, remedy=Remedy.LIMITS),
        Option("fill_in", _SWITCH, "fill in a few missing values with the median, in each fold",
               edit.recipe("fills_in"), remedy=Remedy.FILL_IN),
        Option("complete_only", _SWITCH, "leave out each specimen that lacks a value, in place of using those it has",
               edit.recipe("complete_only"), remedy=Remedy.COMPLETE_ONLY),
        Option("normalise", word("WAY"), "divide each specimen's markers by their sum, median or quotient, or by a "
               "column; or none. Logarithms have it subtracted", edit.normalise, clears=True),
        Option("rarefy", word_or_none("DEPTH", lambda text: text if text == "auto" else int(text)),
               "thin each specimen's counts to about so many in all; auto, which each fold learns; or none",
               edit.rarefy, clears=True),
        Option("derive", repeated("NAME", "FORMULA"),
               "a feature worked out from others, such as: ratio 'IL6 / IL10'; repeat it for each", edit.derive),
    ),
    Group.SPECIMENS: (
        Option("features", words("COLUMN"), "the markers to use (default: guessed)", edit.features,
               remedy=Remedy.FEATURES),
        Option("classes", words("NAME"), "the classes to compare; others are predicted", edit.classes,
               remedy=Remedy.CLASSES),
        Option("test", word("FILE", Path), "a separate table of labelled specimens to test on; or none", edit.test,
               clears=True),
        Option("exclude", repeated("SPECIMEN", "REASON"),
               "leave out a specimen, by its id or as 'row 12'; the reason none takes it in again", edit.exclude),
        Option("contrasts", repeated_lists("POSITIVE", "NEGATIVE", flags.contrasts),
               "a pair of classes for the main table, then any COLUMN VALUE ... to keep; or none. Repeat it",
               edit.contrasts, flag_name="contrast", clears=True),
        Option("only", repeated_lists("COLUMN", "VALUE"),
               "keep just the specimens with these values, or in a range such as 50..65; or none. Repeat it",
               edit.only, remedy=Remedy.ONLY, clears=True),
        Option("validate_on", words_or_none(("COLUMN", "VALUE"), lambda given: {given[0]: given[1:]}),
               "the specimens with these values only test the classifier; or none", edit.validate_on, clears=True),
        Option("pilot", word("FILE", Path), "a table or a study of earlier specimens to borrow from; or none",
               edit.pilot, clears=True),
        Option("pilot_on", words_or_none(("COLUMN", "VALUE"), lambda given: {given[0]: given[1:]}),
               "the specimens with these values are a pilot to borrow from; or none", edit.pilot_on, clears=True),
        Option("select_top", Flag({"metavar": "K", "type": flags.count_or_auto}),
               "keep the best K features, and allow for having chosen them; 'auto' chooses K too; 'panel' takes the "
               "smallest panel that is about as good", edit.select_top,
               remedy=Remedy.KEEP_BEST, clears=True),
    ),
    Group.METHOD: (
        Option("prior", word("NAME|FILE.json"), f"one of {', '.join(PRESETS)}, or a file", edit.prior, clears=True),
        Option("log", words("COLUMN"), "put these features on a log scale", edit.log),
        Option("no_log", words("COLUMN"), "keep these features off a log scale", edit.no_log),
        Option("classifiers", words("NAME", choices=get_args(ChoosableName)), "of: %(choices)s",
               edit.setting("classifiers", edit.names)),
        Option("leading", word("NAME", choices=get_args(ChoosableName)),
               "the classifier that gives the headline (default: obc, or else the first)", edit.leading),
        Option("estimators", words("NAME", nargs="*", choices=get_args(EstimatorName)), "of: %(choices)s",
               edit.setting("estimators", edit.names)),
        Option("positive_class", word("CLASS"), "the class that counts as positive (default: guessed from the names)",
               edit.positive_class, flag_name="positive", remedy=Remedy.POSITIVE_CLASS),
        Option("costs", repeated("TRUE", "PREDICTED", "COST", parse=flags.costs), "one mistake's cost", edit.costs,
               flag_name="cost"),
        Option("trust_model", _SWITCH,
               "give Dalton's estimate as the headline, not the one checked against the specimens",
               edit.setting("trust_model")),
        Option("prevalence", word_or_none("P", flags.prevalence),
               "of the positive class where the test will be used, or 'sample' if the specimens came as they do "
               "there. Predictive values and net benefit need it", edit.setting("prevalence"),
               remedy=Remedy.PREVALENCE, clears=True),
        Option("grey_zone", words_or_none("RATE", flags.grey_zone),
               "the sensitivity at which to rule out, and the specificity at which to rule in; or none",
               edit.setting("grey_zone"), clears=True),
        Option("stopping", words("KEY=VALUE", flags.assignments), f"the limits or the goal; keys: {_STOPPING_KEYS}",
               edit.stopping, remedy=Remedy.GOAL),
        Option("tuning", words("KEY=VALUE", flags.assignments), f"keys: {', '.join(Tuning.__struct_fields__)}",
               edit.tuning),
        Option("pairs", Flag({"metavar": "N", "type": int}), "use Dalton's sampler, with N pairs for each class",
               edit.setting("paper_pairs"), clears=True),
        Option("random_state", Flag({"metavar": "N", "type": int}), "the same seed gives the same numbers (default: 0)",
               edit.random_state, flag_name="seed", clears=True),
        Option("covariates", words_or_none("COLUMN"), "what to adjust for: none, or all (the default)",
               edit.covariates, remedy=Remedy.COVARIATES, clears=True),
        Option("consequences", words_or_none("COLUMN"),
               "covariates that follow from the disease, as a symptom does, and so are not adjusted for",
               edit.consequences, remedy=Remedy.COVARIATES, clears=True),
        Option("subgroups", words_or_none("COLUMN"),
               "what to split the results by; a number is cut at its median, or as in age=50,65", edit.subgroups,
               clears=True),
        Option("split_at", None, "where to cut the subgroups that are numbers", edit.split_at),
        Option("panels", repeated_lists("NAME", "COLUMN"), "a named set of markers to compare; repeat it for each",
               edit.panels, flag_name="panel", clears=True),
        Option("substitute", repeated("TEXT", "VALUE"),
               "put a number, or 'half-min', in place of a cell such as '<LOD'", edit.substitute,
               remedy=Remedy.SUBSTITUTE),
        Option("cut_off", word_or_none("WAY"),
               f"on the marker if there is one, else on the probability: {CUT_OFF_SYNTAX}; a level; or none",
               edit.cut_off, clears=True),
        Option("colour_by", word("COLUMN"), "the column that colours the chart of principal components",
               edit.colour_by),
        Option("labels", repeated("COLUMN", "TEXT"), "what the report calls a column", edit.labels, flag_name="call"),
        Option("units", repeated("COLUMN", "UNIT"), "a column's unit, for tables and axes", edit.units,
               flag_name="unit"),
        Option("sections", Flag({"choices": list(LENGTHS)}), "of the report (default: the study's, or full)",
               edit.sections),
        Option("paper", Flag({"choices": get_args(Paper)}),
               "the size of the report's pages (default: the study's, or A4)", edit.paper),
        Option("answers", repeated("TOPIC", "yes|no"), "answer a question, or reverse a decision with no; repeat it",
               edit.answers, flag_name="answer"),
        # `Study` unlocks before all the others take effect, and locks after them.
        Option("lock", _SWITCH, "with --save: specimens added later test the classifier, and do not change it"),
    ),
}  # fmt: skip
OPTIONS = {option.keyword: option for group in GROUPS.values() for option in group}
READING_KEYWORDS = tuple(option.keyword for option in OPTIONS.values() if option.reads)


def checked_options(given: Mapping[str, Any], allowed: tuple[str, ...] = tuple(OPTIONS)) -> dict[str, Any]:
    """The options that were really given. An unknown keyword is refused, with the one that was probably meant."""
    if unknown := [keyword for keyword in given if keyword not in allowed]:
        spellings = {OPTIONS[keyword].flag_name: keyword for keyword in allowed} | {name: name for name in allowed}
        close = get_close_matches(unknown[0], spellings, 1)
        hint = f"Did you mean '{spellings[close[0]]}'?" if close else f"Choose from {', '.join(allowed)}."
        raise InputError(f"There is no option '{unknown[0]}' here. {hint}")
    return {keyword: value for keyword, value in given.items() if value is not None or OPTIONS[keyword].clears}


def with_options(study: Study, request: Request, *groups: Group) -> Study:
    """Make the edits of the requested options in these groups; by default, in all."""
    for option in (option for group in groups or GROUPS for option in GROUPS[group]):
        if option.edit and option.keyword in request.options:
            study = option.edit(study, request.options[option.keyword], request)
    return study


def remedy_names(name_of: Callable[[Option], str]) -> dict[Remedy, str]:
    """For each remedy, the options that carry it out."""
    names: dict[Remedy, list[str]] = {}
    for option in OPTIONS.values():
        if option.remedy:
            names.setdefault(option.remedy, []).append(name_of(option))
    return {remedy: " and ".join(listed) for remedy, listed in names.items()}
