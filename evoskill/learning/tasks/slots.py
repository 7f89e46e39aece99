"""Finding a task's values in recorded text."""

from evoskill.model import template
from evoskill.model.redaction import MARKER
from evoskill.model.template import Values
from evoskill.model.text import is_telling, plain


def to_template(text: str, values: Values) -> str:
    """Another spelling of a value counts where it is the whole text, or a date or an amount."""
    respelled = template.generalise(text, values)
    slots = [part for part in template.parse(respelled) if not isinstance(part, str)]
    if is_single_slot(respelled) or all(
        s.spelling not in ("lower", "upper", "slug") for s in slots
    ):
        return respelled
    return template.generalise(text, values, respelled=False)


def is_single_slot(text: str) -> bool:
    return len(template.parse(text)) == 1 and bool(template.names(text))


def without_secrets(values: Values) -> dict[str, str]:
    return {name: value for name, value in values.items() if not MARKER.search(value)}


def to_template_strict(text: str, values: Values) -> str:
    """Like `general`, but a short value within a longer text is taken for chance."""
    found = to_template(text, values)
    if is_single_slot(found):
        return found
    return to_template(text, {name: value for name, value in values.items() if is_telling(value)})


def holds_value(text: str, values: Values) -> bool:
    return any(plain(value) in text for value in values.values() if is_telling(value))
