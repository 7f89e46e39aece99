"""A person's verdict on a run, and all that follows from it."""

import logging

from evoskill.errors import InputError
from evoskill.model.decision_record import Verdict
from evoskill.model.precedence import Ground
from evoskill.model.text import quote
from evoskill.model.trajectory import Correction, Run
from evoskill.runtime.lifecycle.decisions import deciding
from evoskill.runtime.lifecycle.feedback import count_verdict, outcomes_of, update_requests
from evoskill.store.store import Store

log = logging.getLogger("evoskill")
_FROZEN = (
    "%s rests on the earlier verdict of run %s. The library is frozen, so it stays as it is until "
    "the next `evoskill learn`."
)
_MARKED = "Marked by a person."
_MAX_CONTROLS_LISTED = 30


def mark(
    store: Store, run_id: str, success: bool, step: int | None, instead: str | None, *,
    element: int | None = None,
) -> Run:  # fmt: skip
    """Apply a person's verdict to a run. `step` counts from 1, as `runs show` does.

    `element` says which control named `instead` is meant, by its index on that step's screen.
    """
    with deciding(store) as decision:
        run = store.runs.get(run_id)
        if run.mode != "live":
            raise InputError(
                f"run {run.id} is a replay from learning; only a live run can be marked"
            )
        if success and (step is not None or instead):
            raise InputError("a step to blame goes with a failure, not with a success")
        verdict = _verdict(run, success, _correction(run, step, instead, element))
        if verdict == Verdict.of(run):
            return run
        blame = f", at step {step}" if step else ""
        said = (
            f"Marked {quote(run.task.text, 200)} as {'a success' if success else 'failed'}{blame}."
        )
        decision.name(run.id, said)
        decision.verdict = Verdict.of(run)
        doubts = store.journal.unresolved(None)
        decision.settled = [doubt.write_id for doubt in doubts if doubt.run_id == run.id]
        if decision.settled:
            decision.consequences.append("Its write is no longer in doubt: the task can run again.")
        store.journal.settle(run.id)
        return set_verdict(store, run, verdict)


def _correction(
    run: Run, step: int | None, instead: str | None, element: int | None
) -> Correction | None:
    if step is None:
        if instead:
            raise InputError("say at which step that control should have been used")
        return None
    if not 1 <= step <= len(run.steps):
        raise InputError(f"run {run.id} has {len(run.steps)} steps, and no step {step}")
    screen = run.steps[step - 1].screen
    if instead and not screen.named(instead):
        names = sorted({e.title for e in screen.controls if e.title})
        had = ", ".join(names[:_MAX_CONTROLS_LISTED])
        raise InputError(f"step {step} had no control {instead!r}; it had {had}")
    return Correction(step=step - 1, instead=instead, element=element)


def _verdict(run: Run, success: bool, correction: Correction | None) -> Verdict:
    why = run.reason.removeprefix(_MARKED).strip() if run.status == "failed" and not success else ""
    return Verdict(
        status="success" if success else "failed", judge="person", code="marked",
        reason=f"{_MARKED} {why}".strip(), correction=correction,
        # That it failed does not say that nothing was written.
        changed_unseen=run.changed_unseen or run.status in ("unknown", "running"),
    )  # fmt: skip


def set_verdict(store: Store, old: Run, verdict: Verdict) -> Run:
    """Replace a run's verdict, and withdraw or reinstate whatever rests on it."""
    run = store.runs.amend(old.id, studied=False, **dict(verdict))
    if run.status != old.status or Ground.of(old).lost_by(run):
        run = store.runs.amend(run.id, diagnosis=None, lesson="", studied_with=[], searched="")
    follow_verdict(store, run.id)
    if old.passed and not run.passed:
        store.aliases.withdraw(run.id, None)
    count_verdict(store, run)
    store.skills.forget_run(run.id, keep=[*outcomes_of(run), run.stopped_skill])
    return run


def follow_verdict(store: Store, run_id: str) -> None:
    """Bring the skills that rest on the run in line with its present verdict."""
    for stored in store.skills.follow_verdict(run_id):
        if store.skills.frozen:
            log.warning(_FROZEN, stored.name, run_id)
        else:
            update_requests(store, stored.id)
