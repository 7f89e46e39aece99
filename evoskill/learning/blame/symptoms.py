"""The step signal: what a single run shows of a step that went wrong."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote_plus

from rapidfuzz import fuzz

from evoskill.model.screen import Element, Screen
from evoskill.model.spelling import same_entry, spellings
from evoskill.model.template import Values
from evoskill.model.text import mentions, plain, quote, quoted, words
from evoskill.model.trajectory import Cause, Run, Step
from evoskill.model.urls import path_of

Sign = tuple[float, Cause, str]
_TYPING = ("type", "fill")


class Symptom(NamedTuple):
    step: int
    weight: float
    cause: Cause
    detail: str


def is_blocked(screen: Screen) -> bool:
    """Whether something floats over the controls of the page."""
    covered = [e for e in screen.controls if e.covered and not e.layer]
    return bool(covered) and any(e.layer and not e.covered for e in screen.controls)


def controls_named(screen: Screen, name: str) -> list[Element]:
    """The controls that are called that, or show it under a longer name."""
    showing = [e for e in screen.controls if not e.input and plain(e.value) == plain(name)]
    return (screen.named(name) or showing) if name else []


def of_step(run: Run, step: Step, later: Sequence[Step], values: Values) -> Iterator[Symptom]:
    """`later` are the agent's own steps after it."""
    target = step.target
    signs = [*_lacking_effect(step, run.screen_after(step.index))]
    if step.action.kind in _TYPING and (step.action.text or "").strip():
        signs += _of_entry(run, step, values)
    if target and step.action.kind not in ("type", "press"):
        signs += _wrong_target(step, target, values)
    if target and step.action.kind == "click":
        signs += _idle_click(step, target, later)
    yield from (Symptom(step.index, *sign) for sign in signs)


def _lacking_effect(step: Step, after: Screen) -> Iterator[Sign]:
    action, target, screen = step.action, step.target, step.screen
    missed = target is not None and not target.is_control and not step.effect.changed
    if step.error or (missed and action.kind == "click"):
        cause: Cause = "overlay" if is_blocked(screen) else "not ready" if step.error else "unknown"
        yield 0.9, cause, step.error or f"the click landed on {target}, and had no effect"
    if after.is_login and not screen.is_login and screen.elements:
        yield 0.9, "expired log-in", "it led to the log-in screen"
    refused = [write for write in step.sent if write.outcome == "refused"]
    if step.effect.errors or refused:
        said = quote(step.effect.errors[0]) if step.effect.errors else f"{refused[0].reply}"
        yield 0.85, "missing step", f"the application answered {said}"
    elif action.kind == "click" and target and target.is_control and _was_futile(step, target):
        yield 0.6, "missing step" if target.submits else "not ready", f"{step} had no effect"
    if step.dismissed:
        yield 0.8, "missing step", f"the question {quote(step.dismissed.message)} was dismissed"
    if absent := [text for text in quoted(action.expect) if text.lower() not in _all_text(after)]:
        yield 0.7, "look-alike", f"{quote(absent[0])} was predicted, and did not appear"


def _was_futile(step: Step, target: Element) -> bool:
    return not (step.effect.changed or target.input or step.sent or step.downloads or step.dialogs)


def _all_text(screen: Screen) -> str:
    return " ".join([screen.text, screen.url, *(e.value for e in screen.shown)]).lower()


def unused_values(run: Run, values: Values) -> dict[str, str]:
    entered = [s.value or s.action.text or "" for s in run.steps if s.target and s.target.input]
    return {
        name: value
        for name, value in values.items()
        if not any(mentions(text, form) for text in entered for form in spellings(value))
    }


def _of_entry(run: Run, step: Step, values: Values) -> Iterator[Sign]:
    target, typed = step.target, (step.action.text or "").strip()
    if target is None or not target.input:
        yield 0.5, "unknown", "no field had the focus"
    elif step.value is not None and not same_entry(step.value, typed, masked=True):
        yield 0.75, "missing step", f"{target} holds {quote(step.value)}, not {quote(typed)}"
    elif meant := misread(run, step, values):
        yield (
            0.85,
            "misread",
            f"it entered {quote(typed)}, and the task says {quote(values[meant])}",
        )
    elif typed in values.values() and _was_lost(run, step, target, typed):
        yield 0.68, "look-alike", f"what it entered in {target} came to nothing"


def misread(run: Run, step: Step, values: Values) -> str:
    """The name of the value that an entry garbles, if it garbles one."""
    typed = (step.action.text or "").strip()
    if not typed or mentions(" ".join([run.task.text, *run.task.steps]), typed):
        return ""
    near = [(fuzz.ratio(typed, v), name) for name, v in unused_values(run, values).items()]
    likeness, name = max(near, default=(0, ""))
    return name if likeness >= 60 and typed not in values[name] else ""


def _was_lost(run: Run, step: Step, field: Element, typed: str) -> bool:
    """No request carried the entry, nothing was picked by it, and no field still holds it."""
    later = run.steps[step.index :]
    addresses = [*(s.screen.url for s in later), run.final.url]
    traces = [
        *map(unquote_plus, addresses),
        *(text for s in later for write in s.writes for text in write.fields.values()),
        *(f"{s.target.title} {s.screen.record(s.target)}" for s in later[1:] if s.target),
        *(e.value for e in run.final.controls),
        *run.final.headings,
    ]
    # In a form that was never sent every entry is lost, and none of them is to blame.
    beside = [
        e
        for e in step.screen.controls
        if e.form == field.form and (e.input or e.checked is not None)
    ]
    in_form = field.dialog or (field.form and len(beside) > 2)
    return not in_form and not any(typed in text for text in traces)


