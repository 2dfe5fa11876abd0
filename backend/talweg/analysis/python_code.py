"""A scene as the Python that reproduces it."""

from typing import Any

from talweg.problems import Problem
from talweg.problems.runs import optimizer_of
from talweg.scene import Run


def _run(run: Run, problem: Problem) -> dict[str, Any]:
    """The main options, and whatever else is not at its default."""
    scene, declared = problem.scene, problem.options(optimizer_of(run))
    options = {
        name: value
        for name, value in run.options.items()
        if declared[name].group == "main" or value != declared[name].default
    }
    # Labels and colours left out are dealt in order, so one that is given makes all of them matter.
    labels = any(other.label != optimizer_of(other).title for other in scene.runs)
    colors = any(other.color != place for place, other in enumerate(scene.runs))
    look = {"label": labels, "color": colors, "hidden": run.hidden}
    return {"optimizer": run.optimizer, **options, **{key: getattr(run, key) for key, kept in look.items() if kept}}


def python_code(problem: Problem) -> str:
    """It reads the user's table from its file, and holds none of it."""
    scene, lines = problem.scene, []
    for key, value in scene.shared().model_dump(mode="json", exclude_defaults=True).items():
        if key == "runs":
            runs = (f"        {_run(run, problem)!r}," for run in scene.runs)
            lines += ["    'runs': [", *runs, "    ],"]
        else:
            lines.append(f"    {key!r}: {value!r},")
    code = ["import talweg", "", "scene = {", *lines, "}"]
    if scene.table:
        code = ["import pathlib", *code, f"scene[{scene.kind!r}]['table'] = pathlib.Path({scene.table.name!r})"]
    return "\n".join([*code, "result = talweg.run(scene)", ""])
