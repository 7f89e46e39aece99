"""The step signal: the symptoms of a wrong step that a single run shows."""

import re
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

# How surely each symptom marks the step at fault, from 0 to 1.
WEIGHTS = {
    # The step's effect
    "error_or_miss": 0.9,
    "logged_out": 0.9,
    "refused": 0.85,
    "dialog_dismissed": 0.8,
    "idle_shortcut": 0.75,
    "prediction_unmet": 0.7,
    "no_effect": 0.6,
    # What it entered
    "misread_value": 0.85,
    "field_holds_other_text": 0.75,
    "entry_unused": 0.68,
    "no_focus": 0.5,
    # What it acted on
    "wrong_record": 0.9,
    "wrong_record_perhaps": 0.55,
    "missed_named_control": 0.9,
    "hit_same_label": 0.6,
    "other_name": 0.65,
    "closed_own_menu": 0.8,
    "empty_click_beside_namesake": 0.8,
    "empty_click": 0.5,
    # Between two steps
    "too_early": 0.95,
    "context_drift": 0.92,
    # How the run ended
    "gave_up_early": 0.95,
    "control_out_of_sight": 0.65,
    "agent_raised": 0.5,
    "ended": 0.3,
}
_SIMILAR_NAME_DISCOUNT = 0.3  # taken off "other_name", times the similarity of the two names
_MISREAD_RATIO = 60  # of 100: an entry that is this close to a value is a misreading of it
_TYPING = ("type", "fill")
# Selecting all and copying show nothing even when they work.
_SHORTCUT = re.compile(r"(?:Control|Meta|Alt)\w*\+(?![ac]$).+|F\d+|Enter", re.I)

_Finding = tuple[float, Cause, str]  # a Symptom without its step


class Symptom(NamedTuple):
    """A sign that a step went wrong, with its likely cause and a phrase that describes it."""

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
    """The symptoms of one step. `later` are the agent's steps after it."""
    target = step.target
    findings = [*_lacking_effect(step, run.screen_after(step.index))]
    if _is_idle_shortcut(step, later):
        findings.append((WEIGHTS["idle_shortcut"], "missing step", f"{step} had no effect"))
    if step.action.kind in _TYPING and (step.action.text or "").strip():
        findings += _wrong_entry(run, step, values)
    if target and step.action.kind not in ("type", "press"):
        findings += _wrong_target(step, target, values)
    if target and step.action.kind == "click":
        findings += _idle_click(step, target, later)
    yield from (Symptom(step.index, *finding) for finding in findings)


def of_skill_step(run: Run, step: Step) -> Iterator[Symptom]:
    """The symptoms of a step of a skill that then stopped. It had checked its target itself."""
    findings = _lacking_effect(step, run.screen_after(step.index))
    return (Symptom(step.index, *finding) for finding in findings)


def _is_idle_shortcut(step: Step, later: Sequence[Step]) -> bool:
    """Whether a chord, a function key or Enter did nothing, and no entry or write came of it."""
    if step.action.kind != "press" or not _SHORTCUT.fullmatch(step.action.key or ""):
        return False
    if later and step.action.key == "Enter":  # many an agent presses it after every entry
        return False
    did = step.effect.changed or step.writes or step.reads or step.downloads or step.dialogs
    return not (did or any(s.sent or s.action.kind in _TYPING for s in later))


def _lacking_effect(step: Step, after: Screen) -> Iterator[_Finding]:
    """Signs that the step failed, was refused or did not do what the agent predicted."""
    action, target, screen = step.action, step.target, step.screen
    missed = target is not None and not target.is_control and not step.effect.changed
    if step.error or (missed and action.kind == "click"):
        cause: Cause = "not ready" if step.error else "unknown"
        if is_blocked(screen):
            cause = "overlay"
        detail = step.error or f"the click landed on {target}, and had no effect"
        yield WEIGHTS["error_or_miss"], cause, detail
    if after.is_login and not screen.is_login and screen.elements:
        yield WEIGHTS["logged_out"], "expired log-in", "it led to the log-in screen"
    refused = [write for write in step.sent if write.outcome == "refused"]
    if step.effect.errors or refused:
        said = quote(step.effect.errors[0]) if step.effect.errors else f"{refused[0].reply}"
        yield WEIGHTS["refused"], "missing step", f"the application answered {said}"
    elif action.kind == "click" and target and target.is_control and _had_no_effect(step, target):
        cause = "missing step" if target.submits else "not ready"
        yield WEIGHTS["no_effect"], cause, f"{step} had no effect"
    if step.dismissed:
        detail = f"the question {quote(step.dismissed.message)} was dismissed"
        yield WEIGHTS["dialog_dismissed"], "missing step", detail
    if absent := [text for text in quoted(action.expect) if text.lower() not in _all_text(after)]:
        detail = f"{quote(absent[0])} was predicted, and did not appear"
        yield WEIGHTS["prediction_unmet"], "look-alike", detail


