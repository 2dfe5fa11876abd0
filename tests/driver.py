"""Drives the real page in a real browser."""

import io
import json
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import talweg

LAPTOP, PROJECTOR, PHONE = ({"width": w, "height": h} for w, h in ((1440, 900), (1920, 1080), (390, 844)))
# Long enough for a compile on a busy machine. Only a test that fails waits for all of it.
PATIENCE_SECONDS = 60
expect.set_options(timeout=1000 * PATIENCE_SECONDS)


# Keeps the page's short timers that are still due: a pause in typing, the next write of the address, a redraw.
KEEP_TIMERS = """{
    const [start, stop] = [setTimeout, clearTimeout];
    globalThis.timersDue ??= new Set();
    globalThis.setTimeout = (act, delay = 0, ...given) => {
        const timer = start(() => (timersDue.delete(timer), act(...given)), delay);
        if (delay < 500) timersDue.add(timer);
        return timer;
    };
    globalThis.clearTimeout = (timer) => (timersDue.delete(timer), stop(timer));
}"""


@contextmanager
def chromium(*flags):
    """The Chromium on PATH, or else the one that Playwright installed. The bare shell opens pages faster."""
    path = next(filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--enable-unsafe-swiftshader", *flags])
        yield browser
        browser.close()


class App:
    """A Talweg page. `frame` is the page itself, or the iframe that holds it.

    Give `wait_for_function` a function: the page's security policy forbids polling a bare expression.
    """

    def __init__(self, page, frame=None):
        self.page, self.frame, self.errors = page, frame or page, []
        page.set_default_timeout(2000 * PATIENCE_SECONDS)
        page.add_init_script(KEEP_TIMERS)
        page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))
        self.handle = self.frame.get_by_test_id("start-handle")
        self.results = self.frame.get_by_test_id("results")
        self.plot = self.frame.locator(".landscape > canvas").first

    def open(self, url, scene=None):
        self.page.goto(talweg.link(scene, url) if scene else url)
        self.plot.wait_for()
        return self.settle()

    def settle(self):
        """Wait until nothing has been pending for a few frames. A figure that plays may never run out of timers."""
        self.frame.evaluate("""async () => {
            for (let quiet = 0, waited = 0; quiet < 10; quiet++) {
                await new Promise(requestAnimationFrame);
                if (document.querySelector("[data-testid=busy]")?.dataset.busy !== "false") quiet = 0;
                else if (globalThis.timersDue?.size && waited++ < 120) quiet = Math.min(quiet, 6);
            }
        }""")
        return self

    def scene(self):
        """The scene in the address bar."""
        self.settle()
        return talweg.load(self.frame.evaluate("location.href"))

    def button(self, name):
        return self.frame.get_by_role("button", name=name, exact=True)

    def type_into(self, label, text):
        self.frame.get_by_label(label, exact=True).fill(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def press_and_move(self, start, dx, dy, steps=8):
        """Begin a drag, and leave the button down."""
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(start[0] + dx, start[1] + dy, steps=steps)
        self.settle()

    def drag(self, start, dx, dy):
        self.press_and_move(start, dx, dy)
        self.page.mouse.up()
        self.settle()

    def pixels(self, locator=None):
        """A screenshot as [row, column, RGB]. It is taken again if the page replaces the element meanwhile."""
        shot = eventually(self.page, (locator or self.plot).screenshot)
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")).astype(int)


class Fingers:
    """Touches that go through the browser's own gesture handling, so that they can scroll."""

    def __init__(self, app):
        self.app, self.session = app, app.page.context.new_cdp_session(app.page)

    def touch(self, *frames):
        """Each frame has the place of every finger."""
        for kind, places in zip(["Start", *["Move"] * (len(frames) - 1), "End"], [*frames, []], strict=True):
            if kind == "End":
                # At rest before it lifts, so that nothing is flung.
                self.app.settle()
            points = [{"x": float(x), "y": float(y), "id": finger} for finger, (x, y) in enumerate(places)]
            self.session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        self.app.settle()

    def swipe(self, start, by, apart=None):
        """With a second finger, if it is given how far to the left of the first."""
        fingers = np.array([start] if apart is None else [start, start - [apart, 0]])
        self.touch(*(fingers + share * by for share in np.linspace(0, 1, 9)))


class DelayedSocket:
    """Stands between a page and its server, and can hold requests back."""

    def __init__(self, app):
        self.holding, self.waiting = None, []
        app.page.route_web_socket("**/socket", self._connect)

    def _connect(self, page_side):
        self.server = page_side.connect_to_server()
        page_side.on_message(self._forward)

    def _forward(self, text):
        is_held = self.holding is not None and self.holding(json.loads(text))
        (self.waiting.append if is_held else self.server.send)(text)

    @contextmanager
    def held(self, *jobs, where=lambda request: True):
        """Hold these jobs' requests, or all, until the block ends."""
        self.holding = lambda request: (not jobs or request["job"] in jobs) and where(request)
        yield
        self.holding = None
        while self.waiting:
            self.server.send(self.waiting.pop(0))


class BreakableSocket:
    """Lets a page lose its server, and find it again."""

    def __init__(self, app):
        self.page = app.page
        self.page.add_init_script("""globalThis.WebSocket = class extends WebSocket {
            constructor(url) {
                super(url);
                WebSocket.newest = this;
                if (WebSocket.isCut) this.close();
            }
        }""")

    @contextmanager
    def cut(self):
        banner = self.page.get_by_text("The server is not answering")
        self.page.evaluate("WebSocket.isCut = true, WebSocket.newest.close()")
        banner.wait_for()
        yield
        self.page.evaluate("WebSocket.isCut = false")
        banner.wait_for(state="detached")


def eventually(page, check):
    """Retry until a check passes. A page caught in mid-change may break it in any way, not only by an assertion."""
    began = time.monotonic()
    while True:
        try:
            return check()
        except Exception:
            if (waited := time.monotonic() - began) > PATIENCE_SECONDS:
                raise
            page.wait_for_timeout(50 + 250 * waited)


def drop(app, contents, name="trees.csv"):
    app.page.evaluate(
        """([bytes, name]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
        }""",
        [list(contents), name],
    )


def downloaded(app, button):
    with app.page.expect_download() as download:
        app.button(button).click()
    return download.value.path().read_bytes()


def saved(app):
    return json.loads(downloaded(app.settle(), "Save the scene as a file"))


def box_of(locator):
    """Its place on the page. It is measured again if the page replaces the element meanwhile."""
    return eventually(locator.page, lambda: dict(locator.bounding_box()))


def centre(locator):
    box = box_of(locator)
    return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])


