"""OpenAI's Responses API, and the Chat Completions API that compatible servers share."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from evoskill.errors import MissingExtraError
from evoskill.model.text import quote
from evoskill.model.trajectory import Usage
from evoskill.providers.clients import given_client
from evoskill.providers.failures import ModelError, NoKeyError, explained, refusal
from evoskill.providers.images import ImageLimit, fitted
from evoskill.providers.language_model import Answer, Shape, parsed
from evoskill.providers.prices import priced
from evoskill.settings import Settings
from evoskill.tracing.model_calls import model_call

COMPUTER_TOOL = {"type": "computer"}
IMAGE_LIMIT = ImageLimit(1600, 1500, 32)
"""Small enough that the service does not shrink it again, which would shift every coordinate."""
_CUT_OFF = "OpenAI's reply was cut off at its token limit."


def load_sdk() -> Any:
    try:
        import openai
    except ImportError:
        raise MissingExtraError("OpenAI", "openai") from None
    return openai


class OpenAI:
    def __init__(self, settings: Settings, *, model: str | None = None, client: Any = None) -> None:
        key = os.environ.get("OPENAI_API_KEY")
        if not client and settings.openai_client:
            client = given_client("openai_client", settings.openai_client, "chat")
        if not (client or key or settings.openai_base_url):
            raise NoKeyError("OpenAI needs a key: set OPENAI_API_KEY.")
        self._sdk, self._settings = load_sdk(), settings
        self.model = model or settings.openai_model
        self._client = client or self._sdk.OpenAI(
            api_key=key or "none",  # the SDK insists on one, even for a server that does not
            base_url=settings.openai_base_url,
            timeout=settings.model_timeout,
            max_retries=settings.model_retries,
        )

    @model_call("openai", lambda self, reply: usage_of(self._settings, self.model, reply))
    def send(self, **request: Any) -> dict[str, Any]:
        with explained(self._sdk, self._client, "OpenAI", "OPENAI_API_KEY"):
            reply = self._client.responses.create(**{"model": self.model, **request})
        return as_response(reply)

    @model_call("openai", lambda self, answer: answer.usage)
    def ask(
        self, shape: type[Shape], *, system: str, text: str, images: Sequence[bytes] = ()
    ) -> Answer[Shape]:
        urls = [fitted(image, IMAGE_LIMIT).url for image in images]
        content = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        schema = self._sdk.pydantic_function_tool(shape)["function"]["parameters"]
        with explained(self._sdk, self._client, "OpenAI", "OPENAI_API_KEY"):
            reply = self._client.chat.completions.create(
                model=self.model,
                messages=[
                    {"role": "system", "content": system},
                    {"role": "user", "content": [*content, {"type": "text", "text": text}]},
                ],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "answer", "schema": schema, "strict": True},
                },
            )
        completion = _on_the_wire(reply, "choices")
        usage = usage_of(self._settings, self.model, completion)
        choice: dict[str, Any] = next(iter(completion["choices"]), {})
        message, ending = choice.get("message") or {}, choice.get("finish_reason")
        if message.get("refusal") or ending == "content_filter":
            raise refusal("OpenAI", message.get("refusal") or "content filter", usage)
        if ending == "length":
            raise ModelError(_CUT_OFF, usage=usage)
        return parsed("OpenAI", shape, message.get("content") or "", usage)


def as_response(reply: Any) -> dict[str, Any]:
    return _on_the_wire(reply, "output")


def _on_the_wire(reply: Any, items: str) -> dict[str, Any]:
    body = reply.to_dict(mode="json", warnings=False) if hasattr(reply, "to_dict") else reply
    if not isinstance(body, Mapping) or not isinstance(body.get(items), list):
        raise ModelError("The reply is not in OpenAI's format; check the base URL.")
    return dict(body)


def was_cut_off(response: Mapping[str, Any]) -> bool:
    reason = (response.get("incomplete_details") or {}).get("reason")
    return response.get("status") == "incomplete" and reason != "content_filter"


def fault_of(response: Mapping[str, Any]) -> ModelError | None:
    """Why a response cannot be acted on, if it cannot."""
    for item in response["output"]:
        for part in item.get("content") or []:
            if part.get("type") == "refusal":
                return refusal("OpenAI", part.get("refusal"))
    status, reason = (
        response.get("status"),
        (response.get("incomplete_details") or {}).get("reason"),
    )
    if reason == "content_filter":
        return refusal("OpenAI", "content filter")
    if was_cut_off(response):
        other = f"OpenAI's reply was cut off ({reason})."
        return ModelError(_CUT_OFF if reason in (None, "max_output_tokens") else other)
    if status != "completed":
        said = (response.get("error") or {}).get("message") or str(status)
        return ModelError(f"OpenAI did not complete its reply: {quote(said, 300)}.")
    return None


def usage_of(settings: Settings, model: str, reply: Mapping[str, Any]) -> Usage:
    """The two APIs give the same counts under different names."""
    usage = reply.get("usage") or {}
    total = usage.get("input_tokens") or usage.get("prompt_tokens") or 0
    details = usage.get("input_tokens_details") or usage.get("prompt_tokens_details") or {}
    read, written = details.get("cached_tokens") or 0, details.get("cache_write_tokens") or 0
    output = usage.get("output_tokens") or usage.get("completion_tokens") or 0
    fresh = max(0, total - read - written)
    return priced(settings, model, fresh=fresh, output=output, read=read, written=written)
