"""`bayesgui plan`."""

from argparse import Namespace

from bayesgui._cli import options
from bayesgui._cli.printing import print_json, print_paragraph, print_table, warn
from bayesgui._export.figures import FigureOptions, export_figure
from bayesgui._formats.files import write_atomically
from bayesgui._formats.study_file import load_study
from bayesgui._jobs import finished
from bayesgui._planning.study_size import PLANNED_CLASSES, plan_size, prepared
from bayesgui._presenting.charts.stopping import sizing_chart
from bayesgui._presenting.protocol import (
    protocol_paragraph,
    sizing_remark,
    sizing_sentence,
    sizing_table,
    sizing_to_dict,
)
from bayesgui._study.study import Study


def plan_command(arguments: Namespace) -> int:
    options.check_targets([arguments.pilot], [arguments.figure, arguments.protocol])
    study = load_study(arguments.pilot) if arguments.pilot else Study.empty(class_names=PLANNED_CLASSES)
    goal, expected = options.assigned(arguments.stopping), options.assigned(arguments.expect)
    sizing = finished(plan_size(prepared(study, goal, expected, arguments.seed)))
    if arguments.figure:
        for text in export_figure([sizing_chart(sizing)], FigureOptions(font=arguments.font), arguments.figure):
            warn(text)
    if arguments.protocol:
        write_atomically(arguments.protocol, f"{protocol_paragraph(sizing)}\n".encode())
    if arguments.json:
        print_json(sizing_to_dict(sizing))
    else:
        print_paragraph(sizing_sentence(sizing))
        if remark := sizing_remark(sizing):
            print_paragraph(remark)
        if table := sizing_table(sizing):
            print_table(table)
            print_paragraph(protocol_paragraph(sizing))
    return 0
