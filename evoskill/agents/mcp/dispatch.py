"""Between the SDK's event loop and the blocking work: progress, cancellation and errors."""

import asyncio
import json
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from time import monotonic
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent

from evoskill.agents.mcp.call import Call, Reply, in_background
from evoskill.errors import EvoskillError
from evoskill.model.text import shorten
from evoskill.surfaces.protocol import SurfaceError

_POLL = 0.02
_HEARTBEAT = 5  # seconds without news, after which progress is sent all the same
_REMEMBERED = 32  # answered calls whose cancellation may still be on its way
_SHARED = "The same call was already under way, and was not made twice. This is its reply."


@dataclass
class _Work:
    call: Call
    reply: "Future[Reply]"
    waiters: int = 0


class Dispatcher:
    """Runs each call on a thread. It is also the middleware that sees late cancellations."""

    def __init__(self) -> None:
        self._running: dict[str, _Work] = {}
        self._answered: dict[tuple[str, str], Call] = {}

    async def run(
        self, context: Context, do: Callable[[Call], Reply], *, once: bool = False
    ) -> CallToolResult:
        """With `once`, a call that is just like one under way shares its reply."""
        request = context.request_context
        asked = [(request.params or {}).get(key) for key in ("name", "arguments")]
        signature = json.dumps(asked, sort_keys=True, default=str)
        work = self._running.get(signature)
        is_shared = work is not None
        if work is None:
            call = Call(signature)
            work = _Work(call, in_background(lambda: do(call)))
            if once:
                self._running[signature] = work
        work.waiters += 1
        try:
            await _report_until_done(context, work)
        except BaseException:
            if work.waiters == 1:
                work.call.cancel()
            raise
        finally:
            work.waiters -= 1
            if not work.waiters:
                self._running.pop(signature, None)
        work.call.answer()
        if once and not work.waiters:
            self._answered[_client_of(request), context.request_id] = work.call
            if len(self._answered) > _REMEMBERED:
                del self._answered[next(iter(self._answered))]
        reply = _reply_of(work.reply)
        return _result(replace(reply, text=f"{_SHARED}\n{reply.text}") if is_shared else reply)

    async def __call__(
        self, ctx: ServerRequestContext[Any, Any], call_next: CallNext
    ) -> HandlerResult:
        """A client that has timed out drops a reply that was already on its way."""
        if ctx.method == "notifications/cancelled":
            key = _client_of(ctx), str((ctx.params or {}).get("requestId"))
            if call := self._answered.pop(key, None):
                call.cancel()
        return await call_next(ctx)


def _client_of(request: ServerRequestContext[Any, Any]) -> str:
    """Request ids are unique only within a session. Over stdio there is just one."""
    return str(getattr(request.request, "headers", {}).get("mcp-session-id", ""))


async def _report_until_done(context: Context, work: _Work) -> None:
    sent = told = 0
    latest, due = "Working", monotonic() + _HEARTBEAT
    while not work.reply.done():
        if told < len(work.call.progress):
            latest, told = work.call.progress[told], told + 1
        elif monotonic() < due:
            await asyncio.sleep(_POLL)
            continue
        sent, due = sent + 1, monotonic() + _HEARTBEAT
        await context.report_progress(sent, message=shorten(latest, 200))


def _reply_of(done: "Future[Reply]") -> Reply:
    """Only a ToolError's text reaches the client."""
    try:
        return done.result()
    except EvoskillError as error:
        raise ToolError(str(error)) from None
    except SurfaceError as error:
        raise ToolError(f"The browser failed: {error}. Try observe, or finish.") from None
    except Exception as error:
        fault = f"evoskill failed with {type(error).__name__}: {shorten(str(error), 200)}"
        raise ToolError(f"{fault}. Tell the user.") from error


def _result(reply: Reply) -> CallToolResult:
    content: list[ContentBlock] = [TextContent(type="text", text=reply.text)]
    if reply.picture:
        picture = b64encode(reply.picture).decode()
        content.append(ImageContent(type="image", data=picture, mime_type="image/jpeg"))
    # Some clients show their model the structured content in place of the text.
    data = None if reply.data is None else reply.data | {"message": reply.text}
    return CallToolResult(content=content, structured_content=data)
