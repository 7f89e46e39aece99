"""What a run's verdict changes in the library. Doing it twice does no more than once."""

from evoskill.jobs.records import Finding, Report, Subject, Summary
from evoskill.model.evidence import Evidence, Trial
from evoskill.model.skill import StoredSkill
from evoskill.runtime.lifecycle.feedback import enabling_request
from evoskill.store.skills.repository import IN_SERVICE
from evoskill.store.store import Store


def apply(store: Store, report: Report, summary: Summary) -> Summary:
    """Returns the summary, with what has become of each skill."""
    subjects = {subject.name: subject for subject in report.plan.skills if subject.id}
    findings = [
        finding.but(change=_change(store, report, subjects[finding.name], finding))
        if finding.name in subjects and finding.verdict != "untested"
        else finding
        for finding in summary.skills
    ]
    return summary.but(skills=findings)


def _change(store: Store, report: Report, subject: Subject, finding: Finding) -> str:
    """The verdict is on one version: a skill that has moved on meanwhile is left alone."""
    rejection = finding.reason if finding.verdict == "failed" else ""
    if subject.state == "candidate":
        from evoskill.learning.gate.admission import settle  # brings Playwright

        for waiting in store.skills.waiting(subject.id):
            if (waiting.version, waiting.state) == (subject.version, "candidate"):
                return settle(store, waiting, _evidence(report, subject), rejection).state
    elif rejection:
        current = store.skills.get(subject.id)
        if current.version == subject.version and current.state in IN_SERVICE:
            _suspect(store, current, f"it failed in replay job {report.run.name}, {report.run.id}")
            return "suspect"
    return ""


def _suspect(store: Store, stored: StoredSkill, reason: str) -> None:
    store.skills.set_state(stored.id, "suspect", reason)
    store.approvals.queue(enabling_request(stored, reason))


def _evidence(report: Report, subject: Subject) -> Evidence:
    plan, trials = report.plan, []
    for case in report.counted:
        if case.tests is not None and plan.skills[case.tests].name == subject.name:
            result, control = report.results[case.id], report.control_of(case)
            trials.append(
                Trial(
                    task=plan.tasks[case.task].text, variation=case.variation or "",
                    passed_without=control and report.results[control.id].status == "passed",
                    passed_with=result.status == "passed", fired=subject.name in result.fired,
                    agent_calls=result.agent_calls, detail=result.reason,
                )
            )  # fmt: skip
    return Evidence.of_sandbox(trials)
