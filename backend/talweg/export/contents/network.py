"""A network is recorded: each view on show, for every choice that the view offers.

The front end's `features/networks/parts.ts` decides which views are on show by the same rules.
"""

from itertools import product
from typing import Any

from talweg.export.package import Package
from talweg.jobs import perform
from talweg.core.stream import items

_MEASURES = ("gradients", "activations", "sharpness")


def add(package: Package) -> None:
    scene = package.scene
    if not scene.network:
        return
    measures = any(map(package.shows, ("diagnostics", *(f"diagnostics:{name}" for name in _MEASURES))))
    line = package.shows("diagnostics") or package.shows("diagnostics:line")
    package.record("paths")
    if package.shows("predictions"):
        package.record("predictions")
    if measures:
        package.record("diagnostics")
    if line:
        for pair in product(range(len(scene.runs)), repeat=2):
            _record_view(package, "line", between=pair)
    if package.shows("landscape") or not (measures or line or package.shows("predictions") or package.shows("chart")):
        _record_landscapes(package)
    # Nothing is trained in the page, so the user's table need not travel with it.
    network = scene.network.model_copy(update={"table": None})
    package.contents["description"]["scene"] = scene.model_copy(update={"network": network})


def _record_landscapes(package: Package) -> None:
    view, runs = package.scene.view.network, range(len(package.scene.runs))
    planes = ("pca", "random") if package.shows("view") else (view.plane,)
    selectable = runs if any(package.contents["description"]["network"]["own_model"]) else ()
    for plane, selected in product(planes, (None, *(run for run in runs if run in selectable or run == view.selected))):
        _record_view(package, "landscape", plane=plane, selected=selected)


def _record_view(package: Package, job: str, **view: Any) -> None:
    asked = {**package.scene.model_dump(), "view": {"network": view}}
    when = {f"scene.view.network.{key}": value for key, value in view.items()}
    package.record(job, when=when, answer=items(perform(job, asked, {})))
