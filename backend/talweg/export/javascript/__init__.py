"""Translates a JAX function to JavaScript.

`equations` flattens the traced program, and `interpreter` takes each equation to its rule. Rules
describe arrays element by element (`tensor`), which leaves scalar statements (`builder`). `dead_code`
and `storage` trim those, and `printer` writes them out. Text reaches the code only as JSON.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from jax.export import is_symbolic_dim

from talweg.export.javascript.builder import Builder
from talweg.export.javascript.elementwise import rounded
from talweg.export.javascript.interpreter import Untranslatable, evaluate
from talweg.export.javascript.printer import printed
from talweg.export.javascript.routines import routine_source
from talweg.export.javascript.sizes import dimensions_in, size_text
from talweg.export.javascript.statements import Buffer
from talweg.export.javascript.tensor import Tensor

__all__ = ["Untranslatable", "translate", "translate_jets", "translate_named"]

_ARRAY_TYPES = {"uint8": "Uint8Array", "int32": "Int32Array"}


def translate(function: Callable[..., Any], *examples: Any, dimensions: Sequence[str] = ()) -> str:
    """A self-contained JavaScript expression for `function`, traced in float64 on arrays like `examples`.

    The JavaScript function takes a flat, row-major Float64Array for each example, and leaves them as
    they are, and then a number for each of the symbolic `dimensions`. It gives a list with a new
    Float64Array for each result. 64-bit integers are exact up to 2⁵³. Raises `Untranslatable` naming any
    primitive that has no translation.

    One more dimension may go unnamed. The function then finds it from the length of the first array that has no other.
    """
    with jax.enable_x64(True), np.errstate(all="ignore"):
        traced = jax.make_jaxpr(function)(*examples)
        code = Builder()
        inputs = [Buffer(code.root, aval.size, given=True) for aval in traced.in_avals]
        arguments = [
            Tensor.in_buffer(code, aval.shape, aval.dtype, buffer)
            for aval, buffer in zip(traced.in_avals, inputs, strict=True)
        ]
        outputs = [_final(result).buffered() for result in evaluate(code, traced, arguments)]
    for place, size in enumerate(aval.size for aval in traced.in_avals):
        if len(names := dimensions_in(size)) == 1 and (name := names.pop()) not in dimensions:
            program, own = printed(code.root, inputs, outputs, [*dimensions, name]), size_text(name)
            found = f"let {own}=0;while({size_text(size)}<a[{place}].length){own}++"
            return f"(p=>(...a)=>{{{found};return p(...a,{own})}})({program})"
    return printed(code.root, inputs, outputs, dimensions)


def translate_jets(jet: Callable[..., Any], *shapes: tuple[int, ...]) -> str:
    """`jet(*arrays, order)` for each order, as the `$JETS` that a program calls in place of its interpreter."""
    examples = tuple(jax.ShapeDtypeStruct(shape, np.float64) for shape in shapes)
    with jax.enable_x64(True), np.errstate(all="ignore"):
        sources = [routine_source(evaluate, (("impl", jet), ("order", order)), examples) for order in range(3)]
    return f"[{','.join(sources)}]"


def _final(result: Tensor) -> Tensor:
    if result.dtype != np.float32:
        return result
    return Tensor(result.code, result.shape, result.dtype, lambda at: rounded(result.code, result.at(at), result.dtype))


def translate_named(function: Callable[..., Any], examples: Mapping[str, Any]) -> str:
    """For `function(**examples)`, a JavaScript function of one object that has those keys, and may have others.

    An example is a symbolic dimension, or a pytree of arrays. In JavaScript a pytree is plain objects and lists,
    an array is flat and typed, and one with no axes is a number. The result may also hold constants, such as text.
    """
    sizes = {name: size for name, size in examples.items() if is_symbolic_dim(size)}
    arrays = {name: tree for name, tree in examples.items() if name not in sizes}
    result = []

    def flat(given: dict[str, Any]) -> list[Any]:
        found: list[Any] = []
        result.append(_written(function(**given, **sizes), found))
        return found

    program = translate(flat, arrays, dimensions=list(map(str, sizes.values())))
    arguments = [*_arguments(arrays), *(f"g.{name}" for name in sizes)]
    return f"(p=>g=>{{let r=p({','.join(arguments)});return {result[0]}}})({program})"


def _key(entry: Any) -> str | int:
    return next(getattr(entry, name) for name in ("key", "name", "idx") if hasattr(entry, name))


def _arguments(arrays: Mapping[str, Any]) -> Iterator[str]:
    for path, example in jax.tree.leaves_with_path(arrays):
        text = "g" + "".join(f"[{json.dumps(_key(entry))}]" for entry in path)
        yield text if example.shape else f"Float64Array.of({text})"


def _written(tree: Any, arrays: list[Any]) -> str:
    """The expression that builds a result. Its arrays are appended to `arrays`, which it knows as `r`."""
    if isinstance(tree, np.ndarray | np.generic | jax.Array) or is_symbolic_dim(tree):
        arrays.append(array := jax.numpy.asarray(tree))
        text, kind = f"r[{len(arrays) - 1}]", _ARRAY_TYPES.get(array.dtype.name)
        if not array.shape:
            return f"{text}[0]{'!=0' * (array.dtype == bool)}"
        return f"new {kind}({text})" if kind else text
    if tree is None or isinstance(tree, str | int | float):
        return json.dumps(tree)
    children = jax.tree.leaves_with_path(tree, is_leaf=lambda node: node is not tree)
    parts = {_key(path[0]): _written(child, arrays) for path, child in children}
    if type(tree) in (list, tuple):
        return f"[{','.join(parts.values())}]"
    return f"{{{','.join(f'{json.dumps(key)}:{part}' for key, part in parts.items())}}}"
