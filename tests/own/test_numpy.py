"""A NumPy rule as a run's optimizer: its config, its errors, its maps, and the command."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest

import talweg
from support import command, run_one
from talweg.api.scenes import problem_of
from talweg.core.stream import Slow, items
from talweg.jobs import perform

MOONS = {"network": {"dataset": "moons", "hidden": [4]}, "steps": 120}


def momentum(w, dw, config=None):
    """In place, as students write it."""
    config.setdefault("learning_rate", 0.01)
    config.setdefault("momentum", 0.9)
    config["calls"] = config.get("calls", 0) + 1
    velocity = config.setdefault("velocity", np.zeros_like(w))
    velocity *= config["momentum"]
    velocity += dw
    dw *= 0
    w -= config["learning_rate"] * velocity
    return w, config


def breaks(w, dw, config, at=5):
    config["t"] = config.get("t", 0) + 1
    if config["t"] == at:
        raise KeyError("velocity")
    return w - config["learning_rate"] * dw, config


def test_each_run_and_each_array_has_its_own_copies():
    settings = [{"lr": 0.001, "momentum": 0.5}, {"lr": 0.0003, "momentum": 0.9}]
    runs = [{"optimizer": each, **own} for each in (momentum, "momentum") for own in settings]
    for scene, name, within in (({"surface": "rosenbrock", "steps": 1500}, "path", 1e-10), (MOONS, "loss", 1e-5)):
        found = [getattr(run, name) for run in talweg.run(scene | {"runs": runs}).runs]
        np.testing.assert_allclose(found[:2], found[2:], atol=within)


def test_on_a_network_it_meets_the_regularisers_and_no_ensemble():
    options = {"lr": 0.05, "dropout": 0.2, "max_norm": 0.8, "schedule": "cosine", "freeze": 1, "freeze_rate": 0.5}
    own, built_in = talweg.run(
        MOONS | {"runs": [{"optimizer": each, **options} for each in (momentum, "momentum")]}
    ).runs
    for name in ("step", "test_loss", "lr", "evaluations"):
        np.testing.assert_allclose(getattr(own, name), getattr(built_in, name), atol=1e-5)
    problem = problem_of(MOONS | {"runs": [momentum]})
    assert "ensemble" not in [option.name for option in problem.offered(problem.scene.runs[0])]
    with pytest.raises(ValueError, match="trains one network"):
        talweg.run(MOONS | {"runs": [{"optimizer": momentum, "ensemble": 3}]})


def test_settings_become_sliders_and_state_does_not(caplog):
    def copying(w, dw, config, damping=0.25):
        config = {"decay": 0.99, "t": 0, "clip": 2.0} | config
        return w - (config["learning_rate"] * config["gain"] * damping / config["clip"]) * dw, config | {
            "t": config["t"] + 1
        }

    def sliders(run):
        options = talweg.load({"surface": "bowl", "runs": [run]}).runs[0].options
        return dict(list(options.items())[: list(options).index("schedule")])

    assert sliders(momentum) == {"lr": 0.01, "momentum": 0.9}
    run = {"optimizer": copying, "learning_rate": 1, "gain": 4}
    assert sliders(run) == {"lr": 1, "decay": 0.99, "own_clip": 2, "damping": 0.25, "gain": 4}
    assert run_one("bowl", start=[1, 2], steps=1, **run | {"clip": 4}).path[1].tolist() == [0.75, 1.5]
    assert caplog.messages == []
    sliders(run | {"gian": 1})
    assert caplog.messages == ["Note: copying does not seem to read config['gian']."]


def test_a_rule_that_is_defined_anew_is_run_anew():
    factor = [1]

    def rule(w, dw, config):
        return w - factor[0] * config["learning_rate"] * dw, config

    first = talweg.run(MOONS | {"runs": [rule]}).runs[0]
    factor[0] = 0
    assert talweg.run(MOONS | {"runs": [rule]}).runs[0].loss[-1] == first.loss[0] != first.loss[-1]


def test_random_numbers_follow_the_scenes_seed_and_leave_the_users_alone():
    def wander(w, dw, config):
        return w + np.random.standard_normal(2) + random.random(), config

    before = np.random.get_state()[1].tolist(), np.random.get_state()[2], random.getstate()
    runs = [wander, {"optimizer": wander, "lr": 1}, {"optimizer": wander, "seed": 8}]
    first, second, other = talweg.run({"surface": "bowl", "start": [0, 0], "steps": 1500, "seed": 7, "runs": runs}).runs
    assert (np.random.get_state()[1].tolist(), np.random.get_state()[2], random.getstate()) == before
    python = random.Random(7)
    steps = np.random.RandomState(7).standard_normal((1500, 2)) + [[python.random()] for _ in range(1500)]
    np.testing.assert_allclose([first.path[1:], second.path[1:]], [steps.cumsum(axis=0)] * 2)
    assert other.path[1, 0] != first.path[1, 0]
    assert len(talweg.cloud({"surface": "bowl", "steps": 3, "runs": [wander]}, 3).seeds) == 3


@pytest.mark.parametrize("scene", [{"surface": "bowl"}, {"surface": {"formula": "x^2"}}, MOONS])
def test_an_error_ends_its_own_run_and_shows_its_line(scene, caplog):
    runs = [*({"optimizer": breaks, "lr": 0.01, "at": at} for at in (1, 2, 110, 121)), {"optimizer": "sgd", "lr": 0.01}]
    result = talweg.run(scene | {"steps": 120, "runs": runs})
    *failed, whole, built_in = result.runs
    line = breaks.__code__.co_firstlineno + 3
    told = f"test_numpy.py, line {line}, in breaks\n    raise KeyError(\"velocity\")\nKeyError: 'velocity'"
    assert [(run.status, run.steps, run.error) for run in failed] == [("failed", steps, told) for steps in (0, 1, 109)]
    assert failed[1].loss == pytest.approx(built_in.loss[:2])
    assert (whole.error, whole.steps, whole.loss[-1]) == (None, 120, pytest.approx(built_in.loss[-1]))
    assert f"failed at step 110: {told}" in caplog.text
    assert json.loads(result.to_json())["runs"][0]["error"] == told


@pytest.mark.parametrize(
    ("rule", "remedy"),
    [
        (lambda w, dw, config: w - dw, "It must return (next_w, config)"),
        (lambda w, dw, config: (None, config), "next_w that it returns is None"),
        (lambda w, dw, config: (w[0], config), "has the shape ()"),
        (lambda w, dw, config: sys.exit(3), "SystemExit: 3"),
    ],
)
def test_a_rule_that_gives_the_wrong_thing_is_told_so(rule, remedy):
    error = run_one("bowl", rule).error
    assert error.startswith(f"test_numpy.py, line {rule.__code__.co_firstlineno}")
    assert remedy in error


def answers(job, scene, **ask):
    return list(items(perform(job, talweg.load(scene).model_dump(exclude_none=True), ask)))


def test_the_step_view_shows_the_step_that_it_took():
    for surface, start in (("rosenbrock", [-1.2, 1]), ({"formula": "x^2"}, [3.0])):
        runs = [{"optimizer": each, "lr": 1e-4, "momentum": 0.9} for each in (momentum, "momentum")]
        scene = {"surface": surface, "start": start, "steps": 1100, "noise": 0.1, "runs": runs}
        for done in (0, 7, 1024):
            own, built_in = (answers("step", scene, run=run, done=done)[0]["arrays"] for run in (0, 1))
            for name in ("from", "step", "g", "cut"):
                np.testing.assert_allclose(own[name], built_in[name], atol=1e-9)


def test_maps_equal_the_built_in_rules_within_a_budget_that_leaves_the_others_fine():
    runs = [{"optimizer": each, "lr": 0.003, "momentum": 0.5} for each in (momentum, "momentum")]
    scene = {"surface": "himmelblau", "steps": 150, "runs": runs}
    own, built_in = talweg.basins(scene, 5).runs
    assert (own.minimum.tolist(), own.steps.tolist()) == (built_in.minimum.tolist(), built_in.steps.tolist())
    own, built_in = (talweg.hypermap(scene, run, [{"option": "lr", "range": [1e-4, 1]}], 9) for run in (0, 1))
    assert own.status.tolist() == built_in.status.tolist()
    with pytest.raises(ValueError, match="resolution: 1024 is too much work"):
        talweg.basins(scene, 1024)

    stream = perform("basins", talweg.load(scene | {"steps": 1000}).model_dump(exclude_none=True), {"resolution": 64})
    messages = items(stream)
    assert [tile["size"] for tile in next(messages)["coarse"]] == [3, 64]
    tile = next(messages)
    assert (tile["run"], tile["size"]) == (0, 12)
    assert 0 < tile["progress"] < 0.1
    stream.close()


def test_a_curves_maps_come_with_their_progress():
    scene = {"surface": {"formula": "x^4 - 3x^2 + x"}, "steps": 45}
    runs = [{"optimizer": each, "lr": 0.02, "momentum": 0.5} for each in (momentum, "momentum")]
    messages = answers("strips", scene | {"runs": runs})
    own, built_in = messages[-1]["strips"]
    # Whether a run has come to rest goes by its last step here, and by the next one there.
    assert np.mean(own["outcome"] == built_in["outcome"]) > 0.98
    assert {0, 1} <= {*own["outcome"]}
    assert [message["progress"] for message in messages[:2]] == [0.02, 0.04]
    first = next(
        items(perform("orbits", talweg.load(scene | {"runs": runs}).model_dump(exclude_none=True), {"rates": [0, 1]}))
    )
    assert 0 < first["progress"] < 0.1


def test_the_fair_race_gives_it_the_same_trials_as_the_others():
    runs = [{"optimizer": each, "lr": 1e-4, "momentum": 0.5} for each in (momentum, "momentum")]
    scene = {"surface": "bowl", "steps": 20, "runs": [*runs, {"optimizer": breaks}]}
    *progress, tuned = answers("tune", scene)
    own, built_in, broken = (run["options"] for run in tuned["runs"])
    assert own["lr"] == pytest.approx(built_in["lr"], rel=0.2)
    assert (broken, tuned["trials"]) == ({}, 130)
    shares = [message["progress"] for message in progress]
    assert shares == sorted(shares)
    assert len(shares) > 50


def test_a_request_can_be_stopped_between_steps_and_the_compiled_runs_come_first():
    calls = []

    def counted(w, dw, config):
        calls.append(w)
        return w, config

    scene = talweg.load({"surface": "bowl", "steps": 100_000, "runs": [counted, "sgd"]}).model_dump(exclude_none=True)
    for _ in range(2):
        calls.clear()
        stream = perform("paths", scene, {})
        first = next(stream)
        next(part for part in stream if not isinstance(part, Slow) and part["run"] == 0)
        stream.close()
    assert first["run"] == 1
    assert 0 < len(calls) <= 1024


def test_the_command_prints_the_other_runs_and_the_line(tmp_path):
    (plugin := tmp_path / "mine.py").write_text(
        "import talweg\ndef rule(w, dw, config):\n    return w - rate * dw, config\ntalweg.add_optimizer('mine', rule)"
    )
    done = command("run", json.dumps({"surface": "bowl", "runs": ["mine", "sgd"]}), "--plugin", plugin)
    assert [run["status"] for run in json.loads(done.stdout)["runs"]] == ["failed", "converged"]
    assert (done.returncode, done.stderr.splitlines()[1]) == (1, "    return w - rate * dw, config")


def test_pytorch_is_never_imported_for_it():
    code = "import sys, talweg; talweg.load({'surface': 'bowl', 'runs': [lambda w, dw, c: (w, c)]})"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)
