"""A network as a recording opened from a file, and as a video."""

import pytest

from driver import ink
from network_page import MOONS, embedded, open_network, predictions, seek, with_view
from picture_readers import mp4_frames, picture
from talweg.api.scenes import problem_of
from talweg.export.package import Package
from talweg.export.page import scene_page


def opened(new_app, tmp_path, scene):
    file = tmp_path / "figure.html"
    file.write_text(scene_page(problem_of(scene)), encoding="utf-8")
    return open_network(new_app(offline=True), file.as_uri())


def test_a_recording_shows_what_the_live_page_does(new_app, server, tmp_path):
    runs = [*MOONS["runs"], {"optimizer": "sgd", "label": "Linear", "depth": 0}]
    parts = ("landscape", "predictions", "diagnostics", "view", "timeline", "chart")
    scene = embedded(with_view({**MOONS, "runs": runs}, diagnostics=True), *parts)
    live, recorded = open_network(new_app(), server.url, scene), opened(new_app, tmp_path, scene)
    seen = []
    for act in (
        lambda app: seek(app, 30),
        lambda app: app.page.get_by_label("Plane", exact=True).select_option("random"),
        lambda app: app.page.get_by_label("Line from").select_option(label="Linear"),
        lambda app: app.button("Show the landscape of Linear").click(),
    ):
        shots = []
        for app in (live, recorded):
            act(app)
            app.page.mouse.move(0, 0)
            app.page.evaluate("document.activeElement.blur()")
            shots.append(app.settle().pixels(app.page.locator(".network-views")))
        assert (abs(shots[0] - shots[1]) > 40).mean() < 1e-3
        assert all((shots[1] != earlier).any() for earlier in seen)
        seen.append(shots[1])
    assert recorded.page.locator(".notice").count() == 0


def test_a_recording_plays_and_hides_what_needs_the_server(new_app, tmp_path):
    app = opened(new_app, tmp_path, MOONS)
    assert [slider.get_attribute("aria-label") for slider in app.page.get_by_role("slider").all()] == ["Step"]
    assert app.handle.count() == app.button("Moons").count() == app.button("Add optimizer").count() == 0
    assert app.page.locator("details").count() == 0
    seek(app, 0)
    first = app.pixels(predictions(app))
    app.button("Play").click()
    app.page.wait_for_function("document.querySelector('[aria-label=Step]').valueAsNumber > 10")
    assert (app.pixels(predictions(app)) != first).any()


@pytest.mark.parametrize(
    ("parts", "jobs"),
    [(["predictions", "chart"], {"predictions"}), (["diagnostics:line"], {"line"}), ([], {"landscape"})],
)
def test_only_the_views_on_show_are_recorded(parts, jobs):
    assert set(Package(problem_of(embedded(MOONS, *parts))).contents["recordings"]) == {"paths", *jobs}


def test_a_recording_leaves_the_table_behind(new_app, tmp_path):
    columns = [
        {"name": name, "values": [row * step % 9 + 0.5 for row in range(30)]} for name, step in (("a", 1), ("b", 2))
    ]
    scene = embedded(
        {"network": {"table": {"columns": columns}, "hidden": []}, "steps": 20, "runs": ["sgd"]}, "predictions"
    )
    assert Package(problem_of(scene)).contents["description"]["scene"].network.table is None
    assert opened(new_app, tmp_path, scene).page.get_by_role("img", name="Fitted curves").is_visible()


def test_the_default_recording_is_under_3_mb():
    assert len(scene_page(problem_of({"network": "spirals"}), with_3d=True).encode()) < 3e6


def test_a_video_shows_the_boundaries_being_learnt(app):
    frames = mp4_frames(picture(app.page, "mp4", MOONS, step=200, seconds=0.2))
    first, last = (frames[at][300:470, :550] for at in (0, -1))
    assert len(ink(last, "#8060c8")) > 50
    # The ground takes on the classes' colours as the runs grow sure.
    assert (abs(first - last).max(axis=2) > 30).mean() > 0.1
