"""Playing Engine.IO, on which Socket.IO runs: it starts by polling, and moves to a WebSocket.

Which packets go before the move is a matter of timing, so both ways are played as one socket.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from evoskill.model.recording import OPENED, RECEIVED, Exchange, frame_exchange
from evoskill.model.requests.call import FRAME
from evoskill.model.urls import query_of
from evoskill.model.write import Write
from evoskill.surfaces.browser.socket_playback import Payload

_SEPARATOR = "\x1e"
_SESSION = re.compile(r'0\{.*?"sid": ?"([^"]+)"')
_PROBE, _PROBED, _UPGRADE, _NOTHING = "2probe", "3probe", "5", "6"
_OF_THE_TRANSPORT = ("1", "2", "3", _PROBE, _PROBED, _UPGRADE, _NOTHING)


def is_polling(url: str) -> bool:
    """Of version 4, which Socket.IO has used since its version 3."""
    query = query_of(url)
    return query.get("EIO") == "4" and query.get("transport") == "polling"


def as_sockets(exchanges: Sequence[Exchange]) -> Iterator[Exchange]:
    """The exchanges, with each session that began by polling as the frames of one socket."""
    sessions: dict[str, Exchange] = {}
    for exchange in exchanges:
        text = exchange.body.decode(errors="replace") if "EIO=" in exchange.url else ""
        if is_polling(exchange.url) and (began := _SESSION.match(text)):
            sessions[began[1]] = frame_exchange(OPENED, exchange.url, -1 - len(sessions), "")
            yield (session := sessions[began[1]])
        elif "EIO=" in exchange.url and query_of(exchange.url).get("sid") in sessions:
            session = sessions[query_of(exchange.url)["sid"]]
        else:
            yield exchange
            continue
        if exchange.socket:
            if exchange.method != OPENED and text not in _OF_THE_TRANSPORT:
                yield replace(exchange, url=session.url, socket=session.socket)
        elif exchange.method != "OPTIONS":
            method, text = (FRAME, exchange.sent) if exchange.method == "POST" else (RECEIVED, text)
            for packet in text.split(_SEPARATOR):
                if packet and packet not in _OF_THE_TRANSPORT:
                    frame = frame_exchange(method, session.url, session.socket, packet)
                    yield replace(frame, is_write=exchange.is_write)


class Session:
    """Carries the server's packets to a page: in the replies to its polls, then on its socket."""

    def __init__(self) -> None:
        self.id = ""
        self._waiting: list[str] = []
        self._poll: Callable[[str], None] | None = None
        self._send: Callable[[Payload], None] | None = None
        self._is_moving = False

    def say(self, packet: Payload) -> None:
        if self._send:
            self._send(packet)
        elif isinstance(packet, str):
            self.id = self.id or (began[1] if (began := _SESSION.match(packet)) else "")
            self._waiting.append(packet)
            self._answer_poll()

    def poll(self, answer: Callable[[str], None]) -> None:
        """`answer` is called when there is something to say."""
        self._poll = answer
        self._answer_poll()

    def moves(self, packet: Payload, send: Callable[[Payload], None]) -> bool:
        """Whether a frame on the socket was a part of the move, which is then carried on."""
        if packet == _PROBE:
            send(_PROBED)
            self._is_moving = True
            self._answer_poll()
        elif packet == _UPGRADE:
            self._send, waiting, self._waiting = send, self._waiting, []
            for held in waiting:
                send(held)
        return packet in _OF_THE_TRANSPORT

    def _answer_poll(self) -> None:
        if self._poll and (self._waiting or self._is_moving):
            answer, packets, self._poll, self._waiting = self._poll, self._waiting, None, []
            answer(_SEPARATOR.join(packets) or _NOTHING)


def posted(url: str, body: bytes) -> list[Write]:
    """The packets in the body of a POST, as frames."""
    packets = body.decode(errors="replace").split(_SEPARATOR)
    return [Write.of(FRAME, url, {}, p.encode()) for p in packets if p not in _OF_THE_TRANSPORT]
