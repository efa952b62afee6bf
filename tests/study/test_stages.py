import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as budget
from hypothesis import strategies as st

import punt_gui
from punt_gui import PuntError, Settings
from punt_gui.exploring.surface import RiskCoverageSurface
from punt_gui.study.json_value import JsonValue
from punt_gui.study.methods import directions, method_name
from punt_gui.study.outcome import Truth
from punt_gui.study.settings import Override
from tests.named import NamedWorld
from tests.oracle import answers_of

SCORERS = "blast", "random forest", "foldseek", "nn"
rhos = st.sampled_from([0, 0.001, 0.01, 0.1, 0.5, 1])


@st.composite
def named_settings(draw):
    stages = draw(st.lists(st.sampled_from(SCORERS), min_size=1, unique=True))
    return Settings(
        stages=stages,
        rho=[draw(rhos) for _ in stages],
        thresholds=draw(st.sampled_from(["class", "single", "shrunk"])),
        lra=draw(st.sets(st.sampled_from(SCORERS))),
        overrides=draw(st.sampled_from([(), (Override(stages[-1], "c03"),)])),
    )


@pytest.fixture(scope="module")
def study():
    return NamedWorld().study(*SCORERS)


@given(named_settings())
def test_each_row_goes_to_the_first_stage_that_would_answer_it_alone(study, settings):
    alone = [
        answers_of(punt_gui.evaluate(study, replace(settings, stages=(name,), rho=(rho,))))
        for name, rho in settings.rhos.items()
    ]
    expected = {name: next((each[name] for each in alone if each[name][0]), ("", "")) for name in alone[0]}
    outcome = punt_gui.evaluate(study, settings)
    assert answers_of(outcome) == expected
    assert outcome.answered_by == {name: sum(by == name for _, by in expected.values()) for name in settings.stages}


@budget(max_examples=25)
@given(named_settings(), st.booleans())
def test_every_point_of_a_curve_a_path_or_a_plane_is_an_evaluation(study, settings, balanced):
    surface = RiskCoverageSurface(study, settings, Truth.of(study), balanced)

    def measures(rho):
        outcome = surface.outcome(replace(settings, rho=rho))
        return (
            outcome.coverage,
            outcome.balanced_error if balanced else outcome.error,
            outcome.share_of("random forest"),
        )

    paths = [surface.path(settings, place) for place in range(len(settings.stages))]
    for curve in (surface.curve(settings.direction), *paths):
        for at in range(0, len(curve.coverage), 5):
            assert (curve.coverage[at], curve.error[at], curve.share[at]) == pytest.approx(measures(curve.rho_of(at)))
    plane = surface.plane(settings)
    cell = tuple(size // 2 for size in plane.error.shape)
    rho = (*(levels[at] for levels, at in zip(plane.grid.levels, cell, strict=True)), *settings.rho[2:])
    assert (plane.grid.coverage[cell], plane.error[cell]) == pytest.approx(measures(rho)[:2])


@given(named_settings())
def test_a_setting_comes_back_from_json(settings):
    assert Settings.from_json(JsonValue(json.loads(json.dumps(settings.to_json())))) == settings


def test_the_papers_terms_are_another_way_to_say_the_same():
    papers = Settings("svm-first", "single", 0.1, 0.2, "both")
    assert papers == Settings(stages=["svm", "nn"], thresholds="single", rho=[0.1, 0.2], lra=["svm", "nn"])
    assert (papers.direction, papers.rho1, papers.rho2) == ("svm-first", 0.1, 0.2)
    assert replace(replace(papers, direction="nn-only", rho1=0.3), direction="nn-first").rhos == {"nn": 0.3, "svm": 0.2}
    assert Settings(stages="a,b,c").rhos == {"a": 0, "b": 0, "c": 1}


def test_the_data_and_not_the_name_say_what_a_scorer_is():
    world = NamedWorld()
    study = world.study("nn", "svm")
    assert (study.nn.pairwise, study.svm.pairwise) == (False, True)
    renamed = replace(study, scorers={"fused": study.nn, "hits": study.svm})
    one = punt_gui.evaluate(study, Settings("nn-first", rho1=0.01, lra="nn"))
    other = punt_gui.evaluate(renamed, Settings(stages=["fused", "hits"], rho=[0.01], lra="fused"))
    assert np.array_equal(one.decisions.predicted, other.decisions.predicted)


def test_methods_go_by_the_users_names(study):
    assert [method_name(way) for way in directions(study)][:3] == [
        "blast → random forest → foldseek → NN",
        "NN → foldseek → random forest → blast",
        "blast alone",
    ]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"stages": []}, "at least one stage"),
        ({"stages": ["blast", "blast"]}, "given twice"),
        ({"stages": ["a=b"]}, "cannot be named"),
        ({"stages": ["blast", "nn", "foldseek"], "rho": [0, 0, 2]}, "rho3 must be from 0 to 1"),
        ({"stages": ["blast", "hmmer"]}, "no hmmer scores.*blast, random forest"),
    ],
)
def test_bad_stages_are_refused(study, given, cause):
    with pytest.raises(PuntError, match=cause):
        punt_gui.evaluate(study, Settings(**given))
