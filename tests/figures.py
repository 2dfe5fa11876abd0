"""Exported figures, and the pages that hold them."""

import json
from functools import cache

import numpy as np

import talweg
from driver import App

RACE = {
    "surface": "himmelblau",
    "start": [-1, 0.5],
    "steps": 200,
    "runs": [{"optimizer": "momentum", "lr": 0.003}, {"optimizer": "newton"}, {"optimizer": "lbfgs"}],
}
SMALL = {"surface": "himmelblau", "start": [-1, 0.5], "steps": 200, "runs": [{"optimizer": "sgd", "lr": 0.003}]}
SOLID = {**SMALL, "view": {"mode": "3d"}}

# Sends commands as a host page would, and gives the last state and any errors.
ASK = """(target, commands) => new Promise((resolve) => {
    const errors = [];
    addEventListener("message", function hear({ source, data }) {
        if (source !== target) return;
        if (data.talweg === "error") errors.push(data.message);
        if (data.talweg !== "state") return;
        removeEventListener("message", hear);
        resolve(JSON.stringify({ ...data, errors }, (_, value) => ArrayBuffer.isView(value) ? [...value] : value));
    });
    for (const command of [...commands, { talweg: "get" }]) target.postMessage(command, "*");
})"""


def embedded(scene, **layout):
    return {**scene, "view": {**scene.get("view", {}), "embed": layout}}


@cache
def _exported(text):
    return talweg.to_html(text)


def exported(scene):
    return _exported(json.dumps(scene))


def show(app, folder, html, name="page.html"):
    """Open HTML from a file."""
    (folder / name).write_text(html, encoding="utf-8")
    app.page.goto((folder / name).as_uri())
    return app


def ready(app):
    app.plot.wait_for()
    return app.settle()


def inside(host, selector="iframe"):
    """The figure in one of a page's frames."""
    return ready(App(host.page, host.page.locator(selector).element_handle().content_frame()))


def ask(app, *commands):
    if app.frame is app.page:
        return json.loads(app.page.evaluate(f"(commands) => ({ASK})(window, commands)", list(commands)))
    script = f"(frame, commands) => ({ASK})(frame.contentWindow, commands)"
    return json.loads(app.frame.frame_element().evaluate(script, list(commands)))


def assert_true_to_jax(state):
    """The paths on show are those that JAX computes for the scene on show."""
    for shown, run in zip(state["runs"], talweg.run(state["scene"]).runs, strict=True):
        path = np.column_stack([shown["series"]["x"], shown["series"]["y"]])
        assert (shown["status"], path.shape) == (run.status, run.path.shape)
        np.testing.assert_allclose(path[:100], run.path[:100], atol=1e-7)
