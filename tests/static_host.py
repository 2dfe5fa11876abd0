"""A plain file host that compresses, as GitHub Pages does, and notes what it sends."""

import gzip
import mimetypes
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_TEXT = {".html": "text/html", ".js": "text/javascript", ".mjs": "text/javascript", ".css": "text/css"}


class _Files(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.server.folder / self.path.lstrip("/")
        path = path / "index.html" if path.is_dir() else path
        if self.server.is_down:
            return
        if not path.is_file():
            return self.send_error(404)
        body = gzip.compress(path.read_bytes(), 1) if path.suffix in _TEXT else path.read_bytes()
        self.server.sent.append((self.path, len(body)))
        self.send_response(200)
        self.send_header("Content-Type", _TEXT.get(path.suffix) or mimetypes.guess_type(path)[0] or "application/data")
        self.send_header("Content-Encoding", "gzip" if path.suffix in _TEXT else "identity")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def static_host(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Files) as host:
        host.folder, host.sent, host.is_down = folder, [], False
        host.url = f"http://127.0.0.1:{host.server_port}/"
        threading.Thread(target=host.serve_forever, daemon=True).start()
        yield host
        host.shutdown()
