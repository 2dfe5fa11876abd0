"""A new formula: the wait for its first path, fast typing, memory, and dragging with every layer on.

An argument sets how many formulas the memory is measured over.
"""

import json
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import torch
from dragging import SIX, counting_app, drag_rate
from paths import torch_loops
from playwright.sync_api import Browser
from timing import median_seconds, no_programs_on_disk, report
from websockets.sync.client import ClientConnection

from driver import LAPTOP, App, chromium
from live_server import LiveServer, decode, request, send
from talweg.formula import FormulaError, parse

EVERY_LAYER = ["critical", "field", "flow", "curvature", "limit"]
TYPED = "(1-x)^2 + 100(y-x^2)^2 + sin(3x) cos(2y)"
KEY_MS = 120
REPEATS = 9
FOUR = ["sgd", "momentum", "adam", "lbfgs"]
LONG = r"\sum_{i=1}^{18} \sum_{j=1}^{18} \sin(i x + j y)/(i j)"


def formula(number: int) -> str:
    return f"(1-x)^2 + {100 + number}(y-x^2)^2"


def arrivals(socket: ClientConnection, text: str, runs: list[str]) -> dict[str, float]:
    """Seconds from sending a new formula to the first message of each type, asking as the page does."""
    began, first, waiting = time.perf_counter(), {}, 2
    scene = request(socket, "describe", {"surface": {"formula": text}, "steps": 1000, "runs": runs})[0]["scene"]
    send(socket, 1, "grid", scene, window=scene["surface"]["domain"])
    send(socket, 2, "paths", scene)
    while waiting:
        for message in decode(socket.recv()):
            assert message["type"] != "failure", message
            first.setdefault(message["type"], time.perf_counter() - began)
            waiting -= message["type"] == "done"
    return first | {"all": time.perf_counter() - began}


def first_on_a_machine(text: str) -> float:
    with no_programs_on_disk(), LiveServer() as server, server.socket() as socket:
        return arrivals(socket, text, FOUR)["all"]


def unseen(server: LiveServer) -> None:
    with server.socket() as socket:
        rounds = [arrivals(socket, formula(number), FOUR) for number in range(REPEATS + 1)][1:]
        ours, theirs = statistics.median(first["all"] for first in rounds), median_seconds(torch_loops, 3)
        figures = f"{1000 * ours:.0f} ms: 1/{theirs / ours:.0f} of the PyTorch loop of `paths.py`"
        report("An unseen formula, four runs, to all paths and the plot", figures, "1/30", 30 * ours <= theirs)
        arrivals(socket, LONG.replace("sin", "cos"), FOUR)
        seconds = arrivals(socket, LONG, FOUR)["path"]
        size = psutil.Process(server.process.pid).memory_info().rss / 1e9
        figures = f"{seconds:.2f} s, {seconds / theirs:.1f}× that loop; {size:.2f} GB"
        report("One of 3,900 operations, to a path", figures, "1 s, 1 GB", seconds < 1 and size < 1)


def memory(server: LiveServer, count: int) -> None:
    sizes = []
    with server.socket() as socket:
        for number in range(count):
            arrivals(socket, formula(1000 + number), ["sgd"])
            if (number + 1) % (count // 5) == 0:
                sizes.append(int(subprocess.check_output(["ps", "-o", "rss=", str(server.process.pid)])) / 1024)
    figures = f"{', '.join(f'{size:.0f}' for size in sizes)} MB after each fifth"
    report(f"Memory over {count} formulas", figures, "grows under 5% in the last two", sizes[-1] < 1.05 * sizes[-3])


def typing(browser: Browser, url: str) -> None:
    app, sent = App(browser.new_page(viewport=LAPTOP)), []
    app.page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(json.loads(text))))
    app.open(url).button("Edit the formula").click()
    sent.clear()
    app.page.keyboard.type(TYPED + "\n", delay=KEY_MS)
    app.page.get_by_role("button", name="Your formula").wait_for()
    app.settle().page.close()
    plotted = {asked["scene"]["surface"]["formula"] for asked in sent if asked["job"] == "paths"} - {None}
    readable = set()
    for end in range(len(TYPED)):
        with suppress(FormulaError):
            parse(TYPED[: end + 1])
            readable.add(TYPED[: end + 1].rstrip())
    figures = f"{len(plotted)} plotted, of {len(readable)} that can be read"
    report(f"Typing {len(TYPED)} letters, {KEY_MS} ms apart", figures, "all", plotted == readable)


def layers(browser: Browser, url: str) -> None:
    rates = []
    for shown in ([], EVERY_LAYER):
        app = counting_app(browser, url, {**SIX, "view": {"layers": shown}})
        rates.append(max(drag_rate(app) for _ in range(2)))
        app.page.close()
    plain, layered = rates
    figures = f"{layered:.0f} a second against {plain:.0f}: {layered / plain:.0%}"
    report("Dragging six runs with every layer on", figures, "80%", layered >= 0.8 * plain)


def main() -> None:
    usual, rare = (first_on_a_machine(f"x^2 + {name}(y)") for name in ("cos", "cosh"))
    report("A machine's first formula", f"{usual:.1f} s: {usual / rare:.2f}× that of one with a rarer function")
    with LiveServer() as server:
        torch.set_num_threads(1)
        unseen(server)
        with chromium() as browser:
            typing(browser, server.url)
            layers(browser, server.url)
        memory(server, int(sys.argv[1]) if sys.argv[1:] else 500)


if __name__ == "__main__":
    main()
