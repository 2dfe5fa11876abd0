"""A network whose optimizer is in Python. The usual program then follows the weights that it reached."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np

from talweg.core.stream import Work
from talweg.optimizers.in_python.follower import Seen
from talweg.optimizers.in_python.loop import Loop, Losses, Steps
from talweg.optimizers.in_python.rule import BoundRule, Layout
from talweg.problems.network.compiling import compiled, floats, integers
from talweg.problems.network.plan import Plan, TrainingConfig
from talweg.problems.network.regularisers import REGULARISERS
from talweg.problems.network.trainer import REACHED, RunInputs, Trainer

_PER_STEP = tuple(each.name for each in REGULARISERS if each.per_step)


def _seen(config: TrainingConfig, given: RunInputs, step: jax.Array, drawn: jax.Array, point: jax.Array) -> Seen:
    """`step` holds the steps taken, and then this one's rows."""
    trainer = Trainer(config, given._replace(start=point))
    own = dict(zip(_PER_STEP, drawn, strict=True)) | {REACHED: point}
    return trainer.step(trainer.begin(), step[0], step[1:], own).state.inner


def _at(config: TrainingConfig, *arrays: Any) -> jax.Array:
    return _seen(config, *arrays).flat()


def _times_hessian(config: TrainingConfig, given: RunInputs, step: Any, drawn: Any, point: Any, vector: Any) -> Any:
    return jax.jvp(lambda weights: _seen(config, given, step, drawn, weights).gradient, (point,), (vector,))[1]


def _constrained(config: TrainingConfig, given: RunInputs, before: jax.Array, weights: jax.Array) -> jax.Array:
    return Trainer(config, given).constrained(before, weights)


class Following:
    def __init__(self, plan: Plan, rule: BoundRule, given: RunInputs) -> None:
        self._plan, self._rule, self._given = plan, rule, jax.device_put(given)
        self._programs: dict[Callable[..., Any], Callable[..., Any]] = {}
        self.loop = Loop(rule, plan.start, Layout.of(plan.config.shapes, has_layers=True), plan.seed)

    def prepare(self) -> Work[None]:
        config, values = self._plan.config, self._plan.values
        step, point = (integers(1 + config.batch), floats(len(_PER_STEP))), floats(config.model.size)
        wanted: dict[Callable[..., Any], tuple[Any, ...]] = {_at: (*step, point)}
        if self._rule.rule.needs_hessian:
            wanted[_times_hessian] = (*step, point, point)
        if values["freeze"] or any(values[each.name] for each in REGULARISERS if each.constraint):
            wanted[_constrained] = (point, point)
        for function, like in wanted.items():
            if function not in self._programs:
                self._programs[function] = yield from compiled(function, (config,), self._given, *like)

    def take(self, first: int, rows: np.ndarray, draws: dict[str, np.ndarray]) -> Steps:
        """Some of the steps from `first` on, of which these are the rows and the `per_step` draws."""
        steps = np.column_stack([first + np.arange(len(rows)), rows]).astype(np.int32)
        drawn = np.column_stack([draws[name] for name in _PER_STEP])

        def ask(function: Any, index: int, origin: np.ndarray, *vectors: np.ndarray) -> np.ndarray:
            return np.asarray(self._programs[function](self._given, steps[index], drawn[index], *vectors))

        def constrained(index: int, origin: np.ndarray, point: np.ndarray) -> np.ndarray:
            return np.asarray(self._programs[_constrained](self._given, origin, point))

        constraint = constrained if _constrained in self._programs else None
        return self.loop.take(len(rows), Losses(partial(ask, _at), partial(ask, _times_hessian), constraint))
