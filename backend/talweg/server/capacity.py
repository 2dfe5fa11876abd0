"""How much one server process takes on. Past these it says that it is busy, and the page tries again."""

import sys
from contextlib import suppress
from typing import NamedTuple

# A page holds its own socket, one to the background process, and at times a download.
_FILES_PER_PAGE = 3
_OTHER_FILES = 128


class Capacity(NamedTuple):
    # Open pages and embeds.
    sockets: int = 1000
    # Jobs that are compiling, training or mapping, or waiting for their turn to.
    slow_jobs: int = 64
    # Calls to the HTTP API that are running or waiting.
    http_calls: int = 16
    # A page that takes nothing from its socket for this long is disconnected.
    unread_seconds: float = 20


BUSY = "The server is busy. Try again in a moment."


def make_room_for(pages: int) -> int:
    """Raise the limit on open files, for this process and its children. Gives how many of the pages then fit."""
    if sys.platform == "win32":
        return pages
    import resource

    needed = _OTHER_FILES + _FILES_PER_PAGE * pages
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed, most = (needed if limit == resource.RLIM_INFINITY else min(limit, needed) for limit in limits)
    # macOS has a ceiling that it does not report.
    while most > allowed:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, limits[1]))
            allowed = most
        most //= 2
    return max(1, (allowed - _OTHER_FILES) // _FILES_PER_PAGE)
