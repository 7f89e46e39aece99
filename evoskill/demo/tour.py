"""The demo's three acts: work, learn, work again. It uses the library as any program would."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from evoskill.agents.local import LocalAgent
from evoskill.demo import folder
from evoskill.demo.chores import CHORES, Chore, Values, is_done, unintended
from evoskill.demo.shop import Change, Shop
from evoskill.learning.report import LearnReport, Progress
from evoskill.learning.sandbox import Sandbox
from evoskill.library import Library
from evoskill.providers.text_encoder import load_encoder
from evoskill.runtime.result import RunResult
from evoskill.settings import load_settings


@dataclass(frozen=True)
class Outcome:
    """One run, as the database tells it."""

    chore: Chore
    result: RunResult
    done: bool
    unintended: list[Change]


class Tour:
    def __init__(self, library: Library, live: Shop, copy: Shop) -> None:
        self._library, self._live, self._copy = library, live, copy
        self._agent = LocalAgent()
        self._wrapped = library.wrap(self._agent, check=lambda task, _: is_done(live, task))

    def before(self, progress: Progress) -> list[Outcome]:
        return self._round([(chore, chore.examples[0]) for chore in CHORES], progress)

    def learn(self, progress: Progress) -> LearnReport:
        live, copy = self._live, self._copy
        sandbox = Sandbox(
            base_url=copy.origin,
            context={"storage_state": copy.storage_state()},
            reset=copy.reset,
            check=lambda task, _: is_done(copy, task),
            tasks=[chore.task(live, values) for chore in CHORES for values in chore.examples],
        )
        # The demo stands in for the person who enables skills: the shop is its own.
        return self._library.learn(
            sandbox,
            agent=self._agent,
            approve=lambda request: request.kind == "enable_skill",
            progress=progress,
        )

    def after(self, progress: Progress) -> list[Outcome]:
        return self._round([(chore, chore.unseen) for chore in CHORES], progress)

    def _round(self, work: list[tuple[Chore, Values]], progress: Progress) -> list[Outcome]:
        outcomes: list[Outcome] = []
        for chore, values in work:
            task = chore.task(self._live, values)
            progress(len(outcomes), len(work), task.text)
            result = self._wrapped.run(task)
            stray = unintended(self._live.changes(), task)
            outcomes.append(Outcome(chore, result, is_done(self._live, task), stray))
            self._live.reset()
        return outcomes


@contextmanager
def open_tour(location: str, *, headed: bool = False) -> Iterator[Tour]:
    """Starts the shop and its sandbox copy, with a new library at `location`."""
    settings = load_settings()
    with Shop() as live, Shop() as copy, TemporaryDirectory() as scratch:
        log_in = Path(scratch, "log-in.json")
        log_in.write_text(json.dumps(live.storage_state()))
        load_encoder(settings.encoder)  # or the first task would be timed with the model's loading
        with Library(
            folder.claim(location), storage_state=log_in, headed=headed or settings.headed
        ) as library:
            yield Tour(library, live, copy)


def fixed(before: list[Outcome], after: list[Outcome]) -> list[Outcome]:
    """The first runs that failed, and whose kind of task a skill has since got done."""
    pairs = zip(before, after, strict=True)
    return [then for then, now in pairs if not then.done and now.done and now.result.skills]


def faults(before: list[Outcome], after: list[Outcome]) -> list[str]:
    """What makes the demo a failure."""
    found = [] if fixed(before, after) else ["learning fixed none of the failures"]
    return found + [
        f'a skill took part in a wrong write in "{outcome.chore.name}"'
        for outcome in after
        if outcome.unintended and outcome.result.skills
    ]
