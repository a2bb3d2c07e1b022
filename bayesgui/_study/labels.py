"""What a report calls the columns, and the units that it gives them."""

from msgspec import structs

from bayesgui._study import edits
from bayesgui._study.column_list import columns_named
from bayesgui._study.study import Study


def set_label(study: Study, name: str, label: str | None = None, unit: str | None = None) -> Study:
    """None leaves either as it is, and empty text takes it away."""
    (found,), changes = columns_named(study, [name]), {"label": label, "shown_unit": unit}
    if label and label.strip():
        edits.new_name(
            label, [column.label or column.name for column in study.columns if column.name != found.name], "column"
        )
    given = {field: text.strip() for field, text in changes.items() if text is not None}
    columns = (structs.replace(column, **given) if column.name == found.name else column for column in study.columns)
    return edits.record(study, columns=tuple(columns))


def with_labels(study: Study) -> Study:
    """The study with each feature under its label. A fact such as sample_origin gets spaces, if it has no label."""
    for position, column in enumerate(study.features):
        label = column.label or (column.name if column.role == "marker" else column.name.replace("_", " ").strip())
        if (
            label != column.name
            and label
            and label.casefold() not in {other.name.casefold() for other in study.columns if other.name != column.name}
        ):
            study = edits.rename_feature(study, position, label)
    return study
