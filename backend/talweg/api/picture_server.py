"""A private server for one picture. It is in this process, so that it knows the same surfaces and programs."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Any

import uvicorn
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket

from talweg.core.limits import MAX_SCENE_BYTES
from talweg.server.capacity import Capacity
from talweg.server.guard import Guard
from talweg.server.headers import Headers
from talweg.server.page_files import page_files

_HOST = "127.0.0.1"


@asynccontextmanager
async def private_server(asked: asyncio.Future[Any]) -> AsyncIterator[str]:
    """Gives its address. Until a picture is `asked` for, it serves only the page, which needs no JAX."""
    files = page_files()

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            return await files(scope, receive, send)
        await (websocket := WebSocket(scope, receive, send)).accept()
        if await asyncio.shield(asked):
            from talweg.server.scheduler import Scheduler
            from talweg.server.session import Session

            with closing(Scheduler()) as scheduler:
                await Session(websocket, scheduler, Capacity(), None).serve()

    guarded = Guard(Headers(app), bound_to=_HOST, allowed_hosts=())
    server = uvicorn.Server(
        uvicorn.Config(
            guarded, lifespan="off", log_config=None, ws_per_message_deflate=False, ws_max_size=2 * MAX_SCENE_BYTES
        )
    )
    with socket.create_server((_HOST, 0)) as listener:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield f"http://{_HOST}:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            asked.cancel()
            await serving
