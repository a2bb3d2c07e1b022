import os
import subprocess
import sys
from pathlib import Path

import pytest
from making import gaussian_sample, study_of
from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit

from bayesgui._errors import InputError
from bayesgui._gui import recovery
from bayesgui._gui.dialogs.crash import CrashDialog, report_exception
from bayesgui._gui.document import Document
from bayesgui._gui.widgets.fields import Choice
from bayesgui._storing.study_file import load_study, save_study
from bayesgui._study import class_edits


def test_a_class_is_renamed_by_just_typing(user):
    def just_type(dialog):
        user.wait(dialog.isActiveWindow)
        user.type("sepsis\n")

    user.expect(just_type)
    user.pick(user.window.menus["classes"], "Rename")
    assert user.study.class_names == ["sepsis", "disease"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "action", ["plus", "add_feature", "exclude", "criteria", "tuning", "practice", "report", "figure"]
)
def test_every_dialog_opens_on_its_first_field(user, action):
    def look(dialog):
        fields = [each for kind in (QLineEdit, Choice) for each in dialog.findChildren(kind) if each.isVisible()]
        corners = {each: each.mapTo(dialog, each.rect().topLeft()) for each in fields}
        assert dialog.focusWidget() is min(fields, key=lambda each: (corners[each].y(), corners[each].x()))
        dialog.reject()

    user.open(study_of(*gaussian_sample()))
    user.document.select([0])
    user.expect(look)
    user.trigger(action)


def test_a_prevalence_for_one_class_is_refused_plainly(user):
    user.open(study := class_edits.change_class(study_of(*gaussian_sample()), 1, used=False))
    user.expect("OK")
    user.choose(user.class_mix.sampling, "Yes")
    user.wait(lambda: user.messages and not QApplication.activeModalWidget())
    assert "two classes" in user.messages[0] and user.study is study


@pytest.mark.slow
def test_any_control_whose_edit_is_refused_says_so(user, monkeypatch):
    """An exception that escaped from one would fail the test."""

    def refuse(*arguments, **options):
        attempts.append(arguments[1])
        raise InputError("Not now.")

    user.open(study_of(*gaussian_sample(features=3)))
    user.results()
    user.document.select([0])
    attempts, told, parts = [], [], ("prior", "columns", "accuracy", "compare")
    for key in parts:
        user.show(key)  # a page that was first imported later would keep the stand-in for `ask`
    monkeypatch.setattr(Document, "apply", refuse)
    monkeypatch.setattr("bayesgui._gui.widgets.text.ask", lambda parent, text, **_: told.append(text))
    for key in parts:
        part = user.show(key)
        for choice in part.findChildren(Choice):
            choice.setCurrentIndex(choice.count() - 1)
            choice.activated.emit(choice.count() - 1)
        for box in part.findChildren(QCheckBox):
            box.click()
    for action in ("delete", "relabel", "unlabel", "include", "remove_class"):
        user.trigger(action)
    user.wait(lambda: len(told) >= len(attempts))
    assert len(set(attempts)) > 8 and set(told) <= {"Not now."}
    report_exception(user.window, InputError("From anywhere else."))
    assert told[-1] == "From anywhere else." and not any(
        each.isVisible() for each in user.window.findChildren(CrashDialog)
    )


def test_quitting_asks_before_ending_a_simulation(user):
    user.trigger("figure_one")
    user.expect("Cancel")
    assert not user.window.close() and "simulation" in user.messages[0] and user.pages.stopping.simulations.channel.busy


@pytest.mark.slow
def test_any_failure_of_autosave_is_shown_and_it_is_tried_again_unprompted(user, tmp_path, monkeypatch):
    def fail_once(study, path):
        monkeypatch.setattr(recovery, "save_study", save_study)
        raise RuntimeError("the disk hiccuped")

    monkeypatch.setattr(recovery, "save_study", fail_once)
    user.click((4, 4))
    user.wait(lambda: "the disk hiccuped" in user.window.status.currentMessage())
    user.wait(lambda: "works again" in user.window.status.currentMessage())


@pytest.mark.parametrize("name", ["x" * 300, "x" * 300 + ".bayes"])
def test_a_name_that_is_too_long_is_refused_plainly(user, tmp_path, name):
    user.pick_file(tmp_path / name)
    user.expect("OK")
    user.trigger("save_as")
    assert "could not be written" in user.messages[0]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_a_table_whose_name_is_not_utf_8_makes_a_study_that_saves(user, tmp_path):
    table = tmp_path / os.fsdecode(b"s\xe9rum.csv")
    table.write_text("IL6,group\n" + "".join(f"{at}.5,{'AB'[at % 2]}\n" for at in range(8)))
    user.expect("Import")
    user.window.files.open(table)
    user.pick_file(tmp_path / "study.bayes")
    user.trigger("save")
    assert load_study(tmp_path / "study.bayes").sources[0].name == "s\ufffdrum.csv"


@pytest.mark.parametrize("lock", ["", "4242\nbayesgui\nanother-computer\nfeed\nbeef\n"])
def test_a_copy_whose_lock_cannot_be_judged_is_offered_with_a_caution(user, tmp_path, lock):
    (folder := tmp_path / "home" / "recovery").mkdir(parents=True)
    copy = save_study(study_of(*gaussian_sample()), folder / "left.bayes")
    copy.with_suffix(".lock").write_text(lock)
    user.expect("Later", "Recover")
    user.trigger("recover")
    assert "open elsewhere" in user.messages[0] and copy.with_suffix(".lock").read_text() == lock
    user.trigger("recover")
    assert len(user.study.specimens) == 40 and user.window.isWindowModified() and not list(folder.glob("left.*"))


def test_the_lock_of_a_killed_program_is_cleared_and_a_running_ones_is_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("BAYESGUI_HOME", str(tmp_path))
    (folder := tmp_path / "recovery").mkdir()
    running = recovery.RecoveryCopy.claim(folder / "running.bayes")
    own = Path(running.lock.fileName())
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    own.with_stem("killed").write_text(own.read_text().replace(str(os.getpid()), str(ended.pid), 1))
    recovery.abandoned_copies()
    assert list(folder.rglob("*.lock")) == [own]
