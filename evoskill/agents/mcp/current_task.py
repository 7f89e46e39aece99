"""The current task over its tool calls: whose turn it is, holds, cancellations and outcomes."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from time import monotonic, sleep
from typing import NamedTuple

from evoskill.agents.mcp.call import Call, Reply
from evoskill.agents.mcp.live_run import LiveRun
from evoskill.agents.mcp.outline import Outline
from evoskill.agents.mcp.page import Page
from evoskill.agents.mcp.unanswered import Asked, Unanswered
from evoskill.model.task import Task
from evoskill.runtime.result import RunResult
from evoskill.store.approvals import Approvals
from evoskill.wrapped import WrappedAgent

PageWork = Callable[[Page], Reply | None]
_REVIEW_POLL = 0.25


class _Pending(NamedTuple):
    """What the latest call that acts has asked for. A hold makes it outlast that call."""

    signature: str
    asked: Sequence[Asked]
    work: "Future[Reply | None] | None"


class CurrentTask:
    """A method returns the reply of its work, or None if the run has ended or is held."""

    def __init__(
        self, task: Task, run: LiveRun, asked: Asked, request_id: str | None, unanswered: Unanswered
    ) -> None:
        self.task, self.run, self.request_id = task, run, request_id
        self.outline, self._asked, self._unanswered = Outline(), asked, unanswered
        self._pending = _Pending("", (), None)
        self.is_by_hand = False
        """The model has been shown its screen."""
        self.end_told = False

    def is_repeat(self, call: Call) -> bool:
        return bool(call.signature) and call.signature == self._pending.signature

    def start(
        self, call: Call, how: Callable[[WrappedAgent], RunResult], opening: PageWork | None
    ) -> Reply | None:
        self._pending = _Pending(call.signature, [self._asked], opening and self._submit(opening))
        self._follow(call)
        self.run.start(how)
        return self._await_pending()

    def act(self, call: Call, work: PageWork, *also: Asked) -> Reply | None:
        """Work that may write. Cancelling the call ends the run."""
        asked = [self._asked, *also]
        self._pending = _Pending(call.signature, asked, None)
        self._follow(call)
        self._pending = _Pending(call.signature, asked, self._submit(work))
        return self._await_pending()

    def look(self, work: PageWork) -> Reply | None:
        """Work that makes no input. The task stays open if the call is cancelled."""
        return self._await(self._submit(work))

    def end(self, call: Call, work: PageWork) -> None:
        self._track(call, [self._asked])
        self._submit(work)
        self.run.await_end()

    def resume(self, call: Call, approvals: Approvals, seconds: float) -> Reply | None:
        """Wait for a person's answer, and then go on with the work that was held."""
        deadline = monotonic() + seconds
        if hold := self.run.hold:
            call.report(f"Waiting for the user to answer request {hold.request.id}")
        while (hold := self.run.hold) and approvals.get(hold.request.id).state == "waiting":
            if call.cancelled or monotonic() > deadline:
                return None
            sleep(_REVIEW_POLL)
        if call.cancelled:
            return None
        work = self._pending.work
        if self.is_by_hand and (work is None or work.done()):  # the page wrote between two calls
            self._pending = _Pending("", [self._asked], self._submit(Page.changes))
        self._follow(call)
        self.run.release(ask_again=True)
        return self._await_pending()

    def _submit(self, work: PageWork) -> "Future[Reply | None]":
        return self.run.submit(lambda episode: work(Page(episode, self.outline)))

    def _follow(self, call: Call) -> None:
        self.run.on_action = call.report
        call.on_cancel(self.run.cancel)
        self._track(call, self._pending.asked)

    def _track(self, call: Call, asked: Sequence[Asked]) -> None:
        """Keep the call on record until its reply is sent, and again if that came too late."""

        def for_each(change: Callable[[Asked, str], None], run_id: str = "") -> None:
            for one in asked if self.run.run_id else ():
                change(one, self.run.run_id)

        note = self.run.on_begin = partial(for_each, self._unanswered.note)
        note()
        call.on_cancel(note)
        call.on_answer(partial(for_each, self._unanswered.forget))

    def _await_pending(self) -> Reply | None:
        return self._await(self._pending.work)

    def _await(self, work: "Future[Reply | None] | None") -> Reply | None:
        self.run.wait(work)
        if self.run.cancelled:
            self.run.await_end()
        elif work and work.done():
            self.is_by_hand = True
            if reply := work.result():
                return reply
            self.run.wait()
        return None
