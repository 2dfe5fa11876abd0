"""Serves the built page."""

import mimetypes

from starlette.staticfiles import StaticFiles

from talweg.core.bundle import STATIC

# Python takes these from the Windows registry, where .js is often text/plain. A browser then refuses the page.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def page_files() -> StaticFiles:
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    return StaticFiles(directory=STATIC, html=True)
