"""Computes a run on a function. Of a long path through many dimensions, only some points are kept."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache, partial
from itertools import count
from typing import Any, NamedTuple

import jax
import numpy as np
from cachetools import LRUCache

from talweg.core.programs import compile_float64, on_device, program
from talweg.core.seam import replaceable
from talweg.core.stream import SLOW, Slow, Stream, Work, mapped
from talweg.core.tracing import xp
from talweg.core.xla import LONG_VECTORS, as_one_kernel
from talweg.optimizers.in_python.rule import Layout
from talweg.problems.function.inputs import Inputs, chunk_length, device_draws
from talweg.problems.function.loss import FunctionLoss
from talweg.problems.function.runner import Runner, chunk_function, chunk_shapes, loss_in, series_names
from talweg.problems.function.verdict import is_finished, judge_function, summary_size
from talweg.problems.results import Ending, PathRows
from talweg.problems.runs import optimizer_of, python_rule
from talweg.problems.surface.following import Programs, followed
from talweg.problems.surface.inputs import CHUNK, PathConfig
from talweg.problems.surface.paths import ending_of
from talweg.scene import Run

# The numbers that are kept of a path, and the fewest and most points that those may be.
_KEPT_NUMBERS, _FRAMES = 2**18, (64, 2048)
# In plain steps: a few milliseconds.
_QUICK = 2**15
# Evaluations that a step with a line search may take.
_TRIALS = 4


class Trajectory(NamedTuple):
    """A run's kept points, among them its first and last."""

    steps: np.ndarray
    points: np.ndarray
    ending: Ending


