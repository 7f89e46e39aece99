"""How many of a task's written steps a failed attempt carried out. It uses words, and no model."""

import re
from collections.abc import Mapping, Sequence

from benchmarks.backstage import Step, marker

_ROW = re.compile(r'(?:in )?the row of "(.*?)"')
_FILLER = {
    "a", "again", "an", "box", "button", "dialog", "heading", "in", "into", "menu", "of", "over",
    "tab", "that", "the", "to",
}  # fmt: skip


def steps_done(
    written: Sequence[str], actions: Sequence[Step], values: Mapping[str, str], *, passed: bool
) -> int:
    """All for a pass, by whatever route; else those matched in order, and never all."""
    if passed:
        return len(written)
    best = [0] * (len(written) + 1)  # the longest common subsequence, a row at a time
    for action in actions:
        above = best.copy()
        for i, step in enumerate(written):
            best[i + 1] = max(best[i], above[i + 1], above[i] + _does(action, step, values))
    return min(best[-1], len(written) - 1)


def _does(done: Step, written: str, values: Mapping[str, str]) -> bool:
    action, target = done.action, done.target
    verb, _, rest = written.partition(" ")
    if done.error:
        return False
    if verb == "Press":
        return action.kind == "press" and action.key == rest
    if target is None:
        return False
    if row := _ROW.search(rest):
        if not any(row[1] in cell.text for cell in done.screen.cells(target)):
            return False
        rest = _ROW.sub("", rest)
    if verb not in ("Type", "Choose"):
        return action.kind in ("click", "check", "hover") and _names(rest, target.title)
    _, value, field = rest.split('"')
    if verb == "Choose" and action.kind in ("click", "check"):
        return target.title.strip() == value
    secrets = [marker(name) for name in values if values[name] == value]
    entered = action.kind in ("type", "fill", "select") and action.text in (value, *secrets)
    return entered and _names(field, target.title)


def _names(phrase: str, name: str) -> bool:
    wanted, found = (set(re.findall(r"\w+", text.lower())) - _FILLER for text in (phrase, name))
    return wanted <= found or (bool(found) and found <= wanted)
