"""What goes into the bundle, for PyInstaller. Run it through `packaging/build.py`."""

import re
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files

HERE, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
ROOT = HERE.parent
sys.path[:0] = [str(HERE), str(ROOT)]

from icons import draw_icons  # noqa: E402
from licences import collect_licences  # noqa: E402

from bayesgui import __version__  # noqa: E402

# Libraries mention these as options, so PyInstaller would take them along from the development environment.
UNUSED_MODULES = """
    _curses _dbm _gdbm _pytest _sqlite3 click dask distributed fsspec hypothesis mypy pandas psutil pydoc_data pygments
    pytest readline rich setuptools tkinter tornado yaml
    lxml.builder lxml.html lxml.isoschematron lxml.objectify lxml.sax
    PIL._avif PIL._imagingcms PIL._imagingft PIL._imagingtk PIL._webp PIL.ImageQt PySide6.QtNetwork pyqtgraph.opengl
""".split()
UNUSED_FILES = re.compile(
    r"sklearn/datasets/(images|(data|descr)/(?!breast_cancer|wine_data))|matplotlib/mpl-data/(sample_data|images)/"
    r"|docx/templates/default-docx-template/|.*/tests/|.*/translations/|.*\.(pyx|pxd|pxi|tp|c|h|cpp|build)$"
    # Every Linux has these two, and an older copy would hide the system's from its own libraries.
    r"|libstdc\+\+\.so|libgcc_s\.so"
    # These are parts of Windows 10, and nothing here draws with OpenGL.
    r"|(.*/)?(api-ms-win-.*|ucrtbase|icu.*|bcryptprimitives|mscms|opengl32sw)\.dll$"
)

analysis = Analysis(
    [str(HERE / "entry.py")],
    pathex=[str(ROOT)],
    hookspath=[str(HERE / "hooks")],
    hooksconfig={"matplotlib": {"backends": ["Agg", "pdf", "svg"]}},
    # All of the package, since some of it is imported by name.
    hiddenimports=[
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for path in (ROOT / "bayesgui").rglob("*.py")
    ],
    excludes=UNUSED_MODULES,
    # python-docx reaches its templates through "parts/..", so that folder must exist.
    module_collection_mode={"docx.parts": "pyz+py"},
    datas=[
        (str(ROOT / "resources"), "bayesgui/_resources"),
        (str(ROOT / "docs"), "bayesgui/_resources/docs"),
        # Without its direction numbers, the Sobol sequence is wrong and says nothing.
        *collect_data_files("scipy.stats", includes=["*.npz"]),
    ],
)
modules = PYZ(analysis.pure)
files = [entry for entry in analysis.binaries + analysis.datas if not UNUSED_FILES.match(Path(entry[0]).as_posix())]

draw_icons(ROOT / "resources/bayesgui.svg", WORK)
sources = [Path(source) for _, source, kind in analysis.scripts + analysis.pure + files if kind != "SYMLINK"]
OWN = [WORK, *(ROOT / name for name in ("bayesgui", "docs", "packaging", "resources"))]
collect_licences(
    [path for path in sources if path.is_file() and not any(map(path.is_relative_to, OWN))], WORK / "licences"
)


def program(name: str, **options: object) -> EXE:
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    icon = str(WORK / "bayesgui.ico")
    programs = program("bayesgui", icon=icon), program("bayesgui-window", icon=icon, console=False)
    COLLECT(*programs, files, name="bayesgui")
elif sys.platform == "darwin":
    STUDY_TYPE = "bayesgui.study"
    BUNDLE(
        program("bayesgui", console=False),
        files,
        name="BayesGUI.app",
        icon=str(WORK / "bayesgui.icns"),
        bundle_identifier="bayesgui",
        version=__version__,
        info_plist={
            "NSPrincipalClass": "NSApplication",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "BayesGUI study",
                    "CFBundleTypeRole": "Editor",
                    "CFBundleTypeIconFile": "bayesgui.icns",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [STUDY_TYPE],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": STUDY_TYPE,
                    "UTTypeDescription": "BayesGUI study",
                    "UTTypeConformsTo": ["public.json"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["bayes"]},
                }
            ],
        },
    )
else:
    COLLECT(program("bayesgui"), files, name="bayesgui")
