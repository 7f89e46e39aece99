"""What a run's results say about the job, and about each skill."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean

from evoskill.jobs.records import Case, Finding, Report, Result, Summary, percent
from evoskill.model.text import quote

_ROUNDING = 1e-9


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
    """The gate's rule: it must fire, must win, and must break nothing."""
    plan, subject = report.plan, report.plan.skills[index]
    cases = [case for case in plan.cases if case.tests == index]
    own = [report.results[case.id] for case in cases]
    passed = sum(result.status == "passed" for result in own)

    def finding(verdict: str, reason: str) -> Finding:
        return Finding.model_validate(
            {"name": subject.name, "passed": passed, "total": len(own)}
            | {"verdict": verdict, "reason": reason}
        )

    if subject.fault:
        return finding("failed", subject.fault)
    groups = defaultdict[tuple[int, str | None], list[Case]](list)
    for case in cases:
        groups[case.task, case.variation].append(case)
    won, erred = set(), False
    for (task, _), repeats in groups.items():
        with_it = [report.results[case.id] for case in repeats]
        without = [report.results[c.id] for c in map(report.control_of, repeats) if c]
        named = quote(plan.tasks[task].text)
        if wrong := next((result for result in with_it if result.wrong), None):
            return finding("failed", f"It went wrong on {named}. {wrong.reason}")
        if any(result.status == "error" for result in (*with_it, *without)):
            erred = True
        elif not any(subject.name in result.fired for result in with_it):
            continue
        elif subject.skill.kind == "composite":
            idle = any(result.passes_idly for result in without)
            won |= {task} if _rate(with_it) and not idle else set()
        elif _rate(with_it) < _rate(without):
            return finding("failed", f"It broke {named}, which passes without it.")
        elif any(r.wrote_wrongly for r in with_it) > any(r.wrote_wrongly for r in without):
            return finding("failed", f"With it, a failure of {named} also wrote.")
        elif _rate(with_it) > _rate(without):
            won.add(task)
    if erred:
        return finding("untested", "Some of its replays ended in an error.")
    if not any(subject.name in result.fired for result in own):
        return finding("untested", "It never fired." if own else "No task of the job is for it.")
    if subject.skill.kind == "composite":
        if passed / len(own) < plan.job.threshold - _ROUNDING or not passed:
            return finding("failed", next(r.reason for r in own if r.status != "passed"))
        if not won:
            return finding("untested", "The check passes when nothing is done.")
    if not won:
        return finding("untested", "The agent did no better with it than without.")
    wins = f"It won on {len(won)} task{'s' * (len(won) > 1)}"
    if len(won) < plan.job.wins:
        return finding("untested", f"{wins}, and the job asks for {plan.job.wins}.")
    if subject.objection:
        return finding("untested", subject.objection)
    return finding("passed", f"{wins}, and broke none.")


def _rate(results: Sequence[Result]) -> float:
    return sum(result.status == "passed" for result in results) / len(results)
