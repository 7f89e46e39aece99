"""One turn of a model: its calls in order, halting at the first failure."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from evoskill.agents.toolkit.arguments import Arguments, ToolFailure
from evoskill.agents.toolkit.controls import Announcement, Controls
from evoskill.agents.toolkit.extras import INPUTS, Extras
from evoskill.errors import InputError
from evoskill.model.text import quote, shorten
from evoskill.model.trajectory import Usage
from evoskill.providers.failures import ModelError
from evoskill.providers.images import ImageLimit, Picture
from evoskill.providers.prices import assumption
from evoskill.providers.prompts import render
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode

Json = dict[str, Any]
OwnTools = Mapping[str, Callable[[dict[str, Any]], str]]
HALTED = "Not executed: an earlier action in this turn failed."
_MAX_RETRIES, _MAX_IDLE_TURNS = 2, 15
_AIM = re.compile(r"^\W*Aim\W*:[\s*]*(.+)(?:\s+\W*Expect\W*:[\s*]*(.+))?", re.I | re.M)


@dataclass
class Call:
    run: Callable[[], Any]
    role: Literal["announce", "input", "other"] = "other"
    halted: str = HALTED
    """What it is answered with if an earlier call fails."""
    result: Any = None
    error: str = ""


def prompt(name: str, **values: Any) -> str:
    return render(__package__, f"{name}.md", **values)


class Toolset(ABC):
    def __init__(
        self, episode: Episode, limit: ImageLimit, own_tools: OwnTools | None, *,
        browser: bool, in_prose: bool,
    ) -> None:  # fmt: skip
        self._episode, self._own_tools = episode, own_tools or {}
        self._controls = Controls(episode, limit)
        if browser and self._controls.on_desktop:
            raise InputError('a desktop application needs toolset="computer"')
        self._extras = Extras(self._controls, browser=browser)
        if clashes := self._own_tools.keys() & self._extras.functions.keys():
            raise InputError(f"own_tools cannot take the name {min(clashes)}: evoskill uses it")
        self._over = False
        self._retries = self._idle_turns = self._silent_turns = self._context_tokens = 0
        self.system = prompt(
            "system", browser=browser, in_prose=in_prose, skills=bool(episode.skills),
            desktop=self._controls.on_desktop,
        )  # fmt: skip
        """The system prompt. Add to it before the first request, and never afterwards."""

    @property
    def done(self) -> bool:
        """The model has finished or failed, or a guard has ended the run."""
        return self._over or self._extras.finished or bool(self._episode.stopped)

    def opening(self) -> list[Json]:
        """The start of a conversation: the task, its hints, what has been done, and the screen."""
        controls, episode = self._controls, self._episode
        picture = controls.screenshot()
        self._context_tokens = 0
        text = prompt(
            "opening", task=episode.prompt, hints=episode.hints, log=controls.log, size=picture.size
        )
        return [self._user_message(text, picture)]

    @abstractmethod
    def respond(self, reply: Any) -> list[Json]:
        """Count the reply's cost and run its calls. Returns what to append to the history."""

    @abstractmethod
    def _user_message(self, text: str, picture: Picture | None = None) -> Json: ...

    def _count(self, usage: Usage, model: str, provider: str) -> None:
        driver = DriverAccess(self._episode)
        driver.qualify_cost(assumption(driver.settings, model))
        self._episode.spend(
            usage.input_tokens, usage.output_tokens, usage.cost, model=model, provider=provider
        )
        self._context_tokens = usage.input_tokens
        self._idle_turns += 1
        # The step caps see only actions, and a model can look, or fail to act, for ever.
        if self._idle_turns > _MAX_IDLE_TURNS:
            reason = f"The model took {_MAX_IDLE_TURNS} turns in a row without acting."
            self._episode.finish(False, reason=reason)
            self._over = True

    def _fail(self, error: ModelError) -> list[Json]:
        DriverAccess(self._episode).report_outage(error)
        self._over = True
        return []

    def _try_again(self, error: ModelError) -> list[Json]:
        """A reply that was cut off is dropped whole: half a call could type half a value."""
        self._retries += 1
        if self._retries > _MAX_RETRIES:
            return self._fail(error)
        return [self._user_message(prompt("again"))]

    def _remind(self) -> list[Json]:
        """The model stopped without `finish`. The second time, the run ends with no claim."""
        self._silent_turns += 1
        self._over = self._silent_turns > 1
        return [] if self._over else [self._user_message(prompt("unfinished"))]

    def _function(self, name: str, given: object) -> Call:
        def run() -> str:
            if function := self._extras.functions.get(name):
                return function.run(Arguments(given))
            if name in self._own_tools:
                self._idle_turns = 0
                return str(self._own_tools[name](dict(Arguments(given).raw)))
            raise ToolFailure(f"There is no tool called {quote(name)}.")

        if name == "announce":
            return Call(run, "announce")
        return Call(run, "input" if name in INPUTS else "other")

    def _announcements_in(self, text: str) -> list[Call]:
        """Of several aims in one text, none is known to belong to the action that follows."""
        found = _AIM.findall(text)
        return [Call(partial(self._note, *found[0]), "announce")] if len(found) == 1 else []

    def _note(self, aim: str, expect: str) -> None:
        announced = self._controls.announced
        announced.aim, announced.expect = shorten(aim, 200), shorten(expect, 400)

    def _run(self, calls: list[Call]) -> None:
        controls, failed = self._controls, False
        logged, self._retries, self._silent_turns = len(controls.log), 0, 0
        for index, call in enumerate(calls):
            if failed or self.done:
                call.error = call.halted if failed else "Not executed: the run is over."
                continue
            following = (later.role for later in calls[index + 1 :] if later.role != "other")
            controls.closing = call.role == "input" and next(following, "") != "input"
            try:
                call.result = call.run()
            except ToolFailure as failure:
                call.error, failed = str(failure), True
            if controls.closing or failed:
                controls.announced = Announcement()
        # An aim outlives its turn only if it came alone: a stale one could redirect a good click.
        if any(call.role != "announce" for call in calls):
            controls.announced = Announcement()
        if len(controls.log) > logged:
            self._idle_turns = 0

    def _new_hints(self) -> list[str]:
        hints, self._controls.hints = self._controls.hints, []
        return hints


def checked(episode: Episode) -> Episode:
    if not isinstance(episode, Episode):
        raise InputError("this toolset needs the Episode of a synchronous agent; use `run`")
    return episode
