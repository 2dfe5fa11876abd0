"""The plane through a model's weights, found from checkpoints that need not fit in memory together."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from talweg.core.stream import finish
from talweg.problems.principal import DIRECTIONS, principal
from talweg.problems.recorded.checkpoints import Store
from talweg.problems.recorded.model import Model
from talweg.problems.subspace import UNIT_WINDOW, Subspace, at_right_angles

# The numbers that are multiplied in double precision at a time.
_SLAB = 2**21
# Below this share of the first, a squared singular value is rounding error.
_NEGLIGIBLE = 1e-12

Advance = Callable[[], object]


class FoundPlane(NamedTuple):
    plane: Subspace
    # How many of its axes are principal directions. The others are random.
    rank: int


def _normalise(weights: np.ndarray, first: np.ndarray, second: np.ndarray, filter_axis: int) -> None:
    within = tuple(axis for axis in range(weights.ndim) if axis != filter_axis % weights.ndim)

    def dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return (one * other).sum(axis=within, keepdims=True)

    # At right angles within each filter, so that the whole is too, with every length kept.
    if weights.size > weights.shape[filter_axis]:
        second -= first * (dot(first, second) / dot(first, first))
    for direction in (first, second):
        direction *= np.sqrt(dot(weights, weights) / dot(direction, direction))


def filter_normalised(model: Model, centre: np.ndarray, seed: int) -> np.ndarray:
    """Two directions as in Li et al. (2018): each filter's part is as long as that filter.

    Biases, normalisation and frozen weights stay as they are. If the filters alone span no plane, all that is trained
    moves, as far as the weights are long.
    """
    generator: Any = np.random.default_rng(seed)
    axes = generator.standard_normal((2, model.size), model.dtype)
    for array, weights, first, second in zip(model.parameters, *map(model.split, (centre, *axes)), strict=True):
        if array.is_trained and array.filter_axis is not None:
            _normalise(weights, first, second, array.filter_axis)
        else:
            first[...] = second[...] = 0
    if np.square(axes[0] @ axes[1], dtype=float) < 0.99 * _squared_lengths(axes).prod():
        return at_right_angles(*axes)
    for array, both in zip(model.parameters, model.split(axes), strict=True):
        both[...] = generator.standard_normal(both.shape) * array.is_trained
    axes *= (np.linalg.norm(centre) or 1) / np.linalg.norm(axes, axis=1, keepdims=True)
    return at_right_angles(*axes)


def _products(store: Store, places: Sequence[int], reference: np.ndarray, advance: Advance) -> np.ndarray:
    """Of each two checkpoints' differences from the reference. Only two blocks of them are in memory at once."""

    def block(first: int) -> np.ndarray:
        some = places[first : first + store.room]
        rows = np.empty((len(some), reference.size), reference.dtype)
        for row, place in zip(rows, some, strict=True):
            np.subtract(store[place].flat, reference, out=row)
            advance()
        return rows

    products, room = np.zeros((len(places), len(places))), store.room
    width = max(1, _SLAB // min(room, len(places)))
    for top in range(0, len(places), room):
        rows = block(top)
        for left in range(0, top + 1, room):
            columns = rows if left == top else block(left)
            for first in range(0, reference.size, width):
                one, other = (part[:, first : first + width].astype(float) for part in (rows, columns))
                products[top : top + room, left : left + room] += one @ other.T
            del columns
        del rows
    return np.tril(products) + np.tril(products, -1).T


def principal_plane(
    model: Model, store: Store, places: Sequence[int], centre: np.ndarray, seed: int, advance: Advance
) -> FoundPlane:
    """The checkpoints span no more dimensions than there are of them, so their plane is found in that small space."""
    products = _products(store, places, centre, advance)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    squares, mixes = (part[..., ::-1][..., :DIRECTIONS] for part in np.linalg.eigh(products))
    rank = int((squares > max(0, _NEGLIGIBLE * squares[0])).sum())
    if not rank:
        return random_plane(model, centre, seed)
    lengths, mixes = np.sqrt(squares[:rank]), mixes[:, :rank]
    _, small = finish(principal([np.pad(mixes * lengths, ((0, 0), (0, DIRECTIONS - rank)))], np.eye(DIRECTIONS)))
    # What each checkpoint adds to the origin and to the two axes.
    shares = np.vstack([np.full(len(places), 1 / len(places)), small[:, :rank] @ (mixes / lengths).T])
    sums = np.zeros((3, model.size), model.dtype)
    for place, own in zip(places, shares.T.astype(model.dtype), strict=True):
        moved = store[place].flat - centre
        for total, share in zip(sums, own, strict=True):
            total += share * moved
        advance()
    second = sums[2] if rank > 1 else filter_normalised(model, centre, seed)[1]
    axes = at_right_angles(sums[1], second)
    axes /= np.sqrt(_squared_lengths(axes)).astype(model.dtype)[:, None]
    return FoundPlane(Subspace(centre + sums[0], axes, UNIT_WINDOW), min(rank, 2))


def random_plane(model: Model, centre: np.ndarray, seed: int) -> FoundPlane:
    return FoundPlane(Subspace(centre, filter_normalised(model, centre, seed), UNIT_WINDOW), 0)


def _squared_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("...p,...p->...", rows, rows, dtype=float)


def shadows(
    plane: Subspace, store: Store, places: Sequence[int], makers: set[int], advance: Advance
) -> tuple[np.ndarray, np.ndarray]:
    """Where checkpoints lie in the plane, and the share of the `makers`' variance that is along each axis."""
    points, total, spread = np.zeros((len(places), 2)), np.zeros(plane.origin.size), 0.0
    for point, place in zip(points, places, strict=True):
        moved = store[place].flat - plane.origin
        point[:] = np.einsum("ap,p->a", plane.axes, moved, dtype=float)
        if place in makers:
            total += moved
            spread += _squared_lengths(moved)
        advance()
    lengths, variance = _squared_lengths(plane.axes), spread - total @ total / len(makers)
    along = points[[place in makers for place in places]].var(axis=0) * len(makers) / lengths
    return points / lengths, np.clip(along / variance, 0, 1) if variance > 0 else np.zeros(2)
