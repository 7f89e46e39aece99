"""`evoskill mcp`: the browser and the library, for a model in another program."""

import socket
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from evoskill.agents import loading
from evoskill.cli.io.console import say_unwrapped
from evoskill.cli.options import HeadedOption, LibraryOption, open_library
from evoskill.cli.params import read_secrets
from evoskill.errors import InputError
from evoskill.runtime.hooks import Check

_LOOPBACK = "127.0.0.1"


def mcp(
    port: Annotated[
        int | None,
        typer.Option(
            "--port",
            metavar="PORT",
            min=1,
            max=65535,
            help="Serve streamable HTTP at http://127.0.0.1:PORT/mcp, instead of stdio.",
        ),
    ] = None,
    sandbox: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="An evoskill.Sandbox in which to prove skills."),
    ] = None,
    check: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="A function check(task, page) that judges runs."),
    ] = None,
    storage_state: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A log-in that Playwright has saved.")
    ] = None,
    secret: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A value that the model can enter but not see, read from the variable "
            "EVOSKILL_SECRET_<NAME> or <NAME>. Needs --allow-domain.",
        ),
    ] = None,
    allow_domain: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="Keep the browser to this host. Repeatable."),
    ] = None,
    uploads: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", exists=True, file_okay=False, help="Files that the model may upload."
        ),
    ] = None,
    headed: HeadedOption = False,
    library: LibraryOption = None,
) -> None:
    """Give an MCP client a guarded browser and the library.

    The model can neither approve a request nor judge a run: a person does that with
    `evoskill review` and `evoskill runs mark`.
    """
    from evoskill.agents.mcp.server import build_server, serve_http
    from evoskill.agents.mcp.service import Service

    with redirect_stdout(sys.stderr):  # standard output is the protocol's
        loaded_sandbox = loading.load_sandbox(sandbox) if sandbox is not None else None
        loaded_check = _load_check(check) if check is not None else None
    if storage_state and not storage_state.is_file():
        raise InputError(f"there is no saved log-in (storage state) at {storage_state}")
    listener = None if port is None else _listen(port)
    secrets = read_secrets(secret)
    with open_library(
        library, headed=headed, storage_state=storage_state, allowed_domains=allow_domain or None
    ) as opened:
        service = Service(
            opened, sandbox=loaded_sandbox, check=loaded_check, secrets=secrets, uploads=uploads
        )
        with closing(service):
            if listener is None:
                build_server(service).run("stdio")
            else:
                say_unwrapped(f"Serving MCP at http://{_LOOPBACK}:{port}/mcp", stderr=True)
                serve_http(build_server(service), listener)


def _load_check(reference: str) -> Check:
    check: Check = loading.load(reference)
    if not callable(check):
        raise InputError(f"{reference} must be a function check(task, page)")
    return check


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError:
        raise InputError(f"port {port} is taken or not allowed: choose another") from None
