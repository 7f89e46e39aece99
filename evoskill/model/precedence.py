"""The rules by which a person's word outranks what the library would do by itself.

1. A version serves only while the verdicts that it rests on stand: `Ground`.
2. A rejection outranks a standing approval: `is_rejected`.
3. What a person took out returns only by a person's word: `objection` and `takes_over`.
4. A correction is used, or the report says why not: `follows_correction`.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from evoskill.model.approval import ApprovalRequest
from evoskill.model.base import Data
from evoskill.model.screen import Element
from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.trajectory import Correction, Run, Status

EDIT, IMPORT, CORRECTION = "an edit", "an import", "a person's correction"
"""The proposers of the versions that come from a person."""
_TAKEN_OUT = {"retired_by_person": "retired", "rejected_by_person": "rejected"}
_VERDICTS: tuple[Status, ...] = ("success", "failed")


class Ground(Data):
    """The verdict that a live run had when a version was made from it, or proved on it."""

    run: str
    status: str
    correction: Correction | None = None
    searched: bool = False
    """A sandbox proved the version, so a correction that comes later tells nothing against it."""

    @classmethod
    def of(cls, run: Run, *, searched: bool = False) -> "Ground":
        return cls(run=run.id, status=run.status, correction=run.correction, searched=searched)

    def lost_by(self, run: Run) -> str | None:
        """How the run, as it is now, no longer gives this ground. None if it still does."""
        if run.status != self.status and run.status == "failed":
            return "is marked as failed"
        if run.status != self.status and self.status in _VERDICTS:
            return "is marked as a success" if run.passed else "has had its verdict taken back"
        if run.correction != self.correction and (self.correction or not self.searched):
            return "has another correction" if run.correction else "has lost its correction"
        return None


class Answer(NamedTuple):
    """What a person said to a request about an action."""

    request: ApprovalRequest
    approved: bool


def is_rejected(request: ApprovalRequest, answers: Sequence[Answer]) -> bool:
    """Whether a rejection keeps standing approvals from covering the request.

    `answers` are in order of time. Only a later approval of that very request lifts a rejection.
    """
    lifted: set[str] = set()
    for asked, approved in reversed(answers):
        if approved:
            lifted.add(asked.binding)
        elif _is_same_deed(asked, request) and not lifted & {asked.binding, request.binding}:
            return True
    return False


def _is_same_deed(a: ApprovalRequest, b: ApprovalRequest) -> bool:
    """The same action on the same record, however it was asked for; or a part of the same task."""
    same_values = all(a.values[n] == b.values[n] for n in a.values.keys() & b.values.keys())
    same_record = bool(a.record) and a.record == b.record
    if a.task == b.task:  # a token may differ between two tries, and so may a row's date
        return a.origin == b.origin and (same_values or same_record)
    has_record = same_record or (bool(a.values) and a.values.keys() == b.values.keys())
    return a.scope == b.scope and same_values and has_record


def objection(
    skill: Skill, alike: Iterable[StoredSkill], disowned: Iterable[Skill] = ()
) -> str | None:
    """Why a learned skill may not enter service unless a person approves it.

    `alike` are the stored skills that do its task or take its steps. `disowned` are their versions
    that were withdrawn since a person marked their passing run as failed.
    """
    for other in alike:
        if other.code:
            name = "it" if other.skill.key == skill.key else other.name
            return f"a person had {_TAKEN_OUT[other.code]} {name}"
    if skill.steps and any(actions(old) == actions(skill) for old in disowned):
        return "it takes the steps of a run that a person marked as failed"
    return None


def actions(skill: Skill) -> list[str]:
    """What its steps do, without what they check."""
    return [step.describe() for step in skill.steps]


def takes_over(merged: Skill, other: Skill) -> bool:
    """Whether a version that came after a merge with `other` still does that skill's task."""
    return other.task in merged.wordings


def shares_wording(skill: Skill, other: Skill, aliases: Collection[str] = ()) -> bool:
    """Whether two composites answer to one task. `aliases` are the further wordings of `other`."""
    theirs = {other.task, *other.wordings, *aliases}
    return skill.kind == other.kind == "composite" and bool(theirs & {skill.task, *skill.wordings})


def follows_correction(skill: Skill, run: Run, used: Collection[Element]) -> bool:
    """Whether the skill does as a person's correction of the run says, if there is one.

    `used` are the controls that its steps would use on the screen of the corrected step.
    """
    correction = run.correction
    if correction is None or (skill.proposer, skill.source_run) == (CORRECTION, run.id):
        return True
    if correction.instead is None:
        return skill.kind == "atomic"
    meant = correction.meant(run.steps[correction.step].screen)
    return bool({element.ref for element in meant} & {element.ref for element in used})
