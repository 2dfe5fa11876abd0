"""Each kind of formula that people type or paste, against the same thing in plain Python."""

import json
import subprocess
import sys
from math import asin, atan2, cos, e, exp, floor, log, pi, sin, sqrt, tanh
from pathlib import Path

import jax
import pytest

from talweg.formula import FormulaError, name_tex, parse

SAMPLE = json.loads((Path(__file__).parents[1] / "cases" / "formulas.json").read_text(encoding="utf-8"))
x, y = SAMPLE["at"]
ROSENBROCK = (1 - x) ** 2 + 100 * (y - x**2) ** 2
A, POINT = r"\begin{pmatrix} 3 & 1 \\ -5 & 2 \end{pmatrix}", r"\begin{pmatrix} x \\ y \end{pmatrix}"
QUADRATIC = 3 * x**2 - 4 * x * y + 2 * y**2

PLAIN = {
    "ax^2 + bxy + cy^2": x**2 + x * y + y**2,
    "2pix + sinx + xcos(y) + sin2y": 2 * pi * x + sin(x) + x * cos(y) + sin(2 * y),
    "xe^x + Ae^-y^2": x * exp(x) + exp(-(y**2)),
    "x1x2 + 3x_1x_2": 4 * x * y,
    "X^2 + x + y": x**2 + x + y,
    "x/2y - -y * -x": x / 2 * y - y * x,
    "sin(x)^2 + sin x^2 + sin^-1 x": sin(x) ** 2 + sin(x**2) + asin(x),
    "sin 2(x + y) + sin x (1 + y) + sin x/2": sin(2 * (x + y)) + sin(x) * (1 + y) + sin(x) / 2,
    "e^sin(x) + log log 20x": exp(sin(x)) + log(log(20 * x)),
    "||x| - |y|| + |x||y| + 2|-x|": abs(x + y) - x * y + 2 * x,
    "|2|y| - 1| + |x - 2|y||": 1.6 + 1.9,
    "|x - 2|y + |y|": 1.3 * y + 1.3,
    "log_2 x + log10(x) + log(x, 3) + log_2x": 2 * log(x, 2) + log(x, 10) + log(x, 3),
    "Sin[x] + x.^2 .* y + 1.e-1 + .5": sin(x) + x**2 * y + 0.6,
    "max(x, y, 0) + min(x,y) + max(0,5)": x + y + 5,
    "cos(60°) x + y": x / 2 + y,
    "z = f(x, y) = x - y.": x - y,
    "g(y, x; a) := a y - x": x - y,
    "u v where u = x + v, v = 2y": (x + 2 * y) * 2 * y,
    "u = x + y; v = x - y; z = uv": x**2 - y**2,
    "r^2 + s with r = x and s = y": x**2 + y,
    "(x > 0) y + (-2 < y <= -1.5) + (x != y)": y + 1,
    "ab x + abx y + abc x + w s u + lr x + tau y": 3 * x + x * y + 1 + y,
    "y^(1/3) + y^(2/3) + y^(-4/3) + (-8)^(1/3)": -(1.3 ** (1 / 3)) + 1.3 ** (2 / 3) + 1.3 ** (-4 / 3) - 2,
    "minimize (x - 1)^2 + y": (x - 1) ** 2 + y,
    "min x^2 + y": x**2 + y,
    "min f(x, y) = x - y": x - y,
    "min_(y, x) 2y + x": 2 * x + y,
    "min (x, y) + min_x": y + 1,
    "min_x * x + y": x + y,
    "x^T + T y": x + y,
    "e^T x + y^T": e * x + y,
    "x^T x": 2.18,
    "x^t y": x * y,
    "max = 2; max x + y": 2 * x + y,
    "7": 7,
}
PYTHON = {
    "lambda x, y: (1 - x)**2 + 100*(y - x**2)**2": ROSENBROCK,
    "f = lambda p: (1 - p[0])**2 + 100*(p[1] - p[0]**2)**2": ROSENBROCK,
    "def f(x, y, a=1, b=100): return (a - x)**2 + b*(y - x**2)**2": ROSENBROCK,
    "import numpy as np\r\ndef loss(x: float, y: float) -> float:\r\n  r = np.hypot(x, y)\r\n  return r": sqrt(2.18),
    "def f(x):\n    u = 1 - x[0]  # floor\n    return (u**2\n      + 100*(x[1] - x[0]**2)**2)\n": ROSENBROCK,
    "x**2 +\n y\n - 1": x**2 + y - 1,
    "return -x**2 + 2**-y + 1_000": -(x**2) + 2**-y + 1000,
    "np.power(y, 3) + np.square(x) + np.arctan2(y, x) + np.e": y**3 + x**2 + atan2(y, x) + e,
    "jax.nn.softplus(x) + torch.sigmoid(y) + Math.PI": log(1 + exp(x)) + 1 / (1 + exp(-y)) + pi,
    "np.where((x > 0) & (y > 0), x, y) + np.clip(y, -1, 1)": y - 1,
    "x if y > 0 else 2 if x < 0 else np.tanh(y)": tanh(y),
    "-x % 3 + y // 2": -x % 3 + y // 2,
    "sym.cos(x) + m.sin(y) + mx.exp(x) + autograd.numpy.pi + std::abs(y)": cos(x) + sin(y) + exp(x) + pi - y,
    "2*(x - cx)**2 + xy": 2 * (x - 1) ** 2 + x * y,
}
UNICODE = {
    "θ₁² + 2θ₁θ₂ + αθ₂": x**2 + 2 * x * y + y,
    "𝑥² ÷ ２ − √2𝑦 + ∛𝑦": x**2 / 2 - sqrt(2) * y - 1.3 ** (1 / 3),
    "\ufeffsin²(πx)\u00a0+\u200b eˣ + ⌊y⌋ + y¹⁰": sin(pi * x) ** 2 + exp(x) + floor(y) + y**10,
    "x + 기울기 * y": x + y,
}
LATEX = {
    r"$\frac12 x^2 + \tfrac{1}{4}\cdot y \times 10^{-1}$": x**2 / 2 + y / 40,
    r"\[ {x \over 2} + \sqrt[3]{y} + \sqrt[5]{y} \]": x / 2 - 1.3 ** (1 / 3) - 1.3**0.2,
    r"\max\{x, y\} + \operatorname{sgn}(y) + \mathrm{e}^{x} + \lvert y \rvert": x - 1 + exp(x) + 1.3,
    r"\mathcal{L}(\theta_0, \theta_1) = \bigl(\theta_0 - \lambda\theta_1\bigr)^2": (x - y) ** 2,
    r"{\displaystyle f(x,y)=100{\sqrt {\left|y-0.01x^{2}\right|}}+0.01\left|x+10\right|.\quad }": (
        100 * sqrt(abs(y - 0.01 * x**2)) + 0.01 * abs(x + 10)
    ),
    r"\sin ^{2}3\pi x+\left(x-1\right)^{2}\left(1+\sin ^{2}3\pi y\right)": (
        sin(3 * pi * x) ** 2 + (x - 1) ** 2 * (1 + sin(3 * pi * y) ** 2)
    ),
    r"-\left|\sin x\cos y\exp \left(\left|1-{\frac {\sqrt {x^{2}+y^{2}}}{\pi }}\right|\right)\right|": (
        -abs(sin(x) * cos(y) * exp(abs(1 - sqrt(2.18) / pi)))
    ),
    r"{\displaystyle {\begin{aligned}f(x,y)&=\left[1+x\right]\\&\left[3+y\right]\\&-x\end{aligned}}}": (
        (1 + x) * (3 + y) - x
    ),
    r"f(\mathbf {x} )=An+\sum _{i=1}^{n}\left[x_{i}^{2}-A\cos(2\pi x_{i})\right]": (
        2 + 2.18 - cos(2 * pi * x) - cos(2 * pi * y)
    ),
    r"\sum _{i=1}^{n-1}\left[100\left(x_{i+1}-x_{i}^{2}\right)^{2}+\left(1-x_{i}\right)^{2}\right]": ROSENBROCK,
    r"1+{\frac {1}{4000}}\sum _{i=1}^{d}x_{i}^{2}-\prod _{i=1}^{d}\cos \left({\frac {x_{i}}{\sqrt {i}}}\right)": (
        1 + 2.18 / 4000 - cos(x) * cos(y / sqrt(2))
    ),
    r"f(x_1, \ldots, x_n) = \sum_{i=1}^2 ix_i^2": x**2 + 2 * y**2,
    r"\begin{cases} x, & \text{if } y \geq 0 \\ -x & \text{otherwise.} \end{cases}": -x,
    r"\min_{x \in \mathbb{R}^2} f(x) = x_1^2 + 3x_2": x**2 + 3 * y,
    r"{\displaystyle \min _{\mathbf {x} \in \mathbb {R} ^{n}}\;x_{1}-x_{2}}": x - y,
    r"\underset{w, b}{\operatorname{arg\,min}} \; a w - b": x - y,
    r"\arg\min_\theta \theta_1 - \theta_2": x - y,
    r"\text{minimize} \quad x - y": x - y,
    "min_{x ∈ ℝ²} x₁ − x₂": x - y,
    rf"\frac12 \begin{{pmatrix}} x & y \end{{pmatrix}} {A} {POINT}": QUADRATIC / 2,
    rf"{POINT}^T {A.replace('pmatrix', 'bmatrix')} {POINT}": QUADRATIC,
    rf"f(\mathbf{{x}}) = \mathbf{{x}}^\top {A} \mathbf{{x}}": QUADRATIC,
    rf"\frac12 x^{{T}}Ax - b^T x where A = {A}, b = \begin{{bmatrix}} 1 \\ 4 \end{{bmatrix}}": QUADRATIC / 2
    - x
    - 4 * y,
    r"(x - c)^T (x - c) + k where c = \begin{pmatrix} 1 \\ 2 \end{pmatrix}": (x - 1) ** 2 + (y - 2) ** 2 + 1,
    r"u^2 \quad \text{where } u = x - y": (x - y) ** 2,
}
VALID = {case["typed"]: case["value"] for case in SAMPLE["cases"] if case["value"] is not None}
VALID |= PLAIN | PYTHON | UNICODE | LATEX


