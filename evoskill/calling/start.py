"""Where a skill that is called by name starts, if the caller gives no address."""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import quote as url_quote
from urllib.parse import unquote_plus, urlencode, urljoin, urlsplit

from evoskill.errors import NotFoundError
from evoskill.model import inputs, template
from evoskill.model.redaction import MARKER
from evoskill.model.skill import Skill
from evoskill.model.text import mentions
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app, is_id, path_of
from evoskill.store.store import Store

_PIECE = re.compile(r"(?:([^/?&#=!]*)=)?([^/?&#=!]+)")
_KEY_NAME = re.compile(r"(?i:(^|[_-])(id|pk|key|no|number|uuid))$|[a-z]I[dD]$")


def taught_run(store: Store, skill: Skill) -> Run | None:
    with suppress(NotFoundError):  # an imported skill comes without its run
        return store.runs.get(skill.source_run) if skill.source_run else None
    return None


def start_address(skill: Skill, taught: Run | None, values: Mapping[str, str]) -> str:
    """Where the run that taught it began. Empty if that is a record which the values don't name."""
    if desktop_app(skill.origin):
        return skill.origin
    examples = [p.example.casefold() for p in skill.parameters if p.example]
    if taught and any(key.casefold() not in examples for key in _record_keys(taught)):
        return ""
    url = (taught and taught.task.url) or ""
    said = unquote_plus(url.removeprefix(skill.origin)).casefold()
    is_own = any(mentions(said, example) for example in examples) or MARKER.search(said)
    if inputs.start_of(skill) and url.startswith(f"{skill.origin}/") and not is_own:
        return url
    return _from_scene(skill, values)


def _record_keys(run: Run) -> list[str]:
    """The ids in the run's address that say which record it is of, unlike that of `?page=2`."""
    parts = urlsplit(run.task.url or "")
    writes = [write for step in run.steps for write in step.sent]
    sent = {text for w in writes for text in (*w.arguments.values(), *path_of(w.url).split("/"))}
    shown = [text for s in run.steps[:1] for text in (s.screen.title, *s.screen.headings)]
    pieces = _PIECE.findall(f"{parts.path}?{parts.query}#{parts.fragment}")
    return [
        value
        for name, value in ((name, unquote_plus(value)) for name, value in pieces)
        if _KEY_NAME.search(name)
        or (is_id(value) and (value in sent or any(mentions(text, value) for text in shown)))
    ]


def _from_scene(skill: Skill, values: Mapping[str, str]) -> str:
    """The address that the first step expects, with these values."""
    scene = next((step for step in skill.steps if not step.login), skill.steps[0]).scene
    if not (start := inputs.start_of(skill)):
        parts = template.parse(scene.path or template.ANYTHING)
        slots = [part for part in parts if not isinstance(part, str)]
        if not all(values.get(slot.name, "").strip(". ") for slot in slots):
            return ""
        path = "".join(
            part if isinstance(part, str)
            else url_quote(template.render(template.slot(*part), values), safe="")
            for part in parts
        )  # fmt: skip
        start = urljoin(skill.origin, "/" + path.lstrip("/"))
    query = {
        name: template.render(text, values)
        for name, text in scene.query.items()
        if all(isinstance(part, str) or part.name in values for part in template.parse(text))
    }
    return f"{start}?{urlencode(query)}" if query else start
