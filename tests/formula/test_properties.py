"""Random formulas: Python is the reference for their meaning, and nothing but FormulaError may escape."""

import math
import re

import jax
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from talweg.formula import FormulaError, parse

quick = settings(max_examples=200, deadline=None, derandomize=True, database=None)
POINT = {"x": 0.7, "y": -1.3, "a": 2.0, "theta": 0.4}
PYTHON_NAMES = {"sin": math.sin, "tanh": math.tanh, "exp": math.exp, "sqrt": math.sqrt, "pi": math.pi, **POINT}


def _grow(inner):
    # No brackets are added around operands, so precedence is put to the test.
    return st.one_of(
        st.builds("{}{}{}".format, inner, st.sampled_from([" + ", "-", "*", " / "]), inner),
        st.builds("({})**{}".format, inner, st.sampled_from(["2", "3", "-1", "a", "2.0", "-a"])),
        st.builds("{}({})".format, st.sampled_from(["", "-", "sin", "tanh", "exp", "sqrt", "abs"]), inner),
        st.builds("max({}, {})".format, inner, inner),
        st.builds("({} if x > {} else {})".format, inner, inner, inner),
    )


leaves = st.sampled_from([*POINT, "x**2", "-y", "pi", "2", "0.5", "3e-7", "10"])
expressions = st.recursive(leaves, _grow, max_leaves=10)
FRAGMENTS = [
    *"xyae12.,;:=+-*/^_|()[]{}<&°²₁½√θ∑ \n\\",
    *["sin", "log_", "max", "where", " where u = ", " if ", " else ", "def f(x, y):", "def ", "lambda ", "np."],
    *["return ", "f(x,y)=", "x1", "u", r"\frac", r"\sqrt[", r"\left|", r"\right|", r"\sum_{i=1}^n", "x_i"],
    *[r"\begin{cases}", r"\end{cases}", r"\\", r"\mathrm{", r"\over ", r"\theta", "1e308", "..."],
    *[r"\begin{pmatrix}", r"\end{pmatrix}", "^T", r"^\top ", r"\min_{x}", "minimize ", "^(1/3)", "sym."],
]
soup = st.lists(st.sampled_from(FRAGMENTS), max_size=10).map("".join)


@st.composite
def damaged(draw):
    text = draw(expressions)
    start = draw(st.integers(0, len(text)))
    return text[:start] + draw(st.sampled_from(["", *FRAGMENTS])) + text[start + draw(st.integers(0, 2)) :]


def _read(text):
    try:
        return parse(text)
    except FormulaError as error:
        assume(not re.search("zero|real numbers|too large", str(error)))
        raise


@quick
@given(expressions)
def test_python_expressions_mean_what_they_do_in_python(text):
    try:
        expected = eval(text, dict(PYTHON_NAMES))
    except (ArithmeticError, ValueError):
        expected = math.inf
    assume(abs(expected) < 1e6)
    with jax.enable_x64():
        value = float(_read("f(x, y) = " + text)(POINT["x"], POINT["y"], POINT))
    assert value == pytest.approx(expected, rel=1e-7, abs=1e-7)


@quick
@given(expressions)
def test_the_typeset_formula_reads_back_with_the_same_value(text):
    formula = _read("f(x, y) = " + text)
    with jax.enable_x64():
        value, echoed = (float(f(POINT["x"], POINT["y"], POINT)) for f in (formula, parse(formula.tex)))
    assume(abs(value) < 1e6)
    assert echoed == pytest.approx(value, rel=1e-7, abs=1e-7)


@quick
@given(expressions, st.sampled_from([")", " +", " ?", ", 2", " = ", "]", " sin"]))
def test_nothing_is_left_unread(text, tail):
    with pytest.raises(FormulaError):
        parse(text + tail)


@settings(quick, max_examples=1500)
@given(st.one_of(st.text(max_size=20), soup, damaged()))
def test_any_text_gives_a_formula_or_a_placed_error(text):
    try:
        formula = parse(text)
    except FormulaError as error:
        place = error.position, error.position + error.length
    else:
        assert len({*formula.coordinates, *formula.parameters}) == 2 + len(formula.parameters)
        assert formula.tex.count("{") == formula.tex.count("}")
        values = dict.fromkeys(formula.parameters, 1.0)
        with jax.enable_x64():
            assert jax.eval_shape(lambda x: formula(x, x, values), 1.0).shape == ()
        return
    assert 0 <= place[0] <= place[1] <= len(text)
