"""A notebook user's own JAX settings neither reach Talweg nor are changed by it."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np

import talweg

SURFACE = {
    "surface": {"formula": "log(x) + y^2"},
    "start": [1, 1],
    "steps": 30,
    "runs": [{"optimizer": "sgd", "lr": 1}],
}
NETWORK = {"network": {"dataset": "moons"}, "steps": 5, "runs": [{"optimizer": "sgd", "dropout": 0.2}]}
SETTINGS = {
    "jax_debug_nans": True,
    "jax_debug_infs": True,
    "jax_disable_jit": True,
    "jax_numpy_rank_promotion": "raise",
    "jax_numpy_dtype_promotion": "strict",
    "jax_transfer_guard": "disallow",
    "jax_default_prng_impl": "rbg",
    "jax_legacy_prng_key": "error",
    "jax_enable_x64": True,
}
# A second CPU device stands in for the user's GPU.
NOTEBOOK = """
import asyncio, json, sys, jax
settings, surface, network = json.loads(sys.argv[1])
jax.config.update("jax_num_cpu_devices", 2)
settings["jax_default_device"] = theirs = jax.devices()[1]
for name, value in settings.items():
    jax.config.update(name, value)

import talweg
results = [talweg.run(scene) for scene in (surface, network)]
talweg.basins(surface, resolution=2)
results[0].figure()
results[0]._repr_html_()
talweg.Scene(surface={"formula": "1/x + y"})

from talweg.jobs import perform
from talweg.server.scheduler import Scheduler
async def serve():
    return [kind async for piece in Scheduler().slices(perform("floor", surface, {}), lambda sent: sent["type"])
            for kind in piece.output]
assert asyncio.run(serve()) == ["floor", "done"]

assert {device for array in jax.live_arrays() for device in array.devices()} == {jax.devices()[0]}
assert {name: jax.config.values[name] for name in settings} == settings
print(json.dumps([result.runs[0].loss.tolist() for result in results]))
"""


def test_every_way_in_gives_the_same_numbers_under_strict_settings():
    argv = [sys.executable, "-c", NOTEBOOK, json.dumps([SETTINGS, SURFACE, NETWORK])]
    done = subprocess.run(argv, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-4000:]
    for scene, loss in zip((SURFACE, NETWORK), json.loads(done.stdout), strict=True):
        np.testing.assert_array_equal(loss, talweg.run(scene).runs[0].loss)


def test_the_command_never_opens_a_gpu():
    argv = [sys.executable, "-m", "talweg", "run", json.dumps(SURFACE)]
    subprocess.run(argv, env={**os.environ, "JAX_PLATFORMS": "cuda"}, capture_output=True, check=True)


def test_public_functions_can_be_sent_to_a_process_pool():
    assert pickle.loads(pickle.dumps(talweg.run)) is talweg.run
