# ruff: noqa: F811
"""Claude and OpenAI, each played by a model that takes Import for the way to add a supplier."""

import re
import runpy
import sys
from pathlib import Path

import pytest

from evoskill import Library, Sandbox, Task
from evoskill.agents import ClaudeAgent, OpenAIAgent
from tests.support import claude_server as claude
from tests.support import openai_server as openai
from tests.support.model_server import locate
from tests.support.models import FORM, GREEN, RED, SUPPLIERS, YELLOW, models  # noqa: F401

EXAMPLES = Path(__file__).parents[2] / "examples"


class Claude:
    agent, wire, history = ClaudeAgent, claude, "messages"

    def click(self, point, aim):
        announce = claude.tool("announce", aim=aim, expect="the screen changes")
        return [announce, claude.computer("left_click", coordinate=point)]

    def type(self, text):
        return [claude.computer("type", text=text)]

    def call(self, name, /, **arguments):
        return [claude.tool(name, **arguments)]

    def turn(self, blocks):
        return claude.reply(*blocks)


class OpenAI:
    agent, wire, history = OpenAIAgent, openai, "input"

    def click(self, point, aim):
        announce = openai.message(f"Aim: {aim}\nExpect: the screen changes")
        return [announce, openai.computer(openai.click(point))]

    def type(self, text):
        return [openai.computer({"type": "type", "text": text})]

    def call(self, name, /, **arguments):
        return [openai.function(name, **arguments)]

    def turn(self, items):
        return openai.response(*items)


PLAYERS = {"claude": Claude(), "openai": OpenAI()}


def hasty(player):
    def model(request):
        told, screen = player.wire.said(request[player.history]), player.wire.images(request)[-1]
        if "POST /api/" in told:
            return player.wire.finish()
        if importing := locate(screen, RED):
            return player.turn(player.click(importing, "New supplier"))
        return player.turn(
            player.click(locate(screen, YELLOW), "Name")
            + player.type(re.search("Task: Add the supplier (.+)", told)[1])
            + player.click(locate(screen, GREEN), "Save")
        )

    return model


@pytest.mark.parametrize("provider", PLAYERS)
@pytest.mark.long
def test_a_failure_becomes_a_replay_a_hint_and_a_tool(models, page, serve, provider):
    def add(name):
        return Task(f"Add the supplier {name}", site.url, {"name": name})

    def check(task, page):
        return site.writes == [("add", {"name": task.params["name"]})]

    player, server = PLAYERS[provider], getattr(models, provider)
    home = '<h1>Home</h1><a href=/ style="position: fixed; left: 0; top: 200px">Suppliers</a>'
    site = serve(SUPPLIERS | {"/home": home})
    server.model = hasty(player)
    with Library("library", gate_repeats=1) as library:
        agent = library.wrap(player.agent(), check=check)
        assert agent.run(add("Ada Park"), page=page).status == "failed"
        assert site.writes == [("import", {"name": "Ada Park"})]

        sandbox = Sandbox(reset=site.reset, check=check, tasks=[add("Ada Park"), add("Bo Lind")])
        report = library.learn(sandbox, agent=player.agent(), approve=lambda request: True)
        assert {skill.kind for skill in report.admitted} == {"atomic", "composite"}, report
        assert report.cost > 0

        site.reset()
        calls = len(server.requests)
        replay = agent.run(add("Cy Moreau"), page=page)
        assert (replay.status, replay.agent_calls, len(server.requests)) == ("success", 0, calls)
        assert site.writes == [("add", {"name": "Cy Moreau"})]

        def use_skill(request):
            names = [t["name"] for t in request["tools"] if t.get("name", "").startswith("skill_")]
            assert names == ["skill_add-supplier", "skill_go-to-new-supplier"]
            return player.turn(player.call(names[0], name="Di Okoro"))

        site.reset()
        server.play(
            player.turn(player.click([20, 208], "Suppliers")), use_skill, player.wire.finish()
        )
        larger = Task(
            "Go to the list, add the supplier Di Okoro and report back", f"{site.url}home"
        )
        library.wrap(player.agent()).run(larger, page=page)
        assert site.writes == [("add", {"name": "Di Okoro"})]
        after_click = server.requests[-2][player.history][-1]
        assert "Lessons from earlier runs" in player.wire.said(after_click)


@pytest.mark.parametrize(
    "example", sorted(path.name for name in PLAYERS for path in EXAMPLES.glob(f"{name}_*.py"))
)
def test_the_example_runs(models, serve, monkeypatch, capsys, example):
    site, provider = serve(FORM), example.partition("_")[0]
    getattr(models, provider).model = hasty(PLAYERS[provider])
    monkeypatch.setattr(sys, "argv", [example, site.url, "Add the supplier Ada Park"])
    monkeypatch.setattr("builtins.input", lambda question: "y")
    runpy.run_path(str(EXAMPLES / example), run_name="__main__")
    printed = capsys.readouterr().out
    assert site.writes == [("add", {"name": "Ada Park"})]
    assert "unverified for $0.02" in printed
    assert ("active: " in printed) == example.endswith("_agent.py")
