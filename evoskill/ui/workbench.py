"""The version of a skill that a mend would change, the runs that show how, and the mends."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

from evoskill.curation import changes, stops
from evoskill.curation.mends import conditions, optional, parameters, reads, targets
from evoskill.curation.mends.mend import Mended, chosen, step_at
from evoskill.curation.stops import Moment, Stop
from evoskill.errors import InputError, NotFoundError
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.skill import StoredSkill
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.runtime.locate import match, scenes
from evoskill.ui.frames import Frame, clipped, frames_of
from evoskill.ui.visit import Visit

Kind = Literal["condition", "optional", "parameter", "read", "target"]
_STOPS_READ, _STOPS_SHOWN = 12, 3


class Offer(NamedTuple):
    """One mend at one place."""

    kind: Kind
    at: str
    step: int | None
    label: str
    refusal: str = ""
    """Why it may not be made."""


@dataclass(frozen=True)
class View:
    """A recorded screen from which a step's target can be picked."""

    key: str
    title: str
    moment: Moment
    frame: Frame
    """With the present target marked."""


def _refusal(mend: Callable[[], Mended]) -> str:
    try:
        mend()
    except InputError as error:
        return str(error)
    return ""


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 7):
        raise NotFoundError("The skill has no such place to mend.")
    return int(text)


