"""The agent and the sandbox that a command line or a job names."""

import os
import sys
from functools import reduce
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from evoskill import agents
from evoskill.errors import InputError
from evoskill.learning.sandbox import Sandbox
from evoskill.runtime.hooks import Agent

AGENT_HELP = "local, claude, openai, or your own as module:function or file.py:function."
_READY = {"local": "LocalAgent", "claude": "ClaudeAgent", "openai": "OpenAIAgent"}


def load_agent(name: str | None, command: list[str] | None) -> Agent | None:
    if command and name is not None:
        raise InputError("give --agent or a command after --, not both")
    if command:
        return cast(Agent, agents.CommandAgent(command))
    if name is None:
        return None
    if name in _READY:
        return cast(Agent, getattr(agents, _READY[name])())
    if ":" not in name:
        raise InputError(f"there is no agent {name!r}: use {AGENT_HELP}")
    agent = load(name)
    if isinstance(agent, type):
        raise InputError(f"{name} is a class: name an instance of it, or a function")
    if not callable(agent):
        raise InputError(f"{name} must be a function of an episode, not {_kind(agent)}")
    return cast(Agent, agent)


def load_sandbox(reference: str) -> Sandbox:
    sandbox = load(reference)
    if not isinstance(sandbox, Sandbox):
        raise InputError(f"{reference} must be an evoskill.Sandbox, not {_kind(sandbox)}")
    return sandbox


def _kind(value: object) -> str:
    return type(value).__name__


def load(reference: str) -> Any:
    """What `module:name` or `file.py:name` refers to."""
    where, _, attribute = reference.rpartition(":")
    if not where or not attribute:
        raise InputError(f"write {reference!r} as module:name or file.py:name")
    if where.endswith(".py") and not Path(where).is_file():
        raise InputError(f"there is no file {where}")
    try:
        module = _import_file(Path(where).resolve()) if where.endswith(".py") else _import(where)
    except (Exception, SystemExit) as error:
        raise InputError(f"{where} could not be imported: {_kind(error)}: {error}") from error
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise InputError(f"{where} has no {attribute!r}") from None


def _import(name: str) -> ModuleType:
    _search(Path.cwd())
    return import_module(name)


def _search(folder: Path) -> None:
    if os.fspath(folder) not in sys.path:
        sys.path.insert(0, os.fspath(folder))


def _import_file(path: Path) -> ModuleType:
    """Once, under its own name if that is free, so that an agent and a sandbox share its state."""
    _search(path.parent)
    for name in (path.stem, os.fspath(path)):
        known = sys.modules.get(name)
        if known is None:
            break
        if getattr(known, "__file__", None) == os.fspath(path):
            return known
    spec = spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
