"""Finding and starting a browser on Windows and macOS, with stand-ins for what those have."""

import asyncio
import shutil
import sys
from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.async_api import Error

from talweg.api import picture_browser


def launched(monkeypatch, outcomes):
    async def launch(args, channel):
        outcome = outcomes.get(channel, Error(f"Chromium distribution '{channel}' is not found at /nowhere"))
        if isinstance(outcome, Error):
            raise outcome
        return outcome

    monkeypatch.setattr(shutil, "which", lambda name: None)
    playwright = SimpleNamespace(chromium=SimpleNamespace(launch=launch, executable_path=""))
    with start_blocking_portal() as portal:
        return portal.call(picture_browser._launch, playwright)


def test_an_installed_edge_is_found_off_the_path(monkeypatch):
    assert launched(monkeypatch, {"msedge": "Edge"}) == "Edge"


def test_a_browser_that_will_not_start_is_not_called_missing(monkeypatch):
    with pytest.raises(OSError, match=r"could not start\. Blocked by policy"):
        launched(monkeypatch, {"chrome": Error("Blocked by policy")})


def test_a_process_starts_though_the_default_loop_cannot_start_one(monkeypatch):
    async def draw(*_):
        return await (await asyncio.create_subprocess_exec(sys.executable, "-c", "exit(7)")).wait()

    # As under Jupyter on Windows.
    limited = asyncio.selector_events.BaseSelectorEventLoop
    monkeypatch.setattr(asyncio.get_event_loop_policy(), "new_event_loop", limited)
    monkeypatch.setattr(picture_browser, "_draw", draw)
    with picture_browser.started_browser() as draw:
        assert draw(None) == 7
