"""Retrieval among 10,000 skills, against embedding one sentence."""

import argparse
import random
from collections.abc import Callable
from contextlib import closing
from functools import partial
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

from benchmarks.retrieval.corpus import ORIGIN
from benchmarks.speed.made_up import SYNONYMS, MadeUp, made_up, stock
from benchmarks.speed.ratio import Ratio, Side, interleaved, publish
from evoskill import Task
from evoskill.model import template
from evoskill.providers.text_encoder import open_encoder
from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.retrieval.retriever import retrieve
from evoskill.settings import Settings
from evoskill.store.store import Store

_SKILLS, _QUERIES, _WARM_UP = 10_000, 150, 5


def _own_words(text: str) -> str:
    return text


def _reworded(text: str) -> str:
    verb, _, rest = text.partition(" ")
    return f"{SYNONYMS[verb]} {rest}"


def _near_miss(text: str) -> str:
    return f"{text} if it is overdue"


_KINDS = {
    "a task in a skill's words": _own_words,
    "a reworded task": _reworded,
    "a near miss": _near_miss,
}


def sides(store: Store, settings: Settings, made: list[MadeUp]) -> list[Side]:
    """Embedding a task, and then retrieving for each kind of task.

    No skill is asked for twice, so no side finds its sentence or its skill in a cache.
    """
    asked = [one for one in made if one.skill.kind == "composite"]
    random.Random(0).shuffle(asked)
    encoder = open_encoder(settings.encoder)  # a run would go on without it, and mislead

    def task(number: int, say: Callable[[str], str]) -> str:
        skill = asked[-1].skill
        return say(template.show(skill.task, {skill.parameters[0].name: f"Nord Light {number}"}))

    def find(say: Callable[[str], str], number: int) -> None:
        text, (skill, screen) = task(number, say), asked.pop()
        found = retrieve(store, settings, Task(text), ORIGIN)
        found.refine(screen, lambda: None)
        found.atomics_for(screen)
        running = [bound.skill.task for bound in found.composites]
        if say is _near_miss:
            right = not running and skill.task in [bound.skill.task for bound in found.related]
        else:
            right = running[:1] == [skill.task]
        if not right:
            raise SystemExit(f"Retrieval went wrong for {text!r}: it would run {running}.")

    finding = [partial(find, say) for say in _KINDS.values()]
    return [lambda number: encoder.encode(task(number, _own_words)), *finding]


def measure(settings: Settings) -> list[Ratio]:
    made = made_up(_SKILLS)
    with closing(Store(settings)) as store:
        if not store.skills.has_composites():
            stock(store, made)
        update_index_and_reranker(store, settings)
        timed = sides(store, settings, made)
        times = interleaved(timed, _QUERIES, warm_up=_WARM_UP, clock=process_time)
    print("Medians:", np.median(times, axis=1).round(1))
    embedding, *finding = np.percentile(times, 95, axis=1).tolist()
    return [
        Ratio(f"Retrieval at {_SKILLS:,} skills, {kind}, p95", ms, "Embedding, p95", embedding, 5)
        for kind, ms in zip(_KINDS, finding, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", metavar="FOLDER", help="make the library there, or use it again")
    with TemporaryDirectory() as folder:
        publish("retrieval", *measure(Settings(library=parser.parse_args().keep or folder)))


if __name__ == "__main__":
    main()
