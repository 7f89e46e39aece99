"""The static rule that a migrated skill keeps the checks of the skill that it came from."""

from evoskill.learning.candidate import Candidate
from evoskill.model import template
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.retrieval.matching.exact import bind


def lost_check(candidate: Candidate) -> str | None:
    """What a migrated skill would no longer check."""
    old, source, draft = candidate.migrates, candidate.source, candidate.draft
    if not (old and source and draft):
        return None
    old_values = bind(old.skill, source.task.to_task()) or {}
    return compare_checks(candidate.skill, draft.values, old.skill, old_values)


def compare_checks(skill: Skill, values: Values, old: Skill, old_values: Values) -> str | None:
    """The first check that only `old` makes. The two may call one value by different names."""
    if _writing(skill) and not _writing(old):
        return "It writes, and the skill that it adapts does not."
    checked = {values.get(name, name) for name in _checked(skill)}
    for name in sorted(_checked(old)):
        if old_values.get(name, name) not in checked:
            return f"It would no longer check {name!r} before it writes."
    for check in fixed_checks(old):
        if not any(has_check(step.scene, check) for step in _writing(skill)):
            said = next(iter([*check.shows, *check.says, *check.holds]))
            return f"It would no longer check {quote(template.show(said))} before it writes."
    for step in old.steps:
        if step.output and step.output not in {other.output for other in skill.steps}:
            return f"It would no longer read {step.output!r}."
        if step.when and step.when not in [other.when for other in skill.steps]:
            return f"It would no longer act only {step.when.describe()}."
        if step.requires and all(step.requires not in other.conditions for other in skill.steps):
            return f"It would no longer go on only {step.requires.describe()}."
    return None


def _writing(skill: Skill) -> list[SkillStep]:
    return [step for step in skill.steps if step.writes and not step.login]


def _checked(skill: Skill) -> set[str]:
    """The values that a write's screen, request or entries are compared with before it leaves."""
    texts = [text for step in _writing(skill) for text in (*step.checks(), *step.uses())]
    texts += [text for step in skill.steps if step.read_back for text in step.uses()]
    public = {p.name for p in skill.parameters if not p.secret} | {s.output for s in skill.steps}
    return {name for text in texts for name in template.names(text)} & public


def fixed_checks(skill: Skill) -> list[Scene]:
    """One scene for each check before a write that no value of the task enters."""
    checks = []
    for scene in (step.scene for step in _writing(skill)):
        checks += [Scene(shows=[text]) for text in scene.shows]
        checks += [Scene(says=[text]) for text in scene.says]
        checks += [Scene(holds={label: text}) for label, text in scene.holds.items()]
    return [check for check in checks if not check.parameters]


def has_check(scene: Scene, check: Scene) -> bool:
    """Whether the scene makes that check. A field may have another label now."""
    texts = {*scene.shows, *scene.says} >= {*check.shows, *check.says}
    return texts and set(scene.holds.values()) >= set(check.holds.values())
