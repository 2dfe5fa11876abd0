"""A scene as the plain numbers that programs take, so that changing one compiles nothing."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from talweg.core.errors import SceneError
from talweg.optimizers import Optimizer
from talweg.optimizers.base import Values
from talweg.core.options import Option
from talweg.scene import Run, Scene
from talweg.scene.surface import SurfaceSpec
from talweg.problems.surface.catalogue import surface_options
from talweg.problems.surface.loss_function import XY, LossFunction

# Steps whose random numbers are drawn together, and the most that one call to a program takes.
CHUNK = 1024


def surface_of(scene: Scene) -> SurfaceSpec:
    if scene.surface is None:
        raise SceneError("surface", "this needs a scene with a surface.")
    return scene.surface


def scene_numbers(scene: Scene) -> dict[str, float]:
    """Each number by its path in the scene's JSON, in the order that `Setting.unpack` reads them."""
    surface = surface_of(scene)
    return {
        "start.0": scene.start[0],
        "start.1": scene.start[1],
        **{f"surface.domain.{axis}.{end}": surface.domain[axis][end] for end in (0, 1) for axis in (0, 1)},
        "steps": scene.steps,
        "noise": scene.noise,
        "batch_size": scene.batch_size or 0,
        **{f"surface.params.{name}": surface.params[name] for name in surface.definition.loss_function.parameters},
    }


def scene_vector(scene: Scene, *more: float) -> np.ndarray:
    """`scene_numbers` as a program's argument, followed by any more."""
    return np.array([*scene_numbers(scene).values(), *more], float)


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
        return 9 + len(loss_function.parameters)

    @classmethod
    def unpack(cls, loss_function: LossFunction, numbers: Any) -> "Setting":
        x, y, x0, y0, x1, y1, steps, noise, batch_size, *params = (numbers[i] for i in range(cls.size(loss_function)))
        named = dict(zip(loss_function.parameters, params, strict=True))
        return cls((x, y), (x0, y0), (x1, y1), steps, noise, batch_size, named)

    @property
    def extent(self) -> XY:
        return self.high[0] - self.low[0], self.high[1] - self.low[1]


class PathConfig(NamedTuple):
    """All that is compiled into a run's program. The other options stay `free`, as arguments."""

    loss_function: LossFunction
    optimizer: Optimizer
    fixed: tuple[tuple[str, float], ...] = ()

    @classmethod
    def of(cls, loss_function: LossFunction, run: Run) -> "PathConfig":
        given = run.options
        fixed = tuple((option.name, option.number(given[option.name])) for option in _compiled_in(optimizer_of(run)))
        return cls(loss_function, optimizer_of(run), fixed)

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


def draws(seed: int, chunk: int, rows: int) -> np.ndarray:
    """A row for each step of a chunk: gradient noise (2), the optimizer's draw (2), each table row's rank.

    A batch is the table rows ranked below the batch size.
    """
    # RandomState's stream is frozen, so a saved scene keeps its noise under any NumPy.
    random = np.random.RandomState([seed, chunk])
    normal = random.standard_normal((CHUNK, 4))
    return np.hstack([normal, random.random_sample((CHUNK, rows)).argsort(axis=1)])
