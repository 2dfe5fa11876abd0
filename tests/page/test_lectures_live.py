"""Embeds, the Share dialog and presenting, on the live server."""

import pytest
from playwright.sync_api import expect

import talweg
from driver import centre, ink, serious_findings
from figures import SMALL, ask, assert_true_to_jax, embedded, inside, ready, show


def test_an_embed_shows_what_its_author_picked(new_app, server):
    scene = embedded(SMALL, parts=["option:lr", "option:noise"], caption="Mind <i>the</i> gap", theme="dark")
    app = new_app().open(server.url, scene)
    sliders = [slider.get_attribute("aria-label") for slider in app.page.get_by_role("slider").all()]
    assert sliders == ["SGD Learning rate", "Gradient noise"]
    assert app.page.locator(".masthead, .timeline, .formula, .chart").count() == 0
    assert app.page.locator(".caption").inner_text() == "Mind <i>the</i> gap"
    assert app.pixels().mean() < 100
    assert serious_findings(app.page) == []
    app.button("Open in the full app").click()
    assert app.button("Share").is_visible()
    assert app.scene().view.embed is None


def test_a_misspelt_part_is_named(new_app, server):
    app = new_app().open(server.url, embedded(SMALL, parts=["chart", "timline"]))
    assert "unknown part “timline”" in app.page.locator(".notice").inner_text()
    assert app.page.locator(".chart").is_visible()


@pytest.mark.parametrize("loop", [False, True])
def test_autoplay_waits_until_it_is_seen(new_app, server, loop):
    scene = embedded(SMALL, autoplay=True, loop=loop)
    host = new_app()
    host.page.goto(server.url + "healthz")
    frame = f'<iframe src="{talweg.link(scene, server.url)}" width="800" height="500"></iframe>'
    host.page.set_content(f'<div style="height: 3000px"></div>{frame}')
    app = inside(host)
    assert not ask(app)["playing"]
    host.page.locator("iframe").scroll_into_view_if_needed()
    app.button("Pause").wait_for()
    assert ask(app)["step"] < 200
    ask(app, {"talweg": "seek", "step": 199}, {"talweg": "play"})
    app.frame.get_by_text("step 199 /").wait_for(state="hidden")
    assert ask(app.settle())["playing"] == loop


def test_a_host_sets_plays_and_seeks(new_app, server):
    app = new_app().open(server.url, embedded(SMALL, caption="Kept"))
    state = ask(app, {"talweg": "set", "scene": {"surface": "booth", "runs": ["sgd"]}}, {"talweg": "seek", "step": 9})
    assert (state["scene"]["surface"]["name"], state["step"], state["playing"]) == ("booth", 9, False)
    assert state["scene"]["view"]["embed"]["caption"] == "Kept"
    assert_true_to_jax(state)
    assert ask(app, {"talweg": "play"})["playing"]
    bad = [
        {"talweg": "change", "scene": {"runs": [{"lr": -1}]}},
        {"talweg": "seek"},
        {"talweg": "set"},
        {"talweg": "x"},
    ]
    after = ask(app, {"talweg": "pause"}, *bad)
    assert [error.partition(":")[0] for error in after["errors"]] == ["runs[0].lr", "step", "scene", "talweg"]
    # Only the timeline has moved.
    after["scene"]["view"]["step"] = state["scene"]["view"]["step"]
    assert (after["scene"], after["playing"]) == (state["scene"], False)


def test_share_previews_copies_and_downloads(new_app, server, tmp_path):
    app = new_app(permissions=["clipboard-read"]).open(server.url, SMALL)
    app.drag(centre(app.handle), 30, 30)
    scene, caption = app.scene(), 'A "quoted" <caption>'
    app.button("Share").click()
    preview = app.page.locator(".preview")
    app.page.get_by_role("checkbox", name="Chart", exact=True).check()
    app.page.get_by_label("Caption", exact=True).fill(caption)
    preview.get_by_text(caption).wait_for()
    assert preview.locator(".chart").is_visible()
    assert serious_findings(app.page) == []

    def copied(button):
        app.button(button).click()
        return app.page.evaluate("navigator.clipboard.readText()")

    assert talweg.load(copied("Copy link")) == scene
    figure = talweg.load(copied("Copy figure link"))
    assert (figure.start, figure.view.embed.caption) == (scene.start, caption)
    names = {}
    exec(copied("Copy as Python"), names)
    assert names["result"].scene == scene
    snippet = copied("Copy iframe")
    with app.page.expect_download() as download:
        app.button("Download HTML").click()
    offline = ready(show(new_app(offline=True), tmp_path, download.value.path().read_text(encoding="utf-8")))
    assert talweg.load(ask(offline)["scene"]) == figure
    assert inside(show(new_app(), tmp_path, snippet)).frame.get_by_text(caption).count()


