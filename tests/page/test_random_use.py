"""After any actions, the screen is that of a fresh page on the same address, and what the user set is still there."""

import numpy as np
from PIL import Image

import talweg
from driver import drop, eventually
from picture_readers import mismatch
from random_user import ACTIONS, TABLE, RandomUser

SCREEN = {"width": 1100, "height": 720}
SHARED = {"steps": 30, "runs": ["sgd", "adam"], "view": {"maps": {"resolution": 8, "copies": 20}}}
SCENES = {"surface": {"surface": "himmelblau", **SHARED}, "network": {"network": "moons", **SHARED}}
# What the suite has time for. With `--seeds`, every action has its turn.
USUAL = ["type_a_rate", "drag_the_start", "undo", "change_the_problem", "choose_a_map", "switch_3d", "conceal", "seek"]
USUAL += ["lose_the_server", "reload"]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("kind", SCENES)
    metafunc.parametrize(
        "seed", metafunc.config.getoption("seeds").split(",") if metafunc.config.getoption("seeds") else [None]
    )


def screen(app):
    """What is read and what is drawn, with no trace of the pointer, the focus or scrolling."""
    app.page.mouse.move(0, 0)
    app.page.evaluate("""() => {
        document.activeElement.blur();
        for (const part of document.querySelectorAll("*")) if (part.scrollTop) part.scrollTop = 0;
    }""")
    main = app.settle().page.get_by_role("main")
    return (main.aria_snapshot() + app.page.get_by_role("status").last.inner_text()).splitlines(), app.pixels(main)


def open_afresh(fresh, user):
    fresh.page.goto("about:blank")
    fresh.page.goto(user.page.evaluate("location.href"))
    if user.values.get("network.dataset") == "table":
        fresh.page.get_by_text("This scene needs its data").wait_for()
        drop(fresh, TABLE.encode())
    fresh.results.wait_for()
    # An address never gives a prediction away.
    if user.revealed:
        fresh.page.get_by_label("Step", exact=True).fill(str(user.revealed))


def test_random_use(new_app, server, kind, seed, tmp_path):
    user, fresh = RandomUser(new_app(viewport=SCREEN), f"{kind} {seed}"), new_app(viewport=SCREEN)
    fresh.page.add_init_script("location.origin === 'null' || sessionStorage.clear()")
    for one in sorted(SCENES, key=lambda one: one == kind):
        user.open(talweg.link(SCENES[one], server.url))

    def screens_agree():
        (words, pixels), (fresh_words, fresh_pixels) = screen(user.app), screen(fresh)
        if words != fresh_words or not np.array_equal(pixels, fresh_pixels):
            Image.fromarray(np.vstack([pixels, fresh_pixels]).astype(np.uint8)).save(tmp_path / "screens.png")
            assert words == fresh_words
            # Two pages may set the same text a pixel apart.
            assert mismatch(pixels, fresh_pixels) < 32, f"see {tmp_path}"
            assert np.abs(pixels - fresh_pixels).mean() < 0.4, f"see {tmp_path}"

    names = [*ACTIONS] if seed else USUAL
    waiting = user.random.sample(names, len(names))
    # An action that is not on offer waits for a later one.
    while name := next(filter(user.act, waiting), None):
        waiting.remove(name)
        if user.kind != kind:
            waiting.insert(0, "change_the_tab")
        # 3D is slow to draw with no graphics card.
        elif user.values["view.mode"] == "3d" and "switch_3d" not in waiting:
            waiting.insert(1, "switch_3d")
        open_afresh(fresh, user)
        eventually(user.page, screens_agree)
    assert len(waiting) < len(names) / 4
