"""An agent that takes an old skill's steps on screens which have changed."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.errors import Unlearnable
from evoskill.learning.proposers.redesign.matching import (
    MIN_SCORE,
    SURE_SCORE,
    TargetMatcher,
    is_riskier,
)
from evoskill.learning.proposers.redesign.options import StepOption, StepOptions, shortcuts
from evoskill.learning.tasks.slots import without_secrets
from evoskill.model import lists, template
from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import COMPARED, ENTRIES, Skill, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.trajectory import Step
from evoskill.model.urls import path_of, path_pattern
from evoskill.providers.text_encoder import TextEncoder
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.skills.branches import Branches
from evoskill.surfaces.protocol import SurfaceError

Choice = tuple[int, str, str]
"""The index of an old step, the screen's path, and the name of an option."""

_MAX_DEPTH = 2  # menus or tabs opened, one inside another, to reach a control
_MAX_TRIES = 8  # options tried at one depth
_SETTLED = 0.7  # seconds of an idle screen before no better option is expected
_DEBOUNCE = 1.5  # seconds that a list may wait before it answers what was typed
_LEAST_CONFIRMATION = 0.6  # the score that a new confirmation button must reach


@dataclass
class MigrationNotes:
    """What the runs of one migration have learned, for the next."""

    dead_ends: set[Choice] = field(default_factory=set)
    """Choices that revealed nothing, or could not be taken."""
    proven: set[Choice] = field(default_factory=set)
    """The choices of the last run that passed."""


class _CannotUndo(Exception):
    """A dead end could not be undone, so the run proves nothing."""


