"""`talweg run`"""

from typing import Annotated, Literal

import typer

from talweg.cli.additions import Plugins, SurfaceFolders, load_additions
from talweg.cli.arguments import DataOption, SceneArgument, with_data


def command(
    scene: SceneArgument,
    data: DataOption = None,
    format: Annotated[Literal["json", "csv"], typer.Option(help="How to print the runs.")] = "json",
    plugin: Plugins = None,
    surfaces: SurfaceFolders = None,
) -> None:
    """Run a scene and print each run's path. It exits with 1 if an optimizer's own code raised an error."""
    from talweg import run

    load_additions(plugin, surfaces)
    result = run(with_data(scene, data))
    # Without a byte-order mark, Excel reads a CSV file in the local code page and garbles the labels.
    typer.echo(result.to_csv().encode("utf-8-sig") if format == "csv" else f"{result.to_json()}\n".encode(), nl=False)
    if any(each.error for each in result.runs):
        raise typer.Exit(1)
