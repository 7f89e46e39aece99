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

_MIN_DISTINCTIVE = 4  # a shorter value turns up in other fields by chance
_SWITCHED = ("true", "false", "on", "off")
_STATE = re.compile("status|state|decision|mode", re.I)
_PRESSED = ("button", "link", "menuitem", "clickable", "image")


def write_spec(write: Write, values: Values, leading: Sequence[Operation] = ()) -> WriteSpec:
    """What a later write must look like to count as this one.

    `leading` are the operations since the previous write, including the one that sent this.
    """
    entries = [o for o in leading if o.kind in ENTRIES and o.target]
    touched = {o.target.field for o in leading if o.target and o.target.field}
    typed = {o.text for o in entries if o.text}
    is_form = any(name in touched for name in write.fields)
    fields = {}
    for name, sent in write.data.items():
        if "⟦" in sent:  # redaction does not tell in which encoding a secret was sent
            continue
        text = to_template(sent, values)
        if is_single_slot(text):
            if name in touched or not is_form or len(sent) >= _MIN_DISTINCTIVE:
                fields[name] = text
        elif OPERATION_NAME.search(name) or (sent in typed and (name in touched or not is_form)):
            fields[name] = template.literal(sent)
        elif not entries and (sent in _SWITCHED or (_STATE.search(name) and sent.isalpha())):
            fields[name] = template.literal(sent)  # one button may switch either way
        elif not name.startswith("?"):
            inner = [
                n
                for n in sorted(template.names(text))
                if len(values[n]) >= _MIN_DISTINCTIVE
                and values[n] in typed
                and template.slot(n) in text
            ]
            if inner:  # rich text, which wraps the value in markup of its own
                fields[name] = f"{template.ANYTHING}{template.slot(inner[0])}{template.ANYTHING}"
    for op in entries:
        ticked = op.target.field if op.kind == "check" and op.checked and op.target else ""
        if write.fields.get(ticked) in ("on", "true"):
            fields[ticked] = write.fields[ticked]
    accepted = write.reply if write.outcome == "accepted" else None
    return WriteSpec(
        method=write.method,
        path=path_pattern(write.url, values),
        fields=fields,
        reply=accepted and ReplyShape.of(accepted, values),
    )


def _label(op: Operation, values: Values) -> str:
    """The wording by which an operation's risk is judged.

    The task's values are left out: a record that is called "Refund policy" refunds nothing.
    """
    target = op.target
    if target is None:
        return ""
    ticks = op.kind == "check" and op.checked and not target.column
    texts = [dialog.message for dialog in op.step.dialogs if dialog.accepted]
    if op.kind == "select":
        texts.append(op.text)
    elif op.kind == "press" and target.form:
        submits = [e.name for e in op.step.screen.controls if e.submits and e.form == target.form]
        texts += submits[:1]
    elif ticks or target.role in (*_PRESSED, "option"):
        texts.append(target.title)
    return template.show(template.forget(to_template(" ".join(texts), values)))


def step_risks(
    ops: Sequence[Operation], writes: Sequence[Sequence[Write]], values: Values
) -> list[Risk]:
    """Each operation's risk. A write inherits from what led to it: "Delete", then "Yes"."""
    found, start = [], 0
    for i, op in enumerate(ops):
        label, pressed = _label(op, values), op.target and op.target.role in _PRESSED
        if writes[i]:
            leading = [
                o for j, o in enumerate(ops[start:i], start) if o.kind != "click" or i - j <= 2
            ]
            irreversible = any(
                wording.IRREVERSIBLE.search(_label(o, values))
                for o in leading
                if not (o.target and o.target.landmark == "navigation")
            )
            risk = risk_of(label, [write.wording for write in writes[i]])
            found.append(highest([risk, Risk.IRREVERSIBLE]) if irreversible else risk)
            start = i + 1
        elif pressed and op.kind == "click" and not any(writes[i : i + 3]):
            found.append(
                _risk_without_write(op, label, is_last=i == len(ops) - 1 and not any(writes))
            )
        else:
            found.append(Risk.READ_ONLY)
    return found


def _risk_without_write(op: Operation, label: str, *, is_last: bool) -> Risk:
    """The risk of a click with no recorded write: a link or a socket can still change data."""
    assert op.target is not None
    if op.target.landmark == "navigation":
        return Risk.READ_ONLY
    if wording.IRREVERSIBLE.search(label):
        return Risk.IRREVERSIBLE
    acts = is_last and op.target.role == "button" and not op.step.effect.navigated
    return Risk.COSTLY if acts and wording.COSTLY.search(label) else Risk.READ_ONLY
