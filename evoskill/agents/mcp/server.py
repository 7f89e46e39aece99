"""The tools as a model sees them. None approves a request or gives a verdict."""

import socket
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated, Any, Literal

from pydantic import Field

from evoskill.agents.mcp.call import Call, Reply
from evoskill.agents.mcp.service import PATIENCE, Service
from evoskill.errors import InputError, MissingExtraError

try:
    import uvicorn
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Context
    from mcp.types import CallToolResult, ToolAnnotations

    from evoskill.agents.mcp.dispatch import Dispatcher
except ImportError as error:
    raise MissingExtraError("The MCP server", "mcp") from error

_TEXT_WAIT = 10  # seconds
Value = str | int | float
Input = Value | bool | list[Value]
Output = Value | list[Value] | list[dict[str, Value | None]]
Kind = Literal[
    "click", "fill", "select", "check", "press", "type", "hover", "scroll", "read", "upload",
    "navigate", "back", "reload", "switch_tab", "close_tab", "wait",
]  # fmt: skip


def serve_http(server: MCPServer, listener: socket.socket) -> None:
    """For a loopback host, the SDK refuses requests whose Host or Origin is another."""
    app = server.streamable_http_app(host=listener.getsockname()[0])
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def build_server(service: Service) -> MCPServer:
    instructions = (files(__package__) / "instructions.md").read_text(encoding="utf-8")
    calls = Dispatcher()
    server = MCPServer(
        "evoskill", instructions=instructions, version=version("evoskill"), log_level="WARNING",
        middleware=[calls],
    )  # fmt: skip
    acting = server.tool(structured_output=False)
    reading = server.tool(structured_output=False, annotations=ToolAnnotations(read_only_hint=True))

    @acting
    async def start_task(
        context: Context, text: str, url: str, params: dict[str, Input] | None = None,
        request_id: str | None = None,
    ) -> CallToolResult:  # fmt: skip
        """Open `url` in a fresh browser and begin one task, such as "Add the supplier Ada Park".

        Name the values that would differ next time in `params`: {"name": "Ada Park"}.
        If a skill fits, it does the task now and the reply is the outcome. Otherwise the reply
        is the screen, with a [number] for each element, and the skills that are like the task.
        `url` may also be desktop://NAME, for an application that the user has named.
        A `request_id`, such as a ticket's number, is done at most once.
        """
        return await calls.run(
            context,
            lambda call: service.start_task(call, text, url, params or {}, request_id),
            once=True,
        )

    @reading
    async def observe(
        context: Context, find: str = "", offset: Annotated[int, Field(ge=0)] = 0,
        screenshot: bool = False,
    ) -> CallToolResult:  # fmt: skip
        """The whole page of the open task, also what is scrolled out of view.

        `find` keeps the lines that contain a text, and `offset` continues a page that was cut off.
        """
        return await calls.run(
            context, lambda call: service.observe(call, find, offset, screenshot)
        )

    @acting
    async def act(
        context: Context, kind: Kind, element: int | None = None, text: Value | None = None,
        intent: str = "", key: str | None = None, checked: bool = True, url: str | None = None,
        name: str | None = None, dialog: Literal["accept", "dismiss"] | None = None,
        x: float | None = None, y: float | None = None, dy: float = 600, tab: int | None = None,
        seconds: Annotated[float, Field(ge=0, le=30)] | None = None,
        files: list[str] | None = None, fields: dict[str, Value | bool] | None = None,
    ) -> CallToolResult:  # fmt: skip
        """Do one thing in the open task. The reply says what happened and what is new on screen.

        `element` is a [number] from the screen; `x` and `y` of a screenshot can stand in for it.
        Say in `intent` what the action is for, such as "Add a supplier".
        click, hover: element. fill: element, text (replaces its content); or several at once, lists
        and checkboxes too, with fields={"4": "Ada", "5": "Oslo", "7": true}. select: element, text
        (an option). check: element, checked. press: key ("Enter", "Control+a") and type: text go
        to the focused field. read: element, name (makes its text an output that a skill can read
        again). scroll: dy. navigate: url. switch_tab: tab. upload: element, files.
        wait: seconds (1); or text, until the page shows it, for at most seconds (10).
        A native confirm is dismissed unless dialog="accept".
        """
        given = {
            "text": None if text is None else str(text), "key": key, "url": url, "name": name,
            "dialog": dialog, "x": x, "y": y, "tab": tab, "files": files, "checked": checked,
            "intent": intent, "dy": dy if kind == "scroll" else None,
            "seconds": (1 if seconds is None else seconds) if kind == "wait" else None,
        }  # fmt: skip

        def do(call: Call) -> Reply:
            if fields:
                if kind != "fill" or element is not None or text is not None:
                    raise InputError('`fields` goes with kind="fill", and no element or text.')
                return service.fill(call, _by_number(fields), intent)
            if kind == "wait" and text not in (None, ""):
                limit = _TEXT_WAIT if seconds is None else seconds
                return service.wait_for_text(call, str(text), limit)
            action = {key: value for key, value in given.items() if value is not None}
            return service.act(call, element, kind=kind, **action)

        return await calls.run(context, do, once=True)

    @reading
    async def find_skills(
        context: Context, query: str = "", url: str | None = None
    ) -> CallToolResult:
        """The tasks that the library can do by itself, with the inputs and outputs of each.

        `query` keeps those that are like it, and `url` those of one application.
        """
        return await calls.run(context, lambda _: service.find_skills(query, url))

    @acting
    async def run_skill(
        context: Context, name: str, values: dict[str, Input | None] | None = None,
        url: str | None = None, request_id: str | None = None, finish: bool = False,
    ) -> CallToolResult:  # fmt: skip
        """Run a skill by name, with the values that find_skills or start_task listed for it.

        With no task open, this one call does it all and the reply is the outcome. It starts where
        the skill was learned, or at `url`. A `request_id` is done at most once.
        In an open task the skill is a part of that task. Give finish=true if nothing else is left
        to do: the task then ends with it.
        """
        return await calls.run(
            context,
            lambda call: service.run_skill(call, name, values or {}, url, request_id, finish),
            once=True,
        )

    @acting
    async def resume(
        context: Context, seconds: Annotated[float, Field(ge=0, le=600)] = PATIENCE
    ) -> CallToolResult:
        """Go on from a step that waits for approval, once the user has answered.

        It waits up to `seconds` for their answer, and approves nothing itself.
        """
        return await calls.run(context, lambda call: service.resume(call, seconds), once=True)

    @acting
    async def finish(
        context: Context, success: bool, reason: str = "", outputs: dict[str, Output] | None = None
    ) -> CallToolResult:
        """End the open task, saying whether you think that it worked. The reply is the verdict.

        Your claim is recorded, but only the user or their check makes a run a success.
        `outputs` are what the task asked for, as the screen shows it: a value, a list, or rows by
        column heading, as in {"orders": [{"Order": "17", "Total": "9.50"}]}.
        """
        said = _as_text(outputs or {})
        return await calls.run(
            context, lambda call: service.finish(call, success, said, reason), once=True
        )

    @reading
    async def diagnose(context: Context, run_id: str = "") -> CallToolResult:
        """Which step of a failed run went wrong, and why. The default is the latest run."""
        return await calls.run(context, lambda _: service.diagnose(run_id))

    @acting
    async def propose_skill(context: Context) -> CallToolResult:
        """Learn from the finished runs: make a skill of a success, or repair a failure.

        A candidate is admitted only if a replay proves it. The reply says what became of each.
        Other tasks can be done while it learns.
        """
        return await calls.run(context, service.propose_skill)

    return server


def _by_number(fields: dict[str, Value | bool]) -> dict[int, object]:
    if wrong := [key for key in fields if not key.strip("[]").isdecimal()]:
        raise InputError(f"The keys of `fields` are numbers from the screen, not {wrong[0]!r}.")
    return {int(key.strip("[]")): value for key, value in fields.items()}


def _as_text(output: Any) -> Any:
    """With each value as text, which is all that a screen has."""
    if isinstance(output, dict):
        return {key: _as_text(value) for key, value in output.items()}
    if isinstance(output, list):
        return [*map(_as_text, output)]
    return "" if output is None else str(output)
