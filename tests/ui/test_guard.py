import socket
import sys
import webbrowser
from queue import Queue

import pytest

from evoskill.cli.main import main
from evoskill.errors import InputError
from evoskill.runtime.lifecycle.feedback import enabling_request
from evoskill.settings import Settings
from evoskill.ui.guard import Guard
from evoskill.ui.pages import changes, duplicates, overview, review, runs, skills
from evoskill.ui.server import Server
from tests.cli.records import a_request, a_run, a_skill

PARTS = (changes, duplicates, overview, review, runs, skills)


def test_nothing_is_shown_without_the_key_or_under_another_host(ui, store):
    run = a_run(store)
    store.runs.save_screenshot(run.id, 0, b"a picture")
    path, port = f"runs/{run.id}/screens/1", ui.origin.rpartition(":")[2]
    shown = ui.get(path)
    assert shown.content == b"a picture"
    assert ui.get(path, Host=f"localhost:{port}").content == b"a picture"
    refused = [
        ui.http.get(f"{ui.origin}/"),
        ui.http.get(f"{ui.origin}/{path}"),
        ui.http.get(f"{ui.url[:-2]}/{path}"),
        ui.http.get(f"{ui.origin}/库/{path}"),
        ui.get(path, Host=f"rebound.example:{port}"),
        ui.get(path, Host=f"localhost.example:{port}"),
        ui.get(path, Origin="http://127.0.0.1:1"),
    ]
    for reply in refused:
        assert reply.status_code == 403
        assert ui.url.split("/")[3] not in reply.text + str(reply.headers)
    for reply in (shown, refused[0], ui.get("nowhere"), ui.get("static/page.css")):
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "unsafe" not in reply.headers["content-security-policy"]
        assert reply.headers["cross-origin-resource-policy"] == "same-origin"
        assert reply.headers["cache-control"] == "no-store"


def test_every_change_needs_the_token_the_origin_and_an_unfrozen_library(ui, store, start):
    stored, run = a_skill(store, "pending"), a_run(store)
    asked = store.approvals.queue(enabling_request(stored, "costly"))
    ids = {"skill_id": stored.id, "keep": stored.id, "other": "x", "run_id": run.id}
    routes = [route for part in PARTS for route in part.router.routes if route.methods != {"GET"}]
    assert len(routes) == 7
    frozen, form = start(frozen=True), ui.form(f"review/{asked}") | {"decision": "approved"}
    its_token = {"token": frozen.server._site.token}
    for path in (route.path[1:].format(request_id=asked, **ids) for route in routes):
        for headers in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
            assert ui.post(path, form, headers).status_code == 403
        for wrong in ({"token": ""}, {"token": "é"}, its_token):
            assert ui.post(path, form | wrong).status_code == 403
        assert "library is frozen" in frozen.post(path, form | its_token).text
    assert ui.post(f"review/{asked}", form | {"x": "x" * 20_000}).status_code == 413
    for path in (f"review/{asked}", f"skills/{stored.id}", f"runs/{run.id}"):
        assert 'method="post"' in ui.get(path).text
        assert 'method="post"' not in frozen.get(path).text
    assert store.skills.get(stored.id) == stored


def test_the_browser_is_handed_a_ticket_that_works_once(ui, monkeypatch):
    opened = Queue()
    monkeypatch.setenv("BROWSER", "any")
    monkeypatch.setattr(webbrowser, "open", opened.put)
    ui.server.open_browser()
    address = opened.get(timeout=60)
    assert not ui.url.startswith(address)
    assert ui.origin + ui.http.get(address).headers["location"] == ui.url
    assert ui.http.get(address).status_code == 403


def test_a_ticket_that_was_never_used_runs_out():
    time, sent = [0], []
    guard = Guard(None, 8000, clock=lambda: time[0])
    scope = {"type": "http", "method": "GET", "headers": [(b"host", b"localhost:8000")]}
    scope["path"], time[0] = f"/{guard.ticket()}", 121

    async def send(message):
        sent.append(message)

    with pytest.raises(StopIteration):  # it waits for nothing, so it needs no event loop
        guard(scope, None, send).send(None)
    assert sent[0]["status"] == 403


def test_bad_addresses_are_explained(ui, store):
    run, stored = a_run(store), a_skill(store)
    without = store.approvals.queue(a_request(screenshot=None))
    statuses = {
        "runs/none": 404, "runs/%00": 404, "runs/%2e%2e/screens/1": 404, "static/%2e%2e/app.py": 404,
        f"runs/{run.id}/screens/9": 404, f"runs/{run.id}/screens/0": 400, "runs?page=0": 400,
        f"runs?page={10**30}": 400, "runs?status=x": 400, "?span=x": 400, "docs": 404,
        f"skills/{stored.id}?version=7": 404, f"skills/{stored.id}/diff": 409,
        f"review/{without}/screen": 404, f"duplicates/{stored.id}/{stored.id}": 409,
    }  # fmt: skip
    replies = {path: ui.get(path) for path in statuses}
    assert {path: reply.status_code for path, reply in replies.items()} == statuses
    assert all('role="alert"' in reply.text for reply in replies.values())


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="taken"):
        Server(Settings(), taken.getsockname()[1])


def test_the_command_serves_until_it_is_interrupted(http, monkeypatch, capsys):
    def look(_):
        url = capsys.readouterr().out.split()[5]
        assert "evoskill demo" in http.get(url).text
        raise KeyboardInterrupt

    monkeypatch.setattr("evoskill.ui.server.Server.wait", look)
    assert main(["ui", "--no-browser"]) == 130


def test_the_command_names_its_extra(monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "evoskill.ui.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert main(["ui"]) == 2
    assert 'pip install ".[ui]"' in capsys.readouterr().err
