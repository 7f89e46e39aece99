"""Putting a ruling into the library, and asking a person where the skill's risk calls for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from evoskill.learning import blame
from evoskill.learning.gate import Ruling
from evoskill.learning.report import LearnReport, RunNote, SkillOutcome
from evoskill.model.skill import Skill, State, StoredSkill
from evoskill.model.trajectory import Run
from evoskill.runtime.feedback import enabling_request
from evoskill.runtime.hooks import Approve
from evoskill.runtime.review import REFUSED_BY_PERSON
from evoskill.store.runs import FINAL
from evoskill.store.store import Store
from evoskill.surfaces.browser.bridge import resolve

_RECENT = 20


@dataclass
class Admission:
    store: Store
    report: LearnReport
    approve: Approve | None

    def enter(
        self,
        skill: Skill,
        ruling: Ruling,
        source: Run,
        screenshot: bytes | None,
        *,
        trial: bool = False,
    ) -> StoredSkill:
        skills = self.store.skills
        if source.mode != "live":  # a skill's provenance must stay open to inspection
            self.store.runs.save(source)
            if screenshot:
                self.store.runs.save_screenshot(source.id, FINAL, screenshot)
        state: State = "rejected" if ruling.rejection else "trial" if trial else "active"
        reason = (
            ruling.rejection
            or "it is tried on the next real task, with each write confirmed" * trial
        )
        if state == "active" and skill.risk.needs_approval:
            state, reason = "pending", f"it is {skill.risk}, and waits for `evoskill review`"
        stored = skills.add(skill, ruling.evidence, state, reason=reason, platform=source.platform)
        if state == "pending":
            request = enabling_request(stored, f"{skill.risk}; {ruling.evidence}", screenshot)
            queued = self.store.approvals.queue(request)  # first, so that a crash loses nothing
            if self.approve is not None:
                approved = bool(resolve(self.approve(request)))
                self.store.approvals.decide(queued, "approved" if approved else "rejected")
                state, reason = ("active", "") if approved else ("rejected", REFUSED_BY_PERSON)
                skills.set_state(stored.id, state, reason)
        self.report.skills.append(
            SkillOutcome(
                stored.id,
                stored.name,
                skill.kind,
                state,
                skill.describe(),
                str(ruling.evidence),
                reason,
            )
        )
        return stored.but(state=state, reason=reason)

    def diagnose(self, failed: Run, passing: Sequence[Run]) -> None:
        """With no passing run of its kind, any that met the same screens serves for comparison."""
        runs = self.store.runs
        twin = min(passing, key=lambda run: run.task.text != failed.task.text, default=None)
        if twin is None:
            recent = runs.summaries(status="success", limit=_RECENT)
            others = [runs.get(run.id) for run in recent if run.origin == failed.origin]
            shared = [(len(blame.shared_steps(failed, run)), run) for run in others]
            twin = max((s for s in shared if s[0]), key=lambda s: s[0], default=(0, None))[1]
        runs.amend(failed.id, diagnosis=blame.diagnose(failed, twin))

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
        self.store.runs.amend(run.id, studied=not again, lesson=lesson)
