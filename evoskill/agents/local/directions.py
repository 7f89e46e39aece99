"""Reading a task's plain-language steps."""

import re
from dataclasses import dataclass
from typing import Literal

from evoskill.errors import InputError
from evoskill.model.redaction import marker
from evoskill.model.task import Task
from evoskill.model.text import QUOTED, plain, quote

Verb = Literal[
    "click", "fill", "select", "tick", "untick", "hover", "press", "scroll", "navigate", "back",
    "accept", "dismiss",
]  # fmt: skip

# Quoted text is set aside as a token while a sentence is read, so that no value is read as grammar.
_TOKEN = re.compile("\0(\\d+)\0")
_KEYS = {
    "enter": "Enter", "return": "Enter", "tab": "Tab", "escape": "Escape", "esc": "Escape",
    "space": "Space", "backspace": "Backspace", "up": "ArrowUp", "down": "ArrowDown",
    "left": "ArrowLeft", "right": "ArrowRight", "page up": "PageUp", "page down": "PageDown",
    "ctrl": "Control", "control": "Control", "shift": "Shift", "alt": "Alt", "cmd": "Meta",
}  # fmt: skip
_KEY = "|".join(_KEYS)
_QUESTION = r"(?: the (?:confirmation|dialog|prompt|alert|question)(?: dialog)?| it)"
_GRAMMAR: tuple[tuple[Verb, str], ...] = (
    ("accept", rf"accept{_QUESTION}|confirm{_QUESTION}?"),
    ("dismiss", rf"(?:dismiss|decline|cancel){_QUESTION}"),
    ("back", r"go back"),
    ("scroll", r"scroll(?: (?:to the )?(?P<value>up|down|top|bottom)(?: of the page)?)?"),
    ("navigate", r"(?:go to|open|visit) (?P<value>https?://\S+)"),
    ("press", rf"(?:press|hit) (?:the )?(?P<value>(?:{_KEY})(?:\+\w+)*)(?: (?:arrow )?key)?"),
    ("fill", r"(?:type|enter|write|put) (?P<value>.+?) (?:into|in|as) (?P<target>.+)"),
    ("fill", r"fill (?:in )?(?P<target>.+?) with (?P<value>.+)"),
    ("fill", r"clear (?P<target>.+)"),
    ("select", r"(?:choose|select|pick) (?P<value>.+?) (?:in|from|as) (?!the row )(?P<target>.+)"),
    ("untick", r"(?:untick|uncheck) (?P<target>.+)"),
    ("tick", r"(?:tick|check) (?P<target>.+)"),
    ("hover", r"hover (?:over |on )?(?P<target>.+)"),
    ("click", r"(?:click on|click|open|go to|switch to|follow|press|choose|select) (?P<target>.+)"),
)  # fmt: skip
_VERBS = (
    "click|open|go|switch|follow|type|enter|write|put|fill|clear|choose|select|pick|tick|untick"
    "|check|uncheck|press|hit|hover|scroll|accept|confirm|dismiss"
)
_BREAK = re.compile(
    rf"\n|[.;](?:\s+|\Z)|,? (?:and )?then |(?:,? and |, )(?=(?:{_VERBS}) )", re.IGNORECASE
)
_ORDINAL = re.compile(r"\A(?:\d+[.)]?(?: |\Z)|[-*] |(?:first|then|next|finally|now),? )+", re.I)
_ROW = re.compile(r"(?:\A| (?:in|on) )the row (?:of|for|with) (.+)", re.I)
_PLACE = re.compile(r" (?:in|on|from) the (dialog|pop-?up|menu|sidebar|navigation)\Z", re.I)
_NEAR = re.compile(r" (?:beside|next to|near) (.+)", re.I)
_NOUN = re.compile(
    r"(?:\A| )(button|link|tab|menu|heading|checkbox|box|field|option|dropdown|icon)\Z", re.I
)


@dataclass(frozen=True)
class Phrase:
    """How a step speaks of its target."""

    intent: str = ""
    label: str = ""
    noun: str = ""
    """What it calls the control: "button", "tab" and so on."""
    row: str = ""
    place: str = ""
    near: str = ""


@dataclass(frozen=True)
class Direction:
    said: str
    verb: Verb
    value: str = ""
    target: Phrase = Phrase()


def directions_of(task: Task) -> list[Direction]:
    """Raises InputError for a step that it cannot read."""
    reader = _Reader(task)
    sentences = [reader.mask(step) for step in task.steps] or _BREAK.split(reader.mask(task.text))
    bare = (_ORDINAL.sub("", " ".join(s.split())).removesuffix(".") for s in sentences)
    return [reader.read(sentence) for sentence in bare if sentence]


class _Reader:
    def __init__(self, task: Task) -> None:
        self._named = {plain(name): value for name, value in task.values.items()}
        self._named |= {plain(name): marker(name) for name in task.secrets}
        # A known value is taken whole, even if it holds quotation marks itself.
        known = sorted(
            {*task.values.values(), *task._secret_texts.values(), ""}, key=len, reverse=True
        )
        self._quoted = re.compile(f'"(?:{"|".join(map(re.escape, known))})"|{QUOTED.pattern}')
        self._literals: list[str] = []

    def mask(self, text: str) -> str:
        def set_aside(match: re.Match[str]) -> str:
            self._literals.append(match[0][1:-1])
            return f"\0{len(self._literals) - 1}\0"

        return self._quoted.sub(set_aside, text.replace("\0", ""))

    def _unmask(self, text: str, mark: str = "") -> str:
        return _TOKEN.sub(lambda token: mark + self._literals[int(token[1])] + mark, text)

    def read(self, sentence: str) -> Direction:
        said = self._unmask(sentence, '"')
        for verb, pattern in _GRAMMAR:
            if match := re.fullmatch(pattern, sentence, re.IGNORECASE):
                parts = match.groupdict("")
                value = self._value(verb, parts.get("value", ""))
                return Direction(said, verb, value, self._phrase(parts.get("target", "")))
        raise InputError(
            f"The local agent cannot follow {quote(said)}. Give it steps such as "
            """'Click Save' and 'Type "Ada" into Name'."""
        )

    def _value(self, verb: Verb, text: str) -> str:
        if verb == "press":
            return "+".join(_KEYS.get(key, key) for key in text.lower().split("+"))
        if text.lower().startswith("the ") and plain(text[4:]) in self._named:
            return self._named[plain(text[4:])]
        return self._unmask(text)

    def _phrase(self, text: str) -> Phrase:
        text, row = _cut(_ROW, text)
        text, place = _cut(_PLACE, text)
        text, near = _cut(_NEAR, text)
        label, noun = text, ""
        if text.lower().startswith("the "):  # without the article, "New tab" is all label
            label, noun = _cut(_NOUN, text[4:])
        intent, label, row = self._unmask(label or text), self._unmask(label), self._unmask(row)
        if row and row != intent:
            intent = f'{intent} in the row of "{row}"' if intent else row
        return Phrase(intent, label, noun.lower(), row, place.lower(), self._unmask(near))


def _cut(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    match = pattern.search(text)
    return (text[: match.start()], match[1]) if match else (text, "")
