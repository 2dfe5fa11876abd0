"""The whole app as a static site. What both engines must do is tried on both."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

import talweg
from driver import LAPTOP, App, BreakableSocket, DelayedSocket, centre, downloaded, saved
from figures import ask, assert_true_to_jax, ready, show
from live_server import LiveServer
from static_host import static_host
from talweg.api.scenes import problem_of
from talweg.core.errors import SceneError
from talweg.lessons.shelf import shelf
from talweg.site.contents import Selection
from talweg.site.folder import save_site
from talweg.site.single_file import page_with_pickers

LESSON = """# Our own

One step.

## A camel

Where does it end?

```scene
{"surface": "six_hump_camel", "runs": ["sgd"]}
```

In a minimum.
"""
SURFACES, OPTIMIZERS = ["rosenbrock", "six_hump_camel", "line_fit"], ["sgd", "momentum", "adam", "lbfgs"]
NETWORK = {"network": "moons", "steps": 200, "runs": ["adam", {"optimizer": "sgd", "lr": 0.3}]}
# Python's start, on a busy machine.
PATIENT = {"timeout": 180_000}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """It has the site under a path."""
    folder, lessons = tmp_path_factory.mktemp("host"), tmp_path_factory.mktemp("lessons")
    (lessons / "01-own.md").write_text(LESSON)
    own, problems = shelf(lessons)
    assert not problems
    save_site(folder / "course", Selection(SURFACES, OPTIMIZERS, ["moons"], own))
    with static_host(folder) as running:
        running.site = running.url + "course/"
        yield running


@pytest.fixture(scope="module")
def site(browser, host):
    """One page for all tests, so that Python starts once."""
    app = App(browser.new_page(viewport=LAPTOP, service_workers="block"))
    app.page.set_default_timeout(PATIENT["timeout"])
    asked = []
    app.page.context.on("request", lambda request: asked.append(request.url))
    yield app
    app.page.context.close()
    assert app.errors == []
    assert [url for url in asked if not url.startswith((host.site, "data:", "blob:"))] == []


@pytest.fixture(params=["site", "server"])
def opened(request):
    """Opens a scene behind either engine."""
    if request.param == "site":
        app, url = map(request.getfixturevalue, ("site", "host"))
        return lambda scene: app.open(url.site, scene)
    app, server = request.getfixturevalue("new_app")(), request.getfixturevalue("server")
    return lambda scene: app.open(server.url, scene)


def embedded(scene):
    return scene | {"view": {"embed": {}}}


def assert_as_python(app, scene, tolerance=1e-7):
    """The page fills the scene in as Python does, and its losses are JAX's."""
    state = ask(app, {"talweg": "set", "scene": scene})
    assert state["errors"] == []
    assert state["scene"] == talweg.load(embedded(scene)).model_dump(mode="json")
    for shown, run in zip(state["runs"], talweg.run(scene).runs, strict=True):
        assert shown["status"] == run.status
        np.testing.assert_allclose(shown["series"]["loss"][:20], run.loss[:20], rtol=tolerance, atol=1e-12)


def test_the_first_race_is_small_and_one_visit_is_enough(new_app, host):
    host.sent.clear()
    app = new_app().open(host.site)
    expect(app.results).to_contain_text("L-BFGS")
    first = host.sent[: next((at for at, (path, _) in enumerate(host.sent) if "service-worker" in path), None)]
    assert sum(size for _, size in first) < 1.5e6
    assert not [path for path, _ in first if "pyodide" in path]
    app.page.evaluate("navigator.serviceWorker.ready.then(() => {})")
    [python] = (host.folder / "course" / "data").glob("python-*.zip")
    host.is_down = True
    try:
        app.page.goto("about:blank")
        app.open(host.site, {"surface": "line_fit", "view": {"mode": "3d"}})
        assert app.scene().surface.name == "line_fit"
        assert app.page.evaluate("(name) => fetch(name).then((got) => got.ok)", f"data/{python.name}")
    finally:
        host.is_down = False


def test_a_student_picks_adds_drags_and_looks_inside(opened):
    app = opened({"surface": "rosenbrock"})
    app.button("Rosenbrock").click()
    app.page.get_by_role("button", name="Six-hump camel").click()
    assert app.scene() == talweg.load({"surface": "six_hump_camel"})
    app.button("Add optimizer").click()
    app.page.get_by_role("dialog").get_by_role("button", name="Adam").first.click()
    runs = ["sgd", "momentum", "adam", "lbfgs", "adam"]
    assert app.scene() == talweg.load({"surface": "six_hump_camel", "runs": runs})
    before = app.results.inner_text()
    app.drag(centre(app.handle), 60, 40)
    assert app.results.inner_text() != before
    app = opened({"surface": "rosenbrock", "view": {"inspect": 2, "step": 3, "layers": ["critical", "field"]}})
    expect(app.page.locator(".step-panel .katex").first).to_be_visible()
    expect(app.page.locator(".notice")).to_have_count(0)


def test_defaults_and_numbers_are_pythons(site, host):
    site.open(host.site, embedded({"surface": "rosenbrock"}))
    looks = [{"optimizer": "adam", "color": 2}, {"optimizer": "adam", "lr": 0.1, "start": [0, 1]}, "sgd"]
    assert_as_python(site, {"surface": {"name": "rosenbrock", "params": {"b": 10}}, "noise": 0.1, "runs": looks})
    assert_as_python(site, {"surface": "line_fit", "batch_size": 4, "runs": ["sgd"]})
    assert_as_python(site, NETWORK, 1e-3)
    assert not [worker for worker in site.page.workers if "python" in worker.url]


