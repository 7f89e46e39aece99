"""What a run's verdict changes in the library. Doing it twice does no more than once."""

from evoskill.jobs.records import Finding, Report, Subject, Summary
from evoskill.jobs.trials import decision_on, trials_of
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.decision import evidence_of
from evoskill.learning.report import LearnReport
from evoskill.model.skill import IN_SERVICE, StoredSkill
from evoskill.runtime.lifecycle.feedback import enabling_request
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
    if subject.state == "candidate":
        for waiting in store.skills.waiting(subject.id):
            if (waiting.version, waiting.state) == (subject.version, "candidate"):
                return _admit(store, report, report.plan.skills.index(subject), waiting)
    elif finding.verdict == "failed":
        current = store.skills.get(subject.id)
        if current.version == subject.version and current.state in IN_SERVICE:
            _suspect(store, current, f"it failed in replay job {report.run.name}, {report.run.id}")
            return "suspect"
    return ""


def _admit(store: Store, report: Report, index: int, waiting: StoredSkill) -> str:
    """The state that the gate's decision leaves the candidate in."""
    from evoskill.learning.gate.admission import Admission  # brings Playwright
    from evoskill.learning.gate.gate import Ruling

    evidence = evidence_of("sandbox", trials_of(report, index))
    ruling = Ruling(Candidate(waiting.skill, stored=waiting), decision_on(report, index), evidence)
    return (Admission(store, LearnReport()).admit(ruling) or waiting).state


def _suspect(store: Store, stored: StoredSkill, reason: str) -> None:
    store.skills.set_state(stored.id, "suspect", reason)
    store.approvals.queue(enabling_request(stored, reason))
