"""The commands and their flags. Those that state something about a study come from `_api/options.py`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, get_args

from bayesgui import __version__
from bayesgui._analysis.extras import EXTRAS
from bayesgui._api.options import GROUPS, OPTIONS, READING_KEYWORDS, Group
from bayesgui._editing.examples import EXAMPLES
from bayesgui._export.drawing import DEFAULT_FONT
from bayesgui._presenting.displays import CHARTS
from bayesgui._study.records import Expectation
from bayesgui._study.settings import ChoosableName

_COMMANDS = {
    "analyze": "estimate each classifier's error, and say whether to stop collecting",
    "add": "add a table's new specimens to a saved study, and record the look",
    "predict": "classify new specimens with a saved study",
    "plan": "say how many specimens a goal needs, before the first",
    "simulate": "compare fixed-size and censored sampling on simulated studies",
    "self-test": "check that this installation works",
}


def parse_arguments(argv: Sequence[str]) -> Namespace:
    command = argv[0] if argv and argv[0] in _COMMANDS else "window"
    # No abbreviations: a new flag could make one that works today ambiguous.
    parser = ArgumentParser(f"bayesgui {command}", description=_COMMANDS.get(command), allow_abbrev=False)
    flags = {
        "window": _window,
        "analyze": _analyze,
        "add": _add,
        "predict": _predict,
        "plan": _plan,
        "simulate": _simulate,
    }
    if command in flags:
        flags[command](parser)
    parser.set_defaults(command=command, argv=list(argv))
    return parser.parse_args(argv if command == "window" else argv[1:])


def _window(parser: ArgumentParser) -> None:
    parser.prog, parser.description = "bayesgui", "Open the window."
    parser.epilog = "Commands that need no screen, each with its own --help: " + ", ".join(_COMMANDS) + "."
    _source(parser, required=False)
    parser.add_argument("--version", action="version", version=f"BayesGUI {__version__}")


def _source(parser: ArgumentParser, required: bool) -> None:
    source = parser.add_mutually_exclusive_group(required=required)
    source.add_argument("file", nargs="?", type=Path, metavar="FILE", help="a study (.bayes) or a table")
    source.add_argument("--example", choices=EXAMPLES, help="a built-in example")


def _analyze(parser: ArgumentParser) -> None:
    _source(parser, required=True)
    add = parser.add_argument
    add(
        "--charts",
        nargs="+",
        metavar="KEY",
        help=f"the panels of --figure, of: {', '.join(CHARTS)}; dots:MARKER chooses the marker",
    )
    add(
        "--grid",
        type=int,
        default=0,
        metavar="COLUMNS",
        help="how many panels stand side by side (default: all that fit)",
    )
    add(
        "--figure-name",
        metavar="NAME",
        help="the study's saved figure to draw; with --charts, save them under this name",
    )
    add("--record-look", action="store_true", help="with --save: keep today's date, size and verdict for the report")
    add("--extras", nargs="+", default=[], choices=EXTRAS, metavar="NAME", help="costly parts, of: %(choices)s")
    add("--save", type=Path, metavar="STUDY", help="write the study, to open in the window or to predict with")
    add("--report", type=Path, metavar="FILE", help="write a report (.pdf, .docx or .html)")
    add("--supplement", type=Path, metavar="FILE", help="write what the report leaves out (.pdf, .docx or .html)")
    add("--calculator", type=Path, metavar="FILE", help="write a workbook (.xlsx) that applies the rule by itself")
    add("--numbers", type=Path, metavar="FILE", help="write the numbers (.xlsx, or .csv for the results alone)")
    _output_flags(parser)
    for group, options in GROUPS.items():
        _option_flags(parser.add_argument_group(group.value), *(option.keyword for option in options))


def _add(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a saved study (.bayes), which is written again")
    parser.add_argument("table", type=Path, metavar="TABLE", help="a new batch, or the whole growing sheet")
    known = partial(parser.add_mutually_exclusive_group().add_argument, dest="known_rows", action="store_const")
    known("--update", const="update", help="where known specimens differ, take the table's values")
    known("--keep", const="keep", help="where known specimens differ, keep the study's values")
    known("--as-new", const="repeat", help="add every row, even if its id is known")
    _option_flags(parser, "positive_class", "answers")
    parser.add_argument("--json", action="store_true", help="print the analysis as JSON, in place of the verdict")
    _option_flags(parser.add_argument_group(Group.READING.value), *READING_KEYWORDS)


def _predict(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="a saved study (.bayes)")
    parser.add_argument("table", type=Path, metavar="TABLE", help="new specimens, with the study's column names")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the predictions (.csv or .xlsx)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of a table")
    _option_flags(parser, "answers")
    reading = (keyword for keyword in READING_KEYWORDS if keyword != "label")
    _option_flags(parser.add_argument_group(Group.READING.value), *reading)


def _plan(parser: ArgumentParser) -> None:
    add, keys = parser.add_argument, [key for key in Expectation.__struct_fields__ if key != "source"]
    add("--expect", nargs="+", default=[], metavar="KEY=VALUE", help=f"keys: {', '.join(keys)}, skewed")
    add("--pilot", type=Path, metavar="STUDY", help="take what to expect from this saved study (.bayes)")
    add("--protocol", type=Path, metavar="FILE", help="write a paragraph for the protocol, as text")
    add("--adopt", type=Path, metavar="STUDY", help="make this the protocol of a study (.bayes), new or saved")
    add("--fixed", action="store_true", help="with --adopt: the fixed size, in place of stopping early")
    _option_flags(parser, "stopping", "random_state")
    _output_flags(parser)


def _simulate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--dimensions", type=int, metavar="D", help="the number of features (default: 2, or the prior's)")
    add("--classifier", choices=get_args(ChoosableName), metavar="NAME", help="of: %(choices)s (default: obc)")
    add("--fixed", type=int, metavar="N", help="collect N specimens, in place of censored sampling")
    add("--figure-one", action="store_true", help="run the four experiments of Dalton's Figure 1")
    add("--trials", type=int, metavar="N", help="the number of simulated studies (default: 1000)")
    add("--workers", type=int, metavar="N", help="local processes (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler's cluster")
    _option_flags(parser, "prior", "tuning", "pairs", "stopping", "random_state")
    _output_flags(parser)


def _option_flags(parser: Any, *keywords: str) -> None:
    """Add these options' flags to a parser or to one of its groups. One that is not given is None."""
    for option in map(OPTIONS.__getitem__, keywords):
        if option.form:
            parser.add_argument(
                option.flag, dest=option.keyword, default=None, help=option.help, **option.form.declaration
            )


def _output_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--figure", type=Path, metavar="FILE", help="write a figure (.pdf, .svg, .png or .tiff)")
    add("--font", default=DEFAULT_FONT, metavar="NAME", help="the figure's font (default: %(default)s)")
    add("--json", action="store_true", help="print JSON in place of a summary")
