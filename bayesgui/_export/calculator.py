"""The calculator: a workbook whose live formulas give the headline classifier's probabilities."""

import io
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter import Workbook

from bayesgui import __version__
from bayesgui._analysis.pipeline import whole_results
from bayesgui._analysis.results import Results
from bayesgui._core.arrays import Matrix
from bayesgui._errors import InputError
from bayesgui._export.anonymity import anonymous
from bayesgui._export.calculator_formulas import PARAMETER_SHEET, ROW, Formulas
from bayesgui._export.jobs import Progress, checked_format
from bayesgui._export.spreadsheets import LONGEST_CELL, add_exact_sheet
from bayesgui._fitting.closed_form import closed_form, needs_own_specimens
from bayesgui._fitting.headline import fit_headline
from bayesgui._fitting.sample import Sample
from bayesgui._formats.files import refuse_to_replace_a_table, write_atomically
from bayesgui._jobs import awaited
from bayesgui._preparing.recipe_steps import definition_of
from bayesgui._presenting.accuracy_tables import validation_sentence
from bayesgui._presenting.gap_words import complete_sentence
from bayesgui._presenting.grey_zone_words import grey_zone_answer, grey_zone_rule
from bayesgui._presenting.preparation_words import definition_sentence, step_sentences, subject_sentences
from bayesgui._presenting.rule import base_classifier, classifier_title, rates_sentence, rule_sentence
from bayesgui._presenting.sentences import answer_sentence, describe_class_probability, provenance
from bayesgui._presenting.table import Cell
from bayesgui._presenting.warning_words import findings_among, findings_note, message_of
from bayesgui._reviewing import refuse_if_unanswered
from bayesgui._study import edits
from bayesgui._study.fitted import Fitted
from bayesgui._study.predictor import Predictions
from bayesgui._study.study import Study
from bayesgui._wording import SMALLEST_SHOWN, by_class, counted, estimated, number

ROWS = 500  # for specimens
HEADING_ROW = 3  # from 0
_HOW_TO_USE = (
    "Type or paste one specimen to a row, in the yellow cells and in the study's own units. A row with a blank gets "
    "no call here."
)
_BLANKS = "This workbook needs every value. It never takes a blank as 0, and gives that row no call."
_WITH_THE_STUDY = " BayesGUI, given the saved study, calls such a specimen from the markers that it has."
# As everywhere else, a probability is never shown as all or nothing.
_CHANCE_FORMAT = f'[<{SMALLEST_SHOWN}]"{estimated(0, 1)}";[>{1 - SMALLEST_SHOWN}]"{estimated(1, 1)}";0.0%'
_LINE_HEIGHT = 15  # points
_INPUT_WIDTH, _CALL_WIDTH, _NOTE_WIDTH, _TEXT_WIDTH = 14, 18, 58, 110  # characters
FORMATS = ("xlsx",)

_HOW_IT_WORKS = (
    "The grey columns, right of the notes, put each value on the model's scale and score each class. Every number that "
    "they use is on the sheet of parameters. The sheets are protected without a password: for more rows, unprotect the "
    "first and copy its last row down."
)


class Contents(NamedTuple):
    """Everything that goes into a calculator workbook."""

    rule: str
    feature_names: Sequence[str]
    formulas: Formulas
    specimens: Sequence[Sequence[Cell]]  # to begin with: each one's name, and then its values
    about: Sequence[tuple[str, str]]  # topics and what there is to say of them


def calculator_file(contents: Contents) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        _add_calculator(book, contents)
        _add_about(book, contents.about)
        _add_parameters(book, contents.formulas)
    return file.getvalue()


