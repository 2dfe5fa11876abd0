"""Planes through weight space, and the start that is dragged in one."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from cachetools import LRUCache
from jax.tree_util import register_dataclass

from talweg.core.stream import SLOW, Work, each
from talweg.core.tracing import xp
from talweg.problems.network.data import STATIC
from talweg.problems.network.model import Layer, Model
from talweg.problems.network.plan import (
    Plan,
    before_dragging,
    data_of,
    model_of,
    network_of,
    planned,
    seeded_weights,
    starting_from,
)
from talweg.problems.network.seeding import stream
from talweg.problems.network.training import Trained, training_of
from talweg.problems.network.transfer import transferred_starts
from talweg.problems.principal import DIRECTIONS, principal
from talweg.problems.subspace import UNIT_WINDOW, Subspace, at_right_angles
from talweg.scene import Run, Scene


@register_dataclass
@dataclass(frozen=True, eq=False)
class WeightPlane(Subspace):
    model: Model = field(metadata=STATIC)


def sound_paths(trainings: Sequence[Trained]) -> list[np.ndarray]:
    """A run that blew up would squeeze the others into a dot."""
    return [t.weights for t in trainings if t.ending and t.ending["status"] != "diverged"]


def _filter_normalised(model: Model, centre: np.ndarray, random: np.ndarray) -> np.ndarray:
    """Li et al. (2018): each unit's direction is as long as that unit's weights, here with its bias."""

    def lengths(layer: Layer) -> np.ndarray:
        return xp.linalg.norm(xp.vstack([layer["weight"], layer["bias"]]), axis=0)

    def scaled(direction: Layer, layer: Layer) -> Layer:
        factor = xp.where(lengths(layer) > 0, lengths(layer), 1) / lengths(direction)
        return {name: values * (0 if name == "gain" else factor) for name, values in direction.items()}

    first, second = (model.join(list(map(scaled, model.split(axis), model.split(centre)))) for axis in random)
    return at_right_angles(first, second)


# Every move of a dragged start needs its plane again.
_planes: LRUCache[object, WeightPlane] = LRUCache(maxsize=2)
_lock = threading.Lock()


def seeded_plan(scene: Scene, run: Run) -> Work[Plan]:
    """The run, from where it begins until the start is dragged."""
    model = model_of(scene, run)
    return planned(scene, run, data_of(scene), model, (yield from transferred_starts(scene, run, model)))


def plane_of(scene: Scene, kind: str, runs: Sequence[Run]) -> Work[WeightPlane]:
    """The plane of runs that share a model, each from the seed's own weights. A random one is centred on the first."""
    model = model_of(scene, runs[0] if runs else None)
    start, makers = seeded_weights(scene, model), tuple((yield from each(seeded_plan(scene, run) for run in runs)))
    key = (kind, model, scene.seed, start.tobytes(), makers)
    with _lock:
        plane = _planes.get(key)
    if plane is None:
        trainings = yield from each(training_of(plan).complete() for plan in makers)
        paths = sound_paths(trainings) or [start[None]]
        plane = yield from plane_through(paths, paths[0][-1].copy(), model, kind, scene.seed)
        with _lock:
            _planes[key] = plane
    return plane


def plane_through(
    paths: Sequence[np.ndarray], centre: np.ndarray, model: Model, kind: str, seed: int
) -> Work[WeightPlane]:
    """`centre` is the origin of a random plane."""
    yield SLOW
    random = stream(seed, "plane").standard_normal((DIRECTIONS, model.size))
    if kind == "random":
        origin, axes = centre, _filter_normalised(model, centre, random[:2])
    else:
        origin, axes = yield from principal(paths, random)
    return (yield from WeightPlane(origin, axes.astype(np.float32), UNIT_WINDOW, model).around(paths, kind == "random"))


def held_plane(scene: Scene) -> Work[WeightPlane | None]:
    held = network_of(scene).plane
    if held is None:
        return None
    earlier = before_dragging(scene)
    alike = [run for run in held.runs if model_of(earlier, run) == model_of(earlier, held.runs[0])]
    return (yield from plane_of(earlier, held.kind, alike))


def started_plan(scene: Scene, run: Run) -> Work[Plan]:
    """A dragged start moves the runs that have the held plane's model."""
    plan = yield from seeded_plan(scene, run)
    held, plane = network_of(scene).plane, (yield from held_plane(scene))
    if held is None or plane is None or plan.config.model != plane.model:
        return plan
    return replace(plan, starts=starting_from(plan.starts, plane.weights_at(np.array(held.start)), run))


def trained(scene: Scene, run: Run) -> Work[Trained]:
    return (yield from training_of((yield from started_plan(scene, run))).complete())
