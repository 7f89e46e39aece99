"""Calls that are cancelled and made again, and steps that wait for a person."""

import subprocess
import sys
from contextlib import suppress
from threading import Event

import pytest
from mcp.types import CancelledNotification, CancelledNotificationParams

from evoskill import Library
from evoskill.runtime.lifecycle import review
from tests.agents.outside.mcp_model import connected, served
from tests.agents.outside.suppliers import free_port
from tests.support.suppliers import PAGES, TEXT, add_supplier, added

BOLT = {"name": "Bolt", "region": "Asia", "limit": 20}
ITEMS = """<h1>Items</h1><table><tr><th>Name<th>Do<tr><td id=first>Lamp<td>
    <button onclick="post('delete', {name: $('#first').textContent})">Delete</button></table>"""


class Gate:
    """Keeps a request waiting in the server, and then gives it `reply`."""

    def __init__(self, reply=None):
        self.reply, self.reached, self.opened = reply, Event(), Event()

    def __call__(self, *request):
        self.reached.set()
        self.opened.wait(60)
        return self.reply

    def cancel_here(self, model, tool, **arguments):
        call = model.begin(tool, **arguments)
        assert self.reached.wait(60)
        model.give_up(call)
        self.opened.set()


@pytest.fixture
def taught(lesson):
    return lesson(TEXT, dict(PAGES)).teach(add_supplier, name="Acme", region="Europe", limit=500)


def answer(library, held, decision="approved"):
    assert (held["status"], held["open"]) == ("needs_approval", True)
    review.decide(library._store, held["request"], decision)


def test_a_cancelled_call_writes_no_more_and_its_retry_never_twice(library, taught):
    site, name = taught.site, taught.stored.name
    task = {"text": TEXT.format(**BOLT), "url": site.url}
    with served(library) as model:
        gate = site.pages["/"] = Gate(PAGES["/"])
        gate.cancel_here(model, "start_task", **task)
        assert (model.data("resume")["code"], site.writes) == ("cancelled", [])

        gate = site.on_post = Gate()
        gate.cancel_here(model, "run_skill", name=name, values=BOLT)
        for _ in range(2):
            told = model.data("run_skill", name=name, values=BOLT)
            assert (told["repeated"], told["safe_to_retry"]) == (True, False)
    with served(library) as model:
        assert "Not done again" in model("start_task", **task)
        assert site.writes == [added("Bolt")]
        assert model.data("start_task", **task, request_id="on purpose")["status"] == "success"

        part = {"name": name, "values": BOLT | {"name": "Cog"}}
        model("start_task", text="See to Cog", url=site.url)
        gate = site.on_post = Gate()
        gate.cancel_here(model, "run_skill", **part)
        assert "It has written" in model("run_skill", **part, fails=True)
        assert "Not done again" in model("start_task", text="See to Cog", url=site.url)
    assert site.writes == [added("Bolt"), added("Bolt"), added("Cog")]
    assert library._store.skills.get(name).failures == 0


