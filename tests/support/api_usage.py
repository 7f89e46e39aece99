"""Holding Python code to evoskill's real names and signatures, without running it."""

import ast
import inspect
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import NamedTuple

import evoskill

_CUSTOMARY = {
    "library": "Library", "agent": "WrappedAgent", "episode": "Episode", "task": "Task",
    "sandbox": "Sandbox", "result": "RunResult", "report": "LearnReport", "workflow": "Workflow",
    "request": "ApprovalRequest",
}  # fmt: skip
"""What the manual means by a name that a snippet does not define."""


class Instance(NamedTuple):
    kind: type


def _is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith("evoskill")


def _instance(annotation):
    """None where it is not plainly one of evoskill's classes."""
    kind = getattr(evoskill, annotation, None) if isinstance(annotation, str) else annotation
    return Instance(kind) if isinstance(kind, type) and _is_ours(kind) else None


@cache
def _attributes(kind):
    """Those that an instance has and its class may not, each with its annotation."""
    found = {}
    for base in filter(_is_ours, reversed(kind.__mro__)):
        with suppress(OSError):
            for node in ast.walk(ast.parse(inspect.getsource(base))):
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                    found.setdefault(node.attr, None)
                elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Attribute):
                    module = inspect.getmodule(base)
                    found[node.target.attr] = getattr(module, ast.unparse(node.annotation), None)
        found |= vars(base).get("__annotations__", {})
    return found


class _Checker(ast.NodeVisitor):
    """Each visit of an expression returns what it is, as far as that is known."""

    def __init__(self):
        self.names = {name: getattr(evoskill, name) for name in evoskill.__all__}
        self.names |= {name: Instance(self.names[kind]) for name, kind in _CUSTOMARY.items()}

    def visit_Import(self, node):
        for alias in node.names:
            if alias.name.startswith("evoskill"):
                module = import_module(alias.name)
                self.names[alias.asname or "evoskill"] = module if alias.asname else evoskill

    def visit_ImportFrom(self, node):
        module = import_module(node.module) if node.module.startswith("evoskill") else None
        for alias in node.names:
            self.names[alias.asname or alias.name] = module and getattr(module, alias.name)

    def visit_Name(self, node):
        return self.names.get(node.id)

    def visit_Await(self, node):
        return self.visit(node.value)

    def _bind(self, target, value):
        if isinstance(target, ast.Name):
            self.names[target.id] = value

    def visit_Assign(self, node):
        self._bind(node.targets[0], self.visit(node.value))

    def visit_withitem(self, node):
        self._bind(node.optional_vars, self.visit(node.context_expr))

    def visit_Attribute(self, node):
        owner, name = self.visit(node.value), node.attr
        if owner is None:
            return None
        assert not name.startswith("_"), f"{ast.unparse(node)} is private"
        if not isinstance(owner, Instance):
            return getattr(owner, name)
        if name in _attributes(owner.kind):
            return _instance(_attributes(owner.kind)[name])
        member = getattr(owner.kind, name)
        if isinstance(member, property):
            return _instance(member.fget.__annotations__.get("return"))
        is_method = inspect.isfunction(inspect.getattr_static(owner.kind, name))
        return member.__get__(owner) if is_method else member if callable(member) else None

    def visit_Call(self, node):
        called = self.visit(node.func)
        for argument in (*node.args, *node.keywords):
            self.visit(argument)
        if isinstance(called, Instance) or not _is_ours(called):
            return None
        keywords = dict.fromkeys(keyword.arg for keyword in node.keywords if keyword.arg)
        signature = inspect.signature(called)
        spread = len(keywords) < len(node.keywords) or ast.Starred in map(type, node.args)
        (signature.bind_partial if spread else signature.bind)(*node.args, **keywords)
        if called is evoskill.Library:
            known = {"location", *import_module("evoskill.settings").Settings.model_fields}
            assert keywords.keys() <= known, f"there is no setting {keywords.keys() - known}"
        return _instance(called if isinstance(called, type) else signature.return_annotation)


def check_python(code):
    """Raises at a name, member, argument or setting that evoskill does not have."""
    _Checker().visit(ast.parse(code))
