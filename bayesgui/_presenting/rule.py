"""The classifier in words and as an equation, in the user's units and for the positive class."""

from collections.abc import Iterator
from itertools import zip_longest

from bayesgui._analysis.results import Results
from bayesgui._assessing.diagnostics import Ratio
from bayesgui._fitting.classifiers import CLASSIFIERS
from bayesgui._fitting.decision_intervals import where_called
from bayesgui._fitting.equations import Equation, OddsRatio, Score
from bayesgui._fitting.model import cost_matrix
from bayesgui._presenting.preparation_words import definition_sentence
from bayesgui._presenting.sentences import features_words, how_chosen, positive_class_words
from bayesgui._presenting.table import Record, Table
from bayesgui._study.cut_off import CutOff
from bayesgui._study.settings import ClassifierName
from bayesgui._wording import estimated, listed, number

_MOST_TERMS = 6  # of an equation within a sentence
_PROBABILISTIC = ("obc", "lda", "qda", "logistic")  # their calls follow from their probabilities and the costs


def rule_sentence(results: Results) -> str:
    """How the headline classifier calls a specimen, and what its features stand for."""
    return f"{_call_sentence(results)} {definition_sentence(results)}".strip()


def _call_sentence(results: Results) -> str:
    cut_off, positive = results.cut_off, results.positive_class
    if cut_off and cut_off.marker is not None:
        test = f"{cut_off.marker} is {cut_off.condition}"
        return f"Call a specimen '{positive}' if {test}, {_otherwise(results)}."
    if results.rule.intervals:
        return _intervals_sentence(results)
    name, features = base_classifier(results), features_words(results)
    equation = results.rule.equations.get(name)
    if len(results.class_names) > 2 and not cut_off:
        return f"Give a specimen {_best_class_words(results, 'the class')}, from {features}."
    is_short = equation and len(equation.scores) == 1 and len(equation.terms) <= _MOST_TERMS
    if equation and not equation.is_log_odds:
        score = (
            equation_text(equation, positive)
            if is_short
            else f"its score by {classifier_title(name)}, from {features},"
        )
        return f"Call a specimen '{positive}' if {score} is above 0, {_otherwise(results)}."
    if (threshold := _threshold(results, cut_off)) is None:
        return f"Give a specimen {_best_class_words(results, 'the class')}, from {features}."
    call = f"Call a specimen '{positive}' if its probability is above {threshold}, {_otherwise(results)}."
    if equation and is_short:
        which = f", by {classifier_title(name)}, is very nearly" if equation.agreement else " is"
        return (
            f"{call} That probability{which} 1 / (1 + exp(−score)), where score = {equation_text(equation, positive)}."
        )
    return f"{call} That probability is worked out from {features} by {classifier_title(name)}."


def rule_paragraph(results: Results) -> str:
    """The rule's sentence, followed by how any cut-off was chosen."""
    chosen = f" The cut-off was {how_chosen(results.cut_off.rule)}." if results.cut_off else ""
    return rule_sentence(results) + chosen


def own_threshold_words(results: Results) -> str:
    """Where a classifier of one marker calls a specimen positive, with no cut-off set; or else nothing."""
    where = where_called(results.rule.intervals, results.class_names.index(results.positive_class))
    name = results.replicates_and_batches.definitions.get(results.features[0], results.features[0])
    return f"Positive if {name} is {where}" if where else ""


def rates_sentence(results: Results) -> str:
    """The sensitivity, specificity and AUC to expect of the rule."""
    names = {"sensitivity": "a sensitivity", "specificity": "a specificity", "auc": "an AUC"}
    rates = [f"{name} of {results.diagnostics[key].text}" for key, name in names.items() if key in results.diagnostics]
    guessed = " (guessed to be the positive class)" if results.positive_is_guess else ""
    return f"For {positive_class_words(results)}{guessed}, expect {listed(rates)}."


def rule_table(results: Results) -> Table | None:
    """The headline classifier's equation if it is exact; or else logistic regression's, for its odds ratios."""
    equations = results.rule.equations
    names = [each for each in (base_classifier(results), "logistic") if each in equations]
    return equation_table(results, min(names, key=lambda name: bool(equations[name].agreement))) if names else None


