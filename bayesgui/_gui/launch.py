"""Start the window, or say plainly why there cannot be one. Nothing here needs Qt until it is known to load."""

import ctypes
import gc
import os
import sys
from pathlib import Path

NO_WINDOW = 2
LINUX_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xinerama0"
)
_WITHOUT_WINDOW = "Without a window you can still run, for example: bayesgui analyze --example two-markers"
_ERROR_ICON = 0x10  # of Windows' own message box


def launch(file: Path | None, example: str | None) -> int:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        print(f"bayesgui: there is no screen (DISPLAY is not set).\n{_WITHOUT_WINDOW}", file=sys.stderr)
        return NO_WINDOW
    try:
        from PySide6 import QtCore, QtWidgets
    except ImportError as error:
        _explain(str(error))
        return NO_WINDOW

    complaints = []

    def on_message(kind: QtCore.QtMsgType, context: object, text: str) -> None:
        complaints.append(text)
        if kind == QtCore.QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns
            _explain(complaints[0])
            os._exit(NO_WINDOW)

    QtCore.qInstallMessageHandler(on_message)
    # macOS also sends each argument as a file to open, unless Qt knows it for an argument. Qt takes only valid text.
    application = QtWidgets.QApplication([each.encode(errors="replace").decode() for each in sys.argv])
    QtCore.qInstallMessageHandler(None)

    gc.disable()  # the window collects from a timer, and starts sooner for not doing so before
    from bayesgui._gui.application import run

    return run(application, file, example)


def _explain(cause: str) -> None:
    lines = [f"bayesgui: the window cannot start: {cause}"]
    if sys.platform == "linux":
        lines.append("Check that the screen can be reached. On Debian or Ubuntu, install Qt's libraries:")
        lines.append(f"  sudo apt-get install {LINUX_PACKAGES}")
    elif sys.platform == "win32":
        lines.append("It needs Windows 10 or 11, with the system's own icuuc.dll. Installing BayesGUI again may help.")
    message = "\n".join([*lines, _WITHOUT_WINDOW])
    if sys.platform == "win32" and sys.__stderr__ is None:  # started without a console
        ctypes.windll.user32.MessageBoxW(None, message, "BayesGUI", _ERROR_ICON)
    else:
        print(message, file=sys.stderr, flush=True)
