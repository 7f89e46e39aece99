# ruff: noqa: F811
import json

import anthropic
import pytest

from evoskill import Library, Task
from evoskill.agents import ClaudeAgent
from evoskill.agents.claude import ClaudeToolset
from evoskill.errors import InputError
from tests.support import claude_server
from tests.support.claude_server import (
    HALT,
    computer,
    finish,
    images,
    reply,
    results,
    said,
    text,
    tool,
)
from tests.support.model_server import KEY, Fault, locate
from tests.support.models import FORM, GREEN, ORDER, PAD, YELLOW, models, steps_of  # noqa: F401

member = claude_server.browser


@pytest.fixture
def claude(models):
    return models.claude


@pytest.fixture
def run(library, page):
    def run(site, agent=None, **task):
        return library.wrap(agent or ClaudeAgent()).run(
            Task("Add Ada", site.url, **task), page=page
        )

    return run


def fill_in(request, call=computer, name="Ada"):
    screen = images(request)[-1]
    return reply(
        tool("announce", aim="Name field", expect="it holds the name"),
        call("left_click", coordinate=locate(screen, YELLOW)),
        call("type", text=name),
        text('Aim: Save\nExpect: "Saved."'),
        call("left_click", coordinate=locate(screen, GREEN)),
    )


def older(action, **arguments):
    return tool("computer", action=action, **arguments)


def ref(request, name):
    page = next(said(m) for m in reversed(request["messages"]) if f'"{name}" [' in said(m))
    line = next(x for x in page.splitlines() if f'"{name}" [' in x and not x.startswith("text "))
    return {"type": "ref", "ref": line.partition(" [")[2].partition("]")[0]}


