"""Replace a task's values in recorded text with slots: "Edit Acme" -> "Edit {name}"."""

from evoskill.model import template
from evoskill.model.redaction import MARKER
from evoskill.model.template import Values
from evoskill.model.text import is_telling, plain


def to_template(text: str, values: Values) -> str:
    """The text with a slot in place of each value.

    A value in lower case, upper case or slug form counts only where it is the whole text. Other
    spellings, such as those of a date or an amount, count anywhere.
    """
    respelled = template.generalise(text, values)
    slots = [part for part in template.parse(respelled) if not isinstance(part, str)]
    if is_single_slot(respelled) or all(
        s.spelling not in ("lower", "upper", "slug") for s in slots
    ):
        return respelled
    return template.generalise(text, values, respelled=False)


def is_single_slot(text: str) -> bool:
    """True for "{name}", false for "Edit {name}"."""
    return len(template.parse(text)) == 1 and bool(template.names(text))


def without_secrets(values: Values) -> dict[str, str]:
    return {name: value for name, value in values.items() if not MARKER.search(value)}


def to_template_strict(text: str, values: Values) -> str:
    """Like `to_template`, but a short value inside a longer text is left alone as a coincidence."""
    found = to_template(text, values)
    if is_single_slot(found):
        return found
    return to_template(text, {name: value for name, value in values.items() if is_telling(value)})


def holds_value(text: str, values: Values) -> bool:
    """Whether normalised text contains a value that is too distinctive to be there by chance."""
    return any(plain(value) in text for value in values.values() if is_telling(value))
