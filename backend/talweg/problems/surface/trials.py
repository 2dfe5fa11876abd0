"""The fair race's trials on a surface. Distances are in domain widths."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.parallel import in_parallel
from talweg.core.programs import compile_float64, program
from talweg.core.stream import Work, collected
from talweg.core.xla import as_one_kernel
from talweg.problems.surface.kernel import LANES, TileConfig
from talweg.problems.surface.loss_function import XY
from talweg.problems.surface.path_stats import distance, is_good, remoteness
from talweg.problems.surface.runner import Runner
from talweg.problems.surface.tiles import example_inputs, inputs, tile_config
from talweg.problems.sweep import HOME_STRETCH, STEADY, LossScale, Trials
from talweg.scene import Run, Scene

# How far past the domain's edge, or past a start outside it, a path is still in sight.
_MARGIN = 0.05
# The longest step by which a path may walk out of sight downhill.
_EXIT_STRIDE = 0.25


class _Record(NamedTuple):
    point: XY
    # The loss above the floor: its peak in the home stretch (until then, itself), its lowest, and at its last change.
    highest: Any
    lowest: Any
    anchor: Any
    evaluations: Any
    in_sight: Any
    cut: Any


def _trial(
    tiling: TileConfig, runner: Runner, draws: jax.Array | None, floor: jax.Array, least: jax.Array
) -> jax.Array:
    setting, loss_at = runner.setting, runner.loss_function.bind(runner.setting.params)
    edge = jnp.maximum(0.5, remoteness(setting, setting.start)) + _MARGIN

    def recorded(last: _Record, point: XY, evaluations: jax.Array) -> _Record:
        loss = loss_at(point)
        gap = jnp.maximum(loss - floor, least)
        # Where the ground falls on beyond the domain, a run may follow it out, but not by a leap.
        walked = (remoteness(setting, last.point) > edge) | (distance(setting, point, last.point) < _EXIT_STRIDE)
        in_sight = (remoteness(setting, point) <= edge) | (walked & (gap <= last.lowest))
        changed = jnp.abs(gap - last.anchor) > STEADY * gap
        anchor, spent = jnp.where(changed, gap, last.anchor), jnp.where(changed, evaluations, last.evaluations)
        highest = jnp.where(evaluations > HOME_STRETCH * setting.steps, jnp.maximum(gap, last.highest), gap)
        now = _Record(point, highest, jnp.minimum(gap, last.lowest), anchor, spent, last.in_sight & in_sight, last.cut)
        counts = evaluations <= setting.steps
        cut = last.cut | (counts & ~is_good(setting, point, loss))
        return jax.tree.map(lambda new, old: jnp.where(counts & ~cut, new, old), now, last)._replace(cut=cut)

    def advance(loop: tuple[Any, ...]) -> tuple[Any, ...]:
        done, state, record = loop
        record = recorded(record, runner.stepper.position(state), state.evaluations)
        return done + 1, runner.step(state, done.astype(float), tiling.draw(draws, done))[0], record

    def unfinished(loop: tuple[Any, ...]) -> jax.Array:
        done, state, record = loop
        left = done <= setting.steps
        return left if tiling.lanes > 1 else left & (state.evaluations <= setting.steps) & ~record.cut

    unknown = jnp.full((), jnp.inf)
    blank = _Record(setting.start, unknown, unknown, unknown, jnp.zeros(()), jnp.bool(True), jnp.bool(False))
    record = jax.lax.while_loop(unfinished, advance, (jnp.int32(0), runner.begin().state, blank))[2]
    failed = record.cut & (record.highest > least)
    return jnp.stack([jnp.where(failed, jnp.inf, record.highest), record.evaluations, record.in_sight.astype(float)])


def _trial_program(tiling: TileConfig) -> Callable[..., Any]:
    def tile(numbers: jax.Array, draws: jax.Array | None, settings: jax.Array, scale: jax.Array) -> jax.Array:
        shared = Runner.unpack(tiling.config, numbers)

        def trial(own: jax.Array) -> jax.Array:
            return _trial(tiling, tiling.runner(shared, own), draws, scale[0], scale[1])

        return jax.vmap(trial)(settings) if tiling.lanes > 1 else jax.lax.map(trial, settings)

    return compile_float64(
        as_one_kernel(tile), *example_inputs(tiling), np.zeros((LANES, len(tiling.varied))), np.zeros(2)
    )


def trials(scene: Scene, run: Run, names: tuple[str, ...], settings: np.ndarray, scale: LossScale) -> Work[Trials]:
    tiling = tile_config(scene, run, names)
    take_tile = yield from program(_trial_program, tiling)
    given, count = inputs(scene, run, tiling), settings.shape[1]

    def compute(tile: np.ndarray) -> np.ndarray:
        return np.asarray(take_tile(*given, tile, np.array([scale.floor, scale.least])))

    tiles = yield from collected(in_parallel(compute, np.resize(settings.T, (-(-count // LANES), LANES, len(names)))))
    loss, evaluations, in_sight = np.vstack(tiles)[:count].T
    return Trials(loss, evaluations, in_sight != 0)
