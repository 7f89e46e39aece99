"""The caller's page, and those that a run opens from it."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, ClassVar

from playwright.sync_api import CDPSession, Error, Frame, Page

from evoskill.model.urls import origin_of
from evoskill.surfaces.protocol import SurfaceError

# Playwright works out a handler's signature at every event, unless the handler states it.
_ONE_ARGUMENT = inspect.signature(lambda payload=None: None)


def listen(stack: ExitStack, emitter: Any, event: str, handler: Callable[..., None]) -> None:
    """Listen until the stack closes. An event of a page that has just closed is no fault."""

    def quietly(payload: Any = None) -> None:
        with suppress(Error):
            handler(payload)

    quietly.__signature__ = _ONE_ARGUMENT  # type: ignore[attr-defined]
    emitter.on(event, quietly)
    undo(stack, lambda: emitter.remove_listener(event, quietly))


def undo(stack: ExitStack, step: Callable[[], object]) -> None:
    def quietly() -> None:
        with suppress(Error):
            step()

    stack.callback(quietly)


class Tabs:
    _under_way: ClassVar[list["Tabs"]] = []
    """Those of all runs: several may share one browser context."""

    def __init__(self, first: Page) -> None:
        self.first = first
        self._opened = [first]
        self._active = first
        self._others = [page for page in first.context.pages if page != first]
        self.sessions: dict[Page, CDPSession] = {}
        self.targets: dict[Page, str] = {}
        """What CDP calls each page, and its main frame."""
        self._crashed: set[Page] = set()
        self.adopting = 0
        self.adopts_strays = False
        """Whether a page that no other opened is ours: so it is while an agent is at work."""

    @property
    def open(self) -> list[Page]:
        return [page for page in self._opened if not page.is_closed() and self.owns(page)]

    @property
    def active(self) -> Page:
        if self._active not in self.open:
            if not self.open:
                raise SurfaceError("the page was closed")
            self._active = self.open[-1]
        return self._active

    def index(self, page: Page) -> int:
        return self.open.index(page) if page in self.open else 0

    def owns(self, page: Page) -> bool:
        return page == self.first or page not in self._others

    def is_alive(self, page: Page) -> bool:
        """A page that has crashed answers no command, and would be waited for without end."""
        return page not in self._crashed

    def shares(self, url: str) -> bool:
        """Whether a page that is not the run's is open on the site of this address."""
        others = (page for page in self.first.context.pages if not self.owns(page))
        return any(origin_of(page.url) == origin_of(url) for page in others)

    def open_session(self, stack: ExitStack, page: Page, target: Page | Frame) -> CDPSession:
        session = page.context.new_cdp_session(target)
        undo(stack, lambda: session.detach() if self.is_alive(page) else None)
        return session

    def switch(self, page: Page) -> None:
        self._active = page

    def at(self, index: int) -> Page:
        if index >= len(self.open):
            raise SurfaceError(f"there is no tab {index}: {len(self.open)} are open")
        return self.open[index]

    def follow(self, stack: ExitStack, attach: Callable[[Page, CDPSession], None]) -> None:
        """Call `attach` for the first page now, and for each new one as it opens."""

        def connect(page: Page) -> None:
            listen(stack, page, "crash", lambda _: self._crashed.add(page))
            session = self.sessions[page] = self.open_session(stack, page, page)
            self.targets[page] = session.send("Target.getTargetInfo")["targetInfo"]["targetId"]
            attach(page, session)

        def adopt(page: Page) -> None:
            self.adopting += 1
            try:
                opener = page.opener()
                if not (self.owns(opener) if opener else self.adopts_strays):
                    self._others.append(page)
                    return
                self._opened.append(page)
                self._active = page if opener else self._active
                connect(page)
            finally:
                self.adopting -= 1

        # Another run may have taken this page for a stray of its agent's. It lets go for good.
        for other in list(self._under_way):
            if other.first.context == self.first.context:
                other._others.append(self.first)
        self._under_way.append(self)
        stack.callback(self._under_way.remove, self)
        connect(self.first)
        listen(stack, self.first.context, "page", adopt)
