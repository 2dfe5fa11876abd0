"""Grades what students hand in. Of a link only the settings are believed: the goal and the results are our own."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from talweg.analysis.tables import spreadsheet_text
from talweg.analysis.verdict import best_run
from talweg.api.scenes import problem_of
from talweg.api.submissions import Submission, submissions
from talweg.core.errors import SceneError
from talweg.core.stream import finish
from talweg.lessons.shelf import named_lessons
from talweg.problems import Problem, resolve
from talweg.problems.locks import broken_locks
from talweg.scene import Scene, Source, validated
from talweg.scene.goal import Goal
from talweg.scene.sources import parse_json, parse_link

_COLUMNS = ("passed", "step", "reached", "run", "note")


@dataclass(frozen=True)
class Grade:
    # The teacher's own columns, or else "student".
    who: dict[str, str]
    passed: bool = False
    # Of the best run: the step from which it met the goal, the value that was held against the target, and its label.
    step: int | None = None
    reached: float | None = None
    run: str = ""
    # Why it was not run, or what else the teacher should know.
    note: str = ""


def scene_of_exercise(name: Source) -> Source:
    """A lesson stands for its exercise. `ravines:6` is its step 6."""
    if not isinstance(name, str | os.PathLike):
        return name
    step = re.fullmatch(r"(.+):([0-9]{1,3})", text := os.fspath(name))
    if (found := named_lessons(step[1] if step else text)) is None:
        return name
    steps = [(str(at), one.scene) for lesson in found[0] for at, one in enumerate(lesson.steps, 1) if one.is_exercise]
    chosen = [scene for number, scene in steps if not step or number == step[2]]
    if len(chosen) != 1:
        numbers = ", ".join(number for number, _ in steps) or "none"
        remedy = f'name one lesson and its step, as in "ravines:6". The steps with a goal are: {numbers}.'
        raise SceneError("exercise", remedy)
    return chosen[0]


def exercise_in(source: Source) -> Problem:
    exercise = problem_of(scene_of_exercise(source))
    if exercise.scene.goal is None:
        raise SceneError("goal", 'the exercise has none. Add one, such as "goal": {"loss": 0.001, "within": 100}.')
    return exercise


def _answer(exercise: Scene, draft: Any) -> Problem:
    """A link leaves the teacher's table out, and knows it by its digest."""
    if isinstance(draft, Mapping):
        draft = {"steps": exercise.steps} | {key: value for key, value in draft.items() if key not in ("goal", "view")}
        network = draft.get("network")
        if exercise.table and isinstance(network, dict) and network.get("digest") == exercise.table.digest:
            draft["network"] = network | {"table": network.get("table") or exercise.table}
    return finish(resolve(validated(Scene, draft)))


def _is_same_goal(goal: Goal, given: Any) -> bool:
    try:
        own = validated(Goal, given)
    except SceneError:
        return False
    return goal in (own, own.changed(locked=[*own.locked, "optimizer"]))


def _graded(exercise: Problem, submission: Submission) -> Grade:
    who, text, goal = submission.who, submission.scene, exercise.scene.goal
    assert goal is not None
    draft = parse_link(text) if text.startswith("#") else parse_json(text.encode())
    answer = _answer(exercise.scene, draft)
    if changed := list(dict.fromkeys(broken_locks(exercise, answer))):
        return Grade(who, note=f"Changed what is locked: {', '.join(changed)}.")
    live = answer.scene.live_runs
    notes = {
        "A recorded run does not count.": len(live) < len(answer.scene.runs),
        "The link's goal was changed, so the exercise's own was used.": not _is_same_goal(goal, draft.get("goal")),
        "There is no run.": not live,
    }
    note = " ".join(sentence for sentence, holds in notes.items() if holds)
    answer = answer.changed(runs=live)
    if (best := best_run(answer.scene.changed(goal=goal), finish(answer.results()))) is None:
        return Grade(who, note=note)
    run, verdict = best
    reached = verdict.reached if math.isfinite(verdict.reached) else None
    return Grade(who, verdict.is_met, int(verdict.step) if verdict.is_met else None, reached, run.label, note)


def grade(exercise: Problem, submission: Submission) -> Grade:
    """Nothing that one student hands in stops the others' grading."""
    try:
        return _graded(exercise, submission) if submission.scene else Grade(submission.who, note=submission.fault)
    except Exception as error:
        reason = str(error).removeprefix("scene: ") if isinstance(error, SceneError) else repr(error)
        return Grade(submission.who, note=f"It cannot be run: {reason[:300]}")


def check(exercise: Source, *handed_in: str | os.PathLike[str]) -> list[Grade]:
    """A grade for each link. `handed_in` are links, lists or tables of them, or folders with a file for each student.

    The exercise is a scene with a `goal`, or a lesson that has one.
    """
    problem = exercise_in(exercise)
    return [grade(problem, one) for source in handed_in for one in submissions(source)]


def _cell(text: str) -> str:
    """On one line. In many countries a spreadsheet begins a new cell at a semicolon, quoted or not."""
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return ";".join(map(spreadsheet_text, printable.split(";")))


def grade_book(grades: Sequence[Grade]) -> str:
    """As CSV."""
    theirs: Iterable[str] = dict.fromkeys(title for one in grades for title in one.who) or ["student"]
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow([*(_cell(f"{title} (given)" if title in _COLUMNS else title) for title in theirs), *_COLUMNS])
    for one in grades:
        reached = "" if one.reached is None else f"{one.reached:.6g}"
        who = (_cell(one.who.get(title, "")) for title in theirs)
        writer.writerow([*who, str(one.passed).lower(), one.step, reached, _cell(one.run), _cell(one.note)])
    return text.getvalue()
