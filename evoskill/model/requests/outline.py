"""The parts of an accepted reply that tell of the call, as opposed to the records in it."""

import re
from collections import Counter

from evoskill.model import template
from evoskill.model.requests import vocabulary
from evoskill.model.requests.body import Fields, last_name
from evoskill.model.requests.names import TOKEN_NAME, is_identifier, spaced
from evoskill.model.requests.result import ERROR_NAME, MESSAGE_NAMES, SUCCESS_FLAG, errors_in
from evoskill.model.template import Values
from evoskill.model.text import is_telling, words

ANY_ITEM = "*"
"""Stands for the index of a list in the paths of a `ReplyShape`."""
EMPTY = ("", "null", "0", "[]", "{}")
_INDEX = re.compile(r"(?<![^.])\d+(?![^.])")
_ID_NAME = re.compile(r"_?id|I[dD]|uuid|pk|key|.*(?:_id|[a-z]Id)")
_CALL_ID = re.compile(r"(?:request|trace|correlation|job|task|mutation)_?id$", re.I)
_ENVELOPE_KEYS = frozenset({"jsonrpc", "result", "payload", "body", "ack", "data"})
_DISCRIMINATOR = re.compile(
    r"(?:(?:status|result|ret|err(?:or)?)_?)?code|status|state|result|outcome|type|kind|errno|ret"
    r"|__typename",
    re.I,
)
_SMALL_OBJECT, _LARGE_OBJECT = 4, 8  # fields: a verdict has few beside it, and a record many
_STEM = 4  # letters that "approve" and "approved" must share


def general_path(name: str) -> str:
    return _INDEX.sub(ANY_ITEM, name)


def error_path(name: str) -> str:
    """The path of the error that a field belongs to."""
    parts = general_path(name).split(".")
    end = next(i for i, part in enumerate(parts) if ERROR_NAME.fullmatch(part))
    return ".".join(parts[: end + 1])


class Records:
    """Which objects of a reply are records: those with an id, or with many fields."""

    def __init__(self, fields: Fields) -> None:
        self._names: dict[str, set[str]] = {}
        for name in fields:
            parts = name.split(".")
            for depth, part in enumerate(parts):
                self._names.setdefault(".".join(parts[:depth]), set()).add(part)
        self._known: dict[str, bool] = {}

    def is_record(self, path: str) -> bool:
        if path not in self._known:
            names = {name for name in self._names.get(path, ()) if not name.isdigit()}
            has_id = any(_ID_NAME.fullmatch(n) and not _CALL_ID.search(n) for n in names)
            is_envelope = not names.isdisjoint(_ENVELOPE_KEYS) and len(names) <= _LARGE_OBJECT
            self._known[path] = (has_id or len(names) > _LARGE_OBJECT) and not is_envelope
        return self._known[path]

    def depth(self, parts: list[str]) -> int | None:
        """How many of the parts lead to the outermost record that holds the field."""
        return next((n for n in range(len(parts)) if self.is_record(".".join(parts[:n]))), None)

    def is_list(self, path: str) -> bool:
        """Whether it lists data. A batch's answers, or the one item of a whole reply, are none."""
        own = self._names.get(path, set())
        is_batch = path in ("", "responses") and (
            len(own) == 1
            or all(
                not _ENVELOPE_KEYS.isdisjoint(self._names.get(f"{path}.{n}".lstrip("."), ()))
                for n in own
            )
        )
        return not is_batch


