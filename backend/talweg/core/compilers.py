"""Compiles in processes of their own, for a server: such a compile can be stopped, and cannot bring the server down."""

import multiprocessing
import os
import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from talweg.core.jax_settings import own_settings
from talweg.core.processes import become_helper
from talweg.core.program_files import program_path, stored
from talweg.core.stream import Slow, Work, finish, ready

# A drag lets go of a compile and asks for it again within this.
_GRACE_SECONDS = 1.0
# An idle compiler holds memory, and a new one takes over a second to start. So one of them waits longer.
_IDLE_SECONDS, _LONG_IDLE_SECONDS = 30.0, 600.0


def _compile_requests(connection: Connection) -> None:
    """A compiler's life. It leaves each program in its file."""
    become_helper()
    with own_settings(), suppress(EOFError, ConnectionError):
        while True:
            request = connection.recv_bytes()
            # If no file comes of it, the server builds the program itself, and meets the same error.
            with suppress(Exception):
                stored(*pickle.loads(request))
            connection.send_bytes(b"")


class _Compiler:
    def __init__(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.connection, far_end = spawn.Pipe()
        self.process = spawn.Process(target=_compile_requests, args=(far_end,), daemon=True)
        self.process.start()
        far_end.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


@dataclass
class _Task:
    request: bytes
    waiting: int = 0
    left_at: float = 0.0
    done: Future[None] = field(init=False)


class Compilers:
    def __init__(self) -> None:
        # One more than the cores, so that long compiles leave a turn for a short one.
        self._threads = ThreadPoolExecutor(min(1 + (os.cpu_count() or 1), 8), "compiler")
        self._lock = threading.Lock()
        self._tasks: dict[Path, _Task] = {}
        self._idle: dict[_Compiler, threading.Timer] = {}

    def prepare(self, build: Callable[..., Any], *key: Any) -> Work[None]:
        """Wait until the program is on disk, if it can be kept there."""
        path = program_path(build, *key)
        if path is None or path.exists() or not os.access(path.parent, os.W_OK):
            return
        try:
            request = pickle.dumps((build, *key))
        except (pickle.PicklingError, AttributeError):
            return
        with self._lock:
            if path not in self._tasks:
                self._tasks[path] = _Task(request)
                self._tasks[path].done = self._threads.submit(self._carry_out, path, self._tasks[path])
            task = self._tasks[path]
            task.waiting += 1
        try:
            yield Slow(until=task.done)
            task.done.result()
        finally:
            with self._lock:
                task.waiting, task.left_at = task.waiting - 1, time.monotonic()

    def _drop_if_left(self, path: Path, task: _Task) -> bool:
        with self._lock:
            is_left = not task.waiting and time.monotonic() - task.left_at > _GRACE_SECONDS
            if is_left:
                del self._tasks[path]
            return is_left

    def _carry_out(self, path: Path, task: _Task) -> None:
        if self._drop_if_left(path, task):
            return
        compiler = None
        try:
            compiler = self._hire()
            compiler.connection.send_bytes(task.request)
            while not compiler.connection.poll(0.1):
                if self._drop_if_left(path, task):
                    return
            compiler.connection.recv_bytes()
            self._rest(compiler)
            compiler = None
        except (EOFError, OSError) as error:
            raise RuntimeError("The compiler's process ended before it was done.") from error
        finally:
            with self._lock:
                if self._tasks.get(path) is task:
                    del self._tasks[path]
            if compiler:
                compiler.stop()

    def _hire(self) -> _Compiler:
        with self._lock:
            while self._idle:
                compiler, timer = self._idle.popitem()
                timer.cancel()
                if compiler.process.is_alive():
                    return compiler
        return _Compiler()

    def _rest(self, compiler: _Compiler) -> None:
        def retire() -> None:
            with self._lock:
                if self._idle.pop(compiler, None):
                    compiler.stop()

        with self._lock:
            timer = threading.Timer(_IDLE_SECONDS if self._idle else _LONG_IDLE_SECONDS, retire)
            timer.daemon = True
            self._idle[compiler] = timer
        timer.start()


def all_stored(
    entries: Sequence[tuple[Any, ...]], helpers: Compilers | None, progress: Callable[[float], object]
) -> Iterator[Any]:
    """`stored(*entry)` for each in turn, and once for those that are equal. With `helpers`, they work ahead."""
    waits = [helpers.prepare(*entry) if helpers else ready(None) for entry in entries]
    for wait in waits:
        next(wait, None)
    build = cache(stored)
    for done, (entry, wait) in enumerate(zip(entries, waits, strict=True)):
        progress(done / len(entries))
        finish(wait)
        yield build(*entry)