class MigrationAgent:
    """Walks an old skill once, taking at each step the best option that is not `excluded`."""

    def __init__(
        self, old: Skill, encoder: TextEncoder, notes: MigrationNotes, excluded: Collection[Choice]
    ) -> None:
        self._old, self._encoder, self._notes, self._excluded = old, encoder, notes, excluded
        self.choices: list[tuple[Choice, float | None]] = []
        """The choices made, each with its lead over the next best option, if there was one."""
        self.met_dead_end = False
        """It acted on a dead end, so its run cannot be compiled into a skill."""
        self.could_not_undo = False
        """It could not undo a dead end, and gave up."""
        self._form = ""

    def __call__(self, episode: Episode) -> None:
        self._driver = driver = DriverAccess(episode)
        self._bound = bound = BoundSkill.to(episode.task, self._old, "", "adapting")
        self._executor = driver.draft_executor(bound)
        try:
            branches = Branches(bound, self._old.steps)
            logged_in = not driver.look().is_login
            steps = lists.unrolled(self._old.steps, self._old.parameters, bound.values)
            self._steps = [step for step in steps if not (step.login and logged_in)]
            for at, step in enumerate(self._steps):
                writes = [write for taken in driver.steps for write in taken.sent]
                refused = bool(writes) and writes[-1].outcome == "refused"
                if COMPARED in driver.outputs:
                    bound.values[COMPARED] = str(driver.outputs[COMPARED])
                if not branches.takes(step, driver.look(), refused=refused):
                    continue
                if not self._migrate_step(at):
                    return
        except _CannotUndo:
            self.could_not_undo = True
        except (SkillStopped, RunHalted, SurfaceError):
            pass  # the check judges what was done

    def _migrate_step(self, at: int) -> bool:
        """Take the old step at this index. Returns False if no option worked."""
        step, first = self._steps[at], len(self._driver.steps)
        if step.target is None or step.optional or step.target.nth:
            self._run(step)
            return True
        self._await_list(step, step.target)
        if not self._take(at, self._matcher(step, step.target)):
            return False
        if step.writes and step.kind == "click" and not (step.tentative or step.login):
            self._confirm(at, step.target, first)
        return True

    def _matcher(self, step: SkillStep, target: Target) -> TargetMatcher:
        readings = {k: v for k, v in self._driver.outputs.items() if isinstance(v, str)}
        values = without_secrets(readings | self._bound.values)
        return TargetMatcher(step, target, values, self._encoder, self._form)

    @property
    def _typed(self) -> Step | None:
        """The latest step, if it filled a field."""
        steps = self._driver.steps
        return steps[-1] if steps and steps[-1].action.kind == "fill" else None

    def _await_list(self, step: SkillStep, target: Target) -> None:
        """Let a list answer what was typed, and then go on to the task's record."""
        driver, typed = self._driver, self._typed
        screen, waiter = driver.look(), driver.waiter()
        listed = bool(target.parameters and (target.row or target.column or step.seek))
        if typed and (listed or step.scene.query):
            while screen.url == typed.screen.url and (later := waiter.wait(screen, _DEBOUNCE)):
                screen = later
        matcher = self._matcher(step, target)
        locator = driver.locator(self._bound, step.but(seek=["scroll", "page"]))
        while listed and not any(
            matcher.is_of_record(screen, e)
            for e in (screen.shown if target.column else screen.elements)
        ):
            if (later := locator.seek_on(screen) or waiter.wait(screen, _SETTLED)) is None:
                break
            screen = later

    def _take(
        self, at: int, matcher: TargetMatcher, before: Screen | None = None, *,
        least: float = MIN_SCORE, depth: int = 0, of_record: bool = True,
    ) -> bool:  # fmt: skip
        """Try the options for a step, best first, undoing each dead end. True if one worked.

        Given the screen `before`, only what has appeared since is looked at.
        """
        known = {e.ref for e in before.shown} if before else set()

        def options_on(screen: Screen) -> list[tuple[Choice, StepOption]]:
            options = StepOptions(matcher, screen, known)
            found = [
                option for option in options.on_screen(of_record=of_record) if option.score >= least
            ]
            if before is None:
                later = [self._matcher(s, s.target) for s in self._steps[at + 1 :] if s.target]
                found += shortcuts(screen, [matcher, *later], typed=self._typed is not None)
                found += options.further()
            if before is None or path_of(before.url) != path_of(screen.url):
                found += options.unopened()
            usable = [option for option in found if option.reveals is None or depth < _MAX_DEPTH]
            return self._ranked(at, path_pattern(screen.url, matcher.values), usable)

        for _ in range(_MAX_TRIES):
            screen, waiter = self._driver.look(), self._driver.waiter()
            options = options_on(screen)
            while not (options and options[0][1].is_sure) and (
                later := waiter.wait(screen, _SETTLED)
            ):
                if later != screen:
                    options = options_on(later)
                screen = later
            if not options:
                break
            (choice, option), *others = options
            mark, first = len(self.choices), len(self._driver.steps)
            self.choices.append((choice, option.score - others[0][1].score if others else None))
            if self._try(option, screen, matcher) and (
                option.reveals is None
                or self._take(
                    at, matcher, screen, least=option.reveals, depth=depth + 1,
                    of_record=of_record and not (option.element and option.element.column),
                )
            ):  # fmt: skip
                return True
            del self.choices[mark:]
            self._notes.dead_ends.add(choice)
            self._undo(screen, option.element, first)
        return False

    def _ranked(
        self, at: int, path: str, options: Sequence[StepOption]
    ) -> list[tuple[Choice, StepOption]]:
        ranked: dict[Choice, StepOption] = {}
        for option in sorted(options, key=lambda option: -option.score):
            choice = (at, path, option.name)
            if choice not in self._excluded and choice not in self._notes.dead_ends:
                bonus = SURE_SCORE if choice in self._notes.proven else 0
                ranked.setdefault(choice, option._replace(score=option.score + bonus))
        return sorted(ranked.items(), key=lambda pair: -pair[1].score)

    def _try(self, option: StepOption, screen: Screen, matcher: TargetMatcher) -> bool:
        step, e = option.step, option.element
        try:
            if step and e:
                target = describe_target(screen, e, matcher.values, reading=step.kind == "read")
                step = step.but(target=target, seek=[], tab=screen.tab)
            if step:
                self._run(step)
        except (SkillStopped, Unlearnable):
            return False
        if step and e and step.kind in ENTRIES:
            self._form = e.form
        return True

    def _run(self, step: SkillStep) -> None:
        """Run one step. A dialog that is new or reworded is accepted if the step meant that."""
        driver, first = self._driver, len(self._driver.steps)
        step = step.but(scene=Scene(), changes=False, when=None, calls="")
        try:
            self._executor.run(driver.look(), [step])
        except SkillStopped:
            asked = [d for taken in driver.steps[first:] for d in taken.dialogs]
            meant = step.dialogs[0].accepted if step.dialogs else bool(step.writes)
            if len(asked) != 1 or not meant or is_riskier(step, asked[0].message):
                raise
            answer = step.dialogs[0].answer if step.dialogs else ""
            message = template.literal(asked[0].message)
            dialog = asked[0].but(message=message, accepted=True, answer=answer)
            self._executor.run(driver.look(), [step.but(dialogs=[dialog])])

    def _undo(self, before: Screen, used: Element | None, first: int) -> None:
        """Get back to the screen `before`, or raise _CannotUndo."""
        driver = self._driver
        since, screen = driver.steps[first:], driver.look()
        self.met_dead_end |= bool(since)
        if any(step.sent for step in since):
            raise _CannotUndo
        undoing = [Action(kind="back")]
        if path_of(screen.url) == path_of(before.url):
            tab = next((e for e in before.controls if e.role == "tab" and e.current), None)
            switch = tab if used and used.role == "tab" else used
            undoing = [Action(kind="click", ref=switch.ref)] if switch else []
            undoing.append(Action(kind="press", key="Escape"))
        for action in undoing:
            element = screen.element(action.ref or "")
            if screen.shape != before.shape and (element or not action.ref):
                with suppress(SurfaceError):
                    screen = driver.undo(action, screen, element)
        if not screen.shape >= before.shape:
            raise _CannotUndo

    def _confirm(self, at: int, target: Target, first: int) -> None:
        """Press a confirmation button, if a write that used to leave at once now asks first."""
        driver, step = self._driver, self._steps[at]
        taken = driver.steps[first:]
        if not taken:
            return
        before, last = taken[-1].screen, taken[-1].index
        screen, _ = driver.waiter().until(
            driver.look(), lambda now: driver.steps[last].sent or now.shape - before.shape
        )
        sent = driver.steps[last].sent
        was_final = any(spec.reply and spec.reply.is_proof for spec in step.writes)
        asks = not sent or (was_final and all(write.got_bare_page for write in sent))
        if asks and not screen.errors:
            button = Target(role="button", name=f"{template.forget(target.name)} confirm")
            self._take(
                at, self._matcher(step, button), before, least=_LEAST_CONFIRMATION, depth=_MAX_DEPTH
            )
