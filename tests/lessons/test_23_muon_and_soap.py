"""Each claim of the lesson, on the errors that its charts show."""

from lesson_numbers import Says
from lesson_steps import scene
from talweg.core.stream import items
from talweg.jobs import perform

LESSON = "muon-and-soap"
says = Says(LESSON)


def errors(step):
    """For each run, [step, direction], the strongest first."""
    (message,) = items(perform("side", scene(LESSON, step).model_dump(), {"side": "modes"}))
    assert message["runs"][0]["strengths"][0] / message["runs"][0]["strengths"][-1] == says(1, "vary 100 times")
    return [run["values"].astype(float) for run in message["runs"]]


def test_gradient_descent_leaves_the_weakest_direction():
    (descent,) = errors(1)
    assert descent[-1, -1] / descent[0, -1] == says(1, "55% of that error")


def test_muon_takes_all_directions_at_one_pace_and_then_rattles():
    muon, descent = errors(2)
    fall = muon[0] - muon[20]
    assert 0.5 < fall[-1] / fall[0] < 2
    assert muon[-1].max() == muon[-1, -1]
    assert muon[-1, 0] > 1e-3 > descent[-1, 0]


def test_soap_learns_the_weakest_direction_and_adam_lags():
    soap, adam = errors(3)
    assert soap[-1, -1] < adam[-1, -1] / 2
