"""The draft of a run that was refused: a skill that never runs, for a person to mend."""

from collections.abc import Sequence
from contextlib import suppress

from evoskill.learning.compiler.composite import compile_run
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Skill
from evoskill.model.trajectory import Run
from evoskill.store.skills.transitions import NewVersion

_PROPOSER = "a draft"


def is_draft(skill: Skill) -> bool:
    return skill.proposer == _PROPOSER


def draft_of(group: TaskGroup, runs: Sequence[Run], why: str) -> NewVersion | None:
    """That of the first run which was refused for this reason, or else of the first with a step."""
    drafts = []
    for run in runs:
        with suppress(Unlearnable):
            values = group.template.values(run) or {}
            drafts.append(
                compile_run(
                    run, group.template, values, group.origin, branching=False, lenient=True
                )
            )
    draft = min(drafts, key=lambda d: all(r.why != why for r in d.refusals), default=None)
    if draft is None:
        return None
    refusal = min(draft.refusals, key=lambda refusal: refusal.why != why, default=None)
    evidence = Evidence(basis="recording", doubtful_step=refusal.at if refusal else None)
    return NewVersion(draft.skill.but(proposer=_PROPOSER), evidence, "rejected", reason=why)
