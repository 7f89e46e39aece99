"""Pictures of a skill's targets. A skill holds none, so they are sought in the runs behind it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from evoskill.learning.tasks.template import values_of
from evoskill.model.screen import Box
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.template import Values
from evoskill.model.trajectory import Run
from evoskill.runtime.locate import match, scenes
from evoskill.store.runs import Runs
from evoskill.ui.frames import Frame, clipped, frames_of

_SCREENS_TRIED = 6
_NARROWEST, _MARGIN, _SHAPE = 460, 60, 0.27
_CAPTION = 190


class Sighting(NamedTuple):
    frame: Frame
    """With the target marked."""
    photographed: bool
    used: bool
    """The run acted on this very control there."""
    is_field: bool
    """Its caption may then stand to its left."""

    @property
    def crop(self) -> Box:
        """The target and what is around it. A target too wide for that shows its start."""
        whole, target = self.frame.whole, self.frame.target or self.frame.whole
        width = min(max(target.width + 2 * _MARGIN, _NARROWEST), 1.5 * _NARROWEST, whole.width)
        height = min(width * _SHAPE, whole.height)
        x, y = target.centre
        left = min(x - width / 2, target.x - (_CAPTION if self.is_field else _MARGIN))
        top = min(y - height / 2, target.y - _MARGIN / 4)
        return Box(
            max(0, min(left, whole.width - width)), max(0, min(top, whole.height - height)),
            width, height,
        )  # fmt: skip


def sightings(skill: Skill, runs: Sequence[Run], kept: Runs) -> list[Sighting | None]:
    """For each step, the best sight of its target. A screenshot is better than a sketch."""
    examples = {parameter.name: parameter.example for parameter in skill.parameters}
    seen: list[list[Sighting]] = [[] for _ in skill.steps]
    for run in runs:
        values, frames, start = examples | values_of(run), frames_of(run, None), 0
        for step, found in zip(skill.steps, seen, strict=True):
            if any(sighting.photographed for sighting in found):
                continue
            for sighting in _sights(step, run, frames[start:] + frames[:start], values, kept):
                found.append(sighting)
                if sighting.used:
                    start = sighting.frame.number
                    break
    return [max(found, key=lambda s: (s.photographed, s.used), default=None) for found in seen]


def _sights(
    step: SkillStep, run: Run, frames: Sequence[Frame], values: Values, kept: Runs
) -> Iterator[Sighting]:
    if step.target is None:
        return
    screens = ((frame, frame.step.screen if frame.step else run.final) for frame in frames)
    fitting = (pair for pair in screens if not scenes.mismatch(step.scene, pair[1], values))
    for frame, screen in islice(fitting, _SCREENS_TRIED):
        finding = match.find(step.target, screen, values)
        element = finding.element if finding.state == "found" else None
        if element and not element.covered and (box := clipped(element.box, frame.whole)):
            acted_on = frame.step.target if frame.step else None
            jpeg = kept.screenshot(run.id, frame.position)
            yield Sighting(
                frame._replace(target=box, point=None),
                photographed=jpeg is not None,
                used=acted_on is not None and acted_on.ref == element.ref,
                is_field=bool(element.input),
            )
