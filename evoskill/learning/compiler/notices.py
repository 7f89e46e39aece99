"""What a page says after a write that went well."""

from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.model import template, wording
from evoskill.model.notices import new_notices
from evoskill.model.redaction import MARKER
from evoskill.model.screen import MESSAGE_ROLES, Element
from evoskill.model.skill import Skill
from evoskill.model.template import Values
from evoskill.model.trajectory import Run
from evoskill.retrieval.matching.exact import bind

_MAX_LINES = 30


def notices(run: Run, values: Values) -> list[str] | None:
    """Templates for what was new after the last write. None if there was no write.

    `{*}` stands for the lines of a page that has too many for any to be a notice.
    """
    if not run.writes:
        return None
    said = _said(run)
    if len({e.name for e in said if e.role not in MESSAGE_ROLES}) <= _MAX_LINES:
        return _templates(said, values)
    kept = [e for e in said if e.role in MESSAGE_ROLES or wording.ERROR.search(e.name)]
    return [*_templates(kept, values), template.ANYTHING]


def with_messages_of(skill: Skill, passed: Run) -> Skill:
    """The skill with a replay's messages too. A toast may be gone before a slow agent looks."""
    values = bind(skill, passed.task.to_task())
    if skill.notices is None or values is None or not passed.writes:
        return skill
    messages = _templates([e for e in _said(passed) if e.role in MESSAGE_ROLES], values)
    return skill.but(notices=list(dict.fromkeys([*skill.notices, *messages])))


def _said(run: Run) -> list[Element]:
    last = max(step.index for step in run.steps if step.sent)
    earlier = [step.screen for step in run.steps[: last + 1]]
    return [
        e for screen in (run.screen_after(last), run.final) for e in new_notices(earlier, screen)
    ]


def _templates(said: list[Element], values: Values) -> list[str]:
    texts = (template.loosen_counts(to_template(e.name, without_secrets(values))) for e in said)
    return list(dict.fromkeys(MARKER.sub(template.ANYTHING, text) for text in texts))
