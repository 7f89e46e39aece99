"""Outcomes, skills and diagnoses in a few words, each with what to do next."""

import json

from evoskill.curation import run_requests
from evoskill.curation.display import count, inert
from evoskill.learning.report import LearnReport
from evoskill.model import template
from evoskill.model.redaction import marker
from evoskill.model.skill import StoredSkill
from evoskill.model.text import quote, shorten
from evoskill.model.trajectory import Diagnosis, Run
from evoskill.runtime.episode import Episode, SkillOffer

_STEPS_AROUND = 6
_WRITES_SHOWN = 5
_LINE_LENGTH = 500
_NEXT = {
    "success": "Call propose_skill to turn it into a skill.",
    "failed": "Call diagnose to see why.",
    "unverified": (
        "Your word alone is not success. If the outcome is right, the user can say so with "
        "`evoskill runs mark {run} --success`; propose_skill can then learn from it."
    ),
    "unknown": "Do not repeat the task. Ask the user to look whether the change was made.",
    "needs_approval": "You cannot approve this. Tell the user, and wait for their word.",
}
_REVIEW = (
    "A pending skill runs once the user has approved it: `evoskill review` lists the requests."
)


def opening(episode: Episode, screen: str) -> str:
    parts = ["The task is open. Use act, then finish.", episode.hints]
    if secrets := episode.task.secrets:
        parts.append(f"To enter a secret, fill in its marker: {', '.join(map(marker, secrets))}")
    if episode.skills:
        parts += ["Skills for run_skill:", *map(_offer, episode.skills)]
    return "\n".join(filter(None, [*parts, screen]))


def _offer(offer: SkillOffer) -> str:
    return f"- {offer.name}({', '.join(offer.parameters)}): {shorten(offer.description, 300)}"


def not_on_offer(name: str, offers: list[SkillOffer]) -> str:
    names = ", ".join(offer.name for offer in offers)
    way_out = f"These are: {names}." if names else "None is: use act."
    return f"The skill {quote(name)} is not on offer in this task. {way_out}"


def outcome(run: Run, *, has_sandbox: bool) -> str:
    lines = [f"Run {run.id} is over: {run.status}. {run.reason}"]
    if run.served_by:
        lines.append("A skill did the whole task; do not do it again.")
    lines += _requests(run)
    if run.outputs:
        lines.append(f"Outputs: {shorten(json.dumps(run.outputs, ensure_ascii=False), 2000)}")
    if run.status == "unverified" and has_sandbox and not run.served_by:
        lines.append("Call propose_skill: the sandbox's check can judge a replay of it.")
    elif not (run.served_by and run.passed):
        lines.append(_NEXT[run.status].format(run=run.id))
    return "\n".join(lines)


def _requests(run: Run) -> list[str]:
    """A write whose outcome is in doubt is never among those that are only counted."""
    commits = [c for c in run_requests.commits(run) if c.write.outcome != "blocked"]
    shown = [
        commit
        for at, commit in enumerate(commits)
        if at < _WRITES_SHOWN or commit.write.outcome in ("unknown", "pending")
    ]
    said = [_commit(commit) for commit in shown]
    if len(commits) > len(shown):
        said.append(f"and {count(len(commits) - len(shown), 'more write')}")
    looked_up = run_requests.lookups_line(run)
    lines = [f"Writes: {'; '.join(said)}"] if said else []
    return lines + ([f"Lookups: {quote(looked_up, _LINE_LENGTH)}"] if looked_up else [])


def _commit(commit: run_requests.Commit) -> str:
    head = f"{commit.write} ({commit.write.outcome}) by {commit.control}"
    fields = ", ".join(map(str, commit.entered or commit.others))
    return inert(shorten(f"{head}, with {fields}" if fields else head, _LINE_LENGTH))


def listing(skills: list[StoredSkill], total: int) -> str:
    if not skills:
        return "There are no skills yet. Do a task with start_task, then call propose_skill."
    lines = []
    for stored in skills:
        skill = stored.skill
        names = ", ".join(p.name for p in skill.parameters if not p.secret)
        # Unlike `quote`, this keeps the quotation marks that the wording must be repeated with.
        wording = json.dumps(shorten(template.show(skill.task), 300), ensure_ascii=False)
        wording = skill.with_limit(wording)
        start = skill.origin + template.show(skill.steps[0].scene.path or "")
        lines.append(
            f"- {stored.name}({names}), {stored.state}, {skill.risk.value}: {wording} from {start}"
        )
    if total > len(skills):
        lines.append(f"{total - len(skills)} more are less like the query.")
    lines.append("To run one, call start_task with its wording and your own values.")
    return "\n".join(lines + [_REVIEW] * any(s.state in ("pending", "suspect") for s in skills))


def diagnosis(run: Run, found: Diagnosis) -> str:
    lines = [f"Run {run.id}, {quote(run.task.text, 200)}: {run.status}. {run.reason}"]
    blamed = "No single step is" if found.step is None else f"Step {found.step + 1} is"
    lines.append(f"{blamed} to blame. Cause: {found.cause}.")
    lines += [f"- {signal.detail}" for signal in found.signals if signal.kind != "task"]
    middle = len(run.steps) if found.step is None else found.step
    for step in run.steps[max(middle - _STEPS_AROUND, 0) : middle + _STEPS_AROUND]:
        lines.append(f"{step.index + 1}. {step}: {step.error or step.effect}")
    retry = "Try the task again with start_task, or call propose_skill to search for a repair."
    return "\n".join([*lines, retry if run.status == "failed" else _NEXT["unknown"]])


def learned(report: LearnReport) -> str:
    lines = [shorten(line, 500) for line in str(report).splitlines()]
    return "\n".join(lines + [_REVIEW] * any(s.state == "pending" for s in report.skills))
