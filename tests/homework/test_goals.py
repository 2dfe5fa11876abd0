"""A goal's verdict, in Python and as the page has it."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

import talweg
from javascript_engine import javascript_engine
from talweg.analysis.verdict import NUMBERS, SERIES, best_run, judged

# Each step halves the distance, which starts at 5. So the loss is 12.5 / 4ᵗ.
HALVING = {"surface": "bowl", "start": [-4, 3], "steps": 30, "runs": [{"optimizer": "sgd", "lr": 0.5}]}
MOONS = {"network": "moons", "steps": 100, "runs": ["adam"]}


def verdict(scene, **goal):
    result = talweg.run({**scene, "goal": goal})
    found = best_run(result.scene, result.runs)[1]
    assert result.passed is found.is_met is json.loads(result.to_json())["passed"]
    return found


def test_a_loss_or_a_minimum_within_a_budget():
    assert talweg.run(HALVING).passed is None
    assert verdict(HALVING, loss=1e-3, within=7) == (True, 7, 7, pytest.approx(12.5 / 4**7))
    assert verdict(HALVING, loss=1e-3, within=6) == (False, 7, 6, pytest.approx(12.5 / 4**6))
    assert verdict(HALVING, minimum=[0, 0], within=6)[:2] == (True, 6)
    assert talweg.run({**HALVING, "runs": [{"path": [[-4, 3], [0, 0]]}], "goal": {"loss": 1}}).passed is False
    assert not verdict(HALVING, minimum=[0, 0], radius=0.01, within=6).is_met


@pytest.mark.parametrize(("formula", "start"), [("x^2/2", [5]), ("f(x, y, z) = (x^2 + y^2 + z^2)/2", [0, 3, 4])])
def test_in_any_dimension(formula, start):
    scene = {**HALVING, "surface": {"formula": formula}, "start": start}
    assert verdict(scene, minimum=[0] * len(start), within=6) == (True, 6, 6, pytest.approx(5 / 64))


def test_passing_through_is_not_staying_and_trials_count():
    swinging = {**HALVING, "runs": [{"optimizer": "momentum", "lr": 0.5, "momentum": 0.9}]}
    loss = talweg.run(swinging).runs[0].loss
    assert verdict(swinging, loss=0.1, within=10).is_met
    assert verdict(swinging, loss=0.1, within=10, stay=True)[::3] == (False, loss[10:].max())
    assert verdict(swinging, loss=2, stay=True)[:3] == (True, np.flatnonzero(loss > 2)[-1] + 1, 30)
    blowing_up = {**HALVING, "runs": [{"optimizer": "sgd", "lr": 1e9}]}
    assert not verdict(blowing_up, loss=1e300, stay=True).is_met
    searching = {**HALVING, "runs": [{"optimizer": "sgd", "lr": 8, "line_search": "armijo"}]}
    assert verdict(searching, loss=0, within=1).is_met
    assert not verdict(searching, loss=0, within=1, counting="evaluations").is_met


def test_a_network_meets_the_very_accuracy_that_it_shows():
    [run] = talweg.run(MOONS).runs
    best = round(run.test_accuracy.max(), 2)
    assert verdict(MOONS, test_accuracy=best)[:2] == (True, run.step[run.test_accuracy.argmax()])
    assert not verdict(MOONS, test_accuracy=best, within=1).is_met
    assert verdict(MOONS, test_loss=0, stay=True).reached == run.test_loss[-1]


def test_a_goal_sets_the_steps_and_the_chart_that_the_scene_leaves_open():
    assert talweg.load({"surface": "bowl", "goal": {"loss": 0, "within": 5000}}).steps == 5000
    scene = talweg.load({**MOONS, "goal": {"test_accuracy": 0.9}})
    assert scene.view.network.quantity == "accuracy"
    assert talweg.load(talweg.link(scene)) == scene


@pytest.mark.parametrize(
    ("scene", "goal", "words"),
    [
        (HALVING, {"within": 5}, "goal: give exactly one of"),
        (HALVING, {"loss": 1, "minimum": [0, 0]}, "goal: give exactly one of"),
        (HALVING, {"los": 1}, "Did you mean 'loss'"),
        (HALVING, {"test_accuracy": 0.9}, "goal.test_accuracy: this problem has none"),
        (HALVING, {"minimum": [0]}, "give 2 coordinates"),
        (HALVING, {"loss": 1, "free": ["strat"]}, "goal.free[0]: unknown setting 'strat'. Did you mean 'start'"),
        (HALVING, {"loss": 1, "free": ["surface.name"]}, "unknown setting"),
        (MOONS, {"test_accuracy": 95}, "goal.test_accuracy"),
        (MOONS, {"minimum": [0, 0]}, "this problem has none"),
        ({"network": {"dataset": "moons", "test_share": 0}}, {"test_loss": 1}, "this problem has none"),
    ],
)
def test_a_bad_goal_is_refused(scene, goal, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        talweg.load({**scene, "goal": goal})


def test_the_pages_copy_judges_as_python_does():
    """If it does not, run tools/generate_verdict.py."""
    text = (Path(__file__).parents[2] / "frontend/src/translated.js").read_text(encoding="utf-8")
    carried = dict(re.findall(r"^export const (\w+) = (.*);$", text, re.MULTILINE))
    random, cases = np.random.default_rng(0), []
    for _ in range(200):
        rows = int(random.integers(1, 30))
        series = {name: random.random(rows) for name in SERIES} | {"evaluations": 3.0 * np.arange(rows)}
        series["step"] = np.arange(rows) ** 2.0
        series |= {name: np.full(rows, np.nan) for name in ("step", "average_loss") if random.random() < 0.5}
        goal = dict.fromkeys(NUMBERS, np.nan) | {random.choice(NUMBERS[:4]): random.random()}
        goal |= {"within": random.choice([np.nan, 0, 7, 20]), "stay": random.integers(2)}
        goal["counts_evaluations"] = random.integers(2)
        flags = {"has_ended": float(random.random() < 0.8), "is_lost": float(random.random() < 0.1)}
        cases.append({"goal": {name: np.float64(value) for name, value in goal.items()}, "series": series, **flags})
    expected = [[float(each) for each in judged(**case)] for case in cases]
    given = json.dumps([case | {"rows": len(case["series"]["loss"])} for case in cases], default=np.ndarray.tolist)
    with javascript_engine() as engine:
        program = f"() => [Float64Array.from({given}.map({carried['judged']}).flatMap(Object.values))]"
        [[found]] = engine.call(program, [])
    np.testing.assert_array_equal(found.reshape(-1, 4), expected)
    assert 0.2 < np.mean(expected, axis=0)[0] < 0.8
