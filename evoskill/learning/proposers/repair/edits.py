"""Small changes to a failed run, each an atomic skill, ranked by how well it fits the symptoms."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from evoskill.learning.blame import diagnose, symptoms
from evoskill.learning.compiler.atomic import AtomicSkillBuilder
from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.errors import Unlearnable
from evoskill.learning.proposers.repair.ranking import intent_scores, same_use
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.model import template, wording
from evoskill.model.screen import TOGGLE_ROLES, Element, Screen
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.text import mentions, plain, words
from evoskill.model.trajectory import Cause, Run, Step
from evoskill.providers.text_encoder import TextEncoder, similarities
from evoskill.runtime.locate import pagination

_ALTERNATIVES = 4
_EXITS = (wording.DECLINE, wording.CLOSE, wording.RETREAT, wording.AFFIRM)
_RESEMBLES = 0.7  # below this, a hidden control is a shot in the dark
_UNSUSPECTED = 0.2
_OF_THE_END = ("off screen", "missing step")


class Edit(NamedTuple):
    promise: float
    step: int
    skill: Skill


def propose(run: Run, author: AtomicSkillBuilder, encoder: TextEncoder) -> list[Edit]:
    found = diagnose.find_symptoms(run, author.values)
    strong = [symptom.step for symptom in found if symptom.weight >= diagnose.STRONG]
    steps = diagnose.agent_steps(run)
    editor = _Editor(run, author, encoder)
    edits: dict[str, Edit] = {}
    for step in steps:
        here = [symptom for symptom in found if symptom.step == step.index]
        suspicion = max([symptom.weight for symptom in here], default=_UNSUSPECTED)
        if run.correction and run.correction.step == step.index:
            suspicion = 1
        elif strong and step.index > min(strong) + 1:  # more likely a consequence than a cause
            suspicion *= 0.4
        causes = {symptom.cause for symptom in here}
        certain = {s.cause for s in here if s.weight >= diagnose.STRONG} & {
            "wrong record",
            "not ready",
        }
        for fit, skill in editor.at(step, causes, is_last=step is steps[-1]):
            aside = bool(certain) and skill.cause not in certain and skill.cause in _OF_THE_END
            edit = Edit(fit * suspicion * (0.5 if aside else 1), step.index, skill)
            edits[skill.key] = max(edit, edits.get(skill.key, edit), key=lambda e: e.promise)
    # An agent that waits for a covered control leaves no step.
    if symptoms.is_blocked(run.final) and not (run.claim and run.writes):
        for fit, skill in editor.dismissals(run.final):
            edits.setdefault(skill.key, Edit(fit * 0.6, len(run.steps), skill))
    return sorted(edits.values(), key=lambda edit: -edit.promise)


class _Editor:
    def __init__(self, run: Run, author: AtomicSkillBuilder, encoder: TextEncoder) -> None:
        self._run, self._author, self._encoder = run, author, encoder
        self._values = without_secrets(author.values)
        self._asked = " ".join([run.task.text, *run.task.steps])
        entries = (s for s in run.steps if s.action.text in self._values.values() and not s.error)
        self._worked_in = {s.target.layer for s in entries if s.target and s.target.input}
        self._unused = symptoms.unused_values(run, self._values)

    def at(self, step: Step, causes: set[Cause], *, is_last: bool) -> Iterator[tuple[float, Skill]]:
        kind = step.action.kind
        makers = [self._refill(step), self._dialog(step), self._reread(step)]
        aimed = kind in ("click", "fill", "select", "check") and step.source != "skill"
        if aimed and step.screen.elements:
            makers += [self._records(step, causes), self._others(step, causes)]
            makers += [self._openers(step), self._uncover(step)]
        if kind in ("fill", "hover"):
            makers.append(self._wait(step, causes))
        if kind in ("click", "press") and not (
            step.target and step.target.takes_text and kind == "click"
        ):
            makers += [self._missing(step, causes), self._wait(step, causes)]
        if symptoms.is_blocked(step.screen):
            makers.append(
                (
                    (fit * (1 if "overlay" in causes else 0.5), s)
                    for fit, s in self.dismissals(step.screen)
                )
            )
        if is_last:
            makers += [self._finishing(step), self._reveal(step, causes)]
        for maker in makers:
            with suppress(Unlearnable):
                yield from maker

    def _allowed(self, element: Element, step: Step | None = None) -> bool:
        """The search never agrees to anything, or destroys anything, that the task does not ask."""
        asked = f"{self._asked} {step.action.intent if step else ''}"
        return not element.disabled and all(
            pattern.search(asked) or not pattern.search(element.title)
            for pattern in wording.NEVER_UNASKED
        )

    def _steps_on(
        self, screen: Screen, elements: list[Element], **how: Any
    ) -> Iterator[tuple[Element, SkillStep]]:
        for element in elements:
            with suppress(Unlearnable):
                yield (
                    element,
                    SkillStep(
                        target=describe_target(screen, element, self._values),
                        **{"kind": "click", **how},
                    ),
                )

    def _likeness(self, step: Step, candidates: list[Element]) -> dict[str, float]:
        return intent_scores(self._run, step, candidates, self._values, self._encoder)

    def _others(self, step: Step, causes: set[Cause]) -> Iterator[tuple[float, Skill]]:
        """Another target, on the screen or beyond it."""
        hit, screen = step.target, step.screen
        meant = symptoms.controls_named(screen, step.action.intent)
        candidates = [
            e for e in screen.controls
            if (e.title or e.look) and (not e.covered or e in meant)
            and (not hit or e.ref != hit.ref)
            and same_use(step, e) and self._allowed(e, step)
        ]  # fmt: skip
        scores = self._likeness(step, candidates)
        best = sorted(candidates, key=lambda e: -scores[e.ref])[:_ALTERNATIVES]
        fits = 1 if causes & {"look-alike", "off screen", "overlay"} or not causes else 0.7
        for rank, (e, new) in enumerate(
            self._steps_on(screen, best, **self._author.same_input(step))
        ):
            cause: Cause = "off screen" if e.offscreen else "look-alike"
            yield scores[e.ref] * fits * 0.9**rank, self._author.at(step, "instead", [new], cause)

    def _openers(self, step: Step) -> Iterator[tuple[float, Skill]]:
        """The control that was meant lies in a closed menu, tab or section."""
        screen = step.screen
        hidden = [
            e
            for e in screen.elements
            if e.hidden and e.title and same_use(step, e) and self._allowed(e, step)
        ]
        scores = self._likeness(step, hidden)
        for e in sorted(hidden, key=lambda e: -scores[e.ref])[:2]:
            at = screen.elements.index(e)
            before = [o for o in reversed(screen.elements[:at]) if o.is_control and not o.hidden]
            closed = [o for o in before if o.expanded is False][:1]
            tabs = [o for o in before if (o.role == "tab" or "#" in o.href) and not o.current]
            tabs.sort(
                key=lambda o: -fuzz.partial_ratio(plain(o.title), plain(f"{e.section} {e.title}"))
            )
            openers = list({o.ref: o for o in (*closed, *tabs[:4], *before[:1])}.values())
            final = [s for _, s in self._steps_on(screen, [e], **self._author.same_input(step))]
            for rank, (_, opening) in enumerate(self._steps_on(screen, openers if final else [])):
                yield (
                    (scores[e.ref] - (0.05 if scores[e.ref] > _RESEMBLES else 0.25)) * 0.9**rank,
                    self._author.at(step, "instead", [opening, *final], "off screen"),
                )

    def _records(self, step: Step, causes: set[Cause]) -> Iterator[tuple[float, Skill]]:
        """The same control, in the row that the task names, wherever that appears."""
        hit, screen = step.target, step.screen
        if hit is None or "wrong record" not in causes:
            return
        beside = (
            [e for e in screen.elements if e.row == hit.row and e.is_control] if hit.row else []
        )
        said = set(words(template.forget(to_template(step.action.intent, self._values))))
        # In the wrong row the agent may also have missed the control, which only a hover shows.
        hit = max([hit, *beside], key=lambda e: len(said.intersection(words(e.title))) // 2)
        meant = [n for n, v in self._values.items() if mentions(step.action.intent, v)]
        cells = [c for c in screen.cells(hit) if c.text]
        guesses = [
            (fuzz.ratio(_shape(c.text), _shape(v)) / 100, c, n)
            for c in cells
            for n, v in self._values.items()
            if n in meant or not meant
        ]
        if not cells:
            guesses = [(1, None, name) for name in meant]  # type: ignore[misc]
        seek = ["scroll"] * hit.scrolls + ["page"] * bool(pagination.next_page(screen, 0))
        for rank, (_, cell, name) in enumerate(sorted(guesses, key=lambda g: -g[0])[:3]):
            # Describe the control as if the row that was hit had been the one asked for.
            pretended = {name: cell.text if cell else hit.title}
            target = describe_target(screen, hit, pretended).but(
                neighbours=[], rivals=[], test_id="", dom_id=""
            )
            if target.parameters:
                new = SkillStep.model_validate(
                    {
                        "kind": "click",
                        **self._author.same_input(step),
                        "target": target,
                        "seek": seek,
                    }
                )
                yield 1.1 * 0.8**rank, self._author.at(step, "instead", [new], "wrong record")

    def dismissals(self, screen: Screen) -> Iterator[tuple[float, Skill]]:
        exits = [
            e for e in screen.controls
            if e.layer and e.layer not in self._worked_in and not e.covered and self._allowed(e)
            and any(pattern.search(e.name) for pattern in _EXITS)
        ]  # fmt: skip
        exits.sort(key=lambda e: bool(wording.AFFIRM.search(e.name)))
        for rank, (e, new) in enumerate(self._steps_on(screen, exits[:2], optional=True)):
            said = [
                o.name for o in screen.shown if o.layer == e.layer and not o.is_control and o.name
            ]
            if not wording.TERMS.search(" ".join(said)) or wording.TERMS.search(self._asked):
                yield 1.05 * 0.7**rank, self._author.on_sight(screen, said[:1], [new])

    def _uncover(self, step: Step) -> Iterator[tuple[float, Skill]]:
        """A message lies over the control that was meant: close it, if it is there."""
        screen, how = step.screen, self._author.same_input(step)
        bearers = symptoms.controls_named(screen, step.action.intent)
        meant = [e for e in bearers if e.covered and same_use(step, e)][:1]
        for control, final in self._steps_on(screen, meant, **how):
            exits = [
                e for e in screen.controls
                if e.layer not in ("", control.layer, *self._worked_in) and not e.covered
                and wording.CLOSE.search(e.name)
            ]  # fmt: skip
            for _, close in self._steps_on(screen, exits[:1], optional=True):
                yield 1.15, self._author.at(step, "instead", [close, final], "overlay")

    def _reveal(self, step: Step, causes: set[Cause]) -> Iterator[tuple[float, Skill]]:
        """The agent stopped, since what it needed next was out of sight."""
        unseen = symptoms.out_of_sight(self._run)[:2]
        for rank, (_, new) in enumerate(self._steps_on(self._run.final, unseen, kind="scroll")):
            fit = 1.5 if "off screen" in causes else 0.7
            yield fit * 0.7**rank, self._author.at(step, "after", [new], "off screen")

    def _reread(self, step: Step) -> Iterator[tuple[float, Skill]]:
        """What was entered garbles one of the task's values."""
        typing = step.action.kind in ("type", "fill") and step.target and step.target.takes_text
        if step.target and typing and (name := symptoms.misread(self._run, step, self._values)):
            how = {"kind": "fill", "value": template.slot(name)}
            for _, new in self._steps_on(step.screen, [step.target], **how):
                yield 1.1, self._author.at(step, "instead", [new], "misread")

    def _wait(self, step: Step, causes: set[Cause]) -> Iterator[tuple[float, Skill]]:
        if not step.sent and step.target and step.target.is_control:
            yield (
                0.9 if "not ready" in causes else 0.4,
                self._author.at(step, "after", [SkillStep(kind="wait")], "not ready"),
            )

    def _missing(self, step: Step, causes: set[Cause]) -> Iterator[tuple[float, Skill]]:
        """A field that was left out before a submit. No value is ever made up."""
        if not (step.sent or step.effect.errors or (step.target and step.target.form)):
            return
        complaints = plain(" ".join(step.effect.errors))
        for e in step.screen.controls:
            wanted = e.required or "*" in e.title or (e.title and plain(e.title) in complaints)
            fit = (0.95 if wanted else 0.5) * (1 if "missing step" in causes else 0.8)
            for how, apt in (
                self._entries(e) if e.title and not e.column and self._allowed(e) else ()
            ):
                for _, new in self._steps_on(step.screen, [e], **how):
                    yield fit * apt, self._author.at(step, "before", [new], "missing step")

    def _entries(self, e: Element) -> Iterator[tuple[dict[str, Any], float]]:
        if e.role in TOGGLE_ROLES and not e.checked:
            yield {"kind": "check"}, 1
        for option in e.options:
            if (
                option != e.value
                and len(option) > 1
                and mentions(self._asked.lower(), option.lower())
            ):
                yield {"kind": "select", "value": to_template(option, self._values)}, 1.2
        if len(e.options) == 2 and e.value == e.options[0] and e.required:
            yield {"kind": "select", "value": template.literal(e.options[1])}, 0.8
        if e.takes_text and not e.readonly and e.input != "password":
            for name in self._unused:
                apt = similarities(self._encoder, name.replace("_", " "), [e.title])[0]
                yield (
                    {"kind": "fill", "value": template.slot(name)},
                    (0.7 + 0.8 * apt) * (0.7 if e.value else 1),
                )

    def _refill(self, step: Step) -> Iterator[tuple[float, Skill]]:
        """Typing was added to what the field held, and should have replaced it."""
        typed, field = step.action.text or "", step.target
        if (
            step.action.kind == "type"
            and field
            and field.takes_text
            and field.value
            and step.value != typed
        ):
            for _, new in self._steps_on(
                step.screen, [field], kind="fill", value=to_template(typed, self._values)
            ):
                if template.names(new.value):
                    yield 1.1, self._author.at(step, "instead", [new], "missing step")

    def _dialog(self, step: Step) -> Iterator[tuple[float, Skill]]:
        asked = [d for d in step.dialogs if d.kind == "confirm" and not d.accepted]
        if asked and step.target:
            answered = [
                d.but(message=to_template(d.message, self._values), accepted=True) for d in asked
            ]
            for _, new in self._steps_on(step.screen, [step.target], dialogs=answered):
                yield 1.1, self._author.at(step, "instead", [new], "missing step")

    def _finishing(self, step: Step) -> Iterator[tuple[float, Skill]]:
        """The agent stopped one click short."""
        meant = step.screen.named(step.action.intent) if step.action.intent else []
        if meant and step.target not in meant:
            return  # it missed its target, and that is what needs mending
        final, last = self._run.final, step.target.ref if step.target else ""
        buttons = [
            e
            for e in final.controls
            if e.role == "button" and e.title and e.ref != last and not (e.covered or e.column)
            if self._allowed(e) and not wording.RETREAT.search(e.title)
        ]
        finish = step.but(action=step.action.but(intent="save, confirm"), screen=final)
        scores = self._likeness(finish, buttons)
        best = sorted(buttons, key=lambda e: -scores[e.ref] - 0.1 * e.submits)[:3]
        for rank, (e, new) in enumerate(self._steps_on(final, [] if step.sent else best)):
            yield (
                1.5 * scores[e.ref] * 0.8**rank,
                self._author.at(step, "after", [new], "missing step"),
            )


def _shape(text: str) -> str:
    """Letters and digits stand for their kind, beside the text itself: names resemble names."""
    kinds = "".join(
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text
    )
    return f"{kinds} {text}"
