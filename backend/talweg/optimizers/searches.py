"""Ways to choose a step along a line: by backtracking, and by finding the bottom."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from talweg.optimizers.base import Params

MAX_TRIALS = 64


def dot(first: Params, second: Params) -> jax.Array:
    """As a sum, which unlike a product of vectors can be part of one kernel."""
    return jnp.asarray(optax.tree.sum(optax.tree.mul(first, second)))


class Line(NamedTuple):
    """The loss at `params + share * step`. The first trial is the whole step."""

    step: Params
    params: Params
    value: jax.Array
    grad: Params
    value_fn: Callable[[Params], jax.Array]

    def loss(self, share: jax.Array) -> jax.Array:
        return self.value_fn(optax.tree.add_scale(self.params, share, self.step))


class Found(NamedTuple):
    # Zero if no trial was better than the start.
    share: Any
    trials: Any
    # Each trial's share and then NaN, if they are asked for.
    tried: Any = None

    @classmethod
    def nothing(cls, line: Line, keep: bool) -> "Found":
        zero = jnp.zeros_like(line.value)
        return cls(zero, jnp.int32(0), jnp.full(MAX_TRIALS, jnp.nan, zero.dtype) if keep else None)

    def after(self, trial: jax.Array, share: jax.Array) -> "Found":
        tried = None if self.tried is None else jax.lax.dynamic_update_index_in_dim(self.tried, trial, self.trials, 0)
        return Found(share, self.trials + 1, tried)


def backtracking(line: Line, decrease: Any, shrink: Any, keep: bool = False) -> Found:
    """Shrink the step until the loss falls by the share `decrease` of what the tangent promises (Armijo's rule)."""
    slope = dot(line.grad, line.step)

    def is_open(loop: tuple[jax.Array, Found]) -> jax.Array:
        return (slope < 0) & (loop[1].share == 0) & (loop[1].trials < MAX_TRIALS)

    def attempt(loop: tuple[jax.Array, Found]) -> tuple[jax.Array, Found]:
        share, found = loop
        loss = line.loss(share)
        is_enough = (loss < line.value) & (loss <= line.value + decrease * share * slope)
        return share * shrink, found.after(share, jnp.where(is_enough, share, 0))

    return jax.lax.while_loop(is_open, attempt, (jnp.ones_like(line.value), Found.nothing(line, keep)))[1]


class _Trial(NamedTuple):
    """In units in which the line starts at height 0 with slope −1."""

    share: Any
    rise: Any
    slope: Any


class _Bracket(NamedTuple):
    # The ground falls from `low`, and has a bottom before `high`, which is at infinity until one is passed.
    low: _Trial
    high: _Trial
    flattest: _Trial
    next: Any
    # Whether `next` is an interpolated guess, which on a parabola is the bottom itself.
    is_guess: Any
    # Trials in a row that narrowed neither the bracket nor the slope.
    idle: Any
    is_open: Any
    found: Found


def _fallback(low: _Trial, high: _Trial, guess: jax.Array) -> jax.Array:
    """Further on, or else the bottom of the parabola through the bracket, kept away from its ends."""
    width = high.share - low.share
    bottom = -low.slope * width / (2 * (high.rise - low.rise - low.slope * width))
    inside = low.share + width * jnp.where(bottom >= 0, jnp.clip(bottom, 0.1, 0.5), 0.5)
    return jnp.where(width < jnp.inf, inside, low.share * jnp.where(guess > 10 * low.share, 10, 3))


def _interpolated(first: _Trial, second: _Trial, rounding: jax.Array) -> jax.Array:
    """The bottom of the cubic through two trials. Where that is nearly a parabola, their slopes alone give it."""
    width, turn = second.share - first.share, second.slope - first.slope
    skew = (first.slope + second.slope) / 2 - (second.rise - first.rise) / width
    middle = turn - 6 * skew
    cubic = -2 * first.slope / (middle + jnp.sign(width) * jnp.sqrt(middle**2 - 24 * skew * first.slope))
    is_skewed = (jnp.abs(skew) > 1e-3 * jnp.abs(turn) + rounding / jnp.abs(width)) & jnp.isfinite(cubic)
    return jnp.where(is_skewed, first.share + width * cubic, second.share - width * second.slope / turn)


def to_the_bottom(line: Line, tolerance: Any = 0, keep: bool = False) -> Found:
    """Bracket a minimum along the line, and close in on it by interpolation.

    A guess will do once only the share `tolerance` of the slope is left, so a quadratic is always solved exactly.
    """
    eps, unit = jnp.finfo(line.value.dtype).eps, -dot(line.grad, line.step)
    exact = float(eps) ** 0.6
    # Near a minimum the loss changes by less than its rounding, and only the slope shows the way.
    rounding = 16 * eps * jnp.abs(line.value) / unit
    finest = eps * jnp.sqrt(dot(line.params, line.params) / dot(line.step, line.step))
    # A line with no bottom is left before its start is lost in rounding.
    longest = (1 + finest / eps) * float(eps) ** -0.75

    def attempt(last: _Bracket) -> _Bracket:
        loss, slope = jax.value_and_grad(line.loss)(last.next)
        trial, other = _Trial(last.next, (loss - line.value) / unit, slope / unit), last.flattest
        is_lower, steepness = trial.rise <= last.low.rise + rounding, jnp.abs(trial.slope)
        low, high = optax.tree.where(is_lower & (trial.slope < 0), (trial, last.high), (last.low, trial))
        width = high.share - low.share
        is_bottom = is_lower & (steepness <= jnp.maximum(exact, last.is_guess * tolerance))
        is_narrow = width <= jnp.maximum(finest, jnp.maximum(exact, tolerance**2) * low.share)
        gained = (is_lower & (steepness < jnp.abs(other.slope) / 2)) | (
            width < 0.6 * (last.high.share - last.low.share)
        )
        idle = jnp.where(gained, 0, last.idle + 1)
        guess = _interpolated(other, trial, rounding)
        farthest = jnp.where(width < jnp.inf, high.share, 10 * low.share)
        is_guess = (idle < 2) & (guess > low.share) & (guess < farthest)
        lowest = optax.tree.where(high.rise < low.rise, high, low)
        found = last.found.after(
            trial.share, jnp.where(is_bottom, trial.share, jnp.where(lowest.rise < 0, lowest.share, 0))
        )
        return _Bracket(
            low,
            high,
            flattest=optax.tree.where(is_lower & (steepness < jnp.abs(other.slope)), trial, other),
            next=jnp.where(is_guess, guess, _fallback(low, high, guess)),
            is_guess=is_guess,
            idle=idle,
            is_open=~is_bottom & ~is_narrow & (low.share < longest) & (found.trials < MAX_TRIALS),
            found=found,
        )

    zero = jnp.zeros_like(line.value)
    start, far = _Trial(zero, zero, zero - 1), _Trial(zero + jnp.inf, zero + jnp.inf, zero)
    first = _Bracket(start, far, start, zero + 1, jnp.bool(False), jnp.int32(0), unit > 0, Found.nothing(line, keep))
    return jax.lax.while_loop(lambda bracket: bracket.is_open, attempt, first).found
