"""Says how a run ended.

The Hessian alone cannot tell a flat minimum (x⁴ + y⁴) or a cone from a plateau, so the loss is
compared with its values on rings around the point. Each ring is aligned with the Hessian's axes,
so that it does not step over a narrow valley. Distances are in domain widths.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

from talweg.core.status import STATUSES, Status
from talweg.optimizers.newton import taylor_2x2
from talweg.problems.surface.inputs import Setting
from talweg.problems.surface.loss_function import XY, Loss, LossFunction
from talweg.problems.surface.path_stats import CUTOFF, TOLERANCE, PathStats, distance, remoteness
from talweg.problems.surface.poles import is_pole

_SPOKES = 16
_ANGLES = np.arange(_SPOKES) * 2 * np.pi / _SPOKES
NEAR, WIDE = 2 * TOLERANCE, 1e-2
# A run whose next step is shorter than this is at rest.
RESTING_STRIDE = 1e-5
# A run whose whole tail fits in this has stopped.
_STOPPED = 1e-6
# More than a width beyond the domain's edge.
FAR = 1.5
# What `judge_function` gives.
VERDICT = ("finished", "points", "status", "settled", "beyond_x", "beyond_y")


class Rings(NamedTuple):
    # The loss on each ring less that at the centre, [ring, spoke]. Zero within rounding, NaN if undefined.
    rise: jax.Array
    # The gradient's length at the centre.
    slope: jax.Array
    # The direction in which the ground curves up most.
    across: XY

    @property
    def falls(self) -> jax.Array:
        return jnp.any(self.rise < 0, axis=1)

    @property
    def rises(self) -> jax.Array:
        return jnp.any(self.rise > 0, axis=1)


def without_rounding(rise: jax.Array, level: jax.Array) -> jax.Array:
    # Rounding grows with the level, and across a trough with the height of its walls.
    rounding = 1e-15 * jnp.abs(level) + 1e-12 * jnp.max(jnp.where(jnp.isfinite(rise), jnp.abs(rise), 0), axis=1)
    return jnp.where(jnp.abs(rise) <= rounding[:, None], 0, rise)


def rings(loss: Loss, extent: XY, centre: XY, radii: jax.Array) -> Rings:
    def scaled(offset: XY) -> jax.Array:
        return loss((centre[0] + offset[0] * extent[0], centre[1] + offset[1] * extent[1]))

    origin = (jnp.zeros(()), jnp.zeros(()))
    level, (dx, dy), (a, b, c) = taylor_2x2(scaled, origin)
    turn = jnp.arctan2(2 * b, a - c) / 2
    cos, sin = (part(jnp.where(jnp.isfinite(turn), turn, 0)) for part in (jnp.cos, jnp.sin))
    spokes = (cos * np.cos(_ANGLES) - sin * np.sin(_ANGLES), sin * np.cos(_ANGLES) + cos * np.sin(_ANGLES))
    around = scaled((radii[:, None] * spokes[0], radii[:, None] * spokes[1]))
    return Rings(without_rounding(around - level, level), jnp.sqrt(dx * dx + dy * dy), (cos, sin))


def _first(cases: list[tuple[jax.Array, Status]], otherwise: jax.Array | int) -> jax.Array:
    code = jnp.asarray(otherwise)
    for holds, status in reversed(cases):
        code = jnp.where(holds, STATUSES.index(status), code)
    return code


def resting_place(around: Rings, stats: PathStats) -> list[tuple[jax.Array, Status]]:
    """From the rings at `NEAR` and `WIDE`."""
    radii = jnp.array([NEAR, WIDE])
    # The wide ring speaks only where the near one is level.
    near = around.falls[0] | around.rises[0]
    falls, rises = (jnp.where(near, flags[0], flags[1]) for flags in (around.falls, around.rises))
    drops = -jnp.min(jnp.where(around.rise < 0, around.rise, 0), axis=1)
    # At a saddle or a maximum the ground falls by much more than the slope accounts for.
    critical = falls & jnp.any(drops > 10 * around.slope * radii)
    resting = stats.stride < RESTING_STRIDE
    return [
        (resting & rises & ~falls, "converged"),
        (resting & critical & rises & around.rises[1], "saddle"),
        (resting & critical & ~rises, "maximum"),
    ]


def _valley_floor(loss: Loss, extent: XY, centre: XY, across: XY, along: jax.Array) -> jax.Array:
    """The lowest loss across a valley, at each distance `along` it. A valley that bends slips between spokes."""

    def height(aside: jax.Array) -> jax.Array:
        x, y = along * (aside * across[0] - across[1]), along * (aside * across[1] + across[0])
        return loss((centre[0] + x * extent[0], centre[1] + y * extent[1]))

    def halve(_: int, search: tuple[jax.Array, ...]) -> tuple[jax.Array, ...]:
        aside, lowest, step = search
        left, right = height(jnp.stack([aside - step, aside + step]))
        lower = jnp.minimum(left, right) < lowest
        moved = aside + jnp.where(left < right, -step, step)
        return jnp.where(lower, moved, aside), jnp.where(lower, jnp.minimum(left, right), lowest), step / 2

    start = (jnp.zeros_like(along), jnp.full_like(along, jnp.inf), jnp.full((), 0.5))
    return jax.lax.fori_loop(0, 9, halve, start)[1]


def _is_shrinking(loss_function: LossFunction, setting: Setting, stats: PathStats) -> jax.Array:
    """Whether the loss peaks lower in each stretch than in the one before. With noise, by more than chance would."""
    bottom = jnp.minimum(loss_function.bind(setting.params)(stats.tail_middle), stats.last_loss)
    kept = jnp.where((setting.noise > 0) | (setting.batch_size < loss_function.rows), 0.3, 0.98)
    ratios = jnp.stack([(later - bottom) / (earlier - bottom) for later, earlier in pairwise(stats.peaks)])
    # Where the shrinking itself dies away, the run is settling on a cycle.
    return jnp.all(ratios < kept) & (ratios[0] ** 3 < jnp.maximum(jnp.max(ratios[1:]), 0.5))


def _hovers(loss: Loss, setting: Setting, stats: PathStats, spread: jax.Array) -> jax.Array:
    middle, radii = stats.tail_middle, jnp.stack([spread / 2, spread, 2 * spread, WIDE, 4 * WIDE])
    around = rings(loss, setting.extent, middle, radii)
    closed = around.rises & ~around.falls
    # A run that hops between two wells has a barrier at its middle.
    half = _SPOKES // 2
    on_barrier = (spread > 0.05) & jnp.any(around.rise[0, :half] + around.rise[0, half:] < 0)

    def encloses_minimum() -> jax.Array:
        floor = _valley_floor(loss, setting.extent, middle, around.across, jnp.stack([radii, -radii]))
        return jnp.any(closed & jnp.all(floor >= loss(middle), axis=0))

    bounces = (stats.tail_length > 2 * spread) & (spread < 0.5) & jnp.any(closed) & ~on_barrier
    return jax.lax.cond(bounces, encloses_minimum, lambda: jnp.bool(False))


def decayed_loss(loss_function: LossFunction, setting: Setting, decay: XY) -> Loss:
    """What a run with weight decay minimises."""
    data_loss = loss_function.bind(setting.params)
    return lambda point: data_loss(point) + (decay[0] * point[0] ** 2 + decay[1] * point[1] ** 2) / 2


def status_code(loss_function: LossFunction, setting: Setting, stats: PathStats, decay: XY) -> jax.Array:
    """The index in `STATUSES` of how a finished run ended. `decay` is the stepper's `decay_by_axis`."""
    loss = decayed_loss(loss_function, setting, decay)
    spread = distance(setting, stats.tail_low, stats.tail_high)
    hovers = ~_has_stopped(setting, stats) & _hovers(loss, setting, stats, spread)
    at_rest = resting_place(rings(loss, setting.extent, stats.last, jnp.array([NEAR, WIDE])), stats)
    return status_among(loss_function, setting, stats, at_rest, hovers, ends_at_pole(loss, setting, stats, hovers))


