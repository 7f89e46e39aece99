"""Keeping the draft of a task that got no skill, and telling its runs how to mend it."""

from collections.abc import Sequence
from dataclasses import replace

from evoskill.learning.errors import Refused
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.proposers.context import LearningContext
from evoskill.learning.proposers.draft import draft_of
from evoskill.learning.report import LearnReport, SkillOutcome
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Run
from evoskill.store.store import Store

_MAX_RUNS = 6


def stored_before(store: Store, ruling: Ruling) -> StoredSkill | None:
    """The version that broke a static rule in just this way in an earlier study."""
    skill = ruling.candidate.skill
    home = store.skills.find_existing(skill) if ruling.decision.code == "rule" else None
    versions = store.skills.versions(home.id) if home else []
    same = (v for v in versions if (v.skill, v.reason) == (skill, ruling.decision.reason))
    return next((version for version in same if version.state == "rejected"), None)


def leave_draft(context: LearningContext) -> None:
    """After a study that gave its task no skill. A rejected candidate is a draft as it stands."""
    runs = [run for run in context.runs if run.passed and run.steps]
    tried = [s for _, s in context.outcomes if s and s.skill.kind == "composite"]
    draft = context.store.skills.get(tried[-1].id) if tried else None
    if draft is None and runs and isinstance(context.problem, Refused):
        draft = _keep(context, runs, context.problem.why)
    if draft and draft.state == "rejected":
        _name_in_notes(context.store, context.report, runs, draft)


def _keep(context: LearningContext, runs: Sequence[Run], why: str) -> StoredSkill | None:
    """One draft for a run, however often it is studied. It displaces no other kind of version."""
    skills = context.store.skills
    if (new := draft_of(context.group, runs[:_MAX_RUNS], why)) is None:
        return None
    source = new.skill.source_run
    if made := skills.select(source_run=source, kind="composite"):  # its edit may have another key
        stored = made[0]
    elif (home := skills.find_existing(new.skill)) and (home.state != "rejected" or home.code):
        return None
    elif home and any(version.skill.source_run == source for version in skills.versions(home.id)):
        stored = home
    else:
        (stored,) = skills.add_all([new])
    if stored.state == "rejected":
        context.report.drafts.append(SkillOutcome.of(stored))
    return stored


def _name_in_notes(
    store: Store, report: LearnReport, runs: Sequence[Run], draft: StoredSkill
) -> None:
    step = draft.evidence.doubtful_step if draft.evidence else None
    what = "its draft" if step is None else f"step {step + 1} of its draft"
    how = f"{what} {draft.name} with `evoskill skills edit {draft.name}`, or on the review page."
    ids = {run.id for run in runs}
    for index, note in enumerate(report.notes):
        if note.run_id in ids:
            remedy = f"{note.remedy} Or mend {how}" if note.remedy else f"Mend {how}"
            report.notes[index] = replace(note, remedy=remedy)
            store.runs.amend(note.run_id, lesson=f"{note.why} {remedy}")
