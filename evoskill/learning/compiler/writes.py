"""What a step's writes must look like, and how much harm the step can do."""

from collections.abc import Sequence

from evoskill.language import wording
from evoskill.language.lexicon import lacks_file
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.postcondition import asks_for_change
from evoskill.learning.compiler.server_keys import ServerKey, fields_with, with_slots
from evoskill.learning.compiler.tracing import Entry, Trace
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.model import template
from evoskill.model.requests.reply import ReplyShape
from evoskill.model.risk import Risk, highest, risk_of
from evoskill.model.screen import Screen
from evoskill.model.template import Values
from evoskill.model.urls import path_pattern
from evoskill.model.write import PRESS, Write, WriteSpec

_PRESSED = ("button", "link", "menuitem", "clickable", "image")


def write_specs(
    writes: Sequence[Write], values: Values, entries: Sequence[Entry], screen: Screen, *,
    earlier: Sequence[Entry] = (), keys: Sequence[ServerKey] = (), asked: str = "",
) -> list[WriteSpec]:  # fmt: skip
    """What later writes must look like to count as those of one step.

    `entries` are the inputs since the previous write, including the one that sent these on
    `screen`, and `earlier` those before. `asked` has the words of the task.
    """
    values = without_secrets(values)
    traces = _traces(writes, values, entries, earlier, screen)
    specs = [
        _with_keys(_spec(write, values, trace, asked), write, keys)
        for write, trace in zip(writes, traces, strict=True)
    ]
    missed = [e for e in entries if all(e in trace.missed for trace in traces)]
    untraced = [e.element.title or e.element.role for e in missed if _belongs(e, screen)]
    if specs and untraced and specs[0].method != PRESS:
        specs[0] = specs[0].but(untraced=[template.literal(name) for name in untraced])
    return specs


def _traces(
    writes: Sequence[Write], values: Values, entries: Sequence[Entry], earlier: Sequence[Entry],
    screen: Screen,
) -> list[Trace]:  # fmt: skip
    """An entry that one write has is not found in another by a coincidence of short texts."""
    by_name = [Trace(w, values, entries, screen, entries) for w in writes] if writes[1:] else []
    traces: list[Trace] = []
    for write in writes:
        placed = [e for e in entries if any(e not in t.missed for t in (*by_name, *traces))]
        traces.append(Trace(write, values, entries, screen, placed, earlier))
    return traces


def _spec(write: Write, values: Values, trace: Trace, asked: str) -> WriteSpec:
    fields, encodings = trace.declared()
    # A run that passed shows that an answer which gave cause for doubt is how it goes.
    accepted = write.reply and write.reply.status < 400 and write.outcome != "refused"
    reply = None
    if accepted and write.reply:
        reply = ReplyShape.of(write.reply, values, write.decoded.fields, asked)
        # A run from before kinds were stored has lost the query of its redirect.
        reply = reply if write.kind else reply.but(query=None)
    return WriteSpec(
        method=write.method,
        path=path_pattern(write.url, values),
        operation=None if write.method == PRESS else template.literal(write.operation),
        fields=fields,
        encodings=encodings,
        partial=write.is_partial,
        reply=reply,
    )


def _with_keys(spec: WriteSpec, write: Write, keys: Sequence[ServerKey]) -> WriteSpec:
    fields, in_path = dict(spec.fields), {}
    for key in (key for key in keys if key.write_id != write.id):
        for name in fields_with(key.value, write):
            if name:
                fields.setdefault(name, template.slot(key.slot))
            else:
                in_path[key.value] = template.slot(key.slot)
    binds = {key.slot: key.field for key in keys if key.write_id == write.id}
    reply, made = spec.reply, {key.value for key in keys}
    if reply and write.reply:
        verdicts = {path: text for path, text in reply.verdicts.items() if text not in made}
        anything = dict.fromkeys(made, template.ANYTHING)
        onward = reply.location and with_slots(reply.location, write.reply.location, anything)
        reply = reply.but(verdicts=verdicts, location=onward)
    path = with_slots(spec.path, write.url, in_path)
    return spec.but(path=path, fields=fields, binds=binds, reply=reply)


def _belongs(entry: Entry, screen: Screen) -> bool:
    """Whether an entry is part of what is saved, unlike a search on the way, or a secret."""
    element = entry.element
    searches = wording.SEARCH.search(element.title) or "search" in (element.input, element.landmark)
    is_secret = element.input == "password" or "⟦" in entry.op.text
    return screen.element(element.ref) is not None and not (
        searches or is_secret or entry.op.writes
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
        texts.append(target.caption)
    return template.show(template.forget(to_template(" ".join(texts), values)))


def step_risks(
    ops: Sequence[Operation], writes: Sequence[Sequence[Write]], values: Values, asked: str
) -> list[Risk]:
    """Each operation's risk. A write inherits from what led to it: "Delete", then "Yes".

    `asked` is the task's wording. If that changes something and no write was seen, it was made in
    a way that is not held.
    """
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
            screen, sent = op.step.screen, [write.wording for write in writes[i]]
            risk = risk_of(label, sent, around=[asked, *screen.subjects], language=screen.language)
            irreversible |= lacks_file(screen.language) and op.step.confirms_harm
            found.append(highest([risk, Risk.IRREVERSIBLE]) if irreversible else risk)
            start = i + 1
        elif pressed and op.kind == "click" and not any(writes[i : i + 3]):
            found.append(
                _risk_without_write(op, label, is_last=i == len(ops) - 1 and not any(writes))
            )
        else:
            found.append(Risk.READ_ONLY)
    acts = [i for i, op in enumerate(ops) if op.kind != "read"]
    if asks_for_change(asked) and acts and not any(writes):
        found[acts[-1]] = highest([found[acts[-1]], Risk.REVERSIBLE])
    return found


def _risk_without_write(op: Operation, label: str, *, is_last: bool) -> Risk:
    """The risk of a click with no recorded write, which may still have changed data."""
    assert op.target is not None
    if op.target.landmark == "navigation":
        return Risk.READ_ONLY
    if wording.IRREVERSIBLE.search(label):
        return Risk.IRREVERSIBLE
    acts = is_last and op.target.role == "button" and not op.step.effect.navigated
    return Risk.COSTLY if acts and wording.COSTLY.search(label) else Risk.READ_ONLY
