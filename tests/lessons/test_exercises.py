"""Each lesson ends with an exercise that is failed as given, and that the answer in its text solves."""

from functools import reduce

import pytest

import talweg
from lesson_exercises import ANSWERS
from talweg.api.scenes import problem_of
from talweg.lessons.shelf import find_lesson, lesson_ids


@pytest.mark.parametrize("lesson", lesson_ids())
def test_it_is_failed_as_given_and_solved_within_its_locks(lesson):
    *others, step = find_lesson(lesson).steps
    assert [one for one in (*others, step) if one.is_exercise] == [step]
    (name, value), problem = ANSWERS[lesson], problem_of(step.scene)
    assert f"{value:g}" in step.explanation
    answer = problem.scene.model_dump()
    *path, key = name.split(".")
    (reduce(dict.get, path, answer) if path or key in answer else answer["runs"][0])[key] = value
    given, solved = talweg.check(lesson, talweg.link(step.scene), talweg.link(answer))
    assert (given.passed, given.note, solved.passed, solved.note) == (False, "", True, "")
    # It has a control, which an exported page keeps.
    assert {f"option:{name}", "params" * ("params" in path)} & set(problem.scene.view.embed.parts)
    [run] = problem.scene.runs
    assert all(problem.exported().is_live(run, option) for option in problem.offered(run) if option.name == name)
