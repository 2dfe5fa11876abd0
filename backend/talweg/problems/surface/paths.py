"""Computes a run's path on a surface, a chunk of steps at a time."""

import math
from collections.abc import Callable, Collection
from functools import lru_cache, partial
from itertools import count
from typing import Any

import jax
import numpy as np

from talweg.core.programs import compile_float64, on_device, program
from talweg.core.seam import replaceable
from talweg.core.status import STATUSES
from talweg.core.stream import SLOW, Stream, Work, mapped
from talweg.core.xla import as_one_kernel
from talweg.optimizers.in_python.rule import Layout
from talweg.problems.results import Ending, PathRows
from talweg.problems.runs import python_rule
from talweg.problems.surface.following import Programs, followed
from talweg.problems.surface.inputs import CHUNK, PathConfig, Setting, draws, loss_of, scene_vector
from talweg.problems.surface.loss_function import LossFunction
from talweg.problems.surface.runner import Runner, carry_size, chunk_function, series_names
from talweg.problems.surface.verdict import judge_function, summary_size
from talweg.scene import Run, Scene

# After its first chunk a long run sends this many at a time.
_CHUNKS_PER_PART = 8
# An optimizer in Python is given x and y as one vector.
_LAYOUT = Layout.of([(2,)])


def chunk_program(config: PathConfig) -> tuple[Callable[..., Any], jax.Array]:
    """The compiled `chunk_function`, and the carry that begins a run."""
    with jax.enable_x64(True):
        carry = np.zeros(carry_size(config))
    numbers = np.zeros(Setting.size(config.loss_function) + len(config.free))
    examples = (numbers, carry, np.zeros((CHUNK, 4 + config.loss_function.rows)))
    compiled = compile_float64(as_one_kernel(chunk_function(config)), *examples)
    return compiled, on_device(carry)


def _judge_program(loss_function: LossFunction) -> Callable[..., Any]:
    example = np.zeros(summary_size(loss_function))
    return compile_float64(
        as_one_kernel(judge_function(loss_function)), example, options=loss_function.compiler_options
    )


@lru_cache(maxsize=128)
def device_draws(seed: int, chunk: int, rows: int) -> jax.Array:
    return on_device(draws(seed, chunk, rows))


def ending_of(verdict: jax.Array) -> tuple[bool, Ending]:
    """Whether the run is finished, and its ending so far."""
    finished, points, status, settled, beyond_x, beyond_y = np.asarray(verdict).tolist()
    return bool(finished), Ending(
        status=STATUSES[int(status)],
        steps=int(points) - 1,
        settled=None if math.isnan(settled) else int(settled),
        beyond=(beyond_x, beyond_y) if math.isfinite(beyond_x + beyond_y) else None,
    )


def python_programs(scene: Scene, run: Run) -> Work[Programs | None]:
    """If its optimizer runs in Python."""
    if (rule := python_rule(run)) is None:
        return None
    config = PathConfig.of(loss_of(scene), run)
    numbers = scene_vector(scene, config.loss_function, *config.numbers(run))
    chunk = yield from program(chunk_program, config)
    judge = yield from program(_judge_program, config.loss_function)
    series, own = series_names(config), partial(device_draws, scene.seed, rows=config.loss_function.rows)
    return Programs(rule, scene, _LAYOUT, Runner, config, numbers, *chunk, lambda at: ending_of(judge(at)), series, own)


@replaceable
def path(scene: Scene, run: Run, wanted: Collection[str] | None = None) -> Stream[PathRows]:
    if in_python := (yield from python_programs(scene, run)):
        yield from mapped(lambda part: part[0], followed(in_python))
        return
    config = PathConfig.of(loss_of(scene), run)
    numbers = scene_vector(scene, config.loss_function, *config.numbers(run))
    take_chunk, carry = yield from program(chunk_program, config)
    judge = yield from program(_judge_program, config.loss_function)
    names = series_names(config)
    blocks: list[np.ndarray] = []
    offset = 0

    def part(block: np.ndarray, ending: Ending | None) -> PathRows:
        series = {
            name: block[row] for row, name in enumerate(names) if wanted is None or name.partition(".")[0] in wanted
        }
        return PathRows(offset=offset, series=series, ending=ending)

    for chunk in count():
        rows, carry, summary = take_chunk(numbers, carry, device_draws(scene.seed, chunk, config.loss_function.rows))
        blocks.append(np.asarray(rows))
        finished, ending = ending_of(judge(summary))
        points = ending["steps"] + 1
        if not finished and chunk % _CHUNKS_PER_PART:
            continue
        block = (np.hstack(blocks) if blocks[1:] else blocks[0])[:, : points - offset]
        yield part(block, ending if finished else None)
        if finished:
            return
        blocks, offset = [], points
        yield SLOW
