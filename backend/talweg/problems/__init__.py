"""What optimizers are run on. Each kind has a folder here, named as its key in a scene, that offers `PROBLEM`."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from talweg.core.stream import Work
from talweg.problems.goals import exercise_of
from talweg.problems.problem import Problem
from talweg.problems.replay import finite_part
from talweg.scene import Scene
from talweg.scene.model import kinds

__all__ = ["Problem", "class_of", "from_python", "problem_class", "problem_classes", "resolve"]

# By key, the kinds that share it with the kind of that name. They take those of its scenes that they claim.
_SHARING = {"surface": ("function",)}


@cache
def problem_class(kind: str) -> type[Problem]:
    return import_module(f"{__name__}.{kind}.problem").PROBLEM


def problem_classes() -> list[type[Problem]]:
    return [problem_class(kind) for key in kinds() for kind in (key, *_SHARING.get(key, ()))]


def class_of(scene: Scene) -> type[Problem]:
    """Raises `SceneError`."""
    claiming = (kind for kind in map(problem_class, _SHARING.get(scene.kind, ())) if kind.claims(scene))
    return next(claiming, None) or problem_class(scene.kind)


def from_python(scene: Mapping[str, Any]) -> Mapping[str, Any]:
    """With the local user's own objects, such as a function or an array, made into JSON."""
    if isinstance(runs := scene.get("runs"), list | tuple):
        listed = [finite_part(run) if isinstance(run, Mapping) and "path" in run else run for run in runs]
        scene = {**scene, "runs": listed}
    for key in filter(scene.get, kinds()):
        for kind in (*_SHARING.get(key, ()), key):
            scene = problem_class(kind).from_python(scene)
    return scene


def resolve(scene: Scene) -> Work[Problem]:
    """The scene's problem. Its `scene` is a copy with every default filled in. Raises `SceneError`."""
    kind = class_of(scene)
    return exercise_of(kind, scene, scene.goal) if scene.goal else kind.resolve(scene)
