"""YAML that people write, read into a validated model.

A value is text unless the model's field asks for something else, so `no`, `010` and `1.10` stay
as they were typed. Field names and fixed choices may be in any letter case.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from evoskill.errors import InputError
from evoskill.model.charsets import decode

Model = TypeVar("Model", bound=BaseModel)
MAX_BYTES, MAX_DEPTH, MAX_VALUES = 2_000_000, 32, 100_000
_SHOWN = 5
_NULL = ("", "~", "null", "Null", "NULL")
_TAGS = (None, "!", *(f"tag:yaml.org,2002:{name}" for name in ("str", "seq", "map")))
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@dataclass
class _Node:
    line: int
    value: "str | list[_Node] | dict[str, _Node]"
    bare: bool = False
    """Text without quotation marks, which may mean null or a boolean."""
    values: int = 1
    characters: int = 0
    depth: int = 0


class _Fault(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"line {line}: {cause}")


def read_document(path: str | Path, model: type[Model]) -> Model:
    """Raises InputError, which names the file, the line and the cause."""
    return parse_document(read_bytes(path), model, str(path))


def read_bytes(path: str | Path) -> bytes:
    """Just enough of a file that is too large to show that it is."""
    try:
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def parse_document(data: bytes, model: type[Model], source: str) -> Model:
    """`source` is what errors call the document."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{source} is larger than {MAX_BYTES // 1_000_000} MB")
    text = decode(data, source).text
    try:
        root = _parse(text)
        return model.model_validate(_shape(root, [model]))
    except _Fault as fault:
        raise InputError(f"{source}, {fault}") from None
    except ValidationError as error:
        raise InputError(_explain(error, root, model, source)) from None


def _parse(text: str) -> _Node:
    try:
        events, anchors = yaml.parse(text, _PARSER), dict[str, _Node]()
        starts = (event for event in events if isinstance(event, yaml.DocumentStartEvent))
        documents = (_node(next(events), events, anchors, 0) for _ in starts)
        found = (node for node in documents if node.value != "")
        root, second = next(found, None), next(found, None)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        written = "".join(text.split("\n")[line - 1 : line])
        cause = " ".join(filter(None, (error.problem, error.context)))
        if "\t" in written[: len(written) - len(written.lstrip())]:
            cause = "it is indented with a tab; use spaces"
        raise _Fault(line, f"this is not valid YAML: {cause}") from None
    except (yaml.YAMLError, UnicodeError):
        bad = next((i for i, c in enumerate(text) if not (c.isprintable() or c in "\t\r\n")), 0)
        raise _Fault(text.count("\n", 0, bad) + 1, "a control character is not text") from None
    if root is None:
        raise _Fault(1, "the file is empty")
    if second is not None:
        raise _Fault(second.line, "a second document starts here; a file holds one")
    return root


def _node(event: Any, events: Iterator[Any], anchors: dict[str, _Node], depth: int) -> _Node:
    line = event.start_mark.line + 1
    if isinstance(event, yaml.AliasEvent):
        if event.anchor not in anchors:
            raise _Fault(line, "no anchor has this name; put text that starts with * in quotes")
        return anchors[event.anchor]
    if event.tag not in _TAGS:
        raise _Fault(line, "tags are not supported; put text that starts with ! in quotes")
    if isinstance(event, yaml.ScalarEvent):
        node = _Node(line, event.value, not event.style and not event.tag, 1, len(event.value))
    else:
        node, items = _Node(line, ""), []
        while max(depth, node.depth) < MAX_DEPTH:
            if isinstance(inner := next(events), yaml.CollectionEndEvent):
                break
            items.append(item := _node(inner, events, anchors, depth + 1))
            node.depth = max(node.depth, item.depth + 1)
            node.values += item.values
            node.characters += item.characters
            if node.values > MAX_VALUES or node.characters > 2 * MAX_BYTES:
                limit = f"{MAX_VALUES:,} values and {2 * MAX_BYTES:,} characters"
                raise _Fault(item.line, f"a file holds at most {limit}, with aliases written out")
        else:
            raise _Fault(line, f"this is nested more than {MAX_DEPTH} deep")
        node.value = _pairs(items) if isinstance(event, yaml.MappingStartEvent) else items
    if event.anchor:
        anchors[event.anchor] = node
    return node


