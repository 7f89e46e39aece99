"""One search for the composite skill that does a task: recall, two filters, then the order."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from evoskill.model.screen import Screen
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.providers.text_encoder import Vector
from evoskill.retrieval import screen_filter
from evoskill.retrieval.matching.aliases import bind_alias
from evoskill.retrieval.matching.exact import bind
from evoskill.retrieval.matching.grammar import NEAR_SYNONYMS
from evoskill.retrieval.matching.paraphrase import ParaphraseMatch, match_paraphrase, may_match
from evoskill.retrieval.matching.values import mask_task
from evoskill.retrieval.rank import reranker
from evoskill.retrieval.rank.reranker import Features, Weights
from evoskill.retrieval.recall import embeddings, keys
from evoskill.retrieval.recall.indexer import PATHS, RecallPath, VectorSpaces
from evoskill.settings import Settings
from evoskill.store.search.keyword_index import KEYS
from evoskill.store.search.summaries import SkillSummary
from evoskill.store.store import Store

GetScreenshot = Callable[[], bytes | None]
RECALLED_PER_PATH = 10
SHORTLIST = 5  # skills that a matcher is shown
_MAX_NEIGHBOURS = 640  # vectors asked of the index, in search of that many usable skills
_WIDENING = 4  # each further query asks for this many times as many
_MAX_PREFIX_MATCHES = 30  # skills tried because their wording starts as the task does


@dataclass
class Candidate:
    """A recalled skill, with its scores and the filters' objections."""

    summary: SkillSummary
    match: ParaphraseMatch
    recalled_by: list[str] = field(default_factory=list)
    scores: dict[RecallPath, float] = field(default_factory=dict)
    control_similarity: float | None = None
    """Between the screen's controls and those of the screens that the skill has started on."""
    screen_objection: str | None = None
    """The shape filter's objection."""
    ambiguity: str | None = None
    """Why it may not run although its wording fits."""
    score: float = 0

    @property
    def objection(self) -> str | None:
        """The meaning filter's objection."""
        return self.match.objection or self.ambiguity

    @property
    def accepted(self) -> bool:
        return not self.screen_objection and not self.objection

    @property
    def features(self) -> Features:
        meaning, screen, trajectories = (self.scores.get(path, 0) for path in PATHS)
        reuse = reranker.success_rate(self.summary.successes, self.summary.failures)
        return Features(meaning, screen, trajectories, reuse, self.summary.validation)


def weights_note_name(spaces: VectorSpaces) -> str:
    """The name of the note in which the re-ranker's fitted weights are stored."""
    return f"weights:{spaces.encoder.name}"


