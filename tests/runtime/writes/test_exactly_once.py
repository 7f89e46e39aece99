"""A write that may have been made is not repeated without a person."""

import signal
import subprocess
import sys
import time

import pytest

from evoskill import Task
from tests.support.teaching import scripted

COUNTED = {
    "JSON-RPC": "fetch('/api/a', {method: 'POST', body: JSON.stringify({jsonrpc: '2.0', id: count(), method: 'store', params: [$('#a').value]})})",
    "a query": "fetch('/api/a?r=' + count(), {method: 'POST', body: JSON.stringify({amount: $('#a').value})})",
    "a component's id": "fetch('/api/a', {method: 'POST', body: JSON.stringify({memo: {id: count()}, amount: $('#a').value})})",
    "a field": "fetch('/api/a', {method: 'POST', body: JSON.stringify({turn: count(), amount: $('#a').value})})",
}


def page_with(request, more=""):
    return f"""<h1>Ledger</h1><label>Amount <input id=a></label><button id=s>Save</button>{more}<script>
    const count = () => localStorage.n = +(localStorage.n || 6) + 1; $('#s').onclick = () => {request}</script>"""


def book(page, amount):
    page.get_by_label("Amount").fill(amount)
    page.get_by_role("button", name="Save").click()


def posts(site):
    return sum(request.startswith("POST") for request in site.requests)


@pytest.mark.parametrize("request_", COUNTED.values(), ids=COUNTED)
def test_a_counter_lets_neither_the_agent_nor_a_new_run_repeat_a_write(lesson, request_):
    def script(page, amount):
        book(page, amount)
        page.get_by_role("button", name="Next").click()

    taught = lesson(
        "Book {amount}", page_with(request_, "<button onclick='this.remove()'>Next</button>")
    )
    taught.teach(script, amount="100")
    taught.site.pages["/"] = page_with(request_)
    assert taught.replay(scripted(book), amount="250").agent_calls == 1
    assert posts(taught.site) == 1

    taught.site.on_post = lambda path, data: (504, {}, "")
    assert taught.replay(amount="300").status == "unknown"
    taught.site.reset()
    task = Task("Put 300 in the ledger", taught.site.url, {"amount": "300"})
    result = taught.library.wrap(scripted(book)).run(task, page=taught.page)
    assert (result.status, posts(taught.site)) == ("needs_approval", 0)


@pytest.mark.parametrize("request_", COUNTED.values(), ids=COUNTED)
def test_a_counter_does_not_fail_validation(lesson, request_):
    taught = lesson("Book {amount}", page_with(request_))
    taught.page.goto(taught.site.url)
    taught.page.evaluate("localStorage.n = 40")
    taught.library.wrap(scripted(book)).run(taught.task(amount="100"), page=taught.page).mark(True)
    assert [skill.state for skill in taught.library.learn().skills] == ["active"]


def test_an_agent_does_not_repeat_its_own_write_after_no_answer(lesson):
    def twice(page, amount):
        with page.expect_response("**/api/a"):
            book(page, amount)
        page.wait_for_timeout(300)
        book(page, amount)

    taught = lesson("Book {amount}", page_with(COUNTED["JSON-RPC"]))
    taught.site.on_post = lambda path, data: (504, {}, "")
    result = taught.replay(scripted(twice), hooks={}, amount="100")
    assert (result.status, posts(taught.site)) == ("unknown", 1)


THINKING_AGENT = """
import signal, sys, time
from evoskill import Library, Task

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored

def agent(episode):
    episode.page.get_by_label("Amount").fill("100")
    episode.page.get_by_role("button").click()
    time.sleep(120)

with Library(sys.argv[1]) as library:
    library.wrap(agent).run(Task("Book 100", sys.argv[2], {"amount": "100"}))
"""


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_while_the_agent_thinks_leaves_its_write_in_doubt(lesson, tmp_path, how):
    taught = lesson("Book {amount}", page_with("setTimeout(() => post('a'), 400)"))
    command = [sys.executable, "-c", THINKING_AGENT, tmp_path / "library", taught.site.url]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as child:
        try:
            while not taught.site.writes and child.poll() is None:
                time.sleep(0.05)
            child.send_signal(how)
            child.wait(60)
        finally:
            child.kill()
    assert len(taught.site.writes) == 1
    result = taught.replay(scripted(book), hooks={}, amount="100")
    assert (result.status, taught.site.writes) == ("needs_approval", [])


def test_a_run_that_ends_by_itself_leaves_nothing_in_doubt(lesson):
    taught = lesson("Book {amount}", page_with("post('a')"))
    for _ in range(2):
        assert taught.replay(scripted(book), hooks={}, amount="100").status == "unverified"
