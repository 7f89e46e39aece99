# ruff: noqa: F811
import json
import sys

import pytest

from evoskill import Task
from evoskill.agents import OpenAIAgent
from evoskill.errors import InputError, MissingExtraError
from tests.support import openai_server
from tests.support.model_server import Fault, locate
from tests.support.models import FORM, GREEN, ORDER, PAD, YELLOW, models, steps_of  # noqa: F401
from tests.support.openai_server import (
    answers,
    click,
    computer,
    finish,
    function,
    images,
    message,
    response,
    said,
)

member = openai_server.browser
CHECK = {"id": "check_1", "code": "sensitive_domain", "message": "This looks like a bank."}


@pytest.fixture
def openai(models):
    return models.openai


@pytest.fixture
def run(library, page):
    def run(site, toolset="computer", **hooks):
        agent = library.wrap(OpenAIAgent(toolset=toolset), **hooks)
        return agent.run(Task("Add Ada", site.url), page=page)

    return run


def fill_in(request, **more):
    screen = images(request)[-1]
    typing = {"type": "type", "text": "Ada"}
    actions = click(locate(screen, YELLOW)), typing, click(locate(screen, GREEN))
    return response(message('Aim: Name field\nExpect: "Saved."'), computer(*actions, **more))


def payloads(request):
    return [json.loads(said(item)) for item in answers(request)]


def ref(request, name):
    outputs = [item["output"] for item in request["input"] if "output" in item]
    lines = json.loads(outputs[0][0]["text"])["result"].splitlines()
    line = next(x for x in lines if f'"{name}" [' in x and not x.startswith("text "))
    return line.partition(" [")[2].partition("]")[0]


def test_a_batch_on_a_large_screen_is_scaled_recorded_and_priced(openai, library, browser, serve):
    site = serve(FORM)
    openai.play(fill_in, finish())
    options = {"viewport": {"width": 2400, "height": 1200}, "device_scale_factor": 1.5}
    with browser.new_context(**options) as context:
        result = library.wrap(OpenAIAgent()).run(Task("Add", site.url), page=context.new_page())

    assert site.writes == [("add", {"name": "Ada"})]
    assert [(s.action.intent, s.action.expect) for s in steps_of(library, result)] == [
        ("Name field", ""),
        ("", ""),
        ("", '"Saved."'),
    ]
    assert (result.usage.input_tokens, result.usage.cost) == (26_000, pytest.approx(0.018))
    assert openai.requests[0]["store"] is False
    assert "POST /api/add was answered 200" in said(answers(openai.requests[1]))


def test_every_computer_action(openai, run, serve, page):
    def path(*points):
        return {"type": "drag", "path": [{"x": x, "y": y} for x, y in points]}

    single = computer() | {"action": {"type": "move", "x": 400, "y": 200}}
    del single["actions"]
    openai.play(
        response(single),
        response(
            computer(
                click([500, 200], keys=["SHIFT"]),
                click([510, 200], button="right"),
                click([520, 200], button="wheel"),
                {"type": "double_click", "x": 530, "y": 200},
                path((600, 400), (650, 425), (700, 450)),
                path((600, 500), (650, 600), (700, 500)),
                click([60, 315]),
                {"type": "type", "text": "abc"},
                {"type": "keypress", "keys": ["CMD", "A"]},
                {"type": "type", "text": "z"},
                {"type": "scroll", "x": 800, "y": 500, "scroll_x": 0, "scroll_y": 240},
                {"type": "wait"},
                {"type": "screenshot"},
            )
        ),
        finish(),
    )
    run(serve(PAD))
    assert {
        "mousemove 0 400,200", "shift mousedown 0 500,200", "mousedown 2 510,200",
        "mousedown 1 520,200", "dblclick 0 530,200", "mouseup 0 700,450", "mousemove 0 650,600",
        "mouseup 0 700,500", "wheel 240 800,500",
    } <= set(page.evaluate("events"))  # fmt: skip
    assert page.input_value("#note") == "z"


def test_a_failure_halts_the_batch_and_gets_a_message_of_its_own(openai, run, serve):
    def batch(request):
        return response(computer(click([5000, 1]), click(locate(images(request)[0], GREEN))))

    site = serve(FORM)
    openai.play(batch, response(function("finish") | {"arguments": '{"succ'}), finish(False))
    assert (run(site).status, site.writes) == ("failed", [])
    note = said(answers(openai.requests[1]))
    assert "1. (5000, 1) is outside" in note
    assert "2. Not executed" in note
    assert "not valid JSON" in said(answers(openai.requests[2]))


