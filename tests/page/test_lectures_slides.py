"""Figures in slides and course pages, with the real reveal.js."""

import re
import shutil
from html import escape
from pathlib import Path

import numpy as np
import pytest

import talweg
from driver import box_of, centre, ink
from figures import SMALL, SOLID, ask, assert_true_to_jax, embedded, exported, inside, show

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/deck"
FIGURE = '<iframe src="figure.html" width="800" height="500" {}></iframe>'
SLIDE = ".slides > .present iframe"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The example deck, built as its README says."""
    built = shutil.copytree(
        EXAMPLE, tmp_path_factory.mktemp("slides") / "deck", ignore=shutil.ignore_patterns("node_*")
    )
    shutil.copytree(ROOT / "frontend/node_modules/reveal.js/dist", built / "node_modules/reveal.js/dist")
    for scene in EXAMPLE.glob("[!p]*.json"):
        talweg.save(scene, built / f"{scene.stem}.html")
    (built / "figure.html").write_text(exported(SMALL), encoding="utf-8")
    return built


def deck_of(frames):
    slides = "".join(f"<section>{frame}</section>" for frame in frames)
    text = (EXAMPLE / "index.html").read_text(encoding="utf-8")
    body = f'<div class="reveal"><div class="slides">{slides}</div></div>'
    script = '<script src="node_modules/reveal.js/dist/reveal.js"></script><script>Reveal.initialize()</script>'
    return re.sub("<body>.*</body>", lambda _: body + script, text, flags=re.S)


def slide(host):
    return host.page.evaluate("Reveal.getIndices().h")


def go_to(host, index):
    host.page.wait_for_function("() => Reveal.isReady()")
    host.page.evaluate("(index) => { Reveal.configure({ transition: 'none' }); Reveal.slide(index) }", index)
    host.page.locator(SLIDE).wait_for()
    return inside(host, SLIDE)


def on_screen(app, locator):
    """The middle of an element, in the window's pixels, however its frame is scaled."""
    box = app.frame.frame_element().evaluate("(frame) => frame.getBoundingClientRect().toJSON()")
    own = locator.evaluate("(one) => ({ ...one.getBoundingClientRect().toJSON(), innerWidth })")
    middle = np.array([own["x"] + own["width"] / 2, own["y"] + own["height"] / 2])
    return np.array([box["x"], box["y"]]) + middle * box["width"] / own["innerWidth"]


def assert_drag_lands(app):
    start = on_screen(app, app.handle)
    app.drag(start, 70, 45)
    assert np.abs(on_screen(app, app.handle) - start - (70, 45)).max() <= 2


@pytest.mark.parametrize("style", ["transform: scale(1.5); transform-origin: 0 0", "zoom: 1.5", "zoom: 0.6"])
def test_a_drag_lands_in_a_scaled_slide(new_app, folder, style):
    assert_drag_lands(inside(show(new_app(), folder, f'<div style="{style}">{FIGURE.format("frameborder=0")}</div>')))


def test_a_figure_made_while_hidden_fills_its_frame(new_app, folder):
    host = show(new_app(), folder, f"<div hidden>{FIGURE.format('')}</div>")
    host.page.frames[1].locator(".landscape").wait_for(state="attached")
    host.page.evaluate("document.querySelector('div').hidden = false")
    app = inside(host)
    room, drawn = box_of(app.plot), box_of(app.frame.locator(".landscape .main-svg").first)
    assert room["width"] > 450
    assert drawn == pytest.approx(room, abs=1)
    assert len(ink(app.pixels(), "#0072b2")) > 100


@pytest.mark.parametrize("how", ["src", "srcdoc"])
def test_it_works_in_a_sandbox(new_app, folder, how):
    source = "figure.html" if how == "src" else escape(exported(SMALL))
    frame = f'<iframe sandbox="allow-scripts" {how}="{source}" width="800" height="500" frameborder="0"></iframe>'
    app = inside(show(new_app(offline=True), folder, frame))
    assert_drag_lands(app)
    assert_true_to_jax(ask(app))


@pytest.mark.parametrize("sandbox", ["", 'sandbox="allow-scripts"'])
def test_the_clicker_moves_one_slide_after_any_use(new_app, folder, sandbox):
    host = show(new_app(), folder, deck_of([FIGURE.format(sandbox), "two", "three"]))
    uses = [
        (lambda app: assert_drag_lands(app), "PageDown"),
        (
            lambda app: app.drag(on_screen(app, app.frame.get_by_label("SGD Learning rate", exact=True)), 9, 0),
            "PageDown",
        ),
        (lambda app: app.drag(on_screen(app, app.frame.get_by_label("Step", exact=True)), 9, 0), "ArrowRight"),
        (lambda app: app.frame.get_by_label("SGD Learning rate", exact=True).focus(), "PageDown"),
        (
            lambda app: host.page.mouse.click(*on_screen(app, app.frame.get_by_label("SGD Learning rate value"))),
            "PageDown",
        ),
    ]
    for use, key in uses:
        app = go_to(host, 0)
        use(app)
        before = ask(app)["scene"]
        host.page.keyboard.press(key)
        host.page.wait_for_function("() => Reveal.getIndices().h > 0")
        assert (ask(app)["scene"], slide(host)) == (before, 1)
        host.page.keyboard.press(key)
        host.page.wait_for_function("() => Reveal.getIndices().h === 2")


def test_the_example_deck_runs_with_no_network(new_app, folder):
    host, requests = new_app(offline=True), []
    host.page.on("request", lambda request: requests.append(request.url))
    host.page.goto((folder / "index.html").as_uri())
    assert_drag_lands(go_to(host, 1))
    app = go_to(host, 2)
    for momentum in (0.5, 0.9):
        host.page.keyboard.press("PageDown")
        assert ask(app)["scene"]["runs"][0]["momentum"] == momentum
    app = go_to(host, 3)
    app.frame.locator(".gl-container canvas").wait_for(state="attached")
    assert ask(app)["playing"]
    assert {url.partition(":")[0] for url in requests} <= {"file", "data"}


def test_twenty_figures_in_one_deck(new_app, folder):
    """All in 3D and all loaded at once, which is more WebGL contexts than a browser keeps."""
    (folder / "solid.html").write_text(exported(embedded(SOLID, parts=[])), encoding="utf-8")
    host, lost = new_app(viewport={"width": 480, "height": 360}), []
    host.page.on("console", lambda message: "Too many active WebGL" in message.text and lost.append(message.text))
    show(host, folder, deck_of(['<iframe src="solid.html"></iframe>'] * 20))
    for index in (*range(20), 0):
        app = go_to(host, index)
        app.frame.locator(".gl-container canvas").wait_for(state="attached")
    assert sum(frame.locator(".gl-container canvas").count() for frame in host.page.frames) <= 4
    assert lost == []
    app.handle.wait_for()
    assert len(ink(app.settle().pixels(host.page), "#0072b2")) > 10


def test_twelve_live_embeds_all_respond(new_app, server):
    host = new_app()
    link = talweg.link(embedded(SMALL, parts=[]), server.url)
    host.page.goto(server.url + "healthz")
    host.page.set_content(f'<iframe src="{link}" width="330" height="270"></iframe>' * 12)
    for index in range(12):
        app = inside(host, f"iframe >> nth={index}")
        app.drag(centre(app.handle), 5 + index, 10)
        state = ask(app)
        assert state["scene"]["start"] != SMALL["start"]
        assert_true_to_jax(state)
