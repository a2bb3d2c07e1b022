"""`bayesgui simulate`."""

import sys
from argparse import Namespace
from contextlib import closing
from functools import partial

from tqdm import tqdm

from bayesgui._cli import options
from bayesgui._cli.printing import FAILED, INTERRUPTED, print_json, print_table, warn
from bayesgui._engine.simulation import available_cores, simulate
from bayesgui._errors import InputError, WorkersLost
from bayesgui._export.figure_source import FigureSource, export_source
from bayesgui._export.figures import FigureOptions
from bayesgui._planning.figure_one import figure_one_plan, is_figure_one, published
from bayesgui._planning.plans import plan_from_prior
from bayesgui._planning.tally import Run
from bayesgui._presenting.simulation_table import run_table
from bayesgui._study.changing import changed
from bayesgui._study.records import Design, Plan


def simulate_command(arguments: Namespace) -> int:
    options.check_targets([], [arguments.figure])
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
    design = options.given(classifier=arguments.classifier, fixed=arguments.fixed)
    if arguments.dimensions is not None and arguments.dimensions < 1:
        raise InputError("--dimensions must be at least 1.")
    if not arguments.figure_one:
        prior = options.prior_named(arguments.prior or "medium")
        plan = plan_from_prior(prior, arguments.dimensions, [changed(Design(), **design)])
    elif design or arguments.prior or arguments.dimensions or arguments.stopping:
        raise InputError("--figure-one sets the prior, dimensions, classifiers, sample sizes and criteria itself.")
    else:
        plan = figure_one_plan()
    stopping = changed(plan.stopping, **options.assigned(arguments.stopping))
    if stopping.goal:
        raise InputError("simulate stops by the paper's four limits. For a goal, use bayesgui plan.")
    return changed(
        plan,
        **options.given(trials=arguments.trials, paper_pairs=arguments.pairs, seed=arguments.seed),
        stopping=stopping,
        tuning=changed(plan.tuning, **options.assigned(arguments.tuning)),
    )


def _report(run: Run, arguments: Namespace) -> None:
    whole_figure = is_figure_one(run.plan)
    if not arguments.json:
        print_table(run_table(run))
    elif whole_figure:
        print_json(
            {"designs": [run.to_dict(at) | {"paper": published(each)} for at, each in enumerate(run.plan.designs)]}
        )
    else:
        print_json(run.to_dict(0))
    if arguments.figure:
        source = FigureSource(run)
        for text in export_source(source, source.suited(FigureOptions(font=arguments.font)), arguments.figure):
            warn(text)
