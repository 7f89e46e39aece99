"""Repair by a language model: diagnose, draft, check the draft, replay it, and go round again."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from evoskill.errors import EvoskillError
from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.errors import SEE_TO_THAT, Unlearnable
from evoskill.learning.gate.rules import check_rules
from evoskill.learning.proposers.llm.context import PromptContext
from evoskill.learning.proposers.llm.schema import (
    MAX_SKILLS,
    MAX_STEPS,
    PlanBuilder,
    PlannedSkill,
    RepairPlan,
)
from evoskill.learning.proposers.repair.search import Repair
from evoskill.learning.replay.replay import took_part
from evoskill.learning.report import LearnReport
from evoskill.model import template
from evoskill.model.skill import Skill
from evoskill.model.text import quote, shorten
from evoskill.model.trajectory import Cause, Run, Usage
from evoskill.model.urls import path_fits
from evoskill.providers.failures import ModelError
from evoskill.providers.language_model import Shape, language_model
from evoskill.providers.prompts import render
from evoskill.settings import Settings

Attempt = Callable[[Sequence[Skill]], Run]
_MAX_RELATED, _MAX_PROSE = 8, 600


class _Finding(BaseModel):
    # The model's diagnosis. A docstring here would be sent to it, as part of the schema.
    evidence: str
    step: str
    cause: Cause


class _Review(BaseModel):
    # The model's check of its own draft.
    concerns: str
    sound: bool


class _BudgetSpent(Exception):
    """The model's answers have cost `max_cost`."""


def model_repair(
    settings: Settings, report: LearnReport, failed: Run, builder: AtomicSkillBuilder,
    related: Sequence[Skill], attempt: Attempt,
) -> Repair | None:  # fmt: skip
    """Atomic skills with which the task passes, and that run. `attempt` replays it with drafts.

    Raises Unlearnable, with `again`, if the provider cannot be used at all.
    """
    if settings.proposer is None or failed.outage:
        return None
    with suppress(_BudgetSpent):
        return _Conversation(settings, report, failed, builder, attempt).repair(related)
    return None


