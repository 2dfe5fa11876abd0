"""The programs with which an exported page trains a scene's networks: the server's own functions, traced.

The page's `features/networks/offline/` passes the results of one program to the next, by name. A program's name
ends in a number that `NetworkLayout` gives, so that runs share all that they can.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from typing_extensions import TypedDict

from talweg.core.limits import MAX_OFFLINE_NETWORK_WORK, MAX_OFFLINE_PARAMETERS
from talweg.core.options import Option
from talweg.core.status import STATUSES, Status
from talweg.core.stream import Work, finish
from talweg.problems.network.chunk import excerpt_columns, row_size
from talweg.problems.network.compiling import floats, in_float32, integers
from talweg.problems.network.data import Data
from talweg.problems.network.ending import RUNNING, Verdict, as_reported, judged
from talweg.problems.network.ensemble import trainer_of
from talweg.problems.network.model import Model, first_weights
from talweg.problems.network.offline_plane import (
    BATCH,
    FRAMES,
    LENGTH,
    NUMBER,
    ROWS,
    STEPS,
    moved_program,
    plane_program,
)
from talweg.problems.network.plan import (
    Plan,
    TrainingConfig,
    checkpoint_steps,
    data_of,
    model_of,
    network_of,
    plan_of,
    planned,
    refusals,
    starting_from,
)
from talweg.problems.network.regularisers import COPIES, OPTIONS, STOPPING, per_step_draws
from talweg.problems.network.seeding import batch_block
from talweg.problems.network.settings import MODEL_OVERRIDES, network_options
from talweg.problems.network.trainer import Carry, RunInputs, run_inputs
from talweg.problems.network.training import Trained
from talweg.problems.network.transfer import transferred_starts
from talweg.problems.problem import Live, OptionInput, Program
from talweg.problems.runs import optimizer_of
from talweg.scene import Run, Scene

# What can change in the page, of the scene's `network`. The rest decides the shapes of arrays.
LIVE_SETTINGS = ("noise", "init_scale")
# The fixed options that first weights depend on.
_OF_THE_STARTS = ("init", "ensemble", "resample", "pretrain")


class RunKind(TypedDict):
    """How the runs with these `fixed` values are trained. Its index names their `plan` program."""

    fixed: dict[str, Any]
    options: list[OptionInput]
    # The numbers in the names of its other programs: for a step, for a view of its checkpoints, and for its model.
    step: int
    view: int
    model: int
    # And for its members' first weights.
    starts: int
    members: int


class Handled(TypedDict):
    # One of those in the page's `features/networks/background.ts`.
    handler: Literal["training", "frames", "landscape", "line"]


class NetworkLayout(Handled):
    """The scene's own model is number 0."""

    kinds: list[RunKind]
    statuses: list[Status]
    # Series that a run has only if this toggle is on.
    optional_series: dict[str, list[str]]


class FramesLayout(Handled):
    """Of a job that sends each run's message with a row for each checkpoint. The page needs no code of its own for it.

    `JOB.VIEW` makes the message for one checkpoint, and `JOB.frames` picks the checkpoints.
    """

    # Whether the program `JOB.first` makes a message from the data, to be sent before them.
    has_first: bool


def obstacle(scene: Scene, with_data: bool) -> str:
    """Why the page cannot train it, or nothing."""
    plans = [plan_of(scene, run) for run in scene.runs]
    size = max(model.size for model in (model_of(scene), *(plan.config.model for plan in plans)))
    if size > MAX_OFFLINE_PARAMETERS:
        return f"a browser trains up to {MAX_OFFLINE_PARAMETERS:,} parameters, and this network has {size:,}"
    if (excess := sum(plan.work for plan in plans if not plan.rule) / MAX_OFFLINE_NETWORK_WORK) > 1:
        return f"its runs need {math.ceil(10 * excess) / 10:g} times the most training that a browser is given"
    return "the table that it learnt from is not in this file" if scene.table and not with_data else ""


def is_live(run: Run, option: Option) -> bool:
    """Whether the page can change it. Copies take programs of their own, so only a run that they suit gets those."""
    if option.name in COPIES:
        return run.options["ensemble"] == 1 and (not option.when or run.options[option.when.name] in option.when.values)
    return option.traceable and option not in MODEL_OVERRIDES


def _numbered(keys: list[Any]) -> list[int]:
    distinct = list(dict.fromkeys(keys))
    return list(map(distinct.index, keys))


