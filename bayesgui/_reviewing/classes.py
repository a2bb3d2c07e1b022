"""Are the classes what their names make them?"""

from collections.abc import Iterator
from functools import partial

from bayesgui._errors import Advice, Remedy
from bayesgui._reviewing.matter import Fix, Matter
from bayesgui._study import class_edits
from bayesgui._study.class_names import are_synonyms, lookalikes, means_unknown
from bayesgui._study.study import Study

_MOST_COMPARED = 40  # names


def spellings(study: Study) -> Iterator[Matter]:
    counts = dict(zip(study.class_names, study.class_counts, strict=True))
    confirmed, used = {group.name for group in study.classes if group.is_confirmed}, set(study.used_class_names)
    if len(counts) < 3:
        return
    for pair in lookalikes(study.class_names[:_MOST_COMPARED]):
        is_clear, compared = are_synonyms(*pair), len(used.intersection(pair))
        if confirmed.issuperset(pair) or compared < 2 - is_clear or (compared, len(used)) == (2, 2):
            continue
        common, rare = sorted(pair, key=lambda name: (name in used, counts[name], len(name)), reverse=True)
        yield Matter(
            "one_class_twice",
            Advice(f"'{rare}' and '{common}' look like one class, written in two ways.", Remedy.MERGE),
            "Are they one class?",
            Fix(f"Merge them as '{common}'", partial(class_edits.merge_spellings, name=common, spelling=rare)),
            Fix("They are two classes", partial(class_edits.confirm_classes, names=pair)),
            texts=(rare, common),
            is_clear=is_clear,
        )


def unknown_class(study: Study) -> Iterator[Matter]:
    """Such a class is in use only if there would otherwise be no second one."""
    for position, group in enumerate(study.classes):
        if group.used and means_unknown(group.name) and not group.is_confirmed:
            yield Matter(
                "unknown_as_class",
                Advice(f"'{group.name}' counts as a class.", Remedy.CLASSES),
                "Does it only mean that the class is not known?",
                Fix("Predict those instead", partial(class_edits.change_class, index=position, used=False)),
                Fix("It is a class", partial(class_edits.confirm_classes, names=[group.name])),
                texts=(group.name,),
            )
