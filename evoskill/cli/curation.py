"""The commands that look after skills."""

import typer


def register(app: typer.Typer, skills: typer.Typer) -> None:
    pass