def _had_no_effect(step: Step, target: Element) -> bool:
    return not (step.effect.changed or target.input or step.sent or step.downloads or step.dialogs)


def _all_text(screen: Screen) -> str:
    return " ".join([screen.text, screen.url, *(e.value for e in screen.shown)]).lower()


def unused_values(run: Run, values: Values) -> dict[str, str]:
    """The task's values that the run entered in no field, in any spelling."""
    entered = [s.value or s.action.text or "" for s in run.steps if s.target and s.target.input]
    return {
        name: value
        for name, value in values.items()
        if not any(mentions(text, form) for text in entered for form in spellings(value))
    }


def _wrong_entry(run: Run, step: Step, values: Values) -> Iterator[_Finding]:
    """Signs that typed text was wrong, or went to the wrong place."""
    target, typed = step.target, (step.action.text or "").strip()
    if target is None or not target.input:
        yield WEIGHTS["no_focus"], "unknown", "no field had the focus"
    elif step.value is not None and not same_entry(step.value, typed, masked=True):
        detail = f"{target} holds {quote(step.value)}, not {quote(typed)}"
        yield WEIGHTS["field_holds_other_text"], "missing step", detail
    elif meant := misread(run, step, values):
        detail = f"it entered {quote(typed)}, and the task says {quote(values[meant])}"
        yield WEIGHTS["misread_value"], "misread", detail
    elif typed in values.values() and _was_lost(run, step, target, typed):
        yield WEIGHTS["entry_unused"], "look-alike", f"what it entered in {target} came to nothing"


def misread(run: Run, step: Step, values: Values) -> str | None:
    """The name of the value that the step mistyped, as in "Acne" for "Acme", or None."""
    typed = (step.action.text or "").strip()
    if not typed or mentions(" ".join([run.task.text, *run.task.steps]), typed):
        return None
    near = [(fuzz.ratio(typed, v), name) for name, v in unused_values(run, values).items()]
    ratio, name = max(near, default=(0, ""))
    return name if ratio >= _MISREAD_RATIO and typed not in values[name] else None


def _was_lost(run: Run, step: Step, field: Element, typed: str) -> bool:
    """Whether no request carried the entry, nothing was picked by it, and no field holds it."""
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
    never_sent = any(_is_idle_shortcut(s, later[i + 1 :]) for i, s in enumerate(later))
    return not (in_form or never_sent) and not any(typed in text for text in traces)


def _idle_click(step: Step, target: Element, later: Sequence[Step]) -> Iterator[_Finding]:
    """Signs that a click only focused a field, or closed the menu that held the intended item."""
    following = later[0] if later else None
    namesakes = [e for e in controls_named(step.screen, step.action.intent) if e.ref != target.ref]
    types = following is not None and following.action.kind in (*_TYPING, "press")
    if target.takes_text and step.action.intent and not (types or step.effect.appeared):
        weight = WEIGHTS["empty_click_beside_namesake" if namesakes else "empty_click"]
        yield weight, "look-alike", f"it clicked into {target}, and entered nothing"
    elif target.expanded and namesakes and not step.effect.appeared:
        yield (
            WEIGHTS["closed_own_menu"],
            "look-alike",
            f"it closed {target}, in which {namesakes[0]} lay",
        )


def _wrong_target(step: Step, target: Element, values: Values) -> Iterator[_Finding]:
    """Signs that the step acted on another record, or on another control, than it should."""
    intended = [v for v in values.values() if len(v) > 2 and mentions(step.action.intent, v)]
    if _is_wrong_record(step, target, values, intended):
        sure = intended or (step.sent and (target.column or not step.action.intent))
        detail = f"it acted on {quote(step.screen.record(target))}, which the task does not name"
        yield WEIGHTS["wrong_record" if sure else "wrong_record_perhaps"], "wrong record", detail
        if intended or target.column:
            return
    yield from _wrong_control(step, target)


