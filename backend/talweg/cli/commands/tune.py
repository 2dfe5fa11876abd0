"""`talweg tune`"""

import typer

from talweg.cli.additions import Plugins, SurfaceFolders, load_additions
from talweg.cli.arguments import SceneArgument


def command(scene: SceneArgument, plugin: Plugins = None, surfaces: SurfaceFolders = None) -> None:
    """Tune every run on the same budget, and print the tuned scene."""
    from talweg import tune

    load_additions(plugin, surfaces)
    race = tune(scene)
    typer.echo(f"Budget: {race.budget}\nObjective: {race.objective}", err=True)
    for index, run in enumerate(race.runs):
        if not (run["options"] or race.scene.runs[index].is_recorded):
            typer.echo(f"Every trial of runs[{index}] failed, so it is unchanged.", err=True)
    typer.echo(race.scene.model_dump_json().encode())
