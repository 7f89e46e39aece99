"""What a skill's writes came to, and whether that proves the task done."""

from evoskill.model import template, wording
from evoskill.model.screen import Dialog, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.text import quote
from evoskill.model.urls import path_of
from evoskill.model.write import PRESS, Write, WriteSpec
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.locator import LoggedOut
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.session import Session
from evoskill.runtime.writes.allowance import Allowance


class WriteResults:
    """Judges the replies to one skill's writes, and keeps those that were accepted."""

    def __init__(self, session: Session, bound: BoundSkill) -> None:
        self._session, self._bound = session, bound
        self.accepted: list[tuple[WriteSpec, Write]] = []
        self.unexpected_dialogs: list[Dialog] = []
        self._warnings: list[str] = []
        self._errors_before: set[str] = set()
        self.refused = False
        """The latest tentative write was refused, in the way that was foreseen."""

    def check_dialogs(self, step: SkillStep) -> None:
        """Stop at a dialog that the step did not expect. An alert after a write only warns."""
        dialogs, self.unexpected_dialogs = self.unexpected_dialogs, []
        for dialog in dialogs:
            wrote = self._session.recorder.steps[-1].sent
            if dialog.kind == "alert" and wrote:
                self._warnings.append(f"the page said {quote(dialog.message)}")
                continue
            learned = [template.show(d.message, self._bound.values) for d in step.dialogs]
            expected = f"the question {quote(learned[0])}" if learned else "no dialog"
            raise SkillStopped(
                expected, f"a dialog said {quote(dialog.message)}, and was dismissed"
            )

    def collect(self, step: SkillStep, allowance: Allowance, first: int, screen: Screen) -> Screen:
        """Wait for the step's writes and judge their replies. `first` is its trajectory index."""
        session, atomic = self._session, self._bound.skill.kind == "atomic"
        before = session.recorder.steps[first].screen

        def writes() -> list[Write]:
            return [write for taken in session.recorder.steps[first:] for write in taken.writes]

        def blocked() -> list[Write]:
            return [w for w in writes() if session.firewall.objection_to(w)]

        def downloaded() -> bool:
            return any(taken.downloads for taken in session.recorder.steps[first:])

        def arrived(now: Screen) -> bool:
            self._check_unheld(writes(), allowance)
            complete = not allowance.unused and (downloaded() or not step.downloads)
            stuck = any(map(session.firewall.carries_value, blocked())) or session.halted
            return bool(complete or stuck or set(now.errors) - set(before.errors))

        if not arrived(screen) and not atomic:
            screen, _ = Waiter(session).until(screen, arrived)
            session.surface.await_writes()
            session.surface.settle()
            screen = session.surface.screen()
        if step.writes:
            self._errors_before = set(before.errors)
        if step.tentative:
            sent = [write for write in writes() if allowance.spec_of(write)]
            self.refused = bool(sent) and all(write.outcome == "refused" for write in sent)
            if self.refused:
                screen, self.refused = Waiter(session).until(
                    screen, lambda now: self.shows_foreseen_error(step, now)
                )
        judged = not atomic and not (step.tentative and self.refused)
        if judged:
            for write in writes():
                if spec := allowance.spec_of(write):
                    self._judge(spec, write, screen, step)
        if judged and step.writes and not step.login:
            # A later step may leave this screen, and the final one would then show no error.
            errors = [e for e in self.new_errors(screen) if wording.ERROR.search(e)]
            self._warnings += [f"the page said {quote(error)}" for error in errors]
        if session.halted:
            raise session.halted
        for write in blocked():
            objection = session.firewall.objection_to(write)
            if allowance.unused or session.firewall.carries_value(write) or atomic:
                raise SkillStopped(
                    "only the writes that were validated", f"{objection}; it was not sent"
                )
            if step.kind in ("click", "press"):
                self._warnings.append(f"{objection}, and was not sent")
        if allowance.unused and not atomic:
            errors = [error for error in screen.errors if error not in before.errors]
            seen = f"the page says {quote(errors[0])}" if errors else "it was never sent"
            raise SkillStopped(f"the write {allowance.unused[0]}", seen, blames_skill=not errors)
        if step.downloads and not downloaded():
            raise SkillStopped("a download", "none began")
        return screen

    def shows_foreseen_error(self, step: SkillStep, screen: Screen) -> bool:
        """Whether the page shows the error that a tentative step has a fallback for."""
        return any(
            scenes.text_matches(step.tentative, e, self._bound.values) for e in screen.errors
        )

    def _check_unheld(self, writes: list[Write], allowance: Allowance) -> None:
        """A new tab's or a worker's request cannot be held, and is judged once it has left."""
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

    def _judge(self, spec: WriteSpec, write: Write, screen: Screen, step: SkillStep) -> None:
        """Accept the write, or raise: SkillStopped if it was refused, RunHalted if unknown."""
        reply, shape, login = write.reply, spec.reply, step.login
        if write.outcome == "blocked":
            raise SkillStopped(f"{write} to be sent", "it was blocked", blames_skill=False)
        if (
            write.outcome == "accepted"
            and reply
            and shape
            and not shape.fits(reply, self._bound.values)
        ):
            sent_to_login = not login and wording.LOG_IN.search(path_of(reply.location))
            form_again = write.got_bare_page and (screen.errors or login)
            write = write.but(outcome="refused" if sent_to_login or form_again else "unknown")
            self._session.firewall.record(write)
        if write.outcome == "refused":
            if screen.is_login and not login:
                raise LoggedOut(screen)
            said = f"{reply}: {quote(screen.errors[0])}" if screen.errors else str(reply)
            raise SkillStopped(
                f"{write} to be accepted", f"it was refused with {said}", blames_skill=False
            )
        if write.outcome != "accepted":
            got = (
                f"the reply {reply}, which does not show that it was accepted"
                if reply
                else "no reply"
            )
            raise RunHalted("unknown", f"{write} got {got}. It may or may not have been made.")
        self._accept(spec, write, step)

    def _accept(self, spec: WriteSpec, write: Write, step: SkillStep) -> None:
        if step.login or any(known.id == write.id for _, known in self.accepted):
            return
        self.accepted.append((spec, write))
        if not step.searches:  # many lists are searched by POST, and the agent may need that again
            self._session.firewall.forbid_repeat(write)

    def collect_interrupted(self, step: SkillStep, allowance: Allowance, first: int) -> None:
        """A step that was cut short may still have written, which the agent must not repeat."""
        self._session.surface.await_writes()
        for write in (w for taken in self._session.recorder.steps[first:] for w in taken.sent):
            if write.outcome == "accepted" and (spec := allowance.spec_of(write)):
                self._accept(spec, write, step)

    def await_postcondition(self, screen: Screen) -> Screen:
        """The screen once the postcondition holds, an error shows, or waiting is no use."""
        goal, values = self._bound.skill.postcondition, self._bound.values
        screen, _ = Waiter(self._session).until(
            screen, lambda now: not scenes.mismatch(goal, now, values) or self.new_errors(now)
        )
        return screen

    def missing_proof(self, screen: Screen) -> str | None:
        """Why the finished skill has not proved success. None if it has."""
        skill = self._bound.skill
        if errors := self.new_errors(screen):
            return f"the page says {quote(errors[0])}"
        if problem := scenes.mismatch(skill.postcondition, screen, self._bound.values):
            return str(problem)
        if self._warnings:
            return self._warnings[0]
        if lost := self._refused_autosave():
            return f"{lost} was refused with {lost.reply}"
        if skill.visible_proof:
            return None
        if not self.accepted:
            return "nothing on the screen proves the outcome"
        # A search or the refresh of a list, which may follow a save, says nothing about it.
        save_specs = [spec for step in skill.steps if not step.searches for spec in step.writes]
        saves = [pair for pair in self.accepted if pair[0] in save_specs] or self.accepted
        spec, write = saves[-1]
        last = next((s.writes for s in reversed(skill.steps) if spec in s.writes), [spec])
        if all(w.reply and w.reply.is_proof for w in last):
            return None
        got = "was only a press" if write.method == PRESS else f"got a bare {write.reply}"
        return f"its write {got}, and no screen confirms it"

    def _refused_autosave(self) -> Write | None:
        """On a page that saves each field as it is entered, an entry that never got saved."""
        sent = [write for step in self._session.recorder.steps for write in step.sent]
        for at, write in enumerate(sent):
            later = (other for other in sent[at + 1 :] if other.outcome == "accepted")
            saved = any(other.data.keys() >= write.data.keys() for other in later)
            incidental = write.signature in self._bound.skill.incidental
            if incidental and write.outcome == "refused" and not saved:
                return write
        return None

    def new_errors(self, screen: Screen) -> list[str]:
        """Errors that have appeared since the last accepted write, and are not its success text."""
        fresh = [error for error in screen.errors if error not in self._errors_before]
        expected = self._bound.skill.postcondition.says
        values = self._bound.values
        fresh = [
            e for e in fresh if not any(scenes.text_matches(text, e, values) for text in expected)
        ]
        return fresh if self.accepted else []
