"""A network between evoskill and a remote browser, which a test can cut or silence."""

import socket
import threading
from contextlib import suppress


class Relay:
    def __init__(self, port):
        self._to, self._links, self.silent = port, [], False
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, far = (
                    self._server.accept()[0],
                    socket.create_connection(("127.0.0.1", self._to)),
                )
                self._links += [near, far]
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if not self.silent:
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        links, self._links = self._links, []
        for link in links:
            with link, suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def close(self):
        with self._server, suppress(OSError):
            self._server.shutdown(socket.SHUT_RDWR)
        self.cut()
