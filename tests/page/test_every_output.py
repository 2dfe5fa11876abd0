"""Every pair of a problem, a view and an output is drawn. A new problem or view is one line in its table."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pytest
from PIL import Image

import talweg
from driver import App, eventually, ink
from figures import show
from picture_readers import mismatch, mp4_frames, picture, png_pixels
from support import CASES

SIZE = {"width": 960, "height": 540}
# No plot uses these colours for anything else.
SHOWN, HIDDEN = {"First": "#ff00ff", "Second": "#00d000"}, {"Third": "#00ffff"}
STEPS, STEP = 20, 12


class Problem(NamedTuple):
    scene: dict
    # A view that needs one of these applies to it.
    has: str
    words: tuple[str, ...] = ()


class View(NamedTuple):
    view: dict
    needs: str = ""
    # What only this view writes, or is called.
    words: tuple[str, ...] = ()
    # What an embed must name to show it.
    parts: tuple[str, ...] = ()
    # The problem's words that it takes the place of.
    covers: tuple[str, ...] = ()


def mapping(name):
    return {"maps": {"show": name, "resolution": 8, "copies": 20}}


PROBLEMS = {
    "surface": Problem({"surface": "himmelblau", "start": [-1, 0.5], "noise": 1}, "plane"),
    "formula": Problem({"surface": {"formula": "x^2 + a*y^2 + sin(x)"}, "noise": 0.3}, "plane"),
    "minibatches": Problem({"surface": "line_fit", "batch_size": 2}, "plane", ("against the data",)),
    "network": Problem({"network": {"dataset": "moons", "hidden": [4], "size": 200}}, "layers", ("test rows",)),
    "table": Problem({"network": {"table": CASES / "tables/clean.csv", "hidden": [4]}}, "layers", ("test rows",)),
}
VIEWS = {
    "plain": View({}),
    "3d": View({"mode": "3d"}, words=("<WebGL>",)),
    "hypermap": View(mapping("hypermap"), words=("First at every setting",)),
    "basins": View(mapping("basins"), "plane", ("%",)),
    "cloud": View(mapping("cloud"), "plane", (" A ",)),
    "step": View({"inspect": 1}, "plane", ("The loss along the step",), covers=("against the data",)),
    "layers": View({"layers": ["critical", "field", "curvature"]}, "plane", ("eigenvalues",)),
    "diagnostics": View({"network": {"diagnostics": True}}, "layers", ("Sharpness", "layer 1"), ("diagnostics",)),
    "diagram": View(
        {"network": {"diagram": {"run": None, "links": "update"}}}, "layers", ("4 units", "thickest"), ("diagram",)
    ),
}
# Each output, and the one that it must look the same as. That one is checked along with it.
OUTPUTS = {"page": None, "offline": "embed", "video": "still"}
# A video blurs colours. A moved path differs by far more.
MOST_MISMATCH = {"offline": 16, "video": 40}

NOTE_WORDS = """{
    globalThis.written = new Set();
    const note = (kind, method, word) => {
        const real = kind.prototype[method];
        kind.prototype[method] = function (...given) {
            written.add(word ?? given[0]);
            return real.apply(this, given);
        };
    };
    for (const kind of [CanvasRenderingContext2D, OffscreenCanvasRenderingContext2D]) note(kind, "fillText");
    note(WebGLRenderingContext, "drawArrays", "<WebGL>");
}"""
READ_PLOTS = """() => [...document.querySelectorAll("canvas[role=img]")].map((canvas) =>
    [canvas.getBoundingClientRect().toJSON(), canvas.ariaLabel + canvas.previousElementSibling?.textContent])"""


def pairwise():
    """Few cells that between them hold every pair, chosen greedily."""
    cells = [cell for cell in product(PROBLEMS, VIEWS, OUTPUTS) if VIEWS[cell[1]].needs in ("", PROBLEMS[cell[0]].has)]
    pairs = {cell: {*combinations(enumerate(cell), 2)} for cell in cells}
    left = set().union(*pairs.values())
    while left:
        yield (best := max(cells, key=lambda cell: len(pairs[cell] & left)))
        left -= pairs[best]


def scene_of(problem, view, is_embedded):
    runs = [
        {"optimizer": optimizer, "label": label, "color": color, "hidden": label in HIDDEN}
        for optimizer, (label, color) in zip(("sgd", "adam", "sgd"), (SHOWN | HIDDEN).items(), strict=True)
    ]
    embed = {"parts": ["landscape", "predictions", "chart", "data", *view.parts]} if is_embedded else None
    return {**problem.scene, "steps": STEPS, "runs": runs, "view": {**view.view, "step": STEP, "embed": embed}}


class Studio:
    """Gives each output as a function that reads its pixels and its words."""

    def __init__(self, browser, url):
        self.url, self.apps = url, [App(browser.new_page(viewport=SIZE, offline=one)) for one in (False, True, False)]
        self.live, self.unplugged, self.painter = self.apps
        for app in self.apps:
            app.page.add_init_script(NOTE_WORDS)
        self.painter.open(url, {"surface": "saddle", "runs": []})

    def _plots_of(self, app):
        """Cards and sliders have the runs' colours too, so all but the plots is made white."""

        def read():
            plots = app.settle().frame.evaluate(READ_PLOTS)
            whole = png_pixels(app.page.screenshot(style="button, select { visibility: hidden }"))
            pixels = np.full_like(whole, 255)
            for box, _ in plots:
                rows, columns = (slice(round(box[a]), round(box[b])) for a, b in (("top", "bottom"), ("left", "right")))
                pixels[rows, columns] = whole[rows, columns]
            assert app.frame.get_by_role("status").last.inner_text() == ""
            return pixels, [*app.frame.evaluate("[...written]"), *(words for _, words in plots)]

        app.frame.locator("canvas[role=img]").first.wait_for()
        return read

    def page(self, scene, _):
        self.live.page.goto("about:blank")
        self.live.page.goto(talweg.link(scene, self.url, with_data=True))
        return self._plots_of(self.live)

    def embed(self, scene, _):
        host, link = self.live.page, talweg.link(scene, self.url, with_data=True)
        host.goto(self.url + "healthz")
        host.set_content(
            f'<iframe src="{link}" style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0">'
        )
        self.apps.append(App(host, host.locator("iframe").element_handle().content_frame()))
        return self._plots_of(self.apps[-1])

    def offline(self, scene, folder):
        return self._plots_of(show(self.unplugged, folder, talweg.to_html(scene, with_data=True)))

    def _picture(self, scene, kind, decode):
        self.painter.page.evaluate("written.clear()")
        given = talweg.load(scene).model_dump(mode="json")
        file = picture(self.painter.page, kind, given, step=STEP, seconds=0.1, title="", legend=False)
        drawn = decode(file), self.painter.page.evaluate("[...written]")
        return lambda: drawn

    def still(self, scene, _):
        return self._picture(scene, "png", png_pixels)

    def video(self, scene, _):
        def last_frame(file):
            first, *_, last = mp4_frames(file)
            assert mismatch(first, last) > 24, "nothing moves"
            return last

        return self._picture(scene, "mp4", last_frame)


