"""`bayesgui analyze`."""

from argparse import Namespace
from dataclasses import replace
from datetime import date
from pathlib import Path

from bayesgui._analysis.extras import compute_extra, with_implied
from bayesgui._analysis.pipeline import whole_results
from bayesgui._analysis.single_markers import Markers
from bayesgui._cli import options
from bayesgui._cli.asked_study import asked_study
from bayesgui._cli.printing import print_json, print_paragraph, print_table, run_export, warn, with_flags
from bayesgui._errors import InputError, located
from bayesgui._export.calculator import export_calculator
from bayesgui._export.figures import (
    WIDTH_PRESETS,
    Composition,
    FigureOptions,
    FigureSource,
    export_source,
)
from bayesgui._export.numbers import export_numbers
from bayesgui._export.report import export_report
from bayesgui._fitting.sample import FILTERED_OUT
from bayesgui._formats.study_file import SUFFIX, is_study_file, save_study
from bayesgui._jobs import finished
from bayesgui._presenting.composing import extras_of
from bayesgui._presenting.contrast_words import contrast_warnings, filter_sentence, other_classes_sentence
from bayesgui._presenting.covariate_words import covariates_answer, subgroups_answer
from bayesgui._presenting.displays import Analysed
from bayesgui._presenting.grey_zone_words import grey_zone_answer
from bayesgui._presenting.interim_looks import record_look
from bayesgui._presenting.json_output import analysis_to_dict
from bayesgui._presenting.marker_tables import markers_warning
from bayesgui._presenting.preparation_words import preparation_sentences
from bayesgui._presenting.rule import rule_paragraph
from bayesgui._presenting.sentences import (
    answer_sentence,
    describe_prior,
    headline_method_words,
    notes_of,
    prevalence_caveat,
)
from bayesgui._presenting.stopping_words import (
    progress_sentence,
    verdict_reason_with_advice,
    verdict_title,
)
from bayesgui._presenting.summaries import summary
from bayesgui._presenting.warning_words import message_of
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.figures import FigurePanel, SavedFigure
from bayesgui._study.study import Study
from bayesgui._wording import by_class, counted, listed

_TABLES = (
    "class-errors",
    "estimators",
    "accuracy",
    "calls",
    "class-pairs",
    "grey-zone",
    "balance",
    "adjustment",
    "subgroups",
    "panels",
    "panel-comparisons",
    "validation",
    "validation-calls",
    "validation-balance",
    "validation-subgroups",
    "criteria",
)
_TABLES_OF_EXTRAS = {
    "markers": ("markers", "class-tests"),
    "thresholds": ("thresholds",),
    "contrasts": ("contrasts", "validation-contrasts", "contrast-comparisons"),
}
_MOST_MARKERS = 30


def analyze_command(arguments: Namespace) -> int:
    outputs = [arguments.figure, arguments.report, arguments.supplement, arguments.numbers, arguments.calculator]
    sample_sheet = Path(arguments.sample_sheet) if arguments.sample_sheet else None
    options.check_outputs([arguments.file, arguments.test, sample_sheet], outputs)
    if arguments.save and not is_study_file(arguments.save):
        raise InputError(f"{arguments.save} must end in {SUFFIX}, so that it opens as a study.")
    if (arguments.charts or arguments.figure_name) and not (
        arguments.figure or (arguments.figure_name and arguments.save)
    ):
        raise InputError("--charts and --figure-name need --figure, to say where to write them.")
    study, figure = _with_figure(asked_study(arguments), arguments)
    if arguments.record_look and not arguments.save:
        raise InputError("--record-look needs --save, or the look would not be kept.")
    if arguments.save:
        save_study(study, arguments.save)
    try:
        results = finished(whole_results(study))
    except InputError as error:
        raise located(arguments.file or arguments.example, error) from None
    if arguments.record_look:
        save_study(study := record_look(study, results, date.today()), arguments.save)
    for warning in results.warnings:
        warn(f"{'Serious warning' if warning.serious else 'Warning'}: {with_flags(message_of(warning))}")
    extras = {name: finished(compute_extra(name, study, results)) for name in with_implied(arguments.extras, study)}
    for contrast in extras["contrasts"].results if study.settings.contrasts else ():
        for text in (text for text, is_serious in contrast_warnings(contrast) if is_serious):
            warn(f"Serious warning for {contrast.title}: {text}")
    if isinstance(markers := extras.get("markers"), Markers) and markers_warning(markers):
        warn(f"Warning: {with_flags(markers_warning(markers))}")

    if arguments.figure:
        source = FigureSource(Composition(Analysed(study, results, extras=dict(extras)), figure) if figure else study)
        for text in export_source(source, source.suited(FigureOptions(font=arguments.font)), arguments.figure):
            warn(text)
    if arguments.report or arguments.supplement:
        command = ["bayesgui", *arguments.argv]
        run_export(export_report(study, arguments.report, command, supplement=arguments.supplement))
    if arguments.calculator:
        run_export(export_calculator(study, arguments.calculator))
    if arguments.numbers:
        run_export(
            export_numbers(study, arguments.numbers, "results" if arguments.numbers.suffix.lower() == ".csv" else None)
        )
    if arguments.json:
        print_json(analysis_to_dict(study, results, extras, with_flags))
    else:
        analysed = Analysed(study, results, extras=extras)
        _print_summary(analysed)
        _print_extras(analysed)
    return 0


