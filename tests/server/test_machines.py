"""The server on machines that are set up otherwise than a developer's."""

import mimetypes
import re
import resource
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import psutil
import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from live_server import LiveServer, send
from talweg.server.app import create_app

LOOPS = """
import threading, time, optax, talweg
def stuck(lr):
    if threading.current_thread() is not threading.main_thread():
        print("looping", flush=True)
        while True:
            time.sleep(0.01)
    return optax.sgd(lr)
talweg.add_optimizer("stuck", stuck)
"""


def test_a_server_raises_its_file_limit_and_stops_at_one_ctrl_c_though_a_plugin_loops(tmp_path):
    (tmp_path / "loops.py").write_text(LOOPS)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        with LiveServer("--plugin", tmp_path / "loops.py", "--max-pages", 250) as server, server.socket() as socket:
            assert psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_NOFILE)[0] > 2 * 250
            send(socket, 1, "paths", {"surface": "bowl", "runs": ["stuck"]})
            assert server.process.stdout.readline() == "looping\n"
            server.process.send_signal(signal.SIGINT)
            assert server.process.wait(60) == 130
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_fewer_pages_are_taken_where_the_file_limit_cannot_rise():
    code = """import resource; from talweg.server.capacity import make_room_for
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 428))
print(make_room_for(1000), *resource.getrlimit(resource.RLIMIT_NOFILE))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "100 428 428\n"


def test_files_keep_their_types_whatever_the_windows_registry_says():
    for suffix in (".js", ".css", ".svg", ".html"):
        mimetypes.add_type("text/plain", suffix)
    client = httpx.AsyncClient(transport=httpx.ASGITransport(create_app()), base_url="http://localhost")
    with start_blocking_portal() as portal:
        names = ["", *re.findall(r'(?:src|href)="\./([^"]+)', portal.call(client.get, "/").text)]
        types = {portal.call(client.get, name).headers["content-type"].partition(";")[0] for name in names}
    assert types == {"text/html", "text/javascript", "text/css", "image/svg+xml"}


@pytest.fixture
def proxy(server):
    """Gives the address of the server under /talweg/, behind a proxy that drops the named headers."""
    dropped = []

    class Forward(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/talweg/"):
                return self.send_error(404)
            headers = {name: value for name, value in self.headers.items() if name.lower() not in dropped}
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            url = server.url + self.path.removeprefix("/talweg/")
            answer = httpx.request(self.command, url, headers=headers, content=body, timeout=120)
            self.send_response(answer.status_code)
            self.send_header("content-type", answer.headers["content-type"])
            self.end_headers()
            self.wfile.write(answer.content)

        def do_POST(self):
            self.do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield lambda *names: dropped.extend(names) or f"http://127.0.0.1:{host.server_port}/talweg/"
        host.shutdown()


def test_a_proxy_that_rewrites_host_gets_the_remedy_on_the_page(proxy, new_app):
    page = new_app().page
    page.goto(proxy("host"))
    expect(page.locator("body")).to_contain_text("talweg serve --allow-host 127.0.0.1")


def test_try_it_out_works_under_a_prefix(proxy, new_app):
    page, url = new_app().page, proxy()
    page.goto(url + "docs")
    page.get_by_text("/api/run").click()
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/run", timeout=120_000) as answer:
        page.get_by_role("button", name="Execute").click()
    assert (answer.value.url, answer.value.status) == (url + "api/run", 200)