def _is_wrong_record(step: Step, target: Element, values: Values, intended: list[str]) -> bool:
    """Whether the target is in a row of a list that shows none of the values it should.

    `intended` are the task's values that the step's intent mentions.
    """
    screen, intent = step.screen, step.action.intent
    if not values or not target.row or target.input:
        return False
    row = " | ".join([target.title, *(cell.text for cell in screen.cells(target))])
    if any(mentions(row, v) for v in intended or values.values()):
        return False
    typed = {e.value for e in screen.controls}
    rows = sum(
        e.role == target.role and e.column == target.column and bool(e.row) for e in screen.controls
    )
    fields = (e for e in screen.controls if e.takes_text and e.row != target.row)
    submits_form = target.submits and any(e.form == target.form for e in fields)
    in_list = target.column or intended or (step.sent and not submits_form)
    as_meant = not intended and bool(intent) and plain(intent) == plain(target.title)
    is_header = bool(target.column) and plain(target.column) == plain(target.title)
    had_choice = intended or rows > 1 or typed & set(values.values())
    return bool(in_list and had_choice) and not (as_meant and is_header)


def _wrong_control(step: Step, target: Element) -> Iterator[_Finding]:
    """Signs that the step hit another control than its intent names."""
    screen, intent = step.screen, step.action.intent
    names = (target.title, "" if target.input else target.value)
    if not intent or not target.is_control or any(_same_words(intent, text) for text in names):
        return
    if step.source == "skill":  # a skill redirects the step on purpose
        return
    # The page behind a form's dialog often has the same captions, over the columns of its list.
    in_form = bool(target.dialog and target.input)
    others = [e for e in controls_named(screen, intent) if e.ref != target.ref]
    if better := [e for e in others if e.dialog or e.input or not in_form]:
        e = min(better, key=lambda e: e.hidden)
        cause: Cause = "look-alike"
        if e.offscreen or e.hidden:
            cause = "off screen"
        elif e.covered:
            cause = "overlay"
        same_label = plain(intent) in plain(target.label)
        weight = WEIGHTS["hit_same_label" if same_label else "missed_named_control"]
        yield weight, cause, f"it meant {quote(intent)} and hit {target}, although {e} was there"
    elif not set(words(target.title)) <= set(words(intent)):
        similarity = fuzz.token_set_ratio(plain(intent), plain(target.title)) / 100
        weight = WEIGHTS["other_name"] - _SIMILAR_NAME_DISCOUNT * similarity
        yield weight, "look-alike", f"it meant {quote(intent)} and hit {target}"


def _same_words(a: str, b: str) -> bool:
    return set(plain(a).split()) == set(plain(b).split())


def disabled_after(run: Run, step: Step) -> list[Element]:
    """The buttons that were disabled after an entry, the one that the agent then meant first."""
    if step.action.kind not in (*_TYPING, "select", "check") or step.error:
        return []
    screen, following = run.screen_after(step.index), run.steps[step.index + 1 : step.index + 2]
    buttons = [e for e in screen.controls if e.disabled and e.role == "button" and not e.column]
    if not following:  # the agent saw no way on
        form = step.target.form if step.target else ""
        return sorted(buttons, key=lambda e: not (e.submits and e.form == form))
    (then,) = following
    refused = [e for e in buttons if then.error and _is_aimed_at(then, e)]
    return refused or (buttons if then.action.kind == "wait" and then is run.steps[-1] else [])


def _is_aimed_at(step: Step, element: Element) -> bool:
    if step.action.point is None:
        return element.ref in (step.action.ref, step.target and step.target.ref)
    (x, y), box = step.action.point, element.box
    return 0 <= x - box.x <= box.width and 0 <= y - box.y <= box.height


def appeared_late(step: Step, after: Screen) -> bool:
    """Whether controls appeared only after the agent had been told what its action did."""
    known = {e.ref for e in step.screen.controls}
    fresh = any(e.ref not in known for e in after.controls)
    left = step.effect.navigated and path_of(step.effect.navigated) != path_of(step.screen.url)
    quiet = not (step.effect.appeared or left or step.error)
    return fresh and quiet and bool(step.screen.elements) and after.state != step.screen.state


def drift(earlier: Step, later: Step, entries: Sequence[Step]) -> str | None:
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
    return None


def out_of_sight(run: Run) -> list[Element]:
    """The final screen's unused controls that the task mentions and that were not in view."""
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
