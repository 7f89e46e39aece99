"""Where to carry on when a skill has done part of the task."""

from dataclasses import dataclass

from evoskill.agents.local.directions import Direction
from evoskill.agents.local.sight import likeness
from evoskill.language import wording
from evoskill.model.text import quoted
from evoskill.providers.text_encoder import TextEncoder
from evoskill.runtime.skills.handover import SkillProgress

_VERBS = {
    "click": ("click", "accept", "dismiss"), "fill": ("fill",), "choose": ("select",),
    "tick": ("tick", "click", "select"), "untick": ("untick", "click"), "hover": ("hover",),
    "press": ("press",), "open": ("navigate",), "go": ("back",),
}  # fmt: skip
_ALIKE = 0.4


@dataclass(frozen=True)
class Handover:
    done: int
    """How many of the directions need not be followed."""
    risky: bool
    """A skill wrote, and its last step matches no direction, so going on might repeat the write."""


def read_handover(
    progress: SkillProgress | None, directions: list[Direction], encoder: TextEncoder
) -> Handover:
    if progress is None:
        return Handover(0, risky=False)
    deeds = progress.steps
    done, last_deed = _align(deeds, directions, encoder)
    if all(map(wording.LOG_IN.search, progress.writes)):
        return Handover(done, risky=False)
    lost = not deeds or last_deed < len(deeds)
    return Handover(done, risky=lost and done < len(directions))


def _align(deeds: list[str], directions: list[Direction], encoder: TextEncoder) -> tuple[int, int]:
    """The last direction and deed, from 1, of the best pairing that keeps both in order."""
    # Each cell is (score, -direction, deed): of two equal pairings, the one that skips less wins.
    above = [(0.0, 0, 0)] * (len(directions) + 1)
    for i, deed in enumerate(deeds, 1):
        row = [above[0]]
        for j, direction in enumerate(directions, 1):
            options = [row[-1], above[j]]
            if (fit := _fit(deed, direction, encoder)) >= _ALIKE:
                options.append((above[j - 1][0] + fit, -j, i))
            row.append(max(options))
        above = row
    _, direction_number, deed_number = above[-1]
    return -direction_number, deed_number


def _fit(deed: str, direction: Direction, encoder: TextEncoder) -> float:
    if direction.verb not in _VERBS.get(deed.partition(" ")[0], ()):
        return 0
    target, named = direction.target, quoted(deed)
    if direction.verb in ("accept", "dismiss"):
        answer = wording.AFFIRM if direction.verb == "accept" else wording.RETREAT
        return float(any(map(answer.search, named)))
    wanted = [text for text in (target.label, target.row, direction.value) if text]
    return sum(likeness(encoder, text, named) for text in wanted) / len(wanted) if wanted else 1
