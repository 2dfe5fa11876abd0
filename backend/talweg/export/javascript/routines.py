"""Primitives that are translated once, to a function that every use of them calls."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import jax

from talweg.export.javascript import operators as op
from talweg.export.javascript.builder import Builder
from talweg.export.javascript.equations import Site
from talweg.export.javascript.printer import printed
from talweg.export.javascript.statements import Buffer, Write
from talweg.export.javascript.tensor import Draft, Index, Tensor, for_each

Evaluate = Callable[[Builder, Any, list[Tensor]], list[Tensor]]


@lru_cache(maxsize=32)
def routine_source(evaluate: Evaluate, params: tuple[tuple[str, Any], ...], shapes: tuple[Any, ...]) -> str:
    """A function that writes its results, one after another, to its first argument."""
    keywords = dict(params)
    traced = jax.make_jaxpr(partial(keywords.pop("impl"), **keywords))(*shapes)
    code = Builder()
    inputs = [Buffer(code.root, aval.size, given=True) for aval in traced.in_avals]
    arguments = [Tensor.in_buffer(code, one.shape, one.dtype, given) for one, given in zip(shapes, inputs, strict=True)]
    results = evaluate(code, traced, arguments)
    output, first = Buffer(code.root, sum(result.size for result in results), given=True), 0
    for result in results:

        def write(index: Index, result: Tensor = result, first: int = first) -> None:
            code.store(output, code.apply(op.ADD, code.offset(result.shape, index), first), result.at(index))

        for_each(code, result.shape, write)
        first += result.size
    return printed(code.root, [output, *inputs], [output], (), is_routine=True)


def _call(arguments: int) -> str:
    return "{1}({0}," + ",".join(f"{{{2 + place}}}" for place in range(arguments)) + ")"


def on_whole_arrays(evaluate: Evaluate, site: Site, *arrays: Tensor) -> Tensor:
    """For a primitive with one result, whose arrays have no symbolic size."""
    code, (aval,) = site.code, site.avals
    shapes = tuple(jax.ShapeDtypeStruct(one.shape, one.dtype) for one in arrays)
    routine, buffers = (
        code.routine(routine_source(evaluate, tuple(site.params.items()), shapes)),
        [one.buffered() for one in arrays],
    )
    code.emit(Write(_call(len(arrays)), output := code.buffer(aval.size), (routine, *buffers)))
    return Tensor.in_buffer(code, aval.shape, aval.dtype, output)


def at_each_point(evaluate: Evaluate, site: Site, x: Tensor, y: Tensor, *shared: Tensor) -> list[Tensor]:
    """For a primitive that is elementwise in its first two operands, and reads the rest whole.

    A page may put other routines in its place, as a list `$JETS` by its `order`.
    """
    code = site.code
    shapes = [jax.ShapeDtypeStruct((), x.dtype)] * 2 + [jax.ShapeDtypeStruct(one.shape, one.dtype) for one in shared]
    source = routine_source(evaluate, tuple(site.params.items()), tuple(shapes))
    routine = code.routine(f"typeof $JETS=='object'?$JETS[{site.params['order']}]:{source}")
    buffers = [one.buffered() for one in shared]
    drafts = [Draft(code, aval.shape, aval.dtype, x.size) for aval in site.avals]

    def visit(index: Index) -> None:
        point = [Tensor.of_scalars(code, (), axis.dtype, [axis.at(index)]).copied() for axis in (x, y)]
        output = code.buffer(len(drafts))
        code.emit(Write(_call(len(shapes)), output, (routine, *point, *buffers)))
        for place, draft in enumerate(drafts):
            draft.set(index, code.load(output, code.constant(place)))

    for_each(code, x.shape, visit)
    return [draft.finished() for draft in drafts]
