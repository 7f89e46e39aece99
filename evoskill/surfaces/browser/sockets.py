"""Following a run's WebSockets: each sent frame is a write, and a received one may answer it."""

import base64
from collections import Counter, deque
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from time import monotonic
from typing import Any

from playwright.sync_api import Page, WebSocket

from evoskill.model.recording import OPENED, RECEIVED, Exchange, frame_exchange
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.decode import MAX_REPLY, reply_fields
from evoskill.model.requests.reply import Reply
from evoskill.model.write import Sign, Write
from evoskill.surfaces.browser.clock import PageClock
from evoskill.surfaces.browser.tabs import listen
from evoskill.surfaces.browser.wire import Document, Wire
from evoskill.surfaces.protocol import Clearance, Watcher

_GRACE = 0.5  # seconds for an answer that no id promises, or for the server to hang up
_READS_KEPT = 400  # a server may draw a page with one frame for each element


@dataclass
class _Frame:
    """A sent frame that has no outcome yet."""

    write: Write
    payload: str | bytes
    since: float = field(default_factory=monotonic)
    left: bool = False
    is_lookup: bool = False

    @property
    def is_due(self) -> bool:
        """Whether its answer may still be expected. A subscription has an id, and may get none."""
        promised = self.write.awaits_answer and not self.write.only_reads
        return not self.left or promised or monotonic() - self.since < _GRACE


@dataclass
class _Socket:
    """One connection, and its frames that have no outcome yet, by their numbers."""

    number: int
    url: str
    is_gone: Callable[[], bool]
    opened: float = field(default_factory=monotonic)
    has_spoken: bool = False
    frames: dict[int, _Frame] = field(default_factory=dict)


