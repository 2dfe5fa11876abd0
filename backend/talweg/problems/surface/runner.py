"""One run across a surface: the stepping loop, and the program that takes it a chunk at a time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.flatten_util import ravel_pytree

from talweg.optimizers.base import is_off
from talweg.optimizers.stepping import Objective, Report, State, Stepper
from talweg.problems.surface.differences import with_estimated_gradient
from talweg.problems.surface.inputs import CHUNK, PathConfig, Setting
from talweg.problems.surface.loss_function import XY, LossFunction
from talweg.problems.surface.path_stats import PathStats

SERIES = ("x", "y", "loss", "gradient_norm", "lr", "evaluations")
AVERAGE_SERIES = ("average_x", "average_y", "average_loss")
# x and y of each vertex in turn.
_SIMPLEX_SERIES = tuple(f"simplex.{place}" for place in range(1, 7))


class RunState(NamedTuple):
    state: State
    stats: PathStats


class Runner(NamedTuple):
    loss_function: LossFunction
    setting: Setting
    stepper: Stepper

    @classmethod
    def unpack(cls, config: PathConfig, numbers: Any) -> "Runner":
        """From `scene_numbers` followed by `config.numbers`."""
        setting = Setting.unpack(config.loss_function, numbers)
        values = config.values(numbers[Setting.size(config.loss_function) :], setting)
        return cls(config.loss_function, setting, Stepper(config.optimizer, values))

    def begin(self) -> RunState:
        return RunState(self.stepper.init(self.setting.start), PathStats.begin(self.setting.start))

    def objective(self, origin: XY, draw: Any) -> Objective:
        """What the optimizer sees at one step, given that step's row of `draws`."""
        setting = self.setting
        rows = self.loss_function.rows
        weights = (draw[4:] < setting.batch_size) / jnp.minimum(setting.batch_size, rows) if rows else None
        loss = with_estimated_gradient(self.loss_function.bind(setting.params, weights), self.stepper.values)
        if is_off(setting.noise):
            return lambda point: (loss(point), None)

        # Noise tilts the surface, so a line search sees the slope that the gradient reports.
        def tilted(point: XY) -> tuple[jax.Array, None]:
            tilt = draw[0] * (point[0] - origin[0]) + draw[1] * (point[1] - origin[1])
            return loss(point) + setting.noise * tilt, None

        return tilted

    def step(self, state: State, done: jax.Array, draw: Any) -> tuple[State, Report]:
        return self.stepper.step(state, done, self.objective(state.params, draw), (draw[2], draw[3]))

    def advance(
        self, run_state: RunState, done: jax.Array, draw: Any, is_sound: Any = None
    ) -> tuple[RunState, list[jax.Array]]:
        """Record the point reached after `done` steps, and step on from it. Gives that point's row."""
        loss_at, state = self.loss_function.bind(self.setting.params), run_state.state
        point = self.stepper.position(state)
        loss, (dx, dy) = jax.value_and_grad(loss_at)(point)
        after, report = self.step(state, done, draw)
        stats = run_state.stats.record(self.setting, done, point, loss, self.stepper.position(after), is_sound)
        row = [*point, loss, jnp.sqrt(dx * dx + dy * dy), report.lr, state.evaluations]
        if state.average is not None:
            row += [*state.average, loss_at(state.average)]
        if vertices := self.stepper.optimizer.vertices:
            row += list(vertices(state.inner).ravel())
        return RunState(after, stats), row

    def decay(self, run_state: RunState) -> XY:
        return self.stepper.decay_by_axis(run_state.state, self.setting.steps)


def series_names(config: PathConfig) -> tuple[str, ...]:
    averages = dict(config.fixed).get("average") != 0
    return SERIES + AVERAGE_SERIES * averages + _SIMPLEX_SERIES * bool(config.optimizer.vertices)


def carry_size(config: PathConfig) -> int:
    numbers = jax.ShapeDtypeStruct((Setting.size(config.loss_function) + len(config.free),), float)
    run_state = jax.eval_shape(lambda numbers: Runner.unpack(config, numbers).begin(), numbers)
    return 1 + sum(leaf.size for leaf in jax.tree.leaves(run_state))


def resume(runner: Runner, carry: jax.Array) -> RunState:
    """The walk that a carry holds. A carry of zeros holds its beginning."""
    fresh, unflatten = ravel_pytree(runner.begin())
    return unflatten(jnp.where(carry[0] == 0, fresh, carry[1:]))


def chunk_function(config: PathConfig) -> Callable[..., tuple[jax.Array, jax.Array, jax.Array]]:
    """(numbers, carry, draws) -> (a row for each series, the next carry, the summary that is judged).

    A NaN draw ends the chunk before that step.
    """

    def chunk(numbers: jax.Array, carry: jax.Array, draws: jax.Array) -> tuple[jax.Array, jax.Array, jax.Array]:
        runner = Runner.unpack(config, numbers)

        def unfinished(loop: tuple[jax.Array, RunState, jax.Array]) -> jax.Array:
            index, run_state, _ = loop
            return (index < CHUNK) & ~run_state.stats.finished(runner.setting) & ~jnp.isnan(draws[index, 0])

        def advance(loop: tuple[jax.Array, RunState, jax.Array]) -> tuple[jax.Array, RunState, jax.Array]:
            index, run_state, rows = loop
            run_state, row = runner.advance(run_state, run_state.stats.points, draws[index])
            return index + 1, run_state, jax.lax.dynamic_update_index_in_dim(rows, jnp.stack(row), index, axis=1)

        blank = jnp.zeros((len(series_names(config)), CHUNK))
        _, run_state, rows = jax.lax.while_loop(unfinished, advance, (jnp.int32(0), resume(runner, carry), blank))
        summary = ravel_pytree(
            (numbers[: Setting.size(config.loss_function)], run_state.stats, runner.decay(run_state))
        )[0]
        return rows, ravel_pytree((1.0, run_state))[0], summary

    return chunk