def frame_steps(steps: Any, dimension: int) -> np.ndarray:
    """Every early step, since a run moves most at first, and then some at even intervals. Some come twice."""
    fewest, most = _FRAMES
    half = (most if dimension <= _KEPT_NUMBERS // most else max(fewest, _KEPT_NUMBERS // dimension)) // 2
    early = xp.minimum(np.arange(half + 1), steps)
    return xp.concatenate([early, xp.floor(early[-1] + (steps - early[-1]) * np.arange(half) / (half - 1))]).astype(int)


@lru_cache(maxsize=64)
def _frames(steps: int, dimension: int) -> np.ndarray:
    return np.unique(frame_steps(steps, dimension))


def step_cost(loss: FunctionLoss, run: Run) -> int:
    """In plain steps."""
    rule, size = optimizer_of(run), loss.dimension
    gradients = 1 + 2 * size * (run.options["gradient"] != "exact") + size * rule.exact_hessian
    algebra = size**2 * (rule.dense + rule.exact_hessian * size // 10) // 100
    matrices = sum(sum(shape) ** 3 for shape in loss.shapes if len(shape) > 1) * rule.needs_matrices // 100
    in_python = rule.python_cost * (1 + len(loss.shapes)) // 2
    return loss.cost * gradients * (_TRIALS if rule.is_costly(run.options) else 1) + algebra + matrices + in_python


def is_random(inputs: Inputs, run: Run) -> bool:
    return bool(inputs.scene.noise) or (inputs.scene.batch_size or 0) < inputs.loss.rows or optimizer_of(run).random


def chunk_program(config: PathConfig) -> tuple[Callable[..., Any], jax.Array]:
    """The compiled `chunk_function`, and the carry that begins a run."""
    examples = list(map(np.zeros, chunk_shapes(config)))
    options = LONG_VECTORS if loss_in(config).dimension > 1 else None
    return compile_float64(as_one_kernel(chunk_function(config)), *examples, options=options), on_device(examples[1])


def _judge_program(loss: FunctionLoss) -> Callable[..., Any]:
    function = as_one_kernel(judge_function(loss))
    return compile_float64(function, np.zeros(summary_size(loss)), options=loss.compiler_options)


def run_draws(inputs: Inputs, run: Run) -> Callable[[int], jax.Array]:
    """By chunk."""
    return partial(device_draws, inputs.loss, inputs.scene.seed if is_random(inputs, run) else None)


def python_programs(inputs: Inputs, run: Run) -> Work[Programs | None]:
    """If its optimizer runs in Python."""
    if (rule := python_rule(run)) is None:
        return None
    config = PathConfig.of(inputs.loss, run)
    given = inputs.scene, Layout.of(inputs.loss.shapes), Runner, config, inputs.numbers(*config.numbers(run))
    chunk = yield from program(chunk_program, config)
    judge = yield from program(_judge_program, inputs.loss)
    return Programs(rule, *given, *chunk, lambda at: ending_of(judge(at)), series_names(config), run_draws(inputs, run))


def chunks(inputs: Inputs, run: Run) -> Stream[tuple[PathRows, np.ndarray]]:
    """Rows with the point of each."""

    def measured(chunk: tuple[PathRows, np.ndarray]) -> tuple[PathRows, np.ndarray]:
        if (goal := inputs.scene.goal) and goal.minimum:
            chunk[0]["series"]["distance"] = np.linalg.norm(chunk[1] - goal.minimum, axis=1)
        return chunk

    in_python = yield from python_programs(inputs, run)
    yield from mapped(measured, followed(in_python) if in_python else compiled_chunks(inputs, run))


@replaceable
def compiled_chunks(inputs: Inputs, run: Run) -> Stream[tuple[PathRows, np.ndarray]]:
    loss, config = inputs.loss, PathConfig.of(inputs.loss, run)
    take_chunk, carry = yield from program(chunk_program, config)
    judge = yield from program(_judge_program, loss)
    numbers, names, length = inputs.numbers(*config.numbers(run)), series_names(config), chunk_length(loss)
    draws, is_slow = run_draws(inputs, run), length * step_cost(loss, run) > _QUICK
    for chunk in count():
        if chunk or is_slow:
            yield SLOW
        rows, carry, summary, points = take_chunk(numbers, carry, draws(chunk))
        ending = ending_of(judge(summary))[1] if is_finished(loss, np.asarray(summary), inputs.scene.steps) else None
        taken = ending["steps"] + 1 - chunk * length if ending else length
        series = dict(zip(names, np.asarray(rows)[:, :taken], strict=True))
        yield PathRows(offset=chunk * length, series=series, ending=ending), np.asarray(points)[:taken]
        if ending:
            return


def merged(parts: list[PathRows]) -> PathRows:
    if len(parts) == 1:
        return parts[0]
    series = {name: np.concatenate([part["series"][name] for part in parts]) for name in parts[0]["series"]}
    return PathRows(offset=parts[0]["offset"], series=series, ending=parts[-1]["ending"])


# Each view of a scene needs the same runs.
_trajectories: LRUCache[Hashable, Trajectory] = LRUCache(2**26, getsizeof=lambda kept: 2**16 + kept.points.nbytes)
_lock = threading.Lock()


def _key(inputs: Inputs, run: Run) -> Hashable:
    config = PathConfig.of(inputs.loss, run)
    return config, python_rule(run), inputs.numbers(inputs.scene.seed, *config.numbers(run)).tobytes()


def path(inputs: Inputs, run: Run, keep: Callable[[Trajectory], object] = lambda _: None) -> Stream[PathRows]:
    """`keep` is given its trajectory, before its last rows come."""
    frames, steps = _frames(inputs.scene.steps, inputs.loss.dimension), inputs.scene.steps
    waiting, kept, last = [], np.empty((len(frames), inputs.loss.dimension)), np.zeros(0)
    for chunk in chunks(inputs, run):
        if isinstance(chunk, Slow):
            yield chunk
            continue
        rows, points = chunk
        first, end = rows["offset"], rows["offset"] + len(points)
        here = slice(*np.searchsorted(frames, (first, end)))
        if len(points):
            points.take(frames[here] - first, 0, kept[here], "clip")
        waiting.append(rows)
        last = points[-1:] if len(points) else last
        if ending := rows["ending"]:
            taken = frames[frames < ending["steps"]]
            whole = kept[: len(taken) + 1]
            whole[-1] = last
            with _lock:
                found = _trajectories[_key(inputs, run)] = Trajectory(np.append(taken, ending["steps"]), whole, ending)
            keep(found)
        if ending or not first or end - waiting[0]["offset"] >= max(CHUNK // 8, steps // 16):
            yield merged(waiting)
            waiting = []


def trajectory(inputs: Inputs, run: Run) -> Work[Trajectory]:
    with _lock:
        found = [known] if (known := _trajectories.get(_key(inputs, run))) else []
    for item in () if found else path(inputs, run, found.append):
        if isinstance(item, Slow):
            yield item
    return found[0]
