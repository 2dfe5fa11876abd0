"""Tells from a page's requests whether its user is dragging, so that its long jobs can make room."""

import asyncio
import math
import time

from talweg.server.background import Slot

# Requests of one job that come closer together than this are a gesture.
_GAP_SECONDS = 0.1
# After a slice, a long job rests this many times as long, within bounds: its tiles may have been computed ahead.
_REST_RATIO = 4
_SHORTEST_REST_SECONDS, _LONGEST_REST_SECONDS = 0.08, 0.3


class Gesture:
    def __init__(self) -> None:
        self._asked: dict[Slot, float] = {}
        self._lasts_until = -math.inf

    def note(self, slot: Slot) -> None:
        """A request has come, of a job that follows a drag."""
        now = time.monotonic()
        if now - self._asked.get(slot, -math.inf) < _GAP_SECONDS:
            self._lasts_until = now + _GAP_SECONDS
        self._asked[slot] = now

    async def give_way(self, worked_seconds: float, follows_drag: bool) -> None:
        """The page's own drawing needs the cores too, so a lower priority is not enough.

        A job whose answer does not follow the drag is in no hurry, and takes the longest rest.
        """
        rest = max(_REST_RATIO * worked_seconds, _SHORTEST_REST_SECONDS) if follows_drag else math.inf
        rested_at = time.monotonic() + min(rest, _LONGEST_REST_SECONDS)
        while (left := min(rested_at, self._lasts_until) - time.monotonic()) > 0:
            await asyncio.sleep(left)
