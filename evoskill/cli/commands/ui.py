"""`evoskill ui`: the review page."""

from typing import Annotated

import typer

from evoskill.cli.io.console import say, say_unwrapped, styled
from evoskill.cli.options import LibraryOption, settings_for
from evoskill.errors import MissingExtraError

_UI_MODULES = ("fastapi", "starlette", "uvicorn")


def ui(
    port: Annotated[
        int | None,
        typer.Option("--port", metavar="PORT", min=1, max=65535, help="Default: any that is free."),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Review runs, skills and requests in a browser.

    The page is served on 127.0.0.1 until Ctrl+C. Its address holds a key that is new at each
    start.
    """
    try:
        from evoskill.ui.server import Server
    except ModuleNotFoundError as error:
        if error.name not in _UI_MODULES:
            raise
        raise MissingExtraError("the review page", "ui") from None

    with Server(settings_for(library), port) as server:
        say_unwrapped("The review page is at", styled(server.url, "cyan"))
        say("Keep the address to yourself: it is the key. Ctrl+C stops the page.", style="dim")
        if not no_browser:
            server.open_browser()
        server.wait()
