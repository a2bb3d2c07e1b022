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
    command: Sequence[str] | None  # reproduces the numbers; empty for an unsaved study, and None from Python
    extras: dict[str, Extra] = field(default_factory=dict)  # by name; only those that an included section needs
    places: dict[str, str] = field(default_factory=dict)  # of the sections written so far, by key: such as "Section 2"

    def shows(self, key: str) -> bool:
        return key not in self.study.report.omitted_sections
