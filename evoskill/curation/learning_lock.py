"""One `learn` at a time, among all the pages and commands that share a library."""

from collections.abc import Iterator
from contextlib import contextmanager

from evoskill.errors import InputError
from evoskill.store.store import Store


@contextmanager
def only_learner(store: Store) -> Iterator[None]:
    """Raises InputError if the library is being learned from. A kill ends the claim."""
    release = store.database.try_lock("learn")
    if release is None:
        raise InputError(
            "another `learn` is at work on this library, from a review page or a terminal: "
            "try again when it has ended"
        )
    try:
        yield
    finally:
        release()
