"""Keeping secrets out of everything that is stored, logged or shown to a model."""

import base64
import re
from collections.abc import Mapping
from html.entities import codepoint2name
from typing import Any, TypeVar

from pydantic import BaseModel

from evoskill.model.code_boxes import pieces_on
from evoskill.model.screen import Screen
from evoskill.model.text import whole

T = TypeVar("T")
MARKER = re.compile(r"⟦([^⟦⟧]+)⟧")
_SHORT = 6  # a shorter secret is redacted only where it stands alone, or pages would be shredded
_REGROUPED = 8
# Fields that hold our own identifiers and enumerations, never text from a page or a user.
_STRUCTURE = frozenset(
    {"id", "ref", "row", "layer", "form", "role", "kind", "input", "source", "status", "outcome",
     "method", "mode", "judge", "button", "modifiers", "skill", "skills", "stopped_skill", "hinted",
     "served_by", "risk", "cause", "secret_names", "origin", "subject", "sign", "repeat_key",
     "entry_key", "begun_by", "studied_with", "steered_by"}
)  # fmt: skip
_ENUMERATED = (("dialog", "accept"), ("dialog", "dismiss"))


def marker(name: str) -> str:
    return f"⟦{name}⟧"


def restore(text: str, secrets: Mapping[str, str]) -> str:
    return MARKER.sub(lambda found: secrets.get(found[1], found[0]), text)


def _any_encoding(char: str) -> str:
    """One character, as itself or escaped for a URL, HTML or JSON, in either case."""
    forms = {re.escape(char)}
    for variant in {char, char.lower(), char.upper()}:
        if len(variant) != 1:
            forms.add(re.escape(variant))
            continue
        code, units = ord(variant), variant.encode("utf-16-be", "surrogatepass")
        forms |= {
            "".join(f"%(?:25)?{byte:02x}" for byte in variant.encode(errors="surrogatepass")),
            f"&#0*{code};|&#x0*{code:x};",
            "".join(rf"\\u{units[i : i + 2].hex()}" for i in range(0, len(units), 2)),
        }
        if code in codepoint2name:
            forms.add(f"&{codepoint2name[code]};")
    if not char.isalnum():
        forms |= {r"\\" + re.escape(char), *{" ": [r"\+", r"\s+"], "'": ["&apos;"]}.get(char, [])}
    return "(?:" + "|".join(sorted(forms)) + ")"


def _packed(secret: str) -> set[str]:
    """Hexadecimal, and Base64 at each of the three offsets that it can have in a longer text."""
    raw = secret.encode(errors="surrogatepass")
    forms = {raw.hex()}
    for offset in range(3):
        text = base64.b64encode(b"\0" * offset + raw).decode()
        core = text[(0, 2, 3)[offset] : (offset + len(raw)) * 4 // 3]
        forms |= {core, core.replace("+", "-").replace("/", "_")}
    return forms


class Redactor:
    """Replaces each known secret by a marker that names it."""

    def __init__(self, secrets: Mapping[str, str] | None = None) -> None:
        self.secrets: dict[str, str] = {}
        self.known: list[tuple[str, str]] = []
        """Each name with each value that it has had, the longest first."""
        self._pattern: re.Pattern[str] | None = None
        for name, value in (secrets or {}).items():
            self.add(name, value)

    def add(self, name: str, value: str, *, beside_earlier: bool = False) -> None:
        """With `beside_earlier`, the name's earlier values stay secret too."""
        if not value.strip() or MARKER.fullmatch(value):
            return
        self.secrets[name] = value
        kept = [pair for pair in self.known if beside_earlier or pair[0] != name]
        self.known = sorted(dict.fromkeys([*kept, (name, value)]), key=lambda pair: -len(pair[1]))
        groups = "|".join(f"({self._forms(secret)})" for _, secret in self.known)
        self._pattern = re.compile(f"⟦[^⟦⟧]+⟧|{groups}", re.I)

    @staticmethod
    def _forms(secret: str) -> str:
        escaped = "".join(map(_any_encoding, secret))
        if len(secret) < _SHORT:
            encoded = rf"(?<![^\W_]){escaped}(?![^\W_])"
            return f"{whole(secret)}|{encoded}"
        core = [char for char in secret if char not in " -./"]
        if len(core) >= _REGROUPED:  # a masked field regroups a card number or a key
            escaped += "|" + r"(?:[ +./-]|%20)?".join(map(_any_encoding, core))
        packed = "|".join(map(re.escape, sorted(_packed(secret), key=len, reverse=True)))
        return rf"{escaped}|(?:{packed})(?:[\w+/-]?==?)?"

    def knows(self, value: str) -> bool:
        return any(value == secret for _, secret in self.known)

    def text(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(
            lambda hit: marker(self.known[hit.lastindex - 1][0]) if hit.lastindex else hit[0], text
        )

    def blanked(self, text: str) -> str:
        """With an "x" for each byte of a secret."""
        if self._pattern is None:
            return text

        def blank(hit: re.Match[str]) -> str:
            return "x" * len(hit[0].encode(errors="replace")) if hit.lastindex else hit[0]

        return self._pattern.sub(blank, text)

    def finds(self, text: str) -> bool:
        return self.text(text) != text

    def __call__(self, value: T) -> T:
        """A copy of any record, list or mapping, with its text redacted."""
        return value if self._pattern is None else self._clean(value)

    def _clean(self, value: Any) -> Any:
        if type(value) is str:
            return self.text(value)
        if isinstance(value, Screen) and (pieces := pieces_on(value, self.known)):
            elements = [
                e.but(value=pieces[e.ref].marker) if e.value and e.ref in pieces else e
                for e in value.elements
            ]
            value = value.but(elements=elements)
        if isinstance(value, BaseModel):
            changes = {
                name: self._clean(item)
                for name, item in value.__dict__.items()
                if item and name not in _STRUCTURE and (name, item) not in _ENUMERATED
            }
            return value.model_copy(update=changes)
        if isinstance(value, dict):
            return {self._clean(key): self._clean(item) for key, item in value.items()}
        if type(value) in (list, tuple):
            return type(value)(map(self._clean, value))
        return value
