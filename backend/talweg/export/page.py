"""The single-file page."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from talweg.core.jax_settings import own_settings
from talweg.export.front_end import front_end
from talweg.export.package import Package
from talweg.problems import Problem

# The browser itself then sees to it that the page makes no request.
_NO_REQUESTS = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data: blob:"

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
</head>
<body>
<noscript>This figure needs JavaScript.</noscript>
{packages}
{script}
</body>
</html>
"""


class ScenePage(NamedTuple):
    html: str
    # A sentence, if it only replays.
    why_recorded: str


def title_of(problem: Problem) -> str:
    embed = problem.scene.view.embed
    return (embed and embed.caption) or problem.heading


def page(title: str, packages: Sequence[Package], front_end_at: str | None = None, more: str = "") -> str:
    """A page that opens on the first package, unless `more` is an element of lessons.

    With `front_end_at`, it takes `front_end`'s script from that address.
    """
    scripts = "'unsafe-inline' 'unsafe-eval'" + (" 'self' file:" if front_end_at else "")
    return _PAGE.format(
        policy=f"{_NO_REQUESTS}; worker-src blob:; script-src {scripts}",
        title=escape(title),
        packages="\n".join(package.element() for package in packages) + more,
        script=f'<script src="{escape(front_end_at)}"></script>'
        if front_end_at
        else f"<script>\n{front_end(packages)}</script>",
    )


@own_settings()
def scene_page(problem: Problem, with_3d: bool = False, with_data: bool = False) -> ScenePage:
    """The user's table goes into it only `with_data`."""
    package = Package(problem, with_3d, with_data)
    return ScenePage(page(title_of(problem), [package]), package.contents["why_recorded"])


def notebook_frame(problem: Problem) -> str:
    """The page in a frame of its own, which needs nothing of the notebook: no kernel, server or script."""
    return (
        f'<iframe title="{escape(title_of(problem))}" sandbox="allow-scripts" allowfullscreen '
        f'style="width: 100%; height: 560px; border: 0" srcdoc="{escape(scene_page(problem).html)}"></iframe>'
    )