def ends_at_pole(loss: Loss, setting: Setting, stats: PathStats, hovers: jax.Array) -> jax.Array:
    reach = jnp.where(hovers, jnp.maximum(distance(setting, stats.tail_low, stats.tail_high), NEAR), NEAR)
    held = hovers | (stats.stride < RESTING_STRIDE)
    return jax.lax.cond(held, lambda: is_pole(loss, setting.extent, stats.last, reach), lambda: jnp.bool(False))


def _has_stopped(setting: Setting, stats: PathStats) -> jax.Array:
    return jnp.maximum(distance(setting, stats.tail_low, stats.tail_high), stats.stride) < _STOPPED


def status_among(
    loss_function: LossFunction,
    setting: Setting,
    stats: PathStats,
    at_rest: list[tuple[jax.Array, Status]],
    hovers: jax.Array,
    at_pole: jax.Array,
    bounds: float = FAR,
) -> jax.Array:
    """The same, given what the ground around its end shows. Past the `bounds` it has left the domain."""
    cut, far = stats.cut != 0, remoteness(setting, stats.last) > bounds
    reach = remoteness(setting, stats.seen)
    no_value = (jnp.isnan(stats.seen_loss) & (reach < CUTOFF)) | (reach < FAR)
    no_gradient = ~jnp.isfinite(reach) & ~far
    final_loss = jnp.where(jnp.isnan(stats.seen_loss), stats.last_loss, stats.seen_loss)
    downhill = final_loss < stats.first_loss
    stopped = _has_stopped(setting, stats)
    hovers &= ~stopped
    cases: list[tuple[jax.Array, Status]] = [
        (cut & (no_value | no_gradient), "undefined"),
        (cut & downhill, "escaped"),
        (cut, "diverged"),
        (at_pole, "undefined"),
        *at_rest,
        (hovers & _is_shrinking(loss_function, setting, stats), "max_steps"),
        (hovers, "hovering"),
        (far & downhill, "escaped"),
        (stopped, "stalled"),
        (far, "diverged"),
    ]
    return _first(cases, STATUSES.index("max_steps"))


