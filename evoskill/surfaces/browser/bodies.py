"""The bodies of replies, even of those whose page has moved on."""

import base64
from contextlib import ExitStack, suppress
from typing import Any

from playwright.sync_api import CDPSession, Error, Response

from evoskill.surfaces.browser.tabs import listen

_BUFFER = 30_000_000


def decoded(answer: dict[str, Any]) -> bytes:
    body: str = answer["body"]
    return base64.b64decode(body) if answer["base64Encoded"] else body.encode(errors="replace")


class Bodies:
    """A page that saves and navigates takes the reply with it, unless Chromium keeps a copy."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], tuple[CDPSession, str]] = {}

    def keep(self, stack: ExitStack, session: CDPSession) -> None:
        def sent(event: dict[str, Any]) -> None:
            request = event["request"]
            self._latest[request["method"], request["url"]] = session, event["requestId"]

        listen(stack, session, "Network.requestWillBeSent", sent)
        with suppress(Error):
            options = {"maxTotalBufferSize": _BUFFER, "enableDurableMessages": True}
            session.send("Network.enable", options)

    def of(self, response: Response) -> bytes | None:
        with suppress(Error):
            return response.body()
        with suppress(Error, KeyError):
            session, request_id = self._latest[response.request.method, response.url]
            return decoded(session.send("Network.getResponseBody", {"requestId": request_id}))
        return None
