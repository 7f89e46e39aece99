"""What an adaptation owes the skill that it adapts: the same checks, and no lower risk class."""

from evoskill.model import template
from evoskill.model.risk import highest
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.runtime.locate import scenes


def inherit(skill: Skill, old: Skill, source: Run) -> Skill:
    """A draft from `source`, with what no run shows: the risk, and checks that a person added."""
    readings = {step.output: step for step in old.steps if step.output}
    steps = [
        step.but(pattern=was.pattern, choices=was.choices)
        if (was := readings.get(step.output))
        else step
        for step in skill.steps
    ]
    last = max((i for i, step in enumerate(steps) if step.writes), default=-1)
    scene = steps[last].scene
    screen = next((step.screen for step in reversed(source.steps) if step.sent), None)
    for check in _fixed_checks(old):
        if screen and not _has(scene, check) and not scenes.mismatch(check, screen, {}):
            scene = scene.but(
                shows=scene.shows + check.shows,
                says=scene.says + check.says,
                holds=scene.holds | check.holds,
            )
    steps[last] = steps[last].but(scene=scene, risk=highest([steps[last].risk, old.risk]))
    same_names = {p.name for p in skill.parameters} == {p.name for p in old.parameters}
    wordings = [text for text in (old.task, *old.wordings) if text != skill.task]
    return skill.but(steps=steps, wordings=wordings if same_names else [])


def objection(skill: Skill, values: Values, old: Skill, old_values: Values) -> str:
    """What it would no longer check. The two may call one task's values by different names."""
    if _writing(skill) and not _writing(old):
        return "It writes, and the skill that it adapts does not."
    checked = {values.get(name, name) for name in _checked(skill)}
    for name in sorted(_checked(old)):
        if old_values.get(name, name) not in checked:
            return f"It would no longer check {name!r} before it writes."
    for check in _fixed_checks(old):
        if not any(_has(step.scene, check) for step in _writing(skill)):
            said = next(iter([*check.shows, *check.says, *check.holds]))
            return f"It would no longer check {quote(template.show(said))} before it writes."
    for step in old.steps:
        if step.output and step.output not in {other.output for other in skill.steps}:
            return f"It would no longer read {step.output!r}."
        if step.when and step.when not in [other.when for other in skill.steps]:
            return f"It would no longer act only {step.when.describe()}."
    return ""


def _writing(skill: Skill) -> list[SkillStep]:
    return [step for step in skill.steps if step.writes and not step.login]


def _checked(skill: Skill) -> set[str]:
    """The values that a write's screen, request or entries are compared with before it leaves."""
    texts = [text for step in _writing(skill) for text in (*step.checks(), *step.uses())]
    texts += [text for step in skill.steps if step.read_back for text in step.uses()]
    public = {p.name for p in skill.parameters if not p.secret} | {s.output for s in skill.steps}
    return {name for text in texts for name in template.names(text)} & public


def _fixed_checks(skill: Skill) -> list[Scene]:
    """One scene for each check before a write that no value of the task enters."""
    checks = []
    for scene in (step.scene for step in _writing(skill)):
        checks += [Scene(shows=[text]) for text in scene.shows]
        checks += [Scene(says=[text]) for text in scene.says]
        checks += [Scene(holds={label: text}) for label, text in scene.holds.items()]
    return [check for check in checks if not check.parameters]


def _has(scene: Scene, check: Scene) -> bool:
    """A field may have another label now, and must hold the same."""
    texts = {*scene.shows, *scene.says} >= {*check.shows, *check.says}
    return texts and set(scene.holds.values()) >= set(check.holds.values())
