"""Windows without a screen, for the self-test and the tests. Nothing here needs Qt."""

import os
import sys
from pathlib import Path


def use_no_screen() -> None:
    """Call this before the application is made."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if sys.platform == "win32":  # where Qt, offscreen, knows only the fonts in one folder
        import matplotlib

        os.environ["QT_QPA_FONTDIR"] = str(Path(matplotlib.get_data_path(), "fonts", "ttf"))
