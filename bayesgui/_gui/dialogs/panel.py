"""A name, and the markers that go by it."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from bayesgui._gui.dialogs.prompts import Prompt
from bayesgui._gui.widgets.item_views import TickList
from bayesgui._gui.widgets.layouts import row, run_dialog
from bayesgui._gui.widgets.text import plain_label
from bayesgui._study.settings import Panel
from bayesgui._study.study import Study
from bayesgui._wording import listed


def ask_panel(parent: QWidget, study: Study, panel: Panel, commit: Callable[[str, Sequence[int]], object]) -> None:
    name = QLineEdit(panel.name, placeholderText="such as: Age and BMI alone")
    name.setAccessibleName("Name of the panel")
    search = QLineEdit(placeholderText="Search markers", clearButtonEnabled=True)
    search.setAccessibleName("Search markers")
    choices, features = (
        TickList("Markers of the panel"),
        list(dict.fromkeys([*panel.features, *study.numeric_features])),
    )
    names = study.feature_names
    choices.show_names((names[each] for each in features), {names[each] for each in panel.features})

    def narrow(text: str) -> None:
        for item in choices.entries:
            item.setHidden(text.strip().casefold() not in item.text().casefold())

    def finish() -> None:
        ticked = set(choices.ticked)
        chosen = [each for each in features if names[each] in ticked]
        commit(name.text().strip() or listed(choices.ticked, 3) or "Panel", chosen)

    search.textChanged.connect(narrow)
    run_dialog(Prompt(parent, "Panel of markers", finish, row(plain_label("Name"), (name, 1)), search, (choices, 9)))