def _add_calculator(book: Any, contents: Contents) -> None:
    sheet, formulas, inputs = _add_sheet(book, "Calculator"), contents.formulas, 1 + len(contents.feature_names)
    heading = {"bold": True, "text_wrap": True, "bottom": 1}
    typed = book.add_format({"bg_color": "#fffbe6", "border": 1, "border_color": "#d9d9d9", "locked": False})
    chance, muted = book.add_format({"num_format": _CHANCE_FORMAT}), book.add_format({"font_color": "#7f7f7f"})
    styles = [book.add_format({"bold": True, "indent": 1}), *[chance] * (len(formulas.answers) - 2)]
    styles.append(book.add_format({"font_color": "#b00020", "indent": 1}))
    note_column, last_column = inputs + len(styles) - 1, formulas.first_working + len(formulas.working) - 1
    sheet.set_column(0, 0, 28)
    sheet.set_column(1, last_column, _INPUT_WIDTH)
    sheet.set_column(inputs, inputs, _CALL_WIDTH)
    sheet.set_column(note_column, note_column, _NOTE_WIDTH)

    banner = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
    sheet.merge_range(0, 0, 0, min(note_column, 7), "", banner)
    sheet.write(0, 0, contents.rule, banner)
    sheet.set_row(0, _row_height(contents.rule))
    sheet.write(1, 0, _HOW_TO_USE)
    sheet.write(HEADING_ROW - 1, formulas.first_working, "The working", muted)
    sheet.write(HEADING_ROW, 0, "Specimen", book.add_format(heading))
    sheet.write_row(HEADING_ROW, 1, contents.feature_names, book.add_format({**heading, "align": "right"}))
    for column, each in enumerate(formulas.answers, inputs):
        place = {"indent": 1} if column in (inputs, note_column) else {"align": "right"}
        sheet.write(HEADING_ROW, column, each.heading, book.add_format(heading | place))
    working = [each.heading for each in formulas.working]
    sheet.write_row(HEADING_ROW, formulas.first_working, working, book.add_format({**heading, "font_color": "#7f7f7f"}))
    sheet.freeze_panes(HEADING_ROW + 1, 0)
    sheet.print_area(0, 0, HEADING_ROW + ROWS, note_column)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)

    live = [
        *zip(range(inputs, note_column + 1), formulas.answers, styles, strict=True),
        *((column, each, muted) for column, each in enumerate(formulas.working, formulas.first_working)),
    ]
    for position in range(ROWS):
        row = HEADING_ROW + 1 + position
        given = contents.specimens[position] if position < len(contents.specimens) else [None] * inputs
        sheet.write_row(row, 0, given, typed)
        for column, each, style in live:
            # With no stored result, a spreadsheet has to work it out, and a mere viewer shows nothing false.
            sheet.write_formula(row, column, each.formula.replace(ROW, str(row + 1)), style, "")


def _add_about(book: Any, about: Sequence[tuple[str, str]]) -> None:
    sheet = _add_sheet(book, "About")
    sheet.set_column(0, 0, 18, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, _TEXT_WIDTH + 10, book.add_format({"text_wrap": True, "valign": "top"}))
    for row, (topic, text) in enumerate(about):
        sheet.write_row(row, 0, (topic, text))
        sheet.set_row(row, _row_height(text))


def _add_parameters(book: Any, formulas: Formulas) -> None:
    sheet = _add_sheet(book, PARAMETER_SHEET)
    sheet.set_column(0, 0, _NOTE_WIDTH)
    sheet.set_column(1, max(each.cells.shape[1] for each in formulas.parameters), _INPUT_WIDTH)
    for title, top, cells in formulas.parameters:
        sheet.write(top, 0, title)
        for row, values in enumerate(cells.tolist(), top):
            sheet.write_row(row, 1, values)


def _add_sheet(book: Any, title: str) -> Any:
    """Add a sheet that is protected against a slip of the hand, with no password."""
    sheet = add_exact_sheet(book, title)
    sheet.protect("", {"format_columns": True, "format_rows": True})
    return sheet


