"""Tells the open pages when the user's plugins have been run again."""

import asyncio
import logging
from collections.abc import Callable, Collection

from talweg.jobs.wire import Reloaded, encode
from talweg.server.background import BackgroundProcess
from talweg.server.session import Session

# Runs the plugins again if one has been saved, and then says what came of it.
Reload = Callable[[], Reloaded | None]

_log = logging.getLogger(__name__)
_LOOK_SECONDS = 0.2


class Reloading:
    def __init__(self, reload: Reload, pages: Collection[Session], background: BackgroundProcess | None) -> None:
        self._reload, self._pages, self._background = reload, pages, background
        # While the last save is broken, what a page is told as it opens.
        self.fault: bytes | None = None

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            if (message := await asyncio.to_thread(self._reload)) is None:
                continue
            if self._background:
                # It could not be kept in step: started now, it would not even have the last good version.
                self._background.retire()
            frame = encode(message)
            self.fault = frame if message["error"] else None
            if message["error"]:
                _log.warning("The last good version stays. %s", message["error"])
            await asyncio.gather(*(page.send(frame) for page in self._pages), return_exceptions=True)
