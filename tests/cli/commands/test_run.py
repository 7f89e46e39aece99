import json
import socket
import sys
from pathlib import Path

import pytest

from evoskill.settings import Settings
from evoskill.surfaces.browser.launch import QUIET_FLAGS, installed_browser
from tests.cli.terminal import converse

FORM = """<h1>Suppliers</h1><label>Name <input id=who></label>
<button onclick="post('save', {name: $('#who').value})">Save</button>
<button onclick="post('delete', {name: $('#who').value})">Delete</button>
<a href=/mine>Mine</a>"""

AGENTS = """
def act(episode, kind, name, **more):
    ref = next(e.ref for e in episode.observe().elements if e.name == name and e.is_control)
    return episode.act({"kind": kind, "ref": ref, **more})

def add(episode):
    act(episode, "fill", "Name", text=episode.task.params["name"])
    act(episode, "click", "Save")

def delete(episode):
    act(episode, "fill", "Name", text=episode.task.params["name"])
    act(episode, "click", "Delete")

def tell_secret(episode):
    act(episode, "fill", "Name", text=episode.task.secrets["pin"])
    act(episode, "click", "Save")

def ask_then_delete(episode):
    name = episode.act({"kind": "ask_human", "text": "Which supplier?"}).value
    act(episode, "fill", "Name", text=name)
    act(episode, "click", "Delete")

async def add_async(episode):
    await episode.page.fill("#who", episode.task.params["name"])
    await episode.page.click("text=Save")

class Unmade: ...
"""


@pytest.fixture
def site(serve):
    Path("my_agents.py").write_text(AGENTS)
    return serve({"/": FORM})


def task(site, agent, verb="Add"):
    given = ["--url", site.url, "--param", "name=Ada Park"]
    return ["run", f"{verb} the supplier Ada Park", *given, *(["--agent", agent] if agent else [])]


def test_the_local_agent_follows_steps(cli, site, documented):
    steps = ["--step", 'Type "Ada Park" into the Name field', "--step", "Click Save"]
    done = cli(*task(site, None), *steps, "--expect-text", "Saved.", "--json")
    assert site.writes == [("save", {"name": "Ada Park"})]
    assert (done.status, documented(done.json)["status"]) == (0, "success")


def test_an_unmet_expectation_fails(cli, site):
    done = cli(*task(site, "my_agents:add"), "--expect-url", "/done")
    assert done.status == 1
    assert "/done" in done.text and "evoskill runs show" in done.out


def test_an_unchecked_run_is_unverified(cli, site):
    done = cli(*task(site, "my_agents.py:add_async"), "--library", "my library")
    assert site.writes == [("save", {"name": "Ada Park"})]
    assert done.status == 3
    assert "evoskill runs mark" in done.out and "--library 'my library'" in done.out


def test_a_write_with_no_clear_answer_is_unknown(cli, site):
    site.on_post = lambda path, data: (502, {}, "")
    assert cli(*task(site, "my_agents:add")).status == 4


def test_without_a_terminal_an_approval_waits_in_the_queue(cli, site):
    args = task(site, "my_agents:delete", "Delete")
    assert (cli(*args, typed="y\n").status, site.writes) == (5, [])
    (request,) = cli("review", "--json").json
    cli("review", "approve", request["id"])
    assert cli(*args, "--expect-text", "Saved.").status == 0
    assert site.writes == [("delete", {"name": "Ada Park"})]


@pytest.mark.parametrize(("answer", "status", "writes"), [("y", 3, 1), ("", 5, 0)])
def test_on_a_terminal_secrets_help_and_approvals_are_asked_for(site, answer, status, writes):
    args = [*task(site, "my_agents:ask_then_delete", "Delete"), "--secret", "pin", "--json"]
    script = [("secret pin:", "tiger-9041"), ("type cancel", "Bo Li"), ("Approve?", answer)]
    ended, out, seen = converse(args, script)
    assert (ended, site.writes) == (status, [("delete", {"name": "Bo Li"})] * writes)
    assert json.loads(out)["agent_calls"] == 1
    assert "Which supplier?" in seen and "irreversible" in seen and "tiger" not in seen


