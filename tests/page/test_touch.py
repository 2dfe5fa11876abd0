"""Real touch events: a vertical swipe scrolls whatever it starts on, and a sideways one works the control."""

import numpy as np
import pytest

import talweg
from driver import Fingers, box_of, centre
from figures import SMALL, ask, embedded, inside

UP, RIGHT = np.array([3, -70]), np.array([45, 2])


@pytest.fixture
def phone(new_app):
    return new_app(viewport={"width": 390, "height": 720}, has_touch=True, is_mobile=True)


def along(slider, share):
    box = box_of(slider)
    return np.array([box["x"] + share * box["width"], box["y"] + box["height"] / 2])


def test_in_the_app(phone, server):
    app, fingers = phone.open(server.url), Fingers(phone)
    workbench, scene = app.page.locator(".workbench"), app.scene()
    rate, step = (app.page.get_by_role("slider", name=name, exact=True) for name in ("SGD Learning rate", "Step"))

    def scroll_to(top):
        return workbench.evaluate("(it, top) => [it.scrollTop, it.scrollTop = top][0]", top)

    for start in (along(rate, 0.1), centre(rate), along(step, 0.3), centre(app.plot) + 60):
        fingers.swipe(start, UP)
        assert scroll_to(0) > 30
    scroll_to(9999)
    chart, bottom = centre(app.settle().page.locator(".chart")), scroll_to(9999)
    fingers.swipe(chart, -UP)
    assert scroll_to(9999) < bottom - 30
    assert app.scene() == scene
    assert step.input_value() == "1000"

    fingers.swipe(chart, RIGHT)
    assert 400 < int(step.input_value()) < 900
    scroll_to(0)
    fingers.touch([along(rate, 0.1)])
    tapped = app.scene().runs[0].options["lr"]
    assert tapped < scene.runs[0].options["lr"]
    fingers.swipe(along(rate, 0.1), RIGHT)
    assert app.scene().runs[0].options["lr"] > 10 * tapped
    app.button("Undo").tap()
    assert app.scene().runs[0].options["lr"] == tapped
    fingers.swipe(centre(app.plot) + 60, RIGHT)
    assert app.scene().view.window[0][0] < -2.2


def test_a_swipe_on_an_embed_scrolls_its_host(phone, server):
    link = talweg.link(embedded(SMALL, parts=["timeline"]), server.url)
    phone.page.goto(server.url + "healthz")
    phone.page.set_content(
        f'<meta name="viewport" content="width=device-width"><iframe src="{link}" width="360" height="420"></iframe>'
        '<div style="height: 3000px"></div>'
    )
    app = inside(phone)
    fingers = Fingers(app)
    fingers.swipe(centre(app.plot) + 60, UP)
    assert phone.page.evaluate("scrollY") > 30
    assert ask(app)["scene"]["view"]["window"] is None
    scrolled, start = phone.page.evaluate("scrollY"), centre(app.handle)
    fingers.swipe(centre(app.plot) + 60, UP, apart=40)
    assert phone.page.evaluate("scrollY") == scrolled
    assert (centre(app.handle) - start)[1] == pytest.approx(UP[1], abs=8)


def test_the_zoom_buttons_leave_their_corner_to_the_start(phone, server):
    app, fingers = phone.open(server.url), Fingers(phone)
    corner = centre(app.button("Zoom in"))
    fingers.swipe(centre(app.handle), corner - centre(app.handle))
    assert np.abs(centre(app.handle) - corner).max() < 3
    assert centre(app.button("Zoom in"))[1] > corner[1] + 40
    fingers.swipe(corner, np.array([-100, 100]))
    assert np.abs(centre(app.handle) - corner - [-100, 100]).max() < 3
    assert (centre(app.button("Zoom in")) == corner).all()
