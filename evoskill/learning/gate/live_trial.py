"""The end of a trial: a real task on which the skill fired, with each write confirmed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.atomic import with_writes
from evoskill.learning.gate.decision import Attempt, TrialPair, evidence_of
from evoskill.learning.gate.gate import Gate, Ruling, Trials
from evoskill.learning.replay.replay import Replay
from evoskill.learning.tasks.template import values_of
from evoskill.model.trajectory import Run
from evoskill.retrieval.matching.exact import bind
from evoskill.store.runs import FINAL
from evoskill.store.store import Store


def finished_trials(store: Store, run: Run) -> Iterator[Ruling]:
    """A ruling on each trial skill that took part in a passing run, with the writes it made."""
    for stored in store.skills.select(ids=run.skills if run.passed else [], states=["trial"]):
        values = bind(stored.skill, run.task.to_task()) or values_of(run)
        candidate = Candidate(with_writes(stored.skill, stored.id, run, values), run)
        experiment = _LiveRun(Replay(run, store.runs.screenshot(run.id, FINAL)))
        yield from Gate(experiment).evaluate([candidate])


@dataclass(frozen=True)
class _LiveRun:
    """An experiment that has already taken place."""

    live: Replay
    basis: Literal["person"] = "person"

    def run(self, batch: Sequence[Candidate]) -> list[Trials]:
        run = self.live.run
        attempt = Attempt(passed=run.passed, fired=True, agent_calls=1)
        pair = TrialPair(run.task.text, [attempt], variation="live, each write confirmed")
        evidence = evidence_of(self.basis, [pair])
        evidence = evidence.but(trials=[trial.but(run=run.id) for trial in evidence.trials])
        return [Trials([pair], evidence, [self.live]) for _ in batch]

    def vary(self, candidate: Candidate, trials: Trials) -> list[TrialPair]:
        return []
