"""One call of `learn`, and what it cost."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypedDict

from playwright.sync_api import Page

from benchmarks.journal import Journal
from benchmarks.shelf import approve
from benchmarks.stopwatch import Stopwatch
from evoskill import Episode, Library, Sandbox, Task

Agent = Callable[[Episode], None]


class Cost(TypedDict):
    seconds: float
    replays: int
    agent_calls: int
    dollars: float


NOTHING = Cost(seconds=0, replays=0, agent_calls=0, dollars=0)


def total(costs: Sequence[Cost]) -> Cost:
    return Cost(
        seconds=sum(cost["seconds"] for cost in costs),
        replays=sum(cost["replays"] for cost in costs),
        agent_calls=sum(cost["agent_calls"] for cost in costs),
        dollars=sum(cost["dollars"] for cost in costs),
    )


class Lesson:
    """The cost is journalled at every replay, so that a kill does not make learning look cheap.

    `learn` itself keeps what it has concluded about each kind of task.
    """

    def __init__(self, journal: Journal, key: str) -> None:
        self._journal, self._key = journal, f"{key} so far"
        self.resumed = journal.get(self._key) is not None
        self._earlier: Cost = journal.get(self._key) or NOTHING
        self._cost = NOTHING.copy()

    def learn(self, library: Library, sandbox: Sandbox, agent: Agent | None) -> Cost:
        watch, cost = Stopwatch(), self._cost

        def save(*_: object) -> None:
            cost["seconds"] = watch.seconds
            self._journal.put(self._key, total([self._earlier, cost]))

        def reset() -> None:
            cost["replays"] += 1
            save()
            sandbox.reset()

        def check(task: Task, page: Page) -> bool:
            with watch.paused():
                return bool(sandbox.check and sandbox.check(task, page))

        report = library.learn(
            replace(sandbox, reset=reset, check=check),
            agent=agent and self._metered(agent),
            approve=approve,
            progress=save,
        )
        save()
        with (self._journal.folder / "learning.log").open("a", encoding="utf-8") as log:
            print(report, end="\n\n", file=log)
        return total([self._earlier, cost])

    def _metered(self, agent: Agent) -> Agent:
        def metered(episode: Any) -> None:
            self._cost["agent_calls"] += 1
            spend = episode.spend

            def counted(input_tokens: int = 0, output_tokens: int = 0, cost: float = 0) -> None:
                self._cost["dollars"] += cost
                spend(input_tokens, output_tokens, cost)

            episode.spend = counted
            agent(episode)

        return metered