def test_python_reads_formulas_and_words_faults(site, host):
    site.open(host.site, embedded({"surface": "rosenbrock"}))
    typed = {"surface": {"formula": r"(x - 5)^2 + a\sin(y)"}, "runs": ["sgd"]}
    state = ask(site, {"talweg": "set", "scene": typed})
    assert (state["errors"], state["scene"]) == ([], talweg.load(embedded(typed)).model_dump(mode="json"))
    x, y = (np.array(state["runs"][0]["series"][axis]) for axis in "xy")
    steps = -state["scene"]["runs"][0]["lr"] * np.array([2 * (x - 5), np.cos(y)])
    np.testing.assert_allclose(np.diff([x, y]), steps[:, :-1], atol=1e-12)
    assert_as_python(site, {"surface": "Line fit", "runs": [{"optimizer": "SGD", "color": "teal"}]})
    for scene in (
        {"surface": {"formula": "x^2 +"}},
        {"surface": "rosenbrock", "runs": [{"optimizer": "sgd", "lr": -1}]},
    ):
        with pytest.raises(SceneError) as refusal:
            talweg.load(scene)
        assert ask(site, {"talweg": "set", "scene": scene})["errors"] == [str(refusal.value)]
    [error] = ask(site, {"talweg": "set", "scene": {"network": {"dataset": "moons", "hidden": [3, 5]}}})["errors"]
    assert "needs Talweg’s server" in error


@pytest.mark.parametrize("kind", ["basins", "hypermap", "cloud"])
def test_maps_are_drawn(site, host, kind):
    scene = {"surface": "six_hump_camel", "steps": 60, "noise": 0.01 * (kind == "cloud"), "runs": ["momentum"]}
    site.open(host.site, scene)
    plain = site.pixels(site.page.locator("main"))
    site.open(host.site, scene | {"view": {"maps": {"show": kind, "resolution": 16, "copies": 20}}})
    expect(site.page.locator(".notice, .bad")).to_have_count(0)
    assert (site.pixels(site.page.locator("main")) != plain).any(axis=2).mean() > 0.01


def test_share_gives_code_a_table_a_picture_and_a_live_file(site, host, new_app, tmp_path):
    scene = {"surface": "rosenbrock", "steps": 30, "runs": ["adam"]}
    site.open(host.site, scene).button("Fair race").click()
    expect(site.page.locator(".notice")).to_contain_text("The fair race needs Talweg’s server")
    assert saved(site) == talweg.load(scene).model_dump(mode="json")
    site.button("Share").click()
    expect(site.page.get_by_label("Python code")).to_have_value(re.compile("talweg.run"), **PATIENT)
    assert downloaded(site, "PNG").startswith(b"\x89PNG")
    last = downloaded(site, "CSV").decode().splitlines()[-1].split(",")
    assert float(last[5]) == pytest.approx(talweg.run(scene).runs[0].loss[-1])
    (file := tmp_path / "figure.html").write_bytes(downloaded(site, "Download HTML"))
    site.page.keyboard.press("Escape")
    [run] = ask(new_app().open(file.as_uri()), {"talweg": "change", "scene": {"start": [0, 1]}})["runs"]
    np.testing.assert_allclose(run["series"]["loss"], talweg.run(scene | {"start": [0, 1]}).runs[0].loss)


def test_a_served_page_carries_on_while_its_server_is_slow_or_gone(new_app, host):
    app = new_app(service_workers="block")
    delayed, breakable = DelayedSocket(app), BreakableSocket(app)

    def assert_drag_is_answered():
        before = app.results.inner_text()
        app.drag(centre(app.handle), 30, 20)
        assert app.results.inner_text() != before

    with LiveServer("--site", host.folder / "course") as server:
        app.open(server.url, {"surface": "rosenbrock", "runs": ["sgd"]})
        with delayed.held():
            assert_drag_is_answered()
        with breakable.cut():
            app.button("Add optimizer").click()
            app.page.get_by_role("dialog").get_by_role("button", name="Adam").first.click()
            expect(app.results).to_contain_text("Adam")
            assert_drag_is_answered()
        # Only the server lists this one.
        app.button("Rosenbrock").click()
        expect(app.button("Booth")).to_be_visible(**PATIENT)


def test_a_single_file_keeps_its_pickers(new_app, tmp_path):
    typed = embedded({"surface": {"formula": "x^2 + 3y^2"}, "runs": ["sgd"]})
    html = page_with_pickers(problem_of(typed), selection=Selection(SURFACES[:2], OPTIMIZERS, [], []))
    app = ready(show(new_app(), tmp_path, html))
    app.button("Add optimizer").click()
    app.page.get_by_role("dialog").get_by_role("button", name="Adam").first.click()
    expect(app.results).to_contain_text("Adam")
    app.button("Your formula").click()
    app.page.get_by_role("button", name="Six-hump camel").click()
    state = ask(app.settle())
    assert (state["scene"]["surface"]["name"], len(state["runs"])) == ("six_hump_camel", 2)
    assert_true_to_jax(state)


def test_a_courses_own_lesson_opens(site, host):
    site.open(host.site, {"surface": "rosenbrock"}).button("Lessons").click()
    site.page.get_by_text("Our own").click()
    expect(site.page.get_by_text("Where does it end?")).to_be_visible()
    site.plot.wait_for()
    expect(site.settle().page.locator(".notice")).to_have_count(0)


def test_a_courses_own_page_is_not_replaced(tmp_path):
    (tmp_path / "index.html").write_text("Ours")
    with pytest.raises(SceneError, match="not from an earlier export"):
        save_site(tmp_path, Selection([], [], [], []))
