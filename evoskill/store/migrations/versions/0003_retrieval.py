"""What retrieval looks skills up by, and what it learns from."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("DELETE FROM skill_vectors")  # they are made differently now, and again on demand
    op.create_table(
        "skill_keys",
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("origin", sa.String(), primary_key=True),
        sa.Column("skill_id", sa.String(), primary_key=True),
        sa.Column("detail", sa.String(), nullable=False),
    )
    op.create_index("ix_skill_keys_skill_id", "skill_keys", ["skill_id"])
    op.create_table(
        "skill_notes",
        sa.Column("name", sa.String(), primary_key=True),
        sa.Column("value", sa.String(), nullable=False),
    )
    op.create_table(
        "skill_samples",
        sa.Column("encoder", sa.String(), primary_key=True),
        sa.Column("skill_id", sa.String(), primary_key=True),
        sa.Column("run_id", sa.String(), primary_key=True),
        sa.Column("features", sa.String(), nullable=False),
    )
