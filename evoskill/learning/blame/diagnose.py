"""Find the step that a failure is due to, from three signals.

The task signal is the run's verdict. The step signal is the symptoms in the run itself. The screen
signal is the first screen that differs from a passing run's.
"""

from itertools import pairwise, zip_longest

from evoskill.learning.blame.symptoms import (
    WEIGHTS,
    Symptom,
    appeared_late,
    controls_named,
    drift,
    of_skill_step,
    of_step,
    out_of_sight,
)
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.learning.tasks.template import TaskTemplate, values_of
from evoskill.model import template
from evoskill.model.screen import Element, Screen, enclosing
from evoskill.model.template import Values
from evoskill.model.text import overlap, plain, quote, timeless, words
from evoskill.model.trajectory import Diagnosis, Run, Signal, Step
from evoskill.model.urls import path_of, path_pattern

_SIMILAR_SCREEN = 0.7  # the overlap of their controls from which two screens count as one
STRONG = 0.7  # from this weight on, a symptom is taken for a fault
_BETWEEN_STEPS = ("overlay", "context drift")
_PASSIVE = ("wait", "scroll")


def diagnose(run: Run, passing: Run | None, proven: Symptom | None = None) -> Diagnosis:
    """The step at fault, its cause, and the signals that point to it.

    `passing` is a run of the same task template, or one that met the same screens. It gives the
    screen signal. `proven` is the symptom whose repair made the task pass.
    """
    signals = [Signal(kind="task", detail=run.reason)] if run.status == "failed" else []
    if run.outage:
        return Diagnosis(cause="environment", signals=signals)
    values = values_of(run)
    found = find_symptoms(run, values)
    strong = [s for s in found if s.weight >= STRONG]
    if _only_skill_acted(run) and not (strong or proven or run.correction):
        stop = Signal(kind="step", detail=run.skill_stop)
        told = any(run.skill_stop in signal.detail for signal in signals)
        return Diagnosis(cause="skill stopped", signals=signals if told else [*signals, stop])
    divergence = first_divergence(run, passing, values) if passing else None
    if divergence and strong and strong[0].cause in _BETWEEN_STEPS:
        # The screen after one step is the screen before the next, which is the one that suffered.
        follows = [s.index for s in agent_steps(run) if s.index > (divergence.step or 0)][:1]
        if follows == [strong[0].step]:
            divergence = divergence.but(step=strong[0].step)
    agreeing = [s for s in found if divergence and s.step == divergence.step]
    corrected = [s for s in found if run.correction and s.step == run.correction.step]
    earliest_strong = [s for s in strong if s.step == strong[0].step]
    pool = corrected or agreeing or earliest_strong or found  # the most trusted that has any
    chosen = proven or max(pool, key=lambda s: s.weight, default=None)
    missing = _missing_step(run, passing, values) if passing and not (proven or corrected) else None
    if missing and all(s.step >= missing.step for s in strong):
        # Only the comparison shows it, so it is one signal and not two.
        signal = Signal(kind="screen", step=missing.step, detail=missing.detail)
        matching = [s for s in found if s.step == missing.step and s.cause == missing.cause]
        signals += [Signal(kind="step", step=s.step, detail=s.detail) for s in matching[:1]]
        return Diagnosis(
            step=missing.step, cause=missing.cause, signals=[*signals, signal],
            compared_with=passing.id if passing else "",
        )  # fmt: skip
    if run.correction and run.correction.instead:
        detail = f"a person says that it should have used {quote(run.correction.instead)}"
        meant = run.correction.meant(run.steps[run.correction.step].screen)
        out_of_view = bool(meant) and all(e.offscreen or e.hidden for e in meant)
        chosen = Symptom(
            run.correction.step, 1, "off screen" if out_of_view else "look-alike", detail
        )
    elif run.correction and not corrected:
        chosen = Symptom(run.correction.step, 1, "unknown", "a person pointed at it")
    step = divergence.step if divergence else None
    if chosen:
        step = chosen.step
        signals.append(Signal(kind="step", step=chosen.step, detail=chosen.detail))
    if divergence:
        signals.append(divergence)
    return Diagnosis(
        step=step,
        cause=chosen.cause if chosen else "unknown",
        signals=signals,
        compared_with=passing.id if passing else "",
    )


