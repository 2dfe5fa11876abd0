"""Each feature through each interface, on scenes that nothing was tuned to."""

import json
import math
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import httpx
from playwright.sync_api import Browser
from timing import median_seconds

import talweg
from driver import LAPTOP, App, chromium
from live_server import LiveServer, request
from static_host import static_host
from talweg.site.contents import Selection
from talweg.site.folder import save_site

SURFACE = {"surface": "six_hump_camel", "steps": 300, "runs": ["nesterov", "rmsprop", "bfgs"]}
FORMULA = {"surface": {"formula": "log(1 + (x^2 - y)^2) + cos(2y) / 3"}, "steps": 300, "runs": ["sgd", "adam"]}
NETWORK = {"network": {"dataset": "circles", "hidden": [12, 12]}, "steps": 300, "runs": ["momentum", "adam"]}
CURVE = {"surface": {"formula": "x^4 / 4 - sin(3x)"}, "steps": 300, "runs": ["momentum", "adam"]}
SUM = r"\sum_{i=1}^{n} (i x_i^2 + \cos(x_i))"
MANY = {"surface": {"formula": SUM}, "start": [1.5] * 37, "steps": 300, "runs": ["nesterov", "adam"]}
RECORDED = {"path": [[math.cos(step / 9), 1 - step / 200] for step in range(300)], "label": "Ours"}
PLUGIN = Path(__file__).parent / "baselines" / "own_rule.py"
# A new seed each time, so that no cache of results answers.
SEEDS = count()


class Feature(NamedTuple):
    title: str
    scene: dict[str, Any]
    # Its name in Python and on the command line, and as a job.
    name: str = "run"
    job: str = "paths"
    map_shown: str = "none"
    # False if it needs the server.
    is_on_site: bool = True


FEATURES = (
    Feature("Three paths", SURFACE),
    Feature("Two paths on a typed formula", FORMULA),
    Feature("Two paths on a typed curve", CURVE),
    Feature("Two paths in 37 dimensions", MANY),
    Feature("A recorded path beside a live one", {**SURFACE, "runs": [RECORDED, "adam"]}),
    Feature("A NumPy optimizer", {**SURFACE, "runs": ["own_rule"]}, is_on_site=False),
    Feature("An exercise", {**SURFACE, "goal": {"loss": -1, "within": 200}}),
    Feature("Two networks", NETWORK),
    Feature("An ensemble of three", {**NETWORK, "runs": [{"optimizer": "adam", "ensemble": 3}]}, is_on_site=False),
    Feature("Three basin maps, 256²", SURFACE, "basins", "basins", "basins"),
    Feature("A hyperparameter map, 256²", SURFACE, "hypermap", "hypermap", "hypermap"),
    Feature("Three clouds of 300", {**SURFACE, "noise": 0.3}, "cloud", "cloud", "cloud"),
    Feature("A fair race of three", SURFACE, "tune", "tune", is_on_site=False),
)


def once(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def row(feature: Feature, server: LiveServer, site: str, browser: Browser) -> list[str]:
    def scene(**changes: Any) -> dict[str, Any]:
        return {**feature.scene, "seed": next(SEEDS), **changes}

    def over_socket() -> None:
        assert request(socket, feature.job, scene())[-1]["type"] == "done"

    def in_page(url: str) -> None:
        app = App(browser.new_page(viewport=LAPTOP, service_workers="block"))
        app.page.goto(talweg.link(scene(view={"maps": {"show": feature.map_shown, "resolution": 256}}), url))
        app.results.wait_for()
        if feature.name == "tune":
            app.button("Fair race").click()
        assert not (notices := app.settle().page.locator(".notice.bad").all_inner_texts()), notices
        app.page.close()

    call = getattr(talweg, feature.name)
    cold, warm = once(lambda: call(scene())), median_seconds(lambda: call(scene()), 5)
    large = median_seconds(lambda: call(scene(steps=3000)), 2)
    with server.socket() as socket, httpx.Client(base_url=server.url, timeout=None) as client:
        streamed = median_seconds(over_socket, 5)
        posted = median_seconds(lambda: client.post("api/run", json=scene()), 5) if feature.name == "run" else None
    page = median_seconds(lambda: in_page(server.url), 1)
    hosted = once(lambda: in_page(site)) if feature.is_on_site else None
    exported = median_seconds(lambda: talweg.to_html(scene()), 1) if feature.name == "run" else None
    arguments = [sys.executable, "-m", "talweg", feature.name, json.dumps(scene()), "--plugin", PLUGIN]
    command = once(lambda: subprocess.run(arguments, capture_output=True, check=True))
    ratios = [f"{seconds / warm:.1f}×" if seconds else "" for seconds in (large, streamed, posted)]
    waits = [f"{seconds:.1f} s" if seconds else "" for seconds in (cold, page, hosted, exported, command)]
    return [feature.title, f"{warm * 1e3:.3g} ms", *ratios, *waits]


def main(folder: Path) -> None:
    optimizers = ["sgd", "momentum", "nesterov", "rmsprop", "adam", "bfgs", "lbfgs"]
    save_site(
        folder,
        Selection(["six_hump_camel"], optimizers, ["circles"], [], [(16, 16)], ["parabola", "chained_rosenbrock"]),
    )
    runpy.run_path(str(PLUGIN))
    talweg.run({"surface": "bowl", "runs": ["sgd"]})
    print("\n| Feature | Python, warm | 10× the steps | Socket | HTTP ", end="")
    print("| First call | Page load | Site load | Export | Command |")
    print("|---" * 10 + "|")
    with LiveServer("--plugin", PLUGIN) as server, static_host(folder) as host, chromium() as browser:
        with server.socket() as socket:
            request(socket, "catalogue")
        for feature in FEATURES:
            print("|", " | ".join(row(feature, server, host.url, browser)), "|", flush=True)
    print()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