def assert_drag_is_answered(app, dx=30, dy=20):
    before = app.results.inner_text()
    app.drag(centre(app.handle), dx, dy)
    assert app.results.inner_text() != before


def ink(pixels, color):
    """The (x, y) of every pixel near a colour such as "#0072b2"."""
    return np.argwhere(np.abs(pixels - list(bytes.fromhex(color[1:]))).max(axis=2) < 32)[:, ::-1]


def serious_findings(page):
    """What axe-core rates serious or critical."""
    page.evaluate((Path(__file__).parents[1] / "frontend/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    violations = page.evaluate("axe.run()")["violations"]
    serious = [found for found in violations if found["impact"] in ("serious", "critical")]
    return [(found["id"], node["html"]) for found in serious for node in found["nodes"]]


# Keeps on each canvas the text that was last written on it.
KEEP_WRITING = """{
    const { fillText, clearRect } = CanvasRenderingContext2D.prototype;
    Object.assign(CanvasRenderingContext2D.prototype, {
        clearRect(...box) {
            this.canvas.written = [];
            clearRect.apply(this, box);
        },
        fillText(text, x, y) {
            const matrix = new DOMMatrix().scale(1 / devicePixelRatio).multiply(this.getTransform());
            const [at, ink] = [matrix.transformPoint({ x, y }), this.measureText(text)];
            const corners = [x - ink.actualBoundingBoxLeft, x + ink.actualBoundingBoxRight].flatMap((x) =>
                [-ink.actualBoundingBoxAscent, ink.actualBoundingBoxDescent].map((down) =>
                    matrix.transformPoint({ x, y: y + down })));
            const size = parseFloat(this.font.match(/[0-9.]+px/)) * Math.hypot(matrix.a, matrix.b);
            this.canvas.written?.push([text, at.x, at.y, corners, size]);
            fillText.call(this, text, x, y);
        },
    });
}"""


def written(app, plot=".landscape"):
    """(text, x, y) on the page, for all that is painted on a plot. The page needs `KEEP_WRITING` as an init script."""
    return (
        app.settle()
        .frame.locator(f"{plot} canvas:not([hidden])")
        .evaluate_all("""(all) => all.flatMap((canvas) => {
        const { left, top } = canvas.getBoundingClientRect();
        return (canvas.written ?? []).map(([text, x, y]) => [text, left + x, top + y]);
    })""")
    )
