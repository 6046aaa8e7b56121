"""A provider on loopback that demands a key and a custom header, and records what it is sent."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "open sesame"
MODELS = {"data": [{"id": "m"}, {"id": "listed", "context_length": 4096}]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.probes += 1
        if self.admitted("/v1/models"):
            self.wfile.write(json.dumps(MODELS).encode())

    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        if self.admitted("/v1/chat/completions"):
            with suppress(ConnectionError):
                for number, pause in enumerate(self.server.pauses):
                    self.server.stopping.wait(pause)
                    self.wfile.write(f"data: {number}\n".encode())

    def admitted(self, path):
        sent = self.path, self.headers["authorization"], self.headers["x-team"]
        admitted = sent == (path, f"Bearer {SECRET}", self.server.team)
        self.send_response(200 if admitted else 401)
        self.end_headers()
        return admitted

    def log_message(self, *_):
        pass


@contextmanager
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.team, server.pauses, server.bodies, server.probes = "blue", [0], [], 0
        server.address, server.stopping = f"127.0.0.1:{server.server_port}", threading.Event()
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
            thread.join()