@pytest.mark.parametrize("typed", VALID)
def test_value(typed):
    formula = parse(typed)
    with jax.enable_x64():
        value = float(formula(x, y, dict.fromkeys(formula.parameters, 1)))
    assert value == pytest.approx(VALID[typed], rel=1e-12)


@pytest.mark.parametrize("typed", [case["typed"] for case in SAMPLE["cases"] if case["value"] is None])
def test_sample_refusals(typed):
    with pytest.raises(FormulaError):
        parse(typed)


@pytest.mark.parametrize(
    ("typed", "place", "advice"),
    [
        ("x ( x + 1", "(", "Add “)”"),
        ("x + 1)", ")", "closes nothing"),
        ("(x + 1]", "]", "with “)”"),
        ("|x + y", "|", "never closed"),
        ("x² +", "+", "Add a number"),
        ("x + * y", "*", "missing"),
        ("x + ()", ")", "missing"),
        ("θ² + sinn(x)", "sinn", "Did you mean sin?"),
        ("sni(x)", "sni", "Did you mean sin?"),
        ("sqr(x)", "sqr", "Did you mean sqrt?"),
        (r"\frak{x}{2}", r"\frak", "Did you mean frac?"),
        ("np.linalg.norm(x)", "np.linalg.norm", "sqrt(x^2 + y^2)"),
        ("np.sum(x**2)", "np.sum", "Write the terms out"),
        ("x + sin", "sin", "sin(x)"),
        ("max(x)", "max", "max(x, y)"),
        ("sin(0,5x)", "sin", "point"),
        ("x + 0,5y", "0,5", "0.5"),
        ("(1,5 - x)^2", ",", "0.5"),
        ("1 000 x", "1 000", "side by side"),
        ("1.2.3x", "1.2.3", "side by side"),
        ("1½x", "½", "1.5"),
        ("x2 + y2", "x2", "x^2"),
        ("σ(x) + y", "σ", "sigmoid"),
        ("exp^-1(x)", "exp", "ambiguous"),
        ("x.real + y", ".real", "dot"),
        ("x! + y", "!", "Factorials"),
        ("x^2 + y^2 = 1", "x^2 + y^2", "before “=”"),
        ("f(x, y) =", "=", "after “=”"),
        ("f(x, x) = x", "x", "Rename"),
        ("x^2, y^2", "y^2", "second formula"),
        ("x^2\ny^2", "y^2", "second formula"),
        ("x + y where u = 2", "u", "never used"),
        ("u where u = x, u = y", "u", "already"),
        ("u + x where u = u + 1", "u + 1", "itself"),
        ("x if y > 0", "0", "else"),
        ("x/(1 - 1)", "1 - 1", "zero"),
        ("x + 1e999", "1e999", "too large"),
        ("x + (-8)^0.5", "8)^0.5", "real numbers"),
        (r"\sum_{i=1}^{999} x", r"\sum_{i=1}^{999}", "50 terms"),
        ("f(x, y, z) = x + y + z^2", "z", "two coordinates"),
        ("lambda x, y, z: x*y*z", "z", "two coordinates"),
        ("lambda w: w[0]**2 + w[1]**2 + (w[2] - 5)**2", "w[2]", "two coordinates"),
        (r"\min_{x, y, z} x + y + z", "z", "two coordinates"),
        (r"\min_{x \in \mathbb{R}^3} x_1", r"\min_{x \in \mathbb{R}^3}", "two coordinates"),
        (r"\min_{x \ge 0} x", r"\min_{x \ge 0}", "Constraints"),
        (r"\min_{x \in [0, 1]} x", r"\min_{x \in [0, 1]}", "Constraints"),
        (r"\max_{x, y} x y", r"\max_{x, y}", "-(f)"),
        ("maximize x y", "maximize", "-(f)"),
        ("x^2+y^2 subject to x+y>=1", "subject to", "Constraints"),
        ("min x^2+y^2 s.t. x+y>=1", "s.t", "Constraints"),
        (r"x^2 \text{ subject to } x > 1", "subject to", "Constraints"),
        ("x^2 + y^2 subject to x + y = 1", "subject to", "Constraints"),
        ("x + y where x > 0", "where x >", "Constraints"),
        ("x^t A x", "A", "reads as a matrix"),
        ("lnn x + y", "lnn", "Did you mean ln?"),
        ("x squared + y", "squared", "^2"),
        ("x^2 + sni x", "sni", "Did you mean sin?"),
        ("cos x + coss y", "coss", "Did you mean cos?"),
        ("sine^2 x + y", "sine", "Did you mean sin?"),
        ("epx x + y", "epx", "Did you mean exp?"),
        ("snix + y", "snix", "Did you mean sin?"),
        ("tg x + y", "tg", "Did you mean tan?"),
        ("sni t", "sni", "Did you mean sin?"),
        ("erf x + y", "erf", "not a known function"),
        ("d/dx x^2", "d/dx", "Derivatives"),
        (r"\frac{1}{2} x^T A x - b^T x", "A", "reads as a matrix"),
        (r"x^2 + b^\top y", r"b^\top", "transpose"),
        ("(Ax - b)ᵀ(Ax - b)", "A", "reads as a matrix"),
        (rf"{A} {POINT}", r"3 & 1 \\ -5 & 2 \end{pmatrix} \begin{pmatrix} x \\ y", "one number"),
        (rf"{POINT} {A}", r"3 & 1 \\ -5 & 2", "cannot multiply"),
        (r"\begin{pmatrix} x & y \\ 1 \end{pmatrix}", "1", "same number"),
        ("x.sin(y)", ".sin", "dot"),
        ("sinx.cos(y)", ".cos", "dot"),
        ("__import__('os')", "_", "no meaning"),
    ],
)
def test_error_points_and_advises(typed, place, advice):
    with pytest.raises(FormulaError) as caught:
        parse(typed)
    error = caught.value
    assert typed[error.position : error.position + error.length] == place
    assert advice in str(error)


