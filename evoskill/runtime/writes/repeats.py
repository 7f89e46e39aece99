"""Which writes may already have been made, and so must not be sent again unasked."""

from collections.abc import Iterable
from typing import NamedTuple

from evoskill.model.requests import identity
from evoskill.model.trajectory import Step
from evoskill.model.urls import path_of
from evoskill.model.write import Write
from evoskill.store.journal import UnresolvedWrite


class Doubt(NamedTuple):
    """An earlier write of unknown outcome that a new one may repeat."""

    run_id: str
    is_same: bool
    """False if they differ in something that may be a counter, or may name another record."""


class Repeats:
    """The writes that a skill has made in this run, and those that any run has left unknown.

    It is given writes as they are stored, so that they compare with the journal's.
    """

    def __init__(self, run_id: str) -> None:
        self._run_id = run_id
        self._keys: dict[str, set[object]] = {}  # by write id
        self._made: set[object] = set()
        self._made_before_handover: set[object] = set()
        self._unknown: dict[str, set[object]] = {}  # of this run, by write id
        self._unresolved: list[UnresolvedWrite] = []

    def __bool__(self) -> bool:
        return bool(self._made or self._unknown or self._unresolved)

    @property
    def has_unknown(self) -> bool:
        return bool(self._unknown)

    def see(self, write: Write, step: Step | None, typed: Iterable[str]) -> None:
        """Note a new write, the step that sent it, and all that has been `typed` so far.

        On the same record it is the same write with other counters, or with the same entries.
        """
        exact = identity.repeat_key(write.method, write.url, write.decoded, None)
        self._keys[write.id] = {exact, (write.repeat_key, _record(step))}
        if write.entry_key:
            self._keys[write.id].add((write.entry_key, _record(step), frozenset(typed)))

    def note_outcome(self, write: Write) -> None:
        if write.outcome == "unknown":
            self._unknown[write.id] = self._keys[write.id] | ({write.entry_key} - {""})
        else:
            self._unknown.pop(write.id, None)

    def guard(self, unresolved: Iterable[UnresolvedWrite]) -> None:
        self._unresolved = list(unresolved)

    def forbid(self, write: Write) -> None:
        self._made |= self._keys[write.id]

    def hand_over(self) -> None:
        self._made_before_handover = set(self._made)

    def was_made(self, write: Write, *, by_skill: bool) -> bool:
        """A skill may declare one write twice, so only those from before the agent bind it."""
        made = self._made_before_handover if by_skill else self._made
        return not made.isdisjoint(self._keys[write.id])

    def take_doubt(self, write: Write) -> Doubt | None:
        """The write of unknown outcome that this one may repeat. Each is given once."""
        for earlier in self._unresolved:
            keys = earlier.digest.split()
            if not set(write.journal_keys.split()).isdisjoint(keys):
                self._unresolved.remove(earlier)
                return Doubt(earlier.run_id, write.digest in keys)
        for write_id, own in self._unknown.items():
            if write_id != write.id and not own.isdisjoint(
                {*self._keys[write.id], write.entry_key}
            ):
                del self._unknown[write_id]
                return Doubt(self._run_id, is_same=False)
        return None


def _record(step: Step | None) -> object:
    """What a step acted on. Its write may change any cell of a row but the first."""
    if step is None:
        return None
    cells = step.screen.cells(step.target) if step.target and step.target.column else []
    return path_of(step.screen.url), cells[0].text if cells else tuple(step.screen.headings[:1])
