"""What a skill would have done, judged on the screens that the agent went through."""

from evoskill.model.screen import Screen
from evoskill.model.skill import SkillStep
from evoskill.model.trajectory import Shadow, Step
from evoskill.model.write import Write
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.match import find


def compare(bound: BoundSkill, steps: list[Step], final: Screen) -> Shadow:
    """Whether the skill could have run on these screens, and would have sent the same writes."""
    values, screens = dict(bound.values), [step.screen for step in steps] + [final]
    logged_in = not any(screen.is_login for screen in screens)
    planned = [s for s in bound.skill.steps if not s.optional and not (s.login and logged_in)]

    def possible(step: SkillStep, screen: Screen) -> bool:
        if scenes.mismatch(step.scene.but(path=None) if step.seek else step.scene, screen, values):
            return False
        return step.target is None or find(step.target, screen, values).state in ("found", "hidden")

    for step in planned:
        if not any(possible(step, screen) for screen in screens):
            detail = f"no screen of this run would have let it {step.describe(values)}"
            return Shadow(skill=bound.id, outcome="stopped", detail=detail)
    sent = [w for s in steps for w in s.sent if not w.is_among(bound.skill.incidental)]
    sent += [Write.of("GET", read.url, {}, b"") for s in steps for read in s.reads]
    for spec in (spec for step in planned for spec in step.writes):
        addressed = [write for write in sent if spec.addresses(write, values)]
        same = next((write for write in addressed if not spec.mismatch(write, values)), None)
        if same is None:
            seen = spec.mismatch(addressed[0], values) if addressed else "the agent did not"
            return Shadow(
                skill=bound.id, outcome="different", detail=f"it would send {spec}; {seen}"
            )
        sent.remove(same)
        values |= spec.bound_by(same.reply) if same.reply else {}
    if sent := [write for write in sent if write.method != "GET" or write.kind]:
        return Shadow(skill=bound.id, outcome="different", detail=f"the agent also sent {sent[0]}")
    return Shadow(skill=bound.id, outcome="same")
