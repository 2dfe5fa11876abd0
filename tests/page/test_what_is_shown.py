"""All that is shown belongs to the scene and the step, and a picture borrows none of it."""

import json

import pytest
from playwright.sync_api import expect

import talweg
from driver import DelayedSocket, centre, downloaded, drop
from figures import SMALL, exported, ready, show
from network_page import MOONS, open_network, seek
from picture_readers import gif_frames, mismatch, mp4_frames
from support import command


def test_cards_follow_the_timeline_and_undo_leaves_it(new_app, server):
    app = new_app().open(server.url, {**SMALL, "runs": [{"optimizer": "sgd", "lr": 0.01}]})
    assert "converged" in app.results.inner_text()
    app.button("Hide SGD").click()
    seek(app, 3)
    app.button("Undo").click()
    x, y = talweg.run(app.scene()).runs[0].path[3]
    text = app.results.inner_text().replace("−", "-")
    assert "converged" not in text
    assert f"({x:.2f}, {y:.2f})" in text
    expect(app.page.get_by_text("step 3 / 200")).to_be_visible()


def test_neither_page_up_nor_a_picture_reveals_a_prediction(new_app, server):
    app = new_app().open(server.url, {**SMALL, "view": {"conceal": True}})
    app.button("Share").click()
    app.page.get_by_label("Video length").select_option("3 s")
    downloaded(app, "GIF")
    app.button("Close").click()
    app.button("Present").click()
    app.page.keyboard.press("PageUp")
    expect(app.settle().results.locator(".status")).to_have_text("?")


def test_videos_in_3d_with_the_step_view_open_from_the_page_and_the_command(new_app, server, tmp_path):
    # At this speed a video is at its shortest.
    scene = {**SMALL, "steps": 4, "view": {"mode": "3d", "inspect": 0, "step": 2, "speed": 10}}
    app = new_app(viewport={"width": 1000, "height": 640}).open(server.url, scene)
    app.button("Share").click()
    videos = [gif_frames(downloaded(app, "GIF"))]
    app.page.get_by_label("Shape").select_option("Paper, one column")
    videos.append(mp4_frames(downloaded(app, "MP4")))
    app.page.close()
    done = command("export", json.dumps(scene), "-o", tmp_path / "x.mp4", "--size", "640x360", "--seconds", "0.2")
    assert done.returncode == 0, done.stderr
    for first, *_, last in (*videos, mp4_frames((tmp_path / "x.mp4").read_bytes())):
        assert mismatch(first, last) > 24


def test_a_preview_that_waits_for_its_results_does_not_stall_the_page(new_app, server):
    link = DelayedSocket(app := new_app())
    app.open(server.url, SMALL).button("Share").click()
    with link.held("paths", where=lambda request: request.get("scene", {}).get("runs", [{}])[0].get("lr") == 0.002):
        app.page.get_by_role("group", name="Preview of the figure").get_by_label("SGD Learning rate value").fill(
            "0.002"
        )
        app.page.keyboard.press("Enter")
        app.page.goto(talweg.link(short := {**SMALL, "steps": 3}, server.url))
        loss = talweg.run(short).runs[0].loss[-1]
        expect(app.page.get_by_role("main").get_by_test_id("results")).to_contain_text(f"loss {loss:.3g}")
        assert link.waiting


def test_a_page_is_downloaded_after_its_mapped_surface_was_changed(new_app, server, tmp_path):
    maps = {"show": "hypermap", "resolution": 16, "axes": [{"option": "lr"}, {"option": "decay"}]}
    maps["run"] = [run.optimizer for run in talweg.load({"surface": "saddle"}).runs].index("rmsprop")
    app = new_app().open(server.url, {"surface": "saddle", "steps": 20, "view": {"maps": maps}})
    app.button("Saddle").click()
    app.page.get_by_role("dialog").get_by_role("button", name="Himmelblau").click()
    app.settle().button("Share").click()
    offline = ready(show(new_app(), tmp_path, downloaded(app, "Download HTML").decode()))
    expect(offline.page.get_by_role("img", name="at every setting")).to_be_visible()
    expect(offline.page.get_by_test_id("setting-handle")).to_be_visible()


def test_results_of_another_model_look_stale(new_app, server):
    link = DelayedSocket(app := new_app())
    open_network(app, server.url, MOONS).page.locator("summary", has_text="Model").click()
    activation, status = app.page.get_by_label("Activation", exact=True), app.results.locator(".status").first

    with link.held("paths"):
        activation.select_option("gelu")
        expect(activation).to_have_value("gelu")
        expect(status).to_have_text("…")
        expect(app.page.locator(".place").first).to_have_css("opacity", "0.4")
    expect(app.settle().page.locator("[data-stale=true]")).to_have_count(0)
    expect(status).to_have_text("finished")


def test_the_ground_of_another_function_looks_stale(new_app, server):
    link = DelayedSocket(app := new_app())
    for shown, picked in (("parabola", "Kink"), ("himmelblau", "Booth")):
        app.open(server.url, {"surface": shown, "runs": []}).page.locator(".picker").click()
        with link.held("curve", "grid"):
            app.page.get_by_role("dialog").get_by_role("button", name=picked, exact=True).click()
            expect(app.plot).to_have_css("opacity", "0.4")
        expect(app.settle().plot).to_have_css("opacity", "1")


def test_a_refused_column_is_not_shown_as_the_one_to_predict(new_app, server):
    app = open_network(new_app(), server.url, {**MOONS, "runs": ["sgd"]})
    drop(app, "\n".join(["height,notes,felled", *(f"{row % 7},remark {row},{row % 2}" for row in range(60))]).encode())
    app.page.get_by_label("Column to predict").select_option(label="notes")
    app.page.locator(".notice.bad").wait_for()
    expect(app.page.get_by_label("Column to predict").locator(":checked")).to_have_text("felled")


def test_a_networks_start_nudged_away_and_back_is_the_same_run(new_app, server):
    app = open_network(new_app(), server.url, MOONS)
    before = app.scene()
    app.handle.press("ArrowRight")
    assert app.scene() != before
    app.handle.press("ArrowLeft")
    assert app.scene() == before
    app.handle.press("ArrowUp")
    assert app.scene() != before
    app.page.reload()
    app.handle.press("ArrowDown")
    assert app.scene() == before


def test_the_ring_on_a_one_axis_map_is_at_the_mapped_runs_loss(new_app, server):
    def ring(runs, mapped):
        maps = {"show": "hypermap", "run": mapped, "resolution": 128, "axes": [{"option": "lr"}]}
        app = new_app().open(server.url, {**SMALL, "steps": 20, "runs": runs, "view": {"maps": maps}})
        return centre(app.settle().page.get_by_test_id("setting-handle"))

    slow, quick = ({"optimizer": "sgd", "lr": lr} for lr in (1e-4, 1e-2))
    assert ring([slow, quick], 1) == pytest.approx(ring([quick, slow], 0), abs=1)


def test_a_saved_basin_map_fills_its_panel_after_the_view_is_reset(new_app, tmp_path):
    view = {"window": [[-2, 0], [0, 2]], "maps": {"show": "basins", "resolution": 128}}
    app = ready(show(new_app(), tmp_path, exported({**SMALL, "view": view})))
    before = centre(app.handle)
    app.button("Reset the view").click()
    assert centre(app.settle().handle) == pytest.approx(before, abs=1)
