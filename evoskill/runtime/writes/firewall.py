"""Whether a held write may leave, and its entry in the journal.

A background request always leaves. Any other must pass these checks, in order:

1. The run has not been stopped.
2. If a skill is running, its current step declares the write.
3. It does not repeat, on the agent's behalf, a write that a skill has made.
4. It is approved, if it is irreversible, may repeat an earlier run's, or follows a skill on trial.
5. It is in the journal.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from evoskill.model import wording
from evoskill.model.redaction import Redactor
from evoskill.model.risk import Risk, risk_of
from evoskill.model.screen import Element
from evoskill.model.write import Write
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.recording.secrets import without_credentials
from evoskill.runtime.recording.trajectory import TrajectoryRecorder
from evoskill.runtime.writes.allowance import Allowance
from evoskill.runtime.writes.approval import Approver
from evoskill.runtime.writes.background import BackgroundClassifier, RequestContext
from evoskill.runtime.writes.irreversible import IrreversibleWrites
from evoskill.store.journal import UnresolvedWrite
from evoskill.store.store import WriteJournal


class WriteFirewall:
    """Decides on every write of one run. The rest of the run only tells it what has happened.

    `journal` is None in a sandbox or a recording. `values` are the task's.
    """

    def __init__(
        self,
        recorder: TrajectoryRecorder,
        redactor: Redactor,
        approver: Approver,
        journal: WriteJournal | None,
        halt: Callable[[RunHalted], None],
        *,
        origin: str,
        values: Iterable[str],
        irreversible: IrreversibleWrites,
    ) -> None:
        self._recorder, self._redactor, self._approver = recorder, redactor, approver
        self._journal, self._halt = journal, halt
        self._origin, self._values, self._irreversible = origin, set(values), irreversible
        self._classifier = BackgroundClassifier()
        self._background_depth = 0
        self._allowance: Allowance | None = None
        self._objections: dict[str, str] = {}  # by write id
        self._already_sent: set[str] = set()  # digests
        self._sent_before_handover: set[str] = set()  # digests
        self._unresolved: dict[str, str] = {}  # digest -> the earlier run that left it unknown
        self._approved = False
        self._approved_at: int | None = None  # the index of the approved step
        self._on_trial = False
        self._closed = False

    # The decision

    def vet(self, write: Write) -> bool:
        """Whether a held write may leave. If not, `objection_to` says why."""
        write = self._classify(write)
        if write.background:
            return True
        if objection := self._objection(write):
            self._objections[write.id] = objection
            return False
        try:
            self._require_approval(write)
        except RunHalted as halt:
            self._halt(halt)
            self._objections[write.id] = halt.reason
            return False
        self.record(write)
        if trouble := self._journal_trouble:
            reason = f"{write} was not sent: {trouble}"
            self._objections[write.id] = reason
            self._halt(RunHalted("failed", reason))
            return False
        return True

    def record(self, write: Write) -> None:
        """Put a write, or its new outcome, in the trajectory and the journal."""
        write = self._classify(write)
        has_step = self._recorder.put_write(write)
        if write.background:
            return
        if not has_step:
            self._recorder.note_unrecorded(f"{write} was sent before any input")
        if self._journal:
            self._journal.enter(self._recorder.run.id, self._origin, self._as_stored(write))

    def objection_to(self, write: Write) -> str | None:
        """Why the write was blocked, if it was."""
        return self._objections.get(write.id)

    @property
    def guarded_paths(self) -> list[str]:
        """Globs for the writes that must be held even while an agent drives the page itself."""
        if self._on_trial or self._already_sent or self._unresolved or self._journal_trouble:
            return ["*"]
        return self._irreversible.paths

    # What the run knows

    @property
    def origin(self) -> str:
        """The application that writes are journalled and approved for."""
        return self._origin

    def default_origin(self, origin: str) -> None:
        """Take this origin if the run started on none, as on a blank page."""
        self._origin = self._origin or origin

    def add_values(self, *values: str) -> None:
        """Note values that were given, typed or read. They mark a request as the task's."""
        self._values.update(values)

    def carries_value(self, write: Write) -> bool:
        return any(value in self._values for value in write.fields.values() if len(value) > 1)

    def guard_unresolved(self, writes: Iterable[UnresolvedWrite]) -> None:
        """Ask before sending again a write that an earlier run may have made."""
        self._unresolved = {write.digest: write.run_id for write in writes}

    def forbid_repeat(self, write: Write) -> None:
        """A skill has made this write, so the agent may not."""
        self._already_sent.add(write.digest)

    def hand_over(self) -> None:
        """The agent takes over. No skill that it uses may repeat the writes made so far."""
        self._sent_before_handover = set(self._already_sent)

    def close(self) -> None:
        """Block every write from now on."""
        self._closed = True

    # Who is acting

    @contextmanager
    def restricted_to(self, allowance: Allowance | None) -> Iterator[None]:
        """Allow only what a skill declares. None lifts the restriction of an enclosing skill."""
        outer, self._allowance = self._allowance, allowance
        try:
            yield
        finally:
            self._allowance = outer

    @contextmanager
    def as_background(self) -> Iterator[None]:
        """For work that is not the task's: loading a page, logging in, declining cookies."""
        self._background_depth += 1
        try:
            yield
        finally:
            self._background_depth -= 1

    @contextmanager
    def skill_on_trial(self, acted: Callable[[], bool]) -> Iterator[None]:
        """Ask before every write: during the block, and after it too if the skill `acted`."""
        before, self._on_trial = self._on_trial, True
        try:
            yield
        finally:
            if not acted():
                self._on_trial = before

    # The approval of an action

    @property
    def approved(self) -> bool:
        """Whether a person has approved the action under way."""
        return self._approved

    def grant_approval(self) -> None:
        """A person has approved the next action, and so its irreversible writes."""
        self._approved, self._approved_at = True, len(self._recorder.steps)

    def revoke_approval(self) -> None:
        """The agent has turned to something other than what was approved."""
        self._approved = False

    def before_input(self, control: Element | None) -> None:
        """End an approval whose write has been sent.

        It lasts if that write only fetched a confirmation page, and `control` confirms.
        """
        if self._approved_at is None:
            return
        steps = self._recorder.steps[self._approved_at :]
        writes = [write for step in steps for write in step.sent]
        if not writes:
            return
        confirms = control is not None and wording.AFFIRM.search(control.title) is not None
        self._approved = confirms and len(writes) == 1 and writes[0].got_bare_page
        if not self._approved:
            self._approved_at = None

    def _classify(self, write: Write) -> Write:
        allowance = self._allowance
        declared = allowance is not None and allowance.expects(write)
        learned = allowance is not None and allowance.knows_as_background(write)
        context = RequestContext(
            known_write=declared or self._irreversible.includes(write),
            known_background=learned or self._background_depth > 0,
            carries_value=self.carries_value(write),
            before_any_input=self._recorder.last is None,
        )
        return self._classifier.classify(write, context)

    def _objection(self, write: Write) -> str | None:
        """Why the write may not leave even with an approval."""
        if self._closed:
            return "the run has been stopped"
        if self._allowance and (objection := self._allowance.objection(write)):
            return objection
        # A skill may declare the same write twice, so only those from before the agent bind it.
        if write.digest in (self._sent_before_handover if self._allowance else self._already_sent):
            return f"{write} was already made by a skill in this run, and is not sent twice"
        return None

    def _require_approval(self, write: Write) -> None:
        """Ask if the write needs it. Raises RunHalted unless the answer is yes."""
        stored, last = self._as_stored(write), self._recorder.last
        known = self._irreversible.includes(write)
        risk = Risk.IRREVERSIBLE if known else risk_of("", [write.wording])

        def ask(why: str = "") -> None:
            # Standing approvals hash the subject, so its wording must not change.
            self._approver.require(
                self._origin, write.signature + why, f"Send {write}{why}", risk,
                values=stored.data, record=last.screen.record(last.target) if last else "",
            )  # fmt: skip

        if earlier_run := self._unresolved.pop(stored.digest, None):
            ask(f", which run {earlier_run} may already have made")
            if self._journal:
                self._journal.settle(earlier_run)
        elif self._on_trial:
            ask(", with a skill on trial")
        elif risk is Risk.IRREVERSIBLE and not self._approved:
            ask()
            if last:
                self._approved_at = last.index

    @property
    def _journal_trouble(self) -> str:
        return self._journal.unavailable_reason if self._journal else ""

    def _as_stored(self, write: Write) -> Write:
        return without_credentials(self._redactor(write))
