"""Many pages ask at once, over loopback, on a server whose likely programs are on disk."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any

import numpy as np
import psutil
from hall import RATE, SCENE
from timing import report
from websockets.asyncio.client import ClientConnection, connect

import talweg
from live_server import LiveServer, decode
from talweg.problems.network.padding import likely_networks

STUDENTS, DRAG_SECONDS = 30, 5
# As the page paces itself.
MOST_UNANSWERED, HOLD_SECONDS = 3, 0.25


async def answer(socket: ClientConnection, job: str, scene: Any, until: str, busy: list[str]) -> dict[str, Any]:
    """The first message of a type. A busy server is asked again, as the page does."""
    while True:
        await socket.send(json.dumps({"id": 0, "job": job, "scene": scene}))
        found: dict[str, Any] = {}
        while not found.keys() & {until, "busy"}:
            found = {message["type"]: message for message in decode(await socket.recv()) if message["job"] == job}
            assert "failure" not in found, found
        if until in found:
            return found[until]
        busy.append(job)
        await asyncio.sleep(0.75)


async def all_at_once(url: str, scenes: list[Any], until: str) -> tuple[list[float], int]:
    """Each student's wait, and the number of "busy" replies."""
    busy: list[str] = []

    async def student(socket: ClientConnection, scene: Any) -> float:
        described = await answer(socket, "describe", scene, "description", busy)
        await answer(socket, "paths", described["scene"], until, busy)
        return time.perf_counter() - began

    async with AsyncExitStack() as stack:
        sockets = [await stack.enter_async_context(connect(url, compression=None, max_size=None)) for _ in scenes]
        await asyncio.sleep(4)
        began = time.perf_counter()
        return await asyncio.gather(*map(student, sockets, scenes)), len(busy)


def formula(number: int) -> dict[str, Any]:
    wave = ("sin", "cos", "tanh")[number % 3]
    return {"surface": {"formula": f"(x - {wave}({1 + number / 50} y))^2 + y^{2 + 2 * (number % 2)} / {2 + number}"}}


def network(number: int) -> dict[str, Any]:
    random = np.random.default_rng(number)
    hidden = random.integers(2, 33, random.integers(1, 7)).tolist()
    return {"network": {"hidden": hidden, "activation": ("tanh", "relu", "sigmoid")[number % 3]}}


def crowd(server: LiveServer, what: str, scene: Callable[[int], Any], until: str, most: tuple[float, float]) -> None:
    url = server.url.replace("http", "ws") + "socket"
    # The class before this one left the programs on disk.
    for first in (0, STUDENTS):
        waits, busy = asyncio.run(all_at_once(url, [scene(first + number) for number in range(STUDENTS)], until))
    alone = asyncio.run(all_at_once(url, [scene(2 * STUDENTS)], until))[0][0]
    root = psutil.Process(server.process.pid)
    size = sum(process.memory_full_info().uss for process in (root, *root.children())) / 1e9
    median, last = np.median(waits), max(waits)
    figures = f"median {median:.2f} s, last {last:.2f} s ({last / alone:.0f}× one alone); {busy} busy; {size:.1f} GB"
    is_met = median < most[0] and last < most[1] and not busy and size < 1.5
    report(f"{STUDENTS} students each {what}", figures, f"{most[0]} s, {most[1]} s; none; 1.5 GB", is_met)


async def answers_a_second(url: str, pages: int) -> float:
    async def drag(socket: ClientConnection) -> None:
        unanswered: list[int] = []

        async def read() -> None:
            async for frame in socket:
                if (last := decode(frame)[-1])["type"] == "done":
                    unanswered[:] = [number for number in unanswered if number > last["id"]]
                    answers.append(time.perf_counter())

        reading, sent_at = asyncio.create_task(read()), 0.0
        for number in range(DRAG_SECONDS * RATE):
            await asyncio.sleep(began + number / RATE - time.perf_counter())
            if len(unanswered) < MOST_UNANSWERED or time.perf_counter() - sent_at > HOLD_SECONDS:
                unanswered.append(number)
                sent_at = time.perf_counter()
                await socket.send(f'{{"id":{number},"job":"paths","scene":{SCENE},"start":[{number / 100},1]}}}}')
        reading.cancel()

    answers: list[float] = []
    async with AsyncExitStack() as stack:
        opening = {"compression": None, "max_size": None, "max_queue": None}
        sockets = [await stack.enter_async_context(connect(url, **opening)) for _ in range(pages)]
        began = time.perf_counter()
        await asyncio.gather(*map(drag, sockets))
    return sum(began + 1 < at < began + DRAG_SECONDS for at in answers) / (DRAG_SECONDS - 1)


def overload(server: LiveServer) -> None:
    url = server.url.replace("http", "ws") + "socket"
    _, some, many = (asyncio.run(answers_a_second(url, pages)) for pages in (10, 100, 300))
    figures = f"{many:.0f} answers a second: {many / some:.0%} of what 100 pages get"
    report("300 pages drag at once", figures, "no fall (95%)", many >= 0.95 * some)


if __name__ == "__main__":
    with LiveServer() as live:
        crowd(live, "enter another formula: all paths", formula, "done", (1, 1))
        overload(live)
    # What idle time would have left on disk.
    for likely in likely_networks():
        talweg.run(likely)
    with LiveServer() as live:
        crowd(live, "choose another network: first curve", network, "path", (2, 6))
