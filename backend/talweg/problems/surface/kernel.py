"""The programs that take a tile of runs to their ends. The runs differ in one or two of their numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from talweg.core.status import STATUSES
from talweg.core.tracing import apart
from talweg.optimizers.base import branch
from talweg.optimizers.stepping import State
from talweg.problems.surface.inputs import PathConfig, Setting
from talweg.problems.surface.loss_function import XY, LossFunction
from talweg.problems.surface.path_stats import (
    TOLERANCE,
    PathStats,
    gaps,
    is_good,
    peak_starts,
    raised_peaks,
    tail_start,
)
from talweg.problems.surface.rest import ARRIVED, plainly_converged, will_stay
from talweg.problems.surface.runner import Runner, RunState
from talweg.problems.surface.verdict import status_code

# The most runs in a tile.
TILE = 4096
# Runs that step together: few enough for their state to stay in the processor's first cache.
LANES = 256
# Steps between two looks at whether those runs are over.
_BLOCK = 32
# The names under which a start is varied.
START = ("start.0", "start.1")


class Summary(NamedTuple):
    stats: PathStats
    decay: XY
    converged: Any


_EXAMPLE = jax.eval_shape(lambda: Summary(PathStats.begin((0.0, 0.0)), (0.0, 0.0), 0.0))
_SUMMARY = jax.tree.structure(_EXAMPLE)
SUMMARY_SHAPE = (len(jax.tree.leaves(_EXAMPLE)), TILE)


class TileConfig(NamedTuple):
    """All that is compiled into a tile's program."""

    config: PathConfig
    # What differs from run to run: options, or the `START`.
    varied: tuple[str, ...]
    noisy: bool
    # Whether anything may read the draws.
    random: bool
    # Whether it is for JavaScript, which cannot step runs together.
    translated: bool = False

    @classmethod
    def for_export(cls, config: PathConfig) -> "TileConfig":
        """One program for every map of such a run."""
        config = config._replace(fixed=(*config.fixed, ("average", 0)))
        return cls(config, (*START, *(option.name for option in config.free)), True, True, True)

    @property
    def is_brief(self) -> bool:
        """Second-order and searching runs go one by one: each stops after its own few steps and trials."""
        rule = self.config.optimizer
        return rule.second_order or rule.searches(dict(self.config.fixed))

    @property
    def lanes(self) -> int:
        return 1 if self.is_brief or self.translated else LANES

    def runner(self, shared: Runner, own: Any) -> Runner:
        """The run that has its `own` values of what is varied."""
        (loss_function, setting, stepper), changed = shared, dict(zip(self.varied, own, strict=True))
        x, y = map(changed.pop, START, setting.start)
        setting = setting._replace(start=(x, y), noise=setting.noise if self.noisy else 0)
        return Runner(loss_function, setting, stepper._replace(values={**stepper.values, **changed}))

    def is_random(self, setting: Setting) -> Any:
        if not self.translated or self.config.optimizer.random:
            return self.random
        return (setting.noise != 0) | (setting.batch_size < self.config.loss_function.rows)

    def draw(self, draws: jax.Array | None, step: jax.Array) -> jax.Array:
        return jnp.zeros(4 + self.config.loss_function.rows) if draws is None else draws[step]


class _Lane(NamedTuple):
    """One of the runs that step together. What they share, such as Adam's bias correction, is computed once."""

    tiling: TileConfig
    runner: Runner
    draws: jax.Array | None

    def in_all(self, holds: jax.Array) -> jax.Array:
        return jax.lax.pmin(holds.astype(float), "lanes") != 0 if self.tiling.lanes > 1 else holds

    def repeat(self, step: Callable[..., Any], begin: jax.Array, end: jax.Array, carry: Any) -> Any:
        def body(index: jax.Array, carry: Any) -> Any:
            return step(self.runner, carry, index.astype(float), self.tiling.draw(self.draws, index))

        loop = partial(jax.lax.fori_loop, begin, end, body, carry)
        return apart(loop) if self.tiling.translated else loop()


def _recorded_step(runner: Runner, carry: tuple[RunState, Any], done: jax.Array, draw: jax.Array) -> tuple[Any, ...]:
    """Lanes carry whether their points are sound, or XLA would work that out again for each of their statistics."""
    run_state, is_sound = carry
    after = runner.advance(run_state, done, draw, None if is_sound is None else is_sound != 0)[0]
    return after, None if is_sound is None else _is_sound(runner, after.state).astype(float)


def _light_step(runner: Runner, carry: tuple[Any, ...], done: jax.Array, draw: jax.Array) -> tuple[Any, ...]:
    """A step that keeps only `anchor`, `settled` and the highest loss. A bad point makes that loss infinite."""
    state, anchor, settled, peak = carry
    point = runner.stepper.position(state)
    loss, (across, up) = runner.loss_function.bind(runner.setting.params)(point), gaps(runner.setting, point, anchor)
    # Comparisons, since a maximum that keeps NaN takes several instructions.
    moved = (across > TOLERANCE) | (up > TOLERANCE)
    anchor = (jnp.where(moved, point[0], anchor[0]), jnp.where(moved, point[1], anchor[1]))
    peak = jnp.where(is_good(runner.setting, point, loss), jnp.where(loss > peak, loss, peak), jnp.inf)
    return runner.step(state, done, draw)[0], anchor, jnp.where(moved, done, settled), peak


def _is_sound(runner: Runner, state: State) -> jax.Array:
    point = runner.stepper.position(state)
    return is_good(runner.setting, point, runner.loss_function.bind(runner.setting.params)(point))


