"""A small network that learns a data set."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, cast

import numpy as np

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_NETWORK_WORK, MAX_WORK
from talweg.core.options import Option
from talweg.core.stream import SLOW, Stream, Work, each
from talweg.optimizers import Optimizer
from talweg.problems.network import landscape, members, offline
from talweg.problems.network.data_plane import check_axes
from talweg.problems.network.describe import NetworkInfo, describe_network, notices_of
from talweg.problems.network.fitted import Fitted
from talweg.problems.network.padding import likely_networks
from talweg.problems.network.plan import before_dragging, check_plans, data_of, model_of, network_of, plan_of
from talweg.problems.network.plane import started_plan, trained
from talweg.problems.network.reader import read_file
from talweg.problems.network.regularisers import IMAGES, REGULARISERS, STOPPING, any_on
from talweg.problems.network.resolving import dataset_of, resolved_network
from talweg.problems.network.settings import PRETRAIN, run_options
from talweg.problems.network.sketch import data_sketch
from talweg.problems.network.training import Training, training_of
from talweg.problems.network.transfer import check_source, sources
from talweg.problems.plane import Plane, Sketch
from talweg.problems.problem import Live, LiveUnlessObstructed, Problem
from talweg.problems.results import PathRows, PythonRecording, RunResult
from talweg.scene import Run, Scene
from talweg.scene.goal import Target
from talweg.scene.model import BATCH_SIZE, NOISE, SEED, STEPS

_NEED_HIDDEN_LAYERS = ("dropout", "stochastic_depth", "width", "freeze", "freeze_rate")
COUNTS_ROWS = ("batch_size", "data_size")


@dataclass(frozen=True, kw_only=True)
class NetworkRun(RunResult):
    """Its rows are checkpoints. The losses are the data's alone, with no penalty.

    `gradient_norm` and `lr` are those of the step that led to the checkpoint; in row 0, of the first step.
    """

    # The step of each checkpoint.
    step: np.ndarray = field(repr=False)
    test_loss: np.ndarray = field(repr=False)
    # From 0 to 1. NaN for a regression.
    accuracy: np.ndarray = field(repr=False)
    test_accuracy: np.ndarray = field(repr=False)
    # If the run asks for early stopping.
    validation_loss: np.ndarray | None = field(default=None, repr=False)
    # Of an ensemble, with a column for each member: on the test rows, and on the fold that it left out.
    # In boosting a column is of the members up to that one.
    member_test_loss: np.ndarray | None = field(default=None, repr=False)
    member_test_accuracy: np.ndarray | None = field(default=None, repr=False)
    fold_loss: np.ndarray | None = field(default=None, repr=False)
    fold_accuracy: np.ndarray | None = field(default=None, repr=False)
    # The parts of the members' mean squared error on the test rows. A NaN noise is unknown, and counts as bias.
    bias2: np.ndarray | None = field(default=None, repr=False)
    variance: np.ndarray | None = field(default=None, repr=False)
    noise: np.ndarray | None = field(default=None, repr=False)
    _fitted: Fitted = field(default=cast(Fitted, None), repr=False, compare=False)

    @property
    def inputs(self) -> list[str]:
        """The names of the values in a row."""
        return [column.name for column in self._fitted.columns(self._fitted.plan.data.rows)]

    @property
    def classes(self) -> list[str]:
        """The names of `predict`'s columns. Empty for a regression."""
        return list(self._fitted.plan.data.rows.classes)

    @property
    def weights(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The final [(W, b), ...], with W as [inputs, outputs] and batch normalisation folded in."""
        return self._fitted.weights()

    def encode(self, rows: Any) -> np.ndarray:
        """What the first layer is given for these rows: filled, standardised, and with any further features."""
        return self._fitted.encode(rows)

    def predict(self, rows: Any) -> np.ndarray:
        """[row, class] probabilities, or a value for each row in the target's units.

        Rows are in the data's own units: lists in the order of `inputs`, dicts, a dict of columns or a data frame.
        """
        return self._fitted.predict(rows)


class NetworkProblem(Problem):
    run_result = NetworkRun
    main_part = "predictions"

    @classmethod
    def likely_scenes(cls) -> list[dict[str, Any]]:
        return [{"network": {}}, *likely_networks()]

    @classmethod
    def from_python(cls, scene: Mapping[str, Any]) -> Mapping[str, Any]:
        spec = scene["network"]
        is_file = isinstance(spec, Mapping) and isinstance(spec.get("table"), os.PathLike)
        return {**scene, "network": {**spec, "table": read_file(Path(spec["table"]))}} if is_file else scene

    @classmethod
    def resolve(cls, scene: Scene) -> Work[Self]:
        # Its data is prepared, and may be large.
        yield SLOW
        if scene.start and any(scene.start):
            raise SceneError("start", 'a network starts from weights. Change "seed", or drag its start.')
        network, batch_size = resolved_network(network_of(scene)), scene.batch_size or BATCH_SIZE.default
        filled = scene.changed(network=network, start=(0.0, 0.0), batch_size=batch_size)
        problem = cls(filled).with_runs(dataset_of(network).steps)
        check_plans(problem.scene)
        for path, runs in (
            ("runs", problem.scene.runs),
            ("network.plane.runs", network.plane.runs if network.plane else ()),
        ):
            for index, run in enumerate(runs):
                check_source(problem.scene, run, model_of(problem.scene, run), f"{path}[{index}]")
        check_axes(problem.scene)
        return problem

    @property
    def title(self) -> str:
        return "a network"

    @property
    def race(self) -> tuple[str, ...]:
        return dataset_of(network_of(self.scene)).race

    @property
    def notices(self) -> list[str]:
        return notices_of(network_of(self.scene))

    @property
    def targets(self) -> tuple[Target, ...]:
        data = data_of(self.scene)
        if data.size == data.train:
            return ("loss",)
        return ("loss", "test_loss", "test_accuracy") if data.rows.classes else ("loss", "test_loss")

    def details(self) -> NetworkInfo:
        return describe_network(self.scene)

    def scene_options(self) -> list[Option]:
        return [STEPS, replace(BATCH_SIZE, range=(1, data_of(self.scene).train)), NOISE, SEED]

    def refusal(self, optimizer: Optimizer) -> None:
        return None

    def options(self, optimizer: Optimizer) -> dict[str, Option]:
        return run_options(optimizer)

    def offered(self, run: Run) -> list[Option]:
        plan, choices = plan_of(self.scene, run), ("none", *sources(self.scene))
        # What a switch needs is known only once it is on.
        strengths = [each for each in REGULARISERS if each.option.kind != "toggle"]
        unmet = {each.name for each in strengths if each.needs and not each.needs.is_met(plan)}
        unmet |= {option.name for option in members.OPTIONS if plan.rule}
        options = [option for option in super().offered(run) if data_of(self.scene).pixels or option.group != IMAGES]
        options = [option for option in options if option.name not in unmet]
        return [replace(option, choices=choices) if option is PRETRAIN else option for option in options]

    def path(self, run: Run, wanted: Collection[str] | None = None) -> Stream[PathRows]:
        yield from training_of((yield from started_plan(self.scene, run))).path()

    def results(self) -> Work[list[RunResult]]:
        results = yield from super().results()
        for index, run in enumerate(self.scene.runs):
            last = (yield from trained(self.scene, run)).only(np.array([-1]))
            fitted = Fitted(self.scene, run, last.taken_at, last.checkpoints)
            results[index] = replace(cast(NetworkRun, results[index]), _fitted=fitted)
        return results

    def trial_path(self, run: Run, intervals: int) -> Stream[PathRows]:
        plan = yield from started_plan(self.scene, run)
        # Early stopping judges at checkpoints, so fewer of them would change the run.
        yield from Training(plan if any_on(run.options, STOPPING) else replace(plan, most_intervals=intervals)).path()

    def cost(self, run: Run) -> int:
        return 1 + replace(plan_of(self.scene, run), most_intervals=2).work * MAX_WORK // MAX_NETWORK_WORK

    def is_random(self, run: Run) -> bool:
        return True

    def axis_options(self, run: Run) -> dict[str, Option]:
        """A count of rows runs from the fewest that can be trained on to all of them."""
        fewest = 2 if model_of(self.scene, run).batch_norm or any_on(run.options, STOPPING) else 1
        options, rows = super().axis_options(run), (fewest, max(fewest + 1, data_of(self.scene).train))
        idle = () if model_of(self.scene, run).hidden else _NEED_HIDDEN_LAYERS
        options = {name: option for name, option in options.items() if name not in idle}
        return options | {name: replace(options[name], range=rows) for name in COUNTS_ROWS}

    def main_options(self, run: Run) -> list[str]:
        return ["lr", "batch_size"]

    def plane(self) -> Work[Plane | None]:
        view = yield from landscape.plane_in_view(self.scene)
        shadows = yield from each(map(view.projection, view.trainings))
        paths = {
            index: np.column_stack([shadow["x"], shadow["y"], shadow["true_loss"]])
            for index, shadow in zip(view.trainings, shadows, strict=True)
        }
        return Plane(view.plane.window, ("direction 1", "direction 2"), view.hold.start, paths, view.grid)

    def sketch(self) -> Work[Sketch]:
        yield SLOW
        return data_sketch(data_of(self.scene))

    def exported(self, with_data: bool = False, untranslatable: str = "") -> "ExportedNetwork":
        return ExportedNetwork(self.scene, offline.obstacle(self.scene, with_data) or untranslatable)


@dataclass(frozen=True)
class ExportedNetwork(LiveUnlessObstructed, NetworkProblem):
    # What keeps the page from training it, if anything.
    obstacle: str = ""

    @cached_property
    def programs(self) -> offline.OfflineNetwork:
        return offline.OfflineNetwork(self.scene)

    def is_live(self, run: Run, option: Option) -> bool:
        return offline.is_live(run, option)

    def recording(self, run: Run) -> Work[PythonRecording]:
        whole = yield from trained(self.scene, run)
        arrays = {"taken_at": whole.taken_at.astype(float), "table": whole.table, "checkpoints": whole.checkpoints}
        return (yield from super().recording(run)) | {"arrays": arrays}

    def recordings(self) -> list[PythonRecording]:
        """The plane in which the start is held needs its own runs too."""
        held = network_of(self.scene).plane and replace(self, scene=before_dragging(self.scene))
        undragged = [own | {"run": own["run"] | {"undragged": True}} for own in held.recordings()] if held else []
        return super().recordings() + undragged

    def live_paths(self) -> Live:
        return self.programs.paths()

    def details(self) -> NetworkInfo:
        info = super().details()
        for options in (info["data_options"], info["model_options"]):
            options[:] = [option for option in options if option.name in offline.LIVE_SETTINGS]
        return info


PROBLEM = NetworkProblem