def _with_figure(study: Study, arguments: Namespace) -> tuple[Study, SavedFigure | None]:
    """The figure of panels that was asked for, if any, and the study with it saved if it has a name."""
    name, saved = arguments.figure_name, {each.name: each for each in study.report.figures}
    if not arguments.charts:
        if name and name not in saved:
            raise InputError(
                f"The study has no figure '{name}'. It has {listed([repr(each) for each in saved]) or 'none'}."
            )
        return study, saved.get(name)
    asked = (each.partition(":") for each in arguments.charts)
    panels = tuple(FigurePanel(key, (marker,) if marker else ()) for key, _, marker in asked)
    sized = FigureOptions(WIDTH_PRESETS["Double column" if panels[1:] else "Single column"], columns=arguments.grid)
    figure = SavedFigure(name or "", panels, sized.columns, sized.width_mm)
    extras_of(figure)  # refuses an unknown chart before any work
    if name:
        study = edits.record(study, report=changed(study.report, figures=tuple((saved | {name: figure}).values())))
    return study, figure


def _print_extras(analysed: Analysed) -> None:
    for name, extra in analysed.extras.items():
        print_paragraph(f"{name.capitalize().replace('-', ' ')}: {summary(extra)}")
        for table in filter(None, map(analysed.table, _TABLES_OF_EXTRAS.get(name, ()))):
            print_table(replace(table, rows=table.rows[: _MOST_MARKERS if name == "markers" else None]))


def _print_summary(analysed: Analysed) -> None:
    results = analysed.results
    sizes = by_class(results.class_names, results.counts)
    print_paragraph(
        f"{counted(results.sample_size, results.unit)} ({sizes}); features: {listed(results.features, 12)}. "
        f"{filter_sentence(results.settings)}".strip()
    )
    print_paragraph(f"{answer_sentence(results)} ({headline_method_words(results)}.) {prevalence_caveat(results)}")
    if sentences := preparation_sentences(results):
        print_paragraph(" ".join(sentences))
    print_paragraph(rule_paragraph(results))
    if equation := analysed.table("rule"):
        print_table(equation)
    progress = progress_sentence(analysed.study, results)
    print_paragraph(f"{verdict_title(results)}. {verdict_reason_with_advice(results)} {progress}")
    answers = grey_zone_answer(results), other_classes_sentence(results), covariates_answer(results)
    for answer in filter(None, (*answers, subgroups_answer(results.subgroups))):
        print_paragraph(answer)
    print_paragraph(describe_prior(results))
    for table in filter(None, map(analysed.table, _TABLES)):
        print_table(table)
    if skipped := [each for each in results.skipped if each.reason != FILTERED_OUT]:
        shown = [f"{f'row {each.row}' if each.is_in_study else each.title} ({each.reason})" for each in skipped]
        print_paragraph(f"Left out: {listed(shown, 20)}.")
    for note in notes_of(results):
        print_paragraph(with_flags(note))
