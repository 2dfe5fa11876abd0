"""How often new paths are painted: in playback, and in a drag against moving them with `Plotly.restyle`."""

from pathlib import Path

import numpy as np
from playwright.sync_api import Browser
from timing import report

import talweg
from driver import LAPTOP, App, chromium
from live_server import LiveServer, request

SIX = {"surface": "rosenbrock", "runs": ["sgd", "momentum", "nesterov", "rmsprop", "adam", "lbfgs"]}
SECONDS = 4
PLOTLY = Path(__file__).parents[1] / "frontend/node_modules/plotly.js/dist/plotly.min.js"

# Counts paints of the main plot that follow the arrival of paths not painted before.
COUNT_PAINTS = """{
    let fresh = false;
    window.paints = 0;
    const Socket = WebSocket, clear = CanvasRenderingContext2D.prototype.clearRect;
    window.WebSocket = class extends Socket {
        constructor(url) {
            super(url);
            this.addEventListener("message", ({ data }) => {
                fresh ||= new TextDecoder().decode(data.slice(0, 20)).includes("path");
            });
        }
    };
    CanvasRenderingContext2D.prototype.clearRect = function (...box) {
        if (fresh && this.canvas.matches?.(".landscape > canvas")) [fresh, window.paints] = [false, window.paints + 1];
        clear.apply(this, box);
    };
}"""

# One pointer move for each display frame, as a browser delivers them, round a loop on the plot.
DRAG = """async (seconds) => {
    const handle = document.querySelector("[data-testid=start-handle]");
    const { x, y, width } = handle.getBoundingClientRect();
    const began = await new Promise(requestAnimationFrame);
    window.paints = window.drawnFrames = 0;
    for (let now = began; now - began < 1000 * seconds; now = await new Promise(requestAnimationFrame)) {
        window.drawnFrames++;
        const turn = (now - began) / 400;
        const [dx, dy] = [150 * (1 - Math.cos(turn)), 150 * Math.sin(turn)];
        const at = { clientX: x + width / 2 + dx, clientY: y + width / 2 + dy };
        handle.dispatchEvent(new PointerEvent("pointermove", { ...at, bubbles: true }));
    }
    return window.paints / seconds;
}"""

RESTYLE = """async ([z, drags, losses, seconds]) => {
    const lines = drags[0].x.map((x, run) => ({ mode: "lines", x, y: drags[0].y[run] }));
    const contour = { type: "contour", z, x0: -3, dx: 0.03, y0: -1, dy: 0.02, ncontours: 16, showscale: false };
    const layout = { width: 1100, height: 760, xaxis: { range: [-3, 3] }, yaxis: { range: [-1, 3] } };
    const element = document.body.appendChild(document.createElement("div"));
    const plot = await Plotly.newPlot(element, [contour, ...lines], layout);
    const side = document.body.appendChild(document.createElement("div"));
    side.style = "position: fixed; top: 0; right: 0";
    const chartLayout = { width: 330, height: 260, yaxis: { type: "log", range: [-12, 2] }, showlegend: false };
    const chart = losses && await Plotly.newPlot(side, losses[0].map((y) => ({ mode: "lines", y })), chartLayout);
    const began = await new Promise(requestAnimationFrame);
    let frames = 0;
    while (await new Promise(requestAnimationFrame) - began < 1000 * seconds) {
        await Plotly.restyle(plot, drags[++frames % drags.length], [1, 2, 3, 4, 5, 6]);
        if (chart) await Plotly.restyle(chart, { y: losses[frames % losses.length] });
    }
    return frames / seconds;
}"""

PLAYBACK_RATE = """async (seconds) => {
    const context = document.querySelector(".landscape > canvas").getContext("2d"), clear = context.clearRect;
    let paints = 0;
    context.clearRect = (...box) => (paints++, clear.apply(context, box));
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    return paints / seconds;
}"""

DISPLAY_RATE = """async () => {
    const times = [];
    while (times.length < 61) times.push(await new Promise(requestAnimationFrame));
    return 1000 / times.slice(1).map((time, index) => time - times[index]).sort((a, b) => a - b)[30];
}"""


def counting_app(browser: Browser, url: str, scene: dict[str, object]) -> App:
    app = App(browser.new_page(viewport=LAPTOP))
    app.page.add_init_script(COUNT_PAINTS)
    return app.open(url, scene)


def held_drag(app: App) -> tuple[float, float]:
    """New paths painted a second, and the milliseconds of the page's main thread a frame. The button stays down."""
    session = app.page.context.new_cdp_session(app.page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    app.handle.hover()
    app.page.mouse.down()
    before = spent()
    rate = app.page.evaluate(DRAG, SECONDS)
    return rate, 1000 * (spent() - before) / app.page.evaluate("drawnFrames")


def drag_rate(app: App) -> float:
    rate, _ = held_drag(app)
    app.page.mouse.up()
    app.settle()
    return rate


def report_drag(app: App, title: str, display: float) -> float:
    rate, cost = held_drag(app)
    figures = f"{rate:.0f} a second, on {rate / display:.0%} of the display's frames; {cost:.1f} ms of CPU a frame"
    report(title, figures, "90%", rate >= 0.9 * display)
    return rate


def restyle_rate(browser: Browser, with_chart: bool) -> float:
    page = browser.new_page(viewport=LAPTOP)
    x, y = np.meshgrid(np.linspace(-3, 3, 201), np.linspace(-1, 3, 201))
    height = np.log1p((1 - x) ** 2 + 100 * (y - x**2) ** 2)
    results = [talweg.run({**SIX, "start": [-1.2 + shift, 1]}).runs for shift in np.linspace(0, 1, 8)]
    drags = [{name: [run.path[:, axis].tolist() for run in runs] for axis, name in enumerate("xy")} for runs in results]
    page.add_script_tag(path=PLOTLY)
    losses = [[run.loss.tolist() for run in runs] for runs in results] if with_chart else None
    rate = page.evaluate(RESTYLE, [height.tolist(), drags, losses, SECONDS])
    page.close()
    return rate


def main() -> None:
    with LiveServer() as server, chromium() as browser:
        with server.socket() as socket:
            request(socket, "catalogue")
        display = browser.new_page().evaluate(DISPLAY_RATE)
        baselines = {"paths alone": restyle_rate(browser, False), "paths and loss curves": restyle_rate(browser, True)}
        app = counting_app(browser, server.url, SIX)
        app.page.keyboard.press("Space")
        share = app.page.evaluate(PLAYBACK_RATE, SECONDS) / display
        report("Playing six runs", f"on {share:.0%} of the display's frames", "90%", share >= 0.9)
        app.page.keyboard.press("End")
        rate = report_drag(app, "Dragging six runs × 1,000 steps", display)
        app.page.mouse.up()
        for what, restyle in baselines.items():
            figures = f"{restyle:.0f} a second: the drag has {rate / restyle:.1f}× its rate"
            report(f"`Plotly.restyle` of the {what}", figures, "3×", rate >= 3 * restyle)
        app.button("3D").click()
        app.page.locator(".gl-container canvas").wait_for(state="attached")
        report_drag(app.settle(), "Dragging in 3D, with WebGL in software", display)


if __name__ == "__main__":
    main()
