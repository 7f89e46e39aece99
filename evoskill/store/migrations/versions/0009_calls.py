"""Request ids, and the other wordings of skills."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "request_ids",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("may_write", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "skill_aliases",
        sa.Column("skill_id", sa.String(), sa.ForeignKey("skills.id"), primary_key=True),
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("body", sa.String(), nullable=False),
    )
