"""Holding the first request of a new tab, which leaves before any session can be attached to it."""

from contextlib import ExitStack, suppress
from typing import Any

from playwright.sync_api import CDPSession, Error

from evoskill.surfaces.browser.checkpoint import Checkpoint
from evoskill.surfaces.browser.tabs import Tabs, listen, undo


class NewTabs:
    """Pauses the navigations of the whole browser, and hands those of the run's new tabs on.

    Someone else's tab would wait whenever this process does, so a shared browser is left alone.
    """

    def __init__(self, stack: ExitStack, tabs: Tabs, checkpoint: Checkpoint) -> None:
        self._stack, self._tabs, self._checkpoint = stack, tabs, checkpoint
        self._session: CDPSession | None = None
        self._holding = False

    def hold(self, holding: bool) -> None:
        browser = self._tabs.first.context.browser
        if holding == self._holding or browser is None:
            return
        self._holding = holding
        with suppress(Error):
            if self._session is None:
                self._session = browser.new_browser_cdp_session()
                undo(self._stack, self._session.detach)
                listen(self._stack, self._session, "Fetch.requestPaused", self._paused)
            url = "*" if holding and self._is_alone(self._session) else "none:"
            patterns = [{"urlPattern": url, "resourceType": "Document"}]
            self._session.send("Fetch.enable", {"patterns": patterns})

    def _is_alone(self, session: CDPSession) -> bool:
        pages = session.send("Target.getTargets", {"filter": [{"type": "page"}]})["targetInfos"]
        ours = self._tabs.targets.values()
        return all(page["targetId"] in ours or page["url"] == "about:blank" for page in pages)

    def _paused(self, event: dict[str, Any]) -> None:
        assert self._session
        ours = False
        if not self._checkpoint.has_seen(event):
            with suppress(Error):  # it is of a frame, and no tab
                tab = self._session.send("Target.getTargetInfo", {"targetId": event["frameId"]})
                ours = tab["targetInfo"].get("openerId") in self._tabs.targets.values()
        self._checkpoint.take(self._session, event, ours=ours)
