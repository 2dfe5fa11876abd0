"""What a network's plots say, where several share the screen."""

import pytest

from driver import KEEP_WRITING, box_of, ink, written
from figures import embedded
from network_page import MOONS, open_network


def test_scores_are_worded_alike_and_a_concealed_chart_makes_up_no_numbers(new_app, server):
    runs = [{"optimizer": "sgd", "label": "A"}, {"optimizer": "adam", "label": "Adam, with a much longer name"}]
    app = new_app()
    app.page.add_init_script(KEEP_WRITING)
    open_network(app, server.url, embedded({**MOONS, "runs": runs}, parts=["predictions", "chart", "timeline"]))
    wordings = []
    for width in (900, 420, 340):
        app.page.set_viewport_size({"width": width, "height": 600})
        wordings.append({text.rstrip("0123456789%") for text, *_ in written(app, ".predictions") if text.endswith("%")})
    assert [len(forms) for forms in wordings] == [1, 1, 1]
    assert app.page.locator(".chart .ytick").count() > 1
    app.page.evaluate("postMessage({ talweg: 'change', scene: { view: { conceal: true } } })")
    assert app.settle().page.locator(".chart .ytick").count() == 0
    assert "?" in [text for text, *_ in written(app, ".chart")]


def test_each_of_several_classes_has_its_own_colour_in_the_diagram(new_app, server):
    scene = {"network": {"dataset": "blobs", "hidden": []}, "steps": 100, "runs": ["adam"]}
    app = open_network(new_app(), server.url, embedded(scene, parts=["diagram"]))
    # The third class's teal, at the opacity of a unit's picture.
    assert len(ink(app.pixels(app.page.locator(".diagram .plot")), "#5dbbbe")) > 200


def test_a_histogram_gives_its_shares_under_the_pointer(new_app, server):
    app = new_app()
    app.page.add_init_script(KEEP_WRITING)
    open_network(app, server.url, embedded({**MOONS, "runs": ["adam"]}, parts=["diagnostics:activations"]))
    box, shares = box_of(app.page.locator(".plot")), {}
    for x in range(0, int(box["width"]), 30):
        app.page.mouse.move(box["x"] + x, box["y"] + box["height"] / 2)
        app.page.evaluate("new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)))")
        match app.page.locator(".plot > canvas").evaluate("(canvas) => canvas.written.map(([text]) => text)"):
            case [*_, place, "", "Adam", share]:
                shares[place] = float(share.rstrip("%"))
    assert all(place.startswith("layer 1, ") for place in shares)
    assert sum(shares.values()) == pytest.approx(100, abs=2)
