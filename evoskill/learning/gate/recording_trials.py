"""Trials with no sandbox: against a run's recording, judged by the writes that are sent."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from evoskill.learning.candidate import Candidate, Mistake
from evoskill.learning.compiler.composite import Draft, compile_run
from evoskill.learning.compiler.deciding import DecidingDraft
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate.decision import Attempt, TrialPair, evidence_of
from evoskill.learning.gate.gate import Trials
from evoskill.learning.gate.recorded_attempt import attempt_of, composite_attempt
from evoskill.learning.gate.variations import run_variations
from evoskill.learning.replay import substitute
from evoskill.learning.replay.recording import RecordingReplayer, task_with
from evoskill.learning.replay.replay import Replay, draft_id
from evoskill.learning.replay.write_diff import write_diff
from evoskill.learning.tasks.template import TaskTemplate
from evoskill.model import template
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill
from evoskill.model.trajectory import Run
from evoskill.model.write import Write
from evoskill.retrieval.matching.exact import bind
from evoskill.settings import Variation


@dataclass(frozen=True)
class RecordingExperiment:
    """Tries each candidate by itself, on the recording of a run of one task template."""

    replayer: RecordingReplayer
    template: TaskTemplate
    tell: Callable[[str], object]
    basis: Literal["recording"] = "recording"

    def run(self, batch: Sequence[Candidate]) -> list[Trials]:
        return [self._trials(candidate) for candidate in batch]

    def vary(self, candidate: Candidate, trials: Trials) -> list[TrialPair]:
        passed = next(pair for pair in trials.pairs if pair.with_it[0].passed)
        draft, source = next(islice(self._examples(candidate), passed.number, None))
        return run_variations(
            passed,
            self.replayer.settings.gate_variations,
            lambda changes: self.replay_composite(draft, source, draft.values, changes)[0],
        )

    def _trials(self, candidate: Candidate) -> Trials:
        if isinstance(candidate.draft, DecidingDraft):
            return self._each_side(candidate.skill, candidate.draft)
        if candidate.skill.kind == "composite":
            return self._until_proved(candidate)
        if candidate.mistake:
            return self._against_mistake(candidate.skill, candidate.mistake)
        return self._on_failed_run(candidate.skill, _source(candidate))

    def _examples(self, candidate: Candidate) -> Iterator[tuple[Draft, Run]]:
        """The skill with the values and writes of its source, then of other runs with a recording.

        A composite that was not compiled must send all the writes of its source.
        """
        skill, source = candidate.skill, _source(candidate)
        values = self.template.values(source) or {}
        draft = candidate.draft or Draft(skill, values, [_kept_writes(source)])
        holds = not isinstance(draft, DecidingDraft) or draft.sides[0].holds
        yield replace(draft, skill=skill.ending_for(holds)), source
        for run in () if skill.remainder else candidate.grounded_in:
            own = self.template.values(run) or {}
            fits = run.id != source.id and bind(skill, run.task.to_task()) is not None
            if fits and run.passed and self.replayer.has_recording(run):
                with suppress(Unlearnable):
                    other = compile_run(run, self.template, own, skill.origin, branching=False)
                    yield replace(other, skill=skill), run

    def _until_proved(self, candidate: Candidate) -> Trials:
        """Example by example, until one shows the skill right or wrong.

        It is shown right by passing with two sets of values, or by all the replays of one example.
        """
        pairs, replays, varied = list[TrialPair](), list[Replay](), False
        examples = islice(self._examples(candidate), self.replayer.settings.gate_tasks)
        for number, (draft, run) in enumerate(examples):
            trials = self.composite_trials(draft, run)
            pairs += [replace(pair, number=number) for pair in trials.pairs]
            replays += trials.replays
            varied = len({pair.task for pair in pairs if pair.with_it[0].passed}) > 1
            (last,) = pairs[-1].with_it
            if last.passed or (varied and last.inconclusive):
                pairs = [replace(pair, required=pair.with_it[0].passed) for pair in pairs]
                varied |= trials.evidence.other_values
                break
            if last.timed_out or not last.inconclusive:
                break
        return Trials(pairs, evidence_of(self.basis, pairs).but(other_values=varied), replays)

    def _each_side(self, skill: Skill, draft: DecidingDraft) -> Trials:
        """The whole skill must take each side on the recording of the run that showed it."""
        pairs, replays, varied = list[TrialPair](), list[Replay](), True
        for number, side in enumerate(draft.sides):
            own = replace(side.draft, skill=skill.ending_for(side.holds))
            trials = self.composite_trials(own, side.run)
            pairs += [replace(pair, number=number) for pair in trials.pairs]
            replays += trials.replays
            varied &= trials.evidence.other_values
        return Trials(pairs, evidence_of(self.basis, pairs).but(other_values=varied), replays)

    def composite_trials(self, draft: Draft, source: Run, *, rename: bool = True) -> Trials:
        """With the recorded values, and then with others renamed throughout the pages."""
        self.tell("replaying against the recording")
        try:
            exchanges = self.replayer.recording_of(source)
        except Unlearnable as missing:
            attempt = Attempt(passed=False, inconclusive=True, reason=missing.why)
            return Trials([TrialPair(source.task.text, [attempt])], Evidence(basis=self.basis))
        screens = (*(step.screen for step in source.steps), source.final)
        taken = " ".join(screen.text for screen in screens)
        other = substitute.other_values(draft.skill, draft.values, taken, exchanges)
        bounds = (text for step in draft.skill.steps for c in step.conditions for text in c.to)
        # With another threshold, the recorded value may lie on the other side.
        other |= {name: draft.values[name] for text in bounds for name in template.names(text)}
        examples = {"": draft.values}
        if rename and other != draft.values:
            examples["other values"] = other
        pairs, replays = [], []
        for variation, values in examples.items():
            attempt, replay = self.replay_composite(draft, source, values)
            pairs.append(TrialPair(replay.run.task.text, [attempt], (), variation, run=source.id))
            replays.append(replay)
            if not attempt.passed:
                break
        evidence = evidence_of(self.basis, pairs).but(other_values=len(examples) > 1)
        return Trials(pairs, evidence, replays)

    def replay_composite(
        self, draft: Draft, source: Run, values: dict[str, str], changes: Sequence[Variation] = ()
    ) -> tuple[Attempt, Replay]:
        """One replay of the draft's skill with these values, on the recording of `source`."""
        skill, exchanges = draft.skill, self.replayer.recording_of(source)
        expected = [write for writes in draft.writes for write in writes]
        answers: dict[str, str] = {}
        if values != draft.values:
            in_pages = substitute.read_from_pages(skill)
            in_pages |= set() if expected else skill.postcondition.parameters
            exchanges = substitute.renamed(exchanges, draft.values, values, in_pages & {*values})
            if not expected:
                exchanges, answers = substitute.with_other_outputs(exchanges, source, skill)
        task = task_with(skill, source, draft.values, values)
        replay = self.replayer.replay(task, exchanges, skills=[skill], variations=changes)
        return composite_attempt(replay, draft, values, source, answers), replay

    def _against_mistake(self, skill: Skill, mistake: Mistake) -> Trials:
        """The mistake is replayed on the passing run's recording, with the skill and without."""
        self.tell("replaying the mistake, with and without the lesson")
        passing = mistake.passing
        values, expected = self.template.values(passing) or {}, _kept_writes(passing)

        def attempt(replay: Replay) -> Attempt:
            problem = write_diff(expected, replay.run.writes, values, values)
            if not (problem or expected) and replay.run.final.state != passing.final.state:
                problem = "It ended on another screen."
            beyond = bool(problem and replay.missing)
            return replace(attempt_of(replay, skill, problem), beyond_recording=beyond)

        without, with_it = (
            self.replayer.replay_script(mistake.script, passing, self.template, skill, drafts)
            for drafts in ([], [skill])
        )
        pair = TrialPair(
            with_it.run.task.text, [attempt(with_it)], [attempt(without)], run=passing.id
        )
        return Trials([pair], evidence_of(self.basis, [pair]), [with_it])

    def _on_failed_run(self, skill: Skill, failed: Run) -> Trials:
        """Nothing recorded shows where the right step leads, only whether it can be taken."""
        attempt = Attempt(passed=False, fired=True, beyond_recording=True)
        replay = self.replayer.replay_correction(failed, self.template, skill)
        if replay and draft_id(skill) not in replay.run.skills:
            errors = (s.error for s in replay.run.steps if s.error and s.skill == draft_id(skill))
            if error := next(errors, None):
                attempt = Attempt(passed=False, reason=f"Against the recording: {error}")
        return Trials([TrialPair(failed.task.text, [attempt])], Evidence(basis="person"))


def _source(candidate: Candidate) -> Run:
    assert candidate.source, "with no sandbox, a candidate needs the run that it was made from"
    return candidate.source


def _kept_writes(run: Run) -> list[Write]:
    return [write for write in run.writes if write.outcome != "refused"]
