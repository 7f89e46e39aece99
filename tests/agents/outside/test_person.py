"""The person is played by a second CDP client, whose inputs are as trusted as a hand's."""

import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from evoskill import Library, Task
from evoskill.agents import Person
from evoskill.runtime.lifecycle import review
from tests.agents.outside.suppliers import PAGES, ROOT, add, free_port, steps_of
from tests.support.browser_program import browser_program

EVOSKILL = Path(sys.executable).with_name("evoskill")


@pytest.fixture
def window(tmp_path, monkeypatch):
    """Makes the visible browser a headless one. `with window() as page` reaches its page."""
    port, wrapper = free_port(), tmp_path / "browser.sh"
    real = shlex.quote(browser_program())
    wrapper.write_text(
        f'#!/bin/sh\necho "$@" >> {shlex.quote(str(tmp_path))}/arguments\n'
        f'exec {real} "$@" --headless --remote-debugging-port={port}\n'
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("EVOSKILL_BROWSER", str(wrapper))

    @contextmanager
    def reach():
        with sync_playwright() as playwright:
            browser = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}")
            yield next(p for p in browser.contexts[0].pages if p.url.startswith("http"))

    return reach


def publish(page, name):
    page.get_by_text("New supplier").click()
    page.get_by_label("Name").click()
    page.keyboard.type(name)
    page.get_by_text("Save and publish").click()
    page.get_by_role("status").filter(has_text=".").wait_for()


def at_terminal(command, window, deed, *, answers="", last_word=""):
    """Run a command, and do the deed in its browser once it waits for Enter."""

    def do():
        with window() as page:
            deed(page)

    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            print(answers, end="", file=process.stdin, flush=True)
            asked = ""
            while not asked.endswith("type cancel):"):
                more = process.stderr.read(1)
                assert more, asked
                asked += more
            with ThreadPoolExecutor(1) as pool:  # this thread may hold another Playwright
                pool.submit(do).result()
            said, complaints = process.communicate(last_word + "\n", timeout=300)
        finally:
            process.kill()
    return process.returncode, asked + said + complaints


def runs():
    with Library() as library:
        return library._store.runs.summaries()


def test_teach_turns_a_demonstration_into_a_skill(serve, window):
    site = serve(PAGES)
    answers = "Add the supplier Ada Park\nAda Park\nname = Ada Park\n\n"

    status, said = at_terminal(
        [EVOSKILL, "teach", site.url], window, lambda p: publish(p, "Ada Park"), answers=answers
    )

    assert (status, "Learned 1 skill" in said) == (0, True), said
    assert "Write it like name=Ada Park" in said
    assert "--headless" not in Path("arguments").read_text().splitlines()[0]
    assert [(run.status, run.judge) for run in runs()] == [("success", "person")]
    with Library() as library:
        (queued,) = library._store.approvals.listing("waiting")  # publishing is costly
        review.decide(library._store, queued.request.id, "approved")
        again = library.wrap(Person(ask=pytest.fail)).run(add(site, "Bo Lind"))
    assert (again.status, again.agent_calls) == ("success", 0)
    assert site.writes == [("add", {"name": "Ada Park"}), ("add", {"name": "Bo Lind"})]


@pytest.mark.parametrize(
    ("reply", "last_word", "verdict"), [(None, "cancel", "failed"), ((500, {}, ""), "", "unknown")]
)
def test_teach_marks_no_cancelled_or_doubtful_run(serve, window, reply, last_word, verdict):
    site = serve(PAGES)
    site.on_post = lambda path, data: reply
    command = [EVOSKILL, "teach", site.url, "--task", "Add the supplier Ada Park"]
    status, said = at_terminal(command, window, lambda p: publish(p, "Ada"), last_word=last_word)
    assert (status, [run.status for run in runs()]) == (1, [verdict]), said


def test_a_hand_over_is_recorded_and_leaves_dialogs_and_held_writes_to_the_person(serve, window):
    site, heard = serve(PAGES), []

    def ask(message):
        heard.append(message)
        with window() as page:
            page.on("dialog", lambda dialog: (page.wait_for_timeout(300), dialog.accept()))
            page.get_by_text("Archive").click()
            page.get_by_text("Saved.").wait_for()
        return "All archived"

    def agent(episode):
        heard.append(episode.act({"kind": "ask_human", "text": "Which ones?"}).value)

    # The pattern makes evoskill hold the person's request, without asking about it.
    with Library(irreversible_writes=["DELETE /api/*"]) as library:
        result = library.wrap(agent, help=Person(ask=ask)).run(Task("Archive them", site.url))
        assert steps_of(library, result) == [("click", "Archive")]
    assert ('"Which ones?"' in heard[0], heard[1]) == (True, "All archived")
    assert site.writes == [("archive", {})]
    assert [write.outcome for write in result.writes] == ["accepted"]


def test_a_closed_terminal_is_no_help(library, serve, page):
    def ask(message):
        raise EOFError

    agent = library.wrap(lambda e: e.act({"kind": "ask_human", "text": "?"}), help=Person(ask=ask))
    assert agent.run(Task("Look", serve(PAGES).url), page=page).status == "needs_approval"


@pytest.mark.long
def test_the_example(window):
    def add_in_admin(page):
        page.get_by_role("link", name="Add supplier").click()
        page.get_by_label("Name").fill("Elm Ceramics")
        page.get_by_role("button", name="Save", exact=True).click()
        page.get_by_text("was added successfully").wait_for()

    status, said = at_terminal([sys.executable, ROOT / "examples/person.py"], window, add_in_admin)
    assert (status, "success with 0 agent calls" in said) == (0, True), said
