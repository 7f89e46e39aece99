"""Tests of the real browser-use. test_browser_use.py runs them in its own environment."""

import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from browser_use import ChatOpenAI, Tools

from evoskill import Library, Task
from evoskill.agents import BrowserUseAgent
from tests.agents.outside.suppliers import PAGES, ROOT, add, check_on, sandbox_of, steps_of


@pytest.fixture
def model(serve):
    """A chat-completions server that follows a plan, finding each element in its prompt.

    A step of the plan is (action, a pattern for the element or None, parameters).
    """
    server = serve()
    server.prompts, server.plan = [], []

    def complete(path, request):
        content = request["messages"][1]["content"]  # nudges may follow the state
        prompt = content if isinstance(content, str) else content[0]["text"]
        server.prompts.append(json.dumps(request, ensure_ascii=False))
        turn = prompt.count("Planned step")
        name, pattern, params = [*server.plan, ("done", None, {"text": "Finished"})][turn]
        values = re.search(r"Add the supplier (?P<name>.+)|\Z", prompt).groupdict()
        params = {k: v.format(**values) if isinstance(v, str) else v for k, v in params.items()}
        if pattern:
            listed = prompt.rpartition("<browser_state>")[2]
            if not (found := re.search(rf"\[(\d+)\]<[^\[]*?{pattern}", listed)):
                print(f"No {pattern} in {listed}")
                return 400, {}, "The element is not on the screen"
            params["index"] = int(found[1])
        output = {
            "evaluation_previous_goal": "", "memory": "Planned step", "next_goal": pattern or name,
            "action": [{name: params}],
        }  # fmt: skip
        message = {"role": "assistant", "content": json.dumps(output)}
        reply = {
            "id": "1", "object": "chat.completion", "created": 0, "model": "scripted",
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        }  # fmt: skip
        return 200, {"Content-Type": "application/json"}, json.dumps(reply)

    server.on_post = complete
    return server


def agent_of(model, plan, **options):
    model.plan = plan
    llm = ChatOpenAI(model="scripted", base_url=model.url, api_key="none", max_retries=0)
    return BrowserUseAgent(llm, max_steps=12, use_vision=False, max_failures=2, **options)


def click(pattern):
    return "click", pattern, {}


def test_a_failed_run_is_repaired_and_replayed_without_the_model(tmp_path, serve, model):
    site = serve(PAGES)
    plan = [click("New supplier"), ("input", "id=name", {"text": "{name}"}), click("Save draft")]
    hasty = agent_of(model, plan)
    with Library(tmp_path / "library", gate_repeats=1, gate_tasks=1) as library:
        agent = library.wrap(hasty, check=check_on(site))
        first = asyncio.run(agent.arun(add(site, "Ada Park")))
        assert (first.status, site.writes) == ("failed", [("draft", {"name": "Ada Park"})])
        assert (first.usage.input_tokens, first.usage.output_tokens) == (400, 40)
        assert steps_of(library, first) == [
            ("click", "New supplier"), ("fill", "Name"), ("click", "Save draft"),
        ]  # fmt: skip

        learning = library.alearn(sandbox_of(site), agent=hasty, approve=lambda request: True)
        report = asyncio.run(learning)

        site.reset()
        model.prompts.clear()
        again = asyncio.run(agent.arun(add(site, "Cy Moss")))
        assert (again.status, again.agent_calls, model.prompts) == ("success", 0, []), report
        assert site.writes == [("add", {"name": "Cy Moss"})]

        # A task that no skill covers still gets the lesson, on the screen that it is about.
        model.plan = [click("New supplier")]
        asyncio.run(library.wrap(hasty).arun(Task("Look at the form", site.url)))
        assert "Lessons from earlier runs" in model.prompts[-1], report


def test_inputs_tabs_dialogs_secrets_and_files(library, serve, model):
    site, tools = serve(PAGES), Tools()
    for name in ("contract.txt", "private.txt"):
        Path(name).write_text("text")
    contract, private = (str(Path(name).resolve()) for name in ("contract.txt", "private.txt"))
    plan = [
        click("Archive"),
        click("In a tab"),
        ("input", "id=name", {"text": "<secret>pin</secret>"}),
        ("input", "id=name", {"text": "!", "clear": False}),
        ("select_dropdown", "id=city", {"text": "Lima"}),
        ("upload_file", "type=file", {"path": private}),
        ("upload_file", "type=file", {"path": contract}),
        ("send_keys", None, {"keys": "Tab"}),
        click("Save and publish"),
    ]

    def save(history):
        history.save_to_file("history.json")

    agent = agent_of(
        model, plan, tools=tools, available_file_paths=[contract], register_done_callback=save
    )
    task = Task("Do the chores", site.url, secrets={"pin": "s3cret-pin"})
    result = asyncio.run(library.wrap(agent).arun(task))

    assert result.status == "unverified", result.reason
    assert site.writes == [
        ("archive", {}), ("file", {"name": "contract.txt"}), ("add", {"name": "s3cret-pin!"}),
    ]  # fmt: skip
    run = library._store.runs.get(result.run_id)
    assert {step.source for step in run.steps} == {"agent"}
    assert [step.value for step in run.steps if step.action.kind == "select"] == ["Lima"]
    assert not any("s3cret" in prompt for prompt in model.prompts)
    assert "act" not in vars(tools)

    imported = BrowserUseAgent.import_history(library, "history.json", task)
    assert steps_of(library, imported)[:3] == [
        ("click", "Archive"), ("click", None), ("fill", "Name"),
    ]  # fmt: skip
    # browser-use forgets the element of a click that switches tabs.
    assert "element of step 2" in library._store.runs.get(imported.run_id).unrecorded[0]


@pytest.mark.parametrize(
    "step", [click("Delete all"), ("evaluate", None, {"code": "post('delete_all')"})]
)
def test_an_irreversible_action_stops_it(library, serve, model, step):
    site = serve(PAGES)
    agent = agent_of(model, [step, click("Archive")])
    result = asyncio.run(library.wrap(agent).arun(Task("Tidy up", site.url)))
    assert (result.status, site.writes, len(model.prompts)) == ("needs_approval", [], 1)


def test_the_example(model, monkeypatch):
    model.plan = [
        click("(?i:Add supplier)"),
        ("input", "id=id_name", {"text": "{name}"}),
        click("name=_save"),
    ]
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    command = [sys.executable, ROOT / "examples/browser_use_agent.py", "scripted"]
    said = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert said.stdout.endswith("success with 0 agent calls\n"), said.stdout + said.stderr
