from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from pypdfium2 import raw

import talweg
from driver import ink
from picture_readers import BLUE, LABELS, ORANGE, SCENE, mismatch, pdf_pixels, picture, png_pixels

SVG = "{http://www.w3.org/2000/svg}"
BARE = {"title": "", "panels": False, "legend": False}
# What rasterizers, and a PDF's slightly lighter bold, may differ by. One lost letter differs by more.
ALIKE = 36


@pytest.fixture(scope="module")
def files(page):
    return {kind: picture(page, kind) for kind in ("png", "svg", "pdf")}


def shown(new_app, svg, size=(960, 540)):
    """A page that holds the SVG and can reach nothing."""
    app = new_app(viewport={"width": size[0], "height": size[1]}, offline=True)
    app.page.set_content('<body style="margin: 0">' + svg.decode().partition("?>")[2])
    app.page.evaluate("document.fonts.ready")
    return app


def test_the_three_painters_draw_the_same_picture(page, files, new_app):
    png = png_pixels(files["png"])
    assert png.shape == (540, 960, 3)
    app = shown(new_app, files["svg"])
    assert mismatch(png, app.pixels(app.page.locator("svg"))) < ALIKE
    assert app.page.evaluate("[...document.fonts].filter((face) => face.status === 'loaded').length") >= 2
    assert mismatch(png, pdf_pixels(files["pdf"])) < ALIKE
    clipped = {**SCENE, "runs": [{**SCENE["runs"][0], "label": LABELS[0][:-1]}, SCENE["runs"][1]]}
    assert mismatch(png, png_pixels(picture(page, "png", clipped))) > 1.5 * ALIKE


def test_an_svg_keeps_labels_as_text(files):
    root = ElementTree.fromstring(files["svg"])
    texts = [element.text for element in root.iter(SVG + "text") if not element.get("aria-hidden")]
    # At the head of each path, and in the legend.
    assert [texts.count(label) for label in LABELS] == [2, 2]
    assert {"Himmelblau", "step 60 of 60", "lr 0.002", "Loss of each run, by step"} <= set(texts)
    assert {element.tag.removeprefix(SVG) for element in root.iter()} == {
        "svg",
        "style",
        "g",
        "path",
        "clipPath",
        "text",
    }


def test_a_pdf_is_one_vector_page_whose_labels_can_be_searched(files):
    (sheet,) = pypdfium2.PdfDocument(files["pdf"])
    assert sheet.get_size() == pytest.approx((960 * 72 / 300, 540 * 72 / 300))
    objects = list(sheet.get_objects())
    assert {one.type for one in objects} == {raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_TEXT}
    fonts = [raw.FPDFTextObj_GetFont(one) for one in objects if one.type == raw.FPDF_PAGEOBJ_TEXT]
    assert all(raw.FPDFFont_GetIsEmbedded(font) == 1 for font in fonts)
    text = sheet.get_textpage().get_text_bounded()
    assert all(text.count(label) >= 2 for label in LABELS)


def test_characters_that_xml_forbids_do_not_break_the_file(page):
    svg = picture(page, "svg", title="a\x01b\nc ]]>")
    assert "a b c ]]>" in [element.text for element in ElementTree.fromstring(svg).iter(SVG + "text")]


def test_a_path_ends_where_python_says_by_the_pictures_own_ticks(page, new_app):
    size = (700, 700)
    app = shown(new_app, picture(page, "svg", size=size, step=40, **BARE), size)
    ticks = app.page.evaluate("""() => [...document.querySelectorAll("text")].map((text) => {
        const box = text.getBoundingClientRect();
        return [+text.textContent.replace("−", "-"), box.x + box.width / 2, box.y + box.height / 2];
    }).filter(([value]) => Number.isFinite(value))""")
    ticks = np.array(ticks)
    along, up = ticks[ticks[:, 2] > ticks[:, 2].max() - 1], ticks[ticks[:, 1] < 45]
    x, y = talweg.run(SCENE).runs[1].path[40]
    expected = [
        np.polyval(np.polyfit(along[:, 0], along[:, 1], 1), x),
        np.polyval(np.polyfit(up[:, 0], up[:, 2], 1), y),
    ]
    # The second run's marker is a square: the one patch of its colour that is solid.
    orange = ink(png_pixels(picture(page, "png", size=size, step=40, **BARE)), ORANGE)
    crowding = (np.abs(orange[:, None] - orange).max(axis=2) <= 4).sum(axis=1)
    assert orange[crowding == crowding.max()].mean(axis=0) + 0.5 == pytest.approx(expected, abs=2.5)


@pytest.mark.parametrize("size", [(1200, 300), (300, 1200)])
def test_the_surface_fills_a_picture_of_any_shape(page, size):
    pixels = png_pixels(picture(page, "png", size=size, **BARE))
    width, height = size
    ends = [pixels[height // 2, [70, width - 100]], pixels[[40, height - 90], width // 2]]
    # Far from the minima the ground is dark. Past the grid's edge it would be white.
    assert ends[width < height].max() < 225


def test_3d_has_its_surface_under_vector_paths(page):
    solid = {**SCENE, "view": {"mode": "3d"}}
    pdf = picture(page, "pdf", solid, theme="dark", **BARE)
    kinds = [one.type for one in pypdfium2.PdfDocument(pdf)[0].get_objects()]
    assert kinds.count(raw.FPDF_PAGEOBJ_IMAGE) == 1
    pixels = pdf_pixels(pdf)
    assert list(pixels[2, 2]) == [0x12, 0x17, 0x1D]
    assert len(ink(pixels, "#56b4e9")) > 100
    assert (np.abs(pixels - pixels[2, 2]).max(axis=2) > 8).mean() > 0.15


def test_hidden_runs_stay_out_and_concealed_ones_show(page):
    runs = [SCENE["runs"][0], {**SCENE["runs"][1], "hidden": True}]
    pixels = png_pixels(picture(page, "png", {**SCENE, "runs": runs, "view": {"conceal": True}}))
    assert len(ink(pixels[:480], BLUE)) > 300
    assert len(ink(pixels, ORANGE)) == 0


def test_an_embed_that_plays_by_itself_holds_still(page, files):
    playing = {**SCENE, "view": {"embed": {"autoplay": True, "loop": True, "theme": "dark"}, "speed": 50}}
    assert mismatch(png_pixels(picture(page, "png", playing)), png_pixels(files["png"])) < 4


def test_a_picture_with_no_room_for_its_plots_is_refused(page):
    with pytest.raises(RuntimeError, match="no room"):
        picture(page, "png", size=(800, 200), textScale=2.5, title="A long title " * 10)


def test_a_networks_views_come_along_with_their_small_print(page):
    scene = {"network": {"dataset": "moons", "hidden": [4]}, "steps": 60, "runs": ["sgd"]}
    root = ElementTree.fromstring(picture(page, "svg", scene))
    text = " | ".join(element.text for element in root.iter(SVG + "text"))
    accuracy = talweg.run(scene).runs[0].test_accuracy[-1]
    note = "with no penalty or dropout"
    for words in ("Moons, with a 2–4–1 network", "Decision boundaries", "of variance", f"{accuracy:.0%}", note):
        assert words in text
    # The one run's boundary, and the diagram's seven units.
    assert len(list(root.iter(SVG + "image"))) == 8
