"""What the tools do on the page of an open task. All of it runs on the browser's thread.

A method returns None if the run is over, since its outcome then says why.
"""

import json
from collections.abc import Callable, Mapping
from functools import wraps
from time import monotonic
from typing import Any, Concatenate, ParamSpec

from evoskill.agents.mcp import replies
from evoskill.agents.mcp.call import Call, Reply
from evoskill.agents.mcp.outline import Outline
from evoskill.agents.mcp.skills import Listed, Offers
from evoskill.errors import InputError
from evoskill.model import inputs
from evoskill.model.action import ActResult
from evoskill.model.screen import Element, Screen
from evoskill.model.text import quote, squeeze
from evoskill.model.urls import desktop_app, origin_of, path_of
from evoskill.runtime.agent.starter_skills import is_working
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode
from evoskill.runtime.errors import RunHalted

P = ParamSpec("P")
_STILL = 0.4  # seconds of an idle screen after which a page counts as rendered
_RESTLESS = 3  # one that shows something but never rests is waited for this long
_LOOK_EVERY = 0.1


def _ends_at_a_halt(
    method: Callable[Concatenate["Page", P], Reply | None],
) -> Callable[Concatenate["Page", P], Reply | None]:
    @wraps(method)
    def guarded(page: "Page", /, *args: P.args, **kwargs: P.kwargs) -> Reply | None:
        try:
            reply = method(page, *args, **kwargs)
        except RunHalted as halt:
            page.driver.halt(halt)
            return None
        return None if page.episode.stopped else reply

    return guarded


