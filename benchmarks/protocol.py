"""Rounds with learning, then the four arms on the final instances, for one application."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from benchmarks.attempt import Attempt, combine
from benchmarks.cache import Script
from benchmarks.journal import Journal
from benchmarks.lesson import Cost
from benchmarks.plan import FINAL_SEEDS, ROUND_SEEDS, Plan
from benchmarks.stage import Stage
from benchmarks.tasks import Template

ARMS = ("agent", "retries", "cache", "evoskill")
TRIES = 3

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Round:
    evoskill: list[Attempt]
    learning: Cost
    library: dict[str, Any]  # after learning


@dataclass(frozen=True)
class Measured:
    rounds: list[Round]
    finals: list[dict[str, Attempt]]  # for each instance, by arm


class Protocol:
    def __init__(self, plan: Plan, stage: Stage, baselines: Journal, evoskill: Journal) -> None:
        self._plan, self._stage = plan, stage
        self._baselines, self._evoskill = baselines, evoskill
        self._round_seeds = ROUND_SEEDS[: plan.rounds]

    def measure(self, templates: Sequence[Template]) -> Measured:
        taught = [template for template in templates if not template.held_out]
        rounds = [self._round(taught, seed) for seed in self._round_seeds] if taught else []
        seeds = FINAL_SEEDS[: self._plan.finals]
        return Measured(rounds, [self._final(t, seed) for t in templates for seed in seeds])

    def _round(self, templates: Sequence[Template], seed: int) -> Round:
        stage, journal, name = self._stage, self._evoskill, f"round {seed + 1}"
        runs = []
        for template in templates:
            practice = partial(stage.practice, template, seed)
            runs.append(journal.attempt(f"{template.id} seed {seed} evoskill", practice))

        def learn() -> Cost:
            logger.info("learning from %s", name)
            return stage.learn(name, templates, runs)

        cost = journal.once(f"{name} learning", learn)
        return Round(runs, cost, journal.once(f"{name} library", stage.inventory))

    def _final(self, template: Template, seed: int) -> dict[str, Attempt]:
        """The arms take turns on each instance, so that they meet the same load on the machine."""
        stage, name = self._stage, f"{template.id} seed {seed}"
        tries = [self._alone(template, seed)]
        while not tries[-1]["passed"] and len(tries) < TRIES:
            tries.append(self._alone(template, seed, len(tries) + 1))
        cached = tries[0]  # with nothing to repeat, the cache arm is the agent alone
        if found := self._latest_success(template):
            source, script = found
            replay = partial(stage.baseline, template, seed, script)
            cached = self._baselines.attempt(f"{name} cache of seed {source}", replay)
        learned = self._evoskill.attempt(f"{name} evoskill", partial(stage.final, template, seed))
        return dict(zip(ARMS, (tries[0], combine(tries), cached, learned), strict=True))

    def _alone(self, template: Template, seed: int, attempt: int = 1) -> Attempt:
        key = f"{template.id} seed {seed} agent try {attempt}"
        return self._baselines.attempt(key, partial(self._stage.baseline, template, seed))

    def _latest_success(self, template: Template) -> tuple[int, Script] | None:
        for seed in () if template.held_out else reversed(self._round_seeds):
            if script := self._alone(template, seed)["script"]:
                return seed, script
        return None
