from pathlib import Path

from making import gaussian_sample, study_of

import bayesgui
from bayesgui._fitting.sample import Sample
from bayesgui._study import edits


def test_only_one_step_reads_the_raw_values():
    package = Path(bayesgui.__file__).parent
    sources = [
        path
        for layer in ("_preparing", "_fitting", "_assessing", "_stopping", "_analysis", "_editing", "_presenting")
        for path in (package / layer).rglob("*.py")
    ]
    assert {path.name for path in sources if "specimens.values" in path.read_text("utf-8")} == {
        "inputs.py",
        "matrix.py",
        "measurements.py",
    }


def test_a_subject_is_all_its_columns_together_and_a_blank_is_no_subject():
    study = edits.set_text_column(study_of(*gaussian_sample(3)), "cage", ["A", "A", "B", "A", "", ""])
    study = edits.set_text_column(study, "mouse", ["1", "2", "1", "1", "", ""])
    assert Sample.of(study).subjects.tolist() == [0, 1, 2, 3, 4, 5]
    assert edits.configure(study, subject_columns=["cage", "mouse"]).subjects.tolist() == [0, 1, 2, 0, 4, 5]