@dataclass(frozen=True, eq=False)
class Kind:
    """All the runs that differ from this one only in options that are arguments."""

    scene: Scene
    run: Run
    data: Data

    @cached_property
    def options(self) -> list[Option]:
        options = network_options(optimizer_of(self.run))
        return [option for option in options if option.name not in COPIES and is_live(self.run, option)]

    @cached_property
    def fixed(self) -> dict[str, Any]:
        free = {option.name for option in self.options}
        return {"optimizer": self.run.optimizer} | {
            name: self.run.options[name] for name in self.run.options.keys() - free
        }

    @cached_property
    def model(self) -> Model:
        return model_of(self.scene, self.run)

    @property
    def examples(self) -> dict[str, Any]:
        numbers = dict.fromkeys(("seed", "batch_size", "noise"), NUMBER)
        options = {option.name: NUMBER for option in self.options}
        starts = {"start": floats(self.model.size), "starts": floats(self.run.options["ensemble"], self.model.size)}
        return {"data": self.data, "options": options, **starts, **numbers}

    def starts(self, seed: Any, scale: Any, options: dict[str, Any]) -> Any:
        scene = self.scene.changed(seed=seed, network=network_of(self.scene).changed(init_scale=scale))
        return finish(transferred_starts(scene, self.run.with_options(self.run.options | options), self.model))

    def plan(self, steps: Any, data: Data, start: Any, starts: Any, options: dict[str, Any], **numbers: Any) -> Plan:
        scene, run = (
            self.scene.changed(steps=jnp.asarray(steps, float), **numbers),
            self.run.with_options(self.run.options | options),
        )
        plan = planned(scene, run, data, self.model, starting_from(starts, start, run), translated=True)
        return replace(plan, numbers=jax.tree.map(partial(jnp.asarray, dtype=float), plan.numbers))

    @cached_property
    def example(self) -> Plan:
        with jax.enable_x64(True):
            return jax.eval_shape(partial(self.plan, STEPS), **self.examples)

    def begin(self, steps: Any, **given: Any) -> dict[str, Any]:
        plan = self.plan(steps, **given)
        inputs = run_inputs(plan)
        return {
            "plan": plan,
            "refusals": [
                {"holds": jnp.asarray(holds), "field": field, "remedy": text} for holds, field, text in refusals(plan)
            ],
            "given": inputs,
            "carry": in_float32(lambda given: trainer_of(plan.config, given).begin(), inputs),
            "stops": checkpoint_steps(steps, plan.intervals),
            "row_size": row_size(plan.config),
            "checkpoint_size": math.prod(plan.config.checkpoint_shape),
            "draws": {
                name: each.astype(np.float32) for name, each in per_step_draws(plan.values, plan.seed, steps).items()
            },
        }

    def trained(self, frames: Any) -> Trained:
        steps, shape = jax.ShapeDtypeStruct((frames,), int), self.example.config.checkpoint_shape
        arrays: Any = steps, steps, floats(frames, row_size(self.example.config)), floats(frames, *shape)
        return Trained(self.example, *arrays)


def _advance(
    config: TrainingConfig, given: RunInputs, carry: Carry, done: Any, stop: Any, block: Any, draws: Any
) -> Any:
    trainer = trainer_of(config._replace(batch=BATCH), given)

    def step(done: jax.Array, carry: Carry) -> Carry:
        return trainer.step(
            carry, done, block[..., done % LENGTH, :], {name: each[done] for name, each in draws.items()}
        )

    carry = jax.lax.fori_loop(done, stop, step, carry)
    measured, checkpoint = trainer.measure(carry, stop)
    return {"carry": carry, "measured": measured, "checkpoint": checkpoint, "finite": jnp.isfinite(checkpoint).all()}


def _step_program(kind: Kind) -> Program:
    """Trains from step `done` to step `stop`, which lie in one block of batches, and measures the run there."""
    with jax.enable_x64(True):
        begun = jax.eval_shape(lambda given: _arrays_of(kind.begin(STEPS, **given)), kind.examples)

    # It holds nothing else of the run, so its translation is kept for all that train alike.
    config = kind.example.config

    def advance(steps: Any, batch: Any, length: Any, **arrays: Any) -> Any:
        return in_float32(lambda given: _advance(config, **given), arrays)

    sizes = {"steps": STEPS, "batch": BATCH, "length": LENGTH}
    return Program(
        advance,
        begun
        | sizes
        | {
            "done": integers(),
            "stop": integers(),
            "block": integers(*kind.example.config.for_each_member, LENGTH, BATCH),
        },
    )


def _arrays_of(begun: dict[str, Any]) -> dict[str, Any]:
    return {name: begun[name] for name in ("given", "carry", "draws")}


def _judge(run: Trained, finite: Any, frames: Any) -> dict[str, Any]:
    verdict = judged(run.plan.config.optimizer, run.plan.values, run.steps, run.table, finite, run.all_weights)
    # The excerpts are most of the table, and wait until a view wants them.
    excerpt = excerpt_columns(run.plan.config)
    series: Any = jnp.hstack([run.table[:, : excerpt.start], run.table[:, excerpt.stop :]])
    table, source = as_reported(series, verdict, slice(0, 0))
    return {**verdict._asdict(), "source": source, "series": replace(run, table=table).series()}


def _table_program(kind: Kind) -> Program:
    """The whole table of a run that has been judged."""

    def reported(table: Any, rows: Any, last_from: Any, frames: Any) -> Any:
        return as_reported(table, Verdict(RUNNING, rows, last_from, -1), excerpt_columns(kind.example.config))[0]

    examples = {"table": kind.trained(FRAMES).table, "rows": integers(), "last_from": integers(), "frames": FRAMES}
    return Program(reported, examples)


