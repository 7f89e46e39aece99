"""A run's screens, with what is to be marked on each. Lengths are in the screen's own pixels."""

from typing import NamedTuple

from evoskill.model.screen import Box, Screen
from evoskill.model.trajectory import Diagnosis, Run, Step
from evoskill.store.runs import FINAL

_USUAL_SIZE = (1280, 800)
_POINTED = ("click", "hover", "drag", "mouse_down", "mouse_up")
_MET_BEFORE = ("overlay", "context drift")
"""These are blamed on the step that suffered them, so they show on the screen before it."""


class Frame(NamedTuple):
    run_id: str
    number: int
    """Of the step that follows it. The last screen counts on from the steps."""
    step: Step | None
    whole: Box
    target: Box | None = None
    point: tuple[float, float] | None = None
    region: Box | None = None

    @property
    def position(self) -> int:
        """Under which the store keeps it."""
        return self.step.index if self.step else FINAL

    @property
    def name(self) -> str:
        return str(self.number) if self.step else "last"


def viewport(screen: Screen) -> Box:
    sized = screen.width > 0 and screen.height > 0
    return Box(0, 0, *((screen.width, screen.height) if sized else _USUAL_SIZE))


def clipped(box: Box, to: Box) -> Box | None:
    left, top = max(box.x, to.x), max(box.y, to.y)
    right = min(box.x + box.width, to.x + to.width)
    bottom = min(box.y + box.height, to.y + to.height)
    return Box(left, top, right - left, bottom - top) if right > left and bottom > top else None


def frames_of(run: Run, diagnosis: Diagnosis | None) -> list[Frame]:
    frames = [_before(run.id, step) for step in run.steps]
    frames.append(Frame(run.id, len(run.steps) + 1, None, viewport(run.final)))
    for signal in diagnosis.signals if diagnosis else ():
        if diagnosis and signal.region and signal.step is not None:
            before = diagnosis.cause in _MET_BEFORE and signal.step == diagnosis.step != 0
            at = min(signal.step + (not before), len(run.steps))
            frames[at] = frames[at]._replace(region=clipped(signal.region, frames[at].whole))
    return frames


def _before(run_id: str, step: Step) -> Frame:
    frame = Frame(run_id, step.index + 1, step, viewport(step.screen))
    if not step.screen.width:  # without the screen's size, a mark could land anywhere
        return frame
    target = clipped(step.target.box, frame.whole) if step.target else None
    middle = target.centre if target and step.action.kind in _POINTED else None
    return frame._replace(target=target, point=step.action.point or middle)
