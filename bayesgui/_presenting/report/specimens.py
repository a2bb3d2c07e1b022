"""The report's parts about specimens: their flow, characteristics, sources and individual calls."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bayesgui._analysis.results import Results
from bayesgui._assessing.diagnostics import Counts
from bayesgui._core.arrays import Vector
from bayesgui._fitting.headline import leading_features
from bayesgui._fitting.sample import Sample
from bayesgui._preparing.fates import as_far_as_known
from bayesgui._preparing.left_out import FILTERED_OUT, Skipped
from bayesgui._preparing.matrix import (
    controls_of,
    eligible_rows,
    own_validation_rows,
    repeats_training,
    rows_to_predict,
    why_missing,
)
from bayesgui._preparing.pilots import pilot_rows
from bayesgui._preparing.recipe_steps import title_of
from bayesgui._presenting.classifier_tables import predictions_note, probability_heading, probability_text
from bayesgui._presenting.covariate_words import quartiles_text
from bayesgui._presenting.gap_words import advice_words, complete_sentence, gaps_sentence
from bayesgui._presenting.preparation_words import MOST_MARKERS_NAMED
from bayesgui._presenting.prognosis_words import follow_up_sentence
from bayesgui._presenting.report.content import TEXT_WIDTH_MM, Block, Flow, Paragraph, Picture, ReportInputs, TableBlock
from bayesgui._presenting.rule import classifier_title
from bayesgui._presenting.sentences import provenance
from bayesgui._presenting.table import Table
from bayesgui._study import edits
from bayesgui._study.conditions import conditions_words
from bayesgui._study.detection_limits import beyond_limits
from bayesgui._study.follow_up import unknown_fates
from bayesgui._study.records import Source
from bayesgui._study.specimens import NO_CLASS, Origin
from bayesgui._study.study import Study
from bayesgui._wording import count_text, counted, digits_for, listed

_MOST_FEATURES = 30  # in a study whose every feature is described
_MOST_CATEGORIES = 12
_LEFT_OUT = "count as missing, which biases the medians"
_SET_ASIDE, _IN_CONTRASTS = "Kept for validation", "Analysed in other contrasts"
_ONE_FLOW_MM = 105
_MOST_NAMED = 200
_MOST_IN_REPORT = 12  # markers, unless more are in use


def described_features(sample: Sample) -> list[int]:
    """The features to describe: the classifier's, then the panels', and then the others if they are few."""
    study = sample.study
    in_use = np.array(study.positions_of(leading_features(Sample.of(study))) if sample.is_wide else sample.features)
    in_panels = [feature for panel in study.settings.panels for feature in panel.features]
    others = range(len(study.features)) if len(study.features) <= _MOST_FEATURES else ()
    # How the classes fall over named plates or sites is worth seeing; a median replicate is not.
    batch = {
        at for at in others if study.features[at].levels and study.features[at].name == study.settings.batch_column
    }
    normalisation = study.preparation.normalisation
    reference = normalisation.by if normalisation and normalisation.by in normalisation.markers else None
    described = (at for at in others if at in batch or (study.features[at].role != "ignore" and at != reference))
    return list(dict.fromkeys([*in_use.tolist(), *in_panels, *described]))


def characteristics_table(title: str, sample: Sample, features: Sequence[int] = ()) -> Table:
    """Of these `features`, or else of all that are worth describing."""
    features, labels, study = list(features) or described_features(sample), sample.labels, sample.study
    values = sample.recipes.transform(sample.rows, features)
    has_limits = np.logical_or.reduce(beyond_limits(study)[study.replicate_rows(sample.rows)])
    members = [labels == label for label in range(len(sample.classes))]
    rows, has_gaps = [(f"{sample.unit.capitalize()}s", *(f"{each.sum():,}" for each in members), "")], False
    for index, column in zip(features, values.T, strict=True):
        if not (known := ~np.isnan(column)).any():
            continue
        first, *others = _rows(sample.study, index, [column[each & known] for each in members])
        rows += [(*first, f"{np.count_nonzero(~known):,}"), *((*row, "") for row in others)]
        has_gaps |= not known.all()
    note = "Median (lower to upper quartile)"
    note += ", or count (share of the class)." if any(row[0].startswith(" ") for row in rows) else "."
    if limited := [sample.study.features[each].name for each in features if has_limits[each]]:
        is_treated = sample.study.preparation.treats_limits
        fate = "were given numbers, so a quartile may not be a measured one" if is_treated else _LEFT_OUT
        note += f" In {listed(limited)}, values beyond a detection limit {fate}."
    if len(features) < len(study.features) > _MOST_FEATURES:
        note += f" These are {len(features):,} of the study's {len(sample.study.features):,} features."
    headings, width = ("Feature", *sample.class_names, "Missing"), None if has_gaps else -1
    return Table(title, headings[:width], [row[:width] for row in rows], note)


def _rows(study: Study, index: int, groups: list[Vector]) -> Iterator[tuple[str, ...]]:
    feature = study.features[index]
    if not feature.levels:
        pooled = np.quantile(np.concatenate(groups), [0.25, 0.75])
        quartiles = [np.quantile(group if len(group) else np.nan, [0.25, 0.5, 0.75]) for group in groups]
        yield title_of(study, index), *(quartiles_text(each, digits_for(*pooled) - 1) for each in quartiles)
    elif len(feature.levels) > _MOST_CATEGORIES:
        yield feature.name, *(f"{len(np.unique(group)):,} categories" for group in groups)
    else:
        yield feature.name, *[""] * len(groups)
        for code, category in enumerate(feature.levels):
            yield f"    {category}", *(count_text(int(np.sum(group == code)), len(group)) for group in groups)


def flow_picture(study: Study, results: Results) -> Picture:
    flows = flows_of(study, results)
    caption = (
        "The last row has the true classes under each call; for the specimens analysed, those counts are optimistic."
    )
    if len(flows) > 1:
        caption = f"Left, those that the classifier was made from; right, those that tested it. {caption}"
    width = TEXT_WIDTH_MM if len(flows) > 1 else _ONE_FLOW_MM
    return Picture("Flow of specimens", caption, flows, width)


def flows_of(study: Study, results: Results) -> list[Flow]:
    study = as_far_as_known(edits.own_part(study))  # a test file's specimens have a flow of their own
    specimens, to_predict = study.specimens, rows_to_predict(study)
    is_filtered_out = ~study.is_kept & (specimens.exclusions == "") & study.is_first_replicate
    is_contrasted = np.isin(specimens.labels, _classes_in_contrasts(study))
    reasons = {
        "Excluded": int(np.sum((specimens.exclusions != "") & study.is_first_replicate)),
        f"Outside the filter ({conditions_words(study.settings.only, 4)})": int(np.sum(is_filtered_out)),
        "With no class": int(np.sum(to_predict & (specimens.labels == NO_CLASS))),
        "Of another class": int(np.sum(to_predict & (specimens.labels != NO_CLASS) & ~is_contrasted)),
        _IN_CONTRASTS: int(np.sum(to_predict & is_contrasted)),
        "With no value" if results.gaps else "Lacking a value": len(eligible_rows(study)) - results.sample_size,
        "Repeating a training specimen": int(np.sum(repeats_training(study) & study.is_first_replicate)),
        "Controls of the assay": int(np.sum((controls_of(study) != "") & study.takes_part & study.is_first_replicate)),
        "In the pilot": int(
            np.sum(study.is_pilot & study.is_kept & (specimens.exclusions == "") & study.is_first_replicate)
        ),
        _SET_ASIDE: len(own_validation_rows(study)),
    }
    averaged = (
        [] if study.is_first_replicate.all() else [f"{study.is_first_replicate.sum():,} after replicates were averaged"]
    )
    flows = [
        Flow(
            [f"{counted(len(specimens), 'row' if averaged else 'specimen')} in the study", *averaged],
            _left_out(reasons),
            [f"{results.sample_size:,} analysed", *_by_class(results.class_names, results.counts)],
            _calls(results, results.two_by_two),
        )
    ]
    if validation := results.validation:
        sizes = validation.confusion.sum(axis=1).tolist()
        flows.append(
            Flow(
                [f"{counted(validation.size + validation.left_out, validation.unit)} {validation.origin}"],
                _left_out({"Lacking a value, of another class, or a repeat": validation.left_out}),
                [f"{validation.size:,} in validation", *_by_class(results.class_names, sizes)],
                _calls(results, validation.counts),
            )
        )
    return flows


def _classes_in_contrasts(study: Study) -> list[int]:
    names = {name for contrast in study.settings.contrasts for name in contrast.positive + contrast.negative}
    return [label for label, group in enumerate(study.classes) if names & {group.name, *group.aliases}]


def _everyone_analysed(sample: Sample) -> Sample:
    """The sample together with the classes that only the contrasts compare."""
    study = sample.study
    if len(classes := np.union1d(sample.classes, _classes_in_contrasts(study)).astype(int)) == len(sample.classes):
        return sample
    is_further = np.isin(study.specimens.labels, np.setdiff1d(classes, sample.classes))
    further = np.flatnonzero(is_further & study.takes_part & study.is_first_replicate & ~study.is_set_aside)
    return replace(sample, rows=np.union1d(sample.rows, further), classes=classes)


def _in_other_contrasts(sample: Sample, everyone: Sample) -> str:
    if everyone is sample:
        return ""
    study, further = sample.study, np.setdiff1d(everyone.classes, sample.classes)
    is_tested = (
        np.isin(study.specimens.labels, further) & study.takes_part & study.is_first_replicate & study.is_set_aside
    )
    fitted, tested = len(everyone) - len(sample), np.count_nonzero(is_tested & study.is_own)
    in_validation = f": {fitted:,} in fitting and {tested:,} in validation" * bool(tested)
    return f"Another {fitted + tested:,} took part only in other contrasts{in_validation}."


def _left_out(reasons: dict[str, int]) -> list[str]:
    lines = [f"{reason}: {count:,}" for reason, count in reasons.items() if count]
    fate = "left out or set aside" if reasons.get(_SET_ASIDE) or reasons.get(_IN_CONTRASTS) else "left out"
    return [f"{sum(reasons.values()):,} {fate}", *lines] if lines else []


def _by_class(names: Sequence[str], counts: Sequence[int]) -> list[str]:
    return [f"{name}: {count:,}" for name, count in zip(names, counts, strict=True)]


def _calls(results: Results, counts: Counts) -> tuple[list[str], list[str]]:
    names = results.sides
    return (
        [f"{counts.tp + counts.fp:,} called positive", *_by_class(names, (counts.tp, counts.fp))],
        [f"{counts.fn + counts.tn:,} called negative", *_by_class(names, (counts.fn, counts.tn))],
    )


def data(inputs: ReportInputs) -> list[Block]:
    study, results, sample = inputs.study, inputs.results, Sample.of(inputs.study)
    flow, title = flow_picture(study, results), f"Characteristics of the {results.unit}s analysed"
    everyone = _everyone_analysed(sample)
    varies = results.covariates and any(each.status != "constant" for each in results.covariates.balance)
    tables = inputs.retitled("balance", title) if varies and inputs.shows("covariates") and everyone is sample else []
    tabled = {each.name for each in results.covariates.balance} if tables and results.covariates else set()
    others = [each for each in described_features(sample) if study.features[each].name not in tabled]
    if others := others[
        : max(_MOST_IN_REPORT if tables else _MOST_FEATURES, 0 if sample.is_wide else len(sample.features))
    ]:
        tables.append(
            TableBlock.of(characteristics_table("Their markers, by class" if tables else title, everyone, others))
        )
    classes = [
        f"{count:,} in the class '{name}'" for name, count in zip(results.class_names, results.counts, strict=True)
    ]
    sentences = [
        f"The main analysis included {counted(results.sample_size, results.unit)}{inputs.see(flow)}: "
        f"{listed(classes, 12)}{inputs.see(*tables)}.",
        f"Another {results.validation.size:,} served for validation." if results.validation else "",
        f"A pilot of {results.pilot.size:,} more informed the prior."
        if results.pilot and results.pilot.is_used
        else "",
        follow_up_sentence(results.prognosis, results.unit) if results.prognosis else "",
        _in_other_contrasts(sample, everyone),
    ]
    if gaps := inputs.tables("gaps"):
        reference = inputs.see(*gaps, after=tables)
        sentences.append(f"{gaps_sentence(results).removesuffix('.')}{reference}. {complete_sentence(results)}")
    return [Paragraph(" ".join(filter(None, sentences))), flow, *tables, *gaps]


def sources(inputs: ReportInputs) -> list[Block]:
    study, results, specimens = inputs.study, inputs.results, inputs.study.specimens
    held = counted(int(np.sum(study.is_own)), "specimen" if study.is_first_replicate[study.is_own].all() else "row")
    used = counted(results.sample_size, results.unit)
    counts = (
        f"The study holds {held} and {counted(len(study.features), 'feature')}. "
        f"The analysis uses {used} and {counted(len(results.features), 'feature')}."
    )
    blocks: list[Block] = [Paragraph(f"{counts} {provenance(study)}".strip())]
    for source in study.sources:
        blocks += _source(source, "Source.")
    if study.test_file:
        blocks += _source(study.test_file.source, "Test file.")
    if study.pilot_file:
        blocks += _source(study.pilot_file, "Pilot.")
    if len(summed := results.replicates_and_batches.normalised_markers) > MOST_MARKERS_NAMED:
        blocks.append(Paragraph(f"{listed(summed, _MOST_NAMED)}.", lead="Markers that were normalised together:"))
    # What a file was read without, such as a decoy protein or a row of totals, may be no specimen.
    for is_in_study, title, headings in (
        (
            True,
            "Specimens left out of the analysis",
            ("Count" if study.is_first_replicate.all() else "Rows", "Specimens"),
        ),
        (False, "Parts of the files that were not read", ("Count", "Where")),
    ):
        if skipped := [
            each for each in results.skipped if each.is_in_study == is_in_study and each.reason != FILTERED_OUT
        ]:
            blocks.append(TableBlock.of(_left_out_table(title, headings, skipped), text_columns=(2,)))
    for origin in (Origin.CLICKED, Origin.EDITED, Origin.SIMULATED):
        if 0 < len(rows := np.flatnonzero(specimens.origins == origin)) < len(specimens):
            titles = listed([specimens.title(row) for row in rows.tolist()], _MOST_NAMED)
            blocks.append(Paragraph(f"{titles}.", lead=f"{origin.name.capitalize()}:"))
    samples = {"The specimens analysed, by class": (sample := Sample.of(study))}
    if results.pilot and results.pilot.size:
        samples["The pilot's specimens, by class"] = replace(sample, rows=pilot_rows(study))
    return [*blocks, *(TableBlock.of(characteristics_table(*titled)) for titled in samples.items())]


def by_specimen(inputs: ReportInputs) -> list[Block]:
    study, predictions = as_far_as_known(inputs.study), inputs.results.predictions
    sample, specimens, label = Sample.of(study), study.specimens, classifier_title(inputs.results.lead)

    label = label[0].upper() + label[1:]

    def cells(row: int) -> tuple[str, ...]:
        given = "–" if specimens.labels[row] == NO_CLASS else study.class_names[specimens.labels[row]]
        if predictions.labels[row] == NO_CLASS:
            return specimens.title(row), given, "–", "–", why_missing(study, row, sample.features)
        shown = probability_text(inputs.results, row) or "–"
        return (
            specimens.title(row),
            given,
            predictions.call(row),
            shown,
            predictions.flag(row) or advice_words(predictions, row),
        )

    def grid(title: str, rows: np.ndarray, note: str) -> TableBlock:
        found = [cells(row) for row in rows]
        width = 5 if any(each[-1] for each in found) else 4
        headings = ("Specimen", "Class", "Called", probability_heading(inputs.results), "Note")[:width]
        return TableBlock.of(Table(title, headings, [each[:width] for each in found], note), text_columns=(1, 2, 4))

    wrong = sample.rows[(predictions.labels[sample.rows] != sample.labels) & ~unknown_fates(study)[sample.rows]]
    unknown = np.flatnonzero(
        ~np.isin(specimens.labels, sample.classes)
        & study.takes_part
        & study.is_first_replicate
        & ~specimens.is_test
        & (controls_of(study) == "")
    )
    mistakes = f"{label} misclassifies {len(wrong):,} of the {len(sample):,} {sample.unit}s that it was fitted to."
    note = f"{label} was not fitted to these. {predictions_note(inputs.results)}"
    return [
        grid("Misclassified specimens", wrong, mistakes) if len(wrong) else Paragraph(mistakes),
        *([grid("Predicted specimens", unknown, note)] if len(unknown) else []),
    ]


def _source(source: Source, lead: str) -> list[Block]:
    described = Paragraph(" ".join([f"{source.name}.", *source.notes]), lead=lead)
    return [described, *([Paragraph(f"SHA-256 {source.checksum}", "code")] if source.checksum else [])]


def _left_out_table(title: str, headings: tuple[str, str], skipped: list[Skipped]) -> Table:
    by_reason = defaultdict(list)
    for each in skipped:
        by_reason[each.reason].append(each.title)
    rows = [
        (reason, f"{len(titles):,}", listed(list(dict.fromkeys(titles)), _MOST_NAMED))
        for reason, titles in by_reason.items()
    ]
    return Table(title, ("Reason", *headings), rows)
