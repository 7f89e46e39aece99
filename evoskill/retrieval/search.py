"""One search for the composite skill that does a task: recall, two filters, then the order."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evoskill.model.screen import Screen
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.providers.text_encoder import Vector
from evoskill.retrieval import screen_filter
from evoskill.retrieval.matching.exact import bind
from evoskill.retrieval.matching.grammar import NEAR_SYNONYMS
from evoskill.retrieval.matching.paraphrase import ParaphraseMatch, match_paraphrase, may_mean
from evoskill.retrieval.matching.values import mask_task
from evoskill.retrieval.rank import reranker
from evoskill.retrieval.rank.reranker import Features, Weights
from evoskill.retrieval.recall import embeddings, keys
from evoskill.retrieval.recall.indexer import PATHS, RecallPath, Spaces
from evoskill.settings import Settings
from evoskill.store.search.keyword_index import KEYS
from evoskill.store.search.summaries import SkillSummary
from evoskill.store.store import Store

Picture = Callable[[], bytes | None]
RECALLED = 10
_WIDEST = 640
_SAME_OPENING = 30


@dataclass
class Candidate:
    card: SkillSummary
    reading: ParaphraseMatch
    recalled_by: list[str] = field(default_factory=list)
    scores: dict[RecallPath, float] = field(default_factory=dict)
    controls: float | None = None
    """How like the screen's controls are to those of the screens that it has started on."""
    misfit: str = ""
    """The shape filter's objection."""
    doubt: str = ""
    """Why it may not run although its wording fits."""
    score: float = 0

    @property
    def objection(self) -> str:
        """The meaning filter's."""
        return self.reading.objection or self.doubt

    @property
    def accepted(self) -> bool:
        return not self.misfit and not self.objection

    @property
    def features(self) -> Features:
        meaning, screen, trajectories = (self.scores.get(path, 0) for path in PATHS)
        reuse = reranker.success_rate(self.card.successes, self.card.failures)
        return Features(meaning, screen, trajectories, reuse, self.card.validation)


def weights_note(spaces: Spaces) -> str:
    return f"weights:{spaces.encoder.name}"


