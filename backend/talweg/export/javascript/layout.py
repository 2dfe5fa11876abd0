"""Primitives that rearrange elements in a way that is known while tracing."""

from collections.abc import Sequence
from itertools import accumulate

from jax.core import max_dim, min_dim

from talweg.export.javascript import operators as op
from talweg.export.javascript.equations import Rule, Site
from talweg.export.javascript.sizes import Shape, is_small
from talweg.export.javascript.statements import Value
from talweg.export.javascript.tensor import Draft, Index, Tensor, for_each


def reshaped(array: Tensor, shape: Shape) -> Tensor:
    code = array.code
    if array.scalars:
        return Tensor.of_scalars(code, shape, array.dtype, array.scalars)
    if array.buffer:
        return Tensor.in_buffer(code, shape, array.dtype, array.buffer)

    def without_units(index: Index) -> list[Value]:
        places = (place for place, length in zip(index, shape, strict=True) if length != 1)
        return [code.constant(0) if length == 1 else next(places) for length in array.shape]

    def by_offset(index: Index) -> list[Value]:
        rest, places = code.offset(shape, index), []
        for length in reversed(array.shape[1:]):
            places.append(code.apply(op.REM, rest, length))
            rest = code.apply(op.NARROW["int32"], code.apply(op.DIV, rest, length))
        return [rest, *reversed(places)]

    same_axes = [n for n in shape if n != 1] == [n for n in array.shape if n != 1]
    return array.view(shape, without_units if same_axes else by_offset)


def _transposed(array: Tensor, order: Sequence[int]) -> Tensor:
    shape = tuple(array.shape[axis] for axis in order)
    return array.view(shape, lambda index: [index[order.index(axis)] for axis in range(len(order))])


def _reshape(site: Site, array: Tensor) -> Tensor:
    order = site.params["dimensions"]
    return reshaped(_transposed(array, order) if order else array, site.avals[0].shape)


def _broadcast(site: Site, array: Tensor) -> Tensor:
    axes = list(zip(site.params["broadcast_dimensions"], array.shape, strict=True))
    zero = site.code.constant(0)
    return array.view(site.avals[0].shape, lambda index: [zero if n == 1 else index[axis] for axis, n in axes])


def window(array: Tensor, shape: Shape, corner: Sequence[Value | int], strides: Sequence[int] | None = None) -> Tensor:
    code, steps = array.code, strides or [1] * len(shape)

    def source(index: Index) -> list[Value]:
        axes = zip(corner, index, steps, strict=True)
        return [code.apply(op.ADD, start, code.apply(op.MUL, place, step)) for start, place, step in axes]

    return array.view(shape, source)


def _along(axis: int, start: int, rank: int) -> list[int]:
    return [start if each == axis else 0 for each in range(rank)]


def _split(site: Site, array: Tensor) -> list[Tensor]:
    axis, rank = site.params["axis"], len(array.shape)
    starts = accumulate((aval.shape[axis] for aval in site.avals), initial=0)
    pieces = zip(site.avals, starts, strict=False)
    return [window(array, aval.shape, _along(axis, start, rank)) for aval, start in pieces]


def _joined(site: Site, pieces: Sequence[Tensor], axis: int) -> Tensor:
    aval, start = site.avals[0], 0
    draft = Draft(site.code, aval.shape, aval.dtype, aval.size)
    for piece in pieces:
        draft.paste(piece, _along(axis, start, aval.ndim))
        start += piece.shape[axis]
    return draft.finished()


def _stack(site: Site, *pieces: Tensor) -> Tensor:
    axis, shape = site.params["axis"], pieces[0].shape
    return _joined(site, [reshaped(piece, (*shape[:axis], 1, *shape[axis:])) for piece in pieces], axis)


def layer(array: Tensor, axis: int, place: Value) -> Tensor:
    shape = array.shape[:axis] + array.shape[axis + 1 :]
    return array.view(shape, lambda index: (*index[:axis], place, *index[axis:]))


def _unstack(site: Site, array: Tensor) -> list[Tensor]:
    return [layer(array, site.params["axis"], site.code.constant(place)) for place in range(len(site.avals))]


def _rev(site: Site, array: Tensor) -> Tensor:
    def source(index: Index) -> list[Value]:
        flipped = {a: site.code.apply(op.SUB, array.shape[a] - 1, index[a]) for a in site.params["dimensions"]}
        return [flipped.get(axis, place) for axis, place in enumerate(index)]

    return array.view(array.shape, source)


def _tile(site: Site, array: Tensor) -> Tensor:
    def source(index: Index) -> list[Value]:
        return [site.code.apply(op.REM, place, length) for place, length in zip(index, array.shape, strict=True)]

    return array.view(site.avals[0].shape, source)


def _pad(site: Site, array: Tensor, filler: Tensor) -> Tensor:
    code, shape, config = site.code, site.avals[0].shape, site.params["padding_config"]
    # Negative padding crops, so pad first and then take a window.
    lows = [max_dim(low, 0) for low, _, _ in config]
    full = tuple(n - min_dim(low, 0) - min_dim(high, 0) for n, (low, high, _) in zip(shape, config, strict=True))
    draft = Draft(code, full, array.dtype, array.size, filler.view(full, lambda _: ()))

    def write(index: Index) -> None:
        spread = (code.apply(op.MUL, place, gap + 1) for place, (_, _, gap) in zip(index, config, strict=True))
        draft.set([code.apply(op.ADD, *pair) for pair in zip(lows, spread, strict=True)], array.at(index))

    for_each(code, array.shape, write)
    return window(draft.finished(), shape, [max_dim(-low, 0) for low, _, _ in config])


def _iota(site: Site) -> Tensor:
    tensor = site.result(lambda index: index[site.params["dimension"]])
    tensor.cheap = True
    return tensor


def _empty(site: Site) -> Tensor:
    """A large one is left as its memory is."""
    [aval] = site.avals
    if is_small(aval.size):
        return site.result(lambda _: site.code.constant(aval.dtype.type(0)))
    return Tensor.in_buffer(site.code, aval.shape, aval.dtype, site.code.buffer(aval.size))


def _stored(array: Tensor) -> Tensor:
    return array if is_small(array.size) else Tensor.in_buffer(array.code, array.shape, array.dtype, array.buffered())


RULES: dict[str, Rule] = {
    "reshape": _reshape,
    "squeeze": lambda site, array: reshaped(array, site.avals[0].shape),
    "transpose": lambda site, array: _transposed(array, site.params["permutation"]),
    "broadcast_in_dim": _broadcast,
    "slice": lambda site, a: window(a, site.avals[0].shape, site.params["start_indices"], site.params["strides"]),
    "split": _split,
    "concatenate": lambda site, *pieces: _joined(site, pieces, site.params["dimension"]),
    "stack": _stack,
    "unstack": _unstack,
    "rev": _rev,
    "tile": _tile,
    "pad": _pad,
    "iota": _iota,
    "dim_as_value": lambda site: site.result(lambda _: site.code.constant(site.params["dim"])),
    "empty": _empty,
    "device_put": lambda site, *arrays: list(arrays),
    "optimization_barrier": lambda site, *arrays: list(map(_stored, arrays)),
}
