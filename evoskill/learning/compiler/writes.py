"""What a step's writes must look like, and how much harm the step can do."""

import re
from collections.abc import Sequence

from evoskill.learning.compiler.operations import Operation
from evoskill.learning.tasks.slots import is_single_slot, to_template
from evoskill.model import template, wording
from evoskill.model.risk import Risk, highest, risk_of
from evoskill.model.skill import ENTRIES
from evoskill.model.template import Values
from evoskill.model.urls import path_pattern
from evoskill.model.write import OPERATION_NAME, ReplyShape, Write, WriteSpec

_TELLING = 4  # a shorter value turns up in other fields by chance
_SWITCHED = ("true", "false", "on", "off")
_STATE = re.compile("status|state|decision|mode", re.I)
_PRESSED = ("button", "link", "menuitem", "clickable", "image")


def write_spec(write: Write, values: Values, leading: Sequence[Operation] = ()) -> WriteSpec:
    """`leading` are the moves since the write before, this one's included."""
    entries = [m for m in leading if m.kind in ENTRIES and m.target]
    touched = {m.target.field for m in leading if m.target and m.target.field}
    typed = {m.text for m in entries if m.text}
    is_form = any(name in touched for name in write.fields)
    fields = {}
    for name, sent in write.data.items():
        if "⟦" in sent:  # redaction does not tell in which encoding a secret was sent
            continue
        text = to_template(sent, values)
        if is_single_slot(text):
            if name in touched or not is_form or len(sent) >= _TELLING:
                fields[name] = text
        elif OPERATION_NAME.search(name) or (sent in typed and (name in touched or not is_form)):
            fields[name] = template.literal(sent)
        elif not entries and (sent in _SWITCHED or (_STATE.search(name) and sent.isalpha())):
            fields[name] = template.literal(sent)  # one button may switch either way
        elif not name.startswith("?"):
            inner = [
                n
                for n in sorted(template.names(text))
                if len(values[n]) >= _TELLING and values[n] in typed and template.slot(n) in text
            ]
            if inner:  # rich text, which wraps the value in markup of its own
                fields[name] = f"{template.ANYTHING}{template.slot(inner[0])}{template.ANYTHING}"
    for move in entries:
        ticked = move.target.field if move.kind == "check" and move.checked and move.target else ""
        if write.fields.get(ticked) in ("on", "true"):
            fields[ticked] = write.fields[ticked]
    accepted = write.reply if write.outcome == "accepted" else None
    return WriteSpec(
        method=write.method,
        path=path_pattern(write.url, values),
        fields=fields,
        reply=accepted and ReplyShape.of(accepted, values),
    )


def _label(move: Operation, values: Values) -> str:
    """The fixed words of a move. A record that is called "Refund policy" refunds nothing."""
    target = move.target
    if target is None:
        return ""
    said = [dialog.message for dialog in move.step.dialogs if dialog.accepted]
    if move.kind == "select":
        said.append(move.text)
    elif move.kind == "press" and target.form:
        said += [e.name for e in move.step.screen.controls if e.submits and e.form == target.form][
            :1
        ]
    elif (move.kind == "check" and move.checked and not target.column) or target.role in (
        *_PRESSED,
        "option",
    ):
        said.append(target.title)
    return template.show(template.forget(to_template(" ".join(said), values)))


def step_risks(
    moves: Sequence[Operation], writes: Sequence[Sequence[Write]], values: Values
) -> list[Risk]:
    """A write takes on the wording of what led to it: "Delete", then "Yes"."""
    found, start = [], 0
    for i, move in enumerate(moves):
        label, pressed = _label(move, values), move.target and move.target.role in _PRESSED
        if writes[i]:
            leading = [
                m for j, m in enumerate(moves[start:i], start) if m.kind != "click" or i - j <= 2
            ]
            grave = any(
                wording.IRREVERSIBLE.search(_label(m, values))
                for m in leading
                if not (m.target and m.target.landmark == "navigation")
            )
            risk = risk_of(label, [write.wording for write in writes[i]])
            found.append(highest([risk, Risk.IRREVERSIBLE]) if grave else risk)
            start = i + 1
        elif pressed and move.kind == "click" and not any(writes[i : i + 3]):
            found.append(_unseen_risk(move, label, is_last=i == len(moves) - 1 and not any(writes)))
        else:
            found.append(Risk.READ_ONLY)
    return found


def _unseen_risk(move: Operation, label: str, *, is_last: bool) -> Risk:
    """A change can travel by a link or a socket, where no write is seen."""
    assert move.target is not None
    if move.target.landmark == "navigation":
        return Risk.READ_ONLY
    if wording.IRREVERSIBLE.search(label):
        return Risk.IRREVERSIBLE
    acts = is_last and move.target.role == "button" and not move.step.effect.navigated
    return Risk.COSTLY if acts and wording.COSTLY.search(label) else Risk.READ_ONLY
