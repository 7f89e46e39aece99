"""Holding each write in the browser until it has been vetted and journalled.

This speaks CDP rather than using Playwright's routes, which turn the cache off and do not see
where a redirect leads.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from playwright.sync_api import CDPSession, Error

from evoskill.model.write import Write
from evoskill.surfaces.browser.bodies import decoded
from evoskill.surfaces.browser.clock import PageClock
from evoskill.surfaces.browser.connections import Connections
from evoskill.surfaces.browser.network import Flight, Network, has_data, is_for_page, reply_of
from evoskill.surfaces.browser.sent import body_in
from evoskill.surfaces.browser.tabs import listen, undo
from evoskill.surfaces.browser.wire import PROBE, Wire
from evoskill.surfaces.browser.workers import Channel, Relay, Wait
from evoskill.surfaces.protocol import Clearance, Watcher

_KINDS = ("Document", "XHR", "Ping")  # to the Fetch domain, fetch() is XHR


class Checkpoint:
    """Pauses the requests of pages and service workers, and has the pages hold their frames."""

    def __init__(
        self, network: Network, wire: Wire, watcher: Watcher, permits: Callable[[str], bool],
        wait: Wait, clock: PageClock,
    ) -> None:  # fmt: skip
        self._network, self._watcher, self._permits = network, watcher, permits
        self._clock = clock
        self._wire, self._connections = wire, Connections(wait)
        self._sessions: list[Channel] = []
        self._paths: list[str] = []
        self._standing: set[str] = set()
        self._everything = False
        self._held: dict[tuple[Channel, str], Flight] = {}
        self._navigations: set[str] = set()
        self.on_holding: Callable[[bool], None] = lambda everything: None
        self.main_frame: Callable[[], str] = lambda: ""

    def attach(self, stack: ExitStack, session: CDPSession, ours: Callable[[], bool]) -> None:
        """`ours` turns False if another run claims the session's page."""

        def paused(event: dict[str, Any]) -> None:
            if event["resourceType"] == "Document":
                self._navigations.add(event.get("networkId", ""))
            self.take(session, event, ours=ours())

        self._sessions.append(session)
        listen(stack, session, "Fetch.requestPaused", paused)
        self._connections.attach(stack, session)
        undo(stack, self._connections.dismiss)
        self._apply(session)

    def attach_worker(self, relay: Relay) -> None:
        def paused(event: dict[str, Any]) -> None:
            request, ours = event["request"], True
            if not _is_reply(event) and self._network.is_write(request["method"], request["url"]):
                ours = self._network.is_from_our_page("checkpoint", self._write_of(event))
            self.take(relay, event, ours=ours)

        relay.on_paused = paused
        self._sessions.append(relay)
        self._apply(relay)

    def has_seen(self, event: dict[str, Any]) -> bool:
        """Whether a navigation has already come by on the session of its tab."""
        return event.get("networkId") in self._navigations

    def take(self, session: Channel, event: dict[str, Any], *, ours: bool) -> None:
        """Decide on a paused request, or read its reply."""
        if self._connections.takes(session, event):
            return
        if _is_reply(event):
            self._replied(session, event)
        elif ours:
            self._paused(session, event)
            return
        session.send("Fetch.continueRequest", {"requestId": event["requestId"]})

    @contextmanager
    def holding(self, *, everything: bool) -> Iterator[None]:
        """A held request waits until Python next calls Playwright, so not all are, all the time."""
        outer, self._everything = self._everything, everything
        self._update()
        try:
            yield
        finally:
            self._everything = outer
            self._update()

    def hold_from_now(self, paths: Sequence[str]) -> None:
        self._standing.update(paths)
        self._update()

    def _update(self) -> None:
        paths = ["*"] if self._everything or "*" in self._standing else sorted(self._standing)
        if paths != self._paths:
            self._paths = paths
            self._wire.hold(paths)
            for session in list(self._sessions):
                self._apply(session)
        self.on_holding(self._everything)

    def _apply(self, session: Channel) -> None:
        # Disabling the domain would drop requests in mid-air; a change of patterns doesn't.
        urls = ["*" if path == "*" else f"*{path}*" for path in self._paths]
        urls += [] if "*" in urls else [f"*{PROBE}*"]
        patterns = [{"urlPattern": url, "resourceType": kind} for url in urls for kind in _KINDS]
        with suppress(Error):  # its tab has closed
            session.send("Fetch.enable", {"patterns": patterns})

    def _paused(self, session: Channel, event: dict[str, Any]) -> None:
        request, flight = event["request"], None
        clearance = Clearance.LOOKUP if self._permits(request["url"]) else Clearance.BLOCK
        if not clearance:
            self._watcher.on_forbidden(request["url"])
        if self._network.is_write(request["method"], request["url"]):
            flight = self._network.flight("checkpoint", self._write_of(event))
            try:
                with self._clock.stopped():
                    clearance = clearance and self._watcher.vet(flight.write)
            except BaseException:
                self._refuse(session, event, flight)
                raise
        if clearance:
            self._release(session, event, flight, clearance)
        else:
            self._refuse(session, event, flight)
        if flight:
            self._connections.dismiss(everything=clearance is Clearance.COMMIT or _is_page(event))

    def _release(
        self, session: Channel, event: dict[str, Any], flight: Flight | None, clearance: Clearance
    ) -> None:
        if flight:
            self._held[session, event["requestId"]] = flight
        with self._connections.turn(event):
            if clearance is Clearance.COMMIT:
                frames = (event["frameId"], self.main_frame())
                document = next(filter(None, map(self._wire.document, frames)), None)
                self._connections.use_up(event["request"], document, _is_page(event))
        handle = {"requestId": event["requestId"], "interceptResponse": flight is not None}
        session.send("Fetch.continueRequest", handle)

    def _write_of(self, event: dict[str, Any]) -> Write:
        request = event["request"]
        write = self._network.forms.write_of(
            request["method"], request["url"], request["headers"], body_in(request), _is_page(event)
        )
        return write.but(sign="beacon" if event["resourceType"] == "Ping" else "")

    def _refuse(self, session: Channel, event: dict[str, Any], flight: Flight | None) -> None:
        if flight:
            self._network.land(flight, None, blocked=True)
        # An aborted navigation leaves the page as it was; a blocked one shows an error page.
        reason = "Aborted" if event["resourceType"] == "Document" else "BlockedByClient"
        session.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": reason})

    def _replied(self, session: Channel, event: dict[str, Any]) -> None:
        """Read the reply here, since a page that moves on at once takes it away."""
        flight = self._held.pop((session, event["requestId"]), None)
        if flight is None or "responseStatusCode" not in event:
            return
        status, body = event["responseStatusCode"], None
        headers = {h["name"].lower(): h["value"] for h in event.get("responseHeaders", [])}
        if has_data(event["resourceType"], status, headers):
            try:
                got = session.send("Fetch.getResponseBody", {"requestId": event["requestId"]})
            except Error:
                self._network.land(flight, None)
                return
            body = decoded(got)
        self._network.land(flight, reply_of(flight.write.url, status, headers, body))


def _is_reply(event: dict[str, Any]) -> bool:
    return "responseStatusCode" in event or "responseErrorReason" in event


def _is_page(event: dict[str, Any]) -> bool:
    return event["resourceType"] == "Document" or is_for_page(event["request"]["headers"])
