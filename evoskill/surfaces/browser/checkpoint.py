"""Holding each write in the browser until it has been vetted and journalled.

This speaks CDP rather than using Playwright's routes, which turn the cache off and do not see
where a redirect leads.
"""

import base64
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from playwright.sync_api import CDPSession, Error

from evoskill.model.write import Write
from evoskill.surfaces.browser.bodies import decoded
from evoskill.surfaces.browser.network import Flight, Network, has_data, reply_of
from evoskill.surfaces.browser.tabs import listen
from evoskill.surfaces.protocol import Watcher

_KINDS = ("Document", "XHR", "Ping")  # to the Fetch domain, fetch() is XHR


class Checkpoint:
    def __init__(self, network: Network, watcher: Watcher, permits: Callable[[str], bool]) -> None:
        self._network, self._watcher, self._permits = network, watcher, permits
        self._sessions: list[CDPSession] = []
        self._paths: list[str] = []
        self._standing: set[str] = set()
        self._everything = False
        self._held: dict[str, Flight] = {}

    def attach(self, stack: ExitStack, session: CDPSession, ours: Callable[[], bool]) -> None:
        """`ours` turns False if another run claims the session's page."""

        def paused(event: dict[str, Any]) -> None:
            if ours() or event["requestId"] in self._held:
                self._paused(session, event)
            else:
                session.send("Fetch.continueRequest", {"requestId": event["requestId"]})

        self._sessions.append(session)
        listen(stack, session, "Fetch.requestPaused", paused)
        self._apply(session)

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
            for session in self._sessions:
                self._apply(session)

    def _apply(self, session: CDPSession) -> None:
        # Disabling the domain would drop requests in mid-air; a pattern that fits nothing doesn't.
        urls = ["*" if path == "*" else f"*{path}*" for path in self._paths] or ["none:"]
        patterns = [{"urlPattern": url, "resourceType": kind} for url in urls for kind in _KINDS]
        with suppress(Error):  # its tab has closed
            session.send("Fetch.enable", {"patterns": patterns})

    def _paused(self, session: CDPSession, event: dict[str, Any]) -> None:
        request, handle = event["request"], {"requestId": event["requestId"]}
        if "responseStatusCode" in event or "responseErrorReason" in event:
            self._replied(session, event)
            session.send("Fetch.continueRequest", handle)
            return
        allowed, flight = self._permits(request["url"]), None
        if not allowed:
            self._watcher.on_forbidden(request["url"])
        if self._network.is_write(request["method"], request["url"]):
            flight = self._network.flight("checkpoint", _write_of(event))
            try:
                allowed = allowed and self._watcher.vet(flight.write)
            except BaseException:
                self._refuse(session, event, flight)
                raise
        if not allowed:
            self._refuse(session, event, flight)
            return
        if flight:
            self._held[event["requestId"]] = flight
        session.send("Fetch.continueRequest", handle | {"interceptResponse": flight is not None})

    def _refuse(self, session: CDPSession, event: dict[str, Any], flight: Flight | None) -> None:
        if flight:
            self._network.land(flight, None, blocked=True)
        # An aborted navigation leaves the page as it was; a blocked one shows an error page.
        reason = "Aborted" if event["resourceType"] == "Document" else "BlockedByClient"
        session.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": reason})

    def _replied(self, session: CDPSession, event: dict[str, Any]) -> None:
        """Read the reply here, since a page that moves on at once takes it away."""
        flight = self._held.pop(event["requestId"], None)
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


def _write_of(event: dict[str, Any]) -> Write:
    request = event["request"]
    body = b"".join(
        base64.b64decode(e.get("bytes", "")) for e in request.get("postDataEntries", [])
    )
    write = Write.of(request["method"], request["url"], request["headers"], body)
    return write.but(sign="beacon" if event["resourceType"] == "Ping" else "")
