"""The programs that take a tile of runs to their ends. The runs differ in one or two of their numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from talweg.maps.rest import ARRIVED, plainly_converged, will_stay
from talweg.status import STATUSES
from talweg.stepping import State
from talweg.surface.inputs import Recipe, Setting
from talweg.surface.progress import TOLERANCE, Progress, distance, is_good, raised_peaks, tail_start
from talweg.surface.terrain import XY, Terrain
from talweg.surface.verdict import status_code
from talweg.surface.walk import Walk, Walker

# The most runs in a tile.
TILE = 4096
# Runs that step together: few enough for their state to stay in the processor's first cache.
LANES = 256
# Steps between two looks at whether those runs are over.
_BLOCK = 32


class Summary(NamedTuple):
    progress: Progress
    decay: XY
    converged: Any


_EXAMPLE = jax.eval_shape(lambda: Summary(Progress.begin((0.0, 0.0)), (0.0, 0.0), 0.0))
_SUMMARY = jax.tree.structure(_EXAMPLE)
SUMMARY_SHAPE = (len(jax.tree.leaves(_EXAMPLE)), TILE)


class Plan(NamedTuple):
    """All that is compiled into a tile's program."""

    recipe: Recipe
    # The places, among the walker's numbers, of those that differ from run to run.
    varied: tuple[int, ...]
    noisy: bool
    # Whether anything reads the draws.
    random: bool

    @property
    def lanes(self) -> int:
        """Second-order runs go one by one: each stops after its own few steps and line searches."""
        return 1 if self.recipe.optimizer.second_order else LANES

    def walker(self, numbers: jax.Array, own: Any) -> Walker:
        """The run that has its `own` values of the varied numbers."""
        changed = dict(zip(self.varied, own, strict=True))
        walker = Walker.unpack(self.recipe, [changed.get(place, number) for place, number in enumerate(numbers)])
        return walker if self.noisy else walker._replace(setting=walker.setting._replace(noise=0))

    def draw(self, draws: jax.Array | None, step: jax.Array) -> jax.Array:
        return jnp.zeros(4 + self.recipe.terrain.rows) if draws is None else draws[step]


class _Lane(NamedTuple):
    """One of the runs that step together. What they share, such as Adam's bias correction, is computed once."""

    plan: Plan
    walker: Walker
    draws: jax.Array | None

    def in_all(self, holds: jax.Array) -> jax.Array:
        return jax.lax.pmin(holds.astype(float), "lanes") != 0 if self.plan.lanes > 1 else holds

    def repeat(self, step: Callable[..., Any], begin: jax.Array, end: jax.Array, carry: Any) -> Any:
        def body(index: jax.Array, carry: Any) -> Any:
            return step(self.walker, carry, index.astype(float), self.plan.draw(self.draws, index))

        return jax.lax.fori_loop(begin, end, body, carry)


def _recorded_step(walker: Walker, walk: Walk, done: jax.Array, draw: jax.Array) -> Walk:
    return walker.advance(walk, done, draw)[0]


def _light_step(walker: Walker, carry: tuple[Any, ...], done: jax.Array, draw: jax.Array) -> tuple[Any, ...]:
    """A step that keeps only `anchor`, `settled` and `peaks` of the progress. A bad point makes `settled` infinite."""
    state, anchor, settled, peaks = carry
    point = walker.stepper.position(state)
    moved = distance(walker.setting, point, anchor) > TOLERANCE
    settled = jnp.maximum(settled, jnp.where(_is_sound(walker, state), jnp.where(moved, done, 0), jnp.inf))
    anchor = (jnp.where(moved, point[0], anchor[0]), jnp.where(moved, point[1], anchor[1]))
    peaks = raised_peaks(walker.setting, peaks, done, walker.terrain.loss(walker.setting.params)(point))
    return walker.step(state, done, draw)[0], anchor, settled, peaks


def _is_sound(walker: Walker, state: State) -> jax.Array:
    point = walker.stepper.position(state)
    return is_good(walker.setting, point, walker.terrain.loss(walker.setting.params)(point))


def _skim(lane: _Lane, walk: Walk, begin: jax.Array, end: jax.Array) -> tuple[jax.Array, Walk]:
    """Take light steps up to `end`, or none if a path would be cut on the way. Gives the step reached."""
    progress = walk.progress
    kept = (walk.state, progress.anchor, progress.settled, progress.peaks)
    state, anchor, settled, peaks = lane.repeat(_light_step, begin, end, kept)
    sound = lane.in_all((progress.cut != 0) | (jnp.isfinite(settled) & _is_sound(lane.walker, state)))
    skimmed = Walk(state, progress._replace(anchor=anchor, settled=settled, peaks=peaks))
    return jax.lax.cond(sound, lambda: (end, skimmed), lambda: (begin, walk))


