"""Serves the page privately, and has a headless browser draw one picture in it."""

import asyncio
import base64
import shutil
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import uvicorn
from anyio import move_on_after
from anyio.from_thread import start_blocking_portal

from talweg.api.scenes import link
from talweg.core.errors import quoted
from talweg.core.limits import MAX_SCENE_BYTES
from talweg.scene import Scene
from talweg.server.app import create_app
from talweg.server.scheduler import Scheduler
from talweg.server.serve import address, listen

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Playwright knows where these are installed. On Windows and macOS that is not on PATH.
CHANNELS = ("chrome", "msedge")
# What the page opens on before it is handed the scene: there is next to nothing to compute.
_BLANK = {"surface": "saddle", "runs": []}
_CLOSING_SECONDS = 15
_NO_PLAYWRIGHT = 'Pictures and video need the "pictures" extra, which is Playwright. Run: pip install playwright'
_NO_BROWSER = (
    "Pictures and video need Chrome, Edge or Chromium, and none was found. "
    "Install one, or get one with: python -m playwright install chromium"
)
# Gives the letters that are drawn just as one that no font has: as an empty box.
_MISSING_LETTERS = """async (letters) => {
  const font = `24px ${getComputedStyle(document.body).fontFamily}`;
  await document.fonts.load(font, letters.join(""));
  const drawn = (letter) => {
    const context = Object.assign(new OffscreenCanvas(32, 32).getContext("2d"), { font });
    context.fillText(letter, 0, 24);
    return context.getImageData(0, 0, 32, 32).data.join();
  };
  return letters.filter((letter) => drawn(letter) === drawn("\\u{10FFFF}")).join("");
}"""
# A loop that can start the browser. The one that Jupyter makes the default on Windows cannot.
if sys.platform == "win32":
    _EventLoop = asyncio.ProactorEventLoop
else:
    _EventLoop = asyncio.SelectorEventLoop


class PictureError(OSError):
    """This machine could not draw the picture. The text says why."""


def draw(scene: Scene, settings: dict[str, Any], progress: Callable[[float], object]) -> bytes:
    if find_spec("playwright") is None:
        raise PictureError(_NO_PLAYWRIGHT)
    # In a thread of its own, because a notebook's thread already runs an event loop.
    with start_blocking_portal(backend_options={"loop_factory": _EventLoop}) as portal:
        return portal.call(_draw, scene, settings, progress)


async def _draw(scene: Scene, settings: dict[str, Any], progress: Callable[[float], object]) -> bytes:
    from playwright.async_api import Error, async_playwright

    opened = AsyncExitStack()
    try:
        playwright = await opened.enter_async_context(async_playwright())
        browser = await opened.enter_async_context(await _launch(playwright))
        url = await opened.enter_async_context(_private_server())
        page = await browser.new_page(viewport={"width": 1440, "height": 900})
        await page.expose_function("reportProgress", lambda share: progress(share) and None)
        await page.goto(link(_BLANK, url), timeout=0)
        if missing := await page.evaluate(_MISSING_LETTERS, _letters(scene, settings)):
            raise PictureError(f"This machine has no font for {quoted(missing)}. Install one, such as Noto Sans.")
        outcome = await page.evaluate(
            "([scene, settings]) => talwegPicture(JSON.parse(scene), settings, reportProgress)",
            [scene.model_dump_json(), settings],
        )
    except Error as error:
        raise PictureError(f"The browser could not draw the picture. {error.message}") from error
    finally:
        # Even after Ctrl-C, the server and the browser close in good order.
        with move_on_after(_CLOSING_SECONDS, shield=True):
            await opened.aclose()
    if "problem" in outcome:
        raise PictureError(outcome["problem"])
    return base64.b64decode(outcome["file"].partition(",")[2])


def _letters(scene: Scene, settings: dict[str, Any]) -> list[str]:
    """Those of the user's title, labels and notes."""
    labels = (run.label for run in scene.runs if settings["legend"] and not run.hidden)
    notes = (note.text for note in scene.view.notes)
    return sorted(set(filter(str.isalnum, "".join([settings["title"] or "", *labels, *notes]))))


async def _launch(playwright: "Playwright") -> "Browser":
    """The first that starts. Playwright's own download comes last, since it may lack the encoder for MP4."""
    from playwright.async_api import Error

    def found(*names: str) -> list[dict[str, Any]]:
        return [{"executable_path": path} for path in map(shutil.which, names) if path]

    channels: list[dict[str, Any]] = [{"channel": channel} for channel in CHANNELS]
    problems = []
    for choice in (*found(*BROWSERS), *channels, *found(playwright.chromium.executable_path)):
        try:
            # The flag allows 3D on a machine with no graphics card.
            return await playwright.chromium.launch(**choice, args=["--enable-unsafe-swiftshader"])
        except Error as error:
            if "is not found" not in error.message:
                problems.append(f"The browser could not start. {error.message}")
    raise PictureError(problems[0] if problems else _NO_BROWSER)


@asynccontextmanager
async def _private_server() -> AsyncIterator[str]:
    """In this process, so that it knows the same surfaces and shares what is compiled. It warms nothing up."""
    app = create_app()
    config = uvicorn.Config(
        app, lifespan="off", log_config=None, ws_per_message_deflate=False, ws_max_size=2 * MAX_SCENE_BYTES
    )
    server = uvicorn.Server(config)
    with listen("127.0.0.1", 0) as listener, closing(Scheduler()) as app.state.scheduler:
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield address(listener)
        finally:
            server.should_exit = True
            await serving
