"""The functions on offer: those that are built in, and those that the local user adds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from talweg.core.limits import MAX_PARAMETERS
from talweg.core.names import find_name
from talweg.core.options import Option, choice
from talweg.formula import parse
from talweg.problems.function.built_in import DeepLinear, Factorisation, LeastSquares, Logistic, Quadratic, Smoothing
from talweg.problems.function.loss import Function, FunctionLoss, Sliders, Typed
from talweg.problems.surface.files import Slider


@dataclass(frozen=True, eq=False)
class Entry:
    """What is left out is chosen from the losses."""

    title: str
    # Takes the `params` that are compiled in.
    make: Callable[..., Function]
    params: tuple[Option, ...] = ()
    group: str = ""
    teaches: str = ""
    # As typed, if it is a formula, and otherwise its equations.
    text: str = ""
    tex: tuple[str, ...] = ()
    steps: int = 500
    # Names of optimizers, or whole runs.
    runs: tuple[Any, ...] = ("sgd", "momentum", "adam")
    # Repeated, if there are more parameters.
    start: tuple[float, ...] | None = None
    # Of a curve.
    span: tuple[float, float] | None = None
    batch_size: int | None = None
    # A safe rate for gradient descent, and the distance that the rules which normalise their steps have to go.
    scales: tuple[float, float] | None = None
    # The lowest loss, if no slider changes it.
    floor: float | None = None
    # What its `modes` are errors along, and the symbol of their strengths.
    modes: tuple[str, str] | None = None
    is_picture: bool = False

    def loss(self, params: Sliders) -> FunctionLoss:
        return _loss(self, tuple((option.name, params[option.name]) for option in self.params if option.compiled_in))

    def equations(self, params: Sliders) -> list[str]:
        """In TeX."""
        function = self.loss(params).function
        return [function.formula.tex, *function.formula.lines] if isinstance(function, Typed) else list(self.tex)


@lru_cache(maxsize=128)
def _loss(entry: Entry, fixed: tuple[tuple[str, Any], ...]) -> FunctionLoss:
    sliders = tuple(option.name for option in entry.params if not option.compiled_in)
    return FunctionLoss(entry.make(**dict(fixed)), sliders)


def size_option(name: str, label: str, default: int, low: int, high: int, symbol: str = "") -> Option:
    scale: Any = "log" if high > 20 else "linear"
    return Option(name, label, default, "", "integer", symbol, (low, high), scale, structural=True, traceable=False)


def dimensions(default: int, most: int = MAX_PARAMETERS) -> Option:
    return size_option("n", "Dimensions", default, 2, most, "n")


def _slider(name: str, label: str, default: float, low: float, high: float, scale: Any = "linear") -> Option:
    """Its range is all that it accepts."""
    return replace(Slider(label=label, default=default, min=low, max=high, scale=scale).option(name), limits=None)


def _kappa(default: float, label: str = "Condition number") -> Option:
    return replace(_slider("kappa", label, default, 1, 1e4, "log"), limits=(1, 1e12))


def _formula(title: str, text: str, *params: Option, **keys: Any) -> Entry:
    sliders = tuple(option.name for option in params if not option.compiled_in)
    return Entry(title, lambda n=1: Typed(parse(text, (), sliders, n)), params, text=text, floor=0, **keys)


def _descents(*rates: float) -> tuple[dict[str, Any], ...]:
    return tuple({"optimizer": "sgd", "lr": rate} for rate in rates)


_CURVES = {
    "parabola": _formula(
        "Parabola",
        r"f(x) = \lambda x^2/2",
        _slider("lambda", "Curvature", 1, 0.1, 10, "log"),
        teaches="A small rate creeps, 1/λ lands in one step, a larger one bounces, and past 2/λ it diverges.",
        span=(-4, 4),
        start=(-2.5,),
        steps=20,
        runs=_descents(0.1, 1, 1.8, 2.1),
        scales=(0.5, 8),
    ),
    "double_well": _formula(
        "Double well",
        "f(x) = (x^2 - 1)^2 + a x",
        _slider("a", "Tilt", 0.3, -1.5, 1.5),
        teaches="Gradient descent keeps to the well that it starts over; momentum can cross into the deeper one.",
        span=(-1.8, 1.8),
        start=(1.65,),
        steps=150,
        runs=(*_descents(0.02), {"optimizer": "momentum", "lr": 0.02, "momentum": 0.85}),
        scales=(0.04, 3.6),
    ),
    "long_plateau": _formula(
        "Long plateau",
        "f(x) = 1 - exp(-x^2/2) + a x^2",
        _slider("a", "Slope of the plateau", 0.002, 1e-4, 0.05, "log"),
        teaches="Where the ground is nearly level the gradient is tiny, and only a rule that rescales it keeps going.",
        span=(-7, 4),
        start=(-6,),
        steps=150,
        scales=(0.5, 11),
    ),
    "kink": _formula(
        "Kink",
        "f(x) = |x| + a x^2",
        _slider("a", "Curvature", 0.1, 0, 1),
        teaches="The slope does not shrink near the bottom, so a fixed rate hops for ever and a falling one settles.",
        span=(-3, 3),
        start=(-2.6,),
        steps=40,
        runs=(*_descents(0.6), {"optimizer": "sgd", "lr": 0.6, "schedule": "cosine"}),
        scales=(0.3, 6),
    ),
}

_SPECTRUM = choice("spectrum", "Spectrum", ("geometric", "linear", "two_clusters"), "How the eigenvalues are spread.")
_ROTATION = replace(_slider("rotation", "Rotation", 0, 0, 45), symbol=r"\theta")
_PENALTY = replace(_slider("penalty", "L2 penalty", 0.001, 0, 0.1), symbol="p")
_LABEL_NOISE = _slider("sigma", "Noise in the data", 0.3, 0, 2)

_MANY = {
    "quadratic": Entry(
        "Quadratic",
        Quadratic,
        (dimensions(100), _kappa(100), replace(_SPECTRUM, traceable=False), _ROTATION),
        teaches="Each eigenvector is a parabola of its own: the steepest limits the rate, the flattest sets the time.",
        tex=(r"f(x) = \tfrac12\, x^\top Q \Lambda Q^\top x", r"1/\kappa \le \lambda_i \le 1"),
        steps=300,
        runs=(*_descents(1), {"optimizer": "momentum", "lr": 1, "momentum": 0.8}, "adam"),
        scales=(1, 4),
        floor=0,
        modes=("eigenvector", "λ"),
    ),
    "chained_rosenbrock": _formula(
        "Chained Rosenbrock",
        r"f(x) = \sum_{i=1}^{n-1} (b (x_{i+1} - x_i^2)^2 + (1 - x_i)^2)",
        dimensions(10),
        _slider("b", "Steepness", 100, 1, 1000, "log"),
        teaches="A chain of bent valleys, which a run has to straighten one coordinate after another.",
        start=(-1.2, 1),
        steps=1000,
        runs=("momentum", "adam", "lbfgs"),
        scales=(6e-4, 2.5),
    ),
    "many_wells": _formula(
        "Many wells",
        r"f(x) = \sum_{i=1}^{n} (x_i^2 - 1)^2/4",
        dimensions(20),
        teaches="Of its 3ⁿ level points only 2ⁿ are minima, so a method that seeks any level point finds a saddle.",
        start=(1.6, -0.3, 0.8, 0.15, -1.3, -0.7, 0.35),
        steps=100,
        runs=("sgd", "newton"),
        scales=(0.15, 4),
    ),
    "least_squares": Entry(
        "Least squares",
        LeastSquares,
        (dimensions(20, 200), _kappa(10), _LABEL_NOISE),
        teaches="Small batches are cheap and make fast progress at first, but their noise sets a floor.",
        tex=(r"f(w) = \operatorname{mean}\left[\tfrac12 (a_i^\top w - b_i)^2\right]",),
        batch_size=16,
        scales=(0.1, 2),
    ),
    "logistic_regression": Entry(
        "Logistic regression",
        Logistic,
        (dimensions(20, 200), _kappa(10), _LABEL_NOISE, _PENALTY),
        teaches="The loss flattens as the classes part, and with no penalty the weights can grow without end.",
        tex=(r"f(w) = \operatorname{mean}\left[\ln(1 + e^{-y_i a_i^\top w})\right] + \tfrac{p}{2} \|w\|^2",),
        batch_size=16,
        scales=(0.5, 2),
    ),
    "matrix_factorisation": Entry(
        "Matrix factorisation",
        Factorisation,
        (size_option("side", "Side", 12, 3, 100), size_option("rank", "Rank", 3, 1, 20), _kappa(9)),
        teaches="From a small start, gradient descent learns the target's three directions in turn, strongest first.",
        tex=(r"f(U, V) = \tfrac12 \|U V^\top - M\|^2",),
        scales=(0.3, 0.5),
        modes=("direction of the target", "σ"),
    ),
    "deep_linear": Entry(
        "Deep linear network",
        DeepLinear,
        (size_option("depth", "Layers", 3, 1, 6, "L"), size_option("width", "Width", 8, 2, 40), _kappa(30)),
        teaches="A product of matrices is still linear, yet its loss has the saddles and plateaus of a deep network.",
        tex=(r"f(W_1, \ldots, W_L) = \tfrac12 \|(W_L \cdots W_1 - A)\, X\|^2",),
        scales=(0.15, 1),
        floor=0,
        modes=("direction of the inputs", "variance"),
    ),
    "smoothing": Entry(
        "Smoothing a picture",
        Smoothing,
        (size_option("side", "Side", 32, 8, 100), _slider("mu", "Smoothness", 0.2, 0.01, 1, "log")),
        teaches="Each step carries a known value one pixel farther. Momentum turns that slow diffusion into a wave.",
        tex=(r"f(w) = \tfrac12 \sum_{\text{known}} (w_i - m_i)^2 + \tfrac{\mu}{2} \sum_{i \sim j} (w_i - w_j)^2",),
        steps=150,
        runs=(*_descents(0.2), {"optimizer": "momentum", "lr": 0.2, "momentum": 0.9}, "lbfgs"),
        scales=(0.2, 2),
        is_picture=True,
    ),
}

BUILT_IN: Mapping[str, Entry] = {
    # The tilt takes the double well below zero.
    **{name: replace(entry, group="One dimension", floor=None) for name, entry in _CURVES.items()},
    **{name: replace(entry, group="Many dimensions") for name, entry in _MANY.items()},
}
# The local user's own.
ADDED: dict[str, Entry] = {}


def entries() -> dict[str, Entry]:
    return {**ADDED, **BUILT_IN}


@lru_cache(maxsize=256)
def _built_in_name(given: str) -> str | None:
    return find_name(given, BUILT_IN, lambda name: [BUILT_IN[name].title])


def function_name(given: str) -> str | None:
    """The catalogue's own name for it, if it is here."""
    return given if given in ADDED else _built_in_name(given[:200])


def named_entry(given: str | None) -> Entry | None:
    name = given and function_name(given)
    return entries()[name] if name else None


@cache
def emblem(entry: Entry) -> np.ndarray:
    """A square of heights from 0 to 1 by which to know a built-in function. It compiles nothing."""
    params = {option.name: option.default for option in entry.params}
    loss = entry.loss(params)
    at = loss.bind(loss.function.prepared(params))
    if isinstance(loss.function, Smoothing):
        return 0.45 + 0.5 * loss.function.marks[::-1]
    if entry.span:
        curve = np.array([at((np.array([x]),)) for x in np.linspace(*entry.span, 100)])
        return 0.7 * np.clip(100 * (0.15 + 0.7 * (curve - curve.min()) / np.ptp(curve)) - np.c_[:100], 0, 1)
    # A formula over its first two coordinates, and the others over a slanted plane.
    axes = np.eye(2, loss.dimension) if entry.text else np.random.RandomState(3).normal(0, 0.3, (2, loss.dimension))
    steps = np.linspace(-2, 2, 21)
    losses = np.array([at((x * axes[0] + y * axes[1],)) for y in steps for x in steps])
    return (np.searchsorted(np.sort(losses), losses) / losses.size).reshape(len(steps), -1)
