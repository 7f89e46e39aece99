"""`--dry-run` says what would follow, and leaves the library as it was."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from evoskill.runtime.lifecycle.feedback import enabling_request
from evoskill.store.runs import FINAL
from tests.cli.commands.support import add
from tests.cli.records import a_request, a_run, a_skill


def contents():
    folder = Path(".evoskill")
    with closing(sqlite3.connect(folder / "library.db")) as database:
        return list(database.iterdump()), sorted(folder.glob("runs/*/*"))


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("skills merge add-supplier create --yes", "create is retired"),
        ("skills merge add-supplier --undo", "which waited, is dropped"),
        ("skills edit add-supplier --file edited.yaml", "waits to be validated"),
        ("skills rollback add-supplier", "serves with version 1"),
        ("skills retire add-supplier", "add-supplier is retired"),
        ("skills regenerate add-supplier", "to be learned anew"),
        ("review approve {skill}", "bill serves"),
        ("review approve {action}", "Approved once: click"),
        ("review approve {action} --standing", "for any task, record and values"),
        ("review reject {skill}", "bill is out of use"),
        ("review reject {action}", "Rejected: click"),
        ("undo {change}", "pay serves again"),
        ("gc --run-days 30", "Pruned 1 run"),
    ],
)
def test_a_dry_run_tells_and_changes_nothing(cli, store, command, said):
    add(store)
    add(store, pitfalls=["Mind the city"])
    add(store, "Create {who}", name="who")
    run = a_run(store, studied=True, started=datetime.now(UTC) - timedelta(days=99))
    store.runs.save_screenshot(run.id, FINAL, b"jpeg")
    a_run(store)  # the latest run on an origin is never pruned
    pending = a_skill(store, "pending", task="Bill {name}")
    cli("skills", "retire", a_skill(store, task="Pay {name}").name)
    ids = {
        "skill": store.approvals.queue(enabling_request(pending, "costly")),
        "action": store.approvals.queue(a_request()),
        "change": cli("changes", "--json").json[0]["id"],
    }
    text = cli("skills", "show", "add-supplier", "--yaml").out
    Path("edited.yaml").write_text(text.replace("Oslo", "Bergen"), encoding="utf-8")
    if "--undo" in command:
        cli("skills", "merge", "add-supplier", "create", "--yes")

    args, before = command.format(**ids).split(), contents()
    preview = cli(*args, "--dry-run")
    assert (preview.status, contents()) == (0, before), preview.err
    assert cli(*args).status == 0 and contents() != before
    assert "Nothing was changed" in preview.text and said in preview.text
