"""The real `talweg serve`, as a child process, and a client for its socket."""

import io
import json
import re
import subprocess
import sys

import httpx
import msgpack
import numpy as np
from websockets.sync.client import connect

_TYPES = {1: "<f8", 2: "<f4", 3: "u1", 4: "<i4"}


class LiveServer:
    def __init__(self, *arguments, port=0):
        self.arguments, self.port = arguments, port

    def __enter__(self):
        port = [] if self.port is None else ["--port", str(self.port)]
        options = ["--no-browser", "--no-precompile", *port, *map(str, self.arguments)]
        command = [sys.executable, "-m", "talweg", "serve", *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.url = re.search(r"http://\S+", self.process.stdout.readline()).group()
        self.port = httpx.URL(self.url).port
        httpx.get(self.url + "healthz", timeout=60).raise_for_status()
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()

    def socket(self, **options):
        return connect(self.url.replace("http", "ws") + "socket", max_size=None, compression=None, **options)


def decode(frame):
    unpacker = msgpack.Unpacker(io.BytesIO(frame), ext_hook=lambda code, data: np.frombuffer(data, _TYPES[code]))
    return list(unpacker)


def send(socket, id, job, scene=None, **ask):
    socket.send(json.dumps({"id": id, "job": job, "scene": scene, "ask": ask}))


def receive_until_done(socket, id):
    """Every message up to the one that ends request `id`."""
    received = []
    while not (received and received[-1].get("id") == id and received[-1]["type"] in ("done", "failure")):
        received += decode(socket.recv(timeout=120))
    return received


def request(socket, job, scene=None, id=0, **ask):
    send(socket, id, job, scene, **ask)
    return receive_until_done(socket, id)
