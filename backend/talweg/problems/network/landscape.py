"""The data loss over a plane of weights, and along a line."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.stream import SLOW, Work, each
from talweg.core.tracing import is_traced, xp
from talweg.problems.heights import heights
from talweg.problems.network.compiling import CALL_WORK, compiled, floats, integers
from talweg.problems.network.data import Data, Sample, padded
from talweg.problems.network.losses import data_loss
from talweg.problems.network.model import Model
from talweg.problems.network.padding import form_of
from talweg.problems.network.plan import data_of, model_of, network_of, seeded_weights
from talweg.problems.network.plane import WeightPlane, held_plane, plane_of, trained
from talweg.problems.network.training import Trained
from talweg.problems.plane import LossGrid
from talweg.problems.subspace import mesh
from talweg.scene import Run, Scene
from talweg.scene.base import Window
from talweg.scene.network import HeldPlane

FINE_SIZE, COARSE_SIZE = 51, 21
# Parameters times rows at one point. Past it the loss is taken on some of the rows.
_POINT_WORK = 2**24
LINE = np.linspace(-0.25, 1.25, 61, dtype=np.float32)


def sample_for(model: Model, data: Data) -> Sample:
    return data.sample(min(2048, 1 << (_POINT_WORK // model.size).bit_length() - 1))


def losses_of_rows(model: Model, count: jax.Array, weights: jax.Array, sample: Sample) -> jax.Array:
    """At each of the first `count` rows of weights."""

    def one(index: jax.Array, found: jax.Array) -> jax.Array:
        return found.at[index].set(data_loss(model, weights[index], *sample))

    return jax.lax.fori_loop(0, count, one, jnp.zeros(weights.shape[0]))


def losses_at(
    model: Model, sample: Sample, points: np.ndarray, weights_at: Callable[[np.ndarray], np.ndarray] = xp.asarray
) -> Work[np.ndarray]:
    form = form_of(model, sample, points)
    model = form.model
    most = len(points) if is_traced(points) else min(512, CALL_WORK // (model.size * len(sample.inputs)))
    evaluate = yield from compiled(losses_of_rows, (), model, integers(), floats(most, model.size), sample)
    found = []
    for first in range(0, len(points), most):
        yield SLOW
        weights = form.padded(weights_at(points[first : first + most]))
        found.append(xp.asarray(evaluate(model, np.int32(len(weights)), padded(weights, most), sample))[: len(weights)])
    return xp.concatenate(found)


class ProjectedPath(TypedDict):
    """A run's checkpoints in the plane."""

    step: Floats
    x: Floats
    y: Floats
    # The landscape's loss at the checkpoint itself, and at its shadow in the plane, where a 3D path lies.
    true_loss: Floats
    plane_loss: Floats


def projection(plane: WeightPlane, sample: Sample, run: Trained) -> Work[ProjectedPath]:
    points = plane.project(run.weights)
    return ProjectedPath(
        step=run.steps.astype(np.float32),
        x=points[:, 0],
        y=points[:, 1],
        true_loss=(yield from losses_at(plane.model, sample, run.weights)),
        plane_loss=(yield from losses_at(plane.model, sample, points, plane.weights_at)),
    )


class PlaneInView(NamedTuple):
    plane: WeightPlane
    # The record that rebuilds it.
    hold: HeldPlane
    # Where the seed's own weights lie.
    home: tuple[float, float]
    # Of the runs that lie in it, by their index.
    trainings: dict[int, Trained]
    sample: Sample

    def projection(self, run: int) -> Work[ProjectedPath]:
        return projection(self.plane, self.sample, self.trainings[run])

    def grid(self, window: Window, fine: bool) -> Work[LossGrid]:
        size = FINE_SIZE if fine else COARSE_SIZE
        losses = yield from losses_at(self.plane.model, self.sample, mesh(window, size), self.plane.weights_at)
        loss, to_heights = losses.reshape(size, size), (yield from compiled(heights, (), floats(size, size)))
        return LossGrid(window=window, size=size, loss=loss, height=np.asarray(to_heights(loss)))


def _home(scene: Scene, plane: WeightPlane) -> tuple[float, float]:
    x, y = plane.project(seeded_weights(scene, plane.model)).tolist()
    return x, y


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
        made_with = {name: getattr(scene, name) for name in ("steps", "batch_size", "noise")}
        hold = HeldPlane(kind=view.plane, runs=makers, start=_home(scene, plane), **made_with)
    trainings = yield from each(trained(scene, scene.runs[index]) for index in runs)
    by_run = dict(zip(runs, trainings, strict=True))
    return PlaneInView(plane, hold, _home(scene, plane), by_run, sample_for(model, data_of(scene)))


def losses_between(scene: Scene, first: Run, second: Run) -> Work[np.ndarray]:
    """At each point of `LINE`, from the last weights of one run to those of another of the same model."""
    begin, end = (
        training.weights[-1] for training in (yield from each(trained(scene, run) for run in (first, second)))
    )
    return (yield from losses_along(model_of(scene, first), data_of(scene), begin, end, LINE))


def losses_along(model: Model, data: Data, begin: np.ndarray, end: np.ndarray, shares: np.ndarray) -> Work[np.ndarray]:
    return losses_at(model, sample_for(model, data), shares[:, None], lambda share: (1 - share) * begin + share * end)
