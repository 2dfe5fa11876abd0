"""Steps, layers, the model of a table and the error of finite differences stay live."""

from collections.abc import Callable

import jax

from talweg.export.package import Package
from talweg.problems.surface.offline import Program
from talweg.messages.probes import ProbeLayout, StepLayout
from talweg.problems.surface.inputs import PathConfig, Setting
from talweg.problems.surface.inside import part_infos, step_function, step_size
from talweg.problems.surface.probes import PROBES, Named, probe_function

# The probe behind each layer.
_LAYERS = {"critical": "critical", "field": "field", "flow": "flow", "curvature": "curvature", "limit": "flow"}


def _translated(
    name: str, function: Callable[..., Named], numbers: int, size: int
) -> tuple[dict[str, str], ProbeLayout]:
    names: list[str] = []

    def listed(*arguments: jax.Array) -> list[jax.Array]:
        named = function(*arguments)
        names[:] = named
        return list(named.values())

    code = Program(listed, ((numbers,), (size,))).code()
    return {name: code}, ProbeLayout(program=name, size=size, names=names)


def add(package: Package) -> None:
    scene = package.scene
    if scene.surface is None:
        return
    loss_function, plot = scene.surface.definition.loss_function, scene.surface.definition.plot
    wanted = {_LAYERS[layer] for layer in (_LAYERS if package.shows("layers") else scene.view.layers)}
    wanted |= {"model"} if plot and package.shows("data") else set()
    wanted |= {"differences"} if package.shows("options") else set()
    for name in sorted(wanted):
        function = probe_function(name, loss_function, plot)
        package.live(name, *_translated(name, function, Setting.size(loss_function), PROBES[name].size))
    if package.shows("step") or scene.view.inspect is not None:
        code: dict[str, str] = {}
        layouts = {}
        for optimizer in dict.fromkeys(optimizer_of(run) for run in scene.runs):
            config = PathConfig(loss_function, optimizer)
            numbers = Setting.size(loss_function) + len(config.free)
            own, probe = _translated(f"step.{optimizer.name}", step_function(config), numbers, step_size(config))
            code |= own
            layouts[optimizer.name] = StepLayout(probe=probe, parts=part_infos(optimizer))
        package.live("step", code, layouts)
