"""Primitives that combine or order the elements along axes."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from jax.core import max_dim

from talweg.export.javascript import operators as op
from talweg.export.javascript.builder import Builder
from talweg.export.javascript.elementwise import SCALAR_RULES, Scalar
from talweg.export.javascript.equations import Rule, Site
from talweg.export.javascript.layout import window
from talweg.export.javascript.sizes import Shape, is_small
from talweg.export.javascript.statements import Value, Write
from talweg.export.javascript.tensor import Draft, Index, Tensor, for_each, indices


def fold(
    code: Builder, shape: Shape, totals: list[Value], step: Callable[[list[Value], Index], list[Value]]
) -> list[Value]:
    if is_small(math.prod(shape)):
        for index in indices(code, shape):
            totals = step(totals, index)
        return totals
    running = [code.variable(total) for total in totals]
    for_each(code, shape, lambda index: code.assign_together(running, step(running, index)), running)
    return running


def merged(kept: Sequence[Value], axes: Sequence[int], along: Sequence[Value]) -> Index:
    """The index that has `along` at `axes`, and `kept` elsewhere."""
    placed, rest = dict(zip(axes, along, strict=True)), iter(kept)
    return tuple(placed.get(axis) or next(rest) for axis in range(len(kept) + len(axes)))


def combiner(site: Site, name: str) -> Callable[[Value, Value], Value]:
    dtype = site.avals[0].dtype
    return partial(SCALAR_RULES[name], Scalar(site.code, dtype, dtype, {}))


def neutral(site: Site, name: str) -> Value:
    dtype = site.avals[0].dtype
    if dtype.kind == "b":
        return site.code.constant(name in ("mul", "min", "and"))
    low, high = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return site.code.constant({"mul": 1, "min": high, "max": low, "and": -1 if low else high}.get(name, 0))


def _reduce(name: str, site: Site, array: Tensor) -> Tensor:
    axes, combine = site.params["axes"], combiner(site, name)
    shape = tuple(array.shape[axis] for axis in axes)

    def element(index: Index) -> Value:
        def step(totals: list[Value], along: Index) -> list[Value]:
            return [combine(totals[0], array.at(merged(index, axes, along)))]

        return fold(site.code, shape, [neutral(site, name)], step)[0]

    return site.result(element)


def _arg_extreme(site: Site, array: Tensor) -> Tensor:
    code, axes = site.code, site.params["axes"]

    def element(index: Index) -> Value:
        def step(best: list[Value], along: Index) -> list[Value]:
            old, new = best[0], array.at(merged(index, axes, along))
            no_better = code.apply(op.LE, *((old, new) if site.primitive == "argmin" else (new, old)))
            # The first NaN wins.
            stays = code.apply(op.OR, no_better, code.apply(op.NE, old, old))
            return [code.apply(op.SELECT, stays, *pair) for pair in zip(best, (new, *along), strict=True)]

        zero = code.constant(0)
        return fold(code, (array.shape[axes[0]],), [array.at(merged(index, axes, [zero])), zero], step)[1]

    return site.result(element)


def _cumulative(name: str, site: Site, array: Tensor) -> Tensor:
    code, axis, combine = site.code, site.params["axis"], combiner(site, name)
    length, draft = array.shape[axis], Draft(code, array.shape, array.dtype, array.size, array)

    def step(index: Index) -> None:
        places = [index[axis], code.apply(op.ADD, index[axis], 1)]
        if site.params["reverse"]:
            places = [code.apply(op.SUB, length - 1, place) for place in places]
        before, here = (_replaced(index, axis, place) for place in places)
        draft.set(here, combine(draft.get(before), draft.get(here)))

    for_each(code, (*array.shape[:axis], max_dim(length - 1, 0), *array.shape[axis + 1 :]), step)
    return draft.finished()


def _replaced(index: Index, axis: int, place: Value) -> Index:
    return (*index[:axis], place, *index[axis + 1 :])


def _order(keys: Sequence[Tensor], axis: int) -> Tensor:
    """The places along an axis that sort the keys."""
    code, shape = keys[0].code, keys[0].shape
    buffers, order = [key.buffered() for key in keys], code.buffer(keys[0].size)
    line = code.constant(shape[axis]), code.constant(math.prod(shape[axis + 1 :]))
    template = f"$order({','.join(['{}'] * (4 + len(keys)))})"

    def sort_line(index: Index) -> None:
        code.emit(Write(template, order, (code.offset(shape, index), *line, *buffers)))

    for_each(code, (*shape[:axis], 1, *shape[axis + 1 :]), sort_line)
    return Tensor.in_buffer(code, shape, np.dtype("int32"), order)


def _ordered(array: Tensor, order: Tensor, axis: int) -> Tensor:
    return array.view(order.shape, lambda index: _replaced(index, axis, order.at(index)))


def _sort(site: Site, *arrays: Tensor) -> list[Tensor]:
    axis = site.params["dimension"]
    order = _order(arrays[: site.params["num_keys"]], axis)
    return [_ordered(array, order, axis) for array in arrays]


def _top_k(site: Site, array: Tensor) -> list[Tensor]:
    code, shape, axis = site.code, array.shape, site.params["axis"]
    present = Tensor(code, shape, np.dtype(bool), lambda index: code.apply(op.EQ, array.at(index), array.at(index)))
    negated = Tensor(code, shape, array.dtype, lambda index: code.apply(op.NEG, array.at(index)))
    order = window(_order([present, negated], axis), site.avals[0].shape, [0] * len(shape))
    return [_ordered(array, order, axis), order]


_COMBINED_BY = {"sum": "add", "prod": "mul", "min": "min", "max": "max"}

RULES: dict[str, Rule] = {
    **{f"reduce_{name}": partial(_reduce, how) for name, how in _COMBINED_BY.items()},
    **{f"reduce_{name}": partial(_reduce, name) for name in ("and", "or", "xor")},
    **{f"cum{name}": partial(_cumulative, how) for name, how in _COMBINED_BY.items()},
    "argmin": _arg_extreme,
    "argmax": _arg_extreme,
    "sort": _sort,
    "top_k": _top_k,
}
