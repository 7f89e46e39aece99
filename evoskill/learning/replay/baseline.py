"""How the tasks of one kind go in the sandbox without a new skill."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from evoskill.learning.gate.trials import Baseline
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.model.skill import ANY_ORIGIN, Skill, StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.retrieval.starter_pack import starter_pack
from evoskill.settings import Settings
from evoskill.store.skills.repository import IN_SERVICE
from evoskill.store.store import Store


def is_unreachable(run: Run) -> bool:
    """It says nothing about the agent: the sandbox, the browser or the check broke down."""
    broke = run.reason.startswith(("The browser", "The check raised"))
    return not run.passed and (bool(run.outage) or broke)


def in_service(store: Store, settings: Settings, origin: str) -> list[StoredSkill]:
    """The library's atomic skills that a live run on that origin has."""
    origins = settings.origins_like(origin) | {ANY_ORIGIN}
    return store.skills.select(states=IN_SERVICE, origins=origins, kind="atomic")


class Baselines:
    """Each task is replayed when it is first asked for."""

    def __init__(
        self, practice: SandboxReplayer, known: Sequence[Skill], tell: Callable[[str], object]
    ) -> None:
        self._practice, self._tell = practice, tell
        starters = starter_pack() if practice.arena.settings.starter_pack else ()
        self.known = [*known, *(bound.skill for bound in starters)]
        self._controls: dict[str, Baseline] = {}
        self.passing: list[Run] = []
        """Every replay that has passed, with a new skill or without."""
        self.failing: list[Run] = []

    def of(self, task: Task) -> Baseline:
        key, arena = repr((task.text, task.values, task.url)), self._practice.arena
        if key not in self._controls:
            self._tell("replaying without a new skill")
            runs = [self._practice.replay(task, arena.agent, self.known)]
            if runs[0].usage.input_tokens:  # a model does not do the same thing twice
                repeats = range(arena.settings.gate_repeats - 1)
                runs += [self._practice.replay(task, arena.agent, self.known) for _ in repeats]
            self.passing += [run for run in runs if run.passed and run.steps]
            self.failing += [run for run in runs if not run.passed]
            self._controls[key] = Baseline(task, runs, feasible=False)
        control = self._controls[key]
        done = any(run.task == control.runs[0].task for run in self.passing)
        return replace(control, feasible=done)
