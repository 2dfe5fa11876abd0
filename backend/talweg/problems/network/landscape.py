"""The data loss over a plane of weights, and along a line."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.programs import program
from talweg.core.stream import SLOW, Work, each
from talweg.problems.heights import heights
from talweg.problems.network.compiling import CALL_WORK, compile_float32, floats, integers, sample_shapes
from talweg.problems.network.data import Data, Sample, padded
from talweg.problems.network.losses import data_loss
from talweg.problems.network.model import Model
from talweg.problems.network.plan import data_of, model_of, network_of, seeded_weights
from talweg.problems.network.plane import WeightPlane, held_plane, mesh, plane_of, trained
from talweg.problems.network.training import Training
from talweg.problems.plane import LossGrid
from talweg.scene import Run, Scene
from talweg.scene.base import Window
from talweg.scene.network import HeldPlane

FINE_SIZE, COARSE_SIZE = 51, 21
# Parameters times rows at one point. Past it the loss is taken on some of the rows.
_POINT_WORK = 2**24
LINE = np.linspace(-0.25, 1.25, 61, dtype=np.float32)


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


class ProjectedPath(TypedDict):
    """A run's checkpoints in the plane."""

    step: Floats
    x: Floats
    y: Floats
    # The landscape's loss at the checkpoint itself, and at its shadow in the plane, where a 3D path lies.
    true_loss: Floats
    plane_loss: Floats


class PlaneInView(NamedTuple):
    plane: WeightPlane
    # The record that rebuilds it.
    hold: HeldPlane
    # Of the runs that lie in it, by their index.
    trainings: dict[int, Training]
    sample: Sample

    def projection(self, run: int) -> Work[ProjectedPath]:
        plane, training = self.plane, self.trainings[run]
        points = plane.project(training.weights)
        return ProjectedPath(
            step=training.steps.astype(np.float32),
            x=points[:, 0],
            y=points[:, 1],
            true_loss=(yield from losses_at(plane.model, self.sample, training.weights)),
            plane_loss=(yield from losses_at(plane.model, self.sample, points, plane.weights_at)),
        )

    def grid(self, window: Window, fine: bool) -> Work[LossGrid]:
        size = FINE_SIZE if fine else COARSE_SIZE
        losses = yield from losses_at(self.plane.model, self.sample, mesh(window, size), self.plane.weights_at)
        loss, to_heights = losses.reshape(size, size), (yield from program(_heights_program, size))
        return LossGrid(window=window, size=size, loss=loss, height=np.asarray(to_heights(loss)))


def plane_in_view(scene: Scene) -> Work[PlaneInView]:
    view, hold = scene.view.network, network_of(scene).plane
    models = [model_of(scene, run) for run in scene.runs]
    selected = view.selected if view.selected is not None and view.selected < len(models) else None
    plane = yield from held_plane(scene)
    model = models[selected] if selected is not None else plane.model if plane else model_of(scene)
    runs = [index for index, own in enumerate(models) if own == model]
    if not (hold and plane and plane.model == model):
        # Only a random plane depends on which run comes first.
        order = sorted(runs, key=lambda index: view.plane == "random" and index != selected)
        makers = [scene.runs[index] for index in order]
        plane = yield from plane_of(scene, view.plane, makers)
        x, y = plane.project(seeded_weights(scene, model)).tolist()
        made_with = {name: getattr(scene, name) for name in ("steps", "batch_size", "noise")}
        hold = HeldPlane(kind=view.plane, runs=makers, start=(x, y), **made_with)
    trainings = yield from each(trained(scene, scene.runs[index]) for index in runs)
    return PlaneInView(plane, hold, dict(zip(runs, trainings, strict=True)), sample_for(model, data_of(scene)))


def losses_between(scene: Scene, first: Run, second: Run) -> Work[np.ndarray]:
    """At each point of `LINE`, from the last weights of one run to those of another of the same model."""
    begin, end = (
        training.weights[-1] for training in (yield from each(trained(scene, run) for run in (first, second)))
    )
    model = model_of(scene, first)
    sample = sample_for(model, data_of(scene))
    return (yield from losses_at(model, sample, LINE[:, None], lambda share: (1 - share) * begin + share * end))
