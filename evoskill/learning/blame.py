"""Which step a failure is due to, from three signals: the task, the step and the screen."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz import fuzz

from evoskill.learning.describing import general, public
from evoskill.learning.kinds import Kind, values_of
from evoskill.model import template
from evoskill.model.screen import Element, Screen, enclosing
from evoskill.model.spelling import same_entry
from evoskill.model.template import Values
from evoskill.model.text import mentions, overlap, plain, quote, quoted, timeless, words
from evoskill.model.trajectory import Cause, Diagnosis, Run, Signal, Step
from evoskill.model.urls import path_of, path_pattern

STRONG = 0.7
_SIMILAR = 0.7


class Symptom(NamedTuple):
    step: int
    weight: float
    cause: Cause
    detail: str


def diagnose(run: Run, passing: Run | None) -> Diagnosis:
    """`passing` did the same kind of task, or met the same screens. It gives the screen signal."""
    signals = [Signal(kind="task", detail=run.reason)] if run.status == "failed" else []
    if run.outage:
        return Diagnosis(cause="environment", signals=signals)
    values = values_of(run)
    found = symptoms(run, values)
    parting = _parting(run, passing, values) if passing else None
    strong = [s for s in found if s.weight >= STRONG]
    agreeing = [s for s in found if parting and s.step == parting.step]
    corrected = [s for s in found if run.correction and s.step == run.correction.step]
    pool = corrected or agreeing or [s for s in strong if s.step == strong[0].step] or found
    chosen = max(pool, key=lambda s: s.weight, default=None)
    if run.correction and run.correction.instead:
        detail = f"a person says that it should have used {quote(run.correction.instead)}"
        meant = run.steps[run.correction.step].screen.named(run.correction.instead)
        beyond = bool(meant) and all(e.offscreen or e.hidden for e in meant)
        chosen = Symptom(run.correction.step, 1, "off screen" if beyond else "look-alike", detail)
    elif run.correction and not corrected:
        chosen = Symptom(run.correction.step, 1, "unknown", "a person pointed at it")
    if chosen:
        signals.append(Signal(kind="step", step=chosen.step, detail=chosen.detail))
    return Diagnosis(
        step=chosen.step if chosen else parting and parting.step,
        cause=chosen.cause if chosen else "unknown",
        signals=signals + ([parting] if parting else []),
        compared_with=passing.id if passing else "",
    )


def own_steps(run: Run) -> list[Step]:
    """The agent's decisions. One that a skill redirected keeps the agent's intent."""
    return [
        step
        for step in run.steps
        if (step.source in ("agent", "page") or step.action.intent)
        and step.action.kind not in ("wait", "hover", "scroll")
    ]


def symptoms(run: Run, values: Values) -> list[Symptom]:
    """The step signal: each step that lacked its expected effect, or met an error."""
    values, steps = public(values), own_steps(run) or run.steps
    found = [s for step in steps for s in _symptoms(step, run.screen_after(step.index), values)]
    for earlier, later in pairwise(steps):
        wrong_record = any(s.step == later.index and s.cause == "wrong record" for s in found)
        unanswered = earlier.action.kind in ("click", "press") and not earlier.effect.changed
        if wrong_record and unanswered and not (earlier.target and earlier.target.role == "blank"):
            detail = f"the list had not yet changed after {earlier}"
            found.append(Symptom(earlier.index, 0.95, "not ready", detail))
    for last in steps[-1:]:
        if run.reason.startswith("The agent raised"):
            found.append(Symptom(last.index, 0.5, "agent error", run.reason))
        elif not run.writes:
            found.append(Symptom(last.index, 0.3, "missing step", f"the agent ended on {last}"))
    return sorted(found, key=lambda symptom: (symptom.step, -symptom.weight))


def is_blocked(screen: Screen) -> bool:
    """Whether something floats over the controls of the page."""
    covered = [e for e in screen.controls if e.covered and not e.layer]
    return bool(covered) and any(e.layer and not e.covered for e in screen.controls)


def _symptoms(step: Step, after: Screen, values: Values) -> Iterator[Symptom]:
    action, target, screen = step.action, step.target, step.screen

    def symptom(weight: float, cause: Cause, detail: str) -> Symptom:
        return Symptom(step.index, weight, cause, detail)

    missed = target is not None and not target.is_control and not step.effect.changed
    if step.error or (missed and action.kind == "click"):
        cause: Cause = "overlay" if is_blocked(screen) else "not ready" if step.error else "unknown"
        yield symptom(0.9, cause, step.error or f"the click landed on {target}, and had no effect")
    if after.is_login and not screen.is_login and screen.elements:
        yield symptom(0.9, "expired log-in", "it led to the log-in screen")
    refused = [write for write in step.sent if write.outcome == "refused"]
    if step.effect.errors or refused:
        said = quote(step.effect.errors[0]) if step.effect.errors else f"{refused[0].reply}"
        yield symptom(0.85, "missing step", f"the application answered {said}")
    elif action.kind == "click" and target and target.is_control and _was_futile(step, target):
        yield symptom(
            0.6, "missing step" if target.submits else "not ready", f"{step} had no effect"
        )
    if any(d.kind == "confirm" and not d.accepted for d in step.dialogs):
        yield symptom(
            0.8, "missing step", f"the question {quote(step.dialogs[0].message)} was dismissed"
        )
    if action.kind in ("type", "fill") and (typed := (action.text or "").strip()):
        if target is None or not target.input:
            yield symptom(0.5, "unknown", "no field had the focus")
        elif step.value is not None and not same_entry(step.value, typed, masked=True):
            yield symptom(
                0.75, "missing step", f"{target} holds {quote(step.value)}, not {quote(typed)}"
            )
    if absent := [text for text in quoted(action.expect) if text.lower() not in _all_text(after)]:
        yield symptom(0.7, "look-alike", f"{quote(absent[0])} was predicted, and did not appear")
    if target and action.kind != "type":
        yield from (symptom(*found) for found in _wrong_target(step, target, values))


def _was_futile(step: Step, target: Element) -> bool:
    return not (step.effect.changed or target.input or step.sent or step.downloads or step.dialogs)


def _all_text(screen: Screen) -> str:
    return " ".join([screen.text, screen.url, *(e.value for e in screen.shown)]).lower()


def _wrong_target(
    step: Step, target: Element, values: Values
) -> Iterator[tuple[float, Cause, str]]:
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
        if values and listed and (sought or twins > 1 or typed & set(values.values())):
            yield (
                0.9 if sought or step.sent else 0.55,
                "wrong record",
                f"it acted on {quote(screen.record(target))}, which the task does not name",
            )
            return
    if not intent or not target.is_control or plain(intent) == plain(target.title):
        return
    if better := [e for e in screen.named(intent) if e.ref != target.ref]:
        e = better[0]
        cause: Cause = (
            "off screen" if e.offscreen or e.hidden else "overlay" if e.covered else "look-alike"
        )
        yield 0.9, cause, f"it meant {quote(intent)} and hit {target}, although {e} was on the page"
    elif not set(words(target.title)) <= set(words(intent)):
        likeness = fuzz.token_set_ratio(plain(intent), plain(target.title)) / 100
        yield 0.65 - 0.3 * likeness, "look-alike", f"it meant {quote(intent)} and hit {target}"


def shared_steps(run: Run, other: Run) -> list[tuple[Step, Step]]:
    """Steps of two different tasks that meant the same thing on a similar screen."""

    def purpose(step: Step) -> object:
        meant = step.action.intent or (step.target.title if step.target else "")
        return step.action.kind, plain(meant), path_pattern(step.screen.url)

    theirs = {
        purpose(step): step for step in reversed(own_steps(other)) if step.action.kind == "click"
    }
    pairs = [(step, theirs[purpose(step)]) for step in own_steps(run) if purpose(step) in theirs]
    return [(a, b) for a, b in pairs if overlap(a.screen.shape, b.screen.shape) >= _SIMILAR]


def _parting(run: Run, passing: Run, values: Values) -> Signal | None:
    """The screen signal: the first step after which the two runs no longer look alike."""
    same_kind = Kind.of_run(run).values(passing)
    theirs = same_kind or values_of(passing)
    in_step = zip(own_steps(run), own_steps(passing) or passing.steps, strict=False)
    for ours, twin in shared_steps(run, passing) if same_kind is None else in_step:
        index = twin.index
        while index + 1 < len(passing.steps) and passing.steps[index + 1].action.kind == "wait":
            index += 1
        seen, wanted = run.screen_after(ours.index), passing.screen_after(index)
        if not seen.elements or not wanted.elements:
            continue
        same_values = public(values) == public(theirs)
        a, b = _contents(seen, values, same_values), _contents(wanted, theirs, same_values)
        extra, lacking = [a[k] for k in a if k not in b], [b[k] for k in b if k not in a]
        moved = path_pattern(seen.url, values) != path_pattern(wanted.url, theirs)
        if not (extra or lacking or moved):
            continue
        parts = [f"is {path_of(seen.url)}, not {path_of(wanted.url)}"] * moved
        parts += [f"has {_with_value(e)}" for e in extra[:1]] + [
            f"lacks {_with_value(e)}" for e in lacking[:1]
        ]
        return Signal(
            kind="screen",
            step=ours.index,
            detail=f"against the passing run, the next screen {' and '.join(parts)}",
            region=enclosing(e.box for e in [*extra, *lacking] or seen.shown),
        )
    return None


def _with_value(element: Element) -> str:
    return f"{element} holding {quote(element.held)}" if element.held else str(element)


def _contents(screen: Screen, values: Values, with_rows: bool) -> dict[object, Element]:
    """Without clocks and the task's values; and without the records, if the tasks' differ."""

    def text(said: str) -> str:
        found = general(timeless(said), public(values))
        return found if with_rows else template.loosen_numbers(found)

    return {
        (e.role, text(e.name), text(e.value) if with_rows else "", e.checked): e
        for e in screen.shown
        if (e.name or e.input) and (with_rows or not e.row)
    }
