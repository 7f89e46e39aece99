"""The Messages API. Newer fields go in `extra_body`, which every version of the SDK passes on."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Literal

from evoskill.model.trajectory import Usage
from evoskill.providers.claude_models import family_and_version
from evoskill.providers.clients import given_client
from evoskill.providers.failures import ModelError, NoKeyError, explained, old_sdk, refusal
from evoskill.providers.images import ImageLimit, Picture, Size, fitted
from evoskill.providers.language_model import Answer, Shape, parsed
from evoskill.providers.prices import priced
from evoskill.settings import Settings
from evoskill.tracing.model_calls import model_call

Toolset = Literal["computer", "browser", "computer_20251124", "computer_20250124"]
LEGACY = {
    "computer_20251124": "computer-use-2025-11-24",
    "computer_20250124": "computer-use-2025-01-24",
}
"""The computer tools from before toolsets, each with its beta."""
CACHED = {"cache_control": {"type": "ephemeral"}}
MAX_TOKENS = 16_000
_CLOUDS = {"bedrock": "AnthropicBedrock", "vertex": "AnthropicVertex"}
_UNFINISHED = {
    "max_tokens": "Claude's reply was cut off at its token limit.",
    "server_timeout": "Claude's reply was cut off by a timeout at the server.",
    "schema_enforcement_failed": "Claude's reply did not match the schema that it was given.",
    "model_context_window_exceeded": "Claude's reply was cut off: its context window is full.",
}


class Claude:
    def __init__(self, settings: Settings, *, model: str | None = None, client: Any = None) -> None:
        import anthropic

        self._sdk, self._settings = anthropic, settings
        self.model = model or settings.claude_model
        given = settings.claude_client
        self._client = client or (self._given(given) if given else self._connect())
        self._key = "the client's credentials" if client or given else "ANTHROPIC_API_KEY"

    def _options(self) -> dict[str, Any]:
        settings = self._settings
        return {
            "base_url": settings.claude_base_url,
            "timeout": settings.model_timeout,
            "max_retries": settings.model_retries,
        }

    def _given(self, given: Any) -> Any:
        if isinstance(given, str) and given in _CLOUDS:
            given = partial(getattr(self._sdk, _CLOUDS[given]), **self._options())
        return given_client("claude_client", given, "messages")

    def _connect(self) -> Any:
        try:
            client = self._sdk.Anthropic(**self._options())
        except self._sdk.AnthropicError as error:
            raise ModelError(f"Claude's credentials cannot be used: {error}") from None
        if not (client.api_key or client.auth_token or getattr(client, "credentials", None)):
            raise NoKeyError("Claude needs a key: set ANTHROPIC_API_KEY.")
        return client

    @model_call("anthropic", lambda self, reply: usage_of(self._settings, self.model, reply))
    def send(self, **request: Any) -> dict[str, Any]:
        with explained(self._sdk, self._client, "Claude", self._key):
            reply = self._client.messages.create(
                **{"model": self.model, "max_tokens": MAX_TOKENS, **request}
            )
        return as_message(reply)

    def ask(
        self, shape: type[Shape], *, system: str, text: str, images: Sequence[bytes] = ()
    ) -> Answer[Shape]:
        if not hasattr(self._sdk, "transform_schema"):
            raise old_sdk(self._sdk, "A structured answer from Claude", "1")
        limit = image_limit(toolset_for(self.model, "computer"))
        content = [image_block(fitted(image, limit)) for image in images]
        schema = {"type": "json_schema", "schema": self._sdk.transform_schema(shape)}
        reply = self.send(
            system=system,
            messages=[{"role": "user", "content": [*content, text_block(text)]}],
            extra_body={"output_config": {"format": schema}},
        )
        usage = usage_of(self._settings, self.model, reply)
        if reply.get("stop_reason") not in ("end_turn", "stop_sequence"):
            raise stop_error(reply, usage)
        said = "".join(block["text"] for block in reply["content"] if block["type"] == "text")
        return parsed("Claude", shape, said, usage)


def as_message(reply: Any) -> dict[str, Any]:
    """A reply as it came over the wire, which is how its blocks must go back."""
    message = reply.to_dict(mode="json", warnings=False) if hasattr(reply, "to_dict") else reply
    if not isinstance(message, Mapping) or not isinstance(message.get("content"), list):
        raise ModelError("The reply is not a message of Claude's; check the base URL.")
    return dict(message)


def stop_error(reply: Mapping[str, Any], usage: Usage | None = None) -> ModelError:
    reason = reply.get("stop_reason")
    if reason == "refusal":
        details = reply.get("stop_details") or {}
        return refusal("Claude", details.get("explanation") or details.get("category"), usage)
    unexpected = f"Claude stopped for an unexpected reason: {reason}."
    return ModelError(_UNFINISHED.get(str(reason), unexpected), usage=usage)


def usage_of(settings: Settings, model: str, reply: Mapping[str, Any]) -> Usage:
    usage = reply.get("usage") or {}
    return priced(
        settings,
        model,
        fresh=usage.get("input_tokens") or 0,
        output=usage.get("output_tokens") or 0,
        read=usage.get("cache_read_input_tokens") or 0,
        written=usage.get("cache_creation_input_tokens") or 0,
    )


def toolset_for(model: str, wanted: Toolset) -> Toolset:
    """The computer tool that the model takes, unless another one is wanted by name."""
    family, version = family_and_version(model)
    if wanted != "computer" or version is None or version > (4, 7):
        return wanted
    zooms = version >= ((4, 5) if family == "opus" else (4, 6))
    return "computer_20251124" if zooms else "computer_20250124"


def image_limit(toolset: Toolset) -> ImageLimit:
    # Newer models take 2576 pixels, but only 2000 once a request holds more than 20 images.
    return ImageLimit(1568, 1466, 28) if toolset in LEGACY else ImageLimit(2000, 4784, 28)


def tool_definition(toolset: Toolset, display: Size) -> dict[str, Any]:
    if toolset in LEGACY:
        size = {"display_width_px": display[0], "display_height_px": display[1]}
        zoom = {"enable_zoom": True} if toolset == "computer_20251124" else {}
        return {"type": toolset, "name": "computer", **zoom, **size}
    import anthropic

    if not hasattr(anthropic.types, f"{toolset.title()}Toolset20260801Param"):
        raise old_sdk(anthropic, f"Claude's {toolset} toolset", "2.25")
    return {"type": f"{toolset}_toolset_20260801"}


def headers_for(toolset: Toolset) -> dict[str, str]:
    return {"anthropic-beta": LEGACY[toolset]} if toolset in LEGACY else {}


def with_breakpoint(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A copy that is cached up to its end, for an API that takes no top-level `cache_control`."""
    *earlier, last = messages
    if last["role"] != "user":  # a reply must go back unchanged
        return messages
    *blocks, final = last["content"]
    return [*earlier, last | {"content": [*blocks, final | CACHED]}]


def text_block(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def image_block(picture: Picture) -> dict[str, Any]:
    source = {"type": "base64", "media_type": "image/jpeg", "data": picture.base64}
    return {"type": "image", "source": source}
