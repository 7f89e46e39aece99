"""The members of Claude's computer and browser toolsets, as actions of an episode."""

from evoskill.agents.toolkit import keys
from evoskill.agents.toolkit.arguments import Arguments, Point, ToolFailure
from evoskill.agents.toolkit.controls import NOTCH, Controls, Target, toward
from evoskill.agents.toolkit.outline import matches, outline, page_text
from evoskill.model.text import quote
from evoskill.providers.images import Picture

PASSIVE = frozenset(
    {"screenshot", "zoom", "cursor_position", "wait", "read_page", "find", "get_page_text",
     "list_tabs"}
)  # fmt: skip
TAB_MEMBERS = frozenset({"new_tab", "list_tabs", "switch_tab", "close_tab"})
_CLICKS = {
    "left_click": ("left", 1), "double_click": ("left", 2), "triple_click": ("left", 3),
    "right_click": ("right", 1), "middle_click": ("middle", 1),
}  # fmt: skip
_POINTER = {"mouse_move": "hover", "left_mouse_down": "mouse_down", "left_mouse_up": "mouse_up"}


def computer(controls: Controls, member: str, given: Arguments) -> str | Picture:
    def point(name: str = "coordinate") -> Point:
        x, y = given.numbers(name, 2)
        return x, y

    def held() -> list[str]:
        return keys.split(given.text("text", ""))

    if member in _CLICKS:
        at = point() if "coordinate" in given else controls.cursor
        return controls.click(at, *_CLICKS[member], held())
    match member:
        case "mouse_move":
            return controls.act("hover", point())
        case "left_mouse_down" | "left_mouse_up":
            at = point() if "coordinate" in given else controls.cursor
            return controls.act(_POINTER[member], at)
        case "left_click_drag":
            return controls.drag([point("start_coordinate"), point()], held())
        case "scroll":
            moved = controls.cursor if controls.cursor != (0, 0) else None
            over = point() if "coordinate" in given else moved
            return controls.scroll(over, _scrolled(given), held())
        case "cursor_position":
            return f"X={controls.cursor[0]:g},Y={controls.cursor[1]:g}"
    return _common(controls, member, given)


def browser(controls: Controls, member: str, given: Arguments) -> str | Picture:
    if "tab_id" in given and member != "close_tab":
        controls.switch_to(given.text("tab_id"))
    if member in _CLICKS:
        held = keys.split(given.text("modifiers", ""))
        return controls.click(_target(given), *_CLICKS[member], held)
    if member in _POINTER:
        return controls.act(_POINTER[member], _target(given))
    match member:
        case "hover" | "scroll_to":  # aiming at an element brings it into view
            return controls.act("hover", _target(given))
        case "left_click_drag":
            return controls.drag([given.inner("from").point, given.inner("target").point])
        case "scroll":
            return controls.scroll(given.inner("target").point, _scrolled(given))
        case "form_input":
            return controls.set_value(given.inner("target").text("ref"), given.raw.get("value"))
        case "navigate":
            return controls.go(given.text("url"))
        case "read_page":
            seen = controls.look()
            around = controls.element(given.text("ref")) if "ref" in given else None
            return outline(seen, only=given.text("filter", ""), around=around)
        case "find":
            return matches(controls.look(), given.text("query"))
        case "get_page_text":
            return page_text(controls.look())
        case "new_tab":
            return controls.act("new_tab")
        case "close_tab":
            return controls.close(given.text("tab_id"))
        case "switch_tab":
            return given.text("tab_id")
        case "list_tabs":
            controls.tabs.refresh()
            return ""
    return _common(controls, member, given)


def _common(controls: Controls, member: str, given: Arguments) -> str | Picture:
    match member:
        case "screenshot":
            return controls.screenshot()
        case "zoom":
            return controls.zoom(given.numbers("region", 4))
        case "type":
            return controls.act("type", text=given.text("text"))
        case "key":
            return _press(controls, given.text("text"), int(given.number("repeat", 1)))
        case "hold_key":
            return controls.press(keys.split(given.text("text")), hold=given.number("duration"))
        case "wait":
            return controls.wait(given.number("duration"))
    raise ToolFailure(f"{quote(member)} is not available.")


def _press(controls: Controls, text: str, repeat: int) -> str:
    """`text` is a chord, or several with spaces between them."""
    chords = [keys.split(chord) for chord in text.replace(" + ", "+").split() or [text]]
    for chord in chords:
        keys.chord(chord)  # a bad name stops the sequence before it begins
    if len(chords) == 1:
        return controls.press(chords[0], count=repeat)
    if not 1 <= repeat * len(chords) <= 100:
        raise ToolFailure("A call can press between 1 and 100 keys.")
    *leading, final = chords * repeat
    said = [controls.press(chord, last=False) for chord in leading]
    return "\n".join([*said, controls.press(final)])


def _target(given: Arguments) -> Target:
    target = given.inner("target")
    return target.text("ref") if "ref" in target else target.point


def _scrolled(given: Arguments) -> Point:
    return toward(given.text("scroll_direction"), given.number("scroll_amount", 3) * NOTCH)
