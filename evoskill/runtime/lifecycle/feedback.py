"""What a verdict means for the skills that took part in the run."""

from collections.abc import Collection

from evoskill.errors import InputError
from evoskill.model.approval import ApprovalRequest
from evoskill.model.retry import logs_in
from evoskill.model.skill import STARTER, StoredSkill
from evoskill.model.trajectory import Correction, Run
from evoskill.store.store import LiveStore, Store

_MARKED = "Marked by a person."
_MAX_CONTROLS_LISTED = 30


def enabling_request(
    stored: StoredSkill, why: str, screenshot: bytes | None = None
) -> ApprovalRequest:
    """The review request that asks a person to enable this version of a skill."""
    skill = stored.skill
    return ApprovalRequest(
        kind="enable_skill",
        subject=f"{stored.version}:{stored.content_hash}",
        summary=f"Enable {stored.name} ({why}). {skill.describe()}",
        task=skill.task,
        origin=skill.origin,
        values={p.name: p.example for p in skill.parameters if not p.secret},
        risk=skill.risk,
        skill=stored.id,
        why=why,
        screenshot=screenshot,
    )


def count_outcome(store: LiveStore, skill_id: str, run: Run, *, succeeded: bool) -> None:
    """Count a run for or against a skill, and queue a review if that makes it suspect."""
    if skill_id.startswith(STARTER):
        return
    if store.skills.frozen or (run.outage and not succeeded):
        return
    alias = run.alias
    if not succeeded and alias and alias.source == "matcher" and not alias.run:
        return  # the matcher may have chosen wrongly
    stopped = _only_stopped(skill_id, run)
    stored = store.skills.record(
        skill_id, run.id, succeeded=succeeded, began=run.started, stopped=stopped
    )
    if stored.state == "suspect":
        store.approvals.queue(enabling_request(stored, stored.reason))


def _only_stopped(skill_id: str, run: Run) -> bool:
    """Whether it stopped, or would have, and no write of its own is part of a failure."""
    if run.shadow and run.shadow.skill == skill_id:
        return run.shadow.outcome == "stopped"
    own = (step for step in run.steps if step.skill == skill_id and not step.screen.is_login)
    wrote = any(write.outcome != "refused" for step in own for write in step.sent)
    return skill_id == run.stopped_skill and not (wrote and run.judge and not run.passed)


def discount_failures(
    store: Store, skill_id: str, run_ids: Collection[str], why: str
) -> StoredSkill:
    """Stop counting these runs' failures, and withdraw a review that they caused."""
    was_suspect = store.skills.get(skill_id).state == "suspect"
    stored = store.skills.discount_failures(skill_id, run_ids, why)
    if was_suspect and stored.state != "suspect":
        withdraw_stale_requests(store, stored.id)
    return stored


def withdraw_stale_requests(store: Store, skill_id: str) -> None:
    """Close the requests about a skill that no longer need an answer."""
    versions = (store.skills.get(skill_id), *store.skills.waiting(skill_id))
    open_ = [enabling_request(v, "").subject for v in versions if v.state in ("pending", "suspect")]
    store.approvals.withdraw(skill_id, keep=open_)


def count_verdict(store: LiveStore, run: Run) -> None:
    """Count a run for the skills that finished. One that stopped is counted by the runner."""
    shadowed = [run.shadow.skill] if run.shadow else []
    store.skills.note_use({*run.skills, *run.hinted, *shadowed})
    _count_wording(store, run)
    if run.passed and (shadow := run.shadow):
        # A skill on trial that never runs has no other way of showing that it stops.
        against = ("different", "stopped") if shadow.on_trial else ("different",)
        if shadow.outcome in against:
            count_outcome(store, shadow.skill, run, succeeded=False)
    # An agent that expects the start page raises or gives up, and so never gets to a judge.
    if run.begun_by and run.status == "failed" and not (run.judge or run.environment_failed):
        count_outcome(store, run.begun_by, run, succeeded=False)
    if run.status == "success" or (run.status == "failed" and run.judge):
        for skill_id in run.skills:
            if skill_id != run.stopped_skill:
                count_outcome(store, skill_id, run, succeeded=run.passed)


def _count_wording(store: LiveStore, run: Run) -> None:
    """A wording becomes an alias when its skill has done the task, and ends when that was wrong."""
    alias = run.alias
    did_all = alias is not None and (bool(run.served_by) or not run.stopped_skill)
    if alias and did_all and run.passed and not alias.run:
        store.aliases.add(alias.but(run=run.id))
    elif run.status == "failed" and (run.judge == "person" or (run.judge and did_all)):
        store.aliases.withdraw(run.id, alias)


def close_abandoned(store: Store, run_id: str) -> None:
    """End a run whose process was interrupted or killed before it could do so itself."""
    in_doubt = any(doubt.run_id == run_id for doubt in store.journal.unresolved(None))
    status = "unknown" if in_doubt else "unverified"
    run = store.runs.get(run_id)
    logins = {write.id for step in run.steps if logs_in(step) for write in step.writes}
    wrote = bool(store.journal.sent_by(run_id) - logins)  # its last step may not have been stored
    store.runs.amend(
        run_id, status=status, code="interrupted", reason="The run was interrupted.",
        changed_unseen=wrote or run.changed_unseen,
    )  # fmt: skip


def mark(
    store: Store, run_id: str, success: bool, step: int | None, instead: str | None, *,
    element: int | None = None,
) -> Run:  # fmt: skip
    """Apply a person's verdict to a run. `step` counts from 1, as `runs show` does."""
    run, correction = store.runs.get(run_id), None
    if run.mode != "live":
        raise InputError(f"run {run.id} is a replay from learning; only a live run can be marked")
    if success and (step is not None or instead):
        raise InputError("a step to blame goes with a failure, not with a success")
    if instead and step is None:
        raise InputError("say at which step that control should have been used")
    if step is not None:
        if not 1 <= step <= len(run.steps):
            raise InputError(f"run {run.id} has {len(run.steps)} steps, and no step {step}")
        correction = Correction(step=step - 1, instead=instead, element=element)
        if instead and not run.steps[step - 1].screen.named(instead):
            names = sorted({e.title for e in run.steps[step - 1].screen.controls if e.title})
            had = ", ".join(names[:_MAX_CONTROLS_LISTED])
            raise InputError(f"step {step} had no control {instead!r}; it had {had}")
    why = run.reason.removeprefix(_MARKED).strip() if run.status == "failed" and not success else ""
    run = store.runs.amend(
        run.id, studied=False, status="success" if success else "failed", judge="person",
        code="marked", reason=f"{_MARKED} {why}".strip(), correction=correction,
        # That it failed does not say that nothing was written.
        changed_unseen=run.changed_unseen or run.status in ("unknown", "running"),
        diagnosis=None, lesson="", taught=[], studied_with=[],
    )  # fmt: skip
    store.journal.settle(run.id)
    count_verdict(store, run)
    return run
