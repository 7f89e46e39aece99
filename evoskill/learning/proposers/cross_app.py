"""Proposing, for every application, an atomic skill that has been learned more than once."""

from evoskill.learning.dedupe.general_form import by_general_form
from evoskill.store.store import Store

_RECURRENCES = 2


def nominate_general_skills(store: Store) -> None:
    """Store each as a candidate, which waits for a failure on another application."""
    for general, alike in by_general_form(store).values():
        if len(alike) >= _RECURRENCES and store.skills.find_existing(general) is None:
            names = ", ".join(stored.name for stored in alike[:3])
            reason = f"{names} are alike; it waits for a trial on another application"
            store.skills.add(general, None, "candidate", reason=reason)