class _Conversation:
    """The questions to the model about one failed run."""

    def __init__(
        self,
        settings: Settings,
        report: LearnReport,
        failed: Run,
        builder: AtomicSkillBuilder,
        attempt: Attempt,
    ) -> None:
        self._settings, self._report, self._attempt = settings, report, attempt
        self._context = PromptContext(failed, builder.values)
        self._builder = PlanBuilder(
            self._context, replace(builder, proposer=f"{settings.proposer}")
        )
        self._spent = 0.0

    def repair(self, related: Sequence[Skill]) -> Repair | None:
        context, first = self._context, self._context.first
        suspects, diagnosis = self._diagnose()
        if diagnosis.get("cause") == "environment":
            return None
        record: dict[str, Any] = {
            "task": context.goal(),
            "failed_run": context.run(first, suspects),
            "diagnosis": diagnosis,
            "related_skills": self._closest(related),
        }
        earlier: list[dict[str, Any]] = []
        tried: set[frozenset[str]] = set()
        for _ in range(self._settings.proposer_rounds):
            draft = self._ask(RepairPlan, "propose.md", record | {"earlier_drafts": earlier})
            if isinstance(draft, str):
                earlier.append({"failed_because": draft})
                continue
            if not draft.skills:
                return None
            try:
                skills = self._checked(draft.skills, record, tried)
            except Unlearnable as problem:
                reason = problem.why
            else:
                run = self._attempt(skills)
                if _mended(skills, run):
                    return self._minimal(draft.skills, Repair(skills, run))
                if run.outage:
                    raise _unavailable(f"The sandbox did not answer: {run.outage}.")
                letter, reason = context.add(run), _shortfall(skills, run)
                record["latest_replay"] = context.run(letter, [context.blamed(letter)])
            plans = [plan.model_dump() for plan in draft.skills[:MAX_SKILLS]]
            earlier.append({"skills": plans, "failed_because": reason})
        return None

    def _closest(self, related: Sequence[Skill]) -> list[str]:
        """Those that took part in the failed run come first, then those for its screens."""
        run = self._context.runs[0]

        def distance(skill: Skill) -> tuple[bool, bool]:
            path = skill.trigger.scene.path if skill.trigger else None
            urls = (step.screen.url for step in run.steps)
            here = path and any(path_fits(template.forget(path), url, {}) for url in urls)
            return not took_part(skill, run), not here

        closest = sorted(related, key=distance)[:_MAX_RELATED]
        return [shorten(skill.describe(), _MAX_PROSE) for skill in closest]

    def _diagnose(self) -> tuple[set[int], dict[str, str]]:
        """The steps whose screens matter, and the model's finding if it made a usable one."""
        context, first = self._context, self._context.first
        suspects = {context.blamed(first)}
        record = {"task": context.goal(), "failed_run": context.run(first, suspects, blind=True)}
        finding = self._ask(_Finding, "diagnose.md", record)
        if isinstance(finding, str):
            return suspects, {}
        with suppress(Unlearnable):
            suspects.add(context.step(finding.step).index)
        return suspects, {
            name: shorten(said, _MAX_PROSE) for name, said in finding.model_dump().items()
        }

    def _checked(
        self, plans: list[PlannedSkill], record: dict[str, Any], tried: set[frozenset[str]]
    ) -> tuple[Skill, ...]:
        """The rules come first, since they cost nothing."""
        skills = self._built(plans)
        keys = frozenset(skill.key for skill in skills)
        if keys in tried:
            raise Unlearnable("That very repair has already been replayed, and failed.")
        review = self._ask(_Review, "review.md", record | {"draft": [s.describe() for s in skills]})
        if isinstance(review, str):
            raise Unlearnable(f"It could not be checked: {review}")
        if not review.sound:
            raise Unlearnable(f"Your own check found: {quote(review.concerns, _MAX_PROSE)}")
        tried.add(keys)
        return skills

    def _built(self, plans: list[PlannedSkill]) -> tuple[Skill, ...]:
        skills = self._builder.skills(plans)
        for skill in skills:
            if objection := check_rules(Candidate(skill, grounded_in=self._context.runs)):
                raise Unlearnable(objection)
        return skills

    def _minimal(self, plans: list[PlannedSkill], repair: Repair) -> Repair:
        """Drop each step that the task passes without: a page may have talked the model into it."""
        tested: set[int] = set()
        while untested := [s for plan in plans for s in plan.steps if id(s) not in tested]:
            fewer = list(_without(plans, untested[-1]))
            tested.add(id(untested[-1]))
            with suppress(Unlearnable):
                skills = self._built(fewer)
                if skills and _mended(skills, run := self._attempt(skills)):
                    plans, repair = fewer, Repair(skills, run)
        return repair

    def _ask(self, shape: type[Shape], prompt: str, record: dict[str, Any]) -> Shape | str:
        """The answer, or why it was of no use."""
        settings = self._settings
        assert settings.proposer is not None
        if self._spent >= settings.max_cost:
            raise _BudgetSpent
        system = render(
            "evoskill.learning.proposers.llm", prompt, max_skills=MAX_SKILLS, max_steps=MAX_STEPS
        )
        try:
            model = language_model(settings, settings.proposer)
            answer = model.ask(shape, system=system, text=json.dumps(record, ensure_ascii=False))
        except EvoskillError as error:
            if not isinstance(error, ModelError) or error.usage == Usage():  # it never answered
                raise _unavailable(f"The proposer's model failed: {error}") from None
            self._count(error.usage)
            return str(error)
        self._count(answer.usage)
        return answer.value

    def _count(self, usage: Usage) -> None:
        self._spent += usage.cost
        self._report.cost += usage.cost


def _unavailable(why: str) -> Unlearnable:
    return Unlearnable(why, SEE_TO_THAT, again=True)


def _mended(skills: Sequence[Skill], run: Run) -> bool:
    return run.passed and any(took_part(skill, run) for skill in skills)


def _without(plans: list[PlannedSkill], step: object) -> Iterator[PlannedSkill]:
    for plan in plans:
        if steps := [other for other in plan.steps if other is not step]:
            yield plan.model_copy(update={"steps": steps})


def _shortfall(skills: Sequence[Skill], run: Run) -> str:
    idle = [str(n) for n, skill in enumerate(skills, 1) if not took_part(skill, run)]
    said = [f"In the replay, skill {' and '.join(idle)} never acted."] if idle else []
    if not run.passed:
        said.append(f"The replay ended as {run.status}: {quote(run.reason, _MAX_PROSE)}")
    return " ".join(said)