class SkillSearch:
    """`origin` is empty on a blank page, and None to search every origin's skills.

    Only a `thorough` one finds out all that speaks against a skill that cannot run anyway.
    """

    def __init__(
        self, store: Store, settings: Settings, task: Task, origin: str | None,
        paths: Collection[RecallPath] = PATHS, *, thorough: bool = False,
    ) -> None:  # fmt: skip
        self._store, self._task, self._paths, self._blank = store, task, paths, origin == ""
        self._thorough = thorough
        self._catalogue, self.spaces = store.catalogue, Spaces(store, settings)
        self.origins = settings.origins_like(origin) if origin else None
        self.marked = mask_task(task)
        self.stamp = self._catalogue.stamp()
        if not self.stamp.is_current(KEYS):
            self.stamp = self._catalogue.update_keys(keys.of_skill)
        stocked = self._catalogue.details(keys.COMPOSITE, self.stamp).keys()
        self._stocked = set(stocked if self.origins is None else stocked & self.origins)
        self._found: dict[str, Candidate] = {}
        self._queries: dict[RecallPath, Vector] = {}
        self._screen: Screen | None = None

    def _usable(self, card: SkillSummary) -> bool:
        """On a blank page, only a skill that starts by opening an address can fit."""
        composite = card.kind == "composite"
        return composite and (not self._blank or card.skill.steps[0].kind == "navigate")

    def by_wording(self) -> list[Candidate]:
        """The skills that were learned on these very words. This needs no model and no index."""
        for filed, limit in (
            (keys.wording_keys(keys.COMPOSITE, self._task, self.marked), None),
            (keys.prefix_keys(keys.COMPOSITE, self._task), _SAME_OPENING),
        ):
            if self._found or not self._stocked:
                break
            for card in filter(self._usable, self._catalogue.under(filed, self.origins, limit)):
                if (values := bind(card.skill, self._task)) is not None:
                    self._found[card.id] = Candidate(
                        card, ParaphraseMatch(values, exact=True), ["wording"]
                    )
        return list(self._found.values())

    @cached_property
    def _wording(self) -> Vector:
        return self.spaces.wording(self._task)

    def by_meaning(self) -> None:
        if self._stocked and "meaning" in self._paths and "meaning" not in self._queries:
            self._recall("meaning", self._wording)

    def by_screen(self, screen: Screen, picture: Picture) -> None:
        """The two paths that need the screen."""
        if not self._stocked:
            return
        self.look_at(screen, picture)
        if "screen" in self._paths:
            self._recall("screen", self._queries["screen"])
        if "trajectories" in self._paths:
            query = embeddings.of_trajectory(self._wording, self._queries["screen"])
            self._recall("trajectories", query)

    def look_at(self, screen: Screen, picture: Picture) -> None:
        """Give the shape filter its screen."""
        if self._screen is not screen:
            self._screen, self._queries["screen"] = screen, self.spaces.screen(screen, picture)
            self.stamp = self.spaces.update("screen", self.stamp)

    def _recall(self, path: RecallPath, query: Vector) -> None:
        self._queries[path] = query
        self.stamp = self.spaces.update(path, self.stamp)
        space, count = self.spaces.name(path), RECALLED if path == "meaning" else 2 * RECALLED
        while True:  # a skill has several vectors, and keeps them when it is retired
            near = self._store.index.nearest(
                space, self._stocked, query, count, self.stamp.revision
            )
            usable = self._usable_among(list(dict.fromkeys(near)))
            if len(usable) == RECALLED or len(near) < count or count >= _WIDEST:
                break
            count *= 4
        for card in usable:
            if card.id not in self._found:
                self._found[card.id] = Candidate(card, self._read(card))
            self._found[card.id].recalled_by.append(path)

    def _usable_among(self, ids: list[str]) -> list[SkillSummary]:
        """The first that are. Mostly all are, and then the rest need not be fetched."""
        usable: list[SkillSummary] = []
        for some in (ids[:RECALLED], ids[RECALLED:]):
            if len(usable) < RECALLED:
                cards = {id_: found.card for id_, found in self._found.items()}
                cards |= self._catalogue.cards(set(some) - cards.keys())
                usable += [cards[i] for i in some if i in cards and self._usable(cards[i])]
        return usable[:RECALLED]

    def _read(self, card: SkillSummary) -> ParaphraseMatch:
        task, marked = self._task, self.marked
        if self._thorough or any(may_mean(wording, task, marked) for wording in card.wordings):
            return match_paraphrase(card.skill, task, marked)
        return ParaphraseMatch(objection="it is put in other words")

    def fitting(self) -> list[Candidate]:
        """Those whose wording fits the task, the best first."""
        found = [c for c in self._found.values() if not c.reading.objection]
        return found if len(found) < 2 else [c for c in self.ranked() if not c.reading.objection]

    def judged(self) -> list[Candidate]:
        """All that was recalled, with its scores and the filters' objections."""
        found = list(self._found.values())
        spaces = {path: self.spaces.name(path) for path in self._queries}
        held = self._catalogue.vectors(spaces.values(), self._found)
        for candidate in found:
            in_question = self._thorough or not candidate.reading.objection
            for path, query in self._queries.items():
                packed = held.get((spaces[path], candidate.card.id), [])
                own = [np.frombuffer(vector, np.float32) for vector in packed]
                if path in self._paths:
                    candidate.scores[path] = max((float(query @ v) for v in own), default=0)
                if path == "screen" and in_question:
                    candidate.controls = embeddings.controls_alike(query, own)
            if self._screen is not None and in_question:
                _filter_by_screen(candidate, self._screen)
        if self._screen is not None:
            _refuse_ambiguity([c for c in found if c.accepted and not c.reading.exact])
        return found

    def ranked(self) -> list[Candidate]:
        """Those that pass both filters come first, and of them any with the very wording."""
        found = self.judged()
        weights = self.weights if found else reranker.PRIOR
        for candidate in found:
            candidate.score = weights.score(candidate.features)

        def rank(c: Candidate) -> tuple[bool, bool, float, str]:
            return not c.accepted, not (c.accepted and c.reading.exact), -c.score, c.card.name

        return sorted(found, key=rank)

    @property
    def weights(self) -> Weights:
        if (note := self.stamp.notes.get(weights_note(self.spaces))) is None:
            return reranker.PRIOR
        features, bias = json.loads(note)
        return Weights(Features(*features), bias)


def _filter_by_screen(candidate: Candidate, screen: Screen) -> None:
    reading = candidate.reading
    # A skill for these very words checks its own screen, and may heal where a control has changed.
    controls = 1 if reading.exact else candidate.controls
    candidate.misfit = screen_filter.objection(
        candidate.card.skill, screen, reading.values, controls
    )
    for pair in sorted((word, NEAR_SYNONYMS[word]) for word in reading.borrowed):
        labels = " ".join([*screen.headings, *(e.title for e in screen.controls)]).casefold()
        if all(word.removesuffix("s") in labels for word in pair):
            candidate.doubt = f"the screen has both {' and '.join(map(quote, pair))}"


def _refuse_ambiguity(accepted: list[Candidate]) -> None:
    """Two wordings that both fit, of skills that write different things, leave the task open."""
    for one in accepted:
        for other in accepted:
            a, b = one.card.skill, other.card.skill
            if a.task != b.task and list(map(str, a.writes)) != list(map(str, b.writes)):
                one.doubt = f"{other.card.name} fits as well, and writes something else"
