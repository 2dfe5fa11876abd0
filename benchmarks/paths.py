"""Paths through Python, the socket, HTTP and the command, and the server's start and memory."""

import json
import subprocess
import sys
import time
from collections.abc import Callable

import httpx
import numpy as np
import psutil
import torch
from baselines.bare_socket import bare_server
from scipy import optimize
from timing import median_seconds, report
from websockets.sync.client import ClientConnection, connect

import talweg
from live_server import LiveServer, request

FIRST_ORDER: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "sgd": torch.optim.SGD,
    "momentum": lambda params, lr: torch.optim.SGD(params, lr, momentum=0.9),
    "nesterov": lambda params, lr: torch.optim.SGD(params, lr, momentum=0.9, nesterov=True),
    "rmsprop": torch.optim.RMSprop,
    "adam": torch.optim.Adam,
}
FIVE = {"surface": "rosenbrock", "steps": 1000, "runs": [{"optimizer": name} for name in FIRST_ORDER]}
SIX = talweg.load({**FIVE, "runs": [*FIVE["runs"], {"optimizer": "lbfgs"}]}).model_dump()


def torch_loops() -> None:
    for run in talweg.load(FIVE).runs:
        point = torch.tensor([-1.2, 1.0], dtype=torch.float64, requires_grad=True)
        rule, path = FIRST_ORDER[run.optimizer]([point], run.lr), []
        for _ in range(1000):
            rule.zero_grad()
            ((1 - point[0]) ** 2 + 100 * (point[1] - point[0] ** 2) ** 2).backward()
            rule.step()
            path.append(point.tolist())


def python() -> None:
    ours, theirs = median_seconds(lambda: talweg.run(FIVE), 500), median_seconds(torch_loops, 3)
    figures = f"{ours * 1e3:.2f} ms; torch.optim {theirs * 1e3:.0f} ms: {theirs / ours:.0f}× as fast"
    report("`talweg.run`, five first-order runs × 1,000 steps", figures, "300×", theirs / ours >= 300)

    scene = {"surface": "rosenbrock", "runs": ["lbfgs"]}
    ours = median_seconds(lambda: talweg.run(scene), 500)
    theirs = median_seconds(
        lambda: optimize.minimize(optimize.rosen, [-1.2, 1], (), "L-BFGS-B", optimize.rosen_der), 50
    )
    figures = f"{ours * 1e3:.2f} ms; SciPy {theirs * 1e3:.2f} ms: {theirs / ours:.0f}× as fast"
    report("`talweg.run`, L-BFGS to convergence", figures, "2×", theirs / ours >= 2)

    large = {"surface": "ackley", "steps": 100_000, "noise": 0.1, "runs": [*FIRST_ORDER, "adagrad"] * 2}
    small = median_seconds(lambda: talweg.run({**large, "steps": 1000}), 50)
    ours = median_seconds(lambda: talweg.run(large), 3)
    report("`talweg.run`, twelve noisy runs × 100,000 steps", f"{ours * 1e3:.0f} ms: {ours / small:.0f}× 1,000 steps")


def starts() -> Callable[[], list[float]]:
    random = np.random.default_rng(0)
    return lambda: random.uniform([-1.5, -0.5], [1.5, 2]).tolist()


def bare_round_trip(socket: ClientConnection, start: list[float]) -> None:
    socket.send(json.dumps(start))
    socket.recv()


def server() -> None:
    began = time.perf_counter()
    with LiveServer() as live, live.socket() as socket, httpx.Client(base_url=live.url) as client:
        client.get("/").raise_for_status()
        served = time.perf_counter() - began
        request(socket, "catalogue")
        request(socket, "paths", {"surface": "rosenbrock"})
        warm = time.perf_counter() - began
        report("Start to first page", f"{served:.1f} s; warm-up ends at {warm:.1f} s", "page first", served < warm)

        request(socket, "paths", SIX)
        start = starts()
        ours = median_seconds(lambda: request(socket, "paths", {**SIX, "start": start()}), 1000)
        with bare_server() as url, connect(url, compression=None) as bare:
            start = starts()
            theirs = median_seconds(lambda: bare_round_trip(bare, start()), 1000)
        figures = f"{ours * 1e3:.2f} ms; bare socket {theirs * 1e3:.2f} ms: {ours / theirs:.1f}× its time"
        report("Socket, six runs × 1,000 steps", figures, "within 3×", ours / theirs <= 3)

        posted = median_seconds(lambda: client.post("/api/run", json=SIX).raise_for_status(), 100)
        report("`POST /api/run`, the same", f"{posted * 1e3:.1f} ms: {posted / ours:.1f}× the socket")
        memory = psutil.Process(live.process.pid).memory_info().rss / 1e6
        report("Idle server after that", f"{memory:.0f} MB", "under 600 MB", memory < 600)


def command() -> None:
    def seconds(*arguments: str) -> float:
        return median_seconds(lambda: subprocess.run([sys.executable, *arguments], capture_output=True, check=True), 3)

    ours, imports = seconds("-m", "talweg", "run", json.dumps(SIX)), seconds("-c", "import jax")
    figures = f"{ours:.1f} s: {ours / imports:.1f}× importing JAX"
    report("`talweg run`, the same, the second time on a machine", figures, "1.8×", ours <= 1.8 * imports)


if __name__ == "__main__":
    torch.set_num_threads(1)
    python()
    server()
    command()
