"""What an optimizer declares, and the options that several share."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import optax

from talweg.core.limits import MAX_DENSE_PARAMETERS, MAX_MATRIX_SIDE
from talweg.core.options import Condition, Option, Value
from talweg.optimizers.in_python.rule import PythonRule
from talweg.optimizers.parts import Part

# Any pytree of arrays: (x, y) on a surface, the weights of a network.
Params = Any
# A run's options by name, as numbers, with `lr` already scheduled and `t` the step from 1.
# Each is a plain Python number when it is compiled in, and traced otherwise.
Values = Mapping[str, Any]
# Maps parameters to the nearest that meet a constraint.
Projection = Callable[[Params], Params]
Result = TypeVar("Result")
# The family that the menu begins with.
USUAL = "The usual eight"


@dataclass(frozen=True)
class Equation:
    """One line of an update rule, in TeX."""

    tex: str
    when: Condition | None = None


class Answer(NamedTuple):
    """For a rule that reports another point than its parameters, such as an average that it keeps."""

    # (values, state, params) -> that point.
    point: Callable[[Values, Any, Params], Params]
    # Constrains that point, which projecting the parameters would not do:
    # (values, state, params, projection) -> (state, params).
    project: Callable[[Values, Any, Params, Projection], tuple[Any, Params]]


@dataclass(frozen=True, eq=False)
class Optimizer:
    name: str
    title: str
    # Its heading in the menu.
    family: str
    help: str
    source: str
    rule: tuple[Equation, ...]
    options: tuple[Option, ...]
    # Makes this step's transformation. Its `update` is also offered `value`, `grad`, `value_fn`, `project`
    # and `draw` (standard normal numbers in the shape of the parameters) as keywords.
    build: Callable[[Values], optax.GradientTransformation]
    # What else people call it, besides its title.
    aliases: tuple[str, ...] = ()
    # What one step on a surface is made of.
    parts: tuple[Part, ...] = ()
    # Where the gradient is taken, if not at the parameters: (values, state, params) -> point.
    look_ahead: Callable[[Values, Any, Params], Params] | None = None
    # Moves that point by the gradient there, to take the gradient again: (values, gradient) -> move.
    ascent: Callable[[Values, Params], Params] | None = None
    answer: Answer | None = None
    # Gradient evaluations that the last step cost, if not one: (values, state, parameter count).
    cost: Callable[[Values, Any, int], Any] | None = None
    # What a rule with decoupled decay divides the gradient by, axis by axis. It decides where decay and
    # gradient balance: (values, state, params) -> divisor.
    divisor: Callable[[Values, Any, Params], Params] | None = None
    # The points that it keeps, as [point, coordinate], if they are worth drawing: state -> those.
    vertices: Callable[[Any], jax.Array] | None = None
    # The optimizer whose rate suits it, on a problem that gives it none.
    rate_like: str = ""
    # Defaults that differ on a network, by option name.
    network_defaults: Mapping[str, Value] = field(default_factory=dict)
    # The user's PyTorch or NumPy code, which takes its steps in place of `build`.
    python: PythonRule | None = None

    # Traits. Code elsewhere tests these, never the name.
    # It reads `draw`.
    random: bool = False
    # It applies weight decay itself. Otherwise the stepping loop adds the decay to the gradient.
    decoupled_decay: bool = False
    # It steps to the flat point of a quadratic model, so `lr` is a fraction of that step.
    second_order: bool = False
    # It computes the whole Hessian at each step.
    exact_hessian: bool = False
    # It holds a matrix with a row and a column for each parameter.
    dense: bool = False
    # It works on whole weight matrices, and has no meaning for a flat vector.
    needs_matrices: bool = False
    # It factorises a square matrix for each side of an array.
    factorises: bool = False
    # Each step tries points until one will do, whatever its options.
    makes_trials: bool = False
    # It goes to its `draw`, a point that an optimizer in Python has reached.
    follows: bool = False
    # For a rule that is linear in the gradient: options -> the rate times curvature past which it diverges.
    stability: Callable[[Values], Any] | None = None

    @property
    def runs_in_python(self) -> bool:
        """Its steps are slow, and no exported page can take them."""
        return self.python is not None

    @property
    def python_cost(self) -> int:
        """What Python adds to each step, in plain steps."""
        return self.python.step_cost if self.python else 0

    @property
    def has_line_search(self) -> bool:
        """Whether it offers one. A run's `line_search` says whether it is used."""
        return any(option.name == "line_search" for option in self.options)

    def searches(self, options: Mapping[str, Any]) -> bool:
        """Whether a run's steps make trials. The options may be as a scene holds them, or as numbers."""
        return self.makes_trials or options.get("line_search", 0) not in (0, "none")

    def is_costly(self, options: Mapping[str, Any]) -> bool:
        """Whether a run's step can cost more than one gradient."""
        if self.python:
            return self.python.evaluations > 1
        return self.exact_hessian or (self.searches(options) if self.has_line_search else self.cost is not None)

    def rate_in(self, rates: Mapping[str, float]) -> float | None:
        return rates.get(self.name) or rates.get(self.rate_like)

    def refusal(self, shapes: Sequence[tuple[int, ...]]) -> str | None:
        """Why it cannot run on parameters that are arrays of these shapes, if it cannot."""
        if self.needs_matrices and all(len(shape) < 2 for shape in shapes):
            name = self.title if self.python else self.name
            return f"{name} works on weight matrices, and there are none here. Choose another."
        if self.dense and (size := sum(map(math.prod, shapes))) > MAX_DENSE_PARAMETERS:
            return f'{self.title} takes up to {MAX_DENSE_PARAMETERS:,} parameters, and there are {size:,}. Use "lbfgs".'
        if self.factorises and (side := max(max(_as_matrix(shape)) for shape in shapes)) > MAX_MATRIX_SIDE:
            return f'{self.title} takes arrays up to {MAX_MATRIX_SIDE:,} long, and one here is {side:,}. Use "muon".'
        return None


