"""Trains a plan chunk by chunk. Jobs that need the same plan share one training, and its checkpoints."""

import threading
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from cachetools import LRUCache
from jax.tree_util import register_dataclass

from talweg.core.limits import MAX_NETWORK_BYTES
from talweg.core.programs import program
from talweg.core.status import STATUSES
from talweg.core.stream import SLOW, Stream, Work
from talweg.optimizers.base import is_off
from talweg.problems.network.chunk import (
    capacity,
    chunk_program,
    excerpt_columns,
    row_size,
    training_form,
    trimmed_rows,
)
from talweg.problems.network.data import STATIC, padded
from talweg.problems.network.ending import RUNNING, as_reported, judged
from talweg.problems.network.ensemble import member_series
from talweg.problems.network.following import Following
from talweg.problems.network.members import member_seeds
from talweg.problems.network.plan import Plan
from talweg.problems.network.regularisers import STOPPING, any_on, per_step_draws
from talweg.problems.network.seeding import batches
from talweg.problems.network.trainer import REACHED, SERIES, run_inputs
from talweg.problems.results import Ending, PathRows, failure


@register_dataclass
@dataclass(frozen=True, eq=False)
class Trained:
    """A run's checkpoints so far, or some of them."""

    plan: Plan
    steps: np.ndarray
    # The step whose weights each holds: an earlier one where early stopping went back.
    taken_at: np.ndarray
    # [checkpoint, measurement] and [checkpoint, member, weights and then batch statistics].
    table: np.ndarray
    checkpoints: np.ndarray
    ending: Ending | None = field(default=None, metadata=STATIC)

    @property
    def weights(self) -> np.ndarray:
        return self.checkpoints[:, 0, : self.plan.config.model.size]

    @property
    def all_weights(self) -> np.ndarray:
        """Of all an ensemble's members, side by side."""
        config = self.plan.config
        return self.checkpoints[:, : config.ensemble, : config.model.size].reshape(self.steps.shape[0], -1)

    def series(self) -> dict[str, np.ndarray]:
        series = {
            "step": self.steps.astype(np.float32),
            **dict(zip(SERIES, self.table[:, : len(SERIES)].T, strict=True)),
        }
        last = member_series(self.plan.config)
        series |= {name: self.table[:, place - len(last)] for place, name in enumerate(last)}
        if is_off(any_on(self.plan.values, STOPPING)):
            del series["validation_loss"]
        return series

    def only(self, rows: slice | np.ndarray) -> "Trained":
        return replace(
            self, **{name: getattr(self, name)[rows] for name in ("steps", "taken_at", "table", "checkpoints")}
        )


