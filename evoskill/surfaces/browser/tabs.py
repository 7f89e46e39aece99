"""The caller's page, and those that a run opens from it."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from playwright.sync_api import CDPSession, Error, Page

from evoskill.surfaces.protocol import SurfaceError


def listen(stack: ExitStack, emitter: Any, event: str, handler: Callable[..., None]) -> None:
    """Listen until the stack closes. An event of a page that has just closed is no fault."""

    def quietly(payload: Any = None) -> None:
        with suppress(Error):
            handler(payload)

    emitter.on(event, quietly)
    undo(stack, lambda: emitter.remove_listener(event, quietly))


def undo(stack: ExitStack, step: Callable[[], object]) -> None:
    def quietly() -> None:
        with suppress(Error):
            step()

    stack.callback(quietly)


class Tabs:
    def __init__(self, first: Page) -> None:
        self.first = first
        self._opened = [first]
        self._active = first
        self._others = [page for page in first.context.pages if page != first]
        self.sessions: dict[Page, CDPSession] = {}
        self.adopting = 0

    @property
    def open(self) -> list[Page]:
        return [page for page in self._opened if not page.is_closed()]

    @property
    def active(self) -> Page:
        if self._active.is_closed():
            if not self.open:
                raise SurfaceError("the page was closed")
            self._active = self.open[-1]
        return self._active

    def index(self, page: Page) -> int:
        return self.open.index(page) if page in self.open else 0

    def owns(self, page: Page) -> bool:
        return page not in self._others

    def switch(self, page: Page) -> None:
        self._active = page

    def at(self, index: int) -> Page:
        if index >= len(self.open):
            raise SurfaceError(f"there is no tab {index}: {len(self.open)} are open")
        return self.open[index]

    def follow(self, stack: ExitStack, attach: Callable[[Page, CDPSession], None]) -> None:
        """Call `attach` for the first page now, and for each new one as it opens."""

        def connect(page: Page) -> None:
            session = page.context.new_cdp_session(page)
            undo(stack, session.detach)
            self.sessions[page] = session
            attach(page, session)

        def adopt(page: Page) -> None:
            self.adopting += 1
            try:
                opener = page.opener()
                if opener is not None and not self.owns(opener):
                    self._others.append(page)
                    return
                self._opened.append(page)
                self._active = page
                connect(page)
            finally:
                self.adopting -= 1

        connect(self.first)
        listen(stack, self.first.context, "page", adopt)
