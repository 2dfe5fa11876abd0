"""The map on show goes into the page as it is computed now. The page shows it for as long as it is true."""

from collections.abc import Collection, Iterator
from typing import Any

from talweg.export.package import Package
from talweg.jobs import perform
from talweg.analysis.hypermap import mapped_run
from talweg.messages.maps import HyperAsk
from talweg.scene import Run, Scene
from talweg.core.stream import Message, items


def _finest(job: str, scene: Scene, ask: dict[str, Any]) -> list[Message]:
    """A map's first message and its last pass, or a cloud's last message."""
    first, *rest = items(perform(job, scene.model_dump(), ask))
    if job == "cloud":
        return [first, *rest][-1:]
    return [first, *(tile for tile in rest if tile["size"] == first["sizes"][-1])]


def _run_values(place: int, run: Run, but: Collection[str] = ()) -> Iterator[tuple[str, Any]]:
    return ((f"scene.runs.{place}.{name}", value) for name, value in run.options.items() if name not in but)


def add(package: Package) -> None:
    scene, view = package.scene, package.scene.view.maps
    if view.show == "none" or not scene.runs or (scene.network and view.show != "hypermap"):
        return
    document = scene.model_dump()
    # What a question must hold for the recording to answer it truly.
    when = {f"scene.{key}": value for key, value in document.items() if key not in ("view", "runs")}
    ask: dict[str, Any]
    if view.show == "hypermap":
        ask = {"run": min(view.run, len(scene.runs) - 1), "axes": view.axes, "resolution": view.resolution}
        run, sides = mapped_run(scene, HyperAsk(**ask))
        when |= _run_values(0, run, but=[side.option.name for side in sides])
    else:
        for place, run in enumerate(scene.runs):
            when |= _run_values(place, run)
        # A reader may bring a hidden run back.
        scene = scene.model_copy(update={"runs": [run.model_copy(update={"hidden": False}) for run in scene.runs]})
        ask = {"copies": view.copies}
    if view.show == "basins":
        del when["scene.start"]
        ask = {"window": scene.view.window, "resolution": view.resolution}
        package.live("start_preview", {})
    # Still offered once it is stale, so that the page can say why the map has gone.
    package.record(
        view.show, when=when if scene.surface else {}, regardless_of=document, answer=_finest(view.show, scene, ask)
    )
