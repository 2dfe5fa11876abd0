"""What the server does past its capacity, and when a page leaves or stops reading."""

import asyncio
import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from live_server import LiveServer, decode, request, send
from talweg.core.stream import SLOW, Stream
from talweg.jobs.declaration import job
from talweg.jobs.wire import encode
from talweg.server.capacity import Capacity
from talweg.server.scheduler import Scheduler
from talweg.server.session import JOBS, Session


def test_past_its_pages_the_server_says_so_and_the_page_gets_in_later(new_app):
    with LiveServer("--max-pages", 1) as server:
        app = new_app()
        with server.socket() as holder:
            request(holder, "describe", {"surface": "saddle"})
            with server.socket() as turned_away, pytest.raises(ConnectionClosed, match=r"1013.*busy"):
                turned_away.recv()
            app.page.goto(server.url)
            expect(app.page.get_by_role("status")).to_contain_text("busy")
        expect(app.results).to_contain_text("converged", timeout=120_000)


def test_the_page_asks_again_for_a_job_that_met_a_busy_server(new_app, server):
    app, refused = new_app(), []

    def intercept(page_side):
        server_side = page_side.connect_to_server()

        def forward(text):
            asked = json.loads(text)
            if asked["job"] == "paths" and not refused:
                refused.append(asked)
                return page_side.send(encode({"type": "busy", "job": "paths", "id": asked["id"]}))
            server_side.send(text)

        page_side.on_message(forward)

    app.page.route_web_socket("**/socket", intercept)
    assert "converged" in app.open(server.url).results.inner_text()
    assert refused


def in_its_own_loop(coroutine):
    """Playwright keeps a loop running in this thread."""
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, coroutine).result()


class Page:
    """The page's end of a socket, for a `Session` in this process."""

    def __init__(self, reads=True):
        self.events, self.received, self.reads = asyncio.Queue(), asyncio.Queue(), reads
        self.receive = self.events.get

    def ask(self, job):
        self.events.put_nowait({"type": "websocket.receive", "text": json.dumps({"id": 1, "job": job})})

    async def send_bytes(self, frame):
        await (self.received.put(decode(frame)[0]["type"]) if self.reads else asyncio.Future())


@pytest.fixture
def freed(monkeypatch):
    """Offers an endless slow job and a quick one. Is set once an endless job has been let go."""
    event = threading.Event()

    def endless() -> Stream[dict]:
        try:
            while True:
                yield SLOW
                time.sleep(0.01)
                yield {"type": "tile"}
        finally:
            event.set()

    def quick() -> Stream[dict]:
        yield {"type": "answer"}

    monkeypatch.setitem(JOBS, "endless", job("endless", "drag")(endless))
    monkeypatch.setitem(JOBS, "quick", job("quick", "drag")(quick))
    return event


@pytest.mark.parametrize("reads", [True, False], ids=["leaves", "stops reading"])
def test_a_page_that_has_gone_frees_its_work(freed, reads):
    async def visit():
        page, scheduler = Page(reads), Scheduler()
        session = asyncio.create_task(Session(page, scheduler, Capacity(unread_seconds=0.1)).serve())
        page.ask("endless")
        if reads:
            await page.received.get()
            page.events.put_nowait({"type": "websocket.disconnect"})
        await asyncio.wait_for(session, 30)
        assert scheduler.slow_queue_length == 0
        assert await asyncio.to_thread(freed.wait, 30)

    in_its_own_loop(visit())


def test_past_its_long_jobs_the_server_refuses_more_but_still_answers_drags(freed):
    async def visit():
        scheduler, pages = Scheduler(), [Page() for _ in range(12)]
        sessions = [asyncio.create_task(Session(page, scheduler, Capacity(slow_jobs=2)).serve()) for page in pages]
        for page in pages[1:]:
            page.ask("endless")
        answers = [await page.received.get() for page in pages[1:]]
        pages[0].ask("quick")
        assert await pages[0].received.get() == "answer"
        assert answers.count("tile") >= 2
        assert answers.count("busy") >= 5
        for session in sessions:
            session.cancel()

    in_its_own_loop(visit())


def test_a_request_past_the_size_limit_is_told_why(server):
    with server.socket() as socket:
        send(socket, 1, "paths", {"surface": " " * 5 * 2**20})
        assert "larger than 4 MB" in decode(socket.recv())[0]["remedy"]


def test_short_jobs_finish_in_turn_and_pass_a_long_one(monkeypatch):
    monkeypatch.setattr("talweg.server.scheduler._SLOW_THREADS", 1)
    monkeypatch.setattr("talweg.server.scheduler._TURN_SECONDS", 5)
    now, done = [0.0], []
    monkeypatch.setattr("talweg.server.scheduler.time", Mock(monotonic=lambda: now[0], thread_time=lambda: 0))

    def work(name, pieces, seconds):
        for _ in range(pieces):
            yield SLOW
            time.sleep(0.02)
            now[0] += seconds
            done.append(name)

    async def crowd():
        scheduler = Scheduler()

        async def follow(*job):
            return [piece async for piece in scheduler.slices(work(*job), str)]

        await asyncio.gather(follow("long", 4, 10), *(follow(name, 3, 0.1) for name in range(8)))

    in_its_own_loop(crowd())
    assert done[-1] == "long"
    assert done.index(7) > len(done) - 1 - done[::-1].index(0)