@pytest.fixture(scope="module")
def studio(browser, server):
    yield (opened := Studio(browser, server.url))
    for app in opened.apps:
        app.page.context.close()
    assert [error for app in opened.apps for error in app.errors] == []


@pytest.mark.parametrize(("problem", "view", "output"), [*pairwise()])
def test_what_is_drawn(studio, problem, view, output, tmp_path):
    problem, view = PROBLEMS[problem], VIEWS[view]
    scene = scene_of(problem, view, is_embedded=output == "offline")
    readers = {name: getattr(studio, name)(scene, tmp_path) for name in (output, OUTPUTS[output]) if name}

    def check():
        drawn = {name: read() for name, read in readers.items()}
        for name, (pixels, _) in drawn.items():
            Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / f"{name}.png", compress_level=0)
        for name, (pixels, words) in drawn.items():
            text = " ".join(["", *words, ""])
            assert {word for word in (*problem.words, *view.words) if word not in text} <= {*view.covers}, name
            assert [word for word in (*HIDDEN, "NaN", "undefined") if word in text] == [], name
            inked = {label for label, color in (SHOWN | HIDDEN).items() if len(ink(pixels, color)) > 10}
            assert inked == {*SHOWN}, name
            assert (pixels.min(axis=2) < 248).mean() > 0.05, f"{name} has no ground under its paths"
        first, *twins = (pixels for pixels, _ in drawn.values())
        assert all(mismatch(first, twin) < MOST_MISMATCH[output] for twin in twins), f"see {tmp_path}"

    eventually(studio.live.page, check)
