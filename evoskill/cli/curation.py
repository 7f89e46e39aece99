"""The commands that look after skills."""

import typer

from evoskill.cli import changing, exchange, housekeeping, lineage


def register(app: typer.Typer, skills: typer.Typer) -> None:
    skills.command()(lineage.history)
    skills.command()(lineage.diff)
    skills.command()(lineage.duplicates)
    skills.command()(changing.merge)
    skills.command()(changing.edit)
    skills.command()(changing.rollback)
    skills.command()(changing.retire)
    skills.command()(changing.regenerate)
    skills.command()(exchange.export)
    skills.command("import")(exchange.import_skills)
    skills.command()(exchange.schema)
    app.command()(housekeeping.stats)
    app.command()(housekeeping.gc)
