"""No study is lost, no sheet is counted twice, and no file for others names a person or a folder."""

import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgui import InputError, Study
from bayesgui.__main__ import main
from bayesgui._export.anonymity import anonymous
from bayesgui._formats.growing_sheet import LaterTable
from bayesgui._formats.importing import new_study
from bayesgui._formats.tables.reader import read_text
from bayesgui._storing.study_file import load_study

QUICK = {"classifiers": ["obc"], "estimators": []}


def sheet(size=40, seed=0, markers=2):
    ill = np.arange(size) % 2
    values = 10 + np.random.default_rng(seed).standard_normal((size, markers)) + 1.5 * ill[:, None]
    return pd.DataFrame(values.round(3)).add_prefix("M").assign(Group=np.where(ill, "disease", "control"))


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_another_study_is_kept_beside_the_one_that_replaces_it(tmp_path):
    Study.open(sheet()).save("s.bayes")
    before = (tmp_path / "s.bayes").read_bytes()
    with pytest.warns(UserWarning, match="kept beside it"):
        Study.open(sheet(seed=1)).save("s.bayes")
    assert [path.read_bytes() for path in tmp_path.glob("s (replaced*")] == [before]


def test_a_study_that_is_saved_over_itself_leaves_no_copy(tmp_path):
    Study.open(sheet()).save("s.bayes")
    Study.open(sheet()).save("s.bayes")
    study = Study.open("s.bayes")
    for cut_off in ("youden", "specificity=0.9"):
        study.with_options(cut_off=cut_off).save("s.bayes")
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("name", ["s.bayes", "s.xlsx"])
def test_a_study_is_never_replaced_by_another_kind_of_file(tmp_path, name):
    study = Study.open(sheet(), **QUICK).save("s.bayes")
    path = (tmp_path / "s.bayes").rename(name)
    assert main(["plan", "--stopping", "auc=0.7", "--expect", "auc=0.95", "--protocol", name]) == 2
    with pytest.raises(InputError):
        study.export(numbers=name)
    assert len(load_study(path).specimens) == 40


@pytest.mark.slow
def test_batches_that_are_added_at_once_all_arrive(tmp_path):
    Study.open(sheet(), **QUICK).save("s.bayes")
    for seed in (1, 2, 3):
        sheet(20, seed).to_csv(f"{seed}.csv", index=False)
    commands = [
        subprocess.Popen([sys.executable, "-m", "bayesgui", "add", "s.bayes", f"{seed}.csv"]) for seed in (1, 2, 3)
    ]
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert len(load_study(tmp_path / "s.bayes").specimens) == 100
    assert not list(tmp_path.glob("*replaced*"))


IDS = {
    "none": None,
    "padded": "{:03}".format,
    "plain": str,
    "prefixed": "S-{}".format,
    "renamed": "patient {}".format,
}


@pytest.mark.slow
@settings(max_examples=80)
@given(st.integers(0, 999), st.sampled_from(list(IDS)), st.sampled_from(list(IDS)), st.data())
def test_a_grown_sheet_is_never_counted_twice(seed, ids_before, ids_after, data):
    def read(frame, ids, numbers):
        return read_text((frame.assign(Sample=list(map(IDS[ids], numbers))) if IDS[ids] else frame).to_csv(index=False))

    whole = sheet(40, seed, data.draw(st.integers(2, 5)))
    study = new_study(read(whole[:30], ids_before, range(1, 31)), "first")
    later = whole.sample(frac=1, random_state=seed) if data.draw(st.booleans()) else whole
    numbers = range(1, 41) if data.draw(st.booleans()) else later.index + 1
    later = later.round(2) if data.draw(st.booleans()) else later
    added = LaterTable.of(study, read(later, ids_after, numbers), "later").added("keep")
    assert len(added.specimens) == 40
    assert np.sort(added.specimens.values[:, 0]) == pytest.approx(np.sort(whole.M0), abs=0.006)


