import json
import os
import subprocess
from pathlib import Path

import pytest

from evoskill import Task
from evoskill.agents import BrowserUseAgent
from evoskill.agents.browser_use.translate import translate
from evoskill.errors import InputError
from tests.agents.outside.suppliers import PAGES, ROOT, add, sandbox_of

PYTHON = ROOT / ".cache/browser-use/bin/python"
URL = "https://shop.example/login"


@pytest.mark.skipif(not PYTHON.exists(), reason="run scripts/setup-tests-browser-use.sh first")
@pytest.mark.heavy
@pytest.mark.long
def test_the_real_package(tmp_path):
    quiet = {
        "ANONYMIZED_TELEMETRY": "false", "BROWSER_USE_CLOUD_SYNC": "false",
        "BROWSER_USE_VERSION_CHECK": "false", "BROWSER_USE_DISABLE_EXTENSIONS": "1",
        "BROWSER_USE_CONFIG_DIR": str(tmp_path / "config"),
    }  # fmt: skip
    cases = Path(__file__).with_name("browser_use_cases.py")
    command = [PYTHON, "-m", "pytest", "-q", "-p", "no:cacheprovider", cases]
    said = subprocess.run(command, env=os.environ | quiet, capture_output=True, text=True)
    assert said.returncode == 0, said.stdout + said.stderr


def item(actions, nodes, results):
    return {
        "model_output": {"memory": "private thoughts", "next_goal": "Log in", "action": actions},
        "result": results,
        "state": {"url": URL, "title": "Log in", "interacted_element": nodes},
        "metadata": {"step_start_time": 1000, "step_end_time": 1002, "step_number": 1},
        "state_message": "the whole page",
    }


def test_an_imported_history_is_unjudged_redacted_and_says_what_it_lacks(library):
    user = {"node_name": "INPUT", "attributes": {"name": "user"}, "ax_name": "User"}
    password = {"node_name": "INPUT", "attributes": {"type": "password"}, "ax_name": "Key"}
    button = {"node_name": "BUTTON", "attributes": {}, "ax_name": "Log in"}
    typing = [
        {"input": {"index": n, "text": t}} for n, t in [(1, "ada tok-991177"), (2, "hunter22")]
    ]
    history = [
        item([*typing, {"click": {"index": 3}}, {"click": {"index": 3}}],
             [user, password, button, button], [{}, {}, {"error": "hunter22 is wrong"}]),
        item([{"evaluate": {"code": "1"}}], [None], [{}]),
        item([{"done": {"text": "Done"}}], [None], [{"is_done": True, "success": True}]),
    ]  # fmt: skip
    Path("history.json").write_text(json.dumps({"history": history}))
    task = Task("Log in with hunter22", secrets={"token": "tok-991177"})

    result = BrowserUseAgent.import_history(library, "history.json", task)

    run = library._store.runs.get(result.run_id)
    assert (run.status, run.judge, run.claim, run.task.url) == ("unverified", "", True, URL)
    assert [str(step) for step in run.steps] == [
        'fill "ada ⟦token⟧" in textbox "User"',
        'fill "⟦password⟧" in textbox "Key"',
        'click button "Log in"',
    ]
    for private in ("hunter22", "991177", "private thoughts", "whole page"):
        assert private not in run.model_dump_json()
    assert ("no requests" in run.reason, "evaluate" in run.unrecorded[0]) == (True, True)
    result.mark(False)
    assert result.status == "failed"


def test_a_sandbox_turns_an_imported_history_into_a_skill(library, serve):
    site = serve(PAGES)
    history = []
    for path, action, tag, name in [
        ("", {"click": {"index": 1}}, "A", "New supplier"),
        ("new", {"input": {"index": 2, "text": "Ada Park"}}, "INPUT", "Name"),
        ("new", {"click": {"index": 3}}, "BUTTON", "Save and publish"),
    ]:
        history.append(item([action], [{"node_name": tag, "ax_name": name}], [{}]))
        history[-1]["state"] |= {"url": site.url + path, "title": "Test"}
    Path("history.json").write_text(json.dumps({"history": history}))
    BrowserUseAgent.import_history(library, "history.json", add(site, "Ada Park"))

    report = library.learn(sandbox_of(site), approve=lambda request: True)

    site.reset()
    again = library.wrap(lambda episode: None).run(add(site, "Cy Moss"))
    assert (again.status, again.agent_calls) == ("success", 0), report
    assert site.writes == [("add", {"name": "Cy Moss"})]


@pytest.mark.parametrize(
    "text",
    [
        None, "{", "[]", '{"history": []}', '{"history": [{}]}',
        json.dumps({"history": [item([{"input": {"index": 1}}], [None], [{}])]}),
    ],
)  # fmt: skip
def test_a_bad_history_is_refused(library, text):
    if text is not None:
        Path("history.json").write_text(text)
    with pytest.raises(InputError, match="history"):
        BrowserUseAgent.import_history(library, "history.json", Task("Log in"))
    assert library._store.runs.summaries() == []


@pytest.mark.parametrize(
    ("keys", "action"),
    [
        ("enter", {"kind": "press", "key": "Enter"}),
        ("ctrl+shift+k", {"kind": "press", "key": "Control+Shift+k"}),
        ("1+1", {"kind": "type", "text": "1+1"}),
        ("hello", {"kind": "type", "text": "hello"}),
    ],
)
def test_keys_are_a_chord_or_text(keys, action):
    assert translate("send_keys", {"keys": keys}) == [action]


def test_what_it_cannot_take_is_explained(monkeypatch):
    with pytest.raises(InputError, match=r"Task\.secrets"):
        BrowserUseAgent(object(), sensitive_data={})
    monkeypatch.setattr("evoskill.agents.browser_use.agent.version", lambda name: "1.0.12")
    with pytest.raises(InputError, match="CommandAgent"):
        BrowserUseAgent(object())
