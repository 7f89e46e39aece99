"""A proxy that keeps a learning browser to the sandbox.

Everything that is not allowed is sent here and refused, which also holds for redirects,
WebSockets and workers, none of which Playwright's routes can be relied on to see.
"""

import select
import socket
import threading
from collections.abc import Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from playwright.sync_api import ProxySettings

from evoskill.model.urls import origin_of


def _address(url: str) -> str:
    parts = urlsplit(origin_of(url))
    port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return parts.netloc if parts.port else parts.netloc + port


class Confinement(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, origins: Iterable[str]) -> None:
        super().__init__(("127.0.0.1", 0), _Refusal)
        self.allowed = {_address(origin) for origin in origins if origin.startswith("http")}
        self.refused: set[str] = set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def proxy(self) -> ProxySettings:
        # Chromium bypasses a proxy for loopback unless the first rule takes that back.
        bypass = ",".join(["<-loopback>", *sorted(self.allowed)])
        return {"server": f"http://127.0.0.1:{self.server_port}", "bypass": bypass}

    def __exit__(self, *raised: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """A browser that closes in mid-request is ordinary."""


class _Refusal(BaseHTTPRequestHandler):
    server: Confinement

    def _refuse(self) -> None:
        self.server.refused.add(_address(self.path) if "://" in self.path else self.path)
        self.send_error(403, "Outside the sandbox")

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _refuse

    def do_CONNECT(self) -> None:
        """`page.request` may come here even for an allowed origin."""
        if self.path not in self.server.allowed:
            self._refuse()
            return
        host, _, port = self.path.rpartition(":")
        with suppress(OSError), socket.create_connection((host.strip("[]"), int(port))) as far:
            self.send_response(200)
            self.end_headers()
            other = {self.connection: far, far: self.connection}
            while ready := select.select(list(other), [], [], 60)[0]:
                if not (data := ready[0].recv(65536)):
                    break
                other[ready[0]].sendall(data)

    def log_message(self, *_: object) -> None:
        pass
