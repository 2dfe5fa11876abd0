"""Planes through weight space, and the start that is dragged in one."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from cachetools import LRUCache
from jax.tree_util import register_dataclass

from talweg.core.stream import SLOW, Work, each
from talweg.core.tracing import plain, xp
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
from talweg.problems.network.principal import DIRECTIONS, for_each, mean_point, principal
from talweg.problems.network.seeding import stream
from talweg.problems.network.training import Trained, training_of
from talweg.problems.network.transfer import transferred_starts
from talweg.scene import Run, Scene
from talweg.scene.base import Window

_MARGIN = 0.25
# The window's least side, in lengths of the paths' longer reach. It is drawn at equal scales, so it must be no sliver.
_SHORTEST = 0.8


@register_dataclass
@dataclass(frozen=True, eq=False)
class WeightPlane:
    model: Model = field(metadata=STATIC)
    origin: np.ndarray
    # [2, parameters], at right angles.
    axes: np.ndarray
    window: Window

    def weights_at(self, points: np.ndarray) -> np.ndarray:
        return self.origin + xp.einsum("...a,ap->...p", points.astype(np.float32), self.axes)

    def project(self, weights: np.ndarray) -> np.ndarray:
        return xp.einsum("...p,ap->...a", weights - self.origin, self.axes.astype(float)) / self._squared_lengths

    @property
    def _squared_lengths(self) -> np.ndarray:
        return (self.axes.astype(float) ** 2).sum(axis=1)

    def explained(self, paths: Sequence[np.ndarray]) -> Work[tuple[float, float]]:
        """The share of the paths' variance that lies along each axis."""
        if not paths:
            return 0.0, 0.0
        mean = yield from mean_point(paths)
        total = sum((yield from for_each(paths, lambda path: ((path - mean).astype(float) ** 2).sum())))
        points = xp.vstack((yield from for_each(paths, self.project)))
        return plain(points.var(axis=0) * points.shape[0] * self._squared_lengths / xp.where(total, total, np.inf))


def mesh(window: Window, size: int) -> np.ndarray:
    """The (x, y) of size × size points that span the window, a row for each y."""
    return xp.stack(xp.meshgrid(*(xp.linspace(*span, size) for span in window)), axis=-1).reshape(-1, 2)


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
    across = second - first * (first @ second) / (first @ first)
    return xp.stack([first, across * xp.linalg.norm(second) / xp.linalg.norm(across)])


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
    plane = WeightPlane(model, origin, axes.astype(np.float32), ((-1, 1), (-1, 1)))
    points = xp.vstack((yield from for_each(paths, plane.project)))
    low, high = points.min(axis=0), points.max(axis=0)
    longest = (high - low).max()
    has_moved = longest > 1e-4 * xp.abs(origin).max(initial=1)
    margin = xp.where(has_moved, xp.maximum(_MARGIN * (high - low), (_SHORTEST * longest - (high - low)) / 2), 1)
    low, high = low - margin, high + margin
    if kind == "random":
        low, high = xp.minimum(low, -1), xp.maximum(high, 1)
    return replace(plane, window=plain(xp.column_stack([low, high])))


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
