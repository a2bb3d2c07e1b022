"""`bayesgui add`."""

from argparse import Namespace

from bayesgui._cli.printing import print_json, show, warn, with_flags
from bayesgui._cli.study import CommandStudy, options_of
from bayesgui._errors import InputError
from bayesgui._presenting.json_output import analysis_to_dict
from bayesgui._presenting.printed_summary import verdict_paragraph
from bayesgui._storing.replacing import sole_use_of


def add_command(arguments: Namespace) -> int:
    with sole_use_of(arguments.study):
        before = CommandStudy._saved(arguments.study)
        study = before._with_table(arguments.table, arguments.known_rows, options_of(arguments))
        has_changed = study._snapshot is not before._snapshot
        if has_changed:
            study.save(arguments.study)  # first, so that an interrupted analysis loses nothing
        for note in study.notes:
            warn(note)
        if has_changed:
            study = study._with_looks_since(before).save(arguments.study)
    try:
        analysed = study.analyze()._analysed
    except InputError as error:
        warn(f"Note: There is no verdict yet. {error}")
        return 0
    if arguments.json:
        print_json(analysis_to_dict(analysed.study, analysed.results, {}, with_flags))
    else:
        show(verdict_paragraph(analysed))
    return 0
