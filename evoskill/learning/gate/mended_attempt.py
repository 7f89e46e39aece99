"""What more a replay must show of a composite that a person wrote.

A compiled skill uses its run's own controls, so an id that differs is a counter, and a request that
it calls a read has been seen as one. Neither holds for an edit or an import.
"""

from dataclasses import replace

from evoskill.learning.gate.decision import Attempt
from evoskill.learning.gate.inputs import inputs_of
from evoskill.learning.gate.recorded_examples import Example
from evoskill.learning.replay.replay import Replay
from evoskill.learning.replay.write_diff import commits_of, inexact_write
from evoskill.model.spelling import as_number
from evoskill.model.text import quote, squeeze
from evoskill.model.trajectory import Run
from evoskill.runtime.locate import scenes


def mended_attempt(attempt: Attempt, replay: Replay, example: Example) -> Attempt:
    """The attempt with the example's own values, judged by all that the example shows."""
    wrong = _unrecorded_request(replay.run, example)
    if attempt.passed:
        wrong = wrong or _other_output(replay.run, example.run) or _other_end(replay, example)
    if wrong:
        return replace(attempt, passed=False, went_wrong=True, inconclusive=False, reason=wrong)
    if attempt.passed and (doubt := _doubt(replay, example)):
        return replace(attempt, passed=False, inconclusive=True, reason=doubt)
    if replay.run.served_by and not (attempt.passed or attempt.inconclusive):
        return replace(attempt, went_wrong=True)
    return attempt


def _unrecorded_request(run: Run, example: Example) -> str | None:
    """One that passed only because the skill allows it, and that the example never sent."""
    known = {w.identity for step in example.run.steps for w in step.writes} | {*example.run.on_load}
    for write in (write for step in run.steps for write in step.writes):
        allowed = write.sign in ("learned", "optional") or write.is_among(example.skill.incidental)
        if allowed and not write.is_among(known):
            return f"It sent {write}, which the recorded run did not."
    return None


def _other_output(run: Run, source: Run) -> str | None:
    for name in sorted(run.outputs.keys() & source.outputs.keys()):
        if isinstance(run.outputs[name], list):  # rows have been compared already
            continue
        ours, theirs = (squeeze(str(r.outputs[name])) for r in (run, source))
        if ours != theirs and (as_number(ours) is None or as_number(ours) != as_number(theirs)):
            return f"It read {name} as {quote(ours)}, where the recorded run has {quote(theirs)}."
    return None


def _other_end(replay: Replay, example: Example) -> str | None:
    """A task with no write and no output is done by where it ends."""
    source = example.run
    if example.compiled is None or replay.missing or source.outputs or any(example.draft.writes):
        return None
    unmet = scenes.mismatch(example.compiled.skill.postcondition, replay.run.final, example.values)
    return f"At its end it {unmet}." if unmet else None


def _doubt(replay: Replay, example: Example) -> str | None:
    """What the recording cannot vouch for, though nothing was seen to be wrong."""
    run, source, values = replay.run, example.run, example.values
    if unread := sorted(source.outputs.keys() - run.outputs.keys()):
        return f"It did not return {unread[0]}, as the recorded run did."
    ours, theirs = inputs_of(run, values), inputs_of(source, values)
    if ours == theirs:
        return None
    if replay.missing and any(own not in theirs for own in ours):
        return f"It takes another way than the recorded run, which lacks {replay.missing[0]}."
    return inexact_write(example.draft.writes[0], commits_of(run, example.skill))
