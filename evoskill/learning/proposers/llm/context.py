"""Runs as a proposing model is shown them, with an id for each step and element.

Run A is the failure, and B, C and so on are replays. "A3" is a step, and the screen before it;
"A3.12" is an element of that screen. The screen after the last step has the next number.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from string import ascii_uppercase
from typing import Any

from evoskill.language import wording
from evoskill.learning.blame import diagnose
from evoskill.learning.compiler.clean import clean_trajectory
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import without_secrets
from evoskill.model.redaction import marker
from evoskill.model.screen import Element, Screen
from evoskill.model.template import Values
from evoskill.model.text import mentions, quote, shorten
from evoskill.model.trajectory import Run, Step

_MAX_STEPS, _MAX_ELEMENTS, _MAX_OPTIONS, _MAX_CELLS, _MAX_TEXT = 80, 200, 30, 10, 160
_MAX_WRITES = 5
_STATES = ("hidden", "offscreen", "covered", "disabled", "readonly", "required", "current")


class PromptContext:
    """The runs of one repair, described for a prompt. It resolves the ids in the model's answer.

    Runs arrive with their secrets already replaced by markers.
    """

    def __init__(self, failed: Run, values: Values) -> None:
        self._values = values
        self._letters = ("".join(p) for n in (1, 2, 3) for p in product(ascii_uppercase, repeat=n))
        self._runs: dict[str, Run] = {}
        self._steps: dict[str, Step] = {}
        self._screens: dict[str, Screen] = {}
        self.first = self.add(failed)

    @property
    def runs(self) -> list[Run]:
        return list(self._runs.values())

    def add(self, run: Run) -> str:
        """Add a run, and return its letter."""
        letter = next(self._letters)
        self._runs[letter] = run
        self._steps |= {f"{letter}{step.index + 1}": step for step in run.steps}
        screens = [*(step.screen for step in run.steps), run.final]
        self._screens |= {f"{letter}{n}": screen for n, screen in enumerate(screens, 1)}
        return letter

    def step(self, id_: str) -> Step:
        if id_ not in self._steps:
            raise Unlearnable(f"There is no step {quote(id_, 20)}.")
        return self._steps[id_]

    def element(self, id_: str) -> tuple[Screen, Element]:
        name, _, number = id_.partition(".")
        screen = self._screens.get(name, Screen())
        if found := [e for n, e in enumerate(screen.elements, 1) if str(n) == number]:
            return screen, found[0]
        raise Unlearnable(f"There is no element {quote(id_, 20)} on the recorded screens.")

    def goal(self) -> dict[str, Any]:
        task = self._runs[self.first].task
        return _non_empty(
            text=task.text,
            directions=task.steps,
            values={
                name: shorten(v, _MAX_TEXT) for name, v in without_secrets(self._values).items()
            },
            expected=task.expect and task.expect.model_dump(exclude_defaults=True),
        )

    def blamed(self, letter: str) -> int:
        """The index of the step that `diagnose` blames, or else of the last."""
        run = self._runs[letter]
        step = diagnose.diagnose(run, None).step
        return max(0, len(run.steps) - 1) if step is None else step

    def run(self, letter: str, around: Iterable[int], *, blind: bool = False) -> dict[str, Any]:
        """A run's steps, its final screen, and the screens next to the step indexes in `around`.

        `blind` leaves out the agent's intents and the skills' messages, which bias a diagnosis.
        """
        run = self._runs[letter]
        near = {i + d for i in around for d in (-1, 0, 1) if 0 <= i + d < len(run.steps)}
        steps = self._relevant_steps(run, near)
        return {
            "steps": [_step(f"{letter}{s.index + 1}", s, run, blind) for s in steps],
            "screens": [self._screen(f"{letter}{i + 1}") for i in sorted({*near, len(run.steps)})],
        }

    def _relevant_steps(self, run: Run, near: set[int]) -> list[Step]:
        """The cleaned trajectory, and the steps that went wrong, which cleaning would drop."""
        kept = {symptom.step for symptom in diagnose.find_symptoms(run, self._values)}
        with suppress(Unlearnable):
            ops = clean_trajectory(run, self._values, tolerant=True)
            kept |= {step.index for op in ops for step in (op.first, op.step)}
        closest = sorted(kept | near, key=lambda i: min((abs(i - n) for n in near), default=0))
        shown = set(closest[:_MAX_STEPS])
        return [step for step in run.steps if step.index in shown]

    def _screen(self, id_: str) -> dict[str, Any]:
        screen, values = self._screens[id_], without_secrets(self._values).values()

        def drop_order(pair: tuple[int, Element]) -> tuple[bool, ...]:
            e = pair[1]
            named = any(mentions(c.text, v) for c in screen.cells(e) for v in values if len(v) > 2)
            urgent = named or e.is_error or bool(e.layer and not e.hidden)
            return not urgent, bool(e.column), not e.is_control, e.landmark == "navigation"

        numbered = [(n, e) for n, e in enumerate(screen.elements, 1) if e.title or e.is_control]
        kept = sorted(sorted(numbered, key=drop_order)[:_MAX_ELEMENTS], key=lambda pair: pair[0])
        rows = {
            e.row: {shorten(c.column): shorten(c.text) for c in screen.cells(e)[:_MAX_CELLS]}
            for _, e in kept
            if e.row
        }
        return _non_empty(
            id=id_,
            url=shorten(screen.url, _MAX_TEXT),
            elements=[_element(f"{id_}.{n}", e) for n, e in kept],
            rows=rows,
            left_out=len(numbered) - len(kept),
        )


def _step(id_: str, step: Step, run: Run, blind: bool) -> dict[str, Any]:
    numbers = (n for n, e in enumerate(step.screen.elements, 1) if _same(e, step.target))
    # Where a skill took part, a refusal may be in that skill's words.
    refusal = "refused" if blind and run.skills else f"refused: {shorten(step.error, _MAX_TEXT)}"
    private = step.target is not None and _is_private(step.target)
    return _non_empty(
        id=id_,
        by="agent" if step.source == "page" else step.source,
        did=f"{step.action.kind} in {step.target}" if private else str(step),
        element=next((f"{id_}.{n}" for n in numbers), ""),
        meant="" if blind else shorten(step.action.intent, _MAX_TEXT),
        holds="" if private else shorten(step.value or "", _MAX_TEXT),
        dialogs=[{"said": shorten(d.message), "accepted": d.accepted} for d in step.dialogs],
        writes=[f"{shorten(str(w), _MAX_TEXT)}: {w.outcome}" for w in step.sent[:_MAX_WRITES]],
        result=refusal if step.error else str(step.effect),
    )


def _same(element: Element, target: Element | None) -> bool:
    return target is not None and element.ref == target.ref


def _element(id_: str, e: Element) -> dict[str, Any]:
    states = [state for state in _STATES if getattr(e, state)]
    if e.expanded is False:
        states.append("collapsed")
    if e.layer:
        states.append("floating")
    return _non_empty(
        id=id_,
        role=shorten(e.role, 30),
        name=shorten(e.title or e.icon_name, _MAX_TEXT),
        holds=marker("hidden") if _is_private(e) and e.value else shorten(e.held, _MAX_TEXT),
        options=[shorten(option) for option in e.options[:_MAX_OPTIONS]],
        row=e.row,
        column=shorten(e.column),
        section=shorten(e.section),
        state=states,
    )


def _is_private(element: Element) -> bool:
    """Whether a field's value must be hidden. It may be a key that no task declared as a secret."""
    named = element.takes_text and wording.SECRET_NAME.search(f"{element.title} {element.field}")
    return element.input == "password" or bool(named)


def _non_empty(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
