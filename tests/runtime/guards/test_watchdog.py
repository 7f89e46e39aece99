"""`max_seconds` ends agents that hang, and threads do not wait for one another."""

import asyncio
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from evoskill import Library, Task
from evoskill.errors import BrowserError
from evoskill.runtime.guards import backstop, watchdog
from evoskill.runtime.guards.limits import Limits
from evoskill.settings import Settings
from evoskill.surfaces.browser.host import ThreadHost

PAGES = {"/": "<button onclick=\"post('save')\">Save</button>"}


@pytest.fixture
def soon_overdue(monkeypatch):
    """The cap comes just after the agent is called, however long the browser took to start."""
    monkeypatch.setattr(Limits, "remaining", property(lambda _: 0.1))
    monkeypatch.setattr(watchdog, "_GRACE", 0.1)
    monkeypatch.setattr(watchdog, "_RETRY", 0.3)


def sleeps(episode):
    time.sleep(600)


def reads(episode):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.recv(1)


def loops(episode):
    while True:
        with suppress(Exception):
            sum(range(100))


def waits_for_the_page(episode):
    episode.page.click("#never", timeout=0)


@pytest.mark.parametrize("agent", [sleeps, reads, loops, waits_for_the_page])
def test_a_hung_agent_is_ended_on_the_callers_page(soon_overdue, library, serve, page, agent):
    result = library.wrap(agent).run(Task("Wait", serve(PAGES).url), page=page)
    assert (result.status, result.code, result.safe_to_retry) == ("failed", "limit", True)
    assert library._store.runs.get(result.run_id).code == "limit"
    assert page.is_closed() == (agent is waits_for_the_page)


def test_a_stuck_thread_loses_its_browser_and_can_write_no_more(soon_overdue, serve):
    site, wake, woke = serve(PAGES), threading.Event(), threading.Event()
    before = set(psutil.Process().children(recursive=True))
    started = set()

    def agent(episode):
        page = episode.page
        started.update(set(psutil.Process().children(recursive=True)) - before)
        while not wake.is_set():
            with suppress(BaseException):
                wake.wait()
        with suppress(BaseException):
            page.click("button")
        woke.set()

    with Library("library") as library:
        task = Task("Save", site.url)
        result = library.wrap(agent).run(task, request_id="T-1")
        assert (result.status, result.code, result.safe_to_retry) == ("unknown", "limit", False)
        assert not [process for process in started if lives(process)]
        wake.set()
        assert woke.wait(60)
        assert library.wrap(agent).run(task, request_id="T-1").run_id == result.run_id
        assert library.wrap(loops).run(Task("Loop", site.url)).code == "limit"
        assert library._store.runs.get(result.run_id).status == "unknown"
    assert site.writes == []


def test_a_secrets_function_that_hangs_ends_the_run(serve, monkeypatch):
    site, wake, stuck = serve(PAGES), threading.Event(), []
    monkeypatch.setattr(backstop, "_LOOK", 0.05)
    monkeypatch.setattr(backstop, "monotonic", lambda: 10**6 * len(stuck))

    def code():
        stuck.append(threading.current_thread())
        wake.wait()
        return "738155"

    def agent(episode):
        page = episode.page
        assert episode.task.secrets["code"]
        page.click("button")

    with Library("library") as library:
        result = library.wrap(agent).run(Task("Save", site.url, secrets={"code": code}))
        assert (result.status, result.code, result.safe_to_retry) == ("unknown", "limit", False)
        wake.set()
        stuck[0].join()
        assert library._store.runs.get(result.run_id).status == "unknown"
        assert len(library._store.journal.unresolved(None)) == 1
    assert site.writes == []


def test_the_backstop_waits_for_a_hook_and_then_takes_the_browser_once(monkeypatch):
    for name in ("_MIN_MARGIN", "_TIMEOUTS", "_LOOK"):
        monkeypatch.setattr(backstop, name, 0.001)
    taken = threading.Semaphore(0)
    guard = backstop.Backstop(Settings(max_seconds=0.001), lambda end: taken.release() or True)

    def person():
        guard.__enter__()
        return taken.acquire(timeout=0.2)

    assert not guard.sparing(person)()
    assert taken.acquire(timeout=60)
    assert guard.abandon() and not taken.acquire(blocking=False)
    with pytest.raises(watchdog.Abandoned), guard.held():
        pass


def test_an_approval_that_comes_after_the_run_was_stopped_sends_nothing(serve, page, monkeypatch):
    site, asked, stopped = serve(PAGES), threading.Event(), threading.Event()
    fire = watchdog.Watchdog._fire
    monkeypatch.setattr(
        watchdog.Watchdog, "_watch", lambda self, _: (asked.wait(), fire(self), stopped.set())
    )

    def approve(request):
        asked.set()
        return stopped.wait(60)

    def agent(episode):
        episode.page.click("button")
        while not (asked.is_set() or site.writes):
            episode.page.wait_for_timeout(20)

    with Library("library", irreversible_writes=["POST /api/save"]) as library:
        result = library.wrap(agent, approve=approve).run(Task("Go", site.url), page=page)
    assert (result.status, result.code, site.writes) == ("failed", "limit", [])


def test_a_host_that_was_closed_after_it_was_lent_refuses_work():
    host = ThreadHost(Settings())
    host.run(int)
    host.close()
    with pytest.raises(BrowserError, match="closed"):
        host.run(int)


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


async def awaits(episode):
    await asyncio.Event().wait()


async def blocks_the_loop(episode):
    loops(episode)


async def ignores_cancelling(episode):
    with suppress(asyncio.CancelledError):
        await asyncio.Event().wait()
    await asyncio.Event().wait()


@pytest.mark.parametrize(
    "agent",
    [
        awaits,
        *(pytest.param(a, marks=pytest.mark.long) for a in (blocks_the_loop, ignores_cancelling)),
    ],
)
def test_a_hung_coroutine_is_ended(soon_overdue, library, serve, agent):
    with ThreadPoolExecutor(1) as apart:  # this thread's loop may be Playwright's
        running = library.wrap(agent).arun(Task("Wait", serve(PAGES).url))
        result = apart.submit(asyncio.run, running).result()
    assert (result.status, result.code) == ("failed", "limit")


def test_threads_run_side_by_side_up_to_max_browsers(serve):
    site, both, browsers = serve(PAGES), threading.Barrier(2, timeout=120), set()

    def agent(episode):
        browsers.add(threading.get_ident())
        both.wait()

    before = set(psutil.Process().children(recursive=True))
    with Library("library", max_browsers=2) as library, ThreadPoolExecutor(4) as threads:
        results = list(threads.map(library.wrap(agent).run, [Task("Look", site.url)] * 4))
    assert [result.status for result in results] == ["unverified"] * 4
    assert len(browsers) == 2
    assert set(psutil.Process().children(recursive=True)) <= before
