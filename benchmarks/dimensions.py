"""Chained Rosenbrock in many dimensions against PyTorch and SciPy, and dragging the start of a quadratic."""

import resource

import numpy as np
import torch
from dragging import COUNT_PAINTS, DISPLAY_RATE, report_drag
from scipy import optimize
from timing import median_seconds, report

import talweg
from driver import LAPTOP, App, chromium
from live_server import LiveServer

STEPS = 1000
SCIPY = {"cg": "CG", "nelder_mead": "Nelder-Mead", "lbfgs": "L-BFGS-B"}


def ours(optimizer: str, n: int) -> float:
    scene = {"surface": {"name": "chained_rosenbrock", "params": {"n": n}}, "steps": STEPS, "runs": [optimizer]}
    return median_seconds(lambda: talweg.run(scene), 9)


def torch_adam(n: int) -> None:
    point = torch.tensor(np.resize([-1.2, 1], n), requires_grad=True)
    rule, losses = torch.optim.Adam([point], 0.05), []
    for _ in range(STEPS):
        rule.zero_grad()
        loss = (100 * (point[1:] - point[:-1] ** 2) ** 2 + (1 - point[:-1]) ** 2).sum()
        loss.backward()
        rule.step()
        losses.append(loss.item())


def scipy_run(optimizer: str) -> None:
    gradient = None if optimizer == "nelder_mead" else optimize.rosen_der
    optimize.minimize(
        optimize.rosen, np.resize([-1.2, 1], 100), (), SCIPY[optimizer], gradient, options={"maxiter": STEPS}
    )


def compare(optimizer: str, n: int, baseline: str, theirs: float, target: int) -> None:
    own = ours(optimizer, n)
    figures = f"{own * 1e3:.1f} ms; {baseline} {theirs * 1e3:.0f} ms: {theirs / own:.1f}× as fast"
    report(f"`{optimizer}`, chained Rosenbrock, n = {n:,}", figures, f"{target}×", theirs / own >= target)


def python() -> None:
    for n, target in ((100, 100), (10_000, 5)):
        compare("adam", n, "torch.optim", median_seconds(lambda n=n: torch_adam(n), 3), target)
    for optimizer in SCIPY:
        compare(optimizer, 100, "SciPy", median_seconds(lambda name=optimizer: scipy_run(name), 3), 4)


def memory() -> None:
    """Before anything else has raised the peak."""
    scene, peaks = {"surface": {"name": "chained_rosenbrock", "params": {"n": 10_000}}, "runs": ["adam"]}, []
    for steps in (STEPS, 30 * STEPS):
        talweg.run(scene | {"steps": steps})
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    grown, path = peaks[1] - peaks[0], 29 * STEPS * 10_000 * 8 / 2**20
    figures = f"{grown:.0f} MB more, where the whole path would take {path:,.0f} MB"
    report("Peak memory for n = 10,000, from 1,000 steps to 30,000", figures, "no growth", grown < 0.02 * path)


def drag() -> None:
    with LiveServer() as server, chromium() as browser:
        display = browser.new_page().evaluate(DISPLAY_RATE)
        app = App(browser.new_page(viewport=LAPTOP))
        app.page.add_init_script(COUNT_PAINTS.replace('"path"', '"shadow"'))
        app.open(server.url, {"surface": "quadratic", "steps": STEPS, "runs": ["sgd", "momentum", "nesterov", "adam"]})
        report_drag(app, "Dragging four runs on a quadratic, n = 100", display)


if __name__ == "__main__":
    torch.set_num_threads(1)
    memory()
    python()
    drag()
