"""Optimizers in Python, in the page and in an exported one."""

import numpy as np
from playwright.sync_api import expect

import talweg
from driver import centre, eventually
from figures import ask, embedded, ready, show
from live_server import LiveServer
from talweg.core.files import replace_files

PLUGIN = """import talweg
from helper import scaled

def rule(w, dw, config{more}):
    return w - config["learning_rate"] * scaled({slope}), config

talweg.add_optimizer("mine", rule, lr={lr})
"""


def descent(w, dw, config):
    return w - config["learning_rate"] * dw, config


def test_it_drags_and_tunes_and_follows_its_file(new_app, tmp_path):
    def save(slope="dw * gain", lr=0.1, more=", gain=1.0"):
        replace_files({tmp_path / "mine.py": PLUGIN.format(slope=slope, lr=lr, more=more).encode()})

    def moves_by(share):
        """Two steps on ½‖θ‖², whose gradient is θ."""

        def check():
            state = ask(app.settle())
            assert np.allclose(
                state["runs"][0]["series"]["x"], state["scene"]["start"][0] * (1 - share) ** np.arange(3)
            )

        eventually(app.page, check)

    save()
    (helper := tmp_path / "helper.py").write_text("def scaled(slope): return 1 * slope")
    with LiveServer("--plugin", tmp_path / "mine.py") as server:
        app, scene = new_app(), {"surface": "bowl", "start": [1, 2], "steps": 2, "runs": ["sgd"]}
        app.open(server.url, embedded(scene))
        app.button("Add optimizer").click()
        app.frame.get_by_role("button", name="mine").click()
        expect(app.results.locator(".run")).to_have_count(2)
        app.results.get_by_role("button", name="Options of").first.click()
        app.button("Remove").click()
        expect(app.results.locator(".run")).to_have_count(1)
        app.drag(centre(app.handle), 60, 30)
        assert ask(app)["scene"]["start"] != [1, 2]
        moves_by(0.1)
        app.type_into("mine gain value", "2")
        moves_by(0.2)

        # What the user set stays, and the rest follows the file and its neighbour.
        save(lr=0.2)
        moves_by(0.4)
        replace_files({helper: b"def scaled(slope): return 2 * slope"})
        moves_by(0.8)

        save(slope="dw *")
        fault = app.page.locator(".notices .fault")
        expect(fault).to_contain_text("mine.py, line 5")
        app.type_into("mine gain value", "1")
        moves_by(0.4)
        late = new_app().open(server.url)
        expect(late.page.locator(".notices .fault")).to_contain_text("SyntaxError")

        save(slope="wd", more="")
        expect(app.results.locator(".fault")).to_contain_text("mine.py, line 5, in rule")
        expect(app.results).to_contain_text("failed, step 1")
        expect(app.page.locator(".notice.bad")).to_have_count(0)
        expect(app.frame.get_by_label("mine gain value")).to_have_count(0)

        # Undo goes back to before the drag, with the file as it is now.
        save(slope="dw", more="")
        moves_by(0.2)
        for _ in range(3):
            app.page.keyboard.press("Control+z")
            app.settle()
        eventually(app.page, lambda: np.testing.assert_equal(ask(app)["scene"]["start"], [1, 2]))
        moves_by(0.2)
        expect(app.page.locator(".notice.bad")).to_have_count(0)

        (tmp_path / "mine.py").write_text("")
        expect(app.results.locator(".run")).to_have_count(0)


def test_an_export_replays_it_and_keeps_the_others_live(new_app, tmp_path):
    app, runs = new_app(), [{"optimizer": descent, "lr": 0.05}, {"optimizer": "sgd", "lr": 0.05}]
    for problem, change in (
        ({"surface": "bowl"}, {"start": [0.5, 0.5]}),
        ({"surface": {"name": "quadratic", "params": {"n": 3}}}, {"start": [1, 2, 3]}),
        ({"network": {"dataset": "moons", "hidden": [4]}}, {"batch_size": 5}),
    ):
        scene = embedded(problem | {"steps": 20, "runs": runs})
        expected = talweg.run(scene).runs[0].loss
        ready(show(app, tmp_path, talweg.to_html(scene)))
        own, live = app.results.locator(".run").all()
        expect(own).to_contain_text("descent (recorded)")
        expect(own.get_by_role("slider")).to_have_count(0)
        expect(live).not_to_contain_text("recorded")
        for run in ask(app)["runs"]:
            np.testing.assert_allclose(run["series"]["loss"], expected, rtol=1e-4)
        assert ask(app, {"talweg": "change", "scene": change})["errors"] == []
        own, live = (run["series"]["loss"] for run in ask(app.settle())["runs"])
        np.testing.assert_allclose(own, expected, rtol=1e-6)
        assert not np.allclose(live, expected)
        expect(app.page.locator(".notice")).to_have_count(0)
