"""From what was done, input by input, to what was meant: moves, without detours and retries."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from evoskill.learning.describing import Unlearnable, general, is_lone
from evoskill.model import wording
from evoskill.model.screen import Element, Screen
from evoskill.model.spelling import as_date, same_entry
from evoskill.model.template import Values, names
from evoskill.model.trajectory import Run, Step
from evoskill.model.write import Write
from evoskill.runtime import datepicker, paging
from evoskill.runtime.guards import overlays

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
class Move:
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
    writes: list[Write] = field(default_factory=list)

    @property
    def target(self) -> Element | None:
        return self.step.target

    @property
    def first(self) -> Step:
        return self.opening or self.step

    def on(self, element: Element | None) -> bool:
        return bool(element and self.target and element.ref == self.target.ref)


def clean(run: Run, values: Values, *, tolerant: bool = False) -> list[Move]:
    """`tolerant` leaves out what cannot be replayed instead of refusing, and keeps the mistakes."""
    if run.unrecorded and not tolerant:
        raise Unlearnable(f"Part of it was not recorded: {run.unrecorded[0]}.")
    moves: list[Move] = []
    pending: dict[str, Any] = {}
    for step in run.steps:
        after = run.screen_after(step.index)
        if _on_the_way(step, after, pending) or (
            step.index == 0 and step.action.url == run.task.url and step.action.url
        ):
            if step.sent and moves:  # set off by the move before, and late
                moves[-1] = replace(moves[-1], writes=[*moves[-1].writes, *step.sent])
            continue
        try:
            new = _moves_of(step, after, moves[-1] if moves else None)
        except Unlearnable:
            if not tolerant:
                raise
            continue
        if new:
            new[0], pending = replace(new[0], **pending), {}
            new[-1] = replace(new[-1], writes=step.sent)
        for move in new:
            _append(moves, move)
    moves = _fold_calendars(_fold_paging(moves, values), values)
    moves = [m for i, m in enumerate(moves) if not _idle(m, moves[i + 1 :])]
    return _mark_overlays(moves if tolerant else _without_retries(_without_detours(moves)))


def _on_the_way(step: Step, after: Screen, pending: dict[str, Any]) -> bool:
    """Steps that a skill does for itself when it needs to."""
    kind, target = step.action.kind, step.target
    if kind == "hover" and target and target.role != "blank" and step.effect.changed:
        pending["hover"] = (step.screen, target)
    if kind == "scroll":
        pending["scrolled"] = True
    if step.seeking and kind == "click":
        pending.setdefault("paged_from", step.screen)
    consent = target is not None and overlays.in_cookie_notice(step.screen, target)
    passing = kind in ("hover", "scroll", "wait", "switch_tab", "close_tab")
    return (
        passing
        or consent
        or step.seeking
        or step.source == "guard"
        or bool(step.error and not step.sent)
    )


def _moves_of(step: Step, after: Screen, previous: Move | None) -> list[Move]:
    action, target, kind = step.action, step.target, step.action.kind
    move = Move(kind, step, after, hover=(step.screen, step.hovered) if step.hovered else None)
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
    if target.input == "select" and action.key != "Tab":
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


def _entries(move: Move, target: Element, previous: Move | None) -> list[Move]:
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


def _append(moves: list[Move], move: Move) -> None:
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


def _fold_paging(moves: list[Move], values: Values) -> list[Move]:
    """Turning pages on the way to a record becomes "page on until it is there"."""
    folded: list[Move] = []
    for move in moves:
        target, screen = move.target, move.step.screen
        texts = [target.title, *(cell.text for cell in screen.cells(target))] if target else []
        sought = (
            target and target.row and any(names(general(t, values)) for t in texts if len(t) > 2)
        )
        while sought and folded and _turns_page(folded[-1]):
            move = replace(move, paged_from=folded.pop().step.screen)
        folded.append(move)
    return folded


def _turns_page(move: Move) -> bool:
    screen = move.step.screen
    is_pager = move.kind == "click" and move.target and paging.is_pager(screen, move.target)
    return bool(is_pager and not move.writes and paging.same_list(screen, move.after))


def _fold_calendars(moves: list[Move], values: Values) -> list[Move]:
    """Clicks in a calendar that leave one of the task's dates in a field become that entry."""
    dates = {name: value for name, value in values.items() if as_date(value)}
    folded: list[Move] = []
    for move in moves:
        screen = move.step.screen
        set_fields = [
            e for e in move.after.controls
            if e.takes_text and is_lone(general(e.value, dates))
            and (was := screen.element(e.ref)) and was.value != e.value
        ]  # fmt: skip
        if move.kind == "click" and len(set_fields) == 1 and datepicker.month_shown(screen):
            first = move
            while (
                datepicker.month_shown(first.step.screen)
                and folded
                and folded[-1].kind == "click"
                and not folded[-1].writes
            ):
                first = folded.pop()
            if field_then := first.step.screen.element(set_fields[0].ref):
                step = first.step.but(target=field_then)
                move = replace(move, kind="fill", step=step, text=set_fields[0].value, hover=None)
        folded.append(move)
    return folded


