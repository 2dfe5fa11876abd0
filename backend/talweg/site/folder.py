"""Writes the site: the server's own page, what its engine reads, Python for the browser, and a service worker."""

import json
from collections.abc import Callable
from hashlib import sha256
from html import escape
from pathlib import Path

from typing_extensions import TypedDict

from talweg.core.bundle import STATIC
from talweg.core.compilers import Compilers
from talweg.core.errors import SceneError
from talweg.core.files import replace_files
from talweg.core.jax_settings import own_settings
from talweg.jobs.wire import encode
from talweg.site.archive import python_files
from talweg.site.contents import Contents, Selection

_MARK = '<meta name="talweg-site"'
_WORKER = "service-worker.js"
# The browser itself then sees to it that the site makes no outside request.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'"
)


class SiteFiles(TypedDict):
    """Addresses from the site's root. Its page holds them."""

    index: str
    pyodide: str
    python: str


def served_page(folder: Path) -> str:
    """The site's page as a server gives it, which then asks that server first."""
    index = folder / "index.html"
    if not index.is_file() or _MARK not in (page := index.read_text(encoding="utf-8")):
        raise SceneError("site", f"{folder} holds no site. Make one with: talweg export app -o {folder}")
    return page.replace(_MARK, f"{_MARK} data-served")


def _built(folder: str) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted((STATIC / folder).iterdir())}


def _hash(*contents: bytes) -> str:
    return sha256(b"".join(contents)).hexdigest()[:16]


def _page(addresses: SiteFiles) -> bytes:
    charset = '<meta charset="utf-8">'
    policy = f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    head = f'{charset}\n    {policy}\n    {_MARK} content="{escape(json.dumps(addresses))}">'
    return (STATIC / "index.html").read_text(encoding="utf-8").replace(charset, head).encode()


def _write(folder: Path, files: dict[str, bytes]) -> None:
    """What an earlier export wrote, and this one does not, is removed. Other files stay."""
    earlier = (folder / _WORKER).read_text(encoding="utf-8") if (folder / _WORKER).exists() else ""
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    replace_files({folder / name: data for name, data in files.items()})
    for path in [path for part in ("assets", "data") for path in (folder / part).rglob("*")]:
        if (name := path.relative_to(folder).as_posix()) not in files and json.dumps(name) in earlier:
            path.unlink()


@own_settings()
def save_site(
    folder: Path,
    selection: Selection | None = None,
    progress: Callable[[float], object] = float,
    helpers: Compilers | None = None,
) -> list[Path]:
    """Gives the files written, with the one to open first."""
    folder, selection = folder.expanduser(), selection or Selection()
    if folder.is_file() or (folder.suffix.lower() in (".html", ".htm")):
        raise SceneError("output", "the app is saved to a folder, such as site.")
    if (index := folder / "index.html").exists() and _MARK.encode() not in index.read_bytes():
        raise SceneError("output", f"{index} is not from an earlier export. Move it, or choose another folder.")
    # First, since it may need a network.
    python, pyodide = python_files(selection.optimizers, _built("pyodide"))
    contents = Contents(selection, progress, helpers=helpers, with_maps=True)
    addresses = SiteFiles(
        index=contents.add(encode(contents.index)),
        pyodide=f"data/pyodide-{_hash(*pyodide.values())}/",
        python=f"data/python-{_hash(python)}.zip",
    )
    files = {"index.html": _page(addresses), "icon.svg": (STATIC / "icon.svg").read_bytes(), **contents.files}
    files |= {f"assets/{name}": data for name, data in _built("assets").items()}
    files |= {addresses["pyodide"] + name: data for name, data in pyodide.items()} | {addresses["python"]: python}
    files[_WORKER] = f"const FILES = {json.dumps(list(files))};\n".encode() + (STATIC / _WORKER).read_bytes()
    _write(folder, files)
    return [folder / name for name in files]
