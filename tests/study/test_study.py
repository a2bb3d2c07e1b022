import dataclasses
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st
from making import gaussian_sample, study_of

from bayesgui._fitting.sample import Sample
from bayesgui._study import edits
from bayesgui._study.records import Source
from bayesgui._study.specimens import Origin
from bayesgui._study.study import ReportChoices, Study


def test_text_columns_follow_their_specimens():
    study = edits.set_text_column(study_of(*gaussian_sample(2)), "patient", ["a", "b", "c", "d"])
    study = edits.add_points(edits.delete(study, [1]), [0], [[1.0]], 0, Origin.TYPED)
    assert study.specimens.text("patient").tolist() == ["a", "c", "d", ""]


def test_whatever_reaches_a_worker_makes_results_stale_and_nothing_else_does():
    study = Study.empty()
    for each in dataclasses.fields(Study):
        other = replace(study, **{each.name: (changed := object())})
        assert other.analyses_like(study) == (getattr(other.for_analysis(), each.name) is not changed)
    assert edits.record(study, report=ReportChoices("A title")).analyses_like(study)
    assert not replace(study, sources=(Source("a.csv"),)).analyses_like(study)


ROUTES = st.one_of(
    st.tuples(st.sampled_from([edits.select_top, edits.keep_best]), st.integers(1, 9)),
    st.tuples(
        st.just(edits.use_features), subsets := st.lists(st.integers(0, 29), min_size=1, max_size=9, unique=True)
    ),
    st.tuples(st.just(edits.pick_features), subsets, st.booleans()),
)


@given(st.booleans(), st.lists(ROUTES, max_size=4))
def test_any_route_to_fewer_features_remembers_all_that_were_looked_at(picked, steps):
    study = study_of(*gaussian_sample(5, 30))
    study = edits.pick_features(study, range(10), seeing_ranks=True) if picked else edits.select_top(study, 10)
    for edit, *arguments in steps:
        study = edit(study, *arguments)
    assert len(Sample.of(study).ranks.candidates) == 30


def test_features_chosen_beforehand_need_no_correction():
    study = edits.pick_features(study_of(*gaussian_sample(5, 30)), [3, 4], seeing_ranks=False)
    assert Sample.of(study).ranks is None
    assert Sample.of(edits.select_top(study, 1)).ranks.candidates.tolist() == [3, 4]
