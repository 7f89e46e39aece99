"""Callers' request ids. Only the run that holds an id may write for it."""

from collections.abc import Callable

from evoskill.store.sql.database import Database
from evoskill.store.sql.tables import RequestIdRow


class RequestIds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def try_lock(self, request_id: str) -> Callable[[], None] | None:
        """What releases the id, or None while another caller has it."""
        return self._database.try_lock(f"request {request_id}")

    def revoke(self, request_id: str) -> RequestIdRow | None:
        """The id's record, if it has been seen. Its run can send no further write.

        A lock may be lost while its run lives on, so the lock alone would not do.
        """
        with self._database.session(writing=True) as session:
            if row := session.get(RequestIdRow, request_id):
                row.may_write = False
            return row

    def assign(self, request_id: str, digest: str, run_id: str, *, after: str | None) -> bool:
        """Give the id to a new run. False if its latest run is no longer the one named `after`."""
        with self._database.session(writing=True) as session:
            row = session.get(RequestIdRow, request_id)
            if (row.run_id if row else None) != after:
                return False
            session.merge(RequestIdRow(id=request_id, digest=digest, run_id=run_id, may_write=True))
        return True

    def may_write(self, request_id: str, run_id: str) -> bool:
        with self._database.session() as session:
            row = session.get(RequestIdRow, request_id)
            return row is not None and row.run_id == run_id and row.may_write
