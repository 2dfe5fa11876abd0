"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated, Any

import typer

SceneArgument = Annotated[
    str, typer.Argument(help="A scene file, a share link, or the JSON itself.", show_default=False)
]
DataOption = Annotated[
    Path | None, typer.Option(help="A CSV or .xlsx file that supplies or replaces a network's data.", dir_okay=False)
]


def with_data(scene: str, data: Path | None) -> Any:
    from talweg.problems.network.own_data import with_table
    from talweg.problems.network.reader import read_file
    from talweg.scene.sources import read

    return with_table(read(scene), read_file(data)) if data else scene
