"""Following a task's directions, one action each."""

from collections.abc import Callable
from typing import Any

from evoskill.agents.local.directions import Direction, Phrase, directions_of
from evoskill.agents.local.handover import read_handover
from evoskill.agents.local.sight import Sight
from evoskill.errors import InputError
from evoskill.language import wording
from evoskill.model.action import ActResult
from evoskill.model.screen import Element
from evoskill.model.text import plain, quote
from evoskill.providers.text_encoder import TextEncoder, load_encoder
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode

_SCREENFUL = 0.8
_ALL_THE_WAY = 100_000


class LocalAgent:
    """Follows `task.steps`, or the sentences of `task.text`, with no API key.

    It sees only the viewport, takes the closest label, and neither waits nor looks back.
    `encoder` names the text model, in place of the setting of that name.
    """

    def __init__(self, *, encoder: str | None = None) -> None:
        self._encoder = encoder

    def __call__(self, episode: Episode) -> None:
        try:
            directions = directions_of(episode.task)
        except InputError as error:
            episode.finish(False, reason=str(error))
            return
        driver = DriverAccess(episode)
        encoder = load_encoder(self._encoder or driver.settings.encoder)
        handover = read_handover(driver.read_handover(), directions, encoder)
        if handover.risky:
            episode.finish(False, reason="A skill has written, and going on might write again.")
            return
        follower = _Follower(episode, encoder)
        for number, direction in list(enumerate(directions, 1))[handover.done :]:
            answers = (d.verb for d in directions[number : number + 1])
            answer = next((verb for verb in answers if verb in ("accept", "dismiss")), None)
            result = follower.follow(direction, answer)
            if result.stop:
                return
            if not result.ok:
                said = quote(direction.said)
                episode.finish(False, reason=f"Stuck at step {number}, {said}. {result.reason}")
                return
        episode.finish(True)


class _Follower:
    def __init__(self, episode: Episode, encoder: TextEncoder) -> None:
        self._episode, self._driver, self._encoder = episode, DriverAccess(episode), encoder
        self._answer: str | None = None
        self._answered = False

    def follow(self, direction: Direction, answer: str | None) -> ActResult:
        """`answer` is for a native dialog, which is answered by the action that opens it."""
        self._answer, value, phrase = answer, direction.value, direction.target
        match direction.verb:
            case "press":
                return self._try(lambda _: self._act("press", key=value, intent=value))
            case "navigate":
                return self._try(lambda _: self._act("navigate", url=value))
            case "back":
                return self._try(lambda _: self._act("back"))
            case "scroll":
                return self._try(lambda sight: self._scroll(sight, value.lower()))
            case "select":
                return self._choose(value, phrase)
            case "accept" | "dismiss":
                if self._answered:
                    return ActResult(status="done")
                return self._try(lambda sight: self._confirm(sight, direction.verb == "accept"))
            case "fill":
                return self._aim("fill", direction, text=value)
            case "tick" | "untick":
                return self._aim("check", direction, checked=direction.verb == "tick")
            case _:
                return self._aim(direction.verb, direction)

    def _try(self, attempt: Callable[[Sight], ActResult]) -> ActResult:
        result = attempt(Sight(self._episode.observe(), self._encoder))
        # A refusal with an effect came after the input, which may have written.
        if result.ok or result.stop or result.effect or result is _NOT_IN_SIGHT:
            return result
        return attempt(Sight(self._episode.observe(), self._encoder))

    def _act(self, kind: str, **action: Any) -> ActResult:
        result = self._episode.act({"kind": kind, "dialog": self._answer, **action})
        self._answered = self._driver.met_dialog
        return result

    def _at(self, kind: str, target: Element | None, intent: str, **action: Any) -> ActResult:
        if target is None:
            return _NOT_IN_SIGHT
        x, y = target.box.centre
        return self._act(kind, x=x, y=y, intent=intent, **action)

    def _aim(self, kind: str, direction: Direction, **action: Any) -> ActResult:
        verb, phrase = direction.verb, direction.target
        return self._try(
            lambda sight: self._at(kind, sight.pick(verb, phrase), phrase.intent, **action)
        )

    def _scroll(self, sight: Sight, way: str) -> ActResult:
        far = _ALL_THE_WAY if way in ("top", "bottom") else sight.height * _SCREENFUL
        dy = -far if way in ("up", "top") else far
        return self._act("scroll", x=sight.width / 2, y=sight.height / 2, dy=dy)

    def _confirm(self, sight: Sight, accept: bool) -> ActResult:
        label, worded = ("Confirm", wording.AFFIRM) if accept else ("Cancel", wording.RETREAT)
        buttons = [e for e in sight.visible if e.is_control and not e.input]
        asked = [e for e in buttons if e.dialog]
        answers = [e for e in asked or buttons if worded.search(e.title)]
        if accept and not answers:  # the button may repeat the deed, as "Archive" does
            answers = [e for e in asked if not wording.RETREAT.search(e.title)]
        return self._at("click", sight.closest(Phrase(label=label), answers), label)

    def _choose(self, value: str, phrase: Phrase) -> ActResult:
        """From a select or a group of radio buttons; any other list is opened first."""
        opened: set[str] = set()

        def field(sight: Sight) -> ActResult:
            radios = [e for e in sight.visible if e.role == "radio"]
            if radios := [e for e in radios if plain(e.title) == plain(value)]:
                groups = [radio.but(name=radio.section, label="") for radio in radios]
                return self._at("check", sight.closest(phrase, groups), value)
            target = sight.pick("select", phrase)
            if target is None or target.input == "select":
                return self._at("select", target, phrase.intent, text=value)
            opened.update(e.ref for e in sight.visible)
            if target.takes_text and not target.readonly:
                return self._at("fill", target, phrase.intent, text=value)
            return self._at("click", target, phrase.intent)

        def option(sight: Sight) -> ActResult:
            fresh = [e for e in sight.visible if e.ref not in opened and not e.input]
            options = [e for e in sight.visible if e.role == "option"] or fresh
            return self._at("click", sight.closest(Phrase(label=value), options), value)

        result = self._try(field)
        return self._try(option) if opened and result.ok and not result.stop else result


_NOT_IN_SIGHT = ActResult(status="refused", reason="No control of that kind is in sight.")
