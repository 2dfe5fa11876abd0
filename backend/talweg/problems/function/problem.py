"""A function of one number or of many: from the catalogue, typed, or the local user's own."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_OFFLINE_FUNCTION_WORK
from talweg.core.options import Option
from talweg.core.stream import SLOW, Stream, Work, collected, each, finish, mapped, ready
from talweg.optimizers import Optimizer
from talweg.problems import replay
from talweg.problems.function import curve, inside, offline, paths, python, recorded
from talweg.problems.function.built_in import Quadratic
from talweg.problems.function.catalogue import Entry, function_name
from talweg.problems.function.describe import FEW, FunctionInfo, described, names_of, options_of
from talweg.problems.function.floor import live_floor, lowest_loss
from talweg.problems.function.inputs import Inputs
from talweg.problems.function.loss import FunctionLoss, joined
from talweg.problems.function.plane import Slice, check_view, loss_grid, plane_kind, slice_of
from talweg.problems.function.reading import check_size, entry_of, given_params
from talweg.problems.function.results import FunctionRun, computed_run
from talweg.problems.function.sampling import losses_at, spectrum
from talweg.problems.function.sides import Side
from talweg.problems.outcomes import Minima
from talweg.problems.plane import LossGrid, Plane
from talweg.problems.problem import Live, LiveUnlessObstructed, Problem, StepPrograms, Tracker
from talweg.problems.results import PathRows, PythonRecording, RunResult
from talweg.problems.runs import as_run, resolved_runs, translated_runs
from talweg.problems.serial_sweep import SerialSweep
from talweg.problems.subspace import Subspace
from talweg.problems.surface.inputs import spec_of
from talweg.problems.surface.offline import export_configs
from talweg.problems.surface.problem import NO_ROWS, check_work, checked_params
from talweg.problems.surface.survey import rates_for
from talweg.problems.sweep import LossScale
from talweg.scene import Run, Scene, validated
from talweg.scene.base import Window
from talweg.scene.model import BATCH_SIZE, NOISE, SEED, STEPS


@dataclass(frozen=True)
class FunctionProblem(Problem):
    entry: Entry
    loss: FunctionLoss

    run_result = FunctionRun
    sweep_type = SerialSweep
    needed = "a function of one variable or of many"

    @classmethod
    def likely_scenes(cls) -> list[dict[str, Any]]:
        """Every curve shares the programs of one of these, and the first lesson begins with one."""
        curves = "parabola", {"formula": "cosh(x)"}
        return [{"surface": curve, "runs": ["sgd", "momentum", "adam"]} for curve in curves]

    @classmethod
    def claims(cls, scene: Scene) -> bool:
        return entry_of(scene) is not None

    @classmethod
    def from_python(cls, scene: Mapping[str, Any]) -> Mapping[str, Any]:
        spec, start = scene["surface"], scene.get("start")
        if callable(spec) and (tree := python.own_start(spec, start)) is not None:
            return {**scene, "surface": python.add_function(spec, tree), "start": joined(tree).tolist()}
        is_flat = isinstance(start, str | None) or (isinstance(start, list | tuple) and all(map(np.isscalar, start)))
        return scene if is_flat else {**scene, "start": joined(python.as_arrays(start)).tolist()}

    @classmethod
    def resolve(cls, scene: Scene) -> Work[Self]:
        spec, entry = spec_of(scene), entry_of(scene)
        assert entry is not None
        params = checked_params(given_params(scene, entry), entry.params)
        loss = entry.loss(params)
        check_size(scene, loss.dimension)
        if scene.batch_size and not loss.rows:
            raise SceneError("batch_size", NO_ROWS)
        # A scene that holds all of these is checked on every drag, and needs nothing chosen.
        has_rates = scene.runs is not None and all("lr" in run.options for run in scene.live_runs)
        if not (scene.start and (has_rates or entry.scales) and (spec.domain or loss.dimension > 1)):
            yield SLOW
        start, domain = scene.start or replay.first_point(scene.runs, spec.domain, loss.dimension), spec.domain
        start = start or (entry.start and np.resize(entry.start, loss.dimension).tolist())
        if loss.dimension == 1:
            sliders = tuple(params.items())
            domain = domain or (entry.span or curve.good_span(loss, sliders, start[0] if start else None),)
            start = start or (curve.good_start(loss, sliders, domain[0]),)
        names = {key: name for key in ("name", "based_on") if (name := function_name(getattr(spec, key) or ""))}
        filled = scene.changed(
            surface=spec.changed(params=params, domain=domain, **names),
            start=tuple(map(float, start or joined(loss.function.start()))),
            runs=[validated(Run, run) for run in entry.runs] if scene.runs is None else scene.runs,
            batch_size=min(scene.batch_size or entry.batch_size or loss.rows, loss.rows) or None,
        )
        check_view(filled)
        problem = cls(filled, entry, loss).with_runs(
            entry.steps, partial(options_of, loss, rate=None) if has_rates else None
        )
        check_work(problem, loss.rows)
        return problem

    @property
    def inputs(self) -> Inputs:
        return Inputs(curve.computed(self.loss), self.scene)

    def _inputs_of(self, run: Run) -> Inputs:
        return Inputs(curve.computed(self.loss), as_run(self.scene, run))

    @property
    def params(self) -> dict[str, Any]:
        return spec_of(self.scene).params

    @property
    def title(self) -> str:
        return self.entry.title

    @property
    def coordinates(self) -> tuple[str, ...]:
        return names_of(self.loss)

    @property
    def race(self) -> tuple[str, ...]:
        return tuple(validated(Run, run).optimizer for run in self.entry.runs)

    @property
    def sides(self) -> list[Side]:
        offered: dict[Side, Any] = {"modes": self.entry.modes, "picture": self.entry.is_picture, "spectrum": True}
        return [name for name, has_it in offered.items() if has_it and self.loss.dimension > 1]

    def details(self) -> FunctionInfo:
        return described(self.entry, self.loss, self.params, self.sides)

    def scene_options(self) -> list[Option]:
        rows = self.loss.rows
        return [STEPS, *[replace(BATCH_SIZE, default=rows, range=(1, rows), limits=None)] * (rows > 0), NOISE, SEED]

    def refusal(self, optimizer: Optimizer) -> str | None:
        return optimizer.refusal(self.loss.shapes)

    @cached_property
    def _rates(self) -> Mapping[str, float]:
        """Gradient descent gets half its stability limit at the start, unless the entry knows better."""
        start, domain = np.array(self.scene.start), spec_of(self.scene).domain
        if self.entry.scales:
            return rates_for(*self.entry.scales)
        if domain:
            return curve.curve_rates(self.loss, tuple(self.params.items()), domain[0], start[0])
        sharpness = np.abs(finish(spectrum(self.changed(steps=1).inputs, start))).max()
        return rates_for(0.5 / sharpness if 0 < sharpness < np.inf else 0.01, 2 * max(0.5, np.abs(start).max()))

    def options(self, optimizer: Optimizer) -> dict[str, Option]:
        return options_of(self.loss, optimizer, optimizer.rate_in(self._rates))

    def offered(self, run: Run) -> list[Option]:
        idle = {"batch_size": not self.loss.rows, "start": self.loss.dimension > FEW}
        return [option for option in super().offered(run) if not (option.inherits and idle.get(option.name))]

    def path(self, run: Run, wanted: Collection[str] | None = None) -> Stream[PathRows]:
        return paths.path(self._inputs_of(run), run)

    def measures_along(self, run: Run, points: np.ndarray) -> Work[dict[str, np.ndarray]]:
        return recorded.measures_at(self.inputs, points)

    def trial_path(self, run: Run, intervals: int) -> Stream[PathRows]:
        return mapped(lambda chunk: chunk[0], paths.chunks(self._inputs_of(run), run))

    def cost(self, run: Run) -> int:
        return self.scene.steps * paths.step_cost(self.loss, run)

    def is_random(self, run: Run) -> bool:
        return paths.is_random(self._inputs_of(run), run)

    def _result(self, run: Run) -> Work[RunResult]:
        if run.is_recorded:
            return self.recorded_result.gathered(run, (yield from collected(self.replayed(run))))
        return (yield from computed_run(self._inputs_of(run), run))

    def results(self) -> Work[list[RunResult]]:
        return each(map(self._result, self.scene.runs))

    def trajectory(self, run: Run) -> Work[paths.Trajectory]:
        if run.is_recorded:
            points = replay.points_within(run, self.scene.steps)
            return ready(paths.Trajectory(replay.steps_of(run)[: len(points)], points, replay.ending_of(run, points)))
        return paths.trajectory(self._inputs_of(run), run)

    def slice(self) -> Work[Slice]:
        """The plane in view: that of the runs from where the start was before it was dragged."""
        earlier = self.changed(start=self.scene.view.function.anchor or self.scene.start)
        return (yield from slice_of(earlier.scene, (yield from each(map(earlier.trajectory, earlier.scene.runs)))))

    def _subspace(self) -> Work[Subspace | None]:
        return (yield from self.slice()).plane if self.loss.dimension > 1 else None

    def inside_step(self, run: Run, done: int) -> Work[dict[str, np.ndarray]]:
        return (yield from inside.inside_step(self._inputs_of(run), run, done, (yield from self._subspace())))

    def tracker(self) -> Work[Tracker]:
        return partial(FunctionRun.track, plane=(yield from self._subspace()))

    def shape(self, span: curve.Span | None = None) -> curve.Shape:
        """Of a curve, by default over its domain."""
        if self.loss.dimension > 1:
            raise SceneError("surface", "this needs a function of one variable.")
        return curve.Shape(*curve.sampled(self.loss, self.params, span or spec_of(self.scene).domain[0]))

    def _curve_plane(self) -> Work[Plane]:
        def grid(window: Window, fine: bool) -> Work[LossGrid]:
            loss = np.tile(self.shape(window[0]).loss, (curve.SAMPLES, 1))
            return ready(LossGrid(window=window, size=curve.SAMPLES, loss=loss, height=np.zeros_like(loss)))

        tables, view = [run.columns() for run in (yield from self.results())], self.scene.view.window
        points = {index: np.column_stack([run["x"], run["loss"], run["loss"]]) for index, run in enumerate(tables)}
        window = spec_of(self.scene).domain[0], tuple(curve.loss_span(self.shape().loss).tolist())
        start = self.scene.start[0], float(self.shape((self.scene.start[0],) * 2).loss[0])
        line = np.column_stack(self.shape(view and view[0]))
        return Plane(window, (names_of(self.loss)[0], "loss"), start, points, grid, line)

    def plane(self) -> Work[Plane | None]:
        if self.loss.dimension == 1:
            return (yield from self._curve_plane())
        plane, points = (yield from self.slice()).plane, {}
        for index, run in enumerate(self.scene.runs):
            kept = (yield from self.trajectory(run)).points
            points[index] = np.column_stack(
                [plane.project(kept), (yield from losses_at(self.inputs, kept, np.asarray))]
            )
        first, second = (names_of(self.loss)[place] for place in self.scene.view.function.coordinates)
        axes = (first, second) if plane_kind(self.scene) == "coordinates" else ("direction 1", "direction 2")
        x, y = plane.project(np.array(self.scene.start)).tolist()
        return Plane(plane.window, axes, (x, y), points, partial(loss_grid, self.inputs, plane))

    def floor(self) -> Work[tuple[float, bool]]:
        return lowest_loss(self.inputs) if self.entry.floor is None else ready((self.entry.floor, True))

    def loss_scale(self) -> Work[LossScale]:
        """Unless the floor is known, it is the lowest loss that L-BFGS finds from the start, or that a curve has."""
        first = float((yield from losses_at(self.inputs, np.array([self.scene.start]), np.asarray))[0])
        floor = (yield from self.floor())[0] if self.loss.dimension > 1 else np.nan
        if np.isnan(floor):
            if self.loss.dimension == 1:
                losses = self.shape().loss
            else:
                (search,) = resolved_runs([Run(optimizer="lbfgs")], partial(options_of, self.loss, rate=None))
                exact = self.changed(steps=300, noise=0.0, batch_size=self.loss.rows or None)
                losses = (yield from exact._result(search)).loss
            floor = float(np.min(losses, where=np.isfinite(losses), initial=first if np.isfinite(first) else 0))
        relief = first - floor if 0 < first - floor < np.inf else 1.0
        return LossScale(floor, max(1e-12 * relief, 1e-14 * abs(floor)), max(relief, 1e-12 * abs(floor)))

    def minima(self) -> Work[Minima]:
        return ready(self.shape().minima() if self.loss.dimension == 1 else Minima([]))

    def curvatures(self, run: Run) -> Work[tuple[float, float] | None]:
        is_quadratic = isinstance(self.loss.function, Quadratic)
        return ready((1 / self.params["kappa"], 1.0) if is_quadratic else None)

    @property
    def browser_work(self) -> int:
        return sum(offline.browser_work(self.loss, run, self.cost(run)) for run in translated_runs(self.scene))

    def exported(self, with_data: bool = False, untranslatable: str = "") -> "ExportedFunction":
        large = offline.obstacle(self.loss.dimension, self.browser_work)
        return ExportedFunction(self.scene, self.entry, self.loss, large or untranslatable)


@dataclass(frozen=True)
class ExportedFunction(LiveUnlessObstructed, FunctionProblem):
    # What keeps the page from computing it, if anything.
    obstacle: str = ""

    @property
    def carried(self) -> Inputs:
        """As its translated programs take it."""
        return Inputs(self.loss, self.scene)

    def live_paths(self) -> Live:
        return offline.live_paths(self.carried)

    def live_floor(self) -> Live | None:
        return live_floor(self.carried.loss) if self.runs_offline else None

    def recording(self, run: Run) -> Work[PythonRecording]:
        whole = yield from super().recording(run)
        steps, points, _ = yield from self.trajectory(run)
        return whole | {"arrays": {"steps": steps.astype(float), "points": points} if self.loss.dimension > 1 else {}}

    def live_steps(self) -> StepPrograms:
        configs = export_configs(self.scene, self.carried.loss)
        return {config.key: (config.optimizer, inside.step_probe(config)) for config in configs}

    def scene_options(self) -> list[Option]:
        """With no more steps than a browser is given."""
        steps, *others = super().scene_options()
        if self.loss.dimension > 1 and (work := self.browser_work):
            most = self.scene.steps * max(work, MAX_OFFLINE_FUNCTION_WORK) // work
            steps = replace(steps, range=(1, min(steps.range[1], most)))
        return [steps, *others]

    def details(self) -> FunctionInfo:
        info = super().details()
        info["params"] = tuple(option for option in info["params"] if option.traceable)
        return info


PROBLEM = FunctionProblem