def agent_steps(run: Run) -> list[Step]:
    """The steps that the agent chose, including those that a skill redirected."""
    return [
        step
        for step in run.steps
        if (step.source in ("agent", "page") or step.action.intent)
        and step.action.kind not in _PASSIVE
        and (step.action.kind != "hover" or step.action.intent)
    ]


def _only_skill_acted(run: Run) -> bool:
    """Whether a skill stopped, and no agent went on from there."""
    return bool(run.skill_stop) and not agent_steps(run)


def find_symptoms(run: Run, values: Values) -> list[Symptom]:
    """The step signal: each step that lacked its expected effect, or met an error."""
    if _only_skill_acted(run):
        return [symptom for step in run.steps for symptom in of_skill_step(run, step)]
    values, steps = without_secrets(values), agent_steps(run) or run.steps
    steps = [s for s, then in zip_longest(steps, steps[1:]) if not _was_retried(s, then)]
    found = [
        symptom
        for i, step in enumerate(steps)
        for symptom in of_step(run, step, steps[i + 1 :], values)
        if not (step.action.kind == "hover" or _has_fallback(step, steps[i + 1 :], values))
    ]
    for i, (earlier, later) in enumerate(pairwise(steps)):
        causes = {s.cause for s in found if s.step == later.index and s.weight >= STRONG}
        unanswered = earlier.action.kind in ("click", "press") and not earlier.effect.changed
        blank = earlier.target is not None and earlier.target.role == "blank"
        waited = any(s.action.kind == "wait" for s in run.steps[earlier.index : later.index])
        stale = "wrong record" in causes and unanswered and not blank
        covered = any(e.covered for e in controls_named(later.screen, later.action.intent))
        late = causes and not covered and appeared_late(earlier, later.screen)
        if moved := drift(earlier, later, steps[: i + 1]):
            found.append(Symptom(later.index, WEIGHTS["context_drift"], "context drift", moved))
        elif not waited and (stale or late):
            detail = f"the screen had not yet changed after {earlier}"
            found.append(Symptom(earlier.index, WEIGHTS["too_early"], "not ready", detail))
    if steps and (not run.writes or run.claim is False or run.code == "agent_raised"):
        found.append(_ending_symptom(run, steps[-1]))
    return sorted(found, key=lambda symptom: (symptom.step, -symptom.weight))


def _was_retried(step: Step, then: Step | None) -> bool:
    """Whether the step was refused without effect, and the next repeated it with success."""
    if then is None or not step.error or step.effect.changed or step.sent or then.error:
        return False
    again = (then.action.kind, then.action.intent) == (step.action.kind, step.action.intent)
    meant = then.target is not None and set(words(step.action.intent)) <= set(
        words(f"{then.target.name} {then.target.label}")
    )
    return again and bool(step.action.intent) and meant and then.effect.changed


def _has_fallback(step: Step, later: list[Step], values: Values) -> bool:
    """Whether the task has a fallback for this refusal: the next step enters another value."""
    again = later[0] if later and step.effect.errors else None
    if again is None or again.target is None or again.action.text not in values.values():
        return False
    held = [e.value for e in step.screen.named(again.target.title)]
    return any(value != again.action.text and value in values.values() for value in held)


def _ending_symptom(run: Run, last: Step) -> Symptom:
    """The likeliest reason why the run ended unfinished at its `last` step."""
    if run.code == "agent_raised":
        return Symptom(last.index, WEIGHTS["agent_raised"], "agent error", run.reason)
    meant = controls_named(last.screen, last.action.intent)
    as_meant = not meant or last.target in meant
    if last is run.steps[-1] and as_meant and appeared_late(last, run.final):
        detail = f"the agent gave up before {last} took effect"
        return Symptom(last.index, WEIGHTS["gave_up_early"], "not ready", detail)
    if run.claim is False and (unseen := out_of_sight(run)):
        detail = f"{unseen[0]} was out of sight after it"
        return Symptom(last.index, WEIGHTS["control_out_of_sight"], "off screen", detail)
    return Symptom(last.index, WEIGHTS["ended"], "missing step", f"the agent ended on {last}")


