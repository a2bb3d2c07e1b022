"""`bayesgui plan` and `bayesgui simulate`."""

import sys
from argparse import Namespace
from contextlib import closing
from datetime import date
from functools import partial
from typing import Any

from tqdm import tqdm

from bayesgui._analysis.study_size import PLANNED_CLASSES, prepared
from bayesgui._api.flags import assignments
from bayesgui._api.option_edits import prior_named
from bayesgui._api.study import check_study_path
from bayesgui._cli.printing import FAILED, INTERRUPTED, print_json, show, warn
from bayesgui._cli.study import check_outputs
from bayesgui._editing.lock import apply
from bayesgui._engine.simulation import available_cores, simulate
from bayesgui._errors import InputError, WorkersLost
from bayesgui._export.figures import FigureOptions, FigureSource, export_figure, export_source
from bayesgui._formats.files import write_atomically
from bayesgui._jobs import finished
from bayesgui._presenting.charts.stopping import sizing_chart
from bayesgui._presenting.json_extras import run_to_dict
from bayesgui._presenting.protocol import (
    adopt_plan,
    plan_size,
    protocol_paragraph,
    run_table,
    sizing_remark,
    sizing_sentence,
    sizing_table,
    sizing_to_dict,
)
from bayesgui._stopping.plans import figure_one_plan, is_figure_one, plan_from_prior, published
from bayesgui._stopping.trials import Run
from bayesgui._storing.replacing import sole_use_of
from bayesgui._storing.study_file import load_study, save_study
from bayesgui._study import edits
from bayesgui._study.changing import changed
from bayesgui._study.records import Design, Plan
from bayesgui._study.study import Study


def plan_command(arguments: Namespace) -> int:
    check_outputs([arguments.pilot], [arguments.figure, arguments.protocol])
    study = load_study(arguments.pilot) if arguments.pilot else Study.empty(class_names=PLANNED_CLASSES)
    goal, expected = assignments(arguments.stopping or ()), assignments(arguments.expect or ())
    if arguments.adopt:
        check_study_path(arguments.adopt)
    planned = prepared(study, goal, expected, arguments.random_state)
    sizing = finished(plan_size(planned))
    if path := arguments.adopt:
        with sole_use_of(path):
            before = load_study(path) if path.exists() else Study.empty(class_names=PLANNED_CLASSES)
            adopting = edits.record(before, expectation=planned.expectation)
            save_study(apply(adopting, adopt_plan, sizing, arguments.fixed, date.today()), path)
    if arguments.figure:
        for text in export_figure([sizing_chart(sizing)], FigureOptions(font=arguments.font), arguments.figure):
            warn(text)
    if arguments.protocol:
        write_atomically(arguments.protocol, f"{protocol_paragraph(sizing)}\n".encode())
    if arguments.json:
        print_json(sizing_to_dict(sizing))
    else:
        show(sizing_sentence(sizing))
        if remark := sizing_remark(sizing):
            show(remark)
        if table := sizing_table(sizing):
            show(table)
            show(protocol_paragraph(sizing))
    return 0


def simulate_command(arguments: Namespace) -> int:
    check_outputs([], [arguments.figure])
    if arguments.workers is not None and arguments.workers < 1:
        raise InputError("--workers must be at least 1.")
    plan, run, code = _plan(arguments), None, 0
    workers = arguments.workers or available_cores()
    try:
        with (
            tqdm(total=plan.trials, unit="trial", leave=False) as bar,
            closing(simulate(plan, workers, arguments.scheduler, partial(bar.write, file=sys.stderr))) as job,
        ):
            for progress in job:
                if progress:
                    run = progress
                    bar.update(len(run) - bar.n)
    except KeyboardInterrupt:
        warn(f"Interrupted after {len(run or ()):,} of {plan.trials:,} trials.")
        code = INTERRUPTED
    except WorkersLost as error:
        warn(f"bayesgui: {error} {len(run or ()):,} of {plan.trials:,} trials were done.")
        code = FAILED
    if run:
        _report(run, arguments)
    return code


def _plan(arguments: Namespace) -> Plan:
    design = _given(classifier=arguments.classifier, fixed=arguments.fixed)
    if arguments.dimensions is not None and arguments.dimensions < 1:
        raise InputError("--dimensions must be at least 1.")
    if not arguments.figure_one:
        prior = prior_named(arguments.prior or "medium")
        plan = plan_from_prior(prior, arguments.dimensions, [changed(Design(), **design)])
    elif design or arguments.prior or arguments.dimensions or arguments.stopping:
        raise InputError("--figure-one sets the prior, dimensions, classifiers, sample sizes and criteria itself.")
    else:
        plan = figure_one_plan()
    stopping = changed(plan.stopping, **assignments(arguments.stopping or ()))
    if stopping.goal:
        raise InputError("simulate stops by Dalton's four limits. For a goal, use bayesgui plan.")
    return changed(
        plan,
        **_given(trials=arguments.trials, paper_pairs=arguments.pairs, seed=arguments.random_state),
        stopping=stopping,
        tuning=changed(plan.tuning, **assignments(arguments.tuning or ())),
    )


def _report(run: Run, arguments: Namespace) -> None:
    whole_figure = is_figure_one(run.plan)
    if not arguments.json:
        show(run_table(run))
    elif whole_figure:
        print_json(
            {"designs": [run_to_dict(run, at) | {"paper": published(each)} for at, each in enumerate(run.plan.designs)]}
        )
    else:
        print_json(run_to_dict(run, 0))
    if arguments.figure:
        source = FigureSource(run)
        for text in export_source(source, source.suited(FigureOptions(font=arguments.font)), arguments.figure):
            warn(text)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
