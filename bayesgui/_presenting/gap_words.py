"""Missing values in words: what they cost, where they are, and what to measure next."""

import numpy as np

from bayesgui._analysis.results import Results
from bayesgui._presenting.table import Record, Table
from bayesgui._study.predictor import Predictions
from bayesgui._wording import count_text, counted, listed


def complete_sentence(results: Results) -> str:
    """What goes beside a headline that is for specimens with gaps."""
    if not (results.gaps and results.gaps.error_if_complete):
        return ""
    return f"With every marker measured, the error would be {results.gaps.error_if_complete.text}."


def gaps_sentence(results: Results) -> str:
    if not results.gaps:
        return ""
    count = int(results.gaps.incomplete.sum())
    return (
        f"Of {counted(results.sample_size, results.unit)}, {count:,} lacked a value, and took part with the values "
        f"that {'it' if count == 1 else 'they'} had."
    )


def gap_records(results: Results) -> list[Record]:
    by_feature = results.gaps.by_class.T.tolist() if results.gaps else []
    return [
        {"marker": name, "missing": dict(zip(results.class_names, counts, strict=True))}
        for name, counts in zip(results.features, by_feature, strict=False)
        if any(counts)
    ]


def gap_table(results: Results) -> Table | None:
    if not results.gaps:
        return None
    records, names = gap_records(results), results.class_names
    lines = [
        (record["marker"], record["missing"].values())
        for record in records
        if record["marker"] in results.leading_features
    ]
    lines += [("Any marker", results.gaps.incomplete.tolist())] * (len(records) > 1 or results.is_wide)
    rows = [(title, *map(count_text, counts, results.counts)) for title, counts in lines]
    note = f"The number of {results.unit}s that lack each marker (share of the class)."
    return Table("Missing values", ("Marker", *names), rows, note, records)


def advice_fields(predictions: Predictions, row: int) -> Record:
    features, best = predictions.feature_names, int(predictions.measure_next[row])
    return {
        "missing": [features[feature] for feature in np.flatnonzero(predictions.is_lacking[row]).tolist()],
        "measure_next": features[best] if best >= 0 else None,
    }


def advice_words(predictions: Predictions, row: int) -> str:
    """What a specimen lacks and, if that leaves a choice, which of those to measure next."""
    fields = advice_fields(predictions, row)
    if not fields["missing"]:
        return ""
    has_choice = fields["measure_next"] and fields["missing"][1:]
    return f"lacks {listed(fields['missing'], 4)}" + (f"; measure {fields['measure_next']} next" if has_choice else "")
