"""What one replay against a recording shows: a right skill, a wrong one, or nothing."""

from collections.abc import Sequence
from dataclasses import replace

from evoskill.learning.compiler.composite import Draft
from evoskill.learning.gate.decision import Attempt
from evoskill.learning.replay.replay import Replay, draft_id
from evoskill.learning.replay.write_diff import commits_of, write_diff
from evoskill.model.listing import INCOMPLETE
from evoskill.model.requests.call import FRAME
from evoskill.model.skill import Skill
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.model.write import Write
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find
from evoskill.runtime.skills.row_outputs import difference

_TIMED_OUT = "Its replay was ended after `replay_seconds`."


def attempt_of(replay: Replay, skill: Skill, problem: str | None) -> Attempt:
    """The replay as the gate sees it. It has passed unless there is a `problem`."""
    run = replay.run
    if problem and replay.missing:
        problem += f" The recording lacks {replay.missing[0]}."
    broke_down = run.code == "surface_failed" and not replay.timed_out
    return Attempt(
        passed=not problem,
        fired=draft_id(skill) in run.skills,
        environment_failed=broke_down,
        timed_out=replay.timed_out,
        agent_calls=run.agent_calls,
        reason=run.reason if broke_down else problem or "",
    )


def composite_attempt(
    replay: Replay, draft: Draft, values: dict[str, str], source: Run, answers: Values | None = None
) -> Attempt:
    """The replay of a composite with these values, judged by the writes of the draft's example.

    A write that differs shows it wrong. A safe stop shows nothing: the recording may be at fault.
    `answers` are the outputs that were put into the recording in place of the example's.
    """
    skill, run = draft.skill, replay.run
    expected = [write for writes in draft.writes for write in writes]
    sent = commits_of(run, skill)
    finished = draft_id(skill) in (run.served_by, run.begun_by)
    due = expected if finished else expected[: len(sent)]
    wrong = write_diff(due, sent, draft.values, values, same_inputs=True)
    wrong = wrong or _misread(run, source, answers or {})
    other_rows = _other_rows(run, source, skill, exactly=values == draft.values)
    wrong = wrong or other_rows
    if wrong:
        problem: str | None = wrong
    elif replay.timed_out:
        problem = _TIMED_OUT
    elif any(write.outcome != "accepted" for write in sent):
        problem = run.skill_stop or "The recorded reply did not show its write accepted."
    elif not finished:
        problem = run.skill_stop or run.reason
    else:
        unmet = None if expected else scenes.mismatch(skill.postcondition, run.final, values)
        problem = f"At its end it {unmet}." if unmet else None
    # Beside a request that got no answer, a missing or a blocked write may be the page's doing.
    at_fault = not (replay.missing or replay.timed_out) and (
        bool(wrong)
        or _had_write_blocked(run)
        or (values == draft.values and _sent_nothing(run, skill, values, source, expected))
    )
    went_wrong = bool(wrong and sent) or bool(other_rows)
    return replace(
        attempt_of(replay, skill, problem),
        wrote=bool(sent),
        went_wrong=went_wrong,
        inconclusive=bool(problem) and not (went_wrong or at_fault),
    )


def _misread(run: Run, source: Run, answers: Values) -> str | None:
    """An output that is neither the new one nor, where a page works it out, the example's."""
    for name, answer in answers.items():
        if (read := run.outputs.get(name, answer)) not in (answer, str(source.outputs[name])):
            return f"It read {name} as {quote(read)}, where the page has {quote(answer)}."
    return None


def _other_rows(run: Run, source: Run, skill: Skill, *, exactly: bool) -> str | None:
    """How its rows are not the agent's. Where values were renamed, only their number counts.

    A list that goes on where the recording ends was not read to its end by the agent either.
    """
    for name in (step.output for step in skill.steps if step.rows):
        ours, theirs = run.outputs.get(name), source.outputs.get(name)
        if not (isinstance(ours, list) and isinstance(theirs, list)):
            continue
        is_short = name in run.outputs.get(INCOMPLETE, ())
        if is_short and len(ours) == len(theirs):
            return f"The list may go on after the agent's {len(theirs)} rows. {run.reason}"
        if is_short and len(ours) < len(theirs):
            theirs = theirs[: len(ours)]
        if (exactly or len(ours) != len(theirs)) and (other := difference(name, ours, theirs)):
            return f"{other[0].upper()}{other[1:]}."
    return None


def _had_write_blocked(run: Run) -> bool:
    return any(write.outcome == "blocked" for step in run.steps for write in step.writes)


def _sent_nothing(
    run: Run, skill: Skill, values: Values, source: Run, expected: Sequence[Write]
) -> bool:
    """Whether its last step was to write, met a screen as it was recorded, and sent nothing.

    A frame is not missed, since some sockets do not play.
    """
    last = run.steps[-1] if run.steps else None
    if last is None or last.target is None or last.sent or last.error:
        return False
    if any(write.method == FRAME for write in expected):
        return False
    targets = (
        find(step.target, last.screen, values).element
        for step in skill.steps
        if step.writes and step.target and step.kind == last.action.kind
        if step.target.parameters <= values.keys()
    )
    as_recorded = any(step.screen.shape == last.screen.shape for step in source.steps)
    return as_recorded and any(found and found.ref == last.target.ref for found in targets)
