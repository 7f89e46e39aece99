"""A run from before a person's edit must not teach a version that replaces the edit."""

from collections.abc import Sequence

from evoskill.learning.notes import Notes
from evoskill.model.precedence import EDIT
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Run
from evoskill.retrieval.matching.exact import bind
from evoskill.runtime.lifecycle.verdicts import follow_verdict
from evoskill.store.skills.repository import USABLE
from evoskill.store.store import Store


def edits_in_force(store: Store) -> list[StoredSkill]:
    """The edited composites that serve, are on trial, or wait."""
    skills = store.skills
    newest = [*skills.waiting(), *skills.select(states=[*USABLE, "pending"], kind="composite")]
    return [s for s in newest if s.skill.kind == "composite" and s.skill.proposer == EDIT]


def without_overtaken(runs: Sequence[Run], edits: Sequence[StoredSkill], notes: Notes) -> list[Run]:
    """The runs, but for an agent's passing ones that an edit of their skill has come after."""
    kept = []
    for run in runs:
        later = (s for s in edits if s.validated > run.started and _is_for(notes.store, s, run))
        edit = next(later, None)
        if edit is None:
            kept.append(run)
        elif run.lesson and run.studied_with:
            notes.pass_over(run)
        else:
            if run.judge == "person":  # as triage would have
                follow_verdict(notes.store, run.id)
            notes.conclude(run, f"The skill {edit.name} has been edited since.")
    return kept


def _is_for(store: Store, stored: StoredSkill, run: Run) -> bool:
    skill = stored.skill
    if not run.passed or run.served_by:
        return False
    if run.id == skill.source_run or run.stopped_skill == stored.id:
        return True
    same_system = store.settings.same_system(skill.origin, run.origin)
    return same_system and bind(skill, run.task.to_task()) is not None