def test_presenting_is_large_and_works_by_keys(new_app, server):
    app = new_app().open(server.url, SMALL)

    def size():
        return app.page.evaluate("parseFloat(getComputedStyle(document.body).fontSize)")

    def press(*keys):
        for key in keys:
            app.page.keyboard.press(key)
        return app.settle().page.locator(".timeline .step").inner_text()

    small, thin = size(), len(ink(app.pixels(), "#0072b2"))
    app.button("Present").click()
    assert size() >= 1.35 * small
    assert len(ink(app.settle().pixels(), "#0072b2")) > 1.3 * thin
    assert app.page.locator(".masthead").count() == 0
    assert app.page.get_by_role("slider").count() == 1
    press("s")
    assert app.page.get_by_role("slider").count() == 2
    assert press("Home", "ArrowRight", "Shift+ArrowRight") == "step 11 / 200"
    press("PageDown")
    assert app.button("Pause").is_visible()
    assert press("End", "1") == "step 200 / 200"
    assert app.scene().runs[0].hidden
    press("Escape")
    assert (size(), app.button("Share").is_visible()) == (small, True)


def test_share_offers_only_what_the_file_will_have(new_app, server, tmp_path):
    app = new_app().open(server.url, {**SMALL, "runs": [*SMALL["runs"], "lbfgs"]})
    app.button("Share").click()
    preview = app.page.locator(".preview")
    preview.locator(".landscape").wait_for()
    for tick in app.page.get_by_role("group", name="Parts to show").get_by_role("checkbox").all():
        tick.check()
    assert not app.page.get_by_role("checkbox", name="Fair race").is_visible()
    with app.page.expect_download() as download:
        app.settle().button("Download HTML").click()
    file = ready(show(new_app(offline=True), tmp_path, download.value.path().read_text(encoding="utf-8")))

    def controls(figure):
        return figure.locator("button, input, select").evaluate_all(
            "all => all.map((one) => one.ariaLabel ?? one.innerText)"
        )

    figures = app.page.locator("main"), preview, file.page.locator(".figure")
    for figure in figures:
        figure.get_by_label("Options of SGD").dispatch_event("click")
        figure.locator(".unfolded").wait_for()
    in_app, previewed, in_file = map(controls, figures)
    assert previewed == in_file
    assert "L-BFGS Step size" in in_file
    assert {"Add optimizer", "Duplicate", "Edit the formula"} <= {*map(str.strip, in_app)} - {*map(str.strip, in_file)}


def test_a_concealed_figure_can_be_played_whatever_its_parts(new_app, server):
    app = new_app().open(server.url, {**SMALL, "view": {"conceal": True, "embed": {"parts": []}}})
    hidden = len(ink(app.pixels(), "#0072b2"))
    app.button("Play").click()
    app.page.get_by_role("slider", name="Step").fill("200")
    assert len(ink(app.settle().pixels(), "#0072b2")) > hidden + 100


def test_a_thirteenth_run_is_not_offered(new_app, server):
    app = new_app().open(server.url, {**SMALL, "runs": [{"optimizer": "sgd", "label": f"R{n}"} for n in range(12)]})
    app.button("Options of R0").click()
    offers = app.button("Add optimizer").or_(app.button("Duplicate"))
    assert offers.count() == 0
    app.button("Remove").click()
    app.settle().button("Options of R1").click()
    assert offers.count() == 2


def test_share_offers_only_the_parts_that_the_scene_has(new_app, server):
    app, titles = new_app(), {"Terrain layers", "Model and data", "Inside a step", "Map choices"}
    for scene, lacking in (
        ({"surface": "line_fit"}, set()),
        ({"surface": "rosenbrock"}, {"Model and data"}),
        ({"surface": "parabola"}, {"Model and data", "Terrain layers"}),
        ({"network": {}}, titles - {"Map choices"}),
    ):
        app.open(server.url, {**scene, "runs": ["sgd"], "steps": 20}).button("Share").click()
        for title in titles:
            tick = app.page.locator(".embed-choices").get_by_label(title, exact=True)
            expect(tick).to_have_count(int(title not in lacking))
        app.page.keyboard.press("Escape")
