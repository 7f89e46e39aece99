"""Key names as models write them (xdotool's, or in capitals), spelled for Playwright."""

import re
import sys
from collections.abc import Iterable

from evoskill.agents.toolkit.arguments import ToolFailure
from evoskill.model.text import quote

# A model that writes "cmd+a" means the platform's own shortcut key.
_COMMAND = "Meta" if sys.platform == "darwin" else "Control"
_MODIFIERS = {
    "ctrl": "Control", "control": "Control", "alt": "Alt", "option": "Alt", "shift": "Shift",
    "cmd": _COMMAND, "command": _COMMAND, "meta": "Meta", "super": "Meta", "win": "Meta",
}  # fmt: skip
_PLAIN = (
    "Enter", "Tab", "Escape", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown",
    "Space", "CapsLock", "ContextMenu", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight",
)  # fmt: skip
_NAMED = {name.lower(): name for name in _PLAIN} | {
    "return": "Enter", "kpenter": "Enter", "numpadenter": "Enter", "esc": "Escape", "del": "Delete",
    "up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
    "prior": "PageUp", "next": "PageDown", "pgup": "PageUp", "pgdn": "PageDown",
    "menu": "ContextMenu", "plus": "+", "minus": "-", "equal": "=", "comma": ",", "period": ".",
    "slash": "/", "backslash": "\\", "semicolon": ";", "apostrophe": "'", "grave": "`",
    "bracketleft": "[", "bracketright": "]", "underscore": "_",
}  # fmt: skip
_WHITESPACE = {" ": "Space", "\n": "Enter", "\r": "Enter", "\t": "Tab"}


def split(text: str) -> list[str]:
    """The keys of a chord such as "ctrl+shift+t" or "ctrl++"."""
    return [text] if len(text) == 1 else re.findall(r"[^+\s]+|(?<=\+)\+$", text)


def chord(names: Iterable[str]) -> str:
    keys = [_key(name) for name in names]
    if not keys:
        raise ToolFailure("No key was named.")
    if "Shift" in keys:
        keys = [key.upper() if len(key) == 1 else key for key in keys]
    return "+".join(keys)


def modifiers(names: Iterable[str]) -> list[str]:
    keys = [_key(name) for name in names]
    if others := [key for key in keys if key not in _MODIFIERS.values()]:
        raise ToolFailure(f"{quote(others[0])} is not a modifier key.")
    return keys


def _key(name: object) -> str:
    name = str(name)
    if len(name) == 1:
        return _WHITESPACE.get(name, name.lower())
    bare = re.sub(r"_[lr]$|[\s_-]", "", name.lower())
    if re.fullmatch(r"f([1-9]|1[0-2])", bare):
        return bare.upper()
    if key := _MODIFIERS.get(bare) or _NAMED.get(bare) or re.sub(r"^kp(\d)$|.*", r"\1", bare):
        return key
    raise ToolFailure(f"There is no key called {quote(name)}.")
