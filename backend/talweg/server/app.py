"""The ASGI application."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path

from fastapi import FastAPI, WebSocket, status
from fastapi.responses import HTMLResponse
from starlette.middleware.gzip import GZipMiddleware

from talweg.server import http_api
from talweg.server.background import CLASS_SIZE, BackgroundProcess
from talweg.server.capacity import BUSY, Capacity
from talweg.server.guard import Guard
from talweg.server.headers import Headers
from talweg.server.page_files import page_files, standby_script
from talweg.server.reloading import Reload, Reloading
from talweg.server.scheduler import Scheduler
from talweg.server.session import Session
from talweg.server.warm_up import warm_up
from talweg.site.folder import POLICY, served_page


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.scheduler = scheduler = Scheduler()
    warming = asyncio.create_task(warm_up(scheduler))
    watching = app.state.reloading and asyncio.create_task(app.state.reloading.watch())
    yield
    warming.cancel()
    if watching:
        watching.cancel()
    scheduler.close()
    if app.state.background:
        app.state.background.stop()


def create_app(
    bound_to: str = "127.0.0.1",
    allowed_hosts: Iterable[str] = (),
    capacity: Capacity = Capacity(),
    background: BackgroundProcess | None = None,
    site: Path | None = None,
    reload: Reload | None = None,
) -> FastAPI:
    app = FastAPI(lifespan=_lifespan, docs_url=None, redoc_url=None)
    app.add_middleware(Headers, policy=POLICY if site else None)
    app.add_middleware(Guard, bound_to=bound_to, allowed_hosts=allowed_hosts)
    app.include_router(http_api.router)
    app.openapi = cache(lambda: http_api.openapi(app))  # type: ignore[method-assign]
    app.state.http_calls = asyncio.Semaphore(capacity.http_calls)
    app.state.background = background
    pages: set[Session] = set()
    app.state.reloading = reloading = Reloading(reload, pages, background) if reload else None

    @app.websocket("/socket")
    async def socket(websocket: WebSocket) -> None:
        await websocket.accept()
        if len(pages) >= capacity.sockets:
            return await websocket.close(status.WS_1013_TRY_AGAIN_LATER, BUSY)
        pages.add(page := Session(websocket, app.state.scheduler, capacity, background))
        try:
            if background and len(pages) >= CLASS_SIZE:
                background.start()
            await page.serve(reloading.fault if reloading else None)
        finally:
            pages.remove(page)

    app.add_route("/standby.js", standby_script, include_in_schema=False)
    if site:
        for path in ("/", "/index.html"):
            app.add_route(path, lambda _: HTMLResponse(served_page(site)), include_in_schema=False)
    app.mount("/", GZipMiddleware(page_files(site), compresslevel=4))
    return app
