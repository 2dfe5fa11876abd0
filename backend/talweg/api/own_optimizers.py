"""Optimizers that a scene in Python holds as objects. Each gets a name, since a scene itself never holds code."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from talweg.api.plugins import declared_optimizer, reserved_names
from talweg.core.errors import SceneError
from talweg.optimizers import UNLISTED, Optimizer
from talweg.optimizers.in_python.declaring import RATE_NAMES, Code
from talweg.optimizers.in_python.sliders import Sliders

# By identity, each with its object, which is kept alive so that no other takes its place.
_read: dict[int, tuple[Code, Sliders]] = {}
_names: dict[tuple[Any, ...], str] = {}


def _kind(value: Any) -> Any:
    """What tells one further argument from another. A slider's value does not."""
    if isinstance(value, tuple | list):
        return tuple(map(_kind, value))
    return type(value) if isinstance(value, int | float) else value if isinstance(value, str) else id(value)


def _entered(optimizer: Optimizer) -> str:
    stem = f"python:{optimizer.title.partition(' (')[0].partition(',')[0]}"
    name = next(name for number in count(1) if (name := f"{stem}:{number}".removesuffix(":1")) not in UNLISTED)
    UNLISTED[name] = replace(optimizer, name=name)
    return name


def _in_python(code: Code, run: Mapping[str, Any]) -> dict[str, Any]:
    """The run's keys that are no option of it go to the code, as further arguments."""
    if id(code.code) not in _read:
        _read[id(code.code)] = code, code.sliders({}, {}, reserved_names())
    code, usual = _read[id(code.code)]
    known = {"optimizer", *RATE_NAMES, *usual.sources, *(option.name for option in usual.options)}
    known |= (reserved_names() | {"weight_decay"}) - code.arguments.keys()
    known |= {"betas"} if "beta2" in known else set()
    more = {key: run[key] for key in run if key not in known and (code.takes_any_name or key in code.arguments)}
    key = (id(code.code), *((name, _kind(value)) for name, value in sorted(more.items())))
    if key not in _names:
        for name in filter(code.seems_to_ignore, more):
            logging.getLogger("talweg").warning("Note: %s does not seem to read config[%r].", code.title, name)
        title = ", ".join([code.title, *(value for value in more.values() if isinstance(value, str))])[:50]
        _names[key] = _entered(replace(code.optimizer(title, code.sliders(more, {}, reserved_names())), title=title))
    rule = UNLISTED[_names[key]].python
    assert rule is not None
    renamed = {name: own for name, own in rule.sliders.sources.items() if isinstance(own, str)}
    options = {renamed.get(name, name): value for name, value in run.items() if name not in rule.sliders.fixed}
    return options | {"optimizer": _names[key]}


def _named(run: Any) -> Any:
    run = run if isinstance(run, Mapping) else {"optimizer": run}
    given = run.get("optimizer")
    if callable(given) and Code(given).runs_in_python():
        return _in_python(Code(given), run)
    return {**run, "optimizer": _entered(declared_optimizer(Code(given).title if callable(given) else "optax", given))}


def _holds_code(run: Any) -> bool:
    given = run.get("optimizer") if isinstance(run, Mapping) else run
    return callable(given) or hasattr(given, "param_groups") or (hasattr(given, "init") and hasattr(given, "update"))


def with_named_optimizers(scene: Mapping[str, Any]) -> Mapping[str, Any]:
    runs = scene.get("runs")
    if not isinstance(runs, list | tuple):
        return scene
    named = list(runs)
    for index, run in enumerate(runs):
        try:
            named[index] = _named(run) if _holds_code(run) else run
        except SceneError as error:
            raise SceneError(f"runs[{index}].optimizer", str(error)) from None
    return {**scene, "runs": named}
