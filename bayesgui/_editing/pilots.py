"""Edits that give a study its pilot: a table, arrays, or some rows of its own."""

from dataclasses import replace

import numpy as np

from bayesgui._editing.subsets import with_enough_left
from bayesgui._formats.appending import pilot_specimens
from bayesgui._formats.tables.model import ImportedTable
from bayesgui._preparing.pilots import check_pilot
from bayesgui._study import edits
from bayesgui._study.conditions import condition_words
from bayesgui._study.prior import AutomaticPrior
from bayesgui._study.records import Source
from bayesgui._study.settings import Condition
from bayesgui._study.specimens import Origin, Specimens
from bayesgui._study.study import Study


def with_pilot_table(study: Study, table: ImportedTable, name: str) -> Study:
    """Make `table` the pilot, in place of any other."""
    return with_pilot_specimens(*pilot_specimens(edits.remove_pilot(study), table, name))


def with_pilot_specimens(study: Study, specimens: Specimens, source: Source) -> Study:
    count = len(specimens)
    marked = replace(specimens, origins=np.full(count, Origin.PILOT, np.int8), is_test=np.zeros(count, bool))
    return _borrowing(replace(edits.append(study, marked), pilot_file=source))


def pilot_on(study: Study, condition: Condition | None) -> Study:
    """Make the rows that meet `condition` the pilot, in place of any other."""
    if condition is None:
        return edits.configure(study, pilot_on=None)
    before = edits.remove_pilot(study)
    after = edits.configure(before, pilot_on=condition)
    return _borrowing(with_enough_left(before, after, f"A pilot where {condition_words(condition)}"))


def _borrowing(study: Study) -> Study:
    check_pilot(study)
    return study if isinstance(study.settings.prior, AutomaticPrior) else edits.use_preset(study, "automatic")
