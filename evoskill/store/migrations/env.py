"""Run by Alembic, on the connection that `Database` hands it."""

from alembic import context

from evoskill.store.sql.database import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
