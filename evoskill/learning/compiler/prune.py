"""Drop a run's dead ends, detours and retries."""

from dataclasses import replace
from functools import partial
from itertools import takewhile

from evoskill.language import wording
from evoskill.learning.compiler.operations import Operation
from evoskill.model.screen import Screen
from evoskill.model.template import Values


def without_dead_ends(ops: list[Operation]) -> list[Operation]:
    """Drop the opening of a picker, and typing into it, if nothing was picked."""
    kept, at = [], 0
    while at < len(ops):
        first = ops[at]
        tried = list(takewhile(partial(Operation.on, element=first.target), ops[at:]))
        if tried and _is_dead_end(tried, ops[at + len(tried) :]):
            at += len(tried)
        else:
            kept.append(first)
            at += 1
    return kept


def _is_dead_end(tried: list[Operation], later: list[Operation]) -> bool:
    """Whether operations on one combobox picked nothing, and left no trace on a page or a write."""
    field, before = tried[0].target, tried[0].first.screen
    if field is None or field.role != "combobox" or field.input == "select" or not later:
        return False
    following, then = later[0].target, later[0].step.screen
    picks = following is None or following.role == "option" or not before.element(following.ref)
    left = later[0].after.element(field.ref)
    if picks or left is None or left.value != field.value or any(o.writes for o in tried):
        return False
    same_list = all(then.rows.get(key) == cells for key, cells in before.rows.items())
    sent = [text for o in later for write in o.writes for text in write.fields.values()]

    def left_a_trace(text: str) -> bool:
        written = any(text in value for value in sent) and all(o.text != text for o in later)
        return written or _count(then, text) > _count(before, text)

    typed = [o.text for o in tried if o.kind in ("fill", "select")]
    return same_list and then.url == before.url and not any(map(left_a_trace, typed))


def _count(screen: Screen, text: str) -> int:
    return sum(text in e.name for e in screen.shown)


def without_detours(ops: list[Operation]) -> list[Operation]:
    """Drop a detour that wrote nothing and was backed out of to the very same screen."""
    for start, op in enumerate(ops):
        for end in range(start + 1, len(ops)):
            detour = ops[start : end + 1]
            if any(o.writes or o.step.downloads or o.kind == "read" or o.optional for o in detour):
                break
            if _backs_out(ops[end], detour) and ops[end].after.state == op.step.screen.state:
                return without_detours(ops[:start] + ops[end + 1 :])
    return ops


def _backs_out(op: Operation, detour: list[Operation]) -> bool:
    """Whether the operation is a way back: Back, Escape, Cancel, or a link after only links."""
    if op.kind in ("back", "navigate") or op.text == "Escape":
        return True
    if op.target is None or op.kind != "click":
        return False
    only_looked = all(o.kind == "click" and o.target and o.target.href for o in detour)
    return only_looked or wording.RETREAT.search(op.target.name) is not None


def without_retries(ops: list[Operation]) -> list[Operation]:
    """Drop a click that was refused or did nothing, if it was made again later."""

    def retried(op: Operation, later: list[Operation]) -> bool:
        step, target = op.step, op.target
        refused = bool(op.writes) and all(w.outcome == "refused" for w in op.writes)
        dismissed = step.dismissed is not None
        if target is None or op.kind != "click" or op.tentative:
            return False
        if op.writes and not refused:
            return False
        again = [
            o for o in later if o.kind == "click" and o.target and o.target.title == target.title
        ]
        if refused or step.effect.errors or dismissed:
            return bool(again)
        had_no_effect = not step.effect.changed and bool(again) and not step.downloads
        return (
            had_no_effect
            and (target.submits or again[0] is later[0])
            and bool(again[0].writes or again[0].step.effect.changed)
        )

    dropped = {i for i, op in enumerate(ops) if retried(op, ops[i + 1 :])}
    for attempt in list(dropped):
        dropped |= _corrected_entries(ops, attempt)
    return [op for i, op in enumerate(ops) if i not in dropped]


def _corrected_entries(ops: list[Operation], attempt: int) -> set[int]:
    """The indexes of the entries before a refused attempt that were made again after it."""

    def field(op: Operation) -> object:
        return op.target and (op.kind, op.target.title, op.target.field, op.target.frame)

    redone = [field(o) for o in takewhile(lambda o: not o.writes, ops[attempt + 1 :])]
    earlier = takewhile(lambda i: not ops[i].writes, reversed(range(attempt)))
    return {i for i in earlier if ops[i].kind in ("fill", "select") and field(ops[i]) in redone}


def mark_fallbacks(ops: list[Operation], values: Values) -> list[Operation]:
    """Mark as a branch a refused attempt with one task value and a retry with another.

    For example: "Sign up as ada, or as ada2 if that is taken".
    """
    ops = list(ops)
    for i, op in enumerate(ops):
        refused = op.writes and all(w.outcome == "refused" for w in op.writes)
        end = next((j for j in range(i + 1, len(ops)) if ops[j].writes), None)
        if not (refused and op.step.effect.errors) or end is None:
            continue
        redone = {o.text for o in ops[i + 1 :]}
        first_choices = {ops[j].text for j in _corrected_entries(ops, i)} - redone
        second_choices = {o.text for o in ops[i + 1 : end]} - {o.text for o in ops[:i]}
        if first_choices & (given := set(values.values())) and second_choices & given:
            ops[i] = replace(op, tentative=op.step.effect.errors[-1])
            ops[i + 1 : end + 1] = [replace(o, fallback=True) for o in ops[i + 1 : end + 1]]
    return ops
