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
        self.led_to: dict[str, str] = {}
        """By the id of a recent decision, the address that its form was answered with."""
        self.learner = Learner(settings)
        self._store: Store | None = None
        self._opening = Lock()
        self._notices: dict[str, tuple[str, str]] = {}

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

    def leave_notice(self, text: str, decision_id: str = "") -> str:
        """For the page after a change. Only the returned name travels in the address."""
        name = token_urlsafe(6)
        self._notices = dict([*self._notices.items(), (name, (text, decision_id))][-_NOTICES_KEPT:])
        return name

    def note_answer(self, decision_id: str, address: str) -> None:
        self.led_to = dict([*self.led_to.items(), (decision_id, address)][-_NOTICES_KEPT:])

    def take_notice(self, name: str) -> tuple[str, str]:
        """Its text, and the id of the decision that it tells of."""
        return self._notices.pop(name, ("", ""))

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None
