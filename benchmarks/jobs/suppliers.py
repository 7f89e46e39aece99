"""A sandbox of one form, which costs next to nothing, so that the job itself is measured."""

import threading
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs

_FORM = """<!doctype html><title>Suppliers</title><h1>Suppliers</h1>
<form method="post" action="/suppliers"><label>Name <input name="name"></label>
<button>Save</button></form>"""
_names: list[str] = []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write((_FORM + "".join(f"<p>{escape(n)}</p>" for n in _names)).encode())

    def do_POST(self) -> None:
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        _names.extend(form["name"])
        self.send_response(303)
        self.send_header("Location", "/")
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def start(instance: Any) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", instance.port), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()


def reset(instance: Any) -> None:
    _names.clear()


def check(task: Any, page: Any) -> bool:
    return _names == [task.params["name"]]
