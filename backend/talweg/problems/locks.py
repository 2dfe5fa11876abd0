"""Which of an exercise's settings may change, and what a student's scene has changed of the others.

A setting is named as in a scene: `start`, `surface.params.a`, `network.hidden`, or a run's option such as `lr`.
The page's `state/locks.ts` keeps a student from making such changes. This is what grades them.
"""

from collections.abc import Iterator
from typing import Any

from talweg.core.errors import SceneError, unknown
from talweg.optimizers import OPTIMIZERS
from talweg.problems.problem import Problem
from talweg.problems.runs import OF_THE_PROBLEM, optimizer_of
from talweg.scene import Run, Scene
from talweg.scene.goal import Goal

# Keys of a problem that say which one it is. They are never free.
_IDENTITY = ("name", "formula", "based_on", "domain", "dataset", "digest", "target", "ignored", "task")


def _settings(scene: Scene) -> dict[str, Any]:
    """All but the runs. A table goes by its digest, and a network's dragged start is its `start`."""
    shared = scene.shared().model_dump(exclude={"version", "goal", "runs", "view"}, exclude_none=True)
    spec = shared.pop(scene.kind)
    if not isinstance(spec, dict):
        return shared | {scene.kind: spec}
    shared["start"] = shared["start"], spec.pop("plane", None)
    spec |= {f"params.{name}": value for name, value in spec.pop("params", {}).items()}
    return shared | {f"{scene.kind}.{name}": value for name, value in spec.items()}


def _is_identity(name: str) -> bool:
    return name.partition(".")[2] in _IDENTITY


def _is_free(goal: Goal, name: str, of_optimizer: bool = False) -> bool:
    return name not in goal.locked and (name in goal.free or (of_optimizer and "runs" in goal.free))


def _locked_options(problem: Problem, goal: Goal, run: Run) -> dict[str, Any]:
    """With their defaults."""
    return {
        name: option.default
        for name, option in problem.options(optimizer_of(run)).items()
        if not _is_free(goal, name, option.group not in OF_THE_PROBLEM)
    }


def _off_default(problem: Problem, goal: Goal, run: Run) -> list[str]:
    return [name for name, default in _locked_options(problem, goal, run).items() if run.options[name] != default]


def with_locks(problem: Problem, goal: Goal) -> Goal:
    """Checks the names. A new run would escape a locked option, so such a lock locks the choice of runs too."""
    runs, settings = problem.scene.live_runs, _settings(problem.scene)
    optimizers = [*(OPTIMIZERS.values() if "runs" in goal.free else ()), *map(optimizer_of, runs)]
    options = {name: option for each in optimizers for name, option in problem.options(each).items()}
    changeable = ["runs", *(name for name in settings if not _is_identity(name)), *options]
    for key, known in (("free", changeable), ("locked", [*changeable, "optimizer", problem.scene.kind, *settings])):
        for index, name in enumerate(getattr(goal, key)):
            if name not in known:
                raise SceneError(f"goal.{key}[{index}]", unknown("setting", name, dict.fromkeys(known)))
    free = [name for name in goal.free if name.partition(".")[0] not in goal.locked]
    goal = goal.changed(free=free)
    is_bound = any(name in options and options[name].group not in OF_THE_PROBLEM for name in goal.locked)
    if _is_free(goal, "optimizer", True) and (is_bound or any(_off_default(problem, goal, run) for run in runs)):
        return goal.changed(locked=[*goal.locked, "optimizer"])
    return goal


def broken_locks(exercise: Problem, answer: Problem) -> Iterator[str]:
    """The locked settings in which the answer differs, or else "the problem"."""
    goal, given, found = exercise.scene.goal, _settings(exercise.scene), _settings(answer.scene)
    assert goal is not None
    changed = [name for name in given | found if given.get(name) != found.get(name)]
    if answer.scene.kind != exercise.scene.kind or any(map(_is_identity, changed)):
        yield "the problem"
        return
    yield from (name for name in changed if not _is_free(goal, name))
    runs, own = exercise.scene.live_runs, answer.scene.live_runs
    if _is_free(goal, "optimizer", True):
        yield from (name for run in own for name in _off_default(answer, goal, run))
    elif [run.optimizer for run in runs] != [run.optimizer for run in own]:
        yield "optimizer"
    else:
        for run, other in zip(runs, own, strict=True):
            yield from (key for key in _locked_options(exercise, goal, run) if run.options[key] != other.options[key])