def _skim(lane: _Lane, run_state: RunState, begin: jax.Array, end: jax.Array) -> tuple[jax.Array, RunState]:
    """Take light steps up to `end`, or none if a path would be cut on the way. Gives the step reached."""
    stats = run_state.stats
    kept = (run_state.state, stats.anchor, stats.settled, jnp.full_like(stats.last_loss, -jnp.inf))
    state, anchor, settled, peak = lane.repeat(_light_step, begin, end, kept)
    peaks = raised_peaks(lane.runner.setting, stats.peaks, begin, peak)
    sound = lane.in_all((stats.cut != 0) | ((peak < jnp.inf) & _is_sound(lane.runner, state)))
    skimmed = RunState(state, stats._replace(anchor=anchor, settled=settled, peaks=peaks))
    return jax.lax.cond(sound, lambda: (end, skimmed), lambda: (begin, run_state))


def _is_over(lane: _Lane, run_state: RunState) -> jax.Array:
    cut = run_state.stats.cut != 0

    def is_at_rest() -> jax.Array:
        slow = lane.in_all(cut | (run_state.stats.stride < ARRIVED))
        return jax.lax.cond(slow, lambda: lane.in_all(cut | will_stay(lane.runner, run_state)), lambda: jnp.bool(False))

    return branch(lane.tiling.is_random(lane.runner.setting), lambda: lane.in_all(cut), is_at_rest)


def _finish(lane: _Lane) -> Summary:
    runner = lane.runner
    points, tail = jnp.int32(runner.setting.steps) + 1, jnp.int32(tail_start(runner.setting))

    def block(loop: tuple[jax.Array, RunState, jax.Array]) -> tuple[jax.Array, RunState, jax.Array]:
        done, run_state, _ = loop
        end = done + 1
        if not lane.tiling.is_brief:
            # Recording costs several times what a step does. It is needed at the start, in the tail, and at a cut.
            end = jnp.where(done == 0, 1, jnp.minimum(done + _BLOCK, jnp.where(done <= tail, tail + 1, points)))
            # A block lies within one stretch of the peaks, so that one peak serves it.
            for start in map(jnp.int32, peak_starts(runner.setting)):
                end = jnp.where(done <= start, jnp.minimum(end, start + 1), end)
            done, run_state = _skim(lane, run_state, done, jnp.where(done <= tail, end - 1, done))
        is_sound = _is_sound(runner, run_state.state).astype(float) if lane.tiling.lanes > 1 else None
        run_state, _ = lane.repeat(_recorded_step, done, end, (run_state, is_sound))
        return end, run_state, (end < points) & ~_is_over(lane, run_state)

    done, run_state, _ = jax.lax.while_loop(lambda loop: loop[2], block, (jnp.int32(0), runner.begin(), jnp.bool(True)))
    # A run that was stopped early would have spent the rest of its tail where it is.
    stats = run_state.stats
    still = stats._replace(tail_low=stats.last, tail_high=stats.last, tail_length=0.0)
    stats = jax.tree.map(partial(jnp.where, done <= tail), still, stats)
    return Summary(stats, runner.decay(run_state), plainly_converged(runner, run_state))


def tile_function(tiling: TileConfig) -> Callable[..., jax.Array]:
    """(numbers, [varied number, run], count of runs, draws) -> a column of `Summary` for each run."""

    def tile(numbers: jax.Array, varied: jax.Array, count: jax.Array, draws: jax.Array | None) -> jax.Array:
        shared = Runner.unpack(tiling.config, numbers)

        def run(*own: jax.Array) -> Summary:
            return _finish(_Lane(tiling, tiling.runner(shared, own), draws))

        def fill(index: jax.Array, summaries: jax.Array) -> jax.Array:
            own = jax.lax.dynamic_slice_in_dim(varied, index * tiling.lanes, tiling.lanes, axis=1)
            summary = jax.vmap(run, axis_name="lanes")(*own) if tiling.lanes > 1 else run(*own[:, 0])
            for row, leaf in enumerate(jax.tree.leaves(summary)):
                values = leaf.astype(float).reshape(1, tiling.lanes)
                summaries = jax.lax.dynamic_update_slice(summaries, values, (jnp.int32(row), index * tiling.lanes))
            return summaries

        # XLA aborts the process on a kernel that leaves an argument unread, as an option with no effect would.
        blank = jnp.full(SUMMARY_SHAPE, varied[0, 0] + (0 if draws is None else draws[0, 0]))
        return jax.lax.fori_loop(jnp.int32(0), -(-jnp.int32(count) // tiling.lanes), fill, blank)

    return tile


def ending_function(loss_function: LossFunction) -> Callable[..., tuple[jax.Array, ...]]:
    """(scene numbers, summaries, count of runs) -> each run's x, y, loss, steps and status."""

    def endings(numbers: jax.Array, summaries: jax.Array, count: jax.Array) -> tuple[jax.Array, ...]:
        setting = Setting.unpack(loss_function, numbers)

        def judge(index: jax.Array, codes: jax.Array) -> jax.Array:
            def look() -> jax.Array:
                one = jax.tree.unflatten(_SUMMARY, list(summaries[:, index]))
                return status_code(loss_function, setting, one.stats, one.decay).astype(jnp.uint8)

            plain = summaries[-1, index] != 0
            return codes.at[index].set(jax.lax.cond(plain, lambda: jnp.uint8(STATUSES.index("converged")), look))

        stats = jax.tree.unflatten(_SUMMARY, list(summaries)).stats
        steps = jnp.where(stats.cut != 0, jnp.maximum(stats.points - 1, 0), stats.settled)
        loss = jnp.where(stats.points > 0, stats.last_loss, stats.seen_loss)
        codes = jax.lax.fori_loop(jnp.int32(0), jnp.int32(count), judge, jnp.zeros(TILE, jnp.uint8))
        return *stats.last, loss, steps.astype(jnp.int32), codes

    return endings
