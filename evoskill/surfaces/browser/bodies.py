"""The bodies that Playwright does not give: of some requests, and of replies to a page now gone."""

import base64
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from time import monotonic
from typing import Any

from playwright.sync_api import CDPSession, Error, Response

from evoskill.surfaces.browser.sent import body_in
from evoskill.surfaces.browser.tabs import listen

_BUFFER = 30_000_000
_UNCLAIMED = 100
_FRESH = 1  # seconds; an older announcement is that of some earlier request


def decoded(answer: dict[str, Any]) -> bytes:
    body: str = answer["body"]
    return base64.b64decode(body) if answer["base64Encoded"] else body.encode(errors="replace")


def _sent_body(session: CDPSession, event: dict[str, Any]) -> bytes | None:
    """Not for the checkpoint: while a page's own request is paused, this gets no answer."""
    if not event["request"].get("hasPostData"):
        return b""
    with suppress(Error):
        got = session.send("Network.getRequestPostData", {"requestId": event["requestId"]})
        return decoded({"body": got["postData"], "base64Encoded": got.get("base64Encoded")}) or None
    return None


class Bodies:
    """A page that saves and navigates takes the reply with it, unless Chromium keeps a copy."""

    def __init__(self) -> None:
        self._latest: dict[tuple[str, str], tuple[CDPSession, str]] = {}
        self._sessions: list[CDPSession] = []
        self._durable = False
        self.by_driver: dict[tuple[str, str], bool] = {}
        """By method and address, whether the latest write began in no script of the page's."""
        self._unclaimed: deque[tuple[float, CDPSession, dict[str, Any]]] = deque(maxlen=_UNCLAIMED)
        """The requests that were announced without their bodies, or have none."""

    def attach(self, stack: ExitStack, session: CDPSession) -> None:
        def sent(event: dict[str, Any]) -> None:
            request = event["request"]
            self._latest[request["method"], request["url"]] = session, event["requestId"]
            if request["method"] in ("GET", "HEAD", "OPTIONS"):
                return
            frames = event.get("initiator", {}).get("stack", {}).get("callFrames")
            self.by_driver[request["method"], request["url"]] = bool(
                frames and not frames[-1]["url"]
            )
            if not body_in(request):
                self._unclaimed.append((monotonic(), session, event))

        self._sessions.append(session)
        listen(stack, session, "Network.requestWillBeSent", sent)
        self._enable(session)

    def keep(self) -> None:
        """From now on, have Chromium keep a copy of each reply."""
        if not self._durable:
            self._durable = True
            for session in list(self._sessions):
                self._enable(session)

    def _enable(self, session: CDPSession) -> None:
        with suppress(Error):
            options = {"maxTotalBufferSize": _BUFFER, "enableDurableMessages": self._durable}
            session.send("Network.enable", options)

    def claim(self, method: str, url: str) -> Callable[[], bytes | None] | None:
        """What reads the body of the oldest such request. None until Chromium has announced one."""
        for announced in self._unclaimed:
            at, session, event = announced
            is_same = (event["request"]["method"], event["request"]["url"]) == (method, url)
            if is_same and monotonic() - at < _FRESH:
                self._unclaimed.remove(announced)
                return partial(_sent_body, session, event)
        return None

    def of(self, response: Response) -> bytes | None:
        with suppress(Error):
            return response.body()
        with suppress(Error, KeyError):
            session, request_id = self._latest[response.request.method, response.url]
            return decoded(session.send("Network.getResponseBody", {"requestId": request_id}))
        return None
