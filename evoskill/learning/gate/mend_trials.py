"""Trials of an edit, an import or a merge with no sandbox: on the recordings of its task."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.decision import Attempt, TrialPair, evidence_of
from evoskill.learning.gate.gate import Trials
from evoskill.learning.gate.inputs import inputs_of, was_taken
from evoskill.learning.gate.mended_attempt import mended_attempt
from evoskill.learning.gate.recorded_attempt import attempt_of
from evoskill.learning.gate.recorded_examples import Example, template_of
from evoskill.learning.gate.recording_trials import RecordingExperiment
from evoskill.learning.gate.variations import run_variations
from evoskill.learning.replay.recording import RecordingReplayer
from evoskill.learning.replay.replay import Replay
from evoskill.learning.replay.scripted_agent import ScriptStep, script_of
from evoskill.learning.replay.write_diff import inexact_write, write_diff
from evoskill.model import template
from evoskill.model.skill import ENTRIES, Skill, SkillStep
from evoskill.model.text import quote
from evoskill.model.write import WriteSpec


@dataclass(frozen=True)
class CompositeMendExperiment:
    """Replays a composite on every example, since any of them may show it wrong."""

    replayer: RecordingReplayer
    examples: Sequence[Example]
    """For each wording, the newest first."""
    tell: Callable[[str], object]
    proved_steps: Sequence[SkillStep] = ()
    """Those of the version that has served."""
    from_draft: bool = False
    """The compiler refused its run, and what it refused must be gone."""
    basis: Literal["recording"] = "recording"

    def run(self, batch: Sequence[Candidate]) -> list[Trials]:
        return [self._trials(candidate.skill) for candidate in batch]

    def vary(self, candidate: Candidate, trials: Trials) -> list[TrialPair]:
        passed = next(pair for pair in trials.pairs if pair.with_it[0].passed)
        example = self.examples[passed.number]
        replay, draft = self._recorded(example).replay_composite, example.draft
        return run_variations(
            passed,
            self.replayer.settings.gate_variations,
            lambda changes: replay(draft, example.run, draft.values, changes)[0],
        )

    def _recorded(self, example: Example) -> RecordingExperiment:
        return RecordingExperiment(self.replayer, template_of(example.skill), self.tell)

    def _trials(self, skill: Skill) -> Trials:
        pairs, replays, doubts = list[TrialPair](), list[Replay](), list[str]()
        for wording in (skill.task, *skill.wordings):
            own, replayed = self._of_wording(wording)
            pairs, replays = [*pairs, *own], [*replays, *replayed]
            if not own:
                like = quote(template.show(wording), 200)
                doubts.append(f"No passing run of {like} has a recording.")
        doubts += self._doubts(skill, pairs, replays)
        unproved = [TrialPair(skill.task, [unjudged(doubt)]) for doubt in doubts]
        return Trials([*pairs, *unproved], evidence_of(self.basis, pairs), replays)

    def _of_wording(self, wording: str) -> tuple[list[TrialPair], list[Replay]]:
        """It is proved by two sets of values, or by all the replays of one example.

        A safe stop then counts for nothing; nor does any stop on a recording that is older than
        one on which it passed, since the application may have changed.
        """
        pairs, replays, is_proved = list[TrialPair](), list[Replay](), False
        for number, example in enumerate(self.examples):
            if example.skill.task != wording:
                continue
            recorded = self._recorded(example)
            trials = recorded.composite_trials(example.draft, example.run, rename=not is_proved)
            first, *others = (replace(pair, number=number) for pair in trials.pairs)
            attempt = mended_attempt(first.with_it[0], trials.replays[0], example)
            own = [replace(first, with_it=[attempt]), *(others if attempt.passed else ())]
            pairs += [replace(pair, required=not is_proved or attempt.passed) for pair in own]
            replays += trials.replays[: len(own)]
            done = {pair.task for pair in pairs if pair.with_it[0].passed}
            is_proved |= len(done) > 1 or all(pair.with_it[0].passed for pair in own)
            if any(pair.with_it[0].went_wrong for pair in own):
                break
        if is_proved:
            pairs = [replace(p, required=False) if p.with_it[0].inconclusive else p for p in pairs]
        return pairs, replays

    def _doubts(
        self, skill: Skill, pairs: Sequence[TrialPair], replays: Sequence[Replay]
    ) -> Iterator[str]:
        """What replays cannot settle, even where all of them pass."""
        passed = [
            (replay.run, self.examples[pair.number])
            for pair, replay in zip(pairs, replays, strict=True)
            if pair.with_it[0].passed and not pair.variation
        ]
        for _, example in passed if self.from_draft else ():
            if refusal := example.standing_refusal():
                yield refusal.why
        for number, step in enumerate(skill.steps, 1):
            matters = (step.commits or step.kind in ENTRIES) and (step.optional or step.when)
            is_new = matters and step not in self.proved_steps
            if is_new and not any(was_taken(step, run, e.values) for run, e in passed):
                yield f"No recording has the case for step {number}."
        known = {name for _, example in passed for name in example.run.outputs}
        known |= {name for write in skill.writes for name in _slots_of(write)}
        unchanged = {step.describe() for step in self.proved_steps}
        for step in (step for step in skill.steps if step.output and step.output not in known):
            if step.describe() not in unchanged:
                yield f"No recorded run shows what {step.output} should be."
        commits = [step for step in skill.steps if step.commits]
        if commits and all(step.optional and step not in self.proved_steps for step in commits):
            yield "It may skip every step that writes."


@dataclass(frozen=True)
class AtomicMendExperiment:
    """Replays passing runs with an atomic skill and without: as they were, and with the mistake."""

    replayer: RecordingReplayer
    examples: Sequence[Example]
    mistakes: Sequence[tuple[Example, list[ScriptStep]]]
    """Examples, each with the failed run's mistake put into its steps."""
    tell: Callable[[str], object]
    basis: Literal["recording"] = "recording"

    def run(self, batch: Sequence[Candidate]) -> list[Trials]:
        return [self._trials(candidate.skill) for candidate in batch]

    def vary(self, candidate: Candidate, trials: Trials) -> list[TrialPair]:
        return []

    def _trials(self, skill: Skill) -> Trials:
        self.tell("replaying against the recording, with and without the lesson")
        plain = [(example, script_of(example.run, example.values)) for example in self.examples]
        pairs, replays = [], []
        for number, (example, script) in enumerate([*self.mistakes, *plain]):
            run, own = example.run, example.skill
            with_it = self.replayer.replay_script(script, run, template_of(own), own, [own])
            attempt = _atomic_attempt(with_it, example)
            if attempt.fired or attempt.environment_failed:
                without = self.replayer.replay_script(script, run, template_of(own), own, [])
                baseline = _atomic_attempt(without, example)
                # Where the script goes as wrong by itself, it cannot show that the skill does.
                is_script = (example, script) in plain and baseline.reason == attempt.reason
                attempt = replace(attempt, went_wrong=attempt.went_wrong and not is_script)
                pairs.append(
                    TrialPair(run.task.text, [attempt], [baseline], number=number, run=run.id)
                )
                replays.append(with_it)
        untried = TrialPair(skill.task, [unjudged("No recording of a passing run sets it off.")])
        return Trials(pairs or [untried], evidence_of(self.basis, pairs), replays)


def _slots_of(write: WriteSpec) -> set[str]:
    return {name for text in (write.path, *write.fields.values()) for name in template.names(text)}


def _atomic_attempt(replay: Replay, example: Example) -> Attempt:
    source, sent, values = example.run, replay.run.writes, example.values
    expected = [write for write in source.writes if write.outcome != "refused"]
    wrong = write_diff(expected[: len(sent)], sent, values, values)
    problem = wrong or write_diff(expected, sent, values, values)
    if not problem and not expected and replay.run.final.state != source.final.state:
        problem = "It ended on another screen."
    is_alike = problem or inputs_of(replay.run, values) == inputs_of(source, values)
    doubt = None if is_alike else inexact_write(expected, sent)
    attempt = attempt_of(replay, example.skill, problem or doubt)
    inconclusive = bool(doubt or (problem and not wrong and replay.missing))
    return replace(attempt, went_wrong=bool(wrong), inconclusive=inconclusive)


def unjudged(why: str) -> Attempt:
    """Stands for a replay that could not be made."""
    return Attempt(passed=False, inconclusive=True, reason=why)
