"""What a report is about."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bayesgui._assessing.results import Results
from bayesgui._presenting.charts.view import View
from bayesgui._presenting.extras import Extra
from bayesgui._study.study import Study


@dataclass(frozen=True, eq=False)
class ReportInputs:
    study: Study
    results: Results
    view: View | None  # of the main figure
    command: Sequence[str]  # reproduces the numbers
    extras: dict[str, Extra] = field(default_factory=dict)  # by extra_name; only those that an included section needs
