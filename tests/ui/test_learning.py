"""`learn`, started from the page."""

import asyncio
import threading
import time
from contextlib import closing

import pytest
from playwright.sync_api import expect

from evoskill import Library, Task
from evoskill.curation.learning_lock import only_learner
from evoskill.errors import BrowserError
from evoskill.learning.report import LearnReport, RunNote
from evoskill.settings import Settings
from evoskill.store.store import Store
from evoskill.surfaces.browser.host import LoopHost
from evoskill.ui.server import Server
from tests.cli.records import a_run
from tests.curation.samples import supplier
from tests.support.teaching import scripted, yes
from tests.ui.conftest import Client

PATIENCE = 120
PAY = """<h1>Payments</h1><label>Name <input id=n></label>
<button onclick="post('pay', {name: n.value})">Pay</button>"""


def until(holds):
    deadline = time.monotonic() + PATIENCE
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def ended(ui):
    return until(lambda: "so far" not in (text := ui.text("learn")) and text)


class SlowLearning:
    """Stands for `Library.alearn`, and ends with `result` when it is let go."""

    def __init__(self):
        self.calls, self.go, self.result = 0, threading.Event(), LearnReport()

    async def __call__(self, progress):
        self.calls += 1
        progress(1, 3, "Add {name}: replaying")
        while not self.go.is_set():
            await asyncio.sleep(0.01)
        if isinstance(self.result, Exception):
            raise self.result
        return self.result


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(Library, "alearn", learning := SlowLearning())
    return learning


@pytest.fixture
def paid(serve, page):
    """A site, on which an agent has made a payment that passed."""
    site = serve({"/": PAY})
    agent = scripted(lambda page, name: (page.fill("input", name), page.click("button")))
    with Library(encoder="lexical") as library:
        task = Task("Pay Ada Park", site.url, {"name": "Ada Park"})
        result = library.wrap(agent, check=lambda *_: True, approve=yes).run(task, page=page)
    assert result.status == "success"
    site.reset()
    return site


def test_a_person_learns_with_no_script_and_gets_to_the_approval(paid, start, store, browser):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(start(encoder="lexical").url)
        tab.get_by_role("link", name="Learn", exact=True).click()
        tab.get_by_role("button", name="Learn now").click()
        expect(tab.get_by_text("Learned 1 skill")).to_be_visible(timeout=PATIENCE * 1000)
        tab.get_by_role("link", name="Review it").click()
        [request] = store.approvals.listing("waiting")
        assert tab.url.endswith(request.request.id)
    assert [stored.state for stored in store.skills.select()] == ["pending"]
    assert paid.requests == []


def test_stopping_the_server_in_a_replay_closes_the_browser(paid, store, http, monkeypatch):
    browsers, launch = [], LoopHost.browser
    monkeypatch.setattr(LoopHost, "browser", lambda h: browsers.append(launch(h)) or browsers[-1])
    with Server(Settings(encoder="lexical")) as server:
        ui = Client(server, http)
        ui.post("learn", ui.form("learn"))
        until(lambda: browsers and browsers[0].contexts)
    assert not browsers[0].is_connected()
    assert store.skills.select() == []
    assert len(store.runs.summaries(studied=False)) == 1
    with only_learner(store):
        pass


def test_no_second_click_tab_or_person_starts_another(location, start, slow):
    with closing(Store(Settings(library=location))) as store:
        run = a_run(store)
        draft = store.skills.add(supplier(source_run=run.id), None, "rejected")
        slow.result = LearnReport(notes=[RunNote(run.id, "A task", "It has no verdict.", "Judge.")])
        one, other = start(library=location), start(library=location)
        click, second_tab, colleague = one.form("learn"), one.form("learn"), other.form("learn")
        assert [one.post("learn", f).status_code for f in (click, click, second_tab)] == [303] * 3
        until(lambda: "1 of 3 kinds of task done" in one.text("learn"))
        refused = other.post("learn", colleague)
        assert (refused.status_code, "is at work on this library" in refused.text) == (409, True)
        slow.go.set()
        assert "It has no verdict. Judge. A task" in ended(one)
        for address in (f"/runs/{run.id}", f"/skills/{draft.id}/mend"):
            assert f'{address}"' in one.get("learn").text
        one.post("learn", click)
        ended(one)
        assert slow.calls == 1
        other.post("learn", colleague)
        ended(other)
        assert slow.calls == 2


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (BrowserError("no Chromium was found"), "Learning failed: no Chromium was found"),
        (KeyError("private"), "Learning failed: unexpected KeyError; the terminal"),
    ],
)
def test_an_error_is_shown_and_frees_the_library(ui, store, slow, error, said):
    slow.result = error
    slow.go.set()
    ui.post("learn", ui.form("learn"))
    assert said in ended(ui)
    with only_learner(store):
        pass


def test_a_person_stops_it_and_starts_it_again(ui, slow):
    form = ui.form("learn")
    ui.post("learn", form)
    ui.post("learn/stop", form)
    assert "Learning was stopped" in ended(ui)
    slow.go.set()
    ui.post("learn", ui.form("learn"))
    assert "nothing new to learn" in ended(ui)


def test_the_button_is_wherever_a_candidate_waits_unless_frozen(ui, store, start, slow):
    stored, frozen = store.skills.add(supplier(), None, "candidate"), start(frozen=True)
    for path in ("review", "skills", f"skills/{stored.id}", f"skills/{stored.id}/mend", "learn"):
        assert "Learn now" in ui.text(path), path
        assert "Learn now" not in frozen.text(path), path
    form = {"token": frozen.server._site.token}
    assert "frozen" in frozen.post("learn", form).text
    assert slow.calls == 0
