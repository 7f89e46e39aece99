"""What the names in a request say of it. Words are the weakest sign of what a request does."""

import re

from evoskill.language import wording
from evoskill.model.requests import vocabulary
from evoskill.model.requests.body import Fields, last_name
from evoskill.model.urls import is_id

TOKEN_NAME = re.compile(
    r"csrf|xsrf|token|nonce|authenticity|session_?id|signature|api[_-]?key|secret|authorization"
    r"|viewstate|eventvalidation|jwt|credential",
    re.I,
)
_SELECTOR = re.compile(
    r"_?(?:action|op|operation(?:name)?|method|verb|cmd|command|fn|func(?:tion)?|proc(?:edure)?"
    r"|intent)",
    re.I,
)
_IDENTIFIER = re.compile(r"[A-Za-z_/][A-Za-z_.:/-]{0,60}\d?")
COUNTER_NAME = re.compile(
    r"\?(?:[a-z_]|ts|rnd|rand)|(?:.*[.>?])?(?:seq(?:uence)?|counter|[rt]id|req(?:uest)?_?(?:no|num))",
    re.I,
)
"""A field whose number may count requests."""
_SELECTOR_DEPTH = 3  # deeper down, `method` is a property of some record


def is_identifier(value: str) -> bool:
    """Whether it reads like a name in a program, as opposed to data."""
    return _IDENTIFIER.fullmatch(value) is not None and value not in ("true", "false", "null")


def is_plain_word(value: str) -> bool:
    """Whether it is a word such as "saved", and too simple to be a token."""
    return re.fullmatch("[a-z][a-z_-]{1,15}", value) is not None


def is_shallow(name: str) -> bool:
    """Whether the field is near the top of its request, and in no list but a batch's."""
    parts = [part for part in re.split("[.>]", name) if part]
    named = [part for part in parts if not part.isdigit()]
    return len(named) <= _SELECTOR_DEPTH and all(p == "0" for p in parts[1:] if p.isdigit())


def selectors(arguments: Fields) -> dict[str, str]:
    """The arguments that choose what is done, such as `action=save`."""
    return {
        name: value
        for name, value in arguments.items()
        if _SELECTOR.fullmatch(last_name(name)) and is_shallow(name) and len(value) < 80
    }


def spaced(name: str) -> str:
    """A name from a program as words: "saveOrder_line" is "save order line"."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\dA-Za-z_]+", name)).lower()


def says_change(text: str) -> bool:
    """Whether a label, or the name of an operation, has a word for changing something."""
    return wording.ANY_CHANGE.search(spaced(text) if text.isascii() else text) is not None


def operation_says_read(name: str, *, surely: bool = False) -> bool:
    """True for `order.list` and `getOrder`, false for `getOrCreate` and `archiveList`.

    `listOrders` and `loadTruck` do not `surely` say so.
    """
    verb = spaced(re.split(r"[./:$]", name.strip("/"))[-1])
    if surely and vocabulary.AMBIGUOUS_OPERATION.match(verb):
        return False
    starts = vocabulary.READ_OPERATION.match(verb)
    if not starts and not verb.endswith(" get"):
        return False
    # What follows the verb is its object, as in "get order", unless a second verb is joined on.
    rest = verb[starts.end() :] if starts else verb
    return not (vocabulary.JOINED_VERB.search(rest) or (not starts and says_change(rest)))


def path_says_read(path: str, *, surely: bool = False) -> bool:
    """True for `/orders/search` and `/api/getOrders`. `/lists` and `/list` may create one."""
    last = path.rstrip("/").rpartition("/")[2]
    if is_id(last):
        return False
    name = re.sub(r"\.(?:json|php|aspx?|do|action)$", "", last)
    is_phrase = len(spaced(name).split()) > 1
    return bool(vocabulary.READ_PATH.fullmatch(spaced(name))) or (
        is_phrase and all(operation_says_read(part, surely=surely) for part in name.split(","))
    )


def names_secret(field: str) -> bool:
    return bool(TOKEN_NAME.search(field) or wording.SECRET_NAME.search(field))