def test_an_aim_is_kept_for_the_next_turn_only_if_it_came_alone(openai, run, serve, library):
    look = computer({"type": "screenshot"})
    openai.play(
        response(function("announce", aim="Stale", expect=""), look),
        response(computer(click([500, 200]))),
        response(function("announce", aim="Fresh", expect="")),
        response(computer(click([600, 200]))),
        finish(),
    )
    assert [s.action.intent for s in steps_of(library, run(serve(PAD)))] == ["", "Fresh"]


@pytest.mark.parametrize("approved", [True, False, None])
def test_a_safety_check_goes_to_a_person_before_any_action(openai, run, serve, library, approved):
    def approve(request):
        asked.append(request.summary)
        return approved

    site, asked = serve(FORM), []
    openai.play(lambda request: fill_in(request, pending_safety_checks=[CHECK]), finish())
    result = run(site, approve=None if approved is None else approve)
    assert ["looks like a bank" in summary for summary in asked] == [True] * (approved is not None)
    if approved:
        assert site.writes == [("add", {"name": "Ada"})]
        assert answers(openai.requests[1])[0]["acknowledged_safety_checks"] == [CHECK]
    else:
        assert (result.status, steps_of(library, result)) == ("needs_approval", [])
        assert len(openai.requests) == 1


def test_the_browser_toolset(openai, run, serve):
    def fill(request):
        return response(
            member("type", target=ref(request, "Item"), text="Tea"),
            member("key", keys=["BACKSPACE"]),
            member("select_option", target=ref(request, "Size"), values=["Large"]),
            member("set_checked", target=ref(request, "Gift"), checked=True),
            member("scroll", direction="down", amount=3),
            member("click", target=ref(request, "Save")),
            member("wait_for", text="Saved.", timeout_ms=8000),
            member("screenshot"),
        )

    site = serve(ORDER)
    openai.play(
        response(member("read_page", filter="interactive")),
        fill,
        response(
            member("new_tab", url=f"{site.url}help"),
            member("find", query="Ada", tab_id="tab-1"),
            member("close_tab", tab_id="tab-2"),
            member("list_tabs"),
            member("click", target="gone"),
            member("get_page_text"),
        ),
        response(member("click_at", x=1)),
        finish(),
    )
    run(site, "browser")

    assert site.writes == [("save", {"item": "Te", "size": "Large", "gift": True})]
    assert [payload["ok"] for payload in payloads(openai.requests[2])] == [True] * 8
    assert len(images(answers(openai.requests[2]))) == 1
    opened, found, _, listed, refused, halted = payloads(openai.requests[3])
    assert (len(opened["state"]["tabs"]), len(listed["state"]["tabs"])) == (2, 1)
    assert '"Ada"' in found["result"]
    assert "There is no element" in refused["error"]
    assert halted["error"] == "Not executed: an earlier browser action in this turn failed."
    assert "do not match" in payloads(openai.requests[4])[0]["error"]


def test_a_cut_off_reply_runs_nothing_and_is_asked_for_again(openai, run, serve):
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    site = serve(FORM)
    openai.play(
        lambda request: fill_in(request) | cut,
        response(message("Let me look.")),
        fill_in,
        *(response(message("Done.", phase="final_answer")) for _ in range(2)),
    )
    assert (run(site).status, len(site.writes)) == ("unverified", 1)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([Fault(429)] * 5, "rate limit"),
        ([response(message(refusal="I cannot."))], 'refused the request: "I cannot."'),
        ([response(status="incomplete")] * 3, "cut off"),
        ([response(status="failed", error={"message": "Broke."})], "Broke."),
    ],
)
def test_a_fatal_stop_is_explained_and_the_run_is_kept(
    openai, run, serve, library, turns, expected
):
    openai.play(response(computer(click([9, 9]))), *turns)
    result = run(serve(FORM))
    assert (result.status, len(steps_of(library, result))) == ("failed", 1)
    assert expected in result.reason


def test_a_missing_key_extra_or_browser_toolset_is_explained(openai, run, serve, monkeypatch):
    site = serve(FORM)
    monkeypatch.setitem(sys.modules, "openai.lib.browser", None)
    assert "needs a newer openai package" in run(site, "browser").reason
    monkeypatch.delenv("OPENAI_API_KEY")
    assert "set OPENAI_API_KEY" in run(site).reason
    with pytest.raises(InputError, match="toolset is one of"):
        OpenAIAgent(toolset="desktop")
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(MissingExtraError):
        OpenAIAgent()
