"""Replays, in browsers that can reach nothing but what they are given."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Literal

from evoskill.errors import InputError
from evoskill.learning.report import LearnReport
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.retrieval.starter_pack import starter_pack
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

_UNLIMITED = 1_000_000


def draft_id(skill: Skill) -> str:
    starter = (bound.id for bound in starter_pack() if bound.skill is skill)
    return next(starter, "") or f"draft-{skill.key[:8]}{skill.fingerprint[:8]}"


@dataclass
class ConfinedRunner:
    host: Host
    settings: Settings
    report: LearnReport
    agent: Agent | None
    """The user's own, whose runs are counted."""
    screenshot: bytes | None = None
    """The end of the latest replay."""
    refused: set[str] = field(default_factory=set)
    """The hosts that a replay tried to reach, and was not allowed to."""
    on_opening: Callable[[bytes], object] | None = None
    """Is given a screenshot of the start of each replay."""

    def replay(
        self,
        task: Task,
        agent: Agent | None,
        skills: Sequence[Skill],
        *,
        mode: Literal["sandbox", "recording"],
        hooks: Hooks,
        origins: Iterable[str] = (),
        options: Mapping[str, Any] | None = None,
        command: str | None = None,
        unproven: Sequence[Skill] = (),
        patience: float | None = None,
        variation: Variation | Sequence[Variation] | None = None,
    ) -> Run:
        repertoire = SkillSet()
        for skill in (*skills, *unproven):
            bound = BoundSkill.to(task, skill, draft_id(skill), "under test")
            repertoire.add(bound)
        settings = self.settings
        if patience:
            settings = settings.model_copy(update={"patience": min(patience, settings.patience)})
        plan = RunConfig(
            task, agent, lambda origin: repertoire, settings, RateLimiter(_UNLIMITED), hooks,
            mode=mode, unproven=frozenset(map(draft_id, unproven)), on_opening=self.on_opening,
        )  # fmt: skip
        changes = [variation] if isinstance(variation, str) else sorted(variation or ())
        opening = self._confined_page(agent, origins, options or {}, changes)
        if task.url and desktop_app(task.url):
            if command is None:
                raise InputError(f"to replay {task.url}, the sandbox needs a `command`")
            opening = open_desktop(
                task.url, command, settings, agent, sandboxed=True, variations=changes
            )
        with opening as surface:
            runner = Runner(plan, surface)
            run = runner.run()
        self.screenshot = runner.screenshot
        self.report.replays += 1
        self.report.agent_runs += run.agent_calls if agent is self.agent else 0
        self.report.cost += run.usage.cost
        return run

    @contextmanager
    def _confined_page(
        self, agent: Agent | None, origins: Iterable[str], options: Mapping[str, Any],
        changes: Sequence[Variation],
    ) -> Iterator[Surface]:  # fmt: skip
        with Confinement(origins) as confinement:
            confined = {**reduce(varied, changes, dict(options)), "proxy": confinement.proxy}
            with open_page(self.host, confined, agent) as page:
                if "slow" in changes:
                    slow_down(page)
                yield page_surface(page, self.settings)
        self.refused |= confinement.refused
