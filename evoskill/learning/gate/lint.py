"""Static rules that need only the skill: it does what its task asks for, and no more."""

import re

from evoskill.language import wording
from evoskill.learning.candidate import Candidate
from evoskill.model import template
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.redaction import MARKER
from evoskill.model.skill import ENTRIES, SkillStep
from evoskill.model.text import quote, words


def undeclared_parameter(candidate: Candidate) -> str | None:
    skill = candidate.skill
    missing = sorted(skill.needs - {parameter.name for parameter in skill.parameters})
    return f"Nothing gives its parameter {missing[0]!r} a value." if missing else None


def stored_secret(candidate: Candidate) -> str | None:
    for step in candidate.skill.steps:
        if MARKER.search(step.value):
            return f"It would {step.describe()}, a secret that no parameter supplies."
    return None


def ignored_condition(candidate: Candidate) -> str | None:
    """A route with no steps decides nothing, and may be for any task."""
    skill = candidate.skill
    said = None if skill.remainder and not skill.steps else unevaluated_condition(skill)
    return f"Its task says {quote(said)}, and it does not evaluate that." if said else None


def unrequested_effect(candidate: Candidate) -> str | None:
    """A download, a message or a change of settings that the task does not ask for."""
    skill = candidate.skill
    asked = " ".join(
        template.show(template.forget(text)) for text in (skill.task, *skill.directions)
    )
    since_write: list[SkillStep] = []
    for step in skill.steps:
        since_write.append(step)
        if step.downloads and not wording.DOWNLOAD.search(asked):
            return f"It downloads a file ({step.describe()}), which the task does not ask for."
        if step.writes and not step.login:
            if _messages(since_write) and not wording.MESSAGE.search(asked):
                return f"It messages someone ({step.describe()}), which the task does not ask for."
            if _changes_settings(step) and not _implied(since_write, asked):
                return f"It changes settings ({step.describe()}), which the task does not ask for."
        since_write = [] if step.writes else since_write
    return None


def _label(step: SkillStep) -> str:
    return template.show(template.forget(step.target.name)) if step.target else ""


def _messages(steps: list[SkillStep]) -> bool:
    ticked = [_label(step) for step in steps if step.kind == "check" and step.checked]
    paths = [write.path.rstrip("/").rpartition("/")[2] for write in steps[-1].writes]
    pressed = _label(steps[-1]) if steps[-1].kind == "click" else ""
    return any(wording.MESSAGING.search(text) for text in (*ticked, *paths, pressed))


def _changes_settings(step: SkillStep) -> bool:
    texts = [*step.scene.headings[:1], _label(step), *(write.path for write in step.writes)]
    return any(wording.SYSTEM_SETTINGS.search(text) for text in texts)


def _implied(steps: list[SkillStep], asked: str) -> bool:
    """The task speaks of settings, or gives or names what is being set."""
    if wording.SYSTEM_SETTINGS.search(asked) or any(
        template.names(t) for s in steps for t in s.uses()
    ):
        return True
    entries = [step for step in steps if step.kind in ENTRIES] or steps[-1:]
    named = {
        word
        for step in entries
        for word in words(_label(step))
        if len(word) > 3 or not re.match("[a-z]", word)
    }
    return bool(named & set(words(asked)))
