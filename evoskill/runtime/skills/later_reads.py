"""Whether the application, asked again after a write, gave back what was entered."""

from collections.abc import Iterable, Iterator
from urllib.parse import unquote_plus

from evoskill.model import template
from evoskill.model.requests.decode import reply_fields
from evoskill.model.requests.encodings import carries, text_of
from evoskill.model.screen import MESSAGE_ROLES, Screen
from evoskill.model.text import is_telling, mentions
from evoskill.model.write import Write, WriteSpec
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.session import Session


class LaterReads:
    """What has come from the server since the run's latest write was answered."""

    def __init__(self, session: Session, bound: BoundSkill) -> None:
        self._session, self._skill, self._values = session, bound.skill, bound.values

    @property
    def any_came(self) -> bool:
        """Whether the page has had data since, and so may show more than what it was typed."""
        session = self._session
        return bool(self._lookups() or session.surface.reads_since(session.written_at))

    def show(self, spec: WriteSpec) -> bool:
        """Whether one reply has all that the commit entered."""
        entries = self._entries(spec)
        return bool(entries) and any(
            all(any(self._is(entry, text) for text in texts) for entry in entries)
            for texts in self._replies(entries)
        )

    def shown_on(self, screen: Screen, spec: WriteSpec) -> bool:
        """Whether the screen has all that the commit entered, as text and outside any notice."""
        texts = [e for e in screen.shown if not e.input and e.role not in MESSAGE_ROLES]
        entries = self._entries(spec)
        return bool(entries) and all(
            any(
                self._is(entry, e.name)
                or (e.role == "heading" and mentions(e.name, self._text(entry)))
                for e in texts
            )
            for entry in entries
        )

    def _entries(self, spec: WriteSpec) -> list[str]:
        """The slots of what was typed into the commit, unless the page had shown it all before."""
        typed = {n for s in self._skill.steps if s.kind == "fill" for n in template.names(s.value)}
        sent = {name for text in spec.fields.values() for name in template.names(text)}
        names = sorted(n for n in typed & sent if is_telling(self._values.get(n, "")))
        slots = [template.slot(name) for name in names]
        steps = self._session.recorder.steps
        last = max((step.index for step in steps if step.sent), default=-1)
        before = [e.name for step in steps[: last + 1] for e in step.screen.shown if not e.input]
        is_new = any(not any(self._is(slot, text) for text in before) for slot in slots)
        return slots if is_new else []

    def _replies(self, entries: list[str]) -> Iterator[Iterable[str]]:
        """The texts of each reply. One to a request that itself has an entry may only echo it."""
        session, typed = self._session, [self._text(entry) for entry in entries]
        for lookup in self._lookups():
            asked = " ".join(lookup.fields.values())
            if lookup.reply and lookup.reply.fields and not any(text in asked for text in typed):
                yield lookup.reply.fields.values()
        for url, body in session.surface.reads_since(session.written_at):
            fields = reply_fields("", body.encode())
            if fields and not any(text in unquote_plus(url) for text in typed):
                yield fields.values()

    def _lookups(self) -> list[Write]:
        """Those that have brought data since the last write."""
        writes = [write for step in self._session.recorder.steps for write in step.writes]
        last = max((i for i, write in enumerate(writes) if not write.background), default=-1)
        return [w for w in writes[last + 1 :] if w.reply and w.reply.fields and w.sign != "beacon"]

    def _text(self, entry: str) -> str:
        return template.show(entry, self._values)

    def _is(self, entry: str, text: str) -> bool:
        return carries(entry, text_of(text) if "<" in text else text, self._values)