class Sockets:
    """Vets the frames that the page holds, and reports every frame with its outcome."""

    def __init__(
        self, wire: Wire, watcher: Watcher, permits: Callable[[str], bool], clock: PageClock
    ) -> None:
        self._watcher, self._permits = watcher, permits
        self._clock = clock
        self._sockets: dict[tuple[object, int], _Socket] = {}
        self._pages: dict[object, Page] = {}
        self._numbers = count(1)
        self._in_documents: Counter[str] = Counter()
        self._reads: deque[tuple[float, str, str]] = deque(maxlen=_READS_KEPT)
        self.last_answer = 0.0
        self.on_exchange: Callable[[Exchange], None] = lambda exchange: None
        kinds = ("opened", "sent", "left", "dropped", "received", "closed")
        wire.handlers |= dict.fromkeys(kinds, self._told) | {"gone": self._document_gone}

    def follow(self, stack: ExitStack, page: Page, ours: Callable[[], bool]) -> None:
        """For the sockets of the page's workers, which the script cannot reach, and so not hold."""
        seen: Counter[str] = Counter()

        def opened(native: WebSocket) -> None:
            url, key = native.url.replace("ws", "http", 1), (native, 0)
            seen[url] += 1
            place, numbers = seen[url], count()

            def in_worker() -> bool:
                # By its first frame, a document has long reported a socket of its own.
                if key not in self._sockets and ours() and place > self._in_documents[url]:
                    self._in_documents[url] += 1
                    self._sockets[key] = _Socket(next(self._numbers), url, native.is_closed)
                return key in self._sockets

            def sent(payload: str | bytes) -> None:
                if page.workers and in_worker():
                    number = next(numbers)
                    self._report(self._sockets[key], number, payload, cut=False).left = True

            def received(payload: str | bytes) -> None:
                if key in self._sockets:
                    self._received(self._sockets[key], payload)

            listen(stack, native, "framesent", sent)
            listen(stack, native, "framereceived", received)

        listen(stack, page, "websocket", opened)
        listen(stack, page, "close", lambda _: self._close_all(page))
        listen(stack, page, "crash", lambda _: self._close_all(page))

    def belongs(self, session: object, page: Page) -> None:
        """The documents of this session go when the page does."""
        self._pages[session] = page

    @property
    def writing(self) -> bool:
        """Whether a frame that may change something still awaits its outcome."""
        return any(not (f.is_lookup or f.write.only_reads) for f in self._due())

    def waiting_since(self, moment: float) -> bool:
        """Whether a socket opened, or a frame sent, since `moment` is yet to hear anything."""
        recent = max(moment, monotonic() - _GRACE)
        silent = (s for s in self._sockets.values() if not s.has_spoken)
        return any(s.opened >= recent for s in silent) or any(
            frame.since >= moment for frame in self._due()
        )

    def reads_since(self, moment: float) -> list[tuple[str, str]]:
        return [(url, text) for at, url, text in self._reads if at >= moment]

    def give_up(self) -> None:
        for socket in list(self._sockets.values()):
            for number in list(socket.frames):
                self._land(socket, number, None)

    def _due(self) -> list[_Frame]:
        """The frames that may still be answered. The others get their outcome now."""
        for key, socket in list(self._sockets.items()):
            if socket.is_gone():
                self._close(key)
            for number, frame in list(socket.frames.items()):
                if not frame.is_due and not frame.write.awaits_answer:
                    self._land(socket, number, Reply(status=200))
        return [f for socket in self._sockets.values() for f in socket.frames.values() if f.is_due]

    def _told(self, document: Document, message: dict[str, Any]) -> None:
        key, kind = (document, message["socket"]), message["kind"]
        if key not in self._sockets:  # it may be older than the run
            self._sockets[key] = _Socket(next(self._numbers), message["url"], lambda: False)
            self._in_documents[message["url"]] += 1
            self._record(self._sockets[key], OPENED, "")
        socket, number = self._sockets[key], message.get("frame", 0)
        payload = message.get("text", base64.b64decode(message.get("base64", "")))
        if kind == "sent":
            sign: Sign = "timer" if message["timed"] else ""
            frame = self._report(socket, number, payload, cut=message.get("cut", True), sign=sign)
            if message["held"]:
                self._vet(document, socket, number, frame)
            else:
                self._left(socket, frame)
        elif kind == "left" and number in socket.frames:
            self._left(socket, socket.frames[number])
        elif kind == "dropped":
            self._block(socket, number)
        elif kind == "received":
            self._record(socket, RECEIVED, payload)
            self._received(socket, payload)
        elif kind == "closed":
            self._close(key)

    def _report(
        self, socket: _Socket, number: int, payload: str | bytes, *, cut: bool, sign: Sign = ""
    ) -> _Frame:
        write = Write.of(FRAME, socket.url, {}, _bytes(payload)).but(sign=sign)
        frame = socket.frames[number] = _Frame(write.but(truncated=write.truncated or cut), payload)
        self._watcher.on_write(frame.write)
        return frame

    def _vet(self, document: Document, socket: _Socket, number: int, frame: _Frame) -> None:
        clearance = Clearance.BLOCK
        try:
            if self._permits(socket.url):
                with self._clock.stopped():
                    clearance = self._watcher.vet(frame.write)
            else:
                self._watcher.on_forbidden(socket.url)
        finally:
            # One that was given up while a person decided has been reported, and must stay behind.
            document.call("decide", number, bool(clearance) and number in socket.frames)
            frame.is_lookup = clearance is Clearance.LOOKUP
            if not clearance:
                self._block(socket, number)

    def _left(self, socket: _Socket, frame: _Frame) -> None:
        frame.left, frame.since = True, monotonic()
        self._record(socket, FRAME, frame.payload, frame.write.action)

    def _received(self, socket: _Socket, payload: str | bytes) -> None:
        socket.has_spoken, body, is_answer = True, _bytes(payload), False
        waiting = {number: frame.write for number, frame in socket.frames.items() if frame.left}
        fields = reply_fields("", body) if waiting else None
        for number, write in waiting.items():
            if not write.awaits_answer:
                self._land(socket, number, Reply(status=200))
            elif fields and not is_answer and write.is_answered_by(fields):
                self._land(socket, number, Reply(status=200, fields=fields))
                is_answer = True
        if not is_answer:  # an answer may only echo what it was sent
            text = body[:MAX_REPLY].decode(errors="replace")
            self._reads.append((monotonic(), socket.url, text))

    def _land(self, socket: _Socket, number: int, reply: Reply | None) -> None:
        if frame := socket.frames.pop(number, None):
            self.last_answer = monotonic()
            self._watcher.on_write(frame.write.answered(reply))

    def _block(self, socket: _Socket, number: int) -> None:
        if frame := socket.frames.pop(number, None):
            self._watcher.on_write(frame.write.but(outcome="blocked"))

    def _close(self, key: tuple[object, int]) -> None:
        if socket := self._sockets.pop(key, None):
            for number in list(socket.frames):
                self._land(socket, number, None)

    def _document_gone(self, document: Document, _: object) -> None:
        for key in [key for key in self._sockets if key[0] == document]:
            self._close(key)

    def _close_all(self, page: Page) -> None:
        for owner, _ in list(self._sockets):
            if isinstance(owner, Document) and self._pages.get(owner.session) == page:
                self._document_gone(owner, None)

    def _record(self, socket: _Socket, method: str, payload: str | bytes, action: str = "") -> None:
        self.on_exchange(frame_exchange(method, socket.url, socket.number, payload, action))


def _bytes(payload: str | bytes) -> bytes:
    return payload.encode(errors="replace") if isinstance(payload, str) else payload