def equation_table(results: Results, name: ClassifierName) -> Table:
    equation, rows = results.rule.equations[name], list[tuple[str, ...]]()
    ratios = equation.scores[results.positive_class].odds_ratios
    headings: tuple[str, ...] = ("Term", "Coefficient")
    if ratios:
        headings += ("Odds ratio (95% interval)" if ratios[0].interval else "Odds ratio", "Per")
    for class_name, score in equation.scores.items():
        own = _rows(equation, score)
        if len(equation.scores) > 1:
            own = [(class_name,), *((f"    {term}", *cells) for term, *cells in own)]
        rows += [(*row, *[""] * (len(headings) - len(row))) for row in own]
    notes = [equation_meaning(equation), _floor_note(equation), _indicator_note(equation), _odds_note(results, ratios)]
    if equation.agreement:
        notes.append(
            "This classifier is all but linear. The equation gives its likeliest class for "
            f"{estimated(equation.agreement, 1)} of specimens drawn from the model; the saved study gives it exactly."
        )
    if name != results.lead:
        notes.append(_relation_to_headline(results, name))
    return Table(
        f"Equation of {classifier_title(name)}",
        headings,
        rows,
        " ".join(filter(None, notes)),
        list(_term_records(equation)),
    )


def _term_records(equation: Equation) -> Iterator[Record]:
    for class_name, score in equation.scores.items():
        yield {"class": class_name, "term": "intercept", "coefficient": score.intercept}
        for term, coefficient, ratio in zip_longest(equation.terms, score.coefficients.tolist(), score.odds_ratios):
            odds = {"odds_ratio": odds_ratio_fields(ratio)} if ratio else {}
            yield {"class": class_name, "term": term, "coefficient": coefficient, **odds}


def odds_ratio_fields(ratio: OddsRatio) -> Record:
    return {"value": ratio.value, "interval": ratio.interval, "per": odds_ratio_unit(ratio)}


def base_classifier(results: Results) -> ClassifierName:
    """The headline classifier, or the one that its cut-off is built on."""
    return results.cut_off.base if results.cut_off else results.lead


def equation_text(equation: Equation, class_name: str) -> str:
    score = equation.scores[class_name]
    terms = (
        f" {'−' if value < 0 else '+'} {_signed(abs(value), equation)} × {term}"
        for value, term in zip(score.coefficients.tolist(), equation.terms, strict=True)
    )
    return _signed(score.intercept, equation) + "".join(terms)


def equation_meaning(equation: Equation) -> str:
    (first, *others), against = equation.scores, f"against '{equation.reference}'"
    score = "score is the constant plus each coefficient times its term"
    if not equation.is_log_odds:
        if others:
            return f"A class's {score}; that of '{equation.reference}' is 0. The class with the highest is called."
        return f"The {score}. Above 0, it calls '{first}'."
    if others:
        return (
            f"A class's {score}, and gives its log-odds {against}, whose own score is 0. Its probability is "
            "exp(score), divided by the sum of that over all classes."
        )
    return f"The {score}, and gives the log-odds of '{first}' {against}. The probability is 1 / (1 + exp(−score))."


def odds_ratio_unit(ratio: OddsRatio) -> str:
    """The change in a feature that its odds ratio is for, such as "doubling"."""
    if ratio.levels:
        return " against ".join(ratio.levels)
    return "doubling" if ratio.step is None else "unit" if ratio.step == 1 else f"{number(ratio.step)} units"


def _intervals_sentence(results: Results) -> str:
    intervals, names, (marker,) = results.rule.intervals, results.class_names, results.features
    labels, positive = list(dict.fromkeys(each.label for each in intervals)), names.index(results.positive_class)
    if len(labels) == 1:
        return f"Every specimen is called '{names[labels[0]]}', at any level of {marker} near those that were seen."
    if len(names) == 2:
        test = f"{marker} is {where_called(intervals, positive)}"
        return f"Call a specimen '{names[positive]}' if {test}, {_otherwise(results)}."
    calls = [f"'{names[label]}' if {marker} is {where_called(intervals, label)}" for label in labels]
    never = [f"'{name}'" for label, name in enumerate(names) if label not in labels]
    return f"Call a specimen {'; '.join(calls)}." + (f" No level is called {listed(never, 12)}." if never else "")


