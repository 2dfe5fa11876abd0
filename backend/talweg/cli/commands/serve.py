"""`talweg serve`"""

import threading
import webbrowser
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from talweg.cli.additions import LessonFolders, Plugins, SurfaceFolders, load_additions
from talweg.server.capacity import Capacity, make_room_for


def command(
    host: Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 opens it to the network.")] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="By default the first free port from 8765.", show_default=False),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(envvar="TALWEG_ALLOW_HOST", help="A name that the server is reached by. Repeat it for several."),
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Server processes: about one for every two cores.")] = 1,
    max_pages: Annotated[int, typer.Option(min=1, help="Open pages for each process.")] = Capacity().sockets,
    max_jobs: Annotated[int, typer.Option(min=1, help="Long jobs at once for each process.")] = Capacity().slow_jobs,
    precompile: Annotated[
        bool, typer.Option(help="Compile the likely programs in idle time, once on a machine.")
    ] = True,
    site: Annotated[
        Path | None,
        typer.Option(help="A folder from `talweg export app`. Pages then carry on while the server is slow or gone."),
    ] = None,
    plugin: Plugins = None,
    surfaces: SurfaceFolders = None,
    lessons: LessonFolders = None,
) -> None:
    """Start the app."""
    from talweg.api.plugin_files import reload_saved
    from talweg.lessons.shelf import shelf
    from talweg.server import warm_up
    from talweg.server.serve import AppFactory, address, listen, serve
    from talweg.site.folder import served_page

    prepare = partial(load_additions, plugin, surfaces, lessons)
    prepare()
    if site:
        served_page(site)
    for problem in shelf()[1] if lessons else []:
        typer.echo(f"Left out: {problem}", err=True)
    try:
        listener = listen(host, port)
    except OSError as error:
        raise OSError(f"cannot listen there: {error.strerror}. Choose another --host or --port.") from None
    typer.echo(f"Talweg is at {address(listener)} (Ctrl+C stops it)")
    if browser:
        threading.Thread(target=webbrowser.open, args=[address(listener)], daemon=True).start()
    capacity = Capacity(sockets=make_room_for(max_pages), slow_jobs=max_jobs)
    if capacity.sockets < max_pages:
        typer.echo(f"The limit on open files allows only {capacity.sockets} pages. Raise it with ulimit -n.", err=True)
    if precompile:
        warm_up.precompile()
    reload = reload_saved if plugin else None
    serve(listener, AppFactory(host, allow_host or [], capacity, prepare, site=site, reload=reload), workers)
