"""What a verdict means for the skills that took part in the run."""

from collections.abc import Collection, Iterable

from evoskill.model.approval import ApprovalRequest
from evoskill.model.retry import logs_in
from evoskill.model.skill import STARTER, State, StoredSkill
from evoskill.model.trajectory import Run
from evoskill.store.store import LiveStore, Store

_ASKING: tuple[State, ...] = ("pending", "suspect")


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
    open_ = [request.subject for request in _requests_for(versions)]
    store.approvals.withdraw(skill_id, keep=open_)


def update_requests(store: Store, skill_id: str) -> None:
    """Leave in the review queue one request for each of its versions that needs an answer."""
    withdraw_stale_requests(store, skill_id)
    for request in _requests_for((store.skills.get(skill_id), *store.skills.waiting(skill_id))):
        store.approvals.queue(request)


def missing_requests(store: Store) -> list[ApprovalRequest]:
    """A request for each version in the library that needs an answer, and has none in the queue."""
    queued = {(q.request.skill, q.request.subject) for q in store.approvals.listing("waiting")}
    requests = _requests_for((*store.skills.select(states=_ASKING), *store.skills.waiting()))
    return [r for r in requests if (r.skill, r.subject) not in queued]


def _requests_for(versions: Iterable[StoredSkill]) -> list[ApprovalRequest]:
    asking = {(v.id, v.version): v for v in versions if v.state in _ASKING}
    return [enabling_request(v, v.reason or v.state) for v in asking.values()]


def count_verdict(store: LiveStore, run: Run) -> None:
    """Count a run for the skills that finished. One that stopped is counted by the runner."""
    shadowed = [run.shadow.skill] if run.shadow else []
    store.skills.note_use({*run.skills, *run.hinted, *shadowed})
    _count_wording(store, run)
    for skill_id, succeeded in outcomes_of(run).items():
        count_outcome(store, skill_id, run, succeeded=succeeded)


def outcomes_of(run: Run) -> dict[str, bool]:
    """By skill id, whether the run's verdict counts for it or against it."""
    outcomes = {}
    if run.passed and (shadow := run.shadow):
        # A skill on trial that never runs has no other way of showing that it stops.
        against = ("different", "stopped") if shadow.on_trial else ("different",)
        if shadow.outcome in against:
            outcomes[shadow.skill] = False
    # An agent that expects the start page raises or gives up, and so never gets to a judge.
    if run.begun_by and run.status == "failed" and not (run.judge or run.environment_failed):
        outcomes[run.begun_by] = False
    if run.status == "success" or (run.status == "failed" and run.judge):
        # A lifted lesson meets many tasks that fail for other reasons. Only harm tells against it.
        wrote = any(write.outcome != "refused" for write in run.writes)
        spared = [run.stopped_skill, *(() if run.passed or wrote else run.steered_by)]
        outcomes |= {id_: run.passed for id_ in run.skills if id_ not in spared}
    return outcomes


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
