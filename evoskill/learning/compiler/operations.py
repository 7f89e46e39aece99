"""Fold recorded inputs into operations: a click on a field and some keys are one fill."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from evoskill.learning.errors import Unlearnable
from evoskill.model.code_boxes import PIECE
from evoskill.model.listing import Listing
from evoskill.model.redaction import marker
from evoskill.model.screen import Element, Screen, Typing
from evoskill.model.spelling import same_entry
from evoskill.model.target import Target
from evoskill.model.template import Values
from evoskill.model.trajectory import Step
from evoskill.model.write import Write

_EDITING = re.compile(
    r"(?:Shift\+)?(?:Backspace|Delete|Home|End|ArrowLeft|ArrowRight|Space|.)"
    r"|(?:Control|Meta|ControlOrMeta)\+(?:[acvxz]|Backspace|Home|End)",
    re.I,
)
_SHORT_TEXT = 80  # characters; such a text may be a setting that an addition depends on
_WIDEST_ICON = 60  # pixels
_UNREPEATABLE = {
    "mouse_down": "half of a drag", "mouse_up": "half of a drag", "forward": "going forward",
    "new_tab": "opening an empty tab", "ask_human": "a person's answer",
}  # fmt: skip


@dataclass(frozen=True)
class Operation:
    """One thing that a run did, made of one or more recorded inputs. It becomes one skill step."""

    kind: Any
    """A `SkillStep.kind`."""
    step: Step
    """The input that shows its target and screen."""
    after: Screen
    text: str = ""
    checked: bool = True
    masked: bool = False
    typing: Typing = ""
    appends: bool = False
    consumed: bool = False
    beside: bool = False
    kept: str = ""
    """What the field held before, where that is part of what it holds now."""
    opening: Step | None = None
    """The first input, if that is not `step`: the click before the typing."""
    hover: tuple[Screen, Element] | None = None
    """What was hovered over to reveal the target."""
    paged_from: Screen | None = None
    """The list's first page, if pages were turned to reach the target."""
    searched: tuple["Operation", ...] = ()
    """The page turns and the openings of sections that led to the target."""
    scrolled: bool = False
    optional: bool = False
    nth: str = ""
    """The name of the value that gives the target's place in its list."""
    tentative: str = ""
    """The error with which its write was refused, if the task gives a fallback for that."""
    fallback: bool = False
    """Whether it is part of the fallback after such a refusal."""
    writes: list[Write] = field(default_factory=list)
    rows: Listing | None = None
    """The list of which a read takes every row."""
    pagers: tuple[Target, ...] = ()
    """The controls with which the run went through that list."""

    @property
    def target(self) -> Element | None:
        return self.step.target

    @property
    def first(self) -> Step:
        return self.opening or self.step

    def on(self, element: Element | None) -> bool:
        """Whether `element` is its target."""
        return bool(element and self.target and element.ref == self.target.ref)


