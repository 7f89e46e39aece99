"""Following a run's requests: which are under way, and what became of each write."""

from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from time import monotonic
from urllib.parse import urljoin

from playwright.sync_api import Error, Request, Response

from evoskill.model.requests.decode import MAX_REPLY, reply_fields
from evoskill.model.requests.encodings import text_of
from evoskill.model.requests.reply import Reply
from evoskill.model.text import squeeze
from evoskill.model.write import Write
from evoskill.surfaces.browser.bodies import Bodies
from evoskill.surfaces.browser.sent import Forms
from evoskill.surfaces.browser.tabs import Tabs, listen
from evoskill.surfaces.browser.wire import PROBE
from evoskill.surfaces.browser.workers import Wait
from evoskill.surfaces.protocol import Watcher

READ_METHODS = ("GET", "HEAD", "OPTIONS")
_READS_KEPT = 20
_CONVERSATION = ("document", "xhr", "fetch")
_BODY_GRACE = 1.5  # Chromium never finishes an uncached reply that the page does not read
_ANNOUNCING = 0.25  # seconds by which one of the browser's reports may lag behind another


@dataclass
class Flight:
    """A write on its way. The page, its service worker and the checkpoint see it in any order."""

    write: Write
    seen_by: set[str] = field(default_factory=set)
    head: Reply | None = None
    since: float = field(default_factory=monotonic)
    is_read: bool = True
    """False while its body is being fetched. It is not reported until then."""


def reply_of(url: str, status: int, headers: dict[str, str], body: bytes | None = None) -> Reply:
    location = headers.get("location", "") if 300 <= status < 400 else ""
    content_type, body = headers.get("content-type", ""), body or b""
    is_piece = "html" in content_type and len(body) <= MAX_REPLY
    return Reply(
        status=status,
        location=location and urljoin(url, location),
        fields=reply_fields(content_type, body),
        text=squeeze(text_of(body.decode(errors="replace"))) if is_piece else "",
    )


def has_data(kind: str, status: int, headers: dict[str, str]) -> bool:
    """Whether a reply's body may say if the write was accepted."""
    streams = "event-stream" in headers.get("content-type", "")
    return kind.lower() != "document" and status != 204 and not 300 <= status < 400 and not streams


def _may_be_one(a: Write, b: Write) -> bool:
    """One seer may have been given less of the body than the other."""
    fewer, more = sorted((a.fields, b.fields), key=len)
    return (a.method, a.url) == (b.method, b.url) and fewer.items() <= more.items()


def _complete(flight: Flight, write: Write) -> None:
    flight.write = flight.write.but(fields=write.fields, truncated=write.truncated)
    flight.is_read = True


def _was_streamed(request: Request, flight: Flight) -> bool:
    """Unless it is held, a stream looks like no body. It needs HTTP/2, and has no length."""
    looks_empty = all(name.startswith("?") for name in flight.write.fields)
    if "checkpoint" in flight.seen_by or not (looks_empty and request.url.startswith("https")):
        return False
    with suppress(Error):
        sent = request.all_headers()
        return sent.get(":method") in ("POST", "PUT") and "content-length" not in sent
    return False


def is_for_page(headers: dict[str, str]) -> bool:
    """Whether a request that a service worker passes on is a navigation."""
    return any(name.lower() == "upgrade-insecure-requests" for name in headers)


