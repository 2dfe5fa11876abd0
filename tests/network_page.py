"""A small network's scene, and ways to drive its page."""

import json

import talweg

MOONS = {
    "network": {"dataset": "moons", "hidden": [4], "size": 200},
    "steps": 200,
    "runs": [{"optimizer": "sgd"}, {"optimizer": "adam"}],
}


def with_view(scene, **choices):
    return {**scene, "view": {"network": choices}}


def open_network(app, url, scene=None):
    app.page.goto(talweg.link(scene, url) if scene else url)
    app.page.locator(".network-views").wait_for()
    return app.settle()


def predictions(app):
    return app.page.locator(".predictions > canvas")


def seek(app, step):
    app.page.get_by_label("Step", exact=True).fill(str(step))
    app.settle()


def asked_jobs(app):
    """A list that fills with the job of each request."""
    jobs = []
    app.page.on("websocket", lambda socket: socket.on("framesent", lambda text: jobs.append(json.loads(text)["job"])))
    return jobs