def _otherwise(results: Results) -> str:
    others = [name for name in results.class_names if name != results.positive_class]
    return (
        f"and '{others[0]}' otherwise"
        if len(others) == 1
        else f"and otherwise give it {_best_class_words(results, 'the other class')}"
    )


def _best_class_words(results: Results, which: str) -> str:
    merit = "scores highest with"
    if base_classifier(results) in _PROBABILISTIC:
        has_costs = cost_matrix(results.settings.costs, results.class_names) is not None
        merit = "has the least expected cost under" if has_costs else "is likeliest under"
    return f"{which} that {merit} {classifier_title(base_classifier(results))}"


def _threshold(results: Results, cut_off: CutOff | None) -> str | None:
    """The probability beyond which the positive one of two classes is called, if the call goes by that."""
    if cut_off:
        return cut_off.value_text
    if results.lead not in _PROBABILISTIC:
        return None
    if (costs := cost_matrix(results.settings.costs, results.class_names)) is None:
        return "0.5"
    positive = results.class_names.index(results.positive_class)
    missing, alarming = (costs[true, 1 - true] - costs[true, true] for true in (positive, 1 - positive))
    return number(alarming / (alarming + missing)) if min(missing, alarming) > 0 else None


def classifier_title(name: ClassifierName) -> str:
    title = CLASSIFIERS[name].title
    return f"the {title}" if name in ("obc", "svm", "tree", "histogram", "cut_off") else title


def _signed(value: float, equation: Equation) -> str:
    return f"{value:.{equation.digits}g}".replace("-", "−")


def _rows(equation: Equation, score: Score) -> list[tuple[str, ...]]:
    ratios: list[tuple[str, ...]] = [(_ratio_text(each), odds_ratio_unit(each)) for each in score.odds_ratios]
    terms = zip(equation.terms, score.coefficients.tolist(), ratios or [()] * len(equation.terms), strict=True)
    return [
        ("Constant", _signed(score.intercept, equation)),
        *((term, _signed(value, equation), *ratio) for term, value, ratio in terms),
    ]


def _ratio_text(ratio: OddsRatio) -> str:
    digits = 4 if 0.95 < ratio.value < 1.05 else 3
    values = (ratio.value, *(ratio.interval or ()))
    if ratio.interval and not 1e-3 < min(values) <= max(values) < 1e4:  # as when the classes do not overlap
        return Ratio(ratio.value, ratio.interval).text
    value, *ends = (f"{each:#.{digits}g}" if each < 99 else number(each, 3) for each in values)
    return f"{value} ({'–'.join(ends)})" if ends else value


def _floor_note(equation: Equation) -> str:
    if not equation.floors:
        return ""
    floors = listed([f"{_signed(floor, equation)} for {name}" for name, floor in equation.floors.items()], 50)
    return (
        "ln is the natural logarithm. For a value x below f, the smallest positive one seen, use ln(f) + x/f − 1 in "
        f"its place; f is {floors}."
    )


def _indicator_note(equation: Equation) -> str:
    references = listed([f"{level} for {name}" for name, level in equation.references.items()], 50)
    return references and (
        f"A term in brackets is 1 if it is true, and 0 if not. The reference level, which has no term, is {references}."
    )


def _odds_note(results: Results, ratios: tuple[OddsRatio, ...]) -> str:
    if not ratios:
        return ""
    note = (
        "Each odds ratio holds the other terms fixed, and is pulled towards 1 by the ridge penalty "
        f"(C = {number(results.settings.tuning.logistic_c)})."
    )
    if ratios[0].interval:
        return f"{note} Its credible interval takes that penalty as the prior, and so understates a very strong effect."
    if results.selected_from:
        return f"{note} Choosing the features on these specimens exaggerates them, so they have no intervals."
    return f"{note} They have no intervals, as some specimens come from the same subject."


def _relation_to_headline(results: Results, name: ClassifierName) -> str:
    if results.cut_off and results.cut_off.base == name:
        return "It gives the probabilities, and the cut-off makes the call."
    return f"The headline is not about this classifier, but about {classifier_title(results.lead)}."
