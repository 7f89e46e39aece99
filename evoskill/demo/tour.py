"""The demo's acts: work, learn, work again, redesign. It uses the library as any program would."""

import json
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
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

_MIGRATED = ("Add a supplier", "Change a price")  # all eight would double the demo's length


@dataclass(frozen=True)
class Outcome:
    """One run, as the database tells it."""

    chore: Chore
    result: RunResult
    done: bool
    unintended: list[Change]


@dataclass(frozen=True)
class Migration:
    """The skills on the new theme, before and after one `learn`."""

    before: list[Outcome]
    report: LearnReport
    after: list[Outcome]


class Tour:
    def __init__(self, open_library: Callable[..., Library], live: Shop, copy: Shop) -> None:
        self._open_library, self._live, self._copy = open_library, live, copy
        self._library, self._chores = open_library(), list(CHORES)
        self._agent: LocalAgent | None = LocalAgent()

    def close(self) -> None:
        self._library.close()

    def before(self, progress: Progress) -> list[Outcome]:
        return self._round([(chore, chore.examples[0]) for chore in self._chores], progress)

    def learn(self, progress: Progress) -> LearnReport:
        live, copy = self._live, self._copy
        sandbox = Sandbox(
            base_url=copy.origin,
            context={"storage_state": copy.storage_state()},
            reset=copy.reset,
            check=lambda task, _: is_done(copy, task),
            tasks=[c.task(live, values) for c in self._chores for values in c.examples],
        )
        # The demo stands in for the person who enables skills: the shop is its own.
        return self._library.learn(
            sandbox,
            agent=self._agent,
            approve=lambda request: request.kind == "enable_skill",
            progress=progress,
        )

    def after(self, progress: Progress) -> list[Outcome]:
        return self._round([(chore, chore.unseen) for chore in self._chores], progress)

    def redesign(self, served: list[Outcome], progress: Progress) -> Migration:
        """Give the shop a new theme, and carry over some of the skills that `served` it."""
        alone = [o.chore for o in served if o.done and not o.result.agent_calls]
        self._chores, self._agent = [c for c in alone if c.name in _MIGRATED], None
        if not self._chores:
            return Migration([], LearnReport(), [])
        progress(0, 1, "changing the theme")
        self._live.retheme()
        self._copy.retheme()
        self._library.close()
        self._library = self._open_library(patience=1.5, gate_variations=[])
        return Migration(self.before(progress), self.learn(progress), self.after(progress))

    def _round(self, work: list[tuple[Chore, Values]], progress: Progress) -> list[Outcome]:
        outcomes: list[Outcome] = []
        wrapped = self._library.wrap(self._agent, check=lambda task, _: is_done(self._live, task))
        for chore, values in work:
            task = chore.task(self._live, values)
            progress(len(outcomes), len(work), task.text)
            result = wrapped.run(task)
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
        open_library = partial(
            Library, folder.claim(location), storage_state=log_in, headed=headed or settings.headed
        )
        with closing(Tour(open_library, live, copy)) as tour:
            yield tour


def fixed(before: list[Outcome], after: list[Outcome]) -> list[Outcome]:
    """The first runs that failed, and whose kind of task a skill has since got done."""
    pairs = zip(before, after, strict=True)
    return [then for then, now in pairs if not then.done and now.done and now.result.skills]


def faults(
    before: list[Outcome], after: list[Outcome], migration: Migration | None = None
) -> list[str]:
    """What makes the demo a failure."""
    found = [] if fixed(before, after) else ["learning fixed none of the failures"]
    if migration:
        found += [f'"{o.chore.name}" did not migrate' for o in migration.after if not o.done]
        after = [*after, *migration.before, *migration.after]
    return found + [
        f'a skill took part in a wrong write in "{outcome.chore.name}"'
        for outcome in after
        if outcome.unintended and outcome.result.skills
    ]