def _idle_click(step: Step, target: Element, later: Sequence[Step]) -> Iterator[Sign]:
    following = later[0] if later else None
    twins = [e for e in controls_named(step.screen, step.action.intent) if e.ref != target.ref]
    types = following is not None and following.action.kind in (*_TYPING, "press")
    if target.takes_text and step.action.intent and not (types or step.effect.appeared):
        weight = 0.8 if twins else 0.5
        yield weight, "look-alike", f"it clicked into {target}, and entered nothing"
    elif target.expanded and twins and not step.effect.appeared:
        yield 0.8, "look-alike", f"it closed {target}, in which {twins[0]} lay"


def _wrong_target(step: Step, target: Element, values: Values) -> Iterator[Sign]:
    screen, intent = step.screen, step.action.intent
    row = " | ".join([target.title, *(cell.text for cell in screen.cells(target))])
    sought = [v for v in values.values() if len(v) > 2 and mentions(intent, v)]
    if (
        target.row
        and not target.input
        and not any(mentions(row, v) for v in sought or values.values())
    ):
        typed = {e.value for e in screen.controls}
        twins = sum(
            e.role == target.role and e.column == target.column and bool(e.row)
            for e in screen.controls
        )
        fields = (e for e in screen.controls if e.takes_text and e.row != target.row)
        closes_a_form = target.submits and any(e.form == target.form for e in fields)
        listed = target.column or sought or (step.sent and not closes_a_form)
        as_meant = not sought and bool(intent) and plain(intent) == plain(target.title)
        heads = bool(target.column) and plain(target.column) == plain(target.title)
        among = sought or twins > 1 or typed & set(values.values())
        if values and listed and among and not (as_meant and heads):
            yield (
                0.9 if sought or (step.sent and (target.column or not intent)) else 0.55,
                "wrong record",
                f"it acted on {quote(screen.record(target))}, which the task does not name",
            )
            if sought or target.column:
                return
    said = (target.title, "" if target.input else target.value)
    if not intent or not target.is_control or any(_same_words(intent, text) for text in said):
        return
    if step.source == "skill":  # to lead away from the intent's namesake is what it is for
        return
    # The page behind a form's dialog often has the same captions, over the columns of its list.
    in_form = bool(target.dialog and target.input)
    others = [e for e in controls_named(screen, intent) if e.ref != target.ref]
    if better := [e for e in others if e.dialog or e.input or not in_form]:
        e = min(better, key=lambda e: e.hidden)
        cause: Cause = (
            "off screen" if e.offscreen or e.hidden else "overlay" if e.covered else "look-alike"
        )
        weight = 0.6 if plain(intent) in plain(target.label) else 0.9
        yield weight, cause, f"it meant {quote(intent)} and hit {target}, although {e} was there"
    elif not set(words(target.title)) <= set(words(intent)):
        likeness = fuzz.token_set_ratio(plain(intent), plain(target.title)) / 100
        yield 0.65 - 0.3 * likeness, "look-alike", f"it meant {quote(intent)} and hit {target}"


def _same_words(a: str, b: str) -> bool:
    return set(plain(a).split()) == set(plain(b).split())


def appeared_late(step: Step, after: Screen) -> bool:
    """Controls appeared only after the agent had been told what its action did."""
    known = {e.ref for e in step.screen.controls}
    fresh = any(e.ref not in known for e in after.controls)
    left = step.effect.navigated and path_of(step.effect.navigated) != path_of(step.screen.url)
    quiet = not (step.effect.appeared or left or step.error)
    return fresh and quiet and bool(step.screen.elements) and after.state != step.screen.state


def drift(earlier: Step, later: Step, entries: Sequence[Step]) -> str:
    """How the page changed by itself between two steps, if it did."""
    left = earlier.effect.navigated or earlier.screen.url
    if earlier.action.kind in (*_TYPING, "select", "check") or earlier.effect.navigated:
        adjacent = later.index == earlier.index + 1 and later.screen.elements
        if adjacent and path_of(left) != path_of(later.screen.url):
            return f"the page had moved on to {path_of(later.screen.url)} by itself"
    for entry in entries if later.sent else ():
        field = later.screen.element(entry.target.ref) if entry.target else None
        if field and field.input != "password" and entry.value and not field.value:
            return f"{field} had lost what was entered"
    return ""


def out_of_sight(run: Run) -> list[Element]:
    """Controls of the last screen that the task speaks of, and that were never used or in view."""
    used = {plain(step.action.intent) for step in run.steps}
    sources = (run.reason, " ".join(run.task.steps), run.task.text)
    texts = [f" {plain(text)} " for text in sources]

    def rank(e: Element) -> tuple[int, int]:
        said = (i for i, text in enumerate(texts) if f" {plain(e.title)} " in text)
        return next(said, len(texts)), -len(e.title)

    unseen = [
        e for e in run.final.controls
        if (e.offscreen or e.covered) and len(e.title) > 1 and plain(e.title) not in used
        and e.landmark != "navigation" and rank(e)[0] < len(texts)
    ]  # fmt: skip
    return sorted(unseen, key=rank)
