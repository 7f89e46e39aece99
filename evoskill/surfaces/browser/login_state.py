"""What a browser context holds of a log-in, to carry it over to the next context."""

from contextlib import suppress
from typing import Any

from playwright.sync_api import BrowserContext, Error


class LoginState:
    """The cookies and local storage of one run's context. A failure only costs a log-in."""

    def __init__(self, context: BrowserContext) -> None:
        self._context = context

    def read(self) -> Any:
        with suppress(Error):
            return self._context.storage_state()
        return None

    def refreshed(self, state: Any) -> Any:
        """With the present cookies, since a session that is in use gets new ones."""
        with suppress(Error):
            return state | {"cookies": self._context.cookies()}
        return state

    def restore(self, state: Any) -> None:
        with suppress(Error):
            if state["origins"]:  # which takes a page for each
                self._context.set_storage_state(state)
            else:
                self._context.add_cookies(state["cookies"])
