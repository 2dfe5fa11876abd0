"""How an optimizer explains one step on a surface or a function. Each declares its `parts` beside its rule."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.flatten_util import ravel_pytree

from talweg.core.options import Condition

# A term is an arrow, and the terms add up to the step. A scale has a factor for each axis, a point is a place,
# a model is the Hessian that the optimizer believes in, and a value is only written out. Trials are
# the points of a line search, a bound is the share of the tangent's fall that they must make, and a simplex is its
# vertices. Points, trials and bounds are NaN in a step that lacks them.
Kind = Literal["term", "scale", "point", "model", "value", "trials", "bound", "simplex"]
Tone = Literal["gradient", "velocity", "scale", "model", "other", "plain"]


def as_vector(params: Any) -> jax.Array:
    return ravel_pytree(params)[0]


def length_of(vector: jax.Array) -> jax.Array:
    """With no overflow or underflow in the squares."""
    most = jnp.abs(vector).max()
    return jnp.where((most > 0) & (most < jnp.inf), most * jnp.sqrt(jnp.sum((vector / most) ** 2)), most)


class StepRecord(NamedTuple):
    """One step, as the optimizer saw it. Vectors are flat."""

    values: Mapping[str, Any]
    # The parameters before the step.
    theta: jax.Array
    # The gradient that the rule was given: with noise, clipping and coupled weight decay.
    g: jax.Array
    # The optimizer's own state.
    before: Any
    after: Any
    value_fn: Callable[[Any], jax.Array]
    draw: jax.Array
    # The step taken. Only a line search's length may be read from it.
    step: jax.Array
    # A vector in the form that the parameters have.
    shaped: Callable[[jax.Array], Any]

    @property
    def on_surface(self) -> bool:
        return self.shaped is tuple

    def loss(self, point: jax.Array) -> jax.Array:
        return self.value_fn(self.shaped(point))

    @property
    def lr(self) -> Any:
        return self.values["lr"]

    def old(self, name: str) -> jax.Array:
        return as_vector(optax.tree.get(self.before, name))

    def new(self, name: str) -> jax.Array:
        return as_vector(optax.tree.get(self.after, name))


@dataclass(frozen=True)
class Part:
    name: str
    kind: Kind
    value: Callable[[StepRecord], Any]
    # What it is, in TeX. A term's begins with its sign. Without any, the part only appears in others' working.
    tex: str = ""
    # The same with numbers: <name> stands for a part, an option or `g`.
    working: str = ""
    # Its label on the plot.
    title: str = ""
    tone: Tone = "plain"
    when: Condition | None = None


def downhill(tex: str, value: Callable[[StepRecord], Any], when: Condition | None = None) -> Part:
    """The term that this step's gradient adds."""
    return Part("downhill", "term", value, tex, title="downhill", tone="gradient", when=when)


def carried(tex: str, value: Callable[[StepRecord], Any], name: str = "carried", when: Condition | None = None) -> Part:
    """The term that past gradients add."""
    return Part(name, "term", value, tex, title="velocity", tone="velocity", when=when)


def decay_pull(tex: str, value: Callable[[StepRecord], Any]) -> Part:
    return Part("decay_pull", "term", value, tex, title="weight decay", tone="other")


DECOUPLED_DECAY = decay_pull(r"-\eta\lambda\theta", lambda at: -at.lr * at.values["weight_decay"] * at.theta)


def axis_scale(tex: str, value: Callable[[StepRecord], Any]) -> Part:
    """The rate along each axis, η̃."""
    return Part("scale", "scale", value, rf"\tilde\eta = {tex}", title="scale", tone="scale")


def running(symbol: str, field: str, tex: str, working: str, tone: Tone) -> tuple[Part, Part]:
    """A field of the state that the step updates. In `working`, <last_SYMBOL> is its value before."""
    return (
        Part(f"last_{symbol}", "value", lambda at: at.old(field), tone=tone),
        Part(symbol, "value", lambda at: at.new(field), tex or symbol, working, tone=tone),
    )


def mean_square(field: str, option: str) -> tuple[Part, Part]:
    return running("s", field, "", rf"<{option}> <last_s> + (1 - <{option}>)\, <g>^2", "scale")


def mean_gradient(field: str, option: str = "beta1") -> tuple[Part, Part]:
    return running("m", field, "", rf"<{option}> <last_m> + (1 - <{option}>) <g>", "velocity")
