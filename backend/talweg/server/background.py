"""A second process for long jobs, which starts once a class has arrived.

Threads are not enough under load: a long job that is preempted while it holds the GIL keeps every
drag waiting. The second process runs the same app on a private port. Each page's long jobs are
relayed to it over a socket of their own.
"""

import asyncio
import multiprocessing
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess

from starlette.websockets import WebSocketDisconnect
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from talweg.core.processes import become_helper

# Pages open at once. One person's few tabs are not worth the memory.
CLASS_SIZE = 16
_NICENESS = 5

# Serves the app on a listening socket. It is pickled to reach the new process.
Serve = Callable[[socket.socket], None]
# A job, and one of its lanes.
Slot = tuple[str, int]


def _run(serve: Serve, listener: socket.socket) -> None:
    become_helper(_NICENESS)
    serve(listener)


class BackgroundProcess:
    def __init__(self, serve: Serve) -> None:
        self._serve = serve
        self._process: BaseProcess | None = None
        self._starting: asyncio.Task[None] | None = None
        self._url = ""
        self._is_retired = False

    def retire(self) -> None:
        """Give it no more jobs."""
        self._is_retired = True

    def is_ready(self) -> bool:
        """Also restarts the process if it has died."""
        if self._process:
            self.start()
        return bool(self._starting and self._starting.done()) and not self._is_retired

    def start(self) -> None:
        """Start it unless it is running. Until it answers, long jobs stay in this process."""
        if self._is_retired or (self._process and self._process.is_alive()):
            return
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self._url = f"ws://127.0.0.1:{listener.getsockname()[1]}/socket"
            spawn = multiprocessing.get_context("spawn")
            self._process = spawn.Process(target=_run, args=(self._serve, listener))
            self._process.start()
        self._starting = asyncio.create_task(self._wait_until_up())

    async def _wait_until_up(self) -> None:
        with suppress(OSError, WebSocketException):
            await (await self.connect()).close()

    async def connect(self) -> ClientConnection:
        return await connect(
            self._url, compression=None, proxy=None, max_size=None, max_queue=1, open_timeout=None, ping_interval=None
        )

    def stop(self) -> None:
        if self._process:
            self._process.kill()


class Relay:
    """One page's connection to the background process. If it breaks, the page is dropped, and reconnects."""

    def __init__(
        self, background: BackgroundProcess, send: Callable[[bytes], Awaitable[None]], tasks: asyncio.TaskGroup
    ) -> None:
        self._background, self._send, self._tasks = background, send, tasks
        self._outbox: asyncio.Queue[str | bytes] | None = None
        # Those whose newest request was relayed.
        self.slots: set[Slot] = set()

    async def forward(self, text: str | bytes) -> None:
        if self._outbox is None:
            self._outbox = asyncio.Queue(4)
            self._tasks.create_task(self._relay(self._outbox))
        await self._outbox.put(text)

    async def _relay(self, outbox: asyncio.Queue[str | bytes]) -> None:
        async def send_requests() -> None:
            while True:
                await connection.send(await outbox.get())

        try:
            async with await self._background.connect() as connection, asyncio.TaskGroup() as both_ways:
                both_ways.create_task(send_requests())
                while True:
                    await self._send(await connection.recv(decode=False))
        except* (OSError, WebSocketException):
            raise WebSocketDisconnect from None
