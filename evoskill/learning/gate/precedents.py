"""What the library already knows against a composite that no server has judged.

A trial or a recording is weak evidence. It does not outweigh a sandbox, a real task or a person.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Literal

from evoskill.learning.gate.decision import GateDecision
from evoskill.learning.gate.gate import Ruling
from evoskill.model.precedence import actions
from evoskill.model.skill import IN_SERVICE, Skill, StoredSkill
from evoskill.store.skills.repository import Setback, Skills

Support = Literal["recording", "stop", "nothing"]
"""What speaks for a candidate: its replays passed, they stopped safely, or there was none."""


def weighed(skills: Skills, ruling: Ruling) -> Ruling:
    """The ruling, or a rejection in its place if there is an `objection`."""
    why = objection(skills, ruling) if ruling.decision.outcome in ("admit", "trial") else None
    return replace(ruling, decision=GateDecision("reject", "precedent", why)) if why else ruling


def objection(skills: Skills, ruling: Ruling) -> str | None:
    """Why a composite that the gate would admit, or put on trial, must stay out."""
    candidate, on_trial = ruling.candidate, ruling.decision.outcome == "trial"
    skill, home = candidate.skill, skills.find_existing(candidate.skill)
    if skill.kind != "composite" or home is None:
        return None
    if (on_trial or skill.remainder) and (standing := _standing(home)):
        return f"It is not proved, and the skill {home.name} {standing}."
    if not on_trial and ruling.evidence.basis != "recording":
        return None
    newest = max((run.started for run in candidate.grounded_in), default=None)
    support: Support = "recording" if not on_trial else "stop" if ruling.replays else "nothing"
    found = precedent(skill, newest, skills.setbacks(home.id), support)
    if found is None:
        return None
    return f"Version {found.version} was rejected, and nothing shows this one to be better."


def _standing(home: StoredSkill) -> str | None:
    if home.code:
        return "was taken out by a person"
    served = home.state in (*IN_SERVICE, "pending", "candidate") and not home.skill.remainder
    return f"is {home.state}" if served else None


def precedent(
    skill: Skill, newest_run: datetime | None, setbacks: Sequence[Setback], support: Support
) -> StoredSkill | None:
    """The rejected version that tells against this one.

    What went wrong on a real task or failed in a sandbox stays out until a newer run gives other
    actions. What went wrong on a recording can be cleared by a recording, but gets no trial.
    """
    for version, in_use, at in setbacks:
        old, evidence = version.skill, version.evidence
        if bool(old.remainder) != bool(skill.remainder) or not skill.steps:
            continue
        rows = [*evidence.trials, *evidence.varied] if evidence and not in_use else []
        failed = any(row.fired and not row.passed_with for row in rows)
        unchanged = actions(old) == actions(skill) or newest_run is None or newest_run <= at
        by_server = in_use == "failed" or (failed and evidence is not None and not evidence.weak)
        by_recording = {
            "recording": False,
            "stop": any(row.went_wrong for row in rows),
            "nothing": failed,
        }[support]
        if unchanged and (by_server or by_recording):
            return version
        stops_again = in_use == "stopped" and old.steps == skill.steps
        if stops_again and (support != "recording" or skill.remainder):
            return version
    return None
