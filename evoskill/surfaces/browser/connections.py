"""Keeping Chromium from sending a commit twice.

If an HTTP/1.1 connection that had been idle closes before any reply, Chromium takes it that the
server never saw the request, and sends it again without telling CDP. It does not do so on a new
connection. CDP cannot close idle connections, so they are used up: the page asks for the head of
its icon, with `Connection: close`, until that needs a new connection. Then the commit leaves.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any

from playwright.sync_api import CDPSession, Error

from evoskill.model.urls import origin_of
from evoskill.surfaces.browser.tabs import listen
from evoskill.surfaces.browser.wire import PROBE, PROBES, Document
from evoskill.surfaces.browser.workers import Channel, Wait

_ASKING = 1  # seconds for the page to make its probes
_ANSWERING = 3  # and for the server to answer one
_TURN = 30  # and for the commits before a request to leave
_ENDING = 2  # and for an earlier request to end, which leaves its connection idle


@dataclass(frozen=True)
class _Probe:
    """A request that waits at the checkpoint, in case it is needed."""

    channel: Channel
    event: dict[str, Any]

    @property
    def url(self) -> str:
        return str(self.event["request"]["url"])

    @property
    def batch(self) -> str:
        return self.url.partition(PROBE)[2].partition("-")[0]

    @property
    def is_blind(self) -> bool:
        """Its page waits for a synchronous request, and so will not tell how it fared."""
        return self.batch.startswith("blocking_")


class Connections:
    """Uses up the idle connections to a commit's server."""

    def __init__(self, wait: Wait) -> None:
        self._wait = wait
        self._protocols: dict[str, str] = {}
        self._parked: list[_Probe] = []
        self._sent: dict[str, bool | None] = {}
        """By address, whether a probe has shown that it is the last. None until it has ended."""
        self._urls: dict[str, str] = {}
        self._under_way: dict[str, tuple[str, float]] = {}
        """By id, the address and the start of each request that has no reply yet."""
        self._queue: list[dict[str, Any]] = []
        self._busy = False

    def attach(self, stack: ExitStack, session: CDPSession) -> None:
        def sent(event: dict[str, Any]) -> None:
            if PROBE in event["request"]["url"]:
                self._urls[event["requestId"]] = event["request"]["url"]
            else:
                self._under_way[event["requestId"]] = event["request"]["url"], monotonic()

        def answered(event: dict[str, Any]) -> None:
            response = event["response"]
            self._under_way.pop(event["requestId"], None)
            if not (response.get("fromDiskCache") or response.get("fromServiceWorker")):
                # A reply from a recording or a route names a protocol too, but no server.
                origin = origin_of(response["url"])
                if response.get("remoteIPAddress"):
                    self._protocols[origin] = response.get("protocol", "")
                elif response["url"].startswith("http") and PROBE not in response["url"]:
                    self._protocols.setdefault(origin, "")
            if response["url"] in self._sent:
                timing = response.get("timing", {})
                # A connection that was opened ahead of need takes no time, and counts as idle.
                is_new = timing.get("connectEnd", 0) > timing.get("connectStart", 0) >= 0
                self._sent[response["url"]] = is_new or not self._keeps_alive(response["url"])

        def failed(event: dict[str, Any]) -> None:
            self._under_way.pop(event["requestId"], None)
            url = self._urls.pop(event["requestId"], "")
            if self._sent.get(url, False) is None:
                self._sent[url] = False

        listen(stack, session, "Network.requestWillBeSent", sent)
        listen(stack, session, "Network.responseReceived", answered)
        listen(stack, session, "Network.loadingFailed", failed)

    def takes(self, channel: Channel, event: dict[str, Any]) -> bool:
        """Whether the paused request is a probe, which is then looked after here."""
        probe = _Probe(channel, event)
        if PROBE not in probe.url:
            return False
        if "responseStatusCode" in event or "responseErrorReason" in event:
            self._ended(probe)
            return True
        self._parked.append(probe)
        self._dismiss([other for other in self._parked if other.batch != probe.batch])
        return True

    @contextmanager
    def turn(self, event: dict[str, Any]) -> Iterator[None]:
        """A request that overtook a commit might read too early, or leave it an idle connection."""
        self._queue.append(event)
        try:
            self._wait(lambda: self._queue[0] is not event, _TURN)
            yield
        finally:
            self._queue.remove(event)

    def use_up(self, request: dict[str, Any], document: Document | None, is_page: bool) -> None:
        """Returns when no connection is idle that the paused request could take, if it can."""
        origin = origin_of(request["url"])
        # The page makes no probes for a link.
        if not self._keeps_alive(origin) or (is_page and request["method"] == "GET"):
            return
        kinds, self._busy = ["include"], True
        try:
            if not (is_page or any(probe.is_blind for probe in self._parked)):
                self._dismiss(self._parked)
                if document is None:
                    return
                # Requests without credentials have connections of their own.
                has_cookies = any(name.lower() == "cookie" for name in request["headers"])
                kinds += [] if has_cookies else ["omit"]
                document.call("probe", request["url"], kinds)
            self._wait(lambda: len(self._parked) < PROBES * len(kinds), _ASKING)
            self._wait(lambda: self._is_in_use(origin), _ENDING)
            for kind in kinds:
                for probe in [p for p in self._parked if f"-{kind}-" in p.url]:
                    if origin_of(probe.url) == origin and self._is_last(probe):
                        break
        finally:
            self._busy = False

    def dismiss(self, *, everything: bool = True) -> None:
        """Answer the probes that were not needed, so that they never leave the browser.

        Short of `everything`, those stay that a form may yet need.
        """
        if not self._busy:
            self._dismiss([probe for probe in self._parked if everything or probe.is_blind])

    def _is_in_use(self, origin: str) -> bool:
        """A long poll is not waited for."""
        recent = (url for url, began in self._under_way.values() if monotonic() - began < _ENDING)
        # By address, since a request that a service worker passes on has another id.
        waiting = Counter(event["request"]["url"] for event in self._queue)
        return bool(Counter(url for url in recent if origin_of(url) == origin) - waiting)

    def _keeps_alive(self, url: str) -> bool:
        """Whether its server may have idle connections that can be used up."""
        return self._protocols.get(origin_of(url), "http/1.1") == "http/1.1"

    def _dismiss(self, probes: list[_Probe]) -> None:
        self._parked = [probe for probe in self._parked if probe not in probes]
        for probe in probes:
            with suppress(Error):
                answer = {"requestId": probe.event["requestId"], "responseCode": 204}
                probe.channel.send("Fetch.fulfillRequest", answer)

    def _is_last(self, probe: _Probe) -> bool:
        """Send the probe. Whether it found no idle connection, or the server is too slow."""
        if probe not in self._parked:
            return False
        self._parked.remove(probe)
        headers = probe.event["request"]["headers"] | {"Connection": "close"}
        change = {
            "requestId": probe.event["requestId"], "interceptResponse": True,
            "headers": [{"name": name, "value": value} for name, value in headers.items()],
        }  # fmt: skip
        self._sent[probe.url], began = None, monotonic()
        try:
            probe.channel.send("Fetch.continueRequest", change)
        except Error:  # its page has gone
            return False
        self._wait(lambda: self._sent[probe.url] is None, _ANSWERING)
        return bool(self._sent.pop(probe.url)) or monotonic() - began > _ANSWERING

    def _ended(self, probe: _Probe) -> None:
        """A redirect is not followed, since it might lead anywhere."""
        handle = {"requestId": probe.event["requestId"]}
        if probe.is_blind and probe.url in self._sent:
            self._sent[probe.url] = False
        if 300 <= probe.event.get("responseStatusCode", 0) < 400:
            probe.channel.send("Fetch.failRequest", handle | {"errorReason": "Aborted"})
        else:
            probe.channel.send("Fetch.continueRequest", handle)
