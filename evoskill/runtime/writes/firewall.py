"""Whether a held write may leave, and its entry in the journal.

A lookup always leaves. Any other request must pass these checks, in order:

1. The run has not been stopped.
2. If a skill is running, its current step declares the write.
3. It does not repeat, on the agent's behalf, a write that a skill has made.
4. It does not follow an input with which the agent spoiled a partial skill's work.
5. It is approved, if it is irreversible, may repeat an unknown one, or involves a skill on trial.
6. It is in the journal.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from evoskill.language import wording
from evoskill.model.redaction import Redactor
from evoskill.model.requests import identity
from evoskill.model.requests.encodings import text_of
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.risk import Risk, risk_of
from evoskill.model.screen import Element
from evoskill.model.write import Write, WriteSpec
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.recording.secrets import without_credentials
from evoskill.runtime.recording.trajectory import TrajectoryRecorder
from evoskill.runtime.writes.allowance import Allowance
from evoskill.runtime.writes.approval import Approver
from evoskill.runtime.writes.irreversible import IrreversibleWrites
from evoskill.runtime.writes.repeats import Repeats
from evoskill.runtime.writes.roles import RequestContext, Roles, has_own_name
from evoskill.store.journal import UnresolvedWrite
from evoskill.store.store import WriteJournal

_SETTLED = {"kind", "repeat_key", "entry_key", "background", "sign"}
_CREATED = 201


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
        named: NamedRoles,
        cancellation: Callable[[], RunHalted | None] = lambda: None,
    ) -> None:
        self._recorder, self._redactor, self._approver = recorder, redactor, approver
        self._journal, self._halt, self._cancellation = journal, halt, cancellation
        self._origin, self._values, self._irreversible = origin, set(values), irreversible
        self._named, self._roles = named, Roles(named)
        self._repeats = Repeats(recorder.run.id)
        self._seen: dict[str, dict[str, object]] = {}  # by write id, what its first sight settled
        self._links: list[WriteSpec] = []
        self._background_depth = 0
        self._allowance: Allowance | None = None
        self._finished: Allowance | None = None
        self._objections: dict[str, str] = {}  # by write id
        self._released: set[str] = set()  # the ids of the writes that were let through
        self._approved = False
        self._approved_at: int | None = None  # the index of the approved step
        self._on_trial = False
        self._trial: BoundSkill | None = None  # the composite whose commits are to be confirmed
        self._spoiled: Callable[[], str | None] | None = None
        self._closed = False

    # The decision

    def vet(self, write: Write) -> bool:
        """Whether a held write may leave. If not, `objection_to` says why."""
        if cancelled := self._cancellation():  # its action was under way when the caller gave up
            self._halt(cancelled)
        write = self._classify(write)
        is_watched = self._closed or self._on_trial or self._trial
        if write.background and not (write.sign == "optional" and is_watched):
            return True
        if objection := self._objection(write):
            self._objections[write.id] = objection
            return False
        try:
            if self._spoiled and (how := self._spoiled()):
                raise RunHalted("failed", f"{write} was not sent: {how}")
            self._require_approval(write)
        except RunHalted as halt:
            self._halt(halt)
            self._objections[write.id] = halt.reason
            return False
        if self._closed:  # while a person was asked
            self._objections[write.id] = self._objection(write) or ""
            return False
        self._released.add(write.id)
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
            # Another time, such a request may come a moment after the first input.
            if not has_step and has_own_name(write) and not self.carries_value(write):
                known = self._recorder.run.on_load
                self._recorder.update_run(on_load=sorted({*known, write.kind}))
            return
        self._repeats.note_outcome(write)
        if self._allowance:
            self._allowance.note_answer(write)
        if not has_step:
            self._recorder.note_unrecorded(f"{write} was sent before any input")
        if self._journal:
            self._journal.enter(self._recorder.run.id, self._origin, self._as_stored(write))

    def objection_to(self, write: Write) -> str | None:
        """Why the write was blocked, if it was."""
        return self._objections.get(write.id)

    def is_link(self, url: str) -> bool:
        """Whether a GET of this address is known to change something."""
        write = Write.of("GET", url, {}, b"")
        known = self._named.is_write(write) or self._irreversible.includes(write)
        return known or any(spec.is_like(write) for spec in self._links)

    @property
    def has_unknown(self) -> bool:
        """Whether a write of this run may or may not have been made."""
        return self._repeats.has_unknown

    @property
    def guarded_paths(self) -> list[str]:
        """Globs for the writes that must be held even while an agent drives the page itself."""
        if self._on_trial or self._spoiled or self._repeats or self._journal_trouble:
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
        return bool(self.values_in(write))

    def values_in(self, write: Write) -> set[str]:
        """The values of the task, and the typed texts, that are whole fields of the write."""
        sent = [value for value in write.decoded.fields.values() if len(value) > 1]
        return self._values & {*sent, *(text_of(value) for value in sent if "<" in value)}

    def guard_unresolved(self, writes: Iterable[UnresolvedWrite]) -> None:
        """Ask before sending again a write that an earlier run may have made."""
        self._repeats.guard(writes)

    def forbid_repeat(self, write: Write) -> None:
        """A skill has made this write, so the agent may not."""
        self._repeats.forbid(self._classify(write))

    def finish_skill(self, allowance: Allowance | None) -> None:
        """A composite has done the task. Its lookups and optional writes may still come."""
        self._finished = allowance

    def hand_over(self) -> None:
        """The agent takes over. No skill that it uses may repeat the writes made so far."""
        self._repeats.hand_over()

    def halt_if(self, spoiled: Callable[[], str | None]) -> None:
        """From now on, end the run in place of a write for which `spoiled` gives a reason."""
        self._spoiled = spoiled

    def close(self) -> None:
        """Block every write from now on."""
        self._closed = True

    # Who is acting

    @contextmanager
    def restricted_to(self, allowance: Allowance | None) -> Iterator[None]:
        """Allow only what a skill declares. None lifts the restriction of an enclosing skill."""
        outer, self._allowance = self._allowance, allowance
        self._links += allowance.links if allowance else []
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

    @contextmanager
    def confirming(self, bound: BoundSkill) -> Iterator[None]:
        """Ask before each commit, if the composite that runs in the block is on trial."""
        outer, self._trial = self._trial, bound if bound.on_trial else None
        try:
            yield
        finally:
            self._trial = outer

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
        self._approved, self._approved_at = False, None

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
        """The write with its role and keys, which stay as they were when it was first seen."""
        if write.id not in self._seen:
            stored, values = self._as_stored(write), self._values
            write = write.but(
                kind=identity.kind(stored.method, stored.url, stored.decoded, values),
                repeat_key=identity.repeat_key(stored.method, stored.url, stored.decoded, values),
                entry_key=identity.entry_key(
                    stored.method, stored.url, stored.decoded, self._recorder.typed
                ),
            )
            write = self._roles.assign(write, self._context(write))
            self._repeats.see(self._as_stored(write), self._recorder.last, self._recorder.typed)
            self._seen[write.id] = write.model_dump(include=_SETTLED)
        settled = self._seen[write.id]
        if settled["sign"] == "name" and write.reply and write.reply.status == _CREATED:
            settled |= {"background": False, "sign": ""}
        return write.but(**settled)

    def _context(self, write: Write) -> RequestContext:
        allowance = self._allowance
        declared = allowance is not None and allowance.expects(write)
        known = allowance or self._finished
        may_be_optional = known is not None and not (
            declared or (self.carries_value(write) and known.has_like(write))
        )
        return RequestContext(
            optional=bool(known and may_be_optional and known.take_optional(write)),
            declared=declared,
            known_write=declared or self._irreversible.includes(write),
            in_skill=allowance is not None,
            like_commit=allowance is not None and allowance.has_like(write),
            learned=known is not None and known.knows_as_lookup(write),
            outside=self._background_depth > 0,
            carries_value=self.carries_value(write),
            before_any_input=self._recorder.last is None,
        )

    def _objection(self, write: Write) -> str | None:
        """Why the write may not leave even with an approval."""
        if self._closed:
            return "the run has been stopped"
        if write.background:  # an optional one, which has been admitted
            return None
        if self._allowance and (objection := self._allowance.objection(write)):
            return objection
        if self._repeats.was_made(write, by_skill=self._allowance is not None):
            return f"{write} was already made by a skill in this run, and is not sent twice"
        return None

    def _require_approval(self, write: Write) -> None:
        """Ask if the write needs it. Raises RunHalted unless the answer is yes."""
        stored, last = self._as_stored(write), self._recorder.last
        by_agent = self._allowance is None and last is not None and last.source != "skill"
        known = self._irreversible.includes(write) or (by_agent and last and last.confirms_harm)
        risk = Risk.IRREVERSIBLE if known else risk_of("", [write.wording])

        def ask(why: str = "", skill: str = "") -> None:
            # Standing approvals hash the subject, so its wording must not change.
            self._approver.require(
                self._origin, f"{write.signature} {write.action}".strip() + why,
                f"Send {write}{why}", risk, released=(write.signature + why, stored.data),
                values=identity.without_counters(stored.arguments),
                record=last.screen.record(last.target) if last else "", skill=skill,
                screen=last.screen if last else None, target=last.target if last else None,
            )  # fmt: skip

        if doubt := self._repeats.take_doubt(stored):
            ask(f", which run {doubt.run_id} may already have made")
            if self._journal and doubt.is_same:
                self._journal.settle(doubt.run_id)
        elif self._on_trial:
            ask(", with a skill on trial")
        elif self._trial and self._is_commit_of(self._trial, write):
            if not self._is_first_of_approved_step():
                ask(", with a skill on trial", self._trial.name)
        elif risk is Risk.IRREVERSIBLE and not self._approved:
            ask()
            if last:
                self._approved_at = last.index

    def _is_commit_of(self, bound: BoundSkill, write: Write) -> bool:
        """False only for what the skill has declared in order to log in."""
        spec = self._allowance.spec_of(write) if self._allowance else None
        declaring = [step for step in bound.skill.steps if spec in step.writes]
        return not declaring or not all(step.login for step in declaring)

    def _is_first_of_approved_step(self) -> bool:
        """Whether a person has just approved the step under way, which has sent nothing yet."""
        if not self._approved or self._approved_at is None:
            return False
        steps = self._recorder.steps[self._approved_at :]
        is_that_step = all(step.seeking for step in steps[:-1])
        has_sent = any(w.id in self._released for step in steps for w in step.sent)
        return is_that_step and not has_sent

    @property
    def _journal_trouble(self) -> str:
        return self._journal.unavailable_reason if self._journal else ""

    def _as_stored(self, write: Write) -> Write:
        return without_credentials(self._redactor(write), self._recorder.typed)
