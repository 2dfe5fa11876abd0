"""A run whose optimizer is in Python, on a surface or a function. Its usual program follows the points reached."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from cachetools import LRUCache
from jax.flatten_util import ravel_pytree

from talweg.core.programs import on_device, program
from talweg.core.stream import SLOW, Slow, Stream, Work
from talweg.core.xla import as_one_kernel, compiled
from talweg.optimizers.in_python.follower import Seen
from talweg.optimizers.in_python.loop import Loop, Losses
from talweg.optimizers.in_python.rule import BoundRule, Layout
from talweg.problems.results import Ending, PathRows, failure
from talweg.problems.surface.inputs import PathConfig
from talweg.scene import Scene


class Programs(NamedTuple):
    """One run's, and what they are called with."""

    rule: BoundRule
    # As the run meets it.
    scene: Scene
    layout: Layout
    runner: Any
    config: PathConfig
    numbers: np.ndarray
    # (numbers, carry, draws) -> (rows, carry, summary, ...), and the carry that begins a run.
    take_chunk: Callable[..., Any]
    carry: jax.Array
    # summary -> whether the run is finished, and its ending so far.
    judge: Callable[[jax.Array], tuple[bool, Ending]]
    series: tuple[str, ...]
    # A chunk's: gradient noise, the optimizer's own draw, and each table row's rank.
    draws: Callable[[int], jax.Array]


def _seen(runner_type: Any, config: PathConfig, numbers: jax.Array, asked: jax.Array, point: jax.Array) -> Seen:
    """`asked` holds the steps taken, the point that this one leaves, and its row of draws."""
    runner = runner_type.unpack(config, numbers)
    unravel = ravel_pytree(runner.begin().state.params)[1]
    objective, params = runner.objective(unravel(asked[1 : 1 + point.size]), asked[1 + point.size :]), unravel(point)
    return runner.stepper.step(runner.stepper.init(params), asked[0], objective, params)[0].inner


def _losses_program(runner_type: Any, config: PathConfig, numbers: int, size: int, width: int, curves: bool) -> Any:
    """It takes one array besides the numbers, since each costs a microsecond. It must be called in double precision."""

    def at(numbers: jax.Array, given: jax.Array) -> jax.Array:
        return _seen(runner_type, config, numbers, given[size:], given[:size]).flat()

    def times_hessian(numbers: jax.Array, given: jax.Array) -> jax.Array:
        def gradient(point: jax.Array) -> jax.Array:
            return ravel_pytree(_seen(runner_type, config, numbers, given[2 * size :], point).gradient)[0]

        return jax.jvp(gradient, (given[:size],), (given[size : 2 * size],))[1]

    with jax.enable_x64(True):
        examples = np.zeros(numbers), np.zeros((2 + curves) * size + 1 + width)
        return compiled(as_one_kernel(times_hessian if curves else at), *examples)


def _with_points(draws: Any, points: np.ndarray, first: int = 0) -> np.ndarray:
    """The draws from row `first` on, for as many steps as there are points for them to reach."""
    size, filled = points.shape[1], np.full(draws.shape, np.nan)
    filled[: len(points)] = np.asarray(draws)[first : first + len(points)]
    filled[: len(points), size : 2 * size] = points
    return filled


def followed(programs: Programs) -> Stream[tuple[PathRows, np.ndarray]]:
    """Rows with the point of each."""
    bound, scene, layout = programs[:3]
    start, (length, width) = np.array(scene.start, float), programs.draws(0).shape
    make = partial(program, _losses_program, programs.runner, programs.config, len(programs.numbers), len(start), width)
    at = yield from make(False)
    times_hessian = (yield from make(True)) if bound.rule.needs_hessian else at
    loop, numbers, carry = Loop(bound, start, layout, scene.seed), on_device(programs.numbers), programs.carry
    done, last, spent = 0, np.array([start, start]), 0.0

    def ask(function: Any, index: int, origin: np.ndarray, *vectors: np.ndarray) -> np.ndarray:
        return np.asarray(function(numbers, np.concatenate((*vectors, (done + index,), origin, own[index]))))

    while True:
        yield SLOW
        chunk, first = divmod(done, length)
        own = np.asarray(draws := programs.draws(chunk))[first:]
        with jax.enable_x64(True):
            steps = loop.take(min(len(own), scene.steps - done), Losses(partial(ask, at), partial(ask, times_hessian)))
        points, evaluations = np.vstack([last[1], steps.points]), np.append(spent, steps.evaluations)
        last, spent, reached = np.vstack([last, steps.points])[-2:], evaluations[-1], steps.points
        is_over = bool(loop.fault) or done + len(reached) == scene.steps
        if is_over and len(reached) < len(own):
            # The last point's row needs a step that leaves it. It is taken to be like the one before.
            with np.errstate(all="ignore"):
                reached = np.vstack([reached, 2 * last[1] - last[0]])
        rows, carry, summary, *_ = programs.take_chunk(programs.numbers, carry, _with_points(draws, reached, first))
        is_finished, ending = programs.judge(summary)
        if loop.fault and not is_finished:
            is_finished, ending = True, failure(ending["steps"], loop.fault.text)
        taken = ending["steps"] + 1 - done
        series = dict(zip(programs.series, np.asarray(rows)[:, :taken], strict=True))
        series["evaluations"] = evaluations[:taken]
        yield PathRows(offset=done, series=series, ending=ending if is_finished else None), points[:taken]
        if is_finished:
            return
        done += len(steps.points)


# The step view asks about one step after another.
_paths: LRUCache[Hashable, np.ndarray] = LRUCache(2**25, getsizeof=lambda path: 2**16 + path.nbytes)
_lock = threading.Lock()
_MOST_KEPT = 2**21


def _ends_of_step(programs: Programs, done: int) -> Work[np.ndarray]:
    """The points before and after it."""
    scene, key = programs.scene, (programs.rule, programs.config, programs.numbers.tobytes(), programs.scene.seed)
    is_small, offset, blocks = scene.steps * len(scene.start) <= _MOST_KEPT, 0, list[np.ndarray]()
    with _lock:
        path = _paths.get(key)
    for part in followed(programs) if path is None else ():
        if isinstance(part, Slow):
            yield part
            continue
        blocks.append(part[1])
        if not is_small and len(blocks) > 2:
            offset += len(blocks.pop(0))
        if not is_small and part[0]["offset"] + len(part[1]) > done + 1:
            break
    if path is None:
        path = np.vstack(blocks)
        with _lock:
            _paths.update({key: path} if is_small else {})
    return path.take([done - offset, done + 1 - offset], axis=0, mode="clip")


def draws_to_step(programs: Programs, done: int) -> Work[Callable[[int], np.ndarray]]:
    """By chunk: draws with which the usual program waits where that step begins, and then takes it."""
    ends = yield from _ends_of_step(programs, done)

    def draws(chunk: int) -> np.ndarray:
        own = programs.draws(chunk)
        is_earlier = chunk * len(own) + np.arange(len(own)) < done
        return _with_points(own, ends[np.where(is_earlier, 0, 1)])

    return draws
