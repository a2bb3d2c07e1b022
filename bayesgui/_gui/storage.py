"""Where the program keeps its own files. `BAYESGUI_HOME` moves them all, as for a portable copy."""

import os
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths


def home() -> Path:
    usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)) / "BayesGUI"
    return Path(os.environ.get("BAYESGUI_HOME") or usual)


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def stored_state(key: str) -> QByteArray:
    """What a widget's `saveState` gave, or else nothing."""
    state = preferences().value(key)
    return state if isinstance(state, QByteArray) else QByteArray()
