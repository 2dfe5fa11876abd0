"""One page's socket.

The page sends JSON requests. Each binary frame that comes back holds one or more MessagePack
messages, tagged with their request's `job` and `id`.
"""

import asyncio
from contextlib import aclosing
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from starlette.websockets import WebSocket, WebSocketDisconnect

from talweg.core.errors import unknown
from talweg.core.limits import MAX_SCENE_BYTES
from talweg.export.job import describe_file, export
from talweg.jobs import job_table
from talweg.jobs.declaration import Message
from talweg.jobs.wire import Busy, Failure, encode
from talweg.scene.sources import TOO_LARGE
from talweg.server.background import BackgroundProcess, Relay, Slot
from talweg.server.capacity import Capacity
from talweg.server.gesture import Gesture
from talweg.server.scheduler import Scheduler
from talweg.site.family import member
from talweg.site.single_file import export_with_pickers

# Room for the largest scene, and for what a request says besides.
MAX_REQUEST_BYTES = MAX_SCENE_BYTES + 2**16
# A request longer than this carries data, and takes too long to check in the quick queue.
_QUICK_BYTES = 2**15

# How many of a page's figures can have the same job answered at once.
LANES = 8

JOBS = job_table() | {job.name: job for job in (export, export_with_pickers, describe_file, member)}


class Request(BaseModel):
    id: Annotated[int, Field(ge=0, lt=2**53)]
    job: Annotated[str, Field(max_length=40)]
    # A request replaces only those of its own lane, so one figure never waits for another.
    lane: Annotated[int, Field(ge=0, lt=LANES)] = 0
    scene: Any = None
    ask: Any = Field(default_factory=dict)
    # Only stops the job's earlier requests.
    cancel: bool = False

    @property
    def slot(self) -> Slot:
        return self.job, self.lane

    def tagged(self, message: Message) -> bytes:
        return encode({**message, "job": self.job, "id": self.id})


def _failure(field: str, remedy: str) -> Failure:
    return Failure(type="failure", field=field, remedy=remedy, span=None)


class Session:
    """Each lane of each job answers one request at a time, and only the newest of those that wait."""

    def __init__(
        self, socket: WebSocket, scheduler: Scheduler, capacity: Capacity, background: BackgroundProcess | None = None
    ) -> None:
        self.socket = socket
        self.scheduler = scheduler
        self.capacity = capacity
        self.background = background
        self.waiting: dict[Slot, Request] = {}
        self.working: set[Slot] = set()
        # Those whose next request begins in the slow queue.
        self.heavy: set[Slot] = set()
        self.gesture = Gesture()

    async def serve(self, greeting: bytes | None = None) -> None:
        """Until the page leaves or stops reading. Its work ends with it."""
        try:
            async with asyncio.TaskGroup() as tasks:
                if greeting:
                    await self.send(greeting)
                relay = self.background and Relay(self.background, self.send, tasks)
                while (event := await self.socket.receive())["type"] == "websocket.receive":
                    text = event.get("text") or event.get("bytes") or ""
                    if (request := await self._read(text)) is None:
                        continue
                    if JOBS[request.job].cost == "drag":
                        self.gesture.note(request.slot)
                    if relay:
                        request = await self._routed(request, text, relay)
                    self.waiting[request.slot] = request
                    if request.slot not in self.working:
                        self.working.add(request.slot)
                        tasks.create_task(self._work(request.slot))
                raise WebSocketDisconnect
        except* (WebSocketDisconnect, TimeoutError):
            pass

    async def _read(self, text: str | bytes) -> Request | None:
        try:
            request = Request.model_validate_json(text)
        except ValidationError:
            await self.send(encode(_failure("request", 'send JSON such as {"id": 1, "job": "paths", "scene": {}}.')))
            return None
        if request.job not in JOBS:
            await self.send(request.tagged(_failure("job", unknown("job", request.job, JOBS))))
            return None
        if len(text) > MAX_REQUEST_BYTES:
            await self.send(request.tagged(_failure("scene", TOO_LARGE)))
            return None
        if len(text) > _QUICK_BYTES:
            self.heavy.add(request.slot)
        return request

    async def _routed(self, request: Request, text: str | bytes, relay: Relay) -> Request:
        """Relay a long job to the background process, and cancel it in the other. Gives the request to run here."""
        stop = Request(id=request.id, job=request.job, lane=request.lane, cancel=True)
        can_relay = self.background and not request.cancel and self.background.is_ready()
        if can_relay and (len(text) > _QUICK_BYTES or not JOBS[request.job].is_light(request.scene)):
            relay.slots.add(request.slot)
            await relay.forward(text)
            return stop
        if request.slot in relay.slots:
            relay.slots.remove(request.slot)
            await relay.forward(stop.model_dump_json())
        return request

    async def _work(self, slot: Slot) -> None:
        while request := self.waiting.pop(slot, None):
            if not request.cancel:
                await self._answer(request)
        self.working.remove(slot)

    async def _answer(self, request: Request) -> None:
        slot, first, admitted = request.slot, True, False
        stream = JOBS[request.job].perform(request.scene, request.ask)
        async with aclosing(self.scheduler.slices(stream, request.tagged, slow=slot in self.heavy)) as slices:
            async for piece in slices:
                if first:
                    (self.heavy.add if piece.overdue else self.heavy.discard)(slot)
                if piece.output:
                    await self.send(b"".join(piece.output))
                if piece.was_slow and JOBS[request.job].cost == "long":
                    await self.gesture.give_way(piece.seconds, follows_drag=slot in self.waiting)
                # Yield to a newer request only after one slow slice, or a steady drag would never get compiled.
                if admitted and piece.was_slow and slot in self.waiting:
                    return
                if piece.next_is_slow and not admitted and self.scheduler.slow_queue_length >= self.capacity.slow_jobs:
                    return await self.send(request.tagged(Busy(type="busy")))
                first, admitted = False, admitted or piece.next_is_slow

    async def send(self, frame: bytes) -> None:
        try:
            async with asyncio.timeout(self.capacity.unread_seconds):
                await self.socket.send_bytes(frame)
        except RuntimeError as closed:
            raise WebSocketDisconnect from closed
