"""Numbers a surface's minima, from the surface alone, so that a colour means one minimum in every map."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from talweg.core.programs import compile_float64, program
from talweg.core.seam import replaceable
from talweg.core.stream import Work
from talweg.core.xla import as_one_kernel
from talweg.problems.outcomes import UNLISTED, Minima, Minimum
from talweg.problems.surface.descent import descend
from talweg.problems.surface.grid import loss_grid
from talweg.problems.surface.inputs import Setting, domain_of, scene_vector, surface_of
from talweg.problems.surface.loss_function import XY, Loss, LossFunction
from talweg.problems.surface.poles import is_pole
from talweg.problems.surface.verdict import NEAR, WIDE, rings
from talweg.problems.sweep import Ends
from talweg.scene import Scene

_MAX_SEEDS = 1024
_BATCH = 64
BOTTOMS_SHAPES = (_BATCH, 2), ()
# Distances are in domain widths. Bottoms closer than this are one minimum.
_SAME = 2e-3
# Runs that end in one cell of a lattice this fine share a descent.
_LATTICE = 1024
_STRIDE = 0.01
# A run belongs to a minimum only this near it: if it rests or hovers, and if it is still on its way.
_NEAR, _ALMOST = 0.15, 0.01
_COMPASS = np.exp(2j * np.pi * np.arange(16) / 16)


def _feel_down(loss: Loss, extent: XY, point: XY, level: jax.Array) -> tuple[XY, jax.Array]:
    """A compass search, which follows the creases on which the gradient misleads."""

    def probe(_: int, search: tuple[XY, jax.Array, jax.Array]) -> tuple[XY, jax.Array, jax.Array]:
        here, level, radius = search
        x, y = here[0] + radius * extent[0] * _COMPASS.real, here[1] + radius * extent[1] * _COMPASS.imag
        losses = loss((x, y))
        pick = jnp.argmin(jnp.where(jnp.isfinite(losses), losses, jnp.inf))
        moved = ((x[pick], y[pick]), losses[pick], jnp.minimum(2 * radius, _STRIDE))
        return jax.tree.map(partial(jnp.where, losses[pick] < level), moved, (here, level, radius / 3))

    return jax.lax.fori_loop(0, 120, probe, (point, level, jnp.asarray(_SAME)))[:2]


def bottoms_function(loss_function: LossFunction) -> Callable[..., jax.Array]:
    """(scene numbers, points, count) -> below each point: x, y, the loss, and whether that is a minimum."""

    def bottoms(numbers: jax.Array, points: jax.Array, count: jax.Array) -> jax.Array:
        setting = Setting.unpack(loss_function, numbers)
        loss, (width, height) = loss_function.bind(setting.params), setting.extent

        def fill(index: jax.Array, found: jax.Array) -> jax.Array:
            x, y = setting.low[0] + points[index, 0] * width, setting.low[1] + points[index, 1] * height
            descended = descend(loss, (x, y), (x - width, y - height), (x + width, y + height), _STRIDE / 2)
            (x, y), level = _feel_down(loss, setting.extent, *descended)
            around = rings(loss, setting.extent, (x, y), jnp.array([NEAR, WIDE]))
            is_minimum = ~around.falls[0] & (around.rises[0] | (around.rises[1] & ~around.falls[1]))
            is_minimum &= ~is_pole(loss, setting.extent, (x, y), NEAR)
            place = ((x - setting.low[0]) / width, (y - setting.low[1]) / height)
            return found.at[index].set(jnp.stack([*place, level, is_minimum & jnp.isfinite(level)]))

        return jax.lax.fori_loop(jnp.int32(0), jnp.int32(count), fill, jnp.zeros((_BATCH, 4)))

    return bottoms


@replaceable
def bottom_program(loss_function: LossFunction) -> Callable[..., Any]:
    bottoms = bottoms_function(loss_function)
    examples = (np.zeros(Setting.size(loss_function)), np.zeros((_BATCH, 2)), np.int32(0))
    return compile_float64(as_one_kernel(bottoms), *examples)


@dataclass(frozen=True)
class _Ground:
    """Descends on one surface. A place is x + iy, each from 0 to 1 across the domain."""

    bottoms: Callable[..., Any]
    # Losses closer than this are level.
    slack: float

    def below(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The bottom below each place, its loss, and whether it is a minimum."""
        found = np.empty((len(places), 4))
        for first in range(0, len(places), _BATCH):
            part = places[first : first + _BATCH]
            points = np.resize(np.column_stack([part.real, part.imag]), (_BATCH, 2))
            found[first : first + _BATCH] = np.asarray(self.bottoms(points, np.int32(len(part))))[: len(part)]
        return found[:, 0] + 1j * found[:, 1], found[:, 2], found[:, 3] != 0

    def level(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        return np.abs(first - second) <= self.slack + 1e-13 * np.abs(first)


def _dips(loss: np.ndarray) -> np.ndarray:
    """The places of the lowest grid points that have no lower neighbour."""
    filled = np.where(np.isfinite(loss), loss, np.inf)
    neighbours = sliding_window_view(np.pad(filled, 1, mode="edge"), loss.shape)
    rows, columns = np.nonzero((filled == neighbours.min(axis=(0, 1))) & (filled < neighbours.max(axis=(0, 1))))
    lowest = np.argsort(filled[rows, columns], kind="stable")[:_MAX_SEEDS]
    return (columns[lowest] + 1j * rows[lowest]) / (len(loss) - 1)


def _floors(ground: _Ground, places: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """For each minimum, the index of one that stands for all that are joined to it by a level floor."""
    gaps = np.where(ground.level(losses[:, None], losses), np.abs(places[:, None] - places), np.inf)
    # Only neighbours in the shortest spanning tree are tried, since no third minimum lies midway between them.
    reach, nearest, left = np.full(len(places), np.inf), np.arange(len(places)), np.ones(len(places), bool)
    order = []
    while left.any():
        order.append(new := np.flatnonzero(left)[reach[left].argmin()])
        left[new] = False
        closer = left & (gaps[new] < reach)
        reach[closer], nearest[closer] = gaps[new, closer], new
    middles = (places + places[nearest]) / 2
    bottoms, levels, _ = ground.below(middles)
    joined = ground.level(losses, levels) & (np.abs(bottoms - middles) < 0.35 * reach)
    floors = np.arange(len(places))
    for index in order:
        if joined[index]:
            floors[index] = floors[nearest[index]]
    return floors


def _almost_at(places: np.ndarray) -> np.ndarray:
    cells = np.zeros((_LATTICE + 1, _LATTICE + 1), bool)
    for place in places:
        ends = np.add.outer([place.real, place.imag], [-_ALMOST, _ALMOST])
        x, y = np.rint(ends * _LATTICE + [0, 1]).clip(0).astype(int)
        cells[slice(*x), slice(*y)] = True
    return cells


@dataclass(frozen=True)
class _SurfaceMinima(Minima):
    _domain: np.ndarray
    _ground: _Ground
    # Every known bottom, of which a valley has many: its place, its loss and its minimum's number.
    _places: np.ndarray
    _losses: np.ndarray
    _numbers: np.ndarray
    # Whether each cell of the lattice is `_ALMOST` at a known bottom, [x, y].
    _almost: np.ndarray
    _known: dict[complex, int] = field(default_factory=dict)

    def outcomes(self, ends: Ends) -> np.ndarray:
        outcomes = super().outcomes(ends)
        x, y = (
            np.rint((end - low) * (_LATTICE / (high - low)))
            for end, (low, high) in zip((ends.measures["x"], ends.measures["y"]), self._domain, strict=True)
        )
        arrived, moving = ends.among("converged", "hovering"), ends.among("max_steps")
        moving &= (np.minimum(x, y) >= 0) & (np.maximum(x, y) <= _LATTICE)
        arrived[moving] = self._almost[x[moving].astype(int), y[moving].astype(int)]
        x, y = x[arrived], y[arrived]
        # Neighbouring runs mostly end alike, so each stretch of them is looked up once.
        firsts = np.flatnonzero(np.diff(x, prepend=np.inf).astype(bool) | np.diff(y, prepend=np.inf).astype(bool))
        cells, which = np.unique(x[firsts] + 1j * y[firsts], return_inverse=True)
        if fresh := [cell for cell in cells.tolist() if cell not in self._known]:
            self._known.update(zip(fresh, self._numbers_below(np.array(fresh) / _LATTICE).tolist(), strict=True))
        numbers = np.array([self._known[cell] for cell in cells.tolist()], np.uint8)
        found = np.repeat(numbers[which], np.diff(firsts, append=len(x)))
        outcomes[arrived] = np.where(found < UNLISTED, found, outcomes[arrived])
        return outcomes

    def _numbers_below(self, places: np.ndarray) -> np.ndarray:
        """The number of the minimum near each place, or `UNLISTED`."""
        if not self.listed:
            return np.full(len(places), UNLISTED)
        bottoms, losses, _ = self._ground.below(places)
        gaps = np.abs(bottoms[:, None] - self._places)
        nearest = gaps.argmin(axis=1)
        numbers = self._numbers[nearest]
        on_floor = (np.bincount(self._numbers)[numbers] > 1) & self._ground.level(self._losses[nearest], losses)
        belongs = ((gaps.min(axis=1) < _SAME) | on_floor) & (np.abs(bottoms - places) < _NEAR)
        return np.where(belongs, np.minimum(numbers, UNLISTED), UNLISTED)


def find_minima(scene: Scene) -> Work[Minima]:
    """The minima in and just around the domain, the lowest first, and equal ones from left to right."""
    domain = domain_of(scene)
    loss_function = surface_of(scene).loss_function
    bottoms = yield from program(bottom_program, loss_function)
    sampled = yield from loss_grid(scene, domain)
    sample = sampled["loss"][::8, ::8]
    sample = sample[np.isfinite(sample)]
    slack = 1e-10 * float(np.median(sample) - sample.min()) if sample.size else 0
    ground = _Ground(partial(bottoms, scene_vector(scene, loss_function)), slack)

    places, losses, sound = ground.below(_dips(sampled["loss"]))
    places, losses = places[sound], losses[sound]
    distinct = ~np.tril(np.abs(places[:, None] - places) < _SAME, -1).any(axis=1)
    places, losses = places[distinct], losses[distinct]
    rank = ((losses[:, None] > losses) & ~ground.level(losses[:, None], losses)).sum(axis=1)
    order = np.lexsort((places.imag, places.real.round(3), rank))
    places, losses = places[order], losses[order]

    heads, numbers, counts = np.unique(_floors(ground, places, losses), return_inverse=True, return_counts=True)
    (x0, x1), (y0, y1) = domain
    listed = [
        Minimum(x=x0 + place.real * (x1 - x0), y=y0 + place.imag * (y1 - y0), loss=loss, valley=count > 1)
        for place, loss, count in zip(places[heads].tolist(), losses[heads].tolist(), counts.tolist(), strict=True)
    ]
    return _SurfaceMinima(listed[:UNLISTED], np.array(domain), ground, places, losses, numbers, _almost_at(places))
