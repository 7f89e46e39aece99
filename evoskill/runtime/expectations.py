"""Checking `Task.expect` against a screen."""

from evoskill.model.screen import Screen
from evoskill.model.task import Expect
from evoskill.model.text import mentions, plain, quote, squeeze


def _listed(texts: str | list[str] | None) -> list[str]:
    return [squeeze(text) for text in ([texts] if isinstance(texts, str) else texts or [])]


def first_unmet_expectation(expect: Expect, screen: Screen) -> str | None:
    """The first expectation that does not hold, in words. None if all do."""
    if expect.url and expect.url not in screen.url:
        return f"expected {quote(expect.url)} in the address, but saw {quote(screen.url, 200)}"
    # A sentence may run over several elements.
    names = [e.name for e in screen.shown if e.name]
    said = "\n".join([*names, squeeze(" ".join(names))])
    for text in _listed(expect.text):
        if not mentions(said, text):
            return f"expected the text {quote(text)}, but it is not on {screen}"
    for text in _listed(expect.no_text):
        if mentions(said, text):
            return f"expected no {quote(text)}, but it is on {screen}"
    for label, wanted in expect.fields.items():
        fields = [e for e in screen.shown if plain(label) in (plain(e.name), plain(e.label))]
        held = [
            e.checked if isinstance(wanted, bool) else squeeze(e.value if e.is_control else e.name)
            for e in fields
            if e.is_control or plain(e.label) == plain(label)
        ]
        if (wanted if isinstance(wanted, bool) else squeeze(wanted)) not in held:
            seen = f"it holds {quote(str(held[0]))}" if held else "there is no such field"
            return f"expected {quote(label)} to hold {quote(str(wanted))}, but {seen}"
    return None
