"""Storing the gate's ruling, and asking a person where the skill's risk calls for it."""

from dataclasses import dataclass, replace

from evoskill.learning.candidate import Candidate
from evoskill.learning.dedupe.merge import find_merge
from evoskill.learning.gate import persons_word
from evoskill.learning.gate.decision import Outcome
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.gate.revalidate import revalidate
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.report import LearnReport, SkillOutcome
from evoskill.model import template
from evoskill.model.alias import Alias
from evoskill.model.approval import ApprovalRequest
from evoskill.model.precedence import EDIT, IMPORT
from evoskill.model.skill import IN_SERVICE, Skill, State, StoredSkill
from evoskill.model.text import quote
from evoskill.retrieval.matching.aliases import bind_alias
from evoskill.runtime.hooks import Approve
from evoskill.runtime.lifecycle import review
from evoskill.runtime.lifecycle.feedback import enabling_request, withdraw_stale_requests
from evoskill.store.exchange.hosts import origins_of
from evoskill.store.runs import FINAL
from evoskill.store.skills.transitions import SERVED, NewVersion
from evoskill.store.store import Store
from evoskill.surfaces.awaiting import resolve

_STATES: dict[Outcome, State] = {"admit": "active", "trial": "trial", "reject": "rejected"}


@dataclass(frozen=True)
class Admission:
    """The one way by which a candidate enters service."""

    store: Store
    report: LearnReport
    approve: Approve | None = None
    replayer: SandboxReplayer | None = None
    """Without a sandbox a merge cannot be validated, and a copy's wording becomes an alias."""

    def __post_init__(self) -> None:
        self.store.skills.require_unfrozen()

    def admit(self, ruling: Ruling) -> StoredSkill | None:
        """Store the candidate as admitted, on trial or rejected. If untested, do nothing."""
        if ruling.decision.outcome == "untested":
            return None
        candidate, outcome = ruling.candidate, ruling.decision.outcome
        home = self.store.skills.find_existing(candidate.skill)
        is_repeat = outcome == "trial" and not candidate.stored
        if is_repeat and home and home.state == "trial" and _same_steps(home, candidate):
            return self._report(home, home.reason)  # a new version would start its trial over
        if home and home.state == "trial" and _is_disproved(ruling):
            self.store.skills.set_state(home.id, "rejected", ruling.decision.reason)
        self._keep_source(candidate)
        runs = [*filter(None, [candidate.source]), *(replay.run for replay in ruling.replays)]
        behind = persons_word.runs_behind(candidate, in_sandbox=not ruling.evidence.weak)
        version = NewVersion(
            candidate.skill,
            ruling.evidence,
            _STATES[outcome],
            reason="" if outcome == "admit" else ruling.decision.reason,
            platform=runs[0].platform if runs else "",
            into=candidate.stored.id if candidate.stored else "",
            adapts=candidate.serves_beside.id if candidate.serves_beside else "",
            rests_on=[run.id for run in behind],
        )
        is_new = not (version.adapts or candidate.stored) and (
            home is None or home.state == "rejected" or bool(home.skill.remainder)
        )
        may_join = is_new and outcome != "reject"
        may_join = may_join and not persons_word.objection(self.store, candidate)
        may_merge = self.replayer and outcome == "admit" and not ruling.evidence.weak
        if may_join and may_merge and not candidate.skill.remainder:
            version = self._merged(version, candidate) or version
        # Replays take minutes, and people go on deciding meanwhile.
        with self.store.database.transaction():
            if any(persons_word.is_outdated(self.store, run) for run in behind):
                return None
            if may_join and not may_merge and (same := self._alias(candidate)):
                return same
            if (waiting := candidate.stored) and not self._still_waits(waiting):
                return self.store.skills.get(waiting.id, waiting.version)
            if version.absorbs and self.store.skills.get(version.into).state not in IN_SERVICE:
                return None
            version, concern = self._with_concern(version, candidate)
            (stored,) = self.store.skills.add_all([version])
            withdraw_stale_requests(self.store, stored.id)
            request = None
            if concern:
                screenshot = ruling.replays[-1].screenshot if ruling.replays else None
                request = enabling_request(stored, f"{concern}; {version.evidence}", screenshot)
                request = request.but(id=self.store.approvals.queue(request))
        return self._conclude(stored, version, request)

    def _keep_source(self, candidate: Candidate) -> None:
        """A skill's provenance must stay open to inspection, even where that is a replay."""
        if candidate.source and candidate.source.mode != "live":
            self.store.runs.save(candidate.source)
            if screenshot := candidate.source_screenshot:
                self.store.runs.save_screenshot(candidate.source.id, FINAL, screenshot)

    def _still_waits(self, waiting: StoredSkill) -> bool:
        now = [(w.version, w.state) for w in self.store.skills.waiting(waiting.id)]
        return now == [(waiting.version, "candidate")]

    def _with_concern(
        self, version: NewVersion, candidate: Candidate
    ) -> tuple[NewVersion, str | None]:
        """The version as it may be stored, and why it waits for a person's approval, if it does."""
        if version.state == "rejected":
            return version, None
        skill, concern = version.skill, persons_word.objection(self.store, candidate)
        if version.state == "trial" or skill.remainder:
            refusal = f"It is not proved, and {concern}."
            return replace(version, state="rejected", reason=refusal) if concern else version, None
        concern = concern or _risk(skill)
        if candidate.stored:
            current = self.store.skills.get(candidate.stored.id)
            concern = concern or _unchecked(skill, current if current.state in SERVED else None)
        elif skill.proposer in (EDIT, IMPORT) and (home := self.store.skills.find_existing(skill)):
            # It ends its trial, which has confirmed none of those requests.
            concern = concern or _unchecked(skill, self.store.skills.last_served(home.id))
        reason = f"{concern}, and waits for `evoskill review`"
        return replace(version, state="pending", reason=reason) if concern else version, concern

    def _alias(self, candidate: Candidate) -> StoredSkill | None:
        """The skill that takes the same steps, which is given the candidate's wording."""
        skill, run = candidate.skill, candidate.source
        if skill.kind != "composite" or skill.remainder or run is None:
            return None
        origins = self.store.settings.origins_like(skill.origin)
        same = find_merge(self.store.skills, skill, origins, (*IN_SERVICE, "pending"))
        if same is None or same.into.skill.task == skill.task:
            return None
        stored, other = same.into, same.similarity.other
        examples = {p.name: p.example for p in other.parameters if not p.secret}
        alias = Alias(
            skill=stored.id, wording=other.task, source="same steps", examples=examples, run=run.id
        )
        if bind_alias(alias, stored.skill, run.task.to_task()) is None:
            return None
        self.store.aliases.add(alias)
        self._retire_parts(stored.but(skill=skill))
        return self._report(
            stored, f"it now also answers to {quote(template.show(other.task), 200)}"
        )

    def _merged(self, version: NewVersion, candidate: Candidate) -> NewVersion | None:
        """The next version of the skill that this one copies, if that passes the tasks of both."""
        if self.replayer is None:
            return None
        origins = self.replayer.settings.origins_like(version.skill.origin)
        if (merge := find_merge(self.store.skills, version.skill, origins)) is None:
            return None
        both = Candidate(merge.skill, candidate.source)
        ruling = revalidate(self.store, self.replayer, both, replacing=merge.into.id)
        merged = replace(
            version, skill=both.skill, evidence=ruling.evidence, into=merge.into.id,
            absorbs=version.skill.key, event="merged", detail=merge.summary(),
        )  # fmt: skip
        if ruling.decision.outcome == "reject":
            reason = ruling.decision.reason
            self.store.skills.add_all([replace(merged, state="rejected", reason=reason)])
        return merged if ruling.decision.outcome == "admit" else None

    def _conclude(
        self, stored: StoredSkill, version: NewVersion, request: ApprovalRequest | None
    ) -> StoredSkill:
        """Ask the `approve` hook about a version that waits for a person, and report it."""
        reason = version.reason
        if request and self.approve is not None:
            approved = bool(resolve(self.approve(request)))
            review.decide(self.store, request.id, "approved" if approved else "rejected")
            stored = self.store.skills.get(stored.id, stored.version)
            reason = stored.reason
        if version.absorbs:
            reason = "; ".join(filter(None, (f"it {version.detail}", reason)))
        if stored.state != "rejected":
            self._retire_parts(stored)
        return self._report(stored, reason)

    def _retire_parts(self, successor: StoredSkill) -> None:
        """Retire the partial skills for its task."""
        skills, new = self.store.skills, successor.skill
        if new.kind != "composite":
            return
        for old in skills.select(
            states=IN_SERVICE, origins=[new.origin], kind=new.kind, partial=True
        ):
            same_task = (old.skill.task, old.skill.directions) == (new.task, new.directions)
            if old.id != successor.id and same_task and old.skill.remainder:
                skills.retire(old.id, f"{successor.name} took its place")

    def _report(self, stored: StoredSkill, reason: str) -> StoredSkill:
        skill, evidence = stored.skill, str(stored.evidence)
        outcomes = self.report.partial if skill.remainder else self.report.skills
        outcomes.append(
            SkillOutcome(
                stored.id, stored.name, skill.kind, stored.state, skill.describe(), evidence, reason
            )
        )
        return stored


def _is_disproved(ruling: Ruling) -> bool:
    """Whether replays of a composite compiled for the task tell against the one on trial."""
    return not ruling.candidate.stored and ruling.decision.code in ("went_wrong", "failed")


def _same_steps(stored: StoredSkill, candidate: Candidate) -> bool:
    old, new = stored.skill, candidate.skill
    return new.kind == "composite" and (old.steps, old.postcondition) == (
        new.steps,
        new.postcondition,
    )


def _risk(skill: Skill) -> str | None:
    return f"it is {skill.risk}" if skill.risk.needs_approval else None


def _unchecked(skill: Skill, served: StoredSkill | None) -> str | None:
    """What a file may claim that no replay vouches for, beyond the version that has served."""

    def leeway(s: Skill) -> set[str]:
        optional = (str(write) for step in s.steps for write in step.optional_writes)
        return {*optional, *s.background, *s.incidental, *origins_of(s)[1:]}

    trusted = leeway(served.skill) if served else set()
    beyond = sorted(leeway(skill) - trusted)
    return f"it may reach {', '.join(beyond)} unchecked" if beyond else None
