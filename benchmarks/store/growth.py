"""Memory and time as a library grows, each size measured in a new process."""

import argparse
import random
import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import product
from multiprocessing import get_context
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.manual import publish, table
from benchmarks.store.bulk import insert_skills
from evoskill import Task
from evoskill.model.screen import Screen
from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.retrieval.retriever import retrieve
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.cli.records import ORIGIN, a_skill

_WORDS = (
    "Add Open Close Approve Print Copy Export Renew Assign Archive",
    "new old late paid draft local urgent yearly shared foreign",
    "sales travel payroll freight budget audit repair tax stock lease",
    "order invoice report claim ticket plan permit quote contract receipt",
)
_TASKS = [" ".join(words) + " {name}" for words in product(*map(str.split, _WORDS))]
random.Random(0).shuffle(_TASKS)
_QUERIES = 60


def _grow(settings: Settings, held: int, size: int) -> None:
    """Copies of one skill under other tasks, all on one origin."""
    with closing(Store(settings)) as store:
        first = store.skills.select()[0] if held else a_skill(store, task=_TASKS[0])
        copies = (first.skill.but(task=task) for task in _TASKS[held or 1 : size])
        insert_skills(store, copies, first.evidence)
        update_index_and_reranker(store, settings)


def _measure(settings: Settings, size: int) -> tuple[float, float, float, float, float]:
    screen, began = Screen(url=ORIGIN), perf_counter()
    with closing(Store(settings)) as store:
        opening = perf_counter() - began

        def seconds(task: str, reworded: bool) -> float:
            began = perf_counter()
            text = task.format(name="Li Wen")
            found = retrieve(
                store, settings, Task(f"Now {text.lower()}" if reworded else text), ORIGIN
            )
            found.refine(screen, lambda: None)
            took = perf_counter() - began
            assert task in [bound.skill.task for bound in (*found.composites, *found.related)]
            return took

        asked = random.Random(size).choices(_TASKS[:size], k=_QUERIES)
        same, other = (median(seconds(task, how) for task in asked) for how in (False, True))
        on_disk = sum(path.stat().st_size for path in store.folder.rglob("*") if path.is_file())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    return on_disk / 1e6, peak / 1e6, opening * 1000, same * 1000, other * 1000


def _apart(work, *given):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *given).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="lexical")
    with TemporaryDirectory() as folder:
        settings, figures = Settings(library=folder, encoder=parser.parse_args().encoder), []
        for held, size in ((0, 1000), (1000, 10_000)):
            _apart(_grow, settings, held, size)
            figures.append(_apart(_measure, settings, size))
    names = (
        "Library on disk, MB", "Peak memory of the process, MB", "Opening it, ms",
        "Retrieval in the skill's own words, median ms", "Retrieval in other words, median ms",
    )  # fmt: skip
    rows = (
        [name, f"{small:.1f}", f"{large:.1f}", f"{large / small:.2f}"]
        for name, small, large in zip(names, *figures, strict=True)
    )
    headers = [f"Encoder: {settings.encoder}", "1,000 skills", "10,000", "Ratio"]
    publish("team.md", "growth", table(headers, rows))


if __name__ == "__main__":
    main()
