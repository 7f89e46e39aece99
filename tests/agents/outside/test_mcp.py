import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from evoskill import Library
from evoskill.agents.mcp.service import Service
from evoskill.errors import InputError
from evoskill.runtime.lifecycle import review
from tests.agents.outside.mcp_model import connected, served
from tests.agents.outside.suppliers import PAGES, ROOT, check_on, free_port, sandbox_of

EVOSKILL = str(Path(sys.executable).with_name("evoskill"))


def test_a_failure_is_diagnosed_repaired_and_replayed(library, serve):
    site = serve(PAGES)
    with served(library, sandbox=sandbox_of(site), check=check_on(site)) as model:
        assert "no skills yet" in model("find_skills")
        model.start(site, "Ada Park")
        model.act("click", "New supplier")
        model.act("fill", "Name", text="Ada Park")
        model.act("click", "Save draft", intent="Save")
        assert "failed. The check failed" in model("finish", success=True)
        assert '3. click button "Save draft"' in model("diagnose")

        report = model.learn()
        for queued in library._store.approvals.listing("waiting"):
            review.decide(library._store, queued.request.id, "approved")

        site.reset()
        assert "A skill did the whole task" in model.start(site, "Cy Moss"), report
        assert site.writes == [("add", {"name": "Cy Moss"})]
        assert library._store.runs.summaries()[0].agent_calls == 0

        name = re.search(r"- ([\w-]+)\(name\), active", model("find_skills", query="new supplier"))[
            1
        ]
        opening = model("start_task", text="Add the suppliers Di Roy and Ed Fox", url=site.url)
        assert f"- {name}(name)" in opening
        assert "takes these values: name" in model("run_skill", name=name, fails=True)
        assert model("run_skill", name=name, values={"name": "Di Roy"}).startswith("done")
        assert site.writes[1:] == [("add", {"name": "Di Roy"})]


def test_a_model_neither_approves_nor_judges(library, serve):
    site = serve(PAGES)
    with served(library) as model:
        tools = model.portal.call(model.client.list_tools).tools
        assert {tool.name for tool in tools} == {
            "start_task", "observe", "act", "find_skills", "run_skill", "finish", "diagnose",
            "propose_skill", "resume",
        }  # fmt: skip
        model.start(site, "Ada Park")
        assert "unverified" in model("finish", success=True, reason="It worked")
        model.learn()
        assert library._store.skills.select() == []

        model("start_task", text="Tidy up", url=site.url)
        said = model.act("click", "Delete all")
        assert ("needs_approval" in said, site.writes) == (True, [])
        assert said.endswith(f"for the user to run, with --library {library._store.folder}.")
        assert "You cannot approve" in model("observe", fails=True)

        review.decide(library._store, re.search(r"review approve (\w+)", said)[1], "approved")
        model("start_task", text="Tidy up", url=site.url)
        model.act("click", "Delete all")
        assert site.writes == [("delete_all", {})]
    assert "The client left" in library._store.runs.summaries()[0].reason


def test_errors_say_what_to_do_next(library, serve):
    site = serve(PAGES)
    with served(library) as model:
        for tool, arguments, advice in [
            ("act", {"kind": "back"}, "Call start_task first"),
            ("diagnose", {}, "Call start_task first"),
            ("start_task", {"text": "Read", "url": Path.cwd().as_uri()}, "http or https"),
            ("start_task", {"text": " ", "url": site.url}, "needs text"),
        ]:
            assert advice in model(tool, fails=True, **arguments)
        model.start(site, "Ada Park")
        for tool, arguments, advice in [
            ("start_task", {"text": "More", "url": site.url}, "Call finish first"),
            ("propose_skill", {}, "Call finish first"),
            ("act", {"kind": "click"}, "needs `element`"),
            ("act", {"kind": "click", "element": 999}, "Call observe"),
            ("act", {"kind": "fill", "element": 1}, "fill needs text"),
            ("act", {"kind": "navigate", "url": Path.cwd().as_uri()}, "http or https"),
            ("act", {"kind": "upload", "element": 1, "files": ["a.txt"]}, "--uploads"),
            ("run_skill", {"name": "nothing"}, "use act"),
        ]:
            assert advice in model(tool, fails=True, **arguments)
        model.act("click", "New supplier")
        assert "Look at the screen again" in model.act("click", "Archive")
        assert "Use fill" in model.act("type", "Name", text="Ada", fails=True)
        for text in (24.95, "null", "[1]"):
            assert f'= "{text}"' in model.act("fill", "Name", text=text)
        assert model.act("press", "Name", key="Tab").startswith("done")
    assert site.writes == []


