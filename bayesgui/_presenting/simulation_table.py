"""The means of a simulation's trials, as a table."""

from bayesgui._fitting.model import cost_matrix
from bayesgui._planning.figure_one import is_figure_one, published
from bayesgui._planning.plans import design_title
from bayesgui._planning.tally import FIGURES, Run
from bayesgui._presenting.table import Table

_EARLY_STOP = (
    "The paper's OBC stops earlier, probably because a noisy Monte Carlo RMS dips under the limit by chance: its "
    "sampler with 20,000 pairs reproduces that."
)


def run_table(run: Run) -> Table:
    """Each design's means with their standard errors; for Figure 1, with the paper's values beneath each."""
    rows, beside_paper = [], is_figure_one(run.plan)
    for index, design in enumerate(run.plan.designs):
        rows.append((design_title(design), *run.texts(index)))
        if beside_paper:
            values = published(design)
            texts = {
                key: f"{value:g}" if key == "sample_size" else f"{100 * value:#.3g}%" for key, value in values.items()
            }
            rows.append(("    in the paper", *(texts.get(key, "") for key in FIGURES)))
    note = f"Means of {len(run):,} trials ± standard error; seed {run.plan.seed}."
    if run.plan.pilot:
        note = f"Sample sizes are in addition to the {run.plan.pilot:,} specimens already in hand. {note}"
        if run.plan.checked:
            note += " Estimates were checked against the specimens, as on the bench."
        if not run.plan.pilot_specimens.labels:
            note += " In this older run, only the OBC was fitted to those too; run it again for the others."
    if cost_matrix(run.plan.costs, run.plan.priors[0].stated_classes) is not None:
        note += " The classifiers allowed for the costs; the figures are error rates."
    return Table(run.plan.title, ("Design", *FIGURES.values()), rows, f"{note} {_EARLY_STOP}" if beside_paper else note)
