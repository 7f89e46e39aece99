"""Is the right skill first, is it run, and is any skill run for a near miss?"""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from benchmarks.retrieval.corpus import ORIGIN, Item, items, stock
from benchmarks.retrieval.queries import SPLITS, Query, queries
from evoskill import Task
from evoskill.model.screen import Screen
from evoskill.model.text import overlap
from evoskill.providers.text_encoder import open_encoder
from evoskill.retrieval import screen_filter
from evoskill.retrieval.matching import values
from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.retrieval.recall.indexer import PATHS, RecallPath
from evoskill.retrieval.retriever import LibrarySkillSet
from evoskill.retrieval.search import SkillSearch
from evoskill.runtime.locate import scenes
from evoskill.settings import Settings
from evoskill.store.store import Store


@dataclass(frozen=True)
class Case:
    item: Item
    query: Query
    screen: Screen

    @property
    def split(self) -> str:
        return SPLITS[self.item.template]


class Answer(NamedTuple):
    first: bool
    """The labelled skill heads the ranking."""
    runs: bool
    """Some skill would act."""
    right: bool
    """That is the labelled one, with the labelled values."""


def cases(corpus: list[Item]) -> Iterator[Case]:
    for item in corpus:
        own = [query for query in queries(item.template) if query.language == item.language]
        yield from (Case(item, query, item.screen) for query in own)
        others = (other.screen for other in corpus if other.screen is not item.screen)
        twin = max(others, key=lambda screen: overlap(screen.shape, item.screen.shape))
        yield Case(item, replace(own[0], kind="screen"), twin)


def ask(
    store: Store, settings: Settings, case: Case, wanted: str, paths: Collection[RecallPath]
) -> Answer:
    task = Task(case.query.text)
    found = LibrarySkillSet(
        store, settings, task, SkillSearch(store, settings, task, ORIGIN, paths)
    )
    found.refine(case.screen, lambda: None)
    acting = [
        bound
        for bound in found.composites
        if not scenes.mismatch(screen_filter.first_scene(bound.skill), case.screen, bound.values)
    ]
    right = any(
        b.id == wanted and b.values.items() <= case.query.values.items() for b in acting[:1]
    )
    return Answer(
        [c.summary.id for c in found.search.ranked()[:1]] == [wanted], bool(acting), right
    )


def nearest_by_text(
    settings: Settings, corpus: list[Item], asked: list[Case]
) -> list[tuple[bool, float]]:
    """Whether the closest wording is the labelled skill's, and how close. Values are left out."""
    encoder = open_encoder(settings.encoder)
    wordings = (values.MaskedText(values.mask_wording(item.skill.task)[0], ()) for item in corpus)
    skills = np.array([encoder.encode(marked.wording) for marked in wordings])
    found = []
    for case in asked:
        marked = values.guess_values(values.mask_task(Task(case.query.text)), acronyms=False)
        scores = skills @ encoder.encode(marked.wording)
        found.append((corpus[scores.argmax()] is case.item, float(scores.max())))
    return found


def tally(pairs: list[tuple[Case, Answer]]) -> dict[str, int]:
    same = [answer for case, answer in pairs if case.query.kind == "same"]
    near = [answer for case, answer in pairs if case.query.kind != "same"]
    return {
        "reworded": len(same),
        "first": sum(answer.first for answer in same),
        "served": sum(answer.right for answer in same),
        "served_wrongly": sum(answer.runs and not answer.right for answer in same),
        "near_misses": len(near),
        "accepted": sum(answer.runs for answer in near),
    }


def _by_text(
    asked: list[Case], nearest: list[tuple[bool, float]], served: int
) -> dict[str, list[Answer]]:
    """Text vectors need a threshold. Two are set on the tuning split, each to meet one aim."""
    tuning = [
        (c.query.kind, *n) for c, n in zip(asked, nearest, strict=True) if c.split == "tuning"
    ]
    same = sorted((s for kind, first, s in tuning if kind == "same" and first), reverse=True)
    near = sorted((s for kind, _, s in tuning if kind != "same"), reverse=True)
    thresholds = {
        "text vectors, serving as many": same[min(served, len(same)) - 1],
        "text vectors, 1% of near misses": near[len(near) // 100] + 1e-6,
    }
    return {
        name: [Answer(first, score >= least, first and score >= least) for first, score in nearest]
        for name, least in thresholds.items()
    }


def measure(settings: Settings, splits: Collection[str]) -> dict[str, Any]:
    corpus = items()
    asked = [case for case in cases(corpus) if case.split in splits]
    arms = {"evoskill": PATHS} | {f"without {p}": [q for q in PATHS if q != p] for p in PATHS}
    with closing(Store(settings)) as store:
        ids = stock(store, corpus)
        update_index_and_reranker(store, settings)
        answers = {
            arm: [ask(store, settings, case, ids[case.item], paths) for case in asked]
            for arm, paths in arms.items()
        }
    ours = list(zip(asked, answers["evoskill"], strict=True))
    served = tally([pair for pair in ours if pair[0].split == "tuning"])["served"]
    answers |= _by_text(asked, nearest_by_text(settings, corpus, asked), served)
    results: dict[str, Any] = {"skills": dict(Counter(item.language for item in corpus))}
    for split in splits:
        mine = [(case, answer) for case, answer in ours if case.split == split]
        results[split] = {
            "arms": {
                arm: tally([p for p in zip(asked, given, strict=True) if p[0].split == split])
                for arm, given in answers.items()
            },
            "languages": {
                language: tally([p for p in mine if p[0].query.language == language])
                for language in ("en", "zh")
            },
            "near_misses": dict(Counter(c.query.kind for c, _ in mine if c.query.kind != "same")),
            "not_first": [c.query.text for c, a in mine if c.query.kind == "same" and not a.first],
            "run_wrongly": [
                c.query.text for c, a in mine if a.runs and not (a.right and c.query.kind == "same")
            ],
        }
    return results