def _pairs(items: list[_Node]) -> dict[str, _Node]:
    own: dict[str, _Node] = {}
    merged: dict[str, _Node] = {}
    for key, item in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key.value, str):
            raise _Fault(key.line, "a key must be text; put text that starts with { in quotes")
        if key.value == "<<" and key.bare:
            for other in item.value if isinstance(item.value, list) else [item]:
                if not isinstance(other.value, dict):
                    raise _Fault(key.line, "only a mapping can be merged with <<")
                merged = other.value | merged
        elif key.value in own:
            raise _Fault(key.line, f"{key.value!r} is given twice")
        else:
            own[key.value] = _Node(key.line, item.value, item.bare)
    return merged | own


def _options(annotations: Sequence[Any]) -> Iterator[Any]:
    for annotation in annotations:
        origin = get_origin(annotation)
        if origin in (Union, UnionType):
            yield from _options(get_args(annotation))
        elif origin is Annotated:
            yield from _options(get_args(annotation)[:1])
        else:
            yield annotation


def _is(option: Any, base: type) -> bool:
    kind = get_origin(option) or option
    return isinstance(kind, type) and issubclass(kind, base)


def _fold(name: str) -> str:
    return re.sub(r"[ -]", "_", name.strip().casefold())


def _fields(options: Sequence[Any]) -> dict[str, list[Any]]:
    fields: dict[str, list[Any]] = {}
    for model in (option for option in options if _is(option, BaseModel)):
        for name, field in model.model_fields.items():
            fields.setdefault(field.alias or name, []).append(field.annotation)
    return fields


def _shape(node: _Node, annotations: Sequence[Any]) -> Any:
    """Plain data, read as the fields that will hold it ask."""
    options = list(_options(annotations))
    if isinstance(node.value, str):
        return _scalar(node.value, node.bare, options)
    if isinstance(node.value, list):
        inner = [a for o in options if not _is(o, Mapping) for a in get_args(o)]
        return [_shape(item, inner) for item in node.value]
    fields, shaped, seen = _fields(options), {}, set()
    names = {_fold(name): name for name in fields}
    others = [a for o in options if _is(o, Mapping) for a in get_args(o)[1:]]
    for key, item in node.value.items():
        name = names.get(_fold(key), key)
        if name in seen:
            raise _Fault(item.line, f"{name!r} is given twice")
        seen.add(name)
        if name not in fields or item.value != "" or not item.bare:  # left blank: its default
            shaped[name] = _shape(item, fields.get(name, others))
    return shaped


def _scalar(text: str, bare: bool, options: Sequence[Any]) -> Any:
    if bare and NoneType in options and text in _NULL:
        return None
    if bare and bool in options and text.lower() in ("true", "false"):
        return text.lower() == "true"
    choices = [c for o in options if get_origin(o) is Literal for c in get_args(o)]
    choices += [member.value for o in options if _is(o, Enum) for member in o]
    if str in options or text in choices:
        return text
    return next((choice for choice in choices if _fold(str(choice)) == _fold(text)), text)


def _explain(error: ValidationError, root: _Node, model: type[BaseModel], source: str) -> str:
    """Values are not echoed, since one may be a secret."""
    faults: dict[tuple[int, str], str] = {}
    for found in error.errors():
        node, path, options, known = root, [], [model], list[str]()
        for part in found["loc"]:  # which also names the members of unions
            fields = _fields(options)
            if isinstance(node.value, list) and isinstance(part, int) and part < len(node.value):
                node, shown = node.value[part], str(part + 1)
            elif isinstance(node.value, dict) and (key := _key(node.value, str(part))) is not None:
                node, shown, known = node.value[key], key, list(fields)
            else:
                continue
            path.append(shown)
            inner = fields.get(str(part)) or [a for o in options for a in get_args(o)]
            options = list(_options(inner))
        cause = found["msg"].removeprefix("Value error, ")
        if found["type"] == "missing":
            cause = f"{found['loc'][-1]!r} is missing"
        elif found["type"] == "extra_forbidden":
            close = get_close_matches(_fold(str(found["loc"][-1])), known, 1)
            cause = "there is no such field" + (f"; is it {close[0]!r}?" if close else "")
        elif found["type"] == "model_type":
            cause = "this should be a mapping, with a `name: value` on each line"
        elif found["type"] == "string_type" and isinstance(node.value, dict | list):
            cause = "this should be text; put it in quotes if it starts with { or [ or holds ': '"
        faults.setdefault((node.line, ".".join(path)), cause)
    lines = [
        f"{source}, line {line}: {where}{': ' * bool(where)}{cause}"
        for (line, where), cause in sorted(faults.items())
    ]
    return "\n".join(lines[:_SHOWN] + [f"and {len(lines) - _SHOWN} more"] * (len(lines) > _SHOWN))


def _key(mapping: Mapping[str, _Node], name: str) -> str | None:
    return name if name in mapping else next((k for k in mapping if _fold(k) == _fold(name)), None)
