"""Collect the licences of what a bundle really holds, by tracing each of its files to where it came from."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

_TEXTS = Path(__file__).parent / "licence-texts"
_LICENCE_NAME = re.compile(r"(licen[cs]e|copying|notice|authors)(?!.*\.pyc?$)", re.IGNORECASE)
_GPL_ONLY = re.compile(r"readline|gdbm|Qt6?(VirtualKeyboard|Lottie|WaylandCompositor|Quick3D|QuickTimeline|Charts)")
_LGPL_3 = ("GPL-3.0.txt", "LGPL-3.0.txt")
# The texts that a wheel lacks: its own, or those of what is compiled into it.
_NOT_IN_THE_WHEEL = {
    "arro3_core": ("Apache-2.0.txt",),
    "arro3_io": ("Apache-2.0.txt",),
    "lxml": ("LGPL-2.1.txt",),  # for libiconv
    "pyside6_essentials": (*_LGPL_3, "ICU.txt", "Qt-third-party.txt"),
    "shiboken6": _LGPL_3,
    "typst": ("Typst-fonts.txt", "GPL-3.0.txt"),
}
# Python is built with these, inside its own files or beside them. Each has a text of its name, and its files' names.
_WITH_PYTHON = {
    "OpenSSL": "libssl|libcrypto",
    "bzip2": "libbz2",
    "expat": "libexpat",
    "libffi": "(lib)?ffi",
    "libmpdec": "libmpdec",
    "xz": "liblzma",
    "zlib": r"zlib|libz\.",
}
_VISUAL_CPP = re.compile("concrt|msvcp|vcomp|vcruntime", re.IGNORECASE)
_KNOWN_WITH_PYTHON = re.compile("|".join(["(lib)?python", _VISUAL_CPP.pattern, *_WITH_PYTHON.values()]), re.IGNORECASE)
_LIBRARY = re.compile(r".*\.(dll|dylib)$|lib.*\.so\b", re.IGNORECASE)  # as against a module of Python's
_PREFACE = """Third-party software in this bundle. Each has a folder here with its licence.

Qt, PySide6 and Shiboken are used unmodified under the GNU Lesser General Public License, version 3. They are
separate shared libraries, in the folders PySide6 and shiboken6, and you may replace them with your own builds.
The Qt Company publishes their source code for every release.

The shared library of lxml, in the folder lxml, holds GNU libiconv under version 2.1 of that licence.
You may replace it too.

Typst holds fonts of its own. One, NewCM10-Regular, is under the GNU General Public License with exceptions.
"""


def collect_licences(sources: Iterable[Path], folder: Path) -> None:
    """Fill `folder` for a bundle made of the files `sources`, or refuse if one of them may not be shipped."""
    unclaimed = {path.resolve() for path in sources}
    if refused := sorted(path.name for path in unclaimed if _GPL_ONLY.search(path.name)):
        raise SystemExit(f"These are under the GPL only, and must be left out of the bundle: {', '.join(refused)}")
    if any(path.name == "opengl32sw.dll" for path in unclaimed):
        raise SystemExit("opengl32sw.dll holds Mesa and LLVM, whose licences Qt's wheel lacks. Leave it out.")

    texts = {f"Python-{sys.version.split()[0]}": _python_texts()}
    texts |= {name: [_TEXTS / f"{name}.txt"] for name in _WITH_PYTHON}
    if any(_VISUAL_CPP.match(path.name) for path in unclaimed):
        texts["Visual-C++-runtime"] = [_TEXTS / "Visual-C++-runtime.txt"]
    for distribution in distributions():
        files = {Path(file.locate()).resolve() for file in distribution.files or ()}
        if files & unclaimed:
            name = f"{distribution.name}-{distribution.version}"
            lacking = _NOT_IN_THE_WHEEL.get(distribution.name.lower().replace("-", "_"), ())
            if own := _distribution_texts(distribution):
                texts[name], name = own, f"{name}-compiled-in"
            if lacking or not own:
                texts[name] = [_TEXTS / each for each in lacking]
            unclaimed -= files
    for path in unclaimed:
        if package := _debian_package(path):
            texts[package] = _debian_texts(package)
        elif not path.is_relative_to(Path(sys.base_prefix).resolve()):
            print(f"Warning: add the licence of {path} to the bundle by hand.", file=sys.stderr)
        elif _LIBRARY.match(path.name) and not _KNOWN_WITH_PYTHON.match(path.name):
            raise SystemExit(f"{path} came with Python, but not under its licence. Add its own to {_TEXTS}.")

    for name, paths in texts.items():
        if not paths:
            raise SystemExit(f"No licence text was found for {name}.")
        _copy(paths, folder / name)
    (folder / "README.txt").write_text("\n".join([_PREFACE, *sorted(texts, key=str.lower), ""]), encoding="utf-8")


def _python_texts() -> list[Path]:
    folders, names = (sysconfig.get_path("stdlib"), sys.base_prefix), ("LICENSE.txt", "LICENSE_PYTHON.txt")
    paths = (Path(folder, name) for folder in folders for name in names)  # the second name is conda's
    return [path for path in paths if path.is_file()]


def _distribution_texts(distribution: Distribution) -> list[Path]:
    files = distribution.files or ()
    return [Path(file.locate()) for file in files if _LICENCE_NAME.match(file.name) or "licenses" in file.parts[1:2]]


def _debian_package(path: Path) -> str | None:
    if path.suffix == ".py" or not shutil.which("dpkg-query"):
        return None
    # dpkg knows some files by their old place under /lib, which is now a link into /usr.
    names = [str(path), str(path).removeprefix("/usr")]
    found = subprocess.run(["dpkg-query", "--search", *names], capture_output=True, text=True).stdout
    return found.partition(":")[0] or None


def _debian_texts(package: str) -> list[Path]:
    notice = Path("/usr/share/doc", package, "copyright")
    if not notice.is_file():
        return []
    cited = re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text(encoding="utf-8", errors="replace"))
    return [notice, *filter(Path.is_file, map(Path, set(cited)))]


def _copy(paths: list[Path], folder: Path) -> None:
    """Below their common folder, since one package can have several files called LICENSE."""
    for path in paths:
        copy = folder / path.relative_to(os.path.commonpath([each.parent for each in paths]))
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
