"""What a recorded input meant: a click and some keys are one entry into a field."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from evoskill.learning.errors import Unlearnable
from evoskill.model.screen import Element, Screen
from evoskill.model.spelling import same_entry
from evoskill.model.trajectory import Step
from evoskill.model.write import Write

_EDITING = re.compile(
    r"(?:Shift\+)?(?:Backspace|Delete|Home|End|ArrowLeft|ArrowRight|Space|.)"
    r"|(?:Control|Meta|ControlOrMeta)\+(?:[acvxz]|Backspace|Home|End)",
    re.I,
)


_UNFAITHFUL = {
    "drag": "a drag", "mouse_down": "a drag", "mouse_up": "a drag", "forward": "going forward",
    "new_tab": "opening an empty tab", "ask_human": "a person's answer",
}  # fmt: skip


@dataclass(frozen=True)
class Operation:
    kind: Any
    """A `SkillStep.kind`."""
    step: Step
    """The input that shows its target and screen."""
    after: Screen
    text: str = ""
    checked: bool = True
    masked: bool = False
    kept: str = ""
    """What the field held before, where that is part of what it holds now."""
    opening: Step | None = None
    """The first input of the move, if that was another: the click before the typing."""
    hover: tuple[Screen, Element] | None = None
    paged_from: Screen | None = None
    scrolled: bool = False
    optional: bool = False
    nth: str = ""
    """The name of the value that gives the target's place in its list."""
    tentative: str = ""
    """The complaint with which its write was refused, where the task foresaw that."""
    fallback: bool = False
    """It belongs to the task's answer to that refusal."""
    writes: list[Write] = field(default_factory=list)

    @property
    def target(self) -> Element | None:
        return self.step.target

    @property
    def first(self) -> Step:
        return self.opening or self.step

    def on(self, element: Element | None) -> bool:
        return bool(element and self.target and element.ref == self.target.ref)


def operations_of(step: Step, after: Screen, previous: Operation | None) -> list[Operation]:
    action, target, kind = step.action, step.target, step.action.kind
    move = Operation(kind, step, after, hover=(step.screen, step.hovered) if step.hovered else None)
    where = f"Step {step.index + 1}"
    if kind in _UNFAITHFUL:
        raise Unlearnable(
            f"{where} is {_UNFAITHFUL[kind]}, which a skill cannot repeat faithfully."
        )
    if kind in ("navigate", "back", "reload"):
        return [replace(move, text=action.url or "")]
    if target is None or target.role == "blank":
        if kind == "press":
            return [replace(move, text=action.key or "", step=step.but(target=None))]
        if step.sent or step.effect.appeared or step.effect.navigated:
            raise Unlearnable(f"{where} acted on a spot where no control could be identified.")
        closes = kind == "click" and len(after.shown) < len(step.screen.shown)
        return [replace(move, kind="press", text="Escape", step=step.but(target=None))] * closes
    if target.role in ("canvas", "frame"):
        raise Unlearnable(f"{where} acted on a {target.role}, whose content cannot be identified.")
    if kind == "read":
        return [move]
    if kind == "upload":
        return [replace(move, text="\n".join(action.files or []))]
    if "select" in (target.input, kind) and action.key != "Tab":
        chosen = action.text if kind == "select" and step.value is None else step.value
        changed = kind == "select" or (chosen is not None and chosen != target.value)
        return [replace(move, kind="select", text=chosen or "")] * changed
    if target.checked is not None and (
        kind == "check" or step.checked not in (None, target.checked)
    ):
        return [
            replace(
                move,
                kind="check",
                checked=action.checked if kind == "check" else bool(step.checked),
            )
        ]
    if target.takes_text and (kind in ("type", "fill") or _EDITING.fullmatch(action.key or "")):
        return _entries(move, target, previous)
    if kind == "type":
        raise Unlearnable(f"{where} typed into {target}, which is no field.")
    if kind == "click" and target.input == "file":
        return []
    return [replace(move, text=action.key or "")]


def _entries(move: Operation, target: Element, previous: Operation | None) -> list[Operation]:
    step, typed = move.step, move.step.action.text or ""
    multiline = target.input in ("textarea", "rich") or step.action.kind == "fill"
    closer = (
        {"\n": "Enter", "\t": "Tab"}.get(typed[-1:])
        if not multiline or typed[-1:] == "\t"
        else None
    )
    typed = typed[:-1] if closer else typed
    if step.action.kind == "type" and ("\t" in typed or ("\n" in typed and not multiline)):
        raise Unlearnable(
            f"Step {step.index + 1} typed into several fields at once.",
            "Have the agent type into one field at a time.",
        )
    goes_on = previous is not None and previous.kind == "fill" and previous.on(target)
    original = previous.target.value if goes_on and previous and previous.target else target.value
    held = step.value
    if held is None or (closer and not held):  # the field went away with its form
        held = (
            previous.text if goes_on and previous and step.action.kind == "type" else ""
        ) + typed
    masked = held != typed and bool(typed) and same_entry(held, typed, masked=True)
    kept = original if original and typed != held and not masked and original in held else ""
    if target.input == "password":
        held, masked, kept = held if "⟦" in held else typed, False, ""
    fill = replace(move, kind="fill", text=typed if masked else held, masked=masked, kept=kept)
    if closer is None:
        return [fill]
    filled = [e.but(value=held) if e.ref == target.ref else e for e in step.screen.elements]
    screen = step.screen.but(elements=filled)
    return [
        replace(fill, after=screen),
        replace(move, kind="press", text=closer, step=step.but(screen=screen)),
    ]


def add_operation(moves: list[Operation], move: Operation) -> None:
    """An entry takes in the clicks and entries on the same field that came just before it."""
    while move.kind in ("fill", "select") and moves and moves[-1].on(move.target):
        last = moves[-1]
        if last.kind not in ("click", move.kind) or (last.writes and last.kind != "fill"):
            break
        moves.pop()
        move = replace(
            move, step=last.step if last.kind == move.kind else move.step, opening=last.first,
            hover=last.hover, scrolled=last.scrolled, paged_from=last.paged_from,
            writes=[*last.writes, *move.writes],
        )  # fmt: skip
    moves.append(move)
