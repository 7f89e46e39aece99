"""Write docs/cli.md and docs/settings.md from the code and the templates beside this file."""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import typer
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from evoskill.cli.options import CommandWithProgram, LibraryOption
from evoskill.cli.registry import build_app
from evoskill.settings import Settings

HERE = Path(__file__).resolve().parent
DOCS = HERE.parent / "docs"
SHARED_HELP = get_args(LibraryOption)[1].help
"""Of the option that is described once, above the commands."""


def prose(text: str) -> str:
    return re.sub(r"(\S*<\w+>)", r"`\1`", text)


def cell(text: str) -> str:
    return prose(" ".join(text.split())).replace("|", "\\|")


def parameter(given: Any) -> dict[str, Any]:
    if given.param_type_name == "argument":
        name = given.metavar or given.name.upper()
    else:
        value = "" if given.is_flag else given.metavar or given.name.upper()
        name = f"{' / '.join([*given.opts, *given.secondary_opts])} {value}".strip()
    about = given.help or ""
    if given.default not in (None, "", (), []) and given.default is not False:
        about += f" Default: {given.default}."
    positional = given.param_type_name == "argument"
    usage = name if given.required or name[0] == "[" else f"[{name}]" if positional else ""
    return {"name": name, "about": about, "usage": usage}


def commands(command: Any, path: str) -> Iterator[dict[str, Any]]:
    if hasattr(command, "commands"):
        for name, child in command.commands.items():
            yield from commands(child, f"{path} {name}")
        return
    shown = [p for p in command.params if not p.hidden and p.help != SHARED_HELP]
    parameters = [parameter(p) for p in shown]
    usage = [path, *(p["usage"] for p in parameters if p["usage"]), "[OPTIONS]"]
    usage += ["[-- COMMAND ...]"] if isinstance(command, CommandWithProgram) else []
    about = inspect.cleandoc(command.help or "")
    yield {"path": path, "usage": " ".join(usage), "about": about, "parameters": parameters}


def settings() -> Iterator[dict[str, str]]:
    for name, field in Settings.model_fields.items():
        default = field.get_default(call_default_factory=True)
        shown = default if isinstance(default, str) else json.dumps(default, default=str)
        yield {
            "name": name,
            "default": "none" if default is None else f"`{shown}`",
            "about": field.description or "",
        }


def pages() -> dict[str, str]:
    templates = Environment(
        loader=FileSystemLoader(HERE / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"cell": cell, "prose": prose}
    facts = {
        "commands": list(commands(typer.main.get_command(build_app()), "evoskill")),
        "settings": list(settings()),
    }
    return {
        name: templates.get_template(f"{name}.j2").render(facts).rstrip() + "\n"
        for name in ("cli.md", "settings.md")
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_text(text, encoding="utf-8", newline="\n")