class Outline:
    """What must stay as it is. `sent` are the request's arguments, `asked` the task's words."""

    def __init__(self, fields: Fields, values: Values, sent: Fields, asked: str) -> None:
        self._fields, self._values, self._records = fields, values, Records(fields)
        self._sent = set(sent.values())
        self._sent_as = {(last_name(name), value) for name, value in sent.items()}
        self._stems = {word[:_STEM] for word in words(asked) if len(word) >= _STEM}
        self._sizes = Counter(name.rpartition(".")[0] for name in fields)
        self._says_yes = any(
            SUCCESS_FLAG.fullmatch(last_name(name)) and value in ("true", "1")
            for name, value in fields.items()
        )
        self._keys: set[str] = set()
        self._verdicts: dict[str, set[str]] = {}
        self.counts: list[str] = []
        self.empties: list[str] = []
        self.echoes: dict[str, str] = {}
        self.errors: set[str] = set()
        for name, value in fields.items():
            self._add(name, value)

    @property
    def keys(self) -> list[str]:
        return sorted(self._keys, key=lambda key: (key.count("."), key))

    @property
    def verdicts(self) -> dict[str, str]:
        return {path: min(seen) for path, seen in self._verdicts.items() if len(seen) == 1}

    def _add(self, name: str, value: str) -> None:
        parts, path = name.split("."), general_path(name)
        if errors_in({name: value}):
            self.errors.add(error_path(name))
            return
        depth = self._records.depth(parts)
        indexes = (n for n, part in enumerate(parts) if part.isdigit())
        listed = any(self._records.is_list(".".join(parts[:n])) for n in indexes)
        if parts[0] and not parts[0].isdigit():
            self._keys.add(parts[0])
        is_keyed = any(char.isdigit() for char in path)  # the path holds a record's key
        if TOKEN_NAME.search(name) or "⟦" in value or is_keyed:
            return
        # The way to a record must be there. What is in it depends on the record.
        if not listed and (way := path.split(".")[: -1 if depth is None else depth]):
            self._keys.add(".".join(way))
        general = template.generalise(value, self._values, respelled=False)
        is_echo = (last_name(name), value) in self._sent_as or (
            is_telling(value) and value in self._sent
        )
        if template.names(general) and is_echo:
            if len(template.parse(general)) == 1 and not listed:
                self.echoes[path] = general
        elif self._is_verdict(parts, value, depth, listed):
            self._verdicts.setdefault(path, set()).add(value)
        elif depth is None and not listed and not _ID_NAME.fullmatch(parts[-1]):
            self._add_amount(path, value)

    def _add_amount(self, path: str, value: str) -> None:
        """Beside a flag of success, only what is named for failures must stay empty."""
        name = spaced(last_name(path))
        is_bad = vocabulary.FAILURES.search(name)
        if value in EMPTY and (is_bad or not self._says_yes):
            self.empties.append(path)
        elif re.fullmatch(r"[1-9]\d*", value) and not is_bad:
            is_done = vocabulary.DONE.search(name) or name[:_STEM] in self._stems
            self.counts += [path] * bool(is_done or not self._says_yes)

    def _is_verdict(self, parts: list[str], value: str, depth: int | None, listed: bool) -> bool:
        name, is_flag = last_name(".".join(parts)), value in ("true", "false")
        is_word, is_code = is_identifier(value), re.fullmatch(r"-?\d{1,6}", value) is not None
        direct = depth is None or depth == len(parts) - 1
        if SUCCESS_FLAG.fullmatch(name) and direct:
            return is_flag or is_code
        if depth is not None:
            return direct and not listed and self._is_goal(name, value)
        if _DISCRIMINATOR.fullmatch(name):
            # `result: 41` is the id of what was made. `code: 20000` comes with a message.
            is_made = name.lower() in ("result", "code") and is_code and value not in ("0", "200")
            has_words = any(key in self._fields for key in MESSAGE_NAMES)
            if is_made and not (has_words and name.lower() == "code"):
                return False
            shallow = not listed or sum(part.isdigit() for part in parts) == 1
            return (is_flag or is_word or is_code or not value.isascii()) and shallow
        if listed or name in MESSAGE_NAMES[:-1] or (value in self._sent and not is_flag):
            return False
        if self._is_goal(name, value):
            return True
        small = self._sizes[".".join(parts[:-1])] <= _SMALL_OBJECT
        return small and (is_flag or (is_word and "/" not in value and not self._says_yes))

    def _is_goal(self, name: str, value: str) -> bool:
        """Whether a record's field says that what the task asked for is done."""

        def is_asked(text: str) -> bool:
            said = spaced(text)
            return bool(vocabulary.DONE.fullmatch(said)) or said[:_STEM] in self._stems

        if value in ("true", "false"):
            return is_asked(re.sub("^is_?", "", name))
        is_good = (is_identifier(value) and is_asked(value)) or re.fullmatch(r"20\d", value)
        return name == "__typename" or bool(is_good and _DISCRIMINATOR.fullmatch(name))
