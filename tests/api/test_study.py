import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from making import gaussian_sample
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from bayesgui import InputError, Study, analyze
from bayesgui.__main__ import main
from bayesgui._api.options import OPTIONS
from bayesgui._cli.arguments import parse_arguments

QUICK = {"classifiers": ["obc"], "estimators": []}
X, Y = gaussian_sample(20, 3)


def frame(points=X, labels=Y, first_id=1):
    columns = dict(zip(("IL6", "CRP", "TNF"), (points + 10).T, strict=True))
    ids = [f"S{first_id + row}" for row in range(len(labels))]
    sexes = np.array(["F", "M"])[np.arange(len(labels)) % 2]
    return pd.DataFrame({"Sample": ids, **columns, "Sex": sexes, "Group": np.where(labels, "disease", "control")})


def command(capsys, *arguments):
    assert main(list(map(str, arguments))) == 0
    return capsys.readouterr().out


def test_every_flag_about_a_study_is_a_keyword():
    outputs = {"save", "report", "supplement", "calculator", "numbers", "figure", "json", "extras", "record_look"}
    others = {"file", "example", "command", "argv", "charts", "grid", "figure_name", "font"}
    assert set(vars(parse_arguments(["analyze", "table.csv"]))) - outputs - others == OPTIONS.keys() - {"split_at"}


@pytest.mark.slow
def test_flags_keywords_and_a_saved_study_give_the_same_numbers(tmp_path, capsys):
    frame().to_csv(table := tmp_path / "table.csv", index=False)
    flags = "--features IL6 CRP --classifiers obc lda --leading lda --estimators --cut-off youden --exclude S3 clotted"
    flags += " --subgroups Sex --panel one IL6 --cost disease control 2 --only TNF 8.. --seed 4 --prevalence 10%"
    printed = json.loads(command(capsys, "analyze", table, *flags.split(), "--json"))
    study = Study.open(table, features=["IL6", "CRP"]).with_options(
        classifiers=["obc", "lda"], leading="lda", estimators=[], cut_off="youden", exclude={"S3": "clotted"},
        subgroups=["Sex"], panels={"one": ["IL6"]}, costs={"disease": {"control": 2}}, only={"TNF": "8.."},
        random_state=4, prevalence=0.1,
    )  # fmt: skip
    assert study.analyze().to_dict() == printed
    assert printed["cut_off"]["probabilities_from"] == "lda"
    assert {"row": 4, "reason": "excluded: clotted"} in printed["skipped"]
    study.save(tmp_path / "study.bayes")
    assert json.loads(command(capsys, "analyze", tmp_path / "study.bayes", "--json")) == printed
    assert command(capsys, "analyze", tmp_path / "study.bayes").strip() in str(study.analyze())


@pytest.mark.parametrize(
    "shaped",
    [lambda table: table, lambda table: table.to_dict("list"), lambda table: table.set_index("Sample"),
     lambda table: table.set_axis(np.arange(100, 140)), lambda table: table.astype({"Group": "category"})],
)  # fmt: skip
def test_a_frame_gives_what_its_arrays_do(shaped):
    found = Study.open(shaped(frame()), **QUICK).analyze().to_dict()
    assert found["features"] == ["IL6", "CRP", "TNF"]
    assert found["classes"]["disease"]["mean"] == pytest.approx(10 + X[Y == 1].mean(axis=0))


@pytest.mark.slow
def test_a_study_never_changes():
    first = Study.open(frame(), **QUICK)
    later = first.with_options(cut_off="youden").lock().add(frame(*gaussian_sample(5, 3, seed=1), first_id=100))
    assert later.analyze().to_dict()["validation"]["n"] == 10
    assert later.unlock().analyze().to_dict()["classes"]["disease"]["n"] == 25
    assert first.analyze().to_dict()["cut_off"] is None
    assert later.with_options(lock=False, cut_off=None).analyze().to_dict()["cut_off"] is None


@pytest.mark.parametrize("options", [{"features": ["IL6"]}, {"exclude": {"S1": "why not"}}, {"leading": "lda"}])
def test_a_lock_refuses_an_option_and_names_the_way_out(options):
    with pytest.raises(InputError, match=r"locked.*`lock=False`"):
        Study.open(frame(), **QUICK, lock=True).with_options(**options)