def operations_of(step: Step, after: Screen, previous: Operation | None) -> list[Operation]:
    """The operations that one input amounts to: none if it did nothing, two for "text\\n"."""
    action, target, kind = step.action, step.target, step.action.kind
    op = Operation(kind, step, after, hover=(step.screen, step.hovered) if step.hovered else None)
    where = f"Step {step.index + 1}"
    if kind in _UNREPEATABLE:
        raise Unlearnable(
            f"{where} is {_UNREPEATABLE[kind]}, which a skill cannot repeat faithfully."
        )
    if kind == "drag":
        if not (step.landings and target and target.role not in ("blank", "canvas", "frame")):
            raise Unlearnable(f"{where} is a drag that does not lead from one thing to another.")
        return [op]
    if kind in ("navigate", "back", "reload"):
        return [replace(op, text=action.url or "")]
    closes = kind == "click" and len(after.shown) < len(step.screen.shown)
    if closes and _is_backdrop(target, step.screen) and not (step.sent or step.effect.navigated):
        return [replace(op, kind="press", text="Escape", step=step.but(target=None))]
    if target is None or target.role == "blank":
        if kind == "press":
            return [replace(op, text=action.key or "", step=step.but(target=None))]
        if kind == "type" and (action.text or "").isprintable():
            typed = replace(op, kind="fill", text=action.text or "", consumed=True)
            return [replace(typed, step=step.but(target=None))]
        if step.sent or step.effect.appeared or step.effect.navigated:
            near = next((step.screen.element(landing.ref) for landing in step.landings), None)
            if kind == "click" and near:
                return [replace(op, step=step.but(target=near), beside=True)]
            raise Unlearnable(f"{where} acted on a spot where no control could be identified.")
        if closes:
            return [replace(op, kind="press", text="Escape", step=step.but(target=None))]
        return []
    if target.role in ("canvas", "frame"):
        raise Unlearnable(f"{where} acted on a {target.role}, whose content cannot be identified.")
    if kind == "read":
        return [op]
    if kind == "upload":
        return [replace(op, text="\n".join(action.files or []))]
    if "select" in (target.input, kind) and action.key != "Tab":
        chosen = action.text if kind == "select" and step.value is None else step.value
        changed = kind == "select" or (chosen is not None and chosen != target.value)
        return [replace(op, kind="select", text=chosen or "")] if changed else []
    if target.checked is not None and (
        kind == "check" or step.checked not in (None, target.checked)
    ):
        checked = action.checked if kind == "check" else bool(step.checked)
        return [replace(op, kind="check", checked=checked)]
    if target.takes_text and (kind in ("type", "fill") or _edits(step, target)):
        return _typing_operations(op, target, previous)
    if kind == "type":
        raise Unlearnable(f"{where} typed into {target}, which is no field.")
    if kind == "click" and target.input == "file":
        return []
    return [replace(op, text=action.key or "", step=step.but(target=_row_text(step, target)))]


def _is_backdrop(target: Element | None, screen: Screen) -> bool:
    """Whether it is the nameless sheet behind a pop-up, which takes any click outside that."""
    if target is None or target.role != "clickable" or target.caption:
        return False
    return target.hidden or 2 * target.box.width * target.box.height > screen.width * screen.height


def _row_text(step: Step, target: Element) -> Element:
    """For a click on a row's filler, which is a click on the row, its first text."""
    is_filler = target.role == "clickable" and not (target.name or target.icon)
    if not (is_filler and target.column.startswith("#") and target.box.width > _WIDEST_ICON):
        return target
    texts = (e for e in step.screen.shown if e.row == target.row and e.role == "clickable")
    return next((e for e in texts if e.name), target)


def _edits(step: Step, field: Element) -> bool:
    """Whether a key changed the field's text, rather than gave a command."""
    key, held = step.action.key or "", step.value or ""
    if key in ("Enter", "Shift+Enter"):
        return field.is_multiline and not step.sent and held.count("\n") > field.value.count("\n")
    removes_chip = key in ("Backspace", "Delete") and not field.value and step.effect.changed
    return _EDITING.fullmatch(key) is not None and not removes_chip


def _typing_operations(
    op: Operation, target: Element, previous: Operation | None
) -> list[Operation]:
    """A fill with the field's whole text, and a key press if the typing ended in Enter or Tab."""
    step, typed = op.step, op.step.action.text or ""
    multiline = target.is_multiline or step.action.kind == "fill"
    final_key = None
    if typed.endswith("\t"):
        final_key = "Tab"
    elif typed.endswith("\n") and not multiline:
        final_key = "Enter"
    typed = typed[:-1] if final_key else typed
    if step.action.kind == "type" and ("\t" in typed or ("\n" in typed and not multiline)):
        raise Unlearnable(
            f"Step {step.index + 1} typed into several fields at once.",
            "Have the agent type into one field at a time.",
        )
    continued = previous if previous and previous.kind == "fill" and previous.on(target) else None
    original = continued.target.value if continued and continued.target else target.value
    held = step.value
    if held is None or (final_key and not held):  # the field went away with its form
        held = continued.text + typed if continued and step.action.kind == "type" else typed
    masked = held != typed and bool(typed) and same_entry(held, typed, masked=True)
    kept = original if original and typed != held and not masked and original in held else ""
    if target.input == "password":
        held, masked, kept = held if "⟦" in held else typed, False, ""
    field = op.after.element(target.ref)
    fill = replace(
        op, kind="fill", text=typed if masked else held, masked=masked, kept=kept,
        typing=field.typing if field else "",
    )  # fmt: skip
    if typed.strip() and not held and step.effect.changed and target.input != "password":
        fill = replace(fill, text=typed, consumed=not step.sent or typed[-1] in ",; ")
    if final_key is None:
        return [fill]
    filled = [e.but(value=held) if e.ref == target.ref else e for e in step.screen.elements]
    screen = step.screen.but(elements=filled)
    return [
        replace(fill, after=screen),
        replace(op, kind="press", text=final_key, step=step.but(screen=screen)),
    ]


