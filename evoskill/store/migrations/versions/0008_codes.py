"""Typed codes for what earlier formats said only in a sentence."""

import json
import re
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

Body = dict[str, Any]

_RUN_CODES = {
    "The browser": "surface_failed",
    "The application": "surface_failed",
    "The agent raised": "agent_raised",
    "The check raised": "check_raised",
}
_ENABLING = re.compile(r'Enable \S+ \((.*?)\)\. (?:To "|On "|When )', re.S)


def upgrade() -> None:
    for name in ("code", "merged_into"):
        op.add_column("skills", sa.Column(name, sa.String(), nullable=False, server_default=""))
    op.execute(
        """
        UPDATE skills SET code = CASE
            WHEN reason = 'a person rejected it' THEN 'rejected_by_person'
            WHEN substr(reason, 1, 19) = 'a person retired it' THEN 'retired_by_person'
            ELSE '' END,
        merged_into = coalesce((
            SELECT other.id FROM skills other
            WHERE skills.reason = 'it was merged into ' || other.name
        ), '')
        """
    )
    _extend("runs", _run_fields)
    _extend("approvals", _request_fields)


def _extend(name: str, new_fields: Callable[[Body], Body]) -> None:
    table, connection = sa.table(name, sa.column("id"), sa.column("body")), op.get_bind()
    for id_, text in connection.execute(sa.select(table.c.id, table.c.body)).all():
        try:
            body = json.loads(text)
            added = new_fields(body)
        except (ValueError, TypeError, AttributeError):
            continue  # a damaged record is left for `doctor`
        if added:
            extended = json.dumps(body | added, ensure_ascii=False, separators=(",", ":"))
            connection.execute(table.update().where(table.c.id == id_).values(body=extended))


def _run_fields(run: Body) -> Body:
    reason, lesson = run.get("reason", ""), run.get("lesson", "")
    code = next((code for start, code in _RUN_CODES.items() if reason.startswith(start)), "")
    fields: Body = {"code": code} if code else {}
    if lesson.startswith("Taught "):
        fields["taught"] = lesson.removeprefix("Taught ").rstrip(".").split(", ")
    return fields


def _request_fields(request: Body) -> Body:
    found = request.get("kind") == "enable_skill" and _ENABLING.match(request.get("summary", ""))
    return {"why": found[1]} if found else {}
