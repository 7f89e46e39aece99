"""The commands for replay jobs."""

import typer


def register(app: typer.Typer) -> None:
    pass
