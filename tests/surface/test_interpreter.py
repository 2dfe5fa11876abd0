"""A formula given as data has the value and the derivatives of the same formula traced by JAX."""

from itertools import product

import jax
import numpy as np
import pytest

import talweg
from talweg.formula import parse
from talweg.optimizers.newton import hessian_2x2
from talweg.problems.surface.bytecode import instruction_set
from talweg.problems.surface.catalogue import named_surface, surface_files
from talweg.problems.surface.loss_function import SIZES, InterpretedLoss, LossFunction

ONE_OPERAND = """sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh exp expm1 floor ceil round sign
sec csc cot sech coth log log1p log2 log10 sqrt cbrt abs relu sigmoid softplus"""
FORMULAS = [
    *(f"{name}(x y + x/2)" for name in ONE_OPERAND.split()),
    *(f"{name}(x y, x + a y)" for name in ("atan2", "hypot", "logaddexp", "max", "min", "mod", "log")),
    *(f"where(x {test} y, x^2 y, -y^3)" for test in ("<", "<=", ">", ">=", "==", "!=")),
    *("x^a - y^(a+1)", "x^y", "(x y)^-3 + x^7", "x^0", "x", "3", "a", "x^(1/3) + y^(2/3)", "|x|^a", "sin(x°) / y"),
    *("clip(x y, y, 1)", "max(x, y, x y)", "cos(sqrt(x^2 + y^2))", "sqrt(x) if x > 0 else y^2", "|x y|^2 + |x|^1.5"),
]
# Kinks, edges and ties among them.
X, Y = np.array([*product([-1.3, -0.4, 0, 0.7, 2.1], [-0.6, 0, 0.7])]).T


def jets(loss):
    return jax.vmap(lambda *point: (*jax.value_and_grad(loss)(point), hessian_2x2(loss, point)))(X, Y)


interpreted = jax.jit(lambda form, numbers: jets(form.bind(form.unpack(numbers))), static_argnums=0)


def test_every_operation_agrees_with_its_traced_form():
    used = set()
    for text in FORMULAS:
        formula = parse(text)
        traced = LossFunction(formula, formula.parameters)
        form = InterpretedLoss.of(traced)
        with jax.enable_x64(True):
            numbers = np.concatenate([[2.0] * len(formula.parameters), form.data])
            got = np.array(jax.tree.leaves(interpreted(form, numbers)))
            wanted = np.array(jax.tree.leaves(jets(traced.bind({"a": 2.0}))))
            code = form.unpack(numbers)[""]
        used |= {*np.asarray(code.instructions)[: int(code.length), 0]}
        np.testing.assert_allclose(got[0], wanted[0], rtol=1e-13, atol=1e-15, err_msg=text)
        # A gradient or a Hessian counts where it has all of its entries.
        has_value = np.array([np.isfinite(wanted[:end]).all(axis=0) for end in (1, 3, 3, 6, 6, 6)])
        np.testing.assert_allclose(got[has_value], wanted[has_value], rtol=1e-11, atol=1e-13, err_msg=text)
    assert {name for opcode, name in enumerate(instruction_set(np)) if opcode not in used} == set()


def test_a_built_in_surface_can_be_edited_with_the_smallest_interpreter():
    forms = [InterpretedLoss.of(named_surface(name).loss_function) for name in surface_files()]
    assert {(form.capacity, form.function.opcodes) for form in forms} == {SIZES[0]}


@pytest.mark.parametrize("name", ["rosenbrock", "muller_brown", "softmax"])
def test_a_built_in_surface_typed_again_gives_the_same_paths(name):
    assert name in surface_files()
    built_in = talweg.load({"surface": name, "steps": 40, "runs": ["sgd", "adam"]}).model_dump()
    typed = {**built_in, "surface": {"formula": named_surface(name).text, "based_on": name}}
    for ours, theirs in zip(talweg.run(typed).runs, talweg.run(built_in).runs, strict=True):
        np.testing.assert_allclose(ours.path, theirs.path, rtol=1e-9, atol=1e-12)
        assert ours.status == theirs.status
