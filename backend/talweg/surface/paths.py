"""Streams the paths of a scene's runs."""

import math
from collections.abc import Callable, Collection
from functools import lru_cache
from itertools import count
from typing import Any

import jax
import numpy as np

from talweg.core.xla import as_one_kernel
from talweg.messages.core import Ending, PathPart
from talweg.programs import compile_float64, is_ready, on_device, program
from talweg.scene import Scene
from talweg.status import STATUSES
from talweg.stream import SLOW, Stream
from talweg.surface.inputs import CHUNK, Recipe, Setting, draws, scene_vector, surface_of
from talweg.surface.terrain import Terrain
from talweg.surface.verdict import judge_function, summary_size
from talweg.surface.walk import carry_size, chunk_function, series_names

# After its first chunk a long run sends this many at a time.
_CHUNKS_PER_PART = 8


def chunk_program(recipe: Recipe) -> tuple[Callable[..., Any], jax.Array]:
    """The compiled `chunk_function`, and the carry that begins a run."""
    with jax.enable_x64(True):
        carry = np.zeros(carry_size(recipe))
    numbers = np.zeros(Setting.size(recipe.terrain) + len(recipe.free))
    examples = (numbers, carry, np.zeros((CHUNK, 4 + recipe.terrain.rows)))
    compiled = compile_float64(
        as_one_kernel(chunk_function(recipe)), *examples, options=recipe.terrain.compiler_options
    )
    return compiled, on_device(carry)


def _judge_program(terrain: Terrain) -> Callable[..., Any]:
    example = np.zeros(summary_size(terrain))
    return compile_float64(as_one_kernel(judge_function(terrain)), example, options=terrain.compiler_options)


@lru_cache(maxsize=128)
def device_draws(seed: int, chunk: int, rows: int) -> jax.Array:
    return on_device(draws(seed, chunk, rows))


def paths(scene: Scene, wanted: Collection[str] | None = None) -> Stream:
    """Every run's `PathPart`s, with the `wanted` series or all. Runs take turns, compiled ones first."""
    terrain = surface_of(scene).definition.terrain
    recipes = [Recipe.of(terrain, run) for run in scene.runs]
    order = sorted(range(len(recipes)), key=lambda index: not is_ready(chunk_program, recipes[index]))
    running = [
        _parts(
            index,
            recipes[index],
            scene_vector(scene, *recipes[index].numbers(scene.runs[index])),
            scene,
            wanted,
        )
        for index in order
    ]
    while running:
        parts = running.pop(0)
        while (item := next(parts)) is SLOW:
            yield item
        yield item
        if item["ending"] is None:
            running.append(parts)


def _parts(index: int, recipe: Recipe, numbers: np.ndarray, scene: Scene, wanted: Collection[str] | None) -> Stream:
    take_chunk, carry = yield from program(chunk_program, recipe)
    names = series_names(recipe)
    blocks: list[np.ndarray] = []
    offset = 0

    def part(block: np.ndarray, ending: Ending | None) -> PathPart:
        series = {name: block[row] for row, name in enumerate(names) if wanted is None or name in wanted}
        return PathPart(type="path", run=index, offset=offset, series=series, ending=ending)

    for chunk in count():
        rows, carry, summary = take_chunk(numbers, carry, device_draws(scene.seed, chunk, recipe.terrain.rows))
        blocks.append(np.asarray(rows))
        if chunk == 0 and surface_of(scene).formula and not is_ready(_judge_program, recipe.terrain):
            # A new formula's verdict takes as long to compile as its path, which need not wait for it.
            shown = max(1, int(np.asarray(summary)[Setting.size(recipe.terrain)]))
            yield part(blocks[0][:, :shown], None)
            blocks, offset = [blocks[0][:, shown:]], shown
        judge = yield from program(_judge_program, recipe.terrain)
        finished, points, status, settled, beyond_x, beyond_y = np.asarray(judge(summary)).tolist()
        if not finished and chunk % _CHUNKS_PER_PART:
            continue
        block = (np.hstack(blocks) if blocks[1:] else blocks[0])[:, : int(points) - offset]
        ending = Ending(
            status=STATUSES[int(status)],
            steps=int(points) - 1,
            settled=None if math.isnan(settled) else int(settled),
            beyond=(beyond_x, beyond_y) if math.isfinite(beyond_x + beyond_y) else None,
        )
        yield part(block, ending if finished else None)
        blocks, offset = [], int(points)
        yield SLOW
