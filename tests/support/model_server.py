"""What the loopback stand-ins for model providers share."""

import json
import threading
from base64 import b64decode
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import numpy as np
from PIL import Image

KEY = "dummy-key-for-tests"


class Rejected(Exception):
    """The request breaks the provider's protocol."""


def require(condition, rule):
    if not condition:
        raise Rejected(rule)


@dataclass
class Fault:
    """An HTTP error in place of a reply."""

    status: int
    message: str = "Something went wrong."
    headers: dict = field(default_factory=dict)


class ModelServer(ThreadingHTTPServer):
    """Plays a model. A request that breaks the protocol gets a 400 and goes in `violations`."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.violations = [], []
        self.play()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def play(self, *turns):
        """Each turn is a reply, or a function of the request that gives one."""
        waiting = list(turns)

        def next_turn(request):
            require(waiting, "the script has no turn left")
            turn = waiting.pop(0)
            return turn(request) if callable(turn) else turn

        self.model = next_turn

    def answer(self, path, headers, body):
        raise NotImplementedError

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            if KEY in (self.headers["x-api-key"], self.headers.get("Authorization", "")[7:]):
                reply = self.server.answer(self.path.partition("?")[0], self.headers, body)
            else:
                reply = Fault(401, f"Incorrect key: {self.headers['Authorization']}")
        except Exception as error:
            self.server.violations.append(repr(error))
            reply = Fault(400, repr(error))
        status, headers = 200, {}
        if isinstance(reply, Fault):
            status, headers = reply.status, {"retry-after-ms": "1"} | reply.headers
            reply = {"type": "error", "error": {"type": "error", "message": reply.message}}
        data = json.dumps(reply).encode()
        self.send_response(status)
        headers |= {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def nested(value):
    """Every object within a JSON value."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from nested(item)


def decoded(data):
    image = Image.open(BytesIO(b64decode(data.rpartition(",")[2])))
    require(image.format == "JPEG", "the media type must match the image")
    return image


def locate(image, colour):
    """The middle of a patch of colour, or None: how these models see."""
    pixels = np.asarray(image.convert("RGB"), dtype=np.int16)
    ys, xs = np.nonzero(np.abs(pixels - colour).max(axis=2) < 30)
    return [int(np.median(xs)), int(np.median(ys))] if len(xs) > 100 else None


def check_schema(schema):
    for node in nested(schema):
        if node.get("type") == "object":
            require(node.get("additionalProperties") is False, "objects must be closed")
