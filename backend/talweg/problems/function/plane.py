"""The plane in which a function of many parameters is drawn."""

import threading
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from cachetools import LRUCache

from talweg.core.errors import SceneError
from talweg.core.programs import program
from talweg.core.stream import Work
from talweg.core.tracing import is_traced, xp
from talweg.problems.function.inputs import Inputs
from talweg.problems.function.loss import FunctionLoss
from talweg.problems.function.paths import Trajectory
from talweg.problems.function.sampling import losses_at
from talweg.problems.function.tape import MOST_VARIABLES
from talweg.problems.plane import LossGrid
from talweg.problems.principal import DIRECTIONS, principal
from talweg.problems.subspace import UNIT_WINDOW, Subspace, mesh
from talweg.problems.surface.grid import COARSE_SIZE, height_program
from talweg.scene import Scene
from talweg.scene.base import Window

# In plain steps: a loss that costs more gets the coarse grid always.
_CHEAP = 200
_ROUGH_SIZE = 41
# Runs that end so would squeeze the others into a dot.
LOST = ("diverged", "escaped")


class Slice(NamedTuple):
    plane: Subspace
    # The share of the paths' variance along each axis.
    explained: tuple[float, float]


def plane_kind(scene: Scene) -> str:
    """With no plane on show, a result from Python still has one."""
    kind = scene.view.function.plane
    return "pca" if kind == "none" else kind


def check_view(scene: Scene) -> None:
    view, size = scene.view.function, len(scene.start)
    if size > 1 and (max(view.coordinates) >= size or len({*view.coordinates}) < 2):
        raise SceneError("view.function.coordinates", f"give two different places from 0 to {size - 1}.")
    if view.anchor and len(view.anchor) != size:
        raise SceneError("view.function.anchor", f"give {size:,} numbers, as the start has, or null.")


def plane_through(paths: Sequence[Any], centre: Any, kind: str, coordinates: Any) -> Work[Slice]:
    """The plane of two coordinates, and the random one, pass through the `centre`."""
    size = centre.shape[0]
    # A symbolic size has an upper limit.
    stream = np.random.RandomState(0).standard_normal(DIRECTIONS * (MOST_VARIABLES if is_traced(size) else size))
    random: Any = (jnp.asarray(stream) if is_traced(size) else stream)[: DIRECTIONS * size].reshape(DIRECTIONS, size)
    if kind == "pca":
        origin, axes = yield from principal(paths, random)
    elif kind == "random":
        origin, axes = centre, xp.linalg.qr(random[:2].T)[0].T
    else:
        axes = (xp.asarray(coordinates)[:, None] == xp.arange(size)).astype(float)
        origin = centre * (1 - axes.sum(axis=0))
    plane = yield from Subspace(origin, axes, UNIT_WINDOW).around(paths)
    return Slice(plane, (yield from plane.explained(paths)))


# Every move of a dragged start needs its plane again.
_slices: LRUCache[Hashable, tuple[list[Trajectory], Slice]] = LRUCache(maxsize=8)
_lock = threading.Lock()


def slice_of(scene: Scene, runs: list[Trajectory]) -> Work[Slice]:
    """Where it needs a centre, that is the end of the first run that is not lost."""
    kind, coordinates = plane_kind(scene), scene.view.function.coordinates
    key = (kind, coordinates, scene.start, *map(id, runs))
    with _lock:
        known = _slices.get(key)
    if known is None:
        paths = [run.points for run in runs if run.ending["status"] not in LOST] or [np.array([scene.start])]
        # The runs are kept with it, so that their ids stay theirs.
        known = runs, (yield from plane_through(paths, paths[0][-1], kind, coordinates))
        with _lock:
            _slices[key] = known
    return known[1]


def shadow(origin: Any, axes: Any, points: Any) -> dict[str, Any]:
    """As `Subspace.project` for axes of unit length, and several times as fast: every move of a drag needs it."""
    x, y = xp.matmul(axes, (points - origin).T)
    return {"x": x, "y": y}


def grid_size(loss: FunctionLoss, fine: bool) -> int:
    return COARSE_SIZE if fine and loss.cost <= _CHEAP else _ROUGH_SIZE


def loss_grid(inputs: Inputs, plane: Subspace, window: Window, fine: bool) -> Work[LossGrid]:
    size = grid_size(inputs.loss, fine)
    loss = (yield from losses_at(inputs, mesh(window, size), plane.weights_at)).reshape(size, size)
    height = (yield from program(height_program, size))(loss)
    return LossGrid(window=window, size=size, loss=loss, height=np.asarray(height))
