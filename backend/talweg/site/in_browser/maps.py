"""A surface's maps in the browser: the server's kernel, translated, on the Workers of `engine/site/pool.ts`.

Python cannot block while another Worker computes. So a piece of work is begun, to order its tile, and is gone through
again once that tile is in.
"""

from collections import deque
from collections.abc import Callable, Iterable
from contextvars import ContextVar, copy_context
from typing import Any

import numpy as np

from talweg.core.parallel import in_parallel
from talweg.core.seam import replaces
from talweg.core.stream import SLOW, Stream, Work, ready
from talweg.problems.runs import as_run
from talweg.problems.surface import budget, tiles
from talweg.problems.surface.inputs import CHUNK, PathConfig, draws, is_random, run_cost, scene_numbers, surface_of
from talweg.problems.surface.kernel import TILE, TileConfig
from talweg.problems.sweep import Ends
from talweg.scene import Run, Scene
from talweg.site.in_browser.absent import needs_server
from talweg.site.in_browser.programs import HOST, flat

# In plain steps: a whole map, its first pass, and a tile. A Worker takes 3 to 30 million a second.
_MAP_WORK, _FIRST_WORK, _TILE_WORK = 2**29, 2**20, 2**21
_ORDER: ContextVar[Any] = ContextVar("order", default=None)

replaces(budget.work_limits)(lambda: (_MAP_WORK, _FIRST_WORK))


class _OrderedError(Exception):
    """Leaves a piece of work until the tile that it has ordered is in."""


@replaces(in_parallel)
def _on_workers(work: Callable[[Any], Any], pieces: Iterable[Any]) -> Stream[Any]:
    ahead: deque[tuple[Any, Any]] = deque()

    def all_but(most: int) -> Stream[Any]:
        while len(ahead) > most:
            piece, order = ahead.popleft()
            HOST.get().waitFor(order)
            yield SLOW
            (context := copy_context()).run(_ORDER.set, order)
            yield context.run(work, piece)

    for piece in pieces:
        yield SLOW
        try:
            yield work(piece)
        except _OrderedError as ordered:
            ahead.append((piece, *ordered.args))
        yield from all_but(2 * HOST.get().workers)
    yield from all_but(0)


@replaces(tiles.tiler)
def _tiler(scene: Scene, run: Run, varied: tuple[str, ...]) -> Work[tiles.Tiler]:
    scene, loss = as_run(scene, run), surface_of(scene).loss_function
    tiling = TileConfig.for_export(config := PathConfig.for_export(loss, run))
    usual = dict(zip(tiling.varied, [*scene.start, *tiling.config.numbers(run)], strict=True))
    if not usual.keys() >= set(varied):
        raise needs_server()
    chunks = range(scene.steps // CHUNK + 1)
    table = np.zeros((len(chunks), CHUNK, 4 + loss.rows))
    if is_random(scene, run):
        table[:] = [draws(scene.seed, chunk, loss.rows) for chunk in chunks]
    numbers, drawn = flat(list(scene_numbers(scene).values())), flat(table)

    def compute(*values: np.ndarray) -> Ends:
        count = len(values[0])
        if (order := _ORDER.get()) is None:
            rows = np.zeros((len(usual), TILE))
            rows[:, :count] = np.broadcast_arrays(*(usual | dict(zip(varied, values, strict=True))).values())
            raise _OrderedError(HOST.get().order(f"tile.{config.key}", numbers, flat(rows), flat(count), drawn))
        x, y, loss, steps, status = (np.asarray(column)[:count] for column in order.ends().to_py())
        return Ends(status.astype(np.uint8), steps.astype(np.int32), {"x": x, "y": y, "loss": loss})

    return ready(tiles.Tiler(compute, min(max(_TILE_WORK // run_cost(scene, run), 1), TILE)))
