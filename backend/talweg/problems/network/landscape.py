"""The data loss over a plane of weights, and along a line."""

from collections.abc import Callable, Generator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.problems.heights import heights
from talweg.messages.core import Grid
from talweg.messages.network import Landscape, LandscapeAsk, Line, Projection
from talweg.problems.network.compiling import CALL_WORK, compile_float32, floats, integers, sample_shapes
from talweg.problems.network.data import Data, Sample, padded
from talweg.problems.network.losses import data_loss
from talweg.problems.network.model import Model
from talweg.problems.network.plan import data_of, model_of, network_of, seeded_weights
from talweg.problems.network.plane import WeightPlane, held_plane, mesh, plane_of, plans, sound_paths
from talweg.problems.network.training import training_of
from talweg.core.programs import program
from talweg.scene import Scene
from talweg.scene.network import HeldPlane
from talweg.core.stream import SLOW, Slow, Stream

FINE_SIZE, COARSE_SIZE = 51, 21
# Parameters times rows at one point. Past it the loss is taken on some of the rows.
_POINT_WORK = 2**24
_LINE = np.linspace(-0.25, 1.25, 61, dtype=np.float32)


def sample_for(model: Model, data: Data) -> Sample:
    return data.sample(min(2048, 1 << (_POINT_WORK // model.size).bit_length() - 1))


def _losses_program(model: Model, rows: int) -> tuple[Callable[..., Any], int]:
    """(count, weights, sample) -> the loss at each of the first `count`, and the most that it takes."""
    most = min(512, CALL_WORK // (model.size * rows))

    def losses(count: jax.Array, weights: jax.Array, sample: Sample) -> jax.Array:
        def one(index: jax.Array, found: jax.Array) -> jax.Array:
            return found.at[index].set(data_loss(model, weights[index], *sample))

        return jax.lax.fori_loop(0, count, one, jnp.zeros(most))

    return compile_float32(losses, integers(), floats(most, model.size), sample_shapes(model, rows)), most


def losses_at(
    model: Model, sample: Sample, points: np.ndarray, weights_at: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> Work[np.ndarray]:
    evaluate, most = yield from program(_losses_program, model, len(sample.inputs))
    found = []
    for first in range(0, len(points), most):
        yield SLOW
        weights = weights_at(points[first : first + most])
        found.append(np.asarray(evaluate(np.int32(len(weights)), padded(weights, most), sample))[: len(weights)])
    return np.concatenate(found)


def _heights_program(size: int) -> Callable[..., Any]:
    return compile_float32(heights, floats(size, size))


def _shown(scene: Scene) -> Work[tuple[WeightPlane, list[int], HeldPlane]]:
    """The plane in view, the runs on it, and the record that rebuilds it."""
    view, held = scene.view.network, network_of(scene).plane
    models = [model_of(scene, run) for run in scene.runs]
    selected = view.selected if view.selected is not None and view.selected < len(models) else None
    plane = yield from held_plane(scene)
    model = models[selected] if selected is not None else plane.model if plane else model_of(scene)
    runs = [index for index, own in enumerate(models) if own == model]
    if held and plane and plane.model == model:
        return plane, runs, held
    # Only a random plane depends on which run comes first.
    order = sorted(runs, key=lambda index: view.plane == "random" and index != selected)
    makers = [scene.runs[index] for index in order]
    plane = yield from plane_of(scene, view.plane, makers)
    x, y = plane.project(seeded_weights(scene, model)).tolist()
    assert scene.batch_size is not None
    hold = HeldPlane(
        kind=view.plane, runs=makers, steps=scene.steps, batch_size=scene.batch_size, noise=scene.noise, start=(x, y)
    )
    return plane, runs, hold


def _note(scene: Scene, model: Model, sample: Sample) -> str:
    whose = "the scene's" if model == model_of(scene) else "this run's"
    counted, train = int(sample.counted.sum()), data_of(scene).train
    rows = "the training rows" if counted == train else f"{counted:,} of the {train:,} training rows"
    statistics = " Batch normalisation uses those rows' own statistics." * model.batch_norm
    return f"The loss of {whose} model on {rows}, with no penalty or dropout.{statistics}"


def landscape(scene: Scene, ask: LandscapeAsk) -> Stream:
    plane, runs, hold = yield from _shown(scene)
    model, all_plans, trainings = plane.model, (yield from plans(scene)), []
    for index in runs:
        trainings.append((yield from training_of(all_plans[index]).complete()))
    sample = sample_for(model, data_of(scene))
    yield SLOW
    yield Landscape(
        type="landscape",
        kind=hold.kind,
        window=plane.window,
        explained=(yield from plane.explained(sound_paths(trainings))),
        runs=runs,
        note=_note(scene, model, sample),
        hold=hold,
        held=hold is network_of(scene).plane,
    )
    for index, training in zip(runs, trainings, strict=True):
        true_loss = yield from losses_at(model, sample, training.weights)
        points = plane.project(training.weights)
        plane_loss = yield from losses_at(model, sample, points, plane.weights_at)
        yield Projection(
            type="projection",
            run=index,
            step=training.steps.astype(np.float32),
            x=points[:, 0],
            y=points[:, 1],
            true_loss=true_loss,
            plane_loss=plane_loss,
        )
    window, size = ask.window or plane.window, FINE_SIZE if ask.fine else COARSE_SIZE
    loss = yield from losses_at(model, sample, mesh(window, size), plane.weights_at)
    to_heights = yield from program(_heights_program, size)
    loss = loss.reshape(size, size)
    yield Grid(type="grid", window=window, size=size, loss=loss, height=np.asarray(to_heights(loss)))


def line(scene: Scene) -> Stream:
    pair = scene.view.network.between
    nothing = np.zeros(0, np.float32)
    models = {model_of(scene, scene.runs[index]) if index < len(scene.runs) else None for index in pair}
    if len(models) > 1 or (model := models.pop()) is None:
        yield Line(type="line", runs=pair, note="Choose two runs of the same model.", position=nothing, loss=nothing)
        return
    all_plans = yield from plans(scene)
    first = (yield from training_of(all_plans[pair[0]]).complete()).weights[-1]
    second = (yield from training_of(all_plans[pair[1]]).complete()).weights[-1]
    sample = sample_for(model, data_of(scene))
    loss = yield from losses_at(model, sample, _LINE[:, None], lambda share: (1 - share) * first + share * second)
    yield Line(type="line", runs=pair, note="", position=_LINE, loss=loss)
