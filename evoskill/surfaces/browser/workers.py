"""Reaching a page's service workers, whose requests the page's own session never sees.

They are not bypassed, since an application may need its worker, to sign requests for one.
"""

import json
from collections.abc import Callable
from contextlib import ExitStack
from itertools import count
from typing import Any, Protocol

from playwright.sync_api import BrowserContext, CDPSession, Error

from evoskill.surfaces.browser.tabs import listen

_ANSWERING = 2  # seconds
Wait = Callable[[Callable[[], bool], float], bool]
"""Lets events arrive while a condition holds, for so many seconds at most."""


class Channel(Protocol):
    """Takes CDP commands: a session, or a `Relay`."""

    def send(self, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]: ...


class Relay:
    """A session with a worker, carried by a page's, since Playwright opens none for workers."""

    def __init__(self, carrier: CDPSession, session_id: str, wait: Wait) -> None:
        self._carrier, self._id, self._wait = carrier, session_id, wait
        self._numbers = count(1)
        self._answers: dict[int, dict[str, Any]] = {}
        self.on_paused: Callable[[dict[str, Any]], None] = lambda event: None

    def send(self, method: str, params: dict[str, Any] | None = None) -> dict[str, Any]:
        number = next(self._numbers)
        message = json.dumps({"id": number, "method": method, "params": params or {}})
        self._carrier.send(
            "Target.sendMessageToTarget", {"sessionId": self._id, "message": message}
        )
        self._wait(lambda: number not in self._answers, _ANSWERING)
        answer = self._answers.pop(number, {})
        if "result" not in answer:
            raise Error(f"the service worker did not carry out {method}")
        return dict(answer["result"])

    def receive(self, message: dict[str, Any]) -> None:
        if "id" in message:
            self._answers[message["id"]] = message
        elif message.get("method") == "Fetch.requestPaused":
            self.on_paused(message["params"])


class ServiceWorkers:
    """Gives `attach` one relay for each worker that serves a page of the run."""

    def __init__(self, attach: Callable[[Relay], None], wait: Wait) -> None:
        self._attach, self._wait = attach, wait
        self._relays: dict[str, Relay] = {}
        self._targets: dict[str, str] = {}

    def follow(self, stack: ExitStack, context: BrowserContext, session: CDPSession) -> None:
        def attached(event: dict[str, Any]) -> None:
            target, own = event["targetInfo"]["targetId"], event["sessionId"]
            if target not in self._targets.values():  # two tabs may share it
                self._targets[own] = target
                self._relays[own] = Relay(session, own, self._wait)
                self._attach(self._relays[own])

        def received(event: dict[str, Any]) -> None:
            if relay := self._relays.get(event["sessionId"]):
                relay.receive(json.loads(event["message"]))

        def detached(event: dict[str, Any]) -> None:
            self._targets.pop(event["sessionId"], None)

        def start(_: object = None) -> None:
            how = {"autoAttach": True, "waitForDebuggerOnStart": False, "flatten": False}
            session.send("Target.setAutoAttach", how | {"filter": [{"type": "service_worker"}]})

        listen(stack, session, "Target.attachedToTarget", attached)
        listen(stack, session, "Target.receivedMessageFromTarget", received)
        listen(stack, session, "Target.detachedFromTarget", detached)
        listen(stack, context, "serviceworker", start)
        if context.service_workers:
            start()
