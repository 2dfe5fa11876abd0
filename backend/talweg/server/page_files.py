"""Serves the built page."""

import mimetypes
from pathlib import Path

from starlette.staticfiles import StaticFiles

from talweg.core.bundle import STATIC

# Python takes these from the Windows registry, where .js is often text/plain. A browser then refuses the page.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_MEDIA_TYPES |= {".mjs": "text/javascript", ".wasm": "application/wasm"}


def page_files(site: Path | None = None) -> StaticFiles:
    """A site's files come first."""
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    files = StaticFiles(directory=STATIC, html=True)
    files.all_directories = [site, STATIC] if site else [STATIC]
    return files
