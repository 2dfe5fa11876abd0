"""Takes each equation of a jaxpr to the rule for its primitive."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from talweg.core.errors import SceneError
from talweg.export.javascript import control, elementwise, indexing, layout, linear_algebra, products, reductions
from talweg.export.javascript.builder import Builder
from talweg.export.javascript.equations import Equation, Name, Site, as_array, inlined, planned
from talweg.export.javascript.operators import NARROW
from talweg.export.javascript.routines import at_each_point, on_whole_arrays
from talweg.export.javascript.sizes import is_small
from talweg.export.javascript.tensor import Tensor

_RULES = elementwise.RULES | layout.RULES | indexing.RULES | reductions.RULES | control.RULES
_RULES |= products.RULES | linear_algebra.RULES
_TYPES = {np.dtype(name) for name in ("float64", "bool", *NARROW)}


class Untranslatable(SceneError):
    pass


def evaluate(code: Builder, jaxpr: Any, arguments: Sequence[Tensor]) -> list[Tensor]:
    names = [Name(argument) for argument in arguments]
    equations: list[Equation] = []
    results = inlined(jaxpr, names, equations)
    equations, fused = planned(equations, results, elementwise.RULES)
    tensors = dict(zip(names, arguments, strict=True))

    def read(name: Name) -> Tensor:
        if name not in tensors:
            tensors[name] = Tensor.of_array(code, as_array(name))
        return tensors[name]

    for equation in equations:
        _check(equation)
        avals = [name.aval for name in equation.outputs]
        site = Site(code, equation.primitive, equation.params, avals, partial(evaluate, code))
        made = _RULES[equation.primitive](site, *map(read, equation.inputs))
        for name, tensor in zip(equation.outputs, made if isinstance(made, list) else [made], strict=True):
            tensors[name] = tensor if name in fused and not is_small(tensor.size) else tensor.held()
    return [read(name) for name in results]


_RULES |= {"jet": partial(at_each_point, evaluate), "tape": partial(on_whole_arrays, evaluate)}


def _check(equation: Equation) -> None:
    what = f"the JAX primitive {equation.primitive!r}"
    if equation.primitive in _RULES:
        odd = [name.aval.dtype for name in equation.inputs + equation.outputs if name.aval.dtype not in _TYPES]
        if not odd:
            return
        what += f" on {odd[0]} values"
    raise Untranslatable("", f"{what} cannot be translated for an offline page. Write the function without it.")
