"""The problems that two rules are compared on, and the updates that each makes there.

Both are given the built-in's own point at every step. So rounding cannot grow into a difference, as it would along
two separate paths, and every step still tests the state that the rule has kept.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.generators import Generators
from talweg.optimizers import Optimizer, all_options
from talweg.optimizers.in_python.faults import fault_of
from talweg.optimizers.in_python.rule import BoundRule, Layout, Objective
from talweg.optimizers.stepping import Stepper

STEPS = 50
# Updates agree to this share of the largest so far. It leaves room for state that is kept in float32.
_TOLERANCE = 1e-5


class Trial(NamedTuple):
    """At step t the loss is scale[t] · (½ wᵀAw + ¼ quartic · Σw⁴ + noise[t] · w)."""

    start: np.ndarray
    curvature: np.ndarray
    quartic: float
    scale: Any
    noise: Any

    def loss(self, done: Any, w: Any) -> Any:
        terms = w * (self.curvature @ w) / 2 + self.quartic * w**4 / 4 + self.noise[done] * w
        return self.scale[done] * terms.sum()

    def gradient(self, done: int, w: np.ndarray) -> np.ndarray:
        return self.scale[done] * (self.curvature @ w + self.quartic * w**3 + self.noise[done])


def _trial(start: Any, curvature: Any, quartic: float = 0.0, scale: Any = 1.0, noise: float = 0.0) -> Trial:
    draws = np.random.RandomState(0).standard_normal((STEPS, *np.shape(start)))
    return Trial(np.array(start), np.array(curvature, float), quartic, scale * np.ones(STEPS), noise * draws)


_RAVINE, _ROUND = [[6, 2], [2, 1]], [[1, 0], [0, 2]]
TRIALS = {
    "a ravine": _trial([-1.3, 0.9], _RAVINE),
    "a saddle between two wells": _trial([1.7, 0.3], [[1, 0], [0, -1]], quartic=1.0),
    # Where ε matters.
    "a nearly flat bowl": _trial([1.1, -0.7], _ROUND, scale=1e-6),
    # Where the squared gradient's average falls.
    "noisy gradients that fade": _trial([0.7, 1.3], _ROUND, scale=0.85 ** np.arange(STEPS), noise=2.0),
    # Square, since conventions differ on which side of a matrix scales its step.
    "a 3 × 3 matrix": _trial(np.sin(np.arange(1, 10) ** 2).reshape(3, 3), np.eye(3) + 0.5, quartic=0.5, noise=0.3),
}


class Steps(NamedTuple):
    """[step, ...]: where a rule stood, and its update from there."""

    points: np.ndarray
    updates: np.ndarray
    # What cut it short, if the user's code raised an error.
    error: str = ""


@cache
def _program(optimizer: Optimizer, fixed: tuple[tuple[str, float], ...]) -> Callable[..., Any]:
    @jax.jit
    def walk(free: dict[str, Any], trial: Trial, points: jax.Array, forgets: jax.Array) -> Any:
        stepper = Stepper(optimizer, dict(fixed) | free | {"steps": STEPS})

        def step(state: Any, done: jax.Array) -> Any:
            point = jnp.where(jnp.isnan(points[done]), state.params, points[done])
            state = jax.lax.cond(forgets, stepper.init, lambda point: state._replace(params=point), point)
            count = jnp.where(forgets, 0.0, done)
            after, _ = stepper.step(state, count, lambda w: (trial.loss(done, w), None), None)
            return after, (point, after.params - point)

        return jax.lax.scan(step, stepper.init(trial.start), jnp.arange(STEPS))[1]

    return walk


def built_in_steps(
    optimizer: Optimizer,
    options: Mapping[str, Any],
    trial: Trial,
    points: np.ndarray | None = None,
    forgets: bool = False,
) -> Steps:
    """From these points, or else along its own path, for as long as that is finite. One that `forgets` has no state."""
    fixed, free = {}, {}
    for option in all_options(optimizer):
        number = option.number(options.get(option.name, option.default))
        if option.name in options and not option.compiled_in:
            free[option.name] = float(number)
        else:
            fixed[option.name] = number
    forced = np.full((STEPS, *trial.start.shape), np.nan)
    if points is not None:
        forced[: len(points)] = points
    with jax.enable_x64(True):
        stood, updates = map(np.asarray, _program(optimizer, tuple(fixed.items()))(free, trial, forced, forgets))
    is_sound = (np.abs(stood) + np.abs(updates) < 1e50).reshape(STEPS, -1).all(axis=1)
    count = int(np.cumprod(is_sound).sum()) if points is None else len(points)
    return Steps(stood[:count], updates[:count])


def own_steps(bound: BoundRule, trial: Trial, points: np.ndarray) -> Steps:
    shape, updates, error = trial.start.shape, list[np.ndarray](), ""

    def at(flat: np.ndarray) -> tuple[float, np.ndarray]:
        w = flat.reshape(shape)
        return float(trial.loss(len(updates), w)), trial.gradient(len(updates), w).ravel()

    def times_hessian(flat: np.ndarray, vector: np.ndarray) -> np.ndarray:
        linear = (trial.curvature @ vector.reshape(shape)).ravel()
        return trial.scale[len(updates)] * (linear + 3 * trial.quartic * flat**2 * vector)

    with Generators(0).lent(), np.errstate(all="ignore"):
        try:
            instance = bound.rule.begin(trial.start.flatten(), Layout.of([shape]), dict(bound.values))
            for point in points:
                instance.move_to(point.flatten())
                instance.step(*at(point), Objective(at, times_hessian))
                updates.append(instance.point.reshape(shape) - point)
        except Exception as raised:
            error = fault_of(raised).text
    return Steps(points[: len(updates)], np.reshape(updates, (-1, *shape)), error)


def tolerances(steps: Steps) -> np.ndarray:
    """How far another update may be from each of these, and still be the same."""
    reached, axes = steps.points + steps.updates, tuple(range(1, steps.points.ndim))
    with np.errstate(over="ignore"):
        kind: Any = np.float32 if np.array_equal(reached, reached.astype(np.float32)) else np.float64
    largest, farthest = (
        np.abs(each).max(axes, where=np.isfinite(each), initial=0) for each in (steps.updates, reached)
    )
    return _TOLERANCE * np.maximum.accumulate(largest) + 4 * np.finfo(kind).eps * farthest


def agree(update: np.ndarray, other: np.ndarray, tolerance: float) -> bool:
    """Two that are not finite agree, since a slip may well divide by zero."""
    with np.errstate(invalid="ignore"):
        return bool(((np.abs(update - other) <= tolerance) | ~(np.isfinite(update) | np.isfinite(other))).all())


def parting(own: Steps, other: Steps) -> int | None:
    """The index of the first update that differs, or that an error kept from being made."""
    rows = enumerate(zip(own.updates, other.updates, tolerances(own), strict=False))
    return next((at for at, row in rows if not agree(*row)), len(own.updates) if own.error else None)
