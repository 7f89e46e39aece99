"""Merging a near-copy into a skill, which keeps its steps and gains the other's checks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from evoskill.learning.compiler.searching import ways_of
from evoskill.learning.dedupe.similarity import SkillSimilarity, bucket_key, compare
from evoskill.model import template
from evoskill.model.risk import highest
from evoskill.model.skill import IN_SERVICE, Skill, SkillStep, State, StoredSkill
from evoskill.model.target import Scene
from evoskill.store.skills.repository import Skills

T = TypeVar("T")


@dataclass(frozen=True)
class Merge:
    """A stored skill, and its comparison with the near-copy that is to be merged into it."""

    into: StoredSkill
    similarity: SkillSimilarity

    @property
    def skill(self) -> Skill:
        """The merged skill: the stored one's steps, with the checks and wordings of both."""
        ours, theirs = self.into.skill, self.similarity.other
        steps = list(ours.steps)
        for a, b in self.similarity.pairs:
            steps[a] = _merged_step(steps[a], theirs.steps[b])
        wordings = _union([ours.task, *ours.wordings], [theirs.task, *theirs.wordings])[1:]
        return ours.but(
            steps=steps,
            wordings=wordings if ours.kind == "composite" else [],
            postcondition=_merged_scene(ours.postcondition, theirs.postcondition),
            notices=ours.notices and _union(ours.notices, theirs.notices or []),
            pitfalls=_union(ours.pitfalls, theirs.pitfalls),
        )

    def summary(self, name: str = "") -> str:
        task = f'"{template.show(self.similarity.other.task)}"'
        return f"took in {name or f'a candidate for {task}'}, {self.similarity}"


def find_merge(
    skills: Skills, candidate: Skill, origins: Iterable[str], states: Sequence[State] = IN_SERVICE
) -> Merge | None:
    """The closest skill that the candidate copies, unless that merge was undone."""
    merges, wanted = [], bucket_key(candidate)
    for stored in skills.select(states=states, origins=set(origins), kind=candidate.kind):
        if bucket_key(stored.skill) == wanted:
            similarity = compare(stored.skill, candidate)
            if not similarity.objection and _may_merge(skills, stored, candidate):
                merges.append(Merge(stored, similarity))
    return max(merges, key=lambda m: (m.similarity.steps, m.similarity.scene), default=None)


def _may_merge(skills: Skills, stored: StoredSkill, candidate: Skill) -> bool:
    """Whether no other version of the skill is waiting, and this merge has not been tried."""
    return not skills.waiting(stored.id) and candidate.key not in skills.merges(stored.id).values()


def _union(ours: list[T], theirs: list[T]) -> list[T]:
    return list(dict.fromkeys([*ours, *theirs]))


def _merged_scene(ours: Scene, theirs: Scene) -> Scene:
    return ours.but(
        path=theirs.path if ours.path is None else ours.path,
        query=ours.query | theirs.query,
        headings=ours.headings or theirs.headings,  # any one will do, so more would check less
        shows=_union(ours.shows, theirs.shows),
        says=_union(ours.says, theirs.says),
        holds=ours.holds | theirs.holds,
    )


def _merged_step(ours: SkillStep, theirs: SkillStep) -> SkillStep:
    target = ours.target
    if target and theirs.target:
        target = target.but(rivals=_union(target.rivals, theirs.target.rivals))
    return ours.but(
        target=target,
        scene=_merged_scene(ours.scene, theirs.scene),
        **ways_of([ours, theirs]),
        read_back=ours.read_back or theirs.read_back,
        changes=ours.changes or theirs.changes,
        risk=highest([ours.risk, theirs.risk]),
        writes=[
            a.but(
                fields=a.fields | b.fields,
                encodings=a.encodings | b.encodings,
                operation=b.operation if a.operation is None else a.operation,
                reply=a.reply or b.reply,
            )
            for a, b in zip(ours.writes, theirs.writes, strict=True)
        ],
    )