def _is_over(lane: _Lane, walk: Walk) -> jax.Array:
    cut = walk.progress.cut != 0
    if lane.plan.random:
        return lane.in_all(cut)
    slow = lane.in_all(cut | (walk.progress.stride < ARRIVED))
    return jax.lax.cond(slow, lambda: lane.in_all(cut | will_stay(lane.walker, walk)), lambda: jnp.bool(False))


def _finish(lane: _Lane) -> Summary:
    walker = lane.walker
    points, tail = jnp.int32(walker.setting.steps) + 1, jnp.int32(tail_start(walker.setting))

    def block(loop: tuple[jax.Array, Walk, jax.Array]) -> tuple[jax.Array, Walk, jax.Array]:
        done, walk, _ = loop
        end = done + 1
        if lane.plan.lanes > 1:
            # Recording costs several times what a step does. It is needed at the start, in the tail, and at a cut.
            end = jnp.where(done == 0, 1, jnp.minimum(done + _BLOCK, jnp.where(done <= tail, tail + 1, points)))
            done, walk = _skim(lane, walk, done, jnp.where(done <= tail, end - 1, done))
        walk = lane.repeat(_recorded_step, done, end, walk)
        return end, walk, (end < points) & ~_is_over(lane, walk)

    done, walk, _ = jax.lax.while_loop(lambda loop: loop[2], block, (jnp.int32(0), walker.begin(), jnp.bool(True)))
    # A run that was stopped early would have spent the rest of its tail where it is.
    progress = walk.progress
    still = progress._replace(tail_low=progress.last, tail_high=progress.last, tail_length=0.0)
    progress = jax.tree.map(partial(jnp.where, done <= tail), still, progress)
    return Summary(progress, walker.decay(walk), plainly_converged(walker, walk))


def tile_function(plan: Plan) -> Callable[..., jax.Array]:
    """(numbers, [varied number, run], count of runs, draws) -> a column of `Summary` for each run."""

    def tile(numbers: jax.Array, varied: jax.Array, count: jax.Array, draws: jax.Array | None) -> jax.Array:
        def run(*own: jax.Array) -> Summary:
            return _finish(_Lane(plan, plan.walker(numbers, own), draws))

        def fill(index: jax.Array, summaries: jax.Array) -> jax.Array:
            own = jax.lax.dynamic_slice_in_dim(varied, index * plan.lanes, plan.lanes, axis=1)
            summary = jax.vmap(run, axis_name="lanes")(*own) if plan.lanes > 1 else run(*own[:, 0])
            for row, leaf in enumerate(jax.tree.leaves(summary)):
                values = leaf.astype(float).reshape(1, plan.lanes)
                summaries = jax.lax.dynamic_update_slice(summaries, values, (jnp.int32(row), index * plan.lanes))
            return summaries

        # XLA aborts the process on a kernel that leaves an argument unread, as an option with no effect would.
        blank = jnp.full(SUMMARY_SHAPE, varied[0, 0] + (0 if draws is None else draws[0, 0]))
        return jax.lax.fori_loop(jnp.int32(0), -(-count // plan.lanes), fill, blank)

    return tile


def ending_function(terrain: Terrain) -> Callable[..., tuple[jax.Array, ...]]:
    """(scene numbers, summaries, count of runs) -> each run's x, y, loss, steps and status."""

    def endings(numbers: jax.Array, summaries: jax.Array, count: jax.Array) -> tuple[jax.Array, ...]:
        setting = Setting.unpack(terrain, numbers)

        def judge(index: jax.Array, codes: jax.Array) -> jax.Array:
            def look() -> jax.Array:
                one = jax.tree.unflatten(_SUMMARY, list(summaries[:, index]))
                return status_code(terrain, setting, one.progress, one.decay).astype(jnp.uint8)

            plain = summaries[-1, index] != 0
            return codes.at[index].set(jax.lax.cond(plain, lambda: jnp.uint8(STATUSES.index("converged")), look))

        progress = jax.tree.unflatten(_SUMMARY, list(summaries)).progress
        steps = jnp.where(progress.cut != 0, jnp.maximum(progress.points - 1, 0), progress.settled)
        loss = jnp.where(progress.points > 0, progress.last_loss, progress.seen_loss)
        codes = jax.lax.fori_loop(jnp.int32(0), count, judge, jnp.zeros(TILE, jnp.uint8))
        return *progress.last, loss, steps.astype(jnp.int32), codes

    return endings
