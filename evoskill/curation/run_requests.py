"""A run's requests, for a person: first what it wrote, and its lookups folded away."""

import glob
from collections import Counter
from dataclasses import dataclass
from typing import get_args

from evoskill.curation.display import count, tally
from evoskill.curation.field_names import is_context, short_names
from evoskill.model.requests.body import NOTHING
from evoskill.model.requests.encodings import Encoding, is_encoded, text_of
from evoskill.model.text import is_telling, mentions, quote
from evoskill.model.trajectory import Run, Step
from evoskill.model.urls import is_id, path_of
from evoskill.model.write import Write
from evoskill.runtime.writes.roles import is_named_as_change

_OTHERS_SHOWN = 8
_VALUE_LENGTH = 60
_SIGNS = {
    "setting": "the setting `reads` names it",
    "protocol": "its protocol says that it only reads",
    "outside": "it was sent outside the task, as in logging in",
    "learned": "the skill knows it as a lookup",
    "name": "its name says that it reads",
    "beacon": "the page does not wait for its reply",
    "load": "the page also sends it on loading",
}
_NOTES = {"cents": "{} in cents", "day": "the day {}", "midnight": "the day {}"}


@dataclass(frozen=True)
class Field:
    name: str
    value: str
    note: str = ""
    """What was entered, where the value does not show it."""

    def __str__(self) -> str:
        said = f"{self.name} = {quote(self.value, _VALUE_LENGTH)}"
        return f"{said} ({self.note})" if self.note else said


@dataclass(frozen=True)
class Commit:
    """A request that is no lookup, with the fields that tell what it wrote."""

    step: Step
    write: Write
    entered: list[Field]
    """Those that carry the task's values, or what was entered."""
    others: list[Field]
    """The first few that hold something and are no context."""
    folded: str
    """A count of the rest, in words."""

    @property
    def number(self) -> int:
        return self.step.index + 1

    @property
    def control(self) -> str:
        return str(self.step)


def commits(run: Run) -> list[Commit]:
    """Also those that were blocked. A request that may be an unrecognised lookup comes last."""
    shared = {pair for _, write in lookups(run) for pair in write.arguments.items()}
    found = [
        _commit(run, step, write, shared)
        for step in run.steps
        for write in step.writes
        if not write.background
    ]
    sure = [c for c in found if c.write.outcome != "accepted" or is_named_as_change(c.write)]
    # A task ends with its commit, and searches on the way carry its values too.
    ids = {commit.write.id for commit in sure}
    doubtful = [commit for commit in reversed(found) if commit.write.id not in ids]
    return sure + sorted(doubtful, key=lambda commit: not commit.entered)


def _commit(run: Run, step: Step, write: Write, shared: set[tuple[str, str]]) -> Commit:
    """`shared` are the arguments of the run's lookups. One that is nested there too is context."""
    entries, arguments = _Entries(run, step, write), write.arguments
    notes = {name: entries.note(name, value) for name, value in arguments.items()}
    entered = [name for name, note in notes.items() if note is not None]
    rest = [name for name in arguments if notes[name] is None]
    own = [
        n
        for n in rest
        if not is_context(n) and not (n.count(".") > 2 and (n, arguments[n]) in shared)
    ]
    others = [name for name in own if arguments[name] not in ("", "null", "[]", "{}")][
        :_OTHERS_SHOWN
    ]
    envelope = write.data.keys() - write.decoded.arguments.keys()
    more, context = len(own) - len(others), len(rest) - len(own) + len(envelope)
    counts = [count(more, "more field")] if more else []
    counts += [f"{count(context, 'field')} of envelope and context"] if context else []
    names = short_names([*entered, *others])
    return Commit(
        step,
        write,
        [Field(names[name], arguments[name], notes[name] or "") for name in entered],
        [Field(names[name], arguments[name]) for name in others],
        "and " + ", and ".join(counts) if counts else "",
    )


class _Entries:
    """The task's values, and what was typed or chosen up to a step."""

    def __init__(self, run: Run, last: Step, write: Write) -> None:
        steps = [step for step in run.steps[: last.index + 1] if step.target]
        typed = (
            s.value or s.action.text for s in steps if s.action.kind != "read" and s.checked is None
        )
        self._texts = [text for text in (*run.task.to_task().values.values(), *typed) if text]
        sent = Counter(v for name, v in write.arguments.items() if not is_context(name))
        self._options = {
            code: name
            for step in steps
            if step.target
            for name, code in zip(
                step.target.options or [step.target.title], step.target.codes, strict=False
            )
            if not step.target.options or name in (step.value, step.action.text)
            if sent[code] == 1  # of several fields with that code, any may be the choice
        }

    def note(self, name: str, sent: str) -> str | None:
        """How the field carries an entry, which is "" if plainly. None if it carries none."""
        if not sent or (is_context(name) and not is_telling(sent)):
            return None
        if sent in self._texts:
            return ""
        if is_context(name):
            return None
        if sent in self._options:
            return f"the option for {quote(self._options[sent])}"
        bare = text_of(sent)
        telling = list(filter(is_telling, self._texts))
        if any(mentions(bare, text) for text in telling):
            return ""
        encodings = [e for e in get_args(Encoding) if e != "off" and sent not in NOTHING]
        found = ((e, text) for e in encodings for text in telling if is_encoded(text, sent, e))
        return next((_NOTES.get(e, "").format(quote(text)) for e, text in found), None)


def lookups(run: Run) -> list[tuple[int, Write]]:
    """Each with the number of its step."""
    return [(s.index + 1, write) for s in run.steps for write in s.writes if write.background]


def name_of(write: Write) -> str:
    """Its most telling name, or else its method and path."""
    names = dict.fromkeys(own[-1] for own in write.call_names if own)
    return " + ".join(names) or f"{write.method} {path_of(write.url)}"


def lookups_line(run: Run) -> str:
    """How many there were, and their names. Empty if there was none."""
    return tally(Counter(name_of(write) for _, write in lookups(run)))


def patterns(write: Write) -> list[str]:
    """What names each of its calls in the settings `reads` and `writes`."""
    segments = path_of(write.url).split("/")
    path = "/".join("*" if is_id(s) or " " in s or "?" in s else glob.escape(s) for s in segments)
    names = (glob.escape(own[-1]) if own else "" for own in write.call_names)
    return list(dict.fromkeys(f"{write.method} {path} {name}".strip() for name in names))


def why_lookup(write: Write) -> str:
    return _SIGNS.get(write.sign, "")


def own_fields(write: Write) -> dict[str, str]:
    """All of its fields but the context, which `context_of` gives once for the run."""
    return {name: value for name, value in write.data.items() if not is_context(name)}


def context_of(run: Run) -> list[tuple[str, str]]:
    """Each distinct field of context in the run's requests, with its value."""
    sent = (pair for step in run.steps for write in step.writes for pair in write.data.items())
    return list(dict.fromkeys(pair for pair in sent if is_context(pair[0])))
