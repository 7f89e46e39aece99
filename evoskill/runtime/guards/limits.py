"""Caps on a run, and noticing an agent that gets nowhere."""

from time import monotonic

from evoskill.model.screen import Screen
from evoskill.model.trajectory import Step, Usage
from evoskill.runtime.errors import RunHalted
from evoskill.settings import Settings

_MAX_REPEATS = 3  # of one action with no effect


class Limits:
    """The caps on a run's steps, time and cost, and on actions that change nothing."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._began = settings, monotonic()
        self._idle = self._repeats = 0
        self._previous: object = None
        self.cost_note = ""
        """Why the cost that is counted may not be the real one."""

    @property
    def elapsed(self) -> float:
        return monotonic() - self._began

    @property
    def remaining(self) -> float:
        return self._settings.max_seconds - self.elapsed

    def out_of_time(self) -> RunHalted:
        seconds = self._settings.max_seconds
        return RunHalted("failed", f"Stopped at the cap of {seconds:g} s (max_seconds)", "limit")

    def check(self, steps: int, usage: Usage) -> None:
        """Raise RunHalted at a cap."""
        settings = self._settings
        if steps >= settings.max_steps:
            raise RunHalted(
                "failed", f"Stopped at the cap of {settings.max_steps} steps (max_steps)", "limit"
            )
        if self.remaining <= 0:
            raise self.out_of_time()
        if usage.cost >= settings.max_cost:
            cap = f"Stopped at the cost cap of ${settings.max_cost:g} (max_cost)"
            raise RunHalted("failed", ". ".join(filter(None, (cap, self.cost_note))), "limit")

    def progress(self, step: Step, after: Screen, *, pixels_changed: bool = False) -> None:
        """Count a step that had no effect. Raises RunHalted after too many in a row."""
        action = step.action.but(intent="", expect="")
        if action.kind in ("read", "ask_human"):
            return
        if pixels_changed or step.effect.changed or step.downloads or _moved(step.screen, after):
            self._idle = self._repeats = 0
            self._previous = None
            return
        self._idle += 1
        self._repeats = self._repeats + 1 if action == self._previous else 1
        self._previous = action
        if self._repeats >= _MAX_REPEATS and action.kind != "wait":
            raise RunHalted(
                "failed", f"Stopped: {step} had no effect {_MAX_REPEATS} times in a row"
            )
        if self._idle >= self._settings.max_idle_steps:
            raise RunHalted(
                "failed", f"Stopped: the screen has not changed for {self._idle} actions"
            )


def _moved(before: Screen, after: Screen) -> bool:
    def places(screen: Screen) -> list[object]:
        return [(e.box.y, e.box.x, e.focused and bool(e.input)) for e in screen.shown]

    return places(before) != places(after)
