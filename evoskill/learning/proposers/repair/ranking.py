"""Which other control a step of an agent may have been meant for."""

import re

from evoskill.learning.blame import symptoms
from evoskill.learning.tasks.slots import to_template
from evoskill.model import template
from evoskill.model.screen import Element
from evoskill.model.template import Values
from evoskill.model.text import mentions, plain, words
from evoskill.model.trajectory import Run, Step
from evoskill.providers.text_encoder import TextEncoder, similarities


def same_use(step: Step, element: Element) -> bool:
    """Whether the step's action, and the typing that may follow it, would work on the element."""
    kind, hit = step.action.kind, step.target
    if kind == "select":
        return element.input == "select"
    if kind == "check":
        return element.checked is not None
    if kind == "click" and plain(step.action.intent or "-") in map(
        plain, (element.title, element.label)
    ):
        return True
    if kind == "fill" or (hit and hit.takes_text):
        return element.takes_text or (kind == "click" and bool(element.column))
    return element.is_control and (not element.input or not (hit and hit.is_control))


def intent_scores(
    run: Run, step: Step, candidates: list[Element], values: Values, encoder: TextEncoder
) -> dict[str, float]:
    """By ref, how well each fits the step's intent, or failing that the task."""
    intent = step.action.intent
    bearing = {e.ref for e in symptoms.controls_named(step.screen, intent)}
    titles = [intent if e.ref in bearing else e.title or e.look for e in candidates]
    to_task = similarities(encoder, run.task.text, titles)
    to_intent = similarities(encoder, intent, titles) if intent else to_task
    scores, hit = {}, step.target
    following = [s.target for s in run.steps[step.index + 1 : step.index + 2] if s.target]
    only_types = step.action.kind == "fill" and all(e.role != "option" for e in following)
    of_record = (
        not intent or bool(hit and hit.column) or template.names(to_template(intent, values))
    )
    for e, a, b in zip(candidates, to_intent, to_task, strict=True):
        row = " | ".join(cell.text for cell in step.screen.cells(e))
        named = any(mentions(row, value) for value in values.values() if len(value) > 2)
        exact = e.ref in bearing or (bool(intent) and plain(intent) == plain(e.label))
        marked = not _marks(e).isdisjoint(words(intent))
        is_record = e.column and plain(e.column) != plain(e.title)
        scores[e.ref] = (
            0.4
            + 0.45 * max(a, 0.7 * b)
            + 0.15 * exact
            + 0.35 * (marked and not exact)
            + 0.1 * named
            - 0.3 * (only_types and e.role == "combobox")
            - 0.25 * bool(is_record and not (named and of_record))
        )
    return scores


def _marks(e: Element) -> set[str]:
    """What a control is for is often said by its markup alone."""
    kind = e.input if e.role != "combobox" else ""  # a picker's own filter is of the type search
    markup = f"{e.test_id} {e.dom_id} {e.field} {kind} {e.landmark} {e.column}"
    return set(words(re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", markup)))
