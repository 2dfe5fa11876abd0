"""An ensemble inside a program. Its carry, and its rows at a step, have a first axis for the members."""

from typing import Any

import jax
import jax.numpy as jnp

from talweg.problems.network.members import row_order
from talweg.problems.network.model import mean_of
from talweg.problems.network.plan import TrainingConfig
from talweg.problems.network.prediction import combined, member_outputs
from talweg.problems.network.trainer import Carry, RunInputs, Trainer

SPLIT = ("bias2", "variance", "noise")


def member_series(config: TrainingConfig) -> tuple[str, ...]:
    """What is measured of an ensemble and of no other run. A name that ends in a number is of that member."""
    if config.ensemble == 1:
        return ()
    sets = ("member_test", "fold") if config.resample == "folds" else ("member_test",)
    scores = (f"{rows}_{score}" for rows in sets for score in ("loss", "accuracy"))
    each = (f"{name}.{member}" for name in scores for member in range(config.ensemble))
    return *each, *SPLIT * (config.resample != "boosting")


def _of(carry: Carry, member: Any) -> Carry:
    return jax.tree.map(lambda each: jax.lax.dynamic_index_in_dim(each, member, keepdims=False), carry)


class Ensemble:
    """Members that train side by side."""

    def __init__(self, config: TrainingConfig, given: RunInputs) -> None:
        self.config, self.given, self.whole = config, given, Trainer(config, given)
        self.members = jnp.arange(config.ensemble)
        self.orders = jax.vmap(self._order)(self.members)

    def _seed(self, member: jax.Array) -> jax.Array:
        return self.given.seed + member.astype(jnp.uint32)

    def _order(self, member: jax.Array) -> jax.Array:
        config, rows = self.config, self.whole.values["train_end"]
        return row_order(config.resample, member, self._seed(member), rows, config.ensemble, config.rows)

    def _trainer(self, member: jax.Array, **values: Any) -> Trainer:
        def order(places: jax.Array) -> jax.Array:
            return self.orders.at[member, places].get(mode="promise_in_bounds")

        return Trainer(self.config, self.given._replace(seed=self._seed(member)), order, **values)

    def begin(self) -> Carry:
        return jax.vmap(lambda start: Trainer(self.config, self.given._replace(start=start)).begin())(self.given.start)

    def step(self, carry: Carry, done: jax.Array, rows: jax.Array, drawn: dict[str, jax.Array]) -> Carry:
        def step(member: jax.Array, own: Carry, rows: jax.Array) -> Carry:
            return self._trainer(member).step(own, done, rows, drawn)

        return jax.vmap(step)(self.members, carry, rows)

    def _checkpoint(self, carry: Carry) -> jax.Array:
        return jax.vmap(self.whole.checkpoint)(carry)[:, 0]

    def _last_step(self, carry: Carry, done: jax.Array) -> tuple[jax.Array, jax.Array]:
        """The length of its gradient, and its rate."""
        return self.whole.last_step(_of(carry, 0), done)

    def measure(self, carry: Carry, done: jax.Array) -> tuple[jax.Array, jax.Array]:
        config, given, whole, checkpoint = self.config, self.given, self.whole, self._checkpoint(carry)
        outputs = member_outputs(config, whole.values, given.seed, checkpoint, done, given.inputs)
        losses, right = jax.vmap(whole.scores)(outputs)
        sets = [jnp.broadcast_to(whole.test, losses.shape)]
        if config.resample == "folds":
            fold = whole.values["train_end"] - whole.values["own_rows"]
            sets.append(jnp.arange(config.rows) // fold.astype(int) == self.members[:, None])
        own = [jax.vmap(mean_of)(score, rows) for rows in sets for score in (losses, right)]
        split = [] if config.resample == "boosting" else [self._split(outputs)]
        spent = carry.state.evaluations.sum()
        row = whole.row(combined(config, outputs), _of(carry, 0), *self._last_step(carry, done), spent)
        return jnp.concatenate([row, *own, *split]), checkpoint

    def _split(self, outputs: jax.Array) -> jax.Array:
        """The `SPLIT` of the members' mean squared error on the test rows: of their fits, or their probabilities.

        Where the truth is not known, the noise is NaN and counts as bias.
        """
        target, truth = self.given.target, self.given.truth
        fits, classes = outputs[..., :1], self.config.model.classes
        if classes:
            # Of two probabilities, each has the same error.
            fits, target = (jax.nn.sigmoid(fits), target[:, 1:]) if classes == 2 else (jax.nn.softmax(outputs), target)
        bias = fits.mean(axis=0) - jnp.where(jnp.isnan(truth), target, truth)
        squares = jnp.stack([bias**2, fits.var(axis=0), (target - truth) ** 2], axis=1).mean(axis=2)
        return mean_of(squares, self.whole.test) * self.whole.values["target_unit"] ** 2


class Boosting(Ensemble):
    """Forward stagewise fitting: the members share out the steps, and each is trained on top of those before it."""

    def _turn(self, done: jax.Array) -> tuple[jax.Array, jax.Array, Trainer]:
        """Who takes the step after `done`, the steps that it has taken, and its trainer."""
        steps, count = self.whole.values["steps"].astype(int), self.config.ensemble
        member = ((done + 1) * count - 1) // steps
        first, last = member * steps // count, (member + 1) * steps // count
        return member, done - first, self._trainer(member, steps=(last - first).astype(jnp.float32))

    def step(self, carry: Carry, done: jax.Array, rows: jax.Array, drawn: dict[str, jax.Array]) -> Carry:
        (member, taken, trainer), model, checkpoint = self._turn(done), self.config.model, self._checkpoint(carry)

        def earlier(inputs: jax.Array) -> jax.Array:
            def add(index: jax.Array, total: jax.Array) -> jax.Array:
                weights, statistics = jnp.split(checkpoint[index], [model.size])
                return total + model.forward(weights, inputs, statistics=statistics).output

            return jax.lax.fori_loop(0, member, add, jnp.zeros((inputs.shape[0], *model.shapes[-1]["bias"])))

        after = trainer.step(_of(carry, member), taken, rows[member], drawn, earlier)
        # The other members rest.
        still = jnp.zeros_like(carry.gradient)
        carry = carry._replace(gradient=still, last=carry.last._replace(update=still))
        return jax.tree.map(lambda each, own: jax.lax.dynamic_update_index_in_dim(each, own, member, 0), carry, after)

    def _last_step(self, carry: Carry, done: jax.Array) -> tuple[jax.Array, jax.Array]:
        member, taken, trainer = self._turn(jnp.maximum(done - 1, 0))
        return trainer.last_step(_of(carry, member), taken + 1)


def trainer_of(config: TrainingConfig, given: RunInputs) -> Trainer | Ensemble:
    return (Trainer if config.ensemble == 1 else Boosting if config.resample == "boosting" else Ensemble)(config, given)
