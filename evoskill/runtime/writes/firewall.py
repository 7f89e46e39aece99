"""Every write of a run: whether it may leave, and its entry in the journal."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from evoskill.model import template, wording
from evoskill.model.redaction import Redactor
from evoskill.model.risk import Risk, risk_of
from evoskill.model.screen import Element
from evoskill.model.skill import Skill
from evoskill.model.template import Values
from evoskill.model.urls import path_of
from evoskill.model.write import Write, WriteSpec
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.recording.secrets import without_credentials
from evoskill.runtime.recording.trajectory import TrajectoryRecorder
from evoskill.runtime.writes.approval import Approver
from evoskill.store.journal import Journal


@dataclass
class Allowance:
    """The writes that a running skill may make at its current step."""

    skill: Skill
    values: Values
    unused: list[WriteSpec] = field(default_factory=list)
    admitted: dict[str, WriteSpec] = field(default_factory=dict)
    """By write id."""
    seen: set[str] = field(default_factory=set)

    def objection(self, write: Write) -> str:
        self.seen.add(write.id)
        addressed = [spec for spec in self.unused if spec.addresses(write, self.values)]
        fitting = next((s for s in addressed if not s.mismatch(write, self.values)), None)
        if fitting:
            self.unused.remove(fitting)
            self.admitted[write.id] = fitting
        elif addressed:
            return f"{write} {addressed[0].mismatch(write, self.values)}"
        elif write.signature not in self.skill.incidental:
            return f"{write} is not a write that this step declares"
        return ""


def _errand(write: Write) -> str:
    """Tells apart the calls of one endpoint, such as "order.list" and "order.approve"."""
    called = {v for v in write.data.values() if re.fullmatch(r"[A-Za-z]+[._][A-Za-z._]+", v)}
    return f"{write.signature} {sorted(called)}"


class WriteFirewall:
    def __init__(
        self,
        trail: TrajectoryRecorder,
        redactor: Redactor,
        consent: Approver,
        journal: Journal | None,
        halt: Callable[[RunHalted], None],
    ) -> None:
        self._trail, self._redactor, self._consent = trail, redactor, consent
        self._journal, self._halt = journal, halt
        self._background: dict[str, bool] = {}
        self._ambient: set[str] = set()
        self._excused = 0
        self.origin = ""
        self.values: set[str] = set()
        """The task's values, and all that was typed."""
        self.allowance: Allowance | None = None
        self.objections: dict[str, str] = {}
        """Why each blocked write was blocked, by its id."""
        self.irreversible: list[WriteSpec] = []
        self.irreversible_patterns: list[str] = []
        self.not_again: set[str] = set()
        """Digests of the writes that a skill has made in this run."""
        self.handed_over: set[str] = set()
        """Those made before the agent was called, which no skill that it uses may repeat."""
        self.doubtful: dict[str, str] = {}
        """By digest, the earlier run that left such a write unknown."""
        self.approved = False
        """A person has approved the action under way."""
        self._approved_at: int | None = None
        self.confirm_each = False
        self.closed = False

    @property
    def guarded_paths(self) -> list[str]:
        """What must be held even while an agent drives the page itself."""
        if self.confirm_each or self.not_again or self.doubtful or self._unjournalled:
            return ["*"]
        paths = [pattern.rpartition(" ")[2] for pattern in self.irreversible_patterns]
        for spec in self.irreversible:
            parts = template.parse(spec.path)
            paths.append("".join(p if isinstance(p, str) and p.isascii() else "*" for p in parts))
        return sorted(set(paths))

    @property
    def _unjournalled(self) -> str:
        return self._journal.trouble if self._journal else ""

    @contextmanager
    def excusing(self) -> Iterator[None]:
        """Loading a page, logging in and declining cookies are not the task's writes."""
        self._excused += 1
        try:
            yield
        finally:
            self._excused -= 1

    def grant(self) -> None:
        """A person has approved the next action."""
        self.approved, self._approved_at = True, len(self._trail.steps)

    def move_on(self, control: Element | None) -> None:
        """An approval ends with its write, unless that only fetched a page which asks again."""
        since = [] if self._approved_at is None else self._trail.steps[self._approved_at :]
        if writes := [write for step in since for write in step.sent]:
            confirms = control is not None and wording.AFFIRM.search(control.title) is not None
            self.approved = confirms and len(writes) == 1 and writes[0].got_bare_page
            self._approved_at = self._approved_at if self.approved else None

    def carries_value(self, write: Write) -> bool:
        return any(value in self.values for value in write.fields.values() if len(value) > 1)

    def _classed(self, write: Write) -> Write:
        if write.id not in self._background:
            self._background[write.id] = self._is_background(write)
        return write.but(background=self._background[write.id])

    def _is_background(self, write: Write) -> bool:
        allowance = self.allowance
        if self._known_irreversible(write) or (
            allowance
            and any(
                not s.mismatch(write, allowance.values) and s.addresses(write, allowance.values)
                for s in allowance.unused
            )
        ):
            return write.only_reads
        if write.background or write.only_reads or self._excused:
            return True
        if allowance and write.signature in allowance.skill.background:
            return True
        if self.carries_value(write) or risk_of("", [write.wording]) is Risk.IRREVERSIBLE:
            return False
        if self._trail.last is None:
            self._ambient.add(_errand(write))
        return write.looks_like_telemetry or _errand(write) in self._ambient

    def _known_irreversible(self, write: Write) -> bool:
        said = f"{write.method} {path_of(write.url)}"
        return any(
            fnmatchcase(said, p) or fnmatchcase(said, f"* {p}") for p in self.irreversible_patterns
        ) or any(spec.is_like(write) for spec in self.irreversible)

    def note(self, write: Write) -> None:
        write = self._classed(write)
        if not self._trail.put_write(write) and not write.background:
            untold = f"{write} was sent before any input"
            self._trail.note(unrecorded=sorted({*self._trail.run.unrecorded, untold}))
        self.enter(write)

    def enter(self, write: Write) -> None:
        if self._journal and not write.background:
            self._journal.enter(self._trail.run.id, self.origin, self._stored(write))

    def _stored(self, write: Write) -> Write:
        return without_credentials(self._redactor(write))

    def vet(self, write: Write) -> bool:
        write = self._classed(write)
        if write.background:
            return True
        try:
            objection = self._objection(write)
        except RunHalted as halt:
            self._halt(halt)
            objection = halt.reason
        if objection:
            self.objections[write.id] = objection
            return False
        self.note(write)
        if self._unjournalled:
            self.objections[write.id] = why = f"{write} was not sent: {self._unjournalled}"
            self._halt(RunHalted("failed", why))
            return False
        return True

    def _objection(self, write: Write) -> str:
        if self.closed:
            return "the run has been stopped"
        if self.allowance and (objection := self.allowance.objection(write)):
            return objection
        stored = self._stored(write)
        if write.digest in (self.handed_over if self.allowance else self.not_again):
            return f"{write} was already made by a skill in this run, and is not sent twice"
        risk, why = risk_of("", [write.wording]), ""
        if earlier := self.doubtful.pop(stored.digest, None):
            why = f", which run {earlier} may already have made"
        elif self.confirm_each:
            why = ", with a skill on trial"
        if why or (
            not self.approved and (risk is Risk.IRREVERSIBLE or self._known_irreversible(write))
        ):
            risk = Risk.IRREVERSIBLE if self._known_irreversible(write) else risk
            last = self._trail.last
            self._consent.require(
                self.origin, write.signature + why, f"Send {write}{why}", risk,
                values=stored.data, record=last.screen.record(last.target) if last else "",
            )  # fmt: skip
            if not why and last:
                self._approved_at = last.index
            if earlier and self._journal:
                self._journal.settle(earlier)
        return ""