def test_replies_are_compact(library, serve):
    rows = "".join(f"<tr><td>Item {n}<td>{n * 3}<td><button>Edit</button>" for n in range(300))
    table = f"<label>Filter <input></label><table><tr><th>Name<th>Stock<th>Do{rows}</table>"
    with served(library) as model:
        first = model("start_task", text="Read the stock", url=serve({"/": table}).url)
        assert len(first) < 6500
        offset = int(re.search(r"offset=(\d+)", first)[1])
        assert model("observe", offset=offset).splitlines()[1] not in first
        assert len(model.act("fill", "Filter", text="x").splitlines()) == 3
        _, row = model("observe", find="item 299").splitlines()
        stock = int(re.search(r'\[(\d+)\] "897"', row)[1])
        model("act", kind="read", element=stock, name="stock")
        assert model.reply("observe", screenshot=True).content[1].mime_type == "image/jpeg"
        assert '{"stock": "897"}' in model("finish", success=True)


def test_secrets_and_files_are_the_users_to_give(tmp_path, library, serve):
    site, secrets = serve(PAGES), {"pin": "s3cret-pin"}
    with pytest.raises(InputError, match="--allow-domain"):
        Service(library, secrets=secrets)
    Path("shared").mkdir()
    for name in ("shared/contract.txt", "private.txt"):
        Path(name).write_text("text")
    with (
        Library(tmp_path / "fenced", allowed_domains=[site.url]) as fenced,
        served(fenced, secrets=secrets, uploads=Path("shared")) as model,
    ):
        assert "⟦pin⟧" in model("start_task", text="Add", url=site.url + "new")
        model.act("fill", "Name", text="⟦pin⟧")
        model.act("click", "Save and publish")
        model.act("upload", "Contract", files=["contract.txt"])
        assert "Only files in" in model.act(
            "upload", "Contract", files=["../private.txt"], fails=True
        )
        model("finish", success=True)
        other = serve(PAGES)
        assert "outside the allowed domains" in model("start_task", text="Add", url=other.url)
    assert site.writes == [("add", {"name": "s3cret-pin"}), ("file", {"name": "contract.txt"})]
    assert ("s3cret" in model.heard, other.requests) == (False, [])


def test_http_serves_loopback_clients_only(serve):
    site, port = serve(PAGES), free_port()
    Path("judge.py").write_text("check = lambda task, page: page.url.endswith('/new')")
    command = [EVOSKILL, "mcp", "--port", str(port), "--check", "judge.py:check"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            assert url == f"http://127.0.0.1:{port}/mcp"
            with connected(url) as model:
                model("start_task", text="Open the form", url=site.url)
                model.act("click", "New supplier")
                assert "success. The check passed" in model("finish", success=True)
            with closing(HTTPConnection("127.0.0.1", port)) as link:
                headers = {"Content-Type": "application/json", "Origin": "https://page.example"}
                link.request("POST", "/mcp", "{}", headers)
                assert link.getresponse().status == 403
            second = subprocess.run(command, capture_output=True, text=True, timeout=120)
            assert (second.returncode, "is taken" in second.stderr) == (2, True)
        finally:
            server.terminate()


@pytest.mark.heavy
@pytest.mark.long
def test_the_example_over_stdio():
    command = [sys.executable, ROOT / "examples/mcp_client.py"]
    said = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert "A skill did the whole task" in said.stdout, said.stdout + said.stderr
    assert said.stdout.endswith("Added: Elm Ceramics, Fjord Glass\n")
