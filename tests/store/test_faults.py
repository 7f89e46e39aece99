"""Every acknowledged record survives."""

import os
import shutil
import signal
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from evoskill import Library, Task
from evoskill.model.screen import Screen
from evoskill.retrieval.retriever import retrieve
from evoskill.runtime.lifecycle.connection import StoreConnection
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.cli.records import ORIGIN, a_skill
from tests.store import crowd
from tests.support.teaching import scripted

KILLS = int(os.environ.get("FAULT_KILLS", "8"))
FORM = """<label>Name <input id=n></label><button id=s onclick="post('save', {name: $('#n').value})">Save</button>"""


@pytest.mark.long
def test_eight_processes_leave_one_active_version_and_exact_counts(location, found):
    told, versions, counted = crowd.audit(location, crowd.perform("together", location, 8))
    assert [len(all_) for all_ in versions.values()] == [16, 16, 16]
    assert told["success"] == counted.total() == 48
    found(
        "8 processes create a library, add versions and count runs at once",
        f"{told['version']} versions of {len(versions)} skills, one of each active; {counted.total()} of 48 runs counted",
    )


def test_kills_at_random_points(location, found):
    told, *_ = crowd.audit(location, crowd.perform("kills", location, KILLS))
    assert told["success"] >= KILLS - 3
    found(
        f"{KILLS} kills at random points of writing",
        f"All {told.total():,} acknowledged records kept; no damage",
    )


@pytest.mark.parametrize("disk", ["small disk", "size limit"])
def test_a_full_disk(disk, tmp_path, found):
    location, within = str(tmp_path / "library"), ["unshare", "-rm"] * (disk == "small disk")
    trial = [*within, "mount", "-t", "tmpfs", "tmpfs", tmp_path]
    if within and (
        not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode
    ):
        pytest.skip("this user cannot mount a file system of their own")
    told = crowd.perform(disk, location, 40, within)
    waited = [path for path in tmp_path.rglob("standby/runs/*") if path.is_dir()]
    told, *_ = crowd.audit(location, told)
    assert waited and told["success"] == 40 and not any(path.exists() for path in waited)
    found(
        "A full disk (1 MB file system)" if within else "A limit on the size of files",
        f"All {told.total()} acknowledged records kept; {len(waited)} of 40 runs waited, and were delivered",
    )


def test_a_database_that_crashes_between_any_two_records(postgres_url, postgres_server, found):
    keeper, told = StoreConnection(Settings(library=postgres_url)), []
    skill_id = crowd.learn(keeper, crowd.TASKS[0], lambda *record: told.append(record))
    points = ("run", "step", "write", "answer", "request", "screenshot")
    for point in points:

        def tell(*record, point=point):
            told.append(record)
            if record[0] == point:
                postgres_server.stop()

        crowd.work(keeper, skill_id, tell)
        postgres_server.start()
    keeper.close([])
    told, versions, _ = crowd.audit(postgres_url, told)
    assert versions[skill_id][0].successes == len(points)
    found(
        f"PostgreSQL crashes and restarts, at {len(points)} points of a run",
        f"All {told.total()} acknowledged records kept; each run counted once",
    )


def _related(settings):
    with closing(Store(settings)) as store:
        recalled = retrieve(store, settings, Task("Add a new supplier"), ORIGIN)
        recalled.refine(Screen(), lambda: None)
        return [bound.name for bound in (*recalled.composites, *recalled.related)]


@pytest.mark.parametrize("harm", ["deleted", "overwritten", "cut short"])
def test_a_harmed_index(harm, tmp_path, found):
    settings = Settings(library=str(tmp_path / "first"), encoder="lexical")
    with closing(Store(settings)) as store:
        name = a_skill(store).name
    assert _related(settings) == [name]
    copy = shutil.copytree(settings.library, tmp_path / "second")
    # The same file under another name, since this process's Chroma remembers the first.
    Path(settings.library, "library.db").replace(copy / "library.db")
    files = [path for path in (copy / "index").rglob("*") if path.is_file()]
    assert files
    for file in files:
        data = file.read_bytes()
        file.write_bytes(data[: len(data) // 2] if harm == "cut short" else b"rubbish" * 999)
    if harm == "deleted":
        shutil.rmtree(copy / "index")
    assert _related(Settings(library=str(copy), encoder="lexical")) == [name]
    found(f"The vector index is {harm}", "Rebuilt at the next task, which finds its skill")


def test_a_chroma_server_that_goes_away(postgres_url, chroma_server, found):
    settings = Settings(library=postgres_url, chroma_url=chroma_server.url, encoder="lexical")
    with closing(Store(settings)) as store:
        name = a_skill(store).name
    assert _related(settings) == [name]
    chroma_server.stop()
    try:
        assert _related(settings) == [name]
    finally:
        chroma_server.start()
    assert _related(settings) == [name]
    found("The Chroma server is killed", "The task still finds its skill")


@pytest.mark.parametrize("moment", ["during a write", "while an agent drives the page"])
def test_a_browser_that_dies(moment, serve, tmp_path, found):
    site = serve({"/": FORM})

    def crash_on_save(page, name):
        processes = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
        [own] = [p["id"] for p in processes["processInfo"] if p["type"] == "browser"]
        site.on_post = lambda *_: os.kill(own, signal.SIGKILL)
        page.fill("#n", name)
        if moment != "during a write":
            site.on_post()
        page.click("#s")

    task = Task("Add Ada", site.url, {"name": "Ada"})
    with Library(tmp_path / "library") as library:
        agent = library.wrap(scripted(crash_on_save))
        first, second = agent.run(task), agent.run(task)
        assert (first.status, second.status) == ("unknown", "needs_approval")
        assert library._store.runs.get(first.run_id).steps
    assert len(site.writes) == (moment == "during a write")
    found(
        f"The browser is killed {moment}",
        "`unknown`, steps kept; a new browser starts, and the repeat needs approval",
    )