class OfflineNetwork:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.network = scene, network_of(scene)
        with jax.enable_x64(True):
            self.data = jax.eval_shape(self._data, NUMBER, NUMBER)
        runs = [*scene.runs, *(self.network.plane.runs if self.network.plane else ())]
        for option in (option for option in OPTIONS if option.name in COPIES):
            suited = [run for run in runs if is_live(run, option)]
            runs += [run.with_options(run.options | {option.name: not run.options[option.name]}) for run in suited]
        kinds = (Kind(scene, run, self.data) for run in runs)
        self.kinds = list({frozenset(kind.fixed.items()): kind for kind in kinds}.values())
        self.models = list(dict.fromkeys([model_of(scene), *(kind.model for kind in self.kinds)]))
        self._steps = _numbered(configs := [kind.example.config for kind in self.kinds])
        self._starts = _numbered([(kind.model, *map(kind.fixed.get, _OF_THE_STARTS)) for kind in self.kinds])
        # A simplex is judged by a rule of its own.
        self._views = _numbered([(config.for_prediction(), bool(config.optimizer.vertices)) for config in configs])

    def _data(self, seed: Any, noise: Any) -> Data:
        return data_of(self.scene.changed(seed=seed, network=self.network.changed(noise=noise)))

    def for_each_view(self, name: str, make: Callable[[Kind], Program]) -> dict[str, Program]:
        return {f"{name}.{view}": make(kind) for view, kind in dict(zip(self._views, self.kinds, strict=True)).items()}

    def for_each_model(self, make: Callable[[Model], Mapping[str, Program]]) -> dict[str, Program]:
        return {
            f"{name}.{index}": each for index, model in enumerate(self.models) for name, each in make(model).items()
        }

    def paths(self) -> Live:
        """What all other jobs build on."""
        programs = {
            "data": Program(self._data, {"seed": NUMBER, "noise": NUMBER}),
            "batches": Program(
                lambda seed, rows, batch, part: batch_block(seed, rows, batch, part),
                {"seed": NUMBER, "rows": ROWS, "batch": BATCH, "part": NUMBER},
            ),
            **self.for_each_model(self._start_programs),
            **self.for_each_view("judge", self._judge_program),
            **self.for_each_view("table", _table_program),
        }
        for index, (kind, step) in enumerate(zip(self.kinds, self._steps, strict=True)):
            programs[f"plan.{index}"] = Program(kind.begin, kind.examples | {"steps": STEPS})
            if f"step.{step}" not in programs and not optimizer_of(kind.run).runs_in_python:
                programs[f"step.{step}"] = _step_program(kind)
        for starts, kind in dict(zip(self._starts, self.kinds, strict=True)).items():
            options = {"seed": NUMBER, "pretrain_steps": NUMBER}
            programs[f"starts.{starts}"] = Program(kind.starts, {"seed": NUMBER, "scale": NUMBER, "options": options})
        kinds = [
            RunKind(
                fixed=kind.fixed,
                options=[OptionInput(name=option.name, choices=list(option.choices)) for option in kind.options],
                step=step,
                view=view,
                model=self.models.index(kind.model),
                starts=starts,
                members=kind.run.options["ensemble"],
            )
            for kind, step, view, starts in zip(self.kinds, self._steps, self._views, self._starts, strict=True)
        ]
        optional = {name: ["validation_loss"] for name in STOPPING}
        return Live(
            programs, NetworkLayout(handler="training", kinds=kinds, statuses=list(STATUSES), optional_series=optional)
        )

    def _judge_program(self, kind: Kind) -> Program:
        finite = jax.ShapeDtypeStruct((FRAMES,), bool)
        return Program(_judge, {"run": kind.trained(FRAMES), "finite": finite, "frames": FRAMES})

    def _start_programs(self, model: Model) -> dict[str, Program]:
        seeded = Program(
            lambda scale, seed: first_weights(model, self.network.init, scale, seed),
            {"scale": NUMBER, "seed": NUMBER},
        )
        held = self.network.plane
        if held is None:
            return {"start": seeded}
        return {"start": seeded, f"plane.{held.kind}": plane_program(model, held.kind), "moved": moved_program(model)}

    def frames(
        self,
        job: str,
        view: Callable[[Trained], Work[Any]],
        first: Callable[[Data], Any] | None = None,
        pick: Callable[[Any], Any] = jnp.arange,
    ) -> Live:
        """For a job that sends `first(data)`, and then each run's `view` of the checkpoints that it may `pick`."""
        programs = self.for_each_view(
            job, lambda kind: Program(lambda run: finish(view(run)), {"run": kind.trained(1)})
        )
        programs[f"{job}.frames"] = Program(lambda frames: pick(frames), {"frames": FRAMES})
        if first:
            programs[f"{job}.first"] = Program(lambda data: first(data), {"data": self.data})
        return Live(programs, FramesLayout(handler="frames", has_first=first is not None))
