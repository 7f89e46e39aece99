"""Which recall paths put the right skill on the matcher's shortlist?"""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from benchmarks.retrieval.corpus import ORIGIN, Item, items, past_run, stock
from benchmarks.retrieval.queries import queries
from evoskill import Task
from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.retrieval.recall.indexer import PATHS, RecallPath
from evoskill.retrieval.search import SkillSearch
from evoskill.settings import Settings
from evoskill.store.store import Store

ARMS: dict[str, Collection[RecallPath]] = {
    "All three": PATHS,
    **{f"Without {path}": [other for other in PATHS if other != path] for path in PATHS},
    **{f"Only {path}": [path] for path in PATHS},
}


class Situation(NamedTuple):
    name: str
    language: str
    """Of the queries. The skills are in English."""
    one_screen: bool = False
    """Every skill starts on the same screen, as on a dashboard."""
    served_before: bool = False
    """Each skill has once served another wording in that language."""


SITUATIONS = (
    Situation("English", "en"),
    Situation("Chinese", "zh"),
    Situation("English, one screen", "en", one_screen=True),
    Situation("Chinese, one screen", "zh", one_screen=True),
    Situation("Chinese, one screen, served before", "zh", one_screen=True, served_before=True),
)


def _on_one_screen(corpus: list[Item]) -> Iterator[Item]:
    home = corpus[0]
    for item in corpus:
        first, *rest = item.skill.steps
        steps = [first.but(scene=home.skill.steps[0].scene), *rest]
        yield replace(item, skill=item.skill.but(steps=steps), screen=home.screen)


def _listed(store: Store, text: str, item: Item, paths: Collection[RecallPath]) -> list[str]:
    search = SkillSearch(store, store.settings, Task(text), ORIGIN, paths)
    search.by_meaning()
    search.by_screen(item.screen, lambda: None)
    return [candidate.summary.id for candidate in search.shortlist()]


def _measure(situation: Situation) -> dict[str, int]:
    corpus = [item for item in items() if item.language == "en"]
    corpus = [*_on_one_screen(corpus)] if situation.one_screen else corpus
    with tempfile.TemporaryDirectory() as folder, closing(Store(Settings(library=folder))) as store:
        ids, asked = stock(store, corpus), []
        for item in corpus:
            same = (q for q in queries(item.template) if q.kind == "same")
            texts = [q.text for q in same if q.language == situation.language]
            if texts and situation.served_before:
                run = past_run(store, texts[0], item.screen)
                store.skills.record(ids[item], run, succeeded=True)
            asked += [(item, text) for text in texts[situation.language == "zh" :]]
        update_index_and_reranker(store, store.settings)
        return {"queries": len(asked)} | {
            arm: sum(ids[item] in _listed(store, text, item, paths) for item, text in asked)
            for arm, paths in ARMS.items()
        }


def measure() -> dict[str, dict[str, int]]:
    return {situation.name: _measure(situation) for situation in SITUATIONS}
