"""The page as a whole: layout, accessibility, and where it may be loaded from."""

import pytest

from driver import LAPTOP, PHONE, PROJECTOR, App, assert_drag_is_answered, box_of, serious_findings


@pytest.mark.parametrize(("viewport", "scheme"), [(LAPTOP, "light"), (PROJECTOR, "dark"), (PHONE, "light")])
def test_it_fits_and_has_no_serious_accessibility_finding(new_app, server, viewport, scheme):
    app = new_app(viewport=viewport, color_scheme=scheme).open(server.url)
    assert app.page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
    assert (app.pixels().mean() > 128) == (scheme == "light")
    box = box_of(app.plot)
    assert box["width"] * box["height"] > (0.4 if viewport is PHONE else 0.6) * viewport["width"] * viewport["height"]
    app.button("Options of Adam").click()
    assert serious_findings(app.page) == []
    app.button("Rosenbrock").click()
    assert serious_findings(app.settle().page) == []


def test_it_asks_no_other_host_for_anything(new_app, server):
    app, asked = new_app(), []
    app.page.on("request", lambda request: asked.append(request.url))
    app.open(server.url).button("3D").click()
    app.page.locator(".gl-container canvas").wait_for(state="attached")
    app.page.goto(server.url + "docs")
    app.page.get_by_text("/api/run").wait_for()
    assert [url for url in asked if not url.startswith((server.url, "data:"))] == []


def test_it_works_in_another_sites_iframe(new_app, server, tmp_path):
    (tmp_path / "course.html").write_text(f'<iframe src="{server.url}" width="1200" height="700"></iframe>')
    page = new_app().page
    page.goto((tmp_path / "course.html").as_uri())
    app = App(page, page.frames[1])
    app.handle.wait_for()
    assert_drag_is_answered(app.settle(), 80, 80)
