"""A write that a page sends while the agent is thinking, and nobody listens to the browser.

The browser reports it only when Playwright is next called. If the process dies first, nothing
would show that it was sent. So the journal holds a stand-in for as long as that can happen.
"""

from typing import ClassVar

from evoskill.model.action import Action
from evoskill.model.requests.names import says_change
from evoskill.model.screen import Element
from evoskill.model.write import Write
from evoskill.store.store import WriteJournal

UNSEEN = "a write to"
"""The method of the stand-in."""


class UnseenWrites:
    """The stand-in of one run. `journal` is None in a sandbox or a recording."""

    _open: ClassVar[set[str]] = set()

    def __init__(self, journal: WriteJournal | None, run_id: str) -> None:
        self._journal, self._run_id = journal, run_id
        self._origin = ""
        self.stand_in: Write | None = None

    @classmethod
    def is_open(cls, write_id: str) -> bool:
        """Whether it is the stand-in of a run that this process is still making."""
        return write_id in cls._open

    def before_input(self, action: Action, target: Element | None, origin: str, url: str) -> None:
        """Called for each input of an agent that drives the page itself."""
        if _may_write(action, target):
            self.suspect(origin, url)

    def suspect(self, origin: str, url: str) -> None:
        """From now until `clear`, a write may have been sent."""
        if self._journal and not self.stand_in:
            self._origin, self.stand_in = origin, Write(method=UNSEEN, url=url)
            self._open.add(self.stand_in.id)
            self._journal.enter(self._run_id, origin, self.stand_in)

    def clear(self) -> None:
        """The browser has reported all that it sent."""
        if self._journal and self.stand_in:
            self._journal.enter(self._run_id, self._origin, self.stand_in.but(outcome="blocked"))
        self.release()
        self.stand_in = None

    def release(self) -> None:
        """The run is over. A stand-in that is left stays in doubt."""
        if self.stand_in:
            self._open.discard(self.stand_in.id)


def _may_write(action: Action, target: Element | None) -> bool:
    """Anything may, but for opening a page and clicking into a field."""
    if action.kind in ("navigate", "back", "reload"):
        return False
    if action.kind != "click" or target is None:
        return True
    opens = target.role in ("link", "tab") and not says_change(target.title)
    return not (opens or target.takes_text)
