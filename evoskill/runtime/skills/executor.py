"""Running a skill: each step is checked before and after, and any doubt is a stop."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from time import monotonic

from evoskill.errors import InputError
from evoskill.model import lists, template
from evoskill.model.action import Action
from evoskill.model.risk import Risk
from evoskill.model.screen import Dialog, Element, Landing, Screen
from evoskill.model.skill import ENTRIES, SkillStep, needs_of
from evoskill.model.target import Drop
from evoskill.model.template import Values
from evoskill.model.text import quote, timeless
from evoskill.model.urls import origin_of
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime import traces
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.locator import Locator
from evoskill.runtime.locate.match import find
from evoskill.runtime.locate.waiting import Waiter, is_busy
from evoskill.runtime.session import Session
from evoskill.runtime.skills import pace
from evoskill.runtime.skills.answers import await_answer, await_change, await_reading
from evoskill.runtime.skills.branches import Branches
from evoskill.runtime.skills.conversions import Conversions
from evoskill.runtime.skills.fields import FieldChecks, choice_in
from evoskill.runtime.skills.list_reader import ListReader
from evoskill.runtime.skills.login_steps import SecretEntries, is_past_login
from evoskill.runtime.skills.proof import Proof
from evoskill.runtime.skills.write_results import WriteResults
from evoskill.runtime.writes.allowance import Allowance
from evoskill.surfaces.protocol import SurfaceError, UnreachableError

_FRESH = 0.05  # seconds for which a reading serves a write, if the page gives no sign of change
_MAX_DISMISSALS = 4  # overlays closed in one skill


def action_for(step: SkillStep, element: Element | None, values: Values, origin: str) -> Action:
    """The action that carries out a step on an element, with the values filled in."""
    text = template.render(step.value, values) if step.kind != "read" else ""
    given: dict[str, dict[str, object]] = {
        "fill": {"text": text},
        "select": {"text": text},
        "press": {"key": text},
        "navigate": {"url": origin + text if step.value.startswith("/") else text},
        "upload": {"files": text.split("\n")},
        "read": {"name": step.output},
        "drag": {"to_x": 0, "to_y": 0},  # known only once both ends are in view
    }
    if step.consumed:
        given["fill"]["kind"] = "type"
    how = step.model_dump(include={"kind", "checked", "button", "count", "modifiers"})
    return Action.model_validate(how | {"ref": element and element.ref} | given.get(step.kind, {}))


def _checks_filter(step: SkillStep | None) -> bool:
    """Whether the step can tell by a list's rows that a filter has worked, if nothing changed."""
    return step is not None and step.rows is not None and bool(step.rows.filters)


