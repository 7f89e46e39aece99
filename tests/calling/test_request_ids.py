"""A request id is done once, whatever becomes of its callers."""

import subprocess
import sys
import threading

import pytest

from evoskill import EvoskillError, Library, Task
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.trajectory import Run, StoredTask
from tests.support.suppliers import PAGES, TEXT, add_supplier, added
from tests.support.teaching import Lesson, click

BIRCH = {"name": "Birch", "region": "Asia", "limit": 20}
CALLER = f"""
import sys
from evoskill import Library
with Library(sys.argv[1], encoder="lexical", files=sys.argv[3] or None) as library:
    library.wrap(None).call(sys.argv[2], {BIRCH}, request_id="T-1")
"""


def test_a_repeat_returns_the_stored_result(taught, library, page):
    agent = library.wrap(None)
    first = agent.call(taught.name, BIRCH, page=page, request_id="T-1")
    library._store.skills.retire(taught.stored.id, "it is no longer wanted")
    taught.site.requests.clear()
    assert agent.call(taught.name, BIRCH, request_id="T-1").to_dict() == first.to_dict()
    with pytest.raises(EvoskillError, match="other values"):
        agent.call(taught.name, {**BIRCH, "limit": 21}, request_id="T-1")
    with pytest.raises(EvoskillError, match="other values"):
        agent.run(Task("Something else"), request_id="T-1")
    assert (taught.site.requests, taught.site.writes) == ([], [added("Birch")])


def test_only_a_failure_that_wrote_nothing_runs_again(taught, library, page):
    agent, task, site = library.wrap(None), taught.task(**BIRCH), taught.site
    site.on_post = lambda path, data: (422, {}, "No")
    refused = agent.run(task, page=page, request_id="T-1")
    assert (refused.code, refused.safe_to_retry) == ("write_refused", True)

    site.on_post = lambda path, data: (500, {}, "")
    unknown = agent.run(task, page=page, request_id="T-1")
    assert (unknown.code, unknown.safe_to_retry) == ("write_unknown", False)

    site.on_post = lambda path, data: None
    again = library.wrap(None, approve=lambda request: True).run(task, page=page, request_id="T-1")
    assert (again.run_id, site.writes) == (unknown.run_id, [])


def test_a_run_that_has_lost_its_id_cannot_write(taught, library, page):
    def taken_over(query):
        library._store.request_ids.revoke("T-1")
        return PAGES["/"]

    taught.site.pages = {"/": taken_over}
    result = library.wrap(None).call(taught.name, BIRCH, page=page, request_id="T-1")
    assert (result.status, result.safe_to_retry, taught.site.writes) == ("failed", True, [])


@pytest.mark.parametrize("moment", ["before its write", "during its write"])
def test_a_killed_caller(moment, location, page, serve, tmp_path):
    site, reached, killed = serve(PAGES), threading.Event(), threading.Event()

    def hang(*_):
        reached.set()
        killed.wait(30)

    files = str(tmp_path / "files") if "://" in str(location) else ""
    with Library(location, files=files or None) as library:
        taught = Lesson(library, page, site, TEXT).teach(add_supplier, name="Acme", region="Europe", limit=5)  # fmt: skip
        if moment == "before its write":
            site.pages = {"/": lambda query: hang() or PAGES["/"]}
        else:
            site.on_post = hang
        name = taught.stored.name
        with subprocess.Popen([sys.executable, "-c", CALLER, str(location), name, files]) as caller:
            assert reached.wait(60)
            assert library._store.request_ids.try_lock("T-1") is None
            caller.kill()
        killed.set()
        result = library.wrap(None).call(name, BIRCH, page=page, request_id="T-1")
    assert result.status == ("success" if moment == "before its write" else "unknown")
    assert not result.safe_to_retry
    assert site.requests.count("POST /api/add") == 1


def test_an_agent_that_has_lost_its_id_cannot_write(library, page, serve):
    site = serve(PAGES)

    def agent(episode):
        library._store.request_ids.revoke("T-1")
        add_supplier(episode.page, **BIRCH)
        episode.page.wait_for_timeout(150)

    result = library.wrap(agent).run(Task("Add Birch", site.url), page=page, request_id="T-1")
    assert (result.status, site.writes) == ("failed", [])


def test_an_agents_unverified_run_is_not_repeated(library, page, serve):
    site = serve({"/": "<a href=/next>Next</a>", "/next": "Done"})
    agent = library.wrap(lambda episode: episode.page.get_by_role("link").click())
    for _ in range(2):
        agent.run(Task("Move the queue on", site.url), page=page, request_id="T-1")
    assert site.requests.count("GET /next") == 1


def test_a_verdict_does_not_say_that_nothing_was_written(library):
    run = Run(task=StoredTask(text="Add Birch"), status="unknown")
    library._store.runs.save(run)
    assert not is_safe_to_retry(library._mark(run.id, False, None, None))


def test_a_change_with_no_request_counts_from_its_start(lesson, library, page):
    def form(script):
        return {"/": f'<h1>Draft</h1><button onclick="{script}">Save</button>'}

    taught = lesson("Save the draft", form("$('h1').textContent = 'Kept'"))
    name = taught.teach(lambda page: page.get_by_role("button").click()).stored.name
    if_killed = []

    def look(query):
        (running,) = library._store.runs.summaries(status="running")
        if_killed.append(running.changed_unseen)
        return ""

    taught.site.pages = form("localStorage.saved = 1; fetch('/look')") | {"/look": look}
    result = library.wrap(None).call(name, page=page)
    assert (result.status != "success", result.safe_to_retry, if_killed) == (True, False, [True])


def test_a_kill_during_an_agents_plain_link_is_not_retried(library, page, serve):
    stored = []

    def archive(query):
        stored.extend(library._store.runs.summaries(status="running"))
        return "Archived"

    site = serve({"/": "<a href=/x>Archive</a>", "/x": archive})
    agent = library.wrap(lambda episode: click(episode, "a"))
    agent.run(Task("Archive it", site.url), page=page, request_id="T-1")
    assert [run.changed_unseen for run in stored] == [True]
