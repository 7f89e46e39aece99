"""A wrapped agent in a real browser, while its library is away."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from evoskill import EvoskillError, Library, Task
from evoskill.model.risk import Risk
from evoskill.model.skill import SkillStep
from evoskill.model.write import WriteSpec
from evoskill.runtime.lifecycle import review
from tests.cli.records import a_skill
from tests.support.teaching import Lesson, click, idle, library_bytes, scripted, stored_run, yes

FORM = """<h1>New</h1><label>Name <input id=n></label>
<button id=s onclick="post('save', {name: $('#n').value})">Save</button>
<button id=d onclick="post('delete', {name: $('#n').value})">Delete</button>"""


def save(page, name):
    page.fill("#n", name)
    page.click("#s")


@pytest.fixture
def site(serve):
    return serve({"/": FORM})


@pytest.fixture
def server(postgres_server):
    yield postgres_server
    postgres_server.start()


def add(site, name="Ada"):
    return Task(f"Add {name}", site.url, {"name": name})


def test_the_agent_runs_with_its_guards_and_its_runs_arrive_later(
    postgres_url, server, site, page, caplog, found
):
    def check(task, page):
        return site.writes == [("save", task.params)]

    def deleting(episode):
        click(episode, "#d")

    server.stop()
    with Library(postgres_url) as library:
        saved = library.wrap(scripted(save), check=check).run(add(site), page=page)
        assert saved.status == "success" and "unavailable" in caplog.text
        assert server.password not in caplog.text
        with pytest.raises(EvoskillError, match="cannot be used"):
            saved.mark(False)
        site.reset()
        asked = library.wrap(deleting).run(add(site, "Bo"), page=page)
        assert (asked.status, site.writes) == ("needs_approval", [])
        library.wrap(deleting, approve=yes).run(add(site, "Cy"), page=page)
        assert len(site.writes) == 1

        server.start()
        saved.mark(True)
        store, run = library._store, stored_run(library, saved)
        assert len(run.steps) == 2 and store.runs.screenshot(run.id, -1)
        [waiting] = store.approvals.listing("waiting")
        assert waiting.request.id in asked.reason and waiting.request.screenshot
        review.decide(store, waiting.request.id, "approved")
        library.wrap(deleting).run(add(site, "Bo"), page=page)
        assert len(site.writes) == 2 and len(store.runs.summaries()) == 4
    found(
        "PostgreSQL is down at the start",
        "The agent runs, with a warning; a deletion waits for approval; runs and the request arrive later",
    )


@pytest.mark.parametrize("doubt_arises", ["before", "during"])
def test_a_write_in_doubt_is_not_repeated(doubt_arises, postgres_url, server, site, page, found):
    def run(**hooks):
        with Library(postgres_url) as library:
            return library.wrap(scripted(save), **hooks).run(add(site), page=page).status

    site.on_post = lambda *_: (500, {}, "")
    if doubt_arises == "during":
        server.stop()
    assert run() == "unknown"
    server.stop()
    site.on_post = lambda *_: None
    assert (run(), site.writes) == ("needs_approval", [])
    assert run(approve=yes) == "unverified" and len(site.writes) == 1
    server.start()
    assert run() == "unverified"
    found(
        f"A write is left unknown {doubt_arises} an outage",
        "A later process does not repeat it without approval",
    )


def test_a_skill_carries_on_and_is_counted_once(postgres_url, server, site, page, found):
    with Library(postgres_url) as library:
        lesson = Lesson(library, page, site, "Add {name}").teach(save, name="Ada")
        site.on_post = lambda *_: server.stop()
        result = lesson.replay(name="Bo")
        assert (result.status, result.agent_calls, len(result.writes)) == ("success", 0, 1)
        assert lesson.replay(name="Cy").agent_calls == 1
        server.start()
        site.on_post = lambda *_: None
        assert lesson.replay(name="Di").agent_calls == 0
        assert library._store.skills.get(lesson.stored.id).successes == 2
        assert stored_run(library, result).writes[0].outcome == "accepted"
        assert library._store.journal.unresolved(None) == []
    found(
        "PostgreSQL crashes while a skill's write is on its way",
        "The run succeeds, and is delivered and counted once",
    )


@pytest.mark.parametrize(
    "driver", [scripted(save), lambda episode: click(episode, "#s")], ids=["page", "act"]
)
def test_a_write_that_no_disk_can_journal_is_not_sent(
    driver, postgres_url, server, site, page, tmp_path, caplog, found
):
    with Library(postgres_url) as library:
        server.stop()
        shutil.rmtree(tmp_path / "state")
        (tmp_path / "state").write_text("not a folder")
        assert (
            library.wrap(idle, check=lambda *_: True).run(add(site), page=page).status == "success"
        )
        result = library.wrap(driver).run(add(site), page=page)
    assert (result.status, site.writes) == ("failed", [])
    assert "cannot be journalled" in result.reason and "could not be kept" in caplog.text
    found(
        "Neither the library nor this machine's disk can be written",
        "Reading tasks run; a write is not sent, and the run fails saying so",
    )


def test_a_library_lost_as_the_page_opens_costs_no_skill_already_retrieved(
    postgres_url, server, site, page
):
    with Library(postgres_url) as library:
        lesson = Lesson(library, page, site, "Add {name}").teach(save, name="Ada")
        site.pages["/"] = lambda _: server.stop() or FORM
        result = lesson.replay(scripted(save), name="Bo")
    assert (result.status, site.writes) == ("success", [("save", {"name": "Bo"})])


def test_what_was_learned_to_be_irreversible_still_asks(postgres_url, server, site, page):
    step = SkillStep(
        kind="press",
        value="Enter",
        risk=Risk.IRREVERSIBLE,
        writes=[WriteSpec(method="POST", path="/api/save")],
    )
    with Library(postgres_url, encoder="lexical") as library:
        a_skill(library._store, "rejected", origin=site.url.rstrip("/"), steps=[step])
        library.wrap(idle).run(add(site), page=page)
    server.stop()
    with Library(postgres_url) as library:
        assert library.wrap(scripted(save)).run(add(site), page=page).status == "needs_approval"
    assert site.writes == []


def test_a_folder_that_vanishes_does_not_come_back_empty(library, site, page, tmp_path, found):
    folder = library._store.folder
    folder.rename(tmp_path / "unmounted")
    result = library.wrap(scripted(save)).run(add(site), page=page)
    assert len(site.writes) == 1 and not folder.exists()
    (tmp_path / "unmounted").rename(folder)
    result.mark(True)
    assert stored_run(library, result).passed
    found("The library's folder vanishes, and returns", "The agent runs, and its run is delivered")


def test_a_password_is_not_left_in_what_waits(postgres_url, server, serve, page, tmp_path):
    site = serve({"/": "<input id=u><input id=p type=password><button id=g>Go</button>"})

    def log_in(page):
        page.fill("#u", "hunter2-Quince")
        page.fill("#p", "hunter2-Quince")
        page.click("#g")

    server.stop()
    with Library(postgres_url) as library:
        library.wrap(scripted(log_in)).run(Task("Log in", site.url), page=page)
    with closing(sqlite3.connect(tmp_path / "state/library.db")) as empty:
        empty.executescript("CREATE TABLE steps (body); CREATE TABLE runs (final)")
    kept = library_bytes(tmp_path / "state")
    assert b"Log in" in kept and b"hunter2" not in kept


def test_a_long_running_agent_sees_what_another_has_learned(location, site, page):
    with Library(location) as running, Library(location) as other:
        agent = running.wrap(scripted(save))
        assert agent.run(add(site), page=page).agent_calls == 1
        Lesson(other, page, site, "Add {name}").teach(save, name="Bo")
        assert agent.run(add(site, "Cy"), page=page).agent_calls == 0


def test_files_that_are_away_wait_and_the_records_do_not(site, page, tmp_path, caplog, found):
    (tmp_path / "bucket").write_text("not a folder")
    with Library(f"sqlite:///{tmp_path}/l.db", files=f"local://{tmp_path}/bucket") as library:
        result = library.wrap(scripted(save)).run(add(site), page=page)
        assert len(stored_run(library, result).steps) == 2 and "Screenshots wait" in caplog.text
        (tmp_path / "bucket").unlink()
        result.mark(True)
    assert (tmp_path / "bucket/runs" / result.run_id / "final.jpg").exists()
    found(
        "The place for files cannot be written",
        "The run is kept; its screenshots follow; it has no recording",
    )