class Executor:
    """Runs one skill with its values.

    A `draft` is a skill in a sandbox or on trial. Its writes are not known yet, so they are not
    restricted to those that it declares.
    """

    def __init__(
        self, session: Session, bound: BoundSkill, *,
        draft: bool = False, before_step: Callable[[], None] = lambda: None,
        atomics: Callable[[Screen], Iterable[BoundSkill]] = lambda screen: (),
    ) -> None:  # fmt: skip
        self._before_step, self._atomics = before_step, atomics
        self._given_names = set(bound.values)
        bound = replace(bound, values=dict(bound.values))  # readings are added to them
        self._session, self._bound, self._values = session, bound, bound.values
        self.allowance = None if draft else Allowance(bound.skill, bound.values)
        self._field_checks = FieldChecks(session, bound)
        self._conversions = Conversions(session, bound)
        self._before: Screen | None = None
        self.write_results = WriteResults(session, bound)
        self.proof = Proof(session, bound, self.write_results)
        self.done: list[SkillStep] = []
        self.acted = False
        self._dismissals = 0
        self.current: SkillStep | None = None
        self._secrets = SecretEntries(session, self._values)

    @traces.skill
    def run(self, screen: Screen, steps: list[SkillStep] | None = None) -> Screen:
        """Run `steps`, by default all. Returns the last screen, or raises SkillStopped."""
        session, skill = self._session, self._bound.skill
        if steps is None:
            steps = [s for s in skill.steps if not s.login or screen.is_login]
        steps = lists.unrolled(steps, skill.parameters, self._values)
        branches = Branches(self._bound, steps)
        self._conversions.at_start(screen)
        self._check_values(steps)
        try:
            with session.firewall.restricted_to(self.allowance), session.surface.vetting():
                for step, following in zip_longest(steps, steps[1:]):
                    if step.conditions and screen.left_out:
                        screen = session.look()
                    if step.when and step.when.says:  # a page that is on its way says nothing yet
                        session.surface.settle()
                        screen, _ = Waiter(session).until(session.look(), lambda s: not is_busy(s))
                    if not branches.takes(step, screen, refused=self.write_results.refused):
                        continue
                    if step.login and is_past_login(self._bound, step, screen):
                        continue
                    self.current = step
                    self._before_step()
                    attempt = self._attempt_login if step.login else self._attempt
                    with self._glancing(step, following, screen):
                        is_alike = bool(screen.left_out) == session.glances.active
                        screen = attempt(step, following, screen if is_alike else session.look())
                screen = session.look() if screen.left_out else screen
        except SurfaceError as error:
            raise SkillStopped(self._goal(), str(error), blames_skill=False) from None
        self.current = None
        return screen

    def _glancing(
        self, step: SkillStep, following: SkillStep | None, screen: Screen
    ) -> AbstractContextManager[None]:
        """A draft's screens are compiled from, and a last one is judged, so those are whole."""
        skill, may = self._bound.skill, self.allowance is not None and not screen.drawn
        # A write reads the whole page in any case, once its target has been found.
        here = pace.glances_at(skill, step) and bool(following or step.writes)
        further = pace.glances_at(skill, following) and not step.writes
        return self._session.glances.allowed(here=may and here, further=may and further)

    def after(self, before: Screen, screen: Screen) -> Screen:
        """Run a skill that follows an action, which was taken on `before`."""
        self._before = before
        return self.run(screen)

    def _goal(self) -> str:
        return f"to {self.current.describe(self._values)}" if self.current else "to go on"

    def _check_values(self, steps: list[SkillStep]) -> None:
        """Stop before the first step if a value is missing or unusable."""
        if not steps:
            raise SkillStopped(
                "something to do", "the task's list is empty", blames_skill=False, code="bad_value"
            )
        made = {name for step in self._bound.skill.steps for name in step.server_keys}
        if missing := sorted(needs_of(steps) - self._values.keys() - made):
            secret = any(p.secret for p in self._bound.skill.parameters if p.name == missing[0])
            wanted = f"the {'secret' if secret else 'parameter'} {missing[0]!r}"
            raise SkillStopped(
                wanted, "the task does not give it", blames_skill=False, code="bad_value"
            )
        for step in (step for step in steps if step.needs - made <= self._values.keys()):
            try:
                fixed = (
                    step.value.replace(template.ANYTHING, "")
                    if step.kind == "select"
                    else step.value
                )
                text = template.render(fixed, self._values) if step.kind != "read" else ""
            except InputError as error:
                raise SkillStopped(
                    "usable values", str(error), blames_skill=False, code="bad_value"
                ) from None
            if step.kind == "upload" and not all(Path(f).is_file() for f in text.split("\n")):
                raise SkillStopped(
                    f"the file {quote(text)}", "there is none", blames_skill=False, code="bad_value"
                )

    def _attempt(self, step: SkillStep, following: SkillStep | None, screen: Screen) -> Screen:
        """Locate the step's target and take the step, clearing overlays that are in the way."""
        session, waiter = self._session, None
        if step.kind == "wait":
            return self._wait(step, screen)
        step = self._resolve_call(step, screen)
        locator = Locator(session, self._bound, step)
        while True:
            try:
                screen, element = locator.locate(screen)
            except SkillStopped:
                if step.optional:
                    return screen
                if (cleared := self._clear_known(session.look())) is None:
                    raise
                screen = cleared
                continue
            try:
                screen = self._take(step, following, screen, element, locator)
            except UnreachableError as error:
                # Counted from here, since paging on to the target may have taken long.
                screen, waiter = session.look(), waiter or Waiter(session)
                later = self._clear(screen, element) or waiter.wait(screen)
                if later is None:
                    raise SkillStopped(self._goal(), str(error)) from None
                screen = later
            else:
                self.done.append(step)
                return screen

    def _attempt_login(
        self, step: SkillStep, following: SkillStep | None, screen: Screen
    ) -> Screen:
        try:
            return self._attempt(step, following, screen)
        except SkillStopped:
            if (renewed := self._secrets.renew(step)) is None:
                raise
        entry, screen = renewed
        if entry is not step:
            screen = self._attempt(entry, step, screen)
        return self._attempt(step, following, screen)

    def _resolve_call(self, step: SkillStep, screen: Screen) -> SkillStep:
        """The step, with the target of the atomic skill that it calls if its own is gone."""
        old = step.target
        if not step.calls or old is None or find(old, screen, self._values).element:
            return step
        for called in (b.skill.steps[-1] for b in self._atomics(screen) if b.name == step.calls):
            new = called.target
            same = new and called.kind == step.kind and new.parameters == old.parameters
            if new and same and find(new, screen, self._values).element:
                return step.but(target=new.but(row=old.row), hover=called.hover)
        return step

    def _clear(self, screen: Screen, element: Element | None) -> Screen | None:
        """Dismiss what covers a target: what a skill has met before, or a known overlay."""
        spare = element and screen.element(element.ref)
        return self._clear_known(screen) or self._session.dismiss_overlay(screen, spare)

    def _clear_known(self, screen: Screen) -> Screen | None:
        """Dismiss an overlay by an optional step of this skill or an atomic one."""
        if self._dismissals >= _MAX_DISMISSALS:
            return None
        skills = (b.skill for b in self._atomics(screen) if not b.on_trial)
        overlays = [skill for skill in skills if skill.cause == "overlay" and not skill.writes]
        for step in (step for skill in (self._bound.skill, *overlays) for step in skill.steps):
            if step.optional and step.target and step is not self.current:
                match = find(step.target, screen, self._values)
                if match.state == "found" and match.element and not match.element.covered:
                    self._dismissals += 1
                    return self._perform(step, screen, match.element)
        return None

    def _wait(self, step: SkillStep, screen: Screen) -> Screen:
        session = self._session
        entered = session.recorder.last is not None and session.recorder.last.action.kind == "fill"
        self.acted = True
        session.recorder.begin("skill", Action(kind="wait"), screen, skill=self._bound.id)
        if step.until_enabled and (target := step.target):
            screen, _ = Waiter(session).until(
                screen, lambda now: find(target, now, self._values).state != "disabled"
            )
        else:
            screen = await_answer(session, self._before or screen, screen, entered=entered)
        session.recorder.end(screen)
        self.done.append(step)
        return screen

    def _take(
        self, step: SkillStep, following: SkillStep | None, screen: Screen,
        element: Element | None, locator: Locator,
    ) -> Screen:  # fmt: skip
        """Take a step whose target has been located, and check its effect."""
        if step.rows:
            self.acted = True
            return ListReader(self._session, self._bound, step).read()
        if step.kind == "read" and element:
            return self._read(step, screen, locator)
        if step.kind == "fill":
            self._secrets.ask(step, self.current)
        if step.kind == "fill" and element:
            self._conversions.before_entry(step, element, screen)
        if element and self.allowance:
            self.allowance.note_choice(step, element)
            self.write_results.note_entry(step, element)
        if step.kind == "select" and element:
            step = step.but(value=choice_in(element, step.value, self._values))
        if step.appends and element:
            step = self._field_checks.with_whole_text(step, element)
        holder = element if step.kind in ENTRIES and not step.consumed else None
        if holder and self._field_checks.already_set(step, holder):
            self._field_checks.unsent.append((step, holder))
            if step.writes:
                raise SkillStopped(
                    f"{element} to need changing", "it is as wanted", blames_skill=False
                )
            return screen
        self._session.firewall.before_input(element)
        if step.writes or step.risk is not Risk.READ_ONLY:
            screen, element = self._before_write(step, screen, element, locator)
        before = screen
        if self.allowance:
            screen = self._perform_declared(step, following, screen, element, self.allowance)
        else:
            screen = self._perform(step, screen, element)
            if step.tentative:
                self.write_results.refused = self.write_results.shows_foreseen_error(step, screen)
        if step.writes:
            self._field_checks.unsent.clear()
        if holder and element:
            if step.kind == "fill" and not step.writes and self._was_reset(before, screen, element):
                self._session.surface.settle()
                screen, element = locator.locate(self._session.look())
                assert element is not None
                screen = self._perform(step, screen, element)
            screen = self._field_checks.confirm(step, screen, element)
        if step.changes and step.kind == "fill":
            screen = await_answer(self._session, before, screen, entered=True)
        elif step.changes and not step.writes and not _checks_filter(following):
            screen = await_change(
                self._session, before, screen, following, self._values, goal=self._goal()
            )
        return screen

    def _was_reset(self, before: Screen, screen: Screen, field: Element) -> bool:
        """Whether the page has dropped an entry, rather than taken it as a scanner's field does."""
        now = screen.element(field.ref)
        if now is None or now.value != field.value or field.readonly or field.input == "password":
            return False
        then, since = ([e.name for e in s.shown if not e.is_control] for s in (before, screen))
        is_same = then == since and len(screen.rows) <= len(before.rows)
        return is_same and not self._session.recorder.steps[-1].sent

    def _perform_declared(
        self, step: SkillStep, following: SkillStep | None, screen: Screen,
        element: Element | None, allowance: Allowance,
    ) -> Screen:  # fmt: skip
        """Perform a step with only its declared writes allowed, and judge their replies."""
        first = len(self._session.recorder.steps)
        excused = self._session.named_roles.excuses
        if step.writes:
            self._session.writing_since = monotonic()
        required = (spec for spec in step.writes if not excused(spec))
        with allowance.expecting(required, step.optional_writes):
            try:
                screen = self._perform(step, screen, element, following)
                return self.write_results.collect(step, allowance, first, screen)
            except (SkillStopped, SurfaceError):
                if step.writes:
                    self.write_results.collect_interrupted(step, allowance, first)
                raise

    def _perform(
        self, step: SkillStep, screen: Screen, element: Element | None,
        following: SkillStep | None = None,
    ) -> Screen:  # fmt: skip
        session = self._session
        if step.kind == "fill" and element and element.readonly and self._field_checks.days(step):
            self.acted = True
            return self._field_checks.pick_date(step, screen, element)
        action = action_for(step, element, self._values, session.origin)
        if step.drop and element:
            action = self._aimed(action, step.drop, screen, element)
        if step.kind == "fill" and element:
            element = element.but(typing=step.typing)
        if step.beside and element:
            element = element.but(role="blank")
        expected = list(step.dialogs)

        def answer(dialog: Dialog) -> Dialog:
            if expected and self._is_learned(expected[0], dialog):
                learned = expected.pop(0)
                reply = template.render(learned.answer, self._values)
                return dialog.but(accepted=learned.accepted, answer=reply)
            if dialog.kind == "beforeunload" and step.writes:  # the form itself leaves the page
                return dialog.but(accepted=True)
            self.write_results.unexpected_dialogs.append(dialog)
            return dialog.but(accepted=dialog.kind == "alert")

        def goes_on(now: Screen, reacted: bool) -> bool:
            assert following
            return pace.may_follow(step, following, screen, now, self._values, reacted=reacted)

        self.acted = True
        screen = screen.but(in_login=True) if step.login and not screen.is_login else screen
        with session.surface.answering(answer):
            after = session.perform(
                "skill", action, screen, element, skill=self._bound.id,
                goes_on=goes_on if following else None,
            )  # fmt: skip
        self.write_results.check_dialogs(step)
        return after

    def _aimed(self, drag: Action, drop: Drop, screen: Screen, dragged: Element) -> Action:
        """The drag with the point at which it ends."""
        match = find(drop.target, screen, self._values, strict=True)
        if match.problem or match.element is None:
            raise match.problem or SkillStopped(self._goal(), "there is no such place")
        landing = Landing(ref=match.element.ref, around=drop.around, at=drop.at)
        x, y = self._session.surface.drop_point(dragged, landing)
        return drag.but(to_x=x, to_y=y)

    def _is_learned(self, learned: Dialog, dialog: Dialog) -> bool:
        same = template.matches(learned.message, dialog.message, self._values)
        return learned.kind == dialog.kind and same

    def _before_write(
        self, step: SkillStep, screen: Screen, element: Element | None, locator: Locator
    ) -> tuple[Screen, Element | None]:
        """Read every entry back, get approval, and make sure that nothing has moved meanwhile."""
        session, meant = self._session, timeless(screen.record(element))
        session.glances.widen()
        if step.is_irreversible and not session.firewall.approved and self.allowance:
            if screen.left_out:
                screen, element = locator.locate(session.look())
            self._field_checks.read_back(screen)
            session.approve(step.describe(self._values), screen, element, self._bound.name)
        screen, element = locator.locate(self._still_screen())
        if step.target and step.target.nth and timeless(screen.record(element)) != meant:
            raise SkillStopped(
                f"the record {quote(meant)}", "the list has moved", blames_skill=False
            )
        self._field_checks.read_back(screen)
        if not session.settings.same_system(step.origin or session.origin, origin_of(screen.url)):
            raise SkillStopped(f"a page of {session.origin}", f"this is {origin_of(screen.url)}")
        return screen, element

    def _still_screen(self) -> Screen:
        """A new reading of the page at rest. It is taken while the stillness is awaited."""
        session = self._session
        session.look(anew=True)
        read_at = monotonic()
        session.surface.settle()
        return session.look(anew=monotonic() - read_at > _FRESH)

    def _read(self, step: SkillStep, screen: Screen, locator: Locator) -> Screen:
        session = self._session
        screen, element, text = await_reading(session, step, screen, locator)
        action = Action(kind="read", ref=element.ref, name=step.output, pattern=step.pattern)
        session.recorder.begin(
            "skill", action, screen, target=element, value=text, skill=self._bound.id
        )
        session.recorder.end(screen)
        if step.output not in self._given_names:
            self._values[step.output] = text
        session.firewall.add_values(text)
        session.outputs[step.output] = text
        self.acted = True
        return screen

    def fits(self, screen: Screen) -> bool:
        """Whether this is the screen that the skill starts on."""
        steps = (s for s in self._bound.skill.steps if not s.login or screen.is_login)
        first = next(steps, None)
        return first is not None and scenes.mismatch(first.scene, screen, self._values) is None
