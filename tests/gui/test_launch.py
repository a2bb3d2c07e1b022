import ctypes
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
from PySide6.QtGui import QAction

from bayesgui._gui import launch


def test_without_a_console_windows_shows_why_qt_cannot_load(monkeypatch):
    shown = []
    user32 = SimpleNamespace(MessageBoxW=lambda owner, text, *_: shown.append(text))
    with monkeypatch.context() as patch:
        patch.setattr(ctypes, "windll", SimpleNamespace(user32=user32), raising=False)
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "__stderr__", None)
        patch.setitem(sys.modules, "PySide6", None)
        assert launch.launch(None, None) == launch.NO_WINDOW
    (text,) = shown
    assert "PySide6" in text and "Windows 10" in text


@pytest.mark.slow
def test_qt_knows_the_arguments_so_that_macos_opens_a_file_once():
    code = (
        "from bayesgui.__main__ import main; from bayesgui._gui import application\n"
        "application.run = lambda qt, file, example: print(qt.arguments()[-1])\n"
        "main()"
    )
    done = subprocess.run([sys.executable, "-c", code, "./my study.bayes"], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "./my study.bayes"


def test_macos_moves_only_quit_and_about_to_the_applications_menu(user):
    roles = {key: action.menuRole() for key, action in user.window.menus.actions.items()}
    moved = {key: role for key, role in roles.items() if role != QAction.MenuRole.NoRole}
    assert moved == {"quit": QAction.MenuRole.QuitRole, "about": QAction.MenuRole.AboutRole}


@pytest.mark.slow
def test_text_is_drawn_where_qt_finds_no_font(tmp_path):
    """Offscreen it finds none on Windows, nor on Linux with these settings."""
    (settings := tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    code = (
        "from PySide6.QtWidgets import QApplication, QLabel; from bayesgui._gui.application import set_up\n"
        "set_up(QApplication([])); print(*map(QLabel().fontMetrics().horizontalAdvance, 'iW'))"
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(settings), "BAYESGUI_HOME": str(tmp_path)}
    narrow, wide = map(int, subprocess.check_output([sys.executable, "-c", code], env=environment).split())
    assert wide > 2 * narrow  # without a font, each letter is the same box


@pytest.mark.slow
def test_the_window_opens_without_waiting_for_what_is_not_in_view(tmp_path):
    code = (
        "import multiprocessing, sys, time; from PySide6.QtWidgets import QApplication\n"
        "import bayesgui._cli.arguments; from bayesgui._gui.window import MainWindow\n"
        "application = QApplication([]); window = MainWindow(); window.show(); time.sleep(0.2)\n"
        "print(len(multiprocessing.active_children()), *sys.modules); window.shut_down()"
    )
    environment = os.environ | {"BAYESGUI_HOME": str(tmp_path)}
    workers, *modules = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    later = ("_gui.pages.plan", "_gui.pages.accuracy", "_formats.tables.reader", "_export.report")
    assert not {"sklearn", "scipy.stats", "matplotlib", *(f"bayesgui.{name}" for name in later)} & set(modules)
    assert workers == "0" and "bayesgui._gui.docks.result" in modules
