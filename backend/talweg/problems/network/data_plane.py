"""The two axes on which data with many inputs is drawn: two of its columns, or a projection of them all."""

from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from talweg.core.errors import SceneError, unknown
from talweg.core.tracing import xp
from talweg.problems.network.data import Scaling, filled, known_means
from talweg.problems.network.datasets import Rows
from talweg.scene import Scene
from talweg.scene.network_view import Axes

# A view is judged on this many rows, by how well this many neighbours in it foretell a row's target.
_JUDGED_ROWS, _NEIGHBOURS = 300, 5
# Pairs are tried among this many columns: those that tell most by themselves.
_SHORTLIST = 10
# Columns have names and units, so a projection must explain this much more of the target's variance.
_PROJECTION_HANDICAP = 0.1
# In standard deviations.
_KNOTS, _BUMP_WIDTH = np.linspace(-1.5, 1.5, 4), 0.5


class DataPlane(NamedTuple):
    """Maps a row to its point, and a point to the row that is typical there."""

    names: tuple[str, str]
    is_projection: bool = False
    # [inputs + 1, 2], with the offset last. None where the inputs are the axes.
    to_points: Any = None
    # Standardises points, whose `_basis` the matrix then takes to rows.
    scaling: Any = None
    to_rows: Any = None

    def points(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.to_points is None else rows @ self.to_points[:-1] + self.to_points[-1]

    def rows(self, points: np.ndarray) -> np.ndarray:
        return points if self.to_rows is None else _basis(self.scaling(points)) @ self.to_rows


def _basis(points: np.ndarray) -> np.ndarray:
    """A constant, the points themselves, and a grid of bumps that sum to one."""
    logs = -((points[:, :, None] - _KNOTS) ** 2) / (2 * _BUMP_WIDTH**2)
    bumps = xp.exp(logs - logs.max(axis=2, keepdims=True))
    bumps = bumps / bumps.sum(axis=2, keepdims=True)
    grid = (bumps[:, 0, :, None] * bumps[:, 1, None, :]).reshape(len(points), -1)
    return xp.hstack([np.ones((len(points), 1)), points, grid])


def check_axes(scene: Scene) -> None:
    """They may name a column that is not an input just now. The default view then stands in."""
    axes, table = scene.view.network.axes, scene.network and scene.network.table
    if table and isinstance(axes, tuple):
        names = [column.name for column in table.columns]
        for name in axes:
            if name not in names:
                raise SceneError("view.network.axes", unknown("column", name, names))


def data_plane(rows: Rows, axes: Axes) -> DataPlane:
    if len(rows.names) <= 2 or rows.images:
        return DataPlane((rows.names[0], rows.names[1] if len(rows.names) > 1 else rows.target_name))
    is_usable = axes == "projection" or (axes and len(set(axes).intersection(rows.names)) == 2)
    return _fitted(rows, axes if is_usable else None)


@lru_cache(8)
def _fitted(rows: Rows, axes: Axes) -> DataPlane:
    """From the whole table, so that the view stays still as the seed and the split change."""
    count = len(rows.inputs)
    raw = filled(rows.inputs, known_means(rows.inputs, count))
    scaling = Scaling.of(raw, count)
    scaled = scaling(raw)
    wanted = np.eye(len(rows.classes))[rows.target] if rows.classes else rows.target[:, None]
    wanted = Scaling.of(wanted, count)(wanted)
    if axes is None:
        pair = _best_pair(scaled, wanted)
    else:
        pair = [] if axes == "projection" else [rows.names.index(name) for name in axes]
    if pair:
        names, to_points = (rows.names[pair[0]], rows.names[pair[1]]), np.eye(len(rows.names) + 1)[:, pair]
    else:
        linear = _discriminants(scaled, wanted) / np.where(scaling.spread > 0, scaling.spread, 1)[:, None]
        names, to_points = ("projection 1", "projection 2"), np.vstack([linear, -scaling.mean @ linear])
    plane = DataPlane(names, not pair, to_points)
    # A slice at the other inputs' means would miss the data. Their smooth fit on the two axes passes through it.
    # Only the bumps are penalised, so the fit gives back the axes themselves exactly.
    standard = Scaling.of(points := plane.points(raw), count)
    basis = _basis(standard(points))
    penalty = np.diag((np.arange(basis.shape[1]) > 2) * 0.1)
    to_rows = np.linalg.lstsq(basis.T @ basis + penalty, basis.T @ raw, rcond=None)[0]
    return plane._replace(scaling=standard, to_rows=to_rows)


def _discriminants(scaled: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Fisher's two directions, with shrinkage. Where the target gives only one, the second has the most variance."""
    count, width = scaled.shape
    spread, link = scaled.T @ scaled / count + width / count * np.eye(width), scaled.T @ wanted / count
    whiten = np.linalg.inv(np.linalg.cholesky(spread))
    merit = whiten @ (link @ link.T + 1e-6 / width * spread @ spread) @ whiten.T
    directions = whiten.T @ np.linalg.eigh(merit)[1][:, [-1, -2]]
    return directions * np.sign(directions[abs(directions).argmax(axis=0), [0, 1]])


def _explained(points: np.ndarray, wanted: np.ndarray) -> float:
    """The share of the target's variance that each point's neighbours explain."""
    distances = ((points.T[:, :, None] - points.T[:, None]) ** 2).sum(axis=0)
    np.fill_diagonal(distances, np.inf)
    count = min(_NEIGHBOURS, len(points) - 1)
    guess = wanted[distances.argpartition(count - 1)[:, :count]].mean(axis=1)
    return 1 - ((guess - wanted) ** 2).mean()


def _best_pair(scaled: np.ndarray, wanted: np.ndarray) -> list[int]:
    """The two columns that tell most, or none if a projection tells clearly more."""
    # Rows would pile up along a column with two values.
    numeric = [index for index, column in enumerate(scaled.T) if len(np.unique(column)) > 2]
    if len(numeric) < 2:
        return []
    # Shuffled, because a table is often sorted by its target, and ties go to the first rows.
    order = np.random.RandomState(0).permutation(len(scaled))
    judged = order[:_JUDGED_ROWS]
    inputs, target = scaled[judged], wanted[judged]
    shortlist = sorted(numeric, key=lambda index: -_explained(inputs[:, [index]], target))[:_SHORTLIST]
    scores = {pair: _explained(inputs[:, pair], target) for pair in combinations(sorted(shortlist), 2)}
    best = max(scores, key=scores.__getitem__)
    projected = _explained(inputs @ _discriminants(scaled, wanted), target)
    return [] if projected > scores[best] + _PROJECTION_HANDICAP else list(best)
