"""Opening spans, and carrying their context. Nothing is imported until a process has an SDK."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from opentelemetry.trace import Span

F = TypeVar("F", bound=Callable[..., Any])
Attributes = Mapping[str, Any]
OPERATION = "gen_ai.operation.name"


def is_on() -> bool:
    """Whether the process has a tracer provider. Whoever set one has imported the API."""
    if "opentelemetry.trace" not in sys.modules and "OTEL_PYTHON_TRACER_PROVIDER" not in os.environ:
        return False
    from opentelemetry import trace

    provider = trace.get_tracer_provider()
    return not isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider)


def when_on(traced: Callable[..., Any]) -> Callable[[F], F]:
    """Make a decorator that, with an SDK, calls `traced(function, *arguments)` instead."""

    def decorate(function: F) -> F:
        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            return traced(function, *args, **kwargs) if is_on() else function(*args, **kwargs)

        return cast(F, call)

    return decorate


def start(
    name: str, attributes: Attributes, *, parent: "Span | None" = None, at: int | None = None,
    client: bool = False,
) -> "Span":  # fmt: skip
    """A span under `parent`, or else the current one. `at` is in nanoseconds since the epoch."""
    from opentelemetry import trace

    return trace.get_tracer("evoskill").start_span(
        name.strip(), trace.set_span_in_context(parent) if parent else None,
        trace.SpanKind.CLIENT if client else trace.SpanKind.INTERNAL, _given(attributes),
        start_time=at,
    )  # fmt: skip


@contextmanager
def inside(span: "Span") -> Iterator["Span"]:
    """Make the span current, and end it. Of an exception it gets the type, never the message."""
    from opentelemetry import trace

    with trace.use_span(span, True, record_exception=False, set_status_on_exception=False):
        try:
            yield span
        except BaseException as error:
            own = error if _is_own(error) else None
            if getattr(own, "status", "") != "needs_approval":
                fail(span, getattr(own, "code", None), error)
            raise


def _is_own(error: BaseException) -> bool:
    """The `code` of another package's exception may be any text."""
    return type(error).__module__.startswith("evoskill.")


def fail(span: "Span", code: str | None, error: BaseException | None = None) -> None:
    from opentelemetry.trace import StatusCode

    span.set_attribute("error.type", code or (type(error).__name__ if error else "_OTHER"))
    span.set_status(StatusCode.ERROR)


def describe(span: "Span", attributes: Attributes) -> None:
    span.set_attributes(_given(attributes))


def conclude(span: "Span", status: str, code: str = "") -> None:
    """To wait for a verdict or an approval is no error."""
    describe(span, {"evoskill.status": status, "evoskill.code": code})
    if status in ("failed", "unknown"):
        fail(span, code or status)


def tool(name: str) -> tuple[str, Attributes]:
    """The name and the attributes of a tool's span."""
    return f"execute_tool {name}", {OPERATION: "execute_tool", "gen_ai.tool.name": name}


def carried(work: F) -> F:
    """`work`, which on any thread runs under the span that is current now."""
    if not is_on():
        return work
    from opentelemetry import context

    captured = context.get_current()

    def call(*args: Any, **kwargs: Any) -> Any:
        token = context.attach(captured)
        try:
            return work(*args, **kwargs)
        finally:
            context.detach(token)

    return cast(F, call)


def _given(attributes: Attributes) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value not in (None, "")}
