"""What is remembered of a path, in fixed memory, to say how it ended. Distances are in domain widths."""

from functools import reduce
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from talweg.problems.surface.inputs import Setting
from talweg.problems.surface.loss_function import XY

# A run has settled once it stays within this distance.
TOLERANCE = 1e-4
# A path is cut where it gets this far from the domain.
CUTOFF = 1e6
# The last share of the steps, over which hovering and stalling are judged.
_TAIL = 0.2
# The highest loss is kept over the last one to this many tenths of the steps.
_PEAKS = 4


def gaps(setting: Setting, first: XY, second: XY) -> list[jax.Array]:
    """The distance along each axis. A coordinate whose side is an array is a whole vector of parameters."""
    sides = zip(first, second, setting.extent, strict=True)
    return [
        (jnp.abs(a - b).max() * (1 / side[0]) if jnp.ndim(side) else jnp.abs(a - b) * (1 / side))
        for a, b, side in sides
    ]


def distance(setting: Setting, first: XY, second: XY) -> jax.Array:
    """Along the axis where it is most."""
    return reduce(jnp.maximum, gaps(setting, first, second))


def _middle(setting: Setting) -> XY:
    return jax.tree.map(lambda low, high: (low + high) / 2, setting.low, setting.high)


def remoteness(setting: Setting, point: XY) -> jax.Array:
    """Distance from the middle of the domain."""
    return distance(setting, point, _middle(setting))


def is_good(setting: Setting, point: XY, loss: jax.Array) -> jax.Array:
    """Whether a path may go on through this point."""
    return reduce(jnp.logical_and, [gap < CUTOFF for gap in gaps(setting, point, _middle(setting))], jnp.isfinite(loss))


def tail_start(setting: Setting) -> jax.Array:
    return jnp.floor((1 - _TAIL) * setting.steps)


def peak_starts(setting: Setting) -> list[jax.Array]:
    """The step after which each of the peaks is kept."""
    # A stretch shorter than three steps can miss the top of a zigzag.
    stretch = jnp.maximum(3, jnp.floor(setting.steps / 10))
    return [setting.steps - count * stretch for count in range(1, _PEAKS + 1)]


def raised_peaks(setting: Setting, peaks: tuple[Any, ...], done: jax.Array, loss: jax.Array) -> tuple[Any, ...]:
    starts = peak_starts(setting)
    return tuple(jnp.where(done > at, jnp.maximum(peak, loss), peak) for at, peak in zip(starts, peaks, strict=True))


def _where(condition: jax.Array, chosen: Any, other: Any) -> Any:
    return jax.tree.map(lambda a, b: jnp.where(condition, a, b), chosen, other)


class PathStats(NamedTuple):
    # Good points so far, the start included.
    points: Any
    # 1 once a bad point has cut the path.
    cut: Any
    first_loss: Any
    last: XY
    last_loss: Any
    # The length of the step that leaves the last point.
    stride: Any
    # The latest point looked at: the bad one, if the path is cut.
    seen: XY
    seen_loss: Any
    # The run has been within the tolerance of `anchor` since step `settled`.
    anchor: XY
    settled: Any
    # The box around the tail, and the length of the path in it.
    tail_low: XY
    tail_high: XY
    tail_length: Any
    # The highest loss in the last tenth of the steps, in the last two tenths, and so on.
    peaks: tuple[Any, ...]

    @classmethod
    def begin(cls, start: XY) -> "PathStats":
        zero = jnp.zeros_like(start[0], shape=())
        peaks = (zero - jnp.inf,) * _PEAKS
        return cls(zero, zero, zero, start, zero, zero, start, zero, start, zero, start, start, zero, peaks)

    @property
    def tail_middle(self) -> XY:
        return jax.tree.map(lambda low, high: (low + high) / 2, self.tail_low, self.tail_high)

    def finished(self, setting: Setting) -> jax.Array:
        return (self.cut != 0) | (self.points > setting.steps)

    def record(
        self, setting: Setting, done: jax.Array, point: XY, loss: jax.Array, following: XY, is_sound: Any = None
    ) -> "PathStats":
        """Take in the point reached after `done` steps. Nothing changes once the path is cut.

        `is_sound` is its `is_good`, if that is known already.
        """
        intact = self.cut == 0
        good = intact & (is_good(setting, point, loss) if is_sound is None else is_sound)
        moved = distance(setting, point, self.anchor) > TOLERANCE
        in_tail = done > tail_start(setting)
        extended = self._replace(
            points=done + 1,
            first_loss=jnp.where(done == 0, loss, self.first_loss),
            last=point,
            last_loss=loss,
            stride=distance(setting, following, point),
            anchor=_where(moved, point, self.anchor),
            settled=jnp.where(moved, done, self.settled),
            tail_low=_where(in_tail, jax.tree.map(jnp.minimum, self.tail_low, point), point),
            tail_high=_where(in_tail, jax.tree.map(jnp.maximum, self.tail_high, point), point),
            tail_length=jnp.where(in_tail, self.tail_length + self.stride, 0),
            peaks=raised_peaks(setting, self.peaks, done, loss),
        )
        kept: PathStats = _where(good, extended, self)
        seen, seen_loss = _where(intact, (point, loss), (self.seen, self.seen_loss))
        return kept._replace(cut=jnp.where(good, self.cut, 1), seen=seen, seen_loss=seen_loss)
