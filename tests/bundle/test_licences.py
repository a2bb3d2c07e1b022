import importlib
import sys
from pathlib import Path

import numpy as np
import pytest
from licences import collect_licences

PYTHON = Path(sys.base_prefix)


@pytest.mark.slow
def test_a_package_and_the_libraries_that_come_with_python_have_their_texts(tmp_path):
    names = "libssl-3-x64.dll", "libcrypto-3-x64.dll", "ffi-8.dll", "libbz2.dll", "zlib.dll", "VCRUNTIME140.dll"
    collect_licences([Path(np.__file__), *(PYTHON / name for name in names)], tmp_path)
    expected = {
        "OpenSSL": "Apache License",
        "libffi": "Anthony Green",
        "expat": "Expat maintainers",
        "bzip2": "Julian R Seward",
        "xz": "Permission to use",
        "zlib": "Mark Adler",
        "Visual-C++-runtime": "MICROSOFT",
        f"numpy-{np.__version__}": "NumPy Developers",
    }
    listed = (tmp_path / "README.txt").read_text("utf-8").splitlines()
    for name, words in expected.items():
        assert name in listed and any(words in path.read_text("utf-8") for path in (tmp_path / name).rglob("*.txt"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["opengl32sw.dll", "libreadline.so.8", "sqlite3.dll", "libuuid.so.1"])
def test_a_library_without_a_licence_that_we_can_ship_stops_the_build(tmp_path, name):
    with pytest.raises(SystemExit, match=name):
        collect_licences([PYTHON / name], tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("package", "expected"),
    [
        ("PySide6.QtCore", ["LESSER GENERAL PUBLIC", "3rdparty/pcre2", "3rdparty/harfbuzz", "3rdparty/md4c"]),
        ("typst", ["Apache License", "SIL OPEN FONT", "GUST Font License", "NewCM10-Regular", "GNU GENERAL PUBLIC"]),
        ("arro3.core", ["Apache License"]),
    ],
)
def test_what_is_compiled_into_a_package_has_its_text(tmp_path, package, expected):
    collect_licences([Path(importlib.import_module(package).__file__)], tmp_path)
    folders = [each for each in tmp_path.iterdir() if each.name.lower().startswith(package.split(".")[0].lower())]
    text = " ".join(path.read_text("utf-8") for folder in folders for path in folder.iterdir())
    assert [words for words in expected if words not in text] == []