@pytest.mark.parametrize(
    ("typed", "limit"),
    [
        ("x+" * 500_000 + "y", "4000 characters"),
        ("(" * 33 + "x" + ")" * 33, "32 deep"),
        ("x^" * 1500 + "y", "100 operations"),
        ("sin " * 900 + "x", "100 operations"),
        ("x/" * 1500 + "y", "100 operations"),
        (r"\sum_{i=1}^{50}" * 20 + "x", "4000 operations"),
        ("u9 where u0 = x" + "".join(f", u{i + 1} = u{i} u{i} u{i}" for i in range(9)), "4000 operations"),
        ("|" * 1000 + "x" + "|" * 1000, "32 deep"),
        ("xy" * 500, "40 characters"),
        ("x" + ";u=1" * 33, "32 definitions"),
    ],
    ids=lambda value: value[:16],
)
def test_limits(typed, limit):
    with pytest.raises(FormulaError, match=limit):
        parse(typed)


@pytest.mark.parametrize("typed", ["sin(" * 32 + "x" + ")" * 32, "x^" * 98 + "y", "x+" * 1999 + "y"], ids=len)
def test_formulas_at_the_limits_work(typed):
    formula = parse(typed)
    assert formula == parse.__wrapped__(typed)
    assert formula.tex.count("x") == typed.count("x") + 1
    assert jax.eval_shape(lambda x: formula(x, 1.0, {}), 1.0).shape == ()


