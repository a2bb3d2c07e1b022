import pytest

from bayesgui._study.positive_class import is_guess, positive_position


@pytest.mark.parametrize(
    "pair",
    [
        *("HC/AD", "Healthy control/Cancer", "Non-tumor/HCC", "Uninfected/Infected", "Survived/Died", "WT/KO", "0/1"),
        *("Survivor/Non-survivor", "Control/Non-small cell lung cancer", "healthyDonor/SLE", "CTRL_1/LPS", "No/Yes"),
        *("Good/Poor", "Vehicle/Drug", "Negative/Positive", "none/mild", "no cancer/cancer", "Normal/Abnormal"),
        *("Контроль/Рак", "对照/患者", "A/Case", "disease-free/relapse", "-/+", "NonDiabetic/Diabetic"),
    ],
)
def test_laboratories_names_for_controls_are_known_in_either_order(pair):
    control, case = pair.split("/")
    assert (positive_position([control, case], None), positive_position([case, control], None)) == (1, 0)
    assert not is_guess([control, case], None) and positive_position([control, case], control) == 0


@pytest.mark.parametrize("names", [["1", "2"], ["Группа А", "Группа Б"], ["甲", "乙"], ["control", "mild", "severe"]])
def test_names_that_do_not_tell_leave_a_guess(names):
    assert is_guess(names, None) and is_guess(names, "a class that has gone") and not is_guess(names, names[0])
