"""A network in an exported page: its training against an object for each neuron, its drag, and its file's size."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from deno import find_deno_bin
from dragging import drag_rate
from exports import COUNT_RESULTS
from timing import report

import talweg
from driver import LAPTOP, App, chromium
from figures import embedded
from network_page import open_network
from talweg.api.scenes import problem_of
from talweg.export.package import Package
from talweg.problems.network.plan import plan_of
from talweg.problems.network.seeding import batches

SMALL = {"network": {"dataset": "spirals", "hidden": [8, 8]}, "batch_size": 32, "steps": 1000, "runs": ["adam"]}
WATCH_FRAMES = """() => {
    let last = performance.now();
    window.longestFrame = 0;
    requestAnimationFrame(function watch(now) {
        [window.longestFrame, last] = [Math.max(window.longestFrame, now - last), now];
        requestAnimationFrame(watch);
    });
}"""


def training() -> None:
    """Both train from the same weights on the same batches, in V8, and measure at the same steps."""
    problem = problem_of(embedded(SMALL, parts=["chart"]))
    scene, contents = problem.scene, Package(problem).contents
    plan = plan_of(scene, scene.runs[0])
    data = plan.data
    baseline = {
        "weights": [(layer["weight"], layer["bias"]) for layer in plan.config.model.split(plan.start)],
        "inputs": data.inputs[: data.size],
        "labels": data.raw_target,
        "train": data.train,
        "batches": batches(scene.seed, data.train, scene.batch_size, 0, scene.steps),
        "stops": plan.checkpoints,
    }
    given = {key: contents[key] for key in ("programs", "live")} | {"scene": scene.model_dump(), "baseline": baseline}
    command = [find_deno_bin(), "run", "--no-config", str(Path(__file__).with_name("offline_training.js"))]
    results = json.loads(subprocess.check_output(command, input=json.dumps(given, default=np.ndarray.tolist).encode()))
    np.testing.assert_allclose(results["page"]["loss"][:30], results["neurons"]["loss"][:30], rtol=1e-4)
    page, neurons = (np.median(results[name]["seconds"]) for name in ("page", "neurons"))
    figures = f"{page * 1e3:.0f} ms; an object for each neuron {neurons * 1e3:.0f} ms: {neurons / page:.1f}× as fast"
    report("One run in an exported page", figures, "2×", neurons >= 2 * page)


def dragging(folder: Path) -> None:
    talweg.save({**SMALL, "steps": 300, "runs": ["momentum", "adam"]}, file := folder / "two.html")
    with chromium() as browser:
        app = open_network(App(browser.new_page(viewport=LAPTOP)), file.as_uri())
        app.page.evaluate(COUNT_RESULTS)
        drag_rate(app)
        app.page.evaluate(WATCH_FRAMES)
        rate, longest = drag_rate(app), app.page.evaluate("longestFrame")
    report("Dragging two such runs × 300 steps there", f"{rate:.0f} new results a second", "10", rate >= 10)
    report("The longest display frame meanwhile", f"{longest:.0f} ms", "under 100 ms", longest < 100)


if __name__ == "__main__":
    training()
    with tempfile.TemporaryDirectory() as temporary:
        dragging(Path(temporary))
    size = len(talweg.to_html({"network": "spirals"}).encode()) / 1e6
    report("The default network's page", f"{size:.2f} MB", "under 1.3 MB", size < 1.3)