class Training:
    def __init__(self, plan: Plan) -> None:
        steps, count = plan.checkpoints.copy(), len(plan.checkpoints)
        table = np.zeros((count, row_size(plan.config)), np.float32)
        self.plan, self._form, given = plan, training_form(plan), run_inputs(plan)
        # As the program takes them.
        self._config = plan.config._replace(model=self._form.model)
        self._given = given._replace(start=self._form.padded(given.start))
        self._all = Trained(plan, steps, steps, table, np.zeros((count, *plan.config.checkpoint_shape), np.float32))
        self._finite = np.zeros(count, bool)
        # What is final. Other threads read it.
        self.so_far = self._all.only(slice(0))
        self._following = Following(plan, plan.rule, given) if plan.rule else None
        self._carry: Any = None
        self._done = 0
        self._lock = threading.Lock()

    def advance(self) -> Work[None]:
        """Take one more chunk, unless the run has ended."""
        if self.so_far.ending:
            return
        take_chunk, blank = yield from program(chunk_program, self._config)
        if self._following:
            yield from self._following.prepare()
        yield SLOW
        with self._lock:
            if self.so_far.ending is None:
                self._take(take_chunk, self._carry or blank)

    def complete(self) -> Work[Trained]:
        while self.so_far.ending is None:
            yield from self.advance()
        return self.so_far

    def path(self) -> Stream[PathRows]:
        sent, ending = 0, None
        while ending is None:
            yield from self.advance()
            new = self.so_far.only(slice(sent, None))
            if (ending := new.ending) or len(new.steps):
                yield PathRows(offset=sent, series=new.series(), ending=ending)
            sent += len(new.steps)

    def _take(self, take_chunk: Any, carry: Any) -> None:
        plan, values, first, had = self.plan, self.plan.values, self._done, len(self.so_far.steps)
        most_steps, most_stops = capacity(self._config)
        ahead = plan.checkpoints[had : had + most_stops]
        kept = ahead[ahead <= first + most_steps].tolist()
        # Between checkpoints that lie far apart, a chunk ends at a stop that is not kept.
        stops = kept or [first + most_steps]
        last, batch_size = stops[-1], int(values["batch_size"])
        rows = np.zeros((most_steps, plan.config.ensemble, plan.config.batch), np.int32)
        for member, seed in enumerate(member_seeds(plan.seed, plan.config.ensemble)):
            rows[: last - first, member, :batch_size] = batches(seed, int(values["own_rows"]), batch_size, first, last)
        rows = rows.reshape(most_steps, *plan.config.for_each_member, -1)
        draws = {
            name: padded(each[first:last].astype(np.float32), most_steps)
            for name, each in per_step_draws(values, plan.seed, int(values["steps"])).items()
        }
        fault = None
        if self._following:
            # It may stop short, for lack of time or with an error. The run's last point is then kept too.
            reached, spent = self._following.take(first, rows[: last - first], draws)
            last, fault, draws[REACHED] = first + len(reached), self._following.loop.fault, padded(reached, most_steps)
            kept = [stop for stop in kept if stop < last]
            stops = [*kept, last]
            if (fault or last in ahead) and last not in self.so_far.steps:
                self._all.steps[had + len(kept)], kept = last, stops
        schedule = padded(np.array([len(stops), first, *stops], np.int32), 2 + most_stops)
        carry, series, checkpoints = take_chunk(self._form.model, self._given, carry, schedule, rows, draws)
        new = slice(had, had + len(kept))
        self._all.table[new] = trimmed_rows(self._config, self._form, np.asarray(series)[: len(kept)])
        self._all.checkpoints[new] = self._form.trimmed(np.asarray(checkpoints)[: len(kept)])
        self._finite[new] = np.isfinite(self._all.checkpoints[new]).all(axis=(1, 2))
        if self._following:
            self._all.table[new, SERIES.index("evaluations")] = np.append(0, spent)[np.array(kept, int) - first]
        run = self._all.only(slice(new.stop))
        run = self.so_far if not kept else self._judged(run) if new.stop > 1 else run
        self.so_far = replace(run, ending=failure(last, fault.text)) if fault and not run.ending else run
        self._carry, self._done = None if self.so_far.ending else carry, last

    def _judged(self, run: Trained) -> Trained:
        verdict = judged(
            self.plan.config.optimizer,
            self.plan.values,
            run.steps,
            run.table,
            self._finite[: len(run.steps)],
            run.all_weights,
        )
        table, source = as_reported(run.table, verdict, excerpt_columns(self.plan.config))
        status, rows, last_from, settled = map(int, verdict)
        run.checkpoints[rows - 1] = run.checkpoints[last_from]
        ending = None
        if status != RUNNING:
            steps = int(run.steps[rows - 1])
            ending = Ending(status=STATUSES[status], steps=steps, settled=None if settled < 0 else settled, beyond=None)
        return replace(run, taken_at=run.steps[source], table=table, ending=ending).only(slice(rows))


def _footprint(training: Training) -> int:
    # A training keeps its data alive, in several forms. The runs of a scene share it.
    plan = training.plan
    return plan.bytes + 8 * len(plan.checkpoints) * row_size(plan.config) + 5 * plan.data.inputs.nbytes + 2**14


_trainings: LRUCache[Plan, Training] = LRUCache(MAX_NETWORK_BYTES + 100 * 2**20, getsizeof=_footprint)
_lock = threading.Lock()


def training_of(plan: Plan) -> Training:
    with _lock:
        if plan not in _trainings:
            _trainings[plan] = Training(plan)
        return _trainings[plan]
