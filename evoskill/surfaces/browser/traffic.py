"""Keeping the pages and replies that a run saw, for replay with the network closed."""

from contextlib import ExitStack, suppress
from urllib.parse import urljoin

from playwright.sync_api import BrowserContext, Error, Request, Response

from evoskill.model.recording import Exchange
from evoskill.model.requests.names import TOKEN_NAME
from evoskill.model.write import Write
from evoskill.surfaces.browser.bodies import Bodies
from evoskill.surfaces.browser.tabs import listen

MAX_BODY = 20_000_000
_ASSETS = ("script", "stylesheet", "font", "image")
_KEPT = ("document", "xhr", "fetch", *_ASSETS)
_MAX_KNOWN = 60_000_000
_known: dict[object, bytes] = {}


class Traffic:
    def __init__(self, context: BrowserContext, bodies: Bodies) -> None:
        self._context, self._bodies = context, bodies
        self._exchanges: dict[Request, Exchange | None] = {}
        self._assets: set[str] = set()
        self._credentials: set[str] = set()
        self.fetching = 0

    def follow(self, stack: ExitStack) -> None:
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

    def _keep(self, response: Response) -> None:
        if (request := response.request) not in self._exchanges:
            return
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
                action=_action(request),
            )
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
        return [e for e in self._exchanges.values() if e], sorted(self._credentials)


def _action(request: Request) -> str:
    if request.method == "GET":
        return ""
    body = request.post_data_buffer or b""
    return Write.of(request.method, request.url, request.headers, body).action
