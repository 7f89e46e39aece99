"""What a skill has done, for the agent that carries on."""

from dataclasses import dataclass

from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.skills.executor import Executor


@dataclass(frozen=True)
class SkillProgress:
    """How far a skill got. As a string, it is the text for the agent's prompt."""

    skill_name: str
    steps: list[str]
    """A description of each step that was done."""
    writes: list[str]
    """The accepted writes, such as "POST /suppliers"."""
    stop: SkillStopped | None

    def __str__(self) -> str:
        lines = []
        if self.steps:
            lines.append(f"The skill {self.skill_name} has already done:")
            lines += [f"{n}. {step}" for n, step in enumerate(self.steps, 1)]
        if self.writes:
            writes = ", ".join(self.writes)
            lines.append(f"These writes were accepted, and must not be repeated: {writes}.")
        if self.stop:
            subject = "It" if self.steps else f"The skill {self.skill_name} did nothing. It"
            lines.append(f"{subject} stopped: {self.stop}. Carry on from the current screen.")
        return "\n".join(lines)


def progress_of(
    executor: Executor, bound: BoundSkill, stop: SkillStopped | None = None
) -> SkillProgress:
    """The step that a skill stopped in counts as done if its write was accepted."""
    steps, current, accepted = (
        list(executor.done),
        executor.current,
        executor.write_results.accepted,
    )
    if current and any(spec in current.writes for spec, _ in accepted):
        steps.append(current)
    described = [step.describe(bound.values) for step in steps]
    return SkillProgress(bound.name, described, [str(write) for _, write in accepted], stop)
