"""What a page says after a write that went well."""

from evoskill.language import wording
from evoskill.learning.compiler.record_data import record_texts, without_record
from evoskill.learning.tasks.slots import without_secrets
from evoskill.model import template
from evoskill.model.notices import gone_messages, new_notices
from evoskill.model.redaction import MARKER
from evoskill.model.screen import MESSAGE_ROLES, Element
from evoskill.model.template import Values
from evoskill.model.trajectory import Run

_MAX_LINES = 30


def notices(run: Run, values: Values) -> list[str] | None:
    """Templates for what was new after the last write. None if there was no write.

    `{*}` stands for the lines of a page that has too many for any to be a notice.
    """
    if not run.writes:
        return None
    said = _said(run)
    if len({e.name for e in said if e.role not in MESSAGE_ROLES}) <= _MAX_LINES:
        return _templates(said, values, run)
    kept = [e for e in said if e.role in MESSAGE_ROLES or wording.ERROR.search(e.name)]
    return [*_templates(kept, values, run), template.ANYTHING]


def _said(run: Run) -> list[Element]:
    last = max(step.index for step in run.steps if step.sent)
    earlier = [step.screen for step in run.steps[: last + 1]]
    later = (run.screen_after(last), run.final)
    return [e for s in later for e in (*new_notices(earlier, s), *gone_messages(earlier, s))]


def _templates(said: list[Element], values: Values, run: Run) -> list[str]:
    values = without_secrets(values)
    own = record_texts(run, values)
    texts = (template.loosen_counts(without_record(e.name, values, own)) for e in said)
    return list(dict.fromkeys(MARKER.sub(template.ANYTHING, text) for text in texts))
