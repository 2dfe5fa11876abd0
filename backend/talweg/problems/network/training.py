"""Trains a plan chunk by chunk. Jobs that need the same plan share one training, and its checkpoints."""

import threading
from typing import Any, NamedTuple

import jax
import numpy as np
from cachetools import LRUCache

from talweg.core.limits import MAX_NETWORK_BYTES
from talweg.core.programs import program
from talweg.core.status import Status
from talweg.core.stream import SLOW, Stream, Work
from talweg.problems.network.chunk import SERIES, RunInputs, capacity, chunk_program
from talweg.problems.network.data import padded
from talweg.problems.network.plan import Plan
from talweg.problems.network.regularisers import per_step_draws
from talweg.problems.network.seeding import batches
from talweg.problems.results import Ending, PathRows

# A loss this many times the first (or 1, if that is more) has diverged.
_DIVERGED = 1e6
# A run is at rest while its weights stay within this share of their length from where they end.
_REST = 1e-5
_FLAT_GRADIENT = 1e-3


class Progress(NamedTuple):
    """How many checkpoints are final, and how the run ended, once it has."""

    rows: int = 0
    ending: Ending | None = None


class Training:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.progress = plan, Progress()
        config, count = plan.config, len(plan.checkpoints)
        self._table = np.zeros((len(SERIES), count), np.float32)
        self._checkpoints = np.zeros((count, *config.checkpoint_shape), np.float32)
        start = np.frombuffer(plan.start, np.float32)
        self.given = RunInputs(
            np.array(plan.numbers, np.float32), np.uint32(plan.seed), start, plan.data.inputs, plan.data.target
        )
        # The step whose weights the last checkpoint holds, if early stopping went back to one.
        self.restored_step: int | None = None
        self._carry: Any = None
        self._done = 0
        self._lock = threading.Lock()

    @property
    def checkpoints(self) -> np.ndarray:
        return self._checkpoints[: self.progress.rows]

    @property
    def weights(self) -> np.ndarray:
        return self.checkpoints[:, 0, : self.plan.config.model.size]

    @property
    def steps(self) -> np.ndarray:
        return self.plan.checkpoints[: self.progress.rows]

    def series(self, first: int = 0, last: int | None = None) -> dict[str, np.ndarray]:
        rows = slice(first, self.progress.rows if last is None else last)
        series = {
            "step": self.plan.checkpoints[rows].astype(np.float32),
            **dict(zip(SERIES, self._table[:, rows], strict=True)),
        }
        if not self.plan.config.has("early_stopping"):
            del series["validation_loss"]
        return series

    def advance(self) -> Work[None]:
        """Take one more chunk, unless the run has ended."""
        if self.progress.ending:
            return
        take_chunk, shapes = yield from program(chunk_program, self.plan.config)
        yield SLOW
        with self._lock:
            if self.progress.ending is None:
                self._take(take_chunk, self._carry or jax.tree.map(lambda x: np.zeros(x.shape, x.dtype), shapes))

    def complete(self) -> Work["Training"]:
        while self.progress.ending is None:
            yield from self.advance()
        return self

    def path(self) -> Stream[PathRows]:
        sent, ending = 0, None
        while ending is None:
            yield from self.advance()
            rows, ending = self.progress
            if rows > sent or ending:
                yield PathRows(offset=sent, series=self.series(sent, rows), ending=ending)
            sent = rows

    def _take(self, take_chunk: Any, carry: Any) -> None:
        plan, values, first, had = self.plan, self.plan.values, self._done, self.progress.rows
        most_steps, most_stops = capacity(plan.config)
        ahead = plan.checkpoints[had : had + most_stops]
        kept = ahead[ahead <= first + most_steps].tolist()
        # Between checkpoints that lie far apart, a chunk ends at a stop that is not kept.
        stops = kept or [first + most_steps]
        last, batch_size = stops[-1], int(values["batch_size"])
        rows = np.zeros((most_steps, plan.config.batch), np.int32)
        rows[: last - first, :batch_size] = batches(plan.seed, int(values["train_end"]), batch_size, first, last)
        draws = {
            name: padded(each[first:last].astype(np.float32), most_steps)
            for name, each in per_step_draws(values, plan.seed).items()
        }
        schedule = padded(np.array([len(stops), first, *stops], np.int32), 2 + most_stops)
        carry, series, checkpoints = take_chunk(self.given, carry, schedule, rows, draws)
        have = had + len(kept)
        self._table[:, had:have] = np.asarray(series)[: len(kept)].T
        self._checkpoints[had:have] = np.asarray(checkpoints)[: len(kept)]
        if not had:
            self._series("gradient_norm")[0] = self._series("gradient_norm")[1]
        self.progress = self._progress_after(had, have)
        self._carry, self._done = None if self.progress.ending else carry, last

    def _series(self, name: str) -> np.ndarray:
        return self._table[SERIES.index(name)]

    def _progress_after(self, had: int, have: int) -> Progress:
        """Decide whether the run has ended, given its new checkpoints: those from `had` up to `have`."""
        steps, loss = self.plan.checkpoints, self._series("loss")
        finite = np.abs(loss[had:have]) <= _DIVERGED * max(1, abs(float(loss[0])))
        finite &= np.isfinite(self._checkpoints[had:have]).all(axis=(1, 2))
        good = have if finite.all() else max(1, had + int(finite.argmin()))
        if self.plan.config.has("early_stopping"):
            best, validation = 0, self._series("validation_loss")
            for row in range(good):
                best = row if validation[row] < validation[best] else best
                if steps[row] - steps[best] >= self.plan.values["patience"] or best < row == len(steps) - 1:
                    self._restore(best, row)
                    return self._ended(row + 1, "stopped", self.restored_step)
            if good < have:
                # The best weights take the place of the first that diverged.
                self._restore(best, good)
                return self._ended(good + 1, "diverged")
        if good < have:
            return self._ended(good, "diverged")
        return self._at_the_end() if have == len(steps) else Progress(have)

    def _restore(self, best: int, row: int) -> None:
        """Give a checkpoint the weights of an earlier one, and all that was measured of them."""
        self.restored_step = int(self.plan.checkpoints[best])
        measures = slice(SERIES.index("lr"))
        self._table[measures, row], self._checkpoints[row] = self._table[measures, best], self._checkpoints[best]

    def _at_the_end(self) -> Progress:
        weights = self._checkpoints[:, 0, : self.plan.config.model.size]
        count, loss = len(weights), self._series("loss")
        with np.errstate(over="ignore"):
            moving = np.linalg.norm(weights - weights[-1], axis=1) > _REST * np.linalg.norm(weights[-1])
        if moving[-3:].any():
            return self._ended(count, "max_steps")
        since = int(np.flatnonzero(moving)[-1]) + 1 if moving.any() else 0
        # A zero gradient with hardly any fall in the loss is a plateau, such as that of a network of zeros.
        arrived = self._series("gradient_norm")[-1] < _FLAT_GRADIENT and loss[-1] < loss[0] - 0.05 * abs(loss[0])
        return self._ended(count, "converged" if arrived else "stalled", int(self.plan.checkpoints[since]))

    def _ended(self, rows: int, status: Status, settled: int | None = None) -> Progress:
        return Progress(
            rows, Ending(status=status, steps=int(self.plan.checkpoints[rows - 1]), settled=settled, beyond=None)
        )


def _footprint(training: Training) -> int:
    # A training keeps its data alive, in several forms. The runs of a scene share it.
    return training.plan.bytes + 5 * training.plan.data.inputs.nbytes + 2**14


_trainings: LRUCache[Plan, Training] = LRUCache(MAX_NETWORK_BYTES + 100 * 2**20, getsizeof=_footprint)
_lock = threading.Lock()


def training_of(plan: Plan) -> Training:
    with _lock:
        if plan not in _trainings:
            _trainings[plan] = Training(plan)
        return _trainings[plan]
