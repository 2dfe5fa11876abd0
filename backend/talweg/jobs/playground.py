"""Jobs of the surface playground."""

from typing import Any

from talweg.describe import catalogue, describe
from talweg.jobs import Job
from talweg.messages.core import GridAsk
from talweg.problems.network.results import paths as network_paths
from talweg.scene import Scene, validated
from talweg.core.stream import SLOW, Stream
from talweg.problems.surface.grid import floor, grid, thumbnails
from talweg.problems.surface.paths import paths
from talweg.problems.surface.runner import AVERAGE_SERIES


def _catalogue(scene: Any, ask: Any) -> Stream:
    yield SLOW
    yield catalogue()
    yield from thumbnails()


def _describe(scene: Any, ask: Any) -> Stream:
    yield SLOW
    yield describe(validated(Scene, scene))


def _paths(given: Any, ask: Any) -> Stream:
    """On a surface, only the series that are on show."""
    if isinstance(given, dict) and given.get("network") is not None:
        # Checking the scene prepares its data, which may be large.
        yield SLOW
    scene = validated(Scene, given)
    chart = scene.view.chart
    wanted = {"x", "y", "loss", chart.quantity, chart.against, *AVERAGE_SERIES}
    yield from network_paths(scene) if scene.network else paths(scene, wanted)


JOBS: dict[str, Job] = {
    "catalogue": _catalogue,
    "describe": _describe,
    "paths": _paths,
    "grid": lambda scene, ask: grid(validated(Scene, scene), validated(GridAsk, ask)),
    "floor": lambda scene, ask: floor(validated(Scene, scene)),
}