def add_operation(ops: list[Operation], op: Operation) -> None:
    """Append `op`, in place of the operations before it that were only its beginning."""
    while ops and _begins(ops[-1], op):
        last = ops.pop()
        step = last.step if last.kind == op.kind else op.step
        if op.kind == "click":  # what is known of its effect is in the second
            step = op.step.but(screen=last.step.screen, target=last.target)
        op = replace(
            op, step=step, opening=last.first, hover=last.hover, scrolled=last.scrolled,
            paged_from=last.paged_from, writes=[*last.writes, *op.writes],
            typing=op.typing or last.typing,
        )  # fmt: skip
        if op.kind == "click":
            break
    ops.append(op)


def _begins(last: Operation, op: Operation) -> bool:
    """Whether `last` is a part of `op`: a click into its field, or half of its double click."""
    one, other = last.target, op.target
    if one is None or other is None or last.consumed:
        return False
    if op.kind == last.kind == "click":
        doubled = (last.step.action.count, op.step.action.count) == (1, 2)
        same = last.on(other) or (one.name, one.box) == (other.name, other.box)
        return doubled and same and op.step.source == "page" and not last.writes
    if op.kind not in ("fill", "select") or not last.on(other):
        return False
    if last.kind == "press":
        broke_line = last.text.endswith("Enter") and other.is_multiline and "\n" in op.text
        return broke_line and bool(other.value) and not last.writes
    # A click into a field may have sent something, but the entries before a write are its own.
    return last.kind in ("click", op.kind) and not (last.writes and last.kind != "fill")


def as_appended(op: Operation) -> Operation:
    """Text that was added at the end of a long text is all that the entry is."""
    was = op.target.value if op.target and op.target.input == "textarea" else ""
    is_long = "\n" in was.strip() or len(was) > _SHORT_TEXT
    if op.kind == "fill" and is_long and op.text.startswith(was) and op.text[len(was) :].strip():
        return replace(op, text=op.text[len(was) :], appends=True, kept="")
    return op


def fold_keys(ops: list[Operation], values: Values) -> list[Operation]:
    """Characters that were pressed outside any field, and spell a value, are one entry.

    A grid opens its editor at the first of them, and that takes the rest.
    """
    folded, at = [], 0
    while at < len(ops):
        keys = list(takewhile(_is_character, ops[at:]))
        text = "".join(op.text.removeprefix("Shift+").replace("Space", " ") for op in keys)
        for rest in ops[at + len(keys) :][:1] if keys else ():
            if rest.kind == "fill" and rest.target and rest.target.value == text:
                keys, text = [*keys, rest], rest.text
        if keys and text in values.values():
            step, writes = keys[0].step.but(target=None), [w for op in keys for w in op.writes]
            typed = Operation("fill", step, keys[-1].after, text, consumed=True, writes=writes)
            folded.append(typed)
            at += len(keys)
        else:
            folded.append(ops[at])
            at += 1
    return folded


def _is_character(op: Operation) -> bool:
    key = op.text.removeprefix("Shift+")
    return op.kind == "press" and (len(key) == 1 or key == "Space")


def fold_boxes(ops: list[Operation]) -> list[Operation]:
    """The pieces of a secret that went into a row of boxes are one entry, into the first."""
    folded: list[Operation] = []
    begun, expected = 0, 1
    for op in ops:
        piece = PIECE.fullmatch(op.text) if op.kind == "fill" else None
        folded.append(op)
        if piece is None:
            continue
        whole, number, count = marker(piece[1]), int(piece[2]), int(piece[3])
        if number == 1:
            begun, expected = len(folded) - 1, 1
        if number != expected:
            continue
        expected += 1
        parts = folded[begun:]
        if number == count or op.step.action.text == whole:
            writes = [write for part in parts for write in part.writes]
            folded[begun:] = [replace(parts[0], text=whole, after=op.after, writes=writes)]
    return folded
