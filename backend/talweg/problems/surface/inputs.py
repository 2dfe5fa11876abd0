"""A scene as the plain numbers that programs take, so that changing one compiles nothing."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from talweg.core.options import Option
from talweg.optimizers import Optimizer
from talweg.optimizers.base import Values
from talweg.optimizers.in_python.follower import in_programs
from talweg.problems.runs import as_run, optimizer_of
from talweg.problems.surface.catalogue import Surface, named_surface, surface_options
from talweg.problems.surface.loss_function import XY, LossFunction
from talweg.problems.surface.typed import typed_surface
from talweg.scene import Run, Scene
from talweg.scene.base import Window
from talweg.scene.surface import SurfaceSpec

# Steps whose random numbers are drawn together, and the most that one call to a program takes.
CHUNK = 1024
# What a step of a second-order or searching run may cost, in steps of the others.
_SECOND_ORDER_COST = 16


def spec_of(scene: Scene) -> SurfaceSpec:
    assert scene.surface is not None
    return scene.surface


def domain_of(scene: Scene) -> Window:
    across, up = spec_of(scene).domain
    return across, up


def surface_of(scene: Scene) -> Surface:
    spec = spec_of(scene)
    if spec.formula is None:
        return named_surface(spec.name or "")
    base = None if spec.based_on is None else named_surface(spec.based_on)
    return typed_surface(spec.formula, base, tuple(spec.params) if "params" in spec.model_fields_set else None)


def loss_of(scene: Scene) -> LossFunction:
    """The form that single runs and the plot are computed in. Maps pay for compiling the surface's own."""
    surface = surface_of(scene)
    return surface.interpreted or surface.loss_function


def is_sampled(scene: Scene) -> bool:
    """Whether each step sees only some rows of the surface's table."""
    return (scene.batch_size or 0) < surface_of(scene).loss_function.rows


def is_random(scene: Scene, run: Run) -> bool:
    own = as_run(scene, run)
    return bool(own.noise) or is_sampled(own) or optimizer_of(run).random


def run_cost(scene: Scene, run: Run) -> int:
    rule = optimizer_of(run)
    each_step = _SECOND_ORDER_COST if rule.second_order or rule.searches(run.options) else 1
    return scene.steps * (surface_of(scene).loss_function.cost * each_step + rule.python_cost)


def scene_numbers(scene: Scene) -> dict[str, float]:
    """Each number by its path in the scene's JSON, in the order that `Setting.unpack` reads them."""
    spec = spec_of(scene)
    return {
        "start.0": scene.start[0],
        "start.1": scene.start[1],
        **{f"surface.domain.{axis}.{end}": spec.domain[axis][end] for end in (0, 1) for axis in (0, 1)},
        "steps": scene.steps,
        "noise": scene.noise,
        "batch_size": scene.batch_size or 0,
        **{f"surface.params.{name}": spec.params[name] for name in surface_of(scene).loss_function.parameters},
    }


def scene_vector(scene: Scene, loss_function: LossFunction, *more: float) -> np.ndarray:
    """`scene_numbers` and the loss's data as a program's argument, followed by any more."""
    return np.concatenate([list(scene_numbers(scene).values()), loss_function.data, more])


class Setting(NamedTuple):
    """`scene_numbers`, inside a program."""

    start: XY
    low: XY
    high: XY
    steps: Any
    noise: Any
    batch_size: Any
    params: dict[str, Any]

    @staticmethod
    def size(loss_function: LossFunction) -> int:
        return 9 + loss_function.size

    @classmethod
    def unpack(cls, loss_function: LossFunction, numbers: Any) -> "Setting":
        x, y, x0, y0, x1, y1, steps, noise, batch_size = (numbers[i] for i in range(9))
        return cls((x, y), (x0, y0), (x1, y1), steps, noise, batch_size, loss_function.unpack(numbers[9:]))

    @property
    def extent(self) -> XY:
        sides: Any = tuple(high - low for low, high in zip(self.low, self.high, strict=True))
        return sides


class PathConfig(NamedTuple):
    """All that is compiled into a run's program. The other options stay `free`, as arguments."""

    loss_function: LossFunction
    optimizer: Optimizer
    fixed: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, loss_function: LossFunction, run: Run) -> "PathConfig":
        given, optimizer = run.options, in_programs(optimizer_of(run))
        fixed = tuple((option.name, option.number(given[option.name])) for option in _compiled_in(optimizer))
        return cls(loss_function, optimizer, fixed)

    @classmethod
    def for_export(cls, loss_function: LossFunction, run: Run) -> "PathConfig":
        """With as little compiled in as can be, so that the options stay live."""
        optimizer = optimizer_of(run)
        fixed = tuple((option.name, run.options[option.name]) for option in optimizer.options if not option.traceable)
        return cls(loss_function, optimizer, fixed)

    @property
    def key(self) -> str:
        """Tells an exported page's programs apart."""
        return ",".join(map(str, [self.optimizer.name, *(value for _, value in self.fixed)]))

    @property
    def free(self) -> tuple[Option, ...]:
        return _free(self.optimizer, self.fixed)

    def numbers(self, run: Run) -> list[float]:
        given = run.options
        return [option.number(given[option.name]) for option in self.free]

    def values(self, numbers: Sequence[Any], setting: Setting) -> Values:
        """The stepper's values, from the traced `numbers`."""
        free = {option.name: numbers[index] for index, option in enumerate(self.free)}
        return {**dict(self.fixed), **free, "steps": setting.steps}


@cache
def _compiled_in(optimizer: Optimizer) -> tuple[Option, ...]:
    return tuple(option for option in surface_options(optimizer) if option.compiled_in)


@lru_cache(maxsize=512)
def _free(optimizer: Optimizer, fixed: tuple[tuple[str, float], ...]) -> tuple[Option, ...]:
    names = dict(fixed)
    return tuple(option for option in surface_options(optimizer) if option.name not in names)


def draws(seed: int, chunk: int, rows: int, steps: int = CHUNK, normals: int = 4) -> np.ndarray:
    """A row for each step of a chunk: gradient noise (2), the optimizer's draw (2), each table row's rank.

    A batch is the table rows ranked below the batch size.
    """
    # RandomState's stream is frozen, so a saved scene keeps its noise under any NumPy.
    random = np.random.RandomState([seed, chunk])
    normal = random.standard_normal((steps, normals))
    return np.hstack([normal, random.random_sample((steps, rows)).argsort(axis=1)])
