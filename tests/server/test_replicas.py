"""Several workers, and replicas behind real nginx with the shipped settings."""

import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil
import pytest
from playwright.sync_api import expect

import talweg
from driver import centre
from figures import embedded
from live_server import LiveServer, decode, request
from network_page import MOONS

SETTINGS = Path(__file__).parents[2] / "deploy/nginx.conf"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def test_every_worker_serves_the_users_own_surfaces(tmp_path):
    (tmp_path / "dish.toml").write_text('formula = "x^2 + y^2"\nstart = [1, 1]\n[rates]\nsgd = 0.1')
    with LiveServer("--workers", 2, "--surfaces", tmp_path) as server, ExitStack() as stack:
        serving = set()
        for _ in range(200):
            client = stack.enter_context(server.socket())
            assert request(client, "describe", {"surface": "dish", "runs": []})[0]["type"] == "description"
            serving |= {child for child in psutil.Process(server.process.pid).children() if connections(child)}
            if len(serving) == 2:
                return
    pytest.fail("one worker took every connection")


def connections(process):
    return [found for found in process.net_connections() if found.status == psutil.CONN_ESTABLISHED]


@pytest.fixture
def behind_nginx(tmp_path):
    """The address, and a function that kills the replica that holds the page's socket."""
    if not NGINX:
        pytest.skip("needs nginx")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with LiveServer() as first, LiveServer() as second:
        site = SETTINGS.read_text().replace("listen 8080", f"listen 127.0.0.1:{port}")
        for name, replica in (("talweg-1", first), ("talweg-2", second)):
            site = site.replace(f"{name}:8765", f"127.0.0.1:{replica.port}")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        whole = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch} {site} }}"
        (tmp_path / "nginx.conf").write_text(whole)
        url = f"http://127.0.0.1:{port}/talweg/"

        def kill_the_one_in_use():
            (busy,) = (replica for replica in (first, second) if connections(psutil.Process(replica.process.pid)))
            busy.process.kill()

        with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors"]) as nginx:
            try:
                httpx.Client(transport=httpx.HTTPTransport(retries=6)).get(url + "healthz").raise_for_status()
                yield url, kill_the_one_in_use
            finally:
                nginx.terminate()


def test_a_drag_carries_on_when_its_replica_dies(behind_nginx, new_app):
    url, kill = behind_nginx
    app = new_app().open(url)
    start = centre(app.handle)
    app.press_and_move(start, 40, -40)
    kill()
    app.page.mouse.move(start[0] + 300, start[1] - 200, steps=10)
    app.page.mouse.up()
    scene = app.scene()
    assert scene.start[0] > 0
    assert "({:.3f}, {:.3f})".format(*talweg.run(scene).runs[0].path[-1]) in app.results.inner_text()
    expect(app.page.get_by_role("status")).to_be_empty()
    assert httpx.post(url + "api/run", json={"surface": "saddle", "runs": []}).json()["runs"] == []


def test_training_carries_on_when_its_replica_dies(behind_nginx, new_app):
    url, kill = behind_nginx
    scene = embedded({**MOONS, "steps": 100_000, "batch_size": 128, "runs": ["sgd"]}, parts=["runs", "chart"])
    app, endings, sockets = new_app(), [], []

    def on_frame(frame):
        for message in decode(frame):
            if message["type"] == "path":
                endings.append(message["ending"])
                if len(endings) == 1:
                    kill()

    app.page.on("websocket", lambda socket: socket.on("framereceived", on_frame) or sockets.append(socket))
    app.page.goto(talweg.link(scene, url))
    expect(app.results).to_contain_text("finished", timeout=180_000)
    assert endings[0] is None
    assert len(sockets) > 1
    assert f"loss {talweg.run(scene).runs[0].loss[-1]:.3g}" in app.results.inner_text()