def test_a_retry_after_the_server_was_killed_does_not_write(library, taught):
    site, arguments = taught.site, {"name": taught.stored.name, "values": BOLT}
    gate = site.on_post = Gate()
    options = ["--port", str(free_port()), "--library", str(library._store.folder)]
    command = [sys.executable, "-m", "evoskill", "mcp", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            with suppress(Exception), connected(server.stderr.readline().split()[-1]) as model:
                call = model.begin("run_skill", **arguments)
                gate.reached.wait(60)
                server.kill()
                call.result(60)
        finally:
            server.kill()
            gate.opened.set()
    with served(library) as model:
        told = model.data("run_skill", **arguments)
    assert (told["status"], told["repeated"]) == ("unknown", True)
    assert site.writes == [added("Bolt")]


def test_a_cancelled_click_does_not_send_its_write(library, serve):
    html = """<button onclick="fetch('/check').then(() => post('add'))">Save</button>"""
    gate = Gate("Fine")
    site = serve({"/": html, "/check": gate})
    with served(library) as model:
        model("start_task", text="Save", url=site.url)
        model.give_up(model.begin("act", kind="wait", text="Never", seconds=30))
        gate.cancel_here(model, "act", kind="click", element=model.number("Save"))
        assert "cancelled" in model.act("click", "Save", fails=True)
    assert site.writes == []


def test_a_retry_that_overtakes_or_crosses_the_reply_does_not_write(library, taught):
    site, arguments = taught.site, {"name": taught.stored.name, "values": BOLT}
    with served(library) as model:
        gate = site.on_post = Gate()
        calls = [model.begin("run_skill", **arguments) for _ in range(2)]
        assert gate.reached.wait(60)
        gate.opened.set()
        assert len({call.result(60).structured_content["run_id"] for call in calls}) == 1

        for request in range(1, 5):  # the client has not used more ids
            late = CancelledNotification(params=CancelledNotificationParams(request_id=request))
            model.portal.call(model.client.session.send_notification, late)
        assert model.data("run_skill", **arguments)["repeated"]
    assert site.writes == [added("Bolt")]


def test_an_approval_resumes_the_run_at_its_step(library, serve):
    script = """<script>new EventSource('/later').onmessage = event => {
        $('#first').textContent = event.data; fetch('/shown') }</script>"""
    gate, shown = Gate((200, {"Content-Type": "text/event-stream"}, "data: Desk\n\n")), Event()
    pages = {"/later": gate, "/shown": lambda query: shown.set() or ""}
    site = serve({"/": ITEMS, "/live": ITEMS + script} | pages)

    def delete(path=""):
        model("start_task", text="Delete the lamp", url=site.url + path)
        return model.data("act", kind="click", element=model.number("Delete"))

    with served(library) as model:
        answer(library, delete(), "rejected")
        assert "Not approved" in model.data("resume")["reason"]

        held = delete()
        assert model.data("resume", seconds=0)["open"]
        assert "You cannot approve" in model("finish", success=True, fails=True)
        model.give_up(model.begin("resume"))
        waiting = model.begin("resume")
        assert site.writes == []
        answer(library, held)
        assert waiting.result(60).content[0].text.startswith("done")
        assert model.data("finish", success=True)["run_id"] == held["run_id"]

        answer(library, delete())
        assert model.data("finish", success=False)["status"] == "needs_approval"
        review.decide(
            library._store, library._store.approvals.listing("approved")[0][0].id, "rejected"
        )

        held = delete("live")
        gate.opened.set()
        assert shown.wait(60)
        answer(library, held)
        assert "the page has changed" in model("resume")
    assert site.writes == [("delete", {"name": "Lamp"})]


def test_a_skill_goes_on_after_its_approval(library, lesson):
    taught = lesson("Delete the item {name}", ITEMS)
    taught.teach(lambda page, name: page.get_by_role("button").click(), name="Lamp")
    arguments = {"name": taught.stored.name, "values": {"name": "Lamp"}}
    with served(library) as model:
        held = model.data("run_skill", **arguments)
        assert model.data("run_skill", **arguments)["open"] and taught.site.writes == []
        answer(library, held)
        ended = model.data("run_skill", **arguments)
        assert (ended["run_id"], ended["status"]) == (held["run_id"], "success")
    assert taught.site.writes == [("delete", {"name": "Lamp"})]


@pytest.mark.parametrize(
    "html",
    [
        """<button onclick="post('pay')">Go on</button>""",
        "<form method=post action=/api/pay><button>Go on</button></form>",
    ],
    ids=["fetch", "form"],
)
def test_a_held_request_outlasts_the_timeout(tmp_path, serve, html):
    site = serve({"/": html})
    with (
        Library(tmp_path / "short", timeout=2, irreversible_writes=["/api/pay"]) as library,
        served(library) as model,
    ):
        model("start_task", text="Pay", url=site.url)
        held = model.data("act", kind="click", element=model.number("Go on"))
        assert model.data("resume", seconds=2.5)["open"] and site.writes == []
        answer(library, held)
        assert "(accepted)" in model("resume")
        assert model.data("finish", success=True)["status"] == "unverified"
    assert site.writes == [("pay", {})]
