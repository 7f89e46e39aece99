"""OpenAI's browser toolset. The SDK defines and validates the calls; this is its driver."""

import json
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace

from evoskill.agents.toolkit.arguments import Arguments, ToolFailure
from evoskill.agents.toolkit.controls import NOTCH, Controls, toward, web_address
from evoskill.agents.toolkit.outline import matches, outline, page_text
from evoskill.agents.toolkit.toolset import Json
from evoskill.model.text import quote
from evoskill.providers.failures import old_sdk
from evoskill.providers.images import Picture
from evoskill.providers.openai import load_sdk

PASSIVE = ("read_page", "get_page_text", "find", "screenshot", "zoom", "list_tabs", "wait_for")
_INPUTS = (
    "navigate", "click", "click_at", "type", "key", "hold_keys", "scroll", "scroll_to", "hover",
    "hover_at", "drag_path", "select_option", "set_checked", "new_tab", "switch_tab", "close_tab",
)  # fmt: skip
_MAX_NOTCHES = 20  # the unit of a scroll is left open: a larger amount can only mean pixels


def image_part(picture: Picture) -> Json:
    return {"type": "input_image", "image_url": picture.url, "detail": "original"}


class Browser:
    def __init__(self, controls: Controls) -> None:
        self._controls, self._sdk = controls, load_sdk()
        try:
            self._library = import_module("openai.lib.browser")
        except ImportError:
            raise old_sdk(self._sdk, "OpenAI's browser toolset", "3.76") from None
        members = (*PASSIVE, *_INPUTS)
        driver = SimpleNamespace(state=self._state, **{m: self._handler(m) for m in members})
        # The episode's guards decide, and they see the page, which these hooks do not.
        self._toolset = self._library.BrowserToolset(
            driver, members=members, confirm=lambda _: True, url_policy=lambda *_: True
        )
        self.tools: list[Json] = self._toolset.tools
        self._crash: Exception | None = None

    def execute(self, item: Json) -> list[Json]:
        call = self._sdk.types.responses.ResponseFunctionToolCall.construct(**item)
        output: list[Json] = self._toolset.execute(call)["output"]
        if self._crash:
            raise self._crash
        if error := json.loads(output[0]["text"]).get("error"):
            raise ToolFailure(error)
        return output

    def _state(self) -> Json:
        return {"tabs": self._controls.tabs.inventory("id")}

    def _handler(self, member: str) -> Callable[[Json], str | Json]:
        def handle(arguments: Json) -> str | Json:
            try:
                outcome = _perform(self._controls, member, Arguments(arguments))
            except ToolFailure as failure:
                raise self._library.BrowserError(str(failure)) from None
            except Exception as error:  # the SDK would hide it, and let the model carry on
                self._crash = error
                raise
            return outcome if isinstance(outcome, str) else image_part(outcome)

        return handle


def _perform(controls: Controls, member: str, given: Arguments) -> str | Picture:
    if "tab_id" in given and member != "close_tab":
        controls.switch_to(given.text("tab_id"))
    held = given.items("keys", [])
    match member:
        case "read_page":
            return outline(controls.look(), only=given.text("filter"))
        case "get_page_text":
            return page_text(controls.look())
        case "find":
            return matches(controls.look(), given.text("query"))
        case "screenshot":
            return controls.screenshot()
        case "zoom":
            return controls.zoom(given.numbers("region", 4))
        case "wait_for":
            return _wait_for(controls, given.text("text"), given.number("timeout_ms") / 1000)
        case "navigate":
            return controls.go(given.text("url"))
        case "click":
            return controls.click(given.text("target"))
        case "click_at":
            count = int(given.number("click_count"))
            return controls.click(given.point, given.text("button"), count, held)
        case "type" if "target" in given:
            return controls.set_value(given.text("target"), given.text("text"))
        case "type":
            return controls.act("type", text=given.text("text"))
        case "key" | "hold_keys":
            return controls.press(held, hold=given.number("duration_ms", 0) / 1000)
        case "scroll":
            amount = given.number("amount")
            pixels = amount * NOTCH if amount <= _MAX_NOTCHES else amount
            return controls.scroll(None, toward(given.text("direction"), pixels))
        case "hover" | "scroll_to":  # aiming at an element brings it into view
            return controls.act("hover", given.text("target"))
        case "hover_at":
            return controls.act("hover", given.point)
        case "drag_path":
            return controls.drag([Arguments(point).point for point in given.items("path")], held)
        case "select_option":
            return controls.set_value(given.text("target"), "\n".join(given.items("values")))
        case "set_checked":
            return controls.set_value(given.text("target"), given.flag("checked"))
        case "new_tab":
            url = web_address(given.text("url")) if "url" in given else None
            return controls.act("new_tab", url=url)
        case "close_tab":
            return controls.close(given.text("tab_id"))
    return "done"  # switch_tab, which naming the tab has seen to


def _wait_for(controls: Controls, text: str, seconds: float) -> str:
    # A few growing waits: each is a step, and many idle steps would end the run.
    for share in (0, 1 / 8, 1 / 8, 1 / 4, 1 / 2):
        if share:
            controls.wait(seconds * share)
        if controls.shows(text):
            return f"{quote(text)} is on the page."
    raise ToolFailure(f"{quote(text)} did not appear within {seconds:g} s.")
