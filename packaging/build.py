"""Build the bundle for this system: the folder `dist/bayesgui/` and an archive of it.

uv run python packaging/build.py
"""

import platform
import shutil
import subprocess
import sys
from pathlib import Path

import PyInstaller.__main__

from bayesgui import __version__

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
BUNDLE = DIST / "bayesgui"
WORK = HERE.parent / "build" / "bayesgui"  # PyInstaller names it after the spec
SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
LIMIT = 450  # megabytes, unpacked


def build() -> None:
    for folder in (BUNDLE, WORK):
        if folder.exists():
            shutil.rmtree(folder)
    for old_archive in DIST.glob(f"bayesgui-*-{SYSTEM}-*"):
        old_archive.unlink()
    # On macOS the program is BayesGUI.app, inside the folder.
    output = BUNDLE if sys.platform == "darwin" else DIST
    places = f"--distpath={output}", f"--workpath={WORK.parent}"
    PyInstaller.__main__.run([str(HERE / "bayesgui.spec"), *places, "--noconfirm", "--log-level=WARN"])
    shutil.copytree(WORK / "licences", BUNDLE / "licences")
    if sys.platform == "linux":
        strip_symbols()
        shutil.copytree(HERE / "linux", BUNDLE / "desktop")
        for icon in (WORK / "bayesgui.png", HERE.parent / "resources/bayesgui.svg"):
            shutil.copy(icon, BUNDLE / "desktop")


def strip_symbols() -> None:
    """Only where there is much to gain: `strip` can corrupt NumPy's and SciPy's libraries, which were patched."""
    patterns = "libpython*", "python3*/**/*.so", "typst/*.so", "kiwisolver/*.so", "fontTools/**/*.so"
    libraries = [path for pattern in patterns for path in (BUNDLE / "_internal").glob(pattern)]
    subprocess.run(["strip", "--strip-unneeded", *libraries], check=True)


def archive() -> Path:
    """Tar keeps the links and the permissions that Linux and macOS need."""
    name = DIST / f"bayesgui-{__version__}-{SYSTEM}-{platform.machine()}".lower()
    if sys.platform == "win32":
        return Path(shutil.make_archive(str(name), "zip", DIST, BUNDLE.name))
    # Quicker than shutil, which insists on gzip's slowest level.
    subprocess.run(["tar", "-czf", f"{name}.tar.gz", "-C", DIST, BUNDLE.name], check=True)
    return Path(f"{name}.tar.gz")


def main() -> None:
    build()
    size = sum(path.lstat().st_size for path in BUNDLE.rglob("*")) / 1e6
    if size > LIMIT:
        sys.exit(f"{BUNDLE} takes {size:.0f} MB, over the limit of {LIMIT} MB.")
    packed = archive()
    print(f"{BUNDLE}: {size:.0f} MB\n{packed}: {packed.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
