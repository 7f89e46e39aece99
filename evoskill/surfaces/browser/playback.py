"""Serving a recording to a browser in place of the network."""

import base64
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from playwright.sync_api import Browser

from evoskill.model.recording import Exchange
from evoskill.model.requests.names import TOKEN_NAME
from evoskill.model.urls import origin_of, path_of, path_pattern, query_of
from evoskill.surfaces.browser.network import READ_METHODS
from evoskill.surfaces.browser.tabs import listen, undo

_CACHE_BUSTER = re.compile(r"[?&]\w{1,8}=(?:\d{10,}|0\.\d{8,})(?=&|$)")


def _key(method: str, url: str) -> tuple[str, ...]:
    if method in READ_METHODS:
        address = _CACHE_BUSTER.sub("", url.partition("#")[0])
        asked = (f"{k}={v}" for k, v in query_of(address).items() if not TOKEN_NAME.search(k))
        return method, origin_of(url), path_of(address), *sorted(asked)
    return method, origin_of(url), path_pattern(url)


class Playback:
    """A page can differ before and after a write, so replies are given in their recorded order."""

    def __init__(self, exchanges: Sequence[Exchange]) -> None:
        self._exchanges = exchanges
        self._places: dict[tuple[str, ...], list[int]] = {}
        for place, exchange in enumerate(exchanges):
            self._places.setdefault(_key(exchange.method, exchange.url), []).append(place)
        self._served: set[int] = set()
        self._last_write = -1
        self.missing: list[str] = []
        """The pages and API calls that were asked for, and are not in the recording."""

    def reply(self, method: str, url: str) -> Exchange | None:
        places = self._places.get(_key(method, url))
        if not places:
            return None
        if method in READ_METHODS:
            next_write = next(
                (i for i, e in enumerate(self._exchanges) if i > self._last_write and e.is_write),
                len(self._exchanges),
            )
            due = [i for i in places if self._last_write < i < next_write and i not in self._served]
            place = due[0] if due else max((i for i in places if i < next_write), default=places[0])
        else:
            place = next((i for i in places if i not in self._served), places[-1])
            if self._exchanges[place].is_write:
                self._last_write = max(self._last_write, place)
        self._served.add(place)
        return self._exchanges[place]

    @contextmanager
    def serving(self, browser: Browser) -> Iterator[None]:
        """For the whole browser, which unlike a page's routes also covers redirects and pop-ups."""
        session = browser.new_browser_cdp_session()

        def answer(event: dict[str, Any]) -> None:
            session.send(
                "Fetch.fulfillRequest", {"requestId": event["requestId"], **self._response(event)}
            )

        with ExitStack() as stack:
            undo(stack, session.detach)
            listen(stack, session, "Fetch.requestPaused", answer)
            session.send("Fetch.enable", {"patterns": [{"urlPattern": "http*"}]})
            yield

    def _response(self, event: dict[str, Any]) -> dict[str, Any]:
        request = event["request"]
        asked = {name.lower(): value for name, value in request["headers"].items()}
        headers = {
            "Cache-Control": "no-store",
            "Access-Control-Allow-Origin": asked.get("origin", "*"),
            "Access-Control-Allow-Credentials": "true",
            "Access-Control-Allow-Headers": asked.get("access-control-request-headers", "*"),
            "Access-Control-Allow-Methods": asked.get("access-control-request-method", "*"),
        }
        status, body = 204, b""
        if exchange := self.reply(request["method"], request["url"]):
            status, body = 200 if exchange.status == 304 else exchange.status, exchange.body
            kind = exchange.content_type.partition(";")[0]
            headers["Content-Type"] = f"{kind}; charset=utf-8" if exchange.is_text else kind
            if exchange.location:
                headers["Location"] = exchange.location
        elif request["method"] != "OPTIONS":
            status, body = 404, b"Not in the recording"
            if event["resourceType"] in ("Document", "XHR"):
                self.missing.append(f"{request['method']} {request['url']}")
        return {
            "responseCode": status,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode(body).decode(),
        }