class Page:
    """The page of an episode, by the numbers of its outline."""

    def __init__(self, episode: Episode, outline: Outline) -> None:
        self.episode, self.driver, self._outline = episode, DriverAccess(episode), outline

    @_ends_at_a_halt
    def opening(self, offers: Callable[[str], Offers]) -> Reply | None:
        self._await_render()
        seen = self.episode.observe()
        return Reply(replies.opening(self.episode, offers(seen.url), self._outline.whole(seen)))

    @_ends_at_a_halt
    def observe(self, find: str, offset: int, screenshot: bool) -> Reply | None:
        seen = self.episode.observe()
        text = self._outline.whole(seen, find=find, offset=offset)
        return Reply(text, picture=seen.screenshot if screenshot else None)

    @_ends_at_a_halt
    def changes(self) -> Reply | None:
        return self._with_changes("done")

    @_ends_at_a_halt
    def act(self, action: dict[str, Any], number: int | None) -> Reply | None:
        if action["kind"] in ("type", "press") and (meant := action.pop("ref", None)):
            focus = self.driver.peek().focus
            if focus is None or focus.ref != meant:
                raise InputError(
                    f"Keys go to the focused field, and [{number}] is not it. "
                    "Use fill, or click it first."
                )
        return self._with_changes(str(self.episode.act(action)))

    @_ends_at_a_halt
    def fill(self, fields: Mapping[int, object], intent: str) -> Reply | None:
        """Each field gets the input that suits it. The first refusal leaves the rest undone."""
        screen, said = self.driver.peek(), []
        entries = {n: _entry(n, screen.element(self._outline.ref(n)), v) for n, v in fields.items()}
        for at, (number, entry) in enumerate(entries.items(), 1):
            result = self.episode.act(entry | {"intent": intent})
            said.append(f"[{number}] {result}")
            if not result.ok:
                left = [f"[{n}]" for n in list(entries)[at:]]
                said += [f"Not filled: {', '.join(left)}"] if left else []
                break
        return self._with_changes("\n".join(said))

    @_ends_at_a_halt
    def wait_for_text(self, text: str, seconds: float, call: Call) -> Reply | None:
        deadline, wanted = monotonic() + seconds, squeeze(text).casefold()
        # Redacted, or a model could guess a secret piece by piece.
        while wanted not in squeeze(self.driver.redact(_said(self.driver.look()))).casefold():
            if call.cancelled or monotonic() > deadline:
                return self._with_changes(
                    f"refused: {quote(text)} is not shown after {seconds:g} s."
                )
            if not self._pause():
                return None
        return self._with_changes(f"done: {quote(text)} is shown.")

    @_ends_at_a_halt
    def use_skill(self, listed: Listed, values: dict[str, Any], finish: bool) -> Reply | None:
        episode, name = self.episode, listed.info.name
        before = self.driver.redacted_outputs()
        result = self._go_to_start(listed) or episode.use_skill(name, values)
        said = [str(result)]
        if finish and result.ok:
            if (missing := self.driver.missing_proof()) is None:
                did = f"The skill {name} did {quote(listed.text_for(values), 300)}"
                episode.finish(True, reason=f"{did}, and its postconditions hold.")
                return None
            said.append(f"The skill ran to its end, but {missing}. Do not run it again.")
        if finish:
            said.append("The task is still open: look at the screen, then call finish.")
        outputs = self.driver.redacted_outputs()
        if read := {key: value for key, value in outputs.items() if before.get(key) != value}:
            said.append(f"Outputs: {json.dumps(read, ensure_ascii=False)}")
        return self._with_changes("\n".join(said))

    def finish(self, success: bool, outputs: Mapping[str, Any], reason: str) -> None:
        self.episode.finish(success, outputs, reason)

    def _go_to_start(self, listed: Listed) -> ActResult | None:
        """Open the skill's first page, if nothing has been done on this one. Returns a refusal."""
        start, here = inputs.start_of(listed.stored.skill), self.driver.peek()
        is_untouched = all(step.action.kind == "wait" for step in self.driver.steps)
        if not (start and is_untouched) or desktop_app(start) or here.is_login:
            return None
        if path_of(start) == path_of(here.url):
            return None
        url = origin_of(here.url) + start.removeprefix(origin_of(start))
        result = self.episode.act({"kind": "navigate", "url": url})
        return None if result.ok else result

    def _with_changes(self, said: str) -> Reply | None:
        if self.episode.stopped:
            return None
        if _is_blank(self.driver.peek()):
            self._await_render()
        return Reply(f"{said}\n{self._outline.changes(self.episode.observe())}".strip())

    def _await_render(self) -> None:
        """Until the page shows something and has come to rest, or clearly will not."""
        waiter, began, screen = self.driver.waiter(), monotonic(), self.driver.look()
        while not screen.drawn:
            is_coming = _is_blank(screen) or is_working(screen)
            if monotonic() - began > (self.driver.settings.timeout if is_coming else _RESTLESS):
                return
            # A spinner with no request behind it may turn for ever.
            if (
                monotonic() - began > self.driver.settings.patience
                and self.driver.quiet_for > _STILL
            ):
                return
            if (later := waiter.wait(screen, None if is_coming else _STILL)) is None:
                return
            screen = later

    def _pause(self) -> bool:
        until = monotonic() + _LOOK_EVERY
        return self.driver.wait_for(lambda: monotonic() > until)


def _is_blank(screen: Screen) -> bool:
    return not any(e.is_control or e.name.strip() or e.role == "canvas" for e in screen.shown)


def _said(screen: Screen) -> str:
    return " ".join(e.name for e in screen.shown)


def _entry(number: int, field: Element | None, value: object) -> dict[str, Any]:
    """The action that gives a field its value."""
    if field is None:
        raise InputError(f"There is no element {number} any more. Call observe.")
    if field.checked is not None:
        if not isinstance(value, bool):
            raise InputError(f"[{number}] is a {field.role}, which takes true or false.")
        return {"kind": "check", "ref": field.ref, "checked": value}
    if isinstance(value, bool) or field.input in ("", "file"):
        raise InputError(f"[{number}] cannot be filled with {json.dumps(value)}. Nothing was done.")
    kind = "select" if field.input == "select" else "fill"
    return {"kind": kind, "ref": field.ref, "text": str(value)}
