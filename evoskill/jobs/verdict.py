"""What a run's results say about the job, and about each skill."""

from collections import defaultdict
from collections.abc import Mapping
from statistics import mean
from typing import Literal

from evoskill.jobs.records import Finding, Report, Result, Summary, percent
from evoskill.jobs.trials import decision_on
from evoskill.learning.gate.decision import Outcome

_ROUNDING = 1e-9
_VERDICTS: dict[Outcome, Literal["passed", "failed", "untested"]] = {
    "admit": "passed", "reject": "failed", "trial": "untested", "untested": "untested",
}  # fmt: skip


def summarise(report: Report, previous: str, earlier: Mapping[str, Result]) -> Summary:
    """`earlier` holds the results of the run `previous`."""
    job, results = report.plan.job, report.results
    counted = {case.id: results[case.id] for case in report.counted}
    passed = sum(result.status == "passed" for result in counted.values())
    errors = sum(result.status == "error" for result in results.values())
    both = [k for k, now in counted.items() if "error" not in (now.status, _status(earlier, k))]
    changes = {k: (earlier[k].status == "passed") - (counted[k].status == "passed") for k in both}
    drop = float(mean(changes.values())) if both else None
    summary = Summary(
        passed=passed, total=len(counted), errors=errors, previous=previous, drop=drop
    )
    is_low = bool(counted) and summary.rate < job.threshold - _ROUNDING
    has_dropped = drop is not None and drop > job.max_drop + _ROUNDING
    problems = []
    if is_low:
        problems.append(
            f"The pass rate of {percent(summary.rate)} is below the threshold of "
            f"{percent(job.threshold)}."
        )
    if drop and has_dropped:
        points = percent(drop).removesuffix("%")
        problems.append(f"The pass rate has dropped by {points} points since run {previous}.")
    if errors:
        problems.append(
            f"{errors} of the replays ended in an error, which says nothing of a skill."
        )
    if job.validates:
        findings = [_validated(report, index) for index in report.plan.tested]
        owed = ("failed",) if job.skills == "candidates" else ("failed", "untested")
        problems += [
            f"{f.name} is not validated. {f.reason}" for f in findings if f.verdict in owed
        ]
    else:
        broken = {k for k, change in changes.items() if change > 0 and has_dropped}
        findings = _rechecked(counted, job.threshold if is_low else 0, broken)
    return summary.but(problems=problems, skills=findings)


def _status(results: Mapping[str, Result], case_id: str) -> str:
    return results[case_id].status if case_id in results else "error"


def _rechecked(results: Mapping[str, Result], threshold: float, broken: set[str]) -> list[Finding]:
    """A skill fails by its own pass rate, or by a case that passed the last time."""
    parts = defaultdict[str, dict[str, Result]](dict)
    for case_id, result in results.items():
        for name in {*result.fired, *result.blamed} if result.status != "error" else ():
            parts[name][case_id] = result
    findings = []
    for name, own in sorted(parts.items()):
        faults = {case_id: result for case_id, result in own.items() if name in result.blamed}
        passed = len(own) - len(faults)
        failed = passed / len(own) < threshold - _ROUNDING or bool(broken & faults.keys())
        findings.append(
            Finding(
                name=name, verdict="failed" if failed else "passed", passed=passed, total=len(own),
                reason=next((result.reason for result in faults.values()), ""),
            )
        )  # fmt: skip
    return findings


def _validated(report: Report, index: int) -> Finding:
    own = [report.results[case.id] for case in report.plan.cases if case.tests == index]
    decision = decision_on(report, index)
    return Finding(
        name=report.plan.skills[index].name, verdict=_VERDICTS[decision.outcome],
        passed=sum(result.status == "passed" for result in own), total=len(own),
        reason=decision.reason,
    )  # fmt: skip
