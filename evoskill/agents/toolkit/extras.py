"""The function tools beside a provider's own: announcing, finishing, asking, and the skills."""

import json
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from typing import Any

from evoskill.agents.toolkit.arguments import Arguments, ToolFailure
from evoskill.agents.toolkit.controls import Announcement, Controls
from evoskill.model.text import quote, shorten
from evoskill.runtime.episode import SkillOffer

INPUTS = ("open_address", "choose_option", "attach_file")


@dataclass(frozen=True)
class Function:
    description: str
    schema: dict[str, Any]
    run: Callable[[Arguments], str]


class Extras:
    def __init__(self, controls: Controls, *, browser: bool) -> None:
        self._controls, self._episode = controls, controls.episode
        self.finished = False
        # Unlike Path.is_file, this does not raise for a value too long to be a path.
        self._files = [v for v in self._episode.task.values.values() if os.path.isfile(v)]  # noqa: PTH113
        runs = {"announce": self._announce, "finish": self._finish, "ask_person": self._ask}
        if not (browser or controls.on_desktop):
            runs |= {"open_address": self._open, "choose_option": self._choose}
        if self._files and not controls.on_desktop:
            runs["attach_file"] = self._attach
        described = json.loads((files(__package__) / "prompts/tools.json").read_text("utf-8"))
        self.functions = {
            name: Function(
                described[name].pop("description"), {"type": "object", **described[name]}, run
            )
            for name, run in runs.items()
        }
        for offer in self._episode.skills:
            self._offer(offer)

    def _offer(self, offer: SkillOffer) -> None:
        parameters: dict[str, str] = {}
        for parameter in offer.parameters:
            parameters[_identifier(parameter, parameters)] = parameter
        properties = {key: {"type": "string", "description": p} for key, p in parameters.items()}
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        self.functions[_identifier(f"skill_{offer.name}", self.functions)] = Function(
            shorten(offer.description, 1000), schema, partial(self._use, offer.name, parameters)
        )

    def _use(self, skill: str, parameters: dict[str, str], given: Arguments) -> str:
        values = {name: given.text(key) for key, name in parameters.items()}
        known = self._episode.hints.splitlines()
        result = self._episode.use_skill(skill, values)
        fresh = [line for line in self._episode.hints.splitlines() if line not in known]
        self._controls.announced = Announcement()
        return self._controls.report(f"skill {skill}", result.but(hint="\n".join(fresh)))

    def _announce(self, given: Arguments) -> str:
        self._controls.announced = Announcement(
            shorten(given.text("aim"), 200),
            shorten(given.text("expect", ""), 400),
            given.text("dialog", "") or None,
            given.text("dialog_text", ""),
        )
        return "Noted."

    def _finish(self, given: Arguments) -> str:
        pairs = map(Arguments, given.items("outputs", []))
        outputs = {pair.text("name"): pair.text("value") for pair in pairs}
        reason = "".join(filter(str.isprintable, shorten(given.text("reason", ""), 500)))
        self._episode.finish(given.flag("success"), outputs, reason=reason)
        self.finished = True
        return "The task is over."

    def _ask(self, given: Arguments) -> str:
        return self._controls.act("ask_human", text=given.text("question"))

    def _open(self, given: Arguments) -> str:
        return self._controls.go(given.text("url"))

    def _choose(self, given: Arguments) -> str:
        return self._controls.act("select", given.point, text=given.text("option"))

    def _attach(self, given: Arguments) -> str:
        if (path := given.text("path")) not in self._files:
            raise ToolFailure(f"{quote(path)} is not one of the files that the task names.")
        return self._controls.act("upload", given.text("ref", "") or given.point, files=[path])


def _identifier(name: str, taken: Mapping[str, object]) -> str:
    """Both providers allow only short ASCII names."""
    base = re.sub(r"[^A-Za-z0-9_-]+", "_", name)[:56]
    numbered = (f"{base}_{n}" for n in range(2, len(taken) + 3))
    return next(candidate for candidate in (base, *numbered) if candidate not in taken)