def test_a_secret_comes_from_the_environment_and_is_not_kept(cli, site, monkeypatch):
    monkeypatch.setenv("EVOSKILL_SECRET_PIN", "tiger-9041")
    done = cli(*task(site, "my_agents:tell_secret"), "--secret", "pin")
    assert site.writes == [("save", {"name": "tiger-9041"})]
    assert "tiger" not in done.out + done.err


def test_a_command_is_the_agent(cli, site):
    script = """if True:
        import json, os, sys
        said = {"params": json.loads(os.environ["EVOSKILL_PARAMS"]), "args": sys.argv[1:]}
        open(os.environ["EVOSKILL_OUTPUTS"], "w").write(json.dumps(said))
    """
    command = [sys.executable, "-c", script, "--json", "--", "--help"]
    done = cli(*task(site, None), "--param", "name=a=b", "--json", "--", *command)
    assert done.json["outputs"] == {"params": {"name": ["Ada Park", "a=b"]}, "args": command[3:]}


def test_a_saved_log_in_is_used(cli, site):
    site.pages["/"] = "<script>document.write(localStorage.user)</script>"
    stored = [{"origin": site.url.rstrip("/"), "localStorage": [{"name": "user", "value": "Kim"}]}]
    Path("state.json").write_text(json.dumps({"cookies": [], "origins": stored}))
    Path("idle.py").write_text("def agent(episode): pass")
    args = [*task(site, "idle:agent"), "--storage-state", "state.json", "--expect-text", "Kim"]
    assert cli(*args).status == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def test_cdp_works_in_a_new_tab_of_a_logged_in_browser(cli, site, browser):
    site.pages["/"] = FORM.replace("name:", "user: localStorage.user, name:")
    port = free_port()
    with browser.browser_type.launch_persistent_context(
        Path("profile").resolve(),
        executable_path=installed_browser(Settings()),
        args=[*QUIET_FLAGS, f"--remote-debugging-port={port}"],
    ) as theirs:
        tab = theirs.pages[0]
        tab.goto(site.url)
        tab.evaluate("localStorage.user = 'Kim'; window.untouched = true")
        for agent in ("add", "add_async"):
            args = [*task(site, f"my_agents:{agent}"), "--cdp", f"http://127.0.0.1:{port}"]
            assert cli(*args).status == 3
        assert tab.evaluate("window.untouched")
    assert site.writes == [("save", {"user": "Kim", "name": "Ada Park"})] * 2


def test_cdp_says_how_to_start_a_browser_and_keeps_the_key_private(cli, site):
    said = cli(*task(site, "my_agents:add"), "--cdp", f"{site.url}?key=hunter2").error
    assert "--remote-debugging-port" in said and "hunter2" not in said


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        (["--param", "hunter2"], "NAME=VALUE"),
        (["--secret", "pin=hunter2"], "only a name"),
        (["--secret", "pin"], "EVOSKILL_SECRET_PIN"),
        (["--expect-text", " "], "prove nothing"),
        (["--url", "example.com"], "whole address"),
        (["--agent", "gemini"], "local, claude, openai"),
        (["--agent", "my_agents:missing"], "has no 'missing'"),
        (["--agent", "my_agents:Unmade"], "is a class"),
        (["--agent", "my_agents:__name__"], "not str"),
        (["--agent", "nowhere:agent"], "No module named 'nowhere'"),
        (["--agent", "nowhere.py:agent"], "no file nowhere.py"),
        (["--agent", "local", "--", "true"], "not both"),
        (["--"], "after --"),
        (["touch", "stray"], "extra argument"),
        (["--cdp", "http://127.0.0.1:1", "--headed"], "leave out"),
    ],
)
def test_bad_input_stops_before_anything_starts(cli, site, extra, said):
    error = cli(*task(site, None), *extra).error
    assert said in error and "hunter2" not in error
    assert site.requests == [] and not Path(".evoskill").exists()
