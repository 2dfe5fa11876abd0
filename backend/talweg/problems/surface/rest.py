"""When a map may stop a run early, or call it converged without looking around it."""

import jax
import jax.numpy as jnp

from talweg.optimizers.line_search import SearchState, has_given_up
from talweg.optimizers.newton import hessian_2x2, solve_2x2
from talweg.problems.surface.path_stats import distance
from talweg.problems.surface.quadratic import curvatures
from talweg.problems.surface.runner import Runner, RunState
from talweg.problems.surface.verdict import NEAR, RESTING_STRIDE, decayed_loss

# A run is stopped only with less than this left to go, in domain widths.
ARRIVED = 1e-8
# From this close to the bottom of a bowl, every spoke of the verdict's near ring rises.
_INSIDE_RING = NEAR / 10


def _is_bowl(hessian: tuple[jax.Array, jax.Array, jax.Array]) -> jax.Array:
    a, b, c = hessian
    return (a > 0) & (a * c - b * b > 1e-10 * a * c)


def _way_left(runner: Runner, run_state: RunState) -> tuple[jax.Array, jax.Array]:
    """The distance to the bottom of the bowl that the run is in (infinite if in none), and its top curvature."""
    loss, (x, y) = decayed_loss(runner.loss_function, runner.setting, runner.decay(run_state)), run_state.stats.last
    hessian, (width, height) = hessian_2x2(loss, (x, y)), runner.setting.extent
    bowl = _is_bowl(hessian)
    # Beside an inflection, as on x³, the curvature is positive at the point but not all around it.
    for dx, dy in ((NEAR, 0), (-NEAR, 0), (0, NEAR), (0, -NEAR)):
        bowl &= _is_bowl(hessian_2x2(loss, (x + dx * width, y + dy * height)))
    way = distance(runner.setting, solve_2x2(hessian, jax.grad(loss)((x, y))), (0, 0))
    return jnp.where(bowl, way, jnp.inf), curvatures(hessian)[1]


def plainly_converged(runner: Runner, run_state: RunState) -> jax.Array:
    resting = (run_state.stats.cut == 0) & (run_state.stats.stride < RESTING_STRIDE)
    return resting & (_way_left(runner, run_state)[0] < _INSIDE_RING)


def will_stay(runner: Runner, run_state: RunState) -> jax.Array:
    """Whether the rest of a run with no noise would leave it where it is.

    Never for the adaptive rules: as their divisor fades, the step grows until it throws them out of a minimum.
    """
    optimizer, values = runner.stepper
    searches = isinstance(run_state.state.inner, SearchState)
    stuck = has_given_up(run_state.state.inner) & (run_state.stats.stride == 0) if searches else jnp.bool(False)
    if not (searches or optimizer.stability):
        return stuck
    way, curvature = _way_left(runner, run_state)
    # No schedule exceeds the run's rate, but only a constant one is sure to keep momentum stable.
    if optimizer.stability:
        momentum, limit = values.get("momentum", 0), optimizer.stability({**values, "line_search": 0})
        stable = ((values["schedule"] == 0) | (momentum == 0)) & (momentum < 1) & (values["lr"] * curvature < limit)
    else:
        stable = values["lr"] < 2 if optimizer.exact_hessian else values["lr"] <= 1
    stable |= optimizer.makes_trials | (values.get("line_search", 0) != 0)
    return stuck | (stable & (values["gradient"] == 0) & (way < ARRIVED) & (run_state.stats.stride < ARRIVED))
