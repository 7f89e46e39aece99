"""A job's results as the gate's trials."""

from collections import defaultdict

from evoskill.jobs.records import Case, Report, Result
from evoskill.learning.gate.decision import (
    NO_BENEFIT,
    Attempt,
    GateDecision,
    GatePolicy,
    TrialPair,
    decide,
)


def decision_on(report: Report, index: int) -> GateDecision:
    """On the plan's skill of that index. One that shows no benefit waits for another job."""
    job, subject = report.plan.job, report.plan.skills[index]
    policy = GatePolicy(job.wins, job.threshold, waits_on=NO_BENEFIT)
    return decide(
        subject.skill.kind, trials_of(report, index), policy,
        broken_rule=subject.fault or None, doubt=subject.objection or None,
    )  # fmt: skip


def trials_of(report: Report, index: int) -> list[TrialPair]:
    name, repeats = report.plan.skills[index].name, defaultdict[tuple[int, str], list[Case]](list)
    for case in report.plan.cases:
        if case.tests == index:
            repeats[case.task, case.variation or ""].append(case)
    trials = []
    for (task, variation), cases in repeats.items():
        without = [report.results[c.id] for c in map(report.control_of, cases) if c]
        pair = TrialPair(
            report.plan.tasks[task].text,
            [_attempt(report.results[case.id], name) for case in cases],
            [_attempt(result, name) for result in without],
            variation=variation,
            passes_idly=any(result.passes_idly for result in without),
            number=task,
        )
        trials.append(pair)
    return trials


def _attempt(result: Result, name: str) -> Attempt:
    return Attempt(
        passed=result.status == "passed",
        fired=name in result.fired,
        environment_failed=result.status == "error",
        wrote=result.wrote,
        went_wrong=result.wrong,
        wrote_wrongly=result.wrote_wrongly,
        agent_calls=result.agent_calls,
        reason=result.reason,
    )
