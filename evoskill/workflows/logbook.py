"""A workflow's steps, each entered before it starts, so that none is ever done twice unasked.

A resumed run goes through the workflow from the top, and takes what is done from here.
"""

from contextlib import suppress
from typing import Literal

from evoskill.calling.once import run_for
from evoskill.errors import NotFoundError
from evoskill.model.retry import is_safe_to_retry
from evoskill.model.trajectory import Run, Status
from evoskill.model.workflow import WorkflowResult, WorkflowStep
from evoskill.store.store import Store
from evoskill.workflows.censor import Censor

Decision = Literal["done", "retry", "skip"]
_ASK = "Look in the application, then resume and say whether it is done, to retry or to skip."


class Stop(Exception):
    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason


class Logbook:
    def __init__(
        self, store: Store, run: WorkflowResult, censor: Censor, decision: Decision | None
    ) -> None:
        self._store, self._id, self._censor = store, run.id, censor
        self._steps, self._decision = list(run.steps), decision
        self._position = 0

    def recall(self, request: object) -> WorkflowStep | None:
        """The step, if it is behind us; None if it is to be done now. Raises Stop if in doubt."""
        if self._position == len(self._steps):
            return None
        step = self._steps[self._position]
        if step.status == "running" and step.request_id:
            step = self._put(self._recovered(step))
        if step.is_open:
            settled = self._settled(step)
            if settled is None:
                return None
            self._require_same(step, request)
            step = self._put(settled)
        self._require_same(step, request)
        self._position += 1
        return step

    def _recovered(self, step: WorkflowStep) -> WorkflowStep:
        """A task that a kill cut short, as its run shows it."""
        if (run := run_for(self._store, step.request_id)) is None:
            return step.but(status="failed", reason="It had not begun.", repeatable=True)
        step = concluded(step, run)
        if run.code == "interrupted" and not step.repeatable:
            step = step.but(status="unknown", reason="It was cut short, and may have been done.")
        return step.but(outputs=self._censor.storable(step.outputs))

    def _settled(self, step: WorkflowStep) -> WorkflowStep | None:
        if self._decision == "retry":
            return None
        if self._decision:
            status = "done" if self._decision == "done" else "skipped"
            return step.but(status=status, reason=f"A person said so. {step.reason}".strip())
        with suppress(NotFoundError):
            if (run := self._store.runs.get(step.run_id)).passed:  # marked since
                return step.but(status="success", reason=run.reason)
        if step.repeatable:
            return None
        if step.status == "running":
            raise Stop("unknown", f"{named(step)} was cut short, and may have been done. {_ASK}")
        raise stop_at(step)

    def _require_same(self, step: WorkflowStep, request: object) -> None:
        if step.digest != self._censor.digest(request):
            raise _changed(step)

    def require_all_recalled(self) -> None:
        for step in self._steps[self._position :]:
            if not step.is_open or not (step.repeatable or self._decision):
                raise _changed(step)

    def begin(
        self, request: object, what: str, row: str, *, repeatable: bool, request_id: str = ""
    ) -> WorkflowStep:
        step = WorkflowStep(
            position=self._position, what=self._censor.text(what), row=row,
            digest=self._censor.digest(request), repeatable=repeatable, request_id=request_id,
        )  # fmt: skip
        return self._put(step)

    def end(self, step: WorkflowStep) -> None:
        """Raises Stop unless it succeeded."""
        censor = self._censor
        step = self._put(
            step.but(reason=censor.text(step.reason), outputs=censor.storable(step.outputs))
        )
        if step.status != "success":
            raise stop_at(step)
        self._position += 1

    def _put(self, step: WorkflowStep) -> WorkflowStep:
        held = self._steps[step.position :]
        if not self._store.workflows.put_step(self._id, step, held[0] if held else None):
            raise Stop("unknown", f"{named(step)}: another process has taken or ended this run.")
        self._steps[step.position :] = [step]
        return step


def concluded(step: WorkflowStep, run: Run) -> WorkflowStep:
    # A skill's writes are journalled before they leave, and an agent's may not be.
    is_undone = run.status in ("failed", "needs_approval") or (
        run.code == "interrupted" and not run.agent_calls
    )
    return step.but(
        status=run.status, reason=run.reason, run_id=run.id, outputs=run.outputs,
        repeatable=is_undone and is_safe_to_retry(run),
    )  # fmt: skip


def named(step: WorkflowStep) -> str:
    return f"Step {step.position + 1} ({', '.join(filter(None, (step.row, step.what)))})"


def stop_at(step: WorkflowStep) -> Stop:
    assert step.status not in ("running", "done", "skipped")
    advice = "Resuming tries it again." if step.repeatable else _ASK
    return Stop(step.status, f"{named(step)}: {step.reason.rstrip('.')}. {advice}")


def _changed(step: WorkflowStep) -> Stop:
    return Stop(
        "failed",
        f"{named(step)} is no longer what the workflow asks for at that place. What has run must "
        "stay as it was, in the steps, the inputs and the rows: put it back, or abandon this run.",
    )
