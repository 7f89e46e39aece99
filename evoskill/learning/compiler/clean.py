"""Trajectory cleaning: a run's operations, without its detours, idle clicks and retries."""

from dataclasses import replace
from typing import Any

from evoskill.language import wording
from evoskill.learning.compiler.operations import (
    Operation,
    add_operation,
    as_appended,
    fold_boxes,
    fold_keys,
    operations_of,
)
from evoskill.learning.compiler.prune import (
    mark_fallbacks,
    without_dead_ends,
    without_detours,
    without_retries,
)
from evoskill.learning.compiler.refusals import Refusals
from evoskill.learning.compiler.searching import fold_searches
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import is_single_slot, to_template
from evoskill.model.screen import Screen
from evoskill.model.skill import STARTER
from evoskill.model.spelling import days_meant
from evoskill.model.template import Values
from evoskill.model.text import mentions
from evoskill.model.trajectory import Run, Step
from evoskill.runtime.guards import overlays
from evoskill.runtime.locate import datepicker


def clean_trajectory(
    run: Run, values: Values, *, tolerant: bool = False, branching: bool = True,
    refusals: Refusals | None = None,
) -> list[Operation]:  # fmt: skip
    """The operations that a skill should repeat.

    `tolerant` skips what cannot be replayed instead of raising Unlearnable, and keeps the mistakes.
    Without `branching`, a refused attempt is dropped even if the task gave a fallback for it.
    """
    refusals = refusals or Refusals(lenient=tolerant)
    if run.unrecorded:
        with refusals.noting():
            raise Unlearnable(f"Part of it was not recorded: {run.unrecorded[0]}.")
    ops: list[Operation] = []
    pending: dict[str, Any] = {}  # what skipped steps contribute to the next operation
    for step in run.steps:
        after = run.screen_after(step.index)
        _note_approach(step, after, pending)
        opens_start_page = step.index == 0 and step.action.url and step.action.url == run.task.url
        if _is_automatic(step) or opens_start_page:
            if step.sent and ops:  # a late write of the previous operation
                ops[-1] = replace(ops[-1], writes=[*ops[-1].writes, *step.sent])
            continue
        new: list[Operation] = []
        with refusals.noting(step.index):
            new = operations_of(step, after, ops[-1] if ops else None)
        if new:
            new[0], pending = replace(new[0], **pending), {}
            new[-1] = replace(new[-1], writes=step.sent)
        for op in new:
            add_operation(ops, op)
    asked = " ".join([run.task.text, *run.task.steps, *values.values()])
    ops = fold_keys([_with_kept_choices(as_appended(op), asked) for op in ops], values)
    ops = _fold_calendars(fold_searches(fold_boxes(ops), values), values)
    ops = _mark_interruptions(ops)
    ops = [o for i, o in enumerate(ops) if not _is_idle(o, ops[i + 1 :])]
    if not tolerant:
        ops = mark_fallbacks(ops, values) if branching else ops
        ops = without_retries(without_detours(without_dead_ends(ops)))
    return _mark_overlays(ops)


def _with_kept_choices(op: Operation, asked: str) -> Operation:
    """Choosing several sets them all, so a record must have had those that the task leaves out."""
    if op.kind != "select" or "\n" not in op.text:
        return op
    unasked = (choice for choice in op.text.split("\n") if not mentions(asked, choice))
    return replace(op, kept="\n".join(unasked))


def _note_approach(step: Step, after: Screen, pending: dict[str, Any]) -> None:
    """Record in `pending` the hovering, scrolling or paging that led to the next target."""
    kind, target = step.action.kind, step.target
    opened = step.effect.changed or after.state != step.screen.state  # a menu may open late
    if kind == "hover" and target and target.role != "blank" and opened:
        pending["hover"] = (step.screen, target)
    if kind == "scroll":
        pending["scrolled"] = True
    if step.seeking and kind == "click":
        pending.setdefault("paged_from", step.screen)


