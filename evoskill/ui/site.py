"""What the review page holds between requests."""

from secrets import token_urlsafe
from threading import Lock

from evoskill.errors import LibraryError
from evoskill.settings import Settings
from evoskill.store.store import Store
from evoskill.ui.learner import Learner

_NOTICES_KEPT = 50


class Site:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.token = token_urlsafe(24)
        """Every form carries it. Unlike the key, it is in no address."""
        self.changing = Lock()
        """Held from comparing what the person saw until the change is made."""
        self.learner = Learner(settings)
        self._store: Store | None = None
        self._opening = Lock()
        self._notices: dict[str, str] = {}

    def store(self) -> Store:
        """The library as it is now: it may be made, restored or moved while the page is up."""
        with self._opening:
            try:
                if self._store and self._store.is_current():
                    return self._store
            except LibraryError:
                pass  # opening it again tells what is wrong
            self.close()
            self._store = Store(self.settings, create=False)
            return self._store

    def leave_notice(self, text: str) -> str:
        """For the page after a change. Only the returned name travels in the address."""
        name = token_urlsafe(6)
        self._notices = dict([*self._notices.items(), (name, text)][-_NOTICES_KEPT:])
        return name

    def take_notice(self, name: str) -> str:
        return self._notices.pop(name, "")

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None