def summary_size(loss_function: LossFunction) -> int:
    return Setting.size(loss_function) + len(jax.tree.leaves(PathStats.begin((0.0, 0.0)))) + 2


def reported(setting: Setting, stats: PathStats, code: jax.Array, beyond: XY) -> jax.Array:
    """The numbers named in `VERDICT`."""
    resting: tuple[Status, ...] = ("converged", "saddle", "maximum", "stalled")
    at_rest = jnp.any(code == np.array([STATUSES.index(status) for status in resting]))
    return jnp.stack(
        [
            stats.finished(setting),
            # The start is always shown, even where it has no value.
            jnp.maximum(stats.points, 1),
            code,
            jnp.where(at_rest, stats.settled, jnp.nan),
            *(jnp.where(stats.cut != 0, coordinate, jnp.nan) for coordinate in beyond),
        ]
    )


def judge_function(loss_function: LossFunction) -> Callable[[jax.Array], jax.Array]:
    """A chunk's summary -> the numbers named in `VERDICT`. Those that do not apply are NaN."""

    def judge(summary: jax.Array) -> jax.Array:
        zeros = (jnp.zeros(()), jnp.zeros(()))
        unflatten = ravel_pytree((PathStats.begin(zeros), zeros))[1]
        setting = Setting.unpack(loss_function, summary)
        stats, decay = unflatten(summary[Setting.size(loss_function) :])
        code = status_code(loss_function, setting, stats, decay)
        return reported(setting, stats, code, stats.seen)

    return judge
