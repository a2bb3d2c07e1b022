"""The menus, and the actions in them."""

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from bayesgui._gui import theme
from bayesgui._gui.canvas.tools import TOOLS
from bayesgui._gui.command_table import Command, commands_of
from bayesgui._gui.commands.files import recent_files
from bayesgui._gui.storage import preferences
from bayesgui._gui.widgets.text import caption, refusing
from bayesgui._gui.workspace import Workspace

_SELECTION = "relabel unlabel exclude include delete"
_EXPORTS = "figure copy_figure report calculator numbers"
_NAMES = "plus rename_class recolour remove_class | add_feature rename_x rename_y"
# Each menu's title and entries: a command, "|" for a separator, or a menu from earlier in this table. An entry that
# ends in a colon stands for all the commands that start with it.
_MENUS = {
    "examples": ("E&xamples", "example:"),
    "recent": ("Open &recent", ""),
    "numbers": ("Export &numbers", "workbook | csv:"),
    "prior": ("&Prior", "load_prior save_prior | pilot calibrate"),
    "panels": ("&Panels", "panel:"),
    "themes": ("&Theme", "theme:"),
    "export": ("Export", _EXPORTS),
    "canvas": ("", f"{_SELECTION} | fit axes rename_x rename_y | figure copy_figure"),
    "classes": ("", "rename_class recolour remove_class relabel"),
    "table": ("", f"copy paste | {_SELECTION}"),
    "file": ("&File", f"new open recent examples recover | save save_as | {_EXPORTS} | quit"),
    "edit": ("&Edit", f"undo redo | copy paste select_all | {_SELECTION} unlock | select add spray erase"),
    "view": ("&View", "fit axes layers | page: | panels reset_layout themes"),
    "data": ("&Data", f"append predict | prepare derive substitute | test_file no_test_file | {_NAMES}"),
    "analysis": ("&Analysis", "prior criteria tuning | practice draw reveal | figure_one"),
    "support": ("&Help", "help about"),
}
_MENU_BAR = ("file", "edit", "view", "data", "analysis", "support")
_ICONS = ("open", "save", "undo", "redo", *TOOLS, "fit", "plus")
# What macOS moves to the application's menu. Without a role, Qt guesses from words such as "Settings".
_ROLES = {"quit": QAction.MenuRole.QuitRole, "about": QAction.MenuRole.AboutRole}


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
        action.triggered.connect(lambda: refusing(self._window, run))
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
