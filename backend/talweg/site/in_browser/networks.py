"""Trains networks with the programs of `site/networks.py`. Importing this puts them in the compiled ones' places."""

import json
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial, reduce
from importlib import import_module
from typing import Any, Literal

import numpy as np
from typing_extensions import TypedDict

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_OFFLINE_NETWORK_WORK
from talweg.core.seam import replaces
from talweg.core.stream import Stream, Work, ready
from talweg.jobs.declaration import job
from talweg.jobs.describe import Description, live_description
from talweg.problems.network import chunk, compiling, padding, plan
from talweg.problems.network.problem import NetworkProblem
from talweg.problems.runs import optimizer_of
from talweg.site.in_browser.programs import HOST
from talweg.site.networks import SiteNetwork, program_name, shapes_name, site_form, site_plan


class ShapedNetwork(TypedDict):
    type: Literal["network"]
    description: Description
    # The names of the programs that its runs need.
    shapes: list[str]


@job("network", "brief")
def network(problem: NetworkProblem) -> Stream[ShapedNetwork]:
    scene, held = problem.scene, plan.network_of(problem.scene).plane
    plans = [site_plan(scene, run) for run in (*scene.live_runs, *(held.runs if held else ()))]
    site = SiteNetwork(scene)
    for index, run in enumerate(scene.runs):
        if reason := site.refusal(optimizer_of(run)):
            raise SceneError(f"runs[{index}].optimizer", reason)
    if (excess := sum(each.work for each in plans[: len(scene.live_runs)]) / MAX_OFFLINE_NETWORK_WORK) > 1:
        remedy = "Use fewer steps or runs, or Talweg’s server."
        raise SceneError("steps", f"this is {excess:.2g} times the most training that a browser is given. {remedy}")
    names = dict.fromkeys(shapes_name(each.config) for each in plans)
    yield ShapedNetwork(type="network", description=live_description(site), shapes=list(names))


def _as_keys(tree: Any) -> Any:
    """A pytree as dicts and lists of arrays."""
    if is_dataclass(tree):
        return {name: value for name, value in vars(tree).items() if isinstance(value, np.ndarray | np.generic)}
    if isinstance(tree, dict) or hasattr(tree, "_asdict"):
        return {key: _as_keys(part) for key, part in (tree if isinstance(tree, dict) else tree._asdict()).items()}
    return list(map(_as_keys, tree)) if isinstance(tree, list | tuple) else tree


def _flat(tree: Any) -> Any:
    if isinstance(tree, dict):
        return {key: _flat(part) for key, part in tree.items()}
    if isinstance(tree, np.ndarray | np.generic):
        return np.ascontiguousarray(tree, float).ravel() if tree.ndim else float(tree)
    return list(map(_flat, tree)) if isinstance(tree, list) else None


def _shaped(tree: Any) -> Any:
    if isinstance(tree, dict) and "dtype" in tree:
        return np.asarray(tree["values"]).astype(tree["dtype"]).reshape(tree["shape"])
    if isinstance(tree, dict):
        return {key: _shaped(part) for key, part in tree.items()}
    return list(map(_shaped, tree)) if isinstance(tree, list) else None


def _call(name: str, *arguments: Any) -> Any:
    host, given = HOST.get(), _as_keys(arguments)
    sizes = {
        size: reduce(lambda part, key: part[key], keys, given).shape[axis]
        for size, (keys, axis) in json.loads(host.layout(name)).items()
    }
    return _shaped(host.named(name, import_module("pyodide.ffi").to_js({"given": _flat(given), **sizes})).to_py())


replaces(plan.is_translated)(lambda: True)
replaces(padding.shared_form)(site_form)
replaces(chunk.training_form)(lambda own: site_form(own.config.model))


@replaces(compiling.compiled)
def _compiled(function: Callable[..., Any], fixed: tuple[Any, ...], *_: Any) -> Work[Callable[..., Any]]:
    return ready(lambda *given: _call(program_name(function.__name__, *fixed, *given), *given))


@replaces(chunk.chunk_program)
def _chunk(config: plan.TrainingConfig) -> tuple[Callable[..., Any], Any]:
    return partial(_call, program_name("chunk", config.model)), _call(program_name("blank", config.model))
