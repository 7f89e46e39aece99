"""Serving the review page, on a thread of its own."""

import logging
import os
import socket
import sys
import webbrowser
from threading import Thread
from typing import Self

import uvicorn

from evoskill.errors import InputError, NotFoundError
from evoskill.settings import Settings
from evoskill.ui.app import build_app
from evoskill.ui.guard import LOOPBACK, Guard
from evoskill.ui.site import Site

log = logging.getLogger("evoskill")


class Server:
    def __init__(self, settings: Settings, port: int | None = None) -> None:
        self._site = Site(settings)
        try:
            self._site.store()
        except NotFoundError as error:
            log.warning("%s. The page will show it once it is there.", error)
        try:
            self._listener = socket.create_server((LOOPBACK, port or 0))
        except OSError:
            self._site.close()
            raise InputError(f"port {port} is taken or not allowed: choose another") from None
        port = self._listener.getsockname()[1]
        self._origin = f"http://{LOOPBACK}:{port}"
        self._guard = Guard(build_app(self._site), port)
        config = uvicorn.Config(
            self._guard, lifespan="off", ws="none", log_config=None, access_log=False,
            proxy_headers=False, server_header=False, timeout_graceful_shutdown=5,
        )  # fmt: skip
        self._server = uvicorn.Server(config)
        self._thread = Thread(target=self._server.run, args=([self._listener],), daemon=True)

    @property
    def url(self) -> str:
        return f"{self._origin}/{self._guard.key}/"

    def open_browser(self) -> None:
        # With no screen, Python would start a text browser in the terminal.
        ways = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
        if sys.platform != "linux" or any(map(os.environ.get, ways)):
            address = f"{self._origin}/{self._guard.ticket()}"
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    def wait(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.5)  # on Windows, an endless join does not notice Ctrl+C

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._site.learner.close()
        self._listener.close()
        self._site.close()
