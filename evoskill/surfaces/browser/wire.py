"""The line between a run and `js/wire.js`, in each of the run's documents."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from time import time
from typing import Any

from playwright.sync_api import CDPSession

from evoskill.model.base import new_id
from evoskill.surfaces.browser import bridge, scripts
from evoskill.surfaces.browser.tabs import listen, undo

PROBE = "/favicon.ico?evoskill-"
"""How the address begins of a request that only uses up an idle connection."""
PROBES = 6  # Chromium keeps no more connections than this to one host


@dataclass(frozen=True)
class Document:
    """A page or a frame in which the script runs."""

    session: CDPSession
    context: int

    def call(self, name: str, *arguments: object) -> None:
        """Does not wait, since a page that is leaving, or shows a dialog, would not answer."""
        expression = f"window.__evoskillWire.{name}(...{json.dumps(arguments)})"
        call = {"expression": expression, "contextId": self.context}
        bridge.soon(self.session, lambda: self.session.send("Runtime.evaluate", call))


class Wire:
    """Tells the documents which frames to hold, and passes on what they report."""

    def __init__(self, *, records: bool = False) -> None:
        self._records = records
        self._binding, self._began, self._version = f"__evoskill_{new_id()}", time(), 0
        self._paths: Sequence[str] = ()
        self._scripts: dict[CDPSession, str] = {}
        self._documents: dict[str, Document] = {}
        self.handlers: dict[str, Callable[[Document, dict[str, Any]], None]] = {}
        """By the kind of message. `gone` comes when a document is no more."""

    def attach(
        self, stack: ExitStack, session: CDPSession, ours: Callable[[], bool],
        alive: Callable[[], bool],
    ) -> None:  # fmt: skip
        def called(event: dict[str, Any]) -> None:
            if event["name"] != self._binding:
                return
            document, message = Document(session, event["executionContextId"]), event["payload"]
            message = scripts.loads(message)
            if ours():
                self.handlers[message["kind"]](document, message)
            elif message.get("held"):
                document.call("decide", message["frame"], True)

        def created(event: dict[str, Any]) -> None:
            about = event["context"].get("auxData", {})
            if about.get("isDefault"):
                self._documents[about["frameId"]] = Document(session, event["context"]["id"])

        def destroyed(event: dict[str, Any] | None) -> None:
            context = (event or {}).get("executionContextId")
            for frame, document in list(self._documents.items()):
                if document.session == session and context in (None, document.context):
                    self.handlers["gone"](self._documents.pop(frame), {})

        def leave() -> None:
            self._scripts.pop(session, None)
            if alive():
                self._add_script(session, None)

        listen(stack, session, "Runtime.bindingCalled", called)
        listen(stack, session, "Runtime.executionContextCreated", created)
        listen(stack, session, "Runtime.executionContextDestroyed", destroyed)
        listen(stack, session, "Runtime.executionContextsCleared", destroyed)
        session.send("Runtime.enable")
        session.send("Runtime.addBinding", {"name": self._binding})
        undo(stack, leave)
        self._scripts[session] = ""
        self._configure(session)

    def document(self, frame_id: str) -> Document | None:
        return self._documents.get(frame_id)

    def hold(self, paths: Sequence[str]) -> None:
        """Takes effect before whatever follows the next call to Playwright."""
        self._paths = paths
        for session in self._scripts:
            bridge.soon(session, partial(self._configure, session))

    def _configure(self, session: CDPSession) -> None:
        if session not in self._scripts:
            return
        patterns = [".*".join(map(re.escape, path.split("*"))) for path in self._paths]
        added = self._add_script(session, patterns)
        if session in self._scripts:
            earlier, self._scripts[session] = self._scripts[session], added
            if earlier:
                session.send("Page.removeScriptToEvaluateOnNewDocument", {"identifier": earlier})

    def _add_script(self, session: CDPSession, patterns: list[str] | None) -> str:
        """For the documents that are there, and those to come. None ends the run for them."""
        self._version += 1
        settings = {
            "binding": self._binding, "began": self._began, "version": self._version,
            "paths": patterns, "probe": PROBE, "probes": PROBES, "records": self._records,
        }  # fmt: skip
        script = {"source": f"({scripts.source('wire')})({json.dumps(settings)})"}
        added = session.send(
            "Page.addScriptToEvaluateOnNewDocument", script | {"runImmediately": True}
        )
        return str(added["identifier"])
