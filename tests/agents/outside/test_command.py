import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from evoskill import Library, Task
from evoskill.agents import CommandAgent
from evoskill.errors import InputError
from evoskill.retrieval.skill_set import SkillSet
from evoskill.runtime.guards.rate_limit import RateLimiter
from evoskill.runtime.runner import RunConfig, Runner
from evoskill.surfaces.browser.confine import Confinement
from evoskill.surfaces.browser.pages import open_page
from evoskill.surfaces.browser.surface import BrowserSurface
from tests.agents.outside.suppliers import PAGES, ROOT, add, check_on, sandbox_of, steps_of


def program(name):
    return CommandAgent([sys.executable, Path(__file__).with_name("program.py"), name])


def python(code, *arguments, **options):
    return CommandAgent([sys.executable, "-c", code, *arguments], **options)


@pytest.mark.long
def test_a_failed_run_is_repaired_and_replayed_without_the_process(library, serve):
    site, hasty = serve(PAGES), program("hasty")
    agent = library.wrap(hasty, check=check_on(site))
    first = agent.run(add(site, "Ada Park"))
    assert (first.status, site.writes) == ("failed", [("draft", {"name": "Ada Park"})])
    assert steps_of(library, first) == [
        ("click", "New supplier"), ("fill", "Name"), ("click", "Save draft"),
    ]  # fmt: skip

    report = library.learn(sandbox_of(site), agent=hasty, approve=lambda request: True)

    site.reset()
    again = agent.run(add(site, "Cy Moss"))
    assert (again.status, again.agent_calls) == ("success", 0), report
    assert site.writes == [("add", {"name": "Cy Moss"})]

    reader = python("import os; open('hints', 'w').write(os.environ['EVOSKILL_HINTS'])")
    library.wrap(reader).run(Task("Add the suppliers Di Roy and Ed Fox", site.url))
    assert "Save and publish" in Path("hints").read_text()


def test_the_process_gets_its_briefing_and_no_shell(library, serve):
    site = serve(PAGES)
    code = """if True:
        import json, os, sys
        told = {k: v for k, v in os.environ.items() if k.startswith("EVOSKILL_") or k == "EXTRA"}
        json.dump(told | {"argv": sys.argv[1:]}, open("told.json", "w"))
        json.dump({"pin": json.loads(told["EVOSKILL_SECRETS"])["pin"], "n": 3},
                  open(told["EVOSKILL_OUTPUTS"], "w"))"""
    task = add(site, "$(touch x); 李", secrets={"pin": "s3cret-pin"}, steps=["Open the form"])

    result = library.wrap(python(code, "$HOME; *", env={"EXTRA": "1"})).run(task)

    told = json.loads(Path("told.json").read_text())
    assert told["EVOSKILL_TASK"] == "Add the supplier $(touch x); 李\n1. Open the form"
    assert json.loads(told["EVOSKILL_PARAMS"]) == {"name": "$(touch x); 李"}
    assert told["EVOSKILL_CDP_URL"].startswith("http://127.0.0.1:")
    assert (told["argv"], told["EXTRA"], told["EVOSKILL_HINTS"]) == (["$HOME; *"], "1", "")
    assert (result.status, result.outputs) == ("unverified", {"pin": "⟦pin⟧", "n": 3})


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("raise SystemExit(3)", "exited with status 3"),
        ("import os; open(os.environ['EVOSKILL_OUTPUTS'], 'w').write('[')", "one JSON object"),
    ],
)
def test_a_process_that_goes_wrong_fails_the_run(library, serve, code, reason):
    result = library.wrap(python(code)).run(Task("Look", serve(PAGES).url))
    assert result.status == "failed"
    assert reason in result.reason


