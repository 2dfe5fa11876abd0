"""A network opened from a file, live or as a recording, and as a video."""

import re
from html import escape

import pytest

import talweg
from driver import App, centre, ink
from figures import embedded
from network_page import MOONS, open_network, predictions, seek, with_view
from picture_readers import mp4_frames, picture
from talweg.api.scenes import problem_of
from talweg.export.package import Package
from talweg.lessons.shelf import named_lessons
from talweg.problems.network import offline

LINEAR = {"optimizer": "sgd", "label": "Linear", "depth": 0}
PARTS = ["landscape", "predictions", "diagnostics", "view", "timeline", "chart"]
THREE_RUNS = embedded(with_view({**MOONS, "runs": [*MOONS["runs"], LINEAR]}, diagnostics=True), parts=PARTS)
COLUMNS = [{"name": name, "values": [row * n % 9 + 0.5 for row in range(30)]} for name, n in (("a", 1), ("b", 2))]
ON_A_TABLE = {"network": {"table": {"columns": COLUMNS}, "hidden": []}, "steps": 20, "runs": ["sgd"]}
LOOKS = (
    lambda app: seek(app, 30),
    lambda app: app.page.get_by_label("Plane", exact=True).select_option("random"),
    lambda app: app.page.get_by_label("Line from").select_option(label="Linear"),
    lambda app: app.button("Show the landscape of Linear").click(),
)


@pytest.fixture(scope="module")
def whole_page():
    return talweg.to_html(MOONS)


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(offline, "MAX_OFFLINE_PARAMETERS", 10)


def opened(new_app, tmp_path, html):
    file = tmp_path / "figure.html"
    file.write_text(html, encoding="utf-8")
    return open_network(new_app(offline=True), file.as_uri())


def assert_same_pictures(served, exported, acts):
    seen = []
    for act in acts:
        shots = []
        for app in (served, exported):
            act(app)
            app.page.mouse.move(0, 0)
            app.page.evaluate("document.activeElement.blur()")
            shots.append(app.settle().pixels(app.page.locator(".network-views")))
        assert (abs(shots[0] - shots[1]) > 40).mean() < 1e-3
        assert all((shots[1] != earlier).any() for earlier in seen)
        seen.append(shots[1])
    assert exported.page.locator(".notice").count() == 0


def test_a_file_retrains_as_the_server_does(new_app, server, tmp_path):
    scene = embedded(THREE_RUNS, parts=[*PARTS, "sliders", "runs", "settings"])
    served, exported = open_network(new_app(), server.url, scene), opened(new_app, tmp_path, talweg.to_html(scene))
    edits = (
        lambda app: app.frame.get_by_role("slider", name="Learning rate").first.press("PageDown"),
        lambda app: app.drag(centre(app.handle), 40, -30),
    )
    assert_same_pictures(served, exported, [*LOOKS[:2], *edits, *LOOKS[2:]])
    assert len(exported.page.workers) == 1


def test_a_recording_shows_what_the_server_does(new_app, server, tmp_path, low_limit):
    # A recording's plane cannot be widened to the shape of its plot, so the server is not asked to do that either.
    def without_shape(page_side):
        server_side = page_side.connect_to_server()
        page_side.on_message(lambda text: server_side.send(re.sub(r'"shape":[\d.]+', '"shape":null', text)))

    served = new_app()
    served.page.route_web_socket("**/socket", without_shape)
    open_network(served, server.url, THREE_RUNS)
    exported = opened(new_app, tmp_path, talweg.to_html(THREE_RUNS))
    # These take room from the plots.
    exported.page.add_style_tag(content="[data-testid=why-recorded] { display: none }")
    served.page.add_style_tag(content="[data-testid=start-handle] { display: none }")
    assert_same_pictures(served, exported, LOOKS)


@pytest.mark.parametrize("policy", ["", "worker-src 'none'", "script-src 'unsafe-inline'"])
def test_it_trains_in_a_sandboxed_frame_whatever_its_host_forbids(new_app, tmp_path, whole_page, policy):
    host = tmp_path / "host.html"
    host.write_text(
        f'''<meta http-equiv="Content-Security-Policy" content="{policy}">
        <iframe sandbox="allow-scripts" width="1300" height="800" srcdoc="{escape(whole_page)}"></iframe>''',
        encoding="utf-8",
    )
    page = new_app(offline=True).page
    page.goto(host.as_uri())
    app = App(page, page.frames[1])
    app.handle.wait_for()
    before = app.settle().results.all_inner_texts()
    app.drag(centre(app.handle), 60, -60)
    assert "accuracy" in "".join(before)
    assert app.results.all_inner_texts() != before
    assert not app.errors


