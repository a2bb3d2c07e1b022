"""A name, and the markers that go by it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from bayesgui._gui.dialogs.prompts import Prompt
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
    choices, items = QListWidget(), {}
    choices.setUniformItemSizes(True)
    choices.setAccessibleName("Markers of the panel")
    for feature in dict.fromkeys([*panel.features, *study.numeric_features]):
        item = items[feature] = QListWidgetItem(study.features[feature].name, choices)
        item.setCheckState(Qt.CheckState.Checked if feature in panel.features else Qt.CheckState.Unchecked)

    def narrow(text: str) -> None:
        for item in items.values():
            item.setHidden(text.strip().casefold() not in item.text().casefold())

    def finish() -> None:
        ticked = [feature for feature, item in items.items() if item.checkState() == Qt.CheckState.Checked]
        commit(name.text().strip() or listed([study.features[each].name for each in ticked], 3) or "Panel", ticked)

    search.textChanged.connect(narrow)
    run_dialog(Prompt(parent, "Panel of markers", finish, row(plain_label("Name"), (name, 1)), search, (choices, 9)))