def _idle(move: Move, later: list[Move]) -> bool:
    step, target = move.step, move.target
    if move.writes or step.dialogs or step.downloads:
        return False
    if move.kind == "fill" and step.action.kind == "press":  # selecting all, and nothing more
        return target is not None and move.text == target.value
    if move.kind == "press":
        return move.text in ("Tab", "Shift+Tab") and not step.effect.appeared
    if move.kind != "click" or step.effect.changed or target is None:
        return False
    opens_list = bool(later and later[0].target and later[0].target.role == "option")
    return (
        (not target.is_control or target.takes_text)
        and not opens_list
        and target.role != "image"
        and bool(later)
    )


def _without_detours(moves: list[Move]) -> list[Move]:
    """Drop an excursion that wrote nothing and was backed out of to the very same screen."""
    for start, move in enumerate(moves):
        for end in range(start + 1, len(moves)):
            excursion = moves[start : end + 1]
            if any(m.writes or m.step.downloads or m.kind == "read" for m in excursion):
                break
            if (
                _backs_out(moves[end], excursion)
                and moves[end].after.state == move.step.screen.state
            ):
                return _without_detours(moves[:start] + moves[end + 1 :])
    return moves


def _backs_out(move: Move, excursion: list[Move]) -> bool:
    if move.kind in ("back", "navigate") or move.text == "Escape":
        return True
    if move.target is None or move.kind != "click":
        return False
    only_looked = all(m.kind == "click" and m.target and m.target.href for m in excursion)
    return only_looked or wording.RETREAT.search(move.target.name) is not None


def _without_retries(moves: list[Move]) -> list[Move]:
    """Drop a click that was refused or did nothing, if it was made again. Others are deliberate."""

    def retried(move: Move, later: list[Move]) -> bool:
        step, target = move.step, move.target
        refused = bool(move.writes) and all(w.outcome == "refused" for w in move.writes)
        dismissed = any(d.kind == "confirm" and not d.accepted for d in step.dialogs)
        if target is None or move.kind != "click" or (move.writes and not refused):
            return False
        again = [
            m for m in later if m.kind == "click" and m.target and m.target.title == target.title
        ]
        if refused or step.effect.errors or dismissed:
            return bool(again)
        futile = not step.effect.changed and bool(again) and not step.downloads
        return (
            futile
            and (target.submits or again[0] is later[0])
            and bool(again[0].writes or again[0].step.effect.changed)
        )

    return [move for i, move in enumerate(moves) if not retried(move, moves[i + 1 :])]


def _mark_overlays(moves: list[Move]) -> list[Move]:
    """Closing a notice is done only if it is there. Closing a form that was filled in is not."""

    def closes_notice(move: Move) -> bool:
        target = move.target
        if target is None or not target.layer or move.kind != "click" or move.writes:
            return False
        worked_in = any(
            m.kind != "click" and m.target and m.target.layer == target.layer for m in moves
        )
        return not worked_in and any(
            p.search(target.name) for p in (wording.CLOSE, wording.DECLINE)
        )

    return [replace(move, optional=closes_notice(move)) for move in moves]