class SkillSearch:
    """The candidates for one task, gathered by the `by_*` methods and ordered by `ranked`.

    `origin` is empty on a blank page, and None to search every origin's skills. A `thorough`
    search finds every objection, even to a skill that is already ruled out.
    """

    def __init__(
        self, store: Store, settings: Settings, task: Task, origin: str | None,
        paths: Collection[RecallPath] = PATHS, *, thorough: bool = False,
    ) -> None:  # fmt: skip
        self._store, self._task, self._paths = store, task, paths
        self._on_blank_page, self._thorough = origin == "", thorough
        self._index, self.spaces = store.skill_index, VectorSpaces(store, settings)
        self.origins = settings.origins_like(origin) if origin else None
        self.masked = mask_task(task)
        self.revision = self._index.revision()
        if not self.revision.is_current(KEYS):
            self.revision = self._index.update_keys(keys.of_skill)
        with_composites = self._index.details(keys.COMPOSITE, self.revision).keys()
        self._searched_origins = set(
            with_composites if self.origins is None else with_composites & self.origins
        )
        self._found: dict[str, Candidate] = {}
        self._queries: dict[RecallPath, Vector] = {}
        self._screen: Screen | None = None

    def _usable(self, summary: SkillSummary) -> bool:
        """Whether it is a composite, and on a blank page, one that starts by opening an address."""
        if summary.kind != "composite":
            return False
        return not self._on_blank_page or any(s.kind == "navigate" for s in summary.skill.steps[:1])

    def by_wording(self) -> list[Candidate]:
        """The skills with the task's wording, or else an alias in it. This needs no model."""
        tried: dict[str, SkillSummary] = {}
        for lookup_keys, limit in (
            (keys.wording_keys(keys.COMPOSITE, self._task, self.masked), None),
            (keys.prefix_keys(keys.COMPOSITE, self._task), _MAX_PREFIX_MATCHES),
        ):
            if self._found or not self._searched_origins:
                break
            summaries = self._index.find_by_keys(lookup_keys, self.origins, limit)
            for summary in filter(self._usable, summaries):
                tried[summary.id] = summary
                if (values := bind(summary.skill, self._task)) is not None:
                    self._found[summary.id] = Candidate(
                        summary, ParaphraseMatch(values, exact=True), ["wording"]
                    )
        if all(c.summary.is_partial or c.summary.state == "trial" for c in self._found.values()):
            self._by_alias(tried)
        return list(self._found.values())

    def _by_alias(self, summaries: Mapping[str, SkillSummary]) -> None:
        found, readings = {}, set[tuple[str, frozenset[tuple[str, str]]]]()
        for id_, aliases in self._store.aliases.of(summaries).items():
            for alias in aliases:
                if (values := bind_alias(alias, summaries[id_].skill, self._task)) is not None:
                    match = ParaphraseMatch(values, exact=True, alias=alias)
                    found[id_] = Candidate(summaries[id_], match, ["alias"])
                    readings.add((summaries[id_].skill.task, frozenset(values.items())))
        if len(readings) == 1:  # "Add {name}" and "Add {name} Urgent" read one text in two ways
            self._found |= found

    def by_name(self, ids: Collection[str], values: dict[str, str]) -> list[Candidate]:
        """Those of these skills that may run, with values that need not be read from a text."""
        for id_, summary in self._index.summaries(ids).items():
            self._found[id_] = Candidate(summary, ParaphraseMatch(values, exact=True), ["name"])
        return list(self._found.values())

    @cached_property
    def _wording(self) -> Vector:
        return self.spaces.wording(self._task)

    def by_meaning(self) -> None:
        """Recall by the task's wording vector, once."""
        if self._searched_origins and "meaning" in self._paths and "meaning" not in self._queries:
            self._recall("meaning", self._wording)

    def by_screen(self, screen: Screen, screenshot: GetScreenshot) -> None:
        """Recall by the two paths that need the screen: `screen` and `trajectories`."""
        if not self._searched_origins:
            return
        self.set_screen(screen, screenshot)
        if "screen" in self._paths:
            self._recall("screen", self._queries["screen"])
        if "trajectories" in self._paths:
            query = embeddings.of_trajectory(self._wording, self._queries["screen"])
            self._recall("trajectories", query)

    def set_screen(self, screen: Screen, screenshot: GetScreenshot) -> None:
        """Set the screen that the shape filter compares with, without recalling by it."""
        if self._screen is not screen:
            self._screen, self._queries["screen"] = screen, self.spaces.screen(screen, screenshot)
            self.revision = self.spaces.update("screen", self.revision)

    def _recall(self, path: RecallPath, query: Vector) -> None:
        self._queries[path] = query
        self.revision = self.spaces.update(path, self.revision)
        space = self.spaces.name(path)
        count = RECALLED_PER_PATH if path == "meaning" else 2 * RECALLED_PER_PATH
        while True:  # a skill has several vectors, and keeps them when it is retired
            near = self._store.index.nearest(
                space, self._searched_origins, query, count, self.revision.last_vector
            )
            usable = self._usable_among(list(dict.fromkeys(near)))
            if len(usable) == RECALLED_PER_PATH or len(near) < count or count >= _MAX_NEIGHBOURS:
                break
            count *= _WIDENING
        for summary in usable:
            if summary.id not in self._found:
                self._found[summary.id] = Candidate(summary, self._match_wording(summary))
            self._found[summary.id].recalled_by.append(path)

    def _usable_among(self, ids: list[str]) -> list[SkillSummary]:
        """The first ten usable skills among `ids`."""
        usable: list[SkillSummary] = []
        # The first batch is usually enough, and then the rest need not be fetched.
        for batch in (ids[:RECALLED_PER_PATH], ids[RECALLED_PER_PATH:]):
            if len(usable) < RECALLED_PER_PATH:
                by_id = {id_: found.summary for id_, found in self._found.items()}
                by_id |= self._index.summaries(set(batch) - by_id.keys())
                usable += [by_id[i] for i in batch if i in by_id and self._usable(by_id[i])]
        return usable[:RECALLED_PER_PATH]

    def _match_wording(self, summary: SkillSummary) -> ParaphraseMatch:
        task, masked = self._task, self.masked
        if self._thorough or any(may_match(wording, task, masked) for wording in summary.wordings):
            return match_paraphrase(summary.skill, task, masked)
        return ParaphraseMatch(objection="it is put in other words")

    def fitting(self) -> list[Candidate]:
        """The candidates whose wording fits the task, the best first."""
        found = [c for c in self._found.values() if not c.match.objection]
        return found if len(found) < 2 else [c for c in self.ranked() if not c.match.objection]

    def evaluated(self) -> list[Candidate]:
        """Every candidate, with its scores and the filters' objections."""
        found = list(self._found.values())
        spaces = {path: self.spaces.name(path) for path in self._queries}
        vectors = self._index.vectors(spaces.values(), self._found)
        for candidate in found:
            contender = self._thorough or not candidate.match.objection
            for path, query in self._queries.items():
                packed = vectors.get((spaces[path], candidate.summary.id), [])
                own = [np.frombuffer(vector, np.float32) for vector in packed]
                if path in self._paths:
                    candidate.scores[path] = max((float(query @ v) for v in own), default=0)
                if path == "screen" and contender:
                    candidate.control_similarity = embeddings.control_similarity(query, own)
            if self._screen is not None and contender:
                _filter_by_screen(candidate, self._screen)
        if self._screen is not None:
            _refuse_ambiguity(
                [
                    c
                    for c in found
                    if c.accepted and not (c.match.exact or c.summary.skill.remainder)
                ]
            )
        return found

    def ranked(self) -> list[Candidate]:
        """Every candidate, best first: accepted before refused, then exact, then by score."""
        found = self.evaluated()
        weights = self.weights if found else reranker.PRIOR
        for candidate in found:
            candidate.score = weights.score(candidate.features)

        def rank(c: Candidate) -> tuple[bool, bool, float, str]:
            return not c.accepted, not (c.accepted and c.match.exact), -c.score, c.summary.name

        return sorted(found, key=rank)

    def shortlist(self) -> list[Candidate]:
        """The proved skills that can start on the screen, in any wording. The best first."""
        assert self._screen is not None
        found = sorted(self.ranked(), key=lambda c: -c.score)
        proved = (c for c in found if c.summary.state != "trial" and not c.summary.is_partial)
        here = (c for c in proved if not self.screen_objection(c))
        return list(islice(here, SHORTLIST))

    def screen_objection(self, candidate: Candidate) -> str | None:
        """The shape filter's objection, even to a skill whose wording has ruled it out."""
        if self._screen is None:
            return None
        id_, space = candidate.summary.id, self.spaces.name("screen")
        own = [
            np.frombuffer(v, np.float32) for v in self._index.vectors([space], [id_])[space, id_]
        ]
        similarity = embeddings.control_similarity(self._queries["screen"], own)
        return screen_filter.objection(candidate.summary.skill, self._screen, None, similarity)

    @property
    def weights(self) -> Weights:
        """The re-ranker's weights as fitted to this library, or else the prior."""
        if (note := self.revision.notes.get(weights_note_name(self.spaces))) is None:
            return reranker.PRIOR
        features, bias = json.loads(note)
        return Weights(Features(*features), bias)


def _filter_by_screen(candidate: Candidate, screen: Screen) -> None:
    match = candidate.match
    # A skill that matches exactly checks its own screen, and may heal where a control has changed.
    similarity = 1 if match.exact else candidate.control_similarity
    candidate.screen_objection = screen_filter.objection(
        candidate.summary.skill, screen, match.values, similarity
    )
    for pair in sorted((word, NEAR_SYNONYMS[word]) for word in match.near_synonyms):
        labels = " ".join([*screen.headings, *(e.title for e in screen.controls)]).casefold()
        if all(word.removesuffix("s") in labels for word in pair):
            candidate.ambiguity = f"the screen has both {' and '.join(map(quote, pair))}"


def _refuse_ambiguity(accepted: list[Candidate]) -> None:
    """Refuse skills whose different wordings both fit the task, if their writes differ."""
    for one in accepted:
        for other in accepted:
            a, b = one.summary.skill, other.summary.skill
            if a.task != b.task and list(map(str, a.writes)) != list(map(str, b.writes)):
                one.ambiguity = f"{other.summary.name} fits as well, and writes something else"
