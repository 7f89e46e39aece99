"""Asking a person before something that cannot be taken back."""

from collections.abc import Callable
from typing import Any

from evoskill.model.addresses import told_apart, with_masked_addresses
from evoskill.model.approval import ApprovalRequest
from evoskill.model.redaction import Redactor
from evoskill.model.risk import Risk
from evoskill.model.screen import Element, Screen
from evoskill.model.task import Task
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.hooks import Approve
from evoskill.store.store import ApprovalQueue
from evoskill.surfaces.awaiting import resolve


class Approver:
    """Gets approval from the review queue or from the `approve` hook.

    `approvals` is None in a sandbox or a recording, where everything is approved.
    `await_answer` waits at a queued request, and says whether the queue is to be asked again.
    """

    def __init__(
        self,
        task: Task,
        redactor: Redactor,
        approve: Approve | None,
        approvals: ApprovalQueue | None,
        picture: Callable[[Screen | None, Element | None], bytes | None],
        await_answer: Callable[[ApprovalRequest], bool],
    ) -> None:
        self._task, self._redactor, self._picture = task, redactor, picture
        self._approve, self._approvals = approve, approvals
        self._await_answer = await_answer
        self.standing_counts = True
        """False where the task may have been misunderstood, so that a person must see it."""

    def require(
        self, origin: str, subject: str, summary: str, risk: Risk, *,
        released: tuple[str, dict[str, str]] | None = None,
        screen: Screen | None = None, target: Element | None = None, **more: Any,
    ) -> bool:  # fmt: skip
        """Halt the run unless the action is approved. Returns whether it waited for the queue.

        `released` are the subject and the values that an approval of library format 0007 has.
        `target` is the control of `screen` that the request's picture marks.
        """
        if self._approvals is None:
            return False
        values = self._task.values | more.pop("values", {})
        values = {name: told_apart(value) for name, value in values.items()}
        request = self._redactor(
            ApprovalRequest(
                kind="action", subject=self._redactor.text(subject), summary=summary,
                task=self._task.text, origin=origin, values=values, risk=risk, **more,
            )
        )  # fmt: skip
        request = request.but(record=told_apart(request.record))
        request = with_masked_addresses(request)
        forms = [request]
        if released:
            then = {"subject": released[0], "values": self._task.values | released[1]}
            forms.append(request.but(**self._redactor(then)))
        if self._approvals.use(*forms, standing_counts=self.standing_counts):
            return False
        request = request.but(screenshot=self._picture(screen, target))
        if self._approve is None:
            queued = self._approvals.queue(request)
            if not self._await_answer(request.but(id=queued)):
                raise RunHalted(
                    "needs_approval",
                    f"{request.summary} needs approval. Run `evoskill review approve {queued}`, "
                    "then the task again.",
                )
            if not self._approvals.use(*forms, standing_counts=self.standing_counts, asked=queued):
                raise RunHalted("needs_approval", f"Not approved: {request.summary}")
            return True
        try:
            approved = resolve(self._approve(request))
        except Exception as error:
            raise RunHalted(
                "needs_approval", f"approve raised {error!r} on: {request.summary}"
            ) from error
        if not approved:
            raise RunHalted("needs_approval", f"Not approved: {request.summary}")
        return False
