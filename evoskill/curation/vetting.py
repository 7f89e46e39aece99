"""What is asked of a skill that comes from a file, before it may even be a candidate."""

import re

from evoskill.errors import InputError
from evoskill.language import wording
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.rules import FILE_RULES, check_rules
from evoskill.model import template
from evoskill.model.risk import Risk, highest, risk_of
from evoskill.model.skill import Skill, SkillStep

_PROVENANCE = {"source_run": "", "proposer": ""}


def vet(skill: Skill, trusted: Skill | None = None) -> Skill:
    """The skill, with no risk understated. A step of the `trusted` version stands as it is."""
    known = trusted.steps if trusted else []
    steps = []
    for number, step in enumerate(skill.steps, 1):
        if step not in known:
            if objection := _objection(step):
                raise InputError(f"step {number} {objection}")
            step = step.but(risk=highest([step.risk, _least_risk(step, skill, known)]))
        steps.append(step)
    skill = skill.but(steps=steps)
    if broken_rule := check_rules(Candidate(skill), FILE_RULES):
        raise InputError(broken_rule)
    return skill


def same_content(a: Skill, b: Skill) -> bool:
    return a.but(**_PROVENANCE) == b.but(**_PROVENANCE)


def _objection(step: SkillStep) -> str:
    parts = template.parse(step.value)
    is_given = len(parts) == 1 and bool(template.names(step.value))
    if step.kind == "upload" and not is_given:
        return "uploads a file of its own choosing: the file must be a parameter"
    if step.kind == "navigate" and not (
        is_given or re.match(r"/|https?://[^/{]+(/|$)", step.value)
    ):
        return "opens something that is neither a path, a parameter nor a web address"
    return ""


def _fixed(text: str) -> str:
    return template.show(template.forget(text))


def _least_risk(step: SkillStep, skill: Skill, known: list[SkillStep]) -> Risk:
    """As learning would class it, and no lower than the same write was classed before."""
    pressed = step.target if step.kind in ("click", "press") else None
    said = [pressed.name] if pressed else [step.value] * (step.kind == "select")
    label = _fixed(" ".join([*said, *(d.message for d in step.dialogs if d.accepted)]))
    if not step.writes:
        grave = wording.IRREVERSIBLE.search(label) and not skill.writes
        return Risk.IRREVERSIBLE if grave and pressed else Risk.READ_ONLY
    requests = [f"{write.method} {write.path} {write.action}" for write in step.writes]
    sent = {(write.method, write.path) for write in step.writes}
    before = [s.risk for s in known if sent & {(w.method, w.path) for w in s.writes}]
    # Its screen is not at hand, so any word beside a harmless one may name a record.
    return highest([risk_of(label, map(_fixed, requests), around=[label]), *before])
