"""The scene in a step: checked, laid out for a lesson, and with each fault traced to its line."""

import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, get_args

from talweg.core.errors import SceneError, unknown
from talweg.core.stream import finish
from talweg.lessons.lesson import LessonError
from talweg.problems import Problem, resolve
from talweg.problems.runs import optimizer_of
from talweg.scene import Scene, validated
from talweg.scene.embed import Part

_PARTS = ["timeline", "runs", "chart"]
_BETWEEN_VALUES = re.compile(r"[\s,:]*")


@lru_cache(maxsize=1024)
def step_scene(file: Path, fence_line: int, text: str) -> tuple[dict[str, Any], Problem]:
    try:
        draft = json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        remedy = f"the scene is not valid JSON at column {error.colno}: {error.msg.lower()}."
        raise LessonError(file, fence_line + error.lineno, remedy) from None
    except (ValueError, RecursionError):
        raise LessonError(file, fence_line, "the scene cannot be read as JSON.") from None
    try:
        problem = finish(resolve(validated(Scene, draft)))
        _check_parts(problem)
    except SceneError as error:
        raise LessonError(file, fence_line + _line_of(error.field, text), str(error)) from None
    view = draft.get("view", {})
    goal = problem.scene.goal
    parts = [*_PARTS, problem.main_part, *(part for name in (goal.free if goal else ()) for part in _controls(name))]
    embed = {"parts": parts, "theme": "auto", **(view.get("embed") or {}), "autoplay": False, "loop": False}
    conceal = not goal or problem.scene.view.conceal
    return {**draft, "view": {**view, "conceal": conceal, "embed": embed}}, problem


def _controls(setting: str) -> list[str]:
    """The parts by which an exercise's free setting is changed. The start is dragged."""
    if setting.startswith("surface.params."):
        return ["params"]
    return {"runs": ["sliders", "options"], "start": []}.get(setting, [f"option:{setting}"])


def _check_parts(problem: Problem) -> None:
    scene = problem.scene
    options = [option.name for option in problem.scene_options()]
    options += [name for run in scene.runs for name in problem.options(optimizer_of(run))]
    options += [f"{scene.kind}.{name}" for name in getattr(type(getattr(scene, scene.kind)), "model_fields", ())]
    for index, part in enumerate((scene.view.embed and scene.view.embed.parts) or []):
        known = [f"option:{name}" for name in dict.fromkeys(options)] if part.startswith("option") else []
        if part not in (*get_args(Part), *known):
            raise SceneError(f"view.embed.parts[{index}]", unknown("part", part, [*get_args(Part), *known]))


def _line_of(field: str, text: str) -> int:
    """Where valid JSON has a field such as `runs[1].lr`, or else the nearest thing that holds it."""
    at = _skip(text, 0)
    for name in re.findall(r"[^.\[\]]+", field):
        at = _members(text, at).get(name, at)
    return text.count("\n", 0, at) + 1


def _skip(text: str, at: int) -> int:
    gap = _BETWEEN_VALUES.match(text, at)
    return gap.end() if gap else at


def _members(text: str, at: int) -> dict[str, int]:
    """Where each value begins, in the object or list that begins at `at`."""
    read, opening = json.JSONDecoder().raw_decode, text[at]
    members: dict[str, int] = {}
    at = _skip(text, at + 1)
    while opening in "{[" and text[at] not in "}]":
        name, at = read(text, at) if opening == "{" else (str(len(members)), at)
        members[name] = _skip(text, at)
        at = _skip(text, read(text, members[name])[1])
    return members
