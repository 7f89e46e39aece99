"""A run as JSON, for `--json` and the webhook. Scripts depend on every key."""

from typing import Any

from evoskill.jobs.records import Case, Report, state_of, summary_of
from evoskill.store.jobs import JobRun

Json = dict[str, Any]


def brief(run: JobRun) -> Json:
    summary = summary_of(run)
    return {
        "id": run.id,
        "name": run.name,
        "state": state_of(run),
        "started": run.started.isoformat(),
        "done": run.done,
        "total": run.total,
        "pass_rate": summary.rate if summary and summary.total else None,
    }


def _concluded(report: Report) -> Json:
    summary = report.summary
    return brief(report.run) | {
        "threshold": report.plan.job.threshold,
        "previous": summary.previous or None if summary else None,
        "drop": summary and summary.drop,
        "problems": summary.problems if summary else [],
        "skills": [
            finding.model_dump() | {"change": finding.change or None}
            for finding in (summary.skills if summary else [])
        ],
    }


def detail(report: Report) -> Json:
    return _concluded(report) | {"cases": [_case(report, case) for case in report.plan.cases]}


def _case(report: Report, case: Case) -> Json:
    result = report.results.get(case.id)
    return {
        "id": case.id,
        "task": report.plan.tasks[case.task].text,
        "variation": case.variation,
        "repeat": case.repeat,
        "skill": None if case.tests is None else report.plan.skills[case.tests].name,
        "control": case.control,
        "result": result and result.model_dump(exclude={"wrong", "wrote_wrongly", "passes_idly"}),
    }


def alarm(report: Report) -> Json:
    """`text` is what chat services show. It holds nothing that was read from a page."""
    run, summary = report.run, report.summary
    assert summary is not None
    text = f"Replay job {run.name} failed: {summary.passed} of {summary.total} passed."
    return {"text": f"{text} See `evoskill replay show {run.id}`."} | _concluded(report)
