"""All that a person should see of one version of a skill before trusting it."""

from dataclasses import dataclass
from typing import Literal

from evoskill.curation import changes, skill_requests
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Run
from evoskill.store.skills.transitions import SERVED
from evoskill.store.store import Store
from evoskill.ui.sightings import Sighting, sightings
from evoskill.ui.visit import Foresight, Visit, stamp

_TEACHERS = 3


def unproved(store: Store) -> list[StoredSkill]:
    """The candidates and the skills on trial, which only a `learn` can put in service."""
    candidates = [stored for stored in store.skills.waiting() if stored.state == "candidate"]
    return [*candidates, *store.skills.select(states=["trial"])]


@dataclass(frozen=True)
class Standing:
    """Where a skill stands. A change is made only if it stands so still."""

    current: StoredSkill
    waiting: StoredSkill | None
    proven: list[int]
    """The versions that can be brought back."""
    visit: Visit

    @classmethod
    def of(cls, visit: Visit, skill_id: str) -> "Standing":
        current = visit.store.skills.get(skill_id)
        waiting = next(iter(visit.store.skills.waiting(current.id)), None)
        return cls(current, waiting, visit.browsing.proven(current.id), visit)

    @property
    def stamp(self) -> str:
        versions = filter(None, (self.current, self.waiting))
        return stamp(*((v.id, v.version, v.content_hash, v.state) for v in versions))

    @property
    def beside(self) -> StoredSkill | None:
        """The version that waits while another is current."""
        waits = self.waiting and self.waiting.version != self.current.version
        return self.waiting if waits else None

    @property
    def fallback(self) -> int | None:
        """The version that a rollback would most likely go to."""
        usable = [number for number in self.proven if self.can_return_to(number)]
        return max((n for n in usable if n <= self.current.version), default=None)

    def foresee(
        self, change: Literal["drop", "rollback", "retire", "regenerate"], to: int | None = None
    ) -> Foresight:
        store, skill_id = self.visit.store, self.current.id
        if change == "retire":
            return self.visit.foresee(change, lambda: changes.retire(store, skill_id))
        if change == "regenerate":  # without the search for its runs, which moves no skill
            return self.visit.foresee(change, lambda: store.skills.retire_to_relearn(skill_id))
        return self.visit.foresee(change, lambda: changes.roll_back(store, skill_id, to))

    def can_return_to(self, version: int) -> bool:
        serves = version == self.current.version and self.current.state in SERVED
        return version in self.proven and not serves


@dataclass(frozen=True)
class Dossier:
    stored: StoredSkill
    pictures: list[Sighting | None]
    """One for each step."""
    teachers: list[Run]
    """Live runs that it was learned from."""
    held_runs: set[str]
    text: str
    request_names: dict[str, str]
    """Those of its lookups and incidental writes, by kind."""

    @property
    def doubtful_step(self) -> int | None:
        """The index of the step at which learning gave up on a draft."""
        return self.stored.evidence.doubtful_step if self.stored.evidence else None

    @classmethod
    def of(cls, visit: Visit, stored: StoredSkill) -> "Dossier":
        store, source, evidence = visit.store, stored.skill.source_run, stored.evidence
        trials = [*evidence.trials, *evidence.varied] if evidence else []
        held = set(visit.browsing.summaries([source, *(trial.run for trial in trials)]))
        mentioning = visit.browsing.runs(50, mentioning=stored.name)
        teachers = [run for run in mentioning if stored.name in run.taught][:_TEACHERS]
        ids = dict.fromkeys([source] * (source in held) + [run.id for run in teachers])
        pictures = sightings(stored.skill, [store.runs.get(id_) for id_ in ids], store.runs)
        names = skill_requests.request_names(store, stored.skill)
        return cls(stored, pictures, teachers, held, changes.as_text(stored), names)
