"""`evoskill skills search`."""

import typer


def register(skills: typer.Typer) -> None:
    pass
