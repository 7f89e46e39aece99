"""HomeBank under Xvfb, judged by the file that it saves."""

# ruff: noqa: F811
import os
import shlex
import signal
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from time import sleep

import pytest
import yaml

from benchmarks.pixels.demonstrator import Demonstrator, Do
from benchmarks.pixels.desktop import CHORES, SEED, URL, records
from evoskill import EvoskillError, Library, Sandbox, Task
from evoskill.agents import ClaudeAgent, OpenAIAgent, Person
from evoskill.agents.mcp.call import Call
from evoskill.agents.mcp.service import Service
from evoskill.errors import InputError
from evoskill.learning.compiler.composite import compile_run
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.surfaces.desktop.display import Display
from evoskill.surfaces.desktop.xvfb import virtual_display
from tests.jobs.support import is_gone, launch, outcome, until
from tests.support import claude_server, openai_server
from tests.support.models import models  # noqa: F401

NUMBER = CHORES["number-account"]
MANAGE, ACCOUNTS = (160, 12), (185, 62)


def hasty(episode):
    """Takes the first thing that has a step's name, and so a column's head for the menu's item."""
    values = episode.task.values
    for name in ("Manage", "Accounts", values["account"], "Number", "Close"):
        fitting = (
            e
            for e in episode.observe().elements
            if e.title.rstrip(".") == name and e.takes_text == (name == "Number")
        )
        if (target := next(fitting, None)) is None:
            return episode.finish(False, reason=f"There is no {name}.")
        entry = {"kind": "fill", "text": values["number"]} if target.takes_text else {}
        x, y = target.box.centre
        episode.act({"kind": "click", "x": x, "y": y, "intent": name, **entry})
    episode.act({"kind": "press", "key": "Control+s"})
    return episode.finish(True)


def numbering(account, number):
    values = {"account": account, "number": number}
    return Task(NUMBER.text.format_map(values), URL, values)


@pytest.mark.long
def test_a_failure_becomes_a_validated_skill(homebank, tmp_path):
    def check(task, surface):
        assert "HomeBank" in surface.screen().title
        return NUMBER.judge(task, homebank.live).passed

    asked = []
    with Library(tmp_path / "library", gate_tasks=2) as library:
        failed = library.wrap(hasty, check=check).run(NUMBER.task(0))
        assert failed.status == "failed"

        report = library.learn(
            homebank.sandbox("number-account"), agent=hasty, approve=lambda r: not asked.append(r)
        )
        (skill,) = (s for s in report.skills if s.kind == "composite")
        assert (skill.state, skill.evidence) == ("active", "2/2 in the sandbox")
        assert "enable_skill" in {request.kind for request in asked}
        assert records(homebank.live) == records(SEED)

        # Nothing on the screen shows that the file was saved, so only a check can say so.
        task = numbering("Workshop", "Il-0O 1 é")
        served = library.wrap(None).run(task)
        assert (served.status, NUMBER.judge(task, homebank.live).passed) == ("unverified", True)

        twins = SEED.read_text("utf-8").replace("Travel", "Box 1O0").replace("Savings", "Box 100")
        homebank.live.write_text(twins, "utf-8")
        stopped = library.wrap(None).run(numbering("Box 100", "77-1"))
        assert (stopped.status, homebank.live.read_text("utf-8")) == ("failed", twins)
        assert "Box 1" in stopped.reason

    copy = shlex.join([sys.executable, "-c", "import shutil, sys; shutil.copy(*sys.argv[1:])"])
    job = {
        "sandbox": {
            "url": URL,
            "start": "homebank {scratch}/copy.xhb",
            "reset": f"{copy} {shlex.quote(str(SEED))} {{scratch}}/copy.xhb",
        },
        "tasks": [
            {
                "text": NUMBER.text,
                "values": {"account": "Travel", "number": "55-2"},
                "expect": {"text": "Your accounts"},
            }
        ],
    }
    Path("weekly.yaml").write_text(yaml.safe_dump(job))
    status, told = outcome(launch("run", "weekly.yaml", "--library", tmp_path / "library"))
    assert (status, told["pass_rate"]) == (0, 1)


def test_deleting_asks_first_and_a_death_after_a_press_is_unknown(homebank, tmp_path):
    deletion = CHORES["delete-payee"]
    with Library(tmp_path / "library") as library:
        asked = library.wrap(homebank.agent).run(deletion.task(0))
        assert asked.status == "needs_approval"
        assert records(homebank.live) == records(SEED)

        def agent(episode):
            answers = episode.page._display.answers

            def dying(*arguments):
                with suppress(ProcessLookupError):
                    os.kill(pid := episode.page._display.session, signal.SIGKILL)
                    until(lambda: is_gone(pid))
                return answers(*arguments)

            episode.page._display.answers = dying
            episode.act({"kind": "press", "key": "Control+s"})

        task = Task("Save the file", URL)
        assert library.wrap(agent).run(task).status == "unknown"
        assert library.wrap(agent).run(task).status == "needs_approval"


def test_unsaved_work_is_no_success_and_a_second_run_is_refused(homebank, tmp_path):
    chore = CHORES["add-payee"]
    with Library(tmp_path / "library") as library:

        def agent(episode):
            with pytest.raises(EvoskillError, match="another run"):
                library.wrap(None).run(Task("Look", URL))
            Demonstrator(lambda task: chore.script[:6])(episode)

        result = library.wrap(agent).run(replace(chore.task(0), expect={"text": "Your accounts"}))
    assert (result.status, "unsaved" in result.reason) == ("unverified", True)
    assert records(homebank.live) == records(SEED)


