"""Figures for a paper: notes and arrows, TeX, a run's own look, named shapes, and parts alone."""

import ctypes
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from pypdfium2 import raw

import talweg
from driver import centre, ink
from figures import ask, exported, ready, show
from picture_readers import mismatch, mp4_frames, pdf_pixels, picture, png_pixels
from talweg.api.pictures import SHAPES

BARE = {"title": "", "panels": False, "legend": False}
NOTE = {"text": r"$\nabla f = 0$ here", "at": [0, 4], "to": [3, 2]}
SCENE = {
    "surface": "himmelblau",
    "start": [-0.5, 0.5],
    "steps": 60,
    "runs": [
        {"optimizer": "sgd", "lr": 0.002, "color": "#ff00ff", "label": r"SGD, $\eta = \frac{1}{500}$"},
        {"optimizer": "sgd", "lr": 0.01},
    ],
    "view": {"notes": [NOTE]},
}
NETWORK = {"network": {"dataset": "moons", "hidden": [4]}, "steps": 60, "runs": ["sgd"]}


def texts(svg):
    return [one.text or "" for one in ElementTree.fromstring(svg).iterfind(".//{*}text") if not one.get("aria-hidden")]


def point_sizes(pdf):
    sizes = []
    for one in pypdfium2.PdfDocument(pdf)[0].get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        size, matrix = ctypes.c_float(), one.get_matrix()
        raw.FPDFTextObj_GetFontSize(one, size)
        sizes.append(size.value * np.hypot(matrix.c, matrix.d))
    return sizes


@pytest.mark.parametrize(("shape", "scene"), [*((name, SCENE) for name in SHAPES), ("paper-column", NETWORK)])
def test_a_named_shape_has_no_type_under_7_pt(page, shape, scene):
    sizes = point_sizes(picture(page, "pdf", scene, shape=shape, size=SHAPES[shape]["size"], textScale=0.5))
    assert len(sizes) > 20
    assert 7 <= min(sizes) < 8


def test_a_part_is_exported_alone(page):
    chart = texts(picture(page, "svg", SCENE, part="chart"))
    assert any(text.startswith("Loss") for text in chart)
    assert " here" not in chart
    assert " here" in texts(picture(page, "svg", SCENE, part="plot"))
    tiles = " ".join(texts(picture(page, "svg", NETWORK, part="predictions")))
    assert "Decision boundaries" in tiles
    assert "of variance" not in tiles
    with pytest.raises(RuntimeError, match="Use one of: plot, chart"):
        picture(page, "svg", SCENE, part="predictions")


def test_tex_is_typeset_alike_in_every_file_and_a_slip_stays_text(page):
    assert not any("$" in text for text in texts(picture(page, "svg", SCENE)))
    assert mismatch(png_pixels(picture(page, "png", SCENE)), pdf_pixels(picture(page, "pdf", SCENE))) < 36
    assert r"$\nosuch$ for $5" in texts(picture(page, "svg", SCENE, title=r"$\nosuch$ for $5"))


@pytest.mark.parametrize("mode", ["2d", "3d"])
def test_an_arrow_ends_at_its_point_in_a_still_and_a_video(page, mode):
    """A run that rests at the minimum marks where that is drawn."""
    resting = {**SCENE, "start": [0, 0], "steps": 200, "runs": [{**SCENE["runs"][0], "lr": 0.005, "label": " "}]}
    asked = {**BARE, "step": 200, "size": [640, 360]}
    bare, noted = ({**resting, "view": {"mode": mode, "notes": notes}} for notes in ([], [{**NOTE, "text": ""}]))
    before, after = (png_pixels(picture(page, "png", scene, **asked)) for scene in (bare, noted))
    arrow = np.argwhere((before - after).max(axis=2) > 60)[:, ::-1]
    path = ink(before, "#ff00ff")
    crowding = (np.abs(path[:, None] - path).max(axis=2) <= 3).sum(axis=1)
    assert np.hypot(*(arrow[arrow[:, 0].argmax()] - path[crowding == crowding.max()].mean(axis=0))) < 8
    if mode == "2d":
        frame = mp4_frames(picture(page, "mp4", noted, **asked, seconds=0.1))[0]
        assert frame[arrow[:, 1], arrow[:, 0]].mean() < before[arrow[:, 1], arrow[:, 0]].mean() - 50


def test_a_note_is_added_moved_undone_and_removed(new_app, server):
    app = new_app().open(server.url, {**SCENE, "view": {}})
    app.button("Add a note").click()
    app.page.keyboard.type("A $x^2$ <b>")
    app.page.keyboard.press("Enter")
    (added,) = app.scene().view.notes
    assert added.text == "A $x^2$ <b>"
    words, tip = app.page.get_by_test_id("note"), app.page.get_by_test_id("note-tip")
    app.drag(centre(tip), *(centre(app.handle) - centre(tip) + [0, -60]))
    app.drag(centre(words), -40, 0)
    scene = app.scene()
    assert scene.view.notes[0].to[0] == pytest.approx(-0.5, abs=0.03)
    assert (scene.view.notes[0].at[0] < added.at[0], scene.start) == (True, (-0.5, 0.5))
    words.click()
    app.button("Remove the note").click()
    assert app.scene().view.notes == []
    for expected in ([scene.view.notes[0]], None, [added], []):
        app.page.keyboard.press("Control+z")
        assert expected is None or app.scene().view.notes == expected


def test_names_looks_and_notes_stay_live_in_an_exported_page(new_app, tmp_path):
    app = ready(show(new_app(offline=True), tmp_path, exported(SCENE)))
    assert app.results.locator(".name .katex").count() == 1
    assert len(ink(app.pixels(), "#ff00ff")) > 100
    app.type_into("SGD, lr 0.01 Learning rate value", "0.005")
    app.button("Options of SGD, lr 0.005").click()
    app.page.get_by_label("Colour of SGD, lr 0.005").fill("#00ff00")
    solid = len(ink(app.settle().pixels(), "#00ff00"))
    app.button("dotted").click()
    assert 100 < len(ink(app.settle().pixels(), "#00ff00")) < solid
    app.page.get_by_test_id("note").click()
    app.button("Remove the note").click()
    scene = ask(app.settle())["scene"]
    assert (scene["runs"][1]["color"], scene["runs"][1]["dash"], scene["view"]["notes"]) == ("#00ff00", "dotted", [])
    assert [run.label for run in talweg.load(scene).runs] == [run["label"] for run in scene["runs"]]


def test_python_takes_a_shape_and_a_part(tmp_path):
    file = talweg.save(SCENE, tmp_path / "a.pdf", shape="paper-column", part="chart")
    assert pypdfium2.PdfDocument(file)[0].get_size() == pytest.approx((240, 240))
    assert min(point_sizes(file)) >= 7
    with pytest.raises(ValueError, match="Did you mean 'paper-column'"):
        talweg.save(SCENE, tmp_path / "a.pdf", shape="paper-colum")
