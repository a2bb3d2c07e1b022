"""The table of commands, with each one's title and key, and the menus that are built from it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from bayesgui._editing.examples import EXAMPLES
from bayesgui._editing.practice import draw_batch
from bayesgui._export.numbers import SHEETS
from bayesgui._gui import theme
from bayesgui._gui.canvas.tools import TOOLS
from bayesgui._gui.commands.files import recent_files
from bayesgui._gui.dialogs.help import show_about
from bayesgui._gui.dialogs.settings import StoppingDialog, TuningDialog
from bayesgui._gui.storage import preferences
from bayesgui._gui.widgets.layouts import run_dialog
from bayesgui._gui.widgets.text import caption, run_or_explain
from bayesgui._gui.workspace import Workspace
from bayesgui._study import class_edits, edits
from bayesgui._study.specimens import NO_CLASS

_Key = QKeySequence.StandardKey
_SELECTION = "relabel unlabel exclude include delete"
_EXPORTS = "figure copy_figure compose report calculator numbers"
_RECIPES = "prepare derive delete_derived substitute"
_NAMES = "plus rename_class recolour remove_class | add_feature rename_x rename_y"
# Each menu's title and entries: a command, "|" for a separator, or a menu from earlier in this table. An entry that
# ends in a colon stands for all the commands that start with it.
_MENUS = {
    "examples": ("E&xamples", "example:"),
    "recent": ("Open &recent", ""),
    "numbers": ("Export &numbers", "workbook | csv:"),
    "prior": ("&Prior", "load_prior save_prior | pilot pilot_on no_pilot | calibrate"),
    "pilots": ("", "pilot pilot_on no_pilot"),
    "panels": ("&Panels", "panel:"),
    "themes": ("&Theme", "theme:"),
    "export": ("Export", _EXPORTS),
    "canvas": ("", f"{_SELECTION} | fit axes rename_x rename_y | figure copy_figure"),
    "classes": ("", "rename_class recolour remove_class relabel"),
    "table": ("", f"copy paste | {_SELECTION}"),
    "file": ("&File", f"new open recent examples recover | save save_as | {_EXPORTS} | quit"),
    "edit": ("&Edit", f"undo redo | copy paste select_all | {_SELECTION} unlock | select add spray erase"),
    "view": ("&View", "fit axes layers | page: | panels reset_layout themes"),
    "data": (
        "&Data",
        f"append predict | only follow_up | {_RECIPES} | validate_on test_file no_test_file | {_NAMES}",
    ),
    "analysis": ("&Analysis", "contrast grey_zone | prior criteria tuning | practice draw reveal | figure_one"),
    "support": ("&Help", "help about"),
}
_MENU_BAR = ("file", "edit", "view", "data", "analysis", "support")
_ICONS = ("open", "save", "undo", "redo", *TOOLS, "fit", "plus")
# What macOS moves to the application's menu. Without a role, Qt guesses from words such as "Settings".
_ROLES = {"quit": QAction.MenuRole.QuitRole, "about": QAction.MenuRole.AboutRole}


class Command(NamedTuple):
    title: str
    run: Callable[..., object]  # a checkable one is told its new state
    key: str | QKeySequence.StandardKey = ""  # several are separated by "; "
    needs: Callable[[], object] | None = None
    checkable: bool = False


def commands_of(window: Workspace) -> dict[str, Command]:
    document, canvas, files, imports = window.document, window.canvas, window.files, window.imports
    editing, exports, on_selection = window.editing, window.exports, window.editing.on_selection

    def selected() -> int:
        return len(document.selection)

    def then_show_prior(action: Callable[[], bool]) -> Callable[[], object]:
        return lambda: canvas.viewpoint.show_prior() if action() else None

    def then_show_pilot(action: Callable[[], bool]) -> Callable[[], object]:
        return lambda: window.docks.reveal("prior") if action() else None

    page_needs = {"predictions": lambda: window.pages.has_predictions}
    return {
        "new": Command("&New", files.new, _Key.New),
        "open": Command("&Open…", files.open, _Key.Open),
        "save": Command("&Save", files.save, _Key.Save),
        "save_as": Command("Save &As…", files.save_as, "Ctrl+Shift+S"),
        "recover": Command(
            "Recover unsaved work…",
            lambda: None if files.offer_recovery() else document.noted.emit("Nothing was recovered."),
        ),
        "figure": Command("Export &figure…", lambda: exports.figure(window.figure_in_front()), "Ctrl+E"),
        "copy_figure": Command("Copy figure", lambda: exports.copy_figure(window.figure_in_front()), "Ctrl+Shift+C"),
        "compose": Command("Figures of several &panels…", exports.compose),
        "report": Command("Export &report…", exports.report, "Ctrl+R"),
        "calculator": Command("Export &calculator…", exports.calculator),
        "workbook": Command("All, as a workbook…", partial(exports.numbers, None)),
        **{f"csv:{key}": Command(f"{title}, as CSV…", partial(exports.numbers, key)) for key, title in SHEETS.items()},
        **{f"example:{key}": Command(each.title, partial(files.open_example, key)) for key, each in EXAMPLES.items()},
        "quit": Command("&Quit", window.close, "Ctrl+Q"),
        "copy": Command("&Copy", partial(editing.clipboard, "copy", editing.copy_selection), _Key.Copy),
        "paste": Command("&Paste", partial(editing.clipboard, "paste", imports.paste), _Key.Paste),
        "select_all": Command("Select &all", lambda: document.select(document.study.specimens.keys), _Key.SelectAll),
        "delete": Command("&Delete", partial(on_selection, "delete", edits.delete), "Del; Backspace", selected),
        "relabel": Command(
            "&Relabel as the active class",
            lambda: on_selection("relabel", edits.relabel, document.active_class),
            "R",
            selected,
        ),
        "unlabel": Command(
            "Mark as to predict", partial(on_selection, "relabel", edits.relabel, NO_CLASS), needs=selected
        ),
        "exclude": Command("E&xclude…", editing.exclude, needs=selected),
        "include": Command("&Include again", partial(on_selection, "include", edits.exclude, ""), needs=selected),
        "unlock": Command("Unlock imported specimens", partial(setattr, canvas, "unlocked"), checkable=True),
        **{
            key: Command(each.title, partial(window.choose_tool, key), each.key, checkable=True)
            for key, each in TOOLS.items()
        },
        **{
            f"class:{at}": Command(f"Class {at + 1}", partial(document.activate_class, at), str(at + 1))
            for at in range(9)
        },
        "fit": Command("&Fit to the specimens", canvas.viewpoint.fit, "F"),
        **{
            f"page:{key}": Command(title, partial(window.reveal, key), f"Ctrl+{number}", page_needs.get(key))
            for number, (key, title) in enumerate(window.pages.titles.items(), 1)
        },
        **{
            f"panel:{key}": Command(frame.windowTitle(), partial(window.reveal, key), f"Ctrl+{number % 10}")
            for number, (key, frame) in enumerate(window.docks.frames.items(), len(window.pages.titles) + 1)
        },
        "reset_layout": Command("&Reset the layout", window.reset_layout),
        **{
            f"theme:{key}": Command(title, partial(_choose_theme, key), checkable=True)
            for key, title in theme.THEMES.items()
        },
        "append": Command("&Add specimens from a file…", imports.append),
        "predict": Command("&Predict specimens from a file…", window.predict),
        "only": Command("&Keep only some specimens…", editing.keep_only),
        "follow_up": Command("Follo&w-up time…", editing.follow_up),
        "validate_on": Command("Validate on a co&lumn's value…", editing.validate_on),
        "contrast": Command("&Add a contrast…", window.add_contrast),
        "grey_zone": Command("&Grey zone…", window.choose_grey_zone),
        "test_file": Command("Choose a &test file…", imports.choose_test_file),
        "no_test_file": Command(
            "Remove the test file", editing.remove_test_file, needs=lambda: document.study.test_file
        ),
        "prepare": Command("Prepare the &values…", editing.prepare),
        "derive": Command("&Derive a feature…", editing.derive),
        "delete_derived": Command(
            "Delete a derived feature…", editing.delete_derived, needs=lambda: document.study.preparation.formulas
        ),
        "substitute": Command("&Substitute for cells such as <LOD…", editing.substitute),
        "plus": Command("Add a &class…", editing.add_class),
        "rename_class": Command(
            "&Rename the active class…", editing.rename_class, needs=lambda: document.study.classes
        ),
        "recolour": Command("Recolour the active class…", editing.recolour_class, needs=lambda: document.study.classes),
        "remove_class": Command(
            "Remove the active class",
            lambda: document.attempt("remove a class", class_edits.remove_class, document.active_class),
            needs=lambda: document.study.classes,
        ),
        "add_feature": Command("Add a &feature…", editing.add_feature),
        "rename_x": Command(
            "Rename the &x feature…",
            lambda: editing.rename_feature(canvas.view.features[0]),
            needs=lambda: canvas.view.kind == "features",
        ),
        "rename_y": Command(
            "Rename the &y feature…",
            lambda: editing.rename_feature(canvas.view.features[-1]),
            needs=lambda: canvas.view.kind == "features" and not canvas.view.is_strip,
        ),
        "load_prior": Command("&Load from a file…", then_show_prior(editing.load_prior)),
        "save_prior": Command("&Save to a file…", editing.save_prior),
        "pilot": Command("Borrow from a &pilot's file…", then_show_pilot(imports.choose_pilot)),
        "pilot_on": Command("Borrow from some &rows of this table…", then_show_pilot(editing.pilot_on)),
        "no_pilot": Command("Re&move the pilot", editing.remove_pilot, needs=lambda: document.study.has_pilot),
        "calibrate": Command("From the &unused features", then_show_prior(editing.calibrate_prior)),
        "criteria": Command("Stopping &criteria…", lambda: run_dialog(StoppingDialog(window, document))),
        "tuning": Command("&Settings of the methods…", lambda: run_dialog(TuningDialog(window, document))),
        "practice": Command("Start p&ractice…", partial(editing.start_practice, files.may_replace)),
        "draw": Command(
            "&Draw a batch",
            partial(document.attempt, "draw a batch", draw_batch),
            "Ctrl+D",
            lambda: document.study.population,
        ),
        "reveal": Command("Reveal the &truth", window.reveal_truth, "Ctrl+T", lambda: document.study.population, True),
        "figure_one": Command("Reproduce Dalton's Figure &1", window.reproduce_figure_one),
        "help": Command("&Manual", window.show_help, "F1"),
        "about": Command("&About BayesGUI", partial(show_about, window)),
    }


def _choose_theme(name: str, checked: bool) -> None:
    preferences().setValue("theme", name)
    theme.apply(name)


class Menus:
    """Builds the actions and the menu bar, and keeps them in step with the study."""

    def __init__(self, window: Workspace) -> None:
        self._window, self._commands = window, commands_of(window)
        self.actions = {key: self._action(command) for key, command in self._commands.items()}
        self._add_history()
        for key, action in self.actions.items():
            action.setMenuRole(_ROLES.get(key, QAction.MenuRole.NoRole))
        self.actions["fit"].setIconText("Fit")
        for key, tool in TOOLS.items():
            self.actions[key].setToolTip(f"{tool.tip} ({tool.key})")
        for exclusive in ([self.actions[key] for key in TOOLS], self._matching("theme:")):
            group = QActionGroup(window)
            for action in exclusive:
                group.addAction(action)
        self.actions.get(f"theme:{preferences().value('theme')}", self.actions["theme:system"]).setChecked(True)
        window.addActions(self._matching("class:"))  # keys that are in no menu

        self._menus = {"axes": window.pane.bar.scales, "layers": window.pane.bar.layers}
        for name, (title, entries) in _MENUS.items():
            self._menus[name] = self._menu(title, entries)
        for name in _MENU_BAR:
            window.menuBar().addMenu(self[name])
        self["recent"].aboutToShow.connect(self._list_recent)
        window.document.changed.connect(self._enable)
        window.document.selection_changed.connect(self._enable)
        window.canvas.view_changed.connect(self._enable)
        self._enable()
        self.restyle()

    def __getitem__(self, name: str) -> QMenu:
        return self._menus[name]

    def restyle(self) -> None:
        for key in _ICONS:
            self.actions[key].setIcon(theme.icon(key))
            self.actions[key].setIconVisibleInMenu(key not in TOOLS)
        self["export"].setIcon(theme.icon("export"))

    def _action(self, command: Command) -> QAction:
        action = QAction(command.title, self._window, checkable=command.checkable)
        run = (lambda: command.run(action.isChecked())) if command.checkable else command.run
        action.triggered.connect(lambda: run_or_explain(self._window, run))
        action.setShortcuts(
            QKeySequence.listFromString(command.key)
            if isinstance(command.key, str)
            else QKeySequence.keyBindings(command.key)
        )
        return action

    def _add_history(self) -> None:
        history, standard = self._window.document.history, QKeySequence.StandardKey
        undo, redo = history.createUndoAction(self._window), history.createRedoAction(self._window)
        undo.setShortcuts(standard.Undo)
        usual, windows = QKeySequence.keyBindings(standard.Redo), QKeySequence("Ctrl+Y")
        redo.setShortcuts(usual if windows in usual else [*usual, windows])
        for key, action in (("undo", undo), ("redo", redo)):
            action.setIconText(key.capitalize())
            self.actions[key] = action

    def _menu(self, title: str, entries: str) -> QMenu:
        menu = QMenu(title, self._window)
        for entry in entries.split():
            if entry == "|":
                menu.addSeparator()
            elif entry in self._menus:
                menu.addMenu(self[entry])
            else:
                menu.addActions(self._matching(entry) if entry.endswith(":") else [self.actions[entry]])
        return menu

    def _matching(self, prefix: str) -> list[QAction]:
        return [action for key, action in self.actions.items() if key.startswith(prefix)]

    def _enable(self) -> None:
        for key, command in self._commands.items():
            if command.needs:
                self.actions[key].setEnabled(bool(command.needs()))

    def _list_recent(self) -> None:
        menu, files = self["recent"], self._window.files
        menu.clear()
        for path in recent_files():
            menu.addAction(caption(str(path))).triggered.connect(lambda _=False, path=path: files.open(path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)