def _row_height(text: str) -> int:
    return _LINE_HEIGHT * min(len(text) // _TEXT_WIDTH + 1, 25) + 4


def export_calculator(study: Study, path: Path) -> Iterator[Progress | None]:
    checked_format(path, FORMATS)
    refuse_to_replace_a_table(path, study.checksums)
    return _export(anonymous(study), path)


def _export(study: Study, path: Path) -> Iterator[Progress | None]:
    yield Progress(0, "Analysing")
    refuse_if_unanswered(study)
    sample = Sample.of(study)
    if needs_own_specimens(sample):
        raise InputError(
            "There is no calculator for values that are normalised by their quotient, as that needs the study's own "
            "specimens. Predict with the saved study, or normalise in another way."
        )
    lead, fitted = fit_headline(sample)
    formulas = Formulas(sample, closed_form(sample, lead, fitted))
    results = yield from awaited(whole_results(edits.configure(study, estimators=())))

    yield Progress(0.7, f"Writing {path.name}")
    points = _typical_points(sample)
    titles = [f"Example: typical {name}" for name in sample.class_names]
    checks = list(_check_sentences(titles, sample.decision_rule(fitted).predict(points), bool(formulas.shown_classes)))
    examples = [[title, *_cells(sample, point)] for title, point in zip(titles, points, strict=True)]
    about = _about(sample, fitted, results, formulas, checks)
    rule = f"{findings_note(results.warnings)} {_rule(results)}".strip()
    headings = [definition_of(study, each) or study.features[each].name for each in sample.features.tolist()]
    by_hand = " Work out each heading's value before typing it." if results.replicates_and_batches.definitions else ""
    content = calculator_file(Contents(rule + by_hand, headings, formulas, examples, about))
    yield None  # the last chance to cancel
    write_atomically(path, content)
    lacking = f"The calculator gives the call alone: {classifier_title(base_classifier(results))} has no formula."
    yield Progress(1, f"Wrote {path.name}", () if formulas.shown_classes else (lacking,))


def _rule(results: Results) -> str:
    if results.grey_zone:
        return f"{grey_zone_rule(results)} {definition_sentence(results)}".strip()
    return rule_sentence(results)


def _typical_points(sample: Sample) -> Matrix:
    """Each class's medians, taken from among its values so that a category stays one."""
    groups = (sample.points[sample.labels == label] for label in range(len(sample.classes)))
    return np.array([np.nanquantile(group, 0.5, axis=0, method="lower") for group in groups])


def _check_sentences(titles: list[str], found: Predictions, has_chances: bool) -> Iterator[str]:
    """The call that each example row should get, as sentences by which a user can check the workbook."""
    for row, title in enumerate(titles):
        name, value = found.call(row), float(found.chances_of_calls(row))
        chance = f", with P({name}) {estimated(value, 1)}" if has_chances and not np.isnan(value) else ""
        yield f"'{title}' should be called '{name}'{chance}."


def _cells(sample: Sample, point: Sequence[float]) -> list[Cell]:
    features = zip(sample.model.features, map(float, point), strict=True)
    return [each.levels[int(value)] if each.levels else value for each, value in features]


def _about(
    sample: Sample, fitted: Fitted, results: Results, formulas: Formulas, checks: list[str]
) -> list[tuple[str, str]]:
    sizes = f"{counted(results.sample_size, results.unit)} ({by_class(results.class_names, results.counts)})."
    chances = (
        f"{describe_class_probability(results)} The probabilities hold only where the classes are about that common."
    )
    if formulas.has_prevalence:
        chances += " The first of them is instead for the stated prevalence, which does not change the call."
    if results.cut_off:
        chances += f" They come from {classifier_title(results.cut_off.base)}; the call follows the cut-off alone."
    steps = " ".join([*subject_sentences(results), *step_sentences(results)])
    accuracy = answer_sentence(results), rates_sentence(results), complete_sentence(results)
    summed = results.replicates_and_batches.normalised_markers
    ranges = [
        f"{each.name}: {', '.join(each.levels) or f'{number(np.nanmin(values))} to {number(np.nanmax(values))}'}"
        for each, values in zip(sample.model.features, sample.points.T, strict=True)
    ]
    return [
        ("Rule", _rule(results)),
        *([("Before typing", f"{steps} This workbook does none of that: do the same first.")] if steps else []),
        *([("Normalised over", "; ".join(summed)[:LONGEST_CELL])] if summed else []),
        ("Accuracy", " ".join(filter(None, [*accuracy, "Ranges are 95% intervals."]))),
        *([("Grey zone", grey_zone_answer(results))] if results.grey_zone else []),
        *([("Validation", validation_sentence(results.validation))] if results.validation else []),
        *(
            ("Serious finding" if each.serious else "Finding", message_of(each))
            for each in findings_among(results.warnings)
        ),
        ("Fitted to", f"{sizes} {provenance(sample.study)}".strip()),
        ("Values seen", "; ".join(ranges)),
        *([("Probabilities", chances)] if formulas.shown_classes else []),
        ("Blanks", _BLANKS + _WITH_THE_STUDY * bool(fitted.gaps)),
        ("To check it", " ".join(checks)),
        ("How it works", _HOW_IT_WORKS),
        ("Made by", f"BayesGUI {__version__}, {date.today().isoformat()}"),
    ]