class Network:
    """Reports each write of the run's pages once with its body, and once with its outcome."""

    def __init__(self, tabs: Tabs, watcher: Watcher, bodies: Bodies, wait: Wait) -> None:
        self._tabs, self._watcher, self._bodies, self._wait = tabs, watcher, bodies, wait
        self.forms = Forms()
        self._flights: list[Flight] = []
        self._flight_of: dict[Request, Flight] = {}
        self._under_way: dict[Request, float] = {}
        self._reads: deque[tuple[float, Response]] = deque(maxlen=_READS_KEPT)
        self.last_end = monotonic()
        self.on_request: Callable[[Request], None] = lambda request: None
        self.on_flight: Callable[[Request, Flight], None] = lambda request, flight: None

    def follow(self, stack: ExitStack) -> None:
        context = self._tabs.first.context
        listen(stack, context, "request", self._started)
        listen(stack, context, "response", self._answered)
        listen(stack, context, "requestfinished", self._ended)
        listen(stack, context, "requestfailed", self._failed)

    @property
    def navigating(self) -> bool:
        return any(request.is_navigation_request() for request in self._under_way)

    def reading_since(self, moment: float) -> bool:
        return any(started >= moment for started in self._under_way.values())

    def reads_since(self, moment: float) -> list[tuple[str, str]]:
        """Of the requests for data that were sent after `moment`, and have ended."""
        ended = [
            r for at, r in list(self._reads) if at > moment and r.request not in self._under_way
        ]
        bodies = ((response.url, self._bodies.of(response) or b"") for response in ended)
        return [(url, body[:MAX_REPLY].decode(errors="replace")) for url, body in bodies]

    def is_write(self, method: str, url: str) -> bool:
        return method not in READ_METHODS or (method == "GET" and self._watcher.is_write(url))

    def quiet_for(self, long_poll: float) -> float:
        return 0 if self.reading_since(monotonic() - long_poll) else monotonic() - self.last_end

    @property
    def writing(self) -> bool:
        for flight in list(self._flights):
            if flight.head and monotonic() - flight.since > _BODY_GRACE:
                self.land(flight, flight.head)
        return any(f.write.outcome == "pending" and f.write.sign != "beacon" for f in self._flights)

    def give_up(self) -> None:
        for flight in list(self._flights):
            self.land(flight, flight.head)
        self._under_way.clear()

    def flight(self, seer: str, write: Write, *, is_read: bool = True) -> Flight:
        """The flight of this request: a new one, unless another seer has reported it."""
        flight = self._awaiting(seer, write)
        if flight is None:
            flight = Flight(write, is_read=is_read)
            self._flights.append(flight)
        elif is_read and (seer == "checkpoint" or not flight.is_read):  # it sees what leaves
            _complete(flight, write)
        flight.seen_by.add(seer)
        return flight

    def is_from_our_page(self, seer: str, write: Write) -> bool:
        """Of a service worker's request. The worker may also serve pages that are not the run's."""
        if not self._tabs.shares(write.url):
            return True
        self._wait(lambda: not self._awaiting(seer, write), _ANNOUNCING)
        return self._awaiting(seer, write) is not None

    def _awaiting(self, seer: str, write: Write) -> Flight | None:
        unseen = (flight for flight in self._flights if seer not in flight.seen_by)
        return next((flight for flight in unseen if _may_be_one(flight.write, write)), None)

    def land(self, flight: Flight, reply: Reply | None, *, blocked: bool = False) -> None:
        if flight.write.outcome == "pending":
            write = flight.write
            write = write.but(
                by_driver=self._bodies.by_driver.get((write.method, write.url), False)
            )
            flight.write = write.but(outcome="blocked") if blocked else write.answered(reply)
            self._watcher.on_write(flight.write)
        if flight.seen_by != {"checkpoint"} and flight in self._flights:
            self._flights.remove(flight)

    def _started(self, request: Request) -> None:
        if PROBE in request.url:
            return
        seer = "worker" if request.service_worker else "page"
        if seer == "page":
            with suppress(Error):  # the first request of a new tab has no frame yet
                if not self._tabs.owns(request.frame.page):
                    return
            self.on_request(request)
            if request.resource_type in (*_CONVERSATION, "script"):
                self._under_way[request] = monotonic()
        is_beacon = request.resource_type not in _CONVERSATION
        if not request.url.startswith("http") or (is_beacon and request.method in READ_METHODS):
            return
        if not self.is_write(request.method, request.url):
            return
        body = b"" if request.method == "GET" else request.post_data_buffer or None
        write = self._write_of(request, body)
        if seer == "worker":
            if not self.is_from_our_page(seer, write):
                return
            if passed_on := self._awaiting(seer, write):  # the page's reply is the one that counts
                passed_on.seen_by.add(seer)
                return
        flight = self._flight_of[request] = self.flight(seer, write, is_read=body is not None)
        self.on_flight(request, flight)
        if body is None:
            self._read_body(request, flight)
        if flight.write.outcome == "pending":
            self._watcher.on_write(flight.write)
        elif flight in self._flights:
            self._flights.remove(flight)

    def _write_of(self, request: Request, body: bytes | None) -> Write:
        headers = request.headers
        is_page = request.is_navigation_request() or is_for_page(headers)
        write = self.forms.write_of(request.method, request.url, headers, body, is_page)
        return write.but(sign="" if request.resource_type in _CONVERSATION else "beacon")

    def _read_body(self, request: Request, flight: Flight) -> None:
        """Playwright gives no body that holds a file or a blob, and does not say so."""
        read: Callable[[], bytes | None] | None = None

        def unannounced() -> bool:
            nonlocal read
            read = read or self._bodies.claim(request.method, request.url)
            return read is None

        try:
            self._wait(unannounced, _ANNOUNCING)
            if not flight.is_read:
                body = read() if read else None
                if not flight.is_read:
                    _complete(flight, self._write_of(request, body))
        finally:
            flight.is_read = True

    def _await_body(self, flight: Flight) -> None:
        self._wait(lambda: not flight.is_read, _BODY_GRACE)

    def _answered(self, response: Response) -> None:
        request, status, headers = response.request, response.status, response.headers
        if request in self._under_way and request.resource_type in _CONVERSATION:
            is_page = request.is_navigation_request()
            retry_after = headers.get("retry-after", "")
            self._watcher.on_reply(request.method, request.url, status, retry_after, is_page)
            is_data = request.method == "GET" and not is_page and request not in self._flight_of
            if is_data and status == 200 and request in self._under_way:
                self._reads.append((self._under_way[request], response))
        flight = self._flight_of.get(request)
        if flight is None:
            return
        if flight.write.outcome != "pending":
            # The checkpoint has read it whole. If the page never does, Chromium never ends it.
            if has_data(request.resource_type, status, headers):
                self._ended(request)
            return
        flight.head, flight.since = reply_of(request.url, status, headers), monotonic()
        may_say = has_data(request.resource_type, status, headers)
        body = self._bodies.of(response) if may_say else None
        if may_say and not body and request.service_worker:
            return  # a reply that a worker passes on has its body on the page's side alone
        self._await_body(flight)
        if _was_streamed(request, flight):
            flight.write = flight.write.but(truncated=True)
        self.land(flight, reply_of(request.url, status, headers, body))

    def _ended(self, request: Request) -> None:
        self._flight_of.pop(request, None)
        if self._under_way.pop(request, None) is not None:
            self.last_end = monotonic()

    def _failed(self, request: Request) -> None:
        failure = request.failure or ""
        blocked = "BLOCKED_BY_CLIENT" in failure
        if flight := self._flight_of.get(request):
            self._await_body(flight)
            self.land(flight, flight.head, blocked=blocked)
        if request in self._under_way and not blocked and "ABORTED" not in failure:
            self._watcher.on_reply(
                request.method, request.url, 0, "", request.is_navigation_request()
            )
        self._ended(request)
