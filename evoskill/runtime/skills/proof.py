"""Whether a skill that ran to its end has proved the task done."""

from collections.abc import Iterable
from time import monotonic

from evoskill.model import template
from evoskill.model.notices import gone_messages, is_sentence, new_notices
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.result import sounds_wrong
from evoskill.model.screen import MESSAGE_ROLES, Element, Screen
from evoskill.model.skill import Skill
from evoskill.model.text import quote
from evoskill.model.urls import path_of
from evoskill.model.write import PRESS, Write, WriteSpec
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.recording.pages import new_errors
from evoskill.runtime.session import Session
from evoskill.runtime.skills.later_reads import LaterReads
from evoskill.runtime.skills.write_results import WriteResults

_ROLLBACK = 2.5  # seconds in which a page may take back what it drew before the server answered
_EARLY = 0.7  # of the learned delay, before which a request is not the page's second look
_POLL = 0.1


class Proof:
    """Weighs the final screen, the replies to the commits, and what was read after them."""

    def __init__(self, session: Session, bound: BoundSkill, results: WriteResults) -> None:
        self._session, self._results = session, results
        self._bound, self._values = bound, bound.values
        self._reads = LaterReads(session, bound)

    @property
    def _skill(self) -> Skill:
        """With the ending of the branch that it took."""
        return self._bound.skill

    @property
    def _only_reads(self) -> bool:
        """Whether it changes nothing, and reads all its outputs off the last page."""
        steps = self._session.recorder.steps
        pages = {path_of(step.screen.url) for step in steps if step.action.kind == "read"}
        is_last = pages == {path_of(self._session.surface.url)}
        return is_last and not any(step.commits for step in self._skill.steps)

    def await_outcome(self, screen: Screen) -> Screen:
        """The screen once the postcondition holds and has lasted, or waiting is no use."""
        screen = self._await_postcondition(screen)
        commit = self._last_commit()
        if commit is None or screen.drawn or self.missing(screen):
            return screen
        spec, session = commit[0], self._session
        deadline = session.written_at + self._rollback_patience(screen, spec)
        if monotonic() >= deadline:
            return screen
        while monotonic() < deadline and not self._has_looked_again(spec):
            session.surface.pause(_POLL)
        session.surface.settle()
        return session.look()

    def _await_postcondition(self, screen: Screen) -> Screen:
        screen, _ = Waiter(self._session).until(
            screen, lambda now: not self._unmet(now) or self.new_errors(now)
        )
        return screen

    def _unmet(self, screen: Screen) -> SkillStopped | None:
        """How the screen is not the final one. A message counts though it has faded."""
        if self._results.accepted and (gone := gone_messages(self._earlier(), screen)):
            screen = screen.but(elements=[*screen.elements, *gone])
        return scenes.mismatch(self._skill.postcondition, screen, self._values)

    def _rollback_patience(self, screen: Screen, spec: WriteSpec) -> float:
        """Seconds after the commit for which the page may show what the server has not stored."""
        if spec.reread:
            return 2 * spec.reread + 1
        vouched = self._reply_proves(spec) or self._is_from_server(screen, spec)
        return 0 if vouched else _ROLLBACK

    def _has_looked_again(self, spec: WriteSpec) -> bool:
        """Whether the page has had the commit's data, or its second look at the usual time."""
        session = self._session
        on_time = spec.reread and session.answered_at > session.written_at + _EARLY * spec.reread
        return bool(on_time) or self._is_read_back(spec)

    def _is_from_server(self, screen: Screen, spec: WriteSpec) -> bool:
        has_piece = any(
            own is spec and w.reply and w.reply.text for own, w in self._results.accepted
        )
        return self._is_new_page(screen) or has_piece or self._reads.came_for(spec)

    def missing(self, screen: Screen) -> str | None:
        """Why the skill has not proved success. None if it has."""
        if against := self._against(screen):
            return against
        if self._skill.visible_proof and self._is_news(screen):
            return None
        if (commit := self._last_commit()) is None:
            return "nothing on the screen proves the outcome"
        spec, write = commit
        if self._reply_proves(spec) or self._result_shows(screen, spec):
            return None
        if self._has_every_notice(screen, write) or self._server_confirms(screen, write):
            return None
        got = "was only a press" if write.method == PRESS else f"got a bare {write.reply}"
        return f"its write {got}, and no later read or screen confirms it"

    def _is_news(self, screen: Screen) -> bool:
        """Whether the text that proves the outcome is there more often than before the write.

        Another record may have had the same value all along.
        """
        goal = self._skill.postcondition
        if not (goal.says and self._results.accepted) or goal.shows or self._is_new_page(screen):
            return True
        if self._only_reads:  # its record may have been in the list before the search
            return True

        def count(shown: Screen) -> int:
            return sum(self._results.expects(e.name) for e in shown.shown if e.name)

        before = count(self._earlier()[-1])
        return not before or count(screen) > before

    def _against(self, screen: Screen) -> str | None:
        if errors := self.new_errors(screen):
            return f"the page says {quote(errors[0])}"
        status = self._session.page_statuses.get(screen.url.partition("#")[0], 0)
        if status >= 400:
            return f"its last page came with the status {status}"
        if problem := self._unmet(screen):
            return str(problem)
        if self._results.warnings:
            return self._results.warnings[0]
        for reason, path in self._results.held.items():
            # A page that it only passed through cannot have spoiled the answer.
            if not self._only_reads or path == path_of(screen.url):
                return reason
        if lost := self._refused_autosave():
            return f"{lost} was refused with {lost.reply}"
        if lost := self._failed_optional():
            return f"{lost} got {lost.reply or 'no reply'}"
        if notice := self._unfamiliar_notice(screen):
            return f"the page says {quote(notice)}, which it did not when the skill was learned"
        return None

    def new_errors(self, screen: Screen) -> list[str]:
        """Errors that have appeared since the last accepted write, and are not its success text."""
        if not self._results.accepted:
            return []
        errors = new_errors(self._earlier()[-1], screen, self._values.values())
        return [error for error in errors if not self._results.expects(error)]

    # The commit

    def _last_commit(self) -> tuple[WriteSpec, Write] | None:
        """A search or the refresh of a list, which may follow a save, says nothing about it."""
        accepted = self._results.accepted
        searches = [spec for step in self._skill.steps if step.searches for spec in step.writes]
        saves = [pair for pair in accepted if pair[0] not in searches] or accepted
        return saves[-1] if saves else None

    def _reply_proves(self, spec: WriteSpec) -> bool:
        last = next((s.writes for s in reversed(self._skill.steps) if spec in s.writes), [spec])
        return all(write.reply and write.reply.is_proof for write in last)

    def _result_shows(self, screen: Screen, spec: WriteSpec) -> bool:
        shown = not screen.drawn and self._reads.shown_on(screen, spec)
        shown = shown and self._is_from_server(screen, spec)
        return shown or self._is_read_back(spec)

    def _is_read_back(self, spec: WriteSpec) -> bool:
        return self._reads.show(spec) or (spec.removes and self._reads.lack_record())

    def _refused_autosave(self) -> Write | None:
        """On a page that saves each field as it is entered, an entry that never got saved."""
        sent = [write for step in self._session.recorder.steps for write in step.sent]
        for at, write in enumerate(sent):
            later = (other for other in sent[at + 1 :] if other.outcome == "accepted")
            saved = any(other.data.keys() >= write.data.keys() for other in later)
            if write.is_among(self._skill.incidental) and write.outcome == "refused" and not saved:
                return write
        return None

    def _failed_optional(self) -> Write | None:
        """The task may have needed it."""

        def failed() -> Write | None:
            writes = (write for step in self._session.recorder.steps for write in step.writes)
            return next(
                (w for w in writes if w.sign == "optional" and w.outcome != "accepted"), None
            )

        if failed():
            self._session.surface.await_writes()
        return failed()

    # Notices

    def _earlier(self) -> list[Screen]:
        """The screens up to the one on which the last write was made."""
        steps = self._session.recorder.steps
        return [step.screen for step in steps[: (self._results.last_written or 0) + 1]]

    def _is_new_page(self, screen: Screen) -> bool:
        """Whether the server has sent a whole page since the last write."""
        before = {e.ref.partition("-")[0] for e in self._earlier()[-1].elements}
        documents = {e.ref.partition("-")[0] for e in screen.elements}
        return not screen.drawn and bool(documents) and documents.isdisjoint(before)

    def _notices(self, screen: Screen) -> list[Element]:
        """Those on the final screen, and on the one that the write led to."""
        later = self._session.recorder.steps[len(self._earlier()) :][:1]
        passing = [e for step in later for e in new_notices(self._earlier(), step.screen)]
        # One that has gone may have been only "Saving", so it counts if it sounds wrong.
        gone = gone_messages(self._earlier(), screen)
        wrong = [e for e in gone if sounds_wrong(e.name, self._values.values())]
        return [*passing, *wrong, *new_notices(self._earlier(), screen)]

    def _is_among(self, notice: str, texts: Iterable[str]) -> bool:
        if template.has_slots(notice):
            return any(template.matches_counts(notice, text, self._values) for text in texts)
        return any(scenes.text_matches(notice, text, self._values) for text in texts)

    def _server_confirms(self, screen: Screen, write: Write) -> bool:
        """Whether the confirmation on the screen came over the commit's socket, after it."""
        shown = (
            e.name for e in screen.shown if is_sentence(e.name) and self._results.expects(e.name)
        )
        said = self._reads.frames_since_commit(write) if write.method == FRAME else ""
        return self._is_news(screen) and any(text in said for text in shown)

    def _has_every_notice(self, screen: Screen, write: Write) -> bool:
        """Whether the server, and not the page's own script, has said what it said before."""
        learned = self._skill.notices or []
        said = [e.name for e in self._notices(screen)]
        if self._is_new_page(screen):
            # On another page, a line that is no sentence may be there whatever happened.
            stayed = path_of(screen.url) == path_of(self._earlier()[-1].url)
            tells = any(map(is_sentence, learned)) or (
                stayed and screen.headings == self._earlier()[-1].headings
            )
        else:
            piece = write.reply.text if write.reply else ""
            if write.method == FRAME:  # its answer is whatever the server says next
                piece = self._reads.frames_since_commit(write)
            tells = any(
                self._is_among(n, (text for text in said if text in piece)) for n in learned
            )
        has_all = all(self._is_among(notice, said) for notice in learned)
        return bool(learned) and template.ANYTHING not in learned and tells and has_all

    def _unfamiliar_notice(self, screen: Screen) -> str | None:
        """A message always counts, a sentence unless the page confirms, a line unless it shows."""
        commit = self._last_commit()
        if self._skill.notices is None or commit is None or screen.drawn:
            return None
        learned = [notice for notice in self._skill.notices if notice != template.ANYTHING]
        notices = self._notices(screen)
        unfamiliar = [e for e in notices if not any(self._is_among(n, [e.name]) for n in learned)]
        for e in unfamiliar:
            counts_none = any(template.matches(n, e.name, self._values) for n in learned)
            if (
                e.role in MESSAGE_ROLES
                or counts_none
                or sounds_wrong(e.name, self._values.values())
            ):
                return e.name
        has_prose = len(learned) < len(self._skill.notices)
        # Any message that is left is one that a good run showed too.
        confirms = any(e.role in MESSAGE_ROLES or self._results.expects(e.name) for e in notices)
        if not unfamiliar or has_prose or confirms:
            return None
        if sentence := next((e.name for e in unfamiliar if is_sentence(e.name)), None):
            return sentence
        shows = self._skill.postcondition.parameters or self._result_shows(screen, commit[0])
        return None if shows else unfamiliar[0].name