def _is_automatic(step: Step) -> bool:
    """Whether a skill needs no step for this: the runtime does it unasked, or it failed."""
    return (
        step.action.kind in ("hover", "scroll", "wait", "switch_tab", "close_tab")
        or (step.target is not None and overlays.in_cookie_notice(step.screen, step.target))
        or step.skill.startswith(STARTER)
        or step.seeking
        or step.source == "guard"
        or bool(step.error and not step.sent)
    )


def _fold_calendars(ops: list[Operation], values: Values) -> list[Operation]:
    """Clicks in a calendar that put one of the task's dates into a field become one fill."""
    dates = {name: value for name, value in values.items() if days_meant(value)}
    folded: list[Operation] = []
    for op in ops:
        screen = op.step.screen
        set_fields = [
            e for e in op.after.controls
            if e.takes_text and is_single_slot(to_template(e.value, dates))
            and (was := screen.element(e.ref)) and was.value != e.value
        ]  # fmt: skip
        if op.kind == "click" and len(set_fields) == 1 and datepicker.month_shown(screen):
            first = op
            while (
                datepicker.month_shown(first.step.screen)
                and folded
                and folded[-1].kind == "click"
                and not folded[-1].writes
            ):
                first = folded.pop()
            if field_then := first.step.screen.element(set_fields[0].ref):
                step = first.step.but(target=field_then)
                op = replace(op, kind="fill", step=step, text=set_fields[0].value, hover=None)
        folded.append(op)
    return folded


def _is_idle(op: Operation, later: list[Operation]) -> bool:
    """Whether the operation had no effect, and no later one depends on it."""
    step, target = op.step, op.target
    if op.writes or step.dialogs or step.downloads or op.beside:
        return False
    if op.kind == "fill" and step.action.kind == "press" and target:  # only selecting all
        return op.text == target.value
    if op.kind == "press":
        # Leaving a field may be what hands its text to the page.
        had_effect = step.effect.appeared or step.writes or step.reads
        return op.text in ("Tab", "Shift+Tab") and not had_effect
    if op.kind != "click" or step.effect.changed or target is None:
        return False
    opens_list = bool(later and later[0].target and later[0].target.role == "option")
    chooses_cell = bool(later and later[0].target is None and target.column)
    return (
        (not target.is_control or target.takes_text)
        and not (opens_list or chooses_cell or (step.action.count > 1 and not target.input))
        and target.role != "image"
        and bool(later)
    )


def _mark_interruptions(ops: list[Operation]) -> list[Operation]:
    """Make optional the dismissal of a pop-up that a click into a field brought up."""
    kept: list[Operation] = []
    for op in ops:
        last, target = kept[-1] if kept else None, op.target
        focused = last and last.kind == "click" and last.target and last.target.takes_text
        if last and focused and target and op.kind == "click" and not (op.writes or last.writes):
            declines = any(p.search(target.name) for p in (wording.RETREAT, wording.CLOSE))
            if declines and all(e.ref != target.ref for e in last.step.screen.shown):
                kept.pop()
                op = replace(op, optional=True)
        kept.append(op)
    return kept


def _mark_overlays(ops: list[Operation]) -> list[Operation]:
    """Make optional each click that closes a notice.

    Closing a form that was filled in stays required, as does a choice that happens to be called
    "Close" or "Reject".
    """

    def closes_notice(at: int) -> bool:
        op, target = ops[at], ops[at].target
        if target is None or not target.layer or op.kind != "click" or op.writes:
            return False
        opener = ops[at - 1].target if at else None
        is_choice = target.role in ("option", "menuitem", "radio") or (
            opener is not None and opener.role == "combobox"
        )
        worked_in = any(
            o.target and o.target.layer == target.layer and (o.kind != "click" or o.writes)
            for o in ops
        )
        named_close = any(p.search(target.name) for p in (wording.CLOSE, wording.DECLINE))
        return named_close and not (is_choice or worked_in)

    return [replace(o, optional=o.optional or closes_notice(at)) for at, o in enumerate(ops)]
