"""Drops what skills were looked up by before they had keys. All of it follows from their bodies."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.drop_table("skill_wordings")
    op.drop_index("ix_skills_gist", "skills")
    op.drop_column("skills", "gist")
    op.drop_column("skill_versions", "logs_in")