def _as_matrix(shape: tuple[int, ...]) -> tuple[int, ...]:
    return (math.prod(shape[:-1]), shape[-1]) if len(shape) > 1 else (math.prod(shape),)


def as_arrays(values: Values, params: Params) -> tuple[list[jax.Array], Callable[[Sequence[jax.Array]], Params]]:
    """The parameters as matrices and vectors, and the way back. A `layout` among the values cuts up a flat vector."""
    layout = values.get("layout")
    leaves, structure = jax.tree.flatten(layout.split(params) if layout else params)

    def rejoin(arrays: Sequence[jax.Array]) -> Params:
        shaped = [array.reshape(jnp.shape(leaf)) for array, leaf in zip(arrays, leaves, strict=True)]
        tree = jax.tree.unflatten(structure, shaped)
        return layout.join(tree) if layout else tree

    return [jnp.reshape(leaf, _as_matrix(jnp.shape(leaf))) for leaf in leaves], rejoin


def equations(*lines: str | Equation) -> tuple[Equation, ...]:
    return tuple(Equation(line) if isinstance(line, str) else line for line in lines)


def branch(value: Any, on: Callable[[], Result], off: Callable[[], Result]) -> Result:
    """`on()` if the option is not zero, else `off()`. A compiled-in option costs nothing."""
    if isinstance(value, jax.core.Tracer):
        return jax.lax.cond(value != 0, on, off)
    return on() if value else off()


def is_off(value: Any) -> bool:
    """Whether an option is compiled in as zero, so that its work can be left out."""
    return not isinstance(value, jax.core.Tracer) and not value


def bias_correction(beta: Any, t: jax.Array) -> jax.Array:
    """1 − βᵗ: the total weight in a running average that began at zero, t steps ago."""
    if jnp.result_type(t) == jnp.float64:
        return 1 - beta**t
    # With β near 1, that subtraction would cancel half of single precision's digits.
    return -jnp.expm1(t * jnp.log1p(beta - 1))


def optax_rounding(beta: Any, t: jax.Array) -> Any:
    """optax's 1 − βᵗ over the true value, to take the rounding error out of a rule that optax computes."""
    return 1 if jnp.result_type(t) == jnp.float64 else (1 - beta**t) / bias_correction(beta, t)


def rate(default: float, label: str = "Learning rate", help: str = "The size of each step.") -> Option:
    return Option(
        "lr",
        label,
        default,
        help,
        symbol=r"\eta",
        range=(1e-5, 10),
        scale="log",
        limits=(0, 1e9),
        group="main",
    )


def memory_decay(name: str, label: str, default: float, symbol: str, help: str, group: str = "") -> Option:
    """The share of a running average that each step keeps."""
    top = 0.999 if default < 0.99 else 0.9999
    return Option(
        name,
        label,
        default,
        help,
        symbol=symbol,
        range=(0, top),
        scale="complement",
        limits=(0, 0.999999),
        group=group,
    )


def beta1(default: float = 0.9) -> Option:
    return memory_decay("beta1", "Momentum", default, r"\beta_1", "Memory of the gradient.", "main")


def beta2(default: float = 0.999, help: str = "Memory of the squared gradient.") -> Option:
    return memory_decay("beta2", "Scale memory", default, r"\beta_2", help)


def epsilon(default: float = 1e-8) -> Option:
    help = "Keeps the division away from zero."
    return Option(
        "eps",
        "Epsilon",
        default,
        help,
        symbol=r"\epsilon",
        range=(1e-12, 1),
        scale="log",
        limits=(1e-30, 1e6),
    )


def weight_decay(default: float = 0.0, group: str = "Gradient") -> Option:
    return Option(
        "weight_decay",
        "Weight decay",
        default,
        "Pulls the parameters toward zero.",
        symbol=r"\lambda",
        range=(1e-5, 10),
        scale="log",
        limits=(0, 1e6),
        group=group,
    )
