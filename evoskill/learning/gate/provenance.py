"""How a stored version came about."""

from evoskill.model.skill import StoredSkill
from evoskill.store.store import Store


def made_by(store: Store, stored: StoredSkill) -> str:
    """The kind of its first event, such as "learned", "edited", "imported" or "merged"."""
    events = store.skills.history(stored.id)
    return next((event.kind for event in events if event.version == stored.version), "")
