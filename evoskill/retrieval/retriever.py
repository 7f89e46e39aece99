"""The skills that a library has for one run."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from evoskill.errors import LibraryError
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.screen import Screen
from evoskill.model.skill import ANY_ORIGIN, IN_SERVICE, STARTER
from evoskill.model.task import Task
from evoskill.model.urls import path_of
from evoskill.retrieval import catalog
from evoskill.retrieval.closest import closest
from evoskill.retrieval.matching.matcher import Offer
from evoskill.retrieval.recall import keys
from evoskill.retrieval.screen_filter import wrong_start_screen
from evoskill.retrieval.search import Candidate, GetScreenshot, SkillSearch
from evoskill.retrieval.skill_set import BoundSkill, NamedSkill, SkillSet
from evoskill.retrieval.starter_pack import starter_pack
from evoskill.settings import Settings
from evoskill.store.search.summaries import SkillSummary
from evoskill.store.store import Store

log = logging.getLogger("evoskill")
_MAX_RELATED = 5
_MIN_RELATED_SCORE = 0.15  # by meaning; a skill below it gives no hints
_ATOMICS_AT_ONCE = 50  # with more, they are loaded by wording and by address
_SAME_SCREEN = 0.97  # controls this similar count as identical
_UNKNOWN_SCREEN = 0.85  # the similarity assumed where no start screen is remembered


def retrieve(
    store: Store, settings: Settings, task: Task, origin: str, named: NamedSkill | None = None
) -> SkillSet:
    """The skills found by the task alone; `refine` then adds those that need the screen.

    `origin` is empty on a blank page. With `named`, no other composite may serve the task.
    """
    return LibrarySkillSet(store, settings, task, SkillSearch(store, settings, task, origin), named)


class LibrarySkillSet(SkillSet):
    """A skill set that searches a library, and loads more as the run's screens appear."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        task: Task,
        search: SkillSearch,
        named: NamedSkill | None = None,
    ) -> None:
        super().__init__()
        self._store, self._task, self.search = store, task, search
        self._named = named
        self._exact = search.by_name(named.ids, named.values) if named else search.by_wording()
        if named or any(_is_proved(c.summary) for c in self._exact):
            self._set_composites(self._exact)
        else:
            # Before the first screen, so that a secret in the task is known before it is stored.
            search.by_meaning()
            self._set_composites(search.fitting())
        self._paths_seen: set[str] | None = None
        """The paths whose atomic skills are loaded. None if all were loaded at the start."""
        origins = search.origins
        if origins:
            self._load_atomics(origins | {ANY_ORIGIN})
        if origins and origins & store.skill_index.details(keys.LOGIN, search.revision).keys():
            logins = store.skill_index.find_by_keys([keys.LOGIN], origins)
            self.logins = [self._bind(summary) for summary in logins if summary.state in IN_SERVICE]
        if settings.starter_pack:
            self.atomics += starter_pack()
        # Even a rejected skill has shown which requests cannot be taken back.
        irreversible = store.skill_index.details(keys.IRREVERSIBLE, search.revision)
        for origin in sorted(irreversible if origins is None else origins & irreversible.keys()):
            self.irreversible += keys.irreversible_writes(tuple(irreversible[origin]))

    def refine(self, screen: Screen, screenshot: GetScreenshot) -> None:
        try:
            self._refine(screen, screenshot)
        except LibraryError as error:
            log.warning("Only a skill for the task's very words can run: %s", error)
            self._set_composites(self._exact)

    def _refine(self, screen: Screen, screenshot: GetScreenshot) -> None:
        search = self.search
        proved = [c for c in self._exact if _is_proved(c.summary)]
        fitting = [
            c for c in proved if not wrong_start_screen(c.summary.skill, screen, c.match.values)
        ]
        if fitting or (proved and screen.is_login):
            if len({c.summary.skill.fingerprint for c in fitting}) > 1:  # one for each UI
                search.set_screen(screen, screenshot)
                self._set_composites(sorted(search.evaluated(), key=_screen_distance))
            best_first = sorted(fitting, key=_screen_distance)
        else:
            search.by_meaning()
            search.by_screen(screen, screenshot)
            ranked = search.ranked()
            self._set_composites(ranked)
            best_first = [c for c in ranked if c.accepted]
        self._store.skills.note_use([c.summary.id for c in best_first[:1]])

    def _set_composites(self, candidates: list[Candidate]) -> None:
        """Sort the candidates into those that may run and those that only give hints.

        An exact match may run whatever the screen: it waits for its own, and reports a mismatch.
        A skill on trial, or a partial one, is only for the very words that it was learned on.
        """
        candidates = [c for c in candidates if c.match.exact or _is_proved(c.summary)]
        candidates.sort(key=lambda c: (c.summary.is_partial, _on_trial(c.summary)))
        runnable = {c.summary.id: c for c in candidates if self._may_serve(c)}
        # One that ignores its task's condition only stops, and must not stand in another's way.
        rivals = runnable.values() if len(runnable) > 1 else ()
        able = [c for c in rivals if not unevaluated_condition(c.summary.skill)]
        self.composites[:] = [
            BoundSkill(
                c.summary.id,
                c.summary.name,
                c.summary.skill,
                c.match.values or {},
                same_task=True,
                on_trial=_on_trial(c.summary),
                alias=c.match.alias,
                shortcut=c.summary.shortcut if c.match.exact and _is_proved(c.summary) else "",
            )
            for c in able or runnable.values()
        ]
        self._related_summaries = [
            c.summary
            for c in candidates
            if c.summary.id not in runnable
            and c.summary.state != "dormant"
            and c.scores.get("meaning", 0) >= _MIN_RELATED_SCORE
        ]
        vars(self).pop("related", None)  # drop the cached value

    def _may_serve(self, candidate: Candidate) -> bool:
        if self._named:
            return candidate.summary.id in self._named.ids
        return candidate.accepted or candidate.match.exact

    @cached_property
    def related(self) -> list[BoundSkill]:
        """The nearest other composites. Parsed lazily: a run that a skill serves needs none."""
        return [self._bind(summary) for summary in self._related_summaries[:_MAX_RELATED]]

    def shortlist(self) -> list[Offer]:
        if self._named is None:
            with suppress(LibraryError):
                return [self._offer(c.summary.id) for c in self.search.shortlist()]
        return []

    def offer(self, name: str) -> Offer | None:
        with suppress(LibraryError):
            found = catalog.in_service(self._store, min(self.search.origins or {""}))
            return next((self._offer(s.id) for s in found if s.name == name), None)
        return None

    def _offer(self, skill_id: str) -> Offer:
        stored = self._store.skills.get(skill_id)
        controls = catalog.controls(self._store, stored)
        options = {name: control.options for name, control in controls.items()}
        return Offer(
            stored.id, catalog.describe(self._store, stored, controls), stored.skill, options
        )

    def closest(self) -> str:
        if self._named:
            return self._named.unavailable
        with suppress(LibraryError):
            return closest(self._store, self.search, self._task)
        return ""

    def _bind(self, summary: SkillSummary) -> BoundSkill:
        bound = BoundSkill.to(self._task, summary.skill, summary.id, summary.name)
        return replace(bound, on_trial=_on_trial(summary))

    def _load_atomics(self, origins: set[str]) -> None:
        index, task = self._store.skill_index, self._task
        by_origin = index.details(keys.ATOMIC, self.search.revision)
        if sum(len(by_origin.get(origin, ())) for origin in origins) <= _ATOMICS_AT_ONCE:
            summaries = index.find_by_keys([keys.ATOMIC], origins)
        else:
            self._paths_seen = set()
            summaries = index.find_by_keys(
                keys.wording_keys(keys.ATOMIC, task, self.search.masked), origins
            )
            if not self.search.masked.values:  # its values may be anywhere in the text
                summaries += index.find_by_keys(
                    keys.prefix_keys(keys.ATOMIC, task), origins, _ATOMICS_AT_ONCE
                )
        self._add_atomics(summaries)

    def _add_atomics(self, summaries: Iterable[SkillSummary]) -> None:
        loaded = {bound.id for bound in self.atomics}
        for summary in summaries:
            if summary.id not in loaded:
                loaded.add(summary.id)
                self.add(self._bind(summary))
        self.atomics.sort(key=lambda bound: bound.id.startswith(STARTER))

    def atomics_for(self, screen: Screen) -> list[BoundSkill]:
        path, origins = path_of(screen.url), self.search.origins
        if origins and self._paths_seen is not None and path not in self._paths_seen:
            self._paths_seen.add(path)
            with suppress(LibraryError):  # the run reports an outage, and goes on without
                path_keys, index = keys.path_keys(screen.url), self._store.skill_index
                self._add_atomics(index.find_by_keys(path_keys, origins | {ANY_ORIGIN}))
        return list(self.atomics)


def _on_trial(summary: SkillSummary) -> bool:
    return summary.state == "trial"


def _is_proved(summary: SkillSummary) -> bool:
    """Whether it is known to do a whole task."""
    return not (_on_trial(summary) or summary.is_partial)


def _screen_distance(candidate: Candidate) -> float:
    """How much the screen's controls differ from those that the skill has started on."""
    similarity = candidate.control_similarity
    if similarity is None:
        return 1 - _UNKNOWN_SCREEN
    return 0 if similarity > _SAME_SCREEN else 1 - similarity
