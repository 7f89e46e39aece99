"""Mouse and keyboard."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page

from evoskill.model.action import Action
from evoskill.model.screen import Element
from evoskill.model.spelling import as_date
from evoskill.surfaces.browser.frames import Frames, Point
from evoskill.surfaces.browser.scripts import call
from evoskill.surfaces.protocol import SurfaceError, UnreachableError

Wait = Callable[[], bool]
_ASSIGNED = {"select", "date", "time", "datetime-local", "month", "week", "color", "range"}
_EDITING = re.compile(r"(?:Control|Meta)(?=\+(?:Shift\+)?(?:Key)?[acvxz]$)|ControlOrMeta", re.I)
_DRAG_PAUSE, _KEY_PAUSE = 80, 15  # milliseconds


def send_input(
    page: Page, frames: Frames, action: Action, target: Element | None, await_requests: Wait
) -> None:
    """`await_requests` waits for those that the input has set off so far, and says if it had to."""

    def point(*, press: bool) -> Point | None:
        return action.point or (frames.aim(target, press=press) if target else None)

    def move(*, press: bool = False) -> None:
        if to := point(press=press):
            page.mouse.move(*to)

    match action.kind:
        case "click" | "check":
            with _holding(page, action):
                at = point(press=True)
                assert at is not None
                page.mouse.click(*at, button=action.button, click_count=action.count)
        case "hover":
            move()
        case "drag":
            with _holding(page, action):
                move()
                page.mouse.down()
                # A sortable list takes some frames to notice a drag, and more to make room.
                for steps in (8, 1):
                    page.mouse.move(action.to_x or 0, action.to_y or 0, steps=steps)
                    page.wait_for_timeout(_DRAG_PAUSE)
                page.mouse.up()
        case "mouse_down":
            move()
            page.mouse.down(button=action.button)
        case "mouse_up":
            move()
            page.mouse.up(button=action.button)
        case "scroll":
            with _holding(page, action):
                move()
                page.mouse.wheel(action.dx, action.dy)
        case "type":
            if action.ref and target and target.input and not target.focused:
                frames.handle(target).focus()
            _type(page, action.text or "")
        case "press":
            if action.ref and target and not target.focused:
                frames.handle(target).focus()
            _press(page, action)
        case "fill" | "select" if target is not None:
            _fill(page, frames, target, action.text or "", await_requests)
        case "upload" if target is not None:
            _upload(page, frames, target, action.files or [])
        case _:
            raise SurfaceError(f"{action.kind} needs a control to act on")


@contextmanager
def _holding(page: Page, action: Action) -> Iterator[None]:
    for key in action.modifiers:
        page.keyboard.down(key)
    try:
        yield
    finally:
        for key in action.modifiers:
            page.keyboard.up(key)


def _for_platform(page: Page, chord: str) -> str:
    """Select all, copy, paste, cut and undo take Meta on a Mac. The browser's platform counts."""
    if not _EDITING.search(chord):
        return chord
    is_mac = page.evaluate("navigator.platform").startswith("Mac")
    return _EDITING.sub("Meta" if is_mac else "Control", chord)


def _press(page: Page, action: Action) -> None:
    key = _for_platform(page, action.key or "")
    with _holding(page, action):
        for _ in range(action.count):
            page.keyboard.press(key, delay=action.seconds * 1000)


def _type(page: Page, text: str) -> None:
    # Key by key costs milliseconds a character; the tail is enough to wake a key handler.
    if len(text) > 60 and not {"\n", "\t"} & set(text):
        page.keyboard.insert_text(text[:-1])
        text = text[-1]
    page.keyboard.type(text)


def _fill(page: Page, frames: Frames, field: Element, text: str, await_requests: Wait) -> None:
    frame = frames.of(field)
    if not field.input or field.input == "file":
        raise SurfaceError(f"{field} takes no text")
    if field.disabled or field.readonly:
        raise SurfaceError(f"{field} cannot be edited")
    # A select that is dressed up by a widget is out of sight, and still holds the value.
    if not field.hidden:
        frames.aim(field, press=False)
    if field.input == "date" and (day := as_date(text)):
        text = day.isoformat()
    if field.input in _ASSIGNED:
        if problem := call(frame, "assign", {"ref": field.ref, "text": text}):
            raise UnreachableError(f"{field} {problem}")
        return

    def select_all() -> None:
        if not call(frame, "selectAll", field.ref):
            raise UnreachableError(f"{field} did not take the focus")
        if field.input in (
            "rich",
            "code",
        ):  # an editor has a selection of its own
            page.keyboard.press(_for_platform(page, "ControlOrMeta+a"))

    select_all()
    if not field.focused and await_requests():  # leaving the last field may draw the form anew
        select_all()
    if not text:
        page.keyboard.press("Delete")
        return
    if field.typing == "keys":
        if field.value:
            page.keyboard.press("Backspace")
        page.keyboard.type(text, delay=_KEY_PAUSE)
        return
    # An editor would answer a key with a closing bracket or a suggestion.
    one_key = text[-1].isprintable() and field.input != "code" and not field.typing
    if head := text[:-1] if one_key else text:
        page.keyboard.insert_text(head)
    if one_key:
        page.keyboard.type(text[-1])
    held = call(frame, "entry", field.ref)
    can_retype = text.isprintable() and field.input != "code"
    if held and held["value"].split() != text.split() and can_retype:
        select_all()  # some masks take real keys only
        page.keyboard.press("Delete")
        page.keyboard.type(text)


def _upload(page: Page, frames: Frames, target: Element, files: list[str]) -> None:
    for file in files:
        if not Path(file).is_file():
            raise SurfaceError(f"there is no file {file}")
    if target.input == "file":
        frames.handle(target).set_input_files(files)
        return
    with page.expect_file_chooser(timeout=5000) as chooser:
        page.mouse.click(*frames.aim(target, press=True))
    chooser.value.set_files(files)
