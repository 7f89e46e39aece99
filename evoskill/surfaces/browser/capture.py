"""Seeing what something else does to the page: an agent with the page in hand, or a person."""

import json
from contextlib import ExitStack, suppress
from typing import Any

from playwright.sync_api import CDPSession, Error, Page
from pydantic import ValidationError

from evoskill.model.action import Action
from evoskill.model.base import new_id
from evoskill.model.screen import Element, Landing, Screen
from evoskill.surfaces.browser import bridge, scripts
from evoskill.surfaces.browser.frames import merge
from evoskill.surfaces.browser.tabs import Tabs, listen, undo
from evoskill.surfaces.protocol import Entry, Watcher


class Capture:
    def __init__(self, tabs: Tabs, watcher: Watcher) -> None:
        self._tabs, self._watcher = tabs, watcher
        self.on = False
        self._page_navigates = False
        self._clicked_at = ""
        self.muted = False
        """While evoskill itself is acting."""
        self.look = ""
        """The page's `appearance` just before the latest input. Empty if it is not known."""

    def start(self, stack: ExitStack) -> None:
        if self.on:
            return
        self.on = True
        context, binding = self._tabs.first.context, f"__evoskill_{new_id()}"
        script = f"{scripts.library()}; window.__evoskill.capture({json.dumps(binding)})"
        # Playwright keeps a closed binding's handler as long as its context, so it must let go
        # of this run.
        live = [self]
        stack.callback(live.clear)

        def report(source: Any, text: str) -> None:
            for capture in live:
                capture._report(source, text)

        exposed = context.expose_binding(binding, bridge.blocking(context, report))
        undo(stack, exposed.close)
        undo(stack, context.add_init_script(script).close)
        for page in self._tabs.open:
            for frame in page.frames:
                with suppress(Error):
                    if frame.url:
                        frame.evaluate(script)
        stack.callback(setattr, self, "on", False)

    def attach(self, stack: ExitStack, page: Page, session: CDPSession) -> None:
        """A navigation that the page did not ask for was the driver's."""
        main = self._tabs.targets[page]

        def requested(event: dict[str, Any]) -> None:
            if event["frameId"] == main and event["disposition"] == "currentTab":
                self._page_navigates = True

        def started(event: dict[str, Any]) -> None:
            if event["frameId"] != main or not self._tabs.owns(page):
                return
            by_page, self._page_navigates = self._page_navigates, False
            clicked_here, self._clicked_at = self._clicked_at == page.url, ""
            how = event["navigationType"]
            if by_page or self.muted or not self.on or ("history" in how and clicked_here):
                return
            action = Action(kind="navigate", url=event["url"])
            if "history" in how or "reload" in how:
                action = Action(kind="back" if "history" in how else "reload")
            screen, self.look = Screen(url=page.url, tab=self._tabs.index(page)), ""
            self._watcher.on_input(action, screen, None, None)

        listen(stack, session, "Page.frameRequestedNavigation", requested)
        listen(stack, session, "Page.frameStartedNavigating", started)

    def _report(self, source: Any, text: str) -> None:
        page = source["page"]
        if self.muted or not self.on or not self._tabs.owns(page):
            return
        message = scripts.loads(text)
        if "rested" in message:
            if page == self._tabs.active:
                self._watcher.on_rest()
            return
        if "stopped" in message:
            self._watcher.on_stopped(message["stopped"])
            return
        if "amend" in message:
            entry = Entry(**message["entry"]) if message.get("entry") else None
            landings = [Landing(**landing) for landing in message.get("landings", ())]
            self._watcher.on_amend(message["ref"], entry, landings, **message["amend"])
            return
        try:
            screen = merge(message["frames"], self._tabs.index(page))
            action = Action(**message["action"], ref=message["ref"] or "")
        except ValidationError:
            return  # not ours: the page can call the binding too
        if source["frame"].parent_frame is not None:
            screen = screen.but(url=page.url)
        self._tabs.switch(page)
        self._clicked_at = page.url if action.kind == "click" else ""
        target = screen.element(message["ref"])
        if target is None and action.kind != "press":
            target = Element(role="blank")
        self.look = message.get("look", "")
        self._watcher.on_input(action, screen, target, screen.element(message["hovered"]))
