"""Text about a run, shared by the terminal and the review page. Steps are numbered from 1."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evoskill.curation.display import dollars
from evoskill.errors import EvoskillError
from evoskill.model.choices import choices_of
from evoskill.model.text import quote
from evoskill.model.trajectory import Correction, Diagnosis, Run, Step
from evoskill.model.write import Write

if TYPE_CHECKING:
    from evoskill.store.store import Store

UNJUDGED = ("unverified", "unknown")
SHADOW_OUTCOMES = {
    "same": "would have done the same",
    "different": "would have done otherwise",
    "stopped": "would have stopped",
}
_JUDGES = {
    "check": "the check function", "expect": "the task's expectation", "person": "a person",
    "skill": "the skill's postconditions",
}  # fmt: skip
_LABEL_LENGTH = 200
_SOURCES = {"skill": "by a skill", "guard": "by a guard"}


def skill_name(store: "Store", skill_id: str) -> str:
    try:
        return store.skills.get(skill_id).name
    except EvoskillError:  # a damaged skill must not hide the runs that used it
        return skill_id


def done_by(run: Run) -> str:
    if run.skills and run.agent_calls:
        return "skill+agent"
    if run.skills:
        return "skill"
    return "agent" if run.agent_calls else ""


def judged_by(run: Run) -> str:
    return _JUDGES.get(run.judge, "")


def values(run: Run) -> list[str]:
    given = [f"{name} = {value}" for name, value in run.task.params.items()]
    return given + [f"{name} (secret)" for name in run.task.secret_names]


def proposal(run: Run) -> str:
    """The model judge's verdict, while there is no other."""
    if run.proposed_verdict is None or run.judge:
        return ""
    return f"{'success' if run.proposed_verdict else 'failure'}: {run.proposed_reason}".rstrip(": ")


def spending(run: Run) -> str:
    """The cost and tokens of the run's model calls. Empty if it made none."""
    usage = run.usage
    tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
    return f"{dollars(usage.cost)} ({tokens})" if usage.cost or usage.input_tokens else ""


def shadow(store: "Store", run: Run) -> str:
    """What the skill would have done, if this is a shadow run."""
    if run.shadow is None:
        return ""
    summary = f"{skill_name(store, run.shadow.skill)} {SHADOW_OUTCOMES[run.shadow.outcome]}"
    return ": ".join(filter(None, (summary, run.shadow.detail)))


def note(step: Step) -> str:
    """Who took the step if the agent did not, and its intent if that is not its target's name."""
    action, notes = step.action, [_SOURCES.get(step.source, "")]
    if action.intent and (step.target is None or action.intent != step.target.title):
        notes.append(f"meant: {quote(action.intent)}")
    return "; ".join(filter(None, notes))


def outcome(step: Step) -> str:
    """The step's error, or else the value that it read, or else its effect."""
    if step.error:
        return step.error
    if step.action.kind == "read":
        return f"read {quote(step.value or '')}"
    return str(step.effect)


def side_effects(step: Step) -> list[str]:
    answered = [
        f"{'accepted' if d.accepted else 'dismissed'} the {d.kind} {quote(d.message)}"
        for d in step.dialogs
    ]
    return answered + [f"downloaded {name}" for name in step.downloads]


def reply(write: Write) -> str:
    if write.reply:
        return str(write.reply)
    return "not sent" if write.outcome == "blocked" else "no answer"


def correction(given: Correction, steps: Sequence[Step] = ()) -> str:
    """With the run's `steps`, it says which of several controls of one name is meant."""
    offered = choices_of(steps[given.step]) if given.step < len(steps) else []
    meant = next((c.label for c in offered if c.element == given.element), given.instead)
    fault = f"should have used {quote(meant, _LABEL_LENGTH)}" if meant else "went wrong"
    return f"step {given.step + 1} {fault}"


def diagnosis_of(run: Run) -> Diagnosis | None:
    """The stored diagnosis. A failed run that has none yet is diagnosed now."""
    if run.diagnosis or run.status != "failed":
        return run.diagnosis
    from evoskill.learning.blame.diagnose import diagnose

    return diagnose(run, None)


def is_pointed_at(run: Run, diagnosis: Diagnosis) -> bool:
    """The blame rests on a person's word, and not on the signals."""
    pointed = run.correction is not None and run.correction.step == diagnosis.step
    return pointed and not diagnosis.high_confidence


def certainty(run: Run, diagnosis: Diagnosis) -> str:
    if diagnosis.high_confidence:
        return "high: all three signals agree"
    if is_pointed_at(run, diagnosis):
        return "a person pointed at this step"
    return "low: the three signals do not all point at one step"


def signals(diagnosis: Diagnosis, kind: str) -> list[str]:
    return [
        s.detail if s.step is None or kind == "task" else f"step {s.step + 1}: {s.detail}"
        for s in diagnosis.signals
        if s.kind == kind
    ]


def no_signal(diagnosis: Diagnosis, kind: str) -> str:
    """What to show where the diagnosis has no signal of this kind."""
    uncompared = kind == "screen" and not diagnosis.compared_with
    return "none: no passing run has been compared with it" if uncompared else "none"