def test_a_corrected_row_of_a_sorted_sheet_without_ids_is_a_difference_and_no_new_specimen():
    whole = sheet()
    study = new_study(read_text(whole[:30].to_csv(index=False)), "first")
    whole.loc[3, "M1"] = 12.345
    later = LaterTable.of(study, read_text(whole.sort_values("M0").to_csv(index=False)), "later")
    assert (later.new_rows, [difference.after for difference in later.differences]) == (10, ["12.345"])


@pytest.mark.slow
@given(st.integers(0, 999), st.integers(1, 3), st.integers(0, 2))
def test_a_new_batch_loses_no_specimen_to_values_that_agree_by_chance(seed, markers, decimals):
    first, second = (
        read_text(sheet(size, seed + size, markers).round(decimals).to_csv(index=False)) for size in (60, 20)
    )
    assert LaterTable.of(new_study(first, "first"), second, "later").new_rows == 20


def test_a_sheet_that_was_numbered_afresh_averages_no_two_specimens():
    whole = sheet()
    study = Study.open(whole[:30].assign(Sample=range(1, 31)), **QUICK)
    grown = study.add(whole[::-1].assign(Sample=range(1, 41)))
    assert sum(group["n"] for group in grown.analyze().to_dict()["classes"].values()) == 40


def with_people():
    people = sheet().loc[np.arange(80) // 2].reset_index(drop=True)
    return people.assign(
        M0=people.M0.mask(people.index < 2, 60.5) + people.index % 2 / 50,
        Sample=[f"Zzname{at // 2}_{at % 2 + 1}" for at in people.index],
        Surname=[f"Qqsurname{'abcdefgh'[at // 10]}" for at in people.index],
        Phone=[6155550100 + at * 37 % 91 for at in people.index],
        Reach=[f"zz{at}@example.org" for at in people.index],
        Remark="private remark",
    )


@pytest.mark.slow
def test_files_for_others_name_no_person_and_no_folder(tmp_path):
    (folder := tmp_path / "private folder").mkdir()
    with_people().to_csv(table := folder / "t.csv", index=False)
    files = (
        "--report",
        "r.html",
        "--supplement",
        str(folder / "s.html"),
        "--calculator",
        "c.xlsx",
        "--numbers",
        "n.xlsx",
    )
    flags = "--exclude", "Zzname7_1", "Zzname7_1 was haemolysed", "--save", "s.bayes", "--classifiers", "obc"
    assert main(["analyze", str(table), *files, *flags]) == 0

    def text_of(path):
        if path.suffix != ".xlsx":
            return path.read_text("utf-8")
        with zipfile.ZipFile(path) as book:
            return b"".join(map(book.read, book.namelist())).decode(errors="ignore")

    contacts, others = {"6155550", "@example.org", "private folder"}, {"Qqsurname", "private remark"}
    hidden = {name: {"Zzname", *contacts, *others} for name in ("r.html", "private folder/s.html", "c.xlsx")}
    for name, words in (hidden | {"n.xlsx": contacts | others, "s.bayes": contacts}).items():
        assert (name, [word for word in words if word in text_of(tmp_path / name)]) == (name, [])
    assert "row 16" in text_of(folder / "s.html")


def test_hiding_the_names_changes_no_number():
    named = Study.open(
        with_people(),
        **QUICK,
        validate_on={"Sample": [f"Zzname{at}_{well}" for at in range(30, 40) for well in (1, 2)]},
    )
    one, other = (study.analyze().to_dict() for study in (named, Study(anonymous(named._snapshot))))
    assert (one["diagnostics"], one["validation"]["counts"]) == (other["diagnostics"], other["validation"]["counts"])
    assert "Zzname" not in other["validation"]["specimens"]


def test_a_gene_that_is_named_like_a_contact_detail_is_kept():
    study = Study.open(sheet().rename(columns={"M0": "TEL", "M1": "ZIP"}), **QUICK)
    assert study.analyze().to_dict()["features"] == ["TEL", "ZIP"]
