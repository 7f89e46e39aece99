"""Keeping the pages and replies that a run saw, for replay with the network closed."""

import json
import re
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote, urljoin

from playwright.sync_api import BrowserContext, Error, Request, Response

from evoskill.model.recording import STORED, Exchange, call_arguments
from evoskill.model.requests.names import TOKEN_NAME
from evoskill.model.write import Write
from evoskill.surfaces.browser.bodies import Bodies
from evoskill.surfaces.browser.engine_io import is_polling
from evoskill.surfaces.browser.network import Flight
from evoskill.surfaces.browser.tabs import listen

MAX_BODY = 20_000_000
_ASSETS = ("script", "stylesheet", "font", "image")
_KEPT = ("document", "xhr", "fetch", *_ASSETS)
_MAX_KNOWN = 60_000_000
_known: dict[object, bytes] = {}
# The headers that tell a page something, as opposed to the browser or a cache.
_FOR_THE_PAGE = re.compile(
    r"content-(?:disposition|range)|etag|link|location|refresh|retry-after"
    r"|(?:x|hx|turbo|odata|pagination|total)(?:-.*)?"
)
_PRIVATE = re.compile(rf"{TOKEN_NAME.pattern}|auth|cookie|session|key|sig|pass|user|^x-frame")


class Traffic:
    """The run's exchanges, in the order of their requests."""

    def __init__(self, context: BrowserContext, bodies: Bodies) -> None:
        self._context, self._bodies = context, bodies
        self._exchanges: dict[object, Exchange | None] = {}
        self._flights: dict[object, Flight] = {}
        self._download_links: list[str] = []
        self._assets: set[str] = set()
        self._credentials: set[str] = set()
        self.fetching = 0

    def follow(self, stack: ExitStack) -> None:
        self._bodies.keep()  # the first page may leave at once, as for a sign-on
        listen(stack, self._context, "response", self._keep)

    def expect(self, request: Request) -> None:
        """Reserve the request's place, so that exchanges stay in the order of their requests."""
        kind = request.resource_type
        if kind not in _KEPT or request.url in self._assets or not request.url.startswith("http"):
            return
        if kind in _ASSETS:
            self._assets.add(request.url)
        self._exchanges[request] = None
        for name, value in request.headers.items():
            if TOKEN_NAME.search(name):
                self._credentials.add(value.split(" ")[-1])

    def note_flight(self, request: Request, flight: Flight) -> None:
        if request.method != "GET":
            self._flights[request] = flight

    def add(self, exchange: Exchange) -> None:
        self._exchanges[object()] = exchange

    def keep_start(self, _: object, message: dict[str, Any]) -> None:
        """What the browser held for an origin when the run first came to it."""
        origin, body = message["origin"], json.dumps(message["state"]).encode()
        if len(body) <= MAX_BODY:
            start = Exchange(STORED, origin, 200, "application/json", body=body)
            self._exchanges.setdefault((STORED, origin), start)

    def expect_download(self, _: object, message: dict[str, Any]) -> None:
        """A link with the `download` attribute makes a request that Playwright does not report."""
        self._download_links += [message["url"]] if message["url"].startswith("http") else []

    def downloaded(self, url: str, name: str) -> None:
        """The file itself is not kept. `url` is where it came from, after any redirect."""
        if self._download_links:
            link = url if url in self._download_links else self._download_links[-1]
            self._download_links.remove(link)
            named = ("content-disposition", f"attachment; filename*=UTF-8''{quote(name)}")
            self.add(Exchange("GET", link, 200, "application/octet-stream", headers=(named,)))

    def _keep(self, response: Response) -> None:
        if (request := response.request) not in self._exchanges:
            return
        if is_polling(request.url) and request.method == "GET" and "sid=" in request.url:
            # A poll waits until there is something to say, so its place is that of its reply.
            self._exchanges[request] = self._exchanges.pop(request)
        self.fetching += 1
        try:
            headers, body = response.headers, b""
            redirect = headers.get("location", "") if 300 <= response.status < 400 else ""
            if not redirect and int(headers.get("content-length") or 0) <= MAX_BODY:
                body = self._body(response)
            self._exchanges[request] = Exchange(
                method=request.method,
                url=request.url,
                status=response.status,
                content_type=headers.get("content-type", ""),
                location=redirect and urljoin(request.url, redirect),
                body=body if len(body) <= MAX_BODY else b"",
                asset=request.resource_type in _ASSETS,
                headers=() if request.resource_type in _ASSETS else _kept(headers),
                sent=request.post_data or "" if is_polling(request.url) else "",
            ).in_utf_8()
        finally:
            self.fetching -= 1

    def _body(self, response: Response) -> bytes:
        """An asset that an earlier run has read is not taken out of the browser again."""
        headers, is_asset = response.headers, response.request.resource_type in _ASSETS
        version = headers.get("etag") or headers.get("last-modified")
        if not (is_asset and version and response.status == 200):
            return self._bodies.of(response) or b""
        key = (response.url, version, headers.get("content-length"))
        body = _known.get(key)
        if body is None and (body := self._bodies.of(response)):
            if sum(map(len, list(_known.values()))) + len(body) > _MAX_KNOWN:
                _known.clear()
            _known[key] = body
        return body or b""

    def result(self) -> tuple[list[Exchange], list[str]]:
        with suppress(Error):
            self._credentials.update(cookie["value"] for cookie in self._context.cookies())
        kept = [
            _with_call(exchange, self._flights[key].write) if key in self._flights else exchange
            for key, exchange in self._exchanges.items()
            if exchange
        ]
        return kept, sorted(self._credentials)


def _with_call(exchange: Exchange, write: Write) -> Exchange:
    return replace(exchange, action=write.action, arguments=call_arguments(write))


def _kept(headers: dict[str, str]) -> tuple[tuple[str, str], ...]:
    names = (name for name in headers if _FOR_THE_PAGE.fullmatch(name))
    return tuple((name, headers[name]) for name in names if not _PRIVATE.search(name))
