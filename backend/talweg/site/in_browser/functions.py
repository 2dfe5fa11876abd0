"""A function's jobs in the browser. Its runs are the page's, and NumPy takes the few other losses that are needed."""

import json
from collections.abc import Callable
from itertools import combinations_with_replacement

import numpy as np

from talweg.core.seam import replaces
from talweg.core.stream import Stream, Work, ready
from talweg.problems.function import curve, paths, sampling
from talweg.problems.function.inputs import Inputs
from talweg.problems.results import PathRows
from talweg.problems.surface.inputs import spec_of
from talweg.scene import Run
from talweg.site.in_browser.programs import HOST

# Of a difference for the curvature, as a share of the point's size.
_NUDGE = 1e-5

replaces(curve.computed)(lambda loss: loss)


def _losses(inputs: Inputs, points: np.ndarray) -> np.ndarray:
    loss, scene = inputs
    at = loss.bind(loss.function.prepared(spec_of(scene).params))
    with np.errstate(all="ignore"):
        return np.array([at((point,)) for point in points], float)


@replaces(sampling.losses_at)
def _losses_at(inputs: Inputs, places: np.ndarray, point_at: Callable[[np.ndarray], np.ndarray]) -> Work[np.ndarray]:
    return ready(_losses(inputs, point_at(places)))


@replaces(sampling.spectrum)
def _spectrum(inputs: Inputs, point: np.ndarray) -> Work[np.ndarray]:
    """By differences, which will do to choose a rate."""
    moves = np.eye(point.size) * (nudge := _NUDGE * max(1, np.abs(point).max()))
    later, earlier = np.array(list(combinations_with_replacement(range(point.size), 2))).T[::-1]
    (level,), once = _losses(inputs, point[None]), _losses(inputs, point + moves)
    hessian, twice = np.zeros_like(moves), _losses(inputs, point + moves[later] + moves[earlier])
    with np.errstate(all="ignore"):
        hessian[later, earlier] = (twice - once[later] - once[earlier] + level) / nudge**2
    return ready(np.linalg.eigvalsh(hessian) if np.isfinite(hessian).all() else np.full(point.size, np.nan))


@replaces(paths.compiled_chunks)
def _chunks(inputs: Inputs, run: Run) -> Stream[tuple[PathRows, np.ndarray]]:
    parts, chunks = HOST.get().pathWithPoints(inputs.scene.changed(runs=[run]).model_dump_json()).to_py()
    points = np.concatenate(list(map(np.asarray, chunks))).reshape(-1, inputs.loss.dimension)
    for offset, series, ending in parts:
        rows = {name: np.asarray(values) for name, values in series.items()}
        yield PathRows(offset=offset, series=rows, ending=json.loads(ending)), points[offset:][: len(rows["loss"])]
