"""When a candidate is admitted, and when it is rejected. `learn` and replay jobs both ask here.

Nothing in this module does I/O.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from evoskill.model.evidence import Basis, Evidence, Trial
from evoskill.model.text import quote

SkillKind = Literal["atomic", "composite"]
Outcome = Literal["admit", "trial", "reject", "untested"]
Code = Literal[
    "proved", "rule", "went_wrong", "harmed", "failed", "environment", "no_task",
    "beyond_recording", "never_fired", "no_gain", "idle_check", "too_few_wins", "unsettled",
    "inconclusive", "precedent",
]  # fmt: skip

NO_BENEFIT: frozenset[Code] = frozenset(
    {"never_fired", "no_gain", "idle_check", "too_few_wins", "unsettled"}
)
"""The trials showed no harm, and no benefit either. `GatePolicy.waits_on` says what follows."""

_ROUNDING = 1e-9
ON_TRIAL = "It is tried on the next real task, with each write confirmed."


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What the gate needs to know of one replay."""

    passed: bool
    fired: bool = False
    """The candidate took part."""
    environment_failed: bool = False
    wrote: bool = False
    """It sent a write that was not refused."""
    went_wrong: bool = False
    """A composite wrote or ran to its end, and the task did not pass."""
    wrote_wrongly: bool = False
    """The task failed after a write with its values, whoever sent that."""
    beyond_recording: bool = False
    """The candidate led to where the recording has nothing."""
    inconclusive: bool = False
    """A composite did nothing wrong, and the example could not show whether it is right."""
    timed_out: bool = False
    agent_calls: int = 0
    reason: str = ""
    """Why it did not pass."""


@dataclass(frozen=True)
class TrialPair:
    """One task in one environment, replayed with the candidate and without it."""

    task: str
    with_it: Sequence[Attempt]
    without: Sequence[Attempt] = ()
    variation: str = ""
    required: bool = True
    """False where a safe stop is no fault: nothing has done the task, or the look is changed."""
    passes_idly: bool = False
    """Its check passes when nothing is done."""
    number: int = 0
    """Pairs with one number are of one task, and count as one win."""
    run: str = ""
    """The live run that this was, or whose recording was replayed."""

    @property
    def fired(self) -> bool:
        return any(attempt.fired for attempt in self.with_it)

    @property
    def breakdown(self) -> Attempt | None:
        """The first replay that the environment spoiled."""
        return next((a for a in (*self.with_it, *self.without) if a.environment_failed), None)

    def __str__(self) -> str:
        return quote(self.task) + (f", with {self.variation}" if self.variation else "")


@dataclass(frozen=True)
class GatePolicy:
    """How much proof is asked for."""

    wins: int = 1
    """On how many tasks the candidate must do better than its absence."""
    threshold: float = 1
    """The share of its required replays that a composite must pass."""
    waits_on: Collection[Code] = ()
    """The codes of `NO_BENEFIT` that leave it untested, for other tasks. The rest reject it."""


@dataclass(frozen=True)
class GateDecision:
    """The gate's answer. `code` is for programs, and `reason` for people."""

    outcome: Outcome
    code: Code
    reason: str


def decide(
    kind: SkillKind,
    trials: Sequence[TrialPair],
    policy: GatePolicy,
    *,
    broken_rule: str | None = None,
    doubt: str | None = None,
) -> GateDecision:
    """The first of these that applies. `doubt` is what the trials were too few to settle."""

    def no_benefit(code: Code, reason: str) -> GateDecision:
        return GateDecision("untested" if code in policy.waits_on else "reject", code, reason)

    if broken_rule:
        return GateDecision("reject", "rule", broken_rule)
    if not trials:
        return GateDecision("untested", "no_task", "There is no task to try it on.")
    if harm := next(filter(None, (_harm(kind, pair) for pair in trials)), None):
        return harm

    wins = {pair.number for pair in trials if _is_win(kind, pair)}
    for pair in trials:
        may_have_harmed = any(attempt.wrote or attempt.went_wrong for attempt in pair.with_it)
        if pair.breakdown and (pair.required or may_have_harmed or not wins):
            reason = f"The replay of {pair} broke down. {pair.breakdown.reason}"
            return GateDecision("untested", "environment", reason.strip())

    failed = [a for pair in trials if pair.required for a in pair.with_it if not a.passed]
    if failed and all(attempt.inconclusive for attempt in failed):
        reason = f"No replay could prove it. {failed[0].reason} {ON_TRIAL}"
        return GateDecision("trial", "inconclusive", reason)

    attempts = [attempt for pair in trials for attempt in pair.with_it]
    why_not = next((attempt.reason for attempt in attempts if not attempt.passed), "")
    if not any(pair.fired for pair in trials):
        return no_benefit("never_fired", f"It never fired. {why_not}".strip())
    if kind == "composite":
        if failure := _failure(trials, policy.threshold):
            return GateDecision("reject", "failed", failure)
        if not wins:
            reason = "The check passes when nothing is done, so it proves nothing."
            return no_benefit("idle_check", reason)
    if not wins:
        if all(attempt.beyond_recording for attempt in attempts):
            return GateDecision("trial", "beyond_recording", ON_TRIAL)
        return no_benefit("no_gain", "The agent did no better with it than without.")

    won = f"It won on {len(wins)} {'task' if len(wins) == 1 else 'tasks'}"
    if len(wins) < policy.wins:
        return no_benefit("too_few_wins", f"{won}, and {policy.wins} are asked for.")
    if doubt:
        return no_benefit("unsettled", doubt)
    return GateDecision("admit", "proved", f"{won}, and broke none.")


