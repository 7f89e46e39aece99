"""A scripted model for the proposer. Like a real one, it knows only what its request says."""

import json

from tests.support import claude_server, openai_server


def record_of(request):
    return json.loads(openai_server.said(request["messages"][-1]))


def element(record, name):
    """The id of the control of that name, on the earliest screen that has one."""
    runs = [record["failed_run"], record.get("latest_replay", {"screens": []})]
    found = (e for run in runs for s in run["screens"] for e in s.get("elements", []))
    return next(e["id"] for e in found if e.get("name") == name and e["role"] != "text")


def step(do, element="", value="", row_of="", column=""):
    return {"do": do, "element": element, "value": value, "row_of": row_of, "column": column}


def skill(when, at, *steps, cause="missing step"):
    return {"when": when, "step": at, "cause": cause, "steps": list(steps)}


def draft(*skills):
    return {"skills": list(skills)}


def finding(at, cause="missing step"):
    return {"evidence": "PROSE", "step": at, "cause": cause}


SOUND = {"concerns": "", "sound": True}


def script(server, *answers):
    """Each answer is an object, raw text, or a function of the record that gives one."""

    def turn(answer):
        def play(request):
            said = answer(record_of(request)) if callable(answer) else answer
            said = said if isinstance(said, str) else json.dumps(said)
            if isinstance(server, claude_server.ClaudeServer):
                return claude_server.reply(claude_server.text(said))
            return openai_server.completion(said)

        return play

    server.play(*map(turn, answers))
