"""Follow-up in words, tables and records."""

import numpy as np

from bayesgui._analysis.single_markers import Markers
from bayesgui._assessing.prognosis import Prognosis
from bayesgui._presenting.table import Record, Table
from bayesgui._wording import counted, listed, number, p_is, p_text

GROUP_NAMES = {True: "High risk", False: "Low risk"}


def horizon_words(column: str, horizon: float) -> str:
    return f"by {column} = {number(horizon, 8)}"


def follow_up_sentence(prognosis: Prognosis, unit: str) -> str:
    by_then, median = horizon_words(prognosis.column, prognosis.horizon), prognosis.median_follow_up
    shared_out = " In the classes' counts, the censored are shared out by their estimated risk." * bool(
        prognosis.censored
    )
    followed = "" if np.isnan(median) else f" The median follow-up was {number(median)}."
    return (
        f"Of {counted(prognosis.size, unit)}, {prognosis.events:,} had the event {by_then}, and {prognosis.censored:,} "
        f"were censored before then; the Kaplan-Meier risk was {prognosis.everyone.risk_by(prognosis.horizon).text}."
        f"{followed} There were {counted(prognosis.all_events, 'event')} in all.{shared_out}"
    )


def estimated_fates_sentence(prognosis: Prognosis | None) -> str:
    """For wherever the classes are counted."""
    if not (prognosis and prognosis.censored):
        return ""
    return (
        f"Those counts are estimates: {prognosis.events:,} events were seen, and the {prognosis.censored:,} who were "
        "censored earlier are shared out by their risk."
    )


def groups_sentence(prognosis: Prognosis) -> str:
    risks = [
        f"{curve.risk_by(prognosis.horizon).text} among the {len(curve.followed):,} called {GROUP_NAMES[side].lower()}"
        for side, curve in prognosis.groups.items()
    ]
    test = "" if prognosis.log_rank_p is None else f" (log-rank {p_is(p_text(prognosis.log_rank_p))})"
    how = " The calls and scores were cross-validated." if prognosis.is_held_out else ""
    risk = f"The risk {horizon_words(prognosis.column, prognosis.horizon)} was {listed(risks)}{test}."
    return f"{risk} Harrell's concordance was {prognosis.concordance.text}.{how}"


def competing_events_sentence(prognosis: Prognosis) -> str:
    statuses = listed([f"'{status}'" for status in prognosis.censored_as])
    return statuses and (
        f"The statuses {statuses} were all treated as censoring. If one is an event that rules this one out, the "
        "risks are overstated."
    )


def prognosis_record(prognosis: Prognosis) -> Record:
    return {
        "horizon": prognosis.horizon,
        "n": prognosis.size,
        "events": prognosis.events,
        "censored": prognosis.censored,
        "median_follow_up": prognosis.median_follow_up,
        "risk": prognosis.everyone.risk_by(prognosis.horizon),
        "concordance": prognosis.concordance,
        "log_rank_p": prognosis.log_rank_p,
        "held_out": prognosis.is_held_out,
        "groups": [
            {"positive": side, "n": len(curve.followed), "risk": curve.risk_by(prognosis.horizon)}
            for side, curve in prognosis.groups.items()
        ],
    }


def risk_table(prognosis: Prognosis | None) -> Table | None:
    if prognosis is None:
        return None
    record = prognosis_record(prognosis)
    records = [*record["groups"], {"positive": None, "n": record["n"], "risk": record["risk"]}]
    title = f"Risk of the event {horizon_words(prognosis.column, prognosis.horizon)}"
    return Table.of(
        title,
        records,
        {"Called": lambda row: GROUP_NAMES.get(row["positive"], "Everyone"), "n": "n", "Risk (95% CI)": "risk"},
    )


def hazard_fields(markers: Markers, place: int) -> Record:
    if (ratios := markers.hazard_ratios) is None:
        return {}
    step, fields = ratios.steps[place], {}
    per = "doubling" if step is None else "unit" if step == 1 else f"{number(step)} units"
    for key, is_adjusted in (("hazard_ratio", False), ("adjusted_hazard_ratio", True)):
        ratio = ratios.ratio(place, is_adjusted)
        fields[key] = ratio and {"value": ratio.value, "interval": ratio.interval, "per": per}
    return fields


def hazard_table(markers: Markers, most: int = 15) -> Table | None:
    if (ratios := markers.hazard_ratios) is None:
        return None
    places = [place for place in range(len(markers.names))[:most] if ratios.ratio(place)]
    records = [{"name": markers.names[place], **hazard_fields(markers, place)} for place in places]
    kinds = [False] if ratios.adjusted is None else [False, True]
    rows = [
        (
            record["name"],
            record["hazard_ratio"]["per"],
            *(ratio.text if (ratio := ratios.ratio(place, is_adjusted)) else "–" for is_adjusted in kinds),
        )
        for place, record in zip(places, records, strict=True)
    ]
    note = "From Cox regression of each marker over all the follow-up."
    note += f" The adjustment is for {listed(markers.adjusted_for, 12)}." if kinds[1:] else ""
    headings = ("Marker", "Per", "Hazard ratio (95% CI)", "Adjusted (95% CI)")[: 2 + len(kinds)]
    return Table("Hazard ratios", headings, rows, note, records)
