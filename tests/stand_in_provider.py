"""A provider on loopback that speaks the three dialects, and records what it is sent.

It demands a key and the header X-Team. A test changes that, or scripts its answers, through the
attributes of `Provider`. It also answers a proxy's absolute URLs, so a second one can be a proxy.
"""

import json
import ssl
import threading
from contextlib import contextmanager, suppress
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import trustme

SECRET = "open sesame"
MODELS = {"data": [{"id": "m"}, {"id": "listed", "context_length": 4096}]}
TEXT = "one\u2028two\u2029three\x85four"

# Each dialect reports the same call: a prompt of 10 tokens, 4 of them cached, and 3 of output.
CHAT = {"prompt_tokens": 10, "completion_tokens": 3, "prompt_tokens_details": {"cached_tokens": 4}}
MESSAGES = {"input_tokens": 6, "output_tokens": 3, "cache_read_input_tokens": 4}
RESPONSES = {"input_tokens": 10, "output_tokens": 3, "input_tokens_details": {"cached_tokens": 4}}
ANSWERS = {
    "/v1/chat/completions": {"choices": [{"message": {"content": TEXT}}], "usage": CHAT},
    "/v1/messages": {"content": [{"type": "text", "text": TEXT}], "usage": MESSAGES},
    "/v1/responses": {
        "output": [{"type": "message", "content": [{"type": "output_text", "text": TEXT}]}],
        "usage": RESPONSES,
    },
}
STREAMS = {
    "/v1/chat/completions": [
        {"choices": [{"delta": {"content": TEXT}}], "usage": None},
        {"choices": [{"delta": {}, "finish_reason": "stop"}]},
        {"choices": [], "usage": CHAT},
        "[DONE]",
    ],
    "/v1/messages": [
        {"type": "message_start", "message": {"usage": MESSAGES | {"output_tokens": 1}}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": TEXT}},
        {"type": "message_delta", "usage": {"input_tokens": None, "output_tokens": 3}},
        {"type": "message_stop"},
    ],
    "/v1/responses": [
        {"type": "response.created", "response": {"usage": None}},
        {"type": "response.output_text.delta", "delta": TEXT},
        {"type": "response.completed", "response": {"usage": RESPONSES}},
    ],
}


class Request(NamedTuple):
    target: str
    headers: Message
    body: Any


class Reply(NamedTuple):
    """An answer. Its pieces are bytes to send, and numbers of seconds to pause."""

    status: int = 200
    pieces: tuple = ()
    headers: tuple = ()
    delay: float = 0


def whole(value, status=200, headers=(), delay=0):
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return Reply(status, (data,), (("content-type", "application/json"), *headers), delay)


def event(value):
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"data: {text}\n\n".encode()


def streamed(*pieces):
    """Each piece is a pause, bytes, or an event's data."""
    sent = [piece if isinstance(piece, bytes | int | float) else event(piece) for piece in pieces]
    return Reply(200, tuple(sent), (("content-type", "text/event-stream"),))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.gets.append(Request(self.path, self.headers, None))
        self.send(self.scripted(self.server.pages) or self.refusal(["/v1/models"]) or whole(MODELS))

    def do_POST(self):
        if not (data := self.rfile.read(int(self.headers["content-length"]))):
            return  # The client broke off after the headers.
        body = json.loads(data)
        self.server.posts.append(Request(self.path, self.headers, body))
        reply = self.scripted(self.server.replies) or self.refusal(ANSWERS)
        if reply is None:
            path = urlsplit(self.path).path
            reply = streamed(*STREAMS[path]) if body.get("stream") else whole(ANSWERS[path])
        self.send(reply)

    def scripted(self, replies):
        with self.server.lock:
            return replies.pop(0) if replies else None

    def refusal(self, paths):
        key = self.headers["x-api-key"] or self.headers.get("authorization", "")[len("Bearer ") :]
        if key not in self.server.keys or self.headers["x-team"] != self.server.team:
            return whole({"error": "canary"}, 401)
        return None if urlsplit(self.path).path in paths else whole({"error": "canary"}, 404)

    def send(self, reply):
        with self.server.counting():
            self.server.stopping.wait(reply.delay)
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in reply.headers:
                self.send_header(name, value)
            self.end_headers()
            for piece in reply.pieces:
                if isinstance(piece, bytes):
                    self.wfile.write(piece)
                else:
                    self.server.stopping.wait(piece)

    def log_message(self, *_):
        pass


class Provider(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.keys, self.team = {SECRET}, "blue"
        # To give, in turn, before the usual answers to GET and to POST.
        self.pages, self.replies = [], []
        self.gets, self.posts = [], []
        self.delayed = self.most_delayed = 0  # Requests that are in a reply's delay at one time.
        self.lock, self.stopping = threading.Lock(), threading.Event()

    @property
    def probes(self):
        return len(self.gets)

    @property
    def bodies(self):
        return [request.body for request in self.posts]

    @contextmanager
    def counting(self):
        with self.lock:
            self.delayed += 1
            self.most_delayed = max(self.most_delayed, self.delayed)
        yield
        with self.lock:
            self.delayed -= 1


@contextmanager
def provider(authority_file=None):
    """A running `Provider`. Given a path, it speaks HTTPS and writes its authority there."""
    with Provider() as server:
        if authority_file:
            authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert("127.0.0.1").configure_cert(tls)
            authority.cert_pem.write_to_path(authority_file)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server
        finally:
            server.stopping.set()
            server.shutdown()
            thread.join()
