import sqlite3
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import select, text

from evoskill import EvoskillError
from evoskill.cli.commands.doctor.library import Finding
from evoskill.model.base import now
from evoskill.model.recording import Exchange
from evoskill.model.write import Write
from evoskill.runtime.lifecycle.connection import StoreConnection
from evoskill.settings import Settings
from evoskill.store.maintenance.copy import record_tables
from evoskill.store.store import Store
from tests.cli.records import ORIGIN, a_request, a_run, a_skill
from tests.store import crowd
from tests.support.servers import free_port

TRAFFIC = [
    Exchange("GET", ORIGIN, 200, body=b"page"),
    Exchange("GET", ORIGIN, 200, body=b"js", asset=True),
]


def opened(location, **settings):
    return closing(Store(Settings(library=location, **settings)))


def fill(store):
    run, skill = a_run(store, "添加 Ada"), a_skill(store)
    store.skills.record(skill.id, run.id, succeeded=True)
    store.runs.save_screenshot(run.id, 0, b"picture")
    store.recordings.save(run.id, TRAFFIC)
    store.journal.enter(run.id, ORIGIN, Write(method="POST", url=ORIGIN))
    store.approvals.decide(store.approvals.queue(a_request()), "approved")
    return run, skill


def rows(store):
    with store.database.connection() as connection:
        return {t.name: set(connection.execute(select(t))) for t in record_tables()}


@pytest.fixture
def doctor(cli, monkeypatch):
    """What it says of the library, by status."""
    monkeypatch.setenv("EVOSKILL_ENCODER", "lexical")
    monkeypatch.setattr(
        "evoskill.cli.commands.doctor.install._check_browser",
        lambda _: Finding("browser", "ok", ""),
    )

    def examine(*options):
        said = cli("doctor", "--json", *options).json
        return [(f["check"], f["status"]) for f in said if f["status"] in ("problem", "repaired")]

    return examine


def test_a_move_takes_every_row_and_file_and_closes_the_old_library(
    cli, store, postgres_url, postgres_server, tmp_path
):
    run, _ = fill(store)
    files, running = f"memory://{tmp_path.name}", StoreConnection(Settings())
    moved = cli("move", postgres_url, "--files", files)
    assert "1 skill, 1 run, 3 files" in moved.text and postgres_server.password not in moved.out
    with opened(postgres_url, files=files) as shared:
        assert rows(shared) == rows(store)
        assert shared.runs.screenshot_path(run.id, 0).read_bytes() == b"picture"
        assert shared.recordings.load(run.id) == TRAFFIC
        assert a_skill(shared, label="Keep").version == 2
        shared.runs.drop_screenshot(run.id, 0)
        assert shared.runs.screenshot(run.id, 0) is None
    with opened(postgres_url, files=files, recording_megabytes=1e-9) as shared:
        shared.recordings.prune()
        assert shared.recordings.load(run.id) is None
    assert "has moved to postgresql://" in cli("skills", "list").error
    with pytest.raises(EvoskillError, match="has moved"):
        running.current()


def test_a_move_refuses_a_busy_source_and_a_used_destination(cli, store):
    fill(store)
    a_run(store, status="running")
    assert "under way" in cli("move", "new").error
    assert cli("move", "new", "--copy", "--json").json == {"skills": 1, "runs": 2, "files": 3}
    assert "not empty" in cli("move", "new", "--copy").error
    with opened("new") as copy:
        assert not copy.approvals.use(a_request()) and store.approvals.use(a_request())


def test_backup_and_restore_while_an_agent_runs(cli, location, found):
    keeper, told, stop = StoreConnection(Settings(library=location)), [], threading.Event()
    _, skill = fill(keeper.current())

    def agent():
        while not stop.wait(0.01) or len(told) < 27:
            crowd.work(keeper, skill.id, lambda *record: told.append(record))

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(agent)
        try:
            assert cli("backup", "库.zip", "--library", location).status == 0
            a_skill(keeper.store(), task="Hire {name}")
            assert keeper.store().approvals.use(a_request())
            assert "--replace" in cli("restore", "库.zip", "--library", location).error
            assert (
                "before-restore" in cli("restore", "库.zip", "--replace", "--library", location).out
            )
        finally:
            stop.set()
        working.result()
    store = keeper.current()
    assert [s.name for s in store.skills.select()] == [skill.name]
    assert not store.approvals.use(a_request()) and store.journal.unresolved(None)
    runs = [record[1] for record in told if record[0] == "success"]
    assert all(store.runs.get(run).passed for run in runs)
    crowd.audit(location, [record for record in told if record[0] != "success"])
    keeper.close([])
    assert cli("restore", "库.zip", "--library", "fresh").status == 0
    crowd.audit("fresh", [])
    with opened("fresh") as fresh:
        assert not fresh.approvals.use(a_request())
    found(
        "A backup and a restore while runs are written",
        "Skills as in the backup; every run kept; a used approval stays used",
    )


