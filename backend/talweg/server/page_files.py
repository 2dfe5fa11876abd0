"""Serves the built page."""

import mimetypes
from pathlib import Path

from starlette.requests import Request
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from talweg.core.bundle import STATIC
from talweg.site.standby import kept_standby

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


def standby_script(request: Request) -> Response:
    """Empty until the idle pass has made it."""
    if (standby := kept_standby()) is None:
        return Response(status_code=204)
    headers = {"etag": f'"{standby.version}"'}
    if request.headers.get("if-none-match") == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(standby.gzipped, media_type="text/javascript", headers=headers | {"content-encoding": "gzip"})
