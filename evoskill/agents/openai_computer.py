"""The actions of OpenAI's computer tool, as actions of an episode."""

from evoskill.agents.toolkit.arguments import Arguments, ToolFailure
from evoskill.agents.toolkit.controls import Controls
from evoskill.model.text import quote

PASSIVE = ("screenshot", "wait")
_WAIT = 2  # the action names no duration


def perform(controls: Controls, action: object) -> str:
    given = Arguments(action)
    held = given.items("keys", [])
    match kind := given.text("type"):
        case "click":
            button = given.text("button", "left")
            if button in ("back", "forward"):
                return controls.go(button)
            return controls.click(given.point, "middle" if button == "wheel" else button, 1, held)
        case "double_click":
            return controls.click(given.point, "left", 2, held)
        case "move":
            return controls.act("hover", given.point)
        case "scroll":
            by = given.number("scroll_x", 0), given.number("scroll_y", 0)
            return controls.scroll(given.point, by, held)
        case "drag":
            return controls.drag([Arguments(point).point for point in given.items("path")], held)
        case "keypress":
            return controls.press(held)
        case "type":
            return controls.act("type", text=given.text("text"))
        case "wait":
            return controls.wait(_WAIT)
        case "screenshot":  # every call is answered with one
            return "done"
    raise ToolFailure(f"{quote(kind)} is not available.")
