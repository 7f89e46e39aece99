"""How tasks go in the sandbox without a new skill."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.model.skill import ANY_ORIGIN, IN_SERVICE, Skill, StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.starter_pack import starter_pack
from evoskill.settings import Settings
from evoskill.store.store import Store


@dataclass(frozen=True)
class Baseline:
    """A task, and its replays without the candidate."""

    task: Task
    runs: list[Run]
    feasible: bool
    """It is known that the task can be done in this sandbox."""
    is_live: bool = False
    """Its one run is the live one in which the agent passed, and no replay."""

    @property
    def pass_rate(self) -> float:
        return sum(run.passed for run in self.runs) / len(self.runs)


def atomics_in_service(store: Store, settings: Settings, origin: str) -> list[StoredSkill]:
    """The library's atomic skills that a live run on that origin has."""
    origins = settings.origins_like(origin) | {ANY_ORIGIN}
    return store.skills.select(states=IN_SERVICE, origins=origins, kind="atomic")


class Baselines:
    """The baselines of tasks, each replayed when it is first asked for.

    The agent has the `known` skills and the starter pack. With `idle` nothing acts, and every
    task is taken to be feasible.
    """

    def __init__(
        self,
        replayer: SandboxReplayer,
        known: Sequence[Skill] = (),
        tell: Callable[[str], object] = lambda doing: None,
        *,
        idle: bool = False,
    ) -> None:
        self._replayer, self._idle, self.tell = replayer, idle, tell
        starters = starter_pack() if replayer.settings.starter_pack and not idle else ()
        self.known = [*known, *(bound.skill for bound in starters)]
        self._runs: dict[str, list[Run]] = {}
        self.passing: list[Run] = []
        """Every replay that has passed, with a new skill or without."""
        self.failing: list[Run] = []
        self.live_pass: Run | None = None
        """A run in which the agent alone did one of the tasks."""

    def known_of(self, task: Task) -> Baseline:
        """As `of`, but a live pass stands in until the task has to be replayed."""
        live = self.live_pass
        is_its = live and (live.task.text, live.task.to_task().values) == (task.text, task.values)
        if live and is_its and _key(task) not in self._runs:
            return Baseline(task, [live], feasible=False, is_live=True)
        return self.of(task)

    def of(self, task: Task) -> Baseline:
        key = _key(task)
        if key not in self._runs:
            self.tell("replaying without a new skill")
            runs = self._runs[key] = [self._replay(task)]
            if runs[0].usage.input_tokens:  # a model does not do the same thing twice
                runs += [
                    self._replay(task) for _ in range(self._replayer.settings.gate_repeats - 1)
                ]
            self.passing += [run for run in runs if run.passed and run.steps]
            self.failing += [run for run in runs if not run.passed]
        runs = self._runs[key]
        return Baseline(task, runs, self._idle or any(r.task == runs[0].task for r in self.passing))

    def _replay(self, task: Task) -> Run:
        agent = None if self._idle else self._replayer.agent
        return self._replayer.replay(task, agent=agent, skills=self.known).run


def _key(task: Task) -> str:
    return repr((task.text, task.values, task.url))
