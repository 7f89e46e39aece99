"""What each of a skill's writes came to."""

from evoskill.language import wording
from evoskill.model import downloads, template
from evoskill.model.requests.result import sounds_wrong
from evoskill.model.screen import Dialog, Element, Screen
from evoskill.model.skill import ENTRIES, SkillStep
from evoskill.model.text import quote
from evoskill.model.urls import path_of
from evoskill.model.write import Write, WriteSpec
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.locator import LoggedOut
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.recording.pages import form_came_back, new_errors
from evoskill.runtime.session import Session
from evoskill.runtime.skills.later_reads import LaterReads
from evoskill.runtime.writes.allowance import Allowance


class WriteResults:
    """Judges the replies to one skill's writes, and keeps those that were accepted."""

    def __init__(self, session: Session, bound: BoundSkill) -> None:
        self._session, self._bound = session, bound
        self.accepted: list[tuple[WriteSpec, Write]] = []
        self.unexpected_dialogs: list[Dialog] = []
        self.warnings: list[str] = []
        """What withholds success, though the skill went on."""
        self.held: dict[str, str] = {}
        """Why each write was held back that did not stop the skill, with its page's path."""
        self.last_written: int | None = None
        """The index in the trajectory of the latest step that wrote."""
        self.refused = False
        """The latest tentative write was refused, in the way that was foreseen."""
        self._searched_for: set[str] = set()

    def check_dialogs(self, step: SkillStep) -> None:
        """Stop at a dialog that the step did not expect. An alert after a write only warns."""
        dialogs, self.unexpected_dialogs = self.unexpected_dialogs, []
        for dialog in dialogs:
            wrote = self._session.recorder.steps[-1].sent
            if dialog.kind == "alert" and wrote:
                self.warnings.append(f"the page said {quote(dialog.message)}")
                continue
            learned = [template.show(d.message, self._bound.values) for d in step.dialogs]
            expected = f"the question {quote(learned[0])}" if learned else "no dialog"
            raise SkillStopped(
                expected, f"a dialog said {quote(dialog.message)}, and was dismissed"
            )

    def note_entry(self, step: SkillStep, field: Element) -> None:
        """A search box or a combobox may ask for suggestions at any time after it is typed in."""
        suggests = field.role == "combobox" or "search" in (field.input, field.landmark)
        if step.kind == "fill" and (
            suggests or wording.SEARCH.search(field.title.partition(" ")[0])
        ):
            self._searched_for.add(template.show(step.value, self._bound.values))

    def collect(self, step: SkillStep, allowance: Allowance, first: int, screen: Screen) -> Screen:
        """Wait for the step's writes and judge their replies. `first` is its trajectory index."""
        session, atomic = self._session, self._bound.skill.kind == "atomic"
        before = session.recorder.steps[first].screen

        def errors(now: Screen) -> list[str]:
            return new_errors(before, now, self._bound.values.values())

        def arrived(now: Screen) -> bool:
            self._check_unheld(self._writes(first), allowance)
            downloaded = any(taken.download_types for taken in session.recorder.steps[first:])
            complete = not allowance.unused and (downloaded or not step.downloads)
            stuck = any(map(session.firewall.carries_value, self._blocked(step, allowance, first)))
            return bool(complete or stuck or session.halted or errors(now))

        waits = not arrived(screen) and not atomic
        if waits:
            screen, _ = Waiter(session).until(screen, arrived)
        if waits or any(w.outcome == "pending" for w in self._made(allowance, first)):
            session.surface.await_writes()
            session.surface.settle()
            screen = session.glances.screen()
        made = self._made(allowance, first)
        if step.writes:
            self.last_written = first
        if step.tentative:
            self.refused = bool(made) and all(write.outcome == "refused" for write in made)
            if self.refused:
                screen, self.refused = Waiter(session).until(
                    screen, lambda now: self.shows_foreseen_error(step, now)
                )
        if not atomic and not (step.tentative and self.refused):
            for write in made:
                if spec := allowance.spec_of(write):
                    self._judge(spec, write, before, screen, step)
            if step.writes and not step.login:
                # A later step may leave this screen, and the final one would then show no error.
                worded = (e for e in errors(screen) if sounds_wrong(e, self._bound.values.values()))
                self.warnings += [
                    f"the page said {quote(e)}" for e in worded if not self.expects(e)
                ]
        if session.halted:
            raise session.halted
        self._check_blocked(step, allowance, first)
        if allowance.unused and not atomic:
            said = errors(screen)
            seen = f"the page says {quote(said[0])}" if said else "it was never sent"
            raise SkillStopped(f"the write {allowance.unused[0]}", seen, blames_skill=not said)
        if step.downloads:
            self._check_download(step, first)
        return screen

    def expects(self, text: str) -> bool:
        """Whether the text is what the page says when the task is done."""
        says = self._bound.skill.postcondition.says
        return any(scenes.text_matches(wanted, text, self._bound.values) for wanted in says)

    def shows_foreseen_error(self, step: SkillStep, screen: Screen) -> bool:
        """Whether the page shows the error that a tentative step has a fallback for."""
        return any(
            scenes.text_matches(step.tentative, e, self._bound.values) for e in screen.errors
        )

    def _writes(self, first: int) -> list[Write]:
        return [write for taken in self._session.recorder.steps[first:] for write in taken.writes]

    def _made(self, allowance: Allowance, first: int) -> list[Write]:
        """The step's declared writes, without a refused one that the page then sent again."""
        made = [(w, spec) for w in self._writes(first) if (spec := allowance.spec_of(w))]
        return [
            write
            for at, (write, spec) in enumerate(made)
            if write.outcome != "refused" or all(later is not spec for _, later in made[at + 1 :])
        ]

    def _blocked(self, step: SkillStep, allowance: Allowance, first: int) -> list[Write]:
        """The writes that were held back, apart from those that typing sets off in passing."""
        firewall, skill = self._session.firewall, self._bound.skill

        def is_passing(write: Write) -> bool:
            if allowance.has_like(write):
                return False
            carried = firewall.values_in(write)
            if carried and carried <= self._searched_for:
                return True
            # If it was the entry's own save, the commit that must carry the entry will show that.
            traced = {
                name
                for spec in skill.writes
                for v in spec.fields.values()
                for name in template.names(v)
            }
            own = template.names(step.value)
            return step.kind in ENTRIES and not step.writes and bool(own) and own <= traced

        held = (write for write in self._writes(first) if firewall.objection_to(write))
        return [write for write in held if not is_passing(write)]

    def _check_blocked(self, step: SkillStep, allowance: Allowance, first: int) -> None:
        firewall, atomic = self._session.firewall, self._bound.skill.kind == "atomic"
        for write in self._blocked(step, allowance, first):
            objection = firewall.objection_to(write)
            if allowance.unused or firewall.carries_value(write) or atomic:
                raise SkillStopped(
                    "only the writes that were validated", f"{objection}; it was not sent"
                )
            if step.kind in ("click", "press"):
                self.held[f"{objection}, and was not sent"] = path_of(self._session.surface.url)

    def _check_download(self, step: SkillStep, first: int) -> None:
        session = self._session
        files = [
            file
            for taken in session.recorder.steps[first:]
            for file in zip(taken.downloads, taken.download_types, strict=False)
        ]
        if not files:
            raise SkillStopped("a download", "none arrived")
        for name, found in files:
            kept = found != "empty" or session.recorder.run.mode != "recording"
            if kept and downloads.looks_like_error(name, found, step.download_type):
                wanted = (
                    f"a file of the type {step.download_type}" if step.download_type else "a file"
                )
                raise SkillStopped(wanted, f"{quote(name)} is {found}", blames_skill=False)

    def _check_unheld(self, writes: list[Write], allowance: Allowance) -> None:
        """A request that could not be held is judged once it has left."""
        for write in writes:
            left = not write.background and write.outcome not in ("pending", "blocked")
            if (
                left
                and not allowance.has_checked(write)
                and (objection := allowance.objection(write))
            ):
                raise RunHalted(
                    "failed", f"A write could not be held back, and was sent: {objection}"
                )

    def _judge(
        self, spec: WriteSpec, write: Write, before: Screen, screen: Screen, step: SkillStep
    ) -> None:
        """Accept the write, or raise: SkillStopped if it was refused, RunHalted if unknown."""
        if write.outcome == "blocked":
            raise SkillStopped(f"{write} to be sent", "it was blocked", blames_skill=False)
        reply, unlike = write.reply, None
        if reply and spec.reply and write.outcome != "refused" and reply.status < 400:
            unlike = spec.reply.difference(reply, self._bound.values)
            judged = self._by_likeness(spec, write, unlike, before, screen, step)
            if judged != write:
                self._session.firewall.record(write := judged)
        if write.outcome == "refused":
            if screen.is_login and not step.login:
                raise LoggedOut(screen)
            said = f"{reply}: {quote(screen.errors[0])}" if screen.errors else str(reply)
            raise SkillStopped(
                f"{write} to be accepted", f"it was refused with {said}", blames_skill=False
            )
        if write.outcome != "accepted":
            why = unlike or next((f"the page says {quote(e)}" for e in screen.errors), "")
            got = f"the reply {reply}, which does not show that it was accepted"
            got = "no reply" if reply is None else f"{got}: {why}" if why else got
            raise RunHalted("unknown", f"{write} got {got}. It may or may not have been made.")
        self._accept(spec, write, step)

    def _by_likeness(
        self, spec: WriteSpec, write: Write, unlike: str | None, before: Screen, screen: Screen,
        step: SkillStep,
    ) -> Write:  # fmt: skip
        """The write with the outcome that the accepted reply, or a later read, gives it."""
        assert write.reply and spec.reply
        if unlike is None:
            familiar = spec.reply.excuses(write.reply, self._bound.values)
            return write.but(outcome="accepted") if familiar else write
        if not step.login and wording.LOG_IN.search(path_of(write.reply.location)):
            return write.but(outcome="refused")
        if write.got_bare_page and (step.login or screen.is_login):
            return write.but(outcome="refused")
        # An accepted form leads elsewhere, or there would be no difference.
        came_back = screen.errors and form_came_back(before, screen, may_be_blank=True)
        if write.got_bare_page and came_back:
            return write.but(outcome="refused")
        against = write.outcome != "accepted" or spec.reply.contradiction(
            write.reply, self._bound.values
        )
        shown = not against and LaterReads(self._session, self._bound).show(spec)
        return write if shown else write.but(outcome="unknown")

    def _accept(self, spec: WriteSpec, write: Write, step: SkillStep) -> None:
        if step.login or any(known.id == write.id for _, known in self.accepted):
            return
        self.accepted.append((spec, write))
        if not step.searches:  # many lists are searched by POST, and the agent may need that again
            self._session.firewall.forbid_repeat(write)

    def collect_interrupted(self, step: SkillStep, allowance: Allowance, first: int) -> None:
        """A step that was cut short may still have written, which the agent must not repeat."""
        self._session.surface.await_writes()
        for write in self._made(allowance, first):
            if write.outcome == "accepted" and (spec := allowance.spec_of(write)):
                self._accept(spec, write, step)
