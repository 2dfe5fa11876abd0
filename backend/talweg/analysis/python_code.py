"""A scene as the Python that reproduces it."""

from typing import Any

from talweg.core.limits import MAX_RUNS
from talweg.problems import Problem
from talweg.problems.runs import optimizer_of
from talweg.scene import Run
from talweg.scene.looks import default_dash


def _run(run: Run, problem: Problem) -> dict[str, Any]:
    """The main options, and whatever else is not at its default."""
    scene, declared = problem.scene, problem.options(optimizer_of(run))
    options = {
        name: value
        for name, value in run.options.items()
        if run.is_recorded or declared[name].group == "main" or value != declared[name].default
    }
    # Slots left out are dealt in order, so one that is out of place makes all of them matter.
    moved = any(
        other.slot != place or other.color in set(range(MAX_RUNS)) - {place} for place, other in enumerate(scene.runs)
    )
    look = {
        "label": not run.auto_label,
        "color": run.color != run.slot,
        "dash": run.dash != default_dash(run.slot),
        "slot": moved,
        "hidden": run.hidden,
    }
    return {"optimizer": run.optimizer, **options, **{key: getattr(run, key) for key, kept in look.items() if kept}}


def python_code(problem: Problem) -> str:
    """It reads the user's table from its file, and holds none of it."""
    scene, lines = problem.scene, []
    given = scene.shared().model_dump(mode="json", exclude_defaults=True, exclude={scene.kind: {"digest"}})
    for key, value in given.items():
        if key == "runs":
            runs = (f"        {_run(run, problem)!r}," for run in scene.runs)
            lines += ["    'runs': [", *runs, "    ],"]
        else:
            lines.append(f"    {key!r}: {value!r},")
    code = ["import talweg", "", "scene = {", *lines, "}"]
    if scene.table:
        code = ["import pathlib", *code, f"scene[{scene.kind!r}]['table'] = pathlib.Path({scene.table.name!r})"]
    return "\n".join([*code, "result = talweg.run(scene)", ""])
