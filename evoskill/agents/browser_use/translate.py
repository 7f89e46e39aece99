"""browser-use's actions in evoskill's terms."""

import re
from collections.abc import Mapping
from typing import Any

from evoskill.model.redaction import marker

_KEYS = {
    "ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "return": "Enter",
    "esc": "Escape", "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft",
    "right": "ArrowRight",
} | {
    key.lower(): key
    for key in (
        "Control", "Meta", "Alt", "Shift", "Enter", "Escape", "Tab", "Space", "Backspace", "Delete",
        "Home", "End", "PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
        *(f"F{n}" for n in range(1, 13)),
    )
}  # fmt: skip


def translate(name: str, params: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The inputs that an action stands for, the first without its target. Empty if it is none."""
    match name:
        case "click" if "index" in params or {"coordinate_x", "coordinate_y"} <= params.keys():
            return [{"kind": "click"}]
        case "input" if params.get("clear", True):
            return [{"kind": "fill", "text": _marked(params["text"])}]
        case "input":
            to_end = {"kind": "press", "key": "ControlOrMeta+End"}
            return [{"kind": "click"}, to_end, {"kind": "type", "text": _marked(params["text"])}]
        case "select_dropdown":
            return [{"kind": "select", "text": _marked(params["text"])}]
        case "upload_file":
            return [{"kind": "upload", "files": [params["path"]]}]
        case "send_keys":
            return [_keys(params["keys"])]
        case "navigate":
            url = params["url"] if ":" in params["url"] else f"https://{params['url']}"
            return [{"kind": "new_tab" if params.get("new_tab") else "navigate", "url": url}]
        case "go_back":
            return [{"kind": "back"}]
    return []


def _keys(keys: str) -> dict[str, Any]:
    """`send_keys` takes a key, a chord or plain text."""
    parts = keys.split("+")
    if all(part.strip().lower() in _KEYS for part in parts[:-1] or parts):
        chord = (_KEYS.get(part.strip().lower(), part.strip()) for part in parts)
        return {"kind": "press", "key": "+".join(chord)}
    return {"kind": "type", "text": _marked(keys)}


def _marked(text: str) -> str:
    return re.sub(r"<secret>(.*?)</secret>", lambda found: marker(found[1]), text)