@pytest.mark.parametrize(
    ("typed", "columns", "coordinates", "parameters"),
    [
        ("b y^2 + a x^2 + b", (), ("x", "y"), ("b", "a")),
        ("y^2", (), ("x", "y"), ()),
        ("scale*x + decay y + cost + learning_rate", (), ("x", "y"), ("scale", "decay", "cost", "learning_rate")),
        ("(x - x0)^2 + (y - y_0)^2 + x_0", (), ("x", "y"), ("x0", "y_0")),
        ("x2 + k x1 + x3", (), ("x1", "x2"), ("k", "x3")),
        ("(b + k w)^2", (), ("w", "b"), ("k",)),
        ("t^2", (), ("t", "y"), ()),
        ("u + κ where u = x cos θ", (), ("x", "y"), ("kappa", "theta")),
        ("(w x + b - y)^2", ("x", "y"), ("w", "b"), ()),
        ("L(w1, w2) = relu(1 - label(w_1 x_1 + s w2x2))", ("x1", "x2", "label"), ("w1", "w2"), ("s",)),
    ],
)
def test_roles_of_names(typed, columns, coordinates, parameters):
    formula = parse(typed, columns)
    assert (formula.coordinates, formula.parameters) == (coordinates, parameters)


def test_spellings_of_one_tree_are_equal():
    spellings = ["2x^2 - y", "z = 2.0*(x**2) - y", "2x² − y", r"2\,x^{2}-y"]
    assert len({parse(typed) for typed in spellings}) == 1
    assert parse("f(x, y) = x - y") != parse("f(y, x) = x - y")


def test_typesetting():
    formula = parse("L(w1, w2) = (u^2 + kappa*2)/2 - (w1 - 1e-8) where u = w2 cos(theta°)^2")
    assert formula.tex == r"L(w_{1}, w_{2}) = \frac{u^{2} + \kappa \cdot 2}{2} - (w_{1} - 10^{-8})"
    assert formula.lines == (r"u = w_{2} \cos^{2}(\theta^{\circ})",)
    assert name_tex("sigma_max") == r"\sigma_{\mathrm{max}}"
    assert name_tex("learning_rate") == r"\mathrm{learning\_rate}"


def test_parsing_does_not_import_jax():
    script = "import sys, talweg.formula as f; g = f.parse('sin(x)'); g.tex, g.code; sys.exit('jax' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_greek_letters_short_name_is_one_slider_beside_its_own_letters():
    formula = parse("p x^2 + s y^2 + eps")
    assert formula(1.0, 1.0, {"p": 2, "s": 3, "eps": 0.5}) == 5.5
    assert "lam" in parse("a x + m y + lam").parameters
