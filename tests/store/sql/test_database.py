import os
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from evoskill import EvoskillError, Library
from evoskill.settings import Settings
from evoskill.store.sql.database import VERSION_TABLE
from evoskill.store.sql.tables import Table
from evoskill.store.store import Store
from tests.store.samples import EVIDENCE, skill


@pytest.fixture
def local(tmp_path):
    with closing(Store(Settings(library=str(tmp_path / "库")))) as opened:
        yield opened


def test_the_migrations_build_the_schema_of_the_tables(store):
    with store.database.connection() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, Table.metadata) == []


def test_a_newer_format_is_refused_untouched(local):
    store = local
    store.close()
    file = store.folder / "library.db"
    with closing(sqlite3.connect(file)) as database, database:
        database.execute(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    before = file.read_bytes()
    with pytest.raises(EvoskillError, match="format 9999"):
        Library(store.folder)
    assert file.read_bytes() == before


def test_a_long_task_and_a_nul_are_stored(store):
    task = f"Add {os.urandom(4000).hex(' ', 4)} {{name}}"
    added = store.skills.add(skill(task), EVIDENCE, "rejected", reason="It said \0.")
    assert store.skills.get(added.id).skill.task == task
