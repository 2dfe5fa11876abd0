"""Checks a scene's runs against its problem, and fills in what they leave out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

from talweg.core.errors import SceneError, quoted, unknown
from talweg.core.limits import MAX_LABEL_LENGTH, MAX_RUNS
from talweg.core.options import AS_SCENE, Option
from talweg.optimizers import OPTIMIZERS, UNLISTED, Optimizer, named_optimizer
from talweg.optimizers.in_python.rule import BoundRule
from talweg.problems.labels import labelled
from talweg.problems.replay import RECORDED
from talweg.scene import Run, Scene
from talweg.scene.looks import default_dash

# All that a run of an optimizer can set, and why an optimizer cannot run, if it cannot.
Options = Callable[[Optimizer], Mapping[str, Option]]
Refusal = Callable[[Optimizer], str | None]

UNLIKE_THE_SCENE = "Unlike the scene"
TRANSFER = "Transfer"
# Options in these groups change the problem that a run meets, and not how it goes about it.
OF_THE_PROBLEM = (UNLIKE_THE_SCENE, TRANSFER)
OF_THE_SCENE = ("start", "noise", "seed", "batch_size")

# What PyTorch and optax call the same options.
_OTHER_NAMES = {
    "learning_rate": "lr",
    "alpha": "decay",
    "rho": "decay",
    "b1": "beta1",
    "b2": "beta2",
    "epsilon": "eps",
    "history_size": "memory",
}


def optimizer_of(run: Run) -> Optimizer:
    """Of a resolved run."""
    return RECORDED if run.is_recorded else UNLISTED.get(run.optimizer) or OPTIMIZERS[run.optimizer]


def python_rule(run: Run) -> BoundRule | None:
    """With the run's values, if its optimizer runs in Python."""
    rule = optimizer_of(run).python
    return rule.bound(run.options) if rule else None


def translated_runs(scene: Scene) -> list[Run]:
    """Those that an exported page can take itself."""
    return [run for run in scene.live_runs if not optimizer_of(run).runs_in_python]


def as_recordings(runs: Sequence[Run]) -> list[Run]:
    """With those in Python named as an exported page shows them, since an embed may leave out all else."""

    def marked(run: Run) -> Run:
        label = f"{run.label[: MAX_LABEL_LENGTH - 11]} (recorded)".replace(") (recorded)", ", recorded)")
        return run if run.label.endswith("recorded)") else run.changed(label=label, auto_label=None)

    return [marked(run) if optimizer_of(run).runs_in_python else run for run in runs]


def live_run(scene: Scene, index: int) -> Run:
    """The run that a map or the step view is asked about."""
    if index >= len(scene.runs):
        raise SceneError("run", f"there is no run {index}: the scene has {len(scene.runs)}, counted from 0.")
    if scene.runs[index].is_recorded:
        raise SceneError("run", f"run {index} is recorded, so it cannot be taken again. Choose another.")
    return scene.runs[index]


def override(option: Option, help: str) -> Option:
    """The scene's option, for one run to set for itself."""
    return replace(option, default=AS_SCENE, help=help, group=UNLIKE_THE_SCENE)


def as_run(scene: Scene, run: Run) -> Scene:
    """The scene as one run meets it. A key that is also a slider of the optimizer belongs to the optimizer."""
    given = {name: run.options[name] for name in OF_THE_SCENE if run.options.get(name, AS_SCENE) != AS_SCENE}
    for option in optimizer_of(run).options if given else ():
        given.pop(option.name, None)
    return scene.changed(**given) if given else scene


def refuse_recorded(run: Run) -> NoReturn:
    raise SceneError("path", "this needs a surface or a function. For a model's checkpoints, use talweg.landscape.")


def resolved_runs(
    runs: Sequence[Run],
    options: Options,
    refusal: Refusal = lambda _: None,
    path: str = "runs",
    recorded: Callable[[Run], dict[str, Any]] = refuse_recorded,
) -> list[Run]:
    """`recorded` checks a recorded run, and gives its keys."""
    resolved, optimizers = [], []
    for index, (run, slot) in enumerate(zip(runs, _slots(runs), strict=True)):
        try:
            optimizer, values = (RECORDED, recorded(run)) if run.is_recorded else _checked(run, options, refusal)
        except SceneError as error:
            raise SceneError(f"{path}[{index}].{error.field}", error.remedy) from None
        color = slot if run.color is None else run.color
        dash = run.dash or default_dash(slot)
        resolved.append(run.with_options(values, optimizer=optimizer.name, slot=slot, color=color, dash=dash))
        optimizers.append(optimizer)
    return labelled(resolved, [optimizer.title for optimizer in optimizers], list(map(options, optimizers)))


