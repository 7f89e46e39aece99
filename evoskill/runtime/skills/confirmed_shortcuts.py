"""Which shortcuts are known to hold for which visitor.

A link such as "My profile" leads to another address for each user, and "Current period" to another
in time. So a live run takes a shortcut only after a recent one has reached it by the steps.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from time import monotonic

from evoskill.model.shortcuts import shortcut_in
from evoskill.model.trajectory import Run
from evoskill.retrieval.skill_set import BoundSkill

LIFETIME = 600  # seconds


@dataclass
class ConfirmedShortcuts:
    """Kept in memory by a library, for all of its runs."""

    clock: Callable[[], float] = monotonic
    _until: dict[Hashable, float] = field(default_factory=dict)

    def holds(self, bound: BoundSkill, visitor: Hashable) -> bool:
        return self._until.get((bound.id, bound.shortcut, visitor), 0) > self.clock()

    def note(self, bound: BoundSkill, visitor: Hashable, run: Run) -> None:
        """Take account of a run that the skill began. One by the shortcut confirms nothing."""
        key, now = (bound.id, bound.shortcut, visitor), self.clock()
        self._until = {other: until for other, until in self._until.copy().items() if until > now}
        if run.served_by != bound.id or run.status == "failed":
            self._until.pop(key, None)
        elif shortcut_in(run, bound.skill) == bound.shortcut:
            self._until.setdefault(key, now + LIFETIME)