def test_a_bad_backup_is_refused_before_anything_is_touched(cli, store):
    fill(store)
    cli("backup", "good.zip")
    assert "never overwrites" in cli("backup", "good.zip").error
    good = Path("good.zip").read_bytes()
    Path("cut.zip").write_bytes(good[:-40])
    Path("flipped.zip").write_bytes(good.replace(b"picture", b"pixture"))
    zipfile.ZipFile("empty.zip", "w").close()
    with zipfile.ZipFile("good.zip") as archive, zipfile.ZipFile("newer.zip", "w") as newer:
        with closing(sqlite3.connect(archive.extract("library.db", "x"))) as database, database:
            database.execute("UPDATE evoskill_format SET version_num = '9999'")
        newer.write("x/library.db", "library.db")
    for name, said in [
        ("cut", "damaged"),
        ("flipped", "checksum"),
        ("empty", "no library.db"),
        ("newer", "format 9999"),
        ("none", "No such file"),
    ]:
        assert said in cli("restore", f"{name}.zip", "--library", "new").error
    assert not Path("new").exists()
    with zipfile.ZipFile("good.zip", "a") as archive:
        archive.writestr("runs/../../outside", "x")
    assert (
        cli("restore", "good.zip", "--library", "new").status == 0 and not Path("outside").exists()
    )


def test_a_newer_format_is_refused_untouched_by_every_command(cli, doctor, location, found):
    with opened(location) as store:
        fill(store)
        cli("backup", "b.zip", "--library", location)
        with store.database.connection(writing=True) as connection:
            connection.execute(text("UPDATE evoskill_format SET version_num = '9999'"))
        before = rows(store)
        for command in (["backup", "c.zip"], ["restore", "b.zip", "--replace"], ["move", "new"]):
            assert "format 9999" in cli(*command, "--library", location).error
        assert doctor("--repair", "--library", location) == [("library", "problem")]
        assert rows(store) == before
    found("The library has a newer format", "Refused untouched")


def test_doctor_mends_records(doctor, location, monkeypatch, found):
    monkeypatch.setenv("EVOSKILL_LIBRARY", location)
    with opened(location) as store:
        run, skill = fill(store)
        a_skill(store, label="Second")
        a_skill(store, task="Hire {name}", label="Second")
        a_skill(store, "pending", task="Pay {name}")
        dead = a_run(store, status="running", started=now() - timedelta(days=1))
        with store.database.connection(writing=True) as connection:
            connection.execute(
                text("UPDATE skill_versions SET body = replace(body, 'Second', 'Delete')")
            )
            connection.execute(text("UPDATE runs SET body = '{' WHERE id = :id"), {"id": run.id})
            connection.execute(text("UPDATE steps SET body = :b WHERE position = 1"), {"b": b"?"})
        assert ("library", "problem") in doctor()
        assert doctor("--repair") == [
            (check, "repaired") for check in ("library", "runs", "dead runs", "review")
        ]
        assert doctor() == []
        assert {(s.name, s.version, s.state) for s in store.skills.select()} == {
            (skill.name, 1, "suspect"),
            ("pay", 1, "pending"),
        }
        assert len(store.approvals.listing("waiting")) == 2 and store.journal.unresolved(None)
        assert store.runs.get(dead.id).status == "unverified" and store.runs.get(run.id).unrecorded
        assert list(store.folder.glob("backups/before-repair-*.zip"))
    found(
        "Skills and runs are edited in the database",
        "`doctor --repair` removes the bad versions; an earlier one waits for review",
    )


def test_doctor_saves_what_a_damaged_file_still_holds(cli, doctor, store, found):
    _, skill = fill(store)
    runs = [a_run(store) for _ in range(40)]
    cli("backup", "b.zip")
    store.close()
    file = Path(".evoskill/library.db")
    data = bytearray(file.read_bytes())
    at = data.index(f'{{"id":"{runs[20].id}"'.encode()) // 4096 * 4096
    data[at : at + 4096] = b"\xff" * 4096
    file.write_bytes(data)
    assert doctor() == [("library", "problem")] and file.read_bytes() == data
    assert doctor("--repair") == [("library", "repaired")] and doctor() == []
    left = len(cli("runs", "list", "--json").json)
    assert 35 <= left < 41 and cli("skills", "show", skill.name).status == 0
    file.write_bytes(b"rubbish" * 999)
    assert doctor("--repair") == [("library", "problem")]
    assert cli("restore", "b.zip", "--replace").status == 0
    assert (
        len(cli("runs", "list", "--json").json) == 41
        and len(list(file.parent.glob("damaged-*.db"))) == 2
    )
    found(
        "A page of the SQLite file is overwritten; then all of it",
        f"`doctor --repair` saves {left} of 41 runs; `restore` brings back all",
    )


def test_doctor_rebuilds_the_index_and_tries_the_services(doctor, store, monkeypatch):
    a_skill(store)
    Path(".evoskill/index").mkdir()
    Path(".evoskill/index/chroma.sqlite3").write_bytes(b"rubbish" * 999)
    assert (doctor(), doctor("--repair"), doctor()) == (
        [("index", "problem")],
        [("index", "repaired")],
        [],
    )
    monkeypatch.setenv("EVOSKILL_CHROMA_URL", f"http://127.0.0.1:{free_port()}")
    assert doctor() == [("chroma", "problem")]
    monkeypatch.setenv("EVOSKILL_FILES", "nosuch://key:hunter2@bucket")
    with pytest.raises(EvoskillError, match="at nosuch://bucket"):
        Store(Settings(library="sqlite:///x.db"))


def test_a_frozen_library_keeps_its_skills_from_a_restore(cli, store, monkeypatch):
    cli("backup", "empty.zip")
    fill(store)
    monkeypatch.setenv("EVOSKILL_FROZEN", "1")
    assert "frozen" in cli("restore", "--replace", "empty.zip").error
    assert store.skills.select()
