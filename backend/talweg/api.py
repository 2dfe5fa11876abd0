"""Running a scene."""

from typing import Any

from talweg.problems.network.results import run_network
from talweg.result import Result
from talweg.scene import Scene, Source, load
from talweg.core.stream import Work, finish
from talweg.problems.surface.results import run_surface


def run(scene: Source) -> Result[Any]:
    """Run every optimizer in a scene, given as a dict, a `Scene`, a file's path or a share link.

    Raises `ValueError`, naming the field and the remedy, if the scene is bad.
    """
    return finish(running(load(scene)))


def running(scene: Scene) -> Work[Result[Any]]:
    return run_network(scene) if scene.network else run_surface(scene)
