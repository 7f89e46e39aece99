"""Rank the other controls that an agent's step may have meant."""

import re

from evoskill.learning.blame import symptoms
from evoskill.learning.tasks.slots import to_template
from evoskill.model import template
from evoskill.model.screen import Element
from evoskill.model.template import Values
from evoskill.model.text import mentions, plain, words
from evoskill.model.trajectory import Run, Step
from evoskill.providers.text_encoder import TextEncoder, similarities

# The terms of a control's score.
_WEIGHTS = {
    "base": 0.4,
    "similarity": 0.45,  # of its title to the intent, or to the task
    "exact_name": 0.15,
    "markup_names_intent": 0.35,
    "row_has_value": 0.1,
    "picker_for_plain_text": -0.3,
    "other_record": -0.25,
}
_TASK_DISCOUNT = 0.7  # similarity to the task counts for less than similarity to the intent


def same_use(step: Step, element: Element) -> bool:
    """Whether the step's action, and the typing that may follow it, would work on the element."""
    kind, hit = step.action.kind, step.target
    if kind == "select":
        return element.input == "select"
    if kind == "check":
        return element.checked is not None
    names = (plain(element.title), plain(element.label))
    if kind == "click" and plain(step.action.intent or "-") in names:
        return True
    if kind == "fill" or (hit and hit.takes_text):
        return element.takes_text or (kind == "click" and bool(element.column))
    return element.is_control and (not element.input or not (hit and hit.is_control))


def intent_scores(
    run: Run, step: Step, candidates: list[Element], values: Values, encoder: TextEncoder
) -> dict[str, float]:
    """By ref, how well each candidate fits the step's intent, or the task if it has no intent."""
    intent = step.action.intent
    named_by_intent = {e.ref for e in symptoms.controls_named(step.screen, intent)}
    titles = [intent if e.ref in named_by_intent else e.title or e.look for e in candidates]
    to_task = similarities(encoder, run.task.text, titles)
    to_intent = similarities(encoder, intent, titles) if intent else to_task
    scores, hit = {}, step.target
    following = [s.target for s in run.steps[step.index + 1 : step.index + 2] if s.target]
    only_types = step.action.kind == "fill" and all(e.role != "option" for e in following)
    of_record = (
        not intent or bool(hit and hit.column) or template.names(to_template(intent, values))
    )
    for e, by_intent, by_task in zip(candidates, to_intent, to_task, strict=True):
        row = " | ".join(cell.text for cell in step.screen.cells(e))
        named = any(mentions(row, value) for value in values.values() if len(value) > 2)
        exact = e.ref in named_by_intent or (bool(intent) and plain(intent) == plain(e.label))
        in_markup = not _markup_words(e).isdisjoint(words(intent))
        is_record = e.column and plain(e.column) != plain(e.title)
        scores[e.ref] = (
            _WEIGHTS["base"]
            + _WEIGHTS["similarity"] * max(by_intent, _TASK_DISCOUNT * by_task)
            + _WEIGHTS["exact_name"] * exact
            + _WEIGHTS["markup_names_intent"] * (in_markup and not exact)
            + _WEIGHTS["row_has_value"] * named
            + _WEIGHTS["picker_for_plain_text"] * (only_types and e.role == "combobox")
            + _WEIGHTS["other_record"] * bool(is_record and not (named and of_record))
        )
    return scores


def _markup_words(e: Element) -> set[str]:
    """The words in a control's markup, which may be all that says what it is for."""
    kind = e.input if e.role != "combobox" else ""  # a picker's own filter is of the type search
    markup = f"{e.test_id} {e.dom_id} {e.field} {kind} {e.landmark} {e.column}"
    return set(words(re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]", " ", markup)))
