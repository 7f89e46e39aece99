"""The library's skills as a client meets them: which are like a task, and which can run."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from evoskill.agents.mcp import uploads
from evoskill.agents.mcp.uploads import Uploads
from evoskill.calling.order import find
from evoskill.calling.start import start_address, taught_run
from evoskill.errors import InputError, NotFoundError
from evoskill.library import Library
from evoskill.model import inputs, template
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.secret import Secrets
from evoskill.model.skill import IN_SERVICE, State, StoredSkill
from evoskill.model.task import Task
from evoskill.model.urls import desktop_app, origin_of, path_of
from evoskill.providers.text_encoder import LexicalEncoder, load_encoder, similarities
from evoskill.retrieval import catalog
from evoskill.retrieval.catalog import SkillInfo
from evoskill.surfaces.browser.fence import Fence

_OFFERED, _NAMED = 5, 20
_MIN_LIKENESS = 0.25
_OF_THE_BEST = 0.6  # a skill that is much less like the task than another is left out
_MAX_BY_VALUE = 30  # skills whose runs are read, in search of a value that the task names
_SHORT_WORD = re.compile(r"\b[a-z]{1,3}\b", re.I)
_WAITING: tuple[State, ...] = ("trial", "pending", "suspect")
_NOT_IN_SERVICE = {
    "pending": "It waits for the user's approval in `evoskill review`.",
    "suspect": "It has failed twice in a row, and waits for the user in `evoskill review`.",
    "trial": "It is on trial: start_task with its wording tries it.",
}


def _names(text: str) -> set[str]:
    """Its words that are not in lower case. A number would be found in too many places."""
    return {word for word in re.findall(r"[^\W\d]{3,}", text) if not word.islower()}


def _has_values(task: Task) -> bool:
    """Whether it names something, as a task for a skill with inputs must."""
    rest = task.text.strip().partition(" ")[2]
    return bool(task.params or _names(rest) or re.search(r'[\d"“«@]', task.text))


@dataclass(frozen=True)
class Listed:
    """A skill, with what a client needs in order to run it."""

    stored: StoredSkill
    info: SkillInfo
    obstacle: str
    """Why `run_skill` would refuse it. Empty if it runs."""
    files: list[str]
    """The inputs that name a file."""
    needs_url: bool
    """It starts on a record's own page, which its values do not name."""

    def text_for(self, values: Mapping[str, Any]) -> str:
        """Its own task in words."""
        return template.show(self.stored.skill.task, inputs.worded(self.stored.skill, values))

    def to_dict(self) -> dict[str, Any]:
        more = {"runnable": not self.obstacle, "obstacle": self.obstacle}
        return asdict(self.info) | more | {"needs_url": self.needs_url}


class Offers(NamedTuple):
    alike: list[Listed]
    here: list[Listed]
    """Others, which start on the task's page."""