def shared_steps(run: Run, other: Run) -> list[tuple[Step, Step]]:
    """Steps of two different tasks that meant the same thing on a similar screen."""

    def purpose(step: Step) -> object:
        meant = step.action.intent or (step.target.title if step.target else "")
        return step.action.kind, plain(meant), path_pattern(step.screen.url)

    theirs = {
        purpose(step): step for step in reversed(agent_steps(other)) if step.action.kind == "click"
    }
    pairs = [(step, theirs[purpose(step)]) for step in agent_steps(run) if purpose(step) in theirs]
    return [(a, b) for a, b in pairs if overlap(a.screen.shape, b.screen.shape) >= _SIMILAR_SCREEN]


def _decisions(run: Run) -> list[Step]:
    """The agent's steps; or, if a skill did the run, those that an agent would have taken too."""
    taken = (s for s in run.steps if s.source != "guard" and s.action.kind != "wait")
    return agent_steps(run) or [step for step in taken if not step.seeking]


def _missing_step(run: Run, passing: Run, values: Values) -> Symptom | None:
    """The step before which the passing run did something that this one never did."""
    theirs = TaskTemplate.of_run(run).values(passing)
    if theirs is None:
        return None

    def meant(step: Step, values: Values) -> str:
        return to_template(step.action.intent or (step.target.title if step.target else ""), values)

    ours, good = agent_steps(run), agent_steps(passing)
    a = [meant(s, without_secrets(values)) for s in ours]
    b = [meant(s, without_secrets(theirs)) for s in good]
    at = next((i for i, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1]), None)
    if at is None or not a[at] or a[at] not in b[at:] or b[at] in a[at:]:
        return None
    return Symptom(ours[at].index, 1, "missing step", f"the passing run would first {good[at]}")


def first_divergence(run: Run, passing: Run, values: Values) -> Signal | None:
    """The screen signal: the first step after which the two runs no longer look alike."""
    same_template = TaskTemplate.of_run(run).values(passing)
    theirs = same_template or values_of(passing)
    in_step = zip(agent_steps(run), _decisions(passing), strict=False)
    for ours, counterpart in shared_steps(run, passing) if same_template is None else in_step:
        index = counterpart.index
        while index + 1 < len(passing.steps) and passing.steps[index + 1].action.kind in _PASSIVE:
            index += 1
        seen, wanted = run.screen_after(ours.index), passing.screen_after(index)
        if not seen.elements or not wanted.elements:
            continue
        same_values = without_secrets(values) == without_secrets(theirs)
        a, b = _contents(seen, values, same_values), _contents(wanted, theirs, same_values)
        extra, lacking = [a[k] for k in a if k not in b], [b[k] for k in b if k not in a]
        moved = path_pattern(seen.url, values) != path_pattern(wanted.url, theirs)
        if not (extra or lacking or moved):
            continue
        parts = []
        if moved:
            parts.append(f"is {path_of(seen.url)}, not {path_of(wanted.url)}")
        if extra:
            parts.append(f"has {_with_value(extra[0])}")
        if lacking:
            parts.append(f"lacks {_with_value(lacking[0])}")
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
    """The screen's elements, under keys that ignore clock times and the task's values.

    Without `with_rows`, which is for runs with different values, rows and numbers are ignored too.
    """

    def text(raw: str) -> str:
        found = to_template(timeless(raw), without_secrets(values))
        return found if with_rows else template.loosen_numbers(found)

    return {
        (e.role, text(e.name), text(e.value) if with_rows else "", e.checked): e
        for e in screen.shown
        if (e.name or e.input) and (with_rows or not e.row)
    }