def test_a_cap_ends_a_stubborn_process_and_its_child(tmp_path, serve, monkeypatch):
    # The cap is reached once the child holds the pipe, however slow the machine is.
    monkeypatch.setattr(
        "evoskill.runtime.guards.limits.Limits.remaining",
        property(lambda _: 0 if Path("ready").exists() else 60),
    )
    os.mkfifo("pipe")
    pipe = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    code = """if True:
        import os, signal, time
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        held = open("pipe", "w")
        if not os.fork():
            open("ready", "w").close()
        time.sleep(600)"""
    with Library(tmp_path / "library") as library:
        result = library.wrap(python(code)).run(Task("Look", serve(PAGES).url))
    assert (result.status, "max_seconds" in result.reason) == ("failed", True)
    assert os.read(pipe, 1) == b""  # it would raise while a writer lived
    os.close(pipe)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_ctrl_c_ends_the_process_and_keeps_the_run(serve, send):
    code = "import os, time; print(os.getpid(), flush=True); time.sleep(600)"
    command = [Path(sys.executable).with_name("evoskill"), "run", "Wait", "--url", serve(PAGES).url]
    with subprocess.Popen(
        [*command, "--", sys.executable, "-c", code], stderr=subprocess.PIPE, start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as evoskill:  # fmt: skip
        child = int(evoskill.stderr.readline())
        send(evoskill.pid, signal.SIGINT)
        complaints = evoskill.communicate(timeout=120)[1]
    assert (evoskill.returncode, complaints) == (130, b"")
    with pytest.raises(ProcessLookupError):
        os.kill(child, 0)
    with Library() as library:
        assert [run.status for run in library._store.runs.summaries()] == ["failed"]


def test_a_native_dialog_waits_for_the_process(library, serve):
    site = serve(PAGES)
    result = library.wrap(program("confirm")).run(Task("Archive them", site.url))
    assert site.writes == [("archive", {})]
    (step,) = library._store.runs.get(result.run_id).steps
    assert [(d.message, d.accepted) for d in step.dialogs] == [("Archive them?", True)]


def test_an_irreversible_write_is_held_for_approval(library, serve):
    site = serve(PAGES)
    result = library.wrap(program("delete")).run(Task("Tidy up", site.url))
    assert (result.status, site.writes) == ("needs_approval", [])


def test_its_own_tabs_and_contexts_stay_in_the_sandbox(library, serve):
    sandbox, live, agent = serve(PAGES), serve(PAGES), program("roam")
    task = Task("Roam", sandbox.url, {"urls": [live.url, sandbox.url + "new"]})
    plan = RunConfig(
        task, agent, lambda _: SkillSet(), library._settings, RateLimiter(600), mode="sandbox"
    )
    cookie = {"name": "who", "value": "tester", "url": sandbox.url}

    def replay():
        options = {"proxy": confinement.proxy, "storage_state": {"cookies": [cookie]}}
        with open_page(library._host, options, agent) as page:
            run = Runner(plan, BrowserSurface(page, 30)).run()
            return run, page.evaluate("document.cookie")

    with Confinement([sandbox.url]) as confinement:
        run, cookies = library._host.run(replay)
    assert (live.requests, sandbox.requests.count("GET /new")) == ([], 2)
    assert (run.claim, cookies) == (True, "who=tester")
    assert "context of its own" in run.unrecorded[0]


def test_a_page_with_no_debugging_port_is_explained(library, serve, page):
    result = library.wrap(python("pass")).run(Task("Look", serve(PAGES).url), page=page)
    assert (result.status, "--remote-debugging-port" in result.reason) == ("failed", True)


@pytest.mark.parametrize("argv", ["node agent.js", [], [3], None, ["no-such-program-here"]])
def test_a_bad_command_is_refused_at_once(argv):
    with pytest.raises(InputError, match="command"):
        CommandAgent(argv)


@pytest.mark.heavy
@pytest.mark.long
def test_the_example():
    command = [sys.executable, ROOT / "examples/command_agent.py"]
    said = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert said.stdout.endswith("success with 0 agent calls\n"), said.stdout + said.stderr
