"""The prior and the posterior side by side, as a table."""

from bayesgui._assessing.results import Results
from bayesgui._core.arrays import Vector
from bayesgui._core.belief import Belief
from bayesgui._core.discrete import DiscreteModel
from bayesgui._presenting.table import Table
from bayesgui._wording import number, percent


def parameter_table(results: Results) -> Table:
    """The prior and the posterior side by side. Of a weighted list, the member that weighs most."""
    rows: list[tuple[str, ...]] = []
    for index, name in enumerate(results.class_names):
        before, after = _parameters(results.prior, index), _parameters(results.posterior, index)
        rows += [(name, "", ""), *((f"    {key}", before[key], after[key]) for key in before)]
    notes = []
    if len(weights := results.posterior.weights) > 1:
        notes.append(f"The heaviest of {len(weights)} weighted priors, with {percent(weights.max(), 0)} of the weight.")
        if not all(each.is_proper for each in results.prior.gaussians[int(weights.argmax())].classes):
            notes.append("It leaves the spread to the specimens, so its κ is below that of a proper prior.")
    if results.logged_features:
        notes.append("Features on a log scale are in natural logarithms.")
    return Table("Prior and posterior", ("Parameter", "Prior", "Posterior"), rows, " ".join(notes))


def _parameters(belief: Belief, index: int) -> dict[str, str]:
    def row(values: Vector) -> str:
        texts = [number(value, 3) for value in values]
        return "; ".join([*texts[:6], "…"] if len(texts) > 6 else texts)  # a comma may be marking thousands

    model, shares = belief.models[int(belief.weights.argmax())], belief.class_probability
    share = (
        {"probability": percent(shares.mean[index])} if shares.known else {"Dirichlet α": number(shares.weights[index])}
    )
    if isinstance(model, DiscreteModel):
        return {"bin weights": row(model.bin_weights[index]), **share}
    each = model.classes[index]
    scatter = (
        {f"S, row {at}": row(values) for at, values in enumerate(each.scatter, 1)}
        if 1 < each.dimensions <= 3
        else {"S" if each.dimensions == 1 else "S diagonal": row(each.scatter.diagonal())}
    )
    return {
        "m": row(each.mean),
        "ν": number(each.mean_weight),
        **scatter,
        "κ": number(each.degrees_of_freedom),
        **share,
    }
