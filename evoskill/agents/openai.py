"""An OpenAI model as a ready agent, and as a toolset for a loop of your own."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, get_args

from evoskill.agents import openai_browser, openai_computer
from evoskill.agents.toolkit.conversation import converse
from evoskill.agents.toolkit.toolset import Call, Json, OwnTools, Toolset, checked, prompt
from evoskill.errors import InputError
from evoskill.model.text import quote
from evoskill.providers import openai as api
from evoskill.providers.failures import ModelError
from evoskill.providers.images import Picture
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode

__all__ = ["OpenAIAgent", "OpenAIToolset"]

_Kind = Literal["computer", "browser"]
_BROWSER_HALTED = "Not executed: an earlier browser action in this turn failed."


class OpenAIAgent:
    """`model` defaults to the setting `openai_model`; `client` is an `openai.OpenAI`."""

    def __init__(
        self,
        *,
        toolset: _Kind = "computer",
        model: str | None = None,
        instructions: str = "",
        client: Any = None,
    ) -> None:
        api.load_sdk()
        self._toolset, self._model = _known(toolset), model
        self._instructions, self._client = instructions, client

    def __call__(self, episode: Episode) -> None:
        try:
            openai = api.OpenAI(
                DriverAccess(episode).settings, model=self._model, client=self._client
            )
            toolset = OpenAIToolset(episode, toolset=self._toolset, model=openai.model)
            toolset.system = f"{toolset.system}\n\n{self._instructions}".strip()
            converse(toolset, lambda history: openai.send(**toolset.request, input=history))
        except ModelError as error:
            DriverAccess(episode).report_outage(error)


class OpenAIToolset(Toolset):
    """OpenAI's tools on one episode. `own_tools` answers calls to tools that you add yourself."""

    def __init__(
        self,
        episode: Episode,
        *,
        toolset: _Kind = "computer",
        model: str | None = None,
        own_tools: OwnTools | None = None,
    ) -> None:
        self._settings = DriverAccess(checked(episode)).settings
        self._model = model or self._settings.openai_model
        browser = _known(toolset) == "browser"
        # A computer call may come alone in its turn, with no room for a call to `announce`.
        super().__init__(episode, api.IMAGE_LIMIT, own_tools, browser=browser, in_prose=not browser)
        self._browser = openai_browser.Browser(self._controls) if browser else None
        native = self._browser.tools if self._browser else [api.COMPUTER_TOOL]
        self._members = {tool.get("name") for tool in native}
        self.tools: list[Json] = native + [
            {
                "type": "function",
                "name": name,
                "description": function.description,
                "parameters": function.schema,
                "strict": False,
            }
            for name, function in self._extras.functions.items()
        ]
        """The tool definitions. Add to them before the first request."""

    @property
    def request(self) -> Json:
        """Every argument of `responses.create` but `input`."""
        return {
            "model": self._model,
            "instructions": self.system,
            "tools": self.tools,
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }

    def respond(self, reply: Any) -> list[Json]:
        """Count the reply's cost and run its calls. Returns what to append, the reply first."""
        response = api.as_response(reply)
        self._count(api.usage_of(self._settings, self._model, response), self._model, "openai")
        if self.done:
            return []
        if fault := api.fault_of(response):
            return self._try_again(fault) if api.was_cut_off(response) else self._fail(fault)
        items = [
            {key: value for key, value in item.items() if key != "created_by"}
            for item in response["output"]
        ]
        asked = [item for item in items if item["type"] in ("computer_call", "function_call")]
        if any(item.get("status") not in (None, "completed") for item in asked):
            return self._try_again(ModelError("OpenAI's reply was cut off within a call."))
        checks = [check for item in asked for check in item.get("pending_safety_checks") or []]
        if not all(map(self._confirm, checks)):
            self._over = True
            return []
        if asked:
            return items + self._answer(items)
        if items and items[-1].get("phase") == "commentary":  # it has more to say
            self._run(self._announcements_in(_text(items[-1])))
            return items
        return items + self._remind()

    def _answer(self, items: list[Json]) -> list[Json]:
        calls: list[Call] = []
        actions: list[Call] = []
        outputs: list[Callable[[], Json]] = []
        for item in items:
            if item["type"] == "message":
                calls += self._announcements_in(_text(item))
            elif item["type"] == "function_call":
                calls.append(self._call(item))
                outputs.append(partial(_function_output, item, calls[-1]))
            elif item["type"] == "computer_call":
                batch = self._batch(item)
                calls += batch
                actions += batch
                outputs.append(partial(self._computer_output, item))
        self._run(calls)
        answer = [output() for output in outputs]
        # A computer call's output has room for a picture alone.
        results = [call.error or call.result for call in actions]
        notes = [prompt("results", results=results)] if results else []
        notes += self._new_hints()
        return answer + ([self._user_message("\n\n".join(notes))] if notes else [])

    def _call(self, item: Json) -> Call:
        if self._browser is None or item["name"] not in self._members:
            return self._function(item["name"], item.get("arguments"))
        passive = item["name"].removeprefix("browser_") in openai_browser.PASSIVE
        run = partial(self._browser.execute, item)
        return Call(run, "other" if passive else "input", _BROWSER_HALTED)

    def _batch(self, item: Json) -> list[Call]:
        return [
            Call(
                partial(openai_computer.perform, self._controls, action),
                "other" if action.get("type") in openai_computer.PASSIVE else "input",
            )
            for action in item.get("actions") or [item.get("action") or {}]
        ]

    def _confirm(self, check: Json) -> bool:
        code, message = quote(check.get("code") or ""), quote(check.get("message") or "", 400)
        return self._episode.confirm(f"Go on despite OpenAI's safety check {code}: {message}")

    def _computer_output(self, item: Json) -> Json:
        screenshot = {"type": "computer_screenshot", "image_url": self._controls.screenshot().url}
        output = {"type": "computer_call_output", "call_id": item["call_id"], "output": screenshot}
        approved = item.get("pending_safety_checks")
        return output | ({"acknowledged_safety_checks": approved} if approved else {})

    def _user_message(self, text: str, picture: Picture | None = None) -> Json:
        images = [openai_browser.image_part(picture)] if picture else []
        return {"role": "user", "content": [{"type": "input_text", "text": text}, *images]}


def _text(message: Json) -> str:
    return "\n".join(part.get("text") or "" for part in message.get("content") or [])


def _function_output(item: Json, call: Call) -> Json:
    failure = call.error and json.dumps({"ok": False, "error": call.error}, ensure_ascii=False)
    output = failure or call.result
    return {"type": "function_call_output", "call_id": item["call_id"], "output": output}


def _known(toolset: _Kind) -> _Kind:
    if toolset not in get_args(_Kind):
        raise InputError(f"toolset is one of {', '.join(get_args(_Kind))}, not {toolset!r}")
    return toolset
