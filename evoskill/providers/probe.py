"""One real, cheap call to each provider that is set up, with the tool that its agent sends."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel

from evoskill.errors import EvoskillError
from evoskill.model.trajectory import Usage
from evoskill.providers import claude, openai
from evoskill.providers.failures import ModelError, NoKeyError
from evoskill.settings import Settings

_QUESTION = "This is a connection test. Use no tool, and answer with the word ready."
_MAX_TOKENS = 256
_TIMEOUT = 45


@dataclass(frozen=True)
class Probe:
    provider: str
    configured: bool
    ok: bool
    detail: str


class _Ready(BaseModel):
    ready: bool


def probe_all(settings: Settings) -> list[Probe]:
    """A provider's fault is reported, never raised."""
    brief = {"model_retries": 0, "model_timeout": min(settings.model_timeout, _TIMEOUT)}
    settings = settings.model_copy(update=brief)
    return [_probe("claude", _call_claude, settings), _probe("openai", _call_openai, settings)]


def _probe(provider: str, call: Callable[[Settings], str], settings: Settings) -> Probe:
    try:
        return Probe(provider, configured=True, ok=True, detail=call(settings))
    except EvoskillError as error:
        return Probe(provider, not isinstance(error, NoKeyError), ok=False, detail=str(error))


def _call_claude(settings: Settings) -> str:
    model = claude.Claude(settings)
    toolset = claude.toolset_for(model.model, "computer")
    tool = claude.tool_definition(toolset, (1280, 800))
    reply = model.send(
        max_tokens=_MAX_TOKENS,
        tools=[tool],
        messages=[{"role": "user", "content": _QUESTION}],
        extra_headers=claude.headers_for(toolset),
    )
    if reply.get("stop_reason") == "refusal":
        raise claude.stop_error(reply)
    usage = claude.usage_of(settings, model.model, reply)
    return f"{model.model} accepted {tool['type']} {_bill(usage)}"


def _call_openai(settings: Settings) -> str:
    model = openai.OpenAI(settings)
    try:
        reply = model.send(
            max_output_tokens=_MAX_TOKENS,
            tools=[openai.COMPUTER_TOOL],
            input=_QUESTION,
            store=False,
        )
    except ModelError as error:
        if error.status != 404 or not settings.openai_base_url:
            raise
        usage = model.ask(_Ready, system="Answer in JSON.", text=_QUESTION).usage
        return f"{model.model} can judge, but not act: it has no Responses API {_bill(usage)}"
    if (fault := openai.fault_of(reply)) and not openai.was_cut_off(reply):
        raise fault
    usage = openai.usage_of(settings, model.model, reply)
    return f"{model.model} accepted the computer tool {_bill(usage)}"


def _bill(usage: Usage) -> str:
    return f"({usage.input_tokens + usage.output_tokens} tokens, ${usage.cost:.4f})"
