"""Spans for calls to a language model. They hold no prompt and no reply."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from evoskill.model.trajectory import Usage
from evoskill.tracing import spans

if TYPE_CHECKING:
    from opentelemetry.trace import Span

_HOSTS = {"Bedrock": "aws.bedrock", "Vertex": "gcp.vertex_ai", "Azure": "azure.ai.openai"}
_unspent: ContextVar[tuple[int, int] | None] = ContextVar("unspent", default=None)
"""The tokens of the latest call that has a span, until `episode.spend` reports the same call."""


def _start(provider: str, model: str, parent: "Span | None" = None) -> "Span":
    attributes = {
        spans.OPERATION: "chat", "gen_ai.provider.name": provider, "gen_ai.request.model": model,
    }  # fmt: skip
    return spans.start(f"chat {model}", attributes, parent=parent, client=True)


def _count(span: "Span", usage: Usage) -> None:
    span.set_attribute("gen_ai.usage.input_tokens", usage.input_tokens)
    span.set_attribute("gen_ai.usage.output_tokens", usage.output_tokens)
    span.set_attribute("evoskill.cost", usage.cost)


def model_call(
    provider: str, usage_of: Callable[[Any, Any], Usage]
) -> Callable[[spans.F], spans.F]:
    """Decorates a provider's method that makes one call. `usage_of` takes it and the reply."""

    def traced(method: Callable[..., Any], self: Any, /, *args: Any, **request: Any) -> Any:
        client = type(self._client).__name__
        host = next((name for word, name in _HOSTS.items() if word in client), provider)
        with spans.inside(_start(host, request.get("model", self.model))) as span:
            try:
                reply = method(self, *args, **request)
            except Exception as error:
                if isinstance(paid := getattr(error, "usage", None), Usage):
                    _count(span, paid)
                raise
            _count(span, usage := usage_of(self, reply))
            _unspent.set((usage.input_tokens, usage.output_tokens))
            if isinstance(reply, Mapping):
                named = {f"gen_ai.response.{key}": reply.get(key) for key in ("id", "model")}
                spans.describe(span, named)
            return reply

    return spans.when_on(traced)


def reported(usage: Usage, provider: str, model: str, parent: "Span") -> None:
    """A span of no length for a call that an agent made itself."""
    has_span = _unspent.get() == (usage.input_tokens, usage.output_tokens)
    _unspent.set(None)
    if not has_span:
        with spans.inside(_start(provider or "unknown", model, parent)) as span:
            _count(span, usage)
