import jax
import numpy as np

import talweg
from support import compiling_nothing
from talweg.core import programs
from talweg.core.stream import SLOW, finish
from talweg.jobs import perform
from talweg.problems.network.plan import plan_of
from talweg.problems.network.training import Training
from talweg.problems.principal import DIRECTIONS, principal

BLOBS = {"network": "blobs", "steps": 30, "runs": ["adam"]}


def training(given):
    scene = talweg.load(given)
    return Training(plan_of(scene, scene.runs[0]))


def test_sliders_and_classic_rules_compile_nothing():
    talweg.run(BLOBS)
    network = {"dataset": "blobs", "size": 400, "noise": 0.1, "test_share": 0.3, "init_scale": 2}
    runs = ["sgd", {"optimizer": "rmsprop", "lr": 0.1, "dropout": 0.2, "l2": 0.1, "mixup": 1, "clip": 1}]
    with compiling_nothing():
        talweg.run({"network": network, "steps": 700, "seed": 3, "noise": 0.1, "batch_size": 25, "runs": runs})


def test_global_double_precision_changes_nothing(monkeypatch):
    single = finish(training(BLOBS).complete()).checkpoints
    monkeypatch.setattr(programs, "_programs", {})
    with jax.enable_x64(True):
        np.testing.assert_array_equal(finish(training(BLOBS).complete()).checkpoints, single)


def test_checkpoints_do_not_grow_with_the_steps():
    short, long = (finish(training({**BLOBS, "steps": steps}).complete()) for steps in (200, 20_000))
    assert long.steps[-1] == 20_000
    assert long.checkpoints.nbytes == short.checkpoints.nbytes


def test_jobs_announce_their_work_before_they_check_the_scene():
    for job in ("describe", "paths", "landscape", "predictions", "diagnostics", "line", "read_table"):
        assert next(perform(job, {"network": "no such data"}, {})) is SLOW


def test_the_principal_plane_is_that_of_a_singular_value_decomposition():
    random = np.random.default_rng(0)
    paths = random.standard_normal((4, 50, 300), np.float32).cumsum(axis=1)
    origin, axes = finish(principal(list(paths), random.standard_normal((DIRECTIONS, 300))))
    exact = np.linalg.svd(np.vstack(paths) - origin, full_matrices=False)[2][:2]
    np.testing.assert_allclose(np.abs(axes @ exact.T), np.eye(2), atol=0.01)
