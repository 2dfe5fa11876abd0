"""A function of two numbers: from the catalogue, typed, or the local user's own."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from typing_extensions import TypedDict

from talweg.core.errors import SceneError, unknown
from talweg.core.limits import MAX_WORK
from talweg.core.options import Option
from talweg.core.stream import SLOW, Stream, Work, ready
from talweg.optimizers import Optimizer
from talweg.problems.outcomes import Minima
from talweg.problems.plane import Plane
from talweg.problems.problem import Live, Problem, StepPrograms
from talweg.problems.replay import first_point
from talweg.problems.results import PathRows, RunResult
from talweg.problems.runs import as_run, optimizer_of
from talweg.problems.serial_sweep import SerialSweep
from talweg.problems.surface import grid, inside, paths, recorded
from talweg.problems.surface.carried_loss import carried_loss
from talweg.problems.surface.catalogue import Surface, surface_name, surfaces
from talweg.problems.surface.domain import good_domain, including
from talweg.problems.surface.functions import add_function
from talweg.problems.surface.inputs import domain_of, is_random, is_sampled, run_cost, spec_of, surface_of
from talweg.problems.surface.loss_function import LossFunction
from talweg.problems.surface.minima import find_minima
from talweg.problems.surface.offline import export_configs, live_floor, live_paths
from talweg.problems.surface.quadratic import quadratic_curvatures
from talweg.problems.surface.survey import good_rates, good_start
from talweg.problems.surface.sweep import SurfaceSweep
from talweg.problems.sweep import LossScale, Sweep
from talweg.scene import Run, Scene
from talweg.scene.model import BATCH_SIZE, NOISE, SEED, STEPS

NO_ROWS = 'this surface has no data to sample. Use "noise" for noisy gradients.'
_USUAL: dict[str, Any] = {"runs": ["sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "newton", "lbfgs"]}
# One of each size that the interpreter has.
_SHORT: dict[str, Any] = {"surface": {"formula": "x^2 + y^2"}}
_RARE: dict[str, Any] = {"surface": {"formula": "cosh(x) + y^2"}}
_LONG: dict[str, Any] = {"surface": {"formula": r"\sum_{i=1}^{50} \sum_{j=1}^{3} \sin(i x + j y)"}}


class SurfaceInfo(TypedDict):
    title: str
    teaches: str
    # As typed; empty for a surface written in Python.
    formula: str
    # The equation in TeX, then its helper definitions.
    tex: list[str]
    # Whether the formula has a sum up to n, the number of its coordinates.
    is_sized: bool
    coordinates: tuple[str, str]
    # The columns across and up the plot of its data, if it has one.
    data_axes: tuple[str, str] | None
    params: tuple[Option, ...]


@dataclass(frozen=True, kw_only=True)
class SurfaceRun(RunResult):
    path: np.ndarray = field(repr=False)
    # The Polyak average, if the run asks for it.
    average_path: np.ndarray | None = field(default=None, repr=False)
    average_loss: np.ndarray | None = field(default=None, repr=False)
    # Nelder–Mead's, as x and y of each vertex in turn.
    simplex: np.ndarray | None = field(default=None, repr=False)


class SurfaceProblem(Problem):
    run_result = SurfaceRun
    sweep_type = SurfaceSweep
    needed = "a surface in two dimensions"
    # Whether its translated programs serve other formulas too.
    shares_programs = False

    @classmethod
    def likely_scenes(cls) -> list[dict[str, Any]]:
        named = [{"surface": name} for name in surfaces()]
        return [_SHORT, _SHORT | _USUAL, _RARE, *named, *(scene | _USUAL for scene in (_RARE, _LONG, *named))]

    @classmethod
    def first_scenes(cls) -> list[dict[str, Any]]:
        return [{"surface": "rosenbrock"}, _SHORT | _USUAL]

    @classmethod
    def from_python(cls, scene: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**scene, "surface": add_function(scene["surface"])} if callable(scene["surface"]) else scene

    @classmethod
    def resolve(cls, scene: Scene) -> Work[Self]:
        spec, surface = spec_of(scene), surface_of(scene)
        params = checked_params(spec.params, surface.params)
        for field_name, given in (("start", scene.start), ("surface.domain", spec.domain)):
            if given and len(given) != 2:
                raise SceneError(
                    field_name, f"this surface has two coordinates, so give two entries, not {len(given)}."
                )
        domain: Any = spec.domain or surface.domain
        start: Any = scene.start or first_point(scene.runs, domain, 2) or surface.start
        # A scene that holds all of these is checked on every drag, and needs nothing chosen.
        has_rates = surface.is_tuned or (scene.runs is not None and all("lr" in run.options for run in scene.live_runs))
        if not (domain and start and has_rates):
            yield SLOW
        if domain is None:
            domain = good_domain(surface.loss_function, tuple(params.items()))
            domain = including(domain, start) if start else domain
        rows = surface.loss_function.rows
        if scene.batch_size and not rows:
            raise SceneError("batch_size", NO_ROWS)
        names = {key: surface_name(name) for key in ("name", "based_on") if (name := getattr(spec, key))}
        filled = scene.changed(
            surface=spec.changed(params=params, domain=domain, **names),
            start=start or good_start(surface.loss_function, tuple(params.items()), domain),
            batch_size=min(scene.batch_size or rows, rows) or None,
        )
        problem = cls(filled).with_runs(surface.steps, surface.options if has_rates else None)
        check_work(problem, rows)
        return problem

    @classmethod
    def is_shared(cls, scene: Scene) -> bool:
        return spec_of(scene).name is not None

    @property
    def surface(self) -> Surface:
        return surface_of(self.scene)

    @cached_property
    def tuned(self) -> Surface:
        """With any rates that it lacks chosen for this start, these sliders and this domain."""
        surface, spec = self.surface, spec_of(self.scene)
        if surface.is_tuned:
            return surface
        rates = good_rates(surface.loss_function, tuple(spec.params.items()), spec.domain, self.scene.start)
        return replace(surface, rates={**rates, **surface.rates})

    @property
    def title(self) -> str:
        return self.surface.title

    @property
    def coordinates(self) -> tuple[str, ...]:
        return self.surface.coordinates

    @property
    def race(self) -> tuple[str, ...]:
        return self.surface.race

    def details(self) -> SurfaceInfo:
        surface = self.surface
        return SurfaceInfo(
            title=surface.title,
            teaches=surface.teaches,
            formula=surface.text,
            tex=list(surface.tex),
            is_sized=getattr(surface.loss_function.function, "is_sized", False),
            coordinates=surface.coordinates,
            data_axes=(surface.plot.across, surface.plot.up) if surface.plot else None,
            params=surface.params,
        )

    def scene_options(self) -> list[Option]:
        rows = self.surface.loss_function.rows
        return [STEPS, *[replace(BATCH_SIZE, default=rows, range=(1, rows), limits=None)] * (rows > 0), NOISE, SEED]

    def options(self, optimizer: Optimizer) -> dict[str, Option]:
        return self.tuned.options(optimizer)

    def offered(self, run: Run) -> list[Option]:
        rows = self.surface.loss_function.rows
        return [each for each in super().offered(run) if rows or not (each.inherits and each.name == "batch_size")]

    def path(self, run: Run, wanted: Collection[str] | None = None) -> Stream[PathRows]:
        return paths.path(as_run(self.scene, run), run, wanted)

    def measures_along(self, run: Run, points: np.ndarray) -> Work[dict[str, np.ndarray]]:
        return recorded.measures_at(self.scene, points)

    def cost(self, run: Run) -> int:
        return run_cost(self.scene, run)

    def is_random(self, run: Run) -> bool:
        return is_random(self.scene, run)

    def inside_step(self, run: Run, done: int) -> Work[dict[str, np.ndarray]]:
        return inside.inside_step(self.scene, run, done)

    def sweep_for(self, *runs: Run) -> type[Sweep]:
        return SerialSweep if any(optimizer_of(run).runs_in_python for run in runs) else self.sweep_type

    def plane(self) -> Work[Plane | None]:
        tables = [run.columns() for run in (yield from self.results())]
        points = [np.column_stack([table["x"], table["y"], table["loss"]]) for table in tables]
        domain, losses = domain_of(self.scene), partial(grid.loss_grid, self.scene)
        x, y = self.scene.start
        return Plane(domain, self.surface.coordinates, (x, y), dict(enumerate(points)), losses)

    def floor(self) -> Work[tuple[float, bool]]:
        return grid.lowest_loss(self.scene)

    def loss_scale(self) -> Work[LossScale]:
        return grid.loss_scale(self.scene)

    def minima(self) -> Work[Minima]:
        return find_minima(self.scene)

    def curvatures(self, run: Run) -> Work[tuple[float, float] | None]:
        return ready(None) if is_sampled(as_run(self.scene, run)) else quadratic_curvatures(self.scene)

    @property
    def runs_offline(self) -> bool:
        return True

    @property
    def carried_loss(self) -> LossFunction:
        return carried_loss(self.surface.loss_function, self.shares_programs)

    def live_paths(self) -> Live:
        return live_paths(self.scene, self.carried_loss, self.shares_programs)

    def live_floor(self) -> Live:
        return live_floor(self.scene, self.carried_loss)

    def live_steps(self) -> StepPrograms:
        configs = export_configs(self.scene, self.carried_loss)
        return {config.key: (config.optimizer, inside.step_probe(config)) for config in configs}


def check_work(problem: Problem, rows: int) -> None:
    """Also that no run takes batches where there are no `rows`."""
    for index, run in enumerate(() if rows else problem.scene.runs):
        if as_run(problem.scene, run).batch_size:
            raise SceneError(f"runs[{index}].batch_size", NO_ROWS)
    if (excess := sum(map(problem.cost, problem.scene.live_runs)) / MAX_WORK) > 1:
        remedy = "Use fewer steps or runs, or a shorter formula."
        raise SceneError("steps", f"this is {excess:.3g} times the most work that a scene may ask for. {remedy}")


def checked_params(given: dict[str, Any], options: Sequence[Option]) -> dict[str, Any]:
    declared = {option.name: option for option in options}
    for name in given.keys() - declared.keys():
        raise SceneError(f"surface.params.{name[:50]}", unknown("parameter", name, declared))
    return {
        name: option.checked(given.get(name, option.default), "surface.params") for name, option in declared.items()
    }


PROBLEM = SurfaceProblem
