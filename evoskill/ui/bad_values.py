"""Plain words for a value in an address that a route does not take."""

from collections.abc import Mapping, Sequence
from typing import Any

from evoskill.model.text import quote

_RULES = {
    "int_parsing": "give a whole number",
    "int_parsing_size": "give a smaller number",
    "greater_than_equal": "give {ge:,} or more",
    "less_than_equal": "give {le:,} or less",
    "string_too_long": "give {max_length:,} characters at most",
}


def explain_values(errors: Sequence[Mapping[str, Any]]) -> str:
    """One sentence for each value. A value that may be of several types has an error for each."""
    by_name: dict[str, list[Mapping[str, Any]]] = {}
    for error in errors:
        by_name.setdefault(str(error["loc"][:2][-1]), []).append(error)
    return " ".join(_sentence(name, own) for name, own in by_name.items())


def _sentence(name: str, errors: Sequence[Mapping[str, Any]]) -> str:
    first = errors[0]
    if first["type"] == "missing":
        return f"The address lacks its {name}."
    listed = " ".join(e["ctx"]["expected"] for e in errors if e["type"] == "literal_error")
    rule = _RULES.get(first["type"], "").format(**first.get("ctx", {}))
    if words := [word for word in listed.split("'")[1::2] if word]:
        rule = "give " + " or ".join(filter(None, (", ".join(words[:-1]), words[-1])))
    return (
        f"In the address, {name} cannot be {quote(str(first['input']), 40)}{rule and ': '}{rule}."
    )
