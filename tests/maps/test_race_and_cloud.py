import json

import numpy as np
import pytest

import talweg
from talweg.analysis.tuning import choose
from talweg.api.scenes import problem_of
from talweg.core.stream import finish
from talweg.problems.sweep import Trials


@pytest.mark.parametrize("scale", [1e-4, 1, 1e8])
def test_a_typed_formula_gets_its_best_rate(scale):
    surface = {"formula": "a (x^2 + 9 y^2)", "params": {"a": scale}}
    race = talweg.tune({"surface": surface, "start": [2, 2], "steps": 30, "runs": ["sgd"]})
    # The loss at step 27, where the last tenth begins, is
    # 4 (1 - 2η)^54 + 36 (1 - 18η)^54, at the worst of η and its neighbours.
    rates = np.geomspace(0.05, 0.12, 1000)
    tried = np.outer(rates, [1 / 1.1, 1, 1.1])
    worst = (4 * (1 - 2 * tried) ** 54 + 36 * (1 - 18 * tried) ** 54).max(axis=1)
    assert race.scene.runs[0].lr * scale == pytest.approx(rates[worst.argmin()], rel=0.015)
    assert "1,536 trials of 30 gradient evaluations" in race.budget


@pytest.mark.parametrize(
    ("loss", "evaluations", "in_sight", "winner"),
    [
        ([[1e-9, 5], [1, 2]], 1, True, 1),
        ([[1, 1], [1.005, 1]], [[5, 90], [20, 20]], True, 1),
        ([[1, 1], [2, 2]], 1, [[True, False], [True, True]], 1),
        ([[2, np.inf], [1, np.nan]], 1, True, 1),
        ([[1, 1], [1, 1]], 1, True, 0),
        ([[1, 1], [np.inf, 1]], 1, [[False, True], [True, True]], None),
    ],
    ids=["luck", "evaluations", "sight", "all on the brink", "a tie", "all fail"],
)
def test_the_choice_among_trials(loss, evaluations, in_sight, winner):
    assert choose(Trials(*np.broadcast_arrays(loss, evaluations, in_sight))) == winner


def test_tuned_paths_stay_in_sight_and_survive_a_nudge():
    scene = talweg.tune({"surface": "valley", "runs": ["momentum", "rmsprop"]}).scene.model_dump()
    for factor in (0.93, 1, 1.07):
        for run in talweg.run({**scene, "runs": [{**run, "lr": factor * run["lr"]} for run in scene["runs"]]}).runs:
            assert (np.abs(run.path) <= [5.5, 4.4]).all()
            assert run.loss[-1] < 1e-9


def test_on_a_saddle_tuning_hastens_the_way_down():
    scene = {"surface": "saddle", "runs": ["sgd", "rmsprop"]}
    for old, new in zip(talweg.run(scene).runs, talweg.run(talweg.tune(scene).scene).runs, strict=True):
        # The lowest loss in view is -4.
        assert 0 < np.argmax(new.loss < -4) < np.argmax(old.loss < -4)
        assert new.loss[-1] < old.loss[-1]
        assert np.abs(new.path[np.argmax(new.loss < -4)]).max() < 3.2


def test_a_line_search_pays_for_its_trials():
    scene = talweg.load({"surface": "rosenbrock", "steps": 30, "runs": ["bfgs"]})
    attempt = problem_of(scene).sweep(scene.runs[0], ("lr",)).trials
    run = talweg.run(scene).runs[0]
    paid_for = run.loss[run.evaluations <= 27][-1]
    assert finish(attempt(np.array([[1.0]]))).loss == pytest.approx([paid_for])
    assert paid_for > 10 * run.loss[-1]


def test_the_result_is_taken_as_a_scene():
    race = talweg.tune({"surface": "saddle", "runs": ["sgd"]})
    assert talweg.run(race).scene == talweg.load(race) == talweg.load(talweg.link(race)) == race.scene
    assert talweg.load({**race, "steps": 5}).runs == race.scene.runs
    assert json.loads(race.to_json())["runs"][0]["options"] == {"lr": race.scene.runs[0].lr}


def test_the_tuned_scene_repeats_its_best_trials_and_beats_the_defaults():
    scene = talweg.load({"surface": "rosenbrock", "steps": 200, "runs": ["momentum", "adam"]})
    before, race = talweg.run(scene).runs, talweg.tune(scene)
    for old, new, trial in zip(before, talweg.run(race.scene).runs, race.runs, strict=True):
        assert new.loss[-1] < old.loss[-1] / 10
        assert (new.status, new.loss[-1]) == (trial["status"], pytest.approx(trial["loss"], rel=1e-3, abs=1e-12))
    assert scene.runs[0].momentum == 0.9


def test_a_run_that_always_fails_is_left_alone():
    scene = talweg.load({"surface": {"formula": "sqrt(x) + y^2"}, "start": [-1, 1], "runs": ["sgd"]})
    race = talweg.tune(scene)
    assert (race.scene, race.runs[0]["options"], race.runs[0]["status"]) == (scene, {}, "undefined")


def test_a_copy_is_the_single_run_with_its_seed():
    scene = {"surface": "himmelblau", "noise": 20, "seed": 2**32 - 2, "steps": 1500, "runs": ["momentum"]}
    cloud = talweg.cloud(scene, 40)
    assert cloud.seeds[:3].tolist() == [2**32 - 2, 2**32 - 1, 0]
    for copy in (0, 2, 39):
        single = talweg.run({**scene, "seed": int(cloud.seeds[copy])}).runs[0]
        np.testing.assert_array_equal(cloud.runs[0].path[copy], single.path[cloud.frames])
        assert cloud.runs[0].status[copy] == single.status


def test_the_bands_match_the_stationary_law_of_noisy_descent():
    lr, noise = 0.1, 0.5
    scene = {"surface": {"formula": "x^2 + y^2"}, "noise": noise, "steps": 250}
    cloud = talweg.cloud({**scene, "runs": [{"optimizer": "sgd", "lr": lr}]}, 400)
    # Each coordinate is normal, so the loss is exponential.
    variance = (lr * noise) ** 2 / (1 - (1 - 2 * lr) ** 2)
    expected = -2 * variance * np.log(1 - np.array(cloud.quantiles))
    np.testing.assert_allclose(cloud.runs[0].bands[:, 100:].mean(axis=1), expected, rtol=0.08)
    assert cloud.runs[0].shares[0] == {"code": 0, "minimum": 0, "status": None, "share": pytest.approx(1, abs=0.02)}


def test_copies_that_jitter_along_a_valley_are_not_at_its_minimum():
    run = talweg.cloud({"surface": "rosenbrock", "noise": 20, "runs": ["sgd"]}, 60).runs[0]
    away = np.linalg.norm(run.end - 1, axis=1)
    assert np.median(away) > 1
    assert (away[run.minimum == 0] < 0.6).all()
    assert np.mean(run.status == "hovering") < 0.1


def test_diverged_copies_count_in_the_bands():
    scene = {"surface": {"formula": "x^2 + y^2"}, "noise": 1, "runs": [{"optimizer": "sgd", "lr": 2}]}
    run = talweg.cloud(scene, 5).runs[0]
    assert np.isposinf(run.bands[:, -1]).all()
    assert np.isnan(run.path[:, -1]).all()


def test_a_cloud_needs_something_random():
    with pytest.raises(ValueError, match='Set "noise" above 0'):
        talweg.cloud({"surface": "himmelblau"})
