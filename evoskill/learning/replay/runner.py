"""Running a task in a browser that can reach nothing but what it is given."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import reduce
from time import monotonic
from typing import Any, Literal

from playwright.sync_api import Page

from evoskill.errors import InputError
from evoskill.learning.replay.deadline import closed_after
from evoskill.learning.replay.replay import Replay, draft_id
from evoskill.learning.report import LearnReport
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.urls import desktop_app
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.guards.rate_limit import RateLimiter
from evoskill.runtime.hooks import Agent, Hooks
from evoskill.runtime.runner import RunConfig, Runner
from evoskill.settings import Settings, Variation
from evoskill.surfaces.browser.confine import Confinement
from evoskill.surfaces.browser.host import Host
from evoskill.surfaces.browser.pages import open_page
from evoskill.surfaces.browser.variations import slow_down, varied
from evoskill.surfaces.desktop.launch import open_desktop
from evoskill.surfaces.pixels.page import page_surface
from evoskill.surfaces.protocol import Surface

_UNLIMITED = 1_000_000  # requests a minute


@dataclass(frozen=True)
class Environment:
    """Where a replay takes place, and who judges it."""

    mode: Literal["sandbox", "recording"]
    hooks: Hooks
    origins: Iterable[str] = ()
    """All that its pages may reach."""
    browser_options: Mapping[str, Any] = field(default_factory=dict)
    command: str | None = None
    """Starts a desktop application."""
    variations: Sequence[Variation] = ()
    patience: float | None = None
    """Seconds, where less than the setting will do."""
    prepare: Callable[[Page], None] | None = None
    """Is given the new page, before anything is loaded in it."""
    shortcut: str = ""
    """The address that the composite may open in place of its first steps."""


@dataclass(frozen=True)
class ConfinedRunner:
    """Makes replays, and adds what they cost to `report`."""

    host: Host
    settings: Settings
    report: LearnReport
    agent: Agent | None
    """The user's own, whose runs are counted."""
    pictures_opening: bool = False
    names: Mapping[str, str] = field(default_factory=dict)
    """By `draft_id`, what to call the skills that have a name."""

    def replay(
        self,
        task: Task,
        environment: Environment,
        agent: Agent | None,
        skills: Sequence[Skill],
        drafts: Sequence[Skill],
    ) -> Replay:
        """`drafts` are skills whose writes are not yet known, and so are not held to any."""
        at_hand, settings, openings = SkillSet(), self.settings, list[bytes]()
        for skill in (*skills, *drafts):
            name = self.names.get(draft_id(skill), "under test")
            under_test = BoundSkill.to(task, skill, draft_id(skill), name)
            at_hand.add(replace(under_test, shortcut=environment.shortcut))
        if environment.patience:
            patience = min(environment.patience, settings.patience)
            settings = settings.model_copy(update={"patience": patience})
        config = RunConfig(
            task, agent, lambda origin: at_hand, settings, RateLimiter(_UNLIMITED),
            environment.hooks, mode=environment.mode, drafts=frozenset(map(draft_id, drafts)),
            on_opening=openings.append if self.pictures_opening else None,
        )  # fmt: skip
        blocked: set[str] = set()
        # A sandbox is a real application, and takes as long as a live run may.
        bound = settings.replay_seconds if environment.mode == "recording" else None
        with self._surface(task, agent, environment, settings, blocked) as surface:
            runner, began = Runner(config, surface), monotonic()
            with closed_after(surface.native, bound) if bound else nullcontext():
                run = runner.run()
            timed_out = bound is not None and monotonic() - began >= bound
        self.report.replays += 1
        self.report.agent_runs += run.agent_calls if agent is self.agent else 0
        self.report.cost += run.usage.cost
        opening = next(iter(openings), None)
        return Replay(run, runner.screenshot, opening, frozenset(blocked), timed_out=timed_out)

    @contextmanager
    def _surface(
        self, task: Task, agent: Agent | None, environment: Environment, settings: Settings,
        blocked: set[str],
    ) -> Iterator[Surface]:  # fmt: skip
        """A new browser context or application. The hosts that it is refused go to `blocked`."""
        changes = sorted(environment.variations)
        if task.url and desktop_app(task.url):
            if environment.command is None:
                raise InputError(f"to replay {task.url}, the sandbox needs a `command`")
            with open_desktop(
                task.url, environment.command, settings, agent, sandboxed=True, variations=changes
            ) as surface:
                yield surface
            return
        with Confinement(environment.origins) as confinement:
            options = reduce(varied, changes, dict(environment.browser_options))
            with open_page(self.host, {**options, "proxy": confinement.proxy}, agent) as page:
                if environment.prepare:
                    environment.prepare(page)
                if "slow" in changes:
                    slow_down(page)
                yield page_surface(page, self.settings)
        blocked |= confinement.refused
