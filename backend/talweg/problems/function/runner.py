"""One run on a function, a chunk of steps at a time. The program is called as a surface's is."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax.flatten_util import ravel_pytree

from talweg.optimizers.base import Params
from talweg.optimizers.stepping import Objective, Report, State, Stepper
from talweg.problems.function.inputs import chunk_length, draws_shape, setting_size, unpack
from talweg.problems.function.loss import FunctionLoss, joined
from talweg.problems.surface.differences import with_estimated_gradient
from talweg.problems.surface.inputs import PathConfig
from talweg.problems.surface.path_stats import PathStats, distance
from talweg.problems.surface.runner import Runner as SurfaceRunner
from talweg.problems.surface.runner import RunState, resume


def loss_in(config: PathConfig) -> FunctionLoss:
    assert isinstance(config.loss_function, FunctionLoss)
    return config.loss_function


def series_names(config: PathConfig) -> tuple[str, ...]:
    """A run on a curve also has its place, its tangent's slope, and the curvature if its rule reads that."""
    on_curve, averages = loss_in(config).dimension == 1, dict(config.fixed).get("average") != 0
    return (
        *("loss", "gradient_norm", "lr", "evaluations"),
        *("x", "slope") * on_curve,
        *("curvature",) * (on_curve and config.optimizer.exact_hessian),
        *("average_loss",) * averages,
        *("average_x",) * (averages and on_curve),
    )


class Runner(SurfaceRunner):
    """A surface's, for parameters that are a pytree. To the loss and the statistics they are one flat vector."""

    loss_function: FunctionLoss

    @classmethod
    def unpack(cls, config: PathConfig, numbers: Any) -> "Runner":
        loss = loss_in(config)
        setting = unpack(loss, numbers)
        return cls(loss, setting, Stepper(config.optimizer, config.values(numbers[setting_size(loss) :], setting)))

    def begin(self) -> RunState:
        start = self.setting.start
        return RunState(self.stepper.init(self.loss_function.split(start[0])), PathStats.begin(start))

    def objective(self, origin: Params, draw: Any) -> Objective:
        setting, size, rows = self.setting, self.loss_function.dimension, self.loss_function.rows
        weights = (draw[2 * size :] < setting.batch_size) / jnp.minimum(setting.batch_size, rows) if rows else None
        seen: Any = with_estimated_gradient(self.loss_function.bind(setting.params, weights), self.stepper.values)

        # Noise tilts the loss, so a line search sees the slope that the gradient reports.
        def tilted(params: Params) -> tuple[jax.Array, None]:
            flat = joined(params)
            return seen((flat,)) + setting.noise * jnp.sum(draw[:size] * (flat - joined(origin))), None

        return tilted

    def step(self, state: State, done: jax.Array, draw: Any) -> tuple[State, Report]:
        size, objective = self.loss_function.dimension, self.objective(state.params, draw)
        return self.stepper.step(state, done, objective, self.loss_function.split(draw[size : 2 * size]))

    def recorded(self, run_state: RunState, draw: jax.Array) -> tuple[RunState, dict[str, jax.Array], jax.Array]:
        """Record the point that has been reached, and step on from it. Gives that point's row, and the point."""
        (state, stats), whole = run_state, self.loss_function.bind(self.setting.params)
        point: Any = (joined(self.stepper.position(state)),)
        loss, (gradient,) = jax.value_and_grad(whole)(point)
        after, report = self.step(state, stats.points, draw)
        following: Any = (joined(self.stepper.position(after)),)
        row = {"loss": loss, "gradient_norm": jnp.sqrt(jnp.sum(gradient**2)), "lr": report.lr}
        row |= {"evaluations": state.evaluations, "x": point[0][0], "slope": gradient[0]}
        if gradient.size == 1 and self.stepper.optimizer.exact_hessian:
            row["curvature"] = jax.jvp(jax.grad(whole), [point], [(jnp.ones(1),)])[1][0][0]
        if state.average is not None:
            row |= {"average_loss": whole((joined(state.average),)), "average_x": joined(state.average)[0]}
        return RunState(after, stats.record(self.setting, stats.points, point, loss, following)), row, point[0]

    def final_stats(self, run_state: RunState) -> PathStats:
        """A simplex's best vertex may stand still for many steps. The run is at rest only once the others have come."""
        (state, stats), vertices = run_state, self.stepper.optimizer.vertices
        if vertices is None:
            return stats
        corners: Any = (vertices(state.inner),)
        return stats._replace(stride=jnp.maximum(stats.stride, distance(self.setting, corners, stats.last)))


def carry_size(config: PathConfig) -> int:
    with jax.enable_x64(True):
        numbers = jax.ShapeDtypeStruct((setting_size(loss_in(config)) + len(config.free),), float)
        run_state = jax.eval_shape(lambda numbers: Runner.unpack(config, numbers).begin(), numbers)
    return 1 + sum(leaf.size for leaf in jax.tree.leaves(run_state))


def chunk_function(config: PathConfig) -> Callable[..., tuple[jax.Array, ...]]:
    """(numbers, carry, draws) -> (a row for each series, the next carry, the summary that is judged, the points).

    A carry of zeros begins the run, and a NaN draw ends the chunk before that step.
    """
    loss, names = loss_in(config), series_names(config)
    length = chunk_length(loss)

    def chunk(numbers: jax.Array, carry: jax.Array, draws: jax.Array) -> tuple[jax.Array, ...]:
        runner = Runner.unpack(config, numbers)

        def unfinished(loop: tuple[Any, ...]) -> jax.Array:
            return (loop[0] < length) & ~loop[1].stats.finished(runner.setting) & ~jnp.isnan(draws[loop[0], 0])

        def advance(loop: tuple[Any, ...]) -> tuple[Any, ...]:
            index, run_state, rows, points = loop
            run_state, row, point = runner.recorded(run_state, draws[index])
            rows = jax.lax.dynamic_update_index_in_dim(rows, jnp.stack([row[name] for name in names]), index, axis=1)
            return index + 1, run_state, rows, jax.lax.dynamic_update_index_in_dim(points, point, index, axis=0)

        resumed = resume(runner, carry)
        blanks = jnp.zeros((len(names), length)), jnp.zeros((length, loss.dimension))
        _, run_state, rows, points = jax.lax.while_loop(unfinished, advance, (jnp.int32(0), resumed, *blanks))
        decay = runner.stepper.decay_by_axis(run_state.state, runner.setting.steps)
        summary = ravel_pytree((numbers[: setting_size(loss)], runner.final_stats(run_state), decay))[0]
        return rows, ravel_pytree((1.0, run_state))[0], summary, points

    return chunk


def chunk_shapes(config: PathConfig) -> tuple[tuple[int, ...], ...]:
    loss = loss_in(config)
    return (setting_size(loss) + len(config.free),), (carry_size(config),), draws_shape(loss)