class Skills:
    """Finds skills for a client, and checks the values that it gives them."""

    def __init__(self, library: Library, secrets: Secrets, files: Uploads) -> None:
        self._library, self._secrets, self._uploads = library, secrets, files

    def named(self, name: str) -> Listed:
        return self._listed(find(self._library._store, name))

    def checked(self, listed: Listed, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values as the skill takes them, with each file's whole path. Raises InputError."""
        name, schema = listed.info.name, listed.info.input_schema
        try:
            given = inputs.checked(name, schema, values)
        except InputError as error:
            takes = ", ".join(schema["properties"]) or "none"
            why = str(error).rstrip(".")
            raise InputError(f"Not run: {why}. {name} takes these values: {takes}.") from None
        for key in given.keys() & listed.files:
            is_list = isinstance(given[key], list)
            names = given[key] if is_list else str(given[key]).split("\n")
            paths = [self._uploads.path_of(str(name)) for name in names]
            given[key] = paths if is_list else "\n".join(paths)
        return given

    def search(self, query: str, url: str | None, limit: int) -> tuple[list[Listed], int]:
        """Those like `query`, or all if it is empty, and how many others there are."""
        store = self._library._store
        origins = store.settings.origins_like(origin_of(url)) if url else None
        found = catalog.in_service(store, url)
        served = {stored.skill.key for stored in found}
        waiting = store.skills.select(states=_WAITING, origins=origins, kind="composite")
        found += [stored for stored in waiting if stored.skill.key not in served]
        chosen = self._like(query, found) if query.strip() and found else found
        listed = [self._listed(stored) for stored in chosen[:limit]]
        return listed, len(found) - len(listed)

    def offers(self, task: Task, url: str) -> Offers:
        """For a task that has opened at `url`."""
        alike, _ = self.search(task.text, task.url, _OFFERED)
        names = {listed.info.name for listed in alike}
        # Words alone miss some rewordings, such as "Noor is now responsible for the lathe".
        here = self._starting_at(task.url or url, url) if _has_values(task) else []
        return Offers(
            [listed for listed in alike if not listed.obstacle],
            [listed for listed in here if listed.info.name not in names],
        )

    def _starting_at(self, application: str, url: str) -> list[Listed]:
        found = catalog.in_service(self._library._store, application)
        starts = ((stored, inputs.start_of(stored.skill)) for stored in found)
        here = [stored for stored, start in starts if start and path_of(start) == path_of(url)]
        return [listed for listed in map(self._listed, here[:_NAMED]) if not listed.obstacle]

    def _like(self, query: str, skills: list[StoredSkill]) -> list[StoredSkill]:
        """By meaning; then those that take a kind of value which the query names."""
        store = self._library._store
        aliases = store.aliases.of([stored.id for stored in skills])
        scores = {
            s.id: self._likeness(query, [s.skill.task, *(a.wording for a in aliases.get(s.id, []))])
            for s in skills
        }
        ranked = sorted(skills, key=lambda stored: -scores[stored.id])
        floor = max(_MIN_LIKENESS, _OF_THE_BEST * max(scores.values()))
        return [
            stored
            for at, stored in enumerate(ranked)
            if scores[stored.id] >= floor
            or query.strip() == stored.name
            or (at < _MAX_BY_VALUE and self._names_a_value(query, stored))
        ]

    def _likeness(self, query: str, wordings: list[str]) -> float:
        encoder = load_encoder(self._library._settings.encoder)
        texts = [query, *(re.sub(r'[{}"]', "", template.show(text)) for text in wordings)]
        if isinstance(encoder, LexicalEncoder):  # to which "the" counts as much as "invoice"
            texts = [_SHORT_WORD.sub("", text) for text in texts]
        return max(similarities(encoder, texts[0], texts[1:]))

    def _names_a_value(self, query: str, stored: StoredSkill) -> bool:
        """Whether the query has a name from a column in which one of the skill's examples stood.

        "Hand the Drill over to Mia" has no word of "Make {owner} the owner of {name}".
        """
        with suppress(NotFoundError):  # an imported skill comes without its run
            run = self._library._store.runs.get(stored.skill.source_run or "-")
            screens = [*(step.screen for step in run.steps), run.final]
            cells = {(c.column, c.text) for s in screens for row in s.rows.values() for c in row}
            examples = {p.example for p in stored.skill.parameters if not p.secret}
            columns = {column for column, text in cells if text in examples}
            known = {name for column, text in cells if column in columns for name in _names(text)}
            return not known.isdisjoint(_names(query))
        return False

    def _listed(self, stored: StoredSkill) -> Listed:
        store = self._library._store
        controls = catalog.controls(store, stored)
        files = [name for name, control in controls.items() if control.kind == "file"]
        info = catalog.describe(store, stored, controls)
        examples = {p.name: p.example for p in stored.skill.parameters if not p.secret}
        start = start_address(stored.skill, taught_run(store, stored.skill), examples)
        return Listed(stored, info, self._obstacle(stored), files, needs_url=not start)

    def _obstacle(self, stored: StoredSkill) -> str:
        skill, settings = stored.skill, self._library._settings
        if stored.state not in IN_SERVICE:
            return _NOT_IN_SERVICE.get(stored.state, f"It is not in service: {stored.state}.")
        if skill.remainder:
            return "It does only a first part of its task: use start_task."
        if unevaluated_condition(skill):
            return "Its task has a condition that it cannot decide: use start_task."
        if lacking := [name for name in inputs.needed_secrets(skill) if name not in self._secrets]:
            return f"It needs a secret. The user can start the server with --secret {lacking[0]}."
        if self._uploads.folder is None and any(step.kind == "upload" for step in skill.steps):
            return uploads.OFF
        if app := desktop_app(skill.origin):
            return "" if app in settings.desktop_apps else f"{app} is not among `desktop_apps`."
        if not Fence(settings.allowed_domains).permits(skill.origin):
            return f"{skill.origin} is outside the allowed domains."
        return ""
