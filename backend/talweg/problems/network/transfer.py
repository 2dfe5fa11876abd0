"""Transfer learning: hidden layers that were first trained on another data set."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import jax
import numpy as np
import optax

from talweg.core.errors import SceneError
from talweg.core.stream import SLOW, Work
from talweg.core.tracing import cached, xp
from talweg.problems.network.compiling import compiled, floats, integers
from talweg.problems.network.data import Data
from talweg.problems.network.datasets import DATASETS
from talweg.problems.network.losses import data_loss, losses_for
from talweg.problems.network.members import member_seeds
from talweg.problems.network.model import Model, first_weights
from talweg.problems.network.noise import ROWS, CounterRng
from talweg.problems.network.plan import PRETRAINING_BATCH, data_of, network_of, origin_of, starts_of
from talweg.problems.network.resolving import rows_of
from talweg.scene import Run, Scene
from talweg.scene.network import NetworkSpec

_RATE = 0.01


def _source(scene: Scene, name: str) -> NetworkSpec:
    dataset = DATASETS[name]
    network = network_of(scene).changed(dataset=name, table=None, size=dataset.size, noise=dataset.noise, test_share=0)
    return network.changed(size=min(dataset.size, rows_of(network).most))


@cache
def _input_count(name: str) -> int:
    return len(DATASETS[name].rows(2, 0, 0).names)


def sources(scene: Scene) -> list[str]:
    """The data sets that its network can be pretrained on."""
    count = len(data_of(scene).rows.names)
    return [name for name in DATASETS if name != network_of(scene).dataset and _input_count(name) == count]


def check_source(scene: Scene, run: Run, model: Model, path: str) -> None:
    if (name := run.options["pretrain"]) == "none":
        return
    own, other = len(data_of(scene).rows.names), _input_count(name)
    for holds, remedy in (
        (name == network_of(scene).dataset, "this is the data that is being learnt. Choose another data set."),
        (own != other, f'"{name}" has {other} inputs, and this data has {own}. Choose one with as many.'),
        (not model.hidden, "only hidden layers carry over, and this network has none. Add one."),
    ):
        if holds:
            raise SceneError(f"{path}.pretrain", remedy)


def _pretrain(model: Model, start: Any, inputs: Any, target: Any, rows: Any, seed: Any, steps: Any) -> jax.Array:
    adam = optax.adam(_RATE)

    def step(done: jax.Array, carry: Any) -> Any:
        weights, state = carry
        batch = (CounterRng(seed, done, ROWS).uniform(PRETRAINING_BATCH) * rows).astype(int)
        gradient = jax.grad(data_loss, 1)(model, weights, inputs[batch], target[batch], batch >= 0)
        update, state = adam.update(gradient, state)
        return weights + update, state

    return jax.lax.fori_loop(0, steps, step, (start, adam.init(start)))[0]


@cached(16)
def _learnt(train: Callable[..., Any], model: Model, data: Data, init: str, scale: float, seed: int, steps: int) -> Any:
    counts = np.float32(data.train), xp.asarray(seed).astype(np.uint32), xp.asarray(steps).astype(np.int32)
    return xp.asarray(train(first_weights(model, init, scale, seed), data.inputs, data.target, *counts))


def transferred_starts(scene: Scene, run: Run, model: Model) -> Work[np.ndarray]:
    """As `starts_of`, with the hidden layers pretrained if the run asks. The output layer is always new."""
    starts, name = starts_of(scene, run, model), run.options["pretrain"]
    if name == "none":
        return starts
    # With the scene's own seed, two data sets could have the same points.
    data = data_of(scene.changed(network=_source(scene, name), seed=member_seeds(scene.seed, 2)[1]))
    first = replace(model, classes=len(data.rows.classes), loss=losses_for(data.rows.classes)[0])
    examples = (
        floats(first.size),
        data.inputs,
        data.target,
        floats(),
        xp.asarray(scene.seed).astype(np.uint32),
        integers(),
    )
    train = yield from compiled(_pretrain, (first,), *examples)
    yield SLOW
    weights = _learnt(train, first, data, *origin_of(scene, run), run.options["pretrain_steps"])
    body = int((model.depths() < len(model.hidden)).sum())
    return xp.hstack([xp.tile(weights[:body], (len(starts), 1)), starts[:, body:]])
