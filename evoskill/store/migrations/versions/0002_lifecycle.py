"""A skill's history and use."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("skills", sa.Column("waiting", sa.Integer(), nullable=False, server_default="0"))
    for table, name in (
        ("skills", "waiting_state"),
        ("skills", "family"),
        ("skill_versions", "absorbs"),
    ):
        op.add_column(table, sa.Column(name, sa.String(), nullable=False, server_default=""))
    op.add_column("skills", sa.Column("used", sa.DateTime(timezone=True), nullable=True))
    op.create_index(op.f("ix_skills_family"), "skills", ["family"], unique=False)
    op.create_table(
        "skill_wordings",
        sa.Column("gist", sa.String(), primary_key=True),
        sa.Column("skill_id", sa.String(), sa.ForeignKey("skills.id"), primary_key=True),
    )
    op.create_table(
        "skill_events",
        sa.Column("number", sa.Integer(), primary_key=True),
        sa.Column("skill_id", sa.String(), sa.ForeignKey("skills.id"), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("current", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
    )
    op.create_index(op.f("ix_skill_events_skill_id"), "skill_events", ["skill_id"], unique=False)
    op.execute(
        "UPDATE skills SET used = (SELECT max(at) FROM skill_feedback WHERE skill_id = skills.id)"
    )
    # Format 1 kept no history. A replaced version is known to have served if it needed no approval.
    op.execute(
        """
        INSERT INTO skill_events (skill_id, at, kind, version, detail, "current", state)
        SELECT s.id, v.validated, CASE WHEN v.rejection = '' THEN 'learned' ELSE 'rejected' END,
            v.version, v.rejection,
            CASE WHEN v.rejection = '' THEN v.version ELSE coalesce((
                SELECT max(w.version) FROM skill_versions w
                WHERE w.skill_id = s.id AND w.version < v.version AND w.rejection = ''
            ), v.version) END,
            CASE WHEN v.version >= s.version THEN s.state
                WHEN v.rejection = '' AND v.risk IN ('read-only', 'reversible')
                    AND substr(v.evidence, 11, 7) = 'sandbox' THEN 'active'
                ELSE 'retired' END
        FROM skill_versions v JOIN skills s ON s.id = v.skill_id
        ORDER BY v.validated, v.version
        """
    )
