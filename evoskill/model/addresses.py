"""Credentials in addresses, wherever a text has one."""

import re
from collections.abc import Iterator
from hashlib import sha256
from typing import Any, TypeVar
from urllib.parse import unquote

from pydantic import BaseModel

from evoskill.model.redaction import marker
from evoskill.model.requests.names import TOKEN_NAME, is_plain_word, spaced

T = TypeVar("T")
_SHORTEST = 8
_MAX_NESTING = 3
_USER = re.compile(r"://([^\s/?#@:\"<>]*)(?::([^\s/?#\"<>]+))?@")
_ARGUMENT = re.compile(r"[?&;#]([\w.%\[\]-]{1,60})=(?=([^\s&#\"<>\\]*[^\s&#\"<>\\'.,;)]))")
_PASSWORD = re.compile(r"(?:.* )?(?:pass(?:word|wd|phrase|code)|pwd|pw|otp)|pass")
_PROOF = re.compile(r"(?:.* )?(?:sig|auth|hmac|bearer|assertion|saml response|(?:php)?sessid)")
# These name a record as often as they open a door.
_EITHER = re.compile(r"(?:.* )?(?:(?:access|auth|app)?key|(?:auth)?code|ticket|sid|session|hash)")
_WORD = r"(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15})*|[A-Z]{1,15}|[^\W\da-zA-Z_]+)"
_PART_OF_NAME = re.compile(rf"{_WORD}|[A-Za-z]{{0,8}}\d{{1,14}}[A-Za-z]?|")


def _is_record_name(value: str, said: str) -> bool:
    """It reads like "PROJ-4" or "spring-sale", or `said` has it outside of an address."""
    if all(map(_PART_OF_NAME.fullmatch, re.split(r"[-_./:+, ]", value))):
        return True
    return re.search(rf"(?<![\w=]){re.escape(value)}(?!\w)", said) is not None


def _is_credential(name: str, written: str, said: str, depth: int) -> bool:
    words, value = spaced(unquote(name)), unquote(written)
    if "⟦" in written or written.startswith(("{", "${")):  # a marker, or a template's slot
        return False
    if _PASSWORD.fullmatch(words):
        return value not in ("0", "1", "true", "false")
    if len(value) < _SHORTEST:
        return False
    if TOKEN_NAME.search(name) or "password" in words:
        return True
    if _PROOF.fullmatch(words):
        return not (value.isalpha() and is_plain_word(value))
    if _EITHER.fullmatch(words) and not _is_record_name(value, said):
        return True
    is_nested = value != written and depth < _MAX_NESTING  # such as where to go after a log-in
    return is_nested and any(_spans(value, said, depth + 1))


def _spans(text: str, said: str, depth: int = 0) -> Iterator[tuple[int, int]]:
    for user in _USER.finditer(text) if "@" in text else ():
        if user[2] and "⟦" not in user[2]:
            yield user.span(2)
        elif len(user[1]) >= 2 * _SHORTEST and not _is_record_name(user[1], said):
            yield user.span(1)
    for argument in _ARGUMENT.finditer(text) if "=" in text else ():
        if _is_credential(argument[1], argument[2], said, depth):
            yield argument.span(2)


def credentials_in(text: str, said: str = "") -> set[str]:
    """As the text spells them. `said` is what a task or a page says, which may name records."""
    return {text[start:end] for start, end in _spans(text, said)}


def masked(text: str, said: str = "") -> str:
    pieces, done = [], 0
    for start, end in sorted(_spans(text, said)):
        if start >= done:
            pieces += [text[done:start], marker("token")]
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text


def told_apart(text: str) -> str:
    """Masked, and still unequal to a text that differs only in the masked part."""
    clean = masked(text)
    return text if clean == text else f"{clean} #{sha256(text.encode()).hexdigest()[:8]}"


def with_masked_addresses(record: T, said: str = "") -> T:
    """Any record, list or mapping. What has no credential in it is not copied."""

    def walk(value: Any) -> Any:
        if type(value) is str:
            return masked(value, said) if "=" in value or "@" in value else value
        if isinstance(value, BaseModel):
            changes = {
                name: new
                for name, item in value.__dict__.items()
                if item and ("=" in item or "@" in item if type(item) is str else item is not True)
                if (new := walk(item)) is not item
            }
            return value.model_copy(update=changes) if changes else value
        if isinstance(value, dict):
            copied = {walk(key): walk(item) for key, item in value.items()}
            return value if copied == value else copied
        if type(value) in (list, tuple):
            items = type(value)(map(walk, value))
            return value if items == value else items
        return value

    result: T = walk(record)
    return result
