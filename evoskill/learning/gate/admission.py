"""Putting a ruling into the library, and asking a person where the skill's risk calls for it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from evoskill.learning.blame import diagnose
from evoskill.learning.dedupe.merge import find_merge
from evoskill.learning.gate.revalidate import Untestable, revalidate
from evoskill.learning.gate.trials import Ruling
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.report import LearnReport, RunNote, SkillOutcome
from evoskill.model.approval import ApprovalRequest
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill, State, StoredSkill
from evoskill.model.trajectory import Run
from evoskill.runtime.hooks import Approve
from evoskill.runtime.lifecycle import review
from evoskill.runtime.lifecycle.feedback import enabling_request, withdraw_stale_requests
from evoskill.store.exchange.hosts import origins_of
from evoskill.store.runs import FINAL
from evoskill.store.skills.transitions import SERVED, NewVersion
from evoskill.store.store import Store
from evoskill.surfaces.awaiting import resolve

log = logging.getLogger("evoskill")
_RECENT = 20
_ON_TRIAL = "it is tried on the next real task, with each write confirmed"


def settle(
    store: Store, candidate: StoredSkill, evidence: Evidence, rejection: str = ""
) -> StoredSkill:
    """Admit or reject a candidate after a replay. It may then wait for `evoskill review`."""
    admission = Admission(store, LearnReport(), None)
    return admission.settle(candidate, Ruling(evidence, rejection), None)


@dataclass
class Admission:
    store: Store
    report: LearnReport
    approve: Approve | None
    practice: SandboxReplayer | None = None
    """Without a sandbox nothing can be validated again, and so nothing is merged."""

    def __post_init__(self) -> None:
        self.store.skills.require_unfrozen()

    def enter(
        self, skill: Skill, ruling: Ruling, source: Run, screenshot: bytes | None,
        *, trial: bool = False, adapts: str = "",
    ) -> StoredSkill:  # fmt: skip
        """`adapts` is the id of the skill that it serves beside."""
        if source.mode != "live":  # a skill's provenance must stay open to inspection
            self.store.runs.save(source)
            if screenshot:
                self.store.runs.save_screenshot(source.id, FINAL, screenshot)
        entry = NewVersion(
            skill, ruling.evidence, "active", platform=source.platform, adapts=adapts
        )
        if ruling.rejection or trial:
            state: State = "rejected" if ruling.rejection else "trial"
            entry = replace(entry, state=state, reason=ruling.rejection or _ON_TRIAL)
            return self._admit(entry, "", screenshot)
        home = None if adapts else self.store.skills.home_of(skill)
        if not (adapts or ruling.evidence.weak) and (not home or home.state == "rejected"):
            entry = self._merged(entry, source) or entry
        concern = _risk(entry.skill)
        if home and home.code == "retired_by_person":
            concern = "a person had retired it"
        return self._admit(entry, concern, screenshot)

    def _merged(self, entry: NewVersion, source: Run) -> NewVersion | None:
        """The next version of the skill that this one copies, if that passes the tasks of both."""
        if self.practice is None:
            return None
        origins = self.practice.arena.settings.origins_like(entry.skill.origin)
        merge = find_merge(self.store.skills, entry.skill, origins)
        if merge is None:
            return None
        skill, into = merge.skill, merge.into.id
        try:
            ruling = revalidate(self.store, self.practice, skill, replacing=into, also=[source])
        except Untestable as why:
            log.debug("Not merged into %s: %s", merge.into.name, why)
            return None
        merged = replace(
            entry, skill=skill, evidence=ruling.evidence, into=into, absorbs=entry.skill.key,
            event="merged", detail=merge.summary(),
        )  # fmt: skip
        if ruling.rejection:
            self.store.skills.add_all([replace(merged, state="rejected", reason=ruling.rejection)])
            return None
        return merged

    def validate_candidates(self) -> None:
        """Put the edits, imports and merges that wait through the gate."""
        for candidate in self.store.skills.waiting():
            # What recurred across applications must prove itself on one that did not teach it.
            if candidate.state != "candidate" or candidate.skill.proposer == "recurrence":
                continue
            try:
                if self.practice is None:
                    raise Untestable("that takes a sandbox")
                skill, arena = candidate.skill, self.practice.arena
                ruling = revalidate(self.store, self.practice, skill, replacing=candidate.id)
            except Untestable as why:
                log.warning("%s is still a candidate, and not validated: %s.", candidate.name, why)
            else:
                self.settle(candidate, ruling, arena.screenshot)

    def settle(self, candidate: StoredSkill, ruling: Ruling, picture: bytes | None) -> StoredSkill:
        skills, skill = self.store.skills, candidate.skill
        waiting = [(w.version, w.state) for w in skills.waiting(candidate.id)]
        if waiting != [(candidate.version, "candidate")]:  # it was withdrawn or settled meanwhile
            return skills.get(candidate.id, candidate.version)
        entry = NewVersion(
            skill, ruling.evidence, "rejected" if ruling.rejection else "active", ruling.rejection,
            next((run.platform for run in ruling.runs), ""), into=candidate.id,
        )  # fmt: skip
        concern = _risk(skill) or _unseen(skill, skills.get(candidate.id))
        return self._admit(entry, "" if ruling.rejection else concern, picture)

    def _admit(self, entry: NewVersion, concern: str, screenshot: bytes | None) -> StoredSkill:
        """With a `concern`, a person has the last word."""
        if concern:
            reason = f"{concern}, and waits for `evoskill review`"
            entry = replace(entry, state="pending", reason=reason)
        (stored,) = self.store.skills.add_all([entry])
        withdraw_stale_requests(self.store, stored.id)
        reason = entry.reason
        if concern:
            why = f"{concern.removeprefix('it is ')}; {entry.evidence}"
            self._ask(enabling_request(stored, why, screenshot))
            stored = self.store.skills.get(stored.id, stored.version)
            reason = reason if stored.state == "pending" else stored.reason
        if entry.absorbs:
            reason = "; ".join(filter(None, (f"it {entry.detail}", reason)))
        skill, evidence = stored.skill, str(entry.evidence)
        self.report.skills.append(
            SkillOutcome(
                stored.id, stored.name, skill.kind, stored.state, skill.describe(), evidence, reason
            )
        )
        return stored

    def _ask(self, request: ApprovalRequest) -> None:
        queued = self.store.approvals.queue(request)  # first, so that a crash loses nothing
        if self.approve is not None:
            approved = bool(resolve(self.approve(request)))
            review.decide(self.store, queued, "approved" if approved else "rejected")

    def diagnose(self, failed: Run, passing: Sequence[Run]) -> None:
        """With no passing run of its kind, any that met the same screens serves for comparison."""
        runs = self.store.runs
        twin = min(passing, key=lambda run: run.task.text != failed.task.text, default=None)
        if twin is None:
            recent = runs.summaries(status="success", limit=_RECENT)
            others = [runs.get(run.id) for run in recent if run.origin == failed.origin]
            shared = [(len(diagnose.shared_steps(failed, run)), run) for run in others]
            twin = max((s for s in shared if s[0]), key=lambda s: s[0], default=(0, None))[1]
        runs.amend(failed.id, diagnosis=diagnose.diagnose(failed, twin))

    def conclude(
        self,
        run: Run,
        taught: list[StoredSkill],
        why: str = "",
        remedy: str = "",
        *,
        again: bool = False,
    ) -> None:
        """Say what came of a run. With `again`, the next `learn` looks at it anew."""
        admitted = [stored.name for stored in taught if stored.state != "rejected"]
        if not admitted:
            rejected = next((stored for stored in taught if stored.state == "rejected"), None)
            why = why or (
                f"Its candidate {rejected.name} was rejected: {rejected.reason}" if rejected else ""
            )
            self.report.notes.append(RunNote(run.id, run.task.text, why, remedy))
        lesson = f"Taught {', '.join(admitted)}." if admitted else f"{why} {remedy}".strip()
        self.store.runs.amend(run.id, studied=not again, lesson=lesson, taught=admitted)


def _risk(skill: Skill) -> str:
    return f"it is {skill.risk}" if skill.risk.needs_approval else ""


def _unseen(skill: Skill, current: StoredSkill) -> str:
    """What a file may claim that no replay vouches for, beyond the version that is in service."""

    def leeway(s: Skill) -> set[str]:
        return {*s.background, *s.incidental, *origins_of(s)[1:]}

    trusted = leeway(current.skill) if current.state in SERVED else set()
    if beyond := sorted(leeway(skill) - trusted):
        return f"it may reach {', '.join(beyond)} unchecked"
    return ""
