"""What optimizers are run on. Each kind has a folder here, named as its key in a scene, that offers `PROBLEM`."""

from functools import cache
from importlib import import_module

from talweg.core.stream import Work
from talweg.problems.problem import Problem
from talweg.scene import Scene

__all__ = ["Problem", "problem_class", "resolve"]


@cache
def problem_class(kind: str) -> type[Problem]:
    return import_module(f"{__name__}.{kind}.problem").PROBLEM


def resolve(scene: Scene) -> Work[Problem]:
    """The scene's problem. Its `scene` is a copy with every default filled in. Raises `SceneError`."""
    return problem_class(scene.kind).resolve(scene)
