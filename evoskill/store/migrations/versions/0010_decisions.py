"""People's decisions, and the verdicts that each version of a skill rests on."""

import json
from collections.abc import Iterator
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("skill_events", sa.Column("who", sa.String(), nullable=False, server_default=""))
    for answer in ("granted", "rejected"):
        op.add_column("approvals", sa.Column(answer, sa.DateTime(timezone=True), nullable=True))
    op.create_table(
        "decisions",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("number", sa.Integer(), nullable=False, unique=True),
        sa.Column("subject", sa.String(), nullable=False, index=True),
        sa.Column("body", sa.String(), nullable=False),
    )
    grounds = op.create_table(
        "skill_grounds",
        sa.Column("skill_id", sa.String(), sa.ForeignKey("skills.id"), primary_key=True),
        sa.Column("version", sa.Integer(), primary_key=True),
        sa.Column("run_id", sa.String(), primary_key=True, index=True),
        sa.Column("body", sa.String(), nullable=False),
    )
    disowned: set[str] = set()
    op.bulk_insert(grounds, list(_grounds(disowned)))
    study = sa.text("UPDATE runs SET studied = false WHERE id = :id")
    for run_id in disowned:  # so that the next `learn` withdraws what rests on it
        op.execute(study.bindparams(id=run_id))


def _grounds(disowned: set[str]) -> Iterator[dict[str, object]]:
    """Each version rests on its source run, and on the live runs that ended its trial.

    Adds to `disowned` the runs that a person marked as failed after they had taught a composite.
    """
    connection = op.get_bind()
    versions = sa.text(
        "SELECT skill_id, v.version, kind, source_run, evidence, v.body FROM skill_versions v "
        "JOIN skills ON skills.id = skill_id"
    )
    live = sa.text("SELECT body FROM runs WHERE id = :id AND mode = 'live'")
    for skill_id, version, kind, source, proof, body in connection.execute(versions).all():
        with suppress(ValueError, TypeError, AttributeError, KeyError):  # left for `doctor`
            evidence = json.loads(proof or "{}")
            for run_id in {source, *(t.get("run", "") for t in evidence.get("trials", []))}:
                run = json.loads(connection.scalar(live, {"id": run_id}) or "null")
                is_learned = json.loads(body).get("proposer") not in ("an edit", "an import")
                is_marked = run and (run["status"], run.get("judge")) == ("failed", "person")
                if kind == "composite" and is_marked and (is_learned or run_id != source):
                    disowned.add(run_id)
                    run |= {"status": "success", "correction": None}
                if run and not (kind == "composite" and run["status"] == "failed"):
                    ground = {
                        "run": run_id, "status": run["status"],
                        "correction": run.get("correction"),
                        "searched": evidence.get("basis") == "sandbox",
                    }  # fmt: skip
                    row = {"skill_id": skill_id, "version": version, "run_id": run_id}
                    yield row | {"body": json.dumps(ground)}
