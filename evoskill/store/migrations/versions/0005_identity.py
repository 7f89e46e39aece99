"""The mark by which whatever is derived from a library knows that it is out of date."""

from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    table = op.create_table("library_epoch", sa.Column("id", sa.String(), primary_key=True))
    op.bulk_insert(table, [{"id": uuid4().hex[:12]}])
