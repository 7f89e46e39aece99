"""Whether the application, asked again after a write, gave back what was entered."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote_plus

from evoskill.model import template
from evoskill.model.requests.body import Fields
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.decode import reply_fields
from evoskill.model.requests.encodings import carries, text_of
from evoskill.model.requests.names import spaced
from evoskill.model.requests.result import judge, sounds_wrong
from evoskill.model.screen import MESSAGE_ROLES, Element, Screen
from evoskill.model.text import is_telling, mentions
from evoskill.model.write import Write, WriteSpec
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.session import Session

_ITEM = re.compile(r".*?(?:^|\.)\d+(?=\.\D)")


class LaterReads:
    """What has come from the server since the run's latest write was answered."""

    def __init__(self, session: Session, bound: BoundSkill) -> None:
        self._session, self._skill, self._values = session, bound.skill, bound.values

    def came_for(self, spec: WriteSpec) -> bool:
        """Whether the page has since had data about the commit, and so shows more than its own."""
        session = self._session
        bodies = [body for _, body in session.surface.reads_since(session.written_at)]
        if spec.method == FRAME:
            return bool(bodies)
        replies = [write.reply for write in self._writes()[self._last() :] if write.reply]
        bodies += [" ".join([reply.text, *(reply.fields or {}).values()]) for reply in replies]
        typed = [self._text(entry) for entry in self._entries(spec)]
        return any(mentions(text_of(body), text) for body in bodies for text in typed)

    def show(self, spec: WriteSpec) -> bool:
        """Whether a reply has all that the commit entered, and none had that before."""
        entries, session = self._entries(spec), self._session
        if not entries:
            return False
        later, at = session.surface.reads_since(session.written_at), self._last()
        if not any(
            self._has(r, entries) for r in self._replies(self._writes()[at + 1 :], later, entries)
        ):
            return False
        earlier = session.surface.reads_since(0)[: -len(later) or None]
        return not any(
            self._has(r, entries) for r in self._replies(self._writes()[:at], earlier, entries)
        )

    def lack_record(self) -> bool:
        """Whether a list that had the task's record was asked for again, and now lacks it."""
        names = [self._text(slot) for slot in self._slots(self._naming())]
        session, at = self._session, self._last()
        later = session.surface.reads_since(session.written_at)
        earlier = session.surface.reads_since(0)[: -len(later) or None]

        def lists(writes: list[Write], reads: list[tuple[str, str]]) -> dict[str, Fields | None]:
            asked = {w.repeat_key: w.reply.fields for w in writes if w.background and w.reply}
            return {**asked, **{url: reply_fields("", body.encode()) for url, body in reads}}

        def has(reply: Fields) -> bool:
            return all(name in reply.values() for name in names)

        before, after = lists(self._writes()[:at], earlier), lists(self._writes()[at + 1 :], later)
        again = [now for key, now in after.items() if names and has(before.get(key) or {})]
        return bool(again) and all(
            now is not None and judge(now, {}).outcome == "accepted" and not has(now)
            for now in again
        )

    def frames_since_commit(self, commit: Write) -> str:
        """What has come over the commit's socket since the step that sent it began."""
        said = self._session.surface.reads_since(self._session.writing_since)
        texts = (
            body for url, body in said if url.partition("?")[0] == commit.url.partition("?")[0]
        )
        return " ".join(" ".join((reply_fields("", t.encode()) or {"": t}).values()) for t in texts)

    def shown_on(self, screen: Screen, spec: WriteSpec) -> bool:
        """Whether the screen has all that the commit entered, as text and outside any notice."""

        def shows(e: Element, entry: str) -> bool:
            if e.role == "heading":
                return mentions(e.name, self._text(entry))
            row = [cell.text for cell in screen.cells(e)] if e.column else None
            is_ours = row is None or self._is_the_record(row) or is_record_page
            return self._is(entry, e.name) and is_ours

        texts = [e for e in screen.shown if not e.input and e.role not in MESSAGE_ROLES]
        listed = (e.name for e in texts if e.column)
        is_record_page = self._is_the_record(screen.headings) and not self._is_the_record(listed)
        entries = self._entries(spec)
        return bool(entries) and all(any(shows(e, entry) for e in texts) for entry in entries)

    def _entries(self, spec: WriteSpec) -> list[str]:
        """The slots of what was typed into the commit, unless the page had shown it all before."""
        sent = {name for text in spec.fields.values() for name in template.names(text)}
        typed = self._typed() & sent
        slots = self._slots(typed - self._naming()) or self._slots(typed)
        steps = self._session.recorder.steps
        last = max((step.index for step in steps if step.sent), default=-1)
        before = [e.name for step in steps[: last + 1] for e in step.screen.shown if not e.input]
        is_new = any(not any(self._is(slot, text) for text in before) for slot in slots)
        return slots if is_new else []

    def _typed(self) -> set[str]:
        fills = (step for step in self._skill.steps if step.kind == "fill")
        return {name for step in fills for name in template.names(step.value)}

    def _slots(self, names: Iterable[str]) -> list[str]:
        return [template.slot(n) for n in sorted(names) if is_telling(self._values.get(n, ""))]

    def _naming(self) -> set[str]:
        """The parameters by which the skill picks its record."""
        return {
            name for step in self._skill.steps if step.target for name in step.target.parameters
        }

    def _is_the_record(self, texts: Iterable[str]) -> bool:
        """Whether an item of a list has the values by which the skill picked its record."""
        naming, said = self._slots(self._naming()), list(texts)
        return all(any(mentions(text, self._text(slot)) for text in said) for slot in naming)

    def _has(self, reply: Fields, entries: list[str]) -> bool:
        """Whether the reply as a whole has the entries, or the task's own record in a list."""
        said = (reply.get(name, "") for name in ("type", "event", "status"))
        if judge(reply, {}).outcome != "accepted" or any(sounds_wrong(spaced(t), ()) for t in said):
            return False  # an error may quote what it refuses
        groups: dict[str, list[str]] = {}
        for name, value in reply.items():
            item = _ITEM.match(name)
            groups.setdefault(item[0] if item else "", []).append(value)
        # A reply that is the record itself may list its parts, such as its tags.
        records = [item for item, texts in groups.items() if self._is_the_record(texts)]
        return any(
            all(any(self._is(entry, text) for text in texts) for entry in entries)
            and (not item or item in records or records == [""])
            for item, texts in groups.items()
        )

    def _replies(
        self, writes: list[Write], reads: list[tuple[str, str]], entries: list[str]
    ) -> Iterator[Fields]:
        """The replies to lookups and GETs. One to a request that has an entry may only echo it."""
        typed = [self._text(entry) for entry in entries]
        for lookup in (write for write in writes if write.background):
            asked = " ".join(lookup.fields.values())
            if lookup.reply and lookup.reply.fields and not any(text in asked for text in typed):
                yield lookup.reply.fields
        for url, body in reads:
            fields = reply_fields("", body.encode())
            if fields and not any(text in unquote_plus(url) for text in typed):
                yield fields

    def _writes(self) -> list[Write]:
        return [write for step in self._session.recorder.steps for write in step.writes]

    def _last(self) -> int:
        """The place among `_writes` of the latest that is no lookup."""
        return max((i for i, write in enumerate(self._writes()) if not write.background), default=0)

    def _text(self, entry: str) -> str:
        return template.show(entry, self._values)

    def _is(self, entry: str, text: str) -> bool:
        return carries(entry, text_of(text) if "<" in text else text, self._values)