def test_a_batch_is_recorded_with_aims_predictions_and_cost(claude, run, serve, library):
    site = serve(FORM)
    outputs = [{"name": "heading", "value": "New supplier"}]
    claude.play(fill_in, finish(reason="It was saved.", outputs=outputs))
    result = run(site, ClaudeAgent(instructions="Names are never abbreviated."))

    assert site.writes == [("add", {"name": "Ada"})]
    assert (result.status, result.outputs) == ("unverified", {"heading": "New supplier"})
    assert "It was saved." in result.reason
    assert [(s.action.intent, s.action.expect) for s in steps_of(library, result)] == [
        ("Name field", ""),
        ("", "it holds the name"),
        ("Save", '"Saved."'),
    ]
    assert (result.usage.input_tokens, result.usage.cost) == (26_000, pytest.approx(0.018))
    first, second = claude.requests
    assert first["cache_control"] == first["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert said(first["system"]).endswith("Names are never abbreviated.")
    assert "POST /api/add was answered 200" in said(results(second)[-1])
    assert second["messages"][-1]["content"][-1]["type"] == "image"


@pytest.mark.parametrize(
    ("model", "call", "tool_type"),
    [
        ("claude-sonnet-5-6", computer, "computer_toolset_20260801"),
        ("claude-sonnet-4-6", older, "computer_20251124"),
    ],
)
def test_a_large_dense_screen_is_scaled_both_ways(
    claude, library, browser, serve, model, call, tool_type
):
    def zoom(request):
        x, y = locate(images(request)[-1], GREEN)
        return reply(call("zoom", region=[x - 100, y - 50, x + 100, y + 50]))

    site = serve(FORM)
    claude.play(zoom, lambda r: fill_in(r["messages"][0], call), finish())
    options = {"viewport": {"width": 2800, "height": 1200}, "device_scale_factor": 1.5}
    with browser.new_context(**options) as context:
        library.wrap(ClaudeAgent(model=model)).run(Task("Add", site.url), page=context.new_page())

    assert site.writes == [("add", {"name": "Ada"})]
    definition, (screen, zoomed) = claude.requests[0]["tools"][0], images(claude.requests[1])
    assert definition["type"] == tool_type
    assert definition.get("display_width_px", screen.width) == screen.width <= 2000
    assert zoomed.width > 1000
    assert locate(zoomed, GREEN) == pytest.approx([zoomed.width / 2, zoomed.height / 2], rel=0.1)


def test_every_computer_member(claude, run, serve, page):
    claude.play(
        reply(
            computer("mouse_move", coordinate=[500, 200]),
            computer("cursor_position"),
            computer("left_click", text="ctrl+shift"),
            computer("right_click", coordinate=[510, 200]),
            computer("middle_click", coordinate=[520, 200]),
            computer("double_click", coordinate=[530, 200]),
            computer("triple_click", coordinate=[540, 200]),
            computer("left_click_drag", start_coordinate=[600, 400], coordinate=[700, 450]),
            computer("left_mouse_down"),
            computer("mouse_move", coordinate=[710, 460]),
            computer("left_mouse_up"),
            computer("left_click", coordinate=[60, 315]),
            computer("type", text="abcd"),
            computer("key", text="BackSpace", repeat=2),
            computer("hold_key", text="shift+x", duration=0),
            computer("scroll", coordinate=[800, 500], scroll_direction="down", scroll_amount=2),
            computer("wait", duration=0),
            computer("zoom", region=[0, 0, 200, 100]),
            computer("screenshot"),
        ),
        finish(),
    )
    run(serve(PAD))
    answers = results(claude.requests[1])
    assert [said(a) for a in answers if a.get("is_error")] == []
    assert said(answers[1]) == "X=500,Y=200"
    assert {
        "ctrl shift mousedown 0 500,200", "mousedown 2 510,200", "mousedown 1 520,200",
        "dblclick 0 530,200", "mousedown 0 540,200 triple", "mousedown 0 600,400",
        "mouseup 0 700,450", "mousedown 0 700,450", "mouseup 0 710,460", "wheel 200 800,500",
    } <= set(page.evaluate("events"))  # fmt: skip
    assert page.input_value("#note") == "abX"
    assert len(images(claude.requests[1])) == 3


def test_a_failure_halts_the_batch_and_its_claim(claude, run, serve):
    def batch(request):
        save = computer("left_click", coordinate=locate(images(request)[0], GREEN))
        claim = tool("finish", success=True, reason="Done.")
        return reply(computer("left_click", coordinate=[5000, 10]), save, claim)

    bad = [
        computer("left_click", coordinate="here"),
        computer("key", text="Hyperspace"),
        computer("key", text="a", repeat=0),
        computer("zoom", region=[50, 50, 10, 10]),
        computer("teleport"),
        tool("screenshot"),
        tool("finish", success="yes"),
        tool("open_address", url="about:blank"),
        tool("attach_file", path="notes.txt", x=1, y=1),
    ]
    site = serve(FORM)
    claude.play(batch, *map(reply, bad), finish(False, "I could not."))
    result = run(site)
    outside, halted, claim = results(claude.requests[1])
    assert "outside the 1280x" in said(outside)
    assert (said(halted), claim["is_error"]) == (HALT["computer"], True)
    assert all(results(request)[0]["is_error"] for request in claude.requests[2:])
    assert (site.writes, result.status) == ([], "failed")


def test_the_browser_toolset(claude, run, serve):
    def fill(request):
        return reply(
            member("form_input", target=ref(request, "Item"), value=12.0),
            member("form_input", target=ref(request, "Size"), value="large"),
            member("form_input", target=ref(request, "Gift"), value=True),
            member("find", query="the save button"),
            member("get_page_text"),
        )

    def save(request):
        button = ref(request, "Save")
        return reply(member("scroll_to", target=button), member("left_click", target=button))

    site = serve(ORDER)
    claude.play(
        reply(member("read_page")),
        fill,
        save,
        lambda request: reply(member("left_click", target=ref(request, "Help"))),
        reply(
            member("new_tab"),
            member("navigate", url=f"{site.url}help"),
            member("close_tab", tab_id="tab-2"),
            member("get_page_text", tab_id="tab-1"),
            member("switch_tab", tab_id="tab-3"),
            member("list_tabs"),
            member("javascript_exec", text="1"),
            member("screenshot"),
        ),
        finish(),
    )
    run(site, ClaudeAgent(toolset="browser"))

    assert site.writes == [("save", {"item": "12", "size": "Large", "gift": True})]
    _, read, filled, _, popped, tabs = claude.requests
    assert '"Save"' not in said(results(read)[0])
    assert said(results(filled)[3]).startswith('button "Save"')
    assert "Ada | 12.50" in said(results(filled)[4])
    assert [t["active"] for t in results(popped)[0]["content"][-1]["tabs"]] == [False, True]
    *_, first_tab, _, listed, script, halted = results(tabs)
    assert "Ada | 12.50" in said(first_tab)
    inventory = listed["content"][0]["tabs"]
    assert [(t["tab_id"], t["active"]) for t in inventory] == [("tab-1", False), ("tab-3", True)]
    assert (said(script), said(halted)) == ('"javascript_exec" is not available.', HALT["browser"])


def test_what_a_screenshot_cannot_show_has_tools(claude, library, page, serve, tmp_path):
    (file := tmp_path / "list.csv").write_text("Ada")
    at = "style='position: fixed; left: 0; margin: 0; top: {}px'".format
    site = serve({"/": "<h1>Home</h1>", "/form": f"""
        <select aria-label=Size id=size {at(100)}><option>Small<option>Large</select>
        <input type=file aria-label=List id=list {at(200)}>
        <button {at(300)} onclick="post('save', [$('#size').value, $('#list').files[0].name,
          prompt('Code?')])">Save</button>"""})  # fmt: skip
    claude.play(
        reply(tool("open_address", url=f"{site.url}form"), tool("ask_person", question="Code?")),
        reply(tool("attach_file", path=str(tmp_path / "other.csv"), x=20, y=210)),
        reply(
            tool("choose_option", x=20, y=110, option="Large"),
            tool("attach_file", path=str(file), x=20, y=210),
            tool("announce", aim="Save", expect="", dialog="accept", dialog_text="4711"),
            computer("left_click", coordinate=[20, 310]),
        ),
        finish(),
    )
    agent = library.wrap(ClaudeAgent(), help=lambda request: "4711")
    agent.run(Task("Send the list", site.url, {"list": str(file)}), page=page)
    assert "4711" in said(results(claude.requests[1])[1])
    assert "not one of the files" in said(results(claude.requests[2])[0])
    assert site.writes == [("save", ["Large", "list.csv", "4711"])]


def test_a_secret_reaches_the_page_but_never_the_model(claude, run, serve):
    site = serve(FORM)
    claude.play(lambda request: fill_in(request, name="⟦pin⟧"), finish())
    run(site, secrets={"pin": "hunter-4711"})
    assert site.writes == [("add", {"name": "hunter-4711"})]
    assert "hunter-4711" not in json.dumps(claude.requests)


def test_an_irreversible_click_waits_for_approval(claude, run, serve):
    site = serve({"/": FORM["/"].replace("Save", "Delete")})
    claude.play(fill_in)
    assert (run(site).status, site.writes) == ("needs_approval", [])


def test_recoverable_stops_carry_on_and_run_nothing(claude, run, serve):
    def cut_off(stop):
        return lambda request: fill_in(request, name="Ad") | {"stop_reason": stop}

    site = serve(FORM)
    claude.play(
        cut_off("max_tokens"),
        cut_off("schema_enforcement_failed"),
        reply(text("One moment."), stop="pause_turn"),
        fill_in,
        cut_off("server_timeout"),
        reply(text("All done.")),
        reply(text("Really."), stop="stop_sequence"),
    )
    result = run(site)
    assert (site.writes, result.status) == ([("add", {"name": "Ada"})], "unverified")
    assert claude.requests[3]["messages"][-1]["role"] == "assistant"
    assert "call `finish`" in said(claude.requests[-1]["messages"][-1])


@pytest.mark.parametrize(
    ("turns", "message"),
    [
        ([Fault(429)] * 5, "rate limit"),
        ([reply(stop="refusal", stop_details={"category": "cyber"})], "refused the request"),
        ([reply(stop="max_tokens")] * 3, "cut off at its token limit"),
        ([reply(stop="model_context_window_exceeded")], "context window is full"),
        ([reply(stop="something_new")], "unexpected reason: something_new"),
    ],
)
def test_a_fatal_stop_is_explained_and_the_run_is_kept(claude, run, serve, library, turns, message):
    claude.play(reply(computer("mouse_move", coordinate=[9, 9])), *turns)
    result = run(serve(FORM))
    kept = library._store.runs.get(result.run_id)
    assert (result.status, len(kept.steps)) == ("failed", 1)
    assert message in result.reason
    assert message in kept.outage
    assert result.usage.cost > 0


def test_a_missing_key_and_an_old_sdk_are_explained(claude, run, serve, monkeypatch):
    site = serve(FORM)
    monkeypatch.delattr(anthropic.types, "ComputerToolset20260801Param")
    assert "needs a newer anthropic package" in run(site).reason
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "set ANTHROPIC_API_KEY" in run(site).reason
    assert claude.requests == []


def test_the_cost_cap_stops_the_run_before_it_acts(claude, page, serve):
    site = serve(FORM)
    claude.play(reply(computer("screenshot")), fill_in)
    with Library("capped", max_cost=0.015, claude_model="claude-sonnet-5-5") as library:
        result = library.wrap(ClaudeAgent()).run(Task("Add Ada", site.url), page=page)
    assert "cost cap" in result.reason
    assert (site.writes, claude.requests[0]["model"]) == ([], "claude-sonnet-5-5")


def test_a_model_that_never_acts_is_stopped(claude, run, serve):
    claude.model = lambda request: reply(computer("cursor_position"))
    assert "without acting" in run(serve(FORM)).reason


def test_a_long_conversation_starts_afresh_knowing_its_writes(claude, run, serve):
    huge = {"usage": {"input_tokens": 170_000, "output_tokens": 1}}
    claude.play(lambda request: fill_in(request) | huge, finish())
    run(serve(FORM))
    [opening] = claude.requests[1]["messages"]
    assert "POST /api/add was answered 200 (accepted)" in said(opening)


def test_the_toolset_in_a_loop_with_a_tool_of_its_own(claude, run, serve):
    def agent(episode):
        client = anthropic.Anthropic()
        toolset = ClaudeToolset(episode, own_tools={"type": lambda given: given["of"].upper()})
        toolset.tools.append({"name": "type", "input_schema": {"type": "object"}})
        messages = toolset.opening()
        while not toolset.done:
            messages += toolset.respond(
                client.messages.create(**toolset.request, messages=messages)
            )

    site = serve(FORM)
    claude.play(
        reply(tool("type", of="ada")),
        lambda request: fill_in(request, name=said(results(request)[0])),
        finish(),
    )
    run(site, agent)
    assert site.writes == [("add", {"name": "ADA"})]


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="toolset is one of computer, browser"):
        ClaudeAgent(toolset="desktop")
    with pytest.raises(InputError, match="needs the Episode"):
        ClaudeToolset(object())


def bedrock(server):
    return anthropic.AnthropicBedrock(api_key=KEY, aws_region="eu-west-1", base_url=server.url)


def test_an_older_model_on_bedrock_gets_its_tool_and_a_cache_that_it_accepts(claude, run, serve):
    site = serve(FORM)
    claude.play(lambda request: fill_in(request, older), finish())
    model = "eu.anthropic.claude-haiku-4-5-20251001-v1:0"
    result = run(site, ClaudeAgent(model=model, client=bedrock(claude)))

    assert site.writes == [("add", {"name": "Ada"})]
    assert result.usage.cost == pytest.approx(0.011)
    for request in claude.requests:
        assert request["tools"][0]["type"] == "computer_20250124"
        assert "cache_control" in request["messages"][-1]["content"][-1]


def test_a_run_that_a_guessed_price_stops_says_so(claude, run, serve):
    site = serve(FORM)
    claude.play(lambda request: fill_in(request) | {"usage": {"input_tokens": 600_000}})
    result = run(site, ClaudeAgent(model="claude-haiku-9"))

    assert (result.status, site.writes) == ("failed", [])
    assert "(max_cost). No price is known for claude-haiku-9" in result.reason