def _slots(runs: Sequence[Run]) -> list[int]:
    """A run keeps its slot, or takes that of its colour. The rest take the first whose colour is not in use."""
    slots: dict[int, int] = {}
    for key in ("slot", "color"):
        for index, run in enumerate(runs):
            if isinstance(wanted := getattr(run, key), int) and wanted not in slots.values():
                slots.setdefault(index, wanted)
    colors = {run.color for run in runs}
    free = iter(sorted(set(range(MAX_RUNS)) - set(slots.values()), key=lambda slot: (slot in colors, slot)))
    return [slots[index] if index in slots else next(free) for index in range(len(runs))]


def _checked(run: Run, options: Options, refusal: Refusal) -> tuple[Optimizer, dict[str, Any]]:
    optimizer, given = _as_pytorch_sgd(named_optimizer(run.optimizer), run.options)
    if reason := refusal(optimizer):
        raise SceneError("optimizer", reason)
    declared = options(optimizer)
    if given.keys() - declared.keys():
        given = _in_own_names(optimizer, given, declared)
    values = {
        name: option.checked(given[name]) if name in given else option.default for name, option in declared.items()
    }
    return optimizer, values


def _as_pytorch_sgd(optimizer: Optimizer, given: Mapping[str, Any]) -> tuple[Optimizer, Mapping[str, Any]]:
    """`torch.optim.SGD` is three optimizers here, told apart by its `momentum` and `nesterov`."""
    if optimizer.name not in ("sgd", "momentum") or not given.keys() & {"momentum", "nesterov"}:
        return optimizer, given
    rest = dict(given)
    if not isinstance(nesterov := rest.pop("nesterov", False), bool):
        raise SceneError("nesterov", f"use true or false, not {quoted(nesterov)}.")
    if nesterov:
        return OPTIMIZERS["nesterov"], rest
    if optimizer.name == "sgd" and rest.get("momentum", 0) == 0:
        return optimizer, {name: value for name, value in rest.items() if name != "momentum"}
    return OPTIMIZERS["momentum"], rest


def _in_own_names(optimizer: Optimizer, given: Mapping[str, Any], declared: Mapping[str, Option]) -> dict[str, Any]:
    own: dict[str, Any] = {}
    sources = optimizer.python.sliders.sources if optimizer.python else {}
    tuples = {"betas": ("beta1", "beta2")} if declared.keys() >= {"beta1", "beta2"} else {}
    tuples |= {name: entries for name, entries in sources.items() if isinstance(entries, tuple)}  # type: ignore[misc]
    for name, value in given.items():
        if name not in declared and (entries := tuples.get(name)):
            if not isinstance(value, list | tuple) or len(value) != len(entries):
                count, usual = "two" if len(entries) == 2 else len(entries), [declared[own].default for own in entries]
                raise SceneError(name, f"give {count} numbers, such as {usual}, not {quoted(value)}.")
            meant = dict(zip(entries, value, strict=True))
        else:
            meant = {name if name in declared else _OTHER_NAMES.get(name, name): value}
        if not meant.keys() <= declared.keys():
            raise SceneError(name[:50], _not_an_option(name, optimizer, [*declared, *Run.model_fields]))
        for twice in meant.keys() & own.keys():
            raise SceneError(name, f"{twice} is set twice, under two names. Keep one.")
        own |= meant
    return own


def _not_an_option(name: str, optimizer: Optimizer, known: list[str]) -> str:
    if name == "name":
        return "unknown option 'name'. Did you mean 'label'?"
    owners = [other.name for other in OPTIMIZERS.values() if any(option.name == name for option in other.options)]
    if owners:
        return f"{optimizer.name} has no option {name!r}. Remove it, or use one of: {', '.join(owners)}."
    return unknown("option", name, known)
