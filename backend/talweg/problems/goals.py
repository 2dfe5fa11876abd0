"""Checks a scene's goal against its problem."""

from typing import Any

from talweg.core.errors import SceneError, keys
from talweg.core.limits import MAX_STEPS
from talweg.core.stream import Work
from talweg.problems.locks import with_locks
from talweg.problems.problem import Problem
from talweg.scene import Scene, Schema
from talweg.scene.goal import Goal


def exercise_of(kind: type[Problem], scene: Scene, goal: Goal) -> Work[Problem]:
    """Unless the scene says otherwise, its runs last as long as the budget, and its chart shows the target."""
    problem = yield from kind.resolve(scene)
    if scene.steps is None and goal.counting == "steps" and (goal.within or 0) > problem.scene.steps:
        problem = yield from kind.resolve(scene.changed(steps=min(goal.within or 0, MAX_STEPS)))
    if goal.target not in problem.targets:
        raise SceneError(f"goal.{goal.target}", f"this problem has none. Choose from: {keys(problem.targets)}.")
    if goal.minimum and len(goal.minimum) != (size := len(problem.scene.start)):
        raise SceneError("goal.minimum", f"give {size:,} coordinates, as the start has, not {len(goal.minimum):,}.")
    view = problem.scene.view
    chart = _unless_set(view.chart, "against", "evaluations" if goal.counting == "evaluations" else "step")
    network = _unless_set(view.network, "quantity", "accuracy" if goal.target == "test_accuracy" else "loss")
    checked = with_locks(problem, goal) if goal.free or goal.locked else goal
    return problem.changed(goal=checked, view=view.changed(chart=chart, network=network))


def _unless_set(part: Schema, key: str, value: Any) -> Schema:
    return part if key in part.model_fields_set else part.changed(**{key: value})
