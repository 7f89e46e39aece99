"""A run's trajectory as it grows. It is redacted on its way to the store."""

from time import monotonic
from typing import Any

from evoskill.model.action import Action
from evoskill.model.addresses import with_masked_addresses
from evoskill.model.redaction import Redactor, marker
from evoskill.model.screen import Screen
from evoskill.model.task import Task
from evoskill.model.trajectory import Effect, Run, Source, Step
from evoskill.model.write import Write
from evoskill.runtime import traces
from evoskill.runtime.recording.logins import further_login_steps
from evoskill.runtime.recording.pages import judged_by_page
from evoskill.runtime.recording.secrets import (
    handed_over,
    learn_password,
    said_in,
    secret_boxes,
    stored_task,
    without_credentials,
    without_held_passwords,
    without_pieces,
)
from evoskill.store.runs import FINAL
from evoskill.store.store import RunSink

_TYPING = ("type", "fill")
_NO_SCREEN = Screen()


class TrajectoryRecorder:
    """Builds a run step by step, and saves each. With no `runs` it keeps them only in memory."""

    def __init__(self, run: Run, task: Task, redactor: Redactor, runs: RunSink | None) -> None:
        self.run, self._task, self._redactor, self._runs = run, task, redactor, runs
        self.steps: list[Step] = []
        self._open_since: float | None = None
        self._shown: set[str] = set()
        self._screens: dict[int, tuple[Screen, object, Screen]] = {}
        """By step: its screen, the secrets that were known, and the screen without them."""
        if runs:
            runs.save(run)

    @property
    def last(self) -> Step | None:
        return self.steps[-1] if self.steps else None

    @property
    def is_open(self) -> bool:
        return self._open_since is not None

    @property
    def typed(self) -> set[str]:
        """The texts that have been typed or chosen, apart from passwords."""
        entries = (s for s in self.steps if s.action.kind in (*_TYPING, "select"))
        open_ = (s for s in entries if not (s.target and s.target.input == "password"))
        return {text for step in open_ for text in (step.action.text, step.value) if text}

    @property
    def said(self) -> str:
        """What the task and the screens so far say."""
        return "\n".join([said_in(self._task, self.run.final), *self._shown])

    def update_run(self, **changes: Any) -> None:
        self.run = self.run.but(**changes)

    def note_unrecorded(self, what: str) -> None:
        """Say that something happened which the steps do not show."""
        self.update_run(unrecorded=sorted({*self.run.unrecorded, what}))

    @traces.step
    def begin(self, source: Source, action: Action, screen: Screen, **more: Any) -> Step:
        """Open a new step, ending the one before on this screen."""
        self.end(screen)
        step = Step(index=len(self.steps), source=source, action=action, screen=screen, **more)
        self.steps.append(step)
        self._shown.update(screen.text.splitlines())
        self._open_since = monotonic()
        if source == "page":
            # Nothing signals the end of such a step, so it is saved now. Its text may be half of
            # a secret, and is saved later.
            self._save(step.but(action=action.but(text=None)) if action.kind == "fill" else step)
        elif action.kind in _TYPING and step.target and step.target.input == "password":
            self.learn_password(action.text or "")
        return step

    def amend(self, at: int = -1, /, **changes: Any) -> None:
        """Change a step, by default the latest."""
        step = self.steps[at] = self.steps[at].but(**changes)
        if step is not self.last or not self.is_open:
            self._save(step)

    def end(self, after: Screen) -> None:
        """End the open step, if there is one, with the screen that it led to."""
        if self._open_since is None:
            return
        step, seconds = self.steps[-1], monotonic() - self._open_since
        self._shown.update(after.text.splitlines())
        held = after.element(step.target.ref) if step.target else None
        if held and held.input != "password" and step.action.kind != "read":
            step = step.but(value=held.value if held.input else None, checked=held.checked)
        if step.screen.elements and after.elements:
            effect = Effect.between(step.screen, after)
        else:  # a navigation by the driver comes with no picture of the page that it left
            moved = after.url if after.url != step.screen.url else ""
            effect = Effect(changed=bool(moved), navigated=moved)
        writes = [judged_by_page(write, step.screen, after) for write in step.writes]
        self._open_since = None
        self.steps[-1] = step.but(effect=effect, writes=writes, seconds=round(seconds, 3))
        if step.target and step.target.input == "password" and step.action.kind in _TYPING:
            self.learn_password(step.value or "")
        self._save(self.steps[-1])

    def addresses_before_writing(self) -> list[str]:
        """Later ones may hold the answer to a write, such as an error's flag."""
        last = next((step.index for step in self.steps if step.sent), len(self.steps))
        return [step.screen.url for step in self.steps[: last + 1]]

    def put_write(self, write: Write) -> bool:
        """Add the write to the latest step, or update it. False if there is no step yet."""
        for step in reversed(self.steps):
            if any(known.id == write.id for known in step.writes):
                writes = [write if known.id == write.id else known for known in step.writes]
                self.amend(step.index, writes=writes)
                return True
        if self.steps:
            self.amend(writes=[*self.steps[-1].writes, write])
        return bool(self.steps)

    def put_screenshot(self, index: int, jpeg: bytes) -> None:
        if self._runs:
            self._runs.save_screenshot(self.run.id, index, jpeg)

    def learn_password(self, value: str) -> None:
        """Take a newly known secret out of all that was stored before it was known."""
        if not learn_password(self._redactor, self._task, value) or not self._runs:
            return
        self._runs.save(self.redacted())
        for step in self.steps:
            if any(secret_boxes(s.screen, self._redactor) for s in self.steps[step.index :][:2]):
                self._runs.drop_screenshot(self.run.id, step.index)
        self._runs.forget_replaced()

    def close(self, final: Screen, screenshot: bytes | None) -> Run:
        """Save the finished run. Returns it redacted, with whole addresses in its outputs."""
        self.end(final)
        self.update_run(final=final)
        run = self.redacted()
        if further := further_login_steps(run.steps, self._task.url or ""):
            for index in further:
                self.amend(index, screen=self.steps[index].screen.but(in_login=True))
            run = self.redacted()
        if self._runs:
            self._runs.save(run.but(steps=[]))
        if screenshot:
            self.put_screenshot(FINAL, screenshot)
        return run.but(outputs=self._redactor(self.run.outputs))

    def redacted(self) -> Run:
        task, said = stored_task(self._task, self._redactor), self.said
        run = with_masked_addresses(self._redactor(self.run), said)
        return run.but(task=task, steps=[self._redact_step(step, said) for step in self.steps])

    def _redact_step(self, step: Step, said: str) -> Step:
        step, screen = without_pieces(step, self._redactor), self._redact_screen(step, said)
        step = self._redactor(step.but(screen=_NO_SCREEN))
        if step.target and step.target.input == "password":
            text, value = (_masked_password(entry) for entry in (step.action.text, step.value))
            key = "•" if len(step.action.key or "") == 1 else step.action.key
            step = step.but(action=step.action.but(text=text, key=key), value=value)
        if step.writes:
            typed, tokens = self.typed, handed_over(self.steps, said)
            step = step.but(writes=[without_credentials(w, typed, tokens) for w in step.writes])
        step = without_held_passwords(step.but(screen=screen))
        return with_masked_addresses(step.but(screen=_NO_SCREEN), said).but(screen=screen)

    def _redact_screen(self, step: Step, said: str) -> Screen:
        """It is most of a step, so it is redacted again only for a new secret."""
        known = self._redactor.known
        raw, secrets, clean = self._screens.get(step.index, (None, None, _NO_SCREEN))
        if raw is not step.screen or secrets is not known:
            clean = with_masked_addresses(self._redactor(step.screen), said)
            self._screens[step.index] = step.screen, known, clean
        return clean

    def _save(self, step: Step) -> None:
        if self._runs:
            self._runs.save_step(self.run.id, self._redact_step(step, self.said))


def _masked_password(entry: str | None) -> str | None:
    whole_marker = entry and entry.startswith("⟦") and entry.endswith("⟧")
    return entry if whole_marker or not entry else marker("password")
