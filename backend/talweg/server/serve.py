"""Starts the server."""

import errno
import multiprocessing
import socket
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jax
import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from talweg.core.programs import compile_in_other_processes
from talweg.server.app import create_app
from talweg.server.background import BackgroundProcess
from talweg.server.capacity import Capacity
from talweg.server.guard import EVERY_INTERFACE
from talweg.server.reloading import Reload
from talweg.server.session import MAX_REQUEST_BYTES

DEFAULT_PORT = 8765
_PORTS_TRIED = 50


def listen(host: str, port: int | None) -> socket.socket:
    """Bind the given port, or else the first free one from the default on."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    *spare, last = range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED) if port is None else [port]
    for candidate in spare:
        try:
            return socket.create_server((host, candidate), family=family)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
    return socket.create_server((host, last), family=family)


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = "localhost" if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}/"


@dataclass(frozen=True)
class AppFactory:
    """Makes the app, in the process that will serve it."""

    host: str
    allowed_hosts: Sequence[str] = ()
    capacity: Capacity = Capacity()
    # Brings in the user's own surfaces, optimizers and lessons. Each further process calls it.
    prepare: Callable[[], object] | None = None
    is_background: bool = False
    # An exported site, with which pages carry on while this server is slow or gone.
    site: Path | None = None
    reload: Reload | None = None

    def __call__(self) -> FastAPI:
        # Tracing holds the GIL. By default a drag would wait 5 ms each time that it needs it.
        sys.setswitchinterval(0.0001)
        # Jobs already run on their own threads, and passing each call to another costs a third of a drag's time.
        jax.config.update("jax_cpu_enable_async_dispatch", False)
        compile_in_other_processes()
        if self.prepare and multiprocessing.parent_process():
            self.prepare()
        second = AppFactory("127.0.0.1", (), self.capacity, self.prepare, is_background=True)
        background = None if self.is_background else BackgroundProcess(partial(serve, factory=second))
        return create_app(self.host, self.allowed_hosts, self.capacity, background, self.site, self.reload)


class _Workers(Multiprocess):
    """Ends after Ctrl+C as a single process does."""

    is_interrupted = False

    def handle_int(self) -> None:
        self.is_interrupted = True
        super().handle_int()

    def run(self) -> None:
        super().run()
        if self.is_interrupted:
            raise KeyboardInterrupt


def serve(listener: socket.socket, factory: AppFactory, workers: int = 1) -> None:
    if sys.platform == "linux":
        # Closing a socket waits for the page to read what was sent, which a stuck page never does.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(2000 * factory.capacity.unread_seconds))
    config = uvicorn.Config(
        factory,
        factory=True,
        workers=workers,
        log_level="warning",
        # Compressing paths costs seven times the rest of the round trip.
        ws_per_message_deflate=False,
        # A request a little past the limit is read, so that it can be told why it is refused.
        ws_max_size=2 * MAX_REQUEST_BYTES,
        timeout_graceful_shutdown=2,
        timeout_worker_healthcheck=60,
    )
    if workers == 1:
        uvicorn.Server(config).run([listener])
    else:
        _Workers(config, sockets=[listener]).run()
