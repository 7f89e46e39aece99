"""Mouse and keyboard, through xdotool."""

import os
import re
import subprocess
from collections.abc import Mapping

from evoskill.model.action import Action
from evoskill.model.text import quote
from evoskill.surfaces.protocol import SurfaceError

KEYSYMS = {
    "Enter": "Return", "Backspace": "BackSpace", "Space": "space", "PageUp": "Prior",
    "PageDown": "Next", "ArrowUp": "Up", "ArrowDown": "Down", "ArrowLeft": "Left",
    "ArrowRight": "Right", "CapsLock": "Caps_Lock", "ContextMenu": "Menu",
    "NumpadEnter": "KP_Enter",
    **{name: name for name in ("Tab", "Escape", "Delete", "Insert", "Home", "End")},
    **{f"F{number}": f"F{number}" for number in range(1, 13)},
}  # fmt: skip
BUTTONS = {"left": 1, "middle": 2, "right": 3}
NOTCH = 100
_HELD = {
    "Control": "ctrl",
    "ControlOrMeta": "ctrl",
    "Alt": "alt",
    "Shift": "shift",
    "Meta": "super",
}
_MAX_NOTCHES = 60


def send_input(variables: Mapping[str, str], action: Action) -> None:
    words = ["mousemove", *_place(*action.point)] if action.point else []
    button, text = str(BUTTONS[action.button]), ""
    match action.kind:
        case "click":
            words += ["click", "--repeat", str(action.count), "--delay", "30", button]
        case "hover":
            pass
        case "mouse_down" | "mouse_up":
            words += [action.kind.replace("_", ""), button]
        case "drag":
            (x, y), to = action.point or (0, 0), (action.to_x or 0, action.to_y or 0)
            words += ["mousedown", "1"]
            for share in (0.1, 0.5, 1):
                words += ["mousemove", *_place(x + (to[0] - x) * share, y + (to[1] - y) * share)]
                words += ["sleep", "0.03"]
            words += ["mouseup", "1"]
        case "scroll":
            for distance, wheel in ((action.dy, 4), (action.dx, 6)):
                notches = min(_MAX_NOTCHES, max(1, round(abs(distance) / NOTCH)))
                turn = [
                    "click",
                    "--repeat",
                    str(notches),
                    "--delay",
                    "2",
                    str(wheel + (distance > 0)),
                ]
                words += turn if distance else []
        case "press":
            key = _chord(action.key or "")
            once = ["keydown", key, "sleep", f"{action.seconds:.2f}", "keyup", key]
            words = (once if action.seconds else ["key", key]) * action.count
        case "type":
            # The text may be a secret, which must not show among the processes' arguments. A
            # character that the keyboard lacks is mapped onto a key first, and that takes time.
            text = action.text or ""
            words = ["type", "--delay", "6" if text.isascii() else "120", "--file", "-"]
        case _:
            raise SurfaceError(f"a desktop application has no {action.kind.replace('_', ' ')}")
    if action.kind != "type":
        for key in (_HELD[modifier] for modifier in action.modifiers):
            words = ["keydown", key, *words, "keyup", key]
    if words:
        _run(variables, words, text)


def _place(x: float, y: float) -> list[str]:
    return [str(max(0, round(x))), str(max(0, round(y)))]


def _chord(chord: str) -> str:
    def keysym(name: str) -> str:
        name = re.sub(r"^(?:Key|Digit)(.)$", lambda found: found[1].lower(), name)
        if len(name) == 1:
            return name if name.isascii() and name.isalnum() else f"U{ord(name):04X}"
        if name not in KEYSYMS and name not in _HELD:
            raise SurfaceError(f"there is no key called {quote(name)}")
        return KEYSYMS.get(name) or _HELD[name]

    chord = re.sub(r"(?<=\+)[A-Z]$", lambda found: found[0].lower(), chord)  # else it adds Shift
    return "+".join(map(keysym, re.split(r"(?<=[^+])\+", chord)))


def _run(variables: Mapping[str, str], words: list[str], text: str) -> None:
    done = subprocess.run(
        ["xdotool", *words], input=text.encode(errors="replace"), capture_output=True, check=False,
        env={**os.environ, **variables, "LC_ALL": "C.UTF-8"},
    )  # fmt: skip
    if done.returncode:
        raise SurfaceError(f"xdotool failed: {done.stderr.decode(errors='replace').strip()[:200]}")
