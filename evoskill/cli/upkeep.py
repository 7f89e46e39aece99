"""The commands that look after a library's storage."""

import typer


def register(app: typer.Typer) -> None:
    pass
