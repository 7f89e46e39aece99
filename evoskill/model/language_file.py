"""A user's own words: a language file, or the setting `words`."""

import re
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, create_model

from evoskill.errors import InputError
from evoskill.language import lexicon, phrases, shipped
from evoskill.model.base import Data
from evoskill.model.documents import read_document
from evoskill.model.text import quote

MAX_ENTRIES, MAX_LENGTH = 2000, 300


def keys() -> list[str]:
    return sorted({key for words in shipped.files().values() for key in words})


def checked_entries(listed: str | list[str]) -> str | list[str]:
    entries = phrases.entries(listed)
    if len(entries) > MAX_ENTRIES or any(len(entry) > MAX_LENGTH for entry in entries):
        raise ValueError(
            f"a meaning has at most {MAX_ENTRIES:,} entries of {MAX_LENGTH} characters"
        )
    for entry in entries:
        try:
            matches_all = re.compile(f"(?:{phrases.parse(entry).pattern})").fullmatch("")
        except re.error as error:
            raise ValueError(f"{quote(entry)} cannot be read: {error.msg}") from None
        if matches_all:
            raise ValueError(f"{quote(entry)} has no word, and would match any text")
    return listed


def checked_words(words: dict[str, list[str]]) -> dict[str, list[str]]:
    for key, listed in words.items():
        if key not in keys():
            close = get_close_matches(key, keys(), 1)
            raise ValueError(f"{key!r} is no meaning" + (f"; is it {close[0]!r}?" if close else ""))
        checked_entries(listed)
    return words


@cache
def _model() -> type[BaseModel]:
    entries = Annotated[str | list[str], AfterValidator(checked_entries)]
    fields: dict[str, Any] = dict.fromkeys(keys(), (entries, ""))
    return create_model("LanguageFile", __base__=Data, language=(str, Field("")), **fields)


def read_language(path: Path) -> tuple[str, lexicon.Words]:
    """The language's code and its words. Raises InputError, which names the line and the cause."""
    words = read_document(path, _model()).model_dump(exclude_defaults=True)
    if not (code := lexicon.code_of(words.pop("language", path.stem))):
        raise InputError(
            f"{path} does not say which language it is: add a line such as `language: da`"
        )
    return code, words
