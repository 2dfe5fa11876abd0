"""Matrix products, where a network spends its time."""

import math
from itertools import product

from jax.export import is_symbolic_dim

from talweg.export.javascript import operators as op
from talweg.export.javascript.elementwise import Scalar, converted
from talweg.export.javascript.equations import Rule, Site
from talweg.export.javascript.reductions import combiner, fold, merged, neutral
from talweg.export.javascript.sizes import Size, is_small
from talweg.export.javascript.statements import Value
from talweg.export.javascript.tensor import Draft, Index, Tensor, for_each

# The side of a square of results that are summed together, so that each element loaded serves several.
_TILE = 4


def _side(length: Size) -> int:
    return _TILE if is_symbolic_dim(length) or length > _TILE + 1 else length


def _dot_general(site: Site, left: Tensor, right: Tensor) -> Tensor:
    code, (summed, batched), (shape, dtype) = (
        site.code,
        site.params["dimension_numbers"],
        (site.avals[0].shape, site.avals[0].dtype),
    )
    add, multiply = combiner(site, "add"), combiner(site, "mul")
    first, second = len(batched[0]), len(left.shape) - len(summed[0])
    terms = tuple(left.shape[axis] for axis in summed[0])

    def factor(side: int, index: Index, along: Index) -> Value:
        array, kept = (right, index[second:]) if side else (left, index[first:second])
        value = array.at(merged(kept, (*batched[side], *summed[side]), index[:first] + along))
        return converted(Scalar(code, array.dtype, dtype, {}), value)

    def sums(indices: list[Index]) -> list[Value]:
        def step(totals: list[Value], along: Index) -> list[Value]:
            products = (multiply(factor(0, index, along), factor(1, index, along)) for index in indices)
            return [add(*pair) for pair in zip(totals, products, strict=True)]

        return fold(code, terms, [neutral(site, "add")] * len(indices), step)

    if is_small(math.prod(terms)) or not shape:
        return site.result(lambda index: sums([index])[0])

    # A tile spans the last axis that each operand keeps.
    tiled = {end - 1 for begin, end in ((first, second), (second, len(shape))) if begin < end}
    sides = [_side(length) if axis in tiled else 1 for axis, length in enumerate(shape)]
    draft = Draft(code, shape, dtype, None)

    def spanned(tile: Value, side: int, length: Size) -> list[Value]:
        places = [code.apply(op.ADD, code.apply(op.MUL, tile, side), offset) for offset in range(side)]
        # A tile that overhangs the edge repeats the last row.
        return places if length % side == 0 else [code.apply(op.MIN, place, length - 1) for place in places]

    def write(tile: Index) -> None:
        indices = list(product(*map(spanned, tile, sides, shape)))
        for index, total in zip(indices, sums(indices), strict=True):
            draft.set(index, total)

    for_each(
        code,
        tuple((length + side - 1) // side for length, side in zip(shape, sides, strict=True)),
        write,
        unrolls=False,
    )
    return draft.finished()


RULES: dict[str, Rule] = {"dot_general": _dot_general}
