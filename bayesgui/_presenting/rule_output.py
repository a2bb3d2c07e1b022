"""The rule and the equations as plain JSON values. The keys are a public interface."""

from typing import Any

from bayesgui._assessing.results import Results
from bayesgui._fitting.equation import Equation, Score
from bayesgui._presenting.rule import equation_meaning, rule_sentence, step_text, sum_text
from bayesgui._study.settings import ClassifierName
from bayesgui._wording import listed


def rule_to_dict(results: Results) -> dict[str, Any]:
    ranges = [
        {"from": each.low, "to": each.high, "call": results.class_names[each.label]} for each in results.rule.stretches
    ]
    return {
        "text": rule_sentence(results),
        "classifier": results.lead,
        "positive_class": results.positive_class,
        "ranges": ranges or None,
        "calculator": results.rule.has_calculator,
    }


def linear_fields(results: Results, name: ClassifierName) -> dict[str, Any]:
    """A classifier's `equation`; and, to come before its `coefficients`, the scale and the class that those are for."""
    fields: dict[str, Any] = {}
    if equation := results.rule.equations.get(name):
        fields["equation"] = _equation(equation)
    if results.classifiers[name].linear:
        towards, logged = results.class_names[1], results.logged_features
        scale = f"the natural logarithms of {listed(logged, 50)}, and any other" if logged else "each"
        fields["coefficients_note"] = (
            f"The coefficients and intercept below are for {scale} feature in its own units. A sum above 0 calls "
            f"'{towards}', allowing for any costs. To quote, use the {'equation' if equation else 'rule'}, which is "
            f"for '{results.positive_class}'."
        )
        fields["coefficients_class"] = towards
        fields["coefficients_scale"] = {each: "ln" if each in logged else "linear" for each in results.features}
    return fields


def _equation(equation: Equation) -> dict[str, Any]:
    return {
        "meaning": equation_meaning(equation),
        "gives": "log-odds" if equation.is_log_odds else "score",
        "against": equation.reference,
        "for": {name: _score(equation, name, score) for name, score in equation.scores.items()},
        "log_floors": equation.floors,
    }


def _score(equation: Equation, class_name: str, score: Score) -> dict[str, Any]:
    fields = {
        "text": sum_text(equation, class_name),
        "intercept": score.intercept,
        "coefficients": dict(zip(equation.terms, score.coefficients.tolist(), strict=True)),
    }
    if score.odds_ratios:
        fields["odds_ratios"] = {
            each.feature: {
                "value": each.value,
                "interval": each.interval and list(each.interval),
                "per": step_text(each),
            }
            for each in score.odds_ratios
        }
    return fields
