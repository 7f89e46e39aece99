"""The commands for workflows."""

import typer


def register(app: typer.Typer) -> None:
    pass
