"""Claude as a ready agent, and as a toolset for a loop of your own."""

from functools import partial
from typing import Any, get_args

from evoskill.agents import claude_members as members
from evoskill.agents.toolkit.arguments import Arguments
from evoskill.agents.toolkit.conversation import converse
from evoskill.agents.toolkit.toolset import HALTED, Call, Json, OwnTools, Toolset, checked
from evoskill.errors import InputError
from evoskill.providers import claude as api
from evoskill.providers.claude_models import is_legacy_bedrock
from evoskill.providers.failures import ModelError
from evoskill.providers.images import Picture
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode

__all__ = ["ClaudeAgent", "ClaudeToolset"]

_COMPUTER_HALTED = "Not executed: an earlier computer action in this turn failed."
_WORTH_RETRYING = ("max_tokens", "server_timeout", "schema_enforcement_failed")


class ClaudeAgent:
    """`model` defaults to the setting `claude_model`; and `client` to `claude_client`."""

    def __init__(
        self,
        *,
        toolset: api.Toolset = "computer",
        model: str | None = None,
        instructions: str = "",
        client: Any = None,
    ) -> None:
        self._toolset, self._model = _known(toolset), model
        self._instructions, self._client = instructions, client

    def __call__(self, episode: Episode) -> None:
        try:
            claude = api.Claude(
                DriverAccess(episode).settings, model=self._model, client=self._client
            )
            toolset = ClaudeToolset(episode, toolset=self._toolset, model=claude.model)
            toolset.system = f"{toolset.system}\n\n{self._instructions}".strip()
            cached = api.with_breakpoint if is_legacy_bedrock(claude.model) else list
            converse(toolset, lambda sent: claude.send(**toolset.request, messages=cached(sent)))
        except ModelError as error:
            DriverAccess(episode).report_outage(error)


class ClaudeToolset(Toolset):
    """Claude's tools on one episode. `own_tools` answers calls to tools that you add yourself."""

    def __init__(
        self,
        episode: Episode,
        *,
        toolset: api.Toolset = "computer",
        model: str | None = None,
        own_tools: OwnTools | None = None,
    ) -> None:
        self._settings = DriverAccess(checked(episode)).settings
        self._model = model or self._settings.claude_model
        self._kind = kind = api.toolset_for(self._model, _known(toolset))
        super().__init__(
            episode, api.image_limit(kind), own_tools, browser=kind == "browser", in_prose=False
        )
        self.tools: list[Json] = [api.tool_definition(kind, self._controls.size)]
        """The tool definitions. Add to them before the first request, and never afterwards."""
        self.tools += [
            {"name": name, "description": function.description, "input_schema": function.schema}
            for name, function in self._extras.functions.items()
        ]

    @property
    def request(self) -> Json:
        """Every argument of `messages.create` but `messages`."""
        return {
            "model": self._model,
            "max_tokens": api.MAX_TOKENS,
            # One breakpoint serves every run; the other follows the end of this conversation.
            "system": [api.text_block(self.system) | api.CACHED],
            "extra_body": {} if is_legacy_bedrock(self._model) else dict(api.CACHED),
            "tools": self.tools,
            "extra_headers": api.headers_for(self._kind),
        }

    def respond(self, reply: Any) -> list[Json]:
        """Count the reply's cost and run its calls. Returns what to append, the reply first."""
        message = api.as_message(reply)
        self._count(api.usage_of(self._settings, self._model, message), self._model, "anthropic")
        reason, content = message.get("stop_reason"), message["content"]
        turn = [{"role": "assistant", "content": content}] if content else []
        uses_tools = any(block["type"] == "tool_use" for block in content)
        if self.done:
            return []
        if reason == "tool_use" and uses_tools:
            return [*turn, {"role": "user", "content": self._answer(content)}]
        if reason in ("pause_turn", "compaction"):
            return turn
        if reason in ("end_turn", "stop_sequence", "tool_use"):
            return ([] if uses_tools else turn) + self._remind()
        if reason in _WORTH_RETRYING:
            return self._try_again(api.stop_error(message))
        return self._fail(api.stop_error(message))

    def _answer(self, content: list[Json]) -> list[Json]:
        calls: list[Call] = []
        uses: list[tuple[Json, Call]] = []
        for block in content:
            if block["type"] == "text":
                calls += self._announcements_in(block["text"])
            elif block["type"] == "tool_use":
                calls.append(self._call(block))
                uses.append((block, calls[-1]))
        self._run(calls)
        answer = [_result(block, call) for block, call in uses]
        answer += map(api.text_block, self._new_hints())
        if self._controls.unseen and self._kind != "browser" and not self.done:
            answer.append(api.image_block(self._controls.screenshot()))  # saves asking for one
        return answer

    def _call(self, block: Json) -> Call:
        family, name, given = block.get("toolset_name"), block["name"], block.get("input")
        if self._kind in api.LEGACY and name == "computer":
            name = str(given.get("action")) if isinstance(given, dict) else ""
        elif family != self._kind:  # a member's name is not reserved: a tool may share it
            return self._function(f"{family}.{name}" if family else name, given)
        halted = HALTED if self._kind == "browser" else _COMPUTER_HALTED
        run = partial(self._member, name, given)
        return Call(run, "other" if name in members.PASSIVE else "input", halted)

    def _member(self, name: str, given: object) -> list[Json]:
        if self._kind != "browser":
            return [_block(members.computer(self._controls, name, Arguments(given)))]
        outcome = members.browser(self._controls, name, Arguments(given))
        tabs = self._controls.tabs
        state: Json = {"type": "browser_state", "tabs": tabs.inventory("tab_id")}
        if name == "new_tab":
            state["state_changes"] = [{"type": "tab_opened", "tab_id": tabs.open[tabs.active].id}]
        return [state] if name in members.TAB_MEMBERS else [_block(outcome), state]

    def _user_message(self, text: str, picture: Picture | None = None) -> Json:
        return {"role": "user", "content": [_block(part) for part in (text, picture) if part]}


def _block(part: str | Picture) -> Json:
    return api.text_block(part) if isinstance(part, str) else api.image_block(part)


def _result(use: Json, call: Call) -> Json:
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": call.error or call.result}
    if use.get("toolset_name"):
        result["toolset_name"] = use["toolset_name"]
    return result | ({"is_error": True} if call.error else {})


def _known(toolset: api.Toolset) -> api.Toolset:
    if toolset not in get_args(api.Toolset):
        raise InputError(f"toolset is one of {', '.join(get_args(api.Toolset))}, not {toolset!r}")
    return toolset