def _harm(kind: SkillKind, pair: TrialPair) -> GateDecision | None:
    """The rejection that one trial earns by itself, whatever the others show."""
    for attempt in pair.with_it:
        if attempt.went_wrong and not attempt.environment_failed:
            lead = "It wrote, and failed" if attempt.wrote else "It did not stop, and failed"
            reason = f"{lead} on {pair}. {attempt.reason}"
            return GateDecision("reject", "went_wrong", reason.strip())
    if kind == "composite" or pair.breakdown or not pair.fired:
        return None
    if _pass_rate(pair.with_it) < _pass_rate(pair.without):
        return GateDecision("reject", "harmed", f"It broke {pair}, which passes without it.")
    if _wrote_wrongly(pair.with_it) and not _wrote_wrongly(pair.without):
        return GateDecision("reject", "harmed", f"With it, a failure of {pair} also wrote.")
    return None


def _is_win(kind: SkillKind, pair: TrialPair) -> bool:
    """A composite wins by doing the task alone, an atomic skill by making the agent do better."""
    if pair.breakdown or not pair.fired:
        return False
    if kind == "composite":
        return _pass_rate(pair.with_it) > 0 and not pair.passes_idly
    return _pass_rate(pair.with_it) > _pass_rate(pair.without)


def _failure(trials: Sequence[TrialPair], threshold: float) -> str | None:
    """How a composite fell short of the tasks that it had to do, if it did."""
    required = [(pair, a) for pair in trials if pair.required for a in pair.with_it]
    failed = [(pair, attempt) for pair, attempt in required if not attempt.passed]
    if failed and 1 - len(failed) / len(required) < threshold - _ROUNDING:
        pair, attempt = failed[0]
        return f"It failed on {pair}. {attempt.reason}".strip()
    if not any(_pass_rate(pair.with_it) for pair in trials):
        return f"It completed no task. {trials[0].with_it[0].reason}".strip()
    return None


def _pass_rate(attempts: Sequence[Attempt]) -> float:
    return sum(attempt.passed for attempt in attempts) / len(attempts) if attempts else 0


def _wrote_wrongly(attempts: Sequence[Attempt]) -> bool:
    return any(attempt.wrote_wrongly for attempt in attempts)


def evidence_of(basis: Basis, trials: Sequence[TrialPair]) -> Evidence:
    """The trials as they are stored with the skill."""
    done = {pair.task for pair in trials if any(a.passed and a.fired for a in pair.with_it)}
    return Evidence(basis=basis, trials=trial_rows(trials), other_values=len(done) > 1)


def trial_rows(pairs: Sequence[TrialPair]) -> list[Trial]:
    """One row for each replay with the candidate."""
    return [
        Trial(
            task=pair.task,
            variation=pair.variation,
            passed_without=_passed_without(pair),
            passed_with=attempt.passed,
            fired=attempt.fired,
            agent_calls=attempt.agent_calls,
            went_wrong=attempt.went_wrong,
            detail=attempt.reason,
            run=pair.run,
        )
        for pair in pairs
        for attempt in pair.with_it
    ]


def _passed_without(pair: TrialPair) -> bool | None:
    """None where no agent tried the task: a replay in which nothing acts has not failed at it."""
    if not any(attempt.agent_calls for attempt in pair.without):
        return None
    return _pass_rate(pair.without) > 0.5
