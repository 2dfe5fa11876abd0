"""Has a headless browser draw one picture in the page. It loads no JAX, so the browser can start while that loads."""

import asyncio
import base64
import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import AsyncExitStack, contextmanager, suppress
from contextvars import ContextVar
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from talweg.core.errors import quoted

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

    from talweg.scene import Scene

FORMATS = ("png", "svg", "pdf", "gif", "mp4")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# Playwright knows where these are installed. On Windows and macOS that is not on PATH.
CHANNELS = ("chrome", "msedge")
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


class Order(NamedTuple):
    scene: "Scene"
    settings: dict[str, Any]
    progress: Callable[[float], object]


_started: ContextVar[Callable[[Order], bytes]] = ContextVar("started")


@contextmanager
def started_browser() -> Iterator[Callable[[Order], bytes]]:
    """Starts a browser in the background, unless an outer block has. Gives the function that has it draw, once."""
    if outer := _started.get(None):
        yield outer
        return
    if find_spec("playwright") is None:
        raise PictureError(_NO_PLAYWRIGHT)
    from anyio.from_thread import start_blocking_portal

    order: Future[Order | None] = Future()
    # In a thread of its own, because a notebook's thread already runs an event loop.
    with start_blocking_portal(backend_options={"loop_factory": _EventLoop}) as portal:
        drawn = portal.start_task_soon(_draw, order)

        def draw(given: Order) -> bytes:
            # The order is cancelled if the browser has already failed.
            with suppress(InvalidStateError):
                order.set_result(given)
            return drawn.result()

        token = _started.set(draw)
        try:
            yield draw
        finally:
            _started.reset(token)
            # Playwright makes a noise if it is stopped while it starts.
            with suppress(InvalidStateError):
                order.set_result(None)
                wait([drawn])


async def _draw(order: Future[Order | None]) -> bytes:
    from anyio import move_on_after
    from playwright.async_api import Error, async_playwright

    opened, asked = AsyncExitStack(), asyncio.wrap_future(order)
    try:
        playwright = await opened.enter_async_context(async_playwright())
        browser = await opened.enter_async_context(await _launch(playwright))
        opening = asyncio.create_task(browser.new_page(viewport={"width": 1440, "height": 900}))
        from talweg.api.picture_server import private_server

        url, page = await opened.enter_async_context(private_server(asked)), await opening
        await page.goto(f"{url}#pictures", timeout=0)
        if (given := await asked) is None:
            return b""
        scene, settings, progress = given
        await page.expose_function("reportProgress", lambda share: progress(share) and None)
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


def _letters(scene: "Scene", settings: dict[str, Any]) -> list[str]:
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
