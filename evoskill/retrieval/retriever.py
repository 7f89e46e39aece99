"""The skills that a library has for one run."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from evoskill.errors import LibraryError
from evoskill.model.screen import Screen
from evoskill.model.skill import ANY_ORIGIN, STARTER
from evoskill.model.task import Task
from evoskill.model.urls import path_of
from evoskill.retrieval.recall import keys
from evoskill.retrieval.screen_filter import wrong_start_screen
from evoskill.retrieval.search import Candidate, Picture, SkillSearch
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.retrieval.starter_pack import starter_pack
from evoskill.settings import Settings
from evoskill.store.search.summaries import SkillSummary
from evoskill.store.skills.repository import IN_SERVICE
from evoskill.store.store import Store

log = logging.getLogger("evoskill")
_RELATED, _NEAR_ENOUGH = 5, 0.15
_ATOMICS_AT_ONCE = 50
_FAMILIAR = 0.85


def retrieve(store: Store, settings: Settings, task: Task, origin: str) -> SkillSet:
    """By the task alone; `refine` then adds what needs the screen. A blank page has no origin."""
    return LibrarySkillSet(store, settings, task, SkillSearch(store, settings, task, origin))


class LibrarySkillSet(SkillSet):
    def __init__(self, store: Store, settings: Settings, task: Task, search: SkillSearch) -> None:
        super().__init__()
        self._store, self._task, self.search = store, task, search
        self._exact = search.by_wording()
        if self._exact:
            self._take(self._exact)
        else:
            # Already now, so that a secret in the task's text is known before anything is stored.
            search.by_meaning()
            self._take(search.fitting())
        self._paths_seen: set[str] | None = None
        """Set where there are too many atomic skills to load them all."""
        origins = search.origins
        if origins:
            self._load_atomics(origins | {ANY_ORIGIN})
        if origins and origins & store.catalogue.details(keys.LOGIN, search.stamp).keys():
            logins = store.catalogue.under([keys.LOGIN], origins)
            self.logins = [self._bound(card) for card in logins if card.state in IN_SERVICE]
        if settings.starter_pack:
            self.atomics += starter_pack()
        # Even a rejected skill has shown which requests cannot be taken back.
        grave = store.catalogue.details(keys.IRREVERSIBLE, search.stamp)
        for where in sorted(grave if origins is None else origins & grave.keys()):
            self.irreversible += keys.irreversible_writes(tuple(grave[where]))

    def refine(self, screen: Screen, screenshot: Picture) -> None:
        try:
            self._refine(screen, screenshot)
        except LibraryError as error:
            log.warning("Only a skill for the task's very words can run: %s", error)
            self._take(self._exact)

    def _refine(self, screen: Screen, screenshot: Picture) -> None:
        search = self.search
        fitting = [
            c for c in self._exact if not wrong_start_screen(c.card.skill, screen, c.reading.values)
        ]
        if fitting or (self._exact and screen.is_login):
            if len({c.card.skill.fingerprint for c in fitting}) > 1:  # one for each UI
                search.look_at(screen, screenshot)
                self._take(sorted(search.judged(), key=_strangeness))
            called_for = sorted(fitting, key=_strangeness)
        else:
            search.by_meaning()
            search.by_screen(screen, screenshot)
            ranked = search.ranked()
            self._take(ranked)
            called_for = [c for c in ranked if c.accepted]
        self._store.skills.note_use([c.card.id for c in called_for[:1]])

    def _take(self, candidates: list[Candidate]) -> None:
        """One for these very words waits for its screen, and says so if that never comes."""
        runs = {c.card.id: c for c in candidates if c.accepted or c.reading.exact}
        self.composites[:] = [
            BoundSkill(
                c.card.id,
                c.card.name,
                c.card.skill,
                c.reading.values or {},
                True,
                _on_trial(c.card),
            )
            for c in runs.values()
        ]
        self._near = [
            c.card
            for c in candidates
            if c.card.id not in runs
            and c.card.state != "dormant"
            and c.scores.get("meaning", 0) >= _NEAR_ENOUGH
        ]
        vars(self).pop("related", None)

    @cached_property
    def related(self) -> list[BoundSkill]:
        """A run that a skill serves never asks for them."""
        return [self._bound(card) for card in self._near[:_RELATED]]

    def _bound(self, card: SkillSummary) -> BoundSkill:
        bound = BoundSkill.to(self._task, card.skill, card.id, card.name)
        return replace(bound, on_trial=_on_trial(card))

    def _load_atomics(self, origins: set[str]) -> None:
        catalogue, task = self._store.catalogue, self._task
        filed = catalogue.details(keys.ATOMIC, self.search.stamp)
        if sum(len(filed.get(origin, ())) for origin in origins) <= _ATOMICS_AT_ONCE:
            cards = catalogue.under([keys.ATOMIC], origins)
        else:
            self._paths_seen = set()
            cards = catalogue.under(
                keys.wording_keys(keys.ATOMIC, task, self.search.marked), origins
            )
            if not self.search.marked.values:  # its values may be anywhere in the text
                cards += catalogue.under(
                    keys.prefix_keys(keys.ATOMIC, task), origins, _ATOMICS_AT_ONCE
                )
        self._add_atomics(cards)

    def _add_atomics(self, cards: Iterable[SkillSummary]) -> None:
        held = {bound.id for bound in self.atomics}
        for card in cards:
            if card.id not in held:
                held.add(card.id)
                self.add(self._bound(card))
        self.atomics.sort(key=lambda bound: bound.id.startswith(STARTER))

    def atomics_for(self, screen: Screen) -> list[BoundSkill]:
        path, origins = path_of(screen.url), self.search.origins
        if origins and self._paths_seen is not None and path not in self._paths_seen:
            self._paths_seen.add(path)
            with suppress(LibraryError):  # the run reports an outage, and goes on without
                filed = keys.path_keys(screen.url)
                self._add_atomics(self._store.catalogue.under(filed, origins | {ANY_ORIGIN}))
        return list(self.atomics)


def _on_trial(card: SkillSummary) -> bool:
    return card.state == "trial"


def _strangeness(candidate: Candidate) -> float:
    """A skill whose screen is not remembered comes after one that knows this screen."""
    controls = candidate.controls
    return 1 - _FAMILIAR if controls is None else 0 if controls > 0.97 else 1 - controls