def test_a_file_offers_what_it_can_compute_and_no_more(new_app, tmp_path, whole_page):
    app = opened(new_app, tmp_path, whole_page)
    app.page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    app.settle()
    for absent in (app.button("Moons"), app.button("Add optimizer"), app.page.get_by_test_id("why-recorded")):
        assert absent.count() == 0
    for label in ("Rows", "Hidden layers", "Activation"):
        assert app.page.get_by_label(label, exact=True).count() == 0
    for label, text in (("Seed", "3"), ("Batch size", "7"), ("Scale", "3")):
        before = app.results.all_inner_texts()
        app.page.get_by_label(f"{label} value", exact=True).first.fill(text)
        app.page.keyboard.press("Enter")
        assert app.settle().results.all_inner_texts() != before, label


def test_a_network_past_the_limit_is_a_recording_and_says_so(new_app, tmp_path, low_limit):
    app = opened(new_app, tmp_path, talweg.to_html(MOONS))
    assert "up to 10 parameters, and this network has 17" in app.page.get_by_test_id("why-recorded").inner_text()
    assert [slider.get_attribute("aria-label") for slider in app.page.get_by_role("slider").all()] == ["Step"]
    assert app.handle.count() == app.button("Moons").count() == app.button("Add optimizer").count() == 0
    assert app.page.locator("details").count() == 0
    seek(app, 0)
    first = app.pixels(predictions(app))
    app.button("Play").click()
    app.page.wait_for_function("() => document.querySelector('[aria-label=Step]').valueAsNumber > 10")
    assert (app.pixels(predictions(app)) != first).any()


def test_the_limits_leave_every_lesson_live():
    steps = [step.scene for lesson in named_lessons("all")[0] for step in lesson.steps]
    assert [problem.title for problem in map(problem_of, steps) if not problem.exported().runs_offline] == []
    assert "times the most training" in problem_of({"network": "digits", "steps": 50_000}).exported().why_recorded


@pytest.mark.parametrize(
    ("parts", "jobs"),
    [
        (["predictions", "chart"], {"predictions"}),
        (["diagnostics:line"], {"line"}),
        (["diagram"], {"diagram"}),
        ([], {"landscape"}),
    ],
)
def test_only_the_views_on_show_are_recorded(parts, jobs, low_limit):
    assert set(Package(problem_of(embedded(MOONS, parts=parts))).contents["recordings"]) == {"paths", *jobs}


def test_a_table_goes_into_the_file_only_if_that_is_ticked(new_app, server, tmp_path):
    app = open_network(new_app(), talweg.link(ON_A_TABLE, server.url, with_data=True))
    app.button("Share").click()
    for is_ticked in (False, True):
        app.page.get_by_label("Put my table in the file").set_checked(is_ticked)
        with app.page.expect_download() as download:
            app.button("Download HTML").click()
        exported = opened(new_app, tmp_path, download.value.path().read_text(encoding="utf-8"))
        assert exported.page.get_by_role("img", name="Fitted curves").is_visible()
        assert exported.page.get_by_test_id("why-recorded").count() == 1 - is_ticked
        assert exported.handle.count() == is_ticked
    contents = Package(problem_of(embedded(ON_A_TABLE, parts=["chart"]))).contents
    assert contents["description"]["scene"].network.table is None


def test_the_default_file_is_under_its_limit():
    assert len(talweg.to_html({"network": "spirals"}).encode()) < 1.3e6


def test_a_video_shows_the_boundaries_being_learnt(app):
    frames = mp4_frames(picture(app.page, "mp4", MOONS, step=200, seconds=0.2))
    first, last = (frames[at][300:470, :550] for at in (0, -1))
    assert len(ink(last, "#8060c8")) > 50
    # The ground takes on the classes' colours as the runs grow sure.
    assert (abs(first - last).max(axis=2) > 30).mean() > 0.1
