"""On Windows or under Wine: install silently, use the program, install over it, and uninstall. Any fault fails.

python packaging/run.py python packaging/windows/try_installer.py
"""

import os
import subprocess
import sys
import tempfile
import time
import uuid
import winreg
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from make_installer import BUNDLE, INSTALLER
from pypdf import PdfReader
from windows_on_screen import close_window, window_titled

ENTRY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\BayesGUI"
EXTENSION = r"Software\Classes\.bayes"
STUDY_TYPE = r"Software\Classes\BayesGUI.Study"
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/BayesGUI.lnk")
RECOVERY = Path(os.environ["LOCALAPPDATA"], "BayesGUI", "recovery")
PATIENCE = 600  # seconds


def expect(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"FAIL {what}")
    print(f"ok   {what}", flush=True)


def eventually(holds: Callable[[], object]) -> object:
    deadline = time.monotonic() + PATIENCE
    while not (found := holds()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return found


def registered(key: str, name: str = "") -> str | None:
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, key) as opened:
        return winreg.QueryValueEx(opened, name)[0]
    return None


def files_in(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


def is_running(program: Path) -> bool:
    """Windows lets nobody write to a program that is running."""
    try:
        program.open("r+b").close()
    except PermissionError:
        return True
    return False


def install(folder: Path) -> int:
    # One string, since NSIS wants the folder without quotes, even if it has blanks.
    return subprocess.call(f'"{INSTALLER}" /S /D={folder}', timeout=PATIENCE)


def try_installing(folder: Path) -> None:
    expect(install(folder) == 0, "the installer ends well")
    expect(files_in(folder) == files_in(BUNDLE) | {Path("uninstall.exe")}, "every file is installed")
    # From its bytes, because Wine reads a shortcut's target back with question marks for non-Latin letters.
    names = (name.encode("utf-16-le") for name in (folder.parent.name, folder.name, "bayesgui-window.exe"))
    expect(all(name in SHORTCUT.read_bytes() for name in names), "the Start menu has the window")
    expect(registered(ENTRY, "InstallLocation") == str(folder), "it is among the user's installed programs")


def try_commands(folder: Path, study: Path) -> None:
    program, report = folder / "bayesgui.exe", folder / "отчёт 1.pdf"
    expect(subprocess.call([program, "self-test"], cwd=folder, timeout=PATIENCE) == 0, "the self-test passes")
    command = [program, "analyze", "--example", "two-markers", "--report", report, "--save", study]
    subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True, timeout=PATIENCE)
    expect("misclassified" in PdfReader(report).pages[0].extract_text(), "a report gives the answer")
    report.unlink()


def try_double_click(folder: Path, study: Path) -> None:
    # Followed here as Explorer would, because Wine overlooks the types of file that a user has registered.
    command = registered(rf"Software\Classes\{registered(EXTENSION)}\shell\open\command")
    expect(command, "studies are associated with a command")
    program = subprocess.Popen(command.replace("%1", str(study)))
    try:
        eventually(lambda: window_titled(study.stem) or program.poll() is not None)
        expect(window := window_titled(study.stem), "that command opens the study")
        expect(is_running(folder / "bayesgui-window.exe"), "in the installed program")
        expect(install(folder) != 0, "the installer refuses while the program runs")
        expect(files_in(folder) >= files_in(BUNDLE), "and removes nothing")
        close_window(window)
        expect(program.wait(PATIENCE) == 0, "the window closes")
        expect(eventually(lambda: not is_running(folder / "bayesgui-window.exe")), "and leaves no worker")
    finally:
        program.kill()


def try_uninstalling(folder: Path, study: Path) -> None:
    RECOVERY.mkdir(parents=True, exist_ok=True)
    unsaved = RECOVERY / f"{uuid.uuid4().hex}.bayes"
    unsaved.write_bytes(study.read_bytes())
    try:
        # It goes on as a copy of itself, whose last act is to remove the entry.
        subprocess.run(registered(ENTRY, "QuietUninstallString"), check=True, timeout=PATIENCE)
        expect(eventually(lambda: not registered(ENTRY, "InstallLocation")), "the uninstaller ends")
        expect(set(folder.rglob("*")) == {study.parent, study}, "of its folder, only the user's study is left")
        expect(unsaved.exists(), "the recovery file is left")
        leftovers = SHORTCUT.exists(), registered(EXTENSION), registered(STUDY_TYPE)
        expect(not any(leftovers), "the Start menu and the type of file are cleared")
    finally:
        unsaved.unlink(missing_ok=True)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")
    if registered(ENTRY, "InstallLocation"):
        sys.exit("BayesGUI is installed for this user, and the trial would remove it. Uninstall it first.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        # As on a user's machine, where no Python's libraries are on the path.
        os.environ.update(PATH=str(Path(os.environ["SYSTEMROOT"], "System32")), BAYESGUI_HOME=str(scratch / "home"))
        folder = scratch / "Мои программы" / "实验 BayesGUI"
        study = folder / "_internal" / "μελέτη 1.bayes"  # the worst place for one
        try:
            try_installing(folder)
            try_commands(folder, study)
            try_double_click(folder, study)
            expect(install(folder) == 0 and study.exists(), "installing again keeps the study")
            try_uninstalling(folder, study)
        finally:
            if uninstall := registered(ENTRY, "QuietUninstallString"):  # a failed trial must not bar the next
                subprocess.call(f"{uninstall} _?={folder}", timeout=PATIENCE)


if __name__ == "__main__":
    main()