class Workbench:
    """Mends build on the version that waits, if one does."""

    def __init__(self, visit: Visit, skill_id: str) -> None:
        self._visit, self._store = visit, visit.store
        self.base = changes.newest(self._store, self._store.skills.get_whole(skill_id).id)
        self.skill = self.base.skill

    # What went wrong

    @cached_property
    def stops(self) -> list[Stop]:
        """A write that waits for approval stops a skill too, and there is nothing to mend."""
        latest = stops.latest_stops(self._store, self.base, _STOPS_READ)
        return [stop for stop in latest if stop.run.status != "needs_approval"][:_STOPS_SHOWN]

    @cached_property
    def _versions(self) -> list[StoredSkill]:
        return self._store.skills.versions(self.base.id)[::-1]

    @property
    def rejected(self) -> StoredSkill | None:
        """The newest version, if it was turned down while an earlier one stayed."""
        newest = self._versions[0]
        return newest if newest.state == "rejected" and newest.version > self.base.version else None

    @property
    def doubtful_step(self) -> int | None:
        """The index of the step at which learning gave up on a draft. It outlasts a mend."""
        judged = next((v for v in self._versions if v.evidence), self.base)
        is_alike = len(judged.skill.steps) == len(self.skill.steps)
        return judged.evidence.doubtful_step if judged.evidence and is_alike else None

    def frame(self, moment: Moment, index: int | None) -> Frame:
        """The moment's picture, with that step's target marked if it is there."""
        frame = frames_of(moment.run, None)[moment.position]._replace(target=None, point=None)
        target = None if index is None else self.skill.steps[index].target
        found = match.find(target, moment.screen, moment.values) if target else None
        if found and found.state == "found" and found.element:
            return frame._replace(target=clipped(found.element.box, frame.whole))
        return frame

    def picture(self, stop: Stop) -> Frame:
        return self.frame(stops.moment_at(stop, self.skill), stop.step)

    def fitting(self, stop: Stop) -> list[Offer]:
        """The mends that would have changed how that run went."""
        _, _, values = moment = stops.moment_at(stop, self.skill)
        places = {("read", f"held.{write.id}") for write, _ in stop.held}
        for requirement in self._requirements:
            if requirement.part == "end":
                is_unmet = stop.finished and requirement.is_unmet(stop.moment.screen, values)
            else:
                is_here = stop.step is not None and requirement.step == stop.step
                is_unmet = is_here and requirement.is_unmet(moment.screen, values)
            places |= {("condition", requirement.key)} if is_unmet else set()
        if stop.step is not None:
            step, was_taken = self.skill.steps[stop.step], moment != stop.moment
            is_there = not scenes.mismatch(step.scene, moment.screen, values)
            is_found = step.target and match.find(step.target, moment.screen, values).state
            if was_taken or (is_there and is_found != "found"):
                places.add(("target", str(stop.step)))
            if not was_taken and is_found != "found":
                places.add(("optional", str(stop.step)))
            if was_taken and not moment.run.steps[moment.position].sent:
                places |= {("read", f"{stop.step}.{n}") for n in range(len(step.writes))}
        return [o for o in self.offers if (o.kind, o.at) in places and not o.refusal]

    # The mends

    @cached_property
    def _requirements(self) -> list[conditions.Requirement]:
        return conditions.requirements(self.skill)

    @cached_property
    def _source(self) -> Run | None:
        held = self._visit.browsing.summaries([self.skill.source_run])
        return self._store.runs.get(self.skill.source_run) if held else None

    @cached_property
    def _requests(self) -> list[reads.Request]:
        runs = filter(None, [self._source, *(stop.run for stop in self.stops)])
        recorded = [write for run in runs for step in run.steps for write in step.writes]
        found = [*reads.declared_requests(self.skill, recorded)]
        named = NamedRoles(writes=self._visit.settings.writes)
        known = set(self.skill.background)
        for stop in self.stops:
            for write, index in stop.held:
                if write.identity not in known and not named.is_write(write):
                    known.add(write.identity)
                    mend = partial(reads.held_as_read, self.skill, write, stop.moment.values, index)
                    at = stop.step if index is None else index
                    found.append(reads.Request(f"held.{write.id}", at, str(write), mend))
        return found

    @cached_property
    def offers(self) -> list[Offer]:
        return [*self._offers()]

    def _offers(self) -> Iterator[Offer]:
        skill = self.skill
        for r in self._requirements:
            yield Offer("condition", r.key, r.step, r.said, _refusal(r.dropped))
        for q in self._requests:
            yield Offer("read", q.key, q.step, f"Call {q.said} a read", _refusal(q.as_read))
        for index, step in enumerate(skill.steps):
            if step.target:
                unseen = "" if self._source or self.stops else "No run of it is in this library."
                yield Offer("target", str(index), index, "Pick another target", unseen)
        for index in optional.required_steps(skill):
            refusal = _refusal(partial(optional.make_optional, skill, index))
            yield Offer("optional", str(index), index, "Make it optional", refusal)
        for fixed in parameters.fixed_texts(skill):
            label = f"Make {quote(fixed.text, 40)} a parameter"
            yield Offer("parameter", fixed.key, fixed.step, label)

    def views(self, index: int) -> list[View]:
        """That step's screen in the latest run that stopped there, and in its source run."""
        step_at(self.skill, index)
        found: list[tuple[str, str, Moment | None]] = []
        if stop := next((stop for stop in self.stops if stop.step == index), None):
            found.append((stop.run.id, "Where it stopped", stops.moment_at(stop, self.skill)))
        if run := self._source:
            versions = [self.skill, *(version.skill for version in self._versions)]
            moment = stops.moment_of(self.skill, index, run, stops.values_in(run, versions))
            found.append((run.id, "Where it was learned", moment))
        for other in self.stops[:1] if stop is None else ():
            moment = stops.moment_of(self.skill, index, other.run, other.moment.values)
            found.append((other.run.id, "In its latest run that went wrong", moment))
        return [
            View(f"{run_id}.{moment.position}", title, moment, self.frame(moment, index))
            for run_id, title, moment in found
            if moment and moment.screen.elements
        ]

    def mended(self, kind: Kind, given: Mapping[str, str]) -> Mended:
        """The skill after that mend. `given` are the fields of its form."""
        at, skill = given.get("at", ""), self.skill
        match kind:
            case "condition":
                drop = conditions.drop_everywhere if given.get("everywhere") else conditions.drop
                return drop(skill, at)
            case "optional":
                return optional.make_optional(skill, _number(at))
            case "parameter":
                name, wording = given.get("name", "").strip(), given.get("wording", "")
                return parameters.make_parameter(skill, at, name, wording)
            case "read":
                return chosen(self._requests, at).as_read()
            case "target":
                moment = chosen(self.views(_number(at)), given.get("view", "")).moment
                place = _number(given.get("pick", ""))
                return targets.retarget(skill, _number(at), moment.screen, place, moment.values)