def test_models_and_mcp_clients_work_in_the_application(homebank, models, tmp_path):
    task = Task("Open the accounts", URL, expect={"text": "Institution"})
    clicks = [claude_server.computer("left_click", coordinate=list(p)) for p in (MANAGE, ACCOUNTS)]
    models.claude.play(*map(claude_server.reply, clicks), claude_server.finish())
    calls = [openai_server.computer(openai_server.click(p)) for p in (MANAGE, ACCOUNTS)]
    models.openai.play(*map(openai_server.response, calls), openai_server.finish())
    with Library(tmp_path / "library") as library:
        for agent in (ClaudeAgent(), OpenAIAgent()):
            assert library.wrap(agent).run(task).status == "success"
        assert "desktop application" in claude_server.said(models.claude.requests[0]["system"])

        with closing(Service(library)) as service:
            with pytest.raises(InputError, match="desktop_apps"):
                service.start_task(Call(), "Open a shell", "desktop://xterm", {})
            screen = service.start_task(Call(), "Open the menu", URL, {}).text
            number = screen.partition(' clickable "Manage"')[0].rpartition("[")[2].strip("]")
            assert "Payees" in service.act(Call(), int(number), kind="click").text
            beside = service.act(Call(), None, kind="click", x=1300, y=850)
            assert "outside the application" in beside.text


def test_a_person_teaches_on_their_own_display(homebank, tmp_path, monkeypatch):
    """The display stands for the person's: the test starts it, and plays their hands."""
    task, views = NUMBER.task(0), []
    script = (*NUMBER.script[:3], Do("click", "Number"))

    def xdotool(*words):
        subprocess.run(["xdotool", *map(str, words)], check=True)

    def person(message):
        from evoskill.surfaces.desktop.surface import DesktopSurface

        with closing(Display(variables, "homebank")) as display:
            sight = DesktopSurface(URL, display, 60, lambda: False)

            def click(name):
                def fitting():
                    shown = reversed(sight.screen().elements)
                    return [e for e in shown if e.title.rstrip(".") == name and e.is_control]

                until(fitting)
                sight._await_stillness()
                xdotool("mousemove", *map(round, fitting()[0].box.centre), "click", 1)
                sight._await_stillness()

            for step in script:
                click(step.name.format_map(task.values))
            xdotool("type", task.values["number"])
            click("Close")
            click("File")
            click("Save")
            until(lambda: NUMBER.judge(task, homebank.live).passed)
            xdotool("mousemove", 1300, 850, "click", 1)  # not in the application
            sleep(0.2)
            views.append(display.view())
        return ""

    with virtual_display(tmp_path, (1440, 900)) as variables, Library(tmp_path / "lib") as library:
        for name, value in (variables | {"DBUS_SESSION_BUS_ADDRESS": "disabled:"}).items():
            monkeypatch.setenv(name, value)
        result = library.wrap(Person(ask=person), shadow=True).run(task)
        run = library._store.runs.get(result.run_id)

    assert views[0].top is not None
    steps = compile_run(run, TaskTemplate.of_run(run), task.values, URL).skill.steps
    assert [(s.kind, (s.target.name or s.target.label).rstrip("."), s.value) for s in steps] == [
        ("click", "Manage", ""), ("click", "Accounts", ""), ("click", "{account}", ""),
        ("fill", "Number", "{number}"), ("click", "Close", ""), ("click", "File", ""),
        ("click", "Save", ""),
    ]  # fmt: skip
    assert set(steps[4].writes[0].fields.values()) == {"{account}", "{number}"}


def test_what_cannot_be_started_says_why(homebank, tmp_path):
    def run(command, agent=None, **settings):
        with Library(tmp_path / "library", desktop_apps={"app": command}, **settings) as library:
            library.wrap(agent).run(Task("Look", "desktop://app"))

    with pytest.raises(EvoskillError, match="no-such-program could not be started"):
        run("no-such-program")
    with pytest.raises(EvoskillError, match=r"status 3\. It said: broken"):
        run("sh -c 'echo broken; exit 3'")
    with pytest.raises(InputError, match="cannot be read"):
        run("homebank 'open")
    with pytest.raises(EvoskillError, match="set DISPLAY"):
        run("homebank", headed=True)
    with pytest.raises(InputError, match="desktop_apps"):
        Library(tmp_path / "library", desktop_apps={"Two Words": "homebank"})


def test_learning_never_starts_the_live_application(homebank, tmp_path):
    sandbox, (live,) = homebank.sandbox("add-payee"), homebank.settings("")["desktop_apps"].values()
    with pytest.raises(InputError, match="needs the `command`"):
        replace(sandbox, command=None)
    with Library(tmp_path / "library") as library:
        for command in (live, "homebank ./live.xhb"):
            with pytest.raises(InputError, match="what live runs use"):
                library.learn(replace(sandbox, command=command))
        shown = Demonstrator(lambda task: [Do("click", "Manage")])
        library.wrap(shown, check=lambda *_: True).run(Task("Open the menu", URL))
        for other in (
            None,
            Sandbox(reset=pytest.fail, check=pytest.fail, base_url="http://localhost:1"),
        ):
            report = library.learn(other)
            assert (report.replays, "`command`" in report.notes[0].remedy) == (0, True)
