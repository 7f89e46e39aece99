"""A page in words, for the browser toolsets."""

from evoskill.model.screen import Element
from evoskill.model.text import quote, squeeze, words
from evoskill.runtime.episode import Observation

_MAX_CHARACTERS, _MAX_MATCHES, _MAX_OPTIONS = 50_000, 20, 40
_STATES = ("focused", "disabled", "readonly", "required", "current", "covered", "offscreen")
_ROLE_WORDS = {"textbox": "field input box bar", "combobox": "select dropdown menu field"}


def outline(seen: Observation, *, only: str = "", around: Element | None = None) -> str:
    """`only` is "interactive", "all", or empty for what lies in the viewport."""
    elements = _group(seen, around) if around else seen.elements
    if only == "interactive":
        elements = [e for e in elements if e.is_control]
    kept = [e for e in elements if only or around or not e.offscreen]
    lines = [f"Page {quote(seen.title)} at {seen.url}", *(_line(seen, e) for e in kept)]
    if beyond := len(elements) - len(kept):
        lines.append(f'{beyond} more lie beyond the viewport; the filter "all" lists them.')
    return _capped(lines)


def page_text(seen: Observation) -> str:
    lines, row = [f"Page {quote(seen.title)} at {seen.url}"], ""
    for element in seen.elements:
        text = squeeze(f"{element.title} {element.value}")
        if text and row and element.row == row:
            lines[-1] += f" | {text}"
        elif text:
            lines.append(text)
            row = element.row
    return _capped(lines)


def matches(seen: Observation, query: str) -> str:
    wanted = set(words(query))

    def score(e: Element) -> float:
        kind = set(words(f"{e.role} {e.input} {_ROLE_WORDS.get(e.role, '')}"))
        named = set(words(f"{e.name} {e.label}"))
        nearby = set(words(" ".join([e.section, e.dialog, *seen.row_of(e)]))) - named
        found = 2 * len(wanted & named) + len(wanted & nearby) + len(wanted & kind)
        return found and found + e.is_control / 2

    ranked = sorted(((score(e), e) for e in seen.elements), key=lambda pair: -pair[0])
    lines = [_line(seen, element) for found, element in ranked[:_MAX_MATCHES] if found]
    return "\n".join(lines) or "No element has any of those words. Read the page instead."


def _group(seen: Observation, member: Element) -> list[Element]:
    """The smallest thing that holds an element: a screen keeps no tree."""
    for holder in ("row", "dialog", "form", "section", "landmark"):
        if key := getattr(member, holder):
            return [e for e in seen.elements if getattr(e, holder) == key]
    return [member]


def _line(seen: Observation, e: Element) -> str:
    parts = [e.role, quote(e.title, 300), f"[{e.ref}]"]
    if e.value:
        parts.append(f"value={quote(e.value, 300)}")
    if e.options:
        more = ", …" if len(e.options) > _MAX_OPTIONS else ""
        parts.append(f"options=({', '.join(map(quote, e.options[:_MAX_OPTIONS]))}{more})")
    if e.checked is not None:
        parts.append("checked" if e.checked else "unchecked")
    if e.expanded is not None:
        parts.append("expanded" if e.expanded else "collapsed")
    parts += [state for state in _STATES if getattr(e, state)]
    if e.is_control and (row := seen.row_of(e)):
        parts.append(f"in row {quote(' | '.join(row[:3]))}")
    if e.dialog:
        parts.append("in a dialog")
    return " ".join(parts)


def _capped(lines: list[str]) -> str:
    text = "\n".join(lines).encode(errors="replace").decode()
    if len(text) <= _MAX_CHARACTERS:
        return text
    return text[:_MAX_CHARACTERS].rpartition("\n")[0] + "\n(The rest is left out; use find.)"
