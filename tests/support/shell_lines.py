"""Holding a line of shell to the real command line, settings, make targets and extras."""

import os
import re
import shlex
import tomllib
from functools import cache
from importlib.util import find_spec
from unittest.mock import patch

import typer

from evoskill.cli.registry import build_app
from evoskill.settings import load_settings
from tests.support.manual import ROOT

_OPERATORS = {"&&", "||", ";", "|", "&", "(", ")"}


def commands(script):
    """Each one's words, without comments and redirections."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split, command = True, []
        for word in [*words, ";"]:
            if word in _OPERATORS and command:
                yield command[: next((i for i, w in enumerate(command) if w[:1] in "<>"), None)]
            command = [] if word in _OPERATORS else [*command, word]


@cache
def _tree():
    return typer.main.get_command(build_app())


def check_evoskill(args, *, whole=True):
    """In a sentence a command need not be `whole`: it may lack arguments and values."""
    command, args = _tree(), list(args)
    while hasattr(command, "commands") and args:
        word = args.pop(0)
        if word.startswith("-"):
            option = _option(command, word)
            args = args if option.is_flag or "=" in word else args[1:]
        else:
            assert word in command.commands, f"there is no command {word!r}"
            command = command.commands[word]
    if whole and not hasattr(command, "commands") and "--help" not in args:
        command.make_context(command.name, args)  # reads the arguments, and runs nothing
    for word in args[: args.index("--") if "--" in args else None]:
        if re.match(r"--?[a-z]", word):
            _option(command, word)


def _option(command, word):
    options = command.get_params(command.context_class(command))
    found = [o for o in options if word.partition("=")[0] in (*o.opts, *o.secondary_opts)]
    assert found, f"{command.name or 'evoskill'} has no option {word}"
    return found[0]


@cache
def _targets():
    rules = "".join(
        p.read_text("utf-8") for p in (ROOT / "Makefile", *ROOT.glob("benchmarks/*.mk"))
    )
    return {name for line in re.findall(r"^([\w -]+):(?!=)", rules, re.M) for name in line.split()}


@cache
def _extras():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    return set(project["optional-dependencies"])


def check(words, *, whole=True):
    """A program that is not the project's is passed over."""
    words = words[words[:1] == ["export"] :]
    while words and re.match(r"\w+=", words[0]):
        name, _, value = words.pop(0).partition("=")
        with patch.dict(os.environ, {name: value} if whole and "$" not in value else {}):
            load_settings()
    program, *args = words or [""]
    match program.rpartition("/")[2], args:
        case ("evoskill", rest) | ("python", ["-m", "evoskill", *rest]):
            check_evoskill(rest, whole=whole)
        case "python", ["-m", module, *_] if module.startswith(("benchmarks", "evoskill")):
            assert find_spec(module), f"there is no module {module}"
        case "python", [script, *_] if script.startswith(("examples/", "scripts/")):
            assert (ROOT / script).is_file(), f"there is no {script}"
        case "make", _:
            missing = {word for word in args if re.fullmatch(r"\w[\w-]*", word)} - _targets()
            assert not missing, f"there is no make target {missing}"
        case "pip", _:
            named = ",".join(re.findall(r"(?:\.|evoskill)\[(.*?)\]", " ".join(args)))
            missing = set(re.findall(r"[\w-]+", named)) - _extras()
            assert not missing, f"there is no extra {missing}"


def check_script(script, *, whole=True):
    for words in commands(script):
        check(words, whole=whole)
