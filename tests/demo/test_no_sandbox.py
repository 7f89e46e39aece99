"""Day one on a live system: no copy of the shop, no check, and no server while it learns."""

import gzip
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from zipfile import ZipFile

import pytest

from evoskill import Library
from evoskill.agents import LocalAgent
from evoskill.demo.chores import CHORES, is_done

BY_NAME = {chore.name: chore for chore in CHORES}
LOG_IN = ('Type "manager" into Username', "Type the password into Password", "Click Log in")


def learn_with_the_server_stopped(library, shop):
    shop.stop()
    report = library.learn()
    shop.start()
    return report


def contents(folder):
    """Each file's bytes, followed by everything compressed in it, database blobs included."""
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        pieces = [path.read_bytes()]
        if path.suffix == ".zip":
            with ZipFile(path) as archive:
                pieces += map(archive.read, archive.namelist())
        if path.name == "library.db":
            with closing(sqlite3.connect(path)) as db:
                blobs = re.findall(r"X'([0-9A-F]+)'", "".join(db.iterdump()))
            pieces += map(bytes.fromhex, blobs)
        pieces += [gzip.decompress(piece) for piece in pieces if piece.startswith(b"\x1f\x8b")]
        yield path, b"".join(pieces)


def test_a_marked_run_with_its_log_in_becomes_a_skill_and_leaves_no_credential(
    shop, page, tmp_path
):
    chore, credentials = BY_NAME["Add a supplier"], {shop.password}

    def task(values):
        plain = chore.task(shop, values)
        return replace(plain, steps=LOG_IN + plain.steps, secrets={"password": shop.password})

    def note_tokens(request):
        if request.method == "POST":
            credentials.add(request.post_data_json["csrfmiddlewaretoken"])

    def log_out():
        credentials.update(cookie["value"] for cookie in page.context.cookies())
        page.context.clear_cookies()

    page.on("request", note_tokens)
    with Library(tmp_path / "library") as library:
        agent = library.wrap(LocalAgent())
        first = agent.run(task(chore.examples[0]), page=page)
        assert first.status == "unverified"
        assert is_done(shop, task(chore.examples[0]))
        first.mark(True)
        log_out()

        report = learn_with_the_server_stopped(library, shop)
        (skill,) = report.admitted
        assert (skill.kind, skill.state) == ("composite", "active"), str(report)
        assert "recording" in skill.evidence

        shop.reset()
        second = agent.run(task(chore.unseen), page=page)
        assert (second.status, second.agent_calls) == ("success", 0), second.reason
        assert is_done(shop, task(chore.unseen))
        log_out()

    assert len(credentials) >= 9  # the password; for each run, two form tokens and two cookies
    files = dict(contents(tmp_path / "library"))
    # The search can read the recordings: it finds the field that held the token.
    assert any(
        b"csrfmiddlewaretoken" in v for path, v in files.items() if "recordings" in path.parts
    )
    assert [(p, c) for p, data in files.items() for c in credentials if c.encode() in data] == []


@pytest.mark.long
def test_a_marked_correction_prevents_the_failure_on_the_next_task(shop, page, library):
    chore, asked = BY_NAME["Add a category"], []

    def approve(request):
        asked.append((request.kind, shop.changes()))
        return True

    page.context.add_cookies(shop.storage_state()["cookies"])
    agent = library.wrap(LocalAgent(), approve=approve)
    first = agent.run(chore.task(shop, chore.examples[0]), page=page)
    assert [table for table, _, _ in shop.changes()] == ["auth_group"]
    first.mark(False, step=1, instead="Add category")

    report = learn_with_the_server_stopped(library, shop)
    (skill,) = report.admitted
    assert skill.state == "trial", str(report)

    shop.reset()
    task = chore.task(shop, chore.unseen)
    second = agent.run(task, page=page)
    assert is_done(shop, task), second.reason
    assert second.skills == [skill.id]
    assert asked == [("action", [])]  # one write, and the question came before it
