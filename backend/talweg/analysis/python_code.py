"""A scene as the Python that reproduces it."""

from typing import Any

from talweg.scene import Run, Scene


def _run(run: Run, scene: Scene) -> dict[str, Any]:
    """The main options, and whatever else is not at its default."""
    declared = scene.problem.options(optimizer_of(run))
    options = {
        name: value
        for name, value in run.options.items()
        if declared[name].group == "main" or value != declared[name].default
    }
    # Labels and colours left out are dealt in order, so one that is given makes all of them matter.
    labels = any(other.label != other.rule.title for other in scene.runs)
    colors = any(other.color != place for place, other in enumerate(scene.runs))
    look = {"label": labels, "color": colors, "hidden": run.hidden}
    return {"optimizer": run.optimizer, **options, **{key: getattr(run, key) for key, kept in look.items() if kept}}


def python_code(scene: Scene) -> str:
    lines = []
    for key, value in scene.model_dump(mode="json", exclude_defaults=True).items():
        if key == "runs":
            runs = (f"        {_run(run, scene)!r}," for run in scene.runs)
            lines += ["    'runs': [", *runs, "    ],"]
        else:
            lines.append(f"    {key!r}: {value!r},")
    return "\n".join(["import talweg", "", "scene = {", *lines, "}", "result = talweg.run(scene)", ""])
