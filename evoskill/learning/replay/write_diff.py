"""Comparing the writes of a replay with the recorded ones."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from evoskill.model import template
from evoskill.model.redaction import MARKER
from evoskill.model.requests.encodings import carries
from evoskill.model.requests.identity import may_be_counter, without_counters
from evoskill.model.skill import Skill
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.model.urls import path_fits, path_of, path_pattern
from evoskill.model.write import Write

_VOLATILE = re.compile(
    r"\d{10,}|\d\d:\d\d:\d\d|[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{20,}|removed-token|0\.\d{8}", re.I
)
_CHANCE_LENGTH = 4  # characters, below which a value may turn up in a field by chance
_MARKUP_LENGTH, _MARKUP_SIMILARITY = 60, 85  # an editor's markup holds ids of its own


def commits_of(run: Run, skill: Skill) -> list[Write]:
    """What a replay of the skill sent, without its incidental writes."""
    return [w for w in run.writes if w.sign == "commit" or not w.is_among(skill.incidental)]


def write_diff(
    expected: Sequence[Write], sent: Sequence[Write], old: dict[str, str], new: dict[str, str], *,
    same_inputs: bool = False,
) -> str | None:  # fmt: skip
    """How the writes of a replay differ from the recorded ones, given the new values.

    With `same_inputs` the replay used the recorded controls, so a number that differs is a counter.
    """
    if len(sent) != len(expected):
        return f"It sent {len(sent)} writes where the recording has {len(expected)}."
    changed = {name: value for name, value in old.items() if new[name] != value}
    for wanted, write in zip(expected, sent, strict=True):
        if wanted.method != write.method or not path_fits(
            path_pattern(wanted.url, old), write.url, new
        ):
            return f"It sent {write} where the recording has {wanted}."
        if wanted.operation != write.operation and (wanted.headers or not write.headers):
            return f"It sent {write} where the recording has {wanted}."
        recorded, replayed = (without_counters(w.arguments) for w in (wanted, write))
        for name in sorted(recorded.keys() | replayed.keys()):
            # A field's name may hold the record's key.
            own = (
                name if name in replayed else template.show(template.generalise(name, changed), new)
            )
            if changed and name not in recorded:
                continue
            then, now = recorded.get(name, ""), replayed.get(own, "")
            general = template.generalise(then, changed)
            if changed and not template.names(general):
                continue  # it may be derived from a value; the same values have shown it right
            if template.names(general) and then == now and len(then) < _CHANCE_LENGTH:
                continue
            # Beside the right entries, even an id may be that of the page's own component.
            judged = "" if write.entry_key else name
            is_counter = may_be_counter(judged, then) and may_be_counter(judged, now)
            if same_inputs and is_counter and not template.names(template.generalise(then, old)):
                continue
            should = template.render(general, new)
            fresh = (_VOLATILE.search(then) and _VOLATILE.search(now)) or "removed-token" in now
            markup = (
                len(should) > _MARKUP_LENGTH
                and should[0] in "{[<"
                and fuzz.ratio(should, now) > _MARKUP_SIMILARITY
            )
            if (
                should.split() != now.split()
                and not fresh
                and not markup
                and not carries(general, now, new, "markup" if "<" in then else "")
                and not MARKER.search(then)
            ):
                return f"{write} carried {name} = {quote(now)}, where {quote(should)} was expected."
    return None


def inexact_write(expected: Sequence[Write], sent: Sequence[Write]) -> str | None:
    """A difference that `write_diff` lets pass as a counter or a nonce, and may be a record."""
    for wanted, write in zip(expected, sent, strict=False):
        recorded, replayed = ({"its path": path_of(w.url)} | w.arguments for w in (wanted, write))
        for name in sorted(recorded.keys() | replayed.keys()):
            then, now = recorded.get(name, ""), replayed.get(name, "")
            is_hidden = MARKER.search(then) or "removed-token" in then + now
            if then.split() != now.split() and not is_hidden:
                return f"{write} had {quote(now)} for {name}, and the recorded one {quote(then)}."
    return None
