"""Pack the Windows bundle in `dist/bayesgui/` into an installer. It needs NSIS, on Windows or on Linux.

python packaging/run.py python packaging/windows/make_installer.py
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath

from bayesgui import __version__

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUNDLE = ROOT / "dist" / "bayesgui"
WORK = ROOT / "build" / "bayesgui"
INSTALLER = ROOT / "dist" / f"bayesgui-{__version__}-setup.exe"


def removals(bundle: Path) -> str:
    """The uninstaller's commands: one for each file, and one for each folder after those for its contents."""
    lines = []
    for path in sorted(bundle.rglob("*"), reverse=True):
        name = str(PureWindowsPath(path.relative_to(bundle))).replace("$", "$$")
        lines.append(f'{"RMDir" if path.is_dir() else "Delete"} "$INSTDIR\\{name}"\n')
    return "".join(lines)


def find_compiler() -> str:
    """On Windows, NSIS does not put itself on the path."""
    usual = Path(os.environ.get("PROGRAMFILES(X86)", "/"), "NSIS")
    compiler = shutil.which("makensis") or shutil.which("makensis", path=usual)
    return compiler or sys.exit("The installer is made by NSIS, whose makensis was not found.")


def main() -> None:
    if not (BUNDLE / "bayesgui-window.exe").is_file():
        sys.exit(f"There is no Windows bundle in {BUNDLE}. Run packaging/build.py on Windows first.")
    for old in INSTALLER.parent.glob("bayesgui-*-setup.exe"):
        old.unlink()
    (WORK / "removals.nsh").write_text(removals(BUNDLE), encoding="utf-8")
    defined = {
        "VERSION": __version__,
        "BUNDLE": BUNDLE,
        "ICON": WORK / "bayesgui.ico",
        "REMOVALS": WORK / "removals.nsh",
        "OUTPUT": INSTALLER,
    }
    definitions = [f"-D{name}={value}" for name, value in defined.items()]
    subprocess.run([find_compiler(), "-V2", "-WX", *definitions, HERE / "installer.nsi"], check=True)
    print(f"{INSTALLER}: {INSTALLER.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
