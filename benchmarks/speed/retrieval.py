"""Retrieval among 10,000 skills, against embedding one sentence."""

import argparse
import random
from contextlib import closing
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np

from benchmarks.retrieval.corpus import ORIGIN
from benchmarks.speed.made_up import SYNONYMS, MadeUp, made_up, stock
from benchmarks.speed.ratio import Ratio, Side, interleaved, publish
from evoskill import Task
from evoskill.model import template
from evoskill.providers.text_encoder import open_encoder
from evoskill.retrieval.experience import digest
from evoskill.retrieval.retriever import retrieve
from evoskill.settings import Settings
from evoskill.store.store import Store

_SKILLS, _QUERIES, _WARM_UP = 10_000, 200, 10


def sides(store: Store, settings: Settings, made: list[MadeUp]) -> list[Side]:
    """Embedding a task, retrieving for a reworded one, and for one in a skill's own words.

    No skill is asked for twice, so no side finds its sentence or its skill in a cache.
    """
    composites = [one for one in made if one.skill.kind == "composite"]
    asked = random.Random(0).sample(composites, 2 * (_QUERIES + _WARM_UP))
    encoder = open_encoder(settings.encoder)  # a run would go on without it, and mislead

    def text(number: int, *, reworded: bool) -> str:
        skill = asked[2 * number + reworded].skill
        said = template.show(skill.task, {skill.parameters[0].name: f"Northern Lights {number}"})
        verb, _, rest = said.partition(" ")
        return f"{SYNONYMS[verb]} {rest}" if reworded else said

    def find(number: int, *, reworded: bool) -> None:
        skill, screen = asked[2 * number + reworded]
        found = retrieve(store, settings, Task(text(number, reworded=reworded)), ORIGIN)
        found.refine(screen, lambda: None)
        found.atomics_for(screen)
        if [bound.skill.task for bound in found.composites[:1]] != [skill.task]:
            raise SystemExit(f"The skill for {text(number, reworded=reworded)!r} was not found.")

    return [
        lambda number: encoder.encode(text(number, reworded=True)),
        lambda number: find(number, reworded=True),
        lambda number: find(number, reworded=False),
    ]


def measure(settings: Settings) -> list[Ratio]:
    made = made_up(_SKILLS)
    with closing(Store(settings)) as store:
        if not store.skills.has_composites():
            stock(store, made)
        digest(store, settings)
        timed = sides(store, settings, made)
        times = interleaved(timed, _QUERIES, warm_up=_WARM_UP, clock=process_time)
    print("Medians:", np.median(times, axis=1).round(1))
    embedding, reworded, own_words = np.percentile(times, 95, axis=1).tolist()
    return [
        Ratio(f"Retrieval at {_SKILLS:,} skills, {how}, p95", ms, "Embedding it, p95", embedding, 5)
        for how, ms in (("a reworded task", reworded), ("a task in a skill's words", own_words))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", metavar="FOLDER", help="make the library there, or use it again")
    with TemporaryDirectory() as folder:
        publish("retrieval", *measure(Settings(library=parser.parse_args().keep or folder)))


if __name__ == "__main__":
    main()
