"""The gate: static rules, then trials, then the decision. It changes nothing in the library."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, runtime_checkable

from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.decision import GateDecision, GatePolicy, TrialPair, decide, trial_rows
from evoskill.learning.gate.rules import check_rules, offending_step
from evoskill.learning.replay.replay import Replay
from evoskill.model.evidence import Basis, Evidence


@dataclass(frozen=True)
class Trials:
    """What replays showed of one candidate."""

    pairs: Sequence[TrialPair]
    evidence: Evidence
    replays: Sequence[Replay] = ()
    """Those with the candidate."""
    doubt: str | None = None
    """What they were too few, or too alike, to settle."""
    spared: bool = False
    """A composite stopped on a task that can be done, and the other tasks outweigh that."""


class Experiment(Protocol):
    """A way of trying candidates: in a sandbox, against a recording, or on a real task."""

    @property
    def basis(self) -> Basis: ...

    def run(self, batch: Sequence[Candidate]) -> list[Trials]:
        """The trials of each candidate."""

    def vary(self, candidate: Candidate, trials: Trials) -> list[TrialPair]:
        """Further trials, in changed environments, of a composite that has passed."""


@runtime_checkable
class ProvesShortcuts(Protocol):
    """An experiment on the application itself, where an address may depend on earlier pages."""

    def shortcut(self, candidate: Candidate, trials: Trials) -> str:
        """The address from which a composite that has passed does so too. It may be empty."""


@dataclass(frozen=True)
class Ruling:
    """A candidate with the gate's decision, and what that rests on."""

    candidate: Candidate
    decision: GateDecision
    evidence: Evidence
    replays: Sequence[Replay] = ()
    spared: bool = False
    """As in `Trials`."""


@dataclass(frozen=True)
class Gate:
    """Judges candidates by one experiment and one policy."""

    experiment: Experiment
    policy: GatePolicy = field(default_factory=GatePolicy)

    def evaluate(self, batch: Sequence[Candidate], *, vary: bool = True) -> list[Ruling]:
        """One ruling for each candidate. One that breaks a static rule is not replayed."""
        broken = [check_rules(candidate) for candidate in batch]
        lawful = [c for c, rule in zip(batch, broken, strict=True) if rule is None]
        tried = iter(self.experiment.run(lawful) if lawful else ())
        untried = Trials((), Evidence(basis=self.experiment.basis))
        return [
            self._rule_on(candidate, untried if rule else next(tried), rule, vary)
            for candidate, rule in zip(batch, broken, strict=True)
        ]

    def _rule_on(
        self, candidate: Candidate, trials: Trials, broken_rule: str | None, vary: bool
    ) -> Ruling:
        kind, policy = candidate.skill.kind, self.policy
        decision = decide(kind, trials.pairs, policy, broken_rule=broken_rule, doubt=trials.doubt)
        evidence = trials.evidence
        if broken_rule:
            evidence = evidence.but(doubtful_step=offending_step(candidate, broken_rule))
        elif kind == "composite" and decision.outcome != "admit":
            stops = (replay.run.stopped_step for replay in trials.replays)
            evidence = evidence.but(doubtful_step=next((s for s in stops if s is not None), None))
        ruling = Ruling(candidate, decision, evidence, trials.replays, trials.spared)
        if not (vary and kind == "composite" and decision.outcome == "admit"):
            return ruling
        varied = self.experiment.vary(candidate, trials)
        decision = decide(kind, [*trials.pairs, *varied], policy)
        evidence = trials.evidence.but(varied=trial_rows(varied))
        if decision.outcome == "admit" and isinstance(self.experiment, ProvesShortcuts):
            evidence = evidence.but(shortcut=self.experiment.shortcut(candidate, trials))
        return replace(ruling, decision=decision, evidence=evidence)