def test_an_exclusion_can_be_taken_back():
    study = Study.open(frame(), **QUICK, exclude={"S1": "clotted", "row 2": "haemolysed"})
    assert [each["row"] for each in study.analyze().to_dict()["skipped"]] == [1, 2]
    assert [each["row"] for each in study.with_options(exclude={"S1": None}).analyze().to_dict()["skipped"]] == [2]


def test_a_table_can_be_read_again_with_its_options_kept():
    study = Study.open(frame(), **QUICK).with_options(prevalence=0.2).with_options(label="Sex")
    found = study.analyze().to_dict()
    assert list(found["classes"]) == ["F", "M"]
    assert found["diagnostics"]["prevalence"] == 0.2


def test_keywords_keep_the_form_that_arrays_give_them():
    test, subjects = gaussian_sample(6, 3, seed=2), np.arange(40) % 30
    table = frame().drop(columns=["Sex", "Sample"]).assign(Group=Y)
    options = {
        **QUICK,
        "subjects": subjects,
        "covariates": {"dose": np.arange(40.0) % 7},
        "test": (test[0] + 10, test[1]),
    }
    ours, theirs = Study.open(table, **options).analyze(), analyze(table.drop(columns="Group"), Y, **options)
    for key in ("classes", "validation", "covariates"):
        assert ours.to_dict()[key] == theirs.to_dict()[key]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"seed": 1}, "Did you mean 'random_state'"),
        ({"features": ["IL7"]}, "IL7"),
        ({"panels": ["IL6"]}, "dictionary"),
        ({"contrasts": ["disease"]}, "positive class and a negative"),
        ({"exclude": {"S99": "lost"}}, "no specimen 'S99'"),
        ({"leading": "forest"}, "forest"),
        ({"prevalence": 3}, "prevalence"),
    ],
)
def test_a_wrong_option_is_refused_in_words(options, said):
    with pytest.raises(InputError, match=said):
        Study.open(frame(), **options)


@pytest.mark.parametrize("source", [X, {"a": [1, 2], "b": [1]}, {}, None])
def test_what_is_no_table_is_refused(source):
    with pytest.raises(InputError):
        Study.open(source)


def test_known_specimens_that_differ_need_a_word():
    study, corrected = (
        Study.open(frame(), **QUICK),
        frame().assign(IL6=lambda table: table.IL6.mask(table.index == 0, 9)),
    )
    with pytest.raises(InputError, match="known_rows"):
        study.add(corrected)
    assert "updated 1" in study.add(corrected, known_rows="update").notes[-1]


def test_predictions_are_a_table():
    study, new = Study.open(frame(), **QUICK), frame(*gaussian_sample(2, 3, 6, seed=3), first_id=50)
    new.loc[0, "IL6"] = np.nan
    found = pd.DataFrame(study.predict(new.drop(columns="Group")))
    assert found.id.tolist() == ["S50", "S51", "S52", "S53"]
    np.testing.assert_allclose(found.probabilities_disease[1:], study.analyze().predict_proba(new.iloc[1:, 1:5])[:, 1])


def test_tables_have_real_numbers_under_the_keys_of_the_json():
    analysis = Study.open(frame(), **QUICK).analyze()
    markers, printed = pd.DataFrame(analysis.table("markers")), analysis.to_dict(["markers"])["markers"]
    assert markers.set_index("name").auc["CRP"] == pytest.approx(roc_auc_score(Y, X[:, 1]))
    assert markers[["interval_low", "interval_high"]].to_numpy().tolist() == [each["interval"] for each in printed]
    with pytest.raises(InputError, match="No panel has been named"):
        analysis.table("panels")


@pytest.mark.slow
def test_a_notebook_gets_a_figure_and_text_that_stays_text():
    analysis = Study.open(frame().rename(columns={"IL6": "<b>IL6"}), **QUICK).analyze()
    figure = analysis.figure("roc", "dots:CRP")
    assert isinstance(figure, Figure)
    assert "CRP" in [axes.get_ylabel() for axes in figure.axes]
    assert "&lt;b&gt;IL6" in analysis._repr_html_()
    assert "<b>" not in analysis._repr_html_()


@pytest.mark.slow
def test_pandas_is_not_needed():
    program = (
        "import sys; sys.modules['pandas'] = None; from bayesgui import Study\n"
        "study = Study.open({'x': [1, 2.5, 3, 2, 7, 8.5, 9, 6], 'Group': ['a'] * 4 + ['b'] * 4})\n"
        "print(study.analyze().table('markers')['auc'])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[1.0]"
