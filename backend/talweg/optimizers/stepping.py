"""The one optimizer step that surfaces, maps, networks and exported pages all take."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from talweg.optimizers.base import Optimizer, Params, Projection, Values, branch, is_off
from talweg.optimizers.schedules import scheduled_rate

# params -> (loss, auxiliary state), with this step's batch and noise already bound.
Objective = Callable[[Params], tuple[jax.Array, Any]]


class State(NamedTuple):
    params: Params
    # The optimizer's own: velocity, running averages, curvature.
    inner: Any
    # The Polyak or exponential average, or None when averaging is compiled out.
    average: Params
    evaluations: jax.Array


class Report(NamedTuple):
    """The intermediate values of a step."""

    loss: jax.Array
    aux: Any
    # The objective's own gradient, before clipping and weight decay.
    gradient: Params
    lr: jax.Array
    # Where the gradient was taken, and what the rule was given after clipping and weight decay.
    probe: Params
    given: Params


class Stepper(NamedTuple):
    """An optimizer with one run's option values, which must also hold `steps`.

    `done` is always the number of steps taken so far, in the parameters' floating type.
    """

    optimizer: Optimizer
    values: Values

    def values_at(self, done: jax.Array) -> Values:
        return {**self.values, "lr": scheduled_rate(self.values, done), "t": done + 1}

    def init(self, params: Params) -> State:
        zero = jnp.zeros((), jax.tree.leaves(params)[0].dtype)
        inner = self.optimizer.build(self.values_at(zero)).init(params)
        return State(params, inner, None if is_off(self.values["average"]) else params, zero)

    def position(self, state: State) -> Params:
        """The point that the run reports: its parameters, unless the rule has another answer."""
        answer = self.optimizer.answer
        return answer.point(self.values, state.inner, state.params) if answer else state.params

    def step(
        self, state: State, done: jax.Array, objective: Objective, draw: Params, project: Projection | None = None
    ) -> tuple[State, Report]:
        """Take one step. `draw` is standard normal noise, for `random` rules; `project` imposes a constraint."""
        optimizer, values, params = self.optimizer, self.values_at(done), state.params
        probe = optimizer.look_ahead(values, state.inner, params) if optimizer.look_ahead else params
        (loss, aux), gradient = jax.value_and_grad(objective, has_aux=True)(probe)
        taken_at = optax.tree.add(probe, optimizer.ascent(values, gradient)) if optimizer.ascent else probe
        if optimizer.ascent:
            gradient, _ = jax.grad(objective, has_aux=True)(taken_at)
        decay = self._coupled_decay

        def with_decay(slope: Params) -> Params:
            return slope if is_off(decay) else optax.tree.add_scale(slope, decay, probe)

        # As in PyTorch, the clip comes before the weight decay.
        given = with_decay(_clipped(gradient, values["clip"]))
        update, inner = optax.with_extra_args_support(optimizer.build(values)).update(
            given,
            state.inner,
            params,
            value=self._with_penalty(loss, probe),
            grad=with_decay(gradient),
            value_fn=self.penalised(objective),
            draw=draw,
            project=project or (lambda point: point),
        )
        cost = optimizer.cost(values, inner, optax.tree.size(params)) if optimizer.cost else 1
        params = draw if optimizer.follows else optax.apply_updates(params, update)
        if project and optimizer.answer:
            inner, params = optimizer.answer.project(values, inner, params, project)
        elif project and not optimizer.follows:
            params = project(params)
        after = State(params, inner, state.average, state.evaluations + cost)
        return self._averaged(after, done), Report(loss, aux, gradient, values["lr"], taken_at, given)

    def penalised(self, objective: Objective) -> Callable[[Params], jax.Array]:
        """The loss that the rule itself sees."""
        return lambda point: self._with_penalty(objective(point)[0], point)

    @property
    def _coupled_decay(self) -> Any:
        return 0 if self.optimizer.decoupled_decay else self.values["weight_decay"]

    def _with_penalty(self, value: jax.Array, point: Params) -> jax.Array:
        decay = self._coupled_decay
        return value if is_off(decay) else value + decay / 2 * optax.tree.norm(point, squared=True)

    def decay_by_axis(self, state: State, done: jax.Array) -> Params:
        """The c for which the run, at rest, minimises loss + ½ Σ c θ²."""
        values, divisor = self.values_at(done), self.optimizer.divisor
        scale = divisor(values, state.inner, state.params) if divisor else optax.tree.ones_like(state.params)
        return optax.tree.scale(values["weight_decay"], scale)

    def _averaged(self, state: State, done: jax.Array) -> State:
        if state.average is None:
            return state
        count = jnp.maximum(1, done + 2 - jnp.round(self.values["average_from"] * self.values["steps"]))
        decay = self.values["average_decay"]
        count = jnp.where((decay > 0) & (count > 1), 1 / (1 - decay), count)
        mean = jax.tree.map(lambda old, new: old + (new - old) / count, state.average, self.position(state))
        return state._replace(average=mean)


def _clipped(gradient: Params, limit: Any) -> Params:
    def clip() -> Params:
        return optax.tree.scale(jnp.minimum(1, limit / optax.tree.norm(gradient)), gradient)

    return branch(limit, clip, lambda: gradient)
