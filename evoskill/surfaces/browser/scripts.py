"""The JavaScript that runs in pages, and calls into it."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.sync_api import Frame

_FILES = (
    "passwords", "dom", "widgets", "describe", "rows", "tables", "captions", "glance",
    "snapshot", "messages", "changes", "input", "drag", "appearance", "capture",
)  # fmt: skip
_EXPORTS = (
    "snapshot, snapshotUnless, stamp, aim, subjectAt, entry, elementOf, selectAll, assign, "
    "scrollOn, scrollList, mute, calm, capture, landings, dropPoint, appearance"
)
# One JSON string crosses the wire several times faster than the same data as objects.
_CALL = """async ([name, argument]) =>
  window.__evoskill ? JSON.stringify(await window.__evoskill[name](argument) ?? null) : null"""


@cache
def source(name: str) -> str:
    return (files(__package__) / "js" / f"{name}.js").read_text(encoding="utf-8")


@cache
def library() -> str:
    body = "\n".join(map(source, _FILES))
    export = f"Object.defineProperty(window, '__evoskill', {{value: {{{_EXPORTS}}}}});"
    return f"(() => {{ if (window.__evoskill) return;\n{body}\n{export} }})()"


def call(frame: Frame, name: str, argument: Any = None) -> Any:
    answer = frame.evaluate(_CALL, [name, argument])
    if answer is None:
        frame.evaluate(library())
        answer = frame.evaluate(_CALL, [name, argument])
    return loads(answer or "null")


def loads(text: str) -> Any:
    """Pages can hold halves of surrogate pairs, which no file or database accepts."""
    data = json.loads(text)
    if "\\ud" in text:
        data = json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))
    return data
