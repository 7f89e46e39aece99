"""What is stored about a job's run."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from evoskill.jobs.spec import Example, Job
from evoskill.model.base import Data, now
from evoskill.model.skill import Skill
from evoskill.settings import Variation
from evoskill.store.jobs import JobRun

if TYPE_CHECKING:
    from evoskill.store.store import Store

_SILENCE = 20  # seconds without a heartbeat, after which a run is taken to have been killed


class Subject(Data):
    """A skill as it was when the run began. One from a file or the starter pack has no id."""

    name: str
    skill: Skill
    id: str = ""
    version: int = 0
    state: str = ""
    objection: str = ""
    """Why this sandbox cannot vouch for it."""
    fault: str = ""
    """The rule that it breaks, for which it is not replayed at all."""


class Case(Data):
    id: str
    """The same in every run of a job, so that runs can be compared."""
    task: int
    variation: Variation | None = None
    repeat: int = 1
    skills: list[int] = Field([])
    """Which of the plan's skills are at hand."""
    tests: int | None = None
    """The one of them that is being validated."""
    control: bool = False
    """A replay without any skill under test, which may well fail."""


class Plan(Data):
    """All that is needed to resume, so that a later edit of the file changes nothing."""

    job: Job
    folder: str
    tasks: list[Example]
    skills: list[Subject]
    tested: list[int] = Field([])
    cases: list[Case]

    def title(self, case: Case) -> str:
        notes: list[str] = [case.variation] if case.variation else []
        notes += [f"repeat {case.repeat}"] * (self.job.repeats > 1)
        notes += [] if case.tests is None else [f"with {self.skills[case.tests].name}"]
        return self.tasks[case.task].text + (f" [{', '.join(notes)}]" if notes else "")


class Result(Data):
    status: Literal["passed", "failed", "error"]
    """An error is the environment's, and counts against no skill."""
    reason: str = ""
    fired: list[str] = Field([])
    blamed: list[str] = Field([])
    wrote: bool = False
    wrong: bool = False
    """A composite skill wrote or ran to its end, and the task failed."""
    wrote_wrongly: bool = False
    """The task failed after a write with its values, by whomever."""
    passes_idly: bool = False
    """Of a control: its check passes when nothing is done."""
    steps: list[str] = Field([])
    agent_calls: int = 0
    cost: float = 0
    seconds: float = 0
    worker: str = ""
    attempts: int = 1


class Finding(Data):
    """What a run shows about one skill."""

    name: str
    verdict: Literal["passed", "failed", "untested"]
    passed: int
    total: int
    reason: str = ""
    change: str = ""
    """The state into which the job put it."""


class Summary(Data):
    passed: int
    total: int
    errors: int = 0
    previous: str = ""
    drop: float | None = None
    """Since the previous run, on the cases that both have judged."""
    problems: list[str] = Field([])
    """Why the job fails."""
    skills: list[Finding] = Field([])

    @property
    def rate(self) -> float:
        return self.passed / self.total if self.total else 0


@dataclass(frozen=True)
class Report:
    run: JobRun
    plan: Plan
    results: dict[str, Result]

    @classmethod
    def load(cls, store: "Store", id_or_name: str) -> "Report":
        run = store.jobs.get(id_or_name)
        results = {k: Result.model_validate_json(v) for k, v in store.jobs.results(run.id).items()}
        return cls(run, Plan.model_validate_json(store.jobs.plan(run.id)), results)

    @property
    def summary(self) -> Summary | None:
        return summary_of(self.run)

    @property
    def counted(self) -> list[Case]:
        return [case for case in self.plan.cases if not case.control]

    def control_of(self, case: Case) -> Case | None:
        return self._controls.get((case.task, case.variation, case.repeat))

    @cached_property
    def _controls(self) -> dict[tuple[int, str | None, int], Case]:
        return {(c.task, c.variation, c.repeat): c for c in self.plan.cases if c.control}


def summary_of(run: JobRun) -> Summary | None:
    return Summary.model_validate_json(run.summary) if run.summary else None


def state_of(run: JobRun) -> str:
    silent = (now() - run.heartbeat).total_seconds() > _SILENCE
    return "interrupted" if run.state == "running" and silent else run.state


def percent(share: float) -> str:
    """Never rounded to 100%, nor to 0%, unless it is."""
    shown = min(max(share * 100, 0.1), 99.9) if 0 < share < 1 else share * 100
    return f"{shown:.1f}".removesuffix(".0") + "%"
