"""`bayesgui analyze`."""

from argparse import Namespace
from dataclasses import replace
from datetime import date

from bayesgui._analysis.single_markers import Markers
from bayesgui._api.study import check_study_path
from bayesgui._cli.printing import print_json, show, warn, with_flags
from bayesgui._cli.study import CommandStudy, check_outputs, options_of
from bayesgui._errors import Advice, InputError, located
from bayesgui._export.figures import Composition, FigureOptions, FigureSource, export_source, figure_of_charts
from bayesgui._presenting.interim_looks import record_look
from bayesgui._presenting.json_output import analysis_to_dict
from bayesgui._presenting.marker_tables import markers_warning
from bayesgui._presenting.printed_summary import summary_parts
from bayesgui._presenting.warning_words import findings_note
from bayesgui._reviewing import questions_of
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.figures import SavedFigure
from bayesgui._wording import listed

_EXPORTS = ("report", "supplement", "calculator", "numbers")


def analyze_command(arguments: Namespace) -> int:
    exports, options = {name: getattr(arguments, name) for name in _EXPORTS}, options_of(arguments)
    _check_flags(arguments)
    check_outputs(
        [arguments.file, arguments.test, arguments.pilot, arguments.sample_sheet], [arguments.figure, *exports.values()]
    )
    opening = CommandStudy.open if arguments.file else CommandStudy.example
    study, figure = _with_figure(opening(arguments.file or arguments.example, **options), arguments)
    if arguments.save and not questions_of(study._snapshot):
        study.save(arguments.save)
    try:
        analysed = study.analyze()._with_extras(arguments.extras)
    except InputError as error:
        raise located(arguments.file or arguments.example, error) from None
    if arguments.record_look:
        study = study._edited(record_look, analysed.results, date.today()).save(arguments.save)
        analysed = replace(analysed, study=study._snapshot)
    if isinstance(markers := analysed.extras.get("markers"), Markers) and markers_warning(markers):
        warn(Advice.of("Finding: ", markers_warning(markers)))
    if arguments.figure:
        # With extras of its own, since those of its charts are not to be printed.
        source = FigureSource(
            Composition(replace(analysed, extras=dict(analysed.extras)), figure) if figure else analysed.study,
            findings=findings_note(analysed.results.warnings),
        )
        for text in export_source(source, source.suited(FigureOptions(font=arguments.font)), arguments.figure):
            warn(text)
    study.export(**exports, command=["bayesgui", *arguments.argv])
    if arguments.json:
        print_json(analysis_to_dict(analysed.study, analysed.results, analysed.extras, with_flags))
    else:
        for part in summary_parts(analysed):
            show(part)
    return 0


def _check_flags(arguments: Namespace) -> None:
    if arguments.save:
        check_study_path(arguments.save)
    is_kept = arguments.figure or (arguments.figure_name and arguments.save)
    if (arguments.charts or arguments.figure_name) and not is_kept:
        raise InputError("--charts and --figure-name need --figure, to say where to write them.")
    if arguments.record_look and not arguments.save:
        raise InputError("--record-look needs --save, or the look would not be kept.")


def _with_figure(study: CommandStudy, arguments: Namespace) -> tuple[CommandStudy, SavedFigure | None]:
    """The figure of panels that was asked for, if any, and the study with it saved if it has a name."""
    report, name = study._snapshot.report, arguments.figure_name
    saved = {figure.name: figure for figure in report.figures}
    if not arguments.charts:
        if name and name not in saved:
            raise InputError(f"The study has no figure '{name}'. It has {listed(list(map(repr, saved))) or 'none'}.")
        return study, saved.get(name)
    figure = figure_of_charts(arguments.charts, arguments.grid, name or "")
    if name:
        study = study._edited(edits.record, report=changed(report, figures=tuple((saved | {name: figure}).values())))
    return study, figure
