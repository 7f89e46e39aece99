"""One replay, and what a skill had to do with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from evoskill.model.skill import Skill
from evoskill.model.trajectory import Run
from evoskill.retrieval.starter_pack import starter_pack


@dataclass(frozen=True)
class Replay:
    """A run in a sandbox or against a recording."""

    run: Run
    screenshot: bytes | None = None
    """Of its last screen."""
    opening: bytes | None = None
    """Of its first screen, where that was asked for."""
    blocked_hosts: frozenset[str] = frozenset()
    """The hosts that its pages tried to reach, and were not allowed to."""
    missing: Sequence[str] = ()
    """The requests that the recording could not answer."""
    timed_out: bool = False
    """It was ended at `replay_seconds`."""


def draft_id(skill: Skill) -> str:
    """The id that a skill goes by in a replay."""
    starter = (bound.id for bound in starter_pack() if bound.skill is skill)
    return next(starter, "") or f"draft-{skill.key[:8]}{skill.fingerprint[:8]}"


def took_part(skill: Skill, run: Run) -> bool:
    """It acted; or, for an agent that drives the page itself, its hint was read on its screen."""
    by_hint = not any(step.source == "agent" for step in run.steps)
    return draft_id(skill) in run.skills or (by_hint and draft_id(skill) in run.hinted)


def wrote_wrongly(run: Run, skill: Skill | None = None) -> bool:
    """It failed after a write that carried the task's values, or that ends the skill's work."""
    values = {value for value in run.task.to_task().values.values() if len(value) > 1}
    last = skill.writes[-1:] if skill else []
    return not run.passed and any(
        not values.isdisjoint(write.fields.values()) or any(spec.is_like(write) for spec in last)
        for write in run.writes
        if write.outcome != "refused"
    )
