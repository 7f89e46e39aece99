"""Outcomes, skills and diagnoses in a few words, each with what to do next."""

import json

from evoskill.agents.mcp.call import Reply
from evoskill.agents.mcp.skills import Listed, Offers
from evoskill.curation import run_requests
from evoskill.curation.display import count, inert
from evoskill.learning.report import LearnReport
from evoskill.model import template
from evoskill.model.approval import ApprovalRequest
from evoskill.model.redaction import marker
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.text import quote, shorten
from evoskill.model.trajectory import Diagnosis, Run
from evoskill.runtime.episode import Episode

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
_UNCHANGED = "Nothing was written, so it is safe to try again."
_CHANGED = "It has written, or may have. Do not repeat the task before the result has been seen."
_BY_PART = (
    "Do not do it again. That the skill's task is the one that was asked for is your word alone. "
    "If the user says so with `evoskill runs mark {run} --success`, the run counts as a success."
)
RETRIED = (
    "Not done again: the same call was made before and got no reply. It had already written, or "
    "may have, and this is its outcome. To do it once more on purpose, give start_task or "
    "run_skill a new request_id."
)
STORED = "Not done again: this request_id has been used. This is its outcome."
_REVIEW = (
    "A pending skill runs once the user has approved it: `evoskill review` lists the requests."
)


def opening(episode: Episode, offers: Offers, screen: str) -> str:
    parts = ["The task is open. Use act, then finish.", episode.hints]
    if secrets := episode.task.secrets:
        parts.append(f"To enter a secret, fill in its marker: {', '.join(map(marker, secrets))}")
    if offers.alike:
        parts += ["Skills for run_skill:", *map(_offer, offers.alike)]
    if offers.here:
        named = "; ".join(f"{_signature(other)} {_wording(other)}" for other in offers.here)
        parts.append(f"Not like the task in their words, but starting on this page: {named}")
    if offers.alike or offers.here:
        parts.append("If one does the whole task, give run_skill finish=true: that ends the task.")
    return "\n".join(filter(None, [*parts, screen]))


def _offer(listed: Listed) -> str:
    return f"- {_signature(listed)}: {_wording(listed)}, {listed.info.risk}{_details(listed)}"


def _signature(listed: Listed) -> str:
    return f"{listed.info.name}({', '.join(listed.info.input_schema['properties'])})"


def _wording(listed: Listed) -> str:
    skill = listed.stored.skill
    # Unlike `quote`, this keeps the quotation marks that the wording must be repeated with.
    return skill.with_limit(_json(shorten(template.show(skill.task), 300)))


def _details(listed: Listed) -> str:
    info = listed.info
    lines = [f"Inputs: {_json(inputs)}"] if (inputs := info.input_schema["properties"]) else []
    lines += [f"Outputs: {', '.join(info.outputs)}"] if info.outputs else []
    return "".join(f"\n  {line}" for line in lines)


def _json(data: object) -> str:
    return json.dumps(data, ensure_ascii=False)


def held(run: Run, request: ApprovalRequest) -> Reply:
    """Of a run that waits at a step for a person's answer."""
    reason = f"{request.summary} needs approval."
    advice = (
        f"You cannot approve this. The user can, with `evoskill review approve {request.id}`. Tell "
        "them, then call resume, which waits for their answer and goes on from this step. To give "
        "up, call finish with success=false."
    )
    text = "\n".join([f"Run {run.id} is held: needs_approval. {reason}", *_requests(run), advice])
    state = {"run_id": run.id, "status": "needs_approval", "code": "needs_approval"}
    unfinished = {"reason": reason, "safe_to_retry": False, "outputs": {}, "open": True}
    return Reply(text, state | unfinished | {"request": request.id})


def outcome(run: Run, *, has_sandbox: bool) -> str:
    lines = [f"Run {run.id} is over: {run.status}. {run.reason}"]
    if run.served_by and run.status in ("success", "unverified"):
        lines.append("A skill did the whole task; do not do it again.")
    lines += _requests(run)
    if run.outputs:
        lines.append(f"Outputs: {_json(run.outputs)}")
    if run.status in ("failed", "needs_approval"):
        lines.append(_UNCHANGED if is_safe_to_retry(run) else _CHANGED)
    return "\n".join(filter(None, [*lines, _next(run, has_sandbox)]))


def _next(run: Run, has_sandbox: bool) -> str:
    own = (step for step in run.steps if step.source == "agent")
    by_hand = any(step.action.kind not in ("wait", "navigate") for step in own)
    by_skills = bool(run.served_by or (run.skills and run.claim and not by_hand))
    if run.code == "cancelled" or (run.passed and by_skills):
        return ""
    if run.status == "unverified" and by_skills and not run.served_by:
        return _BY_PART.format(run=run.id)
    if run.status == "unverified" and has_sandbox and not run.served_by:
        return "Call propose_skill: the sandbox's check can judge a replay of it."
    return _NEXT[run.status].format(run=run.id)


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


def listing(skills: list[Listed], others: int, *, has_query: bool) -> str:
    if not (skills or others):
        return "There are no skills yet. Do a task with start_task, then call propose_skill."
    lines = [_entry(listed) for listed in skills] or ["No skill is like that."]
    if others and has_query:
        lines.append(f"{others} more are less like the query. With no query, all are listed.")
    elif others:
        lines.append(f"{others} more are not shown: give a query or a url.")
    if any(not listed.obstacle for listed in skills):
        lines.append("To run one, call run_skill with its name and your own values.")
    return "\n".join(lines)


def _entry(listed: Listed) -> str:
    info, skill = listed.info, listed.stored.skill
    start = skill.origin + template.show(skill.steps[0].scene.path or "")
    head = f"- {_signature(listed)}, {info.state}, {info.risk}: {_wording(listed)} from {start}"
    if listed.obstacle:
        return f"{head}\n  Not for run_skill. {listed.obstacle}"
    needs = "\n  Give run_skill the `url` of the record's page." if listed.needs_url else ""
    return head + _details(listed) + needs


def diagnosis(run: Run, found: Diagnosis) -> str:
    lines = [f"Run {run.id}, {quote(run.task.text, 200)}: {run.status}. {run.reason}"]
    blamed = "No single step is" if found.step is None else f"Step {found.step + 1} is"
    lines.append(f"{blamed} to blame. Cause: {found.cause}.")
    lines += [f"- {signal.detail}" for signal in found.signals if signal.kind != "task"]
    middle = len(run.steps) if found.step is None else found.step
    for step in run.steps[max(middle - _STEPS_AROUND, 0) : middle + _STEPS_AROUND]:
        lines.append(f"{step.index + 1}. {step}: {step.error or step.effect}")
    retry = "Try the task again with start_task, or call propose_skill to search for a repair."
    if run.status == "failed" and not is_safe_to_retry(run):
        retry = f"It has written, or may have: look at the result first. {retry}"
    return "\n".join([*lines, retry if run.status == "failed" else _NEXT["unknown"]])


def learned(report: LearnReport) -> str:
    lines = [shorten(line, 500) for line in str(report).splitlines()]
    return "\n".join(lines + [_REVIEW] * any(s.state == "pending" for s in report.skills))
