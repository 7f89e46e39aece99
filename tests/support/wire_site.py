"""A `Site` that keeps its connections open, and speaks WebSocket at /live."""

import socket
from base64 import b64encode
from hashlib import sha1

from websockets.frames import Opcode
from websockets.protocol import OPEN, SERVER, Protocol

from tests.support.site import Handler, Site
from tests.support.teaching import scripted, stored_run, yes

_ACCEPT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"  # RFC 6455
HANG_UP = object()
"""In place of a reply or a frame: close the connection without a word."""


class WireSite(Site):
    """`on_frame(payload)` gives the frames to send back. `frames` are all that came."""

    def __init__(self, pages=None, on_frame=lambda payload: []):
        self.on_frame = on_frame
        super().__init__(pages)
        self.RequestHandlerClass = WireHandler

    def reset(self):
        super().reset()
        self.frames = []


class WireHandler(Handler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_HEAD(self):
        self.server.requests.append(f"HEAD {self.path}")
        self.reply(404, {}, "")

    def do_GET(self):
        if self.headers.get("Upgrade") != "websocket":
            return super().do_GET()
        key = sha1((self.headers["Sec-WebSocket-Key"] + _ACCEPT).encode()).digest()
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade"}
        self.reply(101, upgrade | {"Sec-WebSocket-Accept": b64encode(key).decode()}, "")
        self.close_connection = True
        return self.converse(Protocol(SERVER, state=OPEN))

    def reply(self, status, headers=None, body=""):
        if status is HANG_UP:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
        else:
            super().reply(status, headers, body)

    def converse(self, protocol):
        while data := self.connection.recv(65536):
            protocol.receive_data(data)
            for frame in protocol.events_received():
                if frame.opcode not in (Opcode.TEXT, Opcode.BINARY):
                    continue
                payload = bytes(frame.data)
                payload = payload.decode() if frame.opcode is Opcode.TEXT else payload
                self.server.frames.append(payload)
                for answer in self.server.on_frame(payload):
                    if answer is HANG_UP:
                        return
                    protocol.send_text(answer.encode())
            self.wfile.write(b"".join(protocol.data_to_send()))


def demonstrate(lesson, script, **params):
    """One passing run of an agent that drives the page. Returns it as it was stored."""
    agent = lesson.library.wrap(scripted(script), approve=yes, check=lambda task, page: True)
    result = agent.run(lesson.task(**params), page=lesson.page)
    assert result.status == "success", result.reason
    return stored_run(lesson.library, result)


def learn_from_recording(lesson):
    """Learn with no sandbox, and see that the site hears nothing of it."""
    lesson.site.reset()
    report = lesson.library.learn(approve=yes)
    assert report.admitted, str(report)
    # The live page's browser looks for a new service worker whenever it likes.
    assert set(lesson.site.requests) <= {"GET /sw.js"} and lesson.site.frames == []
