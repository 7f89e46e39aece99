"""The tools as a model sees them. None approves a request or gives a verdict."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from importlib.resources import files
from typing import Annotated, Literal

from pydantic import Field

from evoskill.agents.mcp.desk import Desk
from evoskill.errors import EvoskillError, MissingExtraError
from evoskill.model.text import shorten
from evoskill.surfaces.protocol import SurfaceError

try:
    import uvicorn
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Image
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
except ImportError as error:
    raise MissingExtraError("The MCP server", "mcp") from error

Value = str | int | float
Kind = Literal[
    "click", "fill", "select", "check", "press", "type", "hover", "scroll", "read", "upload",
    "navigate", "back", "reload", "switch_tab", "close_tab", "wait",
]  # fmt: skip


def serve_http(server: MCPServer, listener: socket.socket) -> None:
    """For a loopback host, the SDK refuses requests whose Host or Origin is another."""
    app = server.streamable_http_app(host=listener.getsockname()[0])
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


def build_server(desk: Desk) -> MCPServer:
    instructions = (files(__package__) / "instructions.md").read_text(encoding="utf-8")
    server = MCPServer(
        "evoskill", instructions=instructions, version=version("evoskill"), log_level="WARNING"
    )
    acting = server.tool(structured_output=False)
    reading = server.tool(structured_output=False, annotations=ToolAnnotations(read_only_hint=True))
    lock = threading.Lock()

    @contextmanager
    def turn() -> Iterator[None]:
        """Calls take turns, and only a ToolError's text reaches the client."""
        with lock:
            try:
                yield
            except EvoskillError as error:
                raise ToolError(str(error)) from None
            except SurfaceError as error:
                raise ToolError(f"The browser failed: {error}. Try observe, or finish.") from None
            except Exception as error:
                fault = f"evoskill failed with {type(error).__name__}: {shorten(str(error), 200)}"
                raise ToolError(f"{fault}. Tell the user.") from error

    @acting
    def start_task(text: str, url: str, params: dict[str, Value] | None = None) -> str:
        """Open `url` in a fresh browser and begin one task, such as "Add the supplier Ada Park".

        Name the values that would differ next time in `params`: {"name": "Ada Park"}.
        If a skill fits, it does the task now and the reply is the outcome. Otherwise the reply
        is the screen, with a [number] for each element.
        `url` may also be desktop://NAME, for an application that the user has named.
        """
        with turn():
            return desk.start_task(text, url, params or {})

    @reading
    def observe(
        find: str = "", offset: Annotated[int, Field(ge=0)] = 0, screenshot: bool = False
    ) -> list[str | Image]:
        """The whole page of the open task, also what is scrolled out of view.

        `find` keeps the lines that contain a text, and `offset` continues a page that was cut off.
        """
        with turn():
            text, jpeg = desk.observe(find, offset)
        return [text, Image(data=jpeg, format="jpeg")] if screenshot else [text]

    @acting
    def act(
        kind: Kind, element: int | None = None, text: Value | None = None, intent: str = "",
        key: str | None = None, checked: bool = True, url: str | None = None,
        name: str | None = None, dialog: Literal["accept", "dismiss"] | None = None,
        x: float | None = None, y: float | None = None, dy: float = 600, tab: int | None = None,
        seconds: Annotated[float, Field(ge=0, le=30)] = 1, files: list[str] | None = None,
    ) -> str:  # fmt: skip
        """Do one thing in the open task. The reply says what happened and what is new on screen.

        `element` is a [number] from the screen; `x` and `y` of a screenshot can stand in for it.
        Say in `intent` what the action is for, such as "Add a supplier".
        click, hover: element. fill: element, text (replaces its content). select: element, text
        (an option). check: element, checked. press: key ("Enter", "Control+a") and type: text go
        to the focused field. read: element, name (makes its text an output that a skill can read
        again). scroll: dy. navigate: url. switch_tab: tab. wait: seconds. upload: element, files.
        A native confirm is dismissed unless dialog="accept".
        """
        given = {
            "text": None if text is None else str(text), "key": key, "url": url, "name": name,
            "dialog": dialog, "x": x, "y": y, "tab": tab, "files": files, "checked": checked,
            "intent": intent,
            "dy": dy if kind == "scroll" else None, "seconds": seconds if kind == "wait" else None,
        }  # fmt: skip
        with turn():
            return desk.act(element, kind=kind, **{k: v for k, v in given.items() if v is not None})

    @reading
    def find_skills(query: str = "") -> str:
        """The tasks that the library can do by itself, those most like `query` first."""
        with turn():
            return desk.find_skills(query)

    @acting
    def run_skill(name: str, values: dict[str, Value] | None = None) -> str:
        """Run a skill that start_task offered, from the current screen, as a part of the open task.

        A skill that does the whole task needs no call: start_task runs it.
        """
        with turn():
            return desk.run_skill(name, values or {})

    @acting
    def finish(success: bool, reason: str = "", outputs: dict[str, Value] | None = None) -> str:
        """End the open task, saying whether you think that it worked. The reply is the verdict.

        Your claim is recorded, but only the user or their check makes a run a success.
        `outputs` are values from the screen that the task asked for.
        """
        with turn():
            return desk.finish(success, {k: str(v) for k, v in (outputs or {}).items()}, reason)

    @reading
    def diagnose(run_id: str = "") -> str:
        """Which step of a failed run went wrong, and why. The default is the latest run."""
        with turn():
            return desk.diagnose(run_id)

    @acting
    def propose_skill() -> str:
        """Learn from the finished runs: make a skill of a success, or repair a failure.

        A candidate is admitted only if a replay proves it. The reply says what became of each.
        """
        with turn():
            return desk.propose_skill()

    return server
